/* What an unknown function returns. */
#include "core/refinement/outside_call.h"

enum { FRESH_OBJECT_BYTES = 1 << 12 };

/* By the source's declaration, which both sides can agree on whatever a pass has done to the call. */
static const Contract *declared_contract(const OutsideCall *call) {
    Program *source = call->world->source;
    const Function *callee =
        call->event.callee.length ? as_function(module_find(source->module, call->event.callee)) : NULL;
    return callee && callee->arguments.count <= call->action->count ? exact_contract(source, callee) : NULL;
}

static bool peek_at(OutsideCall *call, const Cell *pointer, bool is_allowed) {
    Program *program = call->program;
    MemoryPlace place = {exact_object_index(program, pointer->provenance), (uint64_t)pointer->bits};
    Allocation *object = &program->objects.items[place.object];
    Byte byte;
    if (!is_allowed || call->is_opaque)
        return program->is_target
                   ? is_allowed || exact_undefined(program, "an unknown function breaks memory or readnone")
                   : exact_unknown(program, "a call may read less than its callee's declaration says");
    if (!object->live || !exact_holds(program, object, place.address, 1))
        return exact_unknown(program, "a function that reads its argument is given nothing to read");
    if (!exact_read(program, place, 1, NULL, &byte))
        return false;
    call->result_key = mix(call->result_key, byte.bits);
    call->doubts |= byte.doubts;
    return true;
}

bool outside_peek(OutsideCall *call) {
    const World *world = call->world;
    const Palette *palette = &world->drawing.palette;
    const CallInput *input = world->drawing.input;
    const Contract *declared = declared_contract(call);
    if (!input->has_curious_callees || !declared || declared->flags & PROMISE_SPECULATABLE ||
        !call->action->type->leaf_count)
        return true;
    for (uint32_t i = 0, seen = 0; i < declared->count; seen += action_lanes(call->action, i++)) {
        const Observed *value = action_lanes(call->action, i) == 1 ? &world->seen.items[seen] : NULL;
        if (!value || value->leaf.kind != TYPE_POINTER || !(declared->effects.arguments & MAY_READ) ||
            declared->arguments[i].flags & PROMISE_NO_READ)
            continue;
        if (value->cell.doubts)
            call->doubts |= value->cell.doubts;
        else if (value->cell.bits && !peek_at(call, &value->passed, value->permission & MAY_READ))
            return false;
    }
    uint32_t open = palette->pointer_arguments & ~(uint32_t)(world->exclusive >> 1);
    if (!(declared->effects.other & MAY_READ) || (!palette->symbols.count && !open))
        return true;
    Cell other = palette->symbols.count
                     ? palette->symbols.items[input->seed % palette->symbols.count]
                     : value_own_object(call->program, &(Draw){.index = (uint32_t)__builtin_ctz(open)});
    return peek_at(call, &other, call->event.effects.other & MAY_READ);
}

/* `index` is that of the event, from 1, or 0 for a pure call. */
static bool give_result(const OutsideCall *call, uint32_t index, const Cell *returned) {
    const Action *action = call->action;
    const ValuePromises *promises = &action->site->bound->result;
    Cell *to = &call->registers[action->to];
    for (uint32_t i = 0; i < action->type->leaf_count; i++) {
        Leaf leaf = action->type->leaves[i];
        uint64_t key = mix(index ? mix(DRAW_RESULT, index) : call->result_key,
                           (uint64_t)i << 16 | (uint64_t)leaf.kind << 8 | leaf.bits);
        if (returned)
            to[i] = returned[i];
        else if (!index && call->doubts && !call->program->is_target)
            to[i] = cell_partly_known(0, wide_mask(leaf.bits), DOUBTS_POISON | DOUBTS_UNDEF);
        else
            to[i] = drawing_value(&call->world->drawing,
                                  (Draw){key, DRAW_RESULT, leaf, index, .callee = call->event.callee}, promises);
    }
    return true;
}

bool outside_return(const OutsideCall *call, uint32_t index) {
    const Action *action = call->action;
    const Contract *declared = declared_contract(call);
    bool is_fresh = declared && declared->result.flags & PROMISE_NOALIAS;
    if (!is_fresh && call->contract->result.flags & PROMISE_NOALIAS &&
        !exact_suspect(call->program, "noalias on one call's result is not modelled"))
        return false;
    if (is_fresh && action->operation.result_kind == TYPE_POINTER) {
        Cell *to = &call->registers[action->to];
        if (!index)
            return exact_unknown(call->program, "a pure call with a noalias result is not modelled");
        if (!exact_allocate(call->program, ALLOCATION_HEAP, FRESH_OBJECT_BYTES, 64, to))
            return false;
        exact_object(call->program, to)->zeroed = true;
        return true;
    }
    for (uint32_t i = 0; i < action->count; i++) {
        bool is_declared = declared && i < declared->count && declared->arguments[i].flags & PROMISE_RETURNED;
        if (is_declared && action_lanes(action, i) == action->type->leaf_count)
            return give_result(call, index, &call->registers[action->operands[i].first]);
        if (call->contract->arguments[i].flags & PROMISE_RETURNED &&
            !exact_suspect(call->program, "returned on one call is not modelled"))
            return false;
    }
    return give_result(call, index, NULL);
}
