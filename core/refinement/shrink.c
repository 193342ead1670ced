/* Making a counterexample smaller, one part at a time. */
#include "core/refinement/judge.h"

enum { MOST_TRIES = 4000, MOST_STEPS = 1 << 24, MOST_CANDIDATES = 12 };

/* 0, 1 and 2 are tried before any fraction of a value. */
enum { SMALL_NUMBERS = 3 };

typedef struct {
    Judge *judge;
    Mismatch mismatch;
    CallInput *best; /* with every part pinned */
    uint32_t tries;
} Shrinking;

static bool is_wrong(Shrinking *shrinking, const CallInput *input) {
    Judge *judge = shrinking->judge;
    shrinking->tries++;
    table_clear(&judge->judged);
    return judge_input(judge, input) == JUDGED_WRONG && judge->world.difference.mismatch == shrinking->mismatch;
}

/* Pins the parts that the latest input drew, and no others. */
static void adopt(Shrinking *shrinking) {
    World *world = &shrinking->judge->world;
    Draws *pinned = &shrinking->best->pinned;
    pinned->count = 0;
    for (uint32_t i = 0; i < world->drawing.drawn.count; i++)
        VECTOR_PUSH(world->arena, *pinned, world->drawing.drawn.items[i]);
}

/* The simplest come first, and all are simpler than the part's value. */
static uint32_t candidates_of(const Program *program, const Draw *part, Cell *candidates) {
    Wide all = wide_mask(part->leaf.bits), bits = part->value.bits;
    uint32_t count = 0;
    if (part->leaf.kind == TYPE_POINTER) {
        Cell own = value_own_object(program, part), start = part->value;
        start.bits = start.doubts ? 0 : program->objects.items[start.provenance].address;
        if (part->value.doubts || bits != own.bits)
            candidates[count++] = own;
        if (!part->value.doubts && bits != start.bits)
            candidates[count++] = start;
        return count;
    }
    if (leaf_is_float(part->leaf)) {
        for (int value = 0; value < SMALL_NUMBERS && (part->value.doubts || bits != float_bits(value, part->leaf.kind));
             value++)
            candidates[count++] = cell_known(float_bits(value, part->leaf.kind));
        return count;
    }
    bool is_negative = part->leaf.bits > 1 && bits >> (part->leaf.bits - 1);
    Wide size = part->value.doubts ? all : is_negative ? -bits & all : bits;
    const Wide fractions[] = {size >> 16, size / 16, size / 2, size & (size - 1), size - size / 8, size - 1};
    for (Wide small = 0; size && small < (part->kind == DRAW_CONDUCT ? 1 : SMALL_NUMBERS); small++)
        if (small < size || (part->value.doubts && small <= all))
            candidates[count++] = cell_known(small);
    for (uint32_t i = 0; part->kind != DRAW_CONDUCT && !part->value.doubts && i < COUNT_OF(fractions); i++)
        if (fractions[i] < size && fractions[i] >= SMALL_NUMBERS)
            candidates[count++] = cell_known((is_negative ? -fractions[i] : fractions[i]) & all);
    if (is_negative && size > 1)
        candidates[count++] = cell_known(all);
    return count;
}

static bool simplify(Shrinking *shrinking, uint32_t index) {
    Cell candidates[MOST_CANDIDATES];
    Draw *part = &shrinking->best->pinned.items[index];
    Cell before = part->value;
    uint32_t count = candidates_of(shrinking->judge->world.target, part, candidates);
    for (uint32_t i = 0; i < count; i++) {
        part->value = candidates[i];
        if (is_wrong(shrinking, shrinking->best)) {
            adopt(shrinking);
            return true;
        }
    }
    part->value = before;
    return false;
}

/* If the source ends in a call that does not return, an earlier one may do. */
static void stop_sooner(Shrinking *shrinking) {
    enum { MOST_CALLS_TRIED = 8 };
    World *world = &shrinking->judge->world;
    uint32_t count = world->trace->events.count, first = world->position ? world->position : 1;
    bool stops = VECTOR_LAST(world->trace->events).ending == END_STOPPED;
    for (uint32_t call = first; stops && call + 1 < count && call < first + MOST_CALLS_TRIED; call++) {
        CallInput sooner =
            input_pin(world->arena, *shrinking->best, (Draw){conduct_key(call), .value = cell_known(CONDUCT_STOP)});
        if (is_wrong(shrinking, &sooner)) {
            adopt(shrinking);
            return;
        }
    }
}

void shrink_input(Judge *judge, CallInput input) {
    Shrinking shrinking = {judge, judge->world.difference.mismatch, .best = ARENA_NEW(judge->world.arena, CallInput)};
    uint64_t last_step = judge->steps + MOST_STEPS;
    *shrinking.best = input;
    shrinking.best->pinned = (Draws){0};
    shrinking.best->has_busy_callees = shrinking.best->has_poison = shrinking.best->has_undef =
        shrinking.best->is_counted = false;
    adopt(&shrinking);
    stop_sooner(&shrinking);
    for (bool progress = true; progress;) {
        progress = false;
        for (uint32_t i = 0; i < shrinking.best->pinned.count; i++)
            while (shrinking.tries < MOST_TRIES && judge->steps < last_step && i < shrinking.best->pinned.count &&
                   simplify(&shrinking, i))
                progress = true;
    }
    if (is_wrong(&shrinking, shrinking.best))
        return;
    *shrinking.best = input;
    is_wrong(&shrinking, shrinking.best);
}
