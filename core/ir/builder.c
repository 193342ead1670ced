#include "core/ir/builder.h"

#include <assert.h>

static TypeTable *types_of(const Builder *builder) { return &builder_module(builder)->types; }

Instruction *build(Builder *builder, Op op, Type *type, Value *const *operands, uint32_t count) {
    Function *function = builder->block->function;
    if (!type)
        type = type_plain(types_of(builder), TYPE_VOID);
    Instruction *instruction = instruction_new(function->module, function, op, type, operands, count);
    instruction_insert(instruction, builder->block, builder->before);
    return instruction;
}

Value *build_binary(Builder *builder, Op op, Value *left, Value *right) {
    return &build(builder, op, left->type, (Value *[]){left, right}, 2)->value;
}

Value *build_compare(Builder *builder, Predicate predicate, Value *left, Value *right) {
    TypeTable *types = types_of(builder);
    Type *type = type_shaped_like(types, type_int(types, 1), left->type);
    Instruction *compare = build(builder, predicate >= ICMP_EQ ? OP_ICMP : OP_FCMP, type, (Value *[]){left, right}, 2);
    compare->predicate = predicate;
    return &compare->value;
}

Value *build_binary_int(Builder *builder, Op op, Value *left, int64_t right) {
    return build_binary(builder, op, left, constant_int(builder_module(builder), left->type, right));
}

Value *build_compare_int(Builder *builder, Predicate predicate, Value *left, int64_t right) {
    return build_compare(builder, predicate, left, constant_int(builder_module(builder), left->type, right));
}

Value *build_unary(Builder *builder, Op op, Value *value, Type *type) {
    return &build(builder, op, type, &value, 1)->value;
}

Value *build_resize(Builder *builder, Value *value, Type *type, bool is_signed) {
    uint32_t from = type_scalar(value->type)->bits, to = type_scalar(type)->bits;
    if (from == to)
        return value;
    return build_unary(builder, to < from ? OP_TRUNC : is_signed ? OP_SEXT : OP_ZEXT, value, type);
}

Value *build_select(Builder *builder, Value *condition, Value *when_true, Value *when_false) {
    return &build(builder, OP_SELECT, when_true->type, (Value *[]){condition, when_true, when_false}, 3)->value;
}

static Value *index_constant(const Builder *builder, uint32_t index) {
    return constant_int(builder_module(builder), type_int(types_of(builder), 32), index);
}

Value *build_extract(Builder *builder, Value *whole, uint32_t index) {
    Op op = whole->type->kind == TYPE_VECTOR ? OP_EXTRACTELEMENT : OP_EXTRACTVALUE;
    Value *operands[] = {whole, index_constant(builder, index)};
    return &build(builder, op, type_member(whole->type, index), operands, 2)->value;
}

Value *build_insert(Builder *builder, Value *whole, Value *member, uint32_t index) {
    Op op = whole->type->kind == TYPE_VECTOR ? OP_INSERTELEMENT : OP_INSERTVALUE;
    return &build(builder, op, whole->type, (Value *[]){whole, member, index_constant(builder, index)}, 3)->value;
}

Value *build_alloca(Builder *builder, Type *type, uint32_t alignment) {
    Instruction *slot = build(builder, OP_ALLOCA, type_plain(types_of(builder), TYPE_POINTER), NULL, 0);
    slot->access_type = type;
    slot->alignment = alignment;
    return &slot->value;
}

Value *build_element_pointer(Builder *builder, Type *element, Value *pointer, Value *index) {
    Instruction *address = build(builder, OP_GETELEMENTPTR, pointer->type, (Value *[]){pointer, index}, 2);
    address->access_type = element;
    return &address->value;
}

Value *build_load(Builder *builder, Type *type, Value *pointer, uint32_t alignment) {
    Instruction *load = build(builder, OP_LOAD, type, &pointer, 1);
    load->alignment = alignment;
    return &load->value;
}

Instruction *build_store(Builder *builder, Value *value, Value *pointer, uint32_t alignment) {
    Instruction *store = build(builder, OP_STORE, NULL, (Value *[]){value, pointer}, 2);
    store->alignment = alignment;
    return store;
}

Instruction *build_call_to(Builder *builder, Op op, Type *signature, Value *callee, Value *const *arguments) {
    uint32_t count = (uint32_t)signature->count;
    Instruction *call = build(builder, op, signature->element, NULL, count + 1);
    call->access_type = signature;
    call->argument_count = count;
    call->operands.items[0] = callee;
    for (uint32_t i = 0; i < count; i++)
        call->operands.items[i + 1] = arguments[i];
    return call;
}

Value *build_call(Builder *builder, Function *callee, Value *const *arguments) {
    return &build_call_to(builder, OP_CALL, callee->signature, &callee->value, arguments)->value;
}

Value *declare_intrinsic(Module *module, Intrinsic intrinsic, Type *signature) {
    Buffer name = {0};
    intrinsic_write_name(&name, intrinsic, signature);
    Value *callee = module_declare(module, buffer_span(&name), signature);
    buffer_free(&name);
    return callee;
}

Value *build_intrinsic(Builder *builder, Intrinsic intrinsic, Type *result, Value *const *arguments, uint32_t count) {
    Module *module = builder_module(builder);
    Type *parameters[INTRINSIC_MOST_PARAMETERS];
    assert(count <= INTRINSIC_MOST_PARAMETERS);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = arguments[i]->type;
    if (!result)
        result = type_plain(&module->types, TYPE_VOID);
    Type *signature = type_function(&module->types, result, parameters, count);
    Value *callee = declare_intrinsic(module, intrinsic, signature);
    return &build_call_to(builder, OP_CALL, signature, callee, arguments)->value;
}

Instruction *build_branch(Builder *builder, Value *condition, Block *when_true, Block *when_false) {
    Instruction *branch = build(builder, OP_BR, NULL, &condition, 1);
    edge_add(branch, when_true);
    edge_add(branch, when_false);
    return branch;
}

Instruction *build_switch(Builder *builder, Value *selector, Block *otherwise) {
    Instruction *dispatch = build(builder, OP_SWITCH, NULL, &selector, 1);
    edge_add(dispatch, otherwise);
    return dispatch;
}

Instruction *build_return(Builder *builder, Value *value) {
    return build(builder, OP_RET, NULL, &value, value != NULL);
}
