/* The contents of an object. Every store goes to a little-endian and a big-endian image, and a load is known only if
 * both give the same value. So reading at another width than was written works exactly where byte order does not
 * matter. */
#include "core/interpreter/portable/state.h"

#include <endian.h>

/* Each byte has a mark. One below MARK_REST is the byte's set of doubts. The others are for scalars whose bytes are
 * meaningless one by one (pointers, NaNs, odd-width integers): the first byte's mark says which it is, and the rest are
 * MARK_REST. A pointer has no bytes of its own, so half of its Cell is kept in each image. */
enum {
    MARK_PLAIN,
    MARK_REST = DOUBTS + 1,
    MARK_POINTER,
    MARK_NAN /* plus the kind */,
    MARK_ODD_INT = 128 /* plus bits */
};

static uint8_t mark_of(const Type *type) {
    if (type_is_int(type))
        return type->bits % 8 ? (uint8_t)(MARK_ODD_INT + type->bits) : MARK_PLAIN;
    return (uint8_t)(type->kind == TYPE_POINTER ? MARK_POINTER : MARK_NAN + type->kind);
}

static Cell read_images(const Object *object, int32_t offset, int32_t length) {
    const uint8_t *little = object->little + offset, *big = object->big + offset;
    Wide bits = 0;
    for (int32_t i = 0; i < length; i++) {
        if (big[i] != little[length - 1 - i])
            return cell_in_doubt(DOUBT_UNPORTABLE);
        bits = bits << 8 | big[i];
    }
    return cell_of(bits);
}

/* Such scalars are read and written as part of a 64-bit word. Objects have spare bytes at the end to allow that. */
static bool fills_a_word_plainly(const Type *type) { return type->bits && type->bits <= 64 && type->bits % 8 == 0; }

static uint64_t read_word(const uint8_t *bytes, uint32_t spare) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word) << spare >> spare;
}

static void write_word(uint8_t *bytes, uint32_t spare, uint64_t bits) {
    uint64_t word = htole64((read_word(bytes, 0) & ~(UINT64_MAX >> spare)) | bits);
    memcpy(bytes, &word, sizeof word);
}

static Cell read_any(const Object *object, int32_t offset, const TypeLayout *leaf) {
    const Type *type = leaf->type;
    const uint8_t *marks = object->marks + offset;
    int32_t length = leaf->stored.wide;
    uint32_t any = 0, doubts = 0;
    for (int32_t i = 0; i < length; i++)
        any |= marks[i];
    if (!any) {
        Cell cell = read_images(object, offset, length);
        bool only_zero = type->kind == TYPE_POINTER || type->bits % 8;
        return only_zero && (cell.low | cell.high) ? cell_in_doubt(DOUBT_UNPORTABLE) : cell;
    }
    bool whole = marks[0] == mark_of(type) && marks[0] != MARK_PLAIN;
    for (int32_t i = 0; i < length; i++) {
        whole &= !i || marks[i] == MARK_REST;
        doubts |= marks[i] < MARK_REST ? marks[i] : DOUBT_UNPORTABLE;
    }
    if (!whole)
        return cell_in_doubt(doubts);
    if (type->kind != TYPE_POINTER)
        return read_images(object, offset, length);
    Cell pointer = {0};
    memcpy(&pointer.low, object->little + offset, sizeof pointer.low);
    memcpy(&pointer.high, object->big + offset, sizeof pointer.high);
    return pointer;
}

Cell bytes_read(const Object *object, int32_t offset, const TypeLayout *leaf) {
    uint32_t spare = 64 - leaf->type->bits;
    if (fills_a_word_plainly(leaf->type) && !read_word(object->marks + offset, spare)) {
        uint64_t bits = read_word(object->little + offset, spare);
        if (read_word(object->big + offset, spare) == __builtin_bswap64(bits) >> spare)
            return cell_of(bits);
    }
    return read_any(object, offset, leaf);
}

void bytes_write(Object *object, int32_t offset, const TypeLayout *leaf, const Cell *cell) {
    const Type *type = leaf->type;
    uint8_t *little = object->little + offset, *big = object->big + offset, *marks = object->marks + offset;
    int32_t length = leaf->stored.wide;
    uint8_t first = type_is_float(type) && !float_is_nan(cell, type->kind) ? MARK_PLAIN : mark_of(type);
    uint8_t rest = first == MARK_PLAIN ? MARK_PLAIN : MARK_REST;
    if (cell->doubts)
        first = rest = cell->doubts & DOUBTS;
    if (first == MARK_PLAIN && fills_a_word_plainly(type)) {
        uint32_t spare = 64 - type->bits;
        write_word(little, spare, cell->low);
        write_word(big, spare, __builtin_bswap64(cell->low) >> spare);
        write_word(marks, spare, MARK_PLAIN);
        return;
    }
    Wide bits = cell_bits(cell, type->bits);
    for (int32_t i = 0; i < length; i++, bits >>= 8) {
        little[i] = big[length - 1 - i] = (uint8_t)bits;
        marks[i] = rest;
    }
    marks[0] = first;
    if (type->kind == TYPE_POINTER) {
        memcpy(little, &cell->low, sizeof cell->low);
        memcpy(big, &cell->high, sizeof cell->high);
    }
}

void bytes_fill(Object *object, int32_t offset, int32_t length, const Cell *byte) {
    memset(object->marks + offset, (int)(byte->doubts & DOUBTS), (size_t)length);
    if (byte->doubts)
        return;
    memset(object->little + offset, (int)byte->low, (size_t)length);
    memset(object->big + offset, (int)byte->low, (size_t)length);
}

/* Marks the rest of a scalar that a copy cut through as unportable, so that pieces of two scalars are not read as
 * one. */
static void spoil_cut_scalar(Object *object, int32_t offset) {
    if (offset < object->size.wide && object->marks[offset] == MARK_REST)
        object->marks[offset] = DOUBT_UNPORTABLE;
}

void bytes_copy(Object *to, int32_t to_offset, const Object *from, int32_t from_offset, int32_t length) {
    memmove(to->little + to_offset, from->little + from_offset, (size_t)length);
    memmove(to->big + to_offset, from->big + from_offset, (size_t)length);
    memmove(to->marks + to_offset, from->marks + from_offset, (size_t)length);
    spoil_cut_scalar(to, to_offset);
    spoil_cut_scalar(to, to_offset + length);
}
