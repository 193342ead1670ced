/* The tables of `phistress list`. Each function gets the words after the table's name, and returns a status. */
#pragma once

#include "cli/command.h"

int list_shapes(Invocation *invocation);
int list_features(Invocation *invocation);
int list_targets(Invocation *invocation);
int list_mutations(Invocation *invocation);
