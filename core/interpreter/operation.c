#include "core/interpreter/operation.h"

Operation operation_of(const Instruction *instruction) {
    Type *result = instruction->value.type;
    const Type *from = type_scalar(instruction_operand(instruction, instruction_is_call(instruction))->type);
    const Type *to = type_scalar(result->kind == TYPE_STRUCT ? result->fields[0] : result);
    return (Operation){.op = (uint8_t)instruction->op,
                       .intrinsic = (uint16_t)instruction_intrinsic(instruction),
                       .predicate = (uint8_t)instruction->predicate,
                       .kind = (uint8_t)from->kind,
                       .bits = (uint8_t)from->bits,
                       .result_kind = (uint8_t)to->kind,
                       .result_bits = (uint8_t)to->bits};
}
