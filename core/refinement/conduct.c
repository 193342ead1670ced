/* What an unknown function does besides returning: it writes, unwinds or stops. */
#include "core/refinement/outside_call.h"

static bool is_open_to_others(const World *world, uint32_t index) {
    const Allocation *object = &world->source->objects.items[index];
    return object->live && !object->constant && (index > INPUT_OBJECTS || !(world->exclusive >> index & 1));
}

static bool aim_through(const World *world, Event *event, uint32_t handle) {
    const Cell *pointer = &world->trace->values.items[handle].passed;
    Allocation *object = exact_object(world->source, pointer);
    bool is_wide = object->live && exact_holds(world->source, object, (uint64_t)pointer->bits, 4);
    event->handle = handle;
    event->written = *pointer;
    event->written_leaf = (Leaf){TYPE_INT, is_wide ? 32 : 8, 0};
    return is_wide || (object->live && exact_holds(world->source, object, (uint64_t)pointer->bits, 1));
}

bool outside_aim(World *world, Event *event) {
    const RunTrace *trace = world->trace;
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
    MemoryPlace place = {0};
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
            place = (MemoryPlace){page->place.object, page->place.address + i};
    }
    event->handle = NO_HANDLE;
    event->written = (Cell){place.address, .provenance = place.object};
    return place.object && is_open_to_others(world, place.object);
}

static bool write_drawn(const OutsideCall *call, const Event *event, uint32_t index) {
    World *world = call->world;
    Leaf leaf = event->written_leaf;
    Footprint type = {.stored = leaf_bytes(leaf), .leaves = &leaf, .leaf_count = 1};
    MemoryAccess access = {.pointer = call->program->is_target && event->handle != NO_HANDLE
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

bool outside_act(const OutsideCall *call, const Event *event, uint32_t index) {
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
    return (event->conduct == CONDUCT_RETURN || write_drawn(call, event, index)) && outside_return(call, index);
}
