/* How many workers a campaign gets. */
#pragma once

#include "campaign/workers/campaign.h"

/* Sets `jobs` if it is 0, to what the machine or container has room for. */
void jobs_fit(Arena *arena, CampaignOptions *options);
