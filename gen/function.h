/* The functions of a case. */
#pragma once

#include "gen/shapes/shapes.h"

/* The one function of a named case. False if it came out with more blocks than were asked for. */
bool function_add_named(Gen *gen, const Shape *shape, Sizes sizes);

/* The functions of a mixed case, with this many regions in all. */
void function_add_mixed(Gen *gen, uint32_t regions);
