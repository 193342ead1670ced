/* A run from start to end: calls and returns, the limits, and the result. */
#include "ir/answer.h"
#include "ir/run/machine.h"

#include <stdio.h>

enum { BASE_FUEL = 20000000, FUEL_PER_VALUE = 200, CELLS_PER_VALUE = 32, PLACE_SIZE = 400 };

bool machine_stop(Machine *machine, RunEnd end, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(machine->result.reason.message, sizeof machine->result.reason.message, format, arguments);
    va_end(arguments);
    machine->result.end = end;
    return false;
}

bool machine_stop_in_doubt(Machine *machine, const char *what, const Cell *cell) {
    if (cell->doubts & DOUBT_UNPORTABLE)
        return machine_stop(
            machine, RUN_UNSUPPORTED,
            "%s depends on an address, byte order, the bits of a NaN, a subnormal float or main's arguments", what);
    return machine_stop(machine, RUN_UNDEFINED, "%s %s", what,
                        cell->doubts & DOUBT_POISON  ? "is poison"
                        : cell->doubts & DOUBT_UNDEF ? "depends on undef or on memory never written"
                                                     : "depends on a freeze of undef or poison");
}

static Code *code_of(Machine *machine, const Function *function) {
    Code **code = &machine->code[function->value.id];
    if (function->frozen)
        machine_stop(machine, RUN_UNSUPPORTED, "@%.*s could not be read: %.600s", SPAN_ARGS(function->value.name),
                     function->frozen->message);
    else if (!function->first)
        machine_stop(machine, RUN_UNSUPPORTED, "@%.*s is not defined here", SPAN_ARGS(function->value.name));
    else if (!*code && promise_of_function(machine, function))
        machine_stop(machine, RUN_UNSUPPORTED, "@%.*s: %s", SPAN_ARGS(function->value.name),
                     promise_of_function(machine, function));
    else if (!*code)
        *code = decode_function(machine, function);
    return *code;
}

static bool add_frame(Machine *machine, Code *code) {
    size_t size = code->register_count * sizeof(Cell);
    machine->cells_left -= code->register_count;
    if (machine->cells_left < 0)
        return machine_stop(machine, RUN_UNSUPPORTED, "recursion takes too much memory");
    VECTOR_PUSH(machine->arena, code->frames, arena_grow(machine->arena, code->frames.items[0], size, size));
    return true;
}

static bool enter(Machine *machine, const Function *function) {
    Code *code = code_of(machine, function);
    if (!code || !machine_spend(machine, code->routes[0].cost))
        return false;
    if (machine->calls.count > MOST_CALL_DEPTH)
        return machine_stop(machine, RUN_UNSUPPORTED, "calls nest more than %d deep", MOST_CALL_DEPTH);
    if (code->active == code->frames.count && !add_frame(machine, code))
        return false;
    VECTOR_PUSH(machine->arena, machine->calls,
                (Activation){code, code->frames.items[code->active++], .object_count = machine->object_count,
                             .stack_bytes = machine->stack_bytes});
    return true;
}

static bool passes_noundef(Machine *machine, const Code *callee, const Step *step, const Cell *cells, uint32_t count) {
    for (uint32_t i = 0; i < count && (callee->noundef || step->origin->traits & TRAIT_NOUNDEF); i++)
        if (cells[i].doubts & (DOUBT_UNDEF | DOUBT_POISON))
            return machine_stop_in_doubt(machine, "a value passed where noundef is stated", &cells[i]);
    return true;
}

static bool call(Machine *machine, const Step *step) {
    Activation *caller = &VECTOR_LAST(machine->calls);
    const Cell *registers = caller->registers, *pointer = &registers[step->a];
    uint32_t id = pointer->object - FIRST_FUNCTION_OBJECT;
    if (pointer->doubts)
        return machine_stop_in_doubt(machine, "the callee", pointer);
    if (id >= machine->module->functions.count || pointer->low)
        return machine_stop(machine, RUN_UNDEFINED, "the callee is not a function");
    const Function *callee = machine->module->functions.items[id];
    if (callee->signature != step->origin->access_type)
        return machine_stop(machine, RUN_UNDEFINED, "@%.*s is of another type", SPAN_ARGS(callee->value.name));
    if (!instruction_callee(step->origin) && span_find(callee->linkage, "cc"))
        return machine_stop(machine, RUN_UNSUPPORTED, "an indirect call's convention is not checked");
    caller->call = step;
    caller->in_tail_call = step->origin->flags & (FLAG_TAIL | FLAG_MUSTTAIL);
    if (!enter(machine, callee))
        return false;
    Cell *parameters = VECTOR_LAST(machine->calls).registers + 1;
    for (uint32_t i = 0; i < step->arguments->count; i++)
        parameters[i] = registers[step->arguments->items[i]];
    return passes_noundef(machine, VECTOR_LAST(machine->calls).code, step, parameters, step->arguments->count);
}

/* Where the caller goes on; NULL when @main returns. */
static const Step *leave(Machine *machine, const Step *step) {
    const Activation *callee = &VECTOR_POP(machine->calls);
    Activation *caller = &VECTOR_LAST(machine->calls);
    const Cell *values = &callee->registers[step->a];
    memory_release(machine, callee);
    callee->code->active--;
    caller->in_tail_call = false;
    if (caller->call) {
        memcpy(&caller->registers[caller->call->to], values, step->c * sizeof *values);
        if (passes_noundef(machine, callee->code, caller->call, values, step->c))
            return caller->call + 1;
        machine->result.at = step->origin;
        return NULL;
    }
    machine->result.status = values->doubts ? 0 : (int32_t)values->low;
    if (values->doubts && !machine_stop_in_doubt(machine, "the status", values))
        machine->result.at = step->origin;
    return NULL;
}

static void run_calls(Machine *machine) {
    for (const Step *step = VECTOR_LAST(machine->calls).code->steps; step;) {
        const Activation *current = &VECTOR_LAST(machine->calls);
        step = execute_steps(machine, current->code, current->registers, step);
        if (!step)
            return;
        if (step->code == STEP_RETURN) {
            step = leave(machine, step);
        } else if (call(machine, step)) {
            step = VECTOR_LAST(machine->calls).code->steps;
        } else {
            machine->result.at = step->origin;
            return;
        }
    }
}

static bool start(Machine *machine) {
    Module *module = machine->module;
    const Function *entry_point = as_function(module_find(module, SPAN("main")));
    if (!entry_point)
        return machine_stop(machine, RUN_UNSUPPORTED, "there is no @main");
    const Type *status = entry_point->signature->element;
    if (!type_is_int(status) || status->bits != 32)
        return machine_stop(machine, RUN_UNSUPPORTED, "@main does not return i32");
    for (uint32_t i = 0; i < module->globals.count; i++)
        if (model_is_constructor_list(module->globals.items[i]))
            return machine_stop(machine, RUN_UNSUPPORTED, "constructors and destructors are not modelled");
    machine->forces_vectors = module_forces_vectors(module);
    machine->check = answer_find_check(module);
    machine->code = ARENA_ARRAY(machine->arena, Code *, module->functions.count);
    VECTOR_PUSH(machine->arena, machine->calls, (Activation){0});
    memory_start(machine);
    if (!enter(machine, entry_point))
        return false;
    Cell *parameter = VECTOR_LAST(machine->calls).registers + 1;
    for (uint32_t i = 0; i < entry_point->arguments.count; i++) {
        if (!type_is_leaf(entry_point->arguments.items[i]->type))
            return machine_stop(machine, RUN_UNSUPPORTED, "@main takes more than numbers and pointers");
        *parameter++ = cell_in_doubt(DOUBT_UNPORTABLE);
    }
    return true;
}

static void name_place(RunResult *result) {
    char place[PLACE_SIZE];
    Diagnostic cause = result->reason;
    model_describe(result->at, place, sizeof place);
    diagnostic_fail(&result->reason, "%s: %s", place, cause.message);
}

RunResult run_module(Arena *scratch, Module *module, RunOptions options) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < module->functions.count; i++)
        size += module->functions.items[i]->value_count;
    uint64_t fuel = options.fuel ? options.fuel : BASE_FUEL + FUEL_PER_VALUE * size;
    Machine machine = {.arena = scratch,
                       .module = module,
                       .options = options,
                       .layouts.arena = scratch,
                       .fuel = fuel,
                       .cells_left = (int64_t)(SPARE_CELLS + CELLS_PER_VALUE * size)};
    if (start(&machine))
        run_calls(&machine);
    machine.result.steps = fuel - machine.fuel;
    if (machine.result.at)
        name_place(&machine.result);
    return machine.result;
}
