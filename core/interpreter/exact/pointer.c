/* Computing with pointers. In a source, the address of a movable object is known only relative to that object. */
#include "core/interpreter/exact/state.h"

static bool is_movable(const Program *program, const Cell *pointer) {
    return !program->is_target && exact_object(program, pointer)->movable;
}

Cell exact_to_integer(const Program *program, const Cell *pointer, uint32_t bits) {
    if (pointer->doubts & DOUBT_POISON)
        return *pointer;
    Cell integer = {pointer->bits & wide_mask(bits), pointer->unknown & wide_mask(bits), pointer->doubts,
                    pointer->provenance};
    if (!pointer->doubts && is_movable(program, pointer)) {
        integer.unknown = wide_mask(bits) & ~(Wide)(exact_object(program, pointer)->alignment - 1);
        integer.doubts = integer.unknown ? DOUBT_CHOSEN | DOUBT_ADDRESS : 0;
    }
    return integer;
}

static bool is_near(const Program *program, const Allocation *object, Wide address) {
    uint64_t slack = object->kind == ALLOCATION_INPUT ? exact_input_address(program, 1) / 2 : 0;
    return object->kind != ALLOCATION_NONE && address + slack >= object->address &&
           address <= object->address + (object->kind == ALLOCATION_INPUT ? slack - 1 : (uint64_t)object->high);
}

static uint32_t guess_provenance(const Program *program, Wide address) {
    uint64_t first = exact_input_address(program, 1);
    if (address < (INPUT_OBJECTS + 1) * first - first / 2)
        return address < first / 2 || !program->environment
                   ? 0
                   : (uint32_t)((address + first / 2) / first) | PROVENANCE_GUESSED;
    for (uint32_t i = INPUT_OBJECTS + 1; i < program->objects.count; i++)
        if (is_near(program, &program->objects.items[i], address) &&
            (program->is_target || !program->objects.items[i].movable))
            return i | PROVENANCE_GUESSED;
    return 0;
}

/* A pointer that was never computed with keeps its provenance, as LLVM's folding of round trips assumes. */
Cell exact_to_pointer(const Program *program, const Cell *integer, uint32_t bits) {
    if (integer->doubts & DOUBT_POISON)
        return *integer;
    Cell pointer = {integer->bits & wide_mask(bits), integer->unknown & wide_mask(bits), integer->doubts,
                    integer->provenance};
    if (integer->doubts == (DOUBT_CHOSEN | DOUBT_ADDRESS) && pointer.provenance && pointer.bits >> 20)
        return (Cell){pointer.bits, .provenance = pointer.provenance};
    if (pointer.doubts)
        pointer.provenance = 0;
    else if (!pointer.provenance && pointer.bits)
        pointer.provenance = guess_provenance(program, pointer.bits);
    return pointer;
}

/* Whether no other object can have this address. The end of one may be the start of the next, and a dead one may be
 * reused. */
static bool has_own_address(Program *program, const Cell *pointer) {
    Allocation *object = exact_object(program, pointer);
    return !object->movable ||
           (object->live && exact_holds(program, object, (uint64_t)pointer->bits, object->kind != ALLOCATION_FUNCTION));
}

static bool is_within(Program *program, const Cell *pointer) {
    return exact_holds(program, exact_object(program, pointer), (uint64_t)pointer->bits, 0);
}

/* Whether the nominal addresses compare as any others would. */
static bool compares_alike(Program *program, Predicate predicate, const Cell *a, const Cell *b) {
    const Allocation *first = exact_object(program, a), *second = exact_object(program, b);
    bool is_equality = predicate == ICMP_EQ || predicate == ICMP_NE;
    if (first == second && (is_equality || a->bits == b->bits))
        return true;
    if (predicate_is_signed(predicate))
        return false;
    if (first == second || !a->bits || !b->bits)
        return (!a->bits || is_within(program, a)) && (!b->bits || is_within(program, b));
    bool may_merge = first->symbol && second->symbol && (first->constant || first->kind == ALLOCATION_FUNCTION);
    return is_equality && !may_merge && has_own_address(program, a) && has_own_address(program, b);
}

/* Null and poison have no provenance by which to follow such a promise. */
static bool is_uncaptured_parameter(const Program *program) {
    const Value *operand = program->action ? instruction_operand(program->action->instruction, 0) : NULL;
    const CallFrame *frame = exact_frame(program);
    for (uint32_t i = 0; operand && operand->kind == VALUE_ARGUMENT && i < frame->code->function->arguments.count; i++)
        if (frame->code->function->arguments.items[i] == operand)
            return frame->contract->arguments[i].flags & PROMISE_NO_CAPTURE;
    return false;
}

bool exact_compute_pointer(Program *program, Operation operation, uint32_t flags, const Cell *const operands[3],
                           Cell *to) {
    const Cell *a = operands[0], *b = operands[1];
    if (operation.op == OP_INTTOPTR) {
        Cell integer = exact_use(program, a);
        if (operation.bits < operation.result_bits) {
            integer.doubts &= ~(uint32_t)DOUBT_ADDRESS;
            integer.provenance = integer.doubts & DOUBT_POISON ? integer.provenance : 0;
        }
        *to = exact_to_pointer(program, &integer, operation.result_bits);
        return true;
    }
    if (operation.op == OP_PTRTOINT || operation.op == OP_PTRTOADDR) {
        *to = exact_to_integer(program, a, operation.result_bits);
        return !a->provenance && is_uncaptured_parameter(program)
                   ? exact_suspect(program, "a ptrtoint may break captures")
                   : true;
    }
    if (operation.op != OP_ICMP) {
        *to = *a;
        return (operation.bits == operation.result_bits &&
                (operation.op != OP_ADDRSPACECAST || a->bits || a->doubts)) ||
               exact_unknown(program, "a cast between address spaces is not modelled for null or between widths");
    }
    bool chosen = !a->doubts && !b->doubts && (is_movable(program, a) || is_movable(program, b));
    operation.kind = TYPE_INT;
    if (!exact_compute(program, operation, flags, operands, to))
        return false;
    if (chosen && !compares_alike(program, operation.predicate, a, b))
        *to = cell_partly_known(0, 1, 0);
    if (chosen && flags && a->bits != b->bits)
        to->doubts |= to->doubts & DOUBT_POISON ? 0 : DOUBT_MAY_BE_POISON;
    return true;
}

bool exact_compute_address(Program *program, Operation operation, uint32_t flags, const Cell *a, const Cell *b,
                           Cell *to) {
    enum { ADDRESS = DOUBT_CHOSEN | DOUBT_ADDRESS };
    const Cell *address = a->doubts ? a : b;
    if (address->doubts != ADDRESS || !address->provenance || operation.bits < (program->scale ? 64 : 32))
        return false;
    bool same_object = a->doubts == b->doubts && exact_object(program, a) == exact_object(program, b);
    bool is_offset = (operation.op == OP_ADD && !(a->doubts && b->doubts)) || (operation.op == OP_SUB && !b->doubts);
    bool is_relative =
        same_object && (operation.op == OP_SUB || (operation.op == OP_ICMP && operation.predicate <= ICMP_NE));
    if (!is_offset && !is_relative)
        return false;
    Number number = integer_compute(operation, a->bits, b->bits, 0);
    *to = is_offset ? (Cell){number.value, address->unknown, ADDRESS, address->provenance} : cell_known(number.value);
    if (flags & (is_offset ? UINT32_MAX : number.broken))
        *to = cell_partly_known(to->bits, to->unknown, DOUBTS_POISON);
    return true;
}

/* The flags that adding `index` times `size` to the pointer breaks. `total` is the sum of the earlier offsets. */
static uint32_t advance(Cell *pointer, Wide *total, Wide index, uint32_t index_bits, uint64_t size, uint32_t bits) {
    Wide all = wide_mask(bits), narrowed = (Wide)wide_signed(index, index_bits) & all;
    SignedWide count = wide_signed(narrowed, bits), offset = count * (SignedWide)size;
    SignedWide sum = wide_signed(*total, bits) + offset, address = (SignedWide)pointer->bits + offset;
    uint32_t broken = 0;
    if (count != wide_signed(index, index_bits) || offset != wide_signed((Wide)offset, bits) ||
        sum != wide_signed((Wide)sum, bits) || (Wide)address > all)
        broken |= FLAG_NUSW | FLAG_INBOUNDS;
    if (index > all || narrowed * size > all || *total + narrowed * size > all || pointer->bits + narrowed * size > all)
        broken |= FLAG_NUW;
    *total = (Wide)sum & all;
    pointer->bits = (Wide)address & all;
    return broken;
}

static Cell element_pointer(Program *program, const Action *action, Cell *registers, uint32_t lane) {
    Cell pointer = exact_use(program, action_lane(action, registers, 0, lane));
    uint32_t bits = action_leaf(action, 0).bits, doubts = pointer.doubts, broken = 0;
    if (doubts & DOUBT_POISON)
        return pointer;
    Allocation *object = exact_object(program, &pointer);
    bool bounded = action->flags & FLAG_INBOUNDS, is_outside = false, moves = false;
    Wide total = 0;
    for (uint32_t i = 1; i < action->count; i++) {
        IndexScale scale = action->scales[i];
        Cell index = exact_use(program, action_lane(action, registers, i, lane));
        if (index.doubts & DOUBT_POISON)
            return index;
        doubts |= index.doubts;
        uint64_t before = (uint64_t)pointer.bits;
        broken |= scale.is_field ? advance(&pointer, &total, 1, 32, scale.size, bits)
                                 : advance(&pointer, &total, index.bits, action_leaf(action, i).bits, scale.size, bits);
        if (doubts || before == pointer.bits || !action->flags)
            continue;
        moves = true;
        if (bounded || !object->elastic)
            is_outside |= !exact_holds(program, object, before, 0) || !is_within(program, &pointer);
    }
    if (doubts)
        return cell_partly_known(pointer.bits, wide_mask(bits), doubts | (action->flags ? DOUBTS_POISON : 0));
    /* An address that names no object here may name one on a real machine. */
    bool is_foreign =
        moves && (object->objection || (!pointer.provenance && action_lane(action, registers, 0, lane)->bits));
    broken = (broken | (is_outside && !is_foreign ? FLAG_INBOUNDS : 0)) & action->flags;
    if (broken && (broken & FLAG_INBOUNDS || !is_movable(program, &pointer)))
        return exact_poison(program, flag_keywords[__builtin_ctz(broken)].data);
    if (!program->is_target && (broken || (is_foreign && bounded) || (is_outside && object->movable)))
        pointer.doubts = DOUBT_MAY_BE_POISON;
    return pointer;
}

bool run_element_pointer(Program *program, const Action *action, Cell *registers) {
    for (uint32_t lane = 0; lane < action->type->leaf_count; lane++)
        registers[action->to + lane] = element_pointer(program, action, registers, lane);
    return true;
}

bool run_pointer_mask(Program *program, const Action *action, Cell *registers) {
    for (uint32_t lane = 0; lane < action->type->leaf_count; lane++) {
        Cell pointer = exact_use(program, action_lane(action, registers, 0, lane));
        Cell mask = exact_use(program, action_lane(action, registers, 1, lane));
        Wide all = wide_mask(action_leaf(action, 0).bits);
        if ((pointer.doubts | mask.doubts) & DOUBT_POISON)
            pointer = pointer.doubts & DOUBT_POISON ? pointer : mask;
        else if (pointer.doubts | mask.doubts || exact_to_integer(program, &pointer, 64).unknown & all & ~mask.bits)
            pointer = cell_partly_known(0, all, pointer.doubts | mask.doubts);
        else
            pointer.bits &= mask.bits;
        registers[action->to + lane] = pointer;
    }
    return true;
}
