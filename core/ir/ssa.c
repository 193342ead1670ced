/* SSA repair, one value at a time. Walk back from the uses that the definition no longer dominates to find where the
 * value is live, plan a phi in each such block, drop the phis that merge only one value, and build the rest. Dominance
 * frontiers would place fewer phis in irreducible graphs, but can be quadratic in size even where the value is hardly
 * live. */
#include "core/ir/ssa.h"

#include "core/ir/constant.h"
#include "core/ir/dominators.h"

/* The definition that reaches a point: the original, none, or a planned phi. FIRST_PHI + i is the phi of live[i]. */
typedef uint32_t Definition;
enum { SOURCE_DEFINITION, SOURCE_NOTHING, FIRST_PHI, SIMPLIFYING_ROUNDS = 4 };

typedef struct {
    Block *block;
    Definition same_as; /* itself, unless the phi was dropped as trivial */
    Instruction *phi;
    bool *wanted; /* in a crossing, the slots along which the value is needed */
} Live;

typedef struct {
    Arena scratch;
    RepairOptions options;
    Dominators tree;
    Definition *source_at; /* the start of each block, by id; 0 where the value is not live */
    Instruction *definition;
    Value *nothing;
    VECTOR(Live) live;
    Edges pending;
} Repair;

bool ssa_can_merge(const Value *value) {
    const Type *type = value->type;
    const Instruction *instruction = as_instruction(value);
    if (type->kind == TYPE_VOID || (type->kind >= TYPE_FUNCTION && type->kind <= TYPE_METADATA))
        return false;
    if (type->kind == TYPE_OTHER && (span_is(type->name, "?") || span_is(type->name, "x86_amx")))
        return false;
    return !instruction || (instruction->op != OP_ALLOCA && instruction->op != OP_CALLBR);
}

static bool may_lose_dominance(const Value *operand, Use use) {
    const Instruction *definition = as_instruction(operand);
    if (!definition || use.user->op == OP_DEBUG_RECORD)
        return false;
    const Block *home = definition->block;
    return home != use_block(use) && (home != home->function->first || definition == home->last);
}

bool ssa_can_repair(const Function *function) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (user, block)
            for (uint32_t i = 0; i < user->operands.count; i++) {
                const Value *operand = instruction_operand(user, i);
                if (may_lose_dominance(operand, (Use){user, i}) && !ssa_can_merge(operand))
                    return false;
            }
    return true;
}

static Edge *const *crossing_exits(const Repair *repair, const Block *block) {
    return repair->options.crossings ? repair->options.crossings[block->id].exits : NULL;
}

/* Finds the definition that reaches the end of the edge. False if that depends on what reaches the start of its source
 * block. */
static bool edge_is_settled(const Repair *repair, const Edge *edge, Definition *source) {
    const Instruction *definition = repair->definition;
    bool is_invoke = definition->op == OP_INVOKE;
    *source = SOURCE_NOTHING;
    if (!dominators_reach(&repair->tree, edge->from))
        return true;
    if (edge->from == definition->block && is_invoke && edge != definition->successors.items[0])
        return true;
    *source = SOURCE_DEFINITION;
    return edge->from == definition->block ||
           (!is_invoke && block_dominates(&repair->tree, definition->block, edge->from));
}

static Live *make_live(Repair *repair, Block *block) {
    if (!repair->source_at[block->id]) {
        Live live = {block, .same_as = FIRST_PHI + repair->live.count};
        repair->source_at[block->id] = live.same_as;
        if (crossing_exits(repair, block))
            live.wanted = ARENA_ARRAY(&repair->scratch, bool, block->predecessors.count);
        for (uint32_t i = 0; !live.wanted && i < block->predecessors.count; i++)
            VECTOR_PUSH(&repair->scratch, repair->pending, block->predecessors.items[i]);
        VECTOR_PUSH(&repair->scratch, repair->live, live);
    }
    return &repair->live.items[repair->source_at[block->id] - FIRST_PHI];
}

static void spread_liveness(Repair *repair) {
    while (repair->pending.count) {
        const Edge *edge = VECTOR_POP(repair->pending);
        Definition source;
        if (edge_is_settled(repair, edge, &source))
            continue;
        bool *wanted = make_live(repair, edge->from)->wanted;
        for (uint32_t i = 0; wanted && i < edge->from->predecessors.count; i++)
            if (crossing_exits(repair, edge->from)[i] == edge && !wanted[i]) {
                wanted[i] = true;
                VECTOR_PUSH(&repair->scratch, repair->pending, edge->from->predecessors.items[i]);
            }
    }
}

static Definition resolve(Repair *repair, Definition source) {
    Live *live = repair->live.items;
    Definition root = source;
    while (root >= FIRST_PHI && live[root - FIRST_PHI].same_as != root)
        root = live[root - FIRST_PHI].same_as;
    while (source != root) {
        Definition next = live[source - FIRST_PHI].same_as;
        live[source - FIRST_PHI].same_as = root;
        source = next;
    }
    return root;
}

static Definition source_along(Repair *repair, const Edge *edge) {
    Definition source;
    return edge_is_settled(repair, edge, &source) ? source : resolve(repair, repair->source_at[edge->from->id]);
}

static Definition entry_source(Repair *repair, const Live *live, uint32_t slot) {
    if (live->wanted && !live->wanted[slot])
        return SOURCE_NOTHING;
    return source_along(repair, live->block->predecessors.items[slot]);
}

static bool strike_if_trivial(Repair *repair, uint32_t index) {
    Live *live = &repair->live.items[index];
    Definition self = FIRST_PHI + index, only = self;
    if (live->same_as != self)
        return false;
    for (uint32_t slot = 0; slot < live->block->predecessors.count; slot++) {
        Definition source = entry_source(repair, live, slot);
        if (source != self && only != self && source != only)
            return false;
        if (source != self)
            only = source;
    }
    live->same_as = only == self ? SOURCE_NOTHING : only;
    return true;
}

/* Drops the phis that merge only one value. The rounds are bounded, since a trivial phi that remains is redundant but
 * not wrong. */
static void strike_trivial_phis(Repair *repair) {
    bool changed = true;
    for (int round = 0; changed && round < SIMPLIFYING_ROUNDS; round++) {
        changed = false;
        for (uint32_t i = repair->live.count; i-- > 0;)
            changed |= strike_if_trivial(repair, i);
    }
}

static Value *value_of(const Repair *repair, Definition source) {
    if (source >= FIRST_PHI)
        return &repair->live.items[source - FIRST_PHI].phi->value;
    return source == SOURCE_DEFINITION ? &repair->definition->value : repair->nothing;
}

static void build_phis(Repair *repair) {
    const Value *value = &repair->definition->value;
    Arena *arena = repair->definition->block->function->module->arena;
    Span name = value->name;
    if (!span_find(name, repair->options.suffix))
        name = arena_concat(arena, name, span_of(repair->options.suffix));
    for (uint32_t i = 0; i < repair->live.count; i++) {
        Live *live = &repair->live.items[i];
        if (live->same_as == FIRST_PHI + i)
            live->phi = phi_new(live->block, live->block->first, value->type, name);
    }
    for (uint32_t i = 0; i < repair->live.count; i++) {
        const Live *live = &repair->live.items[i];
        for (uint32_t slot = 0; live->phi && slot < live->block->predecessors.count; slot++)
            instruction_set_operand(live->phi, slot, value_of(repair, entry_source(repair, live, slot)));
    }
}

static Edge *use_edge(Use use) {
    return use.user->op == OP_PHI ? use.user->block->predecessors.items[use.index] : NULL;
}

static void repair_uses(Repair *repair, const Use *uses, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (use_edge(uses[i]))
            VECTOR_PUSH(&repair->scratch, repair->pending, use_edge(uses[i]));
        else
            make_live(repair, uses[i].user->block);
    }
    spread_liveness(repair);
    strike_trivial_phis(repair);
    build_phis(repair);
    for (uint32_t i = 0; i < count; i++) {
        const Edge *edge = use_edge(uses[i]);
        Definition source =
            edge ? source_along(repair, edge) : resolve(repair, repair->source_at[uses[i].user->block->id]);
        instruction_set_operand(uses[i].user, uses[i].index, value_of(repair, source));
    }
    while (repair->live.count)
        repair->source_at[VECTOR_POP(repair->live).block->id] = 0;
}

void ssa_repair_with(Function *function, RepairOptions options) {
    Module *module = function->module;
    Repair repair = {.options = options};
    repair.tree = dominators_build(&repair.scratch, function);
    repair.source_at = ARENA_ARRAY(&repair.scratch, Definition, function->block_count);
    Uses uses = uses_build(&repair.scratch, function);
    VECTOR(Use) broken = {0};
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (definition, block) {
            Value *value = &definition->value;
            UseList list = uses_of(&uses, value);
            broken.count = 0;
            for (const Use *use = list.items; use && use < list.items + list.count; use++) {
                if (value_dominates_use(&repair.tree, value, *use))
                    continue;
                if (use->user->op == OP_DEBUG_RECORD)
                    instruction_set_operand(use->user, use->index, constant_undef(module, value->type));
                else
                    VECTOR_PUSH(&repair.scratch, broken, *use);
            }
            if (!broken.count)
                continue;
            repair.definition = definition;
            repair.nothing = (options.zero_for_undef ? constant_zero : constant_undef)(module, value->type);
            repair_uses(&repair, broken.items, broken.count);
        }
    arena_free(&repair.scratch);
}

void ssa_repair(Function *function, const char *suffix) {
    ssa_repair_with(function, (RepairOptions){.suffix = suffix});
}
