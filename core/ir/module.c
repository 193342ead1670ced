/* Modules, and the functions and globals in them. */
#include "core/ir/ir.h"

Module *module_new(Arena *arena) {
    Module *module = ARENA_NEW(arena, Module);
    module->arena = module->types.arena = arena;
    return module;
}

Span module_unused_name(Module *module, Span stem) {
    Span name = stem;
    for (size_t number = module->symbols.count; module_find(module, name); number++)
        name = span_of(arena_printf(module->arena, "%.*s.%zu", SPAN_ARGS(stem), number));
    return name;
}

static void add_symbol(Module *module, Value *symbol, ValueKind kind, uint32_t id, Span name, Type *pointee) {
    Type pointer = {.kind = TYPE_POINTER, .element = module->dialect == DIALECT_PTR ? NULL : pointee};
    *symbol = (Value){.kind = kind, .id = id, .type = type_intern(&module->types, pointer), .name = name};
    *map_slot(module->arena, &module->symbols, name) = symbol;
}

Function *module_add_function(Module *module, Span name, Type *signature) {
    Function *function = ARENA_NEW(module->arena, Function);
    add_symbol(module, &function->value, VALUE_FUNCTION, module->functions.count, name, signature);
    function->signature = signature;
    function->module = module;
    function->intrinsic = intrinsic_named(name);
    for (uint64_t i = 0; i < signature->count; i++) {
        Value *argument = ARENA_NEW(module->arena, Value);
        *argument = (Value){.kind = VALUE_ARGUMENT, .id = function->value_count++, .type = signature->fields[i]};
        VECTOR_PUSH(module->arena, function->arguments, argument);
    }
    VECTOR_PUSH(module->arena, module->functions, function);
    return function;
}

Value *module_declare(Module *module, Span name, Type *signature) {
    Value *known = module_find(module, name);
    return known ? known : &module_add_function(module, arena_copy(module->arena, name), signature)->value;
}

Global *module_add_global(Module *module, Span name, Type *content_type, Value *initializer) {
    Global *global = ARENA_NEW(module->arena, Global);
    add_symbol(module, &global->value, VALUE_GLOBAL, module->globals.count, name, content_type);
    global->content_type = content_type;
    global->initializer = initializer;
    VECTOR_PUSH(module->arena, module->globals, global);
    return global;
}

uint32_t module_count_frozen(const Module *module) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->functions.count; i++)
        count += module->functions.items[i]->frozen != NULL;
    return count;
}

uint32_t module_add_metadata(Module *module, const char *text) {
    uint32_t number = module->metadata_count++;
    VECTOR_PUSH(module->arena, module->footer, span_of(arena_printf(module->arena, "!%u = %s", number, text)));
    return number;
}
