/* The types of operands, for the instructions that mutations change most. */
#include "core/ir/constant.h"
#include "core/ir/verify/verifier.h"

/* Types that nest deeper than this are assumed to be compatible. */
enum { DEEPEST_COMPARISON = 64 };

static bool is_unknown(const Type *type) { return type->kind == TYPE_OTHER && span_is(type->name, "?"); }

static bool compatible(const Type *a, const Type *b, uint32_t depth) {
    if (a == b || is_unknown(a) || is_unknown(b) || depth > DEEPEST_COMPARISON)
        return true;
    if (a->kind != b->kind || a->kind == TYPE_OTHER || a->bits != b->bits || a->address_space != b->address_space)
        return false;
    if (a->kind == TYPE_POINTER)
        return true;
    if (a->count != b->count || a->packed != b->packed || a->scalable != b->scalable || a->variadic != b->variadic)
        return false;
    if (a->kind == TYPE_STRUCT && (a->name.length || b->name.length))
        return false;
    for (uint64_t i = 0; a->fields && i < a->count; i++)
        if (!compatible(a->fields[i], b->fields[i], depth + 1))
            return false;
    return !a->element || compatible(a->element, b->element, depth + 1);
}

bool types_compatible(const Type *a, const Type *b) { return compatible(a, b, 0); }

static Type *operand_type(const Instruction *instruction, uint32_t index) {
    return instruction_operand(instruction, index)->type;
}

static bool is_kind(const Type *type, TypeKind kind) { return type->kind == kind || is_unknown(type); }
static bool is_condition(const Type *type) { return type_is_bool(type) || is_unknown(type); }

static bool has_operands_of(const Instruction *instruction, uint32_t first, uint32_t count, const Type *type) {
    for (uint32_t i = first; i < instruction->operands.count; i++)
        if (!types_compatible(operand_type(instruction, i), type))
            return false;
    return instruction->operands.count == count;
}

/* An opaque ret is one that returns several values at once, as LLVM 2 allowed. */
static bool return_fits(const Function *function, const Instruction *instruction) {
    const Type *result = function->signature->element;
    if (instruction->opaque)
        return true;
    return has_operands_of(instruction, 0, result->kind != TYPE_VOID, result);
}

static bool call_fits(const Instruction *call) {
    const Type *signature = call->access_type;
    if (call->operands.count <= call->argument_count)
        return false;
    if (!signature)
        return true;
    if (signature->variadic ? call->argument_count < signature->count : call->argument_count != signature->count)
        return false;
    for (uint32_t i = 0; i < signature->count; i++)
        if (!types_compatible(operand_type(call, i + 1), signature->fields[i]))
            return false;
    return types_compatible(call->value.type, signature->element);
}

static bool resize_fits(const Instruction *cast) {
    Type *from = operand_type(cast, 0), *to = cast->value.type;
    if (is_unknown(from))
        return true;
    uint32_t from_bits = type_scalar(from)->bits, to_bits = type_scalar(to)->bits;
    return from->kind == to->kind && from->count == to->count && type_is_int(type_scalar(from)) &&
           type_is_int(type_scalar(to)) && (cast->op == OP_TRUNC ? to_bits < from_bits : to_bits > from_bits);
}

static bool operands_fit(const Function *function, const Instruction *each) {
    uint32_t count = each->operands.count, labels = each->successors.count;
    switch (each->op) {
    case OP_RET: return return_fits(function, each);
    case OP_BR: return count <= 1 && labels == count + 1 && (!count || is_condition(operand_type(each, 0)));
    case OP_SWITCH:
        return count && is_kind(operand_type(each, 0), TYPE_INT) &&
               has_operands_of(each, 1, labels, operand_type(each, 0));
    case OP_SELECT:
        return has_operands_of(each, 1, 3, each->value.type) && is_condition(type_scalar(operand_type(each, 0)));
    case OP_ICMP:
    case OP_FCMP: return count && has_operands_of(each, 1, 2, operand_type(each, 0));
    case OP_FNEG:
    case OP_FREEZE: return has_operands_of(each, 0, 1, each->value.type);
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT: return count == 1 && resize_fits(each);
    case OP_LOAD: return count == 1 && is_kind(operand_type(each, 0), TYPE_POINTER);
    case OP_STORE: return count == 2 && is_kind(operand_type(each, 1), TYPE_POINTER);
    case OP_INVOKE: return labels == 2 && call_fits(each);
    case OP_CALLBR:
    case OP_CALL: return call_fits(each);
    default:
        return (op_table[each->op].class != CLASS_INT_BINARY && op_table[each->op].class != CLASS_FLOAT_BINARY) ||
               has_operands_of(each, 0, 2, each->value.type);
    }
}

static bool verify_cases(Verifier *verifier, const Instruction *dispatch) {
    Map seen = {0};
    map_reserve(&verifier->arena, &seen, dispatch->operands.count);
    for (uint32_t i = 1; i < dispatch->operands.count; i++) {
        const Constant *constant = as_constant(instruction_operand(dispatch, i));
        if (!constant)
            return verifier_fail(verifier, dispatch, "a switch case is not a constant");
        if (constant->value.kind != CONSTANT_INT)
            continue;
        void **slot = map_slot(&verifier->arena, &seen, (Span){(const char *)&constant->bits, sizeof constant->bits});
        if (*slot)
            return verifier_fail(verifier, dispatch, "a switch has two cases of one value");
        *slot = verifier;
    }
    return true;
}

static bool precedes_return(const Instruction *call) {
    const Instruction *next = call->next;
    while (next->op == OP_DEBUG_RECORD || next->op == OP_BITCAST)
        next = next->next;
    return next->op == OP_RET;
}

bool verify_types(Verifier *verifier, const Instruction *instruction) {
    if (!operands_fit(verifier->function, instruction))
        return verifier_fail(verifier, instruction, "the operands of a %.*s are wrong in type or number",
                             SPAN_ARGS(op_table[instruction->op].keyword));
    if (instruction->op == OP_CALL && instruction->flags & FLAG_MUSTTAIL && !precedes_return(instruction))
        return verifier_fail(verifier, instruction, "a musttail call is not followed by a ret");
    return instruction->op != OP_SWITCH || verify_cases(verifier, instruction);
}
