#include "core/interpreter/portable/layout.h"

#include "core/base/hash.h"
#include "core/ir/constant.h"

/* Every target prefers to align a 64-bit scalar naturally, even if its ABI asks less. */
enum { MOST_PREFERRED_ALIGNMENT = 8, V128_BYTES = 16 };

static const TypeLayout *find(Layouts *layouts, const Type *type, uint32_t depth);

static int32_t power_of_two_from(int32_t size) {
    int32_t power = 1;
    while (power < size)
        power *= 2;
    return power;
}

static int32_t least(int32_t a, int32_t b) { return a < b ? a : b; }
static int32_t greatest(int32_t a, int32_t b) { return a > b ? a : b; }
static int64_t round_up(int64_t size, int32_t alignment) { return (size + alignment - 1) & -(int64_t)alignment; }
static uint32_t capped(uint64_t leaves) {
    return leaves > LAYOUT_MOST_LEAVES ? LAYOUT_MOST_LEAVES + 1 : (uint32_t)leaves;
}

static const Machine *narrow_machine(const Layouts *layouts) {
    return layouts->narrow ? layouts->narrow : &machine_table[MACHINE_NARROWEST];
}

static void pad_to_alignment(TypeLayout *layout) {
    layout->size = (Extent){(int32_t)round_up(layout->stored.wide, layout->alignment.wide),
                            (int32_t)round_up(layout->stored.narrow, layout->alignment.narrow)};
    layout->portable &= layout->size.wide == layout->size.narrow;
    layout->preferred_narrow = greatest(layout->preferred_narrow, layout->alignment.narrow);
    layout->narrow_hash = hash_pair(layout->narrow_hash, (uint64_t)layout->size.narrow);
}

static void align_naturally(TypeLayout *layout, int32_t most_narrow) {
    layout->alignment =
        (Extent){power_of_two_from(layout->stored.wide), least(power_of_two_from(layout->stored.narrow), most_narrow)};
    pad_to_alignment(layout);
}

static const TypeLayout *find_leaf(Layouts *layouts, const Type *type) {
    const TypeLayout **slot = type_is_int(type) ? &layouts->ints[type->bits] : &layouts->others[type->kind];
    if (*slot)
        return *slot;
    TypeLayout *layout = ARENA_NEW(layouts->arena, TypeLayout);
    const Machine *machine = narrow_machine(layouts);
    int32_t bytes = (int32_t)(type->bits + 7) / 8;
    *layout = (TypeLayout){.type = type, .stored = {bytes, bytes}, .leaf_count = 1, .portable = true, .storable = true};
    if (type->kind == TYPE_POINTER)
        layout->stored = (Extent){machine_table[MACHINE_WIDEST].pointer_size, machine->pointer_size};
    align_naturally(layout, type->kind == TYPE_POINTER  ? machine->pointer_size
                            : type->kind == TYPE_DOUBLE ? machine->double_alignment
                            : type->bits > 64           ? machine->i128_alignment
                                                        : machine->i64_alignment);
    layout->preferred_narrow =
        greatest(layout->preferred_narrow, least(power_of_two_from(layout->stored.narrow), MOST_PREFERRED_ALIGNMENT));
    return *slot = layout;
}

static bool lay_out_sequence(Layouts *layouts, TypeLayout *layout, uint32_t depth) {
    const Type *type = layout->type;
    bool is_vector = type->kind == TYPE_VECTOR;
    const TypeLayout *element = find(layouts, type->element, depth + 1);
    if (!element || type->count > LAYOUT_MOST_BYTES)
        return false;
    if (is_vector && (type->scalable || !type->count || !type_is_leaf(type->element)))
        return false;
    int32_t count = (int32_t)type->count;
    layout->stride = is_vector ? element->stored : element->size;
    if ((int64_t)layout->stride.wide * count > LAYOUT_MOST_BYTES)
        return false;
    layout->element = element;
    layout->depth = element->depth + 1;
    layout->leaf_count = capped(element->leaf_count * type->count);
    layout->size = layout->stored = (Extent){layout->stride.wide * count, layout->stride.narrow * count};
    layout->alignment = element->alignment;
    layout->portable = element->portable;
    layout->storable = element->storable && !(is_vector && type->element->bits % 8);
    layout->preferred_narrow = is_vector ? 0 : element->preferred_narrow;
    layout->narrow_hash = element->narrow_hash;
    if (is_vector)
        align_naturally(layout, layout->stored.narrow == V128_BYTES ? narrow_machine(layouts)->v128_alignment
                                                                    : LAYOUT_MOST_BYTES);
    return true;
}

static bool add_field(TypeLayout *layout, Member *member, const TypeLayout *field) {
    Extent alignment = layout->type->packed ? (Extent){1, 1} : field->alignment;
    int64_t wide = round_up(layout->stored.wide, alignment.wide);
    int64_t narrow = round_up(layout->stored.narrow, alignment.narrow);
    if (wide + field->size.wide > LAYOUT_MOST_BYTES)
        return false;
    *member = (Member){field, {(int32_t)wide, (int32_t)narrow}, layout->leaf_count};
    layout->stored = (Extent){(int32_t)wide + field->size.wide, (int32_t)narrow + field->size.narrow};
    layout->alignment = (Extent){greatest(layout->alignment.wide, alignment.wide),
                                 greatest(layout->alignment.narrow, alignment.narrow)};
    layout->leaf_count = capped(layout->leaf_count + field->leaf_count);
    layout->depth = field->depth < layout->depth ? layout->depth : field->depth + 1;
    layout->portable &= field->portable && wide == narrow;
    layout->storable &= field->storable;
    layout->narrow_hash = hash_pair(layout->narrow_hash, field->narrow_hash + (uint64_t)narrow);
    if (!layout->type->packed)
        layout->preferred_narrow =
            greatest(layout->preferred_narrow, least(field->preferred_narrow, MOST_PREFERRED_ALIGNMENT));
    return true;
}

static bool lay_out_struct(Layouts *layouts, TypeLayout *layout, uint32_t depth) {
    const Type *type = layout->type;
    layout->fields = ARENA_ARRAY(layouts->arena, Member, type->count);
    layout->alignment = (Extent){1, 1};
    layout->portable = layout->storable = true;
    for (uint64_t i = 0; i < type->count; i++) {
        const TypeLayout *field = find(layouts, type->fields[i], depth + 1);
        if (!field || !add_field(layout, &layout->fields[i], field))
            return false;
    }
    pad_to_alignment(layout);
    layout->stored = layout->size;
    return true;
}

/* A layout goes into the table before it is complete. An alignment of 0 there marks a type that failed or that contains
 * itself. */
static const TypeLayout *find(Layouts *layouts, const Type *type, uint32_t depth) {
    if (type_is_leaf(type))
        return find_leaf(layouts, type);
    if (type->kind != TYPE_VECTOR && !type_is_aggregate(type))
        return NULL;
    TypeLayout *entry = map_get(&layouts->compound, (Span){(const char *)&type, sizeof type});
    if (entry || depth > LAYOUT_MOST_DEPTH)
        return entry && entry->alignment.wide ? entry : NULL;
    entry = ARENA_NEW(layouts->arena, TypeLayout);
    entry->type = type;
    *map_slot(layouts->arena, &layouts->compound, (Span){(const char *)&entry->type, sizeof type}) = entry;
    TypeLayout layout = {.type = type};
    if (!(type->kind == TYPE_STRUCT ? lay_out_struct : lay_out_sequence)(layouts, &layout, depth) ||
        layout.depth > LAYOUT_MOST_DEPTH)
        return NULL;
    *entry = layout;
    return entry;
}

const TypeLayout *layout_of(Layouts *layouts, const Type *type) { return find(layouts, type, 0); }

void layout_rely_on(Layouts *layouts, const TypeLayout *layout, bool on_alignment) {
    if (!layout->relied_on[on_alignment])
        VECTOR_PUSH(layouts->arena, layouts->reliances, (Reliance){layout->type, on_alignment});
    ((TypeLayout *)layout)->relied_on[on_alignment] = true;
}

uint64_t layout_hash_reliances(const Layouts *layouts, const Machine *machine) {
    Layouts there = {layouts->arena, .narrow = machine};
    uint64_t hash = 0;
    for (uint32_t i = 0; i < layouts->reliances.count; i++) {
        Reliance reliance = layouts->reliances.items[i];
        const TypeLayout *layout = layout_of(&there, reliance.type);
        hash = hash_pair(hash, layout->narrow_hash + (reliance.on_alignment ? (uint64_t)layout->alignment.narrow : 0));
    }
    return hash;
}

Member layout_member(const TypeLayout *layout, uint64_t index) {
    if (layout->fields)
        return layout->fields[index];
    int32_t count = (int32_t)index;
    return (Member){layout->element,
                    {layout->stride.wide * count, layout->stride.narrow * count},
                    layout->element->leaf_count * (uint32_t)index};
}

static void collect_leaves(Member whole, Member *leaves) {
    const TypeLayout *layout = whole.layout;
    if (type_is_leaf(layout->type)) {
        leaves[whole.first_leaf] = whole;
        return;
    }
    for (uint64_t i = 0; layout->leaf_count && i < layout->type->count; i++) {
        Member member = layout_member(layout, i);
        member.offset.wide += whole.offset.wide;
        member.offset.narrow += whole.offset.narrow;
        member.first_leaf += whole.first_leaf;
        collect_leaves(member, leaves);
    }
}

const Member *layout_leaves(Layouts *layouts, const TypeLayout *layout) {
    if (!layout->leaves) {
        Member *leaves = ARENA_ARRAY(layouts->arena, Member, layout->leaf_count + 1);
        collect_leaves((Member){.layout = layout}, leaves);
        ((TypeLayout *)layout)->leaves = leaves;
    }
    return layout->leaves;
}

static uint64_t constant_index(const Instruction *instruction, uint32_t operand) {
    return (uint64_t)as_constant(instruction_operand(instruction, operand))->bits;
}

uint32_t layout_indexed_leaf(Layouts *layouts, const Instruction *instruction) {
    const TypeLayout *layout = layout_of(layouts, instruction_operand(instruction, 0)->type);
    uint32_t leaf = 0;
    for (uint32_t i = instruction->op == OP_INSERTVALUE ? 2 : 1; i < instruction->operands.count; i++) {
        Member member = layout_member(layout, constant_index(instruction, i));
        leaf += member.first_leaf;
        layout = member.layout;
    }
    return leaf;
}

Stride layout_stride(const TypeLayout **indexed, const Instruction *getelementptr, uint32_t operand) {
    const TypeLayout *layout = *indexed;
    const Value *index = instruction_operand(getelementptr, operand);
    if (operand == 1)
        return (Stride){index, layout->size};
    if (layout->element) {
        *indexed = layout->element;
        return (Stride){index, layout->stride};
    }
    Member field = layout->fields[constant_index(getelementptr, operand)];
    *indexed = field.layout;
    return (Stride){NULL, field.offset};
}

/* The last field that starts at or before the offset. */
static const Member *field_at(const TypeLayout *layout, int64_t wide) {
    uint64_t low = 0, high = layout->type->count;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        *(layout->fields[middle].offset.wide <= wide ? &low : &high) = middle;
    }
    return &layout->fields[low];
}

bool layout_agrees(const TypeLayout *layout, Extent offset, Extent length) {
    int64_t wide = offset.wide, narrow = offset.narrow;
    if (layout->portable)
        return wide == narrow;
    Extent stride = layout->size;
    for (;;) {
        if (stride.wide) {
            narrow -= wide / stride.wide * stride.narrow;
            wide %= stride.wide;
        }
        if (wide >= layout->stored.wide)
            return false;
        if (layout->portable || type_is_leaf(layout->type))
            return wide == narrow && wide + length.wide <= layout->stored.wide &&
                   narrow + length.narrow <= layout->stored.narrow;
        stride = layout->stride;
        const Member *field = layout->element ? &(Member){.layout = layout->element} : field_at(layout, wide);
        wide -= field->offset.wide;
        narrow -= field->offset.narrow;
        layout = field->layout;
    }
}
