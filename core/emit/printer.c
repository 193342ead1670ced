#include "core/emit/printer.h"

#include "core/ir/constant.h"

#include <assert.h>
#include <stdlib.h>

enum { LONGEST_STEM = 32, ELEMENTS_PER_LINE = 8 };

bool print_module(const Syntax *syntax, Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    Printer printer = {.arena = scratch, .syntax = syntax, .out = out};
    if (!lower_module(scratch, module, syntax->lowering, &printer.lowered, diagnostic))
        return false;
    print_header(module, out);
    syntax->module(&printer);
    buffer_free(&printer.preamble);
    return true;
}

/* Go wants valid UTF-8, and in C a line must not end in a backslash or in the trigraph for one. */
static void print_comment(Buffer *out, Span text) {
    buffer_puts(out, text.length && text.data[0] != ' ' ? "// " : "//");
    for (size_t i = 0; i < text.length; i++)
        buffer_putc(out,
                    (char)((text.data[i] >= ' ' && text.data[i] <= '~') || text.data[i] == '\t' ? text.data[i] : '?'));
    buffer_puts(out, span_ends_with(text, "\\") || span_ends_with(text, "?\?/") ? " .\n" : "\n");
}

void print_header(const Module *module, Buffer *out) {
    size_t start = out->length;
    const Span parts[] = {module->header, module->source};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (Span rest = parts[i], line; span_next_field(&rest, '\n', &line) && span_starts_with(line, ";");)
            print_comment(out, span_trim(line).length > 1 ? span_slice(span_trim(line), 1, span_trim(line).length)
                                                          : (Span){0});
    if (out->length > start)
        buffer_putc(out, '\n');
}

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

static void print_identifier(Buffer *out, Span name, const char *kind, uint32_t id) {
    if (!name.length || !is_letter(name.data[0]))
        buffer_putc(out, 'v');
    for (size_t i = 0; i < name.length && i < LONGEST_STEM; i++) {
        char c = name.data[i];
        buffer_putc(out, (char)(is_letter(c) || (c >= '0' && c <= '9') ? c : '_'));
    }
    buffer_puts(out, kind);
    buffer_unsigned(out, id);
}

void print_name(Buffer *out, const Value *value) {
    print_identifier(out, value->name, as_global(value) ? "_g" : as_function(value) ? "_f" : "_", value->id);
}

void print_label(Buffer *out, const Block *block) { print_identifier(out, block->name, "_b", block->id); }

/* Not printf's %a, whose form depends on the C library and the locale. */
static void print_float(Buffer *out, uint64_t bits, bool is_double) {
    uint32_t fraction_bits = is_double ? 52 : 23, exponent_bits = is_double ? 11 : 8;
    int exponent = (int)(bits >> fraction_bits & wide_mask(exponent_bits)) - (int)wide_mask(exponent_bits - 1);
    uint64_t fraction = bits << (64 - fraction_bits);
    buffer_puts(out, !bits ? "0x0.0" : bits >> (fraction_bits + exponent_bits) ? "-0x1." : "0x1.");
    for (bool first = bits; first || fraction; first = false, fraction <<= 4)
        buffer_putc(out, "0123456789abcdef"[fraction >> 60]);
    buffer_putc(out, 'p');
    buffer_signed(out, bits ? exponent : 0);
}

void print_number(Buffer *out, const Value *constant, bool is_signed) {
    Wide bits = as_constant(constant)->bits;
    if (type_is_float(constant->type))
        print_float(out, (uint64_t)bits, constant->type->kind == TYPE_DOUBLE);
    else if (is_signed && constant->type->bits <= 64)
        buffer_signed(out, (int64_t)wide_signed(bits, constant->type->bits));
    else
        buffer_unsigned(out, (uint64_t)bits);
}

void print_elements(Printer *printer, const Global *global, const char *indent, const char *suffix) {
    for (uint64_t i = 0; i < global->content_type->count; i++) {
        print_text(printer, i % ELEMENTS_PER_LINE ? ", " : i ? ",\n" : "\n");
        print_text(printer, i % ELEMENTS_PER_LINE ? "" : indent);
        print_number(printer->out, as_constant(global->initializer)->elements[i], false);
        print_text(printer, suffix);
    }
}

void print_parameters(Printer *printer, const Function *function, const char *separator) {
    for (uint32_t i = 0; i < function->arguments.count; i++) {
        print_text(printer, i ? ", " : "");
        print_value(printer, function->arguments.items[i]);
        print_text(printer, separator);
        print_type(printer, function->arguments.items[i]->type);
    }
}

void print_blocks(Printer *printer, const Function *function, StatementPrinter *statement) {
    FOR_BLOCKS (block, function) {
        if (block->predecessors.count)
            print_label(printer->out, block);
        print_text(printer, block->predecessors.count ? ":\n" : "\n");
        FOR_INSTRUCTIONS (instruction, block)
            statement(printer, instruction);
    }
}

void print_operands(Printer *printer, const Instruction *instruction, uint32_t first) {
    for (uint32_t i = first; i < instruction->operands.count; i++) {
        print_text(printer, i > first ? ", " : "");
        print_value(printer, instruction_operand(instruction, i));
    }
}

void print_preamble_at(Printer *printer, size_t length) {
    Buffer *out = printer->out;
    size_t extra = printer->preamble.length;
    if (!extra)
        return;
    buffer_reserve(out, extra);
    memmove(out->data + length + extra, out->data + length, out->length - length);
    memcpy(out->data + length, printer->preamble.data, extra);
    out->length += extra;
    printer->preamble.length = 0;
}

static const char *operator_of(const Instruction *instruction) {
    static const char *const operators[OP_COUNT] = {
        [OP_ADD] = "+",  [OP_SUB] = "-",  [OP_MUL] = "*",   [OP_UDIV] = "/",  [OP_SDIV] = "/", [OP_UREM] = "%",
        [OP_SREM] = "%", [OP_SHL] = "<<", [OP_LSHR] = ">>", [OP_ASHR] = ">>", [OP_AND] = "&",  [OP_OR] = "|",
        [OP_XOR] = "^",  [OP_FADD] = "+", [OP_FSUB] = "-",  [OP_FMUL] = "*",  [OP_FDIV] = "/"};
    static const char *const comparisons[OUTCOME_UNORDERED] = {NULL, "==", ">", ">=", "<", "<=", "!=", NULL};
    const char *symbol = op_table[instruction->op].class == CLASS_COMPARE
                             ? comparisons[predicate_outcomes(instruction->predicate) % OUTCOME_UNORDERED]
                             : operators[instruction->op];
    assert(symbol); /* lower.h lists the operations and predicates that reach a writer */
    return symbol;
}

static const Type *accessed_type(const Instruction *access) {
    return access->op == OP_STORE ? instruction_operand(access, 0)->type : access->value.type;
}

static void print_part(Printer *printer, const Instruction *instruction, char letter) {
    const Syntax *syntax = printer->syntax;
    switch (letter) {
    case 'r': print_value(printer, &instruction->value); break;
    case '0':
    case '1':
    case '2': print_value(printer, instruction_operand(instruction, (uint32_t)(letter - '0'))); break;
    case 'T':
    case 'S': syntax->type(printer->out, instruction->value.type, letter == 'S'); break;
    case 't':
    case 's': syntax->type(printer->out, instruction_operand(instruction, 0)->type, letter == 's'); break;
    case 'm': print_type(printer, accessed_type(instruction)); break;
    case 'o': print_text(printer, operator_of(instruction)); break;
    case '*': print_operands(printer, instruction, 1); break;
    default: syntax->escape(printer, instruction, letter);
    }
}

void print_pattern(Printer *printer, const Instruction *instruction, const char *pattern) {
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2) {
        buffer_append(printer->out, (Span){pattern, (size_t)(mark - pattern)});
        print_part(printer, instruction, mark[1]);
    }
    print_text(printer, pattern);
}

static int compare_keys(const void *first, const void *second) {
    Wide a = as_constant(((const SwitchCase *)first)->key)->bits,
         b = as_constant(((const SwitchCase *)second)->key)->bits;
    return (a > b) - (a < b);
}

static int compare_edges(const void *first, const void *second) {
    uint32_t a = ((const SwitchCase *)first)->edge->to->id, b = ((const SwitchCase *)second)->edge->to->id;
    return a == b ? compare_keys(first, second) : (a > b) - (a < b);
}

SwitchCase *switch_cases(Arena *arena, const Instruction *dispatch, bool by_edge) {
    uint32_t count = dispatch->operands.count - 1;
    SwitchCase *cases = ARENA_ARRAY(arena, SwitchCase, count);
    for (uint32_t i = 0; i < count; i++)
        cases[i] = (SwitchCase){instruction_operand(dispatch, i + 1), dispatch->successors.items[i + 1]};
    qsort(cases, count, sizeof *cases, by_edge ? compare_edges : compare_keys);
    return cases;
}
