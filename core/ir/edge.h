/* Control-flow edges, and the phi operands that travel along them.
 *
 * A new Edge gives every phi in its target a NULL operand, which the caller must set. One more label on an existing
 * Edge shares the operands that it has. */
#pragma once

#include "core/ir/ir.h"

/* NULL if there is none. O(the smaller of from's successors and to's predecessors), and O(1) for to's newest edge. */
Edge *edge_find(const Block *from, const Block *to);

/* Appends a label to a terminator that is in its block. O(edge_find + phis in `to`). */
Edge *edge_add(Instruction *terminator, Block *to);

/* Appends a case to a switch. */
Edge *edge_add_case(Instruction *terminator, Value *constant, Block *to);

/* Points one label of a terminator somewhere else. */
Edge *edge_retarget(Instruction *terminator, uint32_t index, Block *to);

/* Removes a switch's case or an indirectbr's label; the last one takes its index. */
void edge_remove_label(Instruction *terminator, uint32_t index);

/* Drops one branch along `edge`, which the caller has taken out of the terminator. Dropping the last one also removes
 * its phi operands and may change another edge's slot. O(phis in edge->to). */
void edge_release(Edge *edge);

/* Points every label that takes `edge` at `to`, which edge->from must not branch to yet. The Edge lives on, with NULL
 * operands in its new target; those in the old one are dropped. O(phis in both). */
void edge_move(Edge *edge, Block *to);

/* Routes `edge` through a new block, placed after edge->from. `edge` then ends there, and the phi operands travel
 * on the new block's own edge. O(1). */
Block *edge_split(Edge *edge, Span name);

/* Whether a block may be put on the edge: not on one of an indirectbr or a callbr, nor on one into a pad. */
bool edge_can_split(const Edge *edge);

/* Ends an unfinished block with a plain branch. */
Edge *block_branch_to(Block *block, Block *to);

/* Marks, by block id, the entry and all that it or a block already marked reaches. The function must have a body. */
void function_mark_reachable(Arena *arena, const Function *function, bool *reached);
