#include "harness/libfuzzer/feedback.h"

#include "harness/coverage/breakpoints.h"
#include "harness/coverage/layout.h"
#include "harness/coverage/map.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TABLE_VARIABLE "PHISTRESS_FEATURE_TABLE"

/* libFuzzer takes each of these values of a counter for a different feature. */
static const uint8_t counter_levels[] = {1, 2, 3, 4, 8, 16, 32, 128};

enum { LEVELS = COUNT_OF(counter_levels), MOST_COUNTERS = 1 << 17, MOST_PROBES = 64, MOST_RECENT = 1 << 20 };

typedef enum { MEANS_BEST, MEANS_BREAKPOINTS, MEANS_STRUCTURE, MEANS_NONE, MEANS_INSTRUMENTATION } Means;

/* These are weak symbols: engines other than libFuzzer lack the first, and only a program with instrumented code has
 * the others. */
__attribute__((weak)) void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
__attribute__((weak)) void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end);
__attribute__((weak)) extern const uintptr_t __start___sancov_pcs[], __stop___sancov_pcs[];

static struct {
    Means means;
    _Atomic uint32_t *table; /* the block behind each feature, plus 1 */
    uint64_t blocks;
    FILE *list;
    uint32_t recent[MOST_RECENT], recent_count;
    _Alignas(4096) uint8_t counters[MOST_COUNTERS];
} feedback;

static uint32_t feature_count(void) { return harness.counters * LEVELS; }

static void show_feature(uint64_t feature) {
    feedback.counters[feature % harness.counters] = counter_levels[feature / harness.counters % LEVELS];
}

/* A breakpoint fires once, so a block that shared a feature with another would be lost for good. Each gets the slot
 * that it takes in a hash table, which the processes of -fork, -jobs and -merge share so that they agree. */
static uint32_t feature_of(uint32_t offset) {
    uint32_t slot = (uint32_t)(offset * UINT64_C(0x9e3779b97f4a7c15) >> 32) % feature_count();
    for (int probe = 0; probe < MOST_PROBES; probe++, slot = (slot + 1) % feature_count()) {
        uint32_t held = 0;
        if (atomic_compare_exchange_strong(&feedback.table[slot], &held, offset + 1) || held == offset + 1)
            break;
    }
    return slot;
}

static void note_block(uint32_t offset) {
    if (feedback.recent_count < MOST_RECENT)
        feedback.recent[feedback.recent_count++] = offset;
}

static int inherited_table(size_t size) {
    const char *text = getenv(TABLE_VARIABLE);
    uint64_t number;
    struct stat status;
    if (!text || !span_to_number(span_of(text), &number) || fcntl((int)number, F_GET_SEALS) < 0)
        return -1;
    return fstat((int)number, &status) == 0 && (size_t)status.st_size == size ? (int)number : -1;
}

static void share_table(void) {
    size_t size = feature_count() * sizeof *feedback.table;
    int descriptor = inherited_table(size);
    if (descriptor < 0) {
        descriptor = memfd_create("phistress-features", 0);
        if (ftruncate(descriptor, (off_t)size) != 0)
            return;
        char text[16];
        snprintf(text, sizeof text, "%d", descriptor);
        setenv(TABLE_VARIABLE, text, true);
    }
    feedback.table = coverage_view(descriptor, 0, size);
}

/* libFuzzer wants a table of addresses for every set of counters or for none, and code that was built with its
 * instrumentation brings one. */
static void register_counters(bool has_instrumentation) {
    if (!__sanitizer_cov_8bit_counters_init)
        return;
    __sanitizer_cov_8bit_counters_init(feedback.counters, feedback.counters + harness.counters);
    if (!has_instrumentation)
        return;
    uintptr_t *addresses = memory_resize(NULL, 2 * sizeof *addresses * harness.counters);
    for (uint32_t i = 0; i < harness.counters; i++) {
        addresses[2 * i] = (uintptr_t)end_of_harness;
        addresses[2 * i + 1] = 0;
    }
    __sanitizer_cov_pcs_init(addresses, addresses + 2 * harness.counters);
}

static bool is_instrumented(const Image *llvm) {
    for (const uintptr_t *row = __start___sancov_pcs; row != __stop___sancov_pcs; row += 2)
        if (*row == (uintptr_t)LLVMContextCreate)
            return true;
    return llvm->is_instrumented;
}

bool feedback_prepare(const char *wanted) {
    static const char *const names[] = {"", "breakpoints", "structure", "none"};
    while (!span_is(span_or_empty(wanted), names[feedback.means]))
        if (++feedback.means == COUNT_OF(names))
            return false;
    Image llvm;
    bool instrumented = image_find((const void *)LLVMContextCreate, &llvm) && is_instrumented(&llvm);
    if (feedback.means == MEANS_BEST && instrumented) {
        feedback.means = MEANS_INSTRUMENTATION;
        return true;
    }
    share_table();
    register_counters(instrumented || __start___sancov_pcs);
    return true;
}

bool feedback_list_blocks(const char *path) { return (feedback.list = fopen(path, "ae")); }

static bool set_breakpoints(Diagnostic *diagnostic) {
    Image llvm;
    if (!feedback.table || !image_find((const void *)LLVMContextCreate, &llvm))
        return diagnostic_fail(diagnostic, "cannot prepare for breakpoints");
    CoverageMap *map = coverage_map_new(diagnostic);
    size_t first = llvm.is_program ? (uintptr_t)end_of_harness - (uintptr_t)llvm.code : 0;
    bool attached = map && breakpoints_attach(&llvm, first, coverage_map_descriptor(map), note_block, diagnostic);
    coverage_map_free(map);
    return attached;
}

void feedback_start(void) {
    static const char *const descriptions[] = {
        [MEANS_BREAKPOINTS] = ("coverage from breakpoints in LLVM " LLVM_VERSION_STRING),
        [MEANS_STRUCTURE] = "coverage from features of the IR's structure",
        [MEANS_NONE] = "no coverage is fed back",
        [MEANS_INSTRUMENTATION] = "coverage from LLVM's own instrumentation",
    };
    Diagnostic diagnostic;
    if (feedback.means == MEANS_NONE) {
        set_breakpoints(&diagnostic); /* only to count */
    } else if (feedback.means == MEANS_BEST || feedback.means == MEANS_BREAKPOINTS) {
        feedback.means = set_breakpoints(&diagnostic) ? MEANS_BREAKPOINTS : MEANS_STRUCTURE;
        if (feedback.means == MEANS_STRUCTURE)
            fprintf(stderr, "phistress: %s\n", diagnostic.message);
    }
    fprintf(stderr, "phistress: %s\n", descriptions[feedback.means]);
}

void feedback_observe(const InputRun *input_run) {
    if (feedback.means == MEANS_STRUCTURE)
        structure_features(input_run, show_feature);
}

void feedback_finish(bool kept) {
    /* libFuzzer gives up on a corpus in which nothing has a feature. */
    if (feedback.means == MEANS_NONE)
        show_feature(0);
    for (uint32_t i = 0; i < feedback.recent_count; i++) {
        if (!kept)
            breakpoints_forget(feedback.recent[i]);
        else if (feedback.means == MEANS_BREAKPOINTS)
            show_feature(feature_of(feedback.recent[i]));
    }
    for (uint32_t i = 0; kept && feedback.list && i < feedback.recent_count; i++)
        fprintf(feedback.list, "%08x\n", feedback.recent[i]);
    if (feedback.list)
        fflush(feedback.list);
    feedback.blocks += kept ? feedback.recent_count : 0;
    feedback.recent_count = 0;
    if (!kept && feedback.means == MEANS_STRUCTURE)
        memset(feedback.counters, 0, harness.counters);
}

uint64_t feedback_block_count(void) { return feedback.blocks + feedback.recent_count; }
