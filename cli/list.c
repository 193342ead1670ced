/* phistress list: prints the tables that the other commands draw on. */
#include "cli/command.h"

static int run(Invocation *invocation) {
    if (!command_parse(invocation, NULL, 0))
        return invocation->status;
    return command_misused(invocation, "name one table");
}

const Command command_list = {
    .name = "list",
    .usage = "shapes|features|mutations|targets",
    .summary = "Describe the shapes, features, mutations or targets.",
    .run = run,
};
