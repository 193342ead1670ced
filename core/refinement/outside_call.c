/* What a call gives an unknown function, and what it allows it. */
#include "core/refinement/outside_call.h"

#include "core/base/hash.h"

static uint32_t stated_permission(const OutsideCall *call, const ValuePromises *promises) {
    const Contract *contract = call->contract;
    Effects effects = contract->effects;
    bool can_keep =
        (effects.arguments | effects.inaccessible | effects.other) & MAY_WRITE || call->action->type->leaf_count;
    if (promises->byval)
        return MAY_READ;
    return (effects.arguments & (promises->flags & PROMISE_NO_READ ? 0 : MAY_READ)) |
           (effects.arguments & (promises->flags & PROMISE_NO_WRITE ? 0 : MAY_WRITE)) |
           (can_keep && !(promises->flags & PROMISE_NO_CAPTURE) ? MAY_CAPTURE : 0);
}

static void see_argument(OutsideCall *call, uint32_t index) {
    World *world = call->world;
    Operand operand = call->action->operands[index];
    const ValuePromises *promises = &call->contract->arguments[index];
    uint32_t first = world->seen.count;
    world_see(world, call->program, operand.type, &call->registers[operand.first]);
    call->is_opaque |=
        promises->flags & (PROMISE_NOALIAS | PROMISE_INITIALIZES | PROMISE_DEAD_ON_RETURN | PROMISE_DEAD_ON_UNWIND);
    for (Observed *value = world->seen.items + first; value < world->seen.items + world->seen.count; value++) {
        uint64_t bits = (uint64_t)(value->cell.bits ^ value->cell.bits >> 64) + value->cell.doubts;
        call->call_key = mix(call->call_key, bits);
        if (value->leaf.kind != TYPE_POINTER) {
            call->result_key = mix(call->result_key, bits);
            call->doubts |= value->cell.doubts;
            continue;
        }
        call->has_vague_pointer |= value->cell.doubts || value->by_contents || promises->byval;
        value->stated = (uint8_t)stated_permission(call, promises);
        value->permission = value->cell.doubts || !value->cell.provenance
                                ? 0
                                : (uint8_t)(value->stated & exact_permission(call->program, &value->passed));
        if (promises->byval && !value->cell.doubts) {
            value->by_contents = true;
            value->byte_count = (uint32_t)promises->byval->stored;
            value->permission = MAY_READ;
        }
    }
}

void outside_describe(OutsideCall *call) {
    const Program *program = call->program;
    const Function *callee = call->action->site->bound->callee;
    Event *event = &call->event;
    event->address =
        callee ? exact_symbol_address(program, &callee->value) : call->registers[call->action->site->target];
    event->callee = callee ? callee->value.name : (Span){0};
    event->effects = call->contract->effects;
    for (const CallFrame *frame = exact_frame(program); frame->restricted; frame--) {
        event->effects.other &= frame->contract->effects.other;
        event->effects.inaccessible &= frame->contract->effects.inaccessible;
    }
    call->callee_key = callee ? hash_bytes(event->callee) : mix(0, (uint64_t)event->address.bits);
    call->result_key = mix(call->callee_key, DRAW_RESULT);
    call->call_key = mix(call->callee_key, 0);
    call->is_opaque = action_tags(call->action);
    call->world->seen.count = 0;
    for (uint32_t i = 0; i < call->action->count; i++)
        see_argument(call, i);
    uint32_t access = event->effects.other;
    for (uint32_t i = 0; i < call->world->seen.count; i++) {
        const Observed *value = &call->world->seen.items[i];
        access |= value->permission & (value->by_contents ? MAY_READ : MAY_ACCESS);
    }
    call->is_pure = call->contract->flags & PROMISE_SPECULATABLE ||
                    (access != MAY_ACCESS && event->effects.inaccessible != MAY_ACCESS);
    event->may_free = !(call->flags & PROMISE_NOFREE) && event->effects.other & MAY_WRITE;
}

bool outside_check_arguments(const OutsideCall *call) {
    for (uint32_t i = 0; i < call->action->count; i++) {
        const ValuePromises *promises = &call->contract->arguments[i];
        const Cell *pointer = &call->registers[call->action->operands[i].first];
        MemoryAccess whole = {*pointer, promises->byval ? promises->byval->stored : 0, promises->alignment,
                              .kind = MAY_READ};
        bool was_tail_call = exact_frame(call->program)->in_tail_call;
        if (call->action->operands[i].type->leaf_count != 1 || action_leaf(call->action, i).kind != TYPE_POINTER)
            continue;
        if (promises->flags & (PROMISE_INITIALIZES | PROMISE_DEAD_ON_RETURN) &&
            !exact_suspect(call->program, "initializes and dead_on_return are not modelled for an unknown function"))
            return false;
        exact_frame(call->program)->in_tail_call = false;
        if (whole.size && !exact_reach(call->program, &whole, &(MemoryPlace){0}))
            return false;
        exact_frame(call->program)->in_tail_call = was_tail_call;
        if (!pointer->doubts)
            exact_note_initialised(call->program, pointer->provenance, (uint64_t)pointer->bits - INT32_MAX, UINT32_MAX);
    }
    return true;
}
