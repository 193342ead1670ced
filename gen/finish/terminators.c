/* The unusual terminators. Nothing ever unwinds and no asm ever jumps, but the compiler cannot know that. */
#include "gen/code/code.h"
#include "gen/finish/finish.h"

/* An identity function. It is weak so that nothing can be inferred from its body, and defined so that the case links
 * alone. */
static Function *opaque_identity(Gen *gen, const char *name) {
    Function *function = as_function(module_find(gen->module, span_of(name)));
    if (function)
        return function;
    function =
        module_add_function(gen->module, span_of(name), type_function(&gen->module->types, gen->i32, &gen->i32, 1));
    function->linkage = SPAN("weak");
    Builder builder = builder_at_end(block_new(function, SPAN("entry"), NULL));
    build_return(&builder, named(function->arguments.items[0], "value"));
    return function;
}

static Value *windows_personality(Gen *gen) {
    Type *signature = type_intern(&gen->module->types, (Type){TYPE_FUNCTION, .variadic = true, .element = gen->i32});
    return module_declare(gen->module, SPAN("__CxxFrameHandler3"), signature);
}

/* Replaces a plain branch by a call that passes one of its i32 phi operands through. */
static Instruction *call_instead(Gen *gen, Edge *edge, Op op, Value *callee) {
    Instruction *branch = edge->from->last, *carrier = NULL;
    FOR_PHIS (phi, edge->to)
        if (phi->value.type == gen->i32 && as_instruction(phi_incoming(phi, edge)))
            carrier = phi;
    Value *argument = carrier ? phi_incoming(carrier, edge) : gen->entropy;
    gen->at = builder_at_end(edge->from);
    Type *signature = type_function(&gen->module->types, gen->i32, &gen->i32, 1);
    Instruction *call = build_call_to(&gen->at, op, signature, callee, &argument);
    call->successors = branch->successors;
    branch->successors = (Edges){0};
    instruction_remove(branch);
    if (carrier)
        phi_set(carrier, edge, &call->value);
    return call;
}

/* Gives `detour`, a second way from the call's block to its target, the operands of the first. */
static void copy_operands(const Edge *edge, const Edge *detour, const Instruction *call, Value *instead_of_result) {
    FOR_PHIS (phi, edge->to) {
        Value *value = phi_incoming(phi, edge);
        phi_set(phi, detour, value == &call->value ? instead_of_result : value);
    }
}

/* A block for the call's other label, with a phi of the call's argument if there is room for one. */
static Value *open_side_block(Gen *gen, Instruction *call, const char *name) {
    Edge *side = edge_add(call, block_new(gen->function, span_of(name), call->block));
    gen->at = builder_at_end(side->to);
    Instruction *phi = phi_new(side->to, NULL, gen->i32, SPAN("passed"));
    phi_set(phi, side, instruction_operand(call, 1));
    return &phi->value;
}

static void add_invoke(Gen *gen, Edge *edge) {
    gen->function->personality = &opaque_identity(gen, "personality")->value;
    Instruction *invoke = call_instead(gen, edge, OP_INVOKE, &opaque_identity(gen, "may_throw")->value);
    Value *passed = open_side_block(gen, invoke, "lpad");
    Type *pair = type_struct(&gen->module->types, (Type *[]){gen->pointer, gen->i32}, 2);
    Value *caught = &build(&gen->at, OP_LANDINGPAD, pair, NULL, 0)->value;
    if (gen_percent(gen, 40))
        passed = build_binary(&gen->at, OP_ADD, passed, build_extract(&gen->at, caught, 1));
    copy_operands(edge, block_branch_to(gen->at.block, edge->to), invoke, passed);
}

static void add_funclet(Gen *gen, Edge *edge) {
    gen->function->personality = windows_personality(gen);
    Instruction *invoke = call_instead(gen, edge, OP_INVOKE, &opaque_identity(gen, "may_throw")->value);
    Value *passed = open_side_block(gen, invoke, "catch.dispatch");
    Type *token = type_plain(&gen->module->types, TYPE_TOKEN);
    Value *none = constant_zero(gen->module, token), *null = constant_zero(gen->module, gen->pointer);
    Instruction *dispatch = build(&gen->at, OP_CATCHSWITCH, token, &none, 1);
    gen->at = builder_at_end(edge_add(dispatch, block_new(gen->function, SPAN("catch"), gen->at.block))->to);
    Value *arguments[] = {&dispatch->value, null, gen_int(gen, gen->i32, 64), null};
    Value *pad = &build(&gen->at, OP_CATCHPAD, token, arguments, COUNT_OF(arguments))->value;
    Block *resumed = block_new(gen->function, SPAN("catchret.dest"), gen->at.block);
    edge_add(build(&gen->at, OP_CATCHRET, NULL, &pad, 1), resumed);
    copy_operands(edge, block_branch_to(resumed, edge->to), invoke, passed);
}

static void add_callbr(Gen *gen, Edge *edge) {
    Value *assembly = named(&constant_new(gen->module, CONSTANT_ASM, gen->pointer)->value, "asm \"\", \"=r,0,!i\"");
    Instruction *callbr = call_instead(gen, edge, OP_CALLBR, assembly);
    Value *passed = open_side_block(gen, callbr, "indirect");
    copy_operands(edge, block_branch_to(gen->at.block, edge->to), callbr, passed);
}

static void add_indirectbr(Gen *gen, Instruction *branch) {
    Block *first = branch->successors.items[0]->to, *second = branch->successors.items[1]->to;
    gen->at = builder_before(branch);
    Value *addresses[] = {constant_block_address(first), constant_block_address(second)};
    branch->operands.items[0] = build_select(&gen->at, instruction_operand(branch, 0), addresses[0], addresses[1]);
    branch->op = OP_INDIRECTBR;
    if (gen_room_for_entries(gen, first, 1) && gen_wants(gen, FEATURE_DUPLICATE_EDGES, 50))
        edge_add(branch, first);
}

static void replace_plain_branch(Gen *gen, Edge *edge) {
    if (!gen_room_for_entries(gen, edge->to, 1) || !gen_room_for_blocks(gen, 3))
        return;
    bool has_funclets = gen_requested(gen, FEATURE_FUNCLETS); /* a function has one personality */
    if (gen_wants(gen, FEATURE_CALLBR, 8))
        add_callbr(gen, edge);
    else if (gen_wants(gen, has_funclets ? FEATURE_FUNCLETS : FEATURE_INVOKE, 12))
        (has_funclets ? add_funclet : add_invoke)(gen, edge);
}

void finish_terminators(Gen *gen) {
    FeatureSet mine = FEATURE_SET(INVOKE) | FEATURE_SET(FUNCLETS) | FEATURE_SET(CALLBR) | FEATURE_SET(INDIRECTBR);
    Edges edges = gen->requested & mine ? finish_list_edges(gen) : (Edges){0};
    for (uint32_t i = 0; i < edges.count; i++) {
        Edge *edge = edges.items[i];
        Instruction *branch = edge->from->last;
        if (branch->op != OP_BR || (edge->to->first->op != OP_PHI && gen->seen & FEATURE_SET(INDIRECTBR)))
            continue;
        if (branch->successors.count == 1 && edge->to->first->op == OP_PHI)
            replace_plain_branch(gen, edge);
        else if (branch->successors.count == 2 && gen_wants(gen, FEATURE_INDIRECTBR, 10))
            add_indirectbr(gen, branch);
    }
}
