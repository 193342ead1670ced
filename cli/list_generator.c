/* phistress list shapes, and phistress list features. */
#include "cli/list.h"
#include "gen/gen.h"

#include <stdio.h>

int list_features(Invocation *invocation) {
    if (!command_parse_options(invocation, NULL, 0))
        return invocation->status;
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        printf("%-21s %s\n", feature_table[i].name, feature_table[i].summary);
    return STATUS_DONE;
}

int list_shapes(Invocation *invocation) {
    if (!command_parse_options(invocation, NULL, 0))
        return invocation->status;
    Buffer sizes = {0};
    const char *name, *summary;
    for (size_t i = 0; gen_shape_at(i, &name, &summary); i++) {
        sizes.length = 0;
        gen_shape_sizes(name, &sizes);
        printf("%-14s %s (%s)\n", name, summary, buffer_string(&sizes));
    }
    buffer_free(&sizes);
    return STATUS_DONE;
}
