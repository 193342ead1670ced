/* What the files that write a class share.
 *
 * An integer of up to 32 bits is an int, extended with zeros. All memory is one array of bytes, and a pointer is an int
 * that indexes it. */
#pragma once

#include "core/emit/class_file.h"
#include "core/emit/lower.h"

#define JVM_MEMORY CLASS_NAME ".memory:[B"

typedef struct {
    ClassFile file;
    Lowered lowered;
    uint32_t *addresses;  /* by global id */
    const char **members; /* by function id, as bytecode_member takes them */
    uint32_t *slots;      /* of the function being written, by value id */
} Jvm;

static inline JvmKind jvm_kind(const Type *type) {
    return type_is_float(type) ? (type->bits == 64 ? JVM_DOUBLE : JVM_FLOAT) : type->bits == 64 ? JVM_LONG : JVM_INT;
}

/* jvm_operation.c */

void jvm_push(Jvm *jvm, const Value *value);

/* Pushes the result, if any, of an instruction that is no phi or terminator. */
void jvm_operation(Jvm *jvm, const Instruction *instruction);

/* A jump (bytecode_jump) that is taken unless the i1 is true. If it is a compare of the user's own block, that is done
 * again here. */
size_t jvm_jump_unless(Jvm *jvm, const Value *condition, const Instruction *user);

static inline bool jvm_repeats_compare(const Value *condition, const Instruction *user) {
    const Instruction *compare = as_instruction(condition);
    return compare && op_table[compare->op].class == CLASS_COMPARE && compare->block == user->block;
}

/* jvm_runtime.c */

/* The method that loads or stores an integer of this many bits. */
const char *jvm_access_member(Arena *arena, uint32_t bits, bool stores);

/* Gives the globals their addresses, and returns the size of the memory. */
uint32_t jvm_place_globals(Jvm *jvm);

/* Adds those methods and main. False if the globals' contents are too much for a method. */
bool jvm_add_runtime(Jvm *jvm, uint32_t memory_size);
