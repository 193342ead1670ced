/* Unknown functions. Each may do whatever the source's attributes allow, and the target's must allow as much.
 *
 * A call that can read what it writes is an event, and both sides must make the same ones in order. Any other call is
 * pure: LLVM may merge or delete it, so it changes nothing here and its result depends only on its arguments. It may
 * still be undefined for arguments that the source never passes. */
#include "core/refinement/trace.h"

#include "core/base/hash.h"

enum {
    FRESH_OBJECT_BYTES = 1 << 12,
    MOST_DRAWN_BYTES = 1 << 19,
    DRAW_FUEL = 4,
    NO_HANDLE = -1,
    KEY_KNOWN = 1,
    KEY_ANY_ARGUMENTS = 2
};

typedef struct {
    World *world;
    Program *program;
    const Action *action;
    Cell *registers;
    const Contract *contract;
    uint32_t flags; /* promised by the call and the calls around it */
    Event event;
    bool is_pure, is_opaque; /* the second: it has promises about memory that are not followed */
    uint32_t doubts;         /* of the arguments that are not pointers */
    bool has_vague_pointer;
    uint64_t callee_key, result_key, call_key; /* with no arguments, those that are not pointers, and all */
} OutsideCall;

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

static void describe(OutsideCall *call) {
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

/* What the callee is promised to do, or is free to do, to its arguments' memory, beyond what is drawn. */
static bool keep_argument_promises(const OutsideCall *call) {
    for (uint32_t i = 0; i < call->action->count; i++) {
        const ValuePromises *promises = &call->contract->arguments[i];
        const Cell *pointer = &call->registers[call->action->operands[i].first];
        Access whole = {*pointer, promises->byval ? promises->byval->stored : 0, promises->alignment, .kind = MAY_READ};
        bool was_tail_call = exact_frame(call->program)->in_tail_call;
        if (call->action->operands[i].type->leaf_count != 1 || action_leaf(call->action, i).kind != TYPE_POINTER)
            continue;
        if (promises->flags & (PROMISE_INITIALIZES | PROMISE_DEAD_ON_RETURN) &&
            !exact_suspect(call->program, "initializes and dead_on_return are not modelled for an unknown function"))
            return false;
        exact_frame(call->program)->in_tail_call = false;
        if (whole.size && !exact_reach(call->program, &whole, &(Location){0}))
            return false;
        exact_frame(call->program)->in_tail_call = was_tail_call;
        if (!pointer->doubts)
            exact_note_initialised(call->program, pointer->provenance, (uint64_t)pointer->bits - INT32_MAX, UINT32_MAX);
    }
    return true;
}

/* By the source's declaration, which both sides can agree on whatever a pass has done to the call. */
static const Contract *declared_contract(const OutsideCall *call) {
    Program *source = call->world->source;
    const Function *callee =
        call->event.callee.length ? as_function(module_find(source->module, call->event.callee)) : NULL;
    return callee && callee->arguments.count <= call->action->count ? exact_contract(source, callee) : NULL;
}

static bool peek_at(OutsideCall *call, const Cell *pointer, bool is_allowed) {
    Program *program = call->program;
    Location place = {exact_object_index(program, pointer->provenance), (uint64_t)pointer->bits};
    Region *object = &program->objects.items[place.object];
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

/* Lets the result of a pure call depend on one byte behind each pointer, and on one that the function could write. */
static bool peek(OutsideCall *call) {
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

static bool finish(const OutsideCall *call, uint32_t index) {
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
        if (!exact_allocate(call->program, REGION_HEAP, FRESH_OBJECT_BYTES, 64, to))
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

static bool is_open_to_others(const World *world, uint32_t index) {
    const Region *object = &world->source->objects.items[index];
    return object->live && !object->constant && (index > INPUT_OBJECTS || !(world->exclusive >> index & 1));
}

static bool aim_through(const World *world, Event *event, uint32_t handle) {
    const Cell *pointer = &world->trace->values.items[handle].passed;
    Region *object = exact_object(world->source, pointer);
    bool is_wide = object->live && exact_holds(world->source, object, (uint64_t)pointer->bits, 4);
    event->handle = handle;
    event->written = *pointer;
    event->written_leaf = (Leaf){TYPE_INT, is_wide ? 32 : 8, 0};
    return is_wide || (object->live && exact_holds(world->source, object, (uint64_t)pointer->bits, 1));
}

/* Picks what a call writes: through one of its arguments, through a pointer that an earlier call has kept, or where
 * the run has already read or written. False if there is nothing to write. */
static bool aim(World *world, Event *event) {
    const Trace *trace = world->trace;
    const Draws *drawn = &world->drawing.drawn;
    uint32_t random = (uint32_t)(mix(world->drawing.input->seed, trace->events.count) >> 40);
    for (uint32_t i = 0; event->conduct == CONDUCT_WRITE_ARGUMENT && i < event->value_count; i++) {
        uint32_t handle = event->first_value + (random + i) % event->value_count;
        if (trace->values.items[handle].permission & MAY_WRITE)
            return aim_through(world, event, handle);
    }
    if (world->is_plain || !(event->effects.other & MAY_WRITE))
        return false;
    if (world->captured.count && random & 1)
        return aim_through(world, event, world->captured.items[random / 2 % world->captured.count]);
    Location place = {0};
    event->written_leaf = (Leaf){TYPE_INT, 8, 0};
    for (uint32_t i = 0; !place.object && i < drawn->count && i < 64; i++) {
        const Draw *draw = &drawn->items[(random / 4 + i) % drawn->count];
        if (draw->kind == DRAW_MEMORY && (!trace->pages.count || random & 2)) {
            place = draw->place;
            event->written_leaf = draw->leaf;
        }
    }
    for (uint32_t i = 0; !place.object && trace->pages.count && i < PAGE_BYTES; i++) {
        const PageCopy *page = &trace->pages.items[random / 4 % trace->pages.count];
        if (page->bytes[i].marks & BYTE_WRITTEN)
            place = (Location){page->place.object, page->place.address + i};
    }
    event->handle = (uint32_t)NO_HANDLE;
    event->written = (Cell){place.address, .provenance = place.object};
    return place.object && is_open_to_others(world, place.object);
}

static bool write(const OutsideCall *call, const Event *event, uint32_t index) {
    World *world = call->world;
    Leaf leaf = event->written_leaf;
    Footprint type = {.stored = leaf_bytes(leaf), .leaves = &leaf, .leaf_count = 1};
    Access access = {.pointer = call->program->is_target && event->handle != (uint32_t)NO_HANDLE
                                    ? world->handles.items[event->handle]
                                    : event->written};
    leaf.offset = 0;
    Draw draw = {mix(mix(DRAW_WRITTEN, index), (uint64_t)leaf.kind << 8 | leaf.bits),
                 DRAW_WRITTEN,
                 leaf,
                 index,
                 {exact_object_index(world->source, call->program->is_target ? 0 : event->written.provenance),
                  (uint64_t)event->written.bits},
                 .callee = event->callee};
    Cell value = drawing_value(&world->drawing, draw, NULL);
    return exact_store(call->program, access, &type, &value);
}

/* Does what the event says. `index` counts it from 1. */
static bool act(const OutsideCall *call, const Event *event, uint32_t index) {
    Program *program = call->program;
    if (event->conduct == CONDUCT_STOP)
        return call->flags & PROMISE_WILLRETURN
                   ? exact_undefined(program, "a call that does not return breaks willreturn")
                   : exact_stop(program, END_STOPPED, NULL, (Span){0});
    if (event->conduct == CONDUCT_UNWIND) {
        Draw selector = {
            mix(DRAW_RESULT, ~(uint64_t)index), DRAW_RESULT, {TYPE_INT, 32, 0}, index, .callee = event->callee};
        program->exception[0] = value_own_object(program, &selector);
        program->exception[1] =
            drawing_value(&call->world->drawing, selector, &(ValuePromises){.flags = PROMISE_NOUNDEF});
        return exact_unwind(program);
    }
    return (event->conduct == CONDUCT_RETURN || write(call, event, index)) && finish(call, index);
}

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
        const Derivation *each = &program->derivations.items[program->live_derivations.items[i]];
        if (each->depth > 1 && each->flags & (PROMISE_NOALIAS | PROMISE_INITIALIZES))
            return true;
    }
    return false;
}

static bool record_event(OutsideCall *call) {
    World *world = call->world;
    Trace *trace = world->trace;
    call->event.sees_arguments = !call->is_pure && !call->is_opaque;
    call->event.sees_memory = call->event.sees_arguments && call->event.effects.other & MAY_READ;
    call->event.hidden = world->exclusive;
    for (uint32_t i = 0; !call->event.sees_arguments && i < world->seen.count; i++)
        world->seen.items[i].byte_count = 0;
    if (!world_record(world, call->event))
        return false;
    Event *event = &VECTOR_LAST(trace->events);
    if (event->conduct != CONDUCT_RETURN && event->conduct < CONDUCT_UNWIND && !aim(world, event))
        event->conduct = CONDUCT_RETURN;
    for (uint32_t i = event->first_value; event->effects.other == MAY_ACCESS && i < trace->values.count; i++) {
        const Observed *value = &trace->values.items[i];
        if (value->by_contents && value->permission == (MAY_ACCESS | MAY_CAPTURE) &&
            !(value->passed.provenance & PROVENANCE_DERIVED) && !call->is_opaque)
            VECTOR_PUSH(world->arena, world->captured, i);
    }
    return act(call, event, trace->events.count);
}

static bool call_in_source(OutsideCall *call) {
    Trace *trace = call->world->trace;
    uint32_t index = trace->events.count + 1;
    call->is_opaque |= has_inner_noalias(call->program);
    if (!call->is_pure) {
        call->event.conduct = choose_conduct(call, conduct_key(index), index);
        return record_event(call);
    }
    uint32_t *callee = table_slot(call->world->arena, &trace->pure_calls, call->callee_key);
    bool is_vague =
        (*callee |= call->doubts || call->has_vague_pointer ? KEY_ANY_ARGUMENTS : KEY_KNOWN) & KEY_ANY_ARGUMENTS;
    if (!is_vague || call->contract->flags & PROMISE_NORETURN)
        call->event.conduct = choose_conduct(call, mix(call->call_key, DRAW_CONDUCT), 0);
    if (call->event.conduct == CONDUCT_STOP && !call->event.may_stop)
        return exact_unknown(call->program, "a call that neither returns nor has an effect may be undefined");
    if (call->event.conduct != CONDUCT_RETURN) {
        call->event.pure = call->call_key;
        call->event.may_stop = false;
        return record_event(call);
    }
    *table_slot(call->world->arena, &trace->pure_calls, call->call_key) = KEY_KNOWN;
    return peek(call) && finish(call, 0);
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

static bool call_in_target(OutsideCall *call) {
    World *world = call->world;
    const Event *expected = world_next_event(world);
    const Table *pure = &world->trace->pure_calls;
    const Function *declared = as_function(module_find(world->source->module, call->event.callee));
    bool is_expected =
        expected->kind == EVENT_CALL && expected->address.bits == call->event.address.bits &&
        (!expected->pure || expected->pure == call->call_key || call->contract->flags & PROMISE_NORETURN);
    bool is_made = table_get(pure, call->call_key) || table_get(pure, call->callee_key) & KEY_ANY_ARGUMENTS;
    if (call->event.callee.length && (!declared || declared->first))
        return exact_stop(call->program, END_UNKNOWN, "it calls a function that the source does not declare: @",
                          call->event.callee);
    if (!(is_expected && (expected->pure || !call->is_pure)) &&
        (is_made || (call->is_pure && call->contract->flags & PROMISE_SPECULATABLE)))
        return peek(call) && finish(call, 0);
    if (!world_follow(world, call->event))
        return false;
    const char *broken = forbidding_promise(call, expected);
    return broken ? exact_undefined(call->program, broken) : act(call, expected, world->position);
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
    describe(&call);
    program->fuel -= action->count;
    return keep_argument_promises(&call) && (program->is_target ? call_in_target(&call) : call_in_source(&call));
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

static bool draw(Environment *environment, Program *program, Location place, const Leaf *leaf, Byte *bytes) {
    Drawing *drawing = &((World *)environment)->drawing;
    program->fuel -= DRAW_FUEL;
    drawing_memory(drawing, place, leaf, bytes);
    return drawing->bytes.count < MOST_DRAWN_BYTES || exact_unknown(program, "it reads too much of its input");
}

Environment world_environment(void) { return (Environment){call_unknown, touch_volatile, draw}; }

bool trace_is_ambiguous(const Trace *trace) {
    for (uint32_t i = 0; i < trace->events.count; i++) {
        const Event *event = &trace->events.items[i];
        uint64_t key = event->callee.length ? hash_bytes(event->callee) : mix(0, (uint64_t)event->address.bits);
        if (event->kind == EVENT_CALL && !event->pure && table_get(&trace->pure_calls, key))
            return true;
    }
    return false;
}
