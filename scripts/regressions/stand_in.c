/* Stands in for opt, llc and llvm-as where a release of LLVM is packaged only as a library, as it is for clang.
 *
 * It goes by the name that it is called by. It knows the tools' own options that findings use; the library has the
 * rest. */
#include <dlfcn.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *input, *output, *triple, *cpu, *features, *passes, *level, *file_type, *relocation;
    bool verifies_each;
} Job;

static _Noreturn void fail(const char *message) {
    fprintf(stderr, "error: %s\n", message);
    exit(1);
}

static bool take(const char *word, const char *prefix, const char **value) {
    bool matches = strncmp(word, prefix, strlen(prefix)) == 0;
    *value = matches ? word + strlen(prefix) : *value;
    return matches;
}

static Job parse(int count, const char **words) {
    Job job = {.cpu = "", .features = "", .level = "2", .file_type = "asm", .relocation = ""};
    int kept = 1;
    for (int i = 1; i < count; i++) {
        const char *word = words[i];
        if (strcmp(word, "-o") == 0)
            job.output = words[++i];
        else if (word[0] != '-')
            job.input = word;
        else if (strcmp(word, "-verify-each") == 0)
            job.verifies_each = true;
        else if (strcmp(word, "-S") != 0 && !take(word, "-mtriple=", &job.triple) && !take(word, "-mcpu=", &job.cpu) &&
                 !take(word, "-mattr=", &job.features) && !take(word, "-passes=", &job.passes) &&
                 !take(word, "-O", &job.level) && !take(word, "-filetype=", &job.file_type) &&
                 !take(word, "-relocation-model=", &job.relocation))
            words[kept++] = word;
    }
    LLVMParseCommandLineOptions(kept, words, "");
    if (!job.input || !job.output)
        fail("name an input, and an output with -o");
    return job;
}

static LLVMModuleRef read_module(const char *path) {
    LLVMMemoryBufferRef text;
    LLVMModuleRef module = NULL;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &text, &message) ||
        LLVMParseIRInContext(LLVMContextCreate(), text, &module, &message) ||
        LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        fail(message);
    return module;
}

/* Gives the module the triple and its layout, too. */
static LLVMTargetMachineRef machine_for(const Job *job, const char *name, LLVMModuleRef module) {
    const char *triple = LLVMNormalizeTargetTriple(name);
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        fail(message);
    LLVMRelocMode relocation = strcmp(job->relocation, "pic") == 0      ? LLVMRelocPIC
                               : strcmp(job->relocation, "static") == 0 ? LLVMRelocStatic
                                                                        : LLVMRelocDefault;
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(target, triple, job->cpu, job->features, (LLVMCodeGenOptLevel)(job->level[0] - '0'),
                                relocation, LLVMCodeModelDefault);
    LLVMSetTarget(module, triple);
    if (!*LLVMGetDataLayoutStr(module))
        LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
    return machine;
}

static void optimise(const Job *job, LLVMTargetMachineRef machine, LLVMModuleRef module) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetVerifyEach(options, job->verifies_each);
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMErrorRef error = LLVMRunPasses(module, job->passes ? job->passes : "verify", machine, options);
    char *message;
    if (error)
        fail(LLVMGetErrorMessage(error));
    LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    if (LLVMPrintModuleToFile(module, job->output, &message))
        fail(message);
}

/* The library may lack a back end that the headers have. */
static void initialise(const char *back_end) {
    static const char *const parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        char name[64];
        void (*function)(void);
        snprintf(name, sizeof name, "LLVMInitialize%s%s", back_end, parts[i]);
        *(void **)&function = dlsym(RTLD_DEFAULT, name);
        if (function)
            function();
    }
}

int main(int count, const char **words) {
    const char *tool = strrchr(words[0], '/') ? strrchr(words[0], '/') + 1 : words[0];
    LLVMEnablePrettyStackTrace();
#define LLVM_TARGET(name) initialise(#name);
#include <llvm/Config/Targets.def>
    Job job = parse(count, words);
    LLVMModuleRef module = read_module(job.input);
    if (strcmp(tool, "llvm-as") == 0)
        return LLVMWriteBitcodeToFile(module, job.output);
    const char *triple = job.triple ? job.triple : LLVMGetTarget(module);
    if (strcmp(tool, "opt") == 0) {
        optimise(&job, *triple ? machine_for(&job, triple, module) : NULL, module);
        return 0;
    }
    char *message;
    if (LLVMTargetMachineEmitToFile(machine_for(&job, *triple ? triple : LLVMGetDefaultTargetTriple(), module), module,
                                    job.output, strcmp(job.file_type, "obj") ? LLVMAssemblyFile : LLVMObjectFile,
                                    &message))
        fail(message);
    return 0;
}
