/* The C API says neither how many intrinsics there are nor which types an overloaded one takes, and a wrong guess is
 * undefined behaviour. So a child process does the guessing, a batch at a time, and its crashes cost nothing. */
#include "harness/libfuzzer/intrinsics.h"

#include "harness/coverage/breakpoints.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH_SIZE = 512, SIGNATURE_SIZE = 1024, MOST_OVERLOADS = 12, MOST_PARAMETERS = 32, CHILD_SECONDS = 2 };

/* The name, the result and then each parameter, separated by tabs. */
typedef char Signature[SIGNATURE_SIZE];

typedef struct {
    uint32_t id_count, generic_count; /* the target-independent ones come first */
    uint32_t count;
    Signature signatures[BATCH_SIZE];
} Batch;

static Batch *batch;
static sigjmp_buf escape;

static void on_bad_guess(int number) {
    (void)number;
    siglongjmp(escape, 1);
}

static const char *name_of(LLVMModuleRef module, unsigned id) {
    size_t length;
    return LLVMIntrinsicCopyOverloadedName2(module, id, NULL, 0, &length);
}

static void count_intrinsics(LLVMModuleRef module) {
    const char *previous = "";
    for (unsigned id = 1;; id++) {
        const char *name = name_of(module, id);
        if (LLVMLookupIntrinsicID(name, strlen(name)) != id)
            return;
        if (!batch->generic_count && strcmp(name, previous) < 0)
            batch->generic_count = batch->id_count;
        batch->id_count = id;
        previous = name;
    }
}

static LLVMTypeRef draw_scalar(Choice *choice, LLVMContextRef context) {
    static const unsigned widths[] = {1, 8, 16, 32, 32, 32, 64, 64, 128, 7};
    static LLVMTypeRef (*const floats[])(LLVMContextRef) = {
        LLVMFloatTypeInContext,  LLVMFloatTypeInContext, LLVMDoubleTypeInContext,  LLVMHalfTypeInContext,
        LLVMBFloatTypeInContext, LLVMFP128TypeInContext, LLVMX86FP80TypeInContext, LLVMPPCFP128TypeInContext};
    uint32_t kind = choice_below(choice, 100);
    if (kind < 45)
        return LLVMIntTypeInContext(context, CHOICE_OF(choice, widths));
    if (kind < 75)
        return CHOICE_OF(choice, floats)(context);
    return LLVMPointerType(LLVMInt8TypeInContext(context), kind < 95 ? 0 : choice_below(choice, 9));
}

/* Most overloads of one intrinsic are the same type, or vectors of one length. */
static void draw_overloads(Choice *choice, LLVMContextRef context, LLVMTypeRef *types) {
    unsigned lanes = 1u << choice_below(choice, 5);
    LLVMTypeRef (*vector_of)(LLVMTypeRef, unsigned) =
        choice_percent(choice, 30) ? LLVMScalableVectorType : LLVMVectorType;
    uint32_t vector_percent = 15 + 35 * choice_below(choice, 3);
    for (int i = 0; i < MOST_OVERLOADS; i++) {
        types[i] = draw_scalar(choice, context);
        if (i > 0 && choice_percent(choice, 25))
            types[i] = types[i - 1];
        else if (choice_percent(choice, vector_percent))
            types[i] = vector_of(types[i], lanes);
    }
}

static void add_signature(LLVMModuleRef module, unsigned id, LLVMTypeRef type) {
    LLVMTypeRef parameters[MOST_PARAMETERS];
    unsigned count = LLVMCountParamTypes(type);
    if (count > MOST_PARAMETERS)
        return;
    LLVMGetParamTypes(type, parameters);
    Buffer text = {0};
    buffer_printf(&text, "%s\t%s", name_of(module, id), LLVMPrintTypeToString(LLVMGetReturnType(type)));
    for (unsigned i = 0; i < count; i++)
        buffer_printf(&text, "\t%s", LLVMPrintTypeToString(parameters[i]));
    if (LLVMIsFunctionVarArg(type))
        buffer_puts(&text, "\t...");
    if (text.length < SIGNATURE_SIZE) {
        memcpy(batch->signatures[batch->count], buffer_string(&text), text.length + 1);
        batch->count++;
    }
    buffer_free(&text);
}

static void guess_signature(Choice *choice, LLVMModuleRef module) {
    bool generic = batch->generic_count && choice_percent(choice, 60);
    unsigned id = choice_between(choice, 1, generic ? batch->generic_count : batch->id_count);
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef types[MOST_OVERLOADS];
    draw_overloads(choice, context, types);
    add_signature(module, id, LLVMIntrinsicGetType(context, id, types, MOST_OVERLOADS));
}

static _Noreturn void fill_batch(Choice *choice) {
    breakpoints_detach();
    close(STDERR_FILENO);
    signal(SIGALRM, SIG_DFL);
    alarm(CHILD_SECONDS);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &(struct sigaction){.sa_handler = on_bad_guess, .sa_flags = SA_NODEFER | SA_ONSTACK},
                  NULL);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", LLVMContextCreate());
    if (!batch->id_count)
        if (sigsetjmp(escape, false) == 0)
            count_intrinsics(module);
    for (volatile int left = BATCH_SIZE; left > 0 && batch->id_count; left--)
        if (sigsetjmp(escape, false) == 0)
            guess_signature(choice, module);
    _exit(0);
}

static const char *next_signature(Choice *choice) {
    static bool given_up;
    if (!batch)
        batch = mmap(NULL, sizeof *batch, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (batch == MAP_FAILED || given_up)
        return NULL;
    if (!batch->count) {
        pid_t child = fork();
        if (child == 0)
            fill_batch(choice);
        while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
        given_up = !batch->id_count;
    }
    return batch->count ? batch->signatures[--batch->count] : NULL;
}

static bool is_integer(Span type) { return span_starts_with(type, "i") && !span_ends_with(type, "*"); }

/* Integers are mostly small constants, since many must be immediate. */
static void write_argument(Choice *choice, Span type, uint32_t index, Buffer *out) {
    static const char *const constants[] = {"zeroinitializer", "undef", "poison"};
    static const char *const numbers[] = {"0", "0", "0", "1", "1", "2", "3", "4", "8", "16", "-1", "255"};
    static const char *const metadata[] = {"!\"round.dynamic\"",
                                           "!\"fpexcept.strict\"",
                                           "!\"round.tonearest\"",
                                           "!\"oeq\"",
                                           "!\"slt\"",
                                           "!{}",
                                           "!{!\"sp\"}",
                                           "i32 0",
                                           "!DIExpression()"};
    buffer_printf(out, "%s%.*s ", index ? ", " : "", SPAN_ARGS(type));
    if (span_is(type, "metadata"))
        buffer_puts(out, CHOICE_OF(choice, metadata));
    else if (span_is(type, "token"))
        buffer_puts(out, choice_percent(choice, 50) ? "none" : "poison");
    else if (is_integer(type) && choice_percent(choice, 90))
        buffer_puts(out, CHOICE_OF(choice, numbers));
    else if (choice_percent(choice, 15))
        buffer_puts(out, CHOICE_OF(choice, constants));
    else
        buffer_printf(out, "%%a%u", index);
}

static void write_call(Choice *choice, Span name, Span result, Span parameters, Buffer *out) {
    Buffer types = {0}, formals = {0}, arguments = {0};
    Span type;
    for (uint32_t i = 0; span_next_field(&parameters, '\t', &type); i++) {
        buffer_printf(&types, "%s%.*s", i ? ", " : "", SPAN_ARGS(type));
        if (span_is(type, "..."))
            break;
        write_argument(choice, type, i, &arguments);
        if (!span_is(type, "metadata") && !span_is(type, "token"))
            buffer_printf(&formals, "%s%.*s %%a%u", formals.length ? ", " : "", SPAN_ARGS(type), i);
    }
    buffer_printf(out, "declare %.*s @%.*s(%s)\n", SPAN_ARGS(result), SPAN_ARGS(name), buffer_string(&types));
    buffer_printf(out, "define void @calls%u(%s) {\n", choice_below(choice, 1000), buffer_string(&formals));
    buffer_printf(out, "  %scall %.*s ", span_is(result, "void") ? "" : "%r = ", SPAN_ARGS(result));
    if (span_ends_with(buffer_span(&types), "..."))
        buffer_printf(out, "(%s) ", buffer_string(&types));
    buffer_printf(out, "@%.*s(%s)\n  ret void\n}\n", SPAN_ARGS(name), buffer_string(&arguments));
    buffer_free(&types);
    buffer_free(&formals);
    buffer_free(&arguments);
}

/* An overloaded name goes without its suffix of types, which the parser supplies. */
bool intrinsics_write_call(Choice *choice, Buffer *out) {
    const char *signature = next_signature(choice);
    if (!signature)
        return false;
    Span rest = span_of(signature), name, result;
    span_next_field(&rest, '\t', &name);
    span_next_field(&rest, '\t', &result);
    write_call(choice, name, result, rest, out);
    return true;
}
