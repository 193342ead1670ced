/* Batches: many functions in one module, so that one run of opt serves them all. Each function is a case. */
#pragma once

#include "campaign/cases/cases.h"
#include "core/text/entities.h"

typedef struct Member Member;
typedef struct Batch Batch;

/* A function of a batch. It is visible outside the module, so no pass may change what it does. */
struct Member {
    Span name;           /* without its @ or quotes */
    const char *pattern; /* the generator's, for it or its first ancestor; NULL if that is a seed's */
    uint64_t seed;       /* of the generator, or of the edits */
    bool is_promising;   /* set by whoever runs it: opt changed it, and compare could judge that */
};

typedef VECTOR(Member) Members;

struct Batch {
    Case whole;
    Members members;
    Batch *unedited;    /* if its members are mutants, the text in which each is still a copy of its parent */
    EntityGraph *graph; /* made when it is first needed; functions are also named there as members are */
};

/* All of these work in the worker's arena. Those that make a batch make at most `most` members, and give NULL if the
 * attempt gave none; another may. */

/* From the generator or from a seed, with a recipe of the target's. */
Batch *batch_make(Worker *worker, const Target *target, uint32_t most);

/* A case's own functions, as they are. */
Batch *batch_of_case(Worker *worker, const Case *whole);

/* Mutants of some members, under the same recipe: of the promising ones, if there are any. */
Batch *batch_mutate(Worker *worker, Batch *parent, uint32_t most);

/* A case that holds some consecutive members, and what they refer to. The first call costs O(batch). */
Case batch_part(Worker *worker, Batch *batch, uint32_t first, uint32_t count);

/* The same for one member, with the record of how it was made. */
Case batch_member(Worker *worker, Batch *batch, uint32_t index);
