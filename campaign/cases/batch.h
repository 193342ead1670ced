/* Batches: many functions in one module, so that one run of opt serves them all. Each function is a case. */
#pragma once

#include "campaign/cases/cases.h"
#include "core/text/entities.h"

typedef struct Member Member;
typedef struct Batch Batch;

/* What came of a member, from the least promising as a parent to the most. */
typedef enum {
    FATE_LOST,      /* opt failed on it, it is wrong already, or compare cannot judge it */
    FATE_UNCHANGED, /* opt left it alone */
    FATE_CHANGED,   /* opt changed it, and compare judged that */
} Fate;

/* A function of a batch. It is visible outside the module, so no pass may change what it does. */
struct Member {
    Span name;           /* without its @ or quotes */
    const char *pattern; /* the generator's, for it or its first ancestor; NULL if that is a file's */
    uint64_t seed;       /* of the generator, or of the edits */

    /* Set by whoever runs it. */
    Fate fate;
    uint32_t new_blocks; /* that opt's passes reached on it */
};

typedef VECTOR(Member) Members;

struct Batch {
    Case whole;
    Members members;
    uint32_t passed,
        changed; /* once it has been run: how many members opt got through, and how many of those it changed */
    const char *first_edits; /* if its members are mutants, the mutations that each began with; NULL for any probe */
    Batch *unedited;         /* if its members are mutants, the text in which each is still a copy of its parent */
    EntityGraph *graph;      /* made when it is first needed; functions are also named there as members are */
};

/* All of these work in the worker's arena. */

/* A case's own functions, as they are; NULL if it has none. */
Batch *batch_of_case(Worker *worker, const Case *whole);

/* How many members suit one run of the recipe, up to `most`. */
uint32_t batch_size(Arena *arena, const Recipe *recipe, uint32_t most);

/* Drops the members that have a forbidden feature, or leave the subset. NULL if none is left. */
Batch *batch_finish(Worker *worker, Batch *batch);

EntityGraph *batch_graph(Arena *arena, Batch *batch);

/* The text of some members, and of what they refer to. */
Span batch_slice(Arena *arena, Batch *batch, const Member *members, uint32_t count);

/* A case that holds some consecutive members, and what they refer to. The first call costs O(batch). */
Case batch_part(Worker *worker, Batch *batch, uint32_t first, uint32_t count);

/* The same for one member, with the record of how it was made. */
Case batch_member(Worker *worker, Batch *batch, uint32_t index);
