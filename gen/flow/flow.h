/* Structured control flow that carries the frame's variables in phis: frames, joins and counted loops. */
#pragma once

#include "gen/state.h"

/* Opens a region's own frame. With `carry_sum`, the checksum passes through the region in phis. Without, the region has
 * no checksum code unless it observes something, and its results go into the outer frame when it closes. */
void frame_open(Gen *gen, Frame *frame, bool carry_sum);

/* Returns the variable's index. */
uint32_t frame_add(Gen *gen, Value *value, const char *name, bool reserved);

/* Adds up to `most` extra variables, of the case's types, for the shape's phis to carry along. A plain case gets
 * none. */
void frame_add_passengers(Gen *gen, uint32_t most);

static inline Value **frame_variable(Gen *gen, uint32_t index) { return &gen->frame->variables.items[index].value; }

/* Any variable but the checksum; NULL if there is none, or if the one drawn is reserved. */
Variable *frame_draw_variable(Gen *gen);

/* Saves the variables' current values, and restores them. */
Value **frame_save(Gen *gen);
void frame_restore(Gen *gen, Value *const *values);

/* Makes the result depend on every variable's last value, and returns to the outer frame. */
void frame_close(Gen *gen);

typedef struct {
    Edge *edge;
    Value **values;
} Arrival;

/* A block where paths meet. Call join_arrive for each incoming edge and then join_enter. A loop header gets its back
 * edges after that. */
typedef struct {
    Block *block;
    const char *suffix;  /* for its phis' names; may be NULL */
    bool every_variable; /* gets a phi, even if it is the same on all paths */
    uint32_t pool_mark;  /* pool entries below this index dominate the block */
    VECTOR(Arrival) arrivals;
    Instruction **phis; /* by variable, once entered */
} Join;

Join join_new(Gen *gen, const char *name);

/* Notes that the variables reach the join along `edge` with their present values. */
void join_arrive(Gen *gen, Join *join, Edge *edge);

/* Ends the current block with a branch to the join. */
void join_jump(Gen *gen, Join *join);

/* Ends it with a conditional branch to the join, and otherwise to `other`. Returns the edge to `other`. */
Edge *join_jump_if(Gen *gen, Join *join, Value *condition, bool when, Block *other);

/* Continues building in the join's block, with a phi for each variable that needs one. */
void join_enter(Gen *gen, Join *join);

/* Call this before building a back edge to `header`. It changes the variables whose phis would otherwise have
 * themselves as entries. */
void join_prepare_return(Gen *gen, const Join *header);

/* A loop that counts from `start` towards `limit`, testing at the bottom. */
typedef struct {
    Value *start, *limit;
    int64_t step;
    Predicate goes_on; /* compares the next count with the limit; true to loop again */
    uint32_t trips;    /* about how many, for the cost of what is nested inside */
    bool guarded;      /* the test is also made before the first trip */
    const char *header, *exit, *counter_name, *next_name;
    const char *preheader, *test, *exit_edge; /* blocks of their own, if they have names */
} LoopPlan;

typedef struct {
    LoopPlan plan;
    Join header, exit;
    Value *counter;
    uint32_t outer_weight;
} CountedLoop;

/* Starts the loop, and continues building in its header. */
void loop_begin(Gen *gen, CountedLoop *loop, LoopPlan plan);

/* If the case has the multi-exit feature, sometimes adds another exit or back edge, and continues building in a new
 * block. */
void loop_maybe_branch_out(Gen *gen, CountedLoop *loop);

/* Ends the body with the latch, and continues building in the exit block. */
void loop_end(Gen *gen, CountedLoop *loop);

/* A plan for up to `most` trips, with one of the ways of counting that compilers meet. */
LoopPlan loop_draw_plan(Gen *gen, uint32_t most, bool may_skip);
