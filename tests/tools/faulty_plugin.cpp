// A plugin for opt. Each of its passes but the last has a planted fault.
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <cstdlib>

using namespace llvm;

static cl::opt<std::string> trigger("planted-on", cl::init("xor"),
                                    cl::desc("The opcode on which the planted crash, hang and broken IR strike"));
static cl::opt<bool> fixed("planted-fixed", cl::desc("Make every planted pass do nothing"));

static bool is_trigger(const Instruction &instruction) { return trigger == instruction.getOpcodeName(); }

// a <= b becomes a < b.
static void wrong_value(Instruction &instruction) {
    auto *compare = dyn_cast<ICmpInst>(&instruction);
    if (compare && compare->isRelational())
        compare->setPredicate(compare->getStrictPredicate());
}

// x + C becomes x - (-C), which wraps just where the sum does not.
static void kept_flag(Instruction &sum) {
    auto *constant = sum.getOpcode() == Instruction::Add ? dyn_cast<ConstantInt>(sum.getOperand(1)) : nullptr;
    if (!constant)
        return;
    auto *difference = BinaryOperator::CreateSub(sum.getOperand(0), ConstantExpr::getNeg(constant));
    difference->setHasNoUnsignedWrap(sum.hasNoUnsignedWrap());
    difference->insertAfter(&sum);
    sum.replaceAllUsesWith(difference);
    sum.eraseFromParent();
}

// To the end of the entry block, whatever guards it.
static void hoisted_division(Instruction &division) {
    BasicBlock &entry = division.getFunction()->getEntryBlock();
    if (!division.isIntDivRem() || division.getParent() == &entry)
        return;
    for (Value *operand : division.operands())
        if (isa<Instruction>(operand) && cast<Instruction>(operand)->getParent() != &entry)
            return;
    division.moveBefore(entry, entry.getTerminator()->getIterator());
}

// It looks for writes in the entry block alone.
static void inferred_attribute(Instruction &instruction) {
    BasicBlock &entry = instruction.getFunction()->getEntryBlock();
    if (&instruction != entry.getTerminator())
        return;
    for (Instruction &each : instructions(*entry.getParent()))
        if (isa<CallBase>(each) || (each.mayWriteToMemory() && each.getParent() == &entry))
            return;
    entry.getParent()->setOnlyReadsMemory();
}

// A store is taken for dead if a successor stores too, wherever that may be.
static void lost_store(Instruction &store) {
    if (!isa<StoreInst>(store) || cast<StoreInst>(store).isVolatile())
        return;
    for (BasicBlock *next : successors(store.getParent()))
        for (Instruction &later : *next)
            if (isa<StoreInst>(later)) {
                store.eraseFromParent();
                return;
            }
}

static void two_faults(Instruction &instruction) {
    wrong_value(instruction);
    kept_flag(instruction);
}

static void crash(Instruction &instruction) {
    if (is_trigger(instruction))
        abort();
}

static void hang(Instruction &instruction) {
    for (volatile bool stuck = is_trigger(instruction); stuck;)
        continue;
}

static void broken_ir(Instruction &instruction) {
    if (is_trigger(instruction))
        instruction.setOperand(0, &instruction);
}

static void swap_operands(Instruction &instruction) {
    if (auto *compare = dyn_cast<ICmpInst>(&instruction))
        compare->swapOperands();
}

namespace {
struct PlantedPass : PassInfoMixin<PlantedPass> {
    void (*visit)(Instruction &);

    PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
        for (Instruction &instruction : make_early_inc_range(instructions(function)))
            if (!fixed)
                visit(instruction);
        return PreservedAnalyses::none();
    }

    // As most plugins do. It hides the pass from -opt-bisect-limit.
    static bool isRequired() { return true; }
};
} // namespace

static bool add_pass(StringRef name, FunctionPassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
    static const std::pair<const char *, void (*)(Instruction &)> table[] = {{"wrong-value", wrong_value},
                                                                             {"kept-flag", kept_flag},
                                                                             {"hoisted-division", hoisted_division},
                                                                             {"inferred-attribute", inferred_attribute},
                                                                             {"lost-store", lost_store},
                                                                             {"two-faults", two_faults},
                                                                             {"crash", crash},
                                                                             {"hang", hang},
                                                                             {"broken-ir", broken_ir},
                                                                             {"swap-operands", swap_operands}};
    for (auto [known, visit] : table)
        if (name == known) {
            passes.addPass(PlantedPass{{}, visit});
            return true;
        }
    return false;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "faulty", "1",
            [](PassBuilder &builder) { builder.registerPipelineParsingCallback(add_pass); }};
}
