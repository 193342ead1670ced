/* fuzz-opt: a pipeline of passes, which must leave a valid module valid. */
#include "harness/libfuzzer/guard.h"
#include "harness/libfuzzer/target_machine.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>

#if LLVM_VERSION_MAJOR >= 18
#define INSTCOMBINE "instcombine<no-verify-fixpoint>"
#else
#define INSTCOMBINE "instcombine"
#endif

static const char *const pipelines[] = {"default<O1>", "default<O2>", "default<O3>", "default<Os>"};

/* Function passes that take any valid function, in every supported release. */
static const char *const passes[] = {
    INSTCOMBINE,
    "adce",
    "aggressive-instcombine",
    "bdce",
    "break-crit-edges",
    "callsite-splitting",
    "constraint-elimination",
    "correlated-propagation",
    "dfa-jump-threading",
    "div-rem-pairs",
    "dse",
    "early-cse<memssa>",
    "flattencfg",
    "float2int",
    "gvn",
    "gvn-hoist",
    "gvn-sink",
    "instsimplify",
    "irce",
    "jump-threading",
    "lcssa",
    "loop(indvars)",
    "loop(loop-deletion)",
    "loop(loop-idiom)",
    "loop(loop-reduce)",
    "loop(loop-rotate)",
    "loop(loop-simplifycfg)",
    "loop-mssa(licm)",
    "loop-mssa(simple-loop-unswitch<nontrivial>)",
    "loop-distribute",
    "loop-load-elim",
    "loop-simplify",
    "loop-unroll",
    "loop-vectorize",
    "mem2reg",
    "memcpyopt",
    "mldst-motion",
    "nary-reassociate",
    "newgvn",
    "reassociate",
    "reg2mem",
    "scalarizer",
    "sccp",
    "simplifycfg",
    "sink",
    "slp-vectorizer",
    "sroa",
    "tailcallelim",
    "vector-combine",
};

static void draw_passes(Choice *choice, Buffer *out) {
    if (choice_percent(choice, 25)) {
        buffer_puts(out, CHOICE_OF(choice, pipelines));
        return;
    }
    buffer_puts(out, "function(");
    for (uint32_t left = choice_between(choice, 1, 5); left > 0; left--)
        buffer_printf(out, "%s%c", CHOICE_OF(choice, passes), left > 1 ? ',' : ')');
}

static const Setting setting_passes = {"passes", "PHISTRESS_PASSES", "default<O2>", draw_passes};

static void optimise(InputRun *input_run) {
    static Buffer storage;
    static LLVMPassBuilderOptionsRef options;
    if (input_run->end != INPUT_VALID || !target_machine_create(input_run, LLVMCodeGenLevelDefault))
        return;
    if (!options)
        options = LLVMCreatePassBuilderOptions();
    const char *pipeline = setting_value(&setting_passes, input_run->text, &storage);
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
}

const Harness harness = {.wants_valid_input = true,
                         .counters = 1 << 17,
                         .milliseconds = 3000,
                         .settings = {&setting_passes, &setting_target},
                         .start = target_machine_register_all,
                         .examine = optimise};
