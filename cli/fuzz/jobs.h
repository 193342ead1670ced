/* How many workers a campaign gets, and how much memory each one's compiler. */
#pragma once

#include "campaign/workers/campaign.h"

/* Sets `jobs` and `limits.memory`, where they are 0, to what the machine or container has room for. Says so in one line
 * if memory decides either, or is too short for the result. */
void jobs_fit(Arena *arena, CampaignOptions *options);
