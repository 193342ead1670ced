/* Unknown functions. Each may do whatever the source's attributes allow, and the target's must allow as much.
 *
 * A call that can read what it writes is an event, and both sides must make the same ones in order. Any other call is
 * pure: LLVM may merge or delete it, so what it writes and returns depends only on its arguments and on what it reads.
 * It may still be undefined for arguments that the source never passes. */
#include "core/refinement/outside_call.h"

#include "core/base/hash.h"

enum { MOST_DRAWN_BYTES = 1 << 19, DRAW_FUEL = 4, KEY_KNOWN = 1, KEY_ANY_ARGUMENTS = 2, KEY_READS_NO_OTHER = 4 };

static Conduct choose_conduct(OutsideCall *call, uint64_t key, uint32_t index) {
    bool must_progress = call->flags & (PROMISE_MUSTPROGRESS | PROMISE_LOOP_PROGRESSES);
    call->event.may_stop = !(call->flags & PROMISE_WILLRETURN) && !(call->is_pure && must_progress);
    if (call->contract->flags & PROMISE_NORETURN && call->contract->flags & PROMISE_NOUNWIND)
        return CONDUCT_STOP;
    Draw draw = {key, DRAW_CONDUCT, {TYPE_INT, 8, 0}, index, .callee = call->event.callee};
    Conduct conduct = (Conduct)drawing_value(&call->world->drawing, draw, NULL).bits;
    if (conduct == CONDUCT_UNWIND && !(call->flags & PROMISE_NOUNWIND))
        return conduct;
    if (call->contract->flags & PROMISE_NORETURN || (conduct == CONDUCT_STOP && call->event.may_stop))
        return CONDUCT_STOP;
    return conduct >= CONDUCT_UNWIND || call->is_pure || call->is_opaque ? CONDUCT_RETURN : conduct;
}

static bool has_inner_noalias(const Program *program) {
    for (uint32_t i = 0; i < program->live_derivations.count; i++) {
        const PointerDerivation *each = &program->derivations.items[program->live_derivations.items[i]];
        if (each->depth > 1 && each->flags & (PROMISE_NOALIAS | PROMISE_INITIALIZES))
            return true;
    }
    return false;
}

static bool record_event(OutsideCall *call) {
    World *world = call->world;
    RunTrace *trace = world->trace;
    call->event.sees_arguments = !call->is_pure && !call->is_opaque;
    call->event.sees_memory = call->event.sees_arguments && call->event.effects.other & MAY_READ;
    call->event.hidden = world->exclusive;
    for (uint32_t i = 0; !call->event.sees_arguments && i < world->seen.count; i++)
        world->seen.items[i].byte_count = 0;
    if (!world_record(world, call->event))
        return false;
    Event *event = &VECTOR_LAST(trace->events);
    if (event->conduct != CONDUCT_RETURN && event->conduct < CONDUCT_UNWIND && !outside_aim(world, event))
        event->conduct = CONDUCT_RETURN;
    for (uint32_t i = event->first_value; event->effects.other == MAY_ACCESS && i < trace->values.count; i++) {
        const Observed *value = &trace->values.items[i];
        if (value->by_contents && value->permission == (MAY_ACCESS | MAY_CAPTURE) &&
            !(value->passed.provenance & PROVENANCE_DERIVED) && !call->is_opaque)
            VECTOR_PUSH(world->arena, world->captured, i);
    }
    return outside_act(call, event, trace->events.count);
}

static bool call_in_source(OutsideCall *call) {
    RunTrace *trace = call->world->trace;
    uint32_t index = trace->events.count + 1;
    call->is_opaque |= has_inner_noalias(call->program);
    if (!call->is_pure) {
        call->event.conduct = choose_conduct(call, conduct_key(index), index);
        return record_event(call);
    }
    uint32_t *callee = table_slot(call->world->arena, &trace->pure_calls, call->callee_key);
    *callee |= call->event.effects.other & MAY_READ && !(call->flags & PROMISE_SPECULATABLE) ? 0 : KEY_READS_NO_OTHER;
    bool is_vague =
        (*callee |= call->doubts || call->has_vague_pointer ? KEY_ANY_ARGUMENTS : KEY_KNOWN) & KEY_ANY_ARGUMENTS;
    /* A pure call that has returned for these arguments returns again, even where no promise binds it to. */
    if ((!is_vague && !table_get(&trace->pure_calls, call->call_key)) || call->contract->flags & PROMISE_NORETURN)
        call->event.conduct = choose_conduct(call, mix(call->call_key, DRAW_CONDUCT), 0);
    if (call->event.conduct == CONDUCT_STOP && !call->event.may_stop)
        return exact_unknown(call->program, "a call that neither returns nor has an effect may be undefined");
    if (call->event.conduct != CONDUCT_RETURN) {
        call->event.pure = call->call_key;
        call->event.may_stop = false;
        return record_event(call);
    }
    *table_slot(call->world->arena, &trace->pure_calls, call->call_key) = KEY_KNOWN;
    return outside_touch(call) && outside_return(call, 0);
}

/* Which promise of the target's forbids what the callee may do in the source; NULL if none does. */
static const char *forbidding_promise(const OutsideCall *call, const Event *expected) {
    const World *world = call->world;
    if (expected->pure)
        return NULL;
    if (expected->effects.other & ~call->event.effects.other ||
        expected->effects.inaccessible & ~call->event.effects.inaccessible)
        return "an unknown function breaks memory";
    for (uint32_t i = 0; i < expected->value_count; i++) {
        const Observed *allowed = &world->trace->values.items[expected->first_value + i],
                       *found = &world->seen.items[i];
        bool is_moved = allowed->by_contents && !found->by_contents;
        uint32_t lacking =
            allowed->permission &
            ~(uint32_t)(is_moved || found->cell.provenance & PROVENANCE_GUESSED ? found->stated : found->permission);
        if (lacking)
            return lacking & MAY_ACCESS ? "an unknown function breaks readonly, writeonly, memory or tail"
                                        : "an unknown function breaks captures";
    }
    return expected->may_free && !call->event.may_free ? "an unknown function breaks nofree" : NULL;
}

/* LLVM moves a pure call that returns above one that may not, even if it is not speculatable. And nobody can tell a
 * pure call that does not return from an endless loop. */
static bool may_be_early(const OutsideCall *call) {
    const uint32_t returns = PROMISE_WILLRETURN | PROMISE_NOUNWIND;
    const Event *next = world_next_event(call->world);
    return call->contract->flags & PROMISE_SPECULATABLE ||
           (call->flags & PROMISE_NOUNWIND && next->kind == EVENT_END && next->ending == END_ENDLESS) ||
           ((call->contract->flags & returns) == returns && !call->world->drawing.palette.pedantic &&
            VECTOR_LAST(call->world->trace->events).ending != END_RETURNED);
}

static bool call_in_target(OutsideCall *call) {
    World *world = call->world;
    const Event *expected = world_next_event(world);
    const KeyTable *pure = &world->trace->pure_calls;
    const Function *declared = as_function(module_find(world->source->module, call->event.callee));
    bool is_expected =
        expected->kind == EVENT_CALL && expected->address.bits == call->event.address.bits &&
        (!expected->pure || expected->pure == call->call_key || call->contract->flags & PROMISE_NORETURN);
    bool is_made = table_get(pure, call->call_key) || table_get(pure, call->callee_key) & KEY_ANY_ARGUMENTS;
    if (call->event.callee.length && (!declared || declared->first))
        return exact_stop(call->program, END_UNKNOWN, "it calls a function that the source does not declare: @",
                          call->event.callee);
    if (is_made && !is_expected && !(table_get(pure, call->callee_key) & KEY_READS_NO_OTHER) &&
        !(call->event.effects.other & MAY_READ))
        return exact_undefined(call->program, "an unknown function breaks memory");
    if (!(is_expected && (expected->pure || !call->is_pure)) && (is_made || (call->is_pure && may_be_early(call))))
        return outside_touch(call) && outside_return(call, 0);
    if (!world_follow(world, call->event))
        return false;
    const char *broken = forbidding_promise(call, expected);
    return broken ? exact_undefined(call->program, broken) : outside_act(call, expected, world->position);
}

static bool call_unknown(Environment *environment, Program *program, const Action *action, Cell *registers) {
    const Contract *contract = action->site->bound->contract;
    OutsideCall call = {(World *)environment,
                        program,
                        action,
                        registers,
                        contract,
                        .flags = contract->flags | exact_frame(program)->flags};
    call.flags |= contract->flags & PROMISE_SPECULATABLE ? PROMISE_WILLRETURN | PROMISE_NOUNWIND : 0;
    if (contract->flags & PROMISE_ALLOCATOR)
        return exact_unknown(program, "allockind and allocsize are not modelled");
    outside_describe(&call);
    program->fuel -= action->count;
    return outside_check_arguments(&call) && (program->is_target ? call_in_target(&call) : call_in_source(&call));
}

/* A pass may change the type of a volatile access, but not its width. */
static bool touch_volatile(Environment *environment, Program *program, const Cell *pointer, const Footprint *type,
                           const Cell *stored) {
    World *world = (World *)environment;
    Event event = {stored ? EVENT_VOLATILE_STORE : EVENT_VOLATILE_LOAD,
                   .address = {pointer->bits, .provenance = exact_object_index(program, pointer->provenance)}};
    world->seen.count = 0;
    for (uint32_t i = 0; stored && !type->packs_bits && i < type->leaf_count; i++) {
        Byte bytes[WIDE_BITS / 8];
        exact_encode(program, &stored[i], type->leaves[i], bytes);
        for (const Byte *byte = bytes; byte < bytes + leaf_bytes(type->leaves[i]); byte++)
            VECTOR_PUSH(
                world->arena, world->seen,
                (Observed){{byte->bits, byte->unknown, byte->doubts, byte->provenance}, .leaf = {TYPE_INT, 8, 0}});
    }
    return program->is_target ? world_follow(world, event) : world_record(world, event);
}

static bool draw(Environment *environment, Program *program, MemoryPlace place, const Leaf *leaf, Byte *bytes) {
    Drawing *drawing = &((World *)environment)->drawing;
    program->fuel -= DRAW_FUEL;
    drawing_memory(drawing, place, leaf, bytes);
    return drawing->bytes.count < MOST_DRAWN_BYTES || exact_unknown(program, "it reads too much of its input");
}

Environment world_environment(void) { return (Environment){call_unknown, touch_volatile, draw}; }

bool trace_is_ambiguous(const RunTrace *trace) {
    for (uint32_t i = 0; i < trace->events.count; i++) {
        const Event *event = &trace->events.items[i];
        uint64_t key = event->callee.length ? hash_bytes(event->callee) : mix(0, (uint64_t)event->address.bits);
        if (event->kind == EVENT_CALL && !event->pure && table_get(&trace->pure_calls, key))
            return true;
    }
    return false;
}
