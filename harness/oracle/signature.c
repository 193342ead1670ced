#include "harness/oracle/signature.h"

#include "harness/catalog/passes.h"

#include <ctype.h>
#include <stdio.h>

static Span from(Span text, const char *start) { return span_slice(text, (size_t)(start - text.data), text.length); }

Span log_after(Span log, const char *marker) {
    const char *found = span_find(log, marker);
    return found ? span_before(from(log, found + strlen(marker)), "\n") : SPAN("");
}

Span log_after_last(Span log, const char *marker) {
    Span last = SPAN("");
    for (const char *found; (found = span_find(log, marker));) {
        log = from(log, found + strlen(marker));
        last = span_before(log, "\n");
    }
    return last;
}

const char *log_holds_any(Span log, const char *const *needles) {
    while (*needles && !span_find(log, *needles))
        needles++;
    return *needles;
}

/* Of "loop-mssa(licm<allowspeculation>)", "licm". Of an adaptor around several passes, nothing. */
static Span sole_pass(Span name) {
    if (!span_ends_with(name, ")"))
        return name;
    if (span_find(name, ","))
        return SPAN("");
    return span_before(log_after_last(name, "("), ")");
}

Span log_running_pass(Span log) {
    Span entry = log_after_last(log, "\tRunning pass ");
    if (entry.length) {
        Span name = span_slice(entry, 1, entry.length);
        if (!span_find(name, " on ")) /* a spoilt heap broke the dump off, and what follows is the C library's */
            return SPAN("");
        return entry.data[0] == '"' ? sole_pass(span_before(name, "\" on ")) : span_before(name, "' on ");
    }
    static const char *const gcc_markers[] = {"during GIMPLE pass: ", "during RTL pass: ", "during IPA pass: "};
    for (size_t index = 0; index < COUNT_OF(gcc_markers) && !entry.length; index++)
        entry = log_after(log, gcc_markers[index]);
    return entry;
}

Span log_last_bisected_pass(Span log, uint32_t *number) {
    Span line = log_after_last(log, "BISECT: running pass (");
    uint64_t value = 0;
    *number = span_to_number(span_before(line, ")"), &value) ? (uint32_t)value : 0;
    return span_before(log_after(line, ") "), " on ");
}

Span log_frames(Span log) {
    const char *start = span_find(log, "RunSignalHandlers");
    if (!start)
        return SPAN("");
    /* After it come LLVM's handler, then the C library's: the kernel's return path, and abort. */
    Span rest = from(log, start), line;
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
static Span frame_function(Span frame) {
    /* Debian's LLVM 14 prints "libLLVM.so(_ZN4llvm5Value7getNameEv+0x36)[0x7f...]" instead. */
    if (span_ends_with(frame, "]"))
        return span_before(log_after(frame, "("), "+");

    Span name = span_before(span_before(span_before(log_after(log_after(frame, " 0x"), " "), "("), "<"), " + ");
    Span after_result_type = log_after_last(name, " ");
    return after_result_type.length ? after_result_type : name;
}

enum { OVERFLOW_FRAMES = 200 };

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

/* These crash on a value that was spoilt earlier, so they say nothing of the cause. Nor does a trace that breaks off.
 */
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
    else if (span_find(frames, "UpgradeIntrinsic")) /* it trusts a retired intrinsic's types, in hundreds of places */
        snprintf(out, size, "upgrading an intrinsic");
    else if (span_find(frames, " llvm::Upgrade")) /* the others that trust old metadata each have one name */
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

/* Outside the code generator, nothing else deals in its types. */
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

/* Details that point at the code which all back ends share: it builds the DAG, splits types, and lays out blocks and
 * phis. One fault there shows on every triple. */
static const char *const shared_details[] = {"building the DAG", "Do not know how to",     "PHI", "MBB",
                                             "dominate",         "cannot select Constant", NULL};

/* A word is kept if it is plain English or an identifier of the compiler's own. */
static bool varies(Span word) {
    for (size_t index = 0; index < word.length; index++)
        if (isdigit((unsigned char)word.data[index]) || strchr("%@$/\"`", word.data[index]))
            return true;
    return word.data[0] == '\'' || word.data[0] == '#';
}

void message_generalise(Span message, char *out, size_t size) {
    size_t length = 0;
    bool elided = true;
    for (Span word; span_next_field(&message, ' ', &word);) {
        word = span_trim(word);
        bool variable = word.length && varies(word);
        if (!word.length || (variable && elided))
            continue;
        elided = variable;
        word = variable ? SPAN("_") : word;
        if (length + word.length + 2 > size)
            break;
        length += (size_t)snprintf(out + length, size - length, "%s%.*s", length ? " " : "", SPAN_ARGS(word));
    }
    while (length && strchr(" _.!:*", out[length - 1]))
        length--;
    out[length] = '\0';
}

static void make_printable(char *text) {
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

void outcome_dismiss(Outcome *outcome, Verdict verdict, const char *tool, Span message) {
    char reason[120];
    message_generalise(message, reason, sizeof reason);
    outcome->verdict = verdict;
    outcome->provisional = false;
    outcome->pass[0] = '\0';
    snprintf(outcome->signature, sizeof outcome->signature, "%s: %s", tool, reason);
    make_printable(outcome->signature);
}

void outcome_sign(Outcome *outcome, FindingKind kind, Span pass, const char *family, const char *detail) {
    outcome->verdict = VERDICT_FINDING;
    outcome->kind = kind;
    outcome->provisional = false;
    Span name = pass_usual_name(span_trim(span_before(pass, "<")));
    const Pass *row = pass_find(name);
    snprintf(outcome->pass, sizeof outcome->pass, "%.*s", SPAN_ARGS(name));
    bool own = family && row && row->differs_by_back_end && !log_holds_any(span_of(detail), shared_details);
    snprintf(outcome->signature, sizeof outcome->signature, "%s: %s%s%s%s%s%s", finding_kind_names[kind], outcome->pass,
             own ? " (" : "", own ? family : "", own ? ")" : "", *detail ? ": " : "", detail);
    make_printable(outcome->pass);
    make_printable(outcome->signature);
}
