/* Scalars as bytes, and bytes in pages. */
#include "core/interpreter/exact/state.h"

static uint32_t place_of(const Program *program, Leaf leaf, uint32_t significance) {
    return program->layout.big_endian ? leaf_bytes(leaf) - 1 - significance : significance;
}

void exact_encode(const Program *program, const Cell *cell, Leaf leaf, Byte *bytes) {
    Cell value = leaf.kind == TYPE_POINTER ? exact_to_integer(program, cell, leaf.bits) : *cell;
    uint32_t count = leaf_bytes(leaf);
    value.provenance = value.doubts & DOUBT_FROZEN ? 0 : value.provenance;
    if (leaf.bits % 8 && !program->is_target) { /* what the other bits of the last byte hold is not specified */
        value.unknown |= wide_mask(8 * count) & ~wide_mask(leaf.bits);
        value.doubts |= value.doubts & DOUBT_UNDEF ? 0 : DOUBT_CHOSEN;
    }
    for (uint32_t i = 0; i < count; i++, value.bits >>= 8, value.unknown >>= 8) {
        uint32_t doubts = (uint8_t)value.unknown ? value.doubts : value.doubts & (DOUBTS_POISON | DOUBT_ADDRESS);
        bytes[place_of(program, leaf, i)] =
            (Byte){(uint8_t)value.bits, (uint8_t)value.unknown,
                   (uint8_t)(doubts & ~(uint32_t)(DOUBT_NAN | DOUBT_ROUNDED)), 0, value.provenance};
    }
}

Cell exact_decode_bytes(const Program *program, const Byte *bytes, Leaf leaf) {
    Cell cell = {.provenance = bytes[0].provenance};
    uint32_t shared = UINT32_MAX;
    for (uint32_t i = leaf_bytes(leaf); i--;) {
        Byte byte = bytes[place_of(program, leaf, i)];
        if (byte.doubts & DOUBT_POISON)
            return cell_poison(byte.provenance);
        cell.bits = cell.bits << 8 | byte.bits;
        cell.unknown = cell.unknown << 8 | byte.unknown;
        cell.doubts |= byte.doubts;
        shared &= byte.doubts;
        cell.provenance = byte.provenance == cell.provenance ? cell.provenance : 0;
    }
    if (cell.doubts & DOUBT_ADDRESS && (!(shared & DOUBT_ADDRESS) || cell.provenance != bytes[0].provenance))
        cell.doubts &= ~(uint32_t)DOUBT_ADDRESS;
    if (cell.bits & ~wide_mask(leaf.bits) && !program->is_target) /* it was not stored with this type */
        return cell_partly_known(0, wide_mask(leaf.bits), DOUBTS_POISON);
    cell.bits &= wide_mask(leaf.bits);
    cell.unknown &= wide_mask(leaf.bits);
    if (!cell.unknown)
        cell.doubts &= DOUBT_MAY_BE_POISON | DOUBT_ADDRESS;
    else if (cell.doubts & DOUBT_UNDEF && cell.doubts != DOUBT_UNDEF)
        cell = cell_partly_known(cell.bits, cell.unknown, cell.doubts);
    return leaf.kind == TYPE_POINTER ? exact_to_pointer(program, &cell, leaf.bits) : cell;
}

static bool draw(Program *program, MemoryPlace place, const Leaf *leaf, Byte *bytes) {
    if (!program->environment)
        return exact_stop(program, END_UNKNOWN, "it reads what is not defined here: @",
                          program->objects.items[place.object].symbol->name);
    return program->environment->draw(program->environment, program, place, leaf, bytes);
}

bool exact_read(Program *program, MemoryPlace place, uint32_t count, const Leaf *leaf, Byte *bytes) {
    Byte drawn[WIDE_BITS / 8];
    bool has_drawn = false;
    Page *page = NULL;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t address = place.address + i;
        if ((!page || address % PAGE_BYTES == 0) && !(page = exact_page(program, place.object, address)))
            return false;
        Byte *byte = &page->bytes[address % PAGE_BYTES];
        if (byte->marks & BYTE_UNDRAWN) {
            if (!has_drawn && !draw(program, leaf ? place : (MemoryPlace){place.object, address}, leaf, drawn))
                return false;
            uint8_t marks = byte->marks & BYTE_INVARIANT;
            has_drawn = leaf;
            *byte = drawn[leaf ? i : 0];
            byte->marks = marks;
        }
        bytes[i] = *byte;
    }
    return true;
}

static bool is_same(Byte a, Byte b) {
    return a.bits == b.bits && a.unknown == b.unknown && a.doubts == b.doubts && a.provenance == b.provenance;
}

bool exact_write(Program *program, MemoryPlace place, uint32_t count, const Byte *bytes) {
    Page *page = NULL;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t address = place.address + i;
        if (!page || address % PAGE_BYTES == 0) {
            if (!(page = exact_page(program, place.object, address)))
                return false;
            if (!program->objects.items[place.object].movable)
                exact_mark_dirty(program, page);
        }
        Byte *byte = &page->bytes[address % PAGE_BYTES];
        if (byte->marks & BYTE_INVARIANT) {
            if (!is_same(*byte, bytes[i]))
                return exact_undefined(program, "a write breaks !invariant.load");
            /* Writing the same value is legal, but once a pass has moved it before the load it looks like a change. */
            if (!exact_suspect(program, "it writes under !invariant.load what is there already"))
                return false;
            continue;
        }
        if (bytes[i].provenance & PROVENANCE_DERIVED && !(bytes[i].doubts & DOUBT_POISON) &&
            byte->provenance != bytes[i].provenance && (!i || bytes[i - 1].provenance != bytes[i].provenance))
            VECTOR_PUSH(program->arena, program->stored_pointers, (MemoryPlace){place.object, address});
        program->may_spread_poison |=
            bytes[i].doubts & DOUBT_POISON &&
            (program->objects.items[place.object].movable || !program->action || program->action->handler != run_store);
        program->changes += byte->marks != BYTE_WRITTEN || !is_same(*byte, bytes[i]);
        *byte = bytes[i];
        byte->marks = BYTE_WRITTEN;
    }
    return true;
}
