/* Finding places to mutate, what may be done at them, and edits that many mutations share.
 *
 * An operand is free if LLVM accepts any value of its type there; a switch case or an immediate argument is not.
 * A value is free if it may be used as any free operand; a token or a swifterror slot is not. */
#pragma once

#include "mutate/engine/mutation.h"

typedef VECTOR(Use) UseVector;

/* site.c. Each pick is uniform among the places that fit, NULL if there is none, and O(function). */

Block *pick_block(Mutator *mutator, bool (*fits)(Mutator *, Block *));
Instruction *pick_instruction(Mutator *mutator, bool (*fits)(Mutator *, Instruction *));

/* Only in the blocks that suit, each of which is asked once. */
Instruction *pick_instruction_in(Mutator *mutator, bool (*suits)(Mutator *, Block *),
                                 bool (*fits)(Mutator *, Instruction *));

/* Only among operands that are free. The result has no user if there is none. */
Use pick_use(Mutator *mutator, bool (*fits)(Mutator *, Use));

/* The edges out of reachable blocks that a block may be put on. */
Edges splittable_edges(Mutator *mutator);

/* One of those, out of a block that `block` dominates. */
Edge *pick_edge_below(Mutator *mutator, const Block *block);

/* An instruction of `block`, or of any block if that is NULL, before which the block may be cut or code inserted.
 * Static allocas stay in the entry block. */
Instruction *pick_cut(Mutator *mutator, Block *block);

/* Whether nothing from here to the end of the block has to stay in the entry block. O(block). */
bool can_cut_entry_before(const Instruction *instruction);

/* legality.c */

/* False among the phis, before a pad, or between a return and a call that must stay beside it. */
bool can_insert_before(const Instruction *instruction);

/* Whether values of the type may be merged by phis and replaced with constants. */
bool type_is_plain(const Type *type);

/* Whether the value may be any free operand of its type. */
bool value_is_free(const Function *function, const Value *value);

/* Whether any free value of the same type may take the operand's place. */
bool operand_is_free(Use use);

static inline Value *use_value(Use use) { return instruction_operand(use.user, use.index); }
static inline void use_set(Use use, Value *value) { instruction_set_operand(use.user, use.index, value); }

/* A br or switch that we may rewrite. */
bool is_plain_branch(const Instruction *terminator);

/* A phi with several operands, whose entries we may rewrite. */
bool is_merging_phi(Mutator *mutator, Instruction *phi);

/* Whether a new branch may go to the block: it is reachable, and neither the entry nor a pad. */
bool can_branch_to(Mutator *mutator, Block *block);

/* Whether code may be added at the end of every predecessor to compute an entry, and they are not too many. */
bool can_compute_entries(const Block *block);

/* edits.c */

/* Whether add_attributes knows where in the function's header they go. */
bool can_add_attributes(const Function *function);

/* False, with nothing changed, if can_add_attributes is false. */
bool add_attributes(Function *function, Span attributes);

/* "name.suffix", or the suffix alone if the name is empty or long already. */
Span derived_name(Mutator *mutator, Span name, const char *suffix);

/* block_split, with a derived name for the second piece, which it returns. */
Block *cut_before(Mutator *mutator, Instruction *instruction, const char *suffix);

/* Makes an unconditional branch conditional: it goes on as before if `condition` holds, and to `aside` otherwise. */
Edge *branch_aside(Instruction *branch, Value *condition, Block *aside);

/* Makes a branch into a switch with the same labels, the first as its default. A second label becomes the case 0. */
void branch_to_switch(Instruction *branch, Value *selector);

/* A new order for the phi, which starts as the order in which its entries would be printed. */
PhiOrder *phi_reorder(Mutator *mutator, Instruction *phi);
