/* A recipe as finding.json holds it. Every release must read what any earlier one wrote. */
#pragma once

#include "harness/recipe/recipe.h"

#include <jansson.h>

/* The caller owns the result. */
json_t *recipe_to_json(const Recipe *recipe);

/* The result is marked as stored, so it runs only if harness/trust/trust.h lets it. */
Recipe *recipe_from_json(Arena *arena, const json_t *json, Diagnostic *diagnostic);
