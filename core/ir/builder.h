/* Making instructions at a position. Results are unnamed; `named` gives one a name. Nothing is folded or checked. */
#pragma once

#include "core/ir/constant.h"
#include "core/ir/edge.h"

typedef struct {
    Block *block;
    Instruction *before; /* NULL: at the end of the block */
} Builder;

static inline Builder builder_at_end(Block *block) { return (Builder){block, NULL}; }
static inline Builder builder_before(Instruction *instruction) { return (Builder){instruction->block, instruction}; }
static inline Module *builder_module(const Builder *builder) { return builder->block->function->module; }

static inline Value *named(Value *value, const char *name) {
    value->name = span_of(name);
    return value;
}

/* Any instruction. A NULL `type` is void. */
Instruction *build(Builder *builder, Op op, Type *type, Value *const *operands, uint32_t count);

Value *build_binary(Builder *builder, Op op, Value *left, Value *right);
Value *build_compare(Builder *builder, Predicate predicate, Value *left, Value *right);

/* The same two with a constant on the right. */
Value *build_binary_int(Builder *builder, Op op, Value *left, int64_t right);
Value *build_compare_int(Builder *builder, Predicate predicate, Value *left, int64_t right);

/* A cast, fneg or freeze. */
Value *build_unary(Builder *builder, Op op, Value *value, Type *type);

/* Truncates or extends an integer; returns `value` itself if it has that type already. */
Value *build_resize(Builder *builder, Value *value, Type *type, bool is_signed);

Value *build_select(Builder *builder, Value *condition, Value *when_true, Value *when_false);

/* extractelement or extractvalue, and insertelement or insertvalue, by the type of `whole`. */
Value *build_extract(Builder *builder, Value *whole, uint32_t index);
Value *build_insert(Builder *builder, Value *whole, Value *member, uint32_t index);

/* These three make opaque pointers, so they are for modules in DIALECT_PTR. An alignment of 0 states none. */
Value *build_alloca(Builder *builder, Type *type, uint32_t alignment);
Value *build_element_pointer(Builder *builder, Type *element, Value *pointer, Value *index);
Value *build_load(Builder *builder, Type *type, Value *pointer, uint32_t alignment);
Instruction *build_store(Builder *builder, Value *value, Value *pointer, uint32_t alignment);

/* A call, or an invoke or callbr whose labels the caller then adds. There is an argument for each parameter. */
Instruction *build_call_to(Builder *builder, Op op, Type *signature, Value *callee, Value *const *arguments);
Value *build_call(Builder *builder, Function *callee, Value *const *arguments);

/* The symbol with the name that the intrinsic has at this function type, which is declared if the module lacks it. */
Value *declare_intrinsic(Module *module, Intrinsic intrinsic, Type *signature);

/* Declares the intrinsic for these types and calls it. A NULL `result` is void. */
Value *build_intrinsic(Builder *builder, Intrinsic intrinsic, Type *result, Value *const *arguments, uint32_t count);

/* Terminators. block_branch_to makes a plain branch, and edge_add_case adds to a switch. */
Instruction *build_branch(Builder *builder, Value *condition, Block *when_true, Block *when_false);
Instruction *build_switch(Builder *builder, Value *selector, Block *otherwise);
Instruction *build_return(Builder *builder, Value *value);
