/* phistress list shapes, and phistress list features. */
#include "cli/list.h"
#include "gen/gen.h"

#include <stdio.h>

int list_features(Invocation *invocation) {
    if (!list_parse(invocation, NULL, 0))
        return invocation->status;
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        printf("%-21s %s\n", feature_table[i].name, feature_table[i].summary);
    return STATUS_DONE;
}
