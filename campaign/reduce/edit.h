/* Edits that make a module smaller, and the mending that they share.
 *
 * An edit only takes things away. Afterwards every use of a value that is gone, or that no longer dominates it, gets
 * a stand-in, and the blocks and instructions that the edit left useless go too. Those that were useless before stay,
 * because they may be what provokes the bug. */
#pragma once

#include "campaign/reduce/trace.h"

typedef enum { AT_FUNCTION, AT_ARGUMENT, AT_BLOCK, AT_TRIP, AT_INSTRUCTION, AT_OPERAND, AT_LABEL } PlaceKind;

/* Somewhere that an edit may apply. `index` counts the arguments, a loop's trips, the operands or the labels. */
typedef struct {
    Function *function;
    Block *block;
    Instruction *instruction;
    uint32_t index;
} Place;

typedef VECTOR(Place) Places;

typedef struct Edit Edit;

typedef struct {
    PlaceKind at;
    bool (*applies)(const Edit *edit, Place place);
    void (*apply)(Edit *edit, Place place);
    bool constants;  /* stand-ins are constants, rather than new arguments, which hide more from the compiler */
    bool keeps_dead; /* instructions that lose their last use stay */
    bool one_by_one; /* its places exclude each other */
    bool unweighed;  /* it is a gain even if the module is no lighter, so applying it must use the place up */
} EditRule;

struct Edit {
    Module *module;
    const EditRule *rule;
    bool valid;         /* the module passes our verifier, and must go on doing so */
    const Trace *trace; /* NULL unless it must also keep an answer */
    Instruction *check; /* of that answer */
    bool refused;       /* the result is not worth trying */

    /* Of the function being edited, as it was before; by value id or block id. */
    Function *function;
    uint32_t value_count, block_count;
    Value **replacements;
    const bool *was_live, *was_reachable;
};

Edit edit_start(Module *module, const EditRule *rule, bool valid, const Trace *trace);

/* In program order. O(module). */
Places edit_places(const Edit *edit);

/* Applies the rule at each place, last first, and mends the module. False if it was refused. */
bool edit_apply(Edit *edit, const Place *places, uint32_t count);

/* What every kept edit must lower, which is why reduction ends. */
uint64_t module_weight(const Module *module);

/* Removes an instruction; its uses get `replacement`, or a stand-in if that is NULL. */
void edit_replace(Edit *edit, Instruction *instruction, Value *replacement);

/* A value of the type of `value` that is available everywhere in the function; in a program with an answer it equals
 * what `value` last was. */
Value *edit_stand_in(Edit *edit, const Value *value);

/* Whether the instruction is the answer's check, or passes its result on. */
bool edit_protects(const Edit *edit, const Instruction *instruction);

/* Whether it may go once nothing uses it. */
bool instruction_is_pure(const Instruction *instruction);

static inline bool operand_is_divisor(const Instruction *user, uint32_t index) {
    return index == 1 && (user->op == OP_UDIV || user->op == OP_SDIV || user->op == OP_UREM || user->op == OP_SREM);
}
