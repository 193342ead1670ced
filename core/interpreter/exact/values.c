/* Instructions that work lane by lane, or only move scalars about. */
#include "core/interpreter/exact/state.h"

enum { FOLLOWED_FREEZES = 2 };

static const Cell zero;

/* An intrinsic with two results, such as sadd.with.overflow, has the lanes of the second after those of the first. */
bool run_lanewise(Program *program, const Action *action, Cell *registers) {
    uint32_t lanes = action_lanes(action, 0);
    Operation operation = action->operation;
    for (uint32_t i = 0; i < action->type->leaf_count; i++) {
        const Cell *operands[3] = {&zero, &zero, &zero};
        for (uint32_t operand = 0; operand < action->count && operand < 3; operand++)
            operands[operand] = action_lane(action, registers, operand, i < lanes ? i : i - lanes);
        if (i >= lanes && operation.intrinsic) {
            operation.second = true;
            operation.result_bits = 1;
        }
        if (!exact_compute(program, operation, action->flags, operands, &registers[action->to + i]))
            return false;
    }
    return true;
}

Cell exact_select(Program *program, const Cell *condition, const Cell *first, const Cell *second) {
    Cell chooser = exact_use(program, condition);
    if (!chooser.doubts || chooser.doubts & DOUBT_POISON)
        return chooser.doubts ? chooser : chooser.bits ? *first : *second;
    const Cell *chosen = chooser.bits ? first : second, *other = !chooser.unknown ? chosen
                                                                 : chooser.bits   ? second
                                                                                  : first;
    Cell cell = cell_either(chosen, other, chooser.doubts);
    if (!(cell.doubts & DOUBT_POISON) && !cell.provenance && (chosen->provenance | other->provenance) && !cell.unknown)
        cell.doubts |= DOUBT_MAY_BE_POISON; /* a pointer whose object is not known */
    return cell;
}

bool run_select(Program *program, const Action *action, Cell *registers) {
    for (uint32_t i = 0; i < action->type->leaf_count; i++) {
        Cell *to = &registers[action->to + i];
        *to = exact_select(program, action_lane(action, registers, 0, i), action_lane(action, registers, 1, i),
                           action_lane(action, registers, 2, i));
        if (action->flags && leaf_is_float(action->type->leaves[i]))
            exact_apply_fast_math(program, action->flags, action->type->leaves[i], to);
    }
    return true;
}

bool run_float_check(Program *program, const Action *action, Cell *registers) {
    for (uint32_t i = 0; i < action->type->leaf_count; i++)
        if (leaf_is_float(action->type->leaves[i]))
            exact_apply_fast_math(program, action->flags, action->type->leaves[i], &registers[action->to + i]);
    return true;
}

bool run_identity(Program *program, const Action *action, Cell *registers) {
    (void)program;
    for (uint32_t i = 0; i < action->type->leaf_count; i++)
        registers[action->to + i] = *action_lane(action, registers, 0, i);
    return true;
}

bool run_freeze(Program *program, const Action *action, Cell *registers) {
    for (uint32_t i = 0; i < action->type->leaf_count; i++) {
        Cell cell = *action_lane(action, registers, 0, i);
        if (cell.doubts & DOUBTS_POISON)
            cell = cell_undef(action->type->leaves[i].bits);
        if (cell.doubts & DOUBTS_UNDEF)
            cell = program->is_target ? exact_use(program, &cell) : cell_partly_known(cell.bits, cell.unknown, 0);
        if (cell.doubts == DOUBT_CHOSEN && action->type->leaves[i].kind == TYPE_INT)
            cell = (Cell){cell.bits, cell.unknown, DOUBT_CHOSEN | DOUBT_FROZEN, ++program->freezes};
        /* Following each way apart keeps the uses of a frozen condition in agreement. */
        if (cell.unknown == 1 && program->environment && program->choice_count < FOLLOWED_FREEZES)
            cell = cell_known((cell.bits & ~(Wide)1) | (program->choices >> program->choice_count++ & 1));
        registers[action->to + i] = cell;
    }
    return true;
}

void exact_regroup(const Program *program, const Cell *from, uint32_t from_count, uint32_t from_bits, Cell *to,
                   uint32_t to_count, uint32_t to_bits) {
    bool reversed = program->layout.big_endian;
    for (uint32_t lane = 0; lane < to_count; lane++) {
        Cell cell = {0};
        for (uint32_t done = 0, taken; done < to_bits && !(cell.doubts & DOUBT_POISON); done += taken) {
            uint32_t bit = lane * to_bits + done, shift = bit % from_bits;
            const Cell *part = &from[reversed ? from_count - 1 - bit / from_bits : bit / from_bits];
            taken = from_bits - shift < to_bits - done ? from_bits - shift : to_bits - done;
            Wide unknown = part->unknown >> shift & wide_mask(taken);
            cell.bits |= (part->bits >> shift & wide_mask(taken)) << done;
            cell.unknown |= unknown << done;
            cell.doubts |= unknown ? part->doubts : part->doubts & DOUBTS_POISON;
            cell = part->doubts & DOUBT_POISON ? *part : cell;
        }
        if (cell.doubts && cell.doubts != DOUBT_UNDEF && !(cell.doubts & DOUBT_POISON))
            cell = cell_partly_known(cell.bits, cell.unknown, cell.doubts);
        to[reversed ? to_count - 1 - lane : lane] = cell;
    }
}

bool run_bitcast(Program *program, const Action *action, Cell *registers) {
    if (action->operation.kind == TYPE_POINTER)
        return run_identity(program, action, registers);
    exact_regroup(program, &registers[action->a], action_lanes(action, 0), action->operation.bits,
                  &registers[action->to], action->type->leaf_count, action->operation.result_bits);
    return true;
}

/* What a lane is when the index does not name one. */
static Cell without_lane(Program *program, const Cell *index, Leaf leaf) {
    if (index->doubts && !(index->doubts & DOUBT_POISON))
        return cell_partly_known(0, wide_mask(leaf.bits), index->doubts | DOUBTS_POISON);
    return index->doubts ? *index : exact_poison(program, "the index");
}

bool run_extract_lane(Program *program, const Action *action, Cell *registers) {
    Cell index = exact_use(program, &registers[action->b]);
    registers[action->to] = index.doubts || index.bits >= action_lanes(action, 0)
                                ? without_lane(program, &index, action_leaf(action, 0))
                                : registers[action->a + (uint32_t)index.bits];
    return true;
}

bool run_insert_lane(Program *program, const Action *action, Cell *registers) {
    Cell index = exact_use(program, action_lane(action, registers, 2, 0));
    for (uint32_t i = 0; i < action->type->leaf_count; i++)
        registers[action->to + i] = index.doubts || index.bits >= action->type->leaf_count
                                        ? without_lane(program, &index, action_leaf(action, 0))
                                        : *action_lane(action, registers, i == index.bits, i);
    return true;
}

bool run_shuffle(Program *program, const Action *action, Cell *registers) {
    uint32_t lanes = action_lanes(action, 0);
    for (uint32_t i = 0; i < action->type->leaf_count; i++) {
        const Cell *index = action_lane(action, registers, 2, i);
        registers[action->to + i] =
            index->doubts || index->bits >= (Wide)2 * lanes
                ? exact_poison(program, "the mask")
                : *action_lane(action, registers, index->bits >= lanes, (uint32_t)index->bits % lanes);
    }
    return true;
}

bool run_extract_member(Program *program, const Action *action, Cell *registers) {
    (void)program;
    memmove(&registers[action->to], &registers[action->a + action->leaf], action->type->leaf_count * sizeof(Cell));
    return true;
}

bool run_insert_member(Program *program, const Action *action, Cell *registers) {
    run_identity(program, action, registers);
    memmove(&registers[action->to + action->leaf], &registers[action->b], action_lanes(action, 1) * sizeof(Cell));
    return true;
}
