#include "campaign/cases/batch.h"

#include "campaign/cases/clone.h"
#include "campaign/cases/features.h"
#include "core/text/lexer.h"
#include "harness/recipe/pipeline.h"

#include <inttypes.h>

enum {
    /* Starting opt costs as much as some 50 functions under one pass, and a failure costs a batch a second run. */
    BATCH_FUNCTIONS = 512,
    PIPELINE_DIVISOR = 8, /* a whole pipeline gets that many times fewer, so that all runs are about as long */
};

uint32_t batch_size(Arena *arena, const Recipe *recipe, uint32_t most) {
    Spans passes = pipeline_passes(arena, step_pipeline(&recipe->steps.items[0]));
    uint32_t size = BATCH_FUNCTIONS;
    for (uint32_t i = 0; i < passes.count; i++)
        size = pass_is_pipeline(passes.items[i]) ? BATCH_FUNCTIONS / PIPELINE_DIVISOR : size;
    return size < most ? size : most;
}

EntityGraph *batch_graph(Arena *arena, Batch *batch) {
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

Span batch_slice(Arena *arena, Batch *batch, const Member *members, uint32_t count) {
    EntityGraph *graph = batch_graph(arena, batch);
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
        part.text = batch_slice(&worker->arena, batch, batch->members.items + first, count);
    return part;
}

Case batch_member(Worker *worker, Batch *batch, uint32_t index) {
    Arena *arena = &worker->arena;
    const Member *member = &batch->members.items[index];
    Case alone = batch_part(worker, batch, index, 1);
    const char *drawn = arena_printf(arena, "--seed %" PRIu64 " --llvm-version %u", member->seed,
                                     worker->options->toolchain->llvm_version);
    if (batch->unedited) {
        drawn = batch->first_edits ? arena_printf(arena, "--only %s %s", batch->first_edits, drawn) : drawn;
        alone.parent = batch_slice(arena, batch->unedited, member, 1);
        alone.regenerate =
            arena_printf(arena, "# parent.ll descends from %s%s\nphistress mutate parent.ll --probe %.*s %s",
                         member->pattern ? "the pattern " : "", member->pattern ? member->pattern : batch->whole.source,
                         SPAN_ARGS(member->name), drawn);
    } else if (member->pattern) {
        alone.regenerate = arena_printf(arena, "phistress gen --functions 1 --pattern %s %s", member->pattern, drawn);
    } else {
        alone.regenerate = arena_printf(arena, "# case.ll is a function of %s", batch->whole.source);
    }
    return alone;
}

Batch *batch_finish(Worker *worker, Batch *batch) {
    Members *members = &batch->members;
    uint32_t kept = 0;
    const Subset *subset = &batch->whole.recipe->subset;
    bool is_limited = batch->whole.forbidden || subset_is_limited(subset);
    for (uint32_t i = 0; i < members->count; i++) {
        Span text = is_limited ? batch_slice(&worker->arena, batch, &members->items[i], 1) : SPAN("");
        if (!features_in(text, batch->whole.forbidden) && subset_admits_text(subset, text, &(Diagnostic){0}))
            members->items[kept++] = members->items[i];
    }
    if (kept < members->count)
        batch->whole.text = batch_slice(&worker->arena, batch, members->items, kept);
    members->count = kept;
    return kept ? batch : NULL;
}

Batch *batch_of_case(Worker *worker, const Case *whole) {
    Arena *arena = &worker->arena;
    Batch *batch = ARENA_NEW(arena, Batch);
    batch->whole = *whole;
    Entities entities = batch_graph(arena, batch)->all;
    for (const Entity *entity = entities.items; entity < entities.items + entities.count; entity++)
        if (entity->is_definition && entity->name.length && definition_is_external(entity))
            VECTOR_PUSH(arena, batch->members,
                        (Member){.name = token_name(arena, (Token){TOKEN_GLOBAL, entity->name})});
    return batch->members.count ? batch : NULL;
}
