#include "campaign/large/plan.h"

#include "campaign/cases/features.h"
#include "campaign/schedule/scheduler.h"
#include "campaign/workers/budget.h"
#include "harness/recipe/pipeline.h"

#include <math.h>

enum {
    MOST_ATTEMPTS = 200,
    MOST_EXTRA_FEATURES = 3,
    LARGEST_GIVEN_SIZE = 1000, /* if the user asks for more, every case is large already */

    /* Making or reducing a case takes some tens of times its bytes, out of the worker's memory. So does comparing it
     * with what opt made of it, which may be many times larger. */
    LARGEST_CASE = 8 << 20,
    WORKER_BYTES_PER_BYTE = 64,
    COMPARED_DIVISOR = 8,

    /* Verifiers and comparisons keep a climb far below the sizes that it could reach, so few climbs have them. opt
     * verifies what it writes all the same. */
    CHECKED_PERCENT = 30,
};

/* Of commands, those that are their target's most ordinary one. It is what users run, but the slowest pass of a whole
 * pipeline keeps the others from seeing a large case. */
enum { PLAIN_PERCENT = 20 };

/* A factor on the weight of a target that only takes programs. Most of its work is what opt and llc do by themselves.
 */
static const double executing_factor = 0.3;

/* Growing ends with a run of `reach_seconds`, which may take `overshoot` times as long; a run is cut short at
 * `limit_seconds`. A probe must pass a second, the least limit under which `corpus replay` can try its finding. */
static const double reach_seconds[LARGE_USE_COUNT] = {[LARGE_CLIMBS] = 0.6, [LARGE_PROBES] = 1.5}, overshoot = 3;
static const double limit_seconds[LARGE_USE_COUNT] = {[LARGE_CLIMBS] = 3, [LARGE_PROBES] = 4.5};

/* A sleeping process is given this multiple of that limit. */
static const double wall_multiple = 3;

/* A climb's stride is drawn from this range, so that climbs do not all try the same sizes. */
static const double least_stride = 3, most_stride = 5;

typedef struct {
    const char *row, *shape;
    Axis axis;
    uint32_t phis; /* 0 leaves them to the seed; with one phi, a case has room for over 65,536 entries */
    double weight;
} Family;

static const Family families[] = {
    {"wide joins", "wide-join", AXIS_FAN_IN, 0, 2},  {"wide joins", "wide-join", AXIS_FAN_IN, 1, 2},
    {"wide joins", "wide-join", AXIS_PHIS, 0, 1},    {"wide joins", "state-machine", AXIS_FAN_IN, 0, 2},
    {"wide joins", "mesh", AXIS_FAN_IN, 0, 2},       {"long chains", "rotation", AXIS_PHIS, 0, 3},
    {"long chains", "ladder", AXIS_BLOCKS, 0, 1.5},  {"long chains", "ladder", AXIS_PHIS, 0, 0.5},
    {"long chains", "induction", AXIS_PHIS, 0, 1},   {"long chains", "random", AXIS_BLOCKS, 0, 1},
    {"deep nests", "loop-nest", AXIS_DEPTH, 0, 1.5}, {"deep nests", "induction", AXIS_DEPTH, 0, 1},
};

static GenOptions options_of(const Family *family, GenOptions given) {
    given.shape = family->shape;
    given.phis = given.phis ? given.phis : family->phis;
    given.triple = NULL;
    return given;
}

static bool family_suits(const Family *family, const GenOptions *given) {
    const uint32_t sizes[AXIS_COUNT] = {given->fan_in, given->phis, given->depth, given->blocks};
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        if (sizes[axis] > (axis == family->axis ? 0 : LARGEST_GIVEN_SIZE))
            return false;
    return (!given->shape || strcmp(given->shape, "mixed") == 0 || strcmp(given->shape, family->shape) == 0) &&
           probe_least_size(options_of(family, *given), family->axis);
}

static const Family *draw_family(Worker *worker) {
    double weights[COUNT_OF(families)];
    for (size_t i = 0; i < COUNT_OF(families); i++)
        weights[i] = family_suits(&families[i], &worker->options->gen) ? families[i].weight : 0;
    uint32_t index = worker_pick(worker, weights, COUNT_OF(families));
    return index < COUNT_OF(families) ? &families[index] : NULL;
}

static const Target *draw_target(Worker *worker, uint32_t *queue) {
    const Queue *queues = worker->campaign->queues.items;
    uint32_t count = worker->campaign->queues.count;
    double weights[PROGRESS_TARGETS] = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!queues[i].is_harness && queues[i].target->takes & TAKES_GENERATED &&
            !worker->shared->queue_states[i].retired && scheduler_cases_left(worker, i))
            weights[i] = queues[i].weight * (queues[i].target->takes & TAKES_VALID ? 1 : executing_factor);
    *queue = worker_pick(worker, weights, count);
    return *queue < count ? queues[*queue].target : NULL;
}

static bool is_users_word(const Target *target, const char *word) {
    return target->aim && strings_contain(target->aim->words, word);
}

/* Many knobs lift the very thresholds that keep a pass fast, so growth under them is no fault. */
static const Recipe *recipe_for_probe(Arena *arena, const Target *target, const Recipe *drawn) {
    Recipe *recipe = probe_recipe(arena, drawn);
    for (Step *step = recipe->steps.items; step < recipe->steps.items + recipe->steps.count; step++)
        for (uint32_t at = step->words.count; !target->from_user && --at;) {
            const char *word = step->words.items[at];
            if (step_word_is_optional(step, word) && !word_is_ordinary(word) && !word_pipeline(word) &&
                !is_users_word(target, word))
                step_remove_word(step, at);
        }
    return recipe;
}

/* A large program may rightly be too much for an emulator, an engine or the stack of our own start-up code, which would
 * look like a wrong result. So only one that runs by itself on this machine is run. */
static const Recipe *recipe_for_climb(Arena *arena, const Recipe *drawn, bool is_checked) {
    if (is_checked && !recipe_needs_answer(drawn))
        return drawn;
    Recipe *recipe = recipe_without_comparison(arena, is_checked ? drawn : recipe_without_verifiers(arena, drawn));
    if (!recipe_needs_answer(recipe) || (step_runs_output(&VECTOR_LAST(recipe->steps)) && !recipe->files.count))
        return recipe;
    while (recipe->steps.count > 1 && VECTOR_LAST(recipe->steps).role > STEP_REREAD)
        recipe->steps.count--;
    return recipe;
}

/* Back ends for small machines have limits on a function's size, and do not all say so politely. */
static bool is_for_small_machine(const Worker *worker, const Target *target, const Recipe *recipe) {
    const BackEnd *back_end = recipe_back_end(recipe);
    bool is_chosen = worker->options->gen.triple || target->from_user || (target->aim && target->aim->triple);
    return back_end && !back_end->complete && !is_chosen;
}

static FeatureSet draw_features(Choice *choice, FeatureSet without) {
    FeatureSet with = 0;
    for (uint32_t left = choice_below(choice, MOST_EXTRA_FEATURES + 1); left; left--) {
        uint32_t feature = choice_below(choice, FEATURE_COUNT);
        with |= feature_table[feature].percent ? FEATURE_BIT(feature) : 0;
    }
    return with & ~without;
}

static void set_reach(Worker *worker, LargeGrant grant, LargePlan *plan) {
    Reach *reach = &plan->probe.reach;
    Limits *limits = &plan->limits;
    *limits = limits_complete(worker->options->limits);
    limits->cpu_seconds = fmin(limits->cpu_seconds, limit_seconds[grant.use]);
    limits->wall_seconds = fmin(limits->wall_seconds, wall_multiple * limits->cpu_seconds);
    *reach = probe_reach(fmin(reach_seconds[grant.use], limits->cpu_seconds / overshoot));
    reach->bytes = fmin(LARGEST_CASE, (double)budget_for_worker(*limits) / WORKER_BYTES_PER_BYTE);
    reach->end = grant.end;
    reach->retreats = grant.use == LARGE_PROBES;
    if (grant.use == LARGE_CLIMBS)
        reach->stride = least_stride + (most_stride - least_stride) * choice_below(&worker->choice, 100) / 100;
    if (recipe_ends_with_comparison(plan->probe.recipe)) {
        limits->output = (uint64_t)fmin((double)limits->output, reach->bytes);
        reach->bytes /= COMPARED_DIVISOR;
    }
}

static bool draw(Worker *worker, LargeGrant grant, LargePlan *plan) {
    const GenOptions *given = &worker->options->gen;
    Arena *arena = &worker->arena;
    *plan = (LargePlan){.use = grant.use};
    const Family *family = draw_family(worker);
    const Target *target = draw_target(worker, &plan->queue);
    if (!family || !target)
        return false;
    RecipeOptions wanted = {.with = given->with, .triple = given->triple};
    wanted.plain = choice_percent(&worker->choice, PLAIN_PERCENT);
    const Recipe *recipe = target_build_recipe(arena, target, worker->options->toolchain, &worker->choice, wanted);
    if (!recipe || is_for_small_machine(worker, target, recipe))
        return false;

    bool is_checked = choice_percent(&worker->choice, CHECKED_PERCENT);
    Probe *probe = &plan->probe;
    *probe = (Probe){options_of(family, *given), family->axis,
                     .recipe = grant.use == LARGE_PROBES ? recipe_for_probe(arena, target, recipe)
                                                         : recipe_for_climb(arena, recipe, is_checked)};
    probe->options.subset = recipe->subset;
    probe->options.with |= recipe->with;
    probe->options.without |= recipe->without & ~probe->options.with;
    probe->options.with |= given->shape ? 0 : draw_features(&worker->choice, probe->options.without);
    probe->forbidden = given->shape || given->with ? 0 : features_forbidden(worker->options, target);
    plan->row = grant.use == LARGE_PROBES ? "growth probes" : family->row;
    return probe_least_size(probe->options, probe->axis);
}

bool large_plan_draw(Worker *worker, LargeGrant grant, uint64_t seed, LargePlan *plan) {
    Choice own = worker->choice;
    worker->choice = choice_from_seed(seed);
    bool drawn = false;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && !drawn; attempt++)
        drawn = draw(worker, grant, plan);
    worker->choice = own;
    if (!drawn)
        return false;
    plan->probe.options.seed = seed;
    set_reach(worker, grant, plan);
    return true;
}
