#include "core/interpreter/exact/footprint.h"

#define MOST_BYTES ((uint64_t)1 << 40)

static uint32_t next_number(Span *rest) {
    Span field;
    uint64_t number;
    return span_next_field(rest, ':', &field) && span_to_number(field, &number) ? (uint32_t)(number & 0xFFFFFF) : 0;
}

static uint64_t power_above(uint64_t size) { return size < 2 ? 1 : (uint64_t)2 << (63 - __builtin_clzll(size - 1)); }

static void add_rules(DataLayout *layout, Span text) {
    for (Span part; span_next_field(&text, '-', &part);) {
        if (span_is_listed(part, " e E "))
            layout->big_endian = part.data[0] == 'E';
        if (part.length < 2 || !strchr("ifvpa", part.data[0]))
            continue;
        Span rest = span_slice(part, 1, part.length);
        LayoutRule rule = {part.data[0], .number = next_number(&rest)};
        rule.pointer_bits = rule.letter == 'p' ? next_number(&rest) : 0;
        rule.alignment = (uint32_t)power_above(next_number(&rest) / 8);
        next_number(&rest);
        rule.index_bits = rest.length ? next_number(&rest) : rule.pointer_bits;
        VECTOR_PUSH(layout->arena, layout->rules, rule);
    }
}

DataLayout data_layout_parse(Arena *arena, Span text, uint32_t vscale) {
    DataLayout layout = {arena, .vscale = vscale};
    add_rules(&layout, SPAN("p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-a:0"));
    add_rules(&layout, text);
    return layout;
}

static const LayoutRule *find_rule(const DataLayout *layout, char letter, uint64_t number) {
    for (uint32_t i = layout->rules.count; i--;)
        if (layout->rules.items[i].letter == letter && layout->rules.items[i].number == number)
            return &layout->rules.items[i];
    return NULL;
}

/* That of the narrowest integer with a rule that is wide enough, or else of the widest. */
static uint64_t int_alignment(const DataLayout *layout, uint32_t bits) {
    uint32_t best = 0;
    for (uint32_t i = 0; i < layout->rules.count; i++) {
        uint32_t width = layout->rules.items[i].letter == 'i' ? layout->rules.items[i].number : 0;
        if (best < bits ? width > best : width >= bits && width < best)
            best = width;
    }
    return find_rule(layout, 'i', best)->alignment;
}

static uint64_t natural_alignment(const DataLayout *layout, char letter, uint64_t bits) {
    const LayoutRule *rule = find_rule(layout, letter, bits);
    return rule ? rule->alignment : power_above((bits + 7) / 8);
}

static bool measure_leaf(DataLayout *layout, const Type *type, Footprint *footprint) {
    uint32_t bits = type->kind == TYPE_OTHER ? type_long_float_bits(type) : type->bits;
    if (type->kind == TYPE_POINTER) {
        const LayoutRule *rule = find_rule(layout, 'p', type->address_space);
        rule = rule ? rule : find_rule(layout, 'p', 0);
        bits = (rule->pointer_bits == 32 || rule->pointer_bits == 64) && rule->index_bits == rule->pointer_bits
                   ? rule->pointer_bits
                   : 0;
        footprint->alignment = rule->alignment;
    } else {
        footprint->alignment = type_is_int(type) ? int_alignment(layout, bits) : natural_alignment(layout, 'f', bits);
    }
    Leaf *leaf = ARENA_NEW(layout->arena, Leaf);
    *leaf = (Leaf){(uint8_t)type->kind, (uint8_t)bits, 0};
    footprint->leaves = leaf;
    footprint->leaf_count = 1;
    footprint->stored = leaf_bytes(*leaf);
    return bits && bits <= WIDE_BITS;
}

static const Footprint *measure(DataLayout *layout, const Type *type, uint32_t depth);

static uint32_t capped(uint64_t leaves) {
    return leaves > FOOTPRINT_MOST_LEAVES ? FOOTPRINT_MOST_LEAVES + 1 : (uint32_t)leaves;
}

static bool measure_sequence(DataLayout *layout, const Type *type, Footprint *footprint, uint32_t depth) {
    const Footprint *element = footprint->element = measure(layout, type->element, depth + 1);
    footprint->is_vector = type->kind == TYPE_VECTOR;
    if (!element || type->count > MOST_BYTES / (element->size + 1) ||
        (footprint->is_vector && (!type->count || element->leaf_count != 1 || element->count)))
        return false;
    footprint->count = type->count * (type->scalable ? layout->vscale : 1);
    footprint->leaf_count = capped(capped(footprint->count) * (uint64_t)element->leaf_count);
    uint64_t bits = footprint->is_vector ? element->leaves->bits : 8 * element->size;
    footprint->stride = bits / 8;
    footprint->stored = (bits * footprint->count + 7) / 8;
    footprint->packs_bits = element->packs_bits || bits % 8;
    footprint->alignment =
        footprint->is_vector ? natural_alignment(layout, 'v', bits * type->count) : element->alignment;
    return true;
}

static bool measure_struct(DataLayout *layout, const Type *type, Footprint *footprint, uint32_t depth) {
    MemberPlace *fields = ARENA_ARRAY(layout->arena, MemberPlace, type->count);
    uint64_t end = 0;
    footprint->fields = fields;
    footprint->count = type->count;
    for (uint64_t i = 0; i < type->count; i++) {
        const Footprint *field = measure(layout, type->fields[i], depth + 1);
        if (!field || end > MOST_BYTES)
            return false;
        uint64_t alignment = type->packed ? 1 : field->alignment;
        fields[i] = (MemberPlace){field, round_up(end, alignment), footprint->leaf_count};
        end = fields[i].offset + field->size;
        footprint->alignment = alignment > footprint->alignment ? alignment : footprint->alignment;
        footprint->leaf_count = capped(footprint->leaf_count + field->leaf_count);
        footprint->packs_bits |= field->packs_bits;
    }
    footprint->stored = round_up(end, footprint->alignment);
    uint64_t least = type->packed ? 1 : find_rule(layout, 'a', 0)->alignment;
    footprint->alignment = least > footprint->alignment ? least : footprint->alignment;
    return true;
}

static void list_leaves(DataLayout *layout, Footprint *footprint) {
    Leaf *leaves = ARENA_ARRAY(layout->arena, Leaf, footprint->leaf_count);
    for (uint64_t i = 0; footprint->leaf_count && i < footprint->count; i++) {
        MemberPlace member = footprint_member(footprint, i);
        for (uint32_t leaf = 0; leaf < member.type->leaf_count; leaf++) {
            leaves[member.first_leaf + leaf] = member.type->leaves[leaf];
            leaves[member.first_leaf + leaf].offset += (uint32_t)member.offset;
        }
    }
    footprint->leaves = leaves;
}

static const Footprint *measure(DataLayout *layout, const Type *type, uint32_t depth) {
    static const Footprint unmodelled;
    const Footprint *known = map_get(&layout->footprints, (Span){(const char *)&type, sizeof type});
    if (known || !type || depth > FOOTPRINT_MOST_DEPTH)
        return known == &unmodelled ? NULL : known;
    Footprint *footprint = ARENA_NEW(layout->arena, Footprint);
    footprint->alignment = 1;
    bool modelled = type->kind == TYPE_STRUCT ? measure_struct(layout, type, footprint, depth)
                    : type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY
                        ? measure_sequence(layout, type, footprint, depth)
                        : type->kind == TYPE_VOID || type->kind == TYPE_TOKEN || type->kind == TYPE_METADATA ||
                              measure_leaf(layout, type, footprint);
    footprint->size = round_up(footprint->stored, footprint->alignment);
    if (modelled && !footprint->leaves && footprint->leaf_count <= FOOTPRINT_MOST_LEAVES)
        list_leaves(layout, footprint);
    Span key = arena_copy(layout->arena, (Span){(const char *)&type, sizeof type});
    *map_slot(layout->arena, &layout->footprints, key) = (void *)(modelled ? footprint : &unmodelled);
    return modelled ? footprint : NULL;
}

const Footprint *footprint_of(DataLayout *layout, const Type *type) {
    if (!type || !type_is_int(type) || type->bits > WIDE_BITS)
        return measure(layout, type, 0);
    if (!layout->ints[type->bits])
        layout->ints[type->bits] = measure(layout, type, 0);
    return layout->ints[type->bits];
}

MemberPlace footprint_member(const Footprint *whole, uint64_t index) {
    if (whole->fields)
        return whole->fields[index];
    return (MemberPlace){whole->element, index * whole->stride, (uint32_t)(index * whole->element->leaf_count)};
}
