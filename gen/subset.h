/* What cases need of a subset (core/ir/subset.h). */
#pragma once

#include "gen/gen.h"

/* Whether cases may have an integer of this width. Others than i1 and i32 need casts. */
bool subset_takes_width(const Subset *subset, uint32_t bits);

/* False, with what is missing, if the options' subset cannot express a case with the features in `needed`, which may be
 * none. */
bool subset_suffices(const GenOptions *options, FeatureSet needed, const char *for_what, Diagnostic *diagnostic);
