/* One fault may be noticed at two places, and so get two signatures. Findings whose reduced cases have matching keys
 * are taken to be one. */
#pragma once

#include "campaign/reduce/reduce.h"

enum { INGREDIENT_WORDS = 8 };

/* Each hash is 0 where it does not apply. */
typedef struct {
    uint64_t sufficient; /* two keys that share this match */
    uint64_t decisive;   /* so do two that share this; and two that differ in it are never merely alike */

    /* For findings whose cases need only be alike: a hash of where they fail, and a bit for each ingredient. */
    uint64_t place, ingredients[INGREDIENT_WORDS];
    bool loosely_alike;
    uint64_t symptom; /* a hash of what compare saw go wrong; two that have one must have the same */
    size_t size;      /* of a case that compare found wrong */

    bool is_early; /* it holds though the case is not fully reduced */
} DuplicateKey;

/* `pass` may be NULL. Of the reduction's outcome, only the log is read. O(text). */
DuplicateKey duplicate_key_of(FindingKind kind, const char *signature, const char *pass, const Reduction *reduction);

/* Whether a case lacks one of the operations of a reduced wrong result. */
bool duplicate_key_rules_out(const DuplicateKey *key, Span text);

void duplicate_key_add_ingredient(DuplicateKey *key, Span name);

bool duplicate_keys_match(const DuplicateKey *a, const DuplicateKey *b);
