#include "harness/recipe/pipeline.h"

#include "harness/catalog/passes.h"

const char *word_pipeline(const char *word) {
    word += span_starts_with(span_of(word), "--");
    return span_starts_with(span_of(word), "-passes=") ? strchr(word, '=') + 1 : NULL;
}

const char *step_pipeline(const Step *step) {
    for (uint32_t index = 1; index < step->words.count; index++)
        if (word_pipeline(step->words.items[index]))
            return word_pipeline(step->words.items[index]);
    return NULL;
}

static bool next_pass(const char **rest, Span *pass) {
    do {
        *rest += strspn(*rest, ",()");
        *pass = (Span){*rest, strcspn(*rest, ",()")};
        *rest += pass->length;
    } while (**rest == '(');
    return pass->length;
}

Spans pipeline_passes(Arena *arena, const char *pipeline) {
    Spans passes = {0};
    for (Span pass; pipeline && next_pass(&pipeline, &pass);)
        VECTOR_PUSH(arena, passes, pass);
    return passes;
}

static const Pass *next_known_pass(const char **rest) {
    const Pass *pass = NULL;
    for (Span name; *rest && !pass && next_pass(rest, &name);)
        pass = pass_find_by_name(span_before(name, "<"));
    return pass;
}

bool pipeline_needs_triple(const char *pipeline) {
    for (const Pass *pass; (pass = next_known_pass(&pipeline));)
        if (pass->needs_triple)
            return true;
    return false;
}

bool pipeline_lacks_summary(const char *pipeline) {
    const char *rest = pipeline;
    for (const Pass *pass; (pass = next_known_pass(&rest));)
        if (pass->needs_summary)
            return !strstr(pipeline, PROFILE_SUMMARY);
    return false;
}

/* opt takes a whole list to be of its first item's kind. */
static bool starts_with_module_pass(const char *pipeline) {
    Span first = {pipeline, strcspn(pipeline, ",(<")};
    const Pass *pass = pass_find_by_name(first);
    return span_is_listed(first, " module cgscc function ") || pass_is_pipeline(first) ||
           (pass && (pass->scope == PASS_MODULE || pass->scope == PASS_INSTRUMENTS));
}

const char *pipeline_with_summary(Arena *arena, const char *pipeline) {
    if (!pipeline_lacks_summary(pipeline))
        return pipeline;
    return starts_with_module_pass(pipeline) ? arena_printf(arena, PROFILE_SUMMARY ",%s", pipeline)
                                             : arena_printf(arena, PROFILE_SUMMARY ",function(%s)", pipeline);
}

const char *pipeline_completed(Arena *arena, const Toolchain *toolchain, const char *pipeline) {
    Spans passes = pipeline_passes(arena, pipeline);
    const char *done = "";
    for (uint32_t index = 0; index < passes.count; index++) {
        const Pass *pass = pass_find_by_name(passes.items[index]);
        const char *line = map_get(&toolchain->passes, passes.items[index]), *end = span_end(passes.items[index]);
        if (!pass || !line || !pass->required_parameter || !strstr(line, pass->required_parameter))
            continue;
        done =
            arena_printf(arena, "%s%.*s<%s>", done, SPAN_ARGS(span_between(pipeline, end)), pass->required_parameter);
        pipeline = end;
    }
    return pipeline_with_summary(arena, arena_printf(arena, "%s%s", done, pipeline));
}

bool pass_is_pipeline(Span pass) {
    return span_is_listed(span_before(pass, "<"),
                          " default lto thinlto lto-pre-link thinlto-pre-link fatlto-pre-link ");
}

bool pass_may_change_code(Span pass) {
    return !span_is_listed(span_before(pass, "<"), " require invalidate verify ") && !span_starts_with(pass, "no-op-");
}

/* Takes back the last item that was begun, and the comma before it. */
static void drop_last_item(Buffer *out) {
    while (out->length && !strchr(",(", out->data[out->length - 1]))
        out->length--;
    out->length -= out->length && out->data[out->length - 1] == ',';
}

const char *pipeline_rewritten(Arena *arena, const char *pipeline, const char *(*rewrite)(void *context, Span pass),
                               void *context) {
    Buffer out = {0};
    for (const char *at = pipeline; *at;) {
        Span item = {at, strcspn(at, ",()")};
        bool is_adaptor = at[item.length] == '(', is_first = !out.length || out.data[out.length - 1] == '(';
        const char *text = is_adaptor    ? arena_printf(arena, "%.*s(", SPAN_ARGS(item))
                           : item.length ? rewrite(context, item)
                                         : NULL;
        if (text) {
            buffer_printf(&out, "%s%s", is_first ? "" : ",", text);
        } else if (*at == ')' && is_first && out.length) {
            out.length--;
            drop_last_item(&out);
        } else if (*at == ')') {
            buffer_putc(&out, ')');
        }
        at += item.length + (is_adaptor || !item.length);
    }
    return buffer_take(arena, &out).data;
}

Span pipeline_sole_pass(const char *pipeline) {
    Span sole = SPAN("");
    for (Span pass; pipeline && next_pass(&pipeline, &pass);) {
        if (!pass_may_change_code(pass))
            continue;
        if (sole.length || pass_is_pipeline(pass))
            return SPAN("");
        sole = span_before(pass, "<");
    }
    return sole;
}

Recipe *recipe_with_pipeline(Arena *arena, const Recipe *recipe, uint32_t step, const char *pipeline) {
    Recipe *copy = recipe_copy(arena, recipe);
    Strings words = copy->steps.items[step].words;
    for (uint32_t index = 1; index < words.count; index++)
        if (word_pipeline(words.items[index]) || span_starts_with(span_of(words.items[index]), "-O"))
            words.items[index] = arena_printf(arena, "-passes=%s", pipeline);
    return copy;
}

const char *pipeline_until(Arena *arena, const char *pipeline, Span pass, Span last) {
    Buffer word = {0};
    int depth = 0;
    for (const char *at = pipeline; at < pass.data; at++) {
        depth += (*at == '(') - (*at == ')');
        buffer_putc(&word, *at);
    }
    buffer_append(&word, last);
    while (depth-- > 0)
        buffer_putc(&word, ')');
    return buffer_take(arena, &word).data;
}

Recipe *recipe_with_passes_until(Arena *arena, const Recipe *recipe, uint32_t step, Span last) {
    return recipe_with_pipeline(arena, recipe, step,
                                pipeline_until(arena, step_pipeline(&recipe->steps.items[step]), last, last));
}
