#include "campaign/reduce/prototype.h"

static Instructions find_users(const Function *target) {
    const Module *module = target->module;
    Instructions users = {0};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        FOR_BLOCKS (block, function) {
            FOR_INSTRUCTIONS (user, block) {
                bool uses = false;
                for (uint32_t j = 0; j < user->operands.count; j++)
                    uses |= user->operands.items[j] == &target->value;
                if (uses)
                    VECTOR_PUSH(module->arena, users, user);
            }
        }
    }
    return users;
}

bool prototype_is_used(const Function *function) {
    Instructions users = find_users(function);
    for (uint32_t i = 0; i < users.count; i++)
        if (users.items[i]->block->function != function)
            return true;
    return false;
}

bool prototype_can_change(const Function *function) {
    if (!function->first || function->signature->variadic || span_is(function->value.name, "main"))
        return false;
    Instructions users = find_users(function);
    for (uint32_t i = 0; i < users.count; i++) {
        const Instruction *call = users.items[i];
        if (instruction_callee(call) != function || call->opaque || call->access_type != function->signature ||
            call->operands.count != function->arguments.count + 1)
            return false;
    }
    return true;
}

void prototype_update(Function *function, Type *result) {
    Module *module = function->module;
    uint32_t count = function->arguments.count;
    Type **parameters = ARENA_ARRAY(module->arena, Type *, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = function->arguments.items[i]->type;
    function->signature = type_function(&module->types, result, parameters, count);
    if (function->value.type->element)
        function->value.type =
            type_intern(&module->types, (Type){.kind = TYPE_POINTER, .element = function->signature});
    function->spelling = NULL;
    function->edited = true;
}

static void update_call(Instruction *call, const Function *callee) {
    call->argument_count = callee->arguments.count;
    call->access_type = callee->signature;
    instruction_changed(call);
}

Value *prototype_add_argument(Function *function, Value *passed) {
    Arena *arena = function->module->arena;
    Value *argument = ARENA_NEW(arena, Value);
    *argument = (Value){.kind = VALUE_ARGUMENT, .id = function->value_count++, .type = passed->type};
    argument->name = SPAN("arg");
    VECTOR_PUSH(arena, function->arguments, argument);
    prototype_update(function, function->signature->element);
    Instructions calls = find_users(function);
    for (uint32_t i = 0; i < calls.count; i++) {
        VECTOR_PUSH(arena, calls.items[i]->operands, passed);
        update_call(calls.items[i], function);
    }
    return argument;
}

static void remove_at(Values *values, uint32_t index) {
    values->count--;
    memmove(values->items + index, values->items + index + 1, (values->count - index) * sizeof(Value *));
}

void prototype_remove_argument(Function *function, uint32_t index) {
    remove_at(&function->arguments, index);
    prototype_update(function, function->signature->element);
    Instructions calls = find_users(function);
    for (uint32_t i = 0; i < calls.count; i++) {
        remove_at(&calls.items[i]->operands, index + 1);
        update_call(calls.items[i], function);
    }
}

Value *prototype_passed(const Function *function, uint32_t index) {
    Instructions calls = find_users(function);
    for (uint32_t i = 0; i < calls.count; i++)
        if (!value_is_local(instruction_operand(calls.items[i], index + 1)))
            return instruction_operand(calls.items[i], index + 1);
    return NULL;
}
