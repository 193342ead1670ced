#include "core/emit/c_family.h"

static const char no_contraction[] = "// Each float operation is rounded on its own.\n"
                                     "#if defined __FP_FAST_FMAF && defined __GNUC__ && !defined __clang__\n"
                                     "#pragma GCC optimize(\"fp-contract=off\")\n"
                                     "#endif\n"
                                     "\n";

void c_print_type(Buffer *out, const Type *type, bool is_signed) {
    static const char *const names[] = {
        [TYPE_VOID] = "void", [TYPE_FLOAT] = "float", [TYPE_DOUBLE] = "double", [TYPE_POINTER] = "ptr"};
    if (!type_is_int(type)) {
        buffer_puts(out, names[type->kind]);
        return;
    }
    buffer_putc(out, is_signed ? 's' : 'u');
    buffer_unsigned(out, type->bits);
}

void c_print_signature(Printer *printer, const Function *function, const char *marker) {
    print_text(printer, function->linkage.length ? "static " : "");
    print_type(printer, function->signature->element);
    print_text(printer, marker);
    print_name(printer->out, &function->value);
    print_text(printer, function->arguments.count ? "(" : "(void");
    for (uint32_t i = 0; i < function->arguments.count; i++) {
        const Value *argument = function->arguments.items[i];
        print_text(printer, i ? ", " : "");
        print_type(printer, argument->type);
        buffer_printf(printer->out, " a%u", argument->id);
    }
    print_text(printer, ")");
}

static void print_global(Printer *printer, const Global *global) {
    print_text(printer, global->linkage.length ? "static " : "");
    print_text(printer, global->is_constant ? "const " : "");
    print_type(printer, global->content_type->element);
    print_text(printer, " ");
    print_name(printer->out, &global->value);
    print_text(printer, "[");
    buffer_unsigned(printer->out, global->content_type->count);
    print_text(printer, "] = {");
    if (global->initializer->kind == CONSTANT_ZERO)
        print_text(printer, "0");
    else
        print_elements(printer, global, "    ", "u");
    print_text(printer, "};\n");
}

void c_print_program(Printer *printer, void (*define)(Printer *printer, const Function *function)) {
    const Module *module = printer->lowered.module;
    print_text(printer, no_contraction);
    for (uint32_t i = 0; i < module->globals.count; i++)
        print_global(printer, module->globals.items[i]);
    print_text(printer, "\n");
    for (uint32_t i = 0; i < module->functions.count; i++) {
        c_print_signature(printer, module->functions.items[i], " ");
        print_text(printer, module->functions.items[i]->attributes.length ? " NOINLINE;\n" : ";\n");
    }
    for (uint32_t i = 0; i < module->functions.count; i++) {
        print_text(printer, "\n");
        define(printer, module->functions.items[i]);
    }
    if (!printer->lowered.start)
        return;
    print_text(printer, "\nint main(void) { return (int)");
    print_name(printer->out, &printer->lowered.start->value);
    print_text(printer, "(); }\n");
}
