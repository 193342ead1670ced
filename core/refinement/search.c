/* Which inputs to try, and for how long.
 *
 * Some are drawn afresh. The others change one part of an earlier input that took a new edge on either side, often by
 * the amount that would have turned one of its comparisons. */
#include "core/refinement/judge.h"

#include "core/base/choice.h"

enum {
    STEPS_PER_INPUT = 250, /* the budget, with four more for each value of the source */
    FIRST_FUEL = 300,      /* with eight more */
    MOST_FUEL = 1 << 20,
    PATIENCE = 4, /* the budget is so many times larger until some input has been judged */
    MOST_COUNTED_BITS = 16,
    KEPT_INPUTS = 24,
    KEPT_PARTS = 8,
    MOST_PINS = 12,
    MOST_OBSTACLES = 8,
};

typedef struct {
    CallInput input;
    uint32_t part_count, comparison_count;
    Draw parts[KEPT_PARTS];
    uint64_t comparisons[KEPT_PARTS][2];
} KeptInput;

typedef struct {
    RunEnding ending;
    bool is_in_target;
    uint32_t count;
} Obstacle;

typedef struct {
    Judge *judge;
    CompareOptions options;
    Choice choice;
    KeptInput kept[KEPT_INPUTS];
    uint32_t kept_count, counted;
    Obstacle obstacles[MOST_OBSTACLES];
    uint32_t obstacle_count;
} InputSearch;

static CallInput fresh_input(InputSearch *search, uint32_t number) {
    static const ValueStyle styles[] = {STYLE_TINY,      STYLE_SMALL,    STYLE_CONSTANTS, STYLE_EDGES,
                                        STYLE_SMALL,     STYLE_TINY,     STYLE_EDGES,     STYLE_ANY,
                                        STYLE_CONSTANTS, STYLE_ONE_EDGE, STYLE_SMALL};
    Choice *choice = &search->choice;
    CallInput input = {choice_bits(choice), .style = number ? CHOICE_OF(choice, styles) : STYLE_ZERO};
    uint32_t bits = search->judge->world.drawing.palette.argument_bits;
    input.initialises_globals = !number || choice_percent(choice, 10);
    if (number < 3) {
        input.style = (ValueStyle)number;
        return input;
    }
    input.has_aliases = choice_percent(choice, 40);
    input.has_busy_callees = choice_percent(choice, 50);
    input.has_curious_callees = choice_percent(choice, 40);
    input.has_poison = choice_percent(choice, 20);
    input.has_undef = !input.has_poison && search->options.pedantic && choice_percent(choice, 15);
    if (number % 2 && number > COMPARE_SCREENING_INPUTS && bits <= MOST_COUNTED_BITS && search->counted >> bits == 0) {
        input.is_counted = true;
        input.has_poison = input.has_undef = false;
        input.seed = (input.seed << bits) | (search->counted++ * 40503u & (uint32_t)wide_mask(bits));
    }
    return input;
}

static CallInput mutated_input(InputSearch *search, CallInput fresh) {
    Choice *choice = &search->choice;
    const KeptInput *parent = &search->kept[choice_below(choice, search->kept_count)];
    if (!parent->part_count || parent->input.pinned.count >= MOST_PINS)
        return fresh;
    Draw part = parent->parts[choice_below(choice, parent->part_count)];
    if (part.kind != DRAW_CONDUCT && part.leaf.kind == TYPE_INT && !part.value.doubts && parent->comparison_count &&
        choice_percent(choice, 55)) {
        const uint64_t *pair = parent->comparisons[choice_below(choice, parent->comparison_count)];
        Wide gap = (Wide)(int64_t)(pair[1] - pair[0]) + choice_below(choice, 5) / 2 - choice_below(choice, 5) / 2;
        const Palette *palette = &search->judge->world.drawing.palette;
        if (palette->integers.count && choice_percent(choice, 25)) { /* it may have been shifted or divided */
            Wide factor = CHOICE_IN(choice, palette->integers);
            gap = factor < part.leaf.bits && choice_bits(choice) & 1 ? gap << factor : gap * factor;
        }
        bool is_second = part.value.bits == pair[1] || (part.value.bits != pair[0] && choice_bits(choice) & 1);
        part.value.bits = (is_second ? part.value.bits - gap : part.value.bits + gap) & wide_mask(part.leaf.bits);
    } else {
        fresh.has_busy_callees = fresh.has_aliases = true;
        fresh.is_counted = false;
        part.value = value_draw(&search->judge->world.drawing, &fresh, &part, NULL);
    }
    return input_pin(search->judge->world.arena, parent->input, part);
}

static void keep(InputSearch *search, const CallInput *input) {
    const World *world = &search->judge->world;
    const Draws *drawn = &world->drawing.drawn;
    KeptInput *kept = &search->kept[search->kept_count < KEPT_INPUTS ? search->kept_count++
                                                                     : choice_below(&search->choice, KEPT_INPUTS)];
    kept->input = *input;
    kept->part_count = drawn->count < KEPT_PARTS ? drawn->count : KEPT_PARTS;
    for (uint32_t i = 0; i < kept->part_count; i++)
        kept->parts[i] =
            drawn
                ->items[drawn->count <= KEPT_PARTS || i < KEPT_PARTS / 2 ? i
                                                                         : choice_below(&search->choice, drawn->count)];
    kept->comparison_count = 0;
    for (const Program *side = world->source; side; side = side == world->source ? world->target : NULL)
        for (uint32_t i = 0; i < side->compared_count && i < KEPT_PARTS / 2; i++) {
            uint32_t count =
                side->compared_count < COUNT_OF(side->compared) ? side->compared_count : COUNT_OF(side->compared);
            memcpy(kept->comparisons[kept->comparison_count++],
                   side->compared[count <= KEPT_PARTS / 2 ? i : choice_below(&search->choice, count)],
                   sizeof *side->compared);
        }
}

static void note_obstacle(InputSearch *search) {
    const Judge *judge = search->judge;
    uint32_t i = 0;
    while (i < search->obstacle_count && search->obstacles[i].ending.reason != judge->obstacle.reason)
        i++;
    if (i == search->obstacle_count && i < MOST_OBSTACLES)
        search->obstacles[search->obstacle_count++] = (Obstacle){judge->obstacle, judge->is_in_target, 0};
    if (i < MOST_OBSTACLES)
        search->obstacles[i].count++;
}

/* A limit of ours says more than that some inputs make the source undefined. */
static const char *main_obstacle(const InputSearch *search, bool has_judged) {
    const Obstacle *best = NULL;
    for (const Obstacle *each = search->obstacles; each < search->obstacles + search->obstacle_count; each++) {
        bool is_limit = each->ending.ending != END_UNDEFINED, was_limit = best && best->ending.ending != END_UNDEFINED;
        if ((is_limit || !has_judged) && (!best || (is_limit == was_limit ? each->count > best->count : is_limit)))
            best = each;
    }
    if (!best)
        return NULL;
    Arena *arena = search->judge->world.arena;
    return arena_printf(arena, "%s: %s",
                        best->is_in_target                     ? "in the target"
                        : best->ending.ending == END_UNDEFINED ? "the source is undefined on every input tried"
                                                               : "in the source",
                        exact_explain(arena, best->ending));
}

/* If the source comes to grief after a call, it is still defined where that call does not return. */
static Judgement try_input(InputSearch *search, CallInput *input) {
    Judge *judge = search->judge;
    const World *world = &judge->world;
    world->target->new_transfers = world->target->compared_count = 0;
    world->source->hint = world->target->hint = (uint32_t)input->seed;
    Judgement judgement = judge_input(judge, input);
    if (world->source->new_transfers || world->target->new_transfers)
        keep(search, input);
    if (judgement != JUDGED_NOT)
        return judgement;
    note_obstacle(search);
    if (!judge->stoppable)
        return judgement;
    *input = input_pin(world->arena, *input, (Draw){conduct_key(judge->stoppable), .value = cell_known(CONDUCT_STOP)});
    return judge_input(judge, input);
}

static void start(InputSearch *search) {
    Judge *judge = search->judge;
    World *world = &judge->world;
    Palette *palette = &world->drawing.palette;
    const Contract *contract = exact_contract(world->source, judge->source);
    palette_fill(&world->drawing, world->source, judge->source, judge->target);
    palette->pedantic = search->options.pedantic;
    palette->exclusive = 0;
    for (uint32_t i = 0; i < contract->count && i < INPUT_OBJECTS; i++)
        palette->exclusive |= (uint64_t)((contract->arguments[i].flags & PROMISE_NOALIAS) != 0) << (i + 1);
    world->source->search++;
    world->target->search++;
    table_clear(&judge->judged);
    judge->steps = 0;
}

void search_inputs(Judge *judge, CompareOptions options, Comparison *comparison, uint32_t *entered) {
    InputSearch search;
    search.judge = judge;
    search.options = options;
    search.choice = choice_from_seed(options.seed);
    search.kept_count = search.counted = search.obstacle_count = 0;
    start(&search);
    const Program *source = judge->world.source;
    uint32_t most = options.inputs ? options.inputs : COMPARE_DEFAULT_INPUTS;
    uint64_t size = exact_decode(judge->world.source, judge->source)->cost / 2 + judge->source->value_count / 2;
    uint64_t budget = (uint64_t)most * (STEPS_PER_INPUT + 4 * size), fuel = FIRST_FUEL + 8 * size;
    uint32_t starved = 0, repeated = 0;
    for (uint32_t number = 0; number < most && judge->steps < budget * (comparison->inputs ? 1 : PATIENCE); number++) {
        CallInput input = fresh_input(&search, number);
        if (number > 7 && !input.is_counted && search.kept_count && choice_percent(&search.choice, 50))
            input = mutated_input(&search, input);
        judge->fuel = number % 64 == 63 && fuel < MOST_FUEL / 64 ? 32 * fuel : fuel;
        judge->seeks_cycle = number < 2 || (number & (number - 1)) == 0;
        Judgement judgement = try_input(&search, &input);
        comparison->inputs += judgement == JUDGED_AGREES || judgement == JUDGED_WRONG;
        if (judgement == JUDGED_WRONG) {
            if (options.shrink)
                shrink_input(judge, input);
            comparison->verdict = COMPARED_WRONG;
            comparison->counterexample = describe_counterexample(judge);
            return;
        }
        for (uint32_t i = 0; judgement == JUDGED_AGREES && i < source->entered.count; i++)
            entered[source->entered.items[i]->value.id]++;
        bool has_no_parts = !judge->world.drawing.drawn.count && !source->assumed_initializer;
        bool is_starved = judgement == JUDGED_NOT && judge->obstacle.ending == END_OUT_OF_FUEL && !judge->is_in_target;
        starved = is_starved ? starved + 1 : judgement == JUDGED_NOT ? starved : 0;
        if ((starved > (comparison->inputs ? 24 : 2) || (is_starved && has_no_parts)) && fuel < MOST_FUEL) {
            fuel *= 6;
            starved = 0;
        }
        repeated = judgement == JUDGED_BEFORE ? repeated + 1 : 0;
        if ((has_no_parts && !is_starved) || repeated > 64 + 4 * comparison->inputs)
            break;
    }
    comparison->verdict = comparison->inputs ? COMPARED_AGREES : COMPARED_INCONCLUSIVE;
    comparison->reason = main_obstacle(&search, comparison->inputs);
}
