/* Structured control flow that carries the frame's variables in phis: frames, joins and counted loops. */
#pragma once

#include "gen/state.h"

/* Opens a region's own frame. With `carry_sum` the checksum travels through it in phis; without, the region stays free
 * of checksum code unless it observes something, and its results go into the outer frame when it closes. */
void frame_open(Gen *gen, Frame *frame, bool carry_sum);

/* Returns the variable's index. */
uint32_t frame_add(Gen *gen, Value *value, const char *name, bool reserved);

/* Adds up to `most` variables of the case's types, unless the shape is plain. */
void frame_add_passengers(Gen *gen, uint32_t most);

static inline Value **frame_variable(Gen *gen, uint32_t index) { return &gen->frame->variables.items[index].value; }

/* Any variable but the checksum; NULL if there is none, or if the one drawn is reserved. */
Variable *frame_draw_variable(Gen *gen);

/* The variables' present values, and going back to them. */
Value **frame_save(Gen *gen);
void frame_restore(Gen *gen, Value *const *values);

/* Makes the result depend on every variable's last value, and returns to the outer frame. */
void frame_close(Gen *gen);

typedef struct {
    Edge *edge;
    Value **values;
} Arrival;

/* A block where paths meet. Edges arrive, then the join is entered; a loop header takes more edges after that. */
typedef struct {
    Block *block;
    const char *suffix;  /* for its phis' names; may be NULL */
    bool every_variable; /* gets a phi, even if it is the same on all paths */
    uint32_t pool_mark;  /* what was pooled before this dominates the block */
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

/* Goes on in the join's block, with a phi for each variable that needs one. */
void join_enter(Gen *gen, Join *join);

/* To be called before a back edge to `header` is built: changes the variables that would be their own entries. */
void join_prepare_return(Gen *gen, const Join *header);

/* A loop that counts from `start` towards `limit`, testing at the bottom. */
typedef struct {
    Value *start, *limit;
    int64_t step;
    Predicate goes_on; /* of the next count and the limit */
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

/* Goes on in the header. */
void loop_begin(Gen *gen, CountedLoop *loop, LoopPlan plan);

/* Where the case has multi-exit, sometimes adds a second way out or back, and goes on in a new block. */
void loop_maybe_branch_out(Gen *gen, CountedLoop *loop);

/* Ends the body with the latch, and goes on in the exit block. */
void loop_end(Gen *gen, CountedLoop *loop);

/* A plan for up to `most` trips, with one of the ways of counting that compilers meet. */
LoopPlan loop_draw_plan(Gen *gen, uint32_t most, bool may_skip);
