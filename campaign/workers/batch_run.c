#include "campaign/workers/batch_run.h"

#include "campaign/schedule/passes.h"
#include "campaign/schedule/patterns.h"
#include "campaign/schedule/scheduler.h"
#include "campaign/triage/dismiss.h"
#include "campaign/triage/record.h"
#include "campaign/triage/triage.h"
#include "core/base/clock.h"
#include "harness/oracle/counterexample.h"
#include "harness/oracle/log.h"
#include "harness/oracle/signature.h"
#include "harness/runner/comparison.h"

#include <math.h>

enum {
    /* Of a batch's wrong functions with one symptom, only so many go to triage. A common bug would flood it. */
    EXAMINED_OF_A_SYMPTOM = 2,
    NEIGHBOURS_FACTOR = 4,
    LEAST_STRIDE = 4,
    FUNCTIONS_IN_AN_INPUT = 8, /* of those that are kept; each input is two files */
};

/* A part of a batch has its share of the batch's screening time, but at least this one. */
static const double least_time_share = 0.25;

/* What a function is worth, in new blocks, if the user's passes change it. It takes over once new blocks are scarce. */
static const double change_reward = 0.05;

static const double cases_to_reach_common_code = 20000;

typedef struct {
    Worker *worker;
    uint32_t queue;
    Batch *batch;
    Map members;       /* by name */
    Map symptoms;      /* how many wrong functions have had each signature */
    const Recipe *opt; /* the batch's recipe, without its comparison */
    Arena scratch;     /* lasts for one run */
    double seconds;    /* of opt's CPU time */
    double wasted;     /* the part of that which went to failures that were nothing new */
    uint32_t discoveries, pass_blocks;
    bool met_hang, met_known_hang;
} BatchRun;

typedef struct {
    uint32_t first, count;
} Range;

static void count_cases(BatchRun *run, uint32_t count, Verdict verdict) {
    SharedState *shared = run->worker->shared;
    Tally *row = &shared->run.targets[run->queue];
    run->batch->passed += verdict == VERDICT_PASSED ? count : 0;
    shared_lock(&shared->state);
    shared->run.now.cases += count;
    row->cases += count;
    row->functions += verdict == VERDICT_PASSED ? count : 0;
    row->rejected += verdict == VERDICT_REJECTED ? count : 0;
    row->unsupported += verdict == VERDICT_UNSUPPORTED || verdict == VERDICT_CANNOT_RUN ? count : 0;
    shared_unlock(&shared->state);
}

static Outcome run_recipe(BatchRun *run, const Recipe *recipe, Span text, uint32_t functions, Launch launch) {
    Limits *limits = runner_limits(run->worker->runner);
    double share = fmax(least_time_share, (double)functions / run->batch->members.count);
    *limits = scheduler_screening_limits(run->worker, run->queue, 1);
    limits->cpu_seconds *= share;
    limits->wall_seconds *= share;
    Outcome outcome = runner_run(run->worker->runner, recipe, text, launch);
    run->seconds += outcome.process.cpu_seconds;
    outcome.log = arena_copy(&run->worker->arena, outcome.log);
    return outcome;
}

static void report(BatchRun *run, const Case *failing, const Outcome *outcome) {
    Worker *worker = run->worker;
    FailedRun failed = {failing->recipe, failing->text, outcome->log};
    const char *name = worker->shared->run.targets[run->queue].name;
    double start = clock_wall();
    Triaged triaged = TRIAGED_NOTHING;
    if (outcome->verdict != VERDICT_FINDING)
        dismiss_case(worker, failed, "%s: %s", name, outcome->signature);
    else if (module_requirements(&worker->arena, failing->text).features & failing->recipe->without)
        dismiss_case(worker, failed, "%s: a failure on a feature that the pass or the back end is not meant for", name);
    else
        triaged = triage(worker, run->queue, failing, outcome);
    run->discoveries += triaged == TRIAGED_NEW;
    if (triaged == TRIAGED_NEW)
        passes_note_finding(worker, outcome->pass);
    run->met_hang |= outcome->verdict == VERDICT_FINDING && outcome->kind == FINDING_HANG;
    run->met_known_hang |= triaged != TRIAGED_NOTHING && outcome->kind == FINDING_HANG;
    worker->discovery_seconds += triaged == TRIAGED_NEW ? clock_wall() - start : 0;
}

/* The member alone. A pass that looks across functions may need others too, and gets ever more of its neighbours. */
static void isolate_wrong(BatchRun *run, Range range, uint32_t member) {
    Case part = batch_member(run->worker, run->batch, member);
    Outcome outcome = run_recipe(run, part.recipe, part.text, 1, LAUNCH_THOROUGH);
    for (uint32_t count = 1; outcome.verdict == VERDICT_PASSED && count < range.count;) {
        count = count * NEIGHBOURS_FACTOR < range.count ? count * NEIGHBOURS_FACTOR : range.count;
        uint32_t last_start = range.first + range.count - count;
        part = batch_part(run->worker, run->batch, member < last_start ? member : last_start, count);
        outcome = run_recipe(run, part.recipe, part.text, count, LAUNCH_SERVED);
    }
    if (outcome.verdict == VERDICT_PASSED)
        shared_dismiss(run->worker->shared, "%s: not repeated by a second run",
                       finding_kind_names[FINDING_WRONG_RESULT]);
    else if (outcome.verdict != VERDICT_INTERRUPTED)
        report(run, &part, &outcome);
}

static void report_wrong(BatchRun *run, Range range, const Comparison *wrong, uint32_t member) {
    Arena *arena = &run->worker->arena;
    Outcome outcome = {0};
    counterexample_sign(&wrong->counterexample, run->batch->whole.recipe, &outcome);
    void **seen = map_slot(arena, &run->symptoms, arena_copy(arena, span_of(outcome.signature)));
    *seen = *seen ? *seen : ARENA_NEW(arena, uint32_t);
    /* Only the baseline can tell a regression from an old bug with its symptom. */
    if (++*(uint32_t *)*seen <= EXAMINED_OF_A_SYMPTOM || run->worker->baseline)
        isolate_wrong(run, range, member);
    else
        shared_dismiss(run->worker->shared, "%s: " TRIAGE_REPEAT, finding_kind_names[FINDING_WRONG_RESULT]);
}

static void count_comparison(BatchRun *run, const Comparison *comparison) {
    SharedState *shared = run->worker->shared;
    Tally *row = &shared->run.targets[run->queue];
    char reason[PROGRESS_TEXT_SIZE];
    bool is_judged = comparison->verdict != COMPARED_INCONCLUSIVE;
    if (!is_judged)
        message_generalise(span_of(comparison->reason), reason, sizeof reason);
    run->batch->changed++;
    shared_lock(&shared->state);
    row->changed++;
    row->judged += is_judged;
    if (!is_judged)
        progress_unjudged(&shared->run, reason)->cases++;
    shared_unlock(&shared->state);
}

/* One seed draws the same few kinds of input for every function, so some bugs would never show. But reduction always
 * starts from seed 0, and is quickest for what that finds, so it comes first and keeps half of the batches. */
static uint64_t screening_seed(const BatchRun *run) {
    Choice *choice = &run->worker->choice;
    bool is_early = (double)run->worker->shared->run.targets[run->queue].cases < cases_to_reach_common_code;
    return is_early || choice_percent(choice, 50) ? 0 : choice_bits(choice);
}

/* False if what opt wrote cannot be read at all. */
static bool judge(BatchRun *run, const Case *part, Range range) {
    arena_reset(&run->scratch);
    Comparer *comparer =
        runner_comparer(run->worker->runner, &run->scratch, &VECTOR_LAST(part->recipe->steps), part->text);
    if (!comparer)
        return false;
    Comparisons comparisons =
        compare_modules(comparer, (CompareOptions){COMPARE_SCREENING_INPUTS, .seed = screening_seed(run)});
    count_cases(run, range.count, VERDICT_PASSED);
    for (const Comparison *each = comparisons.items; each < comparisons.items + comparisons.count; each++) {
        Member *member = map_get(&run->members, each->source->value.name);
        uint32_t index = member ? (uint32_t)(member - run->batch->members.items) : 0;
        if (!member || index - range.first >= range.count)
            continue;
        member->fate = each->verdict == COMPARED_UNCHANGED ? FATE_UNCHANGED
                       : each->verdict == COMPARED_AGREES  ? FATE_CHANGED
                                                           : FATE_LOST;
        if (each->verdict != COMPARED_UNCHANGED)
            count_comparison(run, each);
        if (each->verdict == COMPARED_WRONG && !worker_must_stop(run->worker))
            report_wrong(run, range, each, index);
    }
    return true;
}

/* The member that a stack dump or the verifier names, itself or by a helper NAME.SOMETHING. */
static bool find_suspect(const BatchRun *run, Span log, Range range, uint32_t *suspect) {
    Span name = span_before(log_after_last(log, " on function \""), "\"");
    name = name.length ? name : log_after(log, "in function ");
    const Member *member = map_get(&run->members, name);
    member = member ? member : map_get(&run->members, span_before(name, "."));
    *suspect = member ? (uint32_t)(member - run->batch->members.items) : 0;
    return member && *suspect - range.first < range.count;
}

static void blame_member(BatchRun *run, uint32_t member, const Outcome *outcome) {
    Case alone = batch_member(run->worker, run->batch, member);
    count_cases(run, 1, outcome->verdict);
    report(run, &alone, outcome);
}

static void credit_blocks(BatchRun *run, Range range, const Outcome *outcome) {
    const Gains *gains = &outcome->process.gains;
    Member *members = run->batch->members.items + range.first;
    for (Member *member = members; gains->count && member < members + range.count; member++)
        member->new_blocks += gains_of(gains, member->name);
    run->pass_blocks += gains->blocks;
    shared_lock(&run->worker->shared->state);
    run->worker->shared->run.targets[run->queue].blocks += outcome->new_blocks;
    shared_unlock(&run->worker->shared->state);
}

static bool settle(BatchRun *run, Range range);

/* Where one failure came after `gap` good functions the next may, too. So the rest is run in strides that grow from
 * there: running all of it again after each failure would be quadratic. */
static bool settle_in_strides(BatchRun *run, Range rest, uint32_t gap) {
    bool any = false;
    for (uint32_t stride = 2 * gap + LEAST_STRIDE; rest.count;) {
        uint32_t count = stride < rest.count ? stride : rest.count;
        bool failed = settle(run, (Range){rest.first, count});
        any |= failed;
        stride = failed ? stride / 2 + LEAST_STRIDE / 2 : 2 * stride;
        rest = (Range){rest.first + count, rest.count - count};
    }
    return any;
}

/* Whether the failure of several members showed in some of them too. */
static bool trace(BatchRun *run, Range range, const Outcome *outcome) {
    uint32_t suspect, end = range.first + range.count;
    if (!find_suspect(run, outcome->log, range, &suspect)) {
        uint32_t half = range.count / 2;
        bool in_first = settle(run, (Range){range.first, half});
        return settle(run, (Range){range.first + half, range.count - half}) || in_first;
    }
    /* A hang may only be the place where a long batch ran out of time, unless it is known. */
    bool found = outcome->verdict == VERDICT_FINDING && triage_knows(run->worker, outcome);
    if (found)
        blame_member(run, suspect, outcome);
    else
        found = settle(run, (Range){suspect, 1});
    found |= settle(run, (Range){range.first, suspect - range.first});
    return settle_in_strides(run, (Range){suspect + 1, end - suspect - 1}, suspect - range.first) || found;
}

/* Runs the members and counts each of them. True if that met a failure. */
static bool settle(BatchRun *run, Range range) {
    Worker *worker = run->worker;
    if (!range.count || worker_must_stop(worker))
        return false;
    if (run->batch->unedited && run->met_hang)
        return true; /* its siblings will mostly hang too, and each would cost the whole limit */
    Case part = batch_part(worker, run->batch, range.first, range.count);
    Outcome outcome = run_recipe(run, run->opt, part.text, range.count, LAUNCH_TRACED);
    credit_blocks(run, range, &outcome);
    if (outcome.verdict == VERDICT_INTERRUPTED)
        return true;
    scheduler_note_start(worker, run->queue, outcome.verdict == VERDICT_CANNOT_RUN ? outcome.signature : NULL);
    if (outcome.verdict == VERDICT_PASSED && judge(run, &part, range))
        return false;
    if (outcome.verdict == VERDICT_PASSED)
        outcome_dismiss(&outcome, VERDICT_UNSUPPORTED, "compare", SPAN(COMPARISON_UNREADABLE));
    run->wasted += outcome.cpu_seconds;
    bool is_finding = outcome.verdict == VERDICT_FINDING;
    /* The verifier at the end of the passes does not say which function is broken. */
    if (is_finding && outcome.kind == FINDING_VERIFIER)
        run->opt = recipe_without_comparison(&worker->arena, part.recipe);
    if (outcome.verdict == VERDICT_CANNOT_RUN) {
        count_cases(run, 1, outcome.verdict);
        run_line_note_refusal(worker, part.run_line);
        report(run, &part, &outcome);
    } else if (range.count == 1) {
        blame_member(run, range.first, &outcome);
    } else if (!trace(run, range, &outcome) && is_finding && !worker_must_stop(worker) &&
               outcome.kind != FINDING_HANG && outcome.kind != FINDING_MEMORY) {
        report(run, &part, &outcome); /* it takes several functions together */
    }
    return true;
}

/* The more cases it took to reach a block, the rarer is the way there, and the more is likely to lie beyond it. */
static double rarity(const BatchRun *run) {
    return pow((double)run->worker->shared->run.targets[run->queue].cases / cases_to_reach_common_code, 2);
}

/* A member that opt failed on, or got wrong, is a finding's to keep. Its mutants would mostly do the same. */
static void keep_gains(BatchRun *run) {
    Worker *worker = run->worker;
    Batch *batch = run->batch;
    Members group = {0};
    uint32_t blocks = 0;
    for (const Member *member = batch->members.items, *end = member + batch->members.count; member < end; member++) {
        if (member->new_blocks && member->fate != FATE_LOST) {
            VECTOR_PUSH(&worker->arena, group, *member);
            blocks += member->new_blocks;
        }
        if (!group.count || (group.count < FUNCTIONS_IN_AN_INPUT && member + 1 < end))
            continue;
        Origin origin = {batch->whole.recipe->target, GRADE_VALID,
                         record_recipe_text(&worker->arena, batch->whole.recipe)};
        pool_add(worker, batch_slice(&worker->arena, batch, group.items, group.count), &origin, rarity(run) * blocks,
                 0);
        group.count = blocks = 0;
    }
}

double batch_run(Worker *worker, uint32_t queue, Batch *batch) {
    Arena *arena = &worker->arena;
    SharedState *shared = worker->shared;
    BatchRun run = {worker, queue, .batch = batch};
    run.opt = recipe_without_verifiers(arena, recipe_without_comparison(arena, batch->whole.recipe));
    map_reserve(arena, &run.members, batch->members.count);
    for (uint32_t i = 0; i < batch->members.count; i++)
        *map_slot(arena, &run.members, batch->members.items[i].name) = &batch->members.items[i];
    settle(&run, (Range){0, batch->members.count});
    arena_free(&run.scratch);
    scheduler_note_time(worker, queue, run.seconds - run.wasted, run.met_known_hang);
    passes_count(worker, batch->whole.recipe, batch->members.count, run.seconds);
    double sampling_seconds = passes_count_changes(worker, batch);
    double reward = run.pass_blocks + (double)run.discoveries * FINDING_REWARD;
    /* Among all passes, this would only favour those that change everything. */
    bool is_aimed = target_is_aimed(worker->campaign->queues.items[queue].target);
    reward += is_aimed ? change_reward * batch->changed : 0;
    if (is_aimed && !batch->unedited && !batch->whole.source)
        patterns_record(worker, batch);
    if (worker->options->guided && !worker->options->seeds_only)
        keep_gains(&run);
    /* Of two kept inputs whose mutants reach nothing new, the one whose mutants still get changed is worth more. */
    if (batch->whole.ancestor)
        pool_credit(worker, batch->whole.ancestor,
                    rarity(&run) * run.pass_blocks + (double)batch->changed / batch->members.count, run.seconds);
    shared_lock(&shared->state);
    shared->run.targets[queue].seconds += run.seconds + sampling_seconds;
    rewards_record(&shared->rewards, &batch->whole.tags, run.seconds - run.wasted, reward, false);
    if (run.wasted > 0)
        rewards_record(&shared->rewards, &batch->whole.tags, run.wasted, 0, !run.discoveries);
    shared_unlock(&shared->state);
    return reward;
}
