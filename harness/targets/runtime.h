/* What a case needs to run with no C library: an entry point, and the routines that code generators call. */
#pragma once

#include "core/base/arena.h"

/* The integers that it divides and shifts: those twice as wide as the machine's. To divide, llc must compile it with
 * -expand-div-rem-bits. For WebAssembly it only multiplies. */
typedef enum { RUNTIME_NO_ARITHMETIC, RUNTIME_64_BITS, RUNTIME_ARM, RUNTIME_WASM, RUNTIME_128_BITS } RuntimeArithmetic;

/* As LLVM assembly. `start` is the entry point's instructions, each ending in a semicolon, or NULL for none. */
const char *runtime_text(Arena *arena, const char *start, RuntimeArithmetic arithmetic);

/* A script for node that runs the module named by its argument, and exits with main's result. */
extern const char runtime_wasm_script[];

/* The same for the shells of JavaScriptCore and SpiderMonkey, which print the status. */
extern const char runtime_wasm_shell_script[];

/* A C program that runs the SPIR-V module which it is given on lavapipe, and exits with its status. */
extern const char runtime_shader_host[];
