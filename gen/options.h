/* Reading GenOptions against the table of shapes. */
#pragma once

#include "gen/shapes/shapes.h"

/* The option of gen for each size: "--fan-in". */
extern const char *const size_options[SIZE_COUNT];

/* NULL for "mixed", for no name, and for an unknown one. */
const Shape *options_shape(const GenOptions *options);

/* 0 if the size was not asked for. */
uint32_t options_size(const GenOptions *options, Dimension dimension);

bool options_have_size(const GenOptions *options);

/* Whether the shape can make the sizes exact, with the features that are left to it. */
bool options_suit(const GenOptions *options, const Shape *shape, Diagnostic *diagnostic);

/* The most blocks that a mesh needs for each entry of its join. */
enum { MESH_BLOCKS_PER_ENTRY = 6 };
