/* Running the steps of one call, up to the next call or return. */
#include "ir/run/machine.h"

/* Field by field: one wide load of what was just stored in narrower pieces would stall. */
static inline void copy_cell(Cell *to, const Cell *from) {
    uint64_t low = from->low, high = from->high;
    __asm__("" : "+r"(low));
    to->low = low;
    to->high = high;
    to->doubts = from->doubts;
}

static bool run_operation(Machine *machine, const Step *step, Cell *registers) {
    Evaluation evaluation =
        evaluate(machine, step->operation, &registers[step->a], &registers[step->b], &registers[step->c]);
    if (evaluation.fault)
        return machine_stop(machine, evaluation.cell.doubts & DOUBT_UNPORTABLE ? RUN_UNSUPPORTED : RUN_UNDEFINED, "%s",
                            evaluation.fault);
    registers[step->to] = evaluation.broken & step->origin->flags ? evaluation_settle(machine, evaluation, step->origin)
                                                                  : evaluation.cell;
    return true;
}

static void run_lane_access(const Step *step, Cell *registers) {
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

static bool record_answer(Machine *machine, const Cell *checksum) {
    if (checksum->doubts)
        return machine_stop_in_doubt(machine, "the checksum", checksum);
    machine->result.has_checksum = true;
    machine->result.checksum = checksum->low;
    return true;
}

static void observe(const RunOptions *options, const Step *step, const Cell *result) {
    Wide bits = cell_bits(result, step->origin->value.type->bits);
    options->observe(options->context, step->origin, step->c && !result->doubts ? &bits : NULL);
}

/* Any step that leads to the next one and is too rare or too long for the main loop. */
static bool run_slowly(Machine *machine, const Step *step, Cell *registers) {
    Cell *to = &registers[step->to];
    const Cell *a = &registers[step->a], *b = &registers[step->b];
    Instruction *origin = step->origin;
    TypeKind kind = step->operation.kind;
    switch ((StepCode)step->code) {
    case STEP_LOAD: return memory_load(machine, step, registers);
    case STEP_STORE: return memory_store(machine, step, registers);
    case STEP_ALLOCATE: return memory_allocate(machine, step, registers);
    case STEP_TRANSFER: return memory_transfer(machine, step, registers);
    case STEP_LIFETIME: return memory_set_lifetime(machine, step, registers);
    case STEP_ANSWER: return record_answer(machine, a);
    case STEP_OBSERVE: observe(&machine->options, step, a); return true;
    case STEP_UNREACHABLE: return machine_stop(machine, RUN_UNDEFINED, "reached");
    case STEP_UNSUPPORTED: return machine_stop(machine, RUN_UNSUPPORTED, "%s", step->objection);
    case STEP_ASSUME:
        if (a->doubts)
            return machine_stop_in_doubt(machine, "the assumption", a);
        return a->low || machine_stop(machine, RUN_UNDEFINED, "the assumption is false");
    case STEP_ADVANCE:
        *to = evaluation_settle(machine, pointer_advance(machine, a, b, step->operation.bits, step->stride), origin);
        return true;
    case STEP_CHECK_FLOATS:
        *to = evaluation_settle(machine, (Evaluation){*to, .broken = float_breaks(a, kind) | float_breaks(b, kind)},
                                origin);
        return true;
    case STEP_SELECT: *to = cell_in_doubt(a->doubts | b->doubts | registers[step->c].doubts); return true;
    case STEP_FREEZE: *to = frozen(*a); return true;
    case STEP_EXTRACT:
    case STEP_INSERT: run_lane_access(step, registers); return true;
    case STEP_REGROUP: cells_regroup(a, instruction_operand(origin, 0)->type, to, origin->value.type); return true;
    default: return run_operation(machine, step, registers);
    }
}

static uint32_t find_route(const Step *step, const Cell *selector) {
    const CaseTable *table = step->table;
    const Case *cases = table->cases;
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

static inline void make_moves(const Machine *machine, const Code *code, const Route *route, Cell *registers) {
    uint32_t first = route->first_move, count = route->move_count;
    const Move *moves = code->moves;
    if (!route->overlapped) {
        for (uint32_t i = first; i < first + count; i++)
            copy_cell(&registers[moves[i].to], &registers[moves[i].from]);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        copy_cell(&machine->spare.items[i], &registers[moves[first + i].from]);
    for (uint32_t i = 0; i < count; i++)
        copy_cell(&registers[moves[first + i].to], &machine->spare.items[i]);
}

static inline uint64_t satisfies(uint32_t outcomes, bool greater, bool less) {
    return outcomes >> (greater + 2 * less) & 1;
}

/* With the operands at the top of a word, a wrap at any width is a wrap of the word. */
#define WRAPS(operation, x, y)                                                                                         \
    (((operation((int64_t)(x), (int64_t)(y), &ignored_signed) ? FLAG_NSW : 0u) |                                       \
      (operation((uint64_t)(x), (uint64_t)(y), &ignored) ? FLAG_NUW : 0u)) &                                           \
     step->origin->flags)

/* False if the step is not a shortcut, or if its operands need the general rules. */
static inline bool take_shortcut(const Step *step, uint64_t x, uint64_t y, uint64_t *result) {
    uint32_t bits = step->operation.bits, spare = (64 - bits) & 63;
    int64_t signed_x = (int64_t)(x << spare) >> spare, signed_y = (int64_t)(y << spare) >> spare, ignored_signed;
    uint64_t ignored;
    switch (step->code) {
    case STEP_ADD: *result = x + y; return true;
    case STEP_SUB: *result = x - y; return true;
    case STEP_MUL: *result = x * y; return true;
    case STEP_ADD_FLAGGED: *result = x + y; return !WRAPS(__builtin_add_overflow, x << spare, y << spare);
    case STEP_SUB_FLAGGED: *result = x - y; return !WRAPS(__builtin_sub_overflow, x << spare, y << spare);
    case STEP_MUL_FLAGGED:
        *result = x * y;
        return !(WRAPS(__builtin_mul_overflow, x << spare, y) & FLAG_NUW) &&
               !(WRAPS(__builtin_mul_overflow, x << spare, signed_y) & FLAG_NSW);
    case STEP_AND: *result = x & y; return true;
    case STEP_OR: *result = x | y; return true;
    case STEP_XOR: *result = x ^ y; return true;
    case STEP_SHL: *result = x << (y & 63); return y < bits;
    case STEP_LSHR: *result = x >> (y & 63); return y < bits;
    case STEP_ASHR: *result = (uint64_t)(signed_x >> (y & 63)); return y < bits;
    case STEP_UDIV: *result = y ? x / y : 0; return y;
    case STEP_UREM: *result = y ? x % y : 0; return y;
    case STEP_SDIV: *result = signed_y > 0 ? (uint64_t)(signed_x / signed_y) : 0; return signed_y > 0;
    case STEP_SREM: *result = signed_y > 0 ? (uint64_t)(signed_x % signed_y) : 0; return signed_y > 0;
    case STEP_RESIZE: *result = x; return true;
    case STEP_SEXT: *result = (uint64_t)signed_x; return true;
    case STEP_COMPARE: *result = satisfies(step->outcomes, x > y, x < y); return true;
    case STEP_COMPARE_SIGNED:
        *result = satisfies(step->outcomes, signed_x > signed_y, signed_x < signed_y);
        return true;
    default: return false;
    }
}

/* The route that a terminator takes; 0 if the run has ended. */
static inline uint32_t choose_route(Machine *machine, const Step *step, const Cell *selector) {
    if (step->code == STEP_JUMP)
        return step->c;
    if (selector->doubts)
        return machine_stop_in_doubt(machine, "the value branched on", selector);
    if (step->code == STEP_BRANCH)
        return step->routes[selector->low & 1];
    uint32_t route = find_route(step, selector);
    return route ? route : machine_stop(machine, RUN_UNDEFINED, "the address is not one of its labels");
}

const Step *execute_steps(Machine *machine, const Code *code, Cell *registers, const Step *step) {
    for (;;) {
        const Cell *a = &registers[step->a], *b = &registers[step->b];
        Cell *to = &registers[step->to];
        uint64_t result;
        if (step->code < STEP_MOVE) {
            if (!(a->doubts | b->doubts) && take_shortcut(step, a->low, b->low, &result)) {
                to->low = result & UINT64_MAX >> ((64 - step->operation.result_bits) & 63);
                to->doubts = 0;
            } else if (!run_operation(machine, step, registers)) {
                break;
            }
        } else if (step->code >= STEP_JUMP && step->code <= STEP_SWITCH) {
            const Route *route = &code->routes[choose_route(machine, step, a)];
            if (route == code->routes || !machine_spend(machine, route->cost))
                break;
            make_moves(machine, code, route, registers);
            step = &code->steps[route->step];
            continue;
        } else if (step->code == STEP_MOVE) {
            copy_cell(to, a);
        } else if (step->code == STEP_SELECT && !a->doubts) {
            copy_cell(to, a->low ? b : &registers[step->c]);
        } else if (step->code == STEP_CALL || step->code == STEP_RETURN) {
            return step;
        } else if (!run_slowly(machine, step, registers)) {
            break;
        }
        step++;
    }
    machine->result.at = step->origin;
    return NULL;
}
