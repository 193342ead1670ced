#include "harness/oracle/frames.h"

#include "core/base/buffer.h"
#include "harness/oracle/log.h"
#include "harness/oracle/stack_trace.h"

#include <ctype.h>

/* In a stack that has overflowed, these frames are taken to go round the cycle of calls at least once. */
enum { CYCLE_START = 12, CYCLE_END = 40 };

typedef struct {
    const char *name; /* "" if it has none; in double quotes if it goes by a message */
    Span location;
} Frame;

/* The ways of dying, and the C and C++ run times: how their functions' names start, whole names, and libraries. */
static const char dying_functions[] =
    "__ _Unwind std:: core:: rust_ llvm::llvm_unreachable_internal llvm::report_ llvm::reportFatal llvm::sys::";
static const char intercepted_functions[] =
    " malloc calloc realloc free operator new delete memcpy memmove memset memcmp strlen strcmp strdup ";
static const char *const run_times[] = {"libc.so",   "libpthread", "libstdc++", "libc++",
                                        "libgcc_s.", "libasan",    "libubsan",  NULL};

/* LLVM's casts, containers, numbers and IR: classes and functions in its namespace, and the makers of DAG nodes. */
static const char shared_names[] =
    " cast dyn_cast isa isa_impl CastInfo detail SmallVectorBase SmallVectorImpl SmallVectorTemplateBase "
    "SmallVectorTemplateCommon SmallPtrSetImplBase DenseMapBase StringMapImpl StringRef Twine ArrayRef FoldingSetBase "
    "APInt APFloat raw_ostream Type IntegerType VectorType FixedVectorType StructType PointerType Value User Use "
    "ValueHandleBase Instruction BasicBlock Function Constant ConstantInt ConstantFP ConstantVector ConstantExpr "
    "PoisonValue UndefValue DataLayout IRBuilderBase LLVMContext CallBase CallInst PHINode AttributeList AttributeSet "
    "MDNode MDString MDOperand MetadataTracking EVT MVT SDNode SDValue MachineInstr MachineOperand "
    "MachineRegisterInfo MachineBasicBlock ";
#define NODE_MAKERS "llvm::SelectionDAG::get"

static bool is_shared(const Frame *frame) {
    Span name = span_of(frame->name);
    Span owner = span_starts_with(name, "llvm::") ? span_before(log_after(name, "llvm::"), "::") : SPAN("");
    return (owner.length && span_is_listed(owner, shared_names)) || span_starts_with(name, NODE_MAKERS);
}

static bool is_dying(const Frame *frame, Span line) {
    Span name = span_of(frame->name);
    return log_holds_any(line, run_times) || span_starts_with_any(name, dying_functions) ||
           (name.length && span_is_listed(name, intercepted_functions));
}

const char *function_plain_name(Arena *arena, Span text) {
    static const char *const skipped[] = {"(anonymous namespace)::", "{anonymous}::", "decltype(auto) "};
    Buffer name = {0};
    int depth = 0;
    for (size_t at = 0; at < text.length; at++) {
        for (size_t index = 0; index < COUNT_OF(skipped); index++)
            at += span_starts_with(span_slice(text, at, text.length - 1), skipped[index]) ? strlen(skipped[index]) : 0;
        char byte = text.data[at];
        bool in_operator = span_ends_with(buffer_span(&name), "operator");
        if (!depth && (byte == '(' || byte == '[' || (in_operator && !isalnum((unsigned char)byte))))
            break;
        depth += (byte == '<') - (byte == '>');
        if (!depth && strchr(" *&", byte))
            name.length = 0;
        else if (!depth && byte != '>')
            buffer_putc(&name, byte);
    }
    return buffer_take(arena, &name).data;
}

/* "#3 0x1a40 in NAME /src/a.cpp:9:3" or "#3 0x1a40 in NAME (MODULE+0x1a7c)", where "in NAME" may be missing. */
static Frame read_numbered_frame(Arena *arena, Span line) {
    Span rest = log_after(span_before(line, " (BuildId"), " 0x");
    Frame frame = {"", log_after_last(rest, " ")};
    Span name =
        span_trim(log_after(span_between(rest.data, frame.location.length ? frame.location.data : rest.data), " in "));
    if (span_find(frame.location, "/"))
        frame.location = log_after_last(frame.location, "/");
    frame.name = span_starts_with(name, "\"") ? arena_string(arena, name) : function_plain_name(arena, name);
    return frame;
}

/* LLVM prints absolute addresses, of which only the place within a page is the same from run to run. */
static Frame read_llvm_frame(Arena *arena, Span line) {
    Span address = span_before(log_after(line, " 0x"), " ");
    Span in_page = span_slice(address, address.length > 3 ? address.length - 3 : 0, address.length);
    return (Frame){function_plain_name(arena, frame_function(line)), in_page};
}

static Frame read_frame(Arena *arena, Span line) {
    return span_starts_with(span_trim(line), "#") ? read_numbered_frame(arena, line) : read_llvm_frame(arena, line);
}

static const char *describe(Arena *arena, const char *relation, const char *name) {
    return *name ? arena_printf(arena, "%s %s%s", relation, *name == '"' ? "the function that says " : "", name) : "";
}

/* The stack may run out anywhere in a cycle of calls, so the cycle goes by its first name in byte order. */
static Culprit culprit_of_overflow(Arena *arena, Span frames, bool quotes_messages) {
    Frame least = {.name = ""};
    Span line;
    for (int count = 0; count < CYCLE_END && span_next_field(&frames, '\n', &line); count++) {
        Frame frame = read_frame(arena, line);
        if (count >= CYCLE_START && *frame.name && (quotes_messages || *frame.name != '"') &&
            (!*least.name || strcmp(frame.name, least.name) < 0))
            least = frame;
    }
    return (Culprit){.description = arena_printf(arena, "by a stack overflow%s%s", *least.name ? " " : "",
                                                 describe(arena, "in", least.name))};
}

Culprit frames_find_culprit(Arena *arena, Span frames, bool quotes_messages, const char *check) {
    Culprit culprit = {.description = ""};
    Span line;
    int count = 0;
    for (Span rest = frames; span_next_field(&rest, '\n', &line);)
        count++;
    if (count > OVERFLOW_FRAMES)
        return culprit_of_overflow(arena, frames, quotes_messages);
    while (!*culprit.description && span_next_field(&frames, '\n', &line)) {
        Frame frame = read_frame(arena, line);
        if (is_dying(&frame, line))
            continue;
        if (is_shared(&frame) || (*check && strcmp(frame.name, check) == 0)) {
            /* Nameless frames further in were its own helpers. */
            culprit = (Culprit){"", .calls_shared_code = true};
            continue;
        }
        if (*frame.name != '"' || (quotes_messages && !culprit.location.length))
            culprit.description = describe(arena, culprit.location.length ? "under" : "in", frame.name);
        culprit.location = culprit.location.length ? culprit.location : frame.location;
    }
    return culprit;
}
