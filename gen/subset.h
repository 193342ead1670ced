/* What cases need of a subset (core/ir/subset.h). */
#pragma once

#include "gen/gen.h"

/* Appends the types and ops that the features need and the subset lacks, as "the type ptr and the ops load, store".
 * With no features, those that every case needs. False if it lacks none. */
bool subset_write_missing(const Subset *subset, FeatureSet features, Buffer *out);

/* Whether cases may have an integer of this width. Others than i1 and i32 need casts. */
bool subset_takes_width(const Subset *subset, uint32_t bits);

/* False, with what is missing, if the options' subset cannot express a case with the features in `needed`. */
bool subset_suffices(const GenOptions *options, FeatureSet needed, const char *for_what, Diagnostic *diagnostic);
