/* RUN lines for lit's own shell, which has no $? and no ulimit: what needs them goes through sh -c. */
#include "harness/repro/parts.h"

#include "core/base/escape.h"
#include "harness/oracle/log.h"
#include "harness/oracle/rules.h"
#include "harness/repro/checks.h"

/* Stands for lit's %s until the percent signs of the words themselves have been doubled. */
#define CASE_MARK "@CASE@"

/* What a word must not hold even so: it would end the line, or be replaced. */
static const char *const unfit_texts[] = {"\n", "%(line", "#_MARKER_#", CASE_MARK};

/* A finding from a later release may be in a language that this one lacks. */
static const char *comment_of(const Recipe *recipe) {
    const Language *language = language_named(recipe->language, &(Diagnostic){0});
    return language && language->comment && *language->comment ? language->comment : "//";
}

static void write_run_line(const Recipe *recipe, Buffer *command, Buffer *out) {
    buffer_printf(out, "%s RUN: ", comment_of(recipe));
    bool quoted = false;
    for (const char *at = buffer_string(command); *at; at++) {
        bool mark = strncmp(at, CASE_MARK, strlen(CASE_MARK)) == 0;
        quoted ^= *at == '\'' && (quoted || at == command->data || at[-1] != '\\');
        /* lit does not quote the paths that it puts in. */
        buffer_append(out, mark ? span_of(quoted ? "%s" : "\"%s\"") : *at == '%' ? SPAN("%%") : (Span){at, 1});
        at += mark ? strlen(CASE_MARK) - 1 : 0;
    }
    buffer_putc(out, '\n');
    command->length = 0;
}

/* A support file lies at the end of the test, in comments that start with its number. */
static void write_extraction(const Recipe *recipe, uint32_t index, Buffer *command, Buffer *out) {
    buffer_printf(command, "sed -n 's,^%s FILE%u|,,p' " CASE_MARK " > ", comment_of(recipe), index + 1);
    script_word(recipe->files.items[index].name, command);
    write_run_line(recipe, command, out);
}

static void write_file(const Recipe *recipe, uint32_t index, Buffer *out) {
    buffer_putc(out, '\n');
    for (Span rest = span_of(recipe->files.items[index].text), line; span_next_field(&rest, '\n', &line);)
        buffer_printf(out, "%s FILE%u|%.*s\n", comment_of(recipe), index + 1, SPAN_ARGS(line));
}

/* Runs "$@" and judges it by the verdict rules. A test knows only passing and failing, so it fails if it cannot tell.
 */
static void write_judged_run(const Repro *repro, uint32_t step, const char *run, Buffer *guard) {
    static const JudgeStyle style = {{[SCRIPT_GO_ON] = ":",
                                      [SCRIPT_BUG] = "exit 1",
                                      [SCRIPT_FIXED] = "touch refused",
                                      [SCRIPT_CANNOT_TELL] = "exit 1"},
                                     "; ",
                                     " || ",
                                     ""};
    buffer_printf(guard, "for try in $(seq %u); do %s >log 2>&1; status=$?; tail -c 65536 log; ",
                  failure_tries(&repro->failure, repro->recipe), run);
    script_judge(repro, step, &style, guard);
    buffer_puts(guard, "; done");
}

/* A shell command that runs "$@" under the limit which the bug breaks, and succeeds if the bug does not show. Nothing,
 * if the bare command will do. */
static void write_guard(const Repro *repro, uint32_t index, Buffer *command) {
    const Step *step = &repro->recipe->steps.items[index];
    Limits limits = limits_complete(repro->limits);
    Buffer guard = {0}, run = {0};
    if (!step_is_under_test(step))
        return;
    if (index && script_may_refuse(repro))
        buffer_puts(&guard, "test -e refused && exit 0; ");
    if (repro->failure.kind == FINDING_MEMORY)
        buffer_printf(&guard, "ulimit -d %llu; ", (unsigned long long)limits.memory / 1024);
    if (repro_is_timed(repro) || step_runs_case(step))
        buffer_printf(&guard, "ulimit -t %lu; ", whole_seconds(limits.cpu_seconds));
    if (repro_hangs(repro, HANG_FLOOD))
        buffer_printf(&guard, "ulimit -f %llu; ", (unsigned long long)limits.output / 512);
    if (repro_hangs(repro, HANG_ASLEEP))
        buffer_printf(&run, "timeout %lu ", whole_seconds(limits.wall_seconds));
    buffer_puts(&run, "\"$@\"");
    if (script_needs_judge(repro, index))
        write_judged_run(repro, index, buffer_string(&run), &guard);
    else if (guard.length)
        buffer_printf(&guard, "%s%s", buffer_string(&run), repro_hangs(repro, HANG_FLOOD) ? " >log 2>&1" : "");
    if (guard.length) {
        buffer_puts(command, "sh -c ");
        script_word(buffer_string(&guard), command);
        buffer_puts(command, " sh ");
    }
    buffer_free(&guard);
    buffer_free(&run);
}

static void write_requirements(const Recipe *recipe, Buffer *out) {
    bool any = false;
    for (uint32_t index = 0; index < recipe->steps.count; index++) {
        const char *tool = recipe->steps.items[index].words.items[0];
        if (!script_first_uses_tool(recipe, index) || tool_paths_get(recipe->tools, tool) ||
            tool[strspn(tool, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-._")])
            continue;
        if (!any)
            buffer_printf(out, "%s REQUIRES:", comment_of(recipe));
        buffer_printf(out, "%s %s", any ? "," : "", tool);
        any = true;
    }
    buffer_puts(out, any ? "\n" : "");
}

/* lit decodes a RUN line as UTF-8. */
static bool fits_run_line(const char *word) {
    Buffer clean = {0};
    escape_utf8(&clean, span_of(word));
    bool fits = span_is(buffer_span(&clean), word);
    for (size_t index = 0; index < COUNT_OF(unfit_texts); index++)
        fits &= !strstr(word, unfit_texts[index]);
    buffer_free(&clean);
    return fits;
}

/* In printable ASCII with none of unfit_texts, as printf's %b reads it. */
static const char *encoded(Arena *arena, const char *word) {
    Buffer text = {0};
    for (; *word; word++)
        buffer_printf(&text, *word >= ' ' && *word <= '~' && !strchr("\\%#@", *word) ? "%c" : "\\0%03o",
                      (uint8_t)*word);
    return buffer_take(arena, &text).data;
}

/* Encodes the words that do not fit, if there are any, and writes a shell command that decodes and runs them. */
static void write_decoder(Arena *arena, Strings *words, Buffer *command) {
    Buffer decoder = {0};
    bool needed = false;
    for (uint32_t index = 0; index < words->count; index++) {
        bool fits = fits_run_line(words->items[index]);
        buffer_printf(&decoder, fits ? " \"${%u}\"" : " \"$(printf %%b \"${%u}\")\"", index + 1);
        if (!fits)
            words->items[index] = encoded(arena, words->items[index]);
        needed |= !fits;
    }
    if (needed)
        buffer_printf(command, "sh -c 'exec%s' sh ", buffer_string(&decoder));
    buffer_free(&decoder);
}

static void write_step(const Recipe *recipe, const Step *step, Buffer *command) {
    Arena arena = {0};
    Strings words = step_words(&arena, step, "{}");
    const char *chosen = tool_paths_get(recipe->tools, words.items[0]);
    if (chosen)
        words.items[0] = chosen;
    write_decoder(&arena, &words, command);
    words =
        step_words(&arena, &(Step){.words = words},
                   recipe_reads_binary(recipe) ? arena_printf(&arena, "case%s", recipe_extension(recipe)) : CASE_MARK);
    script_word(words.items[0], command);
    script_arguments(words, command);
    script_redirection(step, command);
    arena_free(&arena);
}

static void write_steps(const Repro *repro, Buffer *out) {
    const Recipe *recipe = repro->recipe;
    write_requirements(recipe, out);
    buffer_printf(out, "%s RUN: rm -rf \"%%t\" && mkdir \"%%t\" && cd \"%%t\"\n", comment_of(recipe));
    Buffer command = {0};
    if (recipe_reads_binary(recipe)) {
        buffer_printf(&command, "grep '^[0-9A-F]' " CASE_MARK " | " SCRIPT_HEX_DECODER " > case%s",
                      recipe_extension(recipe));
        write_run_line(recipe, &command, out);
    }
    for (uint32_t index = 0; index < recipe->files.count; index++)
        write_extraction(recipe, index, &command, out);
    for (uint32_t index = 0; index < recipe->steps.count; index++) {
        write_guard(repro, index, &command);
        write_step(recipe, &recipe->steps.items[index], &command);
        write_run_line(recipe, &command, out);
    }
    buffer_free(&command);
    /* END. keeps lit from obeying RUN lines that came with a seed, or any in the signature. */
    buffer_printf(out, "%s END.\n", comment_of(recipe));
    if (recipe_ends_with_comparison(recipe))
        buffer_printf(out, "%s " COMPARISON_REMARK "\n", comment_of(recipe));
}

/* Whether lit or FileCheck would take some of it for a directive. */
static bool has_directive(Span text) {
    static const char *const words[] = {
        "RUN:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "DEFINE:", "ALLOW_RETRIES:", "END.", "CHECK", NULL};
    return log_holds_any(text, words);
}

static bool takes_one_line(const LitTest *test) {
    const Repro *repro = test->repro;
    const Recipe *recipe = repro->recipe;
    const Step *step = recipe->steps.items;
    Buffer guard = {0};
    write_guard(repro, 0, &guard);
    bool is_bare = !guard.length;
    buffer_free(&guard);
    for (uint32_t index = 0; index < step->words.count; index++)
        is_bare &= fits_run_line(step->words.items[index]);
    return is_bare && recipe->steps.count == 1u + recipe_ends_with_comparison(recipe) && step_tool(step)->reads_ir &&
           step_has_word(step, "-o") && !has_directive(test->input) && !has_directive(test->log) &&
           !has_directive(span_of(repro->failure.signature));
}

/* In LLVM's own tree a tool is no feature, so the test cannot require one. It can be unsupported without one. */
static bool write_one_line(const LitTest *test, Buffer *out) {
    Arena arena = {0};
    Buffer checks = {0}, command = {0};
    Recipe *recipe = recipe_copy(&arena, test->repro->recipe);
    Step *step = recipe->steps.items;
    bool compares = recipe_ends_with_comparison(recipe);
    const char *checker = compares ? checks_write(test->input, test->log, &checks) : "";
    for (uint32_t at = step->words.count - 1; checker && --at;) {
        if (strcmp(step->words.items[at], "-o") == 0) {
            step_remove_word(step, at);
            step_remove_word(step, at);
        }
    }
    if (checker) {
        write_step(recipe, step, &command);
        if (compares)
            buffer_printf(&command, " | %s " CASE_MARK, checker);
        write_run_line(recipe, &command, out);
        if (!compares) {
            out->length--;
            buffer_puts(out, " -o \"%t\"\n");
        }
        if (tool_belongs_to_llvm(step->words.items[0]) && !tool_paths_get(recipe->tools, step->words.items[0]))
            buffer_printf(out, "; UNSUPPORTED: no-%s\n", step->words.items[0]);
        buffer_append(out, buffer_span(&checks));
    }
    buffer_free(&checks);
    buffer_free(&command);
    arena_free(&arena);
    return checker;
}

void script_lit(const LitTest *test, Buffer *out) {
    const Recipe *recipe = test->repro->recipe;
    if (test->warning)
        buffer_printf(out, "%s %s\n", comment_of(recipe), test->warning);
    if (!takes_one_line(test) || !write_one_line(test, out))
        write_steps(test->repro, out);
    buffer_printf(out, "\n%s ", comment_of(recipe));
    escape_line(out, span_of(test->repro->failure.signature));
    buffer_puts(out, "\n\n");
    buffer_append(out, test->input);
    for (uint32_t index = 0; index < recipe->files.count; index++)
        write_file(recipe, index, out);
}
