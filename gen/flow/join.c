/* Joins: where the phis are made. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"

enum { MOST_WATCHED = 16 };

Join join_new(Gen *gen, const char *name) {
    return (Join){.block = gen_block(gen, name), .pool_mark = gen->pool.count};
}

void join_arrive(Gen *gen, Join *join, Edge *edge) {
    if (!join->phis) {
        VECTOR_PUSH(gen->arena, join->arrivals, (Arrival){edge, frame_save(gen)});
        return;
    }
    for (uint32_t i = 0; i < gen->frame->variables.count; i++)
        if (join->phis[i])
            phi_set(join->phis[i], edge, *frame_variable(gen, i));
}

void join_jump(Gen *gen, Join *join) { join_arrive(gen, join, block_branch_to(gen->at.block, join->block)); }

Edge *join_jump_if(Gen *gen, Join *join, Value *condition, bool when, Block *other) {
    Instruction *branch = build_branch(&gen->at, condition, when ? join->block : other, when ? other : join->block);
    join_arrive(gen, join, branch->successors.items[!when]);
    return branch->successors.items[when];
}

static bool paths_differ(const Join *join, uint32_t variable) {
    for (uint32_t i = 1; i < join->arrivals.count; i++)
        if (join->arrivals.items[i].values[variable] != join->arrivals.items[0].values[variable])
            return true;
    return false;
}

/* Its operands are not set. The block holds only phis so far, so it goes last, at no cost. */
static Instruction *append_phi(Gen *gen, const Join *join, Type *type, const char *name) {
    Instruction *phi = build(&gen->at, OP_PHI, type, NULL, join->block->predecessors.count);
    named(&phi->value, join->suffix ? gen_suffixed(gen, name, join->suffix) : name);
    return phi;
}

static Instruction *merge(Gen *gen, const Join *join, uint32_t variable, const char *name) {
    Instruction *phi = append_phi(gen, join, join->arrivals.items[0].values[variable]->type, name);
    for (uint32_t i = 0; i < join->arrivals.count; i++)
        phi_set(phi, join->arrivals.items[i].edge, join->arrivals.items[i].values[variable]);
    return phi;
}

/* A variable that is set on some paths only, and a flag that says on which: what mem2reg makes of C's
 * `int x; if (c) x = ...; ... if (c) use(x);`. */
static void add_partial_variable(Gen *gen, const Join *join, Value *(*nothing)(Module *, Type *)) {
    uint32_t index = gen_between(gen, 1, gen->frame->variables.count - 1), count = join->arrivals.count;
    Value **variable = frame_variable(gen, index);
    Instruction *partial = merge(gen, join, index, "maybe");
    Type *flag_type = gen_has(gen, FEATURE_BOOLS) ? gen->i1 : gen->i8;
    Instruction *flag = append_phi(gen, join, flag_type, "is.set");
    uint32_t unset = gen_below(gen, count);
    for (uint32_t i = 0; i < count; i++) {
        bool is_set = i != unset && (i == (unset + 1) % count || gen_percent(gen, 60));
        phi_set(flag, join->arrivals.items[i].edge, gen_int(gen, flag_type, is_set));
        if (!is_set)
            phi_set(partial, join->arrivals.items[i].edge, nothing(gen->module, partial->value.type));
    }
    Value *is_set = flag_type == gen->i1 ? &flag->value : build_compare_int(&gen->at, ICMP_NE, &flag->value, 0);
    Value *value = &partial->value;
    if (gen_wants(gen, FEATURE_FREEZE, 40))
        value = build_unary(&gen->at, OP_FREEZE, value, value->type);
    value = build_select(&gen->at, is_set, value, code_nudge(gen, *variable));
    if (gen->frame->variables.items[index].reserved)
        code_observe(gen, value);
    else
        *variable = value;
}

static void maybe_add_partial_variable(Gen *gen, const Join *join) {
    if (join->arrivals.count < 2 || gen->frame->variables.count < 2 || !gen_room_for_phis(gen, join->block, 2))
        return;
    for (uint32_t i = 1; i < gen->frame->variables.count; i++)
        if (gen->frame->variables.items[i].reserved && (*frame_variable(gen, i))->type == gen->pointer)
            return; /* a shape's own pointer may be null, or point at anything */
    if (gen_wants(gen, FEATURE_UNDEF, 25))
        add_partial_variable(gen, join, constant_undef);
    else if (gen_wants(gen, FEATURE_POISON, 25))
        add_partial_variable(gen, join, constant_poison);
}

void join_enter(Gen *gen, Join *join) {
    uint32_t count = gen->frame->variables.count, watched_count = 0;
    Value *watched[MOST_WATCHED];
    gen_move_to(gen, join->block);
    gen->pool.count = join->pool_mark;
    frame_restore(gen, join->arrivals.items[0].values);
    join->phis = ARENA_ARRAY(gen->arena, Instruction *, count);
    for (uint32_t i = 0; i < count; i++) {
        Variable *variable = &gen->frame->variables.items[i];
        if (!variable->value || (!join->every_variable && !paths_differ(join, i)))
            continue;
        join->phis[i] = merge(gen, join, i, variable->name);
        variable->value = &join->phis[i]->value;
        if (variable->reserved)
            continue;
        code_keep(gen, variable->value);
        if (*frame_variable(gen, 0) && watched_count < MOST_WATCHED && gen_percent(gen, gen->style.watch_percent))
            watched[watched_count++] = variable->value;
    }
    if (!join->every_variable)
        maybe_add_partial_variable(gen, join);
    code_observe_all(gen, watched, watched_count);
}

void join_prepare_return(Gen *gen, const Join *header) {
    for (uint32_t i = 0; i < gen->frame->variables.count; i++) {
        Variable *variable = &gen->frame->variables.items[i];
        if (!header->phis[i] || variable->value != &header->phis[i]->value || (i && variable->reserved))
            continue;
        if (!gen_wants(gen, FEATURE_SELF_ENTRIES, 50))
            variable->value =
                i && gen->requested ? code_derive(gen, variable->value, 0) : code_nudge(gen, variable->value);
    }
}
