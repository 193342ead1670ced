// LLVM's FuzzMutate with all eight of its strategies, as a peer in the benchmarks.
//
//     fuzzmutate rate FILE COUNT                    prints the CPU seconds that COUNT one-step mutants of FILE take
//     fuzzmutate grow DIRECTORY FIRST COUNT STEPS   writes COUNT modules, each made by STEPS mutations of an empty one
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/FuzzMutate/IRMutator.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

#include <ctime>

using namespace llvm;

constexpr size_t largest_module = 1 << 20;

template <typename... Strategy> static IRMutator mutator_with() {
    std::vector<std::unique_ptr<IRMutationStrategy>> strategies;
    (strategies.push_back(std::make_unique<Strategy>()), ...);
    return IRMutator({Type::getInt1Ty, Type::getInt8Ty, Type::getInt16Ty, Type::getInt32Ty, Type::getInt64Ty,
                      Type::getFloatTy, Type::getDoubleTy},
                     std::move(strategies));
}

// What LLVM's own fuzzers do for each mutant, from bitcode in memory to bitcode in memory.
static int rate(IRMutator &mutator, const char *path, int count) {
    LLVMContext first_context;
    SMDiagnostic error;
    std::unique_ptr<Module> parent = parseIRFile(path, error, first_context);
    if (!parent) {
        error.print("fuzzmutate", errs());
        return 2;
    }
    std::vector<uint8_t> bitcode(largest_module), mutant(largest_module);
    size_t size = writeModule(*parent, bitcode.data(), bitcode.size());
    std::clock_t start = std::clock();
    for (int seed = 0; seed < count; seed++) {
        LLVMContext context;
        std::unique_ptr<Module> module = parseModule(bitcode.data(), size, context);
        mutator.mutateModule(*module, seed, largest_module);
        writeModule(*module, mutant.data(), mutant.size());
    }
    outs() << double(std::clock() - start) / CLOCKS_PER_SEC << "\n";
    return 0;
}

static int grow(IRMutator &mutator, const std::string &directory, int first, int count, int steps) {
    for (int number = first; number < first + count; number++) {
        LLVMContext context;
        Module module("grown", context);
        for (int step = 0; step < steps; step++)
            mutator.mutateModule(module, number * steps + step + 1, largest_module);
        std::error_code error;
        raw_fd_ostream out(directory + "/" + std::to_string(number) + ".ll", error);
        if (error) {
            errs() << directory << ": " << error.message() << "\n";
            return 2;
        }
        module.print(out, nullptr);
    }
    return 0;
}

int main(int argc, char **argv) {
    IRMutator mutator =
        mutator_with<InjectorIRStrategy, InstDeleterIRStrategy, InstModificationIRStrategy, InsertFunctionStrategy,
                     InsertCFGStrategy, InsertPHIStrategy, SinkInstructionStrategy, ShuffleBlockStrategy>();
    if (argc == 4 && StringRef(argv[1]) == "rate")
        return rate(mutator, argv[2], std::atoi(argv[3]));
    if (argc == 6 && StringRef(argv[1]) == "grow")
        return grow(mutator, argv[2], std::atoi(argv[3]), std::atoi(argv[4]), std::atoi(argv[5]));
    errs() << "usage: fuzzmutate rate FILE COUNT | grow DIRECTORY FIRST COUNT STEPS\n";
    return 2;
}
