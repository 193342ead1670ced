/* The back end that fuzz-opt and fuzz-codegen compile for. */
#pragma once

#include "harness/libfuzzer/harness.h"

/* "; target: TRIPLE [PROCESSOR] [+FEATURE,...]". Without it the module's own triple holds, or else the host's. */
extern const Setting setting_target;

void target_machine_register_all(void);

/* Creates the run's target machine, and gives the module its triple and data layout. False if LLVM lacks that target,
 * which ends the run as a parse error, or if the module is not valid for it. */
bool target_machine_create(InputRun *input_run, LLVMCodeGenOptLevel level);
