#include "core/refinement/input.h"

#include "core/base/hash.h"

void drawing_start(Drawing *drawing, const CallInput *input) {
    drawing->input = input;
    drawing->drawn.count = drawing->bytes.count = drawing->counted_bits = 0;
    drawing->hash = 0;
    table_clear(&drawing->indices);
    table_clear(&drawing->pinned);
    table_clear(&drawing->byte_indices);
    for (uint32_t i = 0; i < input->pinned.count; i++)
        *table_slot(drawing->arena, &drawing->pinned, input->pinned.items[i].key) = i + 1;
}

Cell drawing_value(Drawing *drawing, Draw draw, const ValuePromises *promises) {
    uint32_t *index = table_slot(drawing->arena, &drawing->indices, draw.key);
    if (*index)
        return drawing->drawn.items[*index - 1].value;
    uint32_t pinned = table_get(&drawing->pinned, draw.key);
    draw.value =
        pinned ? drawing->input->pinned.items[pinned - 1].value : value_draw(drawing, drawing->input, &draw, promises);
    VECTOR_PUSH(drawing->arena, drawing->drawn, draw);
    *index = drawing->drawn.count;
    drawing->hash =
        mix(mix(drawing->hash, draw.key + draw.value.doubts), (uint64_t)(draw.value.bits ^ draw.value.bits >> 64));
    return draw.value;
}

/* It does not depend on where a module happens to put its globals. */
static uint64_t key_of_memory(const Drawing *drawing, MemoryPlace place, Leaf leaf) {
    const Allocation *object = &drawing->program->objects.items[place.object];
    uint64_t key =
        mix(object->symbol ? hash_bytes(object->symbol->name) : place.object, place.address - object->address);
    return mix(key, DRAW_MEMORY | (uint64_t)leaf.kind << 8 | (uint64_t)leaf.bits << 16);
}

static void draw_bytes(Drawing *drawing, MemoryPlace place, Leaf leaf) {
    Byte bytes[WIDE_BITS / 8];
    Cell value =
        drawing_value(drawing, (Draw){key_of_memory(drawing, place, leaf), DRAW_MEMORY, leaf, .place = place}, NULL);
    exact_encode(drawing->program, &value, leaf, bytes);
    for (uint32_t i = 0; i < leaf_bytes(leaf); i++) {
        uint32_t *index = table_slot(drawing->arena, &drawing->byte_indices, mix(0, place.address + i));
        if (*index)
            continue;
        VECTOR_PUSH(drawing->arena, drawing->bytes, bytes[i]);
        *index = drawing->bytes.count;
    }
}

void drawing_memory(Drawing *drawing, MemoryPlace place, const Leaf *leaf, Byte *bytes) {
    for (uint32_t i = 0; i < (leaf ? leaf_bytes(*leaf) : 1); i++) {
        uint64_t key = mix(0, place.address + i);
        uint32_t index = table_get(&drawing->byte_indices, key);
        if (!index && leaf)
            draw_bytes(drawing, place, *leaf);
        else if (!index)
            draw_bytes(drawing, (MemoryPlace){place.object, place.address & ~(uint64_t)3}, (Leaf){TYPE_INT, 32, 0});
        bytes[i] = drawing->bytes.items[(index ? index : table_get(&drawing->byte_indices, key)) - 1];
    }
}

CallInput input_pin(Arena *arena, CallInput input, Draw draw) {
    Draws old = input.pinned;
    input.pinned = (Draws){ARENA_ARRAY(arena, Draw, old.count + 1), 0, old.count + 1};
    for (uint32_t i = 0; i < old.count; i++)
        if (old.items[i].key != draw.key)
            input.pinned.items[input.pinned.count++] = old.items[i];
    input.pinned.items[input.pinned.count++] = draw;
    return input;
}
