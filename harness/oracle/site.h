/* What tells one crash from the others of its bucket: the message of an assertion, a panic or an exception, and the
 * place in the compiler's own code. */
#pragma once

#include "harness/oracle/oracle.h"

typedef struct {
    const char *description; /* the detail of the signature, much the same in any build; "" to keep the bucket's */
    const char *identity;    /* the part of that which one bug always has; NULL for all of it */
    uint64_t instruction;    /* a hash of the place in this build, where the description does not pin it down; or 0 */
} Site;

/* `detail` is the bucket's. */
Site site_read(Arena *arena, const Evidence *evidence, const RuleMatch *match, const char *detail);
