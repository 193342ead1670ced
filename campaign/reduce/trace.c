#include "campaign/reduce/trace.h"

#include "core/interpreter/portable/interpreter.h"

typedef VECTOR(Observation) Observations;

struct Trace {
    Arena *arena;
    Observations *functions; /* by function id, then by value id */
};

static void observe(void *context, const Instruction *instruction, const Wide *bits) {
    Trace *trace = context;
    const Function *function = instruction->block->function;
    Observation *seen = &trace->functions[function->value.id].items[instruction->value.id];
    seen->known = bits != NULL;
    seen->bits = bits ? *bits : 0;
    if (!seen->visits && span_is(function->value.name, "main"))
        seen->trips = ARENA_ARRAY(trace->arena, Wide, TRACE_TRIPS);
    if (seen->trips && seen->visits < TRACE_TRIPS)
        seen->trips[seen->visits] = seen->bits;
    seen->visits++;
}

Trace *trace_record(Arena *arena, Module *module) {
    Trace *trace = ARENA_NEW(arena, Trace);
    trace->arena = arena;
    trace->functions = ARENA_ARRAY(arena, Observations, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        trace->functions[i].count = module->functions.items[i]->value_count;
        trace->functions[i].items = ARENA_ARRAY(arena, Observation, trace->functions[i].count);
    }
    Arena scratch = {0};
    run_module(&scratch, module, (RunOptions){.fuel = UINT64_MAX, .observe = observe, .context = trace});
    arena_free(&scratch);
    return trace;
}

const Observation *trace_find(const Trace *trace, const Function *function, const Value *value) {
    if (!trace || !as_instruction(value) || value->id >= trace->functions[function->value.id].count)
        return NULL;
    return &trace->functions[function->value.id].items[value->id];
}
