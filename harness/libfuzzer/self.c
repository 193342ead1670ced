/* fuzz-self: phistress's own reader, verifier, mutator, upgrader, interpreter, compare and writers, held to their
 * promises under AddressSanitizer and UndefinedBehaviorSanitizer. It needs no LLVM. Every choice follows from the
 * input's bytes. */
#include "core/base/choice.h"
#include "core/base/hash.h"
#include "core/emit/emit.h"
#include "core/interpreter/exact/program.h"
#include "core/interpreter/portable/interpreter.h"
#include "core/refinement/summary.h"
#include "core/text/load.h"
#include "core/text/text.h"
#include "core/text/upgrade.h"
#include "harness/library/phistress.h"
#include "mutate/mutate.h"

#include <stdio.h>
#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum { FUEL = 20000, MOST_STEPS = 4, INPUTS = 8 };

typedef struct {
    Arena arena;
    Choice choice;
    Span text;
    bool is_valid; /* our verifier accepts it, and nothing in it is frozen */
    RunResult result;
    Buffer out;
    Diagnostic diagnostic;
} SelfTest;

static void require(const SelfTest *subject, bool holds, const char *promise) {
    if (holds)
        return;
    fprintf(stderr, "phistress broke a promise: %s\n%s\n--- it wrote:\n%.*s\n", promise, subject->diagnostic.message,
            SPAN_ARGS(buffer_span(&subject->out)));
    abort();
}

/* The module points into a copy of exactly the text's size, so that reading past its end is caught. */
static Module *read_output(SelfTest *subject, char **copy) {
    *copy = memory_resize(NULL, subject->out.length + !subject->out.length);
    memcpy(*copy, buffer_string(&subject->out), subject->out.length);
    return text_read(&subject->arena, (Span){*copy, subject->out.length}, &subject->diagnostic);
}

static Module *read_input(SelfTest *subject) {
    subject->out.length = 0;
    return text_read(&subject->arena, subject->text, &subject->diagnostic);
}

static bool is_valid(SelfTest *subject, const Module *module) {
    Fault fault;
    if (!module)
        return false;
    if (!verify_module(module, &fault)) {
        subject->diagnostic = fault.diagnostic;
        return false;
    }
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->frozen) {
            subject->diagnostic = *module->functions.items[i]->frozen;
            return false;
        }
    }
    return true;
}

static void require_valid_output(SelfTest *subject, bool same_result, const char *promise) {
    char *copy;
    Module *module = read_output(subject, &copy);
    require(subject, is_valid(subject, module), promise);
    if (same_result && subject->result.end == RUN_RETURNED) {
        RunResult result = run_module(&subject->arena, module, (RunOptions){.fuel = 10 * FUEL});
        subject->diagnostic = result.reason;
        require(subject, result.end != RUN_UNDEFINED, "a change that keeps behaviour adds no undefined behaviour");
        require(subject, result.end != RUN_RETURNED || result.status == subject->result.status,
                "a change that keeps behaviour keeps the result");
    }
    free(copy);
}

static void check_reading(SelfTest *subject) {
    Module *module = read_input(subject);
    subject->result.end = RUN_UNSUPPORTED;
    subject->is_valid = is_valid(subject, module);
    if (!module)
        return;
    text_write(module, &subject->out);
    require(subject, span_equal(buffer_span(&subject->out), subject->text), "an untouched module keeps its bytes");
    if (subject->is_valid)
        subject->result = run_module(&subject->arena, module, (RunOptions){.fuel = FUEL});
}

static void check_rewriting(SelfTest *subject) {
    Module *module = subject->is_valid ? read_input(subject) : NULL;
    if (!module)
        return;
    for (uint32_t i = 0; i < module->functions.count; i++)
        module->functions.items[i]->edited = module->functions.items[i]->first != NULL;
    text_write(module, &subject->out);
    require_valid_output(subject, true, "a function that is written anew is still valid");
}

static void check_upgrade(SelfTest *subject) {
    subject->out.length = 0;
    text_upgrade(&subject->arena, subject->text, &subject->out, &(Strings){0});
    char *copy;
    read_output(subject, &copy);
    free(copy);
}

static void check_dialect(SelfTest *subject) {
    static const Dialect dialects[] = {DIALECT_PTR, DIALECT_TYPED, DIALECT_LEGACY};
    Module *module = read_input(subject);
    if (module && subject->is_valid)
        text_write_as(module, CHOICE_OF(&subject->choice, dialects), &subject->out, &subject->diagnostic);
}

static void check_languages(SelfTest *subject) {
    const Module *module = subject->is_valid ? read_input(subject) : NULL;
    for (size_t i = 0; module && language_at(i); i++) {
        subject->out.length = 0;
        bool written = language_at(i)->write(&subject->arena, module, &subject->out, &subject->diagnostic);
        require(subject, written || !subject->out.length, "a writer that refuses a module writes nothing");
    }
}

/* Compares the input with what was last written, which need not be valid. A counterexample is appended to that. */
static CompareVerdict compare_with_output(SelfTest *subject) {
    Span written = arena_copy(&subject->arena, buffer_span(&subject->out));
    Module *sides[] = {text_read(&subject->arena, subject->text, &subject->diagnostic),
                       text_read(&subject->arena, written, &subject->diagnostic)};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (!sides[i] || !(sides[i] = module_in_ptr_dialect(sides[i], NULL, &subject->diagnostic)))
            return COMPARED_INCONCLUSIVE;
    CompareOptions options = {INPUTS, choice_bits(&subject->choice), .shrink = true};
    options.pedantic = choice_percent(&subject->choice, 50);
    Comparisons comparisons = compare_modules(comparer_new(&subject->arena, sides[0], sides[1]), options);
    comparisons_write(comparisons, &subject->out);
    return comparisons_verdict(comparisons);
}

static void check_exact_mode(SelfTest *subject) {
    Module *module = subject->is_valid ? read_input(subject) : NULL;
    const Function *entry = module ? as_function(module_find(module, SPAN("main"))) : NULL;
    if (!entry || !entry->first || module->dialect != DIALECT_PTR)
        return;
    CallResult result = program_call(program_new(&subject->arena, module), entry, NULL, 10 * FUEL);
    diagnostic_fail(&subject->diagnostic, "%s", result.reason ? result.reason : "");
    if (subject->result.end != RUN_RETURNED)
        return;
    require(subject, result.ending != END_UNDEFINED, "what is defined on every target is defined in the exact mode");
    require(subject,
            result.ending != END_RETURNED || !result.is_known || (int32_t)result.result[0] == subject->result.status,
            "the exact mode gives the answer of every target");
}

static void check_mutant(SelfTest *subject, Mode mode) {
    if (mode != MODE_INVALID) {
        if (mode != MODE_TEXT && subject->is_valid)
            require_valid_output(subject, mode == MODE_PRESERVE, "a mutant of a valid module is valid");
        return;
    }
    char *copy;
    require(subject, !is_valid(subject, read_output(subject, &copy)), "our verifier rejects an invalid mutant");
    free(copy);
}

static void check_mutation(SelfTest *subject) {
    MutateOptions options = {.mode = (Mode)choice_below(&subject->choice, MODE_COUNT), .donor = subject->text};
    options.steps = choice_between(&subject->choice, 1, MOST_STEPS);
    options.seed = choice_bits(&subject->choice);
    subject->out.length = 0;
    if (!mutate_text(&subject->arena, subject->text, &options, &subject->out, NULL, &subject->diagnostic)) {
        require(subject, !subject->out.length, "a mutation that fails writes nothing");
        return;
    }
    check_mutant(subject, options.mode);
    uint64_t first = hash_bytes(buffer_span(&subject->out));
    subject->out.length = 0;
    mutate_text(&subject->arena, subject->text, &options, &subject->out, NULL, &subject->diagnostic);
    require(subject, hash_bytes(buffer_span(&subject->out)) == first, "the same seed gives the same mutant");
    CompareVerdict verdict = compare_with_output(subject);
    require(subject, verdict != COMPARED_WRONG || options.mode != MODE_PRESERVE || !subject->is_valid,
            "compare finds no fault in a change that keeps behaviour");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const checks[])(SelfTest *) = {check_exact_mode, check_rewriting, check_upgrade, check_dialect,
                                                 check_languages,  check_mutation,  check_mutation};
    SelfTest subject = {.text = {(const char *)data, size}};
    subject.choice = choice_from_seed(hash_bytes(subject.text));
    check_reading(&subject);
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        checks[i](&subject);
    buffer_free(&subject.out);
    arena_free(&subject.arena);
    return 0;
}

static Phistress *library(void) {
    static Phistress *context;
    return context ? context : (context = phistress_new());
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    return seed % 4 ? phistress_fuzz_mutate(library(), data, size, max_size, seed)
                    : LLVMFuzzerMutate(data, size, max_size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
                                 uint8_t *out, size_t max_size, unsigned seed) {
    return seed % 4 ? 0 : phistress_fuzz_crossover(library(), data, size, donor, donor_size, out, max_size, seed);
}
