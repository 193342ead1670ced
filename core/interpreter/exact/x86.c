/* The vector shifts and averages of x86, which instcombine turns into plain instructions. */
#include "core/interpreter/exact/state.h"

/* The count is a scalar, a vector's low 64 bits, or with operation.second one for each lane. A count that is too large
 * shifts everything out. */
static bool run_shift(Program *program, const Action *action, Cell *registers) {
    Operation shift = action->operation;
    Cell shared = registers[action->b];
    if (action_lanes(action, 1) > 1 && !shift.second)
        exact_regroup(program, &registers[action->b], 64u / action_leaf(action, 1).bits, action_leaf(action, 1).bits,
                      &shared, 1, 64);
    for (uint32_t lane = 0; lane < action->type->leaf_count; lane++) {
        const Cell *count = shift.second ? action_lane(action, registers, 1, lane) : &shared;
        const Cell *value = action_lane(action, registers, 0, lane);
        if (count->doubts | value->doubts)
            return exact_unknown(program, "an x86 intrinsic is given what is poison or is not known");
        bool clears = count->bits >= shift.bits && shift.op != OP_ASHR;
        Wide amount = count->bits < shift.bits ? count->bits : shift.bits - 1u;
        registers[action->to + lane] = cell_known(clears ? 0 : integer_compute(shift, value->bits, amount, 0).value);
    }
    return true;
}

static bool run_average(Program *program, const Action *action, Cell *registers) {
    for (uint32_t lane = 0; lane < action->type->leaf_count; lane++) {
        const Cell *a = action_lane(action, registers, 0, lane), *b = action_lane(action, registers, 1, lane);
        if (a->doubts | b->doubts)
            return exact_unknown(program, "an x86 intrinsic is given what is poison or is not known");
        registers[action->to + lane] =
            cell_known((a->bits + b->bits + 1) / 2 & wide_mask(action->operation.result_bits));
    }
    return true;
}

Handler *exact_find_x86(const Function *callee, Action *action) {
    Span rest = callee->value.name, stem = {0};
    for (int i = 0; i < 4; i++) /* llvm.x86.EXTENSION.STEM.WIDTH */
        span_next_field(&rest, '.', &stem);
    if (action->count != 2 || !action->type->is_vector || action->operands[0].type != action->type ||
        action->operation.kind != TYPE_INT || !action_lanes(action, 1) || action_leaf(action, 1).bits > 64 ||
        64 % action_leaf(action, 1).bits || (action_lanes(action, 1) > 1 && action->operands[1].type->stored < 8))
        return NULL;
    if (span_is(stem, "pavg"))
        return run_average;
    if (!span_is_listed(stem, " psll pslli psllv psrl psrli psrlv psra psrai psrav "))
        return NULL;
    action->operation.op = stem.data[2] == 'l' ? OP_SHL : stem.data[3] == 'l' ? OP_LSHR : OP_ASHR;
    action->operation.second = span_ends_with(stem, "v");
    return run_shift;
}
