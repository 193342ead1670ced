/* The bytecode for one instruction of a lowered module. */
#include "core/emit/jvm.h"

#include "core/ir/constant.h"

void jvm_push(Jvm *jvm, const Value *value) {
    JvmKind kind = jvm_kind(value->type);
    if (value_is_local(value))
        bytecode_local(&jvm->file, JVM_ILOAD, kind, jvm->slots[value->id]);
    else if (as_global(value))
        bytecode_number(&jvm->file, kind, jvm->addresses[value->id]);
    else
        bytecode_number(&jvm->file, kind, (uint64_t)as_constant(value)->bits);
}

static bool is_narrow(const Type *type) { return type_is_int(type) && type->bits < 32; }

static void push_signed(Jvm *jvm, const Value *value) {
    jvm_push(jvm, value);
    if (is_narrow(value->type))
        bytecode_op(&jvm->file, value->type->bits == 8 ? JVM_I2B : JVM_I2S);
}

/* Clears the bits of the int on the stack that the type lacks. */
static void keep_own_bits(ClassFile *file, const Type *type) {
    if (is_narrow(type) && type->bits == 16) {
        bytecode_op(file, JVM_I2C);
    } else if (is_narrow(type) && type->bits == 8) {
        bytecode_int(file, UINT8_MAX);
        bytecode_op(file, JVM_IAND);
    }
}

static void apply_number(ClassFile *file, JvmOp op, JvmKind kind, uint64_t bits) {
    bytecode_number(file, kind, bits);
    bytecode_op(file, op + (uint32_t)kind);
}

static void widen_unsigned(ClassFile *file) {
    bytecode_op(file, JVM_I2L);
    apply_number(file, JVM_IAND, JVM_LONG, UINT32_MAX);
}

/* Adding the least number turns unsigned order into signed order, and is how Java's own library compares. */
static void push_compared(Jvm *jvm, const Instruction *compare, uint32_t index) {
    const Value *value = instruction_operand(compare, index);
    (predicate_is_signed(compare->predicate) ? push_signed : jvm_push)(jvm, value);
    if (compare->predicate > ICMP_NE && !predicate_is_signed(compare->predicate) && !is_narrow(value->type))
        apply_number(&jvm->file, JVM_IADD, jvm_kind(value->type), (uint64_t)1 << (value->type->bits - 1));
}

static size_t jump_unless_compare(Jvm *jvm, const Instruction *compare) {
    /* By the outcomes that satisfy it, the place of the opposite test among eq, ne, lt, ge, gt and le. */
    static const uint8_t opposites[] = {0, 1, 5, 2, 3, 4, 0};
    uint32_t outcomes = predicate_outcomes(compare->predicate) % OUTCOME_UNORDERED;
    JvmKind kind = jvm_kind(instruction_operand(compare, 0)->type);
    push_compared(jvm, compare, 0);
    push_compared(jvm, compare, 1);
    if (kind == JVM_INT)
        return bytecode_jump(&jvm->file, JVM_IF_ICMPEQ + opposites[outcomes]);
    /* The second opcode of each pair takes a NaN for greater, and the first for less. */
    uint32_t float_compare = (kind == JVM_FLOAT ? JVM_FCMPL : JVM_DCMPL) + (outcomes & OUTCOME_LESS ? 1u : 0u);
    bytecode_op(&jvm->file, kind == JVM_LONG ? JVM_LCMP : float_compare);
    return bytecode_jump(&jvm->file, JVM_IFEQ + opposites[outcomes]);
}

size_t jvm_jump_unless(Jvm *jvm, const Value *condition, const Instruction *user) {
    if (jvm_repeats_compare(condition, user))
        return jump_unless_compare(jvm, as_instruction(condition));
    jvm_push(jvm, condition);
    return bytecode_jump(&jvm->file, JVM_IFEQ);
}

/* Ends the first of two ways to push a result, and starts the second, to which `otherwise` jumps. */
static size_t or_else(ClassFile *file, size_t otherwise) {
    size_t done = bytecode_jump(file, JVM_GOTO);
    bytecode_land(file, otherwise);
    return done;
}

static void push_binary(Jvm *jvm, const Instruction *instruction) {
    static const uint8_t opcodes[OP_COUNT] = {
        [OP_ADD] = JVM_IADD,  [OP_SUB] = JVM_ISUB,  [OP_MUL] = JVM_IMUL, [OP_UDIV] = JVM_IDIV,  [OP_SDIV] = JVM_IDIV,
        [OP_UREM] = JVM_IREM, [OP_SREM] = JVM_IREM, [OP_SHL] = JVM_ISHL, [OP_LSHR] = JVM_IUSHR, [OP_ASHR] = JVM_ISHR,
        [OP_AND] = JVM_IAND,  [OP_OR] = JVM_IOR,    [OP_XOR] = JVM_IXOR, [OP_FADD] = JVM_IADD,  [OP_FSUB] = JVM_ISUB,
        [OP_FMUL] = JVM_IMUL, [OP_FDIV] = JVM_IDIV};
    static const char *const unsigned_divisions[2][2] = {
        {"java/lang/Integer.divideUnsigned:(II)I", "java/lang/Integer.remainderUnsigned:(II)I"},
        {"java/lang/Long.divideUnsigned:(JJ)J", "java/lang/Long.remainderUnsigned:(JJ)J"}};
    const Type *type = instruction->value.type;
    Op op = instruction->op;
    JvmKind kind = jvm_kind(type);
    bool divides_signed = op == OP_SDIV || op == OP_SREM;
    (divides_signed || op == OP_ASHR ? push_signed : jvm_push)(jvm, instruction_operand(instruction, 0));
    (divides_signed ? push_signed : jvm_push)(jvm, instruction_operand(instruction, 1));
    if (op >= OP_SHL && op <= OP_ASHR && kind == JVM_LONG)
        bytecode_op(&jvm->file, JVM_L2I);
    if ((op == OP_UDIV || op == OP_UREM) && !is_narrow(type))
        bytecode_member(&jvm->file, JVM_INVOKESTATIC, unsigned_divisions[kind][op == OP_UREM]);
    else
        bytecode_op(&jvm->file, opcodes[op] + kind);
    if (op <= OP_ASHR && op != OP_LSHR)
        keep_own_bits(&jvm->file, type);
}

static void reinterpret(ClassFile *file, JvmKind from) {
    static const char *const members[] = {
        "java/lang/Float.intBitsToFloat:(I)F", "java/lang/Double.longBitsToDouble:(J)D",
        "java/lang/Float.floatToRawIntBits:(F)I", "java/lang/Double.doubleToRawLongBits:(D)J"};
    bytecode_member(file, JVM_INVOKESTATIC, members[from]);
}

static void convert(ClassFile *file, JvmKind from, JvmKind to) {
    if (from != to)
        bytecode_op(file, JVM_I2L + 3 * from + to - (to > from));
}

/* Halves a number that a long would take for negative, keeping its last bit so that it rounds in the same way. */
static void push_unsigned_as_float(Jvm *jvm, const Value *value, JvmKind to) {
    ClassFile *file = &jvm->file;
    jvm_push(jvm, value);
    if (jvm_kind(value->type) == JVM_INT) {
        widen_unsigned(file);
        convert(file, JVM_LONG, to);
        return;
    }
    bytecode_number(file, JVM_LONG, UINT64_MAX);
    bytecode_op(file, JVM_LCMP);
    size_t is_small = bytecode_jump(file, JVM_IFGT);
    jvm_push(jvm, value);
    bytecode_int(file, 1);
    bytecode_op(file, JVM_IUSHR + JVM_LONG);
    jvm_push(jvm, value);
    apply_number(file, JVM_IAND, JVM_LONG, 1);
    bytecode_op(file, JVM_IOR + JVM_LONG);
    convert(file, JVM_LONG, to);
    apply_number(file, JVM_IMUL, to, (uint64_t)1 << (to == JVM_FLOAT ? 30 : 62)); /* 2.0 */
    size_t done = or_else(file, is_small);
    jvm_push(jvm, value);
    convert(file, JVM_LONG, to);
    bytecode_land(file, done);
}

/* Java's conversion saturates, so a number from 2^63 on is converted after subtracting that. */
static void push_float_as_unsigned(Jvm *jvm, const Value *value, JvmKind to) {
    ClassFile *file = &jvm->file;
    JvmKind from = jvm_kind(value->type);
    uint64_t limit = from == JVM_FLOAT ? 0x5f000000 : 0x43e0000000000000;
    jvm_push(jvm, value);
    bytecode_number(file, from, limit);
    bytecode_op(file, from == JVM_FLOAT ? JVM_FCMPL : JVM_DCMPL);
    size_t is_small = bytecode_jump(file, JVM_IFLT);
    jvm_push(jvm, value);
    apply_number(file, JVM_ISUB, from, limit);
    convert(file, from, JVM_LONG);
    apply_number(file, JVM_IXOR, JVM_LONG, (uint64_t)1 << 63);
    size_t done = or_else(file, is_small);
    jvm_push(jvm, value);
    convert(file, from, JVM_LONG);
    bytecode_land(file, done);
    convert(file, JVM_LONG, to);
}

static void push_cast(Jvm *jvm, const Instruction *cast) {
    const Value *value = instruction_operand(cast, 0);
    JvmKind from = jvm_kind(value->type), to = jvm_kind(cast->value.type);
    if (cast->op == OP_UITOFP || cast->op == OP_FPTOUI) {
        (cast->op == OP_UITOFP ? push_unsigned_as_float : push_float_as_unsigned)(jvm, value, to);
        return;
    }
    (cast->op == OP_SEXT ? push_signed : jvm_push)(jvm, value);
    if (cast->op == OP_BITCAST)
        reinterpret(&jvm->file, from);
    else if (cast->op == OP_ZEXT && value->type->bits == 32)
        widen_unsigned(&jvm->file);
    else
        convert(&jvm->file, from, to);
    if (cast->op != OP_ZEXT)
        keep_own_bits(&jvm->file, cast->value.type);
}

/* A pointer takes the 8 bytes that the wide layout gives it. */
static void access_memory(Jvm *jvm, const Instruction *access) {
    ClassFile *file = &jvm->file;
    bool stores = access->op == OP_STORE;
    const Type *type = stores ? instruction_operand(access, 0)->type : access->value.type;
    bool is_pointer = type->kind == TYPE_POINTER;
    jvm_push(jvm, VECTOR_LAST(access->operands));
    if (stores)
        jvm_push(jvm, instruction_operand(access, 0));
    if (stores && type_is_float(type))
        reinterpret(file, jvm_kind(type));
    if (stores && is_pointer)
        bytecode_op(file, JVM_I2L);
    bytecode_member(file, JVM_INVOKESTATIC, jvm_access_member(file->arena, is_pointer ? 64 : type->bits, stores));
    if (!stores && type_is_float(type))
        reinterpret(file, type->bits == 64 ? JVM_LONG : JVM_INT);
    if (!stores && is_pointer)
        bytecode_op(file, JVM_L2I);
}

static void push_choice(Jvm *jvm, const Instruction *instruction) {
    bool selects = instruction->op == OP_SELECT;
    size_t otherwise = selects ? jvm_jump_unless(jvm, instruction_operand(instruction, 0), instruction)
                               : jump_unless_compare(jvm, instruction);
    jvm_push(jvm, selects ? instruction_operand(instruction, 1)
                          : constant_bits(jvm->lowered.module, instruction->value.type, 1));
    size_t done = or_else(&jvm->file, otherwise);
    jvm_push(jvm, selects ? instruction_operand(instruction, 2)
                          : constant_bits(jvm->lowered.module, instruction->value.type, 0));
    bytecode_land(&jvm->file, done);
}

void jvm_operation(Jvm *jvm, const Instruction *instruction) {
    switch (instruction->op) {
    case OP_ICMP:
    case OP_FCMP:
    case OP_SELECT: push_choice(jvm, instruction); break;
    case OP_LOAD:
    case OP_STORE: access_memory(jvm, instruction); break;
    case OP_FNEG:
        jvm_push(jvm, instruction_operand(instruction, 0));
        bytecode_op(&jvm->file, JVM_INEG + jvm_kind(instruction->value.type));
        break;
    case OP_GETELEMENTPTR:
        jvm_push(jvm, instruction_operand(instruction, 0));
        jvm_push(jvm, instruction_operand(instruction, 1));
        bytecode_op(&jvm->file, JVM_L2I);
        bytecode_op(&jvm->file, JVM_IADD);
        break;
    case OP_CALL:
        for (uint32_t i = 1; i < instruction->operands.count; i++)
            jvm_push(jvm, instruction_operand(instruction, i));
        bytecode_member(&jvm->file, JVM_INVOKESTATIC, jvm->members[instruction_callee(instruction)->value.id]);
        break;
    default: (op_table[instruction->op].class == CLASS_CAST ? push_cast : push_binary)(jvm, instruction);
    }
}
