#include "core/emit/c_family.h"

#include "core/emit/signs.h"
#include "core/ir/constant.h"

static const char no_contraction[] = "// Each float operation is rounded on its own.\n"
                                     "#if defined __FP_FAST_FMAF && defined __GNUC__ && !defined __clang__\n"
                                     "#pragma GCC optimize(\"fp-contract=off\")\n"
                                     "#endif\n"
                                     "\n";

void c_print_type(Buffer *out, const Type *type, bool is_signed) {
    static const char *const names[] = {
        [TYPE_VOID] = "void", [TYPE_FLOAT] = "float", [TYPE_DOUBLE] = "double", [TYPE_POINTER] = "ptr"};
    const Type *scalar = type->kind == TYPE_VECTOR ? type->element : type;
    (void)is_signed;
    buffer_puts(out, !type_is_int(scalar) ? names[scalar->kind] : scalar->is_signed ? "s" : "u");
    if (type_is_int(scalar))
        buffer_unsigned(out, scalar->bits);
    if (type != scalar)
        buffer_printf(out, "x%u", (unsigned)type->count);
}

/* The least 64-bit number has no positive counterpart to negate, so it is written as unsigned. */
void c_print_constant(Buffer *out, const Value *constant) {
    const Type *type = constant->type;
    bool is_signed = type->is_signed && type->bits <= 64 && as_constant(constant)->bits != (Wide)1 << 63;
    print_number(out, constant, is_signed);
    if (type_is_int(type))
        buffer_printf(out, "%s%s", is_signed ? "" : "u", type->bits >= 64 ? "ll" : "");
    else
        buffer_puts(out, type->kind == TYPE_FLOAT ? "f" : "");
}

static void print_declarator(Printer *printer, const Type *type, const char *name) {
    bool is_array = type->kind == TYPE_ARRAY;
    if (type->kind == TYPE_STRUCT) {
        print_text(printer, "struct { ");
        for (uint32_t i = 0; i < type->count; i++) {
            print_declarator(printer, type->fields[i], arena_printf(printer->arena, "m%u", i));
            print_text(printer, "; ");
        }
        print_text(printer, "}");
    } else {
        print_type(printer, is_array ? type->element : type);
    }
    buffer_printf(printer->out, is_array ? " %s[%u]" : " %s", name, (unsigned)type->count);
}

void c_print_object(Printer *printer, const Value *object, const Type *type, const char *suffix) {
    Buffer name = {0};
    print_name(&name, object);
    buffer_puts(&name, suffix);
    print_declarator(printer, type, buffer_string(&name));
    buffer_free(&name);
}

void c_print_element(Printer *printer, const Instruction *access) {
    const Value *object = instruction_operand(access, access->operands.count - 2),
                *index = VECTOR_LAST(access->operands);
    const Type *type = as_global(object) ? as_global(object)->content_type : as_instruction(object)->access_type;
    print_name(printer->out, object);
    print_text(printer, as_global(object) ? "" : "_slot");
    print_text(printer, type->kind == TYPE_STRUCT ? ".m" : "[");
    if (as_constant(index))
        print_number(printer->out, index, true);
    else
        print_value(printer, index);
    print_text(printer, type->kind == TYPE_STRUCT ? "" : "]");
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
        bool is_restrict = function->parameters && function->parameters[argument->id].length;
        buffer_printf(printer->out, " %sa%u", is_restrict ? "restrict " : "", argument->id);
    }
    print_text(printer, ")");
}

static void print_global(Printer *printer, const Global *global) {
    print_text(printer, global->linkage.length ? "static " : "");
    print_text(printer, global->is_constant ? "const " : "");
    c_print_object(printer, &global->value, global->content_type, "");
    print_text(printer, " = {");
    if (global->initializer->kind == CONSTANT_ZERO) {
        print_text(printer, "0");
    } else {
        const Type *element = global->content_type->element;
        print_elements(printer, global, "    ", type_is_int(element) ? "u" : element->kind == TYPE_FLOAT ? "f" : "");
    }
    print_text(printer, "};\n");
}

static void print_vector_types(Printer *printer, const Function *function, Map *printed) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block) {
            Type *const *type = &each->value.type;
            void **slot = (*type)->kind == TYPE_VECTOR
                              ? map_slot(printer->arena, printed, (Span){(const char *)type, sizeof *type})
                              : NULL;
            if (!slot || *slot)
                continue;
            *slot = *type;
            print_text(printer, "VECTOR(");
            print_type(printer, (*type)->element);
            buffer_printf(printer->out, ", %u);\n", (unsigned)(*type)->count);
        }
}

void c_print_program(Printer *printer, void (*define)(Printer *printer, const Function *function)) {
    Module *module = printer->lowered.module;
    Map vector_types = {0};
    signs_assign(module);
    print_text(printer, no_contraction);
    for (uint32_t i = 0; i < module->functions.count; i++)
        print_vector_types(printer, module->functions.items[i], &vector_types);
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
