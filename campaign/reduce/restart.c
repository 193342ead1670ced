/* Starting again from the IR that the guilty pass was given, which opt prints on request.
 *
 * Editing the input of a long pipeline is slow and gains little, because the passes before the guilty one must still
 * turn it into just the right thing. */
#include "campaign/reduce/candidates.h"

#include "core/base/file.h"
#include "harness/catalog/passes.h"
#include "harness/recipe/pipeline.h"

/* A pipeline may hold a pass many times, and with several sets of parameters. */
enum { MOST_DUMPS = 8, MOST_SPELLINGS = 3 };

typedef struct {
    Reducer *reducer;
    uint32_t step, word; /* of opt's pipeline in the recipe */
} Pipeline;

static bool find_pipeline(Pipeline *pipeline) {
    const Recipe *recipe = pipeline->reducer->recipe;
    while (recipe->steps.items[pipeline->step].role == STEP_SETUP && pipeline->step + 1 < recipe->steps.count)
        pipeline->step++;
    Strings words = recipe->steps.items[pipeline->step].words;
    for (pipeline->word = 1; pipeline->word < words.count; pipeline->word++) {
        Span word = span_of(words.items[pipeline->word]);
        if (span_starts_with(word, "-O") || span_starts_with(word, "-passes=") || span_starts_with(word, "--passes="))
            return tool_guess(words.items[0])->job == TOOL_OPTIMISER &&
                   (word.data[1] == 'O' || span_find(word, "<O") ||
                    (span_find(word, ",") && !pipeline_sole_pass(word_pipeline(word.data)).length));
    }
    return false;
}

/* What opt prints when it is also given these options. */
static Span ask_opt(const Pipeline *pipeline, const char *option, const char *another) {
    Arena *arena = &pipeline->reducer->kept;
    Recipe *recipe = recipe_copy(arena, pipeline->reducer->recipe);
    recipe->steps.count = pipeline->step + 1;
    VECTOR_PUSH(arena, VECTOR_LAST(recipe->steps).words, option);
    VECTOR_PUSH(arena, VECTOR_LAST(recipe->steps).words, another);
    return arena_copy(arena, reducer_run_once(pipeline->reducer, recipe, buffer_span(&pipeline->reducer->text)).log);
}

static bool is_listed(Spans spans, Span span) {
    for (uint32_t i = 0; i < spans.count; i++)
        if (span_equal(spans.items[i], span))
            return true;
    return false;
}

/* The pass with its parameters, in each way that the expanded pipeline has it. */
static Spans find_spellings(const Pipeline *pipeline, const char *pass) {
    Spans spellings = {0};
    Span listing = ask_opt(pipeline, "-print-pipeline-passes", "-print-module-scope");
    for (const char *item = listing.data; *item && spellings.count < MOST_SPELLINGS;) {
        Span spelling = {item, strcspn(item, ",()\n")};
        if (span_is((Span){item, strcspn(item, ",()\n<")}, pass) && !is_listed(spellings, spelling))
            VECTOR_PUSH(&pipeline->reducer->kept, spellings, spelling);
        item += spelling.length + (item[spelling.length] != '\0');
    }
    return spellings;
}

static bool starts_entity(Span line) {
    static const char *const starts[] = {
        ";", "%", "@", "!", "$", "define ", "declare ", "attributes ", "target ", "module asm ", "source_filename "};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (span_starts_with(line, starts[i]))
            return true;
    return !line.length;
}

/* Each runs from a banner to the next, or to whatever else opt printed. */
static Spans find_dumps(Arena *arena, Span log) {
    Spans dumps = {0};
    bool in_dump = false, in_body = false;
    for (Span line; span_next_field(&log, '\n', &line);) {
        if (span_find(line, "*** IR Dump Before")) {
            VECTOR_PUSH(arena, dumps, (Span){log.data, 0});
            in_dump = true;
            in_body = false;
        } else if ((in_dump &= in_body || starts_entity(line))) {
            in_body = in_body ? !span_is(line, "}") : span_starts_with(line, "define ");
            VECTOR_LAST(dumps).length = (size_t)(log.data - VECTOR_LAST(dumps).data);
        }
    }
    return dumps;
}

static bool try_alone(const Pipeline *pipeline, Span spelling, Span dump) {
    Reducer *reducer = pipeline->reducer;
    Recipe *recipe = recipe_copy(&reducer->kept, reducer->recipe);
    Step *step = &recipe->steps.items[pipeline->step];
    const char *alone = arena_printf(&reducer->kept, "-passes=%s",
                                     pipeline_with_summary(&reducer->kept, arena_string(&reducer->kept, spelling)));
    /* Only optional words count as unusual, so otherwise a finding from any list would pass for a default one. */
    if (step_word_is_optional(step, step->words.items[pipeline->word]))
        VECTOR_PUSH(&reducer->kept, step->optional, alone);
    step->words.items[pipeline->word] = alone;
    return reducer_offer(reducer, recipe, dump, GAIN_RECIPE);
}

/* A signature is "kind: pass: detail". */
static const char *guilty_pass(Arena *arena, const char *signature) {
    const char *pass = signature + strcspn(signature, " ");
    pass += strspn(pass, " ");
    return arena_string(arena, (Span){pass, strcspn(pass, " :")});
}

bool reducer_restart(Reducer *reducer) {
    Pipeline pipeline = {.reducer = reducer};
    const char *pass = guilty_pass(&reducer->kept, reducer->test->failure.signature);
    if (!pass[0] || !reducer->valid || !reducer->recipe->steps.count || !find_pipeline(&pipeline))
        return true;
    Spans spellings = find_spellings(&pipeline, pass);
    if (!spellings.count)
        return true;
    const char *option = arena_printf(&reducer->kept, "-print-before=%s", pass);
    Spans dumps = find_dumps(&reducer->kept, ask_opt(&pipeline, option, "-print-module-scope"));
    /* A crash ends the printing, so the last dump is the one; a wrong result may come from any. */
    for (uint32_t tries = reducer->test->failure.kind == FINDING_WRONG_RESULT ? MOST_DUMPS : 1;
         tries > 0 && dumps.count; tries--) {
        Span dump = VECTOR_POP(dumps);
        for (uint32_t i = 0; i < spellings.count; i++)
            if (try_alone(&pipeline, spellings.items[i], dump))
                return true;
    }
    return true;
}

/* The recipe of the steps after opt's, which read the case instead; NULL if there is none. */
static Recipe *steps_after(Arena *arena, const Recipe *recipe, uint32_t opt) {
    Recipe *rest = recipe_copy(arena, recipe);
    rest->steps.items += opt;
    rest->steps.count -= opt;
    rest->steps.capacity = 0;
    Strings words = rest->steps.items[0].words;
    if (words.count > 3)
        words.items[words.count - 3] = "{}";
    return recipe_skip_step(rest, 0) ? rest : NULL;
}

bool reducer_skip_opt(Reducer *reducer) {
    Runner *runner = reducer->test->runner;
    uint32_t opt;
    if (!runner || !reducer->valid || !recipe_find_step(reducer->recipe, TOOL_OPTIMISER, &opt))
        return true;
    Recipe *first = recipe_copy(&reducer->kept, reducer->recipe), *rest = steps_after(&reducer->kept, first, opt);
    Span made;
    first->steps.count = opt + 1;
    if (rest && reducer_run_once(reducer, first, buffer_span(&reducer->text)).verdict == VERDICT_PASSED &&
        runner_read_file(runner, &reducer->kept, VECTOR_LAST(first->steps.items[opt].words), &made))
        reducer_offer(reducer, rest, made, GAIN_RECIPE);
    return true;
}
