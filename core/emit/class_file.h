/* A Java class file of version 46, which needs no stack maps and so takes any graph of gotos. Its methods are all
 * static. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/map.h"

/* The name of the class, whose file must be case.class. */
#define CLASS_NAME "case"

/* Those of the JVM's opcodes that are used. An int's opcode is followed by those for long, float and double. */
typedef enum {
    JVM_ICONST_0 = 3,
    JVM_SIPUSH = 17,
    JVM_LDC_W = 19,
    JVM_LDC2_W = 20,
    JVM_ILOAD = 21,
    JVM_BALOAD = 51,
    JVM_ISTORE = 54,
    JVM_BASTORE = 84,
    JVM_DUP = 89,
    JVM_SWAP = 95,
    JVM_IADD = 96,
    JVM_ISUB = 100,
    JVM_IMUL = 104,
    JVM_IDIV = 108,
    JVM_IREM = 112,
    JVM_INEG = 116,
    JVM_ISHL = 120,
    JVM_ISHR = 122,
    JVM_IUSHR = 124,
    JVM_IAND = 126,
    JVM_IOR = 128,
    JVM_IXOR = 130,
    JVM_I2L = 133,
    JVM_L2I = 136,
    JVM_I2B = 145,
    JVM_I2C = 146,
    JVM_I2S = 147,
    JVM_LCMP = 148,
    JVM_FCMPL = 149,
    JVM_DCMPL = 151,
    JVM_IFEQ = 153,
    JVM_IFLT = 155,
    JVM_IFGT = 157,
    JVM_IF_ICMPEQ = 159,
    JVM_GOTO = 167,
    JVM_LOOKUPSWITCH = 171,
    JVM_IRETURN = 172,
    JVM_RETURN = 177,
    JVM_GETSTATIC = 178,
    JVM_PUTSTATIC = 179,
    JVM_INVOKEVIRTUAL = 182,
    JVM_INVOKESTATIC = 184,
    JVM_NEWARRAY = 188,
    JVM_INSTANCEOF = 193,
    JVM_WIDE = 196,
    JVM_GOTO_W = 200,
} JvmOp;

/* The kinds of value, in the order of their opcodes. */
typedef enum { JVM_INT, JVM_LONG, JVM_FLOAT, JVM_DOUBLE } JvmKind;

static inline uint32_t jvm_slots(JvmKind kind) { return 1 + kind % 2; }

enum { CLASS_FILE_LIMIT = 65535 }; /* on its constants, and on a method's bytes, locals and stack */

/* A zeroed one with an arena is empty. */
typedef struct {
    Arena *arena;
    Buffer pool, methods;
    Buffer code; /* of the method under construction */
    Map constants;
    uint32_t pool_count, method_count;
} ClassFile;

/* Appends `size` bytes of a number, the highest first; or overwrites them. */
void class_put(Buffer *out, uint64_t number, uint32_t size);
void class_patch(Buffer *out, size_t at, uint64_t number, uint32_t size);

/* These append to `code`. */

static inline void bytecode_op(ClassFile *file, uint32_t op) { class_put(&file->code, op, 1); }
void bytecode_number(ClassFile *file, JvmKind kind, uint64_t bits);
static inline void bytecode_int(ClassFile *file, int32_t number) { bytecode_number(file, JVM_INT, (uint32_t)number); }

/* Pushes a string with one character for each byte. There may be a quarter of CLASS_FILE_LIMIT. */
void bytecode_string(ClassFile *file, Span bytes);

/* `op` is JVM_ILOAD or JVM_ISTORE. */
void bytecode_local(ClassFile *file, JvmOp op, JvmKind kind, uint32_t slot);

/* A call or an access of a field. `member` is as "java/lang/Long.divideUnsigned:(JJ)J". */
void bytecode_member(ClassFile *file, JvmOp op, const char *member);
void bytecode_instance_of(ClassFile *file, const char *class_name);

/* A jump forwards; bytecode_land makes it go to the end of the code. False if that is too far. */
size_t bytecode_jump(ClassFile *file, uint32_t op);
bool bytecode_land(ClassFile *file, size_t jump);

typedef struct {
    const char *member; /* as bytecode_member takes it */
    uint32_t stack, locals;
    size_t handler; /* if not 0, where anything that the code before it throws is caught */
} MethodHeader;

/* Makes a method of `code`, and empties that. */
void class_add_method(ClassFile *file, MethodHeader header);

/* The class has one field, as CLASS_NAME ".name:descriptor". `remark` is kept where `strings` shows it. False if there
 * are too many constants. */
bool class_write(ClassFile *file, const char *field, Span remark, Buffer *out);

void class_free(ClassFile *file);
