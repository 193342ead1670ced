/* Intrinsics that work across the lanes of vectors. */
#include "core/interpreter/exact/state.h"

static const Cell zero;

/* Whether a lane is switched on by the mask at `operand` and, if it follows, by an explicit vector length. LangRef
 * leaves open what a poison lane of a mask does. */
static bool is_enabled(Program *program, const Action *action, Cell *registers, uint32_t operand, bool has_length,
                       uint32_t lane, bool *enabled) {
    const Cell *length = has_length ? action_lane(action, registers, operand + 1, 0) : NULL;
    const Cell *mask = length && lane >= length->bits ? &zero : action_lane(action, registers, operand, lane);
    *enabled = mask->bits;
    return !(mask->doubts | (length ? length->doubts : 0)) ||
           exact_unknown(program, "a mask is poison or is not known");
}

/* The action's operation is what is repeated. With two operands the first is a start value; four add a mask. */
bool run_reduction(Program *program, const Action *action, Cell *registers) {
    uint32_t vector = action->count > 1;
    Cell total = registers[action->a];
    for (uint32_t lane = !vector; lane < action_lanes(action, vector); lane++) {
        Cell before = total;
        bool enabled = true;
        if ((action->count > 3 && !is_enabled(program, action, registers, 2, true, lane, &enabled)) ||
            (enabled &&
             !exact_compute(program, action->operation, action->flags,
                            (const Cell *[]){&before, action_lane(action, registers, vector, lane), &zero}, &total)))
            return false;
    }
    registers[action->to] = total;
    return true;
}

/* The place of a result's lane among those of the first two operands, end to end; out of range for poison. */
static uint64_t source_lane(const Program *program, const Action *action, Cell *registers, uint64_t lane) {
    const Instruction *call = action->instruction;
    uint64_t count = action_lanes(action, 0);
    uint64_t index = (uint64_t)wide_signed(action_lane(action, registers, action->count - 1, 0)->bits,
                                           action_leaf(action, action->count - 1).bits);
    switch (action->operation.intrinsic) {
    case INTRINSIC_VECTOR_REVERSE: return count - 1 - lane;
    case INTRINSIC_VP_REVERSE:
        return lane < index && action_lane(action, registers, 1, (uint32_t)lane)->bits ? index - 1 - lane : UINT64_MAX;
    case INTRINSIC_VECTOR_SPLICE: return lane + (index >> 63 ? count + index : index);
    case INTRINSIC_VECTOR_INTERLEAVE2: return lane / 2 + lane % 2 * count;
    case INTRINSIC_VECTOR_DEINTERLEAVE2: return 2 * lane < count ? 2 * lane : 2 * lane + 1 - count;
    case INTRINSIC_VECTOR_EXTRACT:
        index = lane + index * (call->value.type->scalable ? program->layout.vscale : 1);
        return index < count ? index : UINT64_MAX;
    default:
        index *= instruction_operand(call, 2)->type->scalable ? program->layout.vscale : 1;
        return lane - index < action_lanes(action, 1) ? count + lane - index : lane;
    }
}

bool run_rearrange(Program *program, const Action *action, Cell *registers) {
    uint32_t count = action_lanes(action, 0);
    for (uint32_t lane = 0; lane < action->type->leaf_count; lane++) {
        uint64_t from = source_lane(program, action, registers, lane);
        bool is_second = from >= count;
        registers[action->to + lane] =
            is_second && (action->count < 2 || from - count >= action_lanes(action, 1))
                ? exact_poison(program, "the index")
                : *action_lane(action, registers, is_second, (uint32_t)from - (is_second ? count : 0));
    }
    return true;
}

/* stepvector, and vscale, which is a scalar. */
bool run_lane_numbers(Program *program, const Action *action, Cell *registers) {
    for (uint32_t lane = 0; lane < action->type->leaf_count; lane++)
        registers[action->to + lane] = cell_known((action->type->is_vector ? lane : program->layout.vscale) &
                                                  wide_mask(action->operation.result_bits));
    return true;
}

static bool has_known_operands(Program *program, const Action *action, Cell *registers, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++)
        for (uint32_t lane = 0; lane < action_lanes(action, i); lane++)
            if (action_lane(action, registers, i, lane)->doubts)
                return exact_unknown(program, "a mask is poison or is not known");
    return true;
}

bool run_lane_mask(Program *program, const Action *action, Cell *registers) {
    for (uint32_t lane = 0; lane < action->type->leaf_count; lane++)
        registers[action->to + lane] = cell_known(registers[action->a].bits + lane < registers[action->b].bits);
    return has_known_operands(program, action, registers, 0, 2);
}

bool run_vector_length(Program *program, const Action *action, Cell *registers) {
    Wide left = registers[action->a].bits;
    Wide most = registers[action->b].bits * (action_lane(action, registers, 2, 0)->bits ? program->layout.vscale : 1);
    registers[action->to] = cell_known((left < most ? left : most) & wide_mask(action->operation.result_bits));
    return has_known_operands(program, action, registers, 0, 3) &&
           (left <= most || exact_suspect(program, "the machine chooses a vector length"));
}

bool run_count_lanes(Program *program, const Action *action, Cell *registers) {
    uint32_t lane = 0;
    while (lane < action_lanes(action, 0) && !registers[action->a + lane].bits && !registers[action->a + lane].doubts)
        lane++;
    bool is_empty = lane == action_lanes(action, 0);
    registers[action->to] = is_empty && registers[action->b].bits
                                ? exact_poison(program, "an edge case")
                                : cell_known(lane & wide_mask(action->operation.result_bits));
    return has_known_operands(program, action, registers, 0, 1);
}

bool run_last_active(Program *program, const Action *action, Cell *registers) {
    registers[action->to] = *action_lane(action, registers, 2, 0);
    for (uint32_t lane = 0; lane < action_lanes(action, 0); lane++)
        if (action_lane(action, registers, 1, lane)->bits)
            registers[action->to] = registers[action->a + lane];
    return has_known_operands(program, action, registers, 1, 2);
}

bool run_predicated_merge(Program *program, const Action *action, Cell *registers) {
    for (uint32_t lane = 0; lane < action->type->leaf_count; lane++)
        registers[action->to + lane] = exact_select(
            program,
            lane < action_lane(action, registers, 3, 0)->bits ? action_lane(action, registers, 0, lane) : &zero,
            action_lane(action, registers, 1, lane), action_lane(action, registers, 2, lane));
    return has_known_operands(program, action, registers, 3, 4);
}

bool run_partial_reduction(Program *program, const Action *action, Cell *registers) {
    run_identity(program, action, registers);
    for (uint32_t lane = 0; lane < action_lanes(action, 1); lane++) {
        Cell *to = &registers[action->to + lane % action->type->leaf_count], before = *to;
        if (!exact_compute(program, action->operation, 0,
                           (const Cell *[]){&before, &registers[action->b + lane], &zero}, to))
            return false;
    }
    return exact_suspect(program, "the machine chooses the lanes of a partial reduction");
}

/* The operands are: what is stored, if anything; the pointers; before LLVM 22, an alignment; the mask; and then a
 * vector length, or the lanes for a load to pass through. */
bool run_masked_access(Program *program, const Action *action, Cell *registers) {
    Intrinsic id = action->operation.intrinsic;
    bool stores = !action->type->leaf_count,
         packs = id == INTRINSIC_MASKED_EXPANDLOAD || id == INTRINSIC_MASKED_COMPRESSSTORE;
    bool has_length = span_starts_with(intrinsic_table[id].name, "vp.");
    uint32_t mask = action->count - 1 - (has_length || !stores);
    const Footprint *vector = stores ? action->operands[0].type : action->type;
    uint64_t alignment = mask > stores + 1u ? (uint64_t)action_lane(action, registers, stores + 1u, 0)->bits : 1;
    if (!vector->is_vector || vector->packs_bits)
        return exact_unknown(program, "a vector in memory has lanes that are not whole bytes");
    for (uint32_t lane = 0, used = 0; lane < vector->leaf_count; lane++) {
        MemoryAccess access = {*action_lane(action, registers, stores, lane), .tags = action_tags(action)};
        uint64_t offset = action->operands[stores].type->is_vector ? 0 : (packs ? used : lane) * vector->stride;
        bool enabled;
        if (!is_enabled(program, action, registers, mask, has_length, lane, &enabled))
            return false;
        access.pointer.bits += offset;
        access.alignment = (alignment | offset) & -(alignment | offset);
        used += enabled;
        if (!enabled && !stores)
            registers[action->to + lane] =
                has_length ? exact_poison(program, "the mask") : *action_lane(action, registers, mask + 1, lane);
        else if (enabled && (stores ? !exact_store(program, access, vector->element, &registers[action->a + lane])
                                    : !exact_load(program, access, vector->element, &registers[action->to + lane])))
            return false;
    }
    return true;
}
