/* How a self-checking program states its known answer.
 *
 * Its @main ends by comparing the checksum with a constant:
 *
 *     %checksum.ok = icmp eq i32 %checksum, 1234
 *     %status = select i1 %checksum.ok, i32 0, i32 42
 *     ret i32 %status
 */
#pragma once

#include "core/ir/ir.h"

#define ANSWER_CHECK_NAME "checksum.ok"
#define ANSWER_REMARK "; @main returns 0 if it computes the expected checksum, and 42 if not.\n"

/* Tools exit 1 on their own errors, so a wrong checksum has a status of its own. */
enum { ANSWER_MISMATCH_STATUS = 42 };

/* That compare; NULL if the module has none. Operand 0 is the checksum and operand 1 the expected constant. */
Instruction *answer_find_check(const Module *module);

void answer_set(Instruction *check, uint64_t checksum);
