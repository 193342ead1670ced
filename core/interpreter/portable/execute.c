/* Running the steps of one call, up to the next call or return. */
#include "core/interpreter/portable/state.h"

#include <assert.h>

/* Copies field by field, because one wide load of what was just stored in narrower pieces would stall the processor. */
static inline void copy_cell(Cell *to, const Cell *from) {
    uint64_t low = from->low, high = from->high;
    __asm__("" : "+r"(low));
    to->low = low;
    to->high = high;
    to->doubts = from->doubts;
}

static void observe_doubt(const Interpreter *interpreter, const Instruction *instruction, Evaluation evaluation,
                          uint32_t asked) {
    uint32_t flags = evaluation.cell.doubts ? asked : evaluation.broken & asked;
    if (flags && interpreter->options.observe_doubt)
        interpreter->options.observe_doubt(interpreter->options.context, instruction, flags);
}

static bool run_operation(Interpreter *interpreter, const DecodedStep *step, Cell *registers) {
    Evaluation evaluation =
        evaluate(interpreter, step->operation, &registers[step->a], &registers[step->b], &registers[step->c]);
    if (evaluation.fault)
        return interpreter_stop(interpreter,
                                evaluation.cell.doubts & DOUBT_UNPORTABLE ? RUN_UNSUPPORTED : RUN_UNDEFINED, "%s",
                                evaluation.fault);
    observe_doubt(interpreter, step->origin, evaluation, step->origin->flags);
    registers[step->to] = evaluation.broken & step->origin->flags
                              ? evaluation_settle(interpreter, evaluation, step->origin)
                              : evaluation.cell;
    return true;
}

/* LLVM lets null advance by nothing, but C does not. */
static void run_advance(Interpreter *interpreter, const DecodedStep *step, Cell *registers) {
    const Cell *pointer = &registers[step->a];
    Evaluation evaluation =
        pointer_advance(interpreter, pointer, &registers[step->b], step->operation.bits, step->stride);
    observe_doubt(interpreter, step->origin, pointer->object == OBJECT_NULL ? (Evaluation){.broken = ~0u} : evaluation,
                  step->origin->flags | FLAG_INBOUNDS);
    registers[step->to] = evaluation_settle(interpreter, evaluation, step->origin);
}

static void run_lane_access(const DecodedStep *step, Cell *registers) {
    const Cell *index = &registers[step->b];
    Wide lane = cell_bits(index, step->operation.bits);
    Cell *to = &registers[step->to];
    if (index->doubts || lane >= step->c) {
        for (uint32_t i = 0; i < (step->code == STEP_INSERT ? step->c : 1); i++)
            to[i] = cell_in_doubt(index->doubts | DOUBT_POISON);
    } else if (step->code == STEP_INSERT) {
        to[lane] = registers[step->a];
    } else {
        *to = registers[step->a + lane];
    }
}

static Cell frozen(Cell cell) {
    if (cell.doubts & (DOUBT_UNDEF | DOUBT_POISON))
        return cell_in_doubt((cell.doubts & DOUBT_UNPORTABLE) | DOUBT_FROZEN);
    return cell;
}

static bool record_answer(Interpreter *interpreter, const Cell *checksum) {
    if (checksum->doubts)
        return interpreter_stop_in_doubt(interpreter, "the checksum", checksum);
    interpreter->result.has_checksum = true;
    interpreter->result.checksum = checksum->low;
    return true;
}

static void observe(const RunOptions *options, const DecodedStep *step, const Cell *result) {
    Wide bits = cell_bits(result, step->origin->value.type->bits);
    options->observe(options->context, step->origin, step->c && !result->doubts ? &bits : NULL);
}

/* Runs a step that is not control flow and has no fast path in the main loop, or whose fast path did not apply. */
__attribute__((noinline)) static bool run_slowly(Interpreter *interpreter, const DecodedStep *step, Cell *registers) {
    Cell *to = &registers[step->to];
    const Cell *a = &registers[step->a], *b = &registers[step->b];
    Instruction *origin = step->origin;
    TypeKind kind = step->operation.kind;
    switch ((StepCode)step->code) {
    case STEP_LOAD: return memory_load(interpreter, step, registers);
    case STEP_STORE: return memory_store(interpreter, step, registers);
    case STEP_ALLOCATE: return memory_allocate(interpreter, step, registers);
    case STEP_TRANSFER: return memory_transfer(interpreter, step, registers);
    case STEP_LIFETIME: return memory_set_lifetime(interpreter, step, registers);
    case STEP_ANSWER: return record_answer(interpreter, a);
    case STEP_OBSERVE: observe(&interpreter->options, step, a); return true;
    case STEP_UNREACHABLE: return interpreter_stop(interpreter, RUN_UNDEFINED, "reached");
    case STEP_UNSUPPORTED: return interpreter_stop(interpreter, RUN_UNSUPPORTED, "%s", step->objection);
    case STEP_ASSUME:
        if (a->doubts)
            return interpreter_stop_in_doubt(interpreter, "the assumption", a);
        return a->low || interpreter_stop(interpreter, RUN_UNDEFINED, "the assumption is false");
    case STEP_ADVANCE: run_advance(interpreter, step, registers); return true;
    case STEP_CHECK_FLOATS:
        *to = evaluation_settle(interpreter, (Evaluation){*to, .broken = float_breaks(a, kind) | float_breaks(b, kind)},
                                origin);
        return true;
    case STEP_SELECT: *to = cell_in_doubt(a->doubts | b->doubts | registers[step->c].doubts); return true;
    case STEP_FREEZE: *to = frozen(*a); return true;
    case STEP_EXTRACT:
    case STEP_INSERT: run_lane_access(step, registers); return true;
    case STEP_REGROUP: cells_regroup(a, instruction_operand(origin, 0)->type, to, origin->value.type); return true;
    default: /* STEP_EVALUATE, or a shortcut that did not apply */
        assert(step->code < STEP_MOVE);
        return run_operation(interpreter, step, registers);
    }
}

static uint32_t find_route(const DecodedStep *step, const Cell *selector) {
    const CaseTable *table = step->table;
    const DecodedCase *cases = table->cases;
    uint64_t low = selector->low, high = step->operation.bits > 64 ? selector->high : 0;
    uint64_t guess = table->count ? low - cases[0].low : 0;
    if (guess < table->count && cases[guess].low == low && cases[guess].high == high)
        return cases[guess].route;
    for (uint32_t first = 0, end = table->count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (cases[middle].low == low && cases[middle].high == high)
            return cases[middle].route;
        if (cases[middle].high != high ? cases[middle].high < high : cases[middle].low < low)
            first = middle + 1;
        else
            end = middle;
    }
    return table->otherwise;
}

static inline void make_moves(const Interpreter *interpreter, const Code *code, const Route *route, Cell *registers) {
    uint32_t first = route->first_move, count = route->move_count;
    const Move *moves = code->moves;
    if (!route->overlapped) {
        for (uint32_t i = first; i < first + count; i++)
            copy_cell(&registers[moves[i].to], &registers[moves[i].from]);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        copy_cell(&interpreter->spare.items[i], &registers[moves[first + i].from]);
    for (uint32_t i = 0; i < count; i++)
        copy_cell(&registers[moves[first + i].to], &interpreter->spare.items[i]);
}

static inline uint64_t satisfies(uint32_t outcomes, bool greater, bool less) {
    return outcomes >> (greater + 2 * less) & 1;
}

static inline uint32_t spare_bits(const DecodedStep *step) { return (64 - step->operation.bits) & 63; }
static inline uint64_t at_top(const DecodedStep *step, uint64_t x) { return x << spare_bits(step); }
static inline int64_t as_signed(const DecodedStep *step, uint64_t x) {
    return (int64_t)at_top(step, x) >> spare_bits(step);
}

/* Whether nuw and nsw hold. One operand is shifted to the top of a 64-bit word, so that overflow at its width is
 * overflow of the word. */
#define KEEPS_FLAGS(overflows, unsigned_y, signed_y)                                                                   \
    !((overflows(at_top(step, x), unsigned_y, &(uint64_t){0}) && step->origin->flags & FLAG_NUW) ||                    \
      (overflows((int64_t)at_top(step, x), signed_y, &(int64_t){0}) && step->origin->flags & FLAG_NSW))

static inline bool keeps_sum(const DecodedStep *step, uint64_t x, uint64_t y) {
    return KEEPS_FLAGS(__builtin_add_overflow, at_top(step, y), (int64_t)at_top(step, y));
}

static inline bool keeps_difference(const DecodedStep *step, uint64_t x, uint64_t y) {
    return KEEPS_FLAGS(__builtin_sub_overflow, at_top(step, y), (int64_t)at_top(step, y));
}

static inline bool keeps_product(const DecodedStep *step, uint64_t x, uint64_t y) {
    return KEEPS_FLAGS(__builtin_mul_overflow, y, as_signed(step, y));
}

static inline bool keeps_shift(const DecodedStep *step, uint64_t x, uint64_t y) {
    return y < step->operation.bits && KEEPS_FLAGS(__builtin_mul_overflow, (uint64_t)1 << y, (uint64_t)1 << y);
}

/* The route that a terminator takes; 0 if the run has ended. */
static inline uint32_t choose_route(Interpreter *interpreter, const DecodedStep *step, const Cell *selector) {
    if (step->code == STEP_JUMP)
        return step->c;
    if (selector->doubts)
        return interpreter_stop_in_doubt(interpreter, "the value branched on", selector);
    if (step->code == STEP_BRANCH)
        return step->routes[selector->low & 1];
    uint32_t route = find_route(step, selector);
    return route ? route : interpreter_stop(interpreter, RUN_UNDEFINED, "the address is not one of its labels");
}

static inline const DecodedStep *follow_route(Interpreter *interpreter, const Code *code, const DecodedStep *step,
                                              Cell *registers) {
    const Route *route = &code->routes[choose_route(interpreter, step, &registers[step->a])];
    if (route == code->routes || !interpreter_spend(interpreter, route->cost))
        return NULL;
    make_moves(interpreter, code, route, registers);
    return &code->steps[route->step];
}

/* The usual case of pointer_advance, in which no flag is broken. */
static inline bool advance_within_object(const Interpreter *interpreter, const DecodedStep *step, Cell *registers) {
    const Cell *pointer = &registers[step->a];
    const Object *object = &interpreter->objects.items[pointer->object];
    int64_t count = as_signed(step, registers[step->b].low);
    if (step->operation.bits > 64 || count < 0 || count > INT32_MAX || pointer->offset.wide < 0 ||
        pointer->offset.narrow < 0)
        return false;
    int64_t wide = pointer->offset.wide + count * step->stride.wide,
            narrow = pointer->offset.narrow + count * step->stride.narrow;
    if (wide >= object->size.wide || narrow >= object->size.narrow || object->generation != pointer->generation)
        return false;
    Cell *to = &registers[step->to];
    to->high = pointer->high;
    to->offset = (Extent){(int32_t)wide, (int32_t)narrow};
    to->doubts = 0;
    return true;
}

static const DecodedStep *stop_at(Interpreter *interpreter, const DecodedStep *step) {
    interpreter->result.at = step->origin;
    return NULL;
}

/* A fast path: the result is `value` if the operands are known and `condition` holds. Otherwise run_slowly takes the
 * step. */
#define SHORTCUT(code, condition, value)                                                                               \
    case code:                                                                                                         \
        if (a->doubts | b->doubts || !(condition))                                                                     \
            break;                                                                                                     \
        to->low = (uint64_t)(value)&UINT64_MAX >> ((64 - step->operation.result_bits) & 63);                           \
        to->doubts = 0;                                                                                                \
        continue

const DecodedStep *execute_steps(Interpreter *interpreter, const Code *code, Cell *registers, const DecodedStep *next) {
    for (;;) {
        const DecodedStep *step = next++;
        const Cell *a = &registers[step->a], *b = &registers[step->b];
        Cell *to = &registers[step->to];
        uint64_t x = a->low, y = b->low;
        switch (step->code) {
            SHORTCUT(STEP_ADD, true, x + y);
            SHORTCUT(STEP_SUB, true, x - y);
            SHORTCUT(STEP_MUL, true, x * y);
            SHORTCUT(STEP_ADD_FLAGGED, keeps_sum(step, x, y), x + y);
            SHORTCUT(STEP_SUB_FLAGGED, keeps_difference(step, x, y), x - y);
            SHORTCUT(STEP_MUL_FLAGGED, keeps_product(step, x, y), x * y);
            SHORTCUT(STEP_SHL_FLAGGED, keeps_shift(step, x, y), x << y);
            SHORTCUT(STEP_AND, true, x & y);
            SHORTCUT(STEP_OR, true, x | y);
            SHORTCUT(STEP_XOR, true, x ^ y);
            SHORTCUT(STEP_SHL, y < step->operation.bits, x << y);
            SHORTCUT(STEP_LSHR, y < step->operation.bits, x >> y);
            SHORTCUT(STEP_ASHR, y < step->operation.bits, as_signed(step, x) >> y);
            SHORTCUT(STEP_UDIV, y, x / y);
            SHORTCUT(STEP_UREM, y, x % y);
            SHORTCUT(STEP_SDIV, as_signed(step, y) > 0, as_signed(step, x) / (int64_t)y);
            SHORTCUT(STEP_SREM, as_signed(step, y) > 0, as_signed(step, x) % (int64_t)y);
            SHORTCUT(STEP_RESIZE, true, x);
            SHORTCUT(STEP_SEXT, true, as_signed(step, x));
            SHORTCUT(STEP_COMPARE, true, satisfies(step->outcomes, x > y, x < y));
            SHORTCUT(STEP_COMPARE_SIGNED, true,
                     satisfies(step->outcomes, as_signed(step, x) > as_signed(step, y),
                               as_signed(step, x) < as_signed(step, y)));
        case STEP_MOVE: copy_cell(to, a); continue;
        case STEP_SELECT:
            if (a->doubts)
                break;
            copy_cell(to, x ? b : &registers[step->c]);
            continue;
        case STEP_ADVANCE:
            if (a->doubts | b->doubts || !advance_within_object(interpreter, step, registers))
                break;
            continue;
        case STEP_JUMP:
        case STEP_BRANCH:
        case STEP_SWITCH:
            if ((next = follow_route(interpreter, code, step, registers)))
                continue;
            return stop_at(interpreter, step);
        case STEP_CALL:
        case STEP_RETURN: return step;
        default: break;
        }
        if (!run_slowly(interpreter, step, registers))
            return stop_at(interpreter, step);
    }
}
