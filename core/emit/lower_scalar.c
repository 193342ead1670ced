/* Arithmetic on one scalar, lowered so that it never gives poison and needs no odd integer widths. */
#include "core/emit/lowering.h"

uint32_t lower_power_of_two(uint32_t bits) {
    uint32_t power = 8;
    while (power < bits)
        power *= 2;
    return power;
}

/* The width in which an integer is computed with. */
static uint32_t working_bits(Lowering *lowering, uint32_t bits) {
    if (bits > lowering->options.most_bits)
        lowering->objection = "the language has no integers of more than 64 bits";
    return lowering->options.any_width && bits > 1 ? bits : lower_power_of_two(bits);
}

static Type *carrier(Lowering *lowering, uint32_t bits) {
    return lower_int_type(lowering, bits == 1 ? 1 : working_bits(lowering, bits));
}

static bool is_computed_float(const Type *leaf) { return leaf->kind == TYPE_FLOAT || leaf->kind == TYPE_DOUBLE; }

Type *lower_type(Lowering *lowering, const Type *leaf) {
    if (is_computed_float(leaf) || leaf->kind == TYPE_POINTER)
        return lower_plain_type(lowering, leaf->kind);
    return carrier(lowering, leaf->bits);
}

Value *lower_number(Lowering *lowering, uint32_t bits, Wide number) {
    Type *type = carrier(lowering, bits);
    number &= wide_mask(bits);
    if (!(number >> 64) || lowering->options.any_width)
        return constant_bits(lowering->module, type, number);
    Value *high = build_binary_int(&lowering->builder, OP_SHL, constant_bits(lowering->module, type, number >> 64), 64);
    return build_binary(&lowering->builder, OP_OR, high, constant_bits(lowering->module, type, (uint64_t)number));
}

Value *lower_to_bits(Lowering *lowering, const Type *leaf, Value *value) {
    return is_computed_float(leaf) ? build_unary(&lowering->builder, OP_BITCAST, value, carrier(lowering, leaf->bits))
                                   : value;
}

Value *lower_from_bits(Lowering *lowering, const Type *leaf, Value *bits) {
    return is_computed_float(leaf) ? build_unary(&lowering->builder, OP_BITCAST, bits, lower_type(lowering, leaf))
                                   : bits;
}

Value *lower_address_bits(Lowering *lowering, Value *pointer) {
    return build_unary(&lowering->builder, OP_PTRTOINT, pointer, lower_int_type(lowering, 64));
}

static uint32_t fraction_bits(const Type *leaf) { return leaf->kind == TYPE_FLOAT ? 23 : 52; }

Value *lower_constant(Lowering *lowering, const Type *leaf, Wide bits) {
    Type *type = lower_type(lowering, leaf);
    if (leaf->kind == TYPE_POINTER)
        return bits ? build_unary(&lowering->builder, OP_INTTOPTR, lower_number(lowering, 64, bits), type)
                    : constant_zero(lowering->module, type);
    if (!is_computed_float(leaf))
        return lower_number(lowering, leaf->bits, bits);
    Wide all_ones = wide_mask(leaf->bits - 1 - fraction_bits(leaf)), exponent = bits >> fraction_bits(leaf) & all_ones;
    if (!bits || (exponent && exponent != all_ones))
        return constant_bits(lowering->module, type, bits);
    return lower_from_bits(lowering, leaf, lower_number(lowering, leaf->bits, bits));
}

Value *lower_unsupported(Lowering *lowering, const Type *leaf) {
    lowering->objection = MODEL_UNKNOWN_OPERATION;
    return lower_constant(lowering, leaf, 0);
}

static Value *cast_integer(Lowering *lowering, Value *value, uint32_t bits, bool is_signed) {
    Wide number;
    Type *type = lower_int_type(lowering, bits);
    if (value_as_int(value, &number) && !(is_signed && number >> (value->type->bits - 1)))
        return constant_bits(lowering->module, type, number);
    return build_resize(&lowering->builder, value, type, is_signed);
}

/* In the working width, extended with zeros or with its sign. */
static Value *widened(Lowering *lowering, uint32_t bits, Value *value, bool is_signed) {
    uint32_t width = working_bits(lowering, bits);
    value = cast_integer(lowering, value, width, false);
    if (!is_signed || width == bits)
        return value;
    value = build_binary_int(&lowering->builder, OP_SHL, value, width - bits);
    return build_binary_int(&lowering->builder, OP_ASHR, value, width - bits);
}

/* Undoes `widened`, clearing the spare bits. */
static Value *narrowed(Lowering *lowering, uint32_t bits, Value *value) {
    uint32_t width = value->type->bits;
    if (width > bits)
        value = build_binary(&lowering->builder, OP_AND, value, lower_number(lowering, width, wide_mask(bits)));
    return bits == 1 ? build_compare_int(&lowering->builder, ICMP_NE, value, 0) : value;
}

Value *lower_shift_amount(Lowering *lowering, Value *amount) {
    uint32_t width = amount->type->bits;
    Wide number;
    if (value_as_int(amount, &number))
        return constant_bits(lowering->module, amount->type, number % width);
    return width & (width - 1) ? build_binary_int(&lowering->builder, OP_UREM, amount, width)
                               : build_binary_int(&lowering->builder, OP_AND, amount, width - 1);
}

Value *lower_binary(Lowering *lowering, Op op, uint32_t bits, Value *a, Value *b) {
    bool divides = op >= OP_UDIV && op <= OP_SREM, signed_division = op == OP_SDIV || op == OP_SREM;
    Wide divisor;
    if (op == OP_AND || op == OP_OR || op == OP_XOR)
        return build_binary(&lowering->builder, op, a, b);
    if (divides && value_as_int(b, &divisor) && !divisor)
        return b; /* it cannot run, and some compilers would refuse it */
    a = widened(lowering, bits, a, signed_division || op == OP_ASHR);
    b = widened(lowering, bits, b, signed_division);
    if (op >= OP_SHL && op <= OP_ASHR)
        b = lower_shift_amount(lowering, b);
    return narrowed(lowering, bits, build_binary(&lowering->builder, op, a, b));
}

Value *lower_binary_number(Lowering *lowering, Op op, uint32_t bits, Value *a, Wide b) {
    return lower_binary(lowering, op, bits, a, lower_number(lowering, bits, b));
}

Value *lower_compare(Lowering *lowering, Predicate predicate, uint32_t bits, Value *a, Value *b) {
    if (predicate != ICMP_EQ && predicate != ICMP_NE) {
        a = widened(lowering, bits, a, predicate_is_signed(predicate));
        b = widened(lowering, bits, b, predicate_is_signed(predicate));
    }
    return build_compare(&lowering->builder, predicate, a, b);
}

Value *lower_resize(Lowering *lowering, Value *value, uint32_t from, uint32_t to, bool is_signed) {
    if (from == to)
        return value;
    is_signed &= to > from;
    if (is_signed)
        value = widened(lowering, from, value, true);
    value = cast_integer(lowering, value, working_bits(lowering, to), is_signed);
    return is_signed || to < from ? narrowed(lowering, to, value) : value;
}

Value *lower_copy_sign(Lowering *lowering, const Type *leaf, Value *value, Value *sign) {
    Wide magnitude = wide_mask(leaf->bits - 1);
    Value *bits = lower_binary_number(lowering, OP_AND, leaf->bits, lower_to_bits(lowering, leaf, value), magnitude);
    if (sign) {
        sign = lower_binary_number(lowering, OP_AND, leaf->bits, lower_to_bits(lowering, leaf, sign), ~magnitude);
        bits = build_binary(&lowering->builder, OP_OR, bits, sign);
    }
    return lower_from_bits(lowering, leaf, bits);
}

/* A half or a bfloat as the float of the same value; any other float as it is. */
static Value *computable(Lowering *lowering, const Type *leaf, Value *value) {
    Builder *builder = &lowering->builder;
    Type *single = lower_plain_type(lowering, TYPE_FLOAT);
    if (is_computed_float(leaf))
        return value;
    Value *bits = lower_resize(lowering, value, 16, 32, false);
    Value *as_bfloat = lower_from_bits(lowering, single, build_binary_int(builder, OP_SHL, bits, 16));
    if (leaf->kind == TYPE_BFLOAT)
        return as_bfloat;
    Value *moved = build_binary_int(builder, OP_SHL, build_binary_int(builder, OP_AND, bits, 0x7fff), 13);
    Value *scale = constant_float(lowering->module, single, 0x1p112);
    Value *finite = build_binary(builder, OP_FMUL, lower_from_bits(lowering, single, moved), scale);
    Value *beyond = lower_from_bits(lowering, single, build_binary_int(builder, OP_OR, moved, 0x7f800000));
    Value *magnitude = build_select(builder, build_compare_int(builder, ICMP_ULT, moved, 0x7c00 << 13), finite, beyond);
    return lower_copy_sign(lowering, single, magnitude, as_bfloat);
}

/* Infinity if the type cannot hold it. */
static Value *float_power_of_two(Lowering *lowering, const Type *type, uint32_t exponent, bool negative) {
    Wide bias = wide_mask(type->bits - 2 - fraction_bits(type));
    return lower_constant(lowering, type,
                          (Wide)negative << (type->bits - 1) | (bias + exponent) << fraction_bits(type));
}

static uint32_t conversion_bits(uint32_t bits) { return bits < 32 ? 32 : lower_power_of_two(bits); }

Value *lower_to_integer(Lowering *lowering, const Type *leaf, Value *value, uint32_t bits, bool is_signed,
                        bool saturates) {
    Builder *builder = &lowering->builder;
    value = computable(lowering, leaf, value);
    Type *type = value->type;
    Value *least = is_signed ? float_power_of_two(lowering, type, bits - 1, true) : lower_constant(lowering, type, 0);
    Value *limit = float_power_of_two(lowering, type, bits - is_signed, false);
    Value *not_low = build_compare(builder, FCMP_OGE, value, least);
    Value *fits = build_binary(builder, OP_AND, not_low, build_compare(builder, FCMP_OLT, value, limit));
    Value *result = build_unary(builder, is_signed ? OP_FPTOSI : OP_FPTOUI, build_select(builder, fits, value, least),
                                carrier(lowering, conversion_bits(bits)));
    result = lower_resize(lowering, result, conversion_bits(bits), bits, false);
    if (!saturates)
        return result;
    Value *most = lower_number(lowering, bits, wide_mask(bits - is_signed)), *zero = lower_number(lowering, bits, 0);
    result = build_select(builder, build_compare(builder, FCMP_OGE, value, limit), most, result);
    return build_select(builder, build_compare(builder, FCMP_UNE, value, value), zero, result);
}

static Value *compare_floats(Lowering *lowering, Predicate predicate, Value *a, Value *b) {
    Builder *builder = &lowering->builder;
    bool inverted = predicate & OUTCOME_UNORDERED && predicate != FCMP_UNE;
    Value *result;
    if (inverted)
        predicate = FCMP_TRUE - predicate;
    if (predicate == FCMP_FALSE)
        return lower_number(lowering, 1, inverted);
    if (predicate == FCMP_ONE || predicate == FCMP_ORD) {
        result = build_compare(builder, FCMP_OLT, a, b);
        result = build_binary(builder, OP_OR, result, build_compare(builder, predicate - FCMP_OLT, a, b));
    } else {
        result = build_compare(builder, predicate, a, b);
    }
    return inverted ? build_binary_int(builder, OP_XOR, result, 1) : result;
}

static Value *convert_float(Lowering *lowering, Value *value, TypeKind kind) {
    if (value->type->kind == kind)
        return value;
    return build_unary(&lowering->builder, kind == TYPE_DOUBLE ? OP_FPEXT : OP_FPTRUNC, value,
                       lower_plain_type(lowering, kind));
}

static Value *lower_cast(Lowering *lowering, Op op, const Type *from, const Type *to, Value *value) {
    switch (op) {
    case OP_FPTRUNC:
    case OP_FPEXT: return convert_float(lowering, computable(lowering, from, value), to->kind);
    case OP_FPTOUI:
    case OP_FPTOSI: return lower_to_integer(lowering, from, value, to->bits, op == OP_FPTOSI, false);
    case OP_UITOFP:
    case OP_SITOFP:
        value = lower_resize(lowering, value, from->bits, conversion_bits(from->bits), op == OP_SITOFP);
        return build_unary(&lowering->builder, op, value, lower_type(lowering, to));
    case OP_PTRTOINT: return lower_resize(lowering, lower_address_bits(lowering, value), 64, to->bits, false);
    case OP_INTTOPTR:
        value = lower_resize(lowering, value, from->bits, 64, false);
        return build_unary(&lowering->builder, op, value, lower_type(lowering, to));
    case OP_BITCAST: return lower_from_bits(lowering, to, lower_to_bits(lowering, from, value));
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT: return lower_resize(lowering, value, from->bits, to->bits, op == OP_SEXT);
    default: return lower_unsupported(lowering, to);
    }
}

uint32_t lower_wrap_flags(const Lowering *lowering, const Instruction *instruction) {
    return lowering->options.wrap_flags ? profile_flags(lowering->profile, instruction, instruction->flags & FLAGS_WRAP)
                                        : 0;
}

/* An integer that was widened ends in a mask or a compare, which takes no flags. */
static Value *with_wrap_flags(Lowering *lowering, const Instruction *source, Value *result) {
    Instruction *lowered = as_instruction(result);
    if (lowered && lowered->op == source->op && result->type->bits == type_scalar(source->value.type)->bits)
        lowered->flags = lower_wrap_flags(lowering, source);
    return result;
}

Value *lower_operation(Lowering *lowering, const Instruction *instruction, Value *a, Value *b) {
    const Type *from = type_scalar(instruction_operand(instruction, 0)->type);
    Predicate predicate = instruction->predicate;
    Op op = instruction->op;
    if (op_table[op].class == CLASS_INT_BINARY)
        return with_wrap_flags(lowering, instruction, lower_binary(lowering, op, from->bits, a, b));
    if (op_table[op].class == CLASS_CAST)
        return lower_cast(lowering, op, from, type_scalar(instruction->value.type), a);
    switch (op) {
    case OP_FNEG: return build_unary(&lowering->builder, op, a, a->type);
    case OP_FREM:
        a = convert_float(lowering, a, TYPE_DOUBLE);
        return convert_float(lowering, lower_remainder(lowering, a, convert_float(lowering, b, TYPE_DOUBLE)),
                             from->kind);
    case OP_FCMP:
        a = computable(lowering, from, a);
        return compare_floats(lowering, predicate, a, computable(lowering, from, b));
    case OP_ICMP:
        if (type_is_int(from) || predicate == ICMP_EQ || predicate == ICMP_NE)
            return lower_compare(lowering, predicate, from->bits, a, b);
        a = lower_address_bits(lowering, a);
        return lower_compare(lowering, predicate, 64, a, lower_address_bits(lowering, b));
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV: return build_binary(&lowering->builder, op, a, b);
    default: return lower_unsupported(lowering, type_scalar(instruction->value.type));
    }
}
