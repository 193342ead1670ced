/* A run from start to end: calls and returns, the limits, and the result. */
#include "core/interpreter/state.h"
#include "core/ir/answer.h"

#include <stdio.h>

enum { BASE_FUEL = 20000000, FUEL_PER_VALUE = 200, CELLS_PER_VALUE = 32, PLACE_SIZE = 400 };

bool interpreter_stop(Interpreter *interpreter, RunEnd end, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(interpreter->result.reason.message, sizeof interpreter->result.reason.message, format, arguments);
    va_end(arguments);
    interpreter->result.end = end;
    return false;
}

bool interpreter_stop_in_doubt(Interpreter *interpreter, const char *what, const Cell *cell) {
    if (cell->doubts & DOUBT_UNPORTABLE)
        return interpreter_stop(
            interpreter, RUN_UNSUPPORTED,
            "%s depends on an address, byte order, the bits of a NaN, a subnormal float or main's arguments", what);
    return interpreter_stop(interpreter, RUN_UNDEFINED, "%s %s", what,
                            cell->doubts & DOUBT_POISON  ? "is poison"
                            : cell->doubts & DOUBT_UNDEF ? "depends on undef or on memory never written"
                                                         : "depends on a freeze of undef or poison");
}

static Code *code_of(Interpreter *interpreter, const Function *function) {
    Code **code = &interpreter->code[function->value.id];
    if (function->frozen)
        interpreter_stop(interpreter, RUN_UNSUPPORTED, "@%.*s could not be read: %.600s",
                         SPAN_ARGS(function->value.name), function->frozen->message);
    else if (!function->first)
        interpreter_stop(interpreter, RUN_UNSUPPORTED, "@%.*s is not defined here", SPAN_ARGS(function->value.name));
    else if (!*code && promise_of_function(interpreter, function))
        interpreter_stop(interpreter, RUN_UNSUPPORTED, "@%.*s: %s", SPAN_ARGS(function->value.name),
                         promise_of_function(interpreter, function));
    else if (!*code)
        *code = decode_function(interpreter, function);
    return *code;
}

static bool add_frame(Interpreter *interpreter, Code *code) {
    size_t size = code->register_count * sizeof(Cell);
    interpreter->cells_left -= code->register_count;
    if (interpreter->cells_left < 0)
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "recursion takes too much memory");
    VECTOR_PUSH(interpreter->arena, code->frames, arena_grow(interpreter->arena, code->frames.items[0], size, size));
    return true;
}

static bool enter(Interpreter *interpreter, const Function *function) {
    Code *code = code_of(interpreter, function);
    if (!code || !interpreter_spend(interpreter, code->routes[0].cost))
        return false;
    if (interpreter->calls.count > MOST_CALL_DEPTH)
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "calls nest more than %d deep", MOST_CALL_DEPTH);
    if (code->active == code->frames.count && !add_frame(interpreter, code))
        return false;
    VECTOR_PUSH(interpreter->arena, interpreter->calls,
                (Activation){code, code->frames.items[code->active++], .object_count = interpreter->object_count,
                             .stack_bytes = interpreter->stack_bytes});
    return true;
}

static bool passes_noundef(Interpreter *interpreter, const Code *callee, const DecodedStep *step, const Cell *cells,
                           uint32_t count) {
    for (uint32_t i = 0; i < count && (callee->noundef || step->origin->traits & TRAIT_NOUNDEF); i++)
        if (cells[i].doubts & (DOUBT_UNDEF | DOUBT_POISON))
            return interpreter_stop_in_doubt(interpreter, "a value passed where noundef is stated", &cells[i]);
    return true;
}

static bool call(Interpreter *interpreter, const DecodedStep *step) {
    Activation *caller = &VECTOR_LAST(interpreter->calls);
    const Cell *registers = caller->registers, *pointer = &registers[step->a];
    uint32_t id = pointer->object - FIRST_FUNCTION_OBJECT;
    if (pointer->doubts)
        return interpreter_stop_in_doubt(interpreter, "the callee", pointer);
    if (id >= interpreter->module->functions.count || pointer->low)
        return interpreter_stop(interpreter, RUN_UNDEFINED, "the callee is not a function");
    const Function *callee = interpreter->module->functions.items[id];
    if (callee->signature != step->origin->access_type)
        return interpreter_stop(interpreter, RUN_UNDEFINED, "@%.*s is of another type", SPAN_ARGS(callee->value.name));
    if (!instruction_callee(step->origin) && span_find(callee->linkage, "cc"))
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "an indirect call's convention is not checked");
    caller->call = step;
    caller->in_tail_call = step->origin->flags & (FLAG_TAIL | FLAG_MUSTTAIL);
    if (!enter(interpreter, callee))
        return false;
    Cell *parameters = VECTOR_LAST(interpreter->calls).registers + 1;
    for (uint32_t i = 0; i < step->arguments->count; i++)
        parameters[i] = registers[step->arguments->items[i]];
    return passes_noundef(interpreter, VECTOR_LAST(interpreter->calls).code, step, parameters, step->arguments->count);
}

/* Where the caller goes on; NULL when @main returns. */
static const DecodedStep *leave(Interpreter *interpreter, const DecodedStep *step) {
    const Activation *callee = &VECTOR_POP(interpreter->calls);
    Activation *caller = &VECTOR_LAST(interpreter->calls);
    const Cell *values = &callee->registers[step->a];
    memory_release(interpreter, callee);
    callee->code->active--;
    caller->in_tail_call = false;
    if (caller->call) {
        memcpy(&caller->registers[caller->call->to], values, step->c * sizeof *values);
        if (passes_noundef(interpreter, callee->code, caller->call, values, step->c))
            return caller->call + 1;
        interpreter->result.at = step->origin;
        return NULL;
    }
    interpreter->result.status = values->doubts ? 0 : (int32_t)values->low;
    if (values->doubts && !interpreter_stop_in_doubt(interpreter, "the status", values))
        interpreter->result.at = step->origin;
    return NULL;
}

static void run_calls(Interpreter *interpreter) {
    for (const DecodedStep *step = VECTOR_LAST(interpreter->calls).code->steps; step;) {
        const Activation *current = &VECTOR_LAST(interpreter->calls);
        step = execute_steps(interpreter, current->code, current->registers, step);
        if (!step)
            return;
        if (step->code == STEP_RETURN) {
            step = leave(interpreter, step);
        } else if (call(interpreter, step)) {
            step = VECTOR_LAST(interpreter->calls).code->steps;
        } else {
            interpreter->result.at = step->origin;
            return;
        }
    }
}

static bool start(Interpreter *interpreter) {
    Module *module = interpreter->module;
    const Function *entry_point = as_function(module_find(module, SPAN("main")));
    if (!entry_point)
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "there is no @main");
    const Type *status = entry_point->signature->element;
    if (!type_is_int(status) || status->bits != 32)
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "@main does not return i32");
    for (uint32_t i = 0; i < module->globals.count; i++)
        if (model_is_constructor_list(module->globals.items[i]))
            return interpreter_stop(interpreter, RUN_UNSUPPORTED, "constructors and destructors are not modelled");
    interpreter->forces_vectors = module_forces_vectors(module);
    interpreter->check = answer_find_check(module);
    interpreter->code = ARENA_ARRAY(interpreter->arena, Code *, module->functions.count);
    VECTOR_PUSH(interpreter->arena, interpreter->calls, (Activation){0});
    memory_start(interpreter);
    if (!enter(interpreter, entry_point))
        return false;
    Cell *parameter = VECTOR_LAST(interpreter->calls).registers + 1;
    for (uint32_t i = 0; i < entry_point->arguments.count; i++) {
        if (!type_is_leaf(entry_point->arguments.items[i]->type))
            return interpreter_stop(interpreter, RUN_UNSUPPORTED, "@main takes more than numbers and pointers");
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
    Interpreter interpreter = {.arena = scratch,
                               .module = module,
                               .options = options,
                               .layouts.arena = scratch,
                               .fuel = fuel,
                               .cells_left = (int64_t)(SPARE_CELLS + CELLS_PER_VALUE * size)};
    if (start(&interpreter))
        run_calls(&interpreter);
    interpreter.result.steps = fuel - interpreter.fuel;
    if (interpreter.result.at)
        name_place(&interpreter.result);
    return interpreter.result;
}
