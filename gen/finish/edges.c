/* The features that are added on edges: empty blocks, duplicate edges, unreachable code and single-entry phis. */
#include "gen/code/code.h"
#include "gen/finish/finish.h"

Edges finish_list_edges(Gen *gen) {
    Edges edges = {0};
    FOR_BLOCKS (block, gen->function)
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            VECTOR_PUSH(gen->arena, edges, block->predecessors.items[i]);
    choice_shuffle(&gen->choice, edges.items, edges.count, sizeof *edges.items);
    return edges;
}

static bool has_phis(const Block *block) { return block->first->op == OP_PHI; }

/* `br c, X, X` for a plain branch, and for a conditional one a switch whose cases share their targets. */
static void duplicate_branch(Gen *gen, Instruction *branch, Edge *edge) {
    gen->at = builder_before(branch);
    if (branch->successors.count == 1 && gen_percent(gen, 50)) {
        VECTOR_PUSH(gen->arena, branch->operands, build_compare_int(&gen->at, ICMP_SLT, gen->entropy, 0));
        edge_add(branch, edge->to);
        return;
    }
    Value *selector = build_binary_int(&gen->at, OP_AND, gen->entropy, 1);
    uint32_t taken = 0; /* the value of the case that repeats `edge` */
    if (branch->successors.count == 2) {
        Value *zero = gen_int(gen, gen->i32, 0), *other = gen_int(gen, gen->i32, 2);
        bool when = branch->successors.items[0] == edge;
        selector =
            build_select(&gen->at, instruction_operand(branch, 0), when ? selector : other, when ? other : selector);
        Edge *otherwise = branch->successors.items[when];
        branch->successors.items[0] = otherwise;
        branch->successors.items[1] = edge;
        branch->operands.items[0] = selector;
        VECTOR_PUSH(gen->arena, branch->operands, zero);
        taken = 1;
    } else {
        VECTOR_PUSH(gen->arena, branch->operands, selector);
    }
    branch->op = OP_SWITCH;
    edge_add_case(branch, gen_int(gen, gen->i32, taken), edge->to);
}

static void duplicate(Gen *gen, Edge *edge) {
    Instruction *branch = edge->from->last;
    if (branch->op != OP_BR || !gen_room_for_entries(gen, edge->to, 1))
        return;
    if (branch->successors.count == 2 && branch->successors.items[0] == branch->successors.items[1])
        return;
    if (has_phis(edge->to) && gen_wants(gen, FEATURE_DUPLICATE_EDGES, 15))
        duplicate_branch(gen, branch, edge);
}

/* A value for unreachable code, the only place where one may be used before it is defined, or by its own definition. */
static Value *dead_value(Gen *gen, Type *type) {
    Value *constant = code_constant(gen, type);
    if (!type_is_int(type_scalar(type)) || gen_percent(gen, 40))
        return constant;
    Value *first = build_binary(&gen->at, OP_ADD, constant, constant);
    Value *second = gen_percent(gen, 50) ? build_binary(&gen->at, OP_XOR, first, constant) : first;
    instruction_set_operand(as_instruction(first), 0, second);
    return second;
}

static void add_dead_predecessor(Gen *gen, Block *join) {
    Block *dead = block_new(gen->function, SPAN("dead"), join->previous);
    gen->at = builder_at_end(dead);
    Instruction *branch = build(&gen->at, OP_BR, NULL, NULL, 0);
    Edge *edge = edge_add(branch, join);
    gen->at = builder_before(branch);
    if (gen_percent(gen, 50)) {
        Edge *around = edge_add(branch, dead);
        Instruction *spin = phi_new(dead, NULL, gen->i32, SPAN("spin"));
        phi_set(spin, around, gen_percent(gen, 70) ? code_nudge(gen, &spin->value) : gen->entropy);
        VECTOR_PUSH(gen->arena, branch->operands, build_compare_int(&gen->at, ICMP_EQ, &spin->value, 0));
    }
    FOR_PHIS (phi, join) {
        Value *sibling = instruction_operand(phi, gen_below(gen, edge->slot));
        phi_set(phi, edge, gen_percent(gen, 30) ? sibling : dead_value(gen, phi->value.type));
    }
}

static bool may_have_phi(const Gen *gen, const Instruction *definition) {
    if (definition->value.type == gen->pointer)
        return definition->op != OP_ALLOCA && gen_has(gen, FEATURE_POINTERS);
    return definition->value.type != gen->i1 || gen_has(gen, FEATURE_BOOLS);
}

/* Routes the first local that the block uses from outside through a phi of one entry. */
static void add_single_entry_phi(Gen *gen, Edge *edge) {
    FOR_INSTRUCTIONS (user, edge->to)
        for (uint32_t i = 0; user->op != OP_PHI && i < user->operands.count; i++) {
            Value *value = instruction_operand(user, i);
            const Instruction *definition = as_instruction(value);
            if (!definition || definition->block == edge->to || !may_have_phi(gen, definition))
                continue;
            if (gen_wants(gen, FEATURE_LCSSA, 25)) {
                Instruction *phi = phi_new(edge->to, NULL, value->type, SPAN("single"));
                phi_set(phi, edge, value);
                instruction_set_operand(user, i, &phi->value);
            }
            return;
        }
}

static void decorate(Gen *gen, Edge *edge) {
    Block *to = edge->to;
    if (gen_requested(gen, FEATURE_DUPLICATE_EDGES))
        duplicate(gen, edge);
    if (gen_requested(gen, FEATURE_LCSSA) && to->predecessors.count == 1 && gen_room_for_phis(gen, to, 1))
        add_single_entry_phi(gen, edge);
    if (!has_phis(to) || !gen_room_for_blocks(gen, 1))
        return;
    if (gen_requested(gen, FEATURE_UNREACHABLE) && edge->slot == 0 && gen_room_for_entries(gen, to, 1) &&
        gen_wants(gen, FEATURE_UNREACHABLE, 15))
        add_dead_predecessor(gen, to);
    else if (edge->count == 1 && gen_wants(gen, FEATURE_EMPTY_BLOCKS, 20))
        edge_split(edge, SPAN("forward"));
}

void finish_edges(Gen *gen) {
    FeatureSet mine =
        FEATURE_SET(DUPLICATE_EDGES) | FEATURE_SET(LCSSA) | FEATURE_SET(UNREACHABLE) | FEATURE_SET(EMPTY_BLOCKS);
    Edges edges = gen->requested & mine ? finish_list_edges(gen) : (Edges){0};
    for (uint32_t i = 0; i < edges.count; i++)
        decorate(gen, edges.items[i]);
}

void finish_without_critical_edges(Gen *gen) {
    Edges edges = finish_list_edges(gen);
    for (uint32_t i = 0; i < edges.count; i++) {
        Edge *edge = edges.items[i];
        bool is_critical = block_successors(edge->from).count > edge->count && edge->to->predecessors.count > 1;
        if (is_critical && edge_can_split(edge) && (edge->count == 1 || gen->most_fan_in == UINT32_MAX))
            edge_split(edge, SPAN("crit_edge"));
    }
}

static Instruction *draw_cut(Gen *gen, const Block *block) {
    Instruction *cut = block->last;
    while (cut->previous && cut->previous->op != OP_PHI && cut->previous->op != OP_ALLOCA &&
           op_table[cut->previous->op].class != CLASS_PAD && gen_percent(gen, 65))
        cut = cut->previous;
    return cut;
}

bool finish_block_count(Gen *gen, uint32_t count) {
    Blocks blocks = {0};
    uint32_t present = 0;
    FOR_BLOCKS (block, gen->function) {
        present++;
        if (block != gen->function->first && !block_is_pad(block))
            VECTOR_PUSH(gen->arena, blocks, block);
    }
    for (; present < count; present++) {
        Block *block = blocks.count ? CHOICE_IN(&gen->choice, blocks) : NULL;
        block_split(block ? draw_cut(gen, block) : gen->function->first->last, SPAN("fragment"));
    }
    return present == count;
}
