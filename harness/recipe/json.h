/* A recipe as finding.json holds it. Every release must read what any earlier one wrote. */
#pragma once

#include "harness/recipe/recipe.h"

#include <jansson.h>

/* The caller owns the result. */
json_t *recipe_to_json(const Recipe *recipe);
Recipe *recipe_from_json(Arena *arena, const json_t *json, Diagnostic *diagnostic);
