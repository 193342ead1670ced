#include "harness/libfuzzer/miscompile.h"

#include "harness/catalog/passes.h"
#include "harness/libfuzzer/guard.h"
#include "harness/library/phistress.h"
#include "harness/oracle/signature.h"

/* The texts are kept here because a run that LLVM abandons would leak them. */
static struct {
    Phistress *library; /* NULL if the oracle is off */
    const char *ignored;
    Buffer source, target, prefix, report, mismatch;
    bool is_wrong;
} oracle;

void miscompile_start(void) {
    const char *inputs = harness_variable("PHISTRESS_INPUTS");
    if (inputs && strcmp(inputs, "0") == 0)
        return;
    oracle.library = phistress_new();
    oracle.ignored = harness_variable("PHISTRESS_IGNORE");
    if (phistress_set(oracle.library, "inputs", inputs) != 0)
        harness_refuse("PHISTRESS_INPUTS", phistress_error(oracle.library));
}

static void set_text(Buffer *out, const char *text) {
    out->length = 0;
    buffer_puts(out, text);
}

static void print_module(LLVMModuleRef module, Buffer *out) {
    char *text = LLVMPrintModuleToString(module);
    set_text(out, text);
    LLVMDisposeMessage(text);
}

void miscompile_note_source(const InputRun *input_run) {
    if (oracle.library)
        print_module(input_run->module, &oracle.source);
}

static void compare_texts(void *unused) {
    (void)unused;
    oracle.is_wrong = phistress_compare(oracle.library, oracle.source.data, oracle.source.length, oracle.target.data,
                                        oracle.target.length, 0) == PHISTRESS_WRONG;
    if (oracle.is_wrong) {
        set_text(&oracle.report, phistress_report(oracle.library));
        set_text(&oracle.mismatch, phistress_mismatch(oracle.library));
    }
}

static bool is_wrong(LLVMModuleRef module) {
    print_module(module, &oracle.target);
    if (span_equal(buffer_span(&oracle.source), buffer_span(&oracle.target)))
        return false;
    guard_run_outside(compare_texts, NULL);
    return oracle.is_wrong;
}

/* Runs a pipeline up to and including one of its passes, on a fresh copy of the input. */
static bool is_wrong_after(InputRun *input_run, Span passes, LLVMPassBuilderOptionsRef options) {
    oracle.prefix.length = 0;
    buffer_append(&oracle.prefix, passes);
    int open = 0;
    for (size_t i = 0; i < passes.length; i++)
        open += (passes.data[i] == '(') - (passes.data[i] == ')');
    while (open-- > 0)
        buffer_putc(&oracle.prefix, ')');
    LLVMModuleRef module;
    char *message = NULL;
    if (input_run->contexts[1])
        LLVMContextDispose(input_run->contexts[1]);
    input_run->contexts[1] = llvm_new_context();
    bool is_valid = llvm_parse(input_run->contexts[1], buffer_span(&oracle.source), &module, &message) == INPUT_VALID;
    LLVMDisposeMessage(message);
    if (!is_valid)
        return false;
    LLVMErrorRef error = LLVMRunPasses(module, buffer_string(&oracle.prefix), input_run->machine, options);
    if (error)
        LLVMConsumeError(error);
    return !error && is_wrong(module);
}

/* Takes the next pass, with its parameters but not the adaptors around it, from what is left of a pipeline. */
static bool next_pass(Span *rest, Span *pass) {
    if (!span_next_field(rest, ',', pass))
        return false;
    *pass = span_before(*pass, ")");
    for (const char *open; (open = span_find(*pass, "("));)
        *pass = span_between(open + 1, span_end(*pass));
    return true;
}

/* The first pass after which the module is wrong. A whole pipeline, such as default<O2>, counts as one pass: the C API
 * cannot stop within it. */
static Span blame(InputRun *input_run, const char *pipeline, LLVMPassBuilderOptionsRef options) {
    Span rest = span_of(pipeline), pass = rest;
    while (next_pass(&rest, &pass) && rest.length)
        if (is_wrong_after(input_run, span_between(pipeline, span_end(pass)), options))
            break;
    return pass;
}

static bool keeps_behaviour(const char *pipeline) {
    for (Span rest = span_of(pipeline), name; next_pass(&rest, &name);) {
        const Pass *pass = pass_find_by_name(span_before(name, "<"));
        if (span_is_listed(name, behaviour_changers) || (pass && pass->scope == PASS_INSTRUMENTS))
            return false;
    }
    return true;
}

static bool is_ignored(const char *signature) {
    for (Span rest = span_or_empty(oracle.ignored), text; span_next_field(&rest, '|', &text);)
        if (text.length && span_search(span_of(signature), text))
            return true;
    return false;
}

void miscompile_check(InputRun *input_run, const char *pipeline, LLVMPassBuilderOptionsRef options) {
    if (!oracle.library || !keeps_behaviour(pipeline) || !is_wrong(input_run->module))
        return;
    Outcome outcome = {0};
    Span pass = blame(input_run, pipeline, options);
    outcome_sign(&outcome, FINDING_WRONG_RESULT, pass, NULL, buffer_string(&oracle.mismatch));
    if (!is_ignored(outcome.signature))
        guard_fail(outcome.signature, buffer_string(&oracle.report));
}
