/* What an operation gives for operands that are known numbers. Both modes of the interpreter compute with this. */
#pragma once

#include "core/ir/constant.h"

/* One lane of an instruction. `kind` and `bits` are those of its first operand. */
typedef struct {
    uint16_t intrinsic;
    uint8_t op;
    union {
        uint8_t predicate; /* of a compare */
        bool second;       /* it gives the second of an intrinsic's two results */
    };
    uint8_t kind, bits, result_kind, result_bits;
} Operation;

/* Of an instruction that has at least one operand besides a callee. */
Operation operation_of(const Instruction *instruction);

typedef struct {
    Wide value;      /* the result, were there no flags */
    uint32_t broken; /* the flags that would make it poison */
    bool poison, unsupported;
} Number;

/* It takes as many operands as it needs. The caller has ruled out a division by zero or one that overflows. */
Number integer_compute(Operation operation, Wide x, Wide y, Wide z);
