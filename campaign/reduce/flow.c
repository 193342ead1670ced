/* Edits of control flow. Removing or moving an edge takes its phi operands with it. */
#include "campaign/reduce/edit_rules.h"

#include "core/ir/builder.h"

/* Returning the block's newest value, rather than a constant, keeps the code before it alive. */
static void end_with_return(Edit *edit, Block *block) {
    Type *type = block->function->signature->element;
    Instruction *newest = block->last;
    while (newest && newest->value.type != type)
        newest = newest->previous;
    Builder builder = builder_at_end(block);
    if (type->kind == TYPE_VOID)
        build_return(&builder, NULL);
    else
        build_return(&builder, newest ? &newest->value : constant_zero(edit->module, type));
}

/* Replaces a terminator by a plain branch along one of its edges, or by a return if `kept` is NULL. */
static void keep_only(Edit *edit, Instruction *terminator, Edge *kept) {
    Block *block = terminator->block;
    if (kept)
        kept->count++; /* so that the edge and its phi operands outlive the terminator */
    edit_replace(edit, terminator, NULL);
    if (!kept) {
        end_with_return(edit, block);
        return;
    }
    block_branch_to(block, kept->to);
    edge_release(kept);
}

static void drop_edge(Edit *edit, Edge *edge) {
    Instruction *terminator = edge->from->last;
    Edge *other = NULL;
    for (uint32_t i = 0; i < terminator->successors.count && !other; i++)
        if (terminator->successors.items[i] != edge && !block_is_pad(terminator->successors.items[i]->to))
            other = terminator->successors.items[i];
    if (!other || (terminator->op != OP_SWITCH && terminator->op != OP_INDIRECTBR)) {
        keep_only(edit, terminator, other);
        return;
    }
    if (terminator->op == OP_SWITCH && terminator->successors.items[0] == edge)
        edge_retarget(terminator, 0, other->to);
    for (uint32_t i = terminator->successors.count; i-- > 0 && edge->count;)
        if (terminator->successors.items[i] == edge)
            edge_remove_label(terminator, i);
    if (terminator->successors.count == 1)
        keep_only(edit, terminator, other);
}

static bool is_not_entry(const Edit *edit, Place place) {
    return place.block != place.function->first && !(edit->check && edit->check->block == place.block) &&
           (place.block->predecessors.count || !place.block->address_taken || place.block->first->op != OP_UNREACHABLE);
}

static void cut_block(Edit *edit, Place place) {
    Block *block = place.block;
    while (block->predecessors.count)
        drop_edge(edit, VECTOR_LAST(block->predecessors));
    while (block->last)
        edit_replace(edit, block->last, NULL);
    Builder builder = builder_at_end(block);
    if (block->address_taken)
        build(&builder, OP_UNREACHABLE, NULL, NULL, 0);
    else
        block_remove(block);
}

const EditRule rule_blocks = {AT_BLOCK, .applies = is_not_entry, .apply = cut_block};

/* Unreachable, or never run by the program. */
static bool is_idle(const Edit *edit, Place place) {
    const Observation *seen = trace_find(edit->trace, place.function, &place.block->last->value);
    return is_not_entry(edit, place) && (!edit->was_reachable[place.block->id] || (seen && !seen->visits));
}

const EditRule rule_idle_blocks = {AT_BLOCK, .applies = is_idle, .apply = cut_block};

static bool has_choice(const Edit *edit, Place place) {
    const Instruction *terminator = place.block->last;
    return terminator->successors.count > (terminator->op == OP_BR) && !edit_protects(edit, terminator) &&
           !block_is_pad(terminator->successors.items[0]->to);
}

static void take_first_label(Edit *edit, Place place) {
    keep_only(edit, place.block->last, place.block->last->successors.items[0]);
}

const EditRule rule_first_labels = {AT_BLOCK, .applies = has_choice, .apply = take_first_label};

static bool has_second_choice(const Edit *edit, Place place) {
    Edges edges = block_successors(place.block);
    return has_choice(edit, place) && VECTOR_LAST(edges) != edges.items[0] && !block_is_pad(VECTOR_LAST(edges)->to);
}

static void take_last_label(Edit *edit, Place place) {
    keep_only(edit, place.block->last, VECTOR_LAST(place.block->last->successors));
}

const EditRule rule_second_labels = {AT_BLOCK, .applies = has_second_choice, .apply = take_last_label};

static bool leads_on(const Edit *edit, Place place) {
    return place.block->last->successors.count && !(edit->check && edit->check->block->function == place.function);
}

static void return_early(Edit *edit, Place place) { keep_only(edit, place.block->last, NULL); }

const EditRule rule_returns = {AT_BLOCK, .applies = leads_on, .apply = return_early};

static bool is_case(const Edit *edit, Place place) {
    (void)edit;
    const Instruction *terminator = place.instruction;
    return terminator->op == OP_SWITCH ? place.index > 0
                                       : terminator->op == OP_INDIRECTBR && terminator->successors.count > 1;
}

static void remove_case(Edit *edit, Place place) {
    (void)edit;
    edge_remove_label(place.instruction, place.index);
}

const EditRule rule_cases = {AT_LABEL, .applies = is_case, .apply = remove_case};

/* The edge to follow when a block is bypassed. The next block in the text is preferred, as it is seldom a loop
 * header. */
static Edge *way_on(const Block *block) {
    Edges edges = block_successors(block);
    Edge *way = NULL;
    for (uint32_t i = 0; i < edges.count; i++) {
        Edge *edge = edges.items[i];
        if (edge->to != block && !block_is_pad(edge->to) && (!way || edge->to == block->next))
            way = edge;
    }
    return way;
}

static bool can_bypass(const Edit *edit, Place place) {
    const Block *block = place.block;
    const Edge *onward = way_on(block);
    if (!onward || block->address_taken || block_is_pad(block) || (edit->check && edit->check->block == block))
        return false;
    return block != place.function->first || (onward->to->predecessors.count == 1 && !onward->to->address_taken);
}

/* Sends `edge` to where `onward` leads, with the phi operands that travelled over both. */
static void shortcut(Edit *edit, Edge *edge, const Edge *onward) {
    Block *to = onward->to;
    if (edge_find(edge->from, to)) {
        Instruction *terminator = edge->from->last;
        for (uint32_t i = 0; i < terminator->successors.count; i++)
            if (terminator->successors.items[i] == edge)
                edge_retarget(terminator, i, to);
        return;
    }
    Values carried = {0};
    FOR_PHIS (phi, to) {
        Value *value = phi_incoming(phi, onward);
        const Instruction *inner = as_instruction(value);
        bool is_local_phi = inner && inner->op == OP_PHI && inner->block == edge->to;
        VECTOR_PUSH(edit->module->arena, carried, is_local_phi ? phi_incoming(inner, edge) : value);
    }
    edge_move(edge, to);
    Instruction *phi = to->first;
    for (uint32_t i = 0; i < carried.count; i++, phi = phi->next)
        phi_set(phi, edge, carried.items[i]);
}

/* Sends a block's predecessors straight to its successor, and removes it. Each use of one of its phis gets that phi's
 * first entry, if that dominates the use. */
static void bypass(Edit *edit, Place place) {
    Block *block = place.block;
    Edge *onward = way_on(block);
    Block *to = onward->to;
    FOR_PHIS (phi, block)
        if (phi->operands.count && phi->value.id < edit->value_count)
            edit->replacements[phi->value.id] = instruction_operand(phi, 0);
    for (uint32_t i = block->predecessors.count; i-- > 0;)
        if (block->predecessors.items[i]->from != block)
            shortcut(edit, block->predecessors.items[i], onward);
    if (block == place.function->first) {
        while (to->first->op == OP_PHI)
            edit_replace(edit, to->first, instruction_operand(to->first, 0));
        block_move_after(to, NULL);
    }
    while (block->last)
        instruction_remove(block->last);
    block_remove(block);
}

const EditRule rule_bypass = {AT_BLOCK, .applies = can_bypass, .apply = bypass};

static bool can_merge(const Edit *edit, Place place) {
    (void)edit;
    const Block *block = place.block;
    if (block->predecessors.count != 1 || block->address_taken || block_is_pad(block) || block == place.function->first)
        return false;
    const Block *from = block->predecessors.items[0]->from;
    return from != block && from->last->op == OP_BR && from->last->successors.count == 1;
}

static void merge(Edit *edit, Place place) {
    Block *block = place.block, *from = block->predecessors.items[0]->from;
    while (block->first->op == OP_PHI)
        edit_replace(edit, block->first, instruction_operand(block->first, 0));
    instruction_remove(from->last);
    for (Instruction *moved = block->first, *next; moved; moved = next) {
        next = moved->next;
        instruction_insert(moved, from, NULL);
    }
    Edges edges = block_successors(from);
    for (uint32_t i = 0; i < edges.count; i++)
        edges.items[i]->from = from;
    block->first = block->last = NULL;
    block_remove(block);
}

const EditRule rule_merge = {AT_BLOCK, .applies = can_merge, .apply = merge};

/* The last block from `head` on that branches back to it; NULL if there is none. */
static Block *find_latch(const Block *head) {
    Block *latch = NULL;
    for (Block *block = (Block *)head; block; block = block->next)
        if (edge_find(block, head))
            latch = block;
    return latch;
}

/* Whether the block heads a loop of @main that ran this iteration. @main tries one input in each iteration, and often
 * only one input shows the bug. */
static bool made_trip(const Edit *edit, Place place) {
    const Observation *seen = trace_find(edit->trace, place.function, &place.block->last->value);
    return seen && seen->trips && seen->visits > 1 && place.index < seen->visits && find_latch(place.block);
}

/* Replaces the loop-carried values, in phis or in stack slots, with the constants that they held in iteration
 * `trip`. */
static void fix_carried_values(Edit *edit, Block *block, uint32_t trip) {
    for (Instruction *each = block->first, *next; each; each = next) {
        next = each->next;
        const Instruction *slot = each->op == OP_LOAD ? as_instruction(instruction_operand(each, 0)) : NULL;
        const Observation *seen = trace_find(edit->trace, block->function, &each->value);
        if ((each->op == OP_PHI || (slot && slot->op == OP_ALLOCA)) && seen->known && trip < seen->visits)
            edit_replace(edit, each, constant_bits(edit->module, each->value.type, seen->trips[trip]));
    }
}

static void keep_one_trip(Edit *edit, Place place) {
    Block *latch = find_latch(place.block);
    for (Block *block = place.block; block != latch->next; block = block->next)
        fix_carried_values(edit, block, place.index);
    drop_edge(edit, edge_find(latch, place.block));
}

const EditRule rule_one_trip = {AT_TRIP, .applies = made_trip, .apply = keep_one_trip, .one_by_one = true};
