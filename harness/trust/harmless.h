/* The allow-list: what a recipe from anywhere may say. It holds all that the built-in targets of any release draw, and
 * all that the reducer makes of that, so entries are added and never removed. */
#pragma once

#include "harness/recipe/recipe.h"

/* Whether each step runs a known tool in a known way, on files of the scratch directory, and still does so without any
 * of its optional words. Which binary stands for the tool is not considered. */
bool steps_are_harmless(const Recipe *recipe);

/* Whether a built-in target writes this very file. */
bool support_file_is_ours(const SupportFile *file);

/* Whether it is "-passes=LIST", where each pass only changes the module. */
bool pipeline_is_harmless(const char *word);

/* Whether both are "-passes=LIST", and the first names only passes of the second. */
bool pipeline_is_part_of(const char *word, const char *whole);
