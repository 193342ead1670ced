/* The values of constants, and what globals hold at first. */
#include "core/interpreter/exact/state.h"

#include "core/text/float/literal.h"

enum { MOST_DEPTH = 16, MOST_OPERANDS = 12, MOST_CELLS = 160 };

static bool fill(Cell *cells, const Footprint *type, Cell each) {
    for (uint32_t i = 0; i < type->leaf_count; i++)
        cells[i] = each.doubts == DOUBT_UNDEF ? cell_undef(type->leaves[i].bits) : each;
    return true;
}

/* The reader keeps as text the floats that it cannot compute with, and scalable or very wide splats. */
static bool read_literal(const Value *constant, const Footprint *type, Cell *cells) {
    Lexer lexer = lexer_start(constant->name);
    Token token = lexer_next(&lexer);
    if (token_is_word(token, "splat"))
        for (int skipped = 0; skipped < 3; skipped++)
            token = lexer_next(&lexer);
    Type *scalar = type_scalar(constant->type);
    Wide bits = token_is_word(token, "true");
    if (!type->leaf_count || type_is_aggregate(scalar))
        return !type->leaf_count;
    if (token.kind == TOKEN_INTEGER && type_is_int(scalar) && token.text.data[0] <= '9')
        bits = token_integer(token) & wide_mask(scalar->bits);
    else if (!bits && (token.kind != TOKEN_FLOAT || !float_format_of(scalar) ||
                       !float_parse(token.text, float_format_of(scalar), &bits)))
        return false;
    return fill(cells, type, cell_known(bits));
}

static bool evaluate(Program *program, const Value *value, Cell *cells, uint32_t depth);

static bool evaluate_expression(Program *program, const Instruction *expression, const Footprint *type, Cell *cells,
                                uint32_t depth) {
    Cell registers[MOST_CELLS];
    Operand operands[MOST_OPERANDS];
    Action action = {.flags = expression->flags,
                     .count = expression->operands.count,
                     .type = type,
                     .operands = operands,
                     .instruction = expression};
    uint32_t used = type->leaf_count;
    for (uint32_t i = 0; i < action.count; i++) {
        const Value *operand = instruction_operand(expression, i);
        const Footprint *footprint = footprint_of(&program->layout, operand->type);
        if (i == MOST_OPERANDS || !footprint || used + footprint->leaf_count > MOST_CELLS ||
            !evaluate(program, operand, &registers[used], depth + 1))
            return false;
        operands[i] = (Operand){used, footprint};
        used += footprint->leaf_count;
    }
    if (!exact_decode_value(program, &action) || !action.handler(program, &action, registers))
        return false;
    memcpy(cells, registers, type->leaf_count * sizeof *cells);
    return true;
}

static bool evaluate(Program *program, const Value *value, Cell *cells, uint32_t depth) {
    const Constant *constant = (const Constant *)value;
    const Footprint *type = footprint_of(&program->layout, value->type);
    if (!type || depth > MOST_DEPTH)
        return false;
    switch (value->kind) {
    case CONSTANT_INT:
    case CONSTANT_FLOAT: return fill(cells, type, cell_known(constant->bits));
    case CONSTANT_ZERO: return fill(cells, type, cell_known(0));
    case CONSTANT_UNDEF: return fill(cells, type, cell_undef(1));
    case CONSTANT_POISON: return fill(cells, type, cell_poison(0));
    case VALUE_GLOBAL:
    case VALUE_FUNCTION:
        return exact_symbol_address(program, value).bits && fill(cells, type, exact_symbol_address(program, value));
    case CONSTANT_BLOCK_ADDRESS:
        return constant->block && fill(cells, type, exact_block_address(program, constant->block));
    case CONSTANT_EXPRESSION: return evaluate_expression(program, constant->expression, type, cells, depth);
    case CONSTANT_TEXT: return read_literal(value, type, cells);
    case CONSTANT_AGGREGATE: break;
    default: return false;
    }
    for (uint64_t i = 0; i < type->count; i++) {
        MemberPlace member = footprint_member(type, i);
        if (footprint_of(&program->layout, constant->elements[i]->type) != member.type ||
            !evaluate(program, constant->elements[i], cells + member.first_leaf, depth + 1))
            return false;
    }
    return true;
}

/* A constant outlives the run, so it must not name an origin of poison. */
bool exact_constant(Program *program, const Value *constant, Cell *cells) {
    const Action *action = program->action;
    program->action = NULL;
    bool modelled = evaluate(program, constant, cells, 0);
    program->action = action;
    return modelled;
}

static uint64_t first_member(const Footprint *type, uint64_t offset) {
    if (!type->fields)
        return type->stride ? offset / type->stride : type->count;
    uint64_t low = 0;
    for (uint64_t high = type->count; low + 1 < high;)
        *(type->fields[(low + high) / 2].offset <= offset ? &low : &high) = (low + high) / 2;
    return low;
}

static bool fill_part(Program *program, const Value *value, const Footprint *type, uint64_t address, Page *page) {
    uint64_t end = page->address + PAGE_BYTES, skipped = page->address > address ? page->address - address : 0;
    bool is_uniform = value->kind == CONSTANT_UNDEF || value->kind == CONSTANT_POISON;
    Byte bytes[WIDE_BITS / 8];
    Cell cell = value->kind == CONSTANT_UNDEF ? cell_undef(8) : cell_poison(0);
    if (value->kind == CONSTANT_ZERO || skipped >= type->stored)
        return true;
    if (type->count && !is_uniform) {
        bool modelled = value->kind == CONSTANT_AGGREGATE && !(type->is_vector && type->packs_bits);
        for (uint64_t i = first_member(type, skipped); modelled && i < type->count; i++) {
            MemberPlace member = footprint_member(type, i);
            if (address + member.offset >= end)
                break;
            modelled = fill_part(program, as_constant(value)->elements[i], member.type, address + member.offset, page);
        }
        return modelled;
    }
    if (!is_uniform && (footprint_of(&program->layout, value->type) != type || !exact_constant(program, value, &cell)))
        return false;
    exact_encode(program, &cell, is_uniform ? (Leaf){TYPE_INT, 8, 0} : type->leaves[0], bytes);
    for (uint64_t i = skipped; i < type->stored && address + i < end; i++)
        page->bytes[address + i - page->address] = bytes[is_uniform ? 0 : i];
    return true;
}

bool exact_fill_page(Program *program, const Allocation *global, Page *page) {
    const Global *symbol = as_global(global->symbol);
    return fill_part(program, symbol->initializer, footprint_of(&program->layout, symbol->content_type),
                     global->address, page);
}
