#include "campaign/reduce/trial.h"

#include "base/clock.h"
#include "base/hash.h"
#include "campaign/answer.h"
#include "campaign/reduce/edit.h"
#include "ir/run/run.h"
#include "text/text.h"

#include <ctype.h>
#include <math.h>

/* A crash that depends on where memory lies gets this many chances, and more while it shows as a memory hog. */
enum { CONFIRMING_RUNS = 3, ERRATIC_RUNS = 16 };

/* From this caution on, runs are fresh and a candidate must fail several times in a row. Taking any that failed once
 * would drift to cases that hardly ever do. */
enum { WARY = 2, STEADY_RUNS = 3 };

/* The least that a run is allowed when it is cut short. */
static const double shortest_seconds = 0.1, least_memory = 192 << 20;

bool trial_must_pause(const Trial *trial) {
    return (trial->stop && *trial->stop) || (trial->deadline > 0 && clock_wall() >= trial->deadline);
}

static bool signature_has_kind(const char *signature, FindingKind kind) {
    return signature && span_starts_with(span_of(signature), finding_kind_names[kind]);
}

static bool is_hog(const Trial *trial) { return signature_has_kind(trial->confirmed->signature, FINDING_MEMORY); }

/* A hang, a memory hog, or a miscompiled program that never ends. */
static bool ends_at_a_limit(const Trial *trial) { return trial->progress.limit_share > 0; }

static bool is_fickle(const Trial *trial) { return trial->progress.caution >= WARY && !ends_at_a_limit(trial); }

static bool shows_bug(const Trial *trial, const Outcome *outcome) {
    const char *signature = trial->confirmed->signature;
    if (outcome->verdict != VERDICT_FINDING)
        return false;
    return !signature || (outcome->provisional ? signature_has_kind(signature, outcome->kind)
                                               : strcmp(signature, outcome->signature) == 0);
}

/* A compiler that takes a size from stray memory crashes or runs out of memory, as the addresses fall. */
static bool hogs_instead(const Trial *trial, const Outcome *outcome) {
    return signature_has_kind(trial->confirmed->signature, FINDING_CRASH) && outcome->verdict == VERDICT_FINDING &&
           outcome->kind == FINDING_MEMORY;
}

static bool takes_hog_for_crash(const Trial *trial) {
    return trial->progress.erratic && trial->progress.caution <= WARY;
}

/* A candidate that hangs where the original did not is of no use either, so no run waits out the whole limit. */
static Limits quick_limits(const Trial *trial, Limits limits) {
    double share = trial->progress.limit_share;
    if (share > 0 && !is_hog(trial)) {
        limits.cpu_seconds *= share;
        limits.wall_seconds *= share;
        return limits;
    }
    if (share > 0)
        limits.memory = (uint64_t)((double)limits.memory * share);
    if (takes_hog_for_crash(trial))
        limits.memory = (uint64_t)fmin((double)limits.memory, 2 * least_memory);
    if (trial->progress.run_seconds > 0)
        limits.cpu_seconds = fmin(limits.cpu_seconds, 0.5 + 3 * trial->progress.run_seconds);
    return limits;
}

static Outcome run_quickly(Trial *trial, const Recipe *recipe, Span text, bool blames) {
    Limits *limits = runner_limits(trial->runner), full = *limits;
    Launch launch = trial->progress.caution >= WARY ? LAUNCH_FRESH : LAUNCH_SERVED;
    *limits = quick_limits(trial, full);
    trial->progress.runs++;
    Outcome outcome = runner_run(trial->runner, recipe, text, launch);
    if (blames && shows_bug(trial, &outcome))
        runner_blame(trial->runner, recipe, text, launch, &outcome);
    *limits = full;
    return outcome;
}

Outcome trial_run(Trial *trial, const Recipe *recipe, Span text) { return run_quickly(trial, recipe, text, false); }

static bool run_fresh(Trial *trial, const Recipe *recipe, Span text, Outcome *outcome) {
    for (int run = 0, chances = ends_at_a_limit(trial) ? 1 : CONFIRMING_RUNS; run < chances; run++) {
        trial->progress.runs++;
        *outcome = runner_confirm(trial->runner, recipe, text);
        if (shows_bug(trial, outcome))
            return true;
        if (hogs_instead(trial, outcome)) {
            trial->progress.erratic = true;
            chances = ERRATIC_RUNS;
        }
    }
    return false;
}

/* Our verifier knows nothing of attributes, metadata or intrinsics, and the tool under test may verify nothing. */
static Verdict ask_llvm(Trial *trial, Span text) {
    const char *words[] = {"llvm-as", "{}", "-o", "checked.bc"};
    Step step = {STEP_COMPILE, .words = {.items = words, .count = COUNT_OF(words)}};
    Recipe recipe = {.target = "parser", .language = "llvm", .steps = {.items = &step, .count = 1}};
    trial->progress.runs++;
    return runner_run(trial->runner, &recipe, text, LAUNCH_FRESH).verdict;
}

static bool llvm_agrees(Trial *trial, Span text) {
    return !trial->llvm_accepts || ask_llvm(trial, text) == VERDICT_PASSED;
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

static bool passes_our_checks(Trial *trial, Span *text, Gain gain) {
    Diagnostic diagnostic;
    Module *module = text_read(&trial->scratch, *text, &diagnostic);
    if (!module)
        return !trial->valid && !trial->fault && gain != GAIN_WEIGHT;
    if (gain == GAIN_WEIGHT && (module_weight(module) >= trial->weight || module_count_frozen(module) > trial->frozen))
        return false;
    const char *fault = find_fault(&trial->scratch, module);
    if (trial->fault)
        return fault && strcmp(fault, trial->fault) == 0;
    bool has_empty_group = trial->llvm_accepts && span_find(*text, " = { }"); /* of attributes, which LLVM forbids */
    if (trial->valid && (fault || has_empty_group || module_count_frozen(module) > trial->frozen))
        return false;
    return !trial->has_answer || answer_restate(&trial->scratch, module, trial->fuel, text);
}

static void adopt(Trial *trial, const Recipe *recipe, Span text) {
    trial->recipe = recipe;
    trial->progress.failed_by_default |= !recipe_has_unusual_options(recipe);
    if (text.data != trial->text.data) {
        trial->text.length = 0;
        buffer_append(&trial->text, text);
    }
    Diagnostic diagnostic;
    arena_reset(&trial->traced);
    Module *module = text_read(&trial->traced, buffer_span(&trial->text), &diagnostic);
    trial->weight = module ? module_weight(module) : 0;
    trial->frozen = module ? module_count_frozen(module) : 0;
    trial->trace = trial->has_answer ? trace_record(&trial->traced, module) : NULL;
}

static void take_back(Trial *trial, bool misjudged) {
    ReduceProgress *progress = &trial->confirmed->progress;
    progress->runs = trial->progress.runs;
    progress->caution = trial->progress.caution + misjudged;
    progress->limit_share = fmin(1, trial->progress.limit_share * (misjudged ? 6 : 1));
    trial->progress = *progress;
    trial->taken_back = true;
    adopt(trial, trial->confirmed->recipe, trial->confirmed->text);
}

static void keep_outcome(Trial *trial, Outcome outcome) {
    outcome.log = arena_copy(trial->arena, outcome.log);
    trial->confirmed->outcome = outcome;
    trial->progress.run_seconds = outcome.cpu_seconds;
}

void trial_confirm(Trial *trial) {
    Span text = buffer_span(&trial->text);
    Outcome outcome;
    bool changed = trial->unconfirmed;
    trial->unconfirmed = false;
    if (changed && !(llvm_agrees(trial, text) && run_fresh(trial, trial->recipe, text, &outcome))) {
        take_back(trial, !(trial->stop && *trial->stop));
        return;
    }
    if (changed) {
        keep_outcome(trial, outcome);
        trial->confirmed->text = arena_copy(trial->arena, text);
        trial->recipe = trial->confirmed->recipe = recipe_copy(trial->arena, trial->recipe);
    }
    trial->confirmed->progress = trial->progress;
}

static bool still_fails(Trial *trial, const Recipe *recipe, Span text, Gain gain) {
    bool careful = trial->progress.caution > 0;
    for (int runs = is_fickle(trial) ? STEADY_RUNS : 1; runs > 0; runs--) {
        Outcome outcome = run_quickly(trial, recipe, text, careful || gain == GAIN_RECIPE);
        if (!shows_bug(trial, &outcome) && !(takes_hog_for_crash(trial) && hogs_instead(trial, &outcome)))
            return false;
    }
    return !careful || llvm_agrees(trial, text);
}

/* False if it has been rejected before. A candidate is noted as rejected until it proves otherwise. */
static bool note_candidate(Trial *trial, const Recipe *recipe, Span text, void ***note) {
    uint64_t hash = hash_bytes(text);
    for (uint32_t i = 0; i < recipe->steps.count; i++)
        for (uint32_t j = 0; j < recipe->steps.items[i].words.count; j++)
            hash = hash_pair(hash, hash_bytes(span_of(recipe->steps.items[i].words.items[j])));
    *note = map_slot(&trial->kept, &trial->rejected, arena_copy(&trial->kept, (Span){(char *)&hash, sizeof hash}));
    bool is_new = **note == NULL;
    **note = trial;
    return is_new;
}

bool trial_offer(Trial *trial, const Recipe *recipe, Span text, Gain gain) {
    arena_reset(&trial->scratch);
    void **note;
    if (gain != GAIN_RECIPE && span_equal(text, buffer_span(&trial->text)))
        return false;
    if (!passes_our_checks(trial, &text, gain) || !note_candidate(trial, recipe, text, &note) ||
        !still_fails(trial, recipe, text, gain))
        return false;
    *note = NULL;
    adopt(trial, recipe, text);
    trial->unconfirmed = true;
    trial->progress.idle_steps = 0;
    if (is_fickle(trial) || (!ends_at_a_limit(trial) && trial->text.length < trial->confirmed->text.length / 3))
        trial_confirm(trial);
    return true;
}

void trial_check_default(Trial *trial) {
    const Recipe *recipe = recipe_with_default_pipeline(&trial->kept, trial->recipe);
    if (!trial->progress.failed_by_default && !recipe_has_unusual_options(recipe))
        trial->progress.failed_by_default = still_fails(trial, recipe, buffer_span(&trial->text), GAIN_RECIPE);
}

/* The least part of the limit under which the case fails in the same way, with room to spare. */
static bool find_limit_share(Trial *trial, Outcome *outcome) {
    Limits limits = *runner_limits(trial->runner);
    double *share = &trial->progress.limit_share;
    *share = fmin(1, is_hog(trial) ? least_memory / (double)limits.memory : shortest_seconds / limits.cpu_seconds);
    for (;; *share = fmin(1, *share * 4)) {
        *outcome = run_quickly(trial, trial->confirmed->recipe, trial->confirmed->text, true);
        if (shows_bug(trial, outcome) || *share >= 1 || outcome->verdict != VERDICT_FINDING)
            break;
    }
    *share = fmin(1, *share * 1.5);
    return shows_bug(trial, outcome);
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

/* A fault of memory may not, since the server lays memory out differently. No candidate would then ever pass. */
static bool shows_when_served(Trial *trial) {
    trial->progress.runs++;
    Outcome outcome = runner_run(trial->runner, trial->confirmed->recipe, trial->confirmed->text, LAUNCH_SERVED);
    trial->progress.erratic |= hogs_instead(trial, &outcome);
    return shows_bug(trial, &outcome) || hogs_instead(trial, &outcome) || outcome.verdict == VERDICT_INTERRUPTED;
}

/* A hang that has its signature already is not waited out again. */
static bool reproduce(Trial *trial, Diagnostic *diagnostic) {
    Reduction *reduction = trial->confirmed;
    Outcome outcome;
    bool overruns = signature_has_kind(reduction->signature, FINDING_HANG) || is_hog(trial);
    if (!overruns) {
        if (!run_fresh(trial, reduction->recipe, reduction->text, &outcome))
            return explain_failure(&outcome, diagnostic);
        reduction->signature = arena_string(trial->arena, span_of(outcome.signature));
        overruns = outcome.kind == FINDING_HANG || is_hog(trial) || outcome.process.end == PROCESS_OUT_OF_TIME;
    }
    if (overruns && !find_limit_share(trial, &outcome))
        return explain_failure(&outcome, diagnostic);
    keep_outcome(trial, outcome);
    if (!overruns && !shows_when_served(trial))
        trial->progress.caution = WARY;
    return true;
}

static bool learn_answer(Trial *trial, Module *module, Diagnostic *diagnostic) {
    RunResult result = trial->valid ? run_module(&trial->scratch, module, (RunOptions){0}) : (RunResult){0};
    if (!trial->valid || result.end != RUN_RETURNED || result.status != 0)
        return diagnostic_fail(diagnostic, "'phistress run' does not run the case to status 0, so no wrong result can "
                                           "be told from a right one");
    trial->has_answer = true;
    trial->opaque = false;
    trial->fuel = 4 * result.steps + 10000;
    return true;
}

static bool learn_constraints(Trial *trial, Diagnostic *diagnostic) {
    const Reduction *reduction = trial->confirmed;
    Module *module = text_read(&trial->scratch, reduction->text, diagnostic);
    const char *fault = module ? find_fault(&trial->kept, module) : "";
    Verdict verdict = fault ? VERDICT_REJECTED : ask_llvm(trial, reduction->text);
    trial->valid = !fault && verdict != VERDICT_FINDING;
    trial->llvm_accepts = verdict == VERDICT_PASSED;
    trial->opaque = !trial->valid || verdict == VERDICT_REJECTED || module_count_frozen(module);
    if (signature_has_kind(reduction->signature, FINDING_ACCEPTS_INVALID))
        trial->fault = fault ? fault : "";
    return !signature_has_kind(reduction->signature, FINDING_WRONG_RESULT) || learn_answer(trial, module, diagnostic);
}

bool trial_open(Trial *trial, Diagnostic *diagnostic) {
    Reduction *reduction = trial->confirmed;
    trial->progress = reduction->progress;
    if ((!trial->progress.runs && !reproduce(trial, diagnostic)) || !learn_constraints(trial, diagnostic))
        return false;
    reduction->progress = trial->progress;
    adopt(trial, reduction->recipe, reduction->text);
    return true;
}

void trial_close(Trial *trial) {
    buffer_free(&trial->text);
    arena_free(&trial->kept);
    arena_free(&trial->traced);
    arena_free(&trial->scratch);
}
