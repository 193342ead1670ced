/* Globals and stack slots: the types that they are declared with, their elements, and what globals start with. */
#include "core/emit/lowering.h"

static Type *array_of(Lowering *lowering, Type *element, uint64_t count) {
    return type_array(&lowering->module->types, element, count ? count : 1);
}

/* Gaps get bytes of their own, so that members lie at the same offsets on every target. */
static Type *struct_of(Lowering *lowering, const TypeLayout *layout) {
    VECTOR(Type *) members = {0};
    int32_t end = 0;
    for (uint32_t i = 0; i <= layout->leaf_count; i++) {
        const Member *leaf = i < layout->leaf_count ? &layout->leaves[i] : NULL;
        int32_t start = leaf ? leaf->offset.wide : layout->size.wide;
        if (start > end)
            VECTOR_PUSH(lowering->arena, members,
                        array_of(lowering, lower_int_type(lowering, 8), (uint64_t)(start - end)));
        if (leaf)
            VECTOR_PUSH(lowering->arena, members, lower_type(lowering, leaf->layout->type));
        end = leaf ? start + leaf->layout->size.wide : end;
    }
    return type_struct(&lowering->module->types, members.items, members.count);
}

Type *lower_object_type(Lowering *lowering, const TypeLayout *layout) {
    bool is_typed = lowering->options.typed_memory;
    const Type *element = is_typed ? typed_element(layout) : NULL;
    if (is_typed && typed_as_struct(&lowering->layouts, layout))
        return struct_of(lowering, layout);
    Type *type = element ? lower_type(lowering, element) : lower_int_type(lowering, 8);
    return array_of(lowering, type, (uint64_t)layout->size.wide / (type->bits / 8));
}

static void give_zeros(Lowering *lowering, Global *global, Type *type) {
    global->content_type = type;
    global->initializer = constant_zero(lowering->module, type);
}

void lower_resize_bytes(Lowering *lowering, Global *global, uint64_t bytes) {
    give_zeros(lowering, global, array_of(lowering, lower_int_type(lowering, 8), bytes));
}

Global *lower_add_bytes(Lowering *lowering, Span name, uint64_t bytes) {
    Global *global = module_add_global(lowering->module, name, NULL, NULL);
    global->linkage = SPAN("internal");
    lower_resize_bytes(lowering, global, bytes);
    return global;
}

/* The offset of an address from its object, in units that must divide every stride; NULL if they do not. */
static Value *offset_in(Lowering *lowering, const Instruction *address, int32_t start, int32_t unit) {
    Value *offset = start % unit ? NULL : lower_number(lowering, 64, (uint32_t)(start / unit));
    const TypeLayout *indexed = address ? layout_of(&lowering->layouts, address->access_type) : NULL;
    for (uint32_t i = 1; address && offset && i < address->operands.count; i++) {
        Stride stride = layout_stride(&indexed, address, i);
        Stride in_units = {stride.index, .size.wide = stride.size.wide / unit};
        offset = stride.size.wide % unit ? NULL : lower_add_stride(lowering, address, offset, in_units, 0);
    }
    return offset;
}

static Value *member_at(Lowering *lowering, const Type *whole, const Value *offset, const Type *wanted) {
    Wide left;
    for (uint32_t i = 0, known = offset && value_as_int(offset, &left); known && i < whole->count; i++) {
        const Type *member = whole->fields[i];
        if (!left)
            return member == wanted ? lower_number(lowering, 64, i) : NULL;
        left -= member->kind == TYPE_ARRAY ? member->count : member->bits / 8;
    }
    return NULL;
}

bool lower_element(Lowering *lowering, const Value *address, const Member *leaf, Value **object, Value **index) {
    const Instruction *step =
        address->kind == CONSTANT_EXPRESSION ? as_constant(address)->expression : as_instruction(address);
    step = step && step->op == OP_GETELEMENTPTR ? step : NULL;
    const Value *base = step ? instruction_operand(step, 0) : address;
    if (!as_global(base) && !as_instruction(base))
        return false;
    *object = lower_leaves(lowering, base)[0];
    const Instruction *slot = as_instruction(*object);
    const Type *whole = as_global(*object)              ? as_global(*object)->content_type
                        : slot && slot->op == OP_ALLOCA ? slot->access_type
                                                        : NULL;
    const Type *wanted = lower_type(lowering, leaf->layout->type);
    if (whole && whole->kind == TYPE_STRUCT)
        *index = member_at(lowering, whole, offset_in(lowering, step, leaf->offset.wide, 1), wanted);
    else
        *index = whole && whole->element == wanted
                     ? offset_in(lowering, step, leaf->offset.wide, leaf->layout->size.wide)
                     : NULL;
    return *index;
}

Global *lower_declare_global(Lowering *lowering, const Global *global) {
    const TypeLayout *layout = global->content_type ? layout_of(&lowering->layouts, global->content_type) : NULL;
    if (!layout || !layout->storable || !global->initializer || global->removed ||
        layout->size.wide > lowering->bytes_left || span_starts_with(global->value.name, "llvm."))
        return NULL;
    lowering->bytes_left -= layout->size.wide;
    Global *lowered = module_add_global(lowering->module, global->value.name, NULL, NULL);
    give_zeros(lowering, lowered, lower_object_type(lowering, layout));
    lowered->linkage = lower_linkage(global->linkage);
    lowered->is_constant = global->is_constant;
    return lowered;
}

static void give_elements(Lowering *lowering, Global *global, Type *type) {
    Constant *array = constant_new(lowering->module, CONSTANT_AGGREGATE, type);
    Value *zero = constant_zero(lowering->module, type->element);
    array->elements = ARENA_ARRAY(lowering->arena, Value *, type->count);
    for (uint64_t i = 0; i < type->count; i++)
        array->elements[i] = zero;
    global->content_type = type;
    global->initializer = &array->value;
}

/* Puts a number into the global's array; false if it does not fit there. Unless the array has a type already, the first
 * nonzero number decides the width of its integers. */
static bool hold_in_array(Lowering *lowering, Global *global, uint32_t offset, const Constant *number) {
    uint32_t bits = number->value.type->bits, bytes = bits / 8;
    Type *type = global->content_type;
    if (bits != lower_power_of_two(bits) || bits > 64 || offset % bytes || type->kind != TYPE_ARRAY)
        return false;
    if (global->initializer->kind == CONSTANT_ZERO && lowering->options.typed_memory)
        give_elements(lowering, global, type);
    else if (global->initializer->kind == CONSTANT_ZERO)
        give_elements(lowering, global,
                      array_of(lowering, lower_int_type(lowering, bits), (type->count + bytes - 1) / bytes));
    const Type *element = global->content_type->element;
    Value *held = element->bits == bits ? lower_constant(lowering, element, number->bits) : NULL;
    if (as_constant(held))
        as_constant(global->initializer)->elements[offset / bytes] = held;
    return as_constant(held);
}

static void initialize(Lowering *lowering, Global *global, int32_t offset, const TypeLayout *layout,
                       const Value *value) {
    const Constant *constant = as_constant(value);
    bool is_number = value->kind == CONSTANT_INT || value->kind == CONSTANT_FLOAT;
    if (value->kind >= CONSTANT_ZERO && value->kind <= CONSTANT_POISON)
        return;
    if (!model_types_alike(value->type, layout->type) ||
        type_is_leaf(layout->type) == (value->kind == CONSTANT_AGGREGATE)) {
        lowering->objection = MODEL_UNKNOWN_CONSTANT;
    } else if (value->kind == CONSTANT_AGGREGATE) {
        for (uint64_t i = 0; i < layout->type->count; i++) {
            Member member = layout_member(layout, i);
            initialize(lowering, global, offset + member.offset.wide, member.layout, constant->elements[i]);
        }
    } else if (!is_number || (constant->bits && !hold_in_array(lowering, global, (uint32_t)offset, constant))) {
        lower_store_at(lowering, layout->type, lower_leaves(lowering, value)[0], &global->value, offset);
        global->is_constant = false;
    }
}

void lower_initialize_global(Lowering *lowering, const Global *global) {
    initialize(lowering, lowering->globals[global->value.id], 0, layout_of(&lowering->layouts, global->content_type),
               global->initializer);
}
