/* Go with gotos, and a tuple assignment on each edge for the phis.
 *
 * Go's collector does not allow a pointer to leave its object, so all memory is one array and a pointer is an index. */
#include "core/emit/printer.h"
#include "core/emit/writers.h"
#include "core/ir/uses.h"

#include <inttypes.h>

/* Numbers below the first global's address stand for null, functions and blocks. */
enum { GLOBAL_ALIGNMENT = 16 };

static const char prelude[] =
    "package main\n"
    "\n"
    "import (\n\t\"syscall\"\n\t\"unsafe\"\n)\n"
    "\n"
    "type ptr = uint64\n"
    "\n"
    "func at(p ptr) unsafe.Pointer { return unsafe.Pointer(&memory[p]) }\n"
    "\n"
    "func one(b bool) uint8 {\n\tif b {\n\t\treturn 1\n\t}\n\treturn 0\n}\n"
    "\n"
    "func bitsuint32(x float32) uint32  { return *(*uint32)(unsafe.Pointer(&x)) }\n"
    "func bitsuint64(x float64) uint64  { return *(*uint64)(unsafe.Pointer(&x)) }\n"
    "func bitsfloat32(x uint32) float32 { return *(*float32)(unsafe.Pointer(&x)) }\n"
    "func bitsfloat64(x uint64) float64 { return *(*float64)(unsafe.Pointer(&x)) }\n"
    "\n"
    "// Arithmetic on constants alone is exact, and an error if it overflows. These make variables of them.\n"
    "func asuint8(x uint8) uint8       { return x }\n"
    "func asuint16(x uint16) uint16    { return x }\n"
    "func asuint32(x uint32) uint32    { return x }\n"
    "func asuint64(x uint64) uint64    { return x }\n"
    "func asptr(x ptr) ptr             { return x }\n"
    "func asfloat32(x float32) float32 { return x }\n"
    "func asfloat64(x float64) float64 { return x }\n"
    "\n";

static void print_go_type(Buffer *out, const Type *type, bool is_signed) {
    if (type_is_bool(type) || type->kind == TYPE_POINTER) {
        buffer_puts(out, type_is_bool(type) ? "bool" : "ptr");
        return;
    }
    buffer_puts(out, type_is_float(type) ? "float" : is_signed ? "int" : "uint");
    buffer_unsigned(out, type->bits);
}

static void print_go_value(Printer *printer, const Value *value) {
    if (!as_constant(value))
        print_name(printer->out, value);
    else if (type_is_bool(value->type))
        print_text(printer, as_constant(value)->bits ? "true" : "false");
    else
        print_number(printer->out, value, false);
}

/* $a and $b are the first two operands, made variables if they are constants. */
static void print_escape(Printer *printer, const Instruction *instruction, char letter) {
    const Value *value = instruction_operand(instruction, letter == 'b');
    bool wraps = !value_is_local(value) && !type_is_bool(value->type);
    if (wraps) {
        print_text(printer, "as");
        print_type(printer, value->type);
        print_text(printer, "(");
    }
    print_value(printer, value);
    print_text(printer, wraps ? ")" : "");
}

/* A conversion of a float result forbids fusing it with the next operation. */
static const char *pattern_of(const Instruction *instruction) {
    static const char *const patterns[OP_COUNT] = {
        [OP_SDIV] = "$r = $T($s($a) / $s($b))", [OP_SREM] = "$r = $T($s($a) % $s($b))",
        [OP_ASHR] = "$r = $T($s($a) >> $1)",    [OP_FMUL] = "$r = $T($a * $1)",
        [OP_FDIV] = "$r = $T($a / $b)",         [OP_FNEG] = "$r = -$a",
        [OP_SEXT] = "$r = $T($s($a))",          [OP_SITOFP] = "$r = $T($s($a))",
        [OP_FPTOSI] = "$r = $T($S($a))",        [OP_BITCAST] = "$r = bits$T($0)",
        [OP_LOAD] = "$r = *(*$m)(at($0))",      [OP_STORE] = "*(*$m)(at($1)) = $0",
        [OP_GETELEMENTPTR] = "$r = $a + $1",    [OP_SELECT] = "if $r = $2; $0 {\n\t\t$r = $1\n\t}",
    };
    static const char *const on_bools[OP_COUNT] = {[OP_AND] = "$r = $0 && $1",
                                                   [OP_OR] = "$r = $0 || $1",
                                                   [OP_XOR] = "$r = $0 != $1",
                                                   [OP_ZEXT] = "$r = $T(one($0))"};
    Op op = instruction->op;
    if (op == OP_RET)
        return instruction->operands.count ? "return $0" : "return";
    if (op == OP_CALL)
        return instruction->value.type->kind == TYPE_VOID ? "$0($*)" : "$r = $0($*)";
    if (on_bools[op] && type_is_bool(instruction_operand(instruction, 0)->type))
        return on_bools[op];
    if (op == OP_ICMP && predicate_is_signed(instruction->predicate))
        return "$r = $s($a) $o $s($b)";
    return patterns[op] ? patterns[op] : op_table[op].class == CLASS_CAST ? "$r = $T($a)" : "$r = $a $o $1";
}

static void print_jump(Printer *printer, const Edge *edge, const char *indent) {
    const Instruction *first = edge->to->first;
    FOR_PHIS (phi, edge->to) {
        print_text(printer, phi == first ? indent : ", ");
        print_value(printer, &phi->value);
    }
    FOR_PHIS (phi, edge->to) {
        print_text(printer, phi == first ? " = " : ", ");
        print_value(printer, phi_incoming(phi, edge));
    }
    buffer_printf(printer->out, "%s%sgoto ", first->op == OP_PHI ? "\n" : "", indent);
    print_label(printer->out, edge->to);
    print_text(printer, "\n");
}

static void print_switch(Printer *printer, const Instruction *dispatch) {
    const SwitchCase *cases = switch_cases(printer->arena, dispatch, true);
    uint32_t count = dispatch->operands.count - 1;
    print_pattern(printer, dispatch, "\tswitch $a {\n");
    for (uint32_t i = 0; i < count; i++) {
        print_text(printer, i && cases[i - 1].edge == cases[i].edge ? ", " : "\tcase ");
        print_value(printer, cases[i].key);
        if (i + 1 < count && cases[i + 1].edge == cases[i].edge)
            continue;
        print_text(printer, ":\n");
        print_jump(printer, cases[i].edge, "\t\t");
    }
    print_text(printer, "\t}\n");
    print_jump(printer, dispatch->successors.items[0], "\t");
}

static void print_statement(Printer *printer, const Instruction *instruction) {
    if (instruction->op == OP_SWITCH) {
        print_switch(printer, instruction);
    } else if (instruction->op == OP_BR) {
        if (instruction->operands.count) {
            print_pattern(printer, instruction, "\tif $0 {\n");
            print_jump(printer, instruction->successors.items[0], "\t\t");
            print_text(printer, "\t}\n");
        }
        print_jump(printer, VECTOR_LAST(instruction->successors), "\t");
    } else if (instruction->op != OP_PHI) {
        print_text(printer, "\t");
        print_pattern(printer, instruction, pattern_of(instruction));
        print_text(printer, "\n");
    }
}

static void print_signature(Printer *printer, const Function *function) {
    print_text(printer, function->attributes.length ? "\n//go:noinline\nfunc " : "\nfunc ");
    print_value(printer, &function->value);
    print_text(printer, "(");
    print_parameters(printer, function, " ");
    print_text(printer, ") ");
    if (function->signature->element->kind == TYPE_VOID)
        return;
    print_type(printer, function->signature->element);
    print_text(printer, " ");
}

/* A goto may not jump over a declaration, and every variable must be read. */
static void print_function(Printer *printer, const Function *function) {
    Uses uses = uses_build(printer->arena, function);
    print_signature(printer, function);
    print_text(printer, "{\n");
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block)
            if (each->value.type->kind != TYPE_VOID)
                print_pattern(printer, each,
                              uses_of(&uses, &each->value).count ? "\tvar $r $T\n" : "\tvar $r $T\n\t_ = $r\n");
    print_blocks(printer, function, print_statement);
    print_text(printer, "}\n");
}

static void print_addresses(Printer *printer) {
    const Module *module = printer->lowered.module;
    uint64_t address = printer->lowered.code_addresses;
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const Type *type = module->globals.items[i]->content_type;
        address += GLOBAL_ALIGNMENT - address % GLOBAL_ALIGNMENT;
        print_text(printer, "const ");
        print_value(printer, &module->globals.items[i]->value);
        buffer_printf(printer->out, " = %" PRIu64 "\n", address);
        address += type->count * type->element->bits / 8;
    }
    buffer_printf(printer->out, "\nvar memory [%" PRIu64 "]byte\n", address + GLOBAL_ALIGNMENT);
}

static void print_initializer(Printer *printer, const Global *global) {
    uint32_t bits = global->content_type->element->bits;
    print_text(printer, "\t*(*[");
    buffer_printf(printer->out, "%" PRIu64 "]uint%u)(at(", global->content_type->count, bits);
    print_value(printer, &global->value);
    buffer_printf(printer->out, ")) = [...]uint%u{", bits);
    print_elements(printer, global, "\t\t", "");
    print_text(printer, "}\n");
}

static void print_go(Printer *printer) {
    const Module *module = printer->lowered.module;
    print_text(printer, prelude);
    print_addresses(printer);
    for (uint32_t i = 0; i < module->functions.count; i++)
        print_function(printer, module->functions.items[i]);
    print_text(printer, "\nfunc main() {\n");
    for (uint32_t i = 0; i < module->globals.count; i++)
        if (module->globals.items[i]->initializer->kind != CONSTANT_ZERO)
            print_initializer(printer, module->globals.items[i]);
    if (!printer->lowered.start) {
        print_text(printer, "\tprintln(\"the module has no main\")\n\tsyscall.Exit(2)\n}\n");
        return;
    }
    print_text(printer, "\tsyscall.Exit(int(");
    print_value(printer, &printer->lowered.start->value);
    print_text(printer, "()))\n}\n");
}

bool write_go(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    static const Syntax syntax = {
        {.most_bits = 64, .no_allocas = true}, print_go_type, print_go_value, print_escape, print_go};
    return print_module(&syntax, scratch, module, out, diagnostic);
}
