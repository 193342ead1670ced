/* Pointers: an object, and an offset into it on each of the two targets of layout.h. Addresses are never known. */
#include "core/interpreter/portable/state.h"

enum { FLAGS_IN_BOUNDS = FLAG_INBOUNDS | FLAG_NUSW | FLAG_NUW };

Cell pointer_to_symbol(const Interpreter *interpreter, const Value *symbol) {
    uint32_t skipped = symbol->kind == VALUE_GLOBAL ? interpreter->module->functions.count : 0;
    return (Cell){.object = FIRST_FUNCTION_OBJECT + skipped + symbol->id};
}

Cell pointer_to_block(const Block *block) {
    return (Cell){.offset = {(int32_t)block->id, (int32_t)block->function->value.id}, .object = OBJECT_LABELS};
}

/* The object, if it is still there and the pointer is within it or just past its end. */
static const Object *object_around(const Interpreter *interpreter, const Cell *pointer) {
    const Object *object = &interpreter->objects.items[pointer->object];
    Extent offset = pointer->offset;
    bool within = offset.wide >= 0 && offset.wide <= object->size.wide && offset.narrow >= 0 &&
                  offset.narrow <= object->size.narrow;
    return within && object->generation == pointer->generation ? object : NULL;
}

static bool is_near(int64_t offset) { return offset >= -LAYOUT_MOST_BYTES && offset <= LAYOUT_MOST_BYTES; }

Evaluation pointer_advance(const Interpreter *interpreter, const Cell *pointer, const Cell *index, uint32_t bits,
                           Extent stride) {
    uint32_t doubts = pointer->doubts | index->doubts;
    if (doubts)
        return (Evaluation){cell_in_doubt(doubts), .broken = doubts & DOUBT_POISON ? 0 : FLAGS_IN_BOUNDS};
    SignedWide whole_count = wide_signed(cell_bits(index, bits), bits);
    int64_t count = (int32_t)whole_count;
    int64_t wide = pointer->offset.wide + count * stride.wide, narrow = pointer->offset.narrow + count * stride.narrow;
    if (count != whole_count || !is_near(wide) || !is_near(narrow) || pointer->object == OBJECT_LABELS)
        return (Evaluation){cell_in_doubt(DOUBT_UNPORTABLE), .broken = FLAGS_IN_BOUNDS};
    Evaluation result = {*pointer, .broken = count < 0 ? FLAG_NUW : 0};
    result.cell.offset = (Extent){(int32_t)wide, (int32_t)narrow};
    if (!object_around(interpreter, pointer) || !object_around(interpreter, &result.cell))
        result.broken = FLAGS_IN_BOUNDS;
    return result;
}

static bool is_null(const Cell *pointer) { return !(pointer->low | pointer->high); }

static uint32_t order(int32_t x, int32_t y) { return x == y ? OUTCOME_EQUAL : x > y ? OUTCOME_GREATER : OUTCOME_LESS; }

static bool cannot_be_null(const Interpreter *interpreter, const Cell *pointer) {
    const Object *object = object_around(interpreter, pointer);
    return pointer->object == OBJECT_LABELS || (object && object->layout);
}

/* Whether no other object can have this address. The end of one object may be the start of the next, and a dead slot
 * may be reused. */
static bool has_own_address(const Interpreter *interpreter, const Cell *pointer) {
    const Object *object = object_around(interpreter, pointer);
    return object && object->layout && object->live && !object->mergeable && pointer->offset.wide < object->size.wide &&
           pointer->offset.narrow < object->size.narrow;
}

/* The outcomes that an unsigned compare may have, on some target. */
static uint32_t possible_outcomes(const Interpreter *interpreter, const Cell *a, const Cell *b) {
    const uint32_t unequal = OUTCOME_LESS | OUTCOME_GREATER;
    if (is_null(b) && cannot_be_null(interpreter, a))
        return OUTCOME_GREATER;
    if (is_null(a) && cannot_be_null(interpreter, b))
        return OUTCOME_LESS;
    if (a->high != b->high || a->object == OBJECT_LABELS)
        return has_own_address(interpreter, a) && has_own_address(interpreter, b) ? unequal : unequal | OUTCOME_EQUAL;
    if (interpreter->objects.items[a->object].generation != a->generation)
        return unequal | OUTCOME_EQUAL;
    uint32_t outcomes = order(a->offset.wide, b->offset.wide) | order(a->offset.narrow, b->offset.narrow);
    bool may_wrap = !object_around(interpreter, a) || !object_around(interpreter, b);
    return outcomes & unequal && may_wrap ? outcomes | unequal : outcomes;
}

static Evaluation compare(const Interpreter *interpreter, Predicate predicate, const Cell *a, const Cell *b) {
    uint32_t possible = possible_outcomes(interpreter, a, b), satisfying = predicate_outcomes(predicate);
    if (possible != OUTCOME_EQUAL && predicate_is_signed(predicate))
        possible |= OUTCOME_LESS | OUTCOME_GREATER;
    bool known = !(possible & satisfying) || !(possible & ~satisfying);
    return (Evaluation){known ? cell_of((possible & satisfying) != 0) : cell_in_doubt(DOUBT_UNPORTABLE),
                        .broken = possible == OUTCOME_EQUAL ? 0 : FLAG_SAMESIGN};
}

static Cell to_integer(const Interpreter *interpreter, const Cell *pointer, uint32_t bits) {
    Extent offset = pointer->offset;
    if (pointer->object == OBJECT_NULL && offset.wide == offset.narrow && offset.wide >= 0)
        return cell_of((Wide)offset.wide & wide_mask(bits));
    if (pointer->object <= OBJECT_LABELS || !object_around(interpreter, pointer))
        return cell_in_doubt(DOUBT_UNPORTABLE);
    Cell address = *pointer;
    address.doubts = DOUBT_UNPORTABLE | DOUBT_ADDRESS;
    return address;
}

static Cell to_pointer(const Cell *integer, uint32_t bits) {
    Cell pointer = *integer;
    pointer.doubts = 0;
    if (integer->doubts)
        return integer->doubts & DOUBT_ADDRESS && bits >= 64 ? pointer : cell_in_doubt(integer->doubts);
    if (cell_bits(integer, bits) > LAYOUT_MOST_BYTES)
        return cell_in_doubt(DOUBT_UNPORTABLE);
    return (Cell){.offset = {(int32_t)integer->low, (int32_t)integer->low}};
}

static Evaluation subtract(const Cell *a, const Cell *b, uint32_t bits) {
    int32_t difference = a->offset.wide - b->offset.wide;
    if (a->high != b->high || difference != a->offset.narrow - b->offset.narrow)
        return (Evaluation){cell_in_doubt(DOUBT_UNPORTABLE), .broken = FLAGS_WRAP};
    return (Evaluation){cell_of((Wide)difference & wide_mask(bits)),
                        .broken = bits < 64 || difference < 0 ? FLAGS_WRAP : FLAG_NSW};
}

Evaluation evaluate_pointer(const Interpreter *interpreter, Operation operation, const Cell *a, const Cell *b) {
    uint32_t doubts = a->doubts | b->doubts;
    if (operation.op == OP_SUB)
        return subtract(a, b, operation.bits);
    if (operation.op == OP_INTTOPTR)
        return (Evaluation){.cell = to_pointer(a, operation.bits)};
    if (doubts)
        return (Evaluation){cell_in_doubt(doubts), .broken = doubts & DOUBT_POISON ? 0 : FLAG_SAMESIGN};
    if (operation.op == OP_ICMP)
        return compare(interpreter, operation.predicate, a, b);
    if (operation.op == OP_PTRTOINT)
        return (Evaluation){.cell = to_integer(interpreter, a, operation.result_bits)};
    return operation.op == OP_BITCAST ? (Evaluation){.cell = *a} : evaluation_unsupported();
}
