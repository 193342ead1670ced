/* Addresses, loads and stores, the stack and the globals. */
#include "core/emit/lowering.h"

enum { RESULT_BYTES = WIDE_BITS / 8 };

Value *lower_advance(Lowering *lowering, Value *pointer, Value *offset, bool in_bounds) {
    Builder *builder = &lowering->builder;
    Wide bytes;
    if (value_as_int(offset, &bytes) && !bytes)
        return pointer;
    if (!in_bounds && lowering->options.strict_addresses)
        return build_unary(builder, OP_INTTOPTR,
                           build_binary(builder, OP_ADD, lower_address_bits(lowering, pointer), offset), pointer->type);
    Value *address = build_element_pointer(builder, lower_int_type(lowering, 8), pointer, offset);
    as_instruction(address)->flags = in_bounds ? FLAG_INBOUNDS : 0;
    return address;
}

static Value *inside(Lowering *lowering, Value *pointer, int64_t offset) {
    return lower_advance(lowering, pointer, lower_number(lowering, 64, (uint64_t)offset), true);
}

static Value *scaled(Lowering *lowering, Value *index, uint32_t bits, int32_t size, bool is_signed) {
    Wide number;
    index = lower_resize(lowering, index, bits, 64, is_signed);
    if (value_as_int(index, &number))
        return lower_number(lowering, 64, (uint64_t)number * (uint64_t)size);
    return size == 1 ? index : build_binary_int(&lowering->builder, OP_MUL, index, size);
}

static Value *add_offsets(Lowering *lowering, Value *a, Value *b) {
    Wide first = 1, second = 1;
    bool first_known = value_as_int(a, &first), second_known = value_as_int(b, &second);
    if (first_known && second_known)
        return lower_number(lowering, 64, first + second);
    return !first ? b : !second ? a : build_binary(&lowering->builder, OP_ADD, a, b);
}

/* Whether the getelementptr may be marked inbounds. An address that is accessed is within its object, and so is its
 * base if that is the object's start or the source says inbounds. */
static bool stays_in_bounds(const Lowering *lowering, const Instruction *address) {
    const Value *base = instruction_operand(address, 0);
    bool from_start = as_global(base) || (as_instruction(base) && as_instruction(base)->op == OP_ALLOCA);
    return address->block && lowering->accessed[address->value.id] && (from_start || address->flags & FLAG_INBOUNDS);
}

static uint32_t lane_of(const Value *value, uint32_t lane) { return value->type->kind == TYPE_VECTOR ? lane : 0; }

void lower_address(Lowering *lowering, const Instruction *getelementptr, Value **result) {
    const TypeLayout *indexed = layout_of(&lowering->layouts, getelementptr->access_type);
    uint32_t lanes = lower_leaf_count(lowering, getelementptr->value.type);
    for (uint32_t lane = 0; lane < lanes; lane++)
        result[lane] = lower_number(lowering, 64, 0);
    for (uint32_t i = 1; i < getelementptr->operands.count; i++) {
        Stride stride = layout_stride(&indexed, getelementptr, i);
        Value **indices = stride.index ? lower_leaves(lowering, stride.index) : NULL;
        for (uint32_t lane = 0; lane < lanes; lane++) {
            Value *offset = indices ? scaled(lowering, indices[lane_of(stride.index, lane)],
                                             type_scalar(stride.index->type)->bits, stride.size.wide, true)
                                    : lower_number(lowering, 64, (uint32_t)stride.size.wide);
            result[lane] = add_offsets(lowering, result[lane], offset);
        }
    }
    Value **bases = lower_operand(lowering, getelementptr, 0);
    for (uint32_t lane = 0; lane < lanes; lane++)
        result[lane] = lower_advance(lowering, bases[lane_of(instruction_operand(getelementptr, 0), lane)],
                                     result[lane], stays_in_bounds(lowering, getelementptr));
}

/* An integer whose bytes are not a power of two goes a byte at a time, so as not to touch its neighbours. */
static uint32_t piece_bits(const Type *leaf) {
    uint32_t stored = (leaf->bits + 7) / 8 * 8;
    return stored == lower_power_of_two(stored) ? stored : 8;
}

static Value *load_piece(Lowering *lowering, Type *type, Value *pointer, uint32_t flags) {
    Value *value = build_load(&lowering->builder, type, pointer, 1);
    as_instruction(value)->flags = flags;
    return value;
}

static Value *load_leaf(Lowering *lowering, const Type *leaf, Value *pointer, uint32_t flags) {
    if (!type_is_int(leaf))
        return load_piece(lowering, lower_type(lowering, leaf), pointer, flags);
    Value *value = NULL;
    uint32_t width = piece_bits(leaf);
    for (uint32_t done = 0; done < leaf->bits; done += width) {
        Value *piece =
            load_piece(lowering, lower_int_type(lowering, width), inside(lowering, pointer, done / 8), flags);
        piece = lower_resize(lowering, piece, width, leaf->bits, false);
        value = done ? build_binary(&lowering->builder, OP_OR, value,
                                    lower_binary_number(lowering, OP_SHL, leaf->bits, piece, done))
                     : piece;
    }
    return value;
}

static void store_leaf(Lowering *lowering, const Type *leaf, Value *value, Value *pointer, uint32_t flags) {
    if (!type_is_int(leaf)) {
        build_store(&lowering->builder, value, pointer, 1)->flags = flags;
        return;
    }
    uint32_t width = piece_bits(leaf);
    for (uint32_t done = 0; done < leaf->bits; done += width) {
        Value *piece = done ? lower_binary_number(lowering, OP_LSHR, leaf->bits, value, done) : value;
        piece = lower_resize(lowering, piece, leaf->bits, width, false);
        build_store(&lowering->builder, piece, inside(lowering, pointer, done / 8), 1)->flags = flags;
    }
}

void lower_access(Lowering *lowering, const Instruction *access, Value **result) {
    bool stores = access->op == OP_STORE;
    const TypeLayout *layout =
        layout_of(&lowering->layouts, stores ? instruction_operand(access, 0)->type : access->value.type);
    const Member *leaves = layout_leaves(&lowering->layouts, layout);
    Value **values = stores ? lower_operand(lowering, access, 0) : NULL,
          *pointer = lower_operand(lowering, access, stores)[0];
    for (uint32_t i = 0; i < layout->leaf_count; i++) {
        Value *address = inside(lowering, pointer, leaves[i].offset.wide);
        if (stores)
            store_leaf(lowering, leaves[i].layout->type, values[i], address, access->flags & FLAG_VOLATILE);
        else
            result[i] = load_leaf(lowering, leaves[i].layout->type, address, access->flags & FLAG_VOLATILE);
    }
}

static Type *array_of(Lowering *lowering, uint32_t bits, uint64_t count) {
    return type_array(&lowering->module->types, lower_int_type(lowering, bits), count ? count : 1);
}

static void give_zeros(Lowering *lowering, Global *global, uint64_t bytes) {
    global->content_type = array_of(lowering, 8, bytes);
    global->initializer = constant_zero(lowering->module, global->content_type);
}

static Global *add_zeros(Lowering *lowering, Span name, uint64_t bytes) {
    Global *global = module_add_global(lowering->module, name, NULL, NULL);
    global->linkage = SPAN("internal");
    give_zeros(lowering, global, bytes);
    return global;
}

static Value *result_address(Lowering *lowering, uint32_t leaf) {
    if (!lowering->results)
        lowering->results = add_zeros(lowering, SPAN("results"), 0);
    if (lowering->results->content_type->count < leaf * RESULT_BYTES)
        give_zeros(lowering, lowering->results, leaf * RESULT_BYTES);
    return inside(lowering, &lowering->results->value, (leaf - 1) * RESULT_BYTES);
}

void lower_put_result(Lowering *lowering, const Type *type, uint32_t leaf, Value *value) {
    store_leaf(lowering, lower_leaf_type(lowering, type, leaf), value, result_address(lowering, leaf), 0);
}

Value *lower_get_result(Lowering *lowering, const Type *type, uint32_t leaf) {
    return load_leaf(lowering, lower_leaf_type(lowering, type, leaf), result_address(lowering, leaf), 0);
}

/* The size of an alloca. False if it is not a constant, or would not fit the stack. */
static bool fixed_bytes(Lowering *lowering, const Instruction *alloca, uint64_t *bytes) {
    const TypeLayout *layout = alloca->access_type ? layout_of(&lowering->layouts, alloca->access_type) : NULL;
    Wide count = 1;
    if (!layout || (alloca->operands.count && !value_as_int(instruction_operand(alloca, 0), &count)))
        return false;
    *bytes = (uint64_t)count * (uint64_t)layout->size.wide;
    return count <= MODEL_STACK_BYTES && *bytes <= MODEL_STACK_BYTES;
}

bool lower_moves_stack(Lowering *lowering, const Instruction *alloca) {
    uint64_t bytes;
    return lowering->options.no_allocas || alloca->block->previous || !fixed_bytes(lowering, alloca, &bytes);
}

static Value *load_stack_top(Lowering *lowering) {
    return build_load(&lowering->builder, lower_int_type(lowering, 64), &lowering->stack_top->value, 1);
}

void lower_save_stack(Lowering *lowering) {
    if (!lowering->stack) {
        lowering->stack = add_zeros(lowering, SPAN("stack"), MODEL_STACK_BYTES);
        lowering->stack_top = add_zeros(lowering, SPAN("stack_top"), sizeof(uint64_t));
    }
    lowering->saved_top = load_stack_top(lowering);
}

void lower_restore_stack(Lowering *lowering) {
    if (lowering->saved_top)
        build_store(&lowering->builder, lowering->saved_top, &lowering->stack_top->value, 1);
}

Value *lower_allocation(Lowering *lowering, const Instruction *alloca) {
    uint64_t bytes;
    if (!lower_moves_stack(lowering, alloca) && fixed_bytes(lowering, alloca, &bytes))
        return build_alloca(&lowering->builder, array_of(lowering, 8, bytes), 0);
    int32_t each = layout_of(&lowering->layouts, alloca->access_type)->size.wide;
    Value *size = alloca->operands.count ? scaled(lowering, lower_operand(lowering, alloca, 0)[0],
                                                  instruction_operand(alloca, 0)->type->bits, each, false)
                                         : lower_number(lowering, 64, (uint32_t)each);
    Value *top = load_stack_top(lowering);
    build_store(&lowering->builder, add_offsets(lowering, top, size), &lowering->stack_top->value, 1);
    return lower_advance(lowering, &lowering->stack->value, top, true);
}

Global *lower_declare_global(Lowering *lowering, const Global *global) {
    const TypeLayout *layout = global->content_type ? layout_of(&lowering->layouts, global->content_type) : NULL;
    if (!layout || !layout->storable || !global->initializer || global->removed ||
        layout->size.wide > lowering->bytes_left || span_starts_with(global->value.name, "llvm."))
        return NULL;
    lowering->bytes_left -= layout->size.wide;
    Global *lowered = add_zeros(lowering, global->value.name, (uint64_t)layout->size.wide);
    lowered->linkage = lower_linkage(global->linkage);
    lowered->is_constant = global->is_constant;
    return lowered;
}

/* Puts a number into the global's array of integers; false if it does not fit there. The first nonzero number decides
 * the width of the elements. */
static bool hold_in_array(Lowering *lowering, Global *global, uint32_t offset, const Constant *number) {
    uint32_t bits = number->value.type->bits, bytes = bits / 8;
    if (bits != lower_power_of_two(bits) || bits > 64 || offset % bytes)
        return false;
    if (global->initializer->kind == CONSTANT_ZERO) {
        Type *type = array_of(lowering, bits, (global->content_type->count + bytes - 1) / bytes);
        Constant *array = constant_new(lowering->module, CONSTANT_AGGREGATE, type);
        Value *zero = lower_number(lowering, bits, 0);
        array->elements = ARENA_ARRAY(lowering->arena, Value *, type->count);
        for (uint64_t i = 0; i < type->count; i++)
            array->elements[i] = zero;
        global->content_type = type;
        global->initializer = &array->value;
    }
    if (global->content_type->element->bits != bits)
        return false;
    as_constant(global->initializer)->elements[offset / bytes] = lower_number(lowering, bits, number->bits);
    return true;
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
        Value *leaf = lower_leaves(lowering, value)[0];
        store_leaf(lowering, layout->type, leaf, inside(lowering, &global->value, offset), 0);
        global->is_constant = false;
    }
}

void lower_initialize_global(Lowering *lowering, const Global *global) {
    initialize(lowering, lowering->globals[global->value.id], 0, layout_of(&lowering->layouts, global->content_type),
               global->initializer);
}
