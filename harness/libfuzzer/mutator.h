/* The custom mutator and crossover of the harnesses around LLVM. */
#pragma once

#include <stdbool.h>

/* `wanted` is "phistress" or NULL, or "libfuzzer" for libFuzzer's own mutations alone; false if it is something else.
 */
bool mutator_start(const char *wanted);
