/* A run from start to end: calls and returns, the limits, and the result. */
#include "core/interpreter/portable/state.h"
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
    const Attributes *attributes = &interpreter->attributes[function->value.id];
    if (!function->first)
        interpreter_stop(interpreter, RUN_UNSUPPORTED, "@%.*s is not defined here", SPAN_ARGS(function->value.name));
    else if (!*code && attributes_objection(interpreter, attributes))
        interpreter_stop(interpreter, RUN_UNSUPPORTED, "@%.*s: %s", SPAN_ARGS(function->value.name),
                         attributes_objection(interpreter, attributes));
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

static bool is_defined(Interpreter *interpreter, const Cell *cells, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (cells[i].doubts & (DOUBT_UNDEF | DOUBT_POISON))
            return interpreter_stop_in_doubt(interpreter, "a value passed where noundef is stated", &cells[i]);
    return true;
}

/* Place 0 is the result, and the parameters follow. */
static bool states_noundef(const Code *callee, const DecodedCall *call, uint32_t place) {
    return (callee->attributes->noundef && callee->attributes->noundef[place]) ||
           (call->noundef && call->noundef[place]);
}

static bool passes_noundef(Interpreter *interpreter, const Type *signature, const DecodedCall *call) {
    const Activation *callee = &VECTOR_LAST(interpreter->calls);
    const Cell *cells = callee->registers + 1;
    for (uint32_t i = 0; i < signature->count; i++) {
        uint32_t count = layout_leaf_count(&interpreter->layouts, signature->fields[i]);
        if (states_noundef(callee->code, call, i + 1) && !is_defined(interpreter, cells, count))
            return false;
        cells += count;
    }
    return true;
}

/* Whether two functions that are compiled for different processors still pass values of this signature alike. */
static bool passes_alike(Interpreter *interpreter, const Type *signature, const Attributes *a, const Attributes *b) {
    enum { WIDEST_UNAFFECTED = 32 };
    if (a->processor == b->processor && a->vector_width == b->vector_width)
        return true;
    for (uint32_t i = 0; i <= signature->count; i++) {
        const Type *type = i ? signature->fields[i - 1] : signature->element;
        if (type->kind != TYPE_VOID && type->kind != TYPE_INT && type->kind != TYPE_POINTER &&
            (a->processor != b->processor || layout_of(&interpreter->layouts, type)->size.wide > WIDEST_UNAFFECTED))
            return false;
    }
    return true;
}

/* The function that the step calls, or NULL if the run has ended. */
static const Function *find_callee(Interpreter *interpreter, const Cell *pointer, const DecodedStep *step) {
    const Module *module = interpreter->module;
    uint32_t id = pointer->object - FIRST_FUNCTION_OBJECT, global = id - module->functions.count;
    if (pointer->doubts)
        interpreter_stop_in_doubt(interpreter, "the callee", pointer);
    else if (global < module->globals.count && !module->globals.items[global]->initializer)
        interpreter_stop(interpreter, RUN_UNSUPPORTED, "the callee is an alias or is not defined here");
    else if (id >= module->functions.count || pointer->low)
        interpreter_stop(interpreter, RUN_UNDEFINED, "the callee is not a function");
    else if (module->functions.items[id]->signature != step->origin->access_type)
        interpreter_stop(interpreter, RUN_UNDEFINED, "@%.*s is of another type",
                         SPAN_ARGS(module->functions.items[id]->value.name));
    else
        return module->functions.items[id];
    return NULL;
}

static bool call(Interpreter *interpreter, const DecodedStep *step) {
    Activation *caller = &VECTOR_LAST(interpreter->calls);
    const Cell *registers = caller->registers;
    const Attributes *own = caller->code->attributes;
    const Function *callee = find_callee(interpreter, &registers[step->a], step);
    caller->call = step;
    caller->in_tail_call = step->origin->flags & (FLAG_TAIL | FLAG_MUSTTAIL);
    if (!callee || !enter(interpreter, callee))
        return false;
    const Attributes *attributes = &interpreter->attributes[callee->value.id];
    interpreter->result.breaks_abi =
        attributes->passing != step->call->passing || !passes_alike(interpreter, callee->signature, own, attributes);
    if (interpreter->result.breaks_abi)
        return interpreter_stop(interpreter, RUN_UNSUPPORTED,
                                "@%.*s expects another convention, ABI attribute or processor than the call promises",
                                SPAN_ARGS(callee->value.name));
    Cell *parameters = VECTOR_LAST(interpreter->calls).registers + 1;
    uint32_t doubts = 0;
    for (uint32_t i = 0; i < step->call->arguments.count; i++) {
        parameters[i] = registers[step->call->arguments.items[i]];
        doubts |= parameters[i].doubts;
    }
    return !doubts || passes_noundef(interpreter, callee->signature, step->call);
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
        if (!states_noundef(callee->code, caller->call->call, 0) || is_defined(interpreter, values, step->c))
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
    if (!admit_layout(interpreter) || !admit_module(interpreter))
        return false;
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

static uint64_t count_values(const Module *module) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < module->functions.count; i++)
        count += module->functions.items[i]->value_count;
    return count;
}

uint64_t run_default_fuel(const Module *module) { return BASE_FUEL + FUEL_PER_VALUE * count_values(module); }

bool run_admits(Arena *scratch, Module *module, RunOptions options, Diagnostic *reason) {
    Interpreter interpreter = {.arena = scratch, .module = module, .options = options};
    if (admit_module(&interpreter) && admit_globals(&interpreter))
        return true;
    if (interpreter.result.at)
        name_place(&interpreter.result);
    *reason = interpreter.result.reason;
    return false;
}

static Interpreter run_on(Arena *scratch, Module *module, RunOptions options, const Machine *narrow) {
    uint64_t size = count_values(module), fuel = options.fuel ? options.fuel : run_default_fuel(module);
    Interpreter interpreter = {.arena = scratch,
                               .module = module,
                               .options = options,
                               .layouts = {scratch, .narrow = narrow},
                               .fuel = fuel,
                               .cells_left = (int64_t)(SPARE_CELLS + CELLS_PER_VALUE * size)};
    if (start(&interpreter))
        run_calls(&interpreter);
    if (interpreter.result.end != RUN_UNSUPPORTED && !admit_globals(&interpreter))
        interpreter.result = (RunResult){RUN_UNSUPPORTED, .reason = interpreter.result.reason};
    interpreter.result.steps = fuel - interpreter.fuel;
    if (interpreter.result.at)
        name_place(&interpreter.result);
    return interpreter;
}

/* Agreement of the two extremes can be chance: the same bytes may lead to one field on both and to padding between
 * them. So a program that returned runs again on each machine that lays its types out in yet another way. Few do. */
RunResult run_module(Arena *scratch, Module *module, RunOptions options) {
    Interpreter first = run_on(scratch, module, options, NULL);
    uint64_t hashes[MACHINE_COUNT + 1];
    options.observe = NULL;
    options.observe_doubt = NULL;
    options.observe_access = NULL;
    for (uint32_t i = 0; first.result.end == RUN_RETURNED && i < COUNT_OF(hashes); i++) {
        const Machine *machine = i < MACHINE_COUNT ? &machine_table[i] : &first.own_machine;
        hashes[i] = layout_hash_reliances(&first.layouts, machine);
        bool covered = i <= MACHINE_NARROWEST;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            covered |= hashes[earlier] == hashes[i];
        if (covered)
            continue;
        Arena arena = {0};
        RunResult result = run_on(&arena, module, options, machine).result;
        arena_free(&arena);
        if (result.end != RUN_RETURNED) {
            result.end = RUN_UNSUPPORTED;
            result.depends_on_layout = true;
            return result;
        }
    }
    return first.result;
}
