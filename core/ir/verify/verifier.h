/* What the parts of the verifier share. Private to core/ir/verify/. */
#pragma once

#include "core/ir/dominators.h"
#include "core/ir/verify.h"

typedef struct {
    Arena arena;
    const Function *function;
    Fault *fault;
    Dominators tree;
    const Value **locals; /* by id: those that are in the function */
    bool *linked;         /* by id: the blocks that are */
    const Instruction *first_landingpad;
} Verifier;

/* Records the fault and returns false. */
bool verifier_fail(Verifier *verifier, const Instruction *at, const char *format, ...) PRINTF_LIKE(3);

/* "%name", or a description of what has no name. */
const char *verifier_block_name(Verifier *verifier, const Block *block);

/* These may assume that every block ends in a terminator and that no operand is NULL. */
bool verify_types(Verifier *verifier, const Instruction *instruction);
bool verify_pads(Verifier *verifier, const Block *block);
