/* The methods that every class has: loads and stores, the memory's first contents, and main. */
#include "core/emit/jvm.h"

#include "core/ir/answer.h"

#define ROUND CLASS_NAME ".round:()I"

enum { GLOBAL_ALIGNMENT = 16, BYTES_IN_A_STRING = CLASS_FILE_LIMIT / 4, BYTE_ARRAY = 8, SMALL_STACK = 8 };

const char *jvm_access_member(Arena *arena, uint32_t bits, bool stores) {
    return arena_printf(arena, stores ? CLASS_NAME ".store%u:(I%c)V" : CLASS_NAME ".load%u:(I)%c", bits,
                        bits == 64 ? 'J' : 'I');
}

static void add_access_method(ClassFile *file, uint32_t bits, bool stores) {
    JvmKind kind = bits == 64 ? JVM_LONG : JVM_INT;
    if (!stores)
        bytecode_number(file, kind, 0);
    for (int32_t byte = 0; byte < (int32_t)bits / 8; byte++) {
        bytecode_member(file, JVM_GETSTATIC, JVM_MEMORY);
        bytecode_local(file, JVM_ILOAD, JVM_INT, 0);
        bytecode_int(file, byte);
        bytecode_op(file, JVM_IADD);
        if (stores) {
            bytecode_local(file, JVM_ILOAD, kind, 1);
        } else {
            bytecode_op(file, JVM_BALOAD);
            bytecode_int(file, UINT8_MAX);
            bytecode_op(file, JVM_IAND);
        }
        if (!stores && kind == JVM_LONG)
            bytecode_op(file, JVM_I2L);
        bytecode_int(file, 8 * byte);
        bytecode_op(file, (stores ? JVM_ISHR : JVM_ISHL) + kind);
        if (stores && kind == JVM_LONG)
            bytecode_op(file, JVM_L2I);
        bytecode_op(file, stores ? JVM_BASTORE : JVM_IOR + kind);
    }
    bytecode_op(file, stores ? JVM_RETURN : JVM_IRETURN + kind);
    class_add_method(file, (MethodHeader){jvm_access_member(file->arena, bits, stores), SMALL_STACK, .locals = 3});
}

static uint32_t bytes_of(const Global *global) {
    return (uint32_t)global->content_type->count * global->content_type->element->bits / 8;
}

/* Numbers below the first global's address stand for null, functions and blocks. */
uint32_t jvm_place_globals(Jvm *jvm) {
    const Module *module = jvm->lowered.module;
    uint32_t address = jvm->lowered.code_addresses;
    jvm->addresses = ARENA_ARRAY(jvm->file.arena, uint32_t, module->globals.count);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        jvm->addresses[i] = address += GLOBAL_ALIGNMENT - address % GLOBAL_ALIGNMENT;
        address += bytes_of(module->globals.items[i]);
    }
    return address;
}

/* The bytes lie in strings, of which String.getBytes copies the low half of each character. */
static void copy_contents(Jvm *jvm, const Global *global) {
    ClassFile *file = &jvm->file;
    uint32_t size = bytes_of(global), each = global->content_type->element->bits / 8;
    char *bytes = arena_alloc(file->arena, size);
    for (uint32_t at = 0; at < size; at++)
        bytes[at] = (char)(as_constant(as_constant(global->initializer)->elements[at / each])->bits >> at % each * 8 &
                           UINT8_MAX);
    for (uint32_t done = 0, count; done < size; done += count) {
        count = size - done < BYTES_IN_A_STRING ? size - done : BYTES_IN_A_STRING;
        bytecode_string(file, (Span){bytes + done, count});
        bytecode_int(file, 0);
        bytecode_number(file, JVM_INT, count);
        bytecode_member(file, JVM_GETSTATIC, JVM_MEMORY);
        bytecode_number(file, JVM_INT, jvm->addresses[global->value.id] + done);
        bytecode_member(file, JVM_INVOKEVIRTUAL, "java/lang/String.getBytes:(II[BI)V");
    }
}

/* Runs the program once, in a new memory. */
static bool add_round(Jvm *jvm, uint32_t memory_size) {
    ClassFile *file = &jvm->file;
    const Module *module = jvm->lowered.module;
    bytecode_number(file, JVM_INT, memory_size);
    bytecode_op(file, JVM_NEWARRAY);
    bytecode_op(file, BYTE_ARRAY);
    bytecode_member(file, JVM_PUTSTATIC, JVM_MEMORY);
    for (uint32_t i = 0; i < module->globals.count; i++)
        if (module->globals.items[i]->initializer->kind != CONSTANT_ZERO)
            copy_contents(jvm, module->globals.items[i]);
    bytecode_member(file, JVM_INVOKESTATIC, jvm->members[jvm->lowered.start->value.id]);
    bytecode_op(file, JVM_IRETURN);
    bool fits = file->code.length <= CLASS_FILE_LIMIT;
    class_add_method(file, (MethodHeader){ROUND, .stack = SMALL_STACK});
    return fits;
}

static void exit_with_top(ClassFile *file) {
    bytecode_member(file, JVM_INVOKESTATIC, "java/lang/System.exit:(I)V");
    bytecode_op(file, JVM_RETURN);
}

/* A defined program throws no RuntimeException, so that is a wrong result. An Error is the machine's, as a full stack
 * is. */
static void add_handler(ClassFile *file) {
    bytecode_op(file, JVM_DUP);
    bytecode_member(file, JVM_GETSTATIC, "java/lang/System.err:Ljava/io/PrintStream;");
    bytecode_op(file, JVM_SWAP);
    bytecode_member(file, JVM_INVOKEVIRTUAL, "java/io/PrintStream.println:(Ljava/lang/Object;)V");
    bytecode_instance_of(file, "java/lang/RuntimeException");
    bytecode_int(file, ANSWER_MISMATCH_STATUS - 1);
    bytecode_op(file, JVM_IMUL);
    bytecode_int(file, 1);
    bytecode_op(file, JVM_IADD);
    exit_with_top(file);
}

/* With -Drounds=N it runs the program N times, or until its status is not 0, so that the compilers get a profile. */
static void add_main(ClassFile *file) {
    bytecode_string(file, SPAN("rounds"));
    bytecode_int(file, 1);
    bytecode_member(file, JVM_INVOKESTATIC, "java/lang/Integer.getInteger:(Ljava/lang/String;I)Ljava/lang/Integer;");
    bytecode_member(file, JVM_INVOKEVIRTUAL, "java/lang/Integer.intValue:()I");
    bytecode_local(file, JVM_ISTORE, JVM_INT, 0);
    size_t again = file->code.length;
    bytecode_member(file, JVM_INVOKESTATIC, ROUND);
    bytecode_op(file, JVM_DUP);
    size_t agrees = bytecode_jump(file, JVM_IFEQ);
    exit_with_top(file);
    bytecode_land(file, agrees);
    bytecode_local(file, JVM_ILOAD, JVM_INT, 0); /* added to that 0 */
    bytecode_op(file, JVM_IADD);
    bytecode_int(file, 1);
    bytecode_op(file, JVM_ISUB);
    bytecode_op(file, JVM_DUP);
    bytecode_local(file, JVM_ISTORE, JVM_INT, 0);
    size_t repeat = bytecode_jump(file, JVM_IFGT);
    class_patch(&file->code, repeat + 1, again - repeat, 2);
    bytecode_op(file, JVM_RETURN);
    size_t handler = file->code.length;
    add_handler(file);
    class_add_method(
        file, (MethodHeader){CLASS_NAME ".main:([Ljava/lang/String;)V", SMALL_STACK, .locals = 1, .handler = handler});
}

bool jvm_add_runtime(Jvm *jvm, uint32_t memory_size) {
    for (uint32_t bits = 8; bits <= 64; bits *= 2) {
        add_access_method(&jvm->file, bits, false);
        add_access_method(&jvm->file, bits, true);
    }
    if (jvm->lowered.start)
        add_main(&jvm->file);
    return !jvm->lowered.start || add_round(jvm, memory_size);
}
