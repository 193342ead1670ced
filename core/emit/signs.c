#include "core/emit/signs.h"

#include "core/ir/builder.h"

typedef enum {
    SIGN_UNSIGNED,
    SIGN_SIGNED,
    SIGN_SHARED, /* of a result, that of its web; of an operand, that of the instruction's */
    SIGN_ANY,
} Sign;

/* Values that must have one sign form a web. */
typedef struct {
    uint32_t parent;
    int32_t votes; /* for signed, less those against */
    bool has_signed_neighbour;
} Web;

static Sign sign_if(bool is_signed) { return is_signed ? SIGN_SIGNED : SIGN_UNSIGNED; }

static bool has_sign(const Value *value) {
    const Type *scalar = type_scalar(value->type);
    return type_is_int(scalar) && scalar->bits > 1;
}

static Sign result_sign(const Value *value) {
    const Instruction *instruction = as_instruction(value);
    switch (instruction ? instruction->op : OP_PHI) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return sign_if(instruction->flags & FLAG_NSW);
    case OP_SDIV:
    case OP_SREM:
    case OP_ASHR:
    case OP_FPTOSI: return SIGN_SIGNED;
    case OP_PHI:
    case OP_SELECT:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_ICMP: /* whose web is that of its operands */
    case OP_INSERTVALUE:
    case OP_EXTRACTELEMENT: return SIGN_SHARED;
    default: return SIGN_UNSIGNED;
    }
}

static Sign operand_sign(const Instruction *user, uint32_t index) {
    switch (user->op) {
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return index && user->value.type->kind != TYPE_VECTOR ? SIGN_ANY : result_sign(&user->value);
    case OP_EXTRACTELEMENT: return index ? SIGN_ANY : SIGN_SHARED;
    case OP_ICMP: return user->predicate <= ICMP_NE ? SIGN_SHARED : sign_if(predicate_is_signed(user->predicate));
    case OP_SEXT:
    case OP_SITOFP: return SIGN_SIGNED;
    case OP_ZEXT: return SIGN_UNSIGNED;
    case OP_STORE: return index ? SIGN_ANY : SIGN_UNSIGNED;
    case OP_TRUNC:
    case OP_LOAD:
    case OP_GETELEMENTPTR:
    case OP_CALL: return SIGN_ANY;
    default: return result_sign(&user->value);
    }
}

static Web *web_of(Web *webs, const Value *value) {
    uint32_t id = value->id;
    while (webs[id].parent != id)
        id = webs[id].parent = webs[webs[id].parent].parent;
    return &webs[id];
}

static void vote(Web *web, Sign sign) {
    web->votes += sign == SIGN_SIGNED ? 1 : -1;
    web->has_signed_neighbour |= sign == SIGN_SIGNED;
}

static void join(Web *web, Web *other) {
    if (web == other)
        return;
    web->votes += other->votes;
    web->has_signed_neighbour |= other->has_signed_neighbour;
    other->parent = web->parent;
}

static void weigh_use(Web *webs, const Instruction *user, uint32_t index) {
    const Value *operand = instruction_operand(user, index);
    if (!value_is_local(operand) || !has_sign(operand))
        return;
    Sign has = result_sign(operand), wanted = operand_sign(user, index);
    if (has == SIGN_SHARED && wanted == SIGN_SHARED)
        join(web_of(webs, operand), web_of(webs, &user->value));
    else if (wanted == SIGN_SHARED)
        vote(web_of(webs, &user->value), has);
    else if (has == SIGN_SHARED && wanted != SIGN_ANY)
        vote(web_of(webs, operand), wanted);
}

static bool is_signed(Web *webs, const Value *value, Sign sign) {
    const Web *web = web_of(webs, value);
    return sign == SIGN_SHARED ? web->has_signed_neighbour && web->votes >= 0 : sign == SIGN_SIGNED;
}

static Type *with_sign(Module *module, Type *type, bool is_signed) {
    Type scalar = *type_scalar(type);
    if (scalar.is_signed == is_signed)
        return type;
    scalar.is_signed = is_signed;
    return type_shaped_like(&module->types, type_intern(&module->types, scalar), type);
}

static void give_sign(Module *module, Web *webs, Value *value) {
    if (has_sign(value))
        value->type = with_sign(module, value->type, is_signed(webs, value, result_sign(value)));
}

static Web *choose_signs(Module *module, Function *function) {
    Web *webs = ARENA_ARRAY(module->arena, Web, function->value_count);
    for (uint32_t id = 0; id < function->value_count; id++)
        webs[id].parent = id;
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (user, block)
            for (uint32_t i = 0; i < user->operands.count; i++)
                weigh_use(webs, user, i);
    for (uint32_t i = 0; i < function->arguments.count; i++)
        give_sign(module, webs, function->arguments.items[i]);
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block)
            give_sign(module, webs, &each->value);
    return webs;
}

static void convert_operand(Module *module, Web *webs, Instruction *user, uint32_t index) {
    Value *operand = instruction_operand(user, index);
    Sign sign = operand_sign(user, index);
    if (!has_sign(operand) || (sign == SIGN_ANY && user->op != OP_CALL))
        return;
    Type *type = user->op == OP_CALL ? instruction_callee(user)->arguments.items[index - 1]->type
                                     : with_sign(module, operand->type, is_signed(webs, &user->value, sign));
    if (type == operand->type)
        return;
    Builder builder = builder_before(user->op == OP_PHI ? user->block->predecessors.items[index]->from->last : user);
    Value *converted = as_constant(operand) ? constant_bits(module, type, as_constant(operand)->bits)
                                            : build_unary(&builder, OP_BITCAST, operand, type);
    converted->name = operand->name;
    instruction_set_operand(user, index, converted);
}

void signs_assign(Module *module) {
    Web **webs = ARENA_ARRAY(module->arena, Web *, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++)
        webs[i] = choose_signs(module, module->functions.items[i]);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        uint32_t first_conversion = module->functions.items[i]->value_count;
        FOR_BLOCKS (block, module->functions.items[i])
            FOR_INSTRUCTIONS (user, block)
                for (uint32_t k = 0; user->value.id < first_conversion && k < user->operands.count; k++)
                    convert_operand(module, webs[i], user, k);
    }
}
