#include "harness/targets/aim.h"

#include "core/base/file.h"
#include "harness/recipe/pipeline.h"
#include "harness/targets/user_target.h"

#include <errno.h>
#include <stdlib.h>

enum { LONGEST_COMPLAINT = 400 };

static bool loads_plugin(const char *word) { return span_starts_with(span_of(word), PLUGIN_OPTION); }

bool aim_has_plugin(const Aim *aim) { return aim && aim->words.count && loads_plugin(aim->words.items[0]); }

static bool add_plugin(Arena *arena, const char *plugin, Aim *aim, Diagnostic *diagnostic) {
    char *path = realpath(plugin, NULL);
    if (!path)
        return diagnostic_fail(diagnostic, "cannot read the plugin %s: %s", plugin, strerror(errno));
    VECTOR_PUSH(arena, aim->words, arena_printf(arena, PLUGIN_OPTION "%s", path));
    free(path);
    return true;
}

static bool add_flags(Arena *arena, Strings words, Aim *aim, Diagnostic *diagnostic) {
    for (uint32_t index = 0; index < words.count; index++) {
        const char *word = words.items[index], *value = strchr(word, '=');
        Span name = span_before(span_of(word + span_starts_with(span_of(word), "--")), "=");
        if (span_is_listed(name, " -passes -p -O0 -O1 -O2 -O3 -Os -Oz "))
            return diagnostic_fail(diagnostic, "--opt-flags cannot hold %s; name passes with --passes", word);
        if (span_is_listed(name, " -o -disable-output "))
            return diagnostic_fail(diagnostic, "--opt-flags cannot hold %s, since phistress reads opt's output", word);
        aim->names_processor |= span_is_listed(name, " -mcpu -mattr ");
        if (span_is(name, "-mtriple") && (value || index + 1 < words.count))
            aim->triple = value ? value + 1 : words.items[++index];
        else
            VECTOR_PUSH(arena, aim->words, word);
    }
    return !aim->triple || back_end_of_triple(aim->triple) ||
           diagnostic_fail(diagnostic, "-mtriple=%s names no back end that phistress knows", aim->triple);
}

bool aim_parse(Arena *arena, const char *passes, Strings plugins, Strings flags, Aim *aim, Diagnostic *diagnostic) {
    Strings words = {0};
    *aim = (Aim){.passes = passes};
    if (passes && !pipeline_passes(arena, passes).count)
        return diagnostic_fail(diagnostic, "--passes names no pass");
    for (uint32_t index = 0; index < plugins.count; index++)
        if (!add_plugin(arena, plugins.items[index], aim, diagnostic))
            return false;
    for (uint32_t index = 0; index < flags.count; index++)
        if (!command_split(arena, flags.items[index], &words, diagnostic))
            return false;
    return add_flags(arena, words, aim, diagnostic);
}

/* What opt has against the first `count` words and the passes; empty if it runs them on a module with nothing in it.
 * Before LLVM 16 it only warns of a plugin that it cannot load. */
static Span complaint_of(Arena *arena, const Aim *aim, uint32_t count, const char *passes, Runner *runner) {
    Step step = {.role = STEP_COMPILE};
    VECTOR_PUSH(arena, step.words, "opt");
    for (uint32_t index = 0; index < count; index++)
        VECTOR_PUSH(arena, step.words, aim->words.items[index]);
    const char *rest[] = {arena_printf(arena, "-passes=%s", passes), "-disable-output", "{}"};
    for (size_t index = 0; index < COUNT_OF(rest); index++)
        VECTOR_PUSH(arena, step.words, rest[index]);
    Recipe recipe = {.target = "opt", .language = "llvm", .steps = {.items = &step, .count = 1}};
    /* Some passes cannot even be named without a machine. */
    const char *empty = arena_printf(arena, "target triple = \"%s\"\n", runner_toolchain(runner)->host_triple);
    Outcome outcome = runner_run(runner, &recipe, span_of(empty), LAUNCH_FRESH);
    if (outcome.verdict == VERDICT_PASSED && !span_find(outcome.log, "Failed to load passes"))
        return SPAN("");
    Span line = span_trim(span_before(span_trim(outcome.log), "\n"));
    const char *own_name = span_find(span_before(line, " "), "opt:");
    line = own_name ? span_trim(span_between(own_name + strlen("opt:"), span_end(line))) : line;
    line.length = line.length < LONGEST_COMPLAINT ? line.length : LONGEST_COMPLAINT;
    return arena_copy(arena, line.length ? line : span_of(outcome.signature));
}

static bool check(Arena *arena, const Aim *aim, Runner *runner, Diagnostic *diagnostic) {
    uint32_t count = 0;
    Span complaint;
    while (count < aim->words.count && loads_plugin(aim->words.items[count]))
        if ((complaint = complaint_of(arena, aim, ++count, "verify", runner)).length)
            return diagnostic_fail(diagnostic, "opt cannot load the plugin %s: %.*s",
                                   aim->words.items[count - 1] + strlen(PLUGIN_OPTION), SPAN_ARGS(complaint));
    if (count < aim->words.count && (complaint = complaint_of(arena, aim, aim->words.count, "verify", runner)).length)
        return diagnostic_fail(diagnostic, "opt does not take these --opt-flags: %.*s", SPAN_ARGS(complaint));
    const char *passes = aim->passes ? pipeline_completed(arena, runner_toolchain(runner), aim->passes) : NULL;
    if (passes && (complaint = complaint_of(arena, aim, aim->words.count, passes, runner)).length)
        return diagnostic_fail(diagnostic, "opt cannot run --passes '%s': %.*s", aim->passes, SPAN_ARGS(complaint));
    return true;
}

bool aim_check(const Aim *aim, Runner *runner, Diagnostic *diagnostic) {
    Arena arena = {0};
    bool works = check(&arena, aim, runner, diagnostic);
    arena_free(&arena);
    return works;
}

Recipe *aim_recipe(Arena *arena, const Aim *aim) {
    static const char *const files[] = {"-S", "{}", "-o", COMPARED_FILE};
    Step step = {.role = STEP_COMPILE};
    VECTOR_PUSH(arena, step.words, "opt");
    if (aim->triple)
        VECTOR_PUSH(arena, step.words, arena_printf(arena, "-mtriple=%s", aim->triple));
    for (uint32_t index = 0; index < aim->words.count; index++) {
        VECTOR_PUSH(arena, step.words, aim->words.items[index]);
        VECTOR_PUSH(arena, step.optional, aim->words.items[index]);
    }
    for (size_t index = 0; index < COUNT_OF(files); index++)
        VECTOR_PUSH(arena, step.words, files[index]);
    Recipe *recipe = ARENA_NEW(arena, Recipe);
    *recipe = (Recipe){.target = "opt", .language = "llvm", .triple = aim->triple};
    VECTOR_PUSH(arena, recipe->steps, step);
    return recipe;
}

void aim_replace_plugins(Arena *arena, const Aim *aim, Step *step) {
    uint32_t before = step->words.count;
    for (uint32_t at = before; aim_has_plugin(aim) && --at;)
        if (loads_plugin(step->words.items[at]))
            step_remove_word(step, at);
    for (uint32_t index = step->words.count < before ? aim->words.count : 0; index--;)
        if (loads_plugin(aim->words.items[index]))
            step_add_word(arena, step, aim->words.items[index]);
}
