#include "cli/compare/faults.h"

#include "core/text/lexer.h"
#include "core/text/text.h"

static void freeze_if_it_uses(Function *function, const Map *undeclared) {
    Lexer lexer = lexer_start(function->source);
    Token token = lexer_next(&lexer);
    while (token.kind != TOKEN_END && !map_get(undeclared, token.text))
        token = lexer_next(&lexer);
    if (token.kind == TOKEN_END)
        return;
    uint32_t line = function->line;
    for (const char *at = function->source.data; at < token.text.data; at++)
        line += *at == '\n';
    function->frozen = ARENA_NEW(function->module->arena, Diagnostic);
    diagnostic_fail_at(function->frozen, line, "%.*s is never declared", SPAN_ARGS(token.text));
    function->invalid = true;
    function->first = function->last = NULL;
}

void freeze_users_of_undeclared(Module *module) {
    UndeclaredList list = text_undeclared(module);
    Map undeclared = {0};
    for (uint32_t i = 0; i < list.count; i++)
        *map_slot(module->arena, &undeclared, list.items[i].name) = &list.items[i];
    for (uint32_t i = 0; list.count && i < module->functions.count; i++)
        if (module->functions.items[i]->first)
            freeze_if_it_uses(module->functions.items[i], &undeclared);
}

const char *function_fault(const Function *function) {
    Arena *arena = function->module->arena;
    Fault fault;
    if (function->frozen)
        return arena_printf(arena, "it cannot be read: line %u: %s", function->frozen->line, function->frozen->message);
    if (!verify_function(function, &fault))
        return arena_printf(arena, "it is invalid: line %u: %s", text_fault_line(&fault), fault.diagnostic.message);
    return NULL;
}

/* It takes as many lines as the definition did, so that opt's messages still point into the user's file. */
static void write_declaration(const Function *function, Buffer *out) {
    const Type *signature = function->signature;
    buffer_puts(out, "declare ");
    text_write_type(signature->element, out);
    buffer_putc(out, ' ');
    text_write_symbol(out, function->value.name);
    buffer_putc(out, '(');
    for (uint64_t i = 0; i < signature->count; i++) {
        text_write_type(signature->fields[i], out);
        buffer_puts(out, i + 1 < signature->count || signature->variadic ? ", " : "");
    }
    buffer_puts(out, signature->variadic ? "...)" : ")");
    for (size_t i = 0; i < function->source.length; i++)
        if (function->source.data[i] == '\n')
            buffer_putc(out, '\n');
}

Span without_faulty_functions(const Module *module) {
    Buffer out = {0};
    const char *copied = module->source.data;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (!function_fault(function))
            continue;
        buffer_append(&out, span_between(copied, function->source.data));
        write_declaration(function, &out);
        copied = span_end(function->source);
    }
    buffer_append(&out, span_between(copied, span_end(module->source)));
    return buffer_take(module->arena, &out);
}
