/* Allocated objects and their pages. A page exists from its first use, so a huge object costs only what is touched. */
#include "core/interpreter/exact/state.h"

enum {
    ALLOCATIONS_START = 1 << 30,
    MOST_OBJECTS = 1 << 19,
    MOST_PAGES = 1 << 19,
    MOST_OBJECT_BYTES = 1 << 28,
    FIRST_BUCKETS = 64,
    INPUT_REACH = 1 << 20, /* how far an input object may extend each way, before scaling */

    /* A released object's index is used again after this many others. A pointer that still names it is then out of the
     * new object's bounds, so no access gets through. */
    QUARANTINE = 1 << 12,
};

static Page **bucket_of(const Program *program, uint64_t address) {
    return &program->buckets[address * 0x9E3779B97F4A7C15 >> 40 & program->bucket_mask];
}

static void link_page(Program *program, Page *page) {
    Page **bucket = bucket_of(program, page->address);
    page->next_in_bucket = *bucket;
    *bucket = page;
}

static void grow_buckets(Program *program) {
    uint32_t count = program->buckets ? 2 * (program->bucket_mask + 1) : FIRST_BUCKETS;
    program->buckets = ARENA_ARRAY(program->arena, Page *, count);
    program->bucket_mask = count - 1;
    for (uint32_t i = 0; i < program->pages_used; i++)
        if (program->pages.items[i]->object)
            link_page(program, program->pages.items[i]);
}

void exact_reset_memory(Program *program) {
    if (!program->buckets)
        grow_buckets(program);
    for (uint32_t i = 0; i < program->pages_used; i++) {
        const Page *page = program->pages.items[i];
        Allocation *object = &program->objects.items[page->object];
        *bucket_of(program, page->address) = object->pages = object->recent = NULL;
    }
    for (; program->freed_inputs; program->freed_inputs &= program->freed_inputs - 1)
        program->objects.items[__builtin_ctzll(program->freed_inputs)].live = true;
    program->objects.count = program->first_allocated;
    program->next_address = (uint64_t)ALLOCATIONS_START << program->scale;
    program->free_pages = NULL;
    program->pages_used = program->dirty.count = program->slots.count = program->released.count = 0;
    program->derivations.count = program->live_derivations.count = program->stored_pointers.count = 0;
    program->history.count = 0;
}

bool exact_allocate(Program *program, AllocationKind kind, Wide size, uint64_t alignment, Cell *pointer) {
    uint64_t unit = alignment > PAGE_BYTES ? alignment : PAGE_BYTES;
    uint64_t address = round_up(program->next_address + PAGE_BYTES, 2 * unit) + alignment;
    if (size > MOST_OBJECT_BYTES || alignment & (alignment - 1) ||
        program->objects.count > program->first_allocated + exact_limit(program, MOST_OBJECTS) ||
        address + size >= (Wide)2 * ALLOCATIONS_START << program->scale)
        return exact_unknown(program, "it allocates too much memory");
    Allocation object = {address,      alignment,      .high = (int64_t)size, .kind = (uint8_t)kind,
                         .live = true, .movable = true};
    uint32_t index = program->objects.count;
    object.depth = kind == ALLOCATION_STACK ? program->frames.count - 1 : 0;
    if (program->released.count > QUARANTINE) {
        uint32_t *oldest = &program->released.items[program->changes % QUARANTINE];
        program->objects.items[index = *oldest] = object;
        *oldest = VECTOR_POP(program->released);
    } else {
        VECTOR_PUSH(program->arena, program->objects, object);
    }
    if (kind == ALLOCATION_STACK)
        VECTOR_PUSH(program->arena, program->slots, index);
    program->next_address = address + (uint64_t)size;
    program->changes++;
    *pointer = (Cell){address, .provenance = index};
    return true;
}

void exact_clear(Program *program, Allocation *object) {
    for (Page *page; (page = object->pages);) {
        Page **link = bucket_of(program, page->address);
        while (*link != page)
            link = &(*link)->next_in_bucket;
        *link = page->next_in_bucket;
        object->pages = page->next_of_object;
        page->object = 0;
        page->next_of_object = program->free_pages;
        program->free_pages = page;
    }
    object->recent = NULL;
    program->changes++;
}

void exact_release(Program *program, uint32_t object) {
    Allocation *allocation = &program->objects.items[object];
    allocation->live = false;
    allocation->depth = 0;
    program->changes++;
    if (allocation->kind == ALLOCATION_INPUT) {
        program->freed_inputs |= (uint64_t)1 << object;
        return;
    }
    exact_clear(program, allocation);
    VECTOR_PUSH(program->arena, program->released, object);
}

static Page *take_page(Program *program) {
    Page *page = program->free_pages;
    if (page) {
        program->free_pages = page->next_of_object;
        return page;
    }
    if (program->pages_used > program->bucket_mask)
        grow_buckets(program);
    if (program->pages_used == program->pages.count)
        VECTOR_PUSH(program->arena, program->pages, ARENA_NEW(program->arena, Page));
    return program->pages.items[program->pages_used++];
}

static bool fill_page(Program *program, const Allocation *object, Page *page) {
    const Global *global = object->kind == ALLOCATION_GLOBAL ? as_global(object->symbol) : NULL;
    Byte first = {.unknown = UINT8_MAX, .doubts = DOUBT_UNDEF};
    bool is_initialised =
        global && global->initializer &&
        ((object->constant && !object->replaceable) || object->movable || program->initialises_globals);
    program->assumed_initializer |= is_initialised && !object->movable && (!object->constant || object->replaceable);
    if (object->zeroed || is_initialised)
        first = (Byte){0};
    else if (!object->movable)
        first = (Byte){.marks = BYTE_UNDRAWN};
    for (uint32_t i = 0; i < PAGE_BYTES; i++)
        page->bytes[i] = first;
    memset(page->history, 0, sizeof page->history);
    return !is_initialised || exact_fill_page(program, object, page) ||
           exact_stop(program, END_UNKNOWN, "an initializer is not modelled: @", global->value.name);
}

Page *exact_page(Program *program, uint32_t object, uint64_t address) {
    Allocation *allocation = &program->objects.items[object];
    address &= -(uint64_t)PAGE_BYTES;
    if (allocation->recent && allocation->recent->address == address)
        return allocation->recent;
    for (Page *page = *bucket_of(program, address); page; page = page->next_in_bucket)
        if (page->address == address)
            return allocation->recent = page;
    if (allocation->objection || (program->pages_used == exact_limit(program, MOST_PAGES) && !program->free_pages)) {
        exact_stop(program, END_UNKNOWN, allocation->objection ? allocation->objection : "it uses too much memory",
                   allocation->objection ? allocation->symbol->name : (Span){0});
        return NULL;
    }
    Page *page = take_page(program);
    page->address = address;
    page->object = object;
    page->dirty = false;
    page->expected = NULL;
    page->next_of_object = allocation->pages;
    link_page(program, allocation->pages = allocation->recent = page);
    return fill_page(program, allocation, page) ? page : NULL;
}

void exact_mark_dirty(Program *program, Page *page) {
    if (!page->dirty)
        VECTOR_PUSH(program->arena, program->dirty, page);
    page->dirty = true;
}

bool exact_holds(Program *program, Allocation *object, uint64_t address, uint64_t size) {
    int64_t start = (int64_t)(address - object->address), reach = (int64_t)INPUT_REACH << program->scale;
    if (start >= object->low && start <= object->high && size <= (uint64_t)(object->high - start))
        return object->kind != ALLOCATION_NONE;
    if (!object->elastic || start < -reach || start > reach || size > (uint64_t)(reach - start))
        return false;
    program->stretched |= (uint64_t)1 << (object - program->objects.items);
    object->low = start < object->low ? start : object->low;
    object->high = start + (int64_t)size > object->high ? start + (int64_t)size : object->high;
    return true;
}
