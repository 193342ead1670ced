#include "campaign/reduce/candidates.h"

#include "campaign/reduce/edit.h"
#include "core/base/clock.h"
#include "core/base/hash.h"
#include "core/interpreter/portable/attributes.h"
#include "core/text/text.h"

#include <ctype.h>
#include <math.h>

/* A crash may depend on where memory lies, so confirming it gets several runs; more, if some run out of memory instead.
 */
enum { CONFIRMING_RUNS = 3, ERRATIC_RUNS = 16 };

/* Once `caution` reaches WARY, runs are fresh and a candidate must fail STEADY_RUNS times in a row. Taking any that
 * failed once would drift to cases that hardly ever do. */
enum { WARY = 2, STEADY_RUNS = 3 };

/* The least time and memory that a run is allowed when it is cut short. */
static const double shortest_seconds = 0.1, least_memory = 192 << 20;

/* A candidate's run may take this multiple of the last confirmed one's time, and this much more. */
static const double slower_multiple = 3, spare_seconds = 0.5;

/* A hang or a memory hog is judged under a share of its limit. The least share that shows it is sought in steps of
 * `share_step`, gets a margin, and grows by `share_after_error` whenever it has misled us. */
static const double share_step = 4, share_margin = 1.5, share_after_error = 6;

bool reducer_must_pause(const Reducer *reducer) {
    return (reducer->stop && *reducer->stop) || (reducer->deadline > 0 && clock_wall() >= reducer->deadline) ||
           reduce_seconds_left(reducer->confirmed) <= 0;
}

static FindingKind sought_kind(const Reducer *reducer) { return reducer->test->failure.kind; }

static bool is_hog(const Reducer *reducer) { return sought_kind(reducer) == FINDING_MEMORY; }

/* True for a hang, a memory hog, or a miscompiled program that never ends. */
static bool ends_at_a_limit(const Reducer *reducer) { return reducer->progress.limit_share > 0; }

static bool is_intermittent(const Reducer *reducer) {
    return reducer->progress.caution >= WARY && !ends_at_a_limit(reducer);
}

/* A compiler that takes a size from stray memory crashes or runs out of memory, as the addresses fall. */
static bool hogs_instead(const Reducer *reducer, const Outcome *outcome) {
    return sought_kind(reducer) == FINDING_CRASH && outcome->verdict == VERDICT_FINDING &&
           outcome->kind == FINDING_MEMORY;
}

static bool takes_hog_for_crash(const Reducer *reducer) {
    return reducer->progress.erratic && reducer->progress.caution <= WARY;
}

/* A candidate that hangs where the original did not is of no use either, so no run waits out the whole limit. */
static Limits quick_limits(const Reducer *reducer) {
    Limits limits = reducer->test->limits;
    double share = reducer->progress.limit_share;
    if (share > 0 && !is_hog(reducer)) {
        limits.cpu_seconds *= share;
        limits.wall_seconds *= share;
        return limits;
    }
    if (share > 0)
        limits.memory = (uint64_t)((double)limits.memory * share);
    if (takes_hog_for_crash(reducer))
        limits.memory = (uint64_t)fmin((double)limits.memory, 2 * least_memory);
    if (reducer->progress.run_seconds > 0)
        limits.cpu_seconds = fmin(limits.cpu_seconds, spare_seconds + slower_multiple * reducer->progress.run_seconds);
    double left = fmax(shortest_seconds, reduce_seconds_left(reducer->confirmed));
    limits.cpu_seconds = fmin(limits.cpu_seconds, left);
    limits.wall_seconds = fmin(limits.wall_seconds, left);
    return limits;
}

static bool shows_bug(Reducer *reducer, Attempt attempt, Outcome *outcome) {
    reducer->progress.runs++;
    return interestingness_check(reducer->test, attempt, outcome) == FAILURE_SAME;
}

static bool shows_quickly(Reducer *reducer, const Recipe *recipe, Span text, Effort effort, Outcome *outcome) {
    Launch launch = reducer->progress.caution >= WARY ? LAUNCH_FRESH : LAUNCH_SERVED;
    return shows_bug(reducer, (Attempt){recipe, text, effort, launch, quick_limits(reducer)}, outcome);
}

Outcome reducer_run_once(Reducer *reducer, const Recipe *recipe, Span text) {
    Outcome outcome;
    shows_quickly(reducer, recipe, text, EFFORT_SCREEN, &outcome);
    return outcome;
}

static bool shows_surely(Reducer *reducer, const Recipe *recipe, Span text, Outcome *outcome) {
    for (int run = 0, chances = ends_at_a_limit(reducer) ? 1 : CONFIRMING_RUNS; run < chances; run++) {
        double start = clock_wall();
        if (shows_bug(reducer, (Attempt){recipe, text, .effort = EFFORT_CONFIRM}, outcome)) {
            reducer->confirmed->confirming_seconds = clock_wall() - start;
            return true;
        }
        if (hogs_instead(reducer, outcome)) {
            reducer->progress.erratic = true;
            chances = ERRATIC_RUNS;
        }
    }
    return false;
}

/* Our verifier knows nothing of attributes, metadata or intrinsics, and the tool under test may verify nothing. */
static Verdict ask_llvm(Reducer *reducer, Span text) {
    if (!reducer->test->verify)
        return VERDICT_CANNOT_RUN;
    reducer->progress.runs++;
    double start = clock_wall();
    Verdict verdict = reducer->test->verify(reducer->test, text);
    reducer->confirmed->verifying_seconds = clock_wall() - start;
    return verdict;
}

static bool llvm_agrees(Reducer *reducer, Span text) {
    return !reducer->llvm_accepts || ask_llvm(reducer, text) == VERDICT_PASSED;
}

/* The verifier's message without its names and numbers; NULL for a valid module. */
static const char *find_fault(Arena *arena, const Module *module) {
    Fault fault;
    if (verify_module(module, &fault))
        return NULL;
    char *words = arena_alloc(arena, sizeof fault.diagnostic.message), *end = words;
    for (Span rest = span_of(fault.diagnostic.message), word; span_next_field(&rest, ' ', &word);)
        if (word.length && isalpha((unsigned char)word.data[0]))
            end = mempcpy(end, word.data, word.length);
    return words;
}

static bool passes_our_checks(Reducer *reducer, Span *text, Gain gain) {
    Diagnostic diagnostic;
    Module *module = text_read(&reducer->scratch, *text, &diagnostic);
    if (!module)
        return !reducer->valid && !reducer->fault && gain != GAIN_WEIGHT;
    if (gain == GAIN_WEIGHT &&
        (module_weight(module) >= reducer->weight || module_count_frozen(module) > reducer->frozen))
        return false;
    const char *fault = find_fault(&reducer->scratch, module);
    if (reducer->fault)
        return fault && strcmp(fault, reducer->fault) == 0;
    bool has_empty_group = reducer->llvm_accepts && span_find(*text, " = { }"); /* of attributes, which LLVM forbids */
    if (reducer->valid && (fault || has_empty_group || module_count_frozen(module) > reducer->frozen))
        return false;
    if (reducer->valid && attributes_count_disagreements(&reducer->scratch, module) > reducer->disagreements)
        return false;
    return fault || !reducer->test->admit || reducer->test->admit(reducer->test, &reducer->scratch, module, text);
}

static void adopt(Reducer *reducer, const Recipe *recipe, Span text) {
    reducer->recipe = recipe;
    reducer->progress.failed_by_default |= !recipe_has_unusual_options(recipe);
    if (text.data != reducer->text.data) {
        reducer->text.length = 0;
        buffer_append(&reducer->text, text);
    }
    if (reducer->stop && *reducer->stop)
        return; /* the rest serves the next candidate, and takes seconds in a huge case */
    Diagnostic diagnostic;
    arena_reset(&reducer->traced);
    Module *module = text_read(&reducer->traced, buffer_span(&reducer->text), &diagnostic);
    reducer->weight = module ? module_weight(module) : 0;
    reducer->frozen = module ? module_count_frozen(module) : 0;
    reducer->disagreements = module ? attributes_count_disagreements(&reducer->traced, module) : 0;
    reducer->trace = reducer->test->self_checking ? trace_record(&reducer->traced, module) : NULL;
}

static void take_back(Reducer *reducer, bool misjudged) {
    ReduceProgress *progress = &reducer->confirmed->progress;
    progress->runs = reducer->progress.runs;
    progress->caution = reducer->progress.caution + misjudged;
    progress->limit_share = fmin(1, reducer->progress.limit_share * (misjudged ? share_after_error : 1));
    reducer->progress = *progress;
    reducer->taken_back = true;
    adopt(reducer, reducer->confirmed->recipe, reducer->confirmed->text);
}

static void keep_outcome(Reducer *reducer, Outcome outcome) {
    outcome.log = arena_copy(reducer->arena, outcome.log);
    reducer->confirmed->outcome = outcome;
    reducer->progress.run_seconds = outcome.cpu_seconds;
}

void reducer_confirm(Reducer *reducer) {
    Span text = buffer_span(&reducer->text);
    Outcome outcome;
    bool changed = reducer->unconfirmed;
    reducer->unconfirmed = false;
    if (changed && !(llvm_agrees(reducer, text) && shows_surely(reducer, reducer->recipe, text, &outcome))) {
        take_back(reducer, !(reducer->stop && *reducer->stop));
        return;
    }
    if (changed) {
        keep_outcome(reducer, outcome);
        reducer->confirmed->text = arena_copy(reducer->arena, text);
        reducer->recipe = reducer->confirmed->recipe = recipe_copy(reducer->arena, reducer->recipe);
    }
    reducer->confirmed->progress = reducer->progress;
}

static bool still_fails(Reducer *reducer, const Recipe *recipe, Span text, Gain gain) {
    bool careful = reducer->progress.caution > 0;
    Effort effort = careful || gain == GAIN_RECIPE ? EFFORT_BLAME : EFFORT_SCREEN;
    for (int runs = is_intermittent(reducer) ? STEADY_RUNS : 1; runs > 0; runs--) {
        Outcome outcome;
        if (!shows_quickly(reducer, recipe, text, effort, &outcome) &&
            !(takes_hog_for_crash(reducer) && hogs_instead(reducer, &outcome)))
            return false;
    }
    return !careful || llvm_agrees(reducer, text);
}

/* False if it has been rejected before. A candidate is noted as rejected until it proves otherwise. */
static bool note_candidate(Reducer *reducer, const Recipe *recipe, Span text, void ***note) {
    uint64_t hash = hash_bytes(text);
    for (uint32_t i = 0; i < recipe->steps.count; i++)
        for (uint32_t j = 0; j < recipe->steps.items[i].words.count; j++)
            hash = hash_pair(hash, hash_bytes(span_of(recipe->steps.items[i].words.items[j])));
    *note =
        map_slot(&reducer->kept, &reducer->rejected, arena_copy(&reducer->kept, (Span){(char *)&hash, sizeof hash}));
    bool is_new = **note == NULL;
    **note = reducer;
    return is_new;
}

bool reducer_offer(Reducer *reducer, const Recipe *recipe, Span text, Gain gain) {
    arena_reset(&reducer->scratch);
    void **note;
    if (gain != GAIN_RECIPE && span_equal(text, buffer_span(&reducer->text)))
        return false;
    if (!passes_our_checks(reducer, &text, gain) || !note_candidate(reducer, recipe, text, &note) ||
        !still_fails(reducer, recipe, text, gain))
        return false;
    *note = NULL;
    adopt(reducer, recipe, text);
    reducer->unconfirmed = true;
    reducer->progress.idle_steps = 0;
    if (is_intermittent(reducer) ||
        (!ends_at_a_limit(reducer) && reducer->text.length < reducer->confirmed->text.length / 3))
        reducer_confirm(reducer);
    return true;
}

void reducer_check_default(Reducer *reducer) {
    const Recipe *recipe = recipe_with_default_pipeline(&reducer->kept, reducer->recipe);
    if (!reducer->progress.failed_by_default && !recipe_has_unusual_options(recipe))
        reducer->progress.failed_by_default = still_fails(reducer, recipe, buffer_span(&reducer->text), GAIN_RECIPE);
}

/* The least part of the limit under which the case fails in the same way, with room to spare. */
static bool find_limit_share(Reducer *reducer, Outcome *outcome) {
    Limits limits = reducer->test->limits;
    bool shown;
    double *share = &reducer->progress.limit_share;
    *share = fmin(1, is_hog(reducer) ? least_memory / (double)limits.memory : shortest_seconds / limits.cpu_seconds);
    for (;; *share = fmin(1, *share * share_step)) {
        shown = shows_quickly(reducer, reducer->confirmed->recipe, reducer->confirmed->text, EFFORT_BLAME, outcome);
        if (shown || *share >= 1 || outcome->verdict != VERDICT_FINDING)
            break;
    }
    *share = fmin(1, *share * share_margin);
    return shown;
}

static bool explain_failure(const Outcome *outcome, Diagnostic *diagnostic) {
    static const char *const reasons[] = {
        [VERDICT_PASSED] = "the case does not fail",
        [VERDICT_FINDING] = "the case now fails in another way",
        [VERDICT_REJECTED] = "the tool rejects the case with an ordinary error",
        [VERDICT_UNSUPPORTED] = "the tool does not support the case",
        [VERDICT_CANNOT_RUN] = "the tool cannot run",
        [VERDICT_INTERRUPTED] = "interrupted",
    };
    return diagnostic_fail(diagnostic, "%s%s%s", reasons[outcome->verdict], outcome->signature[0] ? ": " : "",
                           outcome->signature);
}

/* Whether the bug shows through the fork server too. A fault of memory may not, since the server lays memory out
 * differently, and no candidate would then ever pass. */
static bool shows_when_served(Reducer *reducer) {
    Attempt attempt = {reducer->confirmed->recipe, reducer->confirmed->text, EFFORT_SCREEN, .launch = LAUNCH_SERVED};
    Outcome outcome;
    bool shown = shows_bug(reducer, attempt, &outcome);
    reducer->progress.erratic |= hogs_instead(reducer, &outcome);
    return shown || hogs_instead(reducer, &outcome) || outcome.verdict == VERDICT_INTERRUPTED;
}

/* A hang that has its signature already is not waited out again. */
static bool reproduce(Reducer *reducer, Diagnostic *diagnostic) {
    Reduction *reduction = reducer->confirmed;
    Failure *failure = &reducer->test->failure;
    Outcome outcome;
    bool overruns = failure->signature && (failure->kind == FINDING_HANG || is_hog(reducer));
    reduction->confirming_seconds = overruns && !is_hog(reducer) ? reducer->test->limits.cpu_seconds : 0;
    if (!overruns) {
        if (!shows_surely(reducer, reduction->recipe, reduction->text, &outcome))
            return explain_failure(&outcome, diagnostic);
        failure->kind = outcome.kind;
        failure->signature = arena_string(reducer->arena, span_of(outcome.signature));
        overruns = outcome.kind == FINDING_HANG || is_hog(reducer) || outcome.process.end == PROCESS_OUT_OF_TIME;
    }
    if (overruns && !find_limit_share(reducer, &outcome))
        return explain_failure(&outcome, diagnostic);
    keep_outcome(reducer, outcome);
    if (!overruns && !shows_when_served(reducer))
        reducer->progress.caution = WARY;
    return true;
}

static bool learn_constraints(Reducer *reducer, Diagnostic *diagnostic) {
    Interestingness *test = reducer->test;
    Span text = reducer->confirmed->text;
    double start = clock_wall();
    Module *module = text_read(&reducer->scratch, text, diagnostic);
    reducer->confirmed->reading_seconds = clock_wall() - start;
    const char *fault = module ? find_fault(&reducer->kept, module) : "";
    Verdict verdict = fault ? VERDICT_REJECTED : ask_llvm(reducer, text);
    reducer->valid = !fault && verdict != VERDICT_FINDING;
    reducer->llvm_accepts = verdict == VERDICT_PASSED;
    if (test->failure.kind == FINDING_ACCEPTS_INVALID)
        reducer->fault = fault ? fault : "";
    if (test->prepare && !test->prepare(test, &reducer->scratch, reducer->valid ? module : NULL, diagnostic))
        return false;
    reducer->opaque =
        !test->self_checking && (!reducer->valid || verdict == VERDICT_REJECTED || module_count_frozen(module));
    return true;
}

bool reducer_open(Reducer *reducer, Diagnostic *diagnostic) {
    Reduction *reduction = reducer->confirmed;
    reducer->progress = reduction->progress;
    if ((!reducer->progress.runs && !reproduce(reducer, diagnostic)) || !learn_constraints(reducer, diagnostic))
        return false;
    reduction->progress = reducer->progress;
    adopt(reducer, reduction->recipe, reduction->text);
    return true;
}

void reducer_close(Reducer *reducer) {
    buffer_free(&reducer->text);
    arena_free(&reducer->kept);
    arena_free(&reducer->traced);
    arena_free(&reducer->scratch);
}
