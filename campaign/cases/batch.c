#include "campaign/cases/batch.h"

#include "campaign/cases/clone.h"
#include "campaign/cases/features.h"
#include "campaign/cases/seeds.h"
#include "campaign/schedule/guidance.h"
#include "core/text/lexer.h"
#include "core/text/text.h"
#include "gen/bare.h"
#include "harness/recipe/pipeline.h"
#include "mutate/probe.h"

#include <inttypes.h>

enum {
    /* Starting opt costs as much as some 50 functions under one pass, and a failure costs a batch a second run. */
    BATCH_FUNCTIONS = 512,
    PIPELINE_DIVISOR = 8,        /* a whole pipeline gets that many times fewer, so that all runs are about as long */
    BYTES_FOR_A_FUNCTION = 1024, /* a batch of larger ones has fewer */
    MOST_PARENTS = 32,

    /* Of batches, those that start from a seed. Whoever names seeds wants them used. */
    SEED_PERCENT = 3,
    USER_SEED_PERCENT = 85,
};

static uint32_t size_for(Arena *arena, const Recipe *recipe, uint32_t most) {
    Spans passes = pipeline_passes(arena, step_pipeline(&recipe->steps.items[0]));
    uint32_t size = BATCH_FUNCTIONS;
    for (uint32_t i = 0; i < passes.count; i++)
        size = pass_is_pipeline(passes.items[i]) ? BATCH_FUNCTIONS / PIPELINE_DIVISOR : size;
    return size < most ? size : most;
}

static EntityGraph *graph_of(Arena *arena, Batch *batch) {
    if (batch->graph)
        return batch->graph;
    EntityGraph *graph = batch->graph = ARENA_NEW(arena, EntityGraph);
    *graph = entities_link(arena, batch->whole.text);
    graph->named = (Map){0};
    for (Entity *entity = graph->all.items; entity < graph->all.items + graph->all.count; entity++)
        if (entity->is_definition && entity->name.length)
            *map_slot(arena, &graph->named, token_name(arena, (Token){TOKEN_GLOBAL, entity->name})) = entity;
    return graph;
}

static Span slice(Arena *arena, Batch *batch, const Member *members, uint32_t count) {
    EntityGraph *graph = graph_of(arena, batch);
    EntityList roots = {0};
    Buffer text = {0};
    for (uint32_t i = 0; i < count; i++)
        if (map_get(&graph->named, members[i].name))
            VECTOR_PUSH(arena, roots, map_get(&graph->named, members[i].name));
    entities_write_slice(graph->all, roots, &text);
    return buffer_take(arena, &text);
}

Case batch_part(Worker *worker, Batch *batch, uint32_t first, uint32_t count) {
    Case part = batch->whole;
    if (count < batch->members.count)
        part.text = slice(&worker->arena, batch, batch->members.items + first, count);
    return part;
}

Case batch_member(Worker *worker, Batch *batch, uint32_t index) {
    Arena *arena = &worker->arena;
    const Member *member = &batch->members.items[index];
    Case alone = batch_part(worker, batch, index, 1);
    const char *drawn = arena_printf(arena, "--seed %" PRIu64 " --llvm-version %u", member->seed,
                                     worker->options->toolchain->llvm_version);
    if (batch->unedited) {
        alone.parent = slice(arena, batch->unedited, member, 1);
        alone.regenerate =
            arena_printf(arena, "# parent.ll descends from the %s %s\nphistress mutate parent.ll --probe %.*s %s",
                         member->pattern ? "pattern" : "seed",
                         member->pattern ? member->pattern : batch->whole.seed_name, SPAN_ARGS(member->name), drawn);
    } else if (member->pattern) {
        alone.regenerate = arena_printf(arena, "phistress gen --functions 1 --pattern %s %s", member->pattern, drawn);
    } else {
        alone.regenerate = arena_printf(arena, "# case.ll is a function of the seed %s", batch->whole.seed_name);
    }
    return alone;
}

/* Drops the members that have a forbidden feature. */
static Batch *finish(Worker *worker, Batch *batch) {
    Members *members = &batch->members;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < members->count; i++)
        if (!batch->whole.forbidden ||
            !features_in(slice(&worker->arena, batch, &members->items[i], 1), batch->whole.forbidden))
            members->items[kept++] = members->items[i];
    if (kept < members->count)
        batch->whole.text = slice(&worker->arena, batch, members->items, kept);
    members->count = kept;
    return kept ? batch : NULL;
}

static Batch *generate(Worker *worker, const Target *target, uint32_t most) {
    Arena *arena = &worker->arena;
    const Recipe *recipe = guidance_choose_recipe(worker, target, (RecipeOptions){0}, GRADE_VALID, "generated");
    if (!recipe)
        return NULL;
    Batch *batch = ARENA_NEW(arena, Batch);
    batch->whole = (Case){.recipe = recipe,
                          .grade = GRADE_VALID,
                          .method = "generated",
                          .tags = tags_of_target(target->name),
                          .regenerate = "# a batch of generated functions",
                          .forbidden = features_forbidden(worker->options, target)};
    tags_add_recipe(&batch->whole.tags, recipe);
    uint32_t count = size_for(arena, recipe, most);
    BareCase *cases = ARENA_ARRAY(arena, BareCase, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t seed = worker_draw_seed(worker);
        cases[i] =
            (BareCase){seed, arena_printf(arena, "f%" PRIu64, seed), .passes = step_pipeline(&recipe->steps.items[0])};
    }
    Buffer text = {0};
    bool written = bare_write(arena, cases, count, worker->options->toolchain->llvm_version, &text, &(Diagnostic){0});
    batch->whole.text = buffer_take(arena, &text);
    for (uint32_t i = 0; written && i < count; i++)
        VECTOR_PUSH(arena, batch->members, (Member){span_of(cases[i].name), cases[i].pattern, .seed = cases[i].seed});
    return finish(worker, batch);
}

Batch *batch_of_case(Worker *worker, const Case *whole) {
    Arena *arena = &worker->arena;
    Batch *batch = ARENA_NEW(arena, Batch);
    batch->whole = *whole;
    Entities entities = graph_of(arena, batch)->all;
    for (const Entity *entity = entities.items; entity < entities.items + entities.count; entity++)
        if (entity->is_definition && entity->name.length && definition_is_external(entity))
            VECTOR_PUSH(arena, batch->members,
                        (Member){.name = token_name(arena, (Token){TOKEN_GLOBAL, entity->name})});
    return batch->members.count ? batch : NULL;
}

Batch *batch_make(Worker *worker, const Target *target, uint32_t most) {
    uint32_t seed;
    Case whole;
    if (!choice_percent(&worker->choice, worker->campaign->user_seed_count ? USER_SEED_PERCENT : SEED_PERCENT))
        return generate(worker, target, most);
    if (!seed_pick(worker, GRADE_VALID, &seed, &(Span){0}) || !case_from_seed(worker, target, seed, false, &whole))
        return NULL;
    whole.forbidden = features_forbidden(worker->options, target);
    whole.text = clone_prepare(&worker->arena, whole.text);
    Batch *batch = batch_of_case(worker, &whole);
    if (!batch)
        return NULL;
    /* Of a large seed, some functions at a time. */
    Members *members = &batch->members;
    uint32_t size = size_for(&worker->arena, whole.recipe, most);
    if (members->count > size) {
        choice_shuffle(&worker->choice, members->items, members->count, sizeof(Member));
        members->count = size;
        batch->whole.text = slice(&worker->arena, batch, members->items, size);
    }
    return batch;
}

typedef VECTOR(const Member *) Parents;

static Parents choose_parents(Worker *worker, const Batch *batch) {
    Parents parents = {0};
    for (int pass = 0; pass < 2 && !parents.count; pass++)
        for (uint32_t i = 0; i < batch->members.count; i++)
            if (pass || batch->members.items[i].is_promising)
                VECTOR_PUSH(&worker->arena, parents, &batch->members.items[i]);
    choice_shuffle(&worker->choice, parents.items, parents.count, sizeof *parents.items);
    parents.count = parents.count < MOST_PARENTS ? parents.count : MOST_PARENTS;
    return parents;
}

/* What the parents refer to, and then a copy of one of them for each new member. */
static Span write_copies(Worker *worker, Batch *batch, Batch *before, Parents parents, uint32_t size) {
    Arena *arena = &worker->arena;
    EntityGraph *graph = graph_of(arena, before);
    EntityList needed = {0};
    Buffer copies = {0}, text = {0};
    for (uint32_t i = 0; i < size && copies.length < (size_t)size * BYTES_FOR_A_FUNCTION; i++) {
        const Member *parent = parents.items[i % parents.count];
        const Entity *original = map_get(&graph->named, parent->name);
        uint64_t seed = worker_draw_seed(worker);
        Span name = span_of(arena_printf(arena, "f%" PRIu64, seed));
        if (!original || map_get(&graph->named, name))
            continue;
        for (uint32_t j = 0; i < parents.count && j < original->targets.count; j++)
            if (original->targets.items[j] != original)
                VECTOR_PUSH(arena, needed, original->targets.items[j]);
        definition_write_clone(original, name, &copies);
        VECTOR_PUSH(arena, batch->members, (Member){name, parent->pattern, .seed = seed});
    }
    entities_write_slice(graph->all, needed, &text);
    buffer_append(&text, buffer_span(&copies));
    buffer_free(&copies);
    return buffer_take(arena, &text);
}

Batch *batch_mutate(Worker *worker, Batch *parent, uint32_t most) {
    Arena *arena = &worker->arena;
    Batch *batch = ARENA_NEW(arena, Batch);
    *batch = (Batch){parent->whole, .unedited = ARENA_NEW(arena, Batch)};
    batch->whole.regenerate = "# a batch of mutants";
    Span copies = batch->unedited->whole.text = write_copies(worker, batch, parent, choose_parents(worker, parent),
                                                             size_for(arena, parent->whole.recipe, most));
    Module *module = text_read(arena, copies, &(Diagnostic){0});
    uint32_t kept = 0;
    for (uint32_t i = 0; module && module->dialect == DIALECT_PTR && i < batch->members.count; i++) {
        Member member = batch->members.items[i];
        Function *function = as_function(module_find(module, member.name));
        ProbeOptions options = {member.seed, .llvm_version = worker->options->toolchain->llvm_version};
        if (function && function->first && mutate_probe(function, options, NULL))
            batch->members.items[kept++] = member;
        else if (function)
            function->removed = true;
    }
    batch->members.count = kept;
    if (!kept)
        return NULL;
    Buffer text = {0};
    text_write(module, &text);
    batch->whole.text = buffer_take(arena, &text);
    return finish(worker, batch);
}
