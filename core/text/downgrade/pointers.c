/* Giving each pointer a pointee, and casting where a use wants another. */
#include "core/ir/builder.h"
#include "core/text/downgrade/downgrader.h"

static Type *pointer_like(Downgrader *downgrader, Type *pointee, Type *model) {
    TypeTable *types = &downgrader->module->types;
    Type shape = {.kind = TYPE_POINTER, .element = pointee, .address_space = type_scalar(model)->address_space};
    return type_shaped_like(types, type_intern(types, shape), model);
}

/* The type with every pointer in it pointing to i8. A named type is changed in place. */
static Type *lower(Downgrader *downgrader, Type *type) {
    TypeTable *types = &downgrader->module->types;
    if (type->kind == TYPE_POINTER)
        return pointer_like(downgrader, type_int(types, 8), type);
    if (downgrader->dialect == DIALECT_LEGACY && (type->kind == TYPE_BFLOAT || type->scalable))
        downgrade_refuse(downgrader, NULL, "%s", type->scalable ? "a scalable vector" : "bfloat");
    if (span_starts_with(type->name, "target("))
        downgrade_refuse(downgrader, NULL, "the type %.*s", SPAN_ARGS(type->name));
    if (!type->element && !type->fields)
        return type;
    Span key = {(const char *)&type, sizeof type};
    Type *known = map_get(&downgrader->lowered, key), shape = *type;
    if (known)
        return known;
    void **slot = map_slot(&downgrader->scratch, &downgrader->lowered, key = arena_copy(&downgrader->scratch, key));
    *slot = type;
    shape.element = type->element ? lower(downgrader, type->element) : NULL;
    shape.fields = type->fields ? ARENA_ARRAY(types->arena, Type *, type->count) : NULL;
    for (uint64_t i = 0; shape.fields && i < type->count; i++)
        shape.fields[i] = lower(downgrader, type->fields[i]);
    if (type->name.length)
        *type = shape;
    return *map_slot(&downgrader->scratch, &downgrader->lowered, key) =
               type->name.length ? type : type_intern(types, shape);
}

static Type *element_pointer_type(Downgrader *downgrader, const Instruction *address) {
    Type *member = address->access_type;
    for (uint32_t i = 2; member && i < address->operands.count; i++) {
        const Value *index = instruction_operand(address, i);
        Wide field = 0;
        value_as_int(index->kind == CONSTANT_AGGREGATE && index->type->count ? as_constant(index)->elements[0] : index,
                     &field);
        member = type_member(member, (uint64_t)field);
    }
    return member ? pointer_like(downgrader, member, address->value.type) : address->value.type;
}

static void lower_result(Downgrader *downgrader, Instruction *instruction) {
    instruction->value.type = lower(downgrader, instruction->value.type);
    if (instruction->access_type)
        instruction->access_type = lower(downgrader, instruction->access_type);
    if (instruction->op == OP_ALLOCA)
        instruction->value.type = pointer_like(downgrader, instruction->access_type, instruction->value.type);
    if (instruction->op == OP_GETELEMENTPTR)
        instruction->value.type = element_pointer_type(downgrader, instruction);
}

/* Pointers that meet in a phi or a select form a web, which takes one type. */
typedef struct {
    uint32_t parent; /* the id of another member, plus 1; 0 in the root */
    Type *made, *wanted;
} Web;

static bool merges(const Instruction *instruction) {
    return instruction->op == OP_PHI || instruction->op == OP_SELECT || instruction->op == OP_FREEZE;
}

static bool is_free_pointer(const Value *value) {
    const Instruction *instruction = as_instruction(value);
    return value->type->kind == TYPE_POINTER &&
           (instruction ? merges(instruction) || instruction->op == OP_LOAD || instruction->op == OP_INTTOPTR
                        : value->kind == VALUE_ARGUMENT);
}

static Web *web_of(Web *webs, const Value *value) {
    uint32_t id = value->id;
    for (; webs[id].parent; id = webs[id].parent - 1)
        if (webs[webs[id].parent - 1].parent)
            webs[id].parent = webs[webs[id].parent - 1].parent;
    return &webs[id];
}

static void join_webs(Web *webs, const Instruction *merge) {
    for (uint32_t i = 0; i < merge->operands.count; i++) {
        const Value *operand = instruction_operand(merge, i);
        Web *root = web_of(webs, &merge->value), *other = is_free_pointer(operand) ? web_of(webs, operand) : root;
        if (other != root)
            other->parent = (uint32_t)(root - webs) + 1;
    }
}

/* The type that an instruction needs of its address; NULL if it takes none. */
static Type *address_wanted(Downgrader *downgrader, const Instruction *user, uint32_t *index) {
    *index = user->op == OP_STORE;
    Type *pointee = user->op == OP_LOAD            ? user->value.type
                    : user->op == OP_STORE         ? instruction_operand(user, 0)->type
                    : user->op == OP_GETELEMENTPTR ? user->access_type
                                                   : NULL;
    if (pointee && user->op == OP_STORE && pointee->kind != TYPE_POINTER)
        pointee = lower(downgrader, pointee);
    return pointee ? pointer_like(downgrader, pointee, instruction_operand(user, *index)->type) : NULL;
}

static void note_types(Downgrader *downgrader, Web *webs, const Instruction *user) {
    uint32_t index;
    Type *wanted = address_wanted(downgrader, user, &index);
    if (wanted && is_free_pointer(instruction_operand(user, index))) {
        Web *web = web_of(webs, instruction_operand(user, index));
        web->wanted = web->wanted ? web->wanted : pointer_like(downgrader, lower(downgrader, wanted->element), wanted);
    }
    for (uint32_t i = 0; merges(user) && is_free_pointer(&user->value) && i < user->operands.count; i++) {
        const Value *operand = instruction_operand(user, i);
        const Instruction *source = as_instruction(operand);
        Web *web = web_of(webs, &user->value);
        if (!web->made &&
            (as_global(operand) || (source && (source->op == OP_ALLOCA || source->op == OP_GETELEMENTPTR))))
            web->made = operand->type;
    }
}

static void settle(Web *webs, Value *value) {
    const Web *web = is_free_pointer(value) ? web_of(webs, value) : NULL;
    if (web && (web->made || web->wanted))
        value->type = web->made ? web->made : web->wanted;
}

static void choose_types(Downgrader *downgrader, Function *function) {
    Web *webs = ARENA_ARRAY(&downgrader->scratch, Web, function->value_count);
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block) {
            lower_result(downgrader, instruction);
            if (merges(instruction) && is_free_pointer(&instruction->value))
                join_webs(webs, instruction);
        }
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            note_types(downgrader, webs, instruction);
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            settle(webs, &instruction->value);
    Type signature = *lower(downgrader, function->signature);
    signature.fields = ARENA_ARRAY(&downgrader->scratch, Type *, signature.count);
    for (uint32_t i = 0; i < function->arguments.count; i++) {
        Value *argument = function->arguments.items[i];
        argument->type = lower(downgrader, argument->type);
        settle(webs, argument);
        signature.fields[i] = argument->type;
    }
    function->signature = type_intern(&downgrader->module->types, signature);
    function->value.type = pointer_like(downgrader, function->signature, function->value.type);
}

static Value *cast_constant(Module *module, Value *value, Type *type) {
    if (value->type == type)
        return value;
    if (value->kind >= CONSTANT_ZERO && value->kind <= CONSTANT_POISON)
        return &constant_new(module, value->kind, type)->value;
    if (value->kind == CONSTANT_ASM) {
        Value *retyped = &constant_new(module, CONSTANT_ASM, type)->value;
        retyped->name = value->name;
        return retyped;
    }
    return constant_expression(module, instruction_new(module, NULL, OP_BITCAST, type, &value, 1));
}

static void fit_operands(Downgrader *downgrader, Instruction *user);
static Value *lower_constant_to(Downgrader *downgrader, Value *value, Type *type);

static Value *lower_aggregate(Downgrader *downgrader, Constant *aggregate, Type *type) {
    Value **elements = ARENA_ARRAY(&downgrader->scratch, Value *, type->count);
    bool same = type == aggregate->value.type && !span_find(aggregate->value.name, "splat");
    for (uint64_t i = 0; i < type->count; i++) {
        elements[i] = lower_constant_to(downgrader, aggregate->elements[i], type_member(type, i));
        same &= elements[i] == aggregate->elements[i];
    }
    return same ? &aggregate->value : constant_aggregate(downgrader->module, type, elements);
}

static Value *lower_expression(Downgrader *downgrader, const Instruction *old) {
    Instruction *copy =
        instruction_new(downgrader->module, NULL, old->op, old->value.type, old->operands.items, old->operands.count);
    copy->flags = old->flags & (old->op == OP_GETELEMENTPTR ? FLAG_INBOUNDS
                                : old->op == OP_TRUNC       ? 0
                                                            : FLAGS_WRAP | FLAG_EXACT);
    if (old->op == OP_PTRTOADDR)
        downgrade_refuse(downgrader, NULL, "ptrtoaddr");
    copy->predicate = old->predicate;
    copy->access_type = old->access_type;
    lower_result(downgrader, copy);
    fit_operands(downgrader, copy);
    return constant_expression(downgrader->module, copy);
}

static Value *lower_constant(Downgrader *downgrader, Value *value) {
    Constant *constant = as_constant(value);
    if (!constant || value->kind == CONSTANT_ASM)
        return value;
    Type *type = lower(downgrader, value->type);
    switch (value->kind) {
    case CONSTANT_AGGREGATE: return lower_aggregate(downgrader, constant, type);
    case CONSTANT_EXPRESSION: return lower_expression(downgrader, constant->expression);
    case CONSTANT_BLOCK_ADDRESS: return constant_block_address(constant->block);
    case CONSTANT_POISON: return constant_poison(downgrader->module, type);
    case CONSTANT_TEXT:
        if (type != value->type || span_find(value->name, "(") || span_find(value->name, "@"))
            downgrade_refuse(downgrader, NULL, "the constant %.*s", SPAN_ARGS(value->name));
        return value;
    default: return cast_constant(downgrader->module, value, type);
    }
}

static Value *lower_constant_to(Downgrader *downgrader, Value *value, Type *type) {
    return cast_constant(downgrader->module, lower_constant(downgrader, value), type);
}

/* The instruction before which a cast for this operand can stand. */
static Instruction *place_for_cast(Downgrader *downgrader, Instruction *user, uint32_t index) {
    Edge *edge = user->op == OP_PHI ? user->block->predecessors.items[index] : NULL;
    Instruction *place = edge ? edge->from->last : user;
    if (edge && instruction_operand(user, index) == &place->value)
        return edge_split(edge, SPAN("cast"))->last;
    if (instruction_is_pad(place))
        downgrade_refuse(downgrader, user->block->function, "a pointer that would need a cast in a funclet pad");
    return place;
}

static void fit(Downgrader *downgrader, Instruction *user, uint32_t index, Type *type) {
    Value **operand = &user->operands.items[index];
    if ((*operand)->type == type)
        return;
    if (value_is_local(*operand)) {
        Builder builder = builder_before(place_for_cast(downgrader, user, index));
        *operand = named(build_unary(&builder, OP_BITCAST, *operand, type), "cast");
    } else {
        *operand = cast_constant(downgrader->module, *operand, type);
    }
}

static void fit_call(Downgrader *downgrader, Instruction *call) {
    const Function *callee = instruction_callee(call);
    if (callee && (!call->access_type || lower(downgrader, callee->signature) == call->access_type))
        call->access_type = callee->signature;
    fit(downgrader, call, 0, pointer_like(downgrader, call->access_type, instruction_operand(call, 0)->type));
    for (uint32_t i = 0; i < call->access_type->count && i < call->argument_count; i++)
        fit(downgrader, call, i + 1, call->access_type->fields[i]);
}

static void fit_operands(Downgrader *downgrader, Instruction *user) {
    Value **operands = user->operands.items;
    for (uint32_t i = 0; i < user->operands.count; i++)
        operands[i] = lower_constant(downgrader, operands[i]);
    uint32_t index;
    Type *address = address_wanted(downgrader, user, &index);
    if (address) {
        fit(downgrader, user, index, address);
    } else if (instruction_is_call(user)) {
        fit_call(downgrader, user);
    } else if (user->op == OP_ICMP) {
        bool by_second = !value_is_local(operands[0]) && value_is_local(operands[1]);
        fit(downgrader, user, !by_second, operands[by_second]->type);
    } else if (op_table[user->op].class != CLASS_CAST) {
        for (uint32_t i = user->op == OP_SELECT; i < user->operands.count; i++)
            fit(downgrader, user, i, merges(user) ? user->value.type : lower(downgrader, operands[i]->type));
    }
}

static void fit_function(Downgrader *downgrader, Function *function) {
    if (function->personality)
        function->personality =
            lower_constant_to(downgrader, function->personality, lower(downgrader, function->personality->type));
    uint32_t count = function->value_count;
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            if (instruction->value.id < count)
                fit_operands(downgrader, instruction);
}

void downgrade_pointers(Downgrader *downgrader) {
    Module *module = downgrader->module;
    for (uint32_t i = 0; i < module->globals.count; i++) {
        Global *global = module->globals.items[i];
        global->content_type = lower(downgrader, global->content_type);
        global->value.type = pointer_like(downgrader, global->content_type, global->value.type);
    }
    for (uint32_t i = 0; i < module->functions.count; i++)
        choose_types(downgrader, module->functions.items[i]);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        Global *global = module->globals.items[i];
        if (global->initializer && !global->removed)
            global->initializer = lower_constant_to(downgrader, global->initializer, global->content_type);
    }
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i]->removed)
            fit_function(downgrader, module->functions.items[i]);
}
