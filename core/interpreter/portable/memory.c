/* Objects, their lifetimes, and the checks on every access to them. */
#include "core/interpreter/portable/state.h"

enum { BYTES_PER_FUEL = 16, SLOT_PADDING = 8 };

static const Cell undefined_byte = {.doubts = DOUBT_UNDEF}, zero_byte;

static Extent both(int32_t bytes) { return (Extent){bytes, bytes}; }
static Extent sum(Extent a, Extent b) { return (Extent){a.wide + b.wide, a.narrow + b.narrow}; }

static Extent object_alignment(const TypeLayout *layout, uint32_t stated) {
    return stated ? both((int32_t)stated) : (Extent){layout->alignment.wide, layout->preferred_narrow};
}

static bool reserve(Interpreter *interpreter, Object *object, int32_t capacity) {
    if (interpreter->memory_bytes + capacity > MODEL_MEMORY_BYTES)
        return false;
    interpreter->memory_bytes += capacity;
    object->little = arena_alloc(interpreter->arena, 3 * (size_t)capacity + sizeof(uint64_t));
    object->big = object->little + capacity;
    object->marks = object->big + capacity;
    object->capacity = capacity;
    return true;
}

static bool initialize(Interpreter *interpreter, Object *object, int32_t offset, const TypeLayout *layout,
                       const Value *constant) {
    Cell cell;
    if (constant->kind == CONSTANT_ZERO || constant->kind == CONSTANT_UNDEF || constant->kind == CONSTANT_POISON) {
        cell = constant->kind == CONSTANT_ZERO ? zero_byte : undefined_byte;
        cell.doubts |= constant->kind == CONSTANT_POISON ? DOUBT_POISON : 0;
        bytes_fill(object, offset, layout->stored.wide, &cell);
        return true;
    }
    if (type_is_leaf(layout->type)) {
        if (!type_is_leaf(constant->type) || (constant->type->kind == TYPE_POINTER) != !layout->type->bits ||
            !evaluate_constant(interpreter, constant, &cell))
            return false;
        bytes_write(object, offset, layout, &cell);
        return true;
    }
    if (constant->kind != CONSTANT_AGGREGATE || constant->type != layout->type)
        return false;
    for (uint64_t i = 0; i < layout->type->count; i++) {
        Member member = layout_member(layout, i);
        if (!initialize(interpreter, object, offset + member.offset.wide, member.layout,
                        as_constant(constant)->elements[i]))
            return false;
    }
    return true;
}

static Object global_object(Interpreter *interpreter, const Global *global) {
    const TypeLayout *layout = global->content_type ? layout_of(&interpreter->layouts, global->content_type) : NULL;
    if (!layout || !layout->storable || !global->initializer || global->alignment > LAYOUT_MOST_BYTES)
        return (Object){0};
    layout_rely_on(&interpreter->layouts, layout, !global->alignment);
    return (Object){.layout = layout,
                    .origin = &global->value,
                    .size = layout->size,
                    .alignment = object_alignment(layout, global->alignment),
                    .live = true,
                    .writable = !global->is_constant,
                    .mergeable = span_find(global->linkage, "unnamed_addr")};
}

/* A global whose initializer is not modelled keeps its address, and has no bytes. */
static void fill_global(Interpreter *interpreter, Object *object, const Global *global) {
    if (!object->layout || !reserve(interpreter, object, object->size.wide))
        return;
    bytes_fill(object, 0, object->size.wide, &undefined_byte);
    if (!initialize(interpreter, object, 0, object->layout, global->initializer))
        object->little = NULL;
}

void memory_start(Interpreter *interpreter) {
    Module *module = interpreter->module;
    uint32_t first_global = FIRST_FUNCTION_OBJECT + module->functions.count;
    uint32_t count = first_global + module->globals.count;
    Object *objects = ARENA_ARRAY(interpreter->arena, Object, count);
    interpreter->objects.items = objects;
    interpreter->objects.count = interpreter->objects.capacity = interpreter->object_count = count;
    const TypeLayout *byte = layout_of(&interpreter->layouts, type_int(&module->types, 8));
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (function->first)
            objects[FIRST_FUNCTION_OBJECT + i] = (Object){.layout = byte,
                                                          .size = both(1),
                                                          .live = true,
                                                          .mergeable = span_find(function->attributes, "unnamed_addr")};
    }
    for (uint32_t i = 0; i < module->globals.count; i++)
        objects[first_global + i] = global_object(interpreter, module->globals.items[i]);
    for (uint32_t i = 0; i < module->globals.count; i++)
        fill_global(interpreter, &objects[first_global + i], module->globals.items[i]);
}

static bool covers(int32_t size, int32_t offset, int32_t length) { return offset >= 0 && length <= size - offset; }

static bool is_aligned(int32_t object, int32_t offset, int32_t wanted) {
    return wanted <= object && !(offset & (wanted - 1));
}

static bool depends_on_layout(Interpreter *interpreter) {
    interpreter->result.depends_on_layout = true;
    return interpreter_stop(interpreter, RUN_UNSUPPORTED, "the access depends on the target's sizes and alignments");
}

static inline bool check_pointer(Interpreter *interpreter, const Cell *pointer, bool writes) {
    if (pointer->doubts)
        return interpreter_stop_in_doubt(interpreter, "the address", pointer);
    const Object *object = &interpreter->objects.items[pointer->object];
    if (pointer->object == OBJECT_NULL)
        return interpreter_stop(interpreter, RUN_UNDEFINED, "access through a null pointer");
    if (!object->little)
        return interpreter_stop(interpreter, RUN_UNSUPPORTED,
                                "the contents of the object are not known, or it is too large");
    if (object->generation != pointer->generation || !object->live)
        return interpreter_stop(interpreter, RUN_UNDEFINED, "access to a stack slot outside its lifetime");
    if (interpreter->calls.items[object->owner].in_tail_call)
        return interpreter_stop(interpreter, RUN_UNDEFINED, "a tail call touches its caller's stack");
    return !writes || object->writable || interpreter_stop(interpreter, RUN_UNDEFINED, "store to a constant");
}

static inline bool check_place(Interpreter *interpreter, const Object *object, Extent offset, Extent length,
                               Extent alignment) {
    bool wide = covers(object->size.wide, offset.wide, length.wide);
    bool narrow = covers(object->size.narrow, offset.narrow, length.narrow);
    if (!wide && !narrow)
        return interpreter_stop(interpreter, RUN_UNDEFINED, "access out of bounds: %d bytes at offset %d of %d",
                                length.wide, offset.wide, object->size.wide);
    if (!wide || !narrow)
        return depends_on_layout(interpreter);
    wide = is_aligned(object->alignment.wide, offset.wide, alignment.wide);
    narrow = is_aligned(object->alignment.narrow, offset.narrow, alignment.narrow);
    if (!wide && !narrow)
        return interpreter_stop(interpreter, RUN_UNDEFINED,
                                "misaligned access: align %d at offset %d of an object of align %d", alignment.wide,
                                offset.wide, object->alignment.wide);
    return (wide && narrow) || depends_on_layout(interpreter);
}

/* The object that a load or store may go ahead on, or NULL. */
static inline Object *open_access(Interpreter *interpreter, const DecodedStep *step, const Cell *pointer) {
    const TypeLayout *layout = step->layout;
    uint32_t stated = step->origin->alignment;
    if (!check_pointer(interpreter, pointer, step->code == STEP_STORE))
        return NULL;
    Object *object = &interpreter->objects.items[pointer->object];
    if (!check_place(interpreter, object, pointer->offset, layout->stored,
                     stated ? both((int32_t)stated) : layout->alignment))
        return NULL;
    if (interpreter->options.observe_access)
        interpreter->options.observe_access(interpreter->options.context, step->origin, object->origin,
                                            pointer->offset.wide);
    if (object->layout->portable && layout->portable && pointer->offset.wide == pointer->offset.narrow)
        return object;
    for (uint32_t i = 0; i < layout->leaf_count; i++) {
        const Member *leaf = &layout->leaves[i];
        if (!layout_agrees(object->layout, sum(pointer->offset, leaf->offset), leaf->layout->stored)) {
            depends_on_layout(interpreter);
            return NULL;
        }
    }
    return object;
}

bool memory_load(Interpreter *interpreter, const DecodedStep *step, Cell *registers) {
    int32_t offset = registers[step->a].offset.wide;
    const Object *object = open_access(interpreter, step, &registers[step->a]);
    const Member *leaves = step->layout->leaves;
    for (uint32_t i = 0; object && i < step->layout->leaf_count; i++)
        registers[step->to + i] = bytes_read(object, offset + leaves[i].offset.wide, leaves[i].layout);
    return object;
}

bool memory_store(Interpreter *interpreter, const DecodedStep *step, const Cell *registers) {
    const TypeLayout *layout = step->layout;
    int32_t offset = registers[step->a].offset.wide;
    Object *object = open_access(interpreter, step, &registers[step->a]);
    if (!object)
        return false;
    if (type_is_aggregate(layout->type)) {
        if (!interpreter_spend(interpreter, (uint64_t)layout->stored.wide / BYTES_PER_FUEL))
            return false;
        bytes_fill(object, offset, layout->stored.wide, &undefined_byte);
    }
    for (uint32_t i = 0; i < layout->leaf_count; i++)
        bytes_write(object, offset + layout->leaves[i].offset.wide, layout->leaves[i].layout, &registers[step->b + i]);
    return true;
}

static bool forget_contents(Interpreter *interpreter, Object *object) {
    bytes_fill(object, 0, object->size.wide, &undefined_byte);
    return interpreter_spend(interpreter, (uint64_t)object->size.wide / BYTES_PER_FUEL);
}

bool memory_allocate(Interpreter *interpreter, const DecodedStep *step, Cell *registers) {
    const TypeLayout *layout = step->layout;
    if (registers[step->a].doubts)
        return interpreter_stop_in_doubt(interpreter, "the size", &registers[step->a]);
    Wide count = cell_bits(&registers[step->a], step->operation.bits);
    if (count > MODEL_STACK_BYTES || interpreter->stack_bytes + (int64_t)count * layout->size.wide >= MODEL_STACK_BYTES)
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "the stack passes %d bytes", MODEL_STACK_BYTES);
    if (interpreter->object_count == interpreter->objects.count)
        VECTOR_PUSH(interpreter->arena, interpreter->objects, (Object){0});
    Object *object = &interpreter->objects.items[interpreter->object_count];
    object->size = (Extent){(int32_t)count * layout->size.wide, (int32_t)count * layout->size.narrow};
    if (object->size.wide >= object->capacity &&
        !reserve(interpreter, object, object->size.wide + object->capacity + 1))
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "memory passes %d bytes", MODEL_MEMORY_BYTES);
    object->layout = layout;
    object->origin = &step->origin->value;
    object->alignment = object_alignment(layout, step->origin->alignment);
    object->owner = interpreter->calls.count - 1;
    object->live = !step->starts_dead;
    object->writable = true;
    interpreter->stack_bytes += (uint32_t)object->size.wide + SLOT_PADDING;
    registers[step->to] = (Cell){.object = interpreter->object_count++, .generation = object->generation};
    return forget_contents(interpreter, object);
}

void memory_release(Interpreter *interpreter, const Activation *call) {
    while (interpreter->object_count > call->object_count)
        interpreter->objects.items[--interpreter->object_count].generation++;
    interpreter->stack_bytes = call->stack_bytes;
}

bool memory_set_lifetime(Interpreter *interpreter, const DecodedStep *step, const Cell *registers) {
    const Cell *pointer = &registers[step->a];
    Object *object = &interpreter->objects.items[pointer->doubts ? OBJECT_NULL : pointer->object];
    if (!object->owner || object->generation != pointer->generation)
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "a lifetime marker does not name a stack slot");
    object->live = step->operation.intrinsic == INTRINSIC_LIFETIME_START;
    return forget_contents(interpreter, object);
}

static Object *open_range(Interpreter *interpreter, const Cell *pointer, int32_t length, bool writes) {
    if (!check_pointer(interpreter, pointer, writes))
        return NULL;
    Object *object = &interpreter->objects.items[pointer->object];
    if (!check_place(interpreter, object, pointer->offset, both(length), both(1)))
        return NULL;
    return layout_agrees(object->layout, pointer->offset, both(length)) || depends_on_layout(interpreter) ? object
                                                                                                          : NULL;
}

static bool transfer(Interpreter *interpreter, Intrinsic intrinsic, const Cell *to, const Cell *from, int32_t length) {
    Object *target = open_range(interpreter, to, length, true);
    if (!target || !interpreter_spend(interpreter, (uint64_t)length / BYTES_PER_FUEL))
        return false;
    if (intrinsic == INTRINSIC_MEMSET) {
        bytes_fill(target, to->offset.wide, length, from);
        return true;
    }
    const Object *source = open_range(interpreter, from, length, false);
    if (!source)
        return false;
    int32_t distance = to->offset.wide - from->offset.wide;
    if (intrinsic == INTRINSIC_MEMCPY && source == target && distance && distance > -length && distance < length)
        return interpreter_stop(interpreter, RUN_UNDEFINED, "the ranges of a memcpy overlap");
    bytes_copy(target, to->offset.wide, source, from->offset.wide, length);
    return true;
}

bool memory_transfer(Interpreter *interpreter, const DecodedStep *step, const Cell *registers) {
    const Cell *count = &registers[step->c];
    if (count->doubts)
        return interpreter_stop_in_doubt(interpreter, "the length", count);
    Wide length = cell_bits(count, step->operation.bits);
    if (length > LAYOUT_MOST_BYTES)
        return interpreter_stop(interpreter, RUN_UNDEFINED, "access out of bounds: the length is beyond any object");
    Activation *call = &VECTOR_LAST(interpreter->calls);
    call->in_tail_call = step->origin->flags & (FLAG_TAIL | FLAG_MUSTTAIL);
    bool done = !length || transfer(interpreter, step->operation.intrinsic, &registers[step->a], &registers[step->b],
                                    (int32_t)length);
    call->in_tail_call = false;
    return done;
}
