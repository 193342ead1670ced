/* fuzz-opt: a pipeline of passes, which must leave a valid module valid and must not make it wrong. */
#include "core/base/pattern.h"
#include "harness/catalog/alternatives.h"
#include "harness/catalog/passes.h"
#include "harness/catalog/toolchain.h"
#include "harness/libfuzzer/guard.h"
#include "harness/libfuzzer/miscompile.h"
#include "harness/libfuzzer/target_machine.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>

enum { PIPELINE_PERCENT = 25, LONGEST_LIST = 5 };

/* A pass that this LLVM has, with the ways to write it, as patterns: bare, and with each parameter that it knows. */
typedef struct {
    const Pass *pass;
    Strings spellings;
} KnownPass;

static Arena catalog_arena;
static VECTOR(KnownPass) known_passes; /* each as often as its weight */
static LLVMPassBuilderOptionsRef options;

static const char *spell(Arena *arena, Choice *choice, const Pass *pass, const char *pattern) {
    return pass_in_pipeline(arena, pass, pattern_resolve(arena, choice, span_of(pattern)), true);
}

/* The C API cannot list the passes, so each is tried on an empty module. */
static bool llvm_knows(const InputRun *empty, const Pass *pass, const char *pattern) {
    const char *pipeline = arena_printf(&catalog_arena, "module(%s)", spell(&catalog_arena, NULL, pass, pattern));
    LLVMErrorRef error = LLVMRunPasses(empty->module, pipeline, empty->machine, options);
    if (error)
        LLVMConsumeError(error);
    return !error;
}

static Strings find_spellings(const InputRun *empty, const Pass *pass, const char *name) {
    Arena *arena = &catalog_arena;
    Strings spellings = {0};
    const char *required = pass->required_parameter;
    const char *bare = required ? arena_printf(arena, "%s<%s>", name, required) : name;
    if (!llvm_knows(empty, pass, bare)) {
        required = NULL;
        bare = name;
        if (!llvm_knows(empty, pass, bare))
            return spellings;
    }
    VECTOR_PUSH(arena, spellings, bare);
    for (Span rest = span_or_empty(pass->parameters), item; pattern_next(&rest, ' ', &item);) {
        const char *longer =
            arena_printf(arena, "%s<%s%s%.*s>", name, required ? required : "", required ? ";" : "", SPAN_ARGS(item));
        if (llvm_knows(empty, pass, longer))
            VECTOR_PUSH(arena, spellings, longer);
    }
    return spellings;
}

/* An input may hold any feature and name any target, so passes that take only some are left out. */
static void find_passes(void) {
    InputRun empty = {.contexts = {llvm_new_context()}};
    empty.module = LLVMModuleCreateWithNameInContext("empty", empty.contexts[0]);
    for (const Pass *pass = pass_table; pass < pass_table + pass_count; pass++) {
        if (!pass->weight || pass->without || pass->scope == PASS_INSTRUMENTS)
            continue;
        KnownPass known = {pass, find_spellings(&empty, pass, pass->name)};
        if (!known.spellings.count && pass->older_name)
            known.spellings = find_spellings(&empty, pass, pass->older_name);
        for (uint32_t count = 0; known.spellings.count && count < pass->weight; count++)
            VECTOR_PUSH(&catalog_arena, known_passes, known);
    }
    input_run_release(&empty);
}

static void start(void) {
    target_machine_register_all();
    options = LLVMCreatePassBuilderOptions();
    find_passes();
    miscompile_start();
}

static void draw_passes(Choice *choice, Span input, Buffer *out) {
    (void)input;
    Arena arena = {0};
    if (choice_percent(choice, PIPELINE_PERCENT)) {
        buffer_puts(out, alternatives_pick(&arena, choice, default_pipelines, LLVM_VERSION_MAJOR));
    } else {
        buffer_puts(out, "module(");
        for (uint32_t left = choice_between(choice, 1, LONGEST_LIST); left > 0; left--) {
            KnownPass known = CHOICE_IN(choice, known_passes);
            const char *pattern = CHOICE_IN(choice, known.spellings);
            buffer_printf(out, "%s%c", spell(&arena, choice, known.pass, pattern), left > 1 ? ',' : ')');
        }
    }
    arena_free(&arena);
}

static const Setting setting_passes = {"passes", "PHISTRESS_PASSES", "default<O2>", draw_passes};

static void optimise(InputRun *input_run) {
    static Buffer storage;
    if (input_run->end != INPUT_VALID || !target_machine_create(input_run, LLVMCodeGenLevelDefault))
        return;
    const char *pipeline = setting_value(&setting_passes, input_run->text, &storage);
    miscompile_note_source(input_run);
    LLVMErrorRef error = LLVMRunPasses(input_run->module, pipeline, input_run->machine, options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        guard_note(message);
        LLVMDisposeErrorMessage(message);
        input_run->end = INPUT_PARSE_ERROR;
        return;
    }
    char *message = NULL;
    if (LLVMVerifyModule(input_run->module, LLVMReturnStatusAction, &message))
        guard_fail("the passes made a valid module invalid", message);
    LLVMDisposeMessage(message);
    miscompile_check(input_run, pipeline, options);
}

const Harness harness = {.diet = LLVM_VERSION_MAJOR > LLVM_LAST_WITH_TYPED_POINTERS ? DIET_FUNCTIONS : DIET_VALID,
                         .counters = 1 << 17,
                         .milliseconds = 3000,
                         .settings = {&setting_passes, &setting_target},
                         .tool = "opt",
                         .start = start,
                         .examine = optimise};
