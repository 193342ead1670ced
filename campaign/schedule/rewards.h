/* Reward statistics: which kinds of case have paid lately, and which have wasted time.
 *
 * A case has tags: its target, each word of its recipe, the way it was made, its features. For each tag we keep
 * decaying sums of the time spent on its cases, of their reward (new blocks and new findings), and of the time that
 * went to failures already known. The sums decay only while the tag is in use. So a tag that is left alone keeps its
 * old, higher rate while the others fall, and gets another turn. Plain data; the caller locks. */
#pragma once

#include "harness/recipe/recipe.h"

enum { REWARD_TABLE_SIZE = 1 << 14, MOST_TAGS = 96 };

typedef struct {
    uint64_t tag;
    double recent_seconds, reward;  /* these decay quickly */
    double seconds, wasted_seconds; /* and these slowly */
} TagStatistics;

typedef struct {
    TagStatistics statistics[REWARD_TABLE_SIZE];
} RewardTable;

typedef struct {
    uint64_t target; /* itself a tag, which the others are measured against */
    uint64_t items[MOST_TAGS];
    uint32_t count;
} CaseTags;

CaseTags tags_of_target(const char *name);
void tags_add(CaseTags *tags, Span name);
void tags_add_recipe(CaseTags *tags, const Recipe *recipe);

/* Adds the recipe's back end, paired with each of its triple, its selector and the way in which the case was made. */
void tags_add_back_end(CaseTags *tags, const Recipe *recipe, const char *method);

void rewards_record(RewardTable *rewards, const CaseTags *tags, double seconds, double reward, bool wasted);

/* The reward per second that the tags promise, as a multiple of their target's. */
double rewards_expected_rate(const RewardTable *rewards, const CaseTags *tags);

/* A factor for the case's weight: 1, or less if one of the tags wastes more of its time than their target does. */
double rewards_waste_discount(const RewardTable *rewards, const CaseTags *tags);
