/* The plainest loop, for the code that checks a case: one block, whose i32 counter goes up from 0. It has no frame. */
#pragma once

#include "gen/state.h"

typedef struct {
    Instruction *counter, *sum; /* phis */
} CountedLoop;

/* It carries a sum from `start`, unless that is NULL. */
CountedLoop counted_loop_open(Gen *gen, Value *start);
void counted_loop_close(Gen *gen, CountedLoop loop, uint32_t count, Value *sum);
