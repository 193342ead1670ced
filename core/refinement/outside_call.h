/* One call of an unknown function, in either run. Functions that return bool give false if the run has ended. */
#pragma once

#include "core/refinement/trace.h"

typedef struct {
    World *world;
    Program *program;
    const Action *action;
    Cell *registers;
    const Contract *contract;
    uint32_t flags; /* promised by the call and the calls around it */
    Event event;
    bool is_pure, is_opaque; /* the second: it has promises about memory that are not followed */
    uint32_t doubts;         /* of the arguments that are not pointers */
    bool has_vague_pointer;
    uint64_t callee_key, result_key, call_key; /* with no arguments, those that are not pointers, and all */
} OutsideCall;

/* outside_call.c. Fills in all that follows `flags`, and World.seen. */
void outside_describe(OutsideCall *call);

/* Does what the parameters' attributes say that any callee does. */
bool outside_check_arguments(const OutsideCall *call);

/* outside_result.c. Has a pure call write a byte behind each pointer, if it may. If not, its result depends on those
 * bytes and on one other. */
bool outside_touch(OutsideCall *call);

/* `index` is that of the event, from 1, or 0 for a pure call. */
bool outside_return(const OutsideCall *call, uint32_t index);

/* conduct.c. Picks what the source's latest event writes: through one of its arguments, through a pointer that an
 * earlier call has kept, or where the run has already read or written. False, with the run going on, if there is
 * nothing to write. */
bool outside_aim(World *world, Event *event);

/* Does what the event says. `index` counts it from 1. */
bool outside_act(const OutsideCall *call, const Event *event, uint32_t index);
