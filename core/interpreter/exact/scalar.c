/* One lane of an operation, whatever doubts its operands have. */
#include "core/interpreter/exact/state.h"

#include "core/base/hash.h"

enum { MOST_ENUMERATED_BITS = 4 };

uint64_t exact_choose(Program *program) {
    program->choice_count++;
    return program->choice_seed < 2 ? -program->choice_seed : hash_pair(program->choice_seed, program->choice_count);
}

Cell exact_use(Program *program, const Cell *cell) {
    if (!program->is_target || !(cell->doubts & DOUBT_UNDEF))
        return *cell;
    uint64_t low = exact_choose(program), high = exact_choose(program);
    return cell_known((cell->bits & ~cell->unknown) | (((Wide)high << 64 | low) & cell->unknown));
}

static bool is_division(Operation operation) { return operation.op >= OP_UDIV && operation.op <= OP_SREM; }

static bool is_on_integers(Operation operation) {
    return operation.kind == TYPE_INT && operation.result_kind == TYPE_INT;
}

static bool may_equal(const Cell *cell, Wide bits) {
    return cell->doubts & DOUBTS_POISON || !((cell->bits ^ bits) & ~cell->unknown);
}

static bool may_divide(Program *program, Operation operation, const Cell *a, const Cell *b) {
    Wide all = wide_mask(operation.bits);
    bool is_sure = !(b->doubts & ~(uint32_t)(DOUBT_POISON | DOUBT_UNDEF));
    if (b->doubts & DOUBT_POISON)
        return exact_require_defined(program, b, "a division by");
    if (may_equal(b, 0))
        return is_sure ? exact_undefined(program, "a division by zero")
                       : exact_unknown(program, "a divisor may be zero");
    if (operation.op == OP_UDIV || operation.op == OP_UREM || !may_equal(b, all) || !may_equal(a, all ^ all >> 1))
        return true;
    return is_sure && !(a->doubts & ~(uint32_t)(DOUBT_POISON | DOUBT_UNDEF))
               ? exact_undefined(program, "a signed division that overflows")
               : exact_unknown(program, "a signed division may overflow");
}

static bool compute_known(Program *program, Operation operation, uint32_t flags, const Cell *const operands[3],
                          Cell *to) {
    if (!is_on_integers(operation))
        return exact_compute_float(program, operation, flags, operands, to);
    Number number = integer_compute(operation, operands[0]->bits, operands[1]->bits, operands[2]->bits);
    if (number.unsupported)
        return exact_unknown(program, "an operation on these types is not modelled");
    *to = number.poison           ? exact_poison(program, operation.intrinsic ? "an edge case" : "the shift amount")
          : number.broken & flags ? exact_poison(program, flag_keywords[__builtin_ctz(number.broken & flags)].data)
                                  : cell_known(number.value);
    return true;
}

/* Whether the result is undef in every bit, because one operand is and the operation loses nothing. */
static bool stays_undef(Operation operation, uint32_t flags, const Cell *a, const Cell *b) {
    Op op = operation.op;
    const Cell *undef = a->doubts & DOUBT_UNDEF ? a : b;
    return undef->doubts == DOUBT_UNDEF && undef->unknown == wide_mask(operation.bits) && !flags &&
           !((a->doubts | b->doubts) & DOUBTS_POISON) &&
           (op == OP_ADD || op == OP_SUB || op == OP_XOR || op == OP_TRUNC ||
            (op == OP_ICMP && operation.predicate <= ICMP_NE));
}

/* Gives the unknown bits of a cell the low bits of `pattern`, and returns the rest of that. */
static uint32_t fill_in(Cell *cell, uint32_t pattern) {
    for (Wide left = cell->unknown; left; left &= left - 1, pattern >>= 1)
        cell->bits = (cell->bits & ~(left & -left)) | (pattern & 1 ? left & -left : 0);
    *cell = cell_known(cell->bits);
    return pattern;
}

static bool enumerate(Program *program, Operation operation, uint32_t flags, const Cell cells[3], uint32_t count,
                      Cell *to) {
    uint32_t doubts = cells[0].doubts | cells[1].doubts | cells[2].doubts;
    for (uint32_t pattern = 0; pattern < 1u << count; pattern++) {
        Cell each[3] = {cells[0], cells[1], cells[2]}, result;
        fill_in(&each[2], fill_in(&each[1], fill_in(&each[0], pattern)));
        if (!compute_known(program, operation, flags, (const Cell *[]){&each[0], &each[1], &each[2]}, &result))
            return false;
        *to = cell_either(pattern ? to : &result, &result, doubts);
    }
    return true;
}

/* LLVM keeps nnan and ninf when it regroups what fast-math makes associative. With reassoc alone it must drop them. */
static bool may_become_poison(Operation operation, uint32_t flags, bool only_rounded) {
    if (operation.op == OP_FPTOSI || operation.op == OP_FPTOUI || flags & FLAG_NNEG)
        return true;
    return flags & (FLAG_NNAN | FLAG_NINF) &&
           !(only_rounded && (flags & FLAGS_FAST_MATH & ~(uint32_t)(FLAG_NNAN | FLAG_NINF)) == FLAG_REASSOC);
}

/* Any NaN does for another in arithmetic. A rounded float is followed by its nominal value, to see flags break. */
static bool compute_in_doubt(Program *program, Operation operation, uint32_t flags, Cell cells[3], Cell *to) {
    uint32_t count = 0, doubts = cells[0].doubts | cells[1].doubts | cells[2].doubts;
    bool reads_sign = operation.intrinsic == INTRINSIC_COPYSIGN || operation.intrinsic == INTRINSIC_IS_FPCLASS;
    for (uint32_t i = 0; i < 3; i++) {
        if (cells[i].doubts & DOUBT_ROUNDED || (cells[i].doubts & DOUBT_NAN && !reads_sign))
            cells[i] = (Cell){cells[i].bits, .doubts = cells[i].doubts & DOUBT_MAY_BE_POISON};
        count += wide_ones(cells[i].unknown);
    }
    if (!enumerate(program, operation, flags, cells, count <= MOST_ENUMERATED_BITS ? count : 0, to))
        return false;
    if (doubts & DOUBT_NAN && (operation.op == OP_FNEG || operation.intrinsic == INTRINSIC_FABS) &&
        !(to->doubts & DOUBT_POISON))
        *to = (Cell){to->bits, wide_mask(operation.bits), to->doubts | DOUBT_NAN | DOUBT_CHOSEN, 0};
    if (count <= MOST_ENUMERATED_BITS && !(doubts & DOUBT_ROUNDED))
        return true;
    if (is_on_integers(operation)) {
        *to = exact_bound(operation, &cells[0], &cells[1], to->bits, doubts | (flags ? DOUBTS_POISON : 0));
        return true;
    }
    bool only_rounded = count <= MOST_ENUMERATED_BITS && !(to->doubts & DOUBTS_POISON);
    *to = cell_partly_known(to->bits, wide_mask(operation.result_bits),
                            doubts | (may_become_poison(operation, flags, only_rounded) ? DOUBTS_POISON : 0));
    to->doubts |= only_rounded && operation.result_kind != TYPE_INT ? DOUBT_ROUNDED : 0;
    return true;
}

bool exact_compute(Program *program, Operation operation, uint32_t flags, const Cell *const operands[3], Cell *to) {
    const Cell *a = operands[0], *b = operands[1];
    uint32_t doubts = a->doubts | b->doubts | operands[2]->doubts;
    if (operation.kind == TYPE_POINTER || operation.result_kind == TYPE_POINTER)
        return exact_compute_pointer(program, operation, flags, operands, to);
    flags |= operation.kind != TYPE_INT && exact_frame(program)->flags & PROMISE_LOOP_REORDERS ? FLAG_REASSOC : 0;
    if (is_division(operation) && !may_divide(program, operation, a, b))
        return false;
    if (!doubts)
        return compute_known(program, operation, flags, operands, to);
    if (doubts & DOUBT_POISON) {
        *to = a->doubts & DOUBT_POISON ? *a : b->doubts & DOUBT_POISON ? *b : *operands[2];
        return true;
    }
    if (stays_undef(operation, flags, a, b)) {
        *to = cell_undef(operation.result_bits);
        return true;
    }
    if (a->doubts & b->doubts & DOUBT_FROZEN && a->provenance == b->provenance &&
        (operation.op == OP_SUB || operation.op == OP_XOR || operation.op == OP_ICMP))
        return compute_known(program, operation, flags, (const Cell *[]){operands[2], operands[2], operands[2]}, to);
    if (doubts & DOUBT_ADDRESS && exact_compute_address(program, operation, flags, a, b, to))
        return true;
    Cell cells[3];
    for (uint32_t i = 0; i < 3; i++)
        cells[i] = exact_use(program, operands[i]);
    return program->is_target
               ? compute_known(program, operation, flags, (const Cell *[]){cells, cells + 1, cells + 2}, to)
               : compute_in_doubt(program, operation, flags, cells, to);
}
