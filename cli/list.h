/* The tables of `phistress list`. Each function gets the words after the table's name, and returns a status. */
#pragma once

#include "cli/command.h"

/* command_parse for a table, which takes options but no further operands. */
bool list_parse(Invocation *invocation, const OptionGroup *groups, size_t group_count);

int list_shapes(Invocation *invocation);
int list_features(Invocation *invocation);
int list_targets(Invocation *invocation);
int list_mutations(Invocation *invocation);
