/* Splicing: the blocks, phis and arithmetic of a function of the donor are put into the middle of a block.
 *
 * Nothing that names the donor's globals, types or metadata can come along, so the results of its loads, calls and the
 * like are replaced with values at hand. Edges are only ever left out, so what dominated a use there still does. */
#include "core/text/text.h"
#include "mutate/engine/values.h"

enum { LARGE_GRAFT = 400, SMALL_GRAFT = 40, GRAFT_ATTEMPTS = 8 };

typedef struct {
    Mutator *mutator;
    Values scope;
    Blocks sources; /* the first blocks of the donor's function, in depth-first order */
    Block **copies; /* by the donor's block id; NULL for those left out */
    Value **twins;  /* by the donor's value id; NULL until it has one */
    Block *exit;
} Graft;

/* NULL for a type that cannot come along. */
static Type *import_type(const Graft *graft, Type *type) {
    TypeTable *types = mutator_types(graft->mutator);
    const Type *scalar = type_scalar(type);
    if (!type_is_plain(type) || type->scalable)
        return NULL;
    if (type_is_int(scalar) && scalar->bits <= WIDE_BITS)
        return type_shaped_like(types, type_int(types, scalar->bits), type);
    if (scalar->kind == TYPE_FLOAT || scalar->kind == TYPE_DOUBLE)
        return type_shaped_like(types, type_plain(types, scalar->kind), type);
    return type->kind == TYPE_POINTER && mutator_is_modern(graft->mutator) ? type_plain(types, TYPE_POINTER) : NULL;
}

static Value *import_value(Graft *graft, const Value *value) {
    Type *type = import_type(graft, value->type);
    if (value->kind == CONSTANT_INT || value->kind == CONSTANT_FLOAT)
        return constant_bits(graft->mutator->module, type, as_constant(value)->bits);
    if (!value_is_local(value))
        return any_constant(graft->mutator, type);
    if (!graft->twins[value->id])
        graft->twins[value->id] = any_value(graft->mutator, graft->scope, type);
    return graft->twins[value->id];
}

static bool can_import(const Graft *graft, const Instruction *instruction) {
    Op op = instruction->op;
    OpClass class = op_table[op].class;
    bool computes = (class >= CLASS_INT_BINARY && class <= CLASS_COMPARE) ||
                    (op == OP_PHI && !phi_is_in_entry(instruction)) || op == OP_SELECT || op == OP_EXTRACTELEMENT ||
                    op == OP_INSERTELEMENT;
    if (!computes || op == OP_ADDRSPACECAST || op == OP_PTRTOADDR || instruction->opaque ||
        !import_type(graft, instruction->value.type))
        return false;
    for (uint32_t i = 0; i < instruction->operands.count; i++)
        if (!import_type(graft, instruction_operand(instruction, i)->type))
            return false;
    return class != CLASS_INT_BINARY || type_is_int(type_scalar(instruction->value.type));
}

static void import_instructions(Graft *graft, const Block *source) {
    Builder builder = builder_at_end(graft->copies[source->id]);
    FOR_INSTRUCTIONS (original, source) {
        if (!can_import(graft, original))
            continue;
        uint32_t count = original->op == OP_PHI ? 0 : original->operands.count;
        Instruction *twin = build(&builder, original->op, import_type(graft, original->value.type), NULL, count);
        twin->value.name = derived_name(graft->mutator, original->value.name, "graft");
        twin->predicate = original->predicate;
        twin->flags = op_table[twin->op].class == CLASS_INT_BINARY ? original->flags & (FLAGS_WRAP | FLAG_EXACT) : 0;
        for (uint32_t i = 0; i < count; i++)
            instruction_set_operand(twin, i, import_value(graft, instruction_operand(original, i)));
        graft->twins[original->value.id] = &twin->value;
    }
}

static void import_label(Graft *graft, Instruction *branch, const Edge *original) {
    Block *copy = graft->copies[original->to->id];
    Edge *edge = edge_add(branch, copy ? copy : graft->exit);
    if (copy && edge->count == 1)
        FOR_PHIS (phi, original->to)
            if (can_import(graft, phi))
                phi_set(as_instruction(graft->twins[phi->value.id]), edge,
                        import_value(graft, phi_incoming(phi, original)));
}

/* A switch needs all of its cases imported. One that could not be would become some constant, perhaps that of another
 * case. */
static bool can_import_branch(const Graft *graft, const Instruction *branch) {
    for (uint32_t i = 0; i < branch->operands.count; i++) {
        const Value *operand = instruction_operand(branch, i);
        if (!import_type(graft, operand->type) || (i > 0 && operand->kind != CONSTANT_INT))
            return false;
    }
    return is_plain_branch(branch);
}

static void import_terminator(Graft *graft, const Block *source) {
    const Instruction *original = source->last;
    Builder builder = builder_at_end(graft->copies[source->id]);
    bool whole = can_import_branch(graft, original);
    Instruction *branch =
        build(&builder, whole ? original->op : OP_BR, NULL, NULL, whole ? original->operands.count : 0);
    for (uint32_t i = 0; i < branch->operands.count; i++)
        instruction_set_operand(branch, i, import_value(graft, instruction_operand(original, i)));
    for (uint32_t i = 0; i < original->successors.count && (whole || i == 0); i++)
        import_label(graft, branch, original->successors.items[i]);
    if (!original->successors.count)
        edge_add(branch, graft->exit);
}

/* Blocks that only a left-out edge led to are kept, unreachable, but old LLVMs want an entry in every phi. */
static void drop_empty_phis(Graft *graft, Block *copy) {
    while (!copy->predecessors.count && copy->first->op == OP_PHI) {
        Instruction *phi = copy->first;
        instruction_remove(phi);
        function_replace_uses(copy->function, &phi->value, any_constant(graft->mutator, phi->value.type));
    }
}

/* Adds a phi at the exit of the spliced code, of the last value of `type` that each way out has computed. */
static void use_results(Graft *graft, Type *type) {
    Instruction *phi = phi_new(graft->exit, NULL, type, SPAN("grafted"));
    for (Use use = {phi, 0}; use.index < phi->operands.count; use.index++) {
        Instruction *last = use_block(use)->last;
        while (last && last->value.type != type)
            last = last->previous;
        use_set(use, last ? &last->value : any_value(graft->mutator, graft->scope, type));
    }
    feed_user(graft->mutator, phi->next, &phi->value);
}

/* A prefix of the depth-first order holds the dominators of all its blocks. */
static Blocks pick_sources(Mutator *mutator, const Function *function) {
    Blocks order = dominators_build(&mutator->scratch, function).order;
    uint32_t budget = choice_between(mutator->choice, SMALL_GRAFT / 2, mutator->roomy ? LARGE_GRAFT : SMALL_GRAFT);
    uint32_t size = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        FOR_INSTRUCTIONS (instruction, order.items[i])
            size += 1 + instruction->successors.count;
        if (size > budget)
            order.count = i;
    }
    return order;
}

/* Without a donor, the module is read again to be its own: a function cannot be copied while it is being changed. */
static const Function *pick_donor_function(Mutator *mutator) {
    Diagnostic ignored;
    Span text = mutator->donor_text.length ? mutator->donor_text : mutator->module->source;
    if (!mutator->donor && (!text.length || !(mutator->donor = text_read(mutator->module->arena, text, &ignored))))
        mutator->donor = module_new(mutator->module->arena);
    for (uint32_t i = 0; i < GRAFT_ATTEMPTS && mutator->donor->functions.count; i++) {
        const Function *function = CHOICE_IN(mutator->choice, mutator->donor->functions);
        if (function->first && verify_function(function, &(Fault){0}))
            return function;
    }
    return NULL;
}

bool mutate_splice(Mutator *mutator) {
    const Function *donor = pick_donor_function(mutator);
    Instruction *cut = donor ? pick_cut(mutator, NULL) : NULL;
    if (!cut)
        return false;
    Graft graft = {.mutator = mutator, .scope = scope_before(mutator, cut), .sources = pick_sources(mutator, donor)};
    if (!graft.sources.count)
        return false;
    graft.copies = ARENA_ARRAY(&mutator->scratch, Block *, donor->block_count);
    graft.twins = ARENA_ARRAY(&mutator->scratch, Value *, donor->value_count);
    graft.exit = cut_before(mutator, cut, "grafted");
    Edge *entering = graft.exit->predecessors.items[0];
    for (uint32_t i = 0; i < graft.sources.count; i++) {
        const Block *source = graft.sources.items[i];
        Span name = derived_name(mutator, source->name, "graft");
        graft.copies[source->id] = block_new(mutator->function, name, graft.exit->previous);
        import_instructions(&graft, source);
    }
    edge_move(entering, graft.copies[donor->first->id]);
    for (uint32_t i = 0; i < graft.sources.count; i++)
        import_terminator(&graft, graft.sources.items[i]);
    for (uint32_t i = 0; i < graft.sources.count; i++)
        drop_empty_phis(&graft, graft.copies[graft.sources.items[i]->id]);
    Value *model = scope_pick(mutator, graft.scope, type_is_int);
    if (graft.exit->predecessors.count)
        use_results(&graft, model ? model->type : mutator_i32(mutator));
    return true;
}
