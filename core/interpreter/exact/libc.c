/* The C library's functions for memory, strings and ending a program. malloc never fails. */
#include "core/interpreter/exact/state.h"

enum { HEAP_ALIGNMENT = 16, SPARE_FUEL = 1 << 10 };

static const Cell zero;

bool exact_may_have_effects(Program *program) {
    for (const CallFrame *frame = exact_frame(program); frame->restricted; frame--)
        if (frame->contract->effects.inaccessible != MAY_ACCESS)
            return exact_suspect(program, "an effect outside the module may break memory");
    return true;
}

/* LLVM marks the parameters of library functions noundef. */
static bool has_known_arguments(Program *program, const Action *action, Cell *registers) {
    for (uint32_t i = 0; i < action->count; i++)
        if (!exact_require_known(program, action_lane(action, registers, i, 0), "a library function is given"))
            return false;
    return true;
}

/* LLVM takes what is dereferenceable on entry to stay so, whatever is freed. */
static bool may_free(Program *program, const Cell *pointer) {
    Allocation *object = exact_object(program, pointer);
    bool is_whole = pointer->bits == object->address + (uint64_t)object->low ||
                    (object->kind == ALLOCATION_INPUT && program->is_target);
    if ((object->kind != ALLOCATION_HEAP && object->kind != ALLOCATION_INPUT) || !object->live || !is_whole)
        return exact_undefined(program, "it frees what is not allocated");
    if (object->kind == ALLOCATION_INPUT &&
        (exact_frame(program)->flags & PROMISE_NOFREE || !(exact_permission(program, pointer) & MAY_WRITE)))
        return exact_undefined(program, "a call of free breaks nofree, readonly or memory");
    for (const CallFrame *frame = exact_frame(program); frame->contract; frame--)
        for (uint32_t i = 0; i < frame->contract->count; i++) {
            const ValuePromises *each = &frame->contract->arguments[i];
            if (each->dereferenceable || each->dereferenceable_or_null || each->flags & PROMISE_NOFREE)
                return exact_suspect(program, "it frees memory that may be promised to last");
        }
    return true;
}

bool run_free(Program *program, const Action *action, Cell *registers) {
    const Cell *pointer = &registers[action->a];
    if (!has_known_arguments(program, action, registers) || !exact_may_have_effects(program) ||
        (pointer->bits && !may_free(program, pointer)))
        return false;
    if (pointer->bits)
        exact_release(program, exact_object_index(program, pointer->provenance));
    return true;
}

/* calloc and realloc too. */
bool run_malloc(Program *program, const Action *action, Cell *registers) {
    const Cell *first = &registers[action->a];
    bool resizes = action->operation.kind == TYPE_POINTER, clears = action->count > 1 && !resizes;
    Wide size = registers[action->b].bits * (clears ? first->bits : 1);
    Cell *to = &registers[action->to];
    if (!has_known_arguments(program, action, registers) || !exact_may_have_effects(program))
        return false;
    if (size > wide_mask(action->operation.result_bits)) { /* the one failure that no compiler may assume away */
        *to = zero;
        return true;
    }
    if (!exact_allocate(program, ALLOCATION_HEAP, size, HEAP_ALIGNMENT, to))
        return false;
    exact_object(program, to)->zeroed = clears;
    if (!resizes || !first->bits)
        return true;
    const Allocation *old = exact_object(program, first);
    if (old->kind == ALLOCATION_INPUT || !size)
        return exact_unknown(program, "realloc of the input or to no size is not modelled");
    MemoryAccess copy = {*to, .size = size < (Wide)old->high ? (uint64_t)size : (uint64_t)old->high};
    return may_free(program, first) && exact_copy(program, copy, (MemoryAccess){.pointer = *first}, false) &&
           run_free(program, action, registers);
}

bool run_memory_routine(Program *program, const Action *action, Cell *registers) {
    registers[action->to] = registers[action->a];
    return run_memory_intrinsic(program, action, registers);
}

static bool read_byte(Program *program, const Cell *pointer, uint64_t offset, Cell *cell) {
    MemoryAccess access = {.pointer = *pointer};
    access.pointer.bits += offset;
    if (--program->fuel < -SPARE_FUEL)
        return exact_unknown(program, "a string is too long");
    return exact_load(program, access, footprint_of(&program->layout, type_int(&program->module->types, 8)), cell);
}

bool exact_read_character(Program *program, const Cell *pointer, uint64_t offset, uint8_t *character) {
    Cell cell;
    if (!read_byte(program, pointer, offset, &cell))
        return false;
    *character = (uint8_t)cell.bits;
    return !cell.doubts || exact_unknown(program, "a library function reads what is poison or is not known");
}

/* memcmp, bcmp and strcmp. C specifies only the sign of the result, so a source that is being compared knows no more.
 */
bool run_compare_memory(Program *program, const Action *action, Cell *registers) {
    bool is_string = action->count < 3;
    uint64_t size = is_string ? UINT64_MAX : (uint64_t)action_lane(action, registers, 2, 0)->bits;
    MemoryAccess first = {registers[action->a], size, .kind = MAY_READ},
                 second = {registers[action->b], size, .kind = MAY_READ};
    MemoryPlace place;
    Cell x = {0}, y = {0};
    if (!exact_require_known(program, action_lane(action, registers, action->count - 1, 0),
                             "a library function is given") ||
        (!is_string && size && (!exact_reach(program, &first, &place) || !exact_reach(program, &second, &place))))
        return false;
    for (uint64_t i = 0; i < size && !(x.doubts | y.doubts) && x.bits == y.bits && (x.bits || !i || !is_string); i++)
        if (!read_byte(program, &first.pointer, i, &x) || !read_byte(program, &second.pointer, i, &y))
            return false;
    if (x.doubts | y.doubts && (is_string || program->is_target))
        return exact_unknown(program, "a library function reads what is poison or is not known");
    Wide all = wide_mask(action->operation.result_bits);
    bool has_sign = !span_is(action->site->bound->callee->value.name, "bcmp");
    bool is_known = x.bits == y.bits || program->is_target || !program->environment;
    registers[action->to] = x.doubts | y.doubts
                                ? cell_partly_known(0, all, DOUBTS_POISON)
                                : cell_partly_known((x.bits - y.bits) & all, is_known ? 0 : all >> has_sign, 0);
    return true;
}

bool run_strlen(Program *program, const Action *action, Cell *registers) {
    uint8_t character;
    for (uint64_t length = 0; exact_read_character(program, &registers[action->a], length, &character); length++)
        if (!character) {
            registers[action->to] = cell_known(length & wide_mask(action->operation.result_bits));
            return true;
        }
    return false;
}

bool run_abs(Program *program, const Action *action, Cell *registers) {
    return exact_compute(program, action->operation, 0,
                         (const Cell *[]){&registers[action->a], &(Cell){.bits = 1}, &zero}, &registers[action->to]);
}

bool run_math(Program *program, const Action *action, Cell *registers) {
    for (uint32_t i = 0; i < action->count; i++)
        if (action_lane(action, registers, i, 0)->doubts & (DOUBTS_POISON | DOUBTS_UNDEF) &&
            !exact_suspect(program, "a library function is given poison or undef"))
            return false;
    return run_lanewise(program, action, registers);
}

bool run_ffs(Program *program, const Action *action, Cell *registers) {
    registers[action->to] = cell_known((unsigned)__builtin_ffsll((long long)registers[action->a].bits));
    return has_known_arguments(program, action, registers);
}

static bool stop(Program *program, EndKind ending, const char *reason) {
    if (exact_frame(program)->flags & PROMISE_WILLRETURN)
        return exact_undefined(program, "a call that does not return breaks willreturn");
    return exact_may_have_effects(program) && exact_stop(program, ending, reason, (Span){0});
}

bool run_exit(Program *program, const Action *action, Cell *registers) {
    *exact_resize(program, &program->result, 1) = registers[action->a];
    return has_known_arguments(program, action, registers) && stop(program, END_EXITED, NULL);
}

bool run_abort(Program *program, const Action *action, Cell *registers) {
    (void)action, (void)registers;
    return stop(program, END_STOPPED, "it aborts");
}
