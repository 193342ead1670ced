/* Steering a target's next case by what has paid lately (campaign/schedule/rewards.h).
 *
 * An unguided campaign ignores rewards, but still avoids what wastes time: a known hang must not starve any campaign.
 */
#pragma once

#include "campaign/workers/worker.h"

/* What to multiply the weight of one of a few alternatives by, such as the ways to make a case. `name` is its tag. */
double guidance_factor(Worker *worker, const Target *target, const char *name);

/* Sets the number of regions, unless the user chose a size, and tags the case with it. */
void guidance_choose_size(Worker *worker, const Target *target, GenOptions *options, CaseTags *tags);

/* Switches on a few features that pay, and mostly leaves out those that lead to known failures. */
void guidance_choose_features(Worker *worker, const Target *target, GenOptions *options);

/* One of many recipes built by the target, the more promising the likelier; NULL if none suits a case of this grade.
 * `method` names the way in which the case is made. */
const Recipe *guidance_choose_recipe(Worker *worker, const Target *target, RecipeOptions options, Grade grade,
                                     const char *method);
