/* Returning and unwinding, and the promises that a call must have kept by then. */
#include "core/interpreter/exact/state.h"

static bool is_still_stored(Program *program, MemoryPlace place, uint32_t derivation) {
    const Allocation *object = &program->objects.items[place.object];
    if (!object->live ||
        place.address - object->address - (uint64_t)object->low >= (uint64_t)(object->high - object->low))
        return false;
    const Page *page = exact_page(program, place.object, place.address);
    const Byte *byte = page ? &page->bytes[place.address % PAGE_BYTES] : NULL;
    return byte && !(byte->doubts & DOUBT_POISON) && exact_is_based_on(program, byte->provenance, derivation);
}

/* A return writes undef to what `initializes` names and the function has not written. */
static bool finish_initialising(Program *program, const PointerDerivation *derivation) {
    static const Byte undef = {.unknown = UINT8_MAX, .doubts = DOUBT_UNDEF};
    for (uint64_t left = derivation->uninitialised; left; left &= left - 1) {
        MemoryPlace place = {derivation->object, derivation->address + (unsigned)__builtin_ctzll(left)};
        Allocation *object = &program->objects.items[place.object];
        if (!object->live || object->constant || !exact_holds(program, object, place.address, 1))
            return exact_undefined(program, "a return breaks initializes");
        if (!exact_write(program, place, 1, &undef))
            return false;
    }
    return true;
}

static bool keeps_parameter(Program *program, uint32_t index, const Cell *result, uint32_t count) {
    PointerDerivation derivation = program->derivations.items[index];
    if (result && !finish_initialising(program, &derivation))
        return false;
    for (uint32_t i = 0; derivation.flags & PROMISE_NO_RETURN_CAPTURE && result && i < count; i++)
        if (!(result[i].doubts & DOUBT_POISON) && exact_is_based_on(program, result[i].provenance, index))
            return exact_undefined(program, "a returned pointer breaks captures");
    for (uint32_t i = exact_frame(program)->first_stored;
         derivation.flags & PROMISE_NO_CAPTURE && i < program->stored_pointers.count; i++)
        if (is_still_stored(program, program->stored_pointers.items[i], index))
            return exact_undefined(program, "a stored pointer breaks captures");
    return true;
}

/* What the caller of a source may no longer read is not followed. `result` is NULL when unwinding. */
static bool leave(Program *program, const Cell *result, uint32_t count) {
    CallFrame *frame = exact_frame(program);
    for (uint32_t i = 0; program->frames.count > 2 && i < frame->contract->count; i++)
        if (frame->contract->arguments[i].flags & (result ? PROMISE_DEAD_ON_RETURN : PROMISE_DEAD_ON_UNWIND) &&
            !exact_suspect(program, "dead_on_return and dead_on_unwind are not modelled within a run"))
            return false;
    while (program->slots.count > frame->first_slot)
        exact_release(program, VECTOR_POP(program->slots));
    for (uint32_t i = frame->first_derivation; i < program->live_derivations.count; i++)
        if (!keeps_parameter(program, program->live_derivations.items[i], result, count))
            return false;
    while (program->live_derivations.count > frame->first_derivation)
        program->derivations.items[VECTOR_POP(program->live_derivations)].depth = 0;
    program->stored_pointers.count = frame->first_derivation ? program->stored_pointers.count : 0;
    frame->code->active--;
    program->frames.count--;
    exact_frame(program)->in_tail_call = false;
    program->registers = exact_frame(program)->registers;
    return true;
}

static bool keeps_returned(Program *program, const CallFrame *frame, const Cell *result, uint32_t count) {
    const Values *parameters = &frame->code->function->arguments;
    for (uint32_t i = 0; i < parameters->count; i++) {
        Operand parameter = frame->code->values[parameters->items[i]->id];
        for (uint32_t leaf = 0; frame->contract->arguments[i].flags & PROMISE_RETURNED && leaf < count &&
                                leaf < parameter.type->leaf_count;
             leaf++) {
            const Cell *given = &frame->registers[parameter.first + leaf];
            if (!given->doubts && !result[leaf].doubts && given->bits != result[leaf].bits)
                return exact_undefined(program, "a result breaks returned");
            if (given->doubts != result[leaf].doubts && !exact_suspect(program, "a result may break returned"))
                return false;
        }
    }
    return true;
}

bool run_return(Program *program, const Action *action, Cell *registers) {
    CallFrame frame = *exact_frame(program);
    uint32_t count = action->count ? action_lanes(action, 0) : 0;
    const Cell *values = &registers[action->a];
    if (frame.contract->flags & PROMISE_NORETURN)
        return exact_undefined(program, "a return breaks noreturn");
    if (!keeps_returned(program, &frame, values, count) || !leave(program, values, count))
        return false;
    const Action *call = exact_frame(program)->call;
    if (call && call->type->leaf_count != count)
        return exact_unknown(program, "a type or a constant is not modelled");
    Cell *to = call ? &program->registers[call->to] : exact_resize(program, &program->result, count);
    memcpy(to, values, count * sizeof *to);
    if (count && !exact_check(program, frame.result, action->operands[0].type, to))
        return false;
    program->next = call ? call + 1 : NULL;
    return call ? !call->flags || run_float_check(program, call, program->registers)
                : exact_stop(program, END_RETURNED, NULL, (Span){0});
}

/* The exception is one that every landing pad takes. */
bool exact_unwind(Program *program) {
    for (const Contract *contract = program->action->handler == run_call ? program->action->site->bound->contract
                                                                         : NULL;
         ;) {
        const Action *call = exact_frame(program)->call;
        if (contract && contract->flags & PROMISE_NOUNWIND)
            return exact_undefined(program, "an exception breaks nounwind");
        if (program->frames.count == 1)
            return exact_stop(program, END_UNWOUND, "it unwinds", (Span){0});
        exact_frame(program)->in_tail_call = false;
        if (contract && call->site->unwinds_to)
            return exact_transfer(program, call->site->unwinds_to);
        contract = exact_frame(program)->contract;
        if (!leave(program, NULL, 0))
            return false;
    }
}

bool run_resume(Program *program, const Action *action, Cell *registers) {
    for (uint32_t i = 0; action->count && i < action_lanes(action, 0) && i < COUNT_OF(program->exception); i++)
        program->exception[i] = registers[action->a + i];
    return exact_unwind(program);
}

bool run_landing_pad(Program *program, const Action *action, Cell *registers) {
    for (uint32_t i = 0; i < action->type->leaf_count; i++) {
        Cell *to = &registers[action->to + i];
        *to = i < COUNT_OF(program->exception) ? program->exception[i] : cell_known(0);
        to->bits &= wide_mask(action->type->leaves[i].bits);
        to->unknown &= wide_mask(action->type->leaves[i].bits);
    }
    return true;
}
