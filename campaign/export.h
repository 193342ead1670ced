/* Findings as lit tests that fail while the bug is there, and as bug reports in Markdown. */
#pragma once

#include "corpus/finding.h"

typedef struct {
    FindingFile test;   /* ID.ll, or in the recipe's own language */
    FindingFile report; /* ID.md */
} Export;

/* False if the finding has no input or no recipe. Runs nothing. */
bool export_finding(Arena *arena, const Finding *finding, Export *exported, Diagnostic *diagnostic);

/* lit.cfg.py. `llvm_directory` is where it looks for tools first, unless $LLVM_BIN is set; it may be NULL. */
FindingFile export_configuration(Arena *arena, const char *llvm_directory);
