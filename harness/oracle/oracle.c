#include "harness/oracle/oracle.h"

#include "core/base/file.h"
#include "core/ir/answer.h"
#include "harness/catalog/back_ends.h"
#include "harness/catalog/passes.h"
#include "harness/oracle/signature.h"

#include <errno.h>
#include <stdio.h>

enum { DETAIL_SIZE = 128 };

const char *const oracle_internal_errors[] = {"LLVM ERROR: ",
                                              "error in backend: ",
                                              "Stack dump:",
                                              "PLEASE submit a bug report",
                                              "UNREACHABLE executed",
                                              ": Assertion ",
                                              "Assertion failed",
                                              "nternal compiler error",
                                              "nternal error",
                                              "INTERNAL ERROR",
                                              "Sanitizer: ",
                                              ": runtime error: ",
                                              "panic: ",
                                              "panicked at",
                                              "# Fatal error in",
                                              "Bad machine code",
                                              "error after opts",
                                              NULL};

const char *const oracle_usage_errors[] = {"Unknown command line argument",
                                           "unknown pass name",
                                           "unknown function pass",
                                           "unknown module pass",
                                           "unknown loop pass",
                                           "pass parameter",
                                           "Cannot find option named",
                                           "unrecognized command-line option",
                                           "unknown argument",
                                           "Unknown option",
                                           "bad option",
                                           "unable to get target for",
                                           "No available targets",
                                           "bad value",
                                           "is not a recognized processor",
                                           "is not a recognized feature",
                                           "error while loading shared libraries",
                                           NULL};

static const char *const machine_troubles[] = {"No space left on device",     "Disk quota exceeded",
                                               "Too many open files",         "Resource temporarily unavailable",
                                               "IO failure on output stream", NULL};

static const char *const memory_errors[] = {"LLVM ERROR: out of memory",
                                            "std::bad_alloc",
                                            "out of memory allocating",
                                            "virtual memory exhausted",
                                            "Sanitizer: out of memory",
                                            "MemoryError",
                                            NULL};

/* A fatal error that holds one of these is a refusal, not a fault... */
static const char *const refusals[] = {"upported",
                                       "support",
                                       "nable to",
                                       "mplemented",
                                       "annot ",
                                       "an't ",
                                       "ould not ",
                                       "ouldn't",
                                       "only ",
                                       "Only ",
                                       "equire",
                                       "not allowed",
                                       "must ",
                                       "not available",
                                       "too many",
                                       "too large",
                                       "exceed",
                                       "out of range",
                                       "ran out of registers",
                                       "did not reach a fixpoint",
                                       "does not preserve MemorySSA",
                                       "nvalid ",
                                       "libcall",
                                       "Undefined ",
                                       "nknown ",
                                       "without ",
                                       "disabled",
                                       "not handle",
                                       "incompatible",
                                       "ailed to ",
                                       NULL};

/* ...unless it holds one of these too. */
static const char *const confessions[] = {"Do not know how to ",
                                          "without invalidating",
                                          "unexpectedly changed",
                                          "infinite loop",
                                          "trying to spill",
                                          "Incomplete scavenging",
                                          "Cannot scavenge",
                                          "Cannot emit physreg copy",
                                          "Cannot implicitly convert a scalable size",
                                          NULL};

static const char *tool_of(const Evidence *evidence) { return file_base_name(evidence->step->words.items[0]); }

static const char *family_of(const Evidence *evidence) {
    const BackEnd *back_end = back_end_of_recipe(evidence->recipe);
    return back_end ? back_end->family : NULL;
}

static bool succeeded(ProcessResult result) { return result.end == PROCESS_EXITED && result.code == 0; }

/* A wrapper in a shell reports its child's signal as a status. */
static int fatal_signal(ProcessResult result) {
    int number = result.end == PROCESS_SIGNALLED ? result.code : result.code - 128;
    bool fault = number == SIGSEGV || number == SIGABRT || number == SIGILL || number == SIGBUS || number == SIGFPE ||
                 number == SIGTRAP;
    return result.end == PROCESS_SIGNALLED || fault ? number : 0;
}

static Span first_error(Span log) {
    Span message = log_after(log, "error: "), first = log;
    if (!message.length)
        span_next_field(&first, '\n', &message);
    return message.length ? message : SPAN("it failed without a word");
}

static void dismiss(const Evidence *evidence, Outcome *outcome, Verdict verdict, Span message) {
    outcome_dismiss(outcome, verdict, tool_of(evidence), message);
}

static bool dismiss_if(const Evidence *evidence, Outcome *outcome, Verdict verdict, const char *const *messages) {
    const char *message = log_holds_any(evidence->log, messages);
    if (message)
        dismiss(evidence, outcome, verdict, span_of(message));
    return message != NULL;
}

static bool can_bisect(const Evidence *evidence) {
    return step_runs(evidence->step, "opt") || step_runs(evidence->step, "llc") || step_runs(evidence->step, "clang");
}

/* Names the culprit, else `pass`, else the tool. In the last case blame may do better, if LLVM was still speaking. */
static void sign(const Evidence *evidence, Outcome *outcome, FindingKind kind, Span pass, const char *detail) {
    if (evidence->culprit.length)
        pass = evidence->culprit;
    outcome_sign(outcome, kind, pass.length ? pass : span_of(tool_of(evidence)), family_of(evidence), detail);
    bool within_passes = span_find(evidence->log, "\tRunning pass ") ||
                         (!step_runs(evidence->step, "llc") && span_find(evidence->log, "PassManager"));
    outcome->provisional = !pass.length && can_bisect(evidence) && (kind == FINDING_VERIFIER || within_passes);
}

static void sign_message(const Evidence *evidence, Outcome *outcome, FindingKind kind, Span pass, Span message) {
    char detail[DETAIL_SIZE];
    message_generalise(message, detail, sizeof detail);
    sign(evidence, outcome, kind, pass, detail);
}

static bool judge_limits(const Evidence *evidence, Outcome *outcome) {
    ProcessEnd end = evidence->result.end;
    if (end == PROCESS_OUT_OF_TIME)
        sign(evidence, outcome, FINDING_HANG, log_running_pass(evidence->log), "");
    else if (end == PROCESS_ASLEEP || end == PROCESS_FLOODED)
        outcome_sign(outcome, FINDING_HANG, span_of(tool_of(evidence)), NULL,
                     end == PROCESS_ASLEEP ? HANG_ASLEEP : HANG_FLOOD);
    else if (end == PROCESS_OUT_OF_MEMORY ||
             (!succeeded(evidence->result) && log_holds_any(evidence->log, memory_errors)))
        sign(evidence, outcome, FINDING_MEMORY, log_running_pass(evidence->log), "");
    else
        return false;
    return true;
}

/* One fault breaks either rule of such a pair, by the luck of the case. */
static const struct {
    const char *other, *usual;
} twin_rules[] = {
    {"PHI node entries do not match predecessors",
     "PHINode should have one entry for each predecessor of its parent basic block"},
    {"The unwind destination does not have an exception handling instruction",
     "CatchSwitchInst not the first non-PHI instruction in the block"},
    {"MBB has duplicate entries in its predecessor list", "MBB has duplicate entries in its successor list"},
};

static Span usual_rule(Span message) {
    for (size_t index = 0; index < COUNT_OF(twin_rules); index++)
        if (span_starts_with(message, twin_rules[index].other))
            return span_of(twin_rules[index].usual);
    return message;
}

static bool judge_machine_verifier(const Evidence *evidence, Outcome *outcome) {
    Span message = log_after(evidence->log, "*** Bad machine code: ");
    if (!message.length)
        return false;
    Span banner = log_after(span_before(evidence->log, "*** Bad machine code: "), "# After ");
    sign_message(evidence, outcome, FINDING_VERIFIER, banner.length ? banner : log_running_pass(evidence->log),
                 usual_rule(span_before(message, " ***")));
    return true;
}

/* The IR verifier's own words are the first line that is not a warning, a trace or a quoted instruction. */
static Span verifier_message(Span log) {
    for (Span line; span_next_field(&log, '\n', &line);)
        if (line.length && line.data[0] != ' ' && !span_starts_with(line, "BISECT: ") && !span_find(line, "arning: ") &&
            !span_starts_with(line, "remark: "))
            return line;
    return SPAN("");
}

static bool judge_ir_verifier(const Evidence *evidence, Outcome *outcome) {
    Span log = evidence->log, fatal = log_after(log, ": Broken ");
    if (span_find(log, "Trip Count for ") && span_find(log, " Changed!")) {
        sign(evidence, outcome, FINDING_VERIFIER, SPAN(""), "scalar evolution is out of date");
        return true;
    }
    if (!span_find(fatal, " found"))
        return false;
    /* Reading a module that has debug information verifies it. */
    if (span_find(log, "llvm::UpgradeDebugInfo") || step_runs(evidence->step, "llvm-as"))
        dismiss(evidence, outcome, VERDICT_REJECTED, verifier_message(log));
    else
        sign_message(evidence, outcome, FINDING_VERIFIER, span_before(log_after(fatal, "after pass \""), "\""),
                     usual_rule(verifier_message(log)));
    return true;
}

/* "Cannot select: t5: v4i32 = X86ISD::BLENDV t1, t2" goes by its operation. */
static void judge_selection(const Evidence *evidence, Outcome *outcome, Span message) {
    const BackEnd *back_end = back_end_of_recipe(evidence->recipe);
    Span operation = span_before(span_before(log_after(message, " = "), " "), "<");
    if (back_end && back_end->complete && operation.length && !span_find(message, "intrinsic") &&
        !span_find(message, "f16")) {
        char detail[DETAIL_SIZE];
        snprintf(detail, sizeof detail, "cannot select %.*s", SPAN_ARGS(operation));
        sign(evidence, outcome, FINDING_CRASH, log_running_pass(evidence->log), detail);
    } else {
        dismiss(evidence, outcome, VERDICT_UNSUPPORTED, SPAN("cannot select"));
    }
}

static bool judge_fatal_error(const Evidence *evidence, Outcome *outcome) {
    Span message = log_after(evidence->log, "LLVM ERROR: ");
    if (!message.length)
        message = log_after(evidence->log, "error in backend: ");
    if (!message.length)
        return false;
    /* LLVM's own tools print a stack for the errors that they hold to be bugs. */
    bool deliberate = step_runs(evidence->step, "llvm-as") ||
                      (can_bisect(evidence) && !span_find(evidence->log, "Stack dump:") && evidence->recipe->triple);
    if (span_starts_with(message, "Cannot select: "))
        judge_selection(evidence, outcome, message);
    else if (!log_holds_any(message, confessions) && (deliberate || log_holds_any(message, refusals)))
        dismiss(evidence, outcome, VERDICT_UNSUPPORTED, span_before(message, ": "));
    else
        sign_message(evidence, outcome, FINDING_CRASH, log_running_pass(evidence->log), span_before(message, ": "));
    return true;
}

/* GCC's, and Go's. */
static bool judge_internal_compiler_error(const Evidence *evidence, Outcome *outcome) {
    Span message = log_after(evidence->log, "internal compiler error: "), pass = log_running_pass(evidence->log);
    if (!message.length)
        return false;
    /* GCC's passes share names with LLVM's. */
    char name[PASS_NAME_SIZE];
    snprintf(name, sizeof name, "gcc %.*s", SPAN_ARGS(pass));
    pass = pass.length ? span_of(name) : pass;
    if (span_find(message, "verif") && span_find(message, "failed"))
        sign_message(evidence, outcome, FINDING_VERIFIER, pass, span_before(first_error(evidence->log), ":"));
    else if (span_starts_with(message, "Killed") || span_find(message, "limit exceeded"))
        dismiss(evidence, outcome, VERDICT_CANNOT_RUN, message);
    else
        sign_message(evidence, outcome, FINDING_CRASH, pass, span_before(message, ", at "));
    return true;
}

/* Each is followed by the words that say most about the fault. */
static const char *const detail_markers[] = {
    ": Assertion ", "Assertion failed", "UNREACHABLE executed", "SUMMARY: ",      ": runtime error: ",      "panic: ",
    "panicked at",  "# Check failed: ", "nternal error",        "INTERNAL ERROR", "nternal compiler error", NULL};

/* The C library's. Where it notices is a matter of chance. */
static const char *const heap_errors[] = {"free(): ",          "malloc(): ",
                                          "realloc(): ",       "double free or corruption",
                                          "corrupted size",    "corrupted double-linked",
                                          "munmap_chunk(): ",  "malloc_consolidate(): ",
                                          "Fatal glibc error", NULL};

static void judge_crash(const Evidence *evidence, Outcome *outcome) {
    Span log = evidence->log, pass = log_running_pass(log), frames = log_frames(log);
    const char *marker = log_holds_any(log, detail_markers);
    int number = fatal_signal(evidence->result);
    char detail[DETAIL_SIZE] = "";
    if (step_runs(evidence->step, "opt") && frames_in_cost_model(frames))
        pass = SPAN("cost model");
    if (log_holds_any(log, heap_errors))
        snprintf(detail, sizeof detail, "%s", pass.length || evidence->culprit.length ? "" : CORRUPTED_MEMORY);
    else if (marker)
        message_generalise(log_after(log, marker), detail, sizeof detail);
    else if (span_is(pass_usual_name(pass), "isel"))
        snprintf(detail, sizeof detail, "%s", frames_selection_stage(frames));
    else if (!pass.length && !evidence->culprit.length && frames.length)
        frames_describe(frames, detail, sizeof detail);
    else if (step_runs(evidence->step, "llvm-as") && span_ends_with(log, "Stack dump:\n"))
        snprintf(detail, sizeof detail, CORRUPTED_MEMORY); /* so badly that printing the dump crashed too */
    else if (!pass.length && !evidence->culprit.length && number && sigabbrev_np(number))
        snprintf(detail, sizeof detail, "SIG%s", sigabbrev_np(number));
    sign(evidence, outcome, FINDING_CRASH, pass, detail);
}

/* Whether an error is about the text that was read, and not about compiling it. */
static bool is_reading_error(const Evidence *evidence) {
    const Step *step = evidence->step;
    bool generates_code = step_runs(step, "llc") || step_runs(step, "opt");
    return !generates_code || span_find(evidence->log, "input module ") || span_find(evidence->log, "^\n");
}

static void judge_error(const Evidence *evidence, Outcome *outcome) {
    Span log = evidence->log, message = first_error(log);
    if (span_find(log, "input module "))
        message = verifier_message(log);
    else if (span_find(log, "does not verify as correct!\n"))
        message = log_after(log, "does not verify as correct!\n");
    if (evidence->result.code == 126 || evidence->result.code == 127) {
        dismiss(evidence, outcome, VERDICT_CANNOT_RUN, message);
    } else if (evidence->step->role == STEP_REJECT) {
        outcome->verdict = VERDICT_PASSED;
    } else if (step_runs(evidence->step, "mlir-opt") && evidence->step->optional.count &&
               span_find(log, "see current operation") && !log_holds_any(message, refusals)) {
        sign_message(evidence, outcome, FINDING_VERIFIER, SPAN(""), message);
        outcome->provisional = !evidence->culprit.length;
    } else if (!is_reading_error(evidence)) {
        dismiss(evidence, outcome, VERDICT_UNSUPPORTED,
                span_find(message, "): ") ? log_after_last(message, "): ") : message);
    } else if (evidence->step->role == STEP_REREAD) {
        sign_message(evidence, outcome, FINDING_REJECTS_VALID, SPAN(""), message);
    } else {
        dismiss(evidence, outcome, VERDICT_REJECTED, message);
    }
}

/* A parser's error quotes a line of the case, which may hold any words. */
static bool is_parse_error(const Evidence *evidence) {
    return !fatal_signal(evidence->result) && strcmp(evidence->recipe->language, "llvm") == 0 &&
           span_ends_with(evidence->log, "^\n");
}

static bool judge_message(const Evidence *evidence, Outcome *outcome) {
    return dismiss_if(evidence, outcome, VERDICT_CANNOT_RUN, oracle_usage_errors) ||
           judge_machine_verifier(evidence, outcome) || judge_ir_verifier(evidence, outcome) ||
           judge_fatal_error(evidence, outcome) || judge_internal_compiler_error(evidence, outcome);
}

static void judge_compiler(const Evidence *evidence, Outcome *outcome) {
    if (judge_limits(evidence, outcome))
        return;
    if (succeeded(evidence->result)) {
        if (evidence->step->role == STEP_REJECT)
            sign(evidence, outcome, FINDING_ACCEPTS_INVALID, SPAN(""), "");
        return;
    }
    bool own_words = !is_parse_error(evidence);
    if (own_words && judge_message(evidence, outcome))
        return;
    if (fatal_signal(evidence->result) || (own_words && log_holds_any(evidence->log, oracle_internal_errors)))
        judge_crash(evidence, outcome);
    else
        judge_error(evidence, outcome);
}

/* Whether a failure other than the case's own verdict comes from the program, and not from what runs it. */
static bool program_failed(const Evidence *evidence) {
    ProcessResult result = evidence->result;
    bool direct = step_runs_output(evidence->step);
    /* Cases print nothing, so any other words are those of an emulator that has itself failed. */
    if (span_starts_with(span_of(tool_of(evidence)), "qemu-") && evidence->log.length &&
        !span_starts_with(evidence->log, "qemu: uncaught target signal"))
        return result.end == PROCESS_EXITED && result.code == ANSWER_MISMATCH_STATUS;
    if (result.end == PROCESS_EXITED)
        return result.code == ANSWER_MISMATCH_STATUS ||
               (result.code != 126 && result.code != 127 && (direct || !evidence->log.length));
    /* An emulator may lack an instruction. */
    return direct || result.end != PROCESS_SIGNALLED || result.code != SIGILL;
}

static void judge_program(const Evidence *evidence, Outcome *outcome) {
    bool prints = evidence->step->role == STEP_PRINT, ended_well = succeeded(evidence->result);
    Span printed = span_trim(evidence->log);
    if (ended_well && (!prints || span_is(printed, "0")))
        return;
    if (span_find(evidence->log, "# Fatal error in")) {
        judge_crash(evidence, outcome);
    } else if (ended_well ? span_is(printed, "42") : program_failed(evidence)) {
        outcome_sign(outcome, FINDING_WRONG_RESULT, span_of(evidence->recipe->target), NULL, "");
        outcome->provisional = true;
    } else {
        dismiss(evidence, outcome, VERDICT_UNSUPPORTED, first_error(evidence->log));
    }
}

static void judge_helper(const Evidence *evidence, Outcome *outcome) {
    if (succeeded(evidence->result))
        return;
    const char *symbol = span_find(evidence->log, "undefined ");
    dismiss(evidence, outcome, evidence->step->role == STEP_SETUP ? VERDICT_CANNOT_RUN : VERDICT_UNSUPPORTED,
            symbol ? SPAN("the runtime lacks a symbol") : first_error(evidence->log));
}

void oracle_judge(const Evidence *evidence, Outcome *outcome) {
    ProcessResult result = evidence->result;
    outcome->verdict = VERDICT_PASSED;
    outcome->signature[0] = outcome->pass[0] = '\0';
    outcome->provisional = false;
    /* No fault of a compiler's raises these: they come from the user, or from a kernel that is short of memory. */
    bool killed = result.end == PROCESS_SIGNALLED &&
                  (result.code == SIGKILL || result.code == SIGTERM || result.code == SIGINT || result.code == SIGHUP);
    if (result.end == PROCESS_INTERRUPTED)
        dismiss(evidence, outcome, VERDICT_INTERRUPTED, SPAN("interrupted"));
    else if (result.end == PROCESS_NOT_STARTED)
        dismiss(evidence, outcome, VERDICT_CANNOT_RUN, span_of(strerror(result.code)));
    else if (killed)
        dismiss(evidence, outcome, VERDICT_CANNOT_RUN, SPAN("killed from outside"));
    else if (!succeeded(result) && dismiss_if(evidence, outcome, VERDICT_CANNOT_RUN, machine_troubles))
        return;
    else if (step_runs_case(evidence->step))
        judge_program(evidence, outcome);
    else if (evidence->step->role == STEP_SETUP || evidence->step->role == STEP_LINK)
        judge_helper(evidence, outcome);
    else
        judge_compiler(evidence, outcome);
}
