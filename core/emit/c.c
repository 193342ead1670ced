/* C99 with gotos. A phi is a variable, assigned on each edge into its block. Arithmetic that may wrap is unsigned. */
#include "core/emit/c_family.h"
#include "core/emit/writers.h"

static const char prelude[] =
    "#include <stdint.h>\n"
    "\n"
    "typedef _Bool u1;\n"
    "typedef uint8_t u8;\ntypedef uint16_t u16;\ntypedef uint32_t u32;\ntypedef uint64_t u64;\n"
    "typedef int8_t s8;\ntypedef int16_t s16;\ntypedef int32_t s32;\ntypedef int64_t s64;\n"
    "typedef unsigned char *ptr;\n"
    "#ifdef __SIZEOF_INT128__\n"
    "__extension__ typedef unsigned __int128 u128;\n"
    "__extension__ typedef __int128 s128;\n"
    "#endif\n"
    "\n"
    "// LOAD and STORE assume no type or alignment. The Tiny C Compiler has no vectors.\n"
    "#ifdef __GNUC__\n"
    "#define NOINLINE __attribute__((noinline))\n"
    "#define AT(type, p) ((struct __attribute__((packed, may_alias)) { type value; } *)(p))->value\n"
    "#define LOAD(type, to, p) to = AT(type, p)\n"
    "#define STORE(type, from, p) AT(type, p) = from\n"
    "#define VECTOR(type, lanes) typedef type type##x##lanes __attribute__((vector_size(lanes * sizeof(type))))\n"
    "#define LANE(v, i) v[i]\n"
    "#define EACH(type, to, a, op, b) to = a op b\n"
    "#define RESIGN(type, to, v) to = (type)v\n"
    "#else\n"
    "#define NOINLINE\n"
    "#define VECTOR(type, lanes) typedef struct { type lane[lanes]; } type##x##lanes\n"
    "#define LANE(v, i) v.lane[i]\n"
    "#define LANES(v) for (unsigned i = 0; i < sizeof v.lane / sizeof *v.lane; i++) v.lane[i]\n"
    "#define EACH(type, to, a, op, b) LANES(to) = (type)a.lane[i] op b.lane[i]\n"
    "#define RESIGN(type, to, v) LANES(to) = v.lane[i]\n"
    "static void move(volatile void *to, const volatile void *from, unsigned size) {\n"
    "    while (size--)\n"
    "        ((volatile unsigned char *)to)[size] = ((const volatile unsigned char *)from)[size];\n"
    "}\n"
    "#define LOAD(type, to, p) move(&to, p, sizeof to)\n"
    "#define STORE(type, from, p) move(p, &(type){from}, sizeof(type))\n"
    "#endif\n"
    "#define BITCAST(from, to, x) (union { from before; to after; }){x}.after\n"
    "\n";

static void print_c_value(Printer *printer, const Value *value) {
    if (value->kind == VALUE_ARGUMENT) {
        print_text(printer, "a");
        buffer_unsigned(printer->out, value->id);
    } else if (value->kind == CONSTANT_ZERO) {
        print_text(printer, "(ptr)0");
    } else if (as_constant(value)) {
        bool is_plain = value->type->bits < 128 && (!value->type->is_signed || as_constant(value)->bits >> 63 == 0);
        if (!is_plain)
            buffer_printf(printer->out, "(%c%u)", value->type->is_signed ? 's' : 'u', value->type->bits);
        c_print_constant(printer->out, value);
    } else {
        print_text(printer, as_global(value) ? "(ptr)&" : "");
        print_name(printer->out, value);
    }
}

/* $e is the element that is accessed, $v any volatile, and $l the lanes of a new vector. $w is the type that a result's
 * scalar is computed in: a narrow unsigned one must not become an int, which could overflow. */
static void print_escape(Printer *printer, const Instruction *instruction, char letter) {
    const Type *scalar = type_scalar(instruction->value.type);
    switch (letter) {
    case 'e': c_print_element(printer, instruction); break;
    case 'v': print_text(printer, instruction->flags & FLAG_VOLATILE ? "volatile " : ""); break;
    case 'l': print_operands(printer, instruction, 0); break;
    default:
        print_type(printer,
                   scalar->bits < 32 && !scalar->is_signed ? type_int(&printer->lowered.module->types, 32) : scalar);
    }
}

static const char *access_pattern(const Instruction *access) {
    if (c_names_element(access))
        return access->op == OP_LOAD ? "$r = $e" : "$e = $0";
    if (access->alignment)
        return access->op == OP_LOAD ? "LOAD($v$m, $r, $0)" : "STORE($v$m, $0, $1)";
    return access->op == OP_LOAD ? "$r = *($m *)$0" : "*($m *)$1 = $0";
}

static const char *pattern_of(const Instruction *instruction) {
    static const char *const patterns[OP_COUNT] = {
        [OP_FNEG] = "$r = -($0)",
        [OP_PTRTOINT] = "$r = (uintptr_t)$0",
        [OP_INTTOPTR] = "$r = (ptr)(uintptr_t)$0",
        [OP_ALLOCA] = "$r = (ptr)&$r_slot",
        [OP_GETELEMENTPTR] = "$r = $0 + (s64)$1",
        [OP_SELECT] = "$r = $0 ? $1 : $2",
        [OP_INSERTVALUE] = "$r = ($T){$l}",
        [OP_EXTRACTELEMENT] = "$r = LANE($0, $1)",
    };
    Op op = instruction->op;
    const Type *type = instruction->value.type;
    if (patterns[op])
        return patterns[op];
    if (op == OP_CALL)
        return type->kind == TYPE_VOID ? "$0($*)" : "$r = $0($*)";
    if (op == OP_LOAD || op == OP_STORE)
        return access_pattern(instruction);
    if (type->kind == TYPE_VECTOR)
        return op == OP_BITCAST ? "RESIGN($T, $r, $0)" : "EACH($w, $r, $0, $o, $1)";
    if (op == OP_BITCAST && type->kind != instruction_operand(instruction, 0)->type->kind)
        return "$r = BITCAST($t, $T, $0)";
    if ((op == OP_MUL || op == OP_SHL) && type->bits < 32 && !type->is_signed)
        return "$r = ($w)$0 $o $1";
    return op_table[op].class == CLASS_CAST ? "$r = ($T)$0" : "$r = $0 $o $1";
}

/* Whether a phi takes an earlier phi of its block along this edge, so that they cannot be assigned one by one. */
static bool edge_needs_parallel_copy(const Edge *edge) {
    FOR_PHIS (phi, edge->to) {
        const Instruction *entry = as_instruction(phi_incoming(phi, edge));
        if (entry && entry->op == OP_PHI && entry->block == edge->to && entry->value.id < phi->value.id)
            return true;
    }
    return false;
}

static void print_jump(Printer *printer, const Edge *edge) {
    bool parallel = edge_needs_parallel_copy(edge), copies = edge->to->first->op == OP_PHI;
    print_text(printer, copies ? "{ " : "");
    FOR_PHIS (phi, edge->to) {
        print_pattern(printer, phi, parallel ? "$T $r_next = " : "$r = ");
        print_value(printer, phi_incoming(phi, edge));
        print_text(printer, "; ");
    }
    for (const Instruction *phi = edge->to->first; parallel && phi->op == OP_PHI; phi = phi->next)
        print_pattern(printer, phi, "$r = $r_next; ");
    print_text(printer, "goto ");
    print_label(printer->out, edge->to);
    print_text(printer, copies ? "; }\n" : ";\n");
}

static void print_switch(Printer *printer, const Instruction *dispatch) {
    const SwitchCase *cases = switch_cases(printer->arena, dispatch, true);
    uint32_t count = dispatch->operands.count - 1;
    print_pattern(printer, dispatch, "    switch ($0) {\n");
    for (uint32_t i = 0; i < count; i++) {
        bool shares = i + 1 < count && cases[i + 1].edge == cases[i].edge;
        print_text(printer, "    case ");
        print_value(printer, cases[i].key);
        print_text(printer, shares ? ":\n" : ": ");
        if (!shares)
            print_jump(printer, cases[i].edge);
    }
    print_text(printer, "    default: ");
    print_jump(printer, dispatch->successors.items[0]);
    print_text(printer, "    }\n");
}

static void print_statement(Printer *printer, const Instruction *instruction) {
    Edges edges = instruction->successors;
    if (instruction->op == OP_SWITCH) {
        print_switch(printer, instruction);
    } else if (instruction->op == OP_RET) {
        print_pattern(printer, instruction, instruction->operands.count ? "    return $0;\n" : "    return;\n");
    } else if (instruction->op == OP_BR) {
        for (uint32_t i = 0; i < edges.count; i++) {
            print_pattern(printer, instruction, i + 1 < edges.count ? "    if ($0) " : "    ");
            print_jump(printer, edges.items[i]);
        }
    } else if (instruction->op != OP_PHI) {
        print_text(printer, "    ");
        print_pattern(printer, instruction, pattern_of(instruction));
        print_text(printer, ";\n");
    }
}

static void declare(Printer *printer, const Instruction *instruction) {
    if (instruction->value.type->kind != TYPE_VOID)
        print_pattern(printer, instruction, "    $T $r;\n");
    if (instruction->op != OP_ALLOCA)
        return;
    print_text(printer, "    ");
    c_print_object(printer, &instruction->value, instruction->access_type, "_slot");
    print_text(printer, " = {0};\n");
}

static void define(Printer *printer, const Function *function) {
    c_print_signature(printer, function, " ");
    print_text(printer, " {\n");
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            declare(printer, instruction);
    print_blocks(printer, function, print_statement);
    print_text(printer, "}\n");
}

static void print_c(Printer *printer) {
    print_text(printer, prelude);
    c_print_program(printer, define);
}

bool write_c(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    static const Syntax syntax = {{C_FAMILY_LOWERING}, c_print_type, print_c_value, print_escape, print_c};
    return print_module(&syntax, scratch, module, out, diagnostic);
}
