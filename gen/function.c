#include "gen/function.h"

#include "gen/code/code.h"
#include "gen/finish/finish.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/required.h"
#include "mutate/preserve/mesh.h"

/* How many edges the reference mesh routes through shared blocks. */
enum { MESH_EDGE_PERCENT = 41 };

static void add_data_parameters(Gen *gen, uint32_t count) {
    static const char *const names[] = {"a", "b", "c"};
    gen->entropy = code_keep(gen, input_any(gen, "key", gen->i32, true));
    for (uint32_t i = 0; i < count && i < COUNT_OF(names); i++) {
        Type *type = gen->requested ? CHOICE_IN(&gen->choice, gen->palette) : gen->i32;
        code_keep(gen, input_any(gen, names[i], type, gen_percent(gen, 40)));
    }
}

/* The signature is settled last, because regions add parameters as they need them. */
static void begin(Gen *gen, Frame *frame, const char *name, bool is_subject) {
    Type *signature = type_function(&gen->module->types, gen->i32, NULL, 0);
    gen->function = module_add_function(gen->module, module_unused_name(gen->module, span_of(name)), signature);
    gen->is_subject = is_subject;
    if (is_subject)
        VECTOR_PUSH(gen->arena, gen->subjects, (Subject){.function = gen->function});
    gen->at = builder_at_end(gen_block(gen, "entry"));
    gen->pool = gen->slots = (Values){0};
    gen->frame = NULL;
    gen->weight = 1;
    gen->nesting = gen->label_count = 0;
    gen->entropy_bit = gen_below(gen, 24);
    code_draw_style(gen, !gen->requested);
    frame_open(gen, frame, false);
    if (gen->most_phis == UINT32_MAX && (!gen->requested || !gen_has(gen, FEATURE_MEMORY) || gen_percent(gen, 90)))
        *frame_variable(gen, 0) = gen_int(gen, gen->i32, 0);
    add_data_parameters(gen, gen->requested ? gen_between(gen, 1, 3) : 1);
}

static void end(Gen *gen, Type *result) {
    Value *sum = *frame_variable(gen, 0);
    build_return(&gen->at, code_convert(gen, sum ? sum : gen->entropy, result));
    Values arguments = gen->function->arguments;
    Type **types = ARENA_ARRAY(gen->arena, Type *, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++)
        types[i] = arguments.items[i]->type;
    gen->function->signature = type_function(&gen->module->types, result, types, arguments.count);
}

static void weave(Gen *gen, uint32_t edge_percent) {
    MeshOptions options = {.edge_percent = edge_percent, .most_edges = 2, .undef = gen_has(gen, FEATURE_UNDEF)};
    options.fragment_percent = gen_between(gen, 25, 60);
    if (gen->most_fan_in > 2 && gen_percent(gen, 40))
        options.most_edges = gen_between(gen, 3, gen->most_fan_in < 6 ? gen->most_fan_in : 6);
    mesh_function(gen->function, &gen->choice, options);
}

static bool finish(Gen *gen, const Shape *shape, uint32_t mesh_percent, const char *attributes) {
    if (mesh_percent)
        weave(gen, mesh_percent);
    finish_edges(gen);
    finish_terminators(gen);
    finish_subset(gen, gen->function);
    if (!gen_has(gen, FEATURE_CRITICAL_EDGES))
        finish_without_critical_edges(gen);
    bool fits = gen->most_blocks == UINT32_MAX || finish_block_count(gen, gen->most_blocks);
    gen->function->attributes = span_of(attributes);
    finish_marks(gen, shape->value_name);
    finish_debug_records(gen);
    return fits;
}

/* Calls itself with a count that falls, in or near tail position, for tail-call elimination to turn into phis. */
static void add_recursion(Gen *gen) {
    Function *self = gen->function;
    Value *count = build_binary_int(&gen->at, OP_AND, gen->entropy, 3);
    Join done = join_new(gen, "return");
    Block *again = gen_block(gen, "recurse");
    join_jump_if(gen, &done, build_compare_int(&gen->at, ICMP_EQ, count, 0), true, again);
    gen_move_to(gen, again);
    Value *arguments[4] = {build_binary_int(&gen->at, OP_SUB, gen->entropy, 1)};
    Type *types[4] = {gen->i32};
    for (uint32_t i = 1; i < self->arguments.count; i++) {
        types[i] = self->arguments.items[i]->type;
        arguments[i] = code_operand(gen, types[i], 1);
    }
    self->signature = type_function(&gen->module->types, gen->i32, types, self->arguments.count);
    Value *result = build_call(&gen->at, self, arguments), **sum = frame_variable(gen, 0);
    *sum = gen_percent(gen, 50) ? result : build_binary(&gen->at, gen_percent(gen, 70) ? OP_ADD : OP_XOR, result, *sum);
    join_jump(gen, &done);
    join_enter(gen, &done);
}

/* A function for others to call. It keeps within any exact size, so then it has no control flow. */
static void add_callee(Gen *gen, bool sized) {
    static const char *const linkages[] = {"internal", "internal fastcc", ""};
    Frame frame;
    uint32_t callees = gen->callees.count;
    gen->callees.count = 0; /* calls of calls would multiply the running time */
    begin(gen, &frame, "helper", false);
    gen->function->linkage = span_of(GEN_OF(gen, linkages));
    *frame_variable(gen, 0) = code_digest(gen, code_derive(gen, gen->function->arguments.items[1], 1));
    gen->budget = 0;
    gen->weight = 5;
    bool recurses = !sized && gen_percent(gen, 25);
    if (recurses)
        add_recursion(gen);
    else if (!sized && gen_percent(gen, 80))
        shape_build_small(gen, gen_percent(gen, 60) ? &shape_branches : &shape_counted_loop);
    end(gen, recurses || gen_percent(gen, 50) ? gen->i32 : CHOICE_IN(&gen->choice, gen->palette));
    gen->function->attributes = gen_percent(gen, 30) ? SPAN("noinline nounwind") : SPAN("nounwind");
    finish_marks(gen, NULL);
    gen->callees.count = callees;
    VECTOR_PUSH(gen->arena, gen->callees, gen->function);
}

static void add_callees(Gen *gen, bool sized) {
    FeatureSet seen = gen->seen;
    for (uint32_t count = gen_requested(gen, FEATURE_CALLS) ? gen_between(gen, 1, 2) : 0; count; count--)
        add_callee(gen, sized);
    gen->seen = seen;
}

bool function_add_named(Gen *gen, const Shape *shape, Sizes sizes) {
    Frame frame;
    add_callees(gen, true);
    begin(gen, &frame, shape->function_name, true);
    gen->budget = 0;
    shape->build(gen, sizes);
    required_add_missing(gen);
    end(gen, gen->i32);
    return finish(gen, shape, shape->meshed ? MESH_EDGE_PERCENT : 0, "noinline nounwind");
}

static void add_subject(Gen *gen, uint32_t regions, bool is_last) {
    Frame frame;
    gen->weight = 1;
    const Shape *first = shape_draw(gen);
    begin(gen, &frame, first->function_name, true);
    gen->budget = regions;
    for (const Shape *shape = first; gen->budget; shape = shape_draw(gen)) {
        gen->budget--;
        shape_build_small(gen, shape);
    }
    if (is_last)
        required_add_missing(gen);
    end(gen, gen->i32);
    bool may_mesh = (shape_mesh.needs & ~gen->allowed) == 0;
    uint32_t mesh_percent = may_mesh && (first->meshed || gen_percent(gen, 15)) ? gen_between(gen, 10, 50) : 0;
    finish(gen, first, mesh_percent, gen_percent(gen, 93) ? "noinline nounwind" : "nounwind");
}

void function_add_mixed(Gen *gen, uint32_t regions) {
    uint32_t most_in_one = gen_skewed(gen, 1, 12);
    add_callees(gen, false);
    while (regions) {
        uint32_t share = gen_between(gen, 1, regions < most_in_one ? regions : most_in_one);
        regions -= share;
        add_subject(gen, share, regions == 0);
        if (gen_percent(gen, 50))
            code_draw_palette(gen);
    }
}
