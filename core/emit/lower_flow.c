/* A function's blocks, phis and terminators. */
#include "core/emit/lowering.h"

#include "core/ir/uses.h"

#include <assert.h>

enum { SMALL_TABLE = 1024, ENTRIES_PER_CASE = 16 };

typedef struct {
    Lowering *lowering;
    Blocks order;   /* the blocks that can run, each after its dominators */
    Block **blocks; /* what they become, by id */
    Edge ***edges;  /* what the edges become, by their target's id and their slot; NULL for one that is never taken */
} Flow;

/* How many of the block's successors can be taken. An invoke never unwinds, and a callbr's empty assembly never
 * jumps. */
static uint32_t live_successors(const Block *block) {
    return block->last && instruction_is_call(block->last) && block->last->successors.count
               ? 1
               : block_successors(block).count;
}

static void make_blocks(Flow *flow, const Function *source, Function *function) {
    Arena *arena = flow->lowering->arena;
    flow->blocks = ARENA_ARRAY(arena, Block *, source->block_count);
    flow->edges = ARENA_ARRAY(arena, Edge **, source->block_count);
    flow->edges[source->first->id] = ARENA_ARRAY(arena, Edge *, source->first->predecessors.count + 1);
    VECTOR_PUSH(arena, flow->order, source->first);
    for (uint32_t done = 0; done < flow->order.count; done++) {
        const Block *block = flow->order.items[done];
        for (uint32_t i = 0; i < live_successors(block); i++) {
            Block *to = block->last->successors.items[i]->to;
            if (flow->edges[to->id])
                continue;
            flow->edges[to->id] = ARENA_ARRAY(arena, Edge *, to->predecessors.count);
            VECTOR_PUSH(arena, flow->order, to);
        }
    }
    FOR_BLOCKS (block, source)
        if (flow->edges[block->id])
            flow->blocks[block->id] = block_new(function, block->name, NULL);
}

static void add_label(Flow *flow, Instruction *terminator, const Edge *edge) {
    flow->edges[edge->to->id][edge->slot] = edge_add(terminator, flow->blocks[edge->to->id]);
}

static Instruction *build_terminator(Flow *flow, Op op, Value *operand) {
    return build(&flow->lowering->builder, op, NULL, &operand, operand != NULL);
}

/* Lowers ret, and also unreachable, which a defined program never runs. */
static void lower_return(Lowering *lowering, const Instruction *end) {
    const Type *type = end->block->function->signature->element;
    uint32_t count = lower_leaf_count(lowering, type);
    Value **leaves = end->op == OP_RET && count ? lower_operand(lowering, end, 0) : NULL;
    for (uint32_t i = 1; leaves && i < count; i++)
        lower_put_result(lowering, type, i, leaves[i]);
    lower_restore_stack(lowering);
    Value *first = leaves ? leaves[0] : count ? lower_constant(lowering, lower_leaf_type(lowering, type, 0), 0) : NULL;
    build_return(&lowering->builder, first);
}

static bool is_sparse(const Instruction *dispatch) {
    Wide least = ~(Wide)0, most = 0;
    for (uint32_t i = 1; i < dispatch->operands.count; i++) {
        Wide key = as_constant(instruction_operand(dispatch, i))->bits;
        least = key < least ? key : least;
        most = key > most ? key : most;
    }
    return most - least > SMALL_TABLE + (Wide)ENTRIES_PER_CASE * dispatch->operands.count;
}

/* The index of the case that matches, found by compares. It replaces a selector that is too wide or too sparse for a
 * switch. */
static Value *case_number(Lowering *lowering, const Instruction *dispatch, Value *selector, uint32_t bits) {
    Value *number = lower_number(lowering, 32, 0);
    for (uint32_t i = 1; i < dispatch->operands.count; i++) {
        Value *matches = lower_compare(lowering, ICMP_EQ, bits, selector, lower_operand(lowering, dispatch, i)[0]);
        number = build_select(&lowering->builder, matches, lower_number(lowering, 32, i), number);
    }
    return number;
}

static void lower_switch(Flow *flow, const Instruction *source) {
    Lowering *lowering = flow->lowering;
    uint32_t bits = instruction_operand(source, 0)->type->bits;
    Value *selector = lower_operand(lowering, source, 0)[0];
    bool renumbers =
        bits > (lowering->options.narrow_switches ? 32 : 64) || (lowering->options.dense_switches && is_sparse(source));
    selector = renumbers ? case_number(lowering, source, selector, bits)
                         : lower_resize(lowering, selector, bits, lower_power_of_two(bits), false);
    Instruction *dispatch = build_terminator(flow, OP_SWITCH, selector);
    add_label(flow, dispatch, source->successors.items[0]);
    for (uint32_t i = 1; i < source->successors.count; i++) {
        Wide key = renumbers ? i : as_constant(instruction_operand(source, i))->bits;
        VECTOR_PUSH(lowering->arena, dispatch->operands, constant_bits(lowering->module, selector->type, key));
        add_label(flow, dispatch, source->successors.items[i]);
    }
}

/* Makes a switch on block numbers. The first label is its default, and each other target has one case. */
static void lower_indirect_branch(Flow *flow, const Instruction *source) {
    Lowering *lowering = flow->lowering;
    Value *selector = lower_code_number(lowering, lower_operand(lowering, source, 0)[0]);
    Instruction *dispatch = build_terminator(flow, OP_SWITCH, selector);
    for (uint32_t i = 0; i < source->successors.count; i++) {
        const Edge *edge = source->successors.items[i];
        if (flow->edges[edge->to->id][edge->slot])
            continue;
        if (i)
            VECTOR_PUSH(lowering->arena, dispatch->operands, lower_number(lowering, 32, lower_block_number(edge->to)));
        add_label(flow, dispatch, edge);
    }
    if (dispatch->successors.count == 1) {
        dispatch->op = OP_BR;
        dispatch->operands.count = 0;
    }
}

static void lower_terminator(Flow *flow, const Instruction *end) {
    uint32_t count = live_successors(end->block);
    if (count == 0) {
        lower_return(flow->lowering, end);
    } else if (count > 1 && end->op == OP_SWITCH) {
        lower_switch(flow, end);
    } else if (count > 1 && end->op == OP_INDIRECTBR) {
        lower_indirect_branch(flow, end);
    } else {
        assert(count == 1 || end->op == OP_BR);
        Instruction *branch =
            build_terminator(flow, OP_BR, count > 1 ? lower_operand(flow->lowering, end, 0)[0] : NULL);
        for (uint32_t i = 0; i < count; i++)
            add_label(flow, branch, end->successors.items[i]);
    }
}

/* Makes a phi for each leaf. connect_phi sets their entries once every block has its edges. */
static Value **lower_phi(Lowering *lowering, const Instruction *phi) {
    Value **leaves = lower_new_leaves(lowering, phi->value.type);
    uint32_t count = lower_leaf_count(lowering, phi->value.type);
    lowering->leaves_left -= count > 1 ? (int64_t)count * phi->operands.count : 0;
    for (uint32_t i = 0; i < count && lowering->leaves_left >= 0; i++) {
        Type *type = lower_type(lowering, lower_leaf_type(lowering, phi->value.type, i));
        leaves[i] = &build(&lowering->builder, OP_PHI, type, NULL, lowering->builder.block->predecessors.count)->value;
    }
    if (lowering->leaves_left < 0)
        lowering->objection = LOWER_TOO_LARGE;
    return leaves;
}

static void define(Lowering *lowering, const Value *value, Value **leaves) {
    lowering->leaves[value->id] = leaves;
    for (uint32_t i = 0; !lowering->objection && i < lower_leaf_count(lowering, value->type); i++)
        if (value_is_local(leaves[i]) && !leaves[i]->name.length)
            leaves[i]->name = value->name;
}

static void define_vector(Lowering *lowering, const Value *value, Value *vector) {
    lowering->vectors[value->id] = vector;
    vector->name = value->name;
    define(lowering, value, lower_vector_lanes(lowering, value->type, vector));
}

/* A phi goes before the lanes of the vector phis that precede it. */
static void define_phi(Lowering *lowering, const Instruction *phi, Instruction **last_phi) {
    Builder *builder = &lowering->builder;
    Type *vector = lower_vector_type(lowering, phi->value.type);
    Instruction *behind = builder->before = *last_phi ? (*last_phi)->next : builder->block->first;
    Value *whole = vector ? &build(builder, OP_PHI, vector, NULL, builder->block->predecessors.count)->value : NULL;
    if (!whole)
        define(lowering, &phi->value, lower_phi(lowering, phi));
    *last_phi = behind ? behind->previous : builder->block->last;
    builder->before = NULL;
    if (whole)
        define_vector(lowering, &phi->value, whole);
}

static void define_result(Lowering *lowering, const Instruction *instruction) {
    Value *vector = lower_vector_operation(lowering, instruction);
    if (vector)
        define_vector(lowering, &instruction->value, vector);
    else
        define(lowering, &instruction->value, lower_instruction(lowering, instruction));
}

static void lower_block(Flow *flow, const Block *block) {
    Lowering *lowering = flow->lowering;
    Instruction *last_phi = NULL;
    lowering->builder = builder_at_end(flow->blocks[block->id]);
    for (const Instruction *each = block->first; each && !lowering->objection; each = each->next) {
        bool ends = op_table[each->op].class == CLASS_TERMINATOR;
        lowering->at = each;
        if (instruction_is_debug(each) || (lowering->objection = model_objection(&lowering->layouts, each)))
            continue;
        if (each->op == OP_PHI)
            define_phi(lowering, each, &last_phi);
        else if (!ends || instruction_is_call(each))
            define_result(lowering, each);
        if (ends && !lowering->objection)
            lower_terminator(flow, each);
    }
}

static void connect_phi(Flow *flow, const Instruction *phi) {
    Lowering *lowering = flow->lowering;
    lowering->at = phi;
    for (uint32_t slot = 0; slot < phi->operands.count && !lowering->objection; slot++) {
        const Edge *edge = flow->edges[phi->block->id][slot];
        const Value *entry = instruction_operand(phi, slot);
        if (!edge)
            continue;
        if (!entry || !model_types_alike(entry->type, phi->value.type)) {
            lowering->objection = "an entry is missing or of another type";
            return;
        }
        lowering->builder = builder_before(edge->from->last);
        if (lowering->vectors[phi->value.id]) {
            phi_set(as_instruction(lowering->vectors[phi->value.id]), edge, lower_whole_vector(lowering, entry));
            continue;
        }
        Value **leaves = lower_leaves(lowering, entry);
        for (uint32_t i = 0; i < lower_leaf_count(lowering, entry->type); i++)
            phi_set(as_instruction(lowering->leaves[phi->value.id][i]), edge, leaves[i]);
    }
}

/* Notes the addresses that are accessed, and returns whether the function moves the stack. */
static bool scan_memory_use(Lowering *lowering, const Function *source) {
    bool moves_stack = false;
    lowering->accessed = ARENA_ARRAY(lowering->arena, bool, source->value_count);
    FOR_BLOCKS (block, source)
        FOR_INSTRUCTIONS (each, block) {
            bool accesses = (each->op == OP_LOAD || each->op == OP_STORE) && each->operands.count;
            const Instruction *address = accesses ? as_instruction(VECTOR_LAST(each->operands)) : NULL;
            if (address && address->block == block)
                lowering->accessed[address->value.id] = true;
            moves_stack |= each->op == OP_ALLOCA && lower_moves_stack(lowering, each);
        }
    return moves_stack;
}

static bool is_by_product(const Instruction *instruction) {
    Op op = instruction->op;
    return op == OP_EXTRACTELEMENT || op == OP_GETELEMENTPTR || op == OP_INTTOPTR ||
           (!instruction->value.name.length && (op == OP_ADD || op == OP_MUL || op_table[op].class == CLASS_CAST));
}

/* Lanes that nothing reads, and addresses whose accesses name an element instead. Other dead code stays, since it tests
 * the compiler too. */
static void drop_by_products(const Flow *flow, const Function *function) {
    Arena *arena = flow->lowering->arena;
    Uses uses = uses_build(arena, function);
    uint32_t *lost_uses = ARENA_ARRAY(arena, uint32_t, function->value_count);
    for (uint32_t index = flow->order.count; index--;)
        for (Instruction *each = flow->blocks[flow->order.items[index]->id]->last, *previous; each; each = previous) {
            previous = each->previous;
            if (!is_by_product(each) || uses_of(&uses, &each->value).count > lost_uses[each->value.id])
                continue;
            for (uint32_t i = 0; i < each->operands.count; i++)
                if (value_is_local(instruction_operand(each, i)))
                    lost_uses[instruction_operand(each, i)->id]++;
            instruction_remove(each);
        }
}

void lower_body(Lowering *lowering, const Function *source) {
    Function *function = lowering->functions[source->value.id];
    Flow flow = {.lowering = lowering};
    Value **parameters = function->arguments.items;
    lowering->leaves = ARENA_ARRAY(lowering->arena, Value **, source->value_count);
    lowering->vectors = ARENA_ARRAY(lowering->arena, Value *, source->value_count);
    function->parameters = ARENA_ARRAY(lowering->arena, Span, function->arguments.count);
    for (uint32_t i = 0; i < source->arguments.count; i++) {
        if (lowering->options.typed_memory && profile_is_restrict(lowering->profile, source, i))
            function->parameters[(*parameters)->id] = SPAN("noalias");
        uint32_t count = lower_leaf_count(lowering, source->arguments.items[i]->type);
        define(lowering, source->arguments.items[i], count ? parameters : ARENA_NEW(lowering->arena, Value *));
        parameters = count ? parameters + count : parameters;
    }
    make_blocks(&flow, source, function);
    lowering->builder = builder_at_end(function->first);
    lowering->saved_top = NULL;
    if (scan_memory_use(lowering, source))
        lower_save_stack(lowering);
    for (uint32_t i = 0; i < flow.order.count; i++)
        lower_block(&flow, flow.order.items[i]);
    for (uint32_t i = 0; i < flow.order.count; i++)
        for (const Instruction *phi = flow.order.items[i]->first; phi && phi->op == OP_PHI && !lowering->objection;
             phi = phi->next)
            connect_phi(&flow, phi);
    if (!lowering->objection && (lowering->options.typed_memory || lowering->options.vectors))
        drop_by_products(&flow, function);
}
