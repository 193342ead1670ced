/* Private to core/text/backport/. */
#pragma once

#include "core/base/arena.h"

/* Turns each "atomicrmw elementwise" into one atomicrmw for each lane, which is what it means. */
Span split_elementwise_atomics(Arena *arena, Span text);
