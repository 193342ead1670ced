/* Statements: observing values, assigning variables, and the filler between a shape's own instructions. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/shapes/shapes.h"

static Value *trace_address(Gen *gen) {
    if (!gen->trace) {
        gen->trace = module_add_global(gen->module, SPAN("trace"), gen->i32, gen_int(gen, gen->i32, 0));
        gen->trace->alignment = 4;
    }
    return &gen->trace->value;
}

void code_observe_all(Gen *gen, Value *const *values, uint32_t count) {
    if (!count)
        return;
    Variable *carried = &gen->frame->variables.items[0];
    Value *sum = carried->value ? carried->value : build_load(&gen->at, gen->i32, trace_address(gen), 4);
    for (uint32_t i = 0; i < count; i++) {
        Value *word = code_digest(gen, values[i]);
        sum = as_constant(sum) ? word : code_mix(gen, sum, word);
    }
    if (carried->value)
        carried->value = sum;
    else
        build_store(&gen->at, sum, trace_address(gen), 4);
}

void code_observe(Gen *gen, Value *value) { code_observe_all(gen, &value, 1); }

/* A swap, or a shift that leaves the old value behind; through casts where the types differ. */
static void exchange(Gen *gen, Variable *first, Variable *second) {
    Value *old = first->value;
    first->value = code_convert(gen, second->value, old->type);
    if (gen_percent(gen, 60))
        second->value = code_convert(gen, old, second->value->type);
    else
        second->value = code_derive(gen, second->value, 0);
    gen->seen |= FEATURE_SET(PHI_CHAINS);
}

static void assign(Gen *gen, Variable *variable) {
    Variable *other = gen_has(gen, FEATURE_PHI_CHAINS) && gen_percent(gen, 25) ? frame_draw_variable(gen) : NULL;
    if (other && other != variable) {
        exchange(gen, variable, other);
    } else if (gen_has(gen, FEATURE_CONSTANT_ENTRIES) && gen_percent(gen, 20)) {
        variable->value = code_constant(gen, variable->value->type);
        gen->seen |= FEATURE_SET(CONSTANT_ENTRIES);
    } else {
        Value *old = as_constant(variable->value) ? code_pick(gen, variable->value->type) : variable->value;
        variable->value = code_derive(gen, old, gen->style.expression_depth);
    }
}

void code_assign(Gen *gen, uint32_t count) {
    for (; count; count--) {
        Variable *variable = frame_draw_variable(gen);
        if (variable)
            assign(gen, variable);
    }
}

static void add_statements(Gen *gen) {
    for (uint32_t count = gen->requested ? gen_below(gen, gen->style.busyness + 1) : 0; count; count--) {
        if (gen_requested(gen, FEATURE_MEMORY) && gen_percent(gen, 20))
            code_store(gen);
        else
            code_assign(gen, 1);
    }
}

void code_filler(Gen *gen) {
    add_statements(gen);
    if (gen->budget && gen_percent(gen, gen->nesting ? 15 : 35))
        shape_nest(gen);
}
