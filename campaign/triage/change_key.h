/* Telling miscompiles apart by what the pass did to the reduced case.
 *
 * One wrong value may show as a result, a store, a call or any undefined behaviour, as the code after it has it. But if
 * the pass made one small change in each case, that change is the bug. */
#pragma once

#include "core/base/span.h"

/* A hash of the opcodes that the pass took away and brought in, and of the counterexample's cause if that lies in one
 * of the new instructions. 0 if it changed many kinds of instruction, or none. `log` is as counterexample_write_log has
 * it. O(both texts). */
uint64_t change_key_of(Span text, Span log);
