/* phistress list: prints the tables that the other commands draw on. */
#include "cli/list.h"

typedef struct {
    const char *name;
    int (*print)(Invocation *invocation);
} Topic;

static const Topic topics[] = {
    {"shapes", list_shapes},
    {"features", list_features},
    {"mutations", list_mutations},
    {"targets", list_targets},
};

static int run(Invocation *invocation) {
    for (size_t i = 0; invocation->argument_count && i < COUNT_OF(topics); i++)
        if (strcmp(invocation->arguments[0], topics[i].name) == 0) {
            invocation->arguments++;
            invocation->argument_count--;
            return topics[i].print(invocation);
        }
    if (!command_parse(invocation, NULL, 0))
        return invocation->status;
    return command_misused(invocation, "the first word after 'list' must be one of %s", command_list.usage);
}

const Command command_list = {
    .name = "list",
    .usage = "shapes|features|mutations|targets",
    .summary = "Describe the shapes, features, mutations or targets.",
    .run = run,
};
