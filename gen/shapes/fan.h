/* A switch that fans out and meets again at once: the control flow of wide-join, and of its relatives. */
#pragma once

#include "gen/state.h"

/* Ends the current block with a switch from which `fan_in` entries reach a new block: through empty blocks and, where
 * the features allow, directly and more than once. Returns that block, and continues building there. The empty blocks
 * hold only their branch. */
Block *fan_build(Gen *gen, uint32_t fan_in);
