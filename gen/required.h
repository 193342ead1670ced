/* Keeping the promise of --with: a feature that the shape had no place for gets a small region of its own. */
#pragma once

#include "gen/state.h"

/* Does nothing where an exact size leaves no room. */
void required_add_missing(Gen *gen);
