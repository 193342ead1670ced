/* fuzz-opt's oracle for wrong code: what the passes made must refine what they were given. */
#pragma once

#include "harness/libfuzzer/harness.h"

#include <llvm-c/Transforms/PassBuilder.h>

/* Reads $PHISTRESS_INPUTS and $PHISTRESS_IGNORE. */
void miscompile_start(void);

/* Call it before the passes run. */
void miscompile_note_source(const InputRun *input_run);

/* Call it once they have left a valid module. It ends the run as a crash if they made it wrong. */
void miscompile_check(InputRun *input_run, const char *pipeline, LLVMPassBuilderOptionsRef options);
