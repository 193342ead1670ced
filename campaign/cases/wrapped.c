#include "campaign/cases/wrapped.h"

#include "campaign/cases/features.h"
#include "campaign/schedule/guidance.h"
#include "core/text/text.h"
#include "harness/recipe/pipeline.h"

#include <inttypes.h>

#define METHOD "wrapped functions"

/* Starting the compiler, the assembler and the linker costs as much as some 20 functions. */
enum { BATCH_FUNCTIONS = 256, MOST_SEEDS_FOR_A_FUNCTION = 3 };

/* A compiler's checks of itself add a half to its time, and small functions are for finding wrong code. */
enum { VERIFIED_PERCENT = 15 };

static bool lacks_features(const void *without, const Module *module) {
    Buffer text = {0};
    text_write(module, &text);
    Requirements needs = module_requirements(module->arena, buffer_span(&text));
    bool lacks =
        !needs.rare && !needs.exotic && !features_of(module, buffer_span(&text), needs, *(const FeatureSet *)without);
    buffer_free(&text);
    return lacks;
}

bool wrapped_search_without(Wrapper *wrapper, WrappedFunction *function, FeatureSet without) {
    return wrapper_search(wrapper, function, (WrappedFilter){lacks_features, &without});
}

WrappedBatch wrapped_batch_make(Worker *worker, const Target *target, uint32_t most) {
    Arena *arena = &worker->arena;
    const Recipe *recipe =
        guidance_choose_recipe(worker, target, (RecipeOptions){.any_dialect = true}, GRADE_SELF_CHECKING, METHOD);
    if (!recipe)
        return (WrappedBatch){0};
    if (!target->from_user && !choice_percent(&worker->choice, VERIFIED_PERCENT))
        recipe = recipe_without_verifiers(arena, recipe);
    /* What compare would say of these functions, the refine target hears at far less cost. */
    WrappedBatch batch = {wrapper_new(arena, worker->options->toolchain->llvm_version),
                          recipe_without_comparison(arena, recipe), .tags = tags_of_target(target->name)};
    tags_add(&batch.tags, SPAN(METHOD));
    tags_add_back_end(&batch.tags, recipe, METHOD);
    tags_add_recipe(&batch.tags, recipe);
    most = most < BATCH_FUNCTIONS ? most : BATCH_FUNCTIONS;
    batch.functions = ARENA_ARRAY(arena, WrappedFunction, most);
    const char *passes = step_pipeline(recipe->steps.items);
    for (uint32_t tries = 0; batch.count < most && tries < MOST_SEEDS_FOR_A_FUNCTION * most; tries++) {
        uint64_t seed = worker_draw_seed(worker);
        WrappedFunction *next = &batch.functions[batch.count];
        *next = (WrappedFunction){.bare = {seed, arena_printf(arena, "f%" PRIu64, seed), .passes = passes}};
        batch.count +=
            wrapped_search_without(batch.wrapper, next, recipe->without | features_forbidden(worker->options, target));
    }
    return batch;
}

bool wrapped_batch_part(Worker *worker, const WrappedBatch *batch, uint32_t first, uint32_t count, Case *part) {
    Arena arena = {0};
    Buffer text = {0};
    Diagnostic ignored;
    const BareCase *bare = &batch->functions[first].bare;
    Module *module = wrapper_program(batch->wrapper, &arena, batch->functions + first, count, &ignored);
    bool written = module && text_write_as(module, batch->recipe->dialect, &text, &ignored);
    arena_free(&arena);
    *part = (Case){buffer_take(&worker->arena, &text),
                   batch->recipe,
                   GRADE_SELF_CHECKING,
                   METHOD,
                   batch->tags,
                   .regenerate = "# a batch of wrapped functions"};
    if (count == 1)
        part->regenerate = arena_printf(
            &worker->arena, "phistress gen --functions 1 --main --pattern %s --seed %" PRIu64 " --llvm-version %u%s",
            bare->pattern, bare->seed, worker->options->toolchain->llvm_version,
            batch->recipe->dialect == DIALECT_TYPED ? " --dialect typed" : "");
    return written;
}
