/* MLIR in the func, cf and arith dialects, with a block argument for each phi. Memory is in the llvm dialect. */
#include "core/emit/printer.h"
#include "core/emit/writers.h"

#include "core/ir/constant.h"
#include <assert.h>

#include <inttypes.h>

static void print_mlir_type(Buffer *out, const Type *type, bool is_signed) {
    (void)is_signed;
    if (type->kind == TYPE_VOID || type->kind == TYPE_POINTER) {
        buffer_puts(out, type->kind == TYPE_VOID ? "()" : "!llvm.ptr");
        return;
    }
    buffer_putc(out, type_is_int(type) ? 'i' : 'f');
    buffer_unsigned(out, type->bits);
}

/* Hexadecimal is how MLIR spells both a float's bits and an integer of any width. */
static void define_constant(Buffer *out, const Value *value) {
    Wide bits = as_global(value) ? 0 : as_constant(value)->bits;
    if (as_global(value)) {
        buffer_puts(out, "llvm.mlir.addressof @");
        print_name(out, value);
    } else if (value->kind == CONSTANT_ZERO) {
        buffer_puts(out, "llvm.mlir.zero");
    } else if (bits >> 64) {
        buffer_printf(out, "arith.constant 0x%" PRIX64 "%016" PRIX64, (uint64_t)(bits >> 64), (uint64_t)bits);
    } else {
        buffer_printf(out, type_is_int(value->type) ? "arith.constant %" PRIu64 : "arith.constant 0x%" PRIX64,
                      (uint64_t)bits);
    }
    buffer_puts(out, " : ");
    print_mlir_type(out, value->type, false);
    buffer_putc(out, '\n');
}

/* A constant is an operation, which goes just before the one that uses it. */
static void print_mlir_value(Printer *printer, const Value *value) {
    if (value_is_local(value) || as_function(value)) {
        print_text(printer, as_function(value) ? "@" : "%");
        print_name(printer->out, value);
        return;
    }
    buffer_printf(printer->out, "%%c%u", printer->next_number);
    buffer_printf(&printer->preamble, "  %%c%u = ", printer->next_number++);
    define_constant(&printer->preamble, value);
}

/* $p is the predicate, $f any flags of overflow, $v any volatile, $n the size of an alloca, and $a the types of a
 * call's arguments. */
static void print_escape(Printer *printer, const Instruction *instruction, char letter) {
    static const char *const overflows[] = {"", " overflow<nuw>", " overflow<nsw>", " overflow<nsw, nuw>"};
    Module *module = printer->lowered.module;
    switch (letter) {
    case 'p': buffer_append(printer->out, predicate_keywords[instruction->predicate]); break;
    case 'f': print_text(printer, overflows[(instruction->flags & FLAGS_WRAP) / FLAG_NUW]); break;
    case 'v': print_text(printer, instruction->flags & FLAG_VOLATILE ? "volatile " : ""); break;
    case 'n':
        print_value(printer, constant_bits(module, type_int(&module->types, 64), instruction->access_type->count));
        break;
    default:
        for (uint32_t i = 1; i < instruction->operands.count; i++) {
            print_text(printer, i > 1 ? ", " : "");
            print_type(printer, instruction_operand(instruction, i)->type);
        }
    }
}

static const char *pattern_of(const Instruction *instruction) {
#define BINARY(name) "$r = arith." name " $0, $1$f : $T"
#define CAST(name) "$r = " name " $0 : $t to $T"
    static const char *const patterns[OP_COUNT] = {
        [OP_ADD] = BINARY("addi"),
        [OP_SUB] = BINARY("subi"),
        [OP_MUL] = BINARY("muli"),
        [OP_UDIV] = BINARY("divui"),
        [OP_SDIV] = BINARY("divsi"),
        [OP_UREM] = BINARY("remui"),
        [OP_SREM] = BINARY("remsi"),
        [OP_SHL] = BINARY("shli"),
        [OP_LSHR] = BINARY("shrui"),
        [OP_ASHR] = BINARY("shrsi"),
        [OP_AND] = BINARY("andi"),
        [OP_OR] = BINARY("ori"),
        [OP_XOR] = BINARY("xori"),
        [OP_FADD] = BINARY("addf"),
        [OP_FSUB] = BINARY("subf"),
        [OP_FMUL] = BINARY("mulf"),
        [OP_FDIV] = BINARY("divf"),
        [OP_FNEG] = "$r = arith.negf $0 : $T",
        [OP_TRUNC] = CAST("arith.trunci"),
        [OP_ZEXT] = CAST("arith.extui"),
        [OP_SEXT] = CAST("arith.extsi"),
        [OP_FPTRUNC] = CAST("arith.truncf"),
        [OP_FPEXT] = CAST("arith.extf"),
        [OP_FPTOUI] = CAST("arith.fptoui"),
        [OP_FPTOSI] = CAST("arith.fptosi"),
        [OP_UITOFP] = CAST("arith.uitofp"),
        [OP_SITOFP] = CAST("arith.sitofp"),
        [OP_PTRTOINT] = CAST("llvm.ptrtoint"),
        [OP_INTTOPTR] = CAST("llvm.inttoptr"),
        [OP_BITCAST] = CAST("arith.bitcast"),
        [OP_ICMP] = "$r = arith.cmpi $p, $0, $1 : $t",
        [OP_FCMP] = "$r = arith.cmpf $p, $0, $1 : $t",
        [OP_ALLOCA] = "$r = llvm.alloca $n x i8 : (i64) -> $T",
        [OP_LOAD] = "$r = llvm.load $v$0 {alignment = 1 : i64} : $t -> $T",
        [OP_STORE] = "llvm.store $v$0, $1 {alignment = 1 : i64} : $t, !llvm.ptr",
        [OP_GETELEMENTPTR] = "$r = llvm.getelementptr $0[$1] : ($T, i64) -> $T, i8",
        [OP_SELECT] = "$r = arith.select $0, $1, $2 : $T",
        [OP_CALL] = "$r = func.call $0($*) : ($a) -> $T",
    };
#undef BINARY
#undef CAST
    if (instruction->op == OP_RET)
        return instruction->operands.count ? "return $0 : $t" : "return";
    if (instruction->op == OP_CALL && instruction->value.type->kind == TYPE_VOID)
        return "func.call $0($*) : ($a) -> ()";
    if (instruction->op == OP_ICMP && instruction_operand(instruction, 0)->type->kind == TYPE_POINTER)
        return "$r = llvm.icmp \"$p\" $0, $1 : $t";
    assert(patterns[instruction->op]); /* lower.h lists the operations that reach a writer */
    return patterns[instruction->op];
}

static void print_successor(Printer *printer, const Edge *edge) {
    const Instruction *first = edge->to->first;
    print_text(printer, "^");
    print_label(printer->out, edge->to);
    FOR_PHIS (phi, edge->to) {
        print_text(printer, phi == first ? "(" : ", ");
        print_value(printer, phi_incoming(phi, edge));
    }
    FOR_PHIS (phi, edge->to)
        print_pattern(printer, phi, phi == first ? " : $T" : ", $T");
    print_text(printer, first->op == OP_PHI ? ")" : "");
}

static void print_terminator(Printer *printer, const Instruction *end) {
    bool is_switch = end->op == OP_SWITCH;
    print_pattern(printer, end,
                  is_switch             ? "cf.switch $0 : $t, [\n    default: "
                  : end->operands.count ? "cf.cond_br $0, "
                                        : "cf.br ");
    for (uint32_t i = 0; i < end->successors.count; i++) {
        print_text(printer, !i ? "" : is_switch ? ",\n    " : ", ");
        if (i && is_switch) {
            print_number(printer->out, instruction_operand(end, i), true);
            print_text(printer, ": ");
        }
        print_successor(printer, end->successors.items[i]);
    }
    print_text(printer, is_switch ? "\n  ]" : "");
}

static void print_block(Printer *printer, const Block *block) {
    if (block->previous) {
        print_text(printer, "^");
        print_label(printer->out, block);
        FOR_PHIS (phi, block)
            print_pattern(printer, phi, phi == block->first ? "($r: $T" : ", $r: $T");
        print_text(printer, block->first->op == OP_PHI ? "):\n" : ":\n");
    }
    for (const Instruction *instruction = block_first_non_phi(block); instruction; instruction = instruction->next) {
        size_t start = printer->out->length;
        print_text(printer, "  ");
        if (instruction->successors.count)
            print_terminator(printer, instruction);
        else
            print_pattern(printer, instruction, pattern_of(instruction));
        print_text(printer, "\n");
        print_preamble_at(printer, start);
    }
}

static void print_function(Printer *printer, const Function *function) {
    print_text(printer, function->linkage.length ? "\nfunc.func private " : "\nfunc.func ");
    print_value(printer, &function->value);
    print_text(printer, "(");
    print_parameters(printer, function, ": ");
    print_text(printer, ") -> ");
    print_type(printer, function->signature->element);
    print_text(printer, function->attributes.length ? " attributes {no_inline} {\n" : " {\n");
    printer->next_number = 0;
    FOR_BLOCKS (block, function)
        print_block(printer, block);
    print_text(printer, "}\n");
}

static void print_global(Printer *printer, const Global *global) {
    uint64_t count = global->content_type->count;
    uint32_t bits = global->content_type->element->bits;
    buffer_printf(printer->out, "llvm.mlir.global %s %s@", global->linkage.length ? "internal" : "external",
                  global->is_constant ? "constant " : "");
    print_name(printer->out, &global->value);
    if (global->initializer->kind == CONSTANT_ZERO) {
        print_text(printer, "(dense<0>");
    } else {
        print_text(printer, "(dense<[");
        print_elements(printer, global, "    ", "");
        print_text(printer, "]>");
    }
    buffer_printf(printer->out, " : tensor<%" PRIu64 "xi%u>) : !llvm.array<%" PRIu64 " x i%u>\n", count, bits, count,
                  bits);
}

static void print_mlir(Printer *printer) {
    const Module *module = printer->lowered.module;
    for (uint32_t i = 0; i < module->globals.count; i++)
        print_global(printer, module->globals.items[i]);
    for (uint32_t i = 0; i < module->functions.count; i++)
        print_function(printer, module->functions.items[i]);
    if (!printer->lowered.start)
        return;
    print_text(printer, "\nfunc.func @main() -> i32 {\n  %status = func.call ");
    print_value(printer, &printer->lowered.start->value);
    print_text(printer, "() : () -> i32\n  return %status : i32\n}\n");
}

bool write_mlir(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    static const Syntax syntax = {{.most_bits = 128, .any_width = true, .profiles = true, .wrap_flags = true},
                                  print_mlir_type,
                                  print_mlir_value,
                                  print_escape,
                                  print_mlir};
    return print_module(&syntax, scratch, module, out, diagnostic);
}
