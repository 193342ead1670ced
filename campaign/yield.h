/* What has paid lately, and what has wasted time.
 *
 * A case has traits: its target, each word of its recipe, the way it was made, its features. Each trait keeps a fading
 * account of the time spent on its cases, the new code and findings that they gave, and the time that went to failures
 * already known. An account fades only as its own trait is used, so one that is left alone keeps its old, higher rate
 * while the others fall, and gets another turn. Plain data; the caller locks. */
#pragma once

#include "harness/recipe.h"

enum { YIELD_ACCOUNTS = 1 << 14, MOST_TRAITS = 96 };

typedef struct {
    uint64_t trait;
    double recent_seconds, reward;
    double seconds, wasted_seconds;
} Account;

typedef struct {
    Account accounts[YIELD_ACCOUNTS];
} Yields;

typedef struct {
    uint64_t target; /* itself a trait, which the others are measured against */
    uint64_t items[MOST_TRAITS];
    uint32_t count;
} Traits;

Traits traits_of_target(const char *name);
void traits_add(Traits *traits, Span name);
void traits_add_recipe(Traits *traits, const Recipe *recipe);

/* The recipe's back end, paired with each of its triple, its selector and the way in which the case was made. */
void traits_add_back_end(Traits *traits, const Recipe *recipe, const char *method);

void yield_record(Yields *yields, const Traits *traits, double seconds, double reward, bool wasted);

/* The reward per second that the traits promise, as a multiple of their target's. */
double yield_promise(const Yields *yields, const Traits *traits);

/* From 1 down to a small fraction, by how much more of its time the worst of them wastes than their target does. */
double yield_thrift(const Yields *yields, const Traits *traits);
