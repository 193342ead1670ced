/* What the libFuzzer harnesses around LLVM have in common. driver.c parses and verifies each input; each harness is one
 * more file, which defines `harness` and says what is done with the module. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/choice.h"
#include "harness/libfuzzer/status.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/Config/llvm-config.h>

/* One input on its way through LLVM. The driver releases all of it, also when LLVM does not return. */
typedef struct {
    Span text;
    LLVMContextRef contexts[3]; /* the first owns `module`; a harness may create the others */
    LLVMTargetMachineRef machine;
    LLVMModuleRef module; /* NULL after a parse error */
    InputEnd end;
    char *message; /* the parser's or verifier's complaint */
} InputRun;

/* An input picks its passes, target or level with a comment such as "; passes: sroa,gvn" among its first lines, so
 * that a saved file replays by itself. The environment variable overrides it. */
typedef struct {
    const char *name, *variable;
    const char *fallback;
    void (*draw)(Choice *choice, Span input, Buffer *out); /* appends a value that suits the input */
} Setting;

/* What a harness's mutations should aim at. */
typedef enum {
    DIET_ANY,
    DIET_VALID,     /* spend none on input that the parser or verifier would stop */
    DIET_FUNCTIONS, /* likewise, with many bare functions for the passes that the first setting names */
    DIET_COUNT
} Diet;

typedef struct {
    Diet diet;
    uint32_t counters;     /* how many libFuzzer scans after each input; each can tell eight blocks apart */
    uint32_t milliseconds; /* of CPU time for one input, when the harness is to carry on after crashes */
    const Setting *settings[2];
    const char *tool;                     /* whose verdict rules apply once the module has a target machine */
    void (*start)(void);                  /* may be NULL */
    void (*examine)(InputRun *input_run); /* called whatever the verdict; may be NULL */
} Harness;

extern const Harness harness;

/* The value of an environment variable; NULL if it is unset or empty. */
const char *harness_variable(const char *name);

/* Ends the process over a bad setting. */
_Noreturn void harness_refuse(const char *subject, const char *reason);

/* Valid until the next call for the same `storage`. */
const char *setting_value(const Setting *setting, Span text, Buffer *storage);

/* The setting's whole line in `text`, with its newline; empty if there is none. */
Span setting_line(const Setting *setting, Span text);

/* Parses and verifies. `*message` must be NULL, and is then for LLVMDisposeMessage. */
InputEnd llvm_parse(LLVMContextRef context, Span text, LLVMModuleRef *module, char **message);

/* A context that treats errors in the input as diagnostics; LLVM's default is to exit. */
LLVMContextRef llvm_new_context(void);

/* Whether the verdict rules make a finding of this fatal error, and if so a name for it that does not vary with the
 * input. `aborts` is false if LLVM would exit instead, as it does on what it holds to be the user's fault. */
bool fatal_error_is_finding(const InputRun *input_run, const char *reason, bool aborts, char *name, size_t size);

void input_run_release(InputRun *input_run);
