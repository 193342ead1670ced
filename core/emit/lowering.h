/* What the files that implement lower.h share.
 *
 * A value of the source becomes its leaves: one lowered value for each scalar in it. An integer leaf is zero-extended
 * to the next width that the language has, so the functions here are told its true width. A half or a bfloat is carried
 * as an i16. */
#pragma once

#include "core/emit/lower.h"
#include "core/emit/profile.h"
#include "core/interpreter/portable/supported.h"
#include "core/ir/builder.h"

#define LOWER_TOO_LARGE "the vectors and aggregates are too many or too large"

typedef struct {
    Arena *arena;
    LowerOptions options;
    const Module *source;
    Module *module;
    Layouts layouts;
    const Profile *profile; /* may be NULL */
    Builder builder;
    const char *objection; /* why the module is refused; building goes on safely, but its result is dropped */
    const Instruction *at; /* the instruction being lowered */
    uint32_t depth;        /* within constant expressions */
    int64_t leaves_left, bytes_left;

    Function **functions; /* by the source's ids; NULL for what is not defined */
    Global **globals;
    Map dispatchers;                     /* by signature: the function that makes its indirect calls */
    Global *results, *stack, *stack_top; /* made on demand, like the three functions below */
    Function *fill, *copy, *remainder;

    /* Of the function being lowered. */
    Value ***leaves;  /* by value id */
    Value **vectors;  /* by value id: those that are also kept whole */
    bool *accessed;   /* by value id: an address that a load or store in its own block uses */
    Value *saved_top; /* of the stack, if the function moves it */
} Lowering;

static inline Type *lower_plain_type(Lowering *lowering, TypeKind kind) {
    return type_plain(&lowering->module->types, kind);
}
static inline Type *lower_int_type(Lowering *lowering, uint32_t bits) {
    return type_int(&lowering->module->types, bits);
}

/* lower.c */
Span lower_linkage(Span linkage);
Function *lower_add_function(Lowering *lowering, Span name, Type *result, Type *const *parameters, uint32_t count);

/* A call that is not of an intrinsic; fills in the result's leaves. */
void lower_call(Lowering *lowering, const Instruction *call, Value **result);

/* lower_flow.c */
void lower_body(Lowering *lowering, const Function *source);

/* lower_value.c. A type's leaves; none for void. The type must be modelled. */
uint32_t lower_leaf_count(Lowering *lowering, const Type *type);
const Type *lower_leaf_type(Lowering *lowering, const Type *type, uint32_t leaf);

/* Room for a value's leaves, which is charged against the limit. */
Value **lower_new_leaves(Lowering *lowering, const Type *type);

/* A constant's are built where the builder stands. */
Value **lower_leaves(Lowering *lowering, const Value *value);
static inline Value **lower_operand(Lowering *lowering, const Instruction *instruction, uint32_t index) {
    return lower_leaves(lowering, instruction_operand(instruction, index));
}

/* Lowers a constant expression, or any instruction but a phi or a plain terminator. model_objection must have accepted
 * it. */
Value **lower_instruction(Lowering *lowering, const Instruction *instruction);

/* Addresses of functions and blocks are small numbers. */
static inline uint32_t lower_function_number(const Function *function) { return function->value.id + 1; }
static inline uint32_t lower_block_number(const Block *block) { return block->id + 1; }

/* lower_scalar.c. Types here are the source's. */
Type *lower_type(Lowering *lowering, const Type *leaf);
Value *lower_number(Lowering *lowering, uint32_t bits, Wide number);
Value *lower_constant(Lowering *lowering, const Type *leaf, Wide bits);
Value *lower_binary(Lowering *lowering, Op op, uint32_t bits, Value *a, Value *b);
Value *lower_binary_number(Lowering *lowering, Op op, uint32_t bits, Value *a, Wide b);
Value *lower_compare(Lowering *lowering, Predicate predicate, uint32_t bits, Value *a, Value *b);
Value *lower_resize(Lowering *lowering, Value *value, uint32_t from, uint32_t to, bool is_signed);
Value *lower_to_bits(Lowering *lowering, const Type *leaf, Value *value);
Value *lower_from_bits(Lowering *lowering, const Type *leaf, Value *bits);
Value *lower_address_bits(Lowering *lowering, Value *pointer);
static inline Value *lower_code_number(Lowering *lowering, Value *pointer) { /* an i32 */
    return lower_resize(lowering, lower_address_bits(lowering, pointer), 64, 32, false);
}
Value *lower_copy_sign(Lowering *lowering, const Type *leaf, Value *value, Value *sign); /* NULL `sign`: positive */
Value *lower_to_integer(Lowering *lowering, const Type *leaf, Value *value, uint32_t bits, bool is_signed,
                        bool saturates);
uint32_t lower_power_of_two(uint32_t bits);

/* The amount by which to shift, which is less than its type's width. */
Value *lower_shift_amount(Lowering *lowering, Value *amount);

/* The flags that the lowered form of an add, sub, mul or shl of unchanged width gets. */
uint32_t lower_wrap_flags(const Lowering *lowering, const Instruction *instruction);

/* Refuses the module, for an operation that has no case, and gives a stand-in for its result. */
Value *lower_unsupported(Lowering *lowering, const Type *leaf);

/* One lane of a binary operation, a compare, a cast or an fneg. */
Value *lower_operation(Lowering *lowering, const Instruction *instruction, Value *a, Value *b);

/* lower_vector.c. The type in which a value of this one is kept whole; NULL if it is not. */
Type *lower_vector_type(Lowering *lowering, const Type *type);

/* Such a value, put together where the builder stands if it exists only as leaves; and the leaves of a lowered one. */
Value *lower_whole_vector(Lowering *lowering, const Value *value);
Value **lower_vector_lanes(Lowering *lowering, const Type *type, Value *vector);

/* NULL, with nothing built, for an instruction that works lane by lane. */
Value *lower_vector_operation(Lowering *lowering, const Instruction *instruction);

/* lower_intrinsic.c */
void lower_intrinsic(Lowering *lowering, const Instruction *call, Value **result);

/* lower_runtime.c. Calls to functions that are added on demand. The lengths are i64, and the floats double. */
void lower_fill(Lowering *lowering, Value *to, Value *byte, Value *length);
void lower_copy(Lowering *lowering, Value *to, Value *from, Value *length);
Value *lower_remainder(Lowering *lowering, Value *x, Value *y);

/* lower_memory.c */
Value *lower_advance(Lowering *lowering, Value *pointer, Value *offset, bool in_bounds);
void lower_address(Lowering *lowering, const Instruction *getelementptr, Value **result);
void lower_access(Lowering *lowering, const Instruction *access, Value **result);
Value *lower_allocation(Lowering *lowering, const Instruction *alloca);

/* Adds one lane of one of a getelementptr's strides to an i64. */
Value *lower_add_stride(Lowering *lowering, const Instruction *address, Value *offset, Stride stride, uint32_t lane);

/* A store that assumes nothing of the memory's type. */
void lower_store_at(Lowering *lowering, const Type *leaf, Value *value, Value *pointer, int64_t offset);

/* Whether the alloca is declared with a type of its own; `context` is the Lowering. */
SlotFilter lower_slot_keeps_type;

/* Whether the alloca takes its bytes from the global stack, which a function saves on entry and restores to return. */
bool lower_moves_stack(Lowering *lowering, const Instruction *alloca);
void lower_save_stack(Lowering *lowering);
void lower_restore_stack(Lowering *lowering);

/* A function returns its first leaf, and leaves the others in a global. */
void lower_put_result(Lowering *lowering, const Type *type, uint32_t leaf, Value *value);
Value *lower_get_result(Lowering *lowering, const Type *type, uint32_t leaf);

/* lower_object.c. What holds the bytes of a global or an alloca of this layout. */
Type *lower_object_type(Lowering *lowering, const TypeLayout *layout);

/* An internal global of zeros, and a new size for one. */
Global *lower_add_bytes(Lowering *lowering, Span name, uint64_t bytes);
void lower_resize_bytes(Lowering *lowering, Global *global, uint64_t bytes);

/* The object and the index at which an access has its scalar of this type and offset. False if its address is not
 * plainly one in an object that holds such scalars. */
bool lower_element(Lowering *lowering, const Value *address, const Member *leaf, Value **object, Value **index);

/* lower_initialize_global fills the global in, and builds stores for what it cannot hold, such as addresses. */
Global *lower_declare_global(Lowering *lowering, const Global *global);
void lower_initialize_global(Lowering *lowering, const Global *global);
