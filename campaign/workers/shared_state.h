/* What a campaign's processes share: one block of memory, of a fixed size however long they run.
 *
 * `state` guards the fields here and is held for microseconds. `disk` guards the findings' directories; take it first.
 * Both survive the death of their holder. */
#pragma once

#include "campaign/reduce/progress.h"
#include "campaign/schedule/rewards.h"
#include "campaign/store/origin.h"
#include "campaign/store/progress.h"
#include "campaign/triage/duplicate_key.h"
#include "harness/oracle/mark.h"
#include "harness/oracle/outcome.h"

#include <pthread.h>

enum { MOST_SIGNATURES = 1 << 14, MOST_POOL_INPUTS = 1 << 14, MOST_SEEDS = 1 << 20, FINDING_NAME_SIZE = 256 };

/* What the share for large cases goes to (campaign/large/share.h), and the size from which a case is large. */
typedef enum { LARGE_CLIMBS, LARGE_PROBES, LARGE_REDUCTION, LARGE_USE_COUNT } LargeUse;
enum { LARGE_BYTES = 64 << 10 };

typedef struct SignatureState SignatureState;

/* Whether a finding fails on the compiler under test. */
typedef enum { STANDING_UNTESTED, STANDING_FAILS, STANDING_GONE } Standing;

/* A finding, one of its aliases, or a site at which a case has failed. Once added, it stays where it is. */
struct SignatureState {
    char signature[SIGNATURE_SIZE];
    FindingKind kind;
    SignatureState *same_as;  /* the finding that covers this site, or that this finding was merged into */
    SignatureState *alias_of; /* set for an alias */
    uint32_t owner;           /* 1 + the worker that is confirming or reducing it; 0 for none */

    /* Of a site. */
    uint32_t examinations; /* how often triage has looked closely at a failure there */

    /* Of a finding. */
    char name[FINDING_NAME_SIZE]; /* of its directory in findings/; empty unless it is one of the campaign's own */
    const Finding *outside;       /* set if it is from --ignore-from */
    Standing standing;
    bool is_checked;           /* all of its cases have been run, or found unable to run */
    bool awaits_check;         /* its standing is worth knowing though no failure has asked for it */
    bool is_stale;             /* its case last ran on another build of the compiler */
    bool was_fixed, came_back; /* as this run was the first to see */
    uint64_t unsaved_count;    /* times met that finding.json does not have yet */
    bool is_new;               /* found by this run */
    Mark mark;                 /* as this run has seen it; see campaign/triage/marks.h */
    bool was_unknown;          /* a case that the baseline could not judge was reduced to it */
    bool has_regressed;        /* it is from an earlier run, and this one is the first to mark it as a regression */
    bool is_large;             /* it is from the share for large cases, and has not been reduced to a small one */
    bool reduced, given_up;
    uint32_t failed_reductions;
    double check_seconds;       /* what it takes to confirm it */
    double reduce_seconds;      /* spent so far */
    DuplicateKey duplicate_key; /* of its reduced case; zeroed until there is one */
    ReduceProgress progress;
};

/* An input that a campaign kept. */
typedef struct {
    uint64_t hash;
    uint32_t size;
    Grade grade;
    bool for_harness, for_batches, from_earlier_run;
    float reward, seconds; /* of it and its mutants */
} PoolInput;

/* How a pattern of bare functions has done under the user's passes: decaying sums. */
typedef struct {
    double tries, worth;
} PatternState;

enum { MOST_PATTERNS = 512 };

/* How a queue has done. */
typedef struct {
    double turn;                             /* the time that it has had, divided by its share: the lowest goes next */
    double recent_seconds, reward;           /* decaying sums */
    double case_seconds;                     /* a running mean, of `timed_cases` */
    double hang_share;                       /* of recent cases, those that met a known hang */
    double wrapped_seconds, program_seconds; /* of wall time: on batches of wrapped functions, and on its other cases */
    uint32_t timed_cases;
    uint32_t next_seed;     /* with seeds_only */
    uint32_t failed_starts; /* in a row */
    bool covered;           /* its cases have reached blocks, so it has coverage */
    bool retired;           /* its tools keep failing to start */
    bool takes_no_wrapped;  /* no wrapped function suits it */
    bool warned_of_refusals;
} QueueState;

typedef struct {
    pthread_mutex_t state, disk;
    Progress run;
    RewardTable rewards;
    PatternState patterns[MOST_PATTERNS];
    QueueState queue_states[PROGRESS_TARGETS];
    double reduction_charged;                     /* run.reduction_seconds, and the turns now in progress */
    double seed_seconds;                          /* spent on running seeds as they are */
    double fruitless_seconds[FINDING_KIND_COUNT]; /* spent on examining failures that were nothing new */
    double suspect_seconds[FINDING_KIND_COUNT];   /* the same for those that a baseline did not clear at once */
    double duplicate_seconds;                     /* spent on reducing wrong results that were nothing new */
    double checking_seconds;                      /* spent on seeing whether findings of earlier runs still fail */
    double large_charged[LARGE_USE_COUNT];        /* of the share for large cases, with the turns now in progress */
    uint64_t large_lead;                          /* the seed of a climb that the next probe is to follow up, or 0 */
    bool large_cases_are_over; /* none suits the options, or they have filled their part of the disk */
    uint32_t awaited_checks;   /* of entries with awaits_check */
    uint32_t next_seed;        /* the first that has not been run as it is */
    bool failed;
    Diagnostic failure;
    uint64_t input_bytes;
    uint32_t entry_count, input_count;
    uint64_t entry_sites[MOST_SIGNATURES]; /* 0 for an entry that is no site */
    SignatureState entries[MOST_SIGNATURES];
    PoolInput inputs[MOST_POOL_INPUTS];
    uint8_t seed_grades[MOST_SEEDS];
    uint8_t refused_run_lines[MOST_SEEDS]; /* a bit for each of a seed's first commands that opt would not take */
    uint32_t counted_seeds; /* of the user's, whose functions are in run.seeds_used or run.seeds_unused */
} SharedState;

/* Zeroed, and shared with processes forked later. */
SharedState *shared_new(Diagnostic *diagnostic);
void shared_free(SharedState *shared);

void shared_lock(pthread_mutex_t *mutex);
void shared_unlock(pthread_mutex_t *mutex);

/* The caller of these holds `state`. Those that add an entry give NULL if there is no room. */

SignatureState *shared_add(SharedState *shared, const char *signature);

/* The finding that covers a failure's site, or else the site's own entry, which is added if it is new. A site has
 * an entry for each mark. */
SignatureState *shared_site(SharedState *shared, const Outcome *failure, Mark mark);

/* The first of "S", "S (2)", "S (3)" and so on that no other finding of the campaign goes by. */
const char *shared_unused_signature(Arena *arena, const SharedState *shared, const char *signature,
                                    const SignatureState *asker);

static inline SignatureState *shared_resolve(SignatureState *entry) {
    while (entry->same_as)
        entry = entry->same_as;
    return entry;
}

static inline bool shared_is_finding(const SignatureState *entry) { return entry->name[0] || entry->outside; }

/* These take `state` themselves. */

/* Counts a failure that makes no finding. If there is a case to keep, use campaign/triage/dismiss.h. */
void shared_dismiss(SharedState *shared, const char *format, ...) PRINTF_LIKE(2);

/* Ends the campaign. The first cause is the one reported. */
void shared_fail(SharedState *shared, const Diagnostic *cause);

/* Frees the signatures that a worker had claimed when it died. */
void shared_release(SharedState *shared, uint32_t worker);
