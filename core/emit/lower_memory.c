/* Addresses, loads and stores, and the stack. */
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

static Value *with_flags(Value *result, uint32_t flags) {
    as_instruction(result)->flags = flags;
    return result;
}

static Value *scaled(Lowering *lowering, Value *index, int32_t size, uint32_t flags) {
    Wide number;
    if (value_as_int(index, &number))
        return lower_number(lowering, 64, (uint64_t)number * (uint64_t)size);
    return size == 1 ? index : with_flags(build_binary_int(&lowering->builder, OP_MUL, index, size), flags);
}

static Value *add_offsets(Lowering *lowering, Value *a, Value *b, uint32_t flags) {
    Wide first = 1, second = 1;
    bool first_known = value_as_int(a, &first), second_known = value_as_int(b, &second);
    if (first_known && second_known)
        return lower_number(lowering, 64, first + second);
    return !first ? b : !second ? a : with_flags(build_binary(&lowering->builder, OP_ADD, a, b), flags);
}

static uint32_t lane_of(const Value *value, uint32_t lane) { return value->type->kind == TYPE_VECTOR ? lane : 0; }

Value *lower_add_stride(Lowering *lowering, const Instruction *address, Value *offset, Stride stride, uint32_t lane) {
    uint32_t flags =
        lowering->options.wrap_flags && profile_flags(lowering->profile, address, FLAG_INBOUNDS) ? FLAG_NSW : 0;
    Value *index = lower_number(lowering, 64, 1);
    if (stride.index)
        index = lower_resize(lowering, lower_leaves(lowering, stride.index)[lane_of(stride.index, lane)],
                             type_scalar(stride.index->type)->bits, 64, true);
    return add_offsets(lowering, offset, scaled(lowering, index, stride.size.wide, flags), flags);
}

/* Whether the getelementptr may be marked inbounds. An address that is accessed is within its object, and so is its
 * base if that is the object's start or the source says inbounds. */
static bool stays_in_bounds(const Lowering *lowering, const Instruction *address) {
    const Value *base = instruction_operand(address, 0);
    bool from_start = as_global(base) || (as_instruction(base) && as_instruction(base)->op == OP_ALLOCA);
    return profile_flags(lowering->profile, address, FLAG_INBOUNDS) ||
           (address->block && lowering->accessed[address->value.id] && (from_start || address->flags & FLAG_INBOUNDS));
}

void lower_address(Lowering *lowering, const Instruction *getelementptr, Value **result) {
    const TypeLayout *indexed = layout_of(&lowering->layouts, getelementptr->access_type);
    uint32_t lanes = lower_leaf_count(lowering, getelementptr->value.type);
    for (uint32_t lane = 0; lane < lanes; lane++)
        result[lane] = lower_number(lowering, 64, 0);
    for (uint32_t i = 1; i < getelementptr->operands.count; i++) {
        Stride stride = layout_stride(&indexed, getelementptr, i);
        for (uint32_t lane = 0; lane < lanes; lane++)
            result[lane] = lower_add_stride(lowering, getelementptr, result[lane], stride, lane);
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

void lower_store_at(Lowering *lowering, const Type *leaf, Value *value, Value *pointer, int64_t offset) {
    store_leaf(lowering, leaf, value, inside(lowering, pointer, offset), 0);
}

/* Loads one scalar from memory that holds its type, or stores `value` there if that is not NULL. */
static Value *access_typed(Lowering *lowering, const Instruction *access, const Member *leaf, Value *value,
                           Value *pointer) {
    Value *operands[3] = {value}, **place = value ? operands + 1 : operands;
    bool is_element = lower_element(lowering, VECTOR_LAST(access->operands), leaf, &place[0], &place[1]);
    /* C forbids an assignment to a constant even in code that never runs. */
    is_element = is_element && !(value && as_global(place[0]) && as_global(place[0])->is_constant);
    if (!is_element)
        place[0] = inside(lowering, pointer, leaf->offset.wide);
    Type *type = value ? NULL : lower_type(lowering, leaf->layout->type);
    return &build(&lowering->builder, access->op, type, operands, (uint32_t)(place - operands) + 1 + is_element)->value;
}

void lower_access(Lowering *lowering, const Instruction *access, Value **result) {
    bool stores = access->op == OP_STORE;
    const TypeLayout *layout =
        layout_of(&lowering->layouts, stores ? instruction_operand(access, 0)->type : access->value.type);
    const Member *leaves = layout_leaves(&lowering->layouts, layout);
    Value **values = stores ? lower_operand(lowering, access, 0) : NULL,
          *pointer = lower_operand(lowering, access, stores)[0];
    uint32_t flags = access->flags & FLAG_VOLATILE;
    bool is_typed = lowering->options.typed_memory && !flags && profile_is_typed(lowering->profile, access);
    for (uint32_t i = 0; i < layout->leaf_count; i++) {
        const Type *type = leaves[i].layout->type;
        if (is_typed && type_is_c_scalar(type))
            result[stores ? 0 : i] = access_typed(lowering, access, &leaves[i], stores ? values[i] : NULL, pointer);
        else if (stores)
            store_leaf(lowering, type, values[i], inside(lowering, pointer, leaves[i].offset.wide), flags);
        else
            result[i] = load_leaf(lowering, type, inside(lowering, pointer, leaves[i].offset.wide), flags);
    }
}

static Value *result_address(Lowering *lowering, uint32_t leaf) {
    if (!lowering->results)
        lowering->results = lower_add_bytes(lowering, SPAN("results"), 0);
    if (lowering->results->content_type->count < leaf * RESULT_BYTES)
        lower_resize_bytes(lowering, lowering->results, leaf * RESULT_BYTES);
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

bool lower_slot_keeps_type(void *context, const Instruction *alloca) {
    return !alloca->operands.count && !lower_moves_stack(context, alloca);
}

static Value *load_stack_top(Lowering *lowering) {
    return build_load(&lowering->builder, lower_int_type(lowering, 64), &lowering->stack_top->value, 1);
}

void lower_save_stack(Lowering *lowering) {
    if (!lowering->stack) {
        lowering->stack = lower_add_bytes(lowering, SPAN("stack"), MODEL_STACK_BYTES);
        lowering->stack_top = lower_add_bytes(lowering, SPAN("stack_top"), sizeof(uint64_t));
    }
    lowering->saved_top = load_stack_top(lowering);
}

void lower_restore_stack(Lowering *lowering) {
    if (lowering->saved_top)
        build_store(&lowering->builder, lowering->saved_top, &lowering->stack_top->value, 1);
}

Value *lower_allocation(Lowering *lowering, const Instruction *alloca) {
    uint64_t bytes;
    if (lower_slot_keeps_type(lowering, alloca))
        return build_alloca(&lowering->builder,
                            lower_object_type(lowering, layout_of(&lowering->layouts, alloca->access_type)), 0);
    if (!lower_moves_stack(lowering, alloca) && fixed_bytes(lowering, alloca, &bytes))
        return build_alloca(&lowering->builder,
                            type_array(&lowering->module->types, lower_int_type(lowering, 8), bytes ? bytes : 1), 0);
    int32_t each = layout_of(&lowering->layouts, alloca->access_type)->size.wide;
    Value *count = alloca->operands.count ? lower_resize(lowering, lower_operand(lowering, alloca, 0)[0],
                                                         instruction_operand(alloca, 0)->type->bits, 64, false)
                                          : lower_number(lowering, 64, 1);
    Value *size = scaled(lowering, count, each, 0);
    Value *top = load_stack_top(lowering);
    build_store(&lowering->builder, add_offsets(lowering, top, size, 0), &lowering->stack_top->value, 1);
    return lower_advance(lowering, &lowering->stack->value, top, true);
}
