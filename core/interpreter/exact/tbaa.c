/* Type-based alias analysis, by LangRef's rules for access tags.
 *
 * A tag is (base type, access type, offset). A type is a name, followed by a type and an offset for each field; a
 * scalar's one field is its parent. The older form of a tag is just a scalar type. */
#include "core/interpreter/exact/state.h"

enum { MOST_DEPTH = 64 };

typedef struct {
    const Metadata *base, *access;
    Wide offset;
} Tag;

static Wide integer_at(const Metadata *node, uint32_t index) {
    const Metadata *number = metadata_operand(node, index, METADATA_INTEGER);
    return number ? number->integer : 0;
}

static Tag read_tag(const Metadata *tag) {
    const Metadata *base = metadata_operand(tag, 0, METADATA_NODE);
    return base ? (Tag){base, metadata_operand(tag, 1, METADATA_NODE), integer_at(tag, 2)} : (Tag){tag, tag, 0};
}

/* Not modelled: the newer format with sizes, and a tag that says its location is constant. */
bool tbaa_is_modelled(const Metadata *tag) {
    Tag parts = read_tag(tag);
    return parts.access && !metadata_operand(parts.access, 0, METADATA_NODE) &&
           !integer_at(tag, parts.base == tag ? 2 : 3);
}

static const Metadata *parent_of(const Metadata *scalar) { return metadata_operand(scalar, 1, METADATA_NODE); }

static const Metadata *common_type(const Metadata *a, const Metadata *b) {
    for (uint32_t i = 0; a && i < MOST_DEPTH; i++, a = parent_of(a)) {
        const Metadata *each = b;
        for (uint32_t j = 0; each && j < MOST_DEPTH; j++, each = parent_of(each))
            if (a == each)
                return a;
    }
    return NULL;
}

/* Follows the field that holds the offset, making the offset relative to it. */
static const Metadata *enter_field(const Metadata *type, Wide *offset) {
    uint32_t field = 1;
    while (field + 2 < type->operands.count && integer_at(type, field + 3) <= *offset)
        field += 2;
    *offset -= integer_at(type, field + 1);
    return metadata_operand(type, field, METADATA_NODE);
}

/* Whether `inner` may access a part of what `outer` does; if so, `*overlaps` says whether it is that very member. */
static bool may_contain(Tag outer, Tag inner, const Metadata *common, bool *overlaps) {
    *overlaps = outer.access == outer.base && outer.access == common;
    const Metadata *type = outer.base;
    for (uint32_t i = 0; !*overlaps && type && i < MOST_DEPTH; i++, type = enter_field(type, &outer.offset))
        if (type == inner.base) {
            *overlaps = outer.offset == inner.offset || type == outer.access || inner.base == inner.access;
            return true;
        }
    return *overlaps;
}

bool tbaa_may_alias(const Metadata *first, const Metadata *second) {
    Tag a = read_tag(first), b = read_tag(second);
    const Metadata *common = first == second ? NULL : common_type(a.access, b.access);
    bool overlaps;
    return !common || ((may_contain(a, b, common, &overlaps) || may_contain(b, a, common, &overlaps)) && overlaps);
}
