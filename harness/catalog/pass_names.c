/* The one name that each of LLVM's passes goes by in a signature. */
#include "harness/catalog/passes.h"

#include <ctype.h>

/* Class names, and the titles that the code generator's pass manager prints, which differ from the usual name by more
 * than capitals, hyphens and a final "Pass". */
static const struct {
    const char *other, *usual;
} aliases[] = {
    {"IndVarSimplifyPass", "indvars"},
    {"LoopStrengthReducePass", "loop-reduce"},
    {"Loop Strength Reduction", "loop-reduce"},
    {"CorrelatedValuePropagationPass", "correlated-propagation"},
    {"LoopFusePass", "loop-fusion"},
    {"LoopFullUnrollPass", "loop-unroll-full"},
    {"LoopIdiomRecognizePass", "loop-idiom"},
    {"LoopLoadEliminationPass", "loop-load-elim"},
    {"CanonicalizeFreezeInLoopsPass", "canon-freeze"},
    {"Canonicalize Freeze Instructions in Loops", "canon-freeze"},
    {"PromotePass", "mem2reg"},
    {"RegToMemPass", "reg2mem"},
    {"StraightLineStrengthReducePass", "slsr"},
    {"Straight line strength reduction", "slsr"},
    {"MergedLoadStoreMotionPass", "mldst-motion"},
    {"SinkingPass", "sink"},
    {"ConstantHoistingPass", "consthoist"},
    {"Constant Hoisting", "consthoist"},
    {"BreakCriticalEdgesPass", "break-crit-edges"},
    {"InlinerPass", "inline"},
    {"HotColdSplittingPass", "hotcoldsplit"},
    {"LoopExtractorPass", "loop-extract"},
    {"PostOrderFunctionAttrsPass", "function-attrs"},
    {"ArgumentPromotionPass", "argpromotion"},
    {"DeadArgumentEliminationPass", "deadargelim"},
    {"MergeFunctionsPass", "mergefunc"},
    {"IRNormalizerPass", "normalize"},
    {"AddressSanitizerPass", "asan"},
    {"MemorySanitizerPass", "msan"},
    {"Split GEPs to a variadic base and a constant offset for better CSE", "separate-const-offset-from-gep"},
    {"HWAddressSanitizerPass", "hwasan"},
    {"NumericalStabilitySanitizerPass", "nsan"},
    {"SampleProfileProbePass", "pseudo-probe"},
    {"ModuleInlinerPass", "module-inline"},
    {"Scalarize Masked Memory Intrinsics", "scalarize-masked-mem-intrin"},
    {"Expand reduction intrinsics", "expand-reductions"},
    {"DataFlowSanitizerPass", "dfsan"},
    {"PGOInstrumentationGen", "pgo-instr-gen"},
    {"Structurize control flow", "structurizecfg"},
    {"Fixup each natural loop to have a single exit block", "unify-loop-exits"},
    {"Convert irreducible control-flow into natural loops", "fix-irreducible"},
    {"Global Value Numbering", "gvn"},
    {"CodeGen Prepare", "codegenprepare"},
    {"Machine Common Subexpression Elimination", "machine-cse"},
    {"Eliminate PHI nodes for register allocation", "phi-node-elimination"},
    {"Simple Register Coalescing", "register-coalescer"},
    {"Register Coalescer", "register-coalescer"},
    {"register coalescing", "register-coalescer"},
    {"Greedy Register Allocator", "greedy"},
    {"greedy register allocator", "greedy"},
    {"splitting live range around region", "greedy"},
    {"splitting live range around basic blocks", "greedy"},
    {"spilling", "greedy"},
    {"Early Tail Duplication", "early-tailduplication"},
    {"Tail Duplication", "tailduplication"},
    {"Early If-Conversion", "early-ifcvt"},
    {"Peephole Optimizations", "peephole-opt"},
    {"Machine code sinking", "machine-sink"},
    {"twoaddressinstruction", "two-address-instruction"},
    {"Control Flow Optimizer", "branch-folder"},
    {"Two-Address instruction pass", "two-address-instruction"},
    {"Finalize ISel and expand pseudo-instructions", "finalize-isel"},
    {"Prologue/Epilogue Insertion & Frame Finalization", "prolog-epilog"},
    {"Post-RA pseudo instruction expansion pass", "post-ra-pseudos"},
    {"InstructionSelect", "instruction-select"},
    {"Legalizer", "legalizer"},
    {"RegBankSelect", "regbankselect"},
    {"IRTranslator", "irtranslator"},
};

static bool same_but_for_spelling(Span name, const char *usual) {
    if (span_ends_with(name, "Pass"))
        name.length -= strlen("Pass");
    for (size_t at = 0;; at++, usual++) {
        usual += *usual == '-';
        if (at < name.length && name.data[at] == ' ')
            at++;
        if (at >= name.length || tolower((unsigned char)name.data[at]) != *usual)
            return at >= name.length && !*usual;
    }
}

Span pass_usual_name(Span name) {
    if (span_find(name, "Instruction Selection") ||
        (span_ends_with(name, "-isel") && !span_is(name, "finalize-isel") && !span_is(name, "global-isel")))
        return SPAN("isel");
    /* Each back end names it for itself, but nearly all of its code is shared. */
    if (span_ends_with(name, " Assembly Printer"))
        return SPAN("asm-printer");
    for (size_t index = 0; index < COUNT_OF(aliases); index++)
        if (span_is(name, aliases[index].other))
            return span_of(aliases[index].usual);
    for (size_t index = 0; index < pass_count; index++)
        if (same_but_for_spelling(name, pass_table[index].name))
            return span_of(pass_table[index].name);
    return name;
}

bool pass_differs_by_back_end(const char *name) {
    static const char *const names[] = {
        "isel",      "finalize-isel", "prolog-epilog", "post-ra-pseudos", "instruction-select",
        "legalizer", "regbankselect", "global-isel",   "code generation"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (strcmp(name, names[index]) == 0)
            return true;
    return false;
}
