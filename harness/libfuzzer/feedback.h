/* Telling libFuzzer what an input reached, by the best means that this LLVM and machine allow. */
#pragma once

#include "harness/libfuzzer/harness.h"

/* Call it in every process, before libFuzzer starts others. `wanted` is "breakpoints", "structure" or "none", or NULL
 * for the best; false if it is something else. */
bool feedback_prepare(const char *wanted);

/* Appends a line to the file for each block that is reached from now on. On failure errno holds the cause. */
bool feedback_list_blocks(const char *path);

/* Call it before the first input, once every other signal handler is in place. It says which means it took. */
void feedback_start(void);

/* Call it while the run still has its module. */
void feedback_observe(const InputRun *input_run);

/* Ends an input. One that is not `kept` shows libFuzzer nothing, and leaves its blocks for another to discover. */
void feedback_finish(bool kept);

/* 0 without breakpoints. It counts those of the running input too, and is safe in a signal handler. */
uint64_t feedback_block_count(void);

/* Calls `report` with hashes that describe a verdict, its message and the shapes of a module's instructions. */
void structure_features(const InputRun *input_run, void (*report)(uint64_t feature));

/* Linked after the rest of the harness and before LLVM, to mark where a static LLVM's code begins. */
void end_of_harness(void);
