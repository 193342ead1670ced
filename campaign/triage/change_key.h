/* Telling miscompiles apart by what the pass did to the reduced case.
 *
 * One wrong value may show as a result, a store, a call or any undefined behaviour, as the code after it has it. But if
 * the pass made one small change in each case, that change is the bug. */
#pragma once

#include "core/base/span.h"

/* Each is a hash of the opcodes that the pass took away and brought in, or 0 where it does not apply. */
typedef struct {
    /* Set if at most three kinds of opcode changed. It includes the counterexample's cause, if that lies in one of the
     * new instructions. */
    uint64_t small_change;
    /* Set if a flag, attribute or metadata of the source's no longer holds. Which operation bears it makes no
     * difference.
     */
    uint64_t kept_promise;
} ChangeKeys;

/* `log` is as counterexample_write_log has it. O(both texts). */
ChangeKeys change_keys_of(Span text, Span log);
