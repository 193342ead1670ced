/* Checking a value against what is promised of it. */
#include "core/interpreter/exact/state.h"

#include "core/text/text.h"

typedef enum { KEPT, BROKEN, IN_DOUBT } Keeping;

static Keeping keeps_ranges(const Ranges *ranges, const Cell *cell, uint32_t bits) {
    if (cell->unknown)
        return IN_DOUBT;
    for (Wide all = wide_mask(bits); ranges; ranges = ranges->next) {
        bool is_inside = false;
        for (const Wide *pair = ranges->bounds.items; pair && pair + 1 < ranges->bounds.items + ranges->bounds.count;
             pair += 2)
            is_inside |= ((cell->bits - pair[0]) & all) < ((pair[1] - pair[0]) & all);
        if (!is_inside)
            return BROKEN;
    }
    return KEPT;
}

static Keeping keeps_alignment(const Program *program, const Cell *pointer, uint64_t alignment) {
    Cell address = exact_to_integer(program, pointer, 64);
    return address.unknown & (alignment - 1) ? IN_DOUBT : address.bits & (alignment - 1) ? BROKEN : KEPT;
}

static Keeping keeps_classes(const Cell *cell, Leaf leaf, uint32_t excluded) {
    uint32_t classes = float_classes(cell, leaf);
    return !(classes & excluded) ? KEPT : classes & ~excluded ? IN_DOUBT : BROKEN;
}

static void settle(Program *program, Cell *cell, Keeping keeping, const char *promise) {
    if (keeping == KEPT || cell->doubts & DOUBT_POISON)
        return;
    if (keeping == BROKEN)
        *cell = exact_poison(program, promise);
    else if (!program->is_target)
        *cell = cell_partly_known(cell->bits, cell->unknown, cell->doubts | DOUBTS_POISON);
}

static void check_scalar(Program *program, const ValuePromises *promises, Leaf leaf, Cell *cell) {
    bool is_pointer = leaf.kind == TYPE_POINTER;
    if (cell->doubts & DOUBT_UNDEF && !(promises->flags & PROMISE_NOUNDEF) &&
        (promises->ranges || promises->excluded_classes || promises->flags & PROMISE_NONNULL))
        *cell = exact_use(program, cell);
    if (promises->ranges && leaf.kind == TYPE_INT)
        settle(program, cell, keeps_ranges(promises->ranges, cell, leaf.bits), "range");
    if (promises->excluded_classes && !is_pointer && leaf.kind != TYPE_INT)
        settle(program, cell, keeps_classes(cell, leaf, promises->excluded_classes), "nofpclass");
    if (promises->flags & PROMISE_NONNULL && is_pointer)
        settle(program, cell, cell->unknown ? IN_DOUBT : cell->bits ? KEPT : BROKEN, "nonnull");
    if (promises->alignment && is_pointer && !(cell->doubts & DOUBT_POISON))
        settle(program, cell, keeps_alignment(program, cell, promises->alignment), "align");
}

static bool check_extent(Program *program, const ValuePromises *promises, const Cell *pointer) {
    uint64_t size = promises->dereferenceable;
    if (promises->dereferenceable_or_null > size && (pointer->bits || pointer->doubts))
        size = promises->dereferenceable_or_null;
    if (!size)
        return true;
    Allocation *object = pointer->doubts ? NULL : exact_object(program, pointer);
    if (!object || object->objection || (!pointer->provenance && pointer->bits))
        return exact_suspect(program, "it is not known whether a pointer is dereferenceable");
    if (!exact_holds(program, object, (uint64_t)pointer->bits, size) || (!object->live && !object->depth))
        return exact_undefined(program, "a pointer breaks dereferenceable");
    return !(promises->flags & PROMISE_WRITABLE && object->constant) ||
           exact_undefined(program, "a pointer breaks writable");
}

bool exact_check(Program *program, const ValuePromises *promises, const Footprint *type, Cell *cells) {
    for (uint32_t i = 0; promises_check_value(promises) && i < type->leaf_count; i++) {
        check_scalar(program, promises, type->leaves[i], &cells[i]);
        if ((promises->flags & PROMISE_NOUNDEF && !exact_require_defined(program, &cells[i], "noundef is broken by")) ||
            (type->leaves[i].kind == TYPE_POINTER && !check_extent(program, promises, &cells[i])))
            return false;
    }
    return true;
}

/* `first` is the place of the bundle's first value among the action's operands. */
static bool check_bundle(Program *program, const Action *action, Cell *registers, Span tag, uint32_t first,
                         uint32_t count) {
    if (span_is_listed(tag, " \"ignore\" \"cold\" "))
        return true;
    ValuePromises promises = {.flags = PROMISE_NOUNDEF | (span_is(tag, "\"nonnull\"") ? PROMISE_NONNULL : 0)};
    bool has_number = span_is_listed(tag, " \"align\" \"dereferenceable\" ");
    if (count < 1u + has_number || first + count > action->count ||
        (!has_number && !span_is_listed(tag, " \"nonnull\" \"noundef\" ")))
        return exact_stop(program, END_UNKNOWN, "an operand bundle is not modelled: ", tag);
    for (uint32_t i = 0; i < count; i++)
        if (action_lanes(action, first + i) != 1 || (i && action_lane(action, registers, first + i, 0)->doubts))
            return exact_unknown(program, "a value in an operand bundle is not modelled");
    Cell value = *action_lane(action, registers, first, 0);
    uint64_t number = has_number ? (uint64_t)action_lane(action, registers, first + 1, 0)->bits : 0;
    if (span_is(tag, "\"align\"") && (!number || number & (number - 1)))
        return !value.bits || exact_suspect(program, "an assumed alignment is not a power of two");
    if (count > 2 && !value.doubts)
        value.bits -= action_lane(action, registers, first + 2, 0)->bits;
    *(span_is(tag, "\"align\"") ? &promises.alignment : &promises.dereferenceable) = number;
    return exact_check(program, &promises, action->operands[first].type, &value);
}

bool run_assume(Program *program, const Action *action, Cell *registers) {
    const Cell *condition = &registers[action->a];
    if (!exact_require_known(program, condition, "an assume of"))
        return false;
    if (!condition->bits)
        return exact_undefined(program, "an assume is false");
    Lexer lexer = lexer_start(action->count > 1 ? text_spelling(action->instruction) : (Span){0});
    uint32_t first = 1;
    for (Token before = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END; before = token) {
        if (before.kind != TOKEN_STRING || !token_is(token, '('))
            continue;
        uint32_t count = 0;
        for (int depth = 1; depth > 0 && (token = lexer_next(&lexer)).kind != TOKEN_END; depth += token_nesting(token))
            count += (!count && !token_is(token, ')')) || (depth == 1 && token_is(token, ','));
        if (!check_bundle(program, action, registers, before.text, first, count))
            return false;
        first += count;
    }
    return true;
}
