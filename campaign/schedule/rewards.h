/* What has paid lately, and what has wasted time.
 *
 * A case has traits: its target, each word of its recipe, the way it was made, its features. Each trait keeps a fading
 * account of the time spent on its cases, the new code and findings that they gave, and the time that went to failures
 * already known. An account fades only as its own trait is used, so one that is left alone keeps its old, higher rate
 * while the others fall, and gets another turn. Plain data; the caller locks. */
#pragma once

#include "harness/recipe/recipe.h"

enum { REWARD_TABLE_SIZE = 1 << 14, MOST_TAGS = 96 };

typedef struct {
    uint64_t tag;
    double recent_seconds, reward;
    double seconds, wasted_seconds;
} TagStatistics;

typedef struct {
    TagStatistics statistics[REWARD_TABLE_SIZE];
} RewardTable;

typedef struct {
    uint64_t target; /* itself a trait, which the others are measured against */
    uint64_t items[MOST_TAGS];
    uint32_t count;
} CaseTags;

CaseTags tags_of_target(const char *name);
void tags_add(CaseTags *tags, Span name);
void tags_add_recipe(CaseTags *tags, const Recipe *recipe);

/* The recipe's back end, paired with each of its triple, its selector and the way in which the case was made. */
void tags_add_back_end(CaseTags *tags, const Recipe *recipe, const char *method);

void rewards_record(RewardTable *rewards, const CaseTags *tags, double seconds, double reward, bool wasted);

/* The reward per second that the traits promise, as a multiple of their target's. */
double rewards_expected_rate(const RewardTable *rewards, const CaseTags *tags);

/* From 1 down to a small fraction, by how much more of its time the worst of them wastes than their target does. */
double rewards_waste_discount(const RewardTable *rewards, const CaseTags *tags);
