/* The input of GCC's GIMPLE front end (gcc -fgimple), in SSA form with the module's own phis.
 *
 * That front end checks little and crashes on what it does not check, which shapes this writer. A statement holds one
 * operation whose types match exactly. What the front end cannot
 * parse, or would not mark volatile, becomes a call to a helper in C. Its local arrays belong to no scope, which
 * crashes later passes, so the stack is a global. Switches are kept dense: if STARTWITH skips switch lowering, RTL
 * expansion makes a jump table however far apart the cases are. */
#include "core/emit/c_family.h"
#include "core/emit/writers.h"
#include "core/ir/builder.h"

/* GCC's entry and exit blocks are 0 and 1. */
enum { FIRST_BLOCK = 2 };

static const char prelude[] =
    "// Build with gcc -fgimple. When optimising, -DSTARTWITH='\"pass\"' skips the passes before that one.\n"
    "#ifdef STARTWITH\n"
    "// What is learnt about a callee would leave its callers to be repaired by a pass that may be skipped.\n"
    "#define GIMPLE __attribute__((noipa, used)) __GIMPLE(ssa, startwith(STARTWITH))\n"
    "#define HELPER static __attribute__((noipa, unused))\n"
    "#else\n"
    "// GCC's GIMPLE front end cannot discard a function that nothing calls.\n"
    "#define GIMPLE __attribute__((used)) __GIMPLE(ssa)\n"
    "#define HELPER static inline\n"
    "#endif\n"
    "#define NOINLINE __attribute__((noinline))\n"
    "\n"
    "typedef _Bool u1;\n"
    "typedef __UINT8_TYPE__ u8;\ntypedef __UINT16_TYPE__ u16;\ntypedef __UINT32_TYPE__ u32;\ntypedef __UINT64_TYPE__ "
    "u64;\n"
    "typedef __INT8_TYPE__ s8;\ntypedef __INT16_TYPE__ s16;\ntypedef __INT32_TYPE__ s32;\ntypedef __INT64_TYPE__ s64;\n"
    "typedef __UINTPTR_TYPE__ address;\n"
    "typedef unsigned char *ptr;\n"
    "#ifdef __SIZEOF_INT128__\n"
    "typedef unsigned __int128 u128;\n"
    "typedef __int128 s128;\n"
    "#endif\n"
    "\n"
    "#define AT(type, p) ((struct __attribute__((packed, may_alias)) { type value; } *)(p))->value\n"
    "#define VECTOR(type, lanes) typedef type type##x##lanes __attribute__((vector_size(lanes * sizeof(type))))\n"
    "#define VOLATILE_ACCESS(type) \\\n"
    "    HELPER type load_##type(ptr p) { return AT(volatile type, p); } \\\n"
    "    HELPER void store_##type(type value, ptr p) { AT(volatile type, p) = value; }\n"
    "VOLATILE_ACCESS(u8) VOLATILE_ACCESS(u16) VOLATILE_ACCESS(u32) VOLATILE_ACCESS(u64)\n"
    "VOLATILE_ACCESS(float) VOLATILE_ACCESS(double) VOLATILE_ACCESS(ptr)\n"
    "#ifdef __SIZEOF_INT128__\n"
    "VOLATILE_ACCESS(u128)\n"
    "#endif\n"
    "HELPER float divide_float(float x, float y) { return x / y; }\n"
    "HELPER double divide_double(double x, double y) { return x / y; }\n"
    "\n";

/* SSA names are numbered from 1, across the whole function. */
static void print_version(Buffer *out, uint32_t id) {
    buffer_putc(out, '_');
    buffer_unsigned(out, id + 1);
}

static void print_gimple_value(Printer *printer, const Value *value) {
    Buffer *out = printer->out;
    if (value->kind == VALUE_INSTRUCTION) {
        print_version(out, value->id);
    } else if (value->kind == VALUE_ARGUMENT) {
        buffer_printf(out, "a%u_%u(D)", value->id, value->id + 1);
    } else if (as_constant(value)) {
        print_text(printer, "_Literal (");
        print_type(printer, value->type);
        print_text(printer, ") ");
        if (value->kind == CONSTANT_ZERO)
            print_text(printer, "0");
        else
            c_print_constant(out, value);
    } else {
        print_text(printer, as_global(value) ? "&" : "");
        print_name(out, value);
    }
}

static void declare(Printer *printer, const Type *type, uint32_t id) {
    Buffer *out = &printer->preamble;
    buffer_puts(out, "    ");
    if (type)
        c_print_type(out, type, false);
    buffer_puts(out, type ? " " : "address ");
    print_version(out, id);
    buffer_puts(out, ";\n");
}

/* $p is a new name for an address, and $a that name again. $e is the element that is accessed, $l the lanes of a new
 * vector, and $b the size and the place of a lane in bits. */
static void print_escape(Printer *printer, const Instruction *instruction, char letter) {
    uint32_t bits = instruction->value.type->bits;
    if (letter == 'p')
        declare(printer, NULL, printer->next_number++);
    switch (letter) {
    case 'e': c_print_element(printer, instruction); break;
    case 'l': print_operands(printer, instruction, 0); break;
    case 'b':
        buffer_printf(printer->out, "%u, %u", bits,
                      bits * (uint32_t)as_constant(instruction_operand(instruction, 1))->bits);
        break;
    default: print_version(printer->out, printer->next_number - 1);
    }
}

static const char *access_pattern(const Instruction *access) {
    bool loads = access->op == OP_LOAD;
    if (access->flags & FLAG_VOLATILE)
        return loads ? "$r = load_$m ($0)" : "store_$m ($0, $1)";
    if (c_names_element(access))
        return loads ? "$r = $e" : "$e = $0";
    if (access->alignment)
        return loads ? "$r = __MEM <$m, 8> ((ptr) $0)" : "__MEM <$m, 8> ((ptr) $1) = $0";
    return loads ? "$r = __MEM <$m> (($m *) $0)" : "__MEM <$m> (($m *) $1) = $0";
}

static const char *pattern_of(const Instruction *instruction) {
    static const char *const patterns[OP_COUNT] = {
        [OP_FDIV] = "$r = divide_$T ($0, $1)",
        [OP_FNEG] = "$r = -$0",
        [OP_PTRTOINT] = "$p = (address) $0; $r = ($T) $a",
        [OP_INTTOPTR] = "$p = (address) $0; $r = ($T) $a",
        [OP_GETELEMENTPTR] = "$p = (address) $1; $r = $0 + $a",
        [OP_FREEZE] = "$r = $0",
        [OP_SELECT] = "$r = $0 ? $1 : $2",
        [OP_INSERTVALUE] = "$r = _Literal ($T) {$l}",
        [OP_EXTRACTELEMENT] = "$r = __BIT_FIELD_REF <$T> ($0, $b)",
    };
    Op op = instruction->op;
    const Type *type = instruction->value.type;
    if (op == OP_LOAD || op == OP_STORE)
        return access_pattern(instruction);
    if (op == OP_CALL)
        return type->kind == TYPE_VOID ? "$0 ($*)" : "$r = $0 ($*)";
    if (op == OP_RET)
        return instruction->operands.count ? "return $0" : "return";
    if (op == OP_BITCAST && !(type_is_int(type) && type_is_int(instruction_operand(instruction, 0)->type)))
        return "$r = __VIEW_CONVERT <$T> ($0)";
    return patterns[op] ? patterns[op] : op_table[op].class == CLASS_CAST ? "$r = ($T) $0" : "$r = $0 $o $1";
}

static void print_block_name(Printer *printer, const char *before, const Block *block, const char *after) {
    print_text(printer, before);
    buffer_unsigned(printer->out, block->id + FIRST_BLOCK);
    print_text(printer, after);
}

static void print_phi(Printer *printer, const Instruction *phi) {
    print_pattern(printer, phi, "    $r = __PHI (");
    for (uint32_t i = 0; i < phi->operands.count; i++) {
        print_block_name(printer, i ? ", __BB" : "__BB", phi->block->predecessors.items[i]->from, ": ");
        print_value(printer, instruction_operand(phi, i));
    }
    print_text(printer, ");\n");
}

static void print_switch(Printer *printer, const Instruction *dispatch) {
    const SwitchCase *cases = switch_cases(printer->arena, dispatch, false);
    print_pattern(printer, dispatch, "    switch ($0) {\n");
    print_block_name(printer, "    default: L", dispatch->successors.items[0]->to, ";\n");
    for (uint32_t i = 0; i + 1 < dispatch->operands.count; i++) {
        print_text(printer, "    case ");
        print_value(printer, cases[i].key);
        print_block_name(printer, ": L", cases[i].edge->to, ";\n");
    }
    print_text(printer, "    }\n");
}

/* GCC has one edge between two blocks, so the arms of an `if` must differ. */
static void print_branch(Printer *printer, const Instruction *branch) {
    Edges edges = branch->successors;
    if (edges.items[0] != VECTOR_LAST(edges)) {
        print_pattern(printer, branch, "    if ($0 != _Literal (u1) 0) ");
        print_block_name(printer, "goto __BB", edges.items[0]->to, "; else");
    } else {
        print_text(printer, "   ");
    }
    print_block_name(printer, " goto __BB", VECTOR_LAST(edges)->to, ";\n");
}

static void print_statement(Printer *printer, const Instruction *instruction) {
    if (instruction->value.type->kind != TYPE_VOID)
        declare(printer, instruction->value.type, instruction->value.id);
    if (instruction->op == OP_PHI) {
        print_phi(printer, instruction);
    } else if (instruction->successors.count) {
        (instruction->op == OP_SWITCH ? print_switch : print_branch)(printer, instruction);
    } else {
        print_text(printer, "    ");
        print_pattern(printer, instruction, pattern_of(instruction));
        print_text(printer, ";\n");
    }
}

static bool is_switch_target(const Block *block) {
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        if (block->predecessors.items[i]->from->last->op == OP_SWITCH)
            return true;
    return false;
}

/* Copies constants to SSA names where GIMPLE needs a name: for a condition, and for a constant pointer outside a phi. A
 * freeze stands for that copy. */
static void name_constants(Instruction *instruction) {
    Builder builder = builder_before(instruction);
    bool names_element = (instruction->op == OP_LOAD || instruction->op == OP_STORE) && c_names_element(instruction);
    for (uint32_t i = 0; instruction->op != OP_PHI && !names_element && i < instruction->operands.count; i++) {
        Value *operand = instruction_operand(instruction, i);
        bool decides = i == 0 && (instruction->op == OP_SELECT || instruction->successors.count);
        if (as_global(operand) || operand->kind == CONSTANT_ZERO || (decides && as_constant(operand)))
            instruction_set_operand(instruction, i, build_unary(&builder, OP_FREEZE, operand, operand->type));
    }
}

static void define(Printer *printer, const Function *function) {
    c_print_signature(printer, function, " GIMPLE ");
    print_text(printer, " {\n");
    size_t start = printer->out->length;
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            name_constants(instruction);
    printer->next_number = function->value_count;
    FOR_BLOCKS (block, function) {
        const Instruction *labelled = is_switch_target(block) ? block_first_non_phi(block) : NULL;
        print_block_name(printer, "__BB(", block, "): // ");
        print_label(printer->out, block);
        print_text(printer, "\n");
        FOR_INSTRUCTIONS (instruction, block) {
            if (instruction == labelled)
                print_block_name(printer, "L", block, ":\n");
            print_statement(printer, instruction);
        }
    }
    print_text(printer, "}\n");
    print_preamble_at(printer, start);
}

static void print_gimple(Printer *printer) {
    print_text(printer, prelude);
    c_print_program(printer, define);
}

bool write_gimple(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    static const Syntax syntax = {{C_FAMILY_LOWERING, .no_allocas = true, .dense_switches = true},
                                  c_print_type,
                                  print_gimple_value,
                                  print_escape,
                                  print_gimple};
    return print_module(&syntax, scratch, module, out, diagnostic);
}
