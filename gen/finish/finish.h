/* The finishing passes over a function whose shape is built. All keep within the exact sizes that were asked for, and
 * all but finish_subset keep the function's result. */
#pragma once

#include "gen/state.h"

/* Empty blocks, duplicate edges, unreachable code and single-entry phis, as the features ask. */
void finish_edges(Gen *gen);

/* Splits every critical edge that can be. */
void finish_without_critical_edges(Gen *gen);

/* Cuts blocks in two until the function has `count`. False if it has more already. */
bool finish_block_count(Gen *gen, uint32_t count);

/* Turns some branches into invoke, callbr and indirectbr. */
void finish_terminators(Gen *gen);

/* Rewrites the instructions that the subset lacks with those that it has. The result may change, but stays defined. */
void finish_subset(Gen *gen, Function *function);

/* Adds names, flags, attributes and branch weights. Flags are set without knowing that they hold; the interpreter later
 * clears those that do not. `value_name` is as in Shape. */
void finish_marks(Gen *gen, const char *value_name);

void finish_debug_records(Gen *gen);

/* Adds @main, which calls each subject on each row and compares the checksum; its expected value is not set yet. */
void finish_main(Gen *gen);

/* The function's present edges, shuffled. */
Edges finish_list_edges(Gen *gen);

/* Ends @main with the check of core/ir/answer.h, which has yet to be given its answer. */
void finish_check(Gen *gen, Value *checksum);

/* Folds an i32 into @main's checksum. */
Value *finish_fold(Gen *gen, Value *sum, Value *word);
