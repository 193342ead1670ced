#include "harness/oracle/stack_trace.h"

#include "harness/oracle/log.h"

#include <stdio.h>

Span log_frames(Span log) {
    const char *start = span_find(log, "RunSignalHandlers");
    if (!start)
        return SPAN("");
    /* The crash itself lies below LLVM's handler and the C library's frames (the return from the signal, and abort). */
    Span rest = span_between(start, span_end(log)), line;
    bool in_library = false;
    for (Span frames = rest; span_next_field(&rest, '\n', &line); frames = rest) {
        bool library = span_find(line, "libc.so") || span_find(line, "libpthread") || span_find(line, "libstdc++");
        if (in_library && !library)
            return frames;
        in_library = library;
    }
    return SPAN("");
}

/* A frame is "7  libLLVM.so 0x00007f... llvm::Value::getName() const + 54"; only exported functions have names. */
Span frame_function(Span frame) {
    /* Debian's LLVM 14 prints "libLLVM.so(_ZN4llvm5Value7getNameEv+0x36)[0x7f...]" instead. */
    if (span_ends_with(frame, "]"))
        return span_before(log_after(frame, "("), "+");

    Span name = span_before(span_before(span_before(log_after(log_after(frame, " 0x"), " "), "("), "<"), " + ");
    Span after_result_type = log_after_last(name, " ");
    return after_result_type.length ? after_result_type : name;
}

/* The stack may run out anywhere in a cycle of calls, so the cycle goes by its first name in byte order. */
static Span function_of_cycle(Span frames) {
    Span least = SPAN(""), frame;
    for (int count = 0; span_next_field(&frames, '\n', &frame); count++) {
        Span name = frame_function(frame);
        size_t shared = name.length < least.length ? name.length : least.length;
        if (count > OVERFLOW_FRAMES / 2 && name.length && (!least.length || memcmp(name.data, least.data, shared) < 0))
            least = name;
    }
    return least;
}

/* These crash on a value that was corrupted earlier, so they say nothing of the cause. */
static const char *const victims[] = {"llvm::Value::", "llvm::User::", "llvm::Use::", "llvm::Instruction::get", NULL};

void frames_describe(Span frames, char *out, size_t size) {
    Span rest = frames, frame, first = SPAN("");
    int count = 0;
    for (; span_next_field(&rest, '\n', &frame); count++)
        if (!first.length)
            first = frame_function(frame);
    Span top = span_before(frames, "\n"), address = log_after(top, " 0x");
    if (count > OVERFLOW_FRAMES)
        snprintf(out, size, "stack overflow %.*s", SPAN_ARGS(function_of_cycle(frames)));
    else if (span_find(frames, "UpgradeIntrinsic")) /* one fault, unchecked types, in hundreds of places */
        snprintf(out, size, UPGRADING_AN_INTRINSIC);
    else if (span_find(frames, " llvm::Upgrade")) /* each of the other upgrades is one function */
        snprintf(out, size, "llvm::Upgrade%.*s", SPAN_ARGS(span_before(log_after(frames, " llvm::Upgrade"), "(")));
    else if (count < 2 || log_holds_any(first, victims))
        snprintf(out, size, CORRUPTED_MEMORY);
    else if (frame_function(top).length || address.length < 3 || (first.length && !span_find(first, "llvm::verify")))
        snprintf(out, size, "%.*s", SPAN_ARGS(first));
    else /* None of the verifier's functions is exported. The place within a page is the same from run to run. */
        snprintf(out, size, "%s at 0x%.3s", first.length ? "the verifier" : "unnamed code",
                 address.data + address.length - 3);
}

enum { INNERMOST_FRAMES = 3 };

/* Within opt, only the cost model uses the code generator's value types. */
bool frames_in_cost_model(Span frames) {
    Span frame;
    for (int count = 0; count < INNERMOST_FRAMES && span_next_field(&frames, '\n', &frame); count++)
        if (span_starts_with(frame_function(frame), "llvm::EVT::"))
            return true;
    return span_find(frames, " llvm::TargetTransformInfo::get") != NULL;
}

/* Innermost first. */
static const struct {
    const char *frame, *stage;
} selection_stages[] = {
    {"llvm::TargetLowering::LowerCallTo", "lowering a call"},
    {"llvm::SelectionDAGBuilder::", "building the DAG"},
    {"llvm::FunctionLoweringInfo::", "building the DAG"},
    {"llvm::FastISel::", "fast selection"},
    {"llvm::SelectionDAG::Combine", "combining"},
    {"llvm::SelectionDAG::LegalizeTypes", "legalising types"},
    {"llvm::SelectionDAG::Legalize", "legalising operations"},
    {"llvm::SelectionDAGISel::DoInstructionSelection", "selecting"},
    {"llvm::ScheduleDAGSDNodes::", "scheduling"},
};

const char *frames_selection_stage(Span frames) {
    for (size_t index = 0; index < COUNT_OF(selection_stages); index++)
        if (span_find(frames, selection_stages[index].frame))
            return selection_stages[index].stage;
    return "";
}
