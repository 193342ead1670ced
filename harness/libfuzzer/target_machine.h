/* The back end that fuzz-opt and fuzz-codegen compile for. */
#pragma once

#include "harness/libfuzzer/harness.h"

/* "; target: TRIPLE [FEATURES]". Without it a module's own triple holds, and failing that the host's. */
extern const Setting setting_target;

void target_machine_register_all(void);

/* Creates the trial's machine, and gives the module its triple and data layout. If LLVM lacks that target the
 * trial ends as a parse error, and the result is false. */
bool target_machine_create(InputRun *input_run, LLVMCodeGenOptLevel level);
