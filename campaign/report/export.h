/* Findings as lit tests that fail while the bug is there, and as bug reports in Markdown. */
#pragma once

#include "campaign/store/finding.h"
#include "harness/catalog/toolchain.h"

typedef struct {
    FindingFile test;   /* ID.ll, or in the recipe's own language */
    FindingFile report; /* ID.md */
} Export;

/* The bin directory of the LLVM that the findings were met with; NULL if they differ, or it is not there. */
const char *export_common_llvm(Arena *arena, Findings findings);

/* The test runs the programs that a replay with `toolchain` would. False if the finding has no input or no recipe. */
bool export_finding(Arena *arena, const Toolchain *toolchain, const Finding *finding, Export *exported,
                    Diagnostic *diagnostic);

/* lit.cfg.py. `llvm_directory` is where it looks for tools first, unless $LLVM_BIN is set; it may be NULL. */
FindingFile export_configuration(Arena *arena, const char *llvm_directory);
