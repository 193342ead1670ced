#include "core/emit/class_file.h"

enum {
    TAG_UTF8 = 1,
    TAG_INTEGER = 3,
    TAG_FLOAT,
    TAG_LONG,
    TAG_DOUBLE,
    TAG_CLASS,
    TAG_STRING,
    TAG_FIELD,
    TAG_METHOD,
    TAG_NAME_AND_TYPE = 12
};
enum { ACCESS_PUBLIC = 1, ACCESS_STATIC = 8, CLASS_VERSION = 46 };

void class_patch(Buffer *out, size_t at, uint64_t number, uint32_t size) {
    for (; size--; number >>= 8)
        out->data[at + size] = (char)(number & 0xff);
}

void class_put(Buffer *out, uint64_t number, uint32_t size) {
    buffer_reserve(out, size);
    class_patch(out, out->length, number, size);
    out->length += size;
}

/* The index of the constant that was just appended from `start` on, which is taken back if the pool has it already. */
static uint32_t intern(ClassFile *file, size_t start, uint32_t slots) {
    Span entry = span_slice(buffer_span(&file->pool), start, file->pool.length);
    uint32_t *index = map_get(&file->constants, entry);
    if (index) {
        file->pool.length = start;
        return *index;
    }
    index = *map_slot(file->arena, &file->constants, arena_copy(file->arena, entry)) = ARENA_NEW(file->arena, uint32_t);
    *index = file->pool_count + 1;
    file->pool_count += slots;
    return *index;
}

static uint32_t add_constant(ClassFile *file, uint32_t tag, uint64_t content, uint32_t size) {
    size_t start = file->pool.length;
    class_put(&file->pool, tag, 1);
    class_put(&file->pool, content, size);
    return intern(file, start, size == 8 ? 2 : 1);
}

/* In the JVM's own UTF-8, where a zero takes two bytes. */
static uint32_t add_text(ClassFile *file, Span bytes) {
    size_t start = file->pool.length;
    class_put(&file->pool, TAG_UTF8 << 16, 3);
    for (size_t i = 0; i < bytes.length; i++) {
        uint32_t byte = (uint8_t)bytes.data[i];
        bool is_short = byte && byte < 0x80;
        class_put(&file->pool, is_short ? byte : 0xc080 | byte >> 6 << 8 | (byte & 0x3f), is_short ? 1 : 2);
    }
    class_patch(&file->pool, start + 1, file->pool.length - start - 3, 2);
    return intern(file, start, 1);
}

static uint32_t add_class(ClassFile *file, Span name) { return add_constant(file, TAG_CLASS, add_text(file, name), 2); }

static uint32_t add_pair(ClassFile *file, uint32_t tag, uint32_t first, uint32_t second) {
    return add_constant(file, tag, first << 16 | (second & 0xffff), 4);
}

/* Its name's index, and then its descriptor's. */
static uint32_t name_and_descriptor(ClassFile *file, const char *member) {
    const char *name = strchr(member, '.') + 1, *colon = strchr(name, ':');
    uint32_t first = add_text(file, span_between(name, colon));
    return first << 16 | (add_text(file, span_of(colon + 1)) & 0xffff);
}

static void bytecode_with_index(ClassFile *file, JvmOp op, uint32_t index) {
    bytecode_op(file, op);
    class_put(&file->code, index, 2);
}

void bytecode_number(ClassFile *file, JvmKind kind, uint64_t bits) {
    static const uint8_t tags[] = {TAG_INTEGER, TAG_LONG, TAG_FLOAT, TAG_DOUBLE};
    int32_t number = (int32_t)bits;
    if (kind == JVM_INT && number >= -1 && number <= 5)
        bytecode_op(file, (uint32_t)(JVM_ICONST_0 + number));
    else if (kind == JVM_INT && number == (int16_t)number)
        bytecode_with_index(file, JVM_SIPUSH, (uint32_t)number);
    else
        bytecode_with_index(file, jvm_slots(kind) == 2 ? JVM_LDC2_W : JVM_LDC_W,
                            add_constant(file, tags[kind], bits, 4 * jvm_slots(kind)));
}

void bytecode_string(ClassFile *file, Span bytes) {
    bytecode_with_index(file, JVM_LDC_W, add_constant(file, TAG_STRING, add_text(file, bytes), 2));
}

void bytecode_local(ClassFile *file, JvmOp op, JvmKind kind, uint32_t slot) {
    if (slot > UINT8_MAX)
        bytecode_op(file, JVM_WIDE);
    bytecode_op(file, op + (uint32_t)kind);
    class_put(&file->code, slot, slot > UINT8_MAX ? 2 : 1);
}

void bytecode_member(ClassFile *file, JvmOp op, const char *member) {
    uint32_t owner = add_class(file, span_before(span_of(member), "."));
    uint32_t named = add_constant(file, TAG_NAME_AND_TYPE, name_and_descriptor(file, member), 4);
    bytecode_with_index(file, op, add_pair(file, op <= JVM_PUTSTATIC ? TAG_FIELD : TAG_METHOD, owner, named));
}

void bytecode_instance_of(ClassFile *file, const char *class_name) {
    bytecode_with_index(file, JVM_INSTANCEOF, add_class(file, span_of(class_name)));
}

size_t bytecode_jump(ClassFile *file, uint32_t op) {
    bytecode_with_index(file, op, 0);
    return file->code.length - 3;
}

bool bytecode_land(ClassFile *file, size_t jump) {
    class_patch(&file->code, jump + 1, file->code.length - jump, 2);
    return file->code.length - jump <= INT16_MAX;
}

void class_add_method(ClassFile *file, MethodHeader header) {
    Buffer *out = &file->methods;
    class_put(out, ACCESS_PUBLIC | ACCESS_STATIC, 2);
    class_put(out, name_and_descriptor(file, header.member), 4);
    class_put(out, 1, 2); /* attribute */
    class_put(out, add_text(file, SPAN("Code")), 2);
    size_t start = out->length;
    class_put(out, 0, 4); /* its size */
    class_put(out, header.stack, 2);
    class_put(out, header.locals, 2);
    class_put(out, file->code.length, 4);
    buffer_append(out, buffer_span(&file->code));
    class_put(out, header.handler != 0, 2);
    if (header.handler) /* from 0 up to the handler, for any class */
        class_put(out, (uint64_t)header.handler << 32 | (uint64_t)header.handler << 16, 8);
    class_put(out, 0, 2); /* attributes of the code */
    class_patch(out, start, out->length - start - 4, 4);
    file->code.length = 0;
    file->method_count++;
}

bool class_write(ClassFile *file, const char *field, Span remark, Buffer *out) {
    add_text(file, span_slice(remark, 0, remark.length < CLASS_FILE_LIMIT / 4 ? remark.length : CLASS_FILE_LIMIT / 4));
    uint32_t self = add_class(file, SPAN(CLASS_NAME)), parent = add_class(file, SPAN("java/lang/Object"));
    uint32_t named = name_and_descriptor(file, field);
    if (file->pool_count >= CLASS_FILE_LIMIT)
        return false;
    class_put(out, 0xcafebabe, 4);
    class_put(out, CLASS_VERSION, 4);
    class_put(out, file->pool_count + 1, 2);
    buffer_append(out, buffer_span(&file->pool));
    const uint32_t before_methods[] = {ACCESS_PUBLIC, self,        parent, 0 /* interfaces */, 1 /* field */,
                                       ACCESS_STATIC, named >> 16, named,  0 /* attributes */, file->method_count};
    for (size_t i = 0; i < COUNT_OF(before_methods); i++)
        class_put(out, before_methods[i], 2);
    buffer_append(out, buffer_span(&file->methods));
    class_put(out, 0, 2); /* attributes */
    return true;
}

void class_free(ClassFile *file) {
    buffer_free(&file->pool);
    buffer_free(&file->methods);
    buffer_free(&file->code);
}
