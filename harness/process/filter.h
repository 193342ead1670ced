/* Seccomp filters, compiled from tables. A filter covers this machine's own system calls and its 32-bit ones. */
#pragma once

#include "core/base/arena.h"

#include <linux/filter.h>
#include <seccomp.h>

/* A comparison of the `index`th argument. ARGUMENT_BITS takes the bits in `mask` alone. */
#define ARGUMENT(index, comparison, value)                                                                             \
    { index, SCMP_CMP_##comparison, value, 0 }
#define ARGUMENT_BITS(index, mask, value)                                                                              \
    { index, SCMP_CMP_MASKED_EQ, mask, value }

typedef struct {
    const char *calls; /* names between spaces; NULL ends a table */
    uint32_t action;
    struct scmp_arg_cmp conditions[2]; /* all that are given must hold */
    unsigned with, without;            /* the row counts if the filter has all of these options and none of those */
} FilterRule;

typedef struct sock_fprog Filter;

/* A call that no row matches, or of any other ABI, gets the action `otherwise`. One that is newer than any that the
 * tables know gets `if_newer`. Takes a few milliseconds; the filter is empty on failure. */
Filter filter_compile(Arena *arena, const FilterRule *rules, unsigned options, uint32_t otherwise, uint32_t if_newer);

/* Puts the calling thread, and all that it starts, under the filter and no_new_privs. Returns what seccomp(2) does. */
int filter_install(Filter filter, unsigned long flags);
