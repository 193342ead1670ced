/* Which functions a pass has changed. Names of locals, numbers of groups and nodes, and debug information do not count.
 */
#pragma once

#include "core/interpreter/exact/state.h"

typedef struct SymbolChange SymbolChange;

typedef struct {
    Arena *arena;
    Program *source, *target;
    SymbolChange *symbols; /* the source's functions, and then its globals */
    Map nodes;             /* from the source's metadata to the target's */
    uint32_t visit;
} Changes;

Changes changes_start(Arena *arena, Program *source, Program *target);

/* Whether the functions differ, or any symbol that the first can reach differs from its namesake. Over all the
 * functions of a module it takes time in step with the module. */
bool changes_reach(Changes *changes, const Function *source, const Function *target);
