/* What this user has named or approved, beyond the allow-list.
 *
 * Each approval is one file of $XDG_STATE_HOME/phistress/approved, which holds the whole of what was approved: a hash
 * that is quick to compute could be forged. An approval holds for this process even if its file cannot be written. */
#pragma once

#include "harness/targets/target.h"

typedef enum {
    APPROVAL_COMMAND, /* a recipe's language and steps, as JSON */
    APPROVAL_TOOL,    /* NAME=PATH */
    APPROVAL_LLVM,    /* a bin directory */
    APPROVAL_FILE,    /* a support file's name, a slash and its text */
    APPROVAL_CASE,    /* the text of a case or of its translation */
} ApprovalKind;

typedef struct {
    ApprovalKind kind;
    Span text;
} Approval;

typedef struct Approvals {
    Arena *arena;
    const char *directory; /* NULL if the user has no home */
    Map known[APPROVAL_CASE + 1];
    VECTOR(const Recipe *) commands;
} Approvals;

Approval approval_of_command(Arena *arena, const Recipe *recipe);
Approval approval_of_tool(Arena *arena, ToolPath tool);

/* Gives the toolchain the user's approvals, and adds the LLVM and the tools that were named for it. */
void approvals_open(Arena *arena, Toolchain *toolchain);

/* Adds the commands and the tools of those targets that are the user's own. */
void approvals_add_targets(const Toolchain *toolchain, Targets targets);

/* False if it could not be saved. */
bool approvals_add(Approvals *approvals, Approval approval, Diagnostic *diagnostic);

/* `approvals` may be NULL. */
bool approvals_have(const Approvals *approvals, Approval approval);
