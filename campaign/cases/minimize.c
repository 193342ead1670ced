#include "campaign/cases/minimize.h"
#include "campaign/cases/seeds.h"
#include "campaign/triage/record.h"
#include "core/base/file.h"
#include "core/interpreter/portable/known_answer.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    const char *path;
    off_t size;
} SizedFile;

typedef struct {
    uint64_t blocks;
    uint32_t runs;
    bool doubtful, interrupted;
} Reach;

static int smallest_first(const void *a, const void *b) {
    const SizedFile *first = a, *second = b;
    return first->size != second->size ? (first->size < second->size ? -1 : 1) : strcmp(first->path, second->path);
}

static SizedFile *sort_by_size(Arena *arena, Strings paths) {
    SizedFile *files = ARENA_ARRAY(arena, SizedFile, paths.count + 1);
    for (uint32_t i = 0; i < paths.count; i++) {
        struct stat status;
        files[i] = (SizedFile){paths.items[i], stat(paths.items[i], &status) == 0 ? status.st_size : 0};
    }
    qsort(files, paths.count, sizeof *files, smallest_first);
    return files;
}

static void run_one(const Minimizer *minimizer, const Recipe *recipe, Span text, Reach *reach) {
    if (!recipe)
        return;
    Outcome outcome = runner_run(minimizer->runner, recipe, text, LAUNCH_GUIDED);
    reach->runs++;
    reach->blocks += outcome.new_blocks;
    reach->doubtful |= outcome.verdict == VERDICT_CANNOT_RUN;
    reach->interrupted |= outcome.verdict == VERDICT_INTERRUPTED;
}

/* A user's input is prepared as a campaign would prepare it. */
static bool load(Arena *arena, const Toolchain *toolchain, const char *path, Span *text, Origin *origin) {
    Source source;
    Diagnostic ignored;
    if (origin_load(arena, path, origin))
        return file_read_into(arena, path, INPUT_SIZE_LIMIT, text, &ignored);
    origin->grade = GRADE_VALID;
    if (!inputs_load(arena, path, &source, &ignored))
        return false;
    *text = seed_prepare(arena, &source, toolchain);
    return true;
}

static Reach measure(Arena *arena, const Minimizer *minimizer, const char *path) {
    Reach reach = {0};
    Span text;
    Origin origin;
    if (!load(arena, minimizer->toolchain, path, &text, &origin))
        return reach;
    /* A directory may come from anywhere, so its word is no reason to execute an input. */
    if (origin.grade == GRADE_SELF_CHECKING && !answer_holds(arena, text))
        origin.grade = GRADE_VALID;
    for (uint32_t i = 0; i < minimizer->targets.count; i++) {
        const Target *target = minimizer->targets.items[i];
        Choice choice = choice_from_seed(0);
        if (origin.grade >= grade_needed(target))
            run_one(
                minimizer,
                target_build_recipe(arena, target, minimizer->toolchain, &choice, (RecipeOptions){text, .plain = true}),
                text, &reach);
    }
    const Recipe *stored = record_parse_recipe(arena, origin.recipe, &(Diagnostic){0});
    if (stored && (origin.grade == GRADE_SELF_CHECKING || !recipe_needs_answer(stored)))
        run_one(minimizer, stored, text, &reach);
    return reach;
}

bool minimize(Arena *arena, const Minimizer *minimizer, Strings inputs, Strings *needed, Strings *spare,
              Diagnostic *diagnostic) {
    const SizedFile *files = sort_by_size(arena, inputs);
    Arena scratch = {0};
    Reach reach = {0};
    uint64_t blocks = 0;
    for (uint32_t i = 0; i < inputs.count && !reach.interrupted; i++) {
        reach = measure(&scratch, minimizer, files[i].path);
        blocks += reach.blocks;
        Strings *list = reach.blocks || reach.doubtful || !reach.runs ? needed : spare;
        VECTOR_PUSH(arena, *list, files[i].path);
        minimizer->tick(i + 1, inputs.count);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    if (reach.interrupted)
        return diagnostic_fail(diagnostic, "interrupted; nothing was changed");
    return blocks || !inputs.count ||
           diagnostic_fail(diagnostic, "these targets give no coverage; nothing was changed");
}
