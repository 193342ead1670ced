/* Preserving mutations that copy a region: a loop, to peel it, or one block.
 *
 * The region's first block dominates the rest. Some edges into it are moved to the copy, and edges of the copy that
 * would go back to its own first block go to the original's. Each value then has two definitions. They can meet only in
 * a block outside the region whose immediate dominator was inside it. Such a block is called a gate, and gets the phis
 * that merge them. */
#include "core/ir/ssa.h"
#include "mutate/engine/limits.h"
#include "mutate/engine/values.h"

enum { LARGE_REGION = 240, SMALL_REGION = 24, REGION_ATTEMPTS = 4 };

typedef struct {
    Instruction *phi;
    Value *original;
} ExitPhi;

typedef struct {
    Mutator *mutator;
    Blocks blocks;
    bool *inside;   /* by block id, for the blocks older than the copy */
    Block **copies; /* likewise */
    Block **gates;  /* likewise: the nearest dominator that is a gate */
    Value **twins;  /* by value id, for the values older than the copy */
    uint32_t block_count, value_count;
    Map merged; /* the phi for a value and a gate */
    VECTOR(ExitPhi) merges;
} Region;

static Region region_start(Mutator *mutator, Block *first) {
    const Function *function = mutator->function;
    Region region = {.mutator = mutator, .block_count = function->block_count, .value_count = function->value_count};
    region.inside = ARENA_ARRAY(&mutator->scratch, bool, region.block_count);
    region.inside[first->id] = true;
    VECTOR_PUSH(&mutator->scratch, region.blocks, first);
    return region;
}

/* A noalias scope cannot be copied, since the accesses of both copies would claim not to alias each other. Nor can
 * assembly, which may define labels. */
static bool can_copy(const Instruction *instruction) {
    const Value *value = &instruction->value;
    if (instruction->op == OP_INDIRECTBR || instruction_intrinsic(instruction) == INTRINSIC_NOALIAS_SCOPE_DECL ||
        (instruction_is_call(instruction) && instruction_operand(instruction, 0)->kind >= CONSTANT_ASM))
        return false;
    return value->type->kind == TYPE_VOID || (type_is_plain(value->type) && ssa_can_merge(value));
}

static bool region_can_be_copied(const Region *region) {
    uint32_t size = 0, most = region->mutator->roomy ? LARGE_REGION : SMALL_REGION;
    for (uint32_t i = 0; i < region->blocks.count; i++) {
        if (region->blocks.items[i]->address_taken)
            return false;
        FOR_INSTRUCTIONS (instruction, region->blocks.items[i])
            if ((size += 1 + instruction->operands.count / 8) > most || !can_copy(instruction))
                return false;
    }
    return true;
}

static void copy_blocks(Region *region, const char *suffix) {
    Mutator *mutator = region->mutator;
    Block *after = region->blocks.items[0]->previous;
    for (uint32_t i = 0; i < region->blocks.count; i++) {
        Block *block = region->blocks.items[i];
        after = region->copies[block->id] =
            block_new(mutator->function, derived_name(mutator, block->name, suffix), after);
        FOR_INSTRUCTIONS (original, block) {
            Instruction *twin = instruction_clone(mutator->function, original);
            if (twin->op == OP_PHI)
                twin->operands.count = 0;
            if (twin->value.type->kind != TYPE_VOID)
                twin->value.name = derived_name(mutator, original->value.name, suffix);
            instruction_insert(twin, after, NULL);
            region->twins[original->value.id] = &twin->value;
        }
    }
}

/* Gives each phi of edge->to, along `edge`, the operand that the matching phi of `model` has in slot `like`. edge->to
 * is `model` or a copy of it. */
static void copy_entries(const Edge *edge, const Block *model, uint32_t like) {
    const Instruction *original = model->first;
    FOR_PHIS (phi, edge->to) {
        phi_set(phi, edge, instruction_operand(original, like));
        original = original->next;
    }
}

static void copy_edges(Region *region, Edges moved) {
    Block *first = region->blocks.items[0];
    for (uint32_t i = 0; i < region->blocks.count; i++) {
        const Block *block = region->blocks.items[i];
        Edges edges = block_successors(block);
        for (uint32_t j = 0; j < edges.count; j++) {
            Block *to = edges.items[j]->to;
            Block *target = region->inside[to->id] && to != first ? region->copies[to->id] : to;
            Edge *edge = edge_add(region->copies[block->id]->last, target);
            if (edge->count == 1)
                copy_entries(edge, to, edges.items[j]->slot);
        }
    }
    for (uint32_t i = 0; i < moved.count; i++) {
        Values entries = {0};
        FOR_PHIS (phi, first)
            VECTOR_PUSH(&region->mutator->scratch, entries, phi_incoming(phi, moved.items[i]));
        edge_move(moved.items[i], region->copies[first->id]);
        Instruction *phi = region->copies[first->id]->first;
        for (uint32_t j = 0; j < entries.count; j++, phi = phi->next)
            phi_set(phi, moved.items[i], entries.items[j]);
    }
}

static void find_gates(Region *region) {
    const Dominators *tree = mutator_tree(region->mutator);
    for (uint32_t i = 1; i < tree->order.count; i++) {
        Block *block = tree->order.items[i];
        const Block *parent = tree->nodes[block->id].parent;
        if (!region->inside[block->id])
            region->gates[block->id] = region->inside[parent->id] ? block : region->gates[parent->id];
    }
}

/* The value to use in block `where` in place of one that the region defines: itself, its copy, or a phi of the two. */
static Value *value_in(Region *region, Value *value, const Block *where) {
    Mutator *mutator = region->mutator;
    if (where->id >= region->block_count)
        return region->twins[value->id];
    Block *gate = region->gates[where->id];
    if (!gate || !block_dominates(mutator_tree(mutator), as_instruction(value)->block, gate))
        return value;
    const uint32_t key[] = {value->id, gate->id};
    Instruction *phi = map_get(&region->merged, (Span){(const char *)key, sizeof key});
    if (!phi) {
        phi = phi_new(gate, gate->first, value->type, derived_name(mutator, value->name, "merge"));
        Span kept = arena_copy(&mutator->scratch, (Span){(const char *)key, sizeof key});
        *map_slot(&mutator->scratch, &region->merged, kept) = phi;
        VECTOR_PUSH(&mutator->scratch, region->merges, (ExitPhi){phi, value});
    }
    return &phi->value;
}

static bool has_twin(const Region *region, const Value *value) {
    return as_instruction(value) && value->id < region->value_count && region->twins[value->id];
}

/* A debug record outside the region keeps the original value: a phi made for its sake would let debug information
 * change the code. */
static void rewrite_uses(Region *region) {
    FOR_BLOCKS (block, region->mutator->function)
        FOR_INSTRUCTIONS (user, block)
            for (Use use = {user, 0}; use.index < user->operands.count; use.index++)
                if (has_twin(region, use_value(use)) &&
                    (block->id >= region->block_count || !instruction_is_debug(user)))
                    use_set(use, value_in(region, use_value(use), use_block(use)));
    for (uint32_t i = 0; i < region->merges.count; i++) {
        ExitPhi merge = region->merges.items[i];
        for (Use use = {merge.phi, 0}; use.index < merge.phi->operands.count; use.index++)
            use_set(use, value_in(region, merge.original, use_block(use)));
    }
}

static void copy_region(Region *region, Edges moved, const char *suffix) {
    Arena *scratch = &region->mutator->scratch;
    region->copies = ARENA_ARRAY(scratch, Block *, region->block_count);
    region->gates = ARENA_ARRAY(scratch, Block *, region->block_count);
    region->twins = ARENA_ARRAY(scratch, Value *, region->value_count);
    find_gates(region);
    copy_blocks(region, suffix);
    copy_edges(region, moved);
    rewrite_uses(region);
}

static bool is_back_edge(Mutator *mutator, const Edge *edge) {
    const Dominators *tree = mutator_tree(mutator);
    return dominators_reach(tree, edge->from) && block_dominates(tree, edge->to, edge->from);
}

static bool can_move_edges_into(Mutator *mutator, Block *block) {
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        if (!edge_can_split(block->predecessors.items[i]))
            return false;
    return can_branch_to(mutator, block);
}

static bool is_loop_to_peel(Mutator *mutator, Block *block) {
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        if (is_back_edge(mutator, block->predecessors.items[i]))
            return can_move_edges_into(mutator, block);
    return false;
}

/* Walks back from the latches to the header. Returns the edges by which the loop is entered. */
static Edges gather_loop(Region *region) {
    Mutator *mutator = region->mutator;
    Edges entering = {0};
    for (uint32_t i = 0; i < region->blocks.count; i++) {
        Edges edges = region->blocks.items[i]->predecessors;
        for (uint32_t j = 0; j < edges.count; j++) {
            Block *from = edges.items[j]->from;
            if (region->inside[from->id] || !dominators_reach(mutator_tree(mutator), from))
                continue;
            if (i == 0 && !is_back_edge(mutator, edges.items[j])) {
                VECTOR_PUSH(&mutator->scratch, entering, edges.items[j]);
            } else {
                region->inside[from->id] = true;
                VECTOR_PUSH(&mutator->scratch, region->blocks, from);
            }
        }
    }
    return entering;
}

bool mutate_peel(Mutator *mutator) {
    Block *header;
    for (uint32_t i = 0; i < REGION_ATTEMPTS && (header = pick_block(mutator, is_loop_to_peel)); i++) {
        Region region = region_start(mutator, header);
        Edges entering = gather_loop(&region);
        if (region_can_be_copied(&region)) {
            copy_region(&region, entering, "peel");
            return true;
        }
    }
    return false;
}

static bool is_join_to_copy(Mutator *mutator, Block *block) {
    return block->predecessors.count > 1 && !edge_find(block, block) && can_move_edges_into(mutator, block);
}

bool mutate_duplicate_block(Mutator *mutator) {
    Block *join;
    for (uint32_t i = 0; i < REGION_ATTEMPTS && (join = pick_block(mutator, is_join_to_copy)); i++) {
        Region region = region_start(mutator, join);
        if (!region_can_be_copied(&region))
            continue;
        Edges moved = join->predecessors;
        size_t size = moved.count * sizeof *moved.items;
        moved.items = arena_grow(&mutator->scratch, moved.items, size, size);
        choice_shuffle(mutator->choice, moved.items, moved.count, sizeof *moved.items);
        moved.count = choice_between(mutator->choice, 1, moved.count - 1);
        copy_region(&region, moved, "copy");
        return true;
    }
    return false;
}
