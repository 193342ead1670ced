/* A case's known answer: whether the interpreter finds it well defined, and which checksum it must then compute. */
#pragma once

#include "core/ir/ir.h"

/* Whether @main returns 0 with no undefined behaviour. */
bool answer_holds(Arena *arena, Span text);

/* The same, but if the case only computes another checksum than it expects, rewrites `text` to expect that one. */
bool answer_renew(Arena *arena, Span *text);

/* answer_renew for a valid module that was read from `text`. */
bool answer_restate(Arena *arena, Module *module, uint64_t fuel, Span *text);
