/* Choosing the handler of an instruction that is neither a call nor a terminator.
 *
 * The checks of shapes here are only what keeps a handler within its registers. An instruction that is ill-typed in
 * another way computes something harmless, or stops the run. */
#include "core/interpreter/exact/state.h"

void exact_describe_operands(Action *action) {
    static const Leaf none = {TYPE_VOID, 1, 0};
    const Leaf *from = action->count && action_lanes(action, 0) ? action->operands[0].type->leaves : &none;
    const Leaf *to = action->type->leaf_count ? action->type->leaves : &none;
    action->operation.kind = from->kind;
    action->operation.bits = from->bits;
    action->operation.result_kind = to->kind;
    action->operation.result_bits = to->bits;
    action->a = action->count > 0 ? action->operands[0].first : 0;
    action->b = action->count > 1 ? action->operands[1].first : action->a;
}

static bool plan_address(Program *program, Action *action) {
    const Instruction *address = action->instruction;
    const Footprint *indexed = footprint_of(&program->layout, address->access_type);
    IndexScale *scales = ARENA_ARRAY(program->arena, IndexScale, action->count);
    action->scales = scales;
    for (uint32_t i = 1; indexed && i < action->count; i++) {
        const Value *index = instruction_operand(address, i);
        Wide field = 0;
        if (i > 1 && indexed->fields) {
            value_as_int(index->kind == CONSTANT_AGGREGATE ? as_constant(index)->elements[0] : index, &field);
            if (field >= indexed->count || index->kind == CONSTANT_TEXT)
                return false;
            scales[i] = (IndexScale){indexed->fields[field].offset, true};
            indexed = indexed->fields[field].type;
            continue;
        }
        if (i > 1 && (!indexed->element || indexed->stride != indexed->element->size))
            return false;
        indexed = i > 1 ? indexed->element : indexed;
        scales[i].size = indexed->size;
    }
    return indexed && action->operation.kind == TYPE_POINTER;
}

static bool plan_member(Action *action, uint32_t first_index, const Footprint *expected) {
    const Footprint *type = action->operands[0].type;
    for (uint32_t i = first_index; i < action->count; i++) {
        Wide index;
        if (!value_as_int(instruction_operand(action->instruction, i), &index) || index >= type->count)
            return false;
        MemberPlace member = footprint_member(type, (uint64_t)index);
        action->leaf += member.first_leaf;
        type = member.type;
    }
    return type->leaf_count == expected->leaf_count;
}

static uint8_t short_cut_of(const Action *action) {
    Operation operation = action->operation;
    if (action->type->leaf_count != 1 || operation.kind != TYPE_INT || operation.result_kind != TYPE_INT ||
        (operation.op >= OP_UDIV && operation.op <= OP_SREM))
        return SHORT_NONE;
    return operation.bits > 64       ? SHORT_INTEGER
           : operation.op == OP_ADD  ? SHORT_ADD
           : operation.op == OP_ICMP ? SHORT_COMPARE
                                     : SHORT_INTEGER;
}

static bool is_scalar(const Action *action, uint32_t operand) { return action_lanes(action, operand) == 1; }

static bool choose(Action *action, Handler *handler, bool fits) {
    action->handler = handler;
    return fits;
}

/* For instructions whose operands all have scalars. */
static bool decode_filled(Program *program, Action *action) {
    uint32_t count = action->count, lanes = action->type->leaf_count;
    switch (action->operation.op) {
    case OP_GETELEMENTPTR: return choose(action, run_element_pointer, plan_address(program, action));
    case OP_LOAD: return choose(action, run_load, count == 1);
    case OP_CMPXCHG:
        return choose(action, run_compare_exchange, count == 3 && is_scalar(action, 1) && lanes == 2 && !action->flags);
    case OP_ATOMICRMW:
        return choose(action, run_read_modify_write,
                      count == 2 && is_scalar(action, 1) && lanes == 1 && !action->flags);
    case OP_BITCAST:
        return choose(action, run_bitcast,
                      action_lanes(action, 0) * action->operation.bits == lanes * action->operation.result_bits);
    case OP_SELECT:
        action->short_cut = lanes == 1 && !action->flags ? SHORT_SELECT : SHORT_NONE;
        return choose(action, run_select, count == 3);
    case OP_FREEZE: return choose(action, run_freeze, true);
    case OP_EXTRACTELEMENT: return choose(action, run_extract_lane, count == 2 && lanes == 1);
    case OP_INSERTELEMENT: return choose(action, run_insert_lane, count == 3);
    case OP_SHUFFLEVECTOR: return choose(action, run_shuffle, count == 3);
    default: break;
    }
    OpClass class = op_table[action->operation.op].class;
    action->short_cut = short_cut_of(action);
    return choose(action, run_lanewise,
                  (class >= CLASS_INT_BINARY && class <= CLASS_COMPARE) || action->operation.op == OP_FNEG);
}

bool exact_decode_value(Program *program, Action *action) {
    const Instruction *instruction = action->instruction;
    uint32_t count = action->count;
    bool filled = count;
    for (uint32_t i = 0; i < count; i++)
        filled &= action_lanes(action, i) > 0;
    action->operation = (Operation){.op = (uint8_t)instruction->op, .predicate = (uint8_t)instruction->predicate};
    exact_describe_operands(action);
    if (instruction->traits & (TRAIT_INALLOCA | TRAIT_SWIFTERROR) || (!instruction->block && instruction->opaque))
        return false;
    switch (instruction->op) {
    case OP_FENCE: return choose(action, run_nothing, true);
    case OP_LANDINGPAD: return choose(action, run_landing_pad, true);
    case OP_ALLOCA:
        action->slot = footprint_of(&program->layout, instruction->access_type);
        return choose(action, run_alloca, action->slot && action->type->leaf_count == 1 && (filled || !count));
    case OP_STORE: return choose(action, run_store, count == 2 && is_scalar(action, 1));
    case OP_EXTRACTVALUE: return choose(action, run_extract_member, count && plan_member(action, 1, action->type));
    case OP_INSERTVALUE:
        return choose(action, run_insert_member,
                      count > 2 && action->type == action->operands[0].type &&
                          plan_member(action, 2, action->operands[1].type));
    case OP_SELECT:
    case OP_FREEZE:
        return action->type->leaf_count ? filled && decode_filled(program, action) : choose(action, run_nothing, true);
    default: return filled && decode_filled(program, action);
    }
}
