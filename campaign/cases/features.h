/* Seeing the generator's features in any case, so that --without holds for seeds and mutants too. */
#pragma once

#include "campaign/workers/campaign.h"

static inline FeatureSet features_forbidden(const CampaignOptions *options, const Target *target) {
    return options->gen.without | target->without;
}

/* Those of `sought` that the text has. Of a function that our reader cannot model, only the words count. `scale`,
 * `array-loops` and `constant-entries` are matters of degree, and are never seen. Near-linear. */
FeatureSet features_in(Span text, FeatureSet sought);

/* The same, where its module and its requirements are at hand. */
FeatureSet features_of(const Module *module, Span text, Requirements requirements, FeatureSet sought);
