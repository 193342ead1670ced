/* Makes many mutants and has LLVM's parser and verifier judge them, in one process.
 *
 *     judge-mutants MODE STEPS COUNT MUTATION|all DIRECTORY FILE...
 *
 * Each file that LLVM accepts gets COUNT mutants, with the file after it as donor. The counts go to standard output as
 * JSON. Mutants that got the wrong verdict, from LLVM or from our own verifier, are kept in DIRECTORY. */
#include "core/base/file.h"
#include "core/text/text.h"
#include "mutate/mutate.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    unsigned files, mutants, refused, llvm_accepts, check_accepts, unchanged, short_of_steps;
    double largest_growth; /* a mutant's length, divided by its parent's plus a kilobyte */
} Counts;

/* What LLVM is reading, to be shown if it crashes. */
static Span being_read;

static void show_input(int signal_number) {
    file_write_all(STDERR_FILENO, being_read);
    _exit(128 + signal_number);
}

/* What LLVM prints for the text, or NULL with its complaint in `complaint`. The caller frees both. */
static char *llvm_print(Span text, char **complaint) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text.data, text.length, "input");
    LLVMModuleRef module = NULL;
    char *printed = NULL;
    *complaint = NULL;
    being_read = text;
    if (!LLVMParseIRInContext(context, buffer, &module, complaint) &&
        !LLVMVerifyModule(module, LLVMReturnStatusAction, complaint))
        printed = LLVMPrintModuleToString(module);
    LLVMContextDispose(context);
    being_read = (Span){0};
    return printed;
}

static bool check_accepts(Arena *arena, Span text, Fault *fault) {
    Module *module = text_read(arena, text, &fault->diagnostic);
    return module && verify_module(module, fault);
}

static void keep(Arena *arena, const char *directory, const MutateOptions *options, Span text, const char *reason) {
    const char *path =
        arena_printf(arena, "%s/%llu-%s", directory, (unsigned long long)options->seed, file_base_name(options->path));
    fprintf(stderr, "%s: %.*s\n", path, (int)strcspn(reason, "\n"), reason);
    file_write(path, text, &(Diagnostic){0});
}

static void judge(Span parent, const char *parent_printed, const MutateOptions *options, const char *directory,
                  Counts *counts) {
    Arena arena = {0};
    Buffer out = {0};
    MutateResult result;
    Fault fault = {0};
    if (mutate_text(&arena, parent, options, &out, &result, &fault.diagnostic)) {
        char *complaint, *printed = llvm_print(buffer_span(&out), &complaint);
        bool wanted = options->mode != MODE_INVALID, checked = check_accepts(&arena, buffer_span(&out), &fault);
        bool unchanged = printed && strcmp(printed, parent_printed) == 0;
        double growth = (double)out.length / (double)(parent.length + 1024);
        counts->mutants++;
        counts->llvm_accepts += printed != NULL;
        counts->check_accepts += checked;
        counts->unchanged += unchanged;
        counts->short_of_steps += result.applied.count < options->steps;
        counts->largest_growth = growth > counts->largest_growth ? growth : counts->largest_growth;
        if (options->mode != MODE_TEXT && ((printed != NULL) != wanted || checked != wanted || unchanged))
            keep(&arena, directory, options, buffer_span(&out),
                 unchanged            ? "unchanged"
                 : wanted && !printed ? complaint
                 : wanted             ? fault.diagnostic.message
                                      : "accepted");
        LLVMDisposeMessage(printed);
        LLVMDisposeMessage(complaint);
    } else {
        counts->refused++;
    }
    buffer_free(&out);
    arena_free(&arena);
}

static void judge_file(MutateOptions *options, unsigned count, const char *directory, Counts *counts) {
    Buffer text = {0}, donor = {0};
    Diagnostic diagnostic;
    if (!file_read(options->path, FILE_SIZE_LIMIT, &text, &diagnostic) ||
        !file_read(options->donor_path, FILE_SIZE_LIMIT, &donor, &diagnostic)) {
        fprintf(stderr, "%s\n", diagnostic.message);
        exit(2);
    }
    char *complaint, *printed = llvm_print(buffer_span(&text), &complaint);
    options->donor = buffer_span(&donor);
    counts->files += printed != NULL;
    for (unsigned i = 0; printed && i < count; i++, options->seed++)
        judge(buffer_span(&text), printed, options, directory, counts);
    LLVMDisposeMessage(printed);
    LLVMDisposeMessage(complaint);
    buffer_free(&text);
    buffer_free(&donor);
}

int main(int argc, char **argv) {
    enum { FIRST_FILE = 6 };
    const char *seed = getenv("SEED");
    MutateOptions options = {.seed = seed ? strtoull(seed, NULL, 10) : 1};
    Diagnostic diagnostic = {.message = "usage: judge-mutants MODE STEPS COUNT MUTATION|all DIRECTORY FILE..."};
    if (argc <= FIRST_FILE || !mode_parse(span_of(argv[1]), &options.mode, &diagnostic) ||
        (strcmp(argv[4], "all") != 0 && !mutations_parse(argv[4], &options.only, &diagnostic))) {
        fprintf(stderr, "%s\n", diagnostic.message);
        return 2;
    }
#if LLVM_VERSION_MAJOR >= 19
    /* Otherwise the parser ends the process on an invalid module that has debug information. */
    LLVMParseCommandLineOptions(2, (const char *[]){argv[0], "-disable-auto-upgrade-debug-info"}, "");
#endif
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = show_input}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = show_input}, NULL);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = show_input}, NULL);
    Counts counts = {0};
    options.steps = (uint32_t)strtoul(argv[2], NULL, 10);
    for (int i = FIRST_FILE; i < argc; i++) {
        options.path = argv[i];
        options.donor_path = argv[i + 1 < argc ? i + 1 : FIRST_FILE];
        judge_file(&options, (unsigned)strtoul(argv[3], NULL, 10), argv[5], &counts);
    }
    printf("{\"files\": %u, \"mutants\": %u, \"refused\": %u, \"llvm_accepts\": %u, \"check_accepts\": %u, "
           "\"unchanged\": %u, \"short_of_steps\": %u, \"largest_growth\": %.1f}\n",
           counts.files, counts.mutants, counts.refused, counts.llvm_accepts, counts.check_accepts, counts.unchanged,
           counts.short_of_steps, counts.largest_growth);
    return 0;
}
