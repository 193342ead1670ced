#include "campaign/schedule/rewards.h"
#include "core/base/hash.h"
#include "harness/catalog/back_ends.h"

#include <ctype.h>
#include <math.h>

enum { LONGEST_PROBE = 32 }; /* of the hash table, which is fixed in size and so may fill */

/* The time constants of decay, in seconds of a tag's own cases. Code is new only once, so rewards fade quickly, but a
 * known hang stays as long as the compiler does. */
static const double reward_memory = 2, waste_memory = 20;

/* An untried tag counts as having paid `hoped_rate` times its target's rate for `hope_seconds`, so it is soon tried. */
static const double hoped_rate = 2, hope_seconds = 0.1;

/* It also counts as having wasted nothing for this long, so that one failure does not condemn it. */
static const double trust_seconds = 0.3;

/* A tag that wastes half of its time is drawn an eighth as often. None is shut out, since it may hide another bug. */
static const double waste_power = 3, least_discount = 0.01;

CaseTags tags_of_target(const char *name) { return (CaseTags){.target = hash_bytes(span_of(name)) | 1}; }

static void add_hash(CaseTags *tags, uint64_t hash) {
    uint64_t tag = hash_pair(tags->target, hash) | 1;
    for (uint32_t i = 0; i < tags->count; i++)
        if (tags->items[i] == tag)
            return;
    if (tags->count < MOST_TAGS)
        tags->items[tags->count++] = tag;
}

void tags_add(CaseTags *tags, Span name) { add_hash(tags, hash_bytes(name)); }

/* A list of passes gives a tag for each; a threshold gives one whatever its value. */
static void add_word(CaseTags *tags, const char *word) {
    while (*word) {
        size_t length = strcspn(word, "=,()");
        if (length && !isdigit((uint8_t)word[word[0] == '-']))
            tags_add(tags, (Span){word, length});
        word += length + (word[length] != '\0');
    }
}

void tags_add_recipe(CaseTags *tags, const Recipe *recipe) {
    for (uint32_t step = 0; step < recipe->steps.count; step++)
        for (uint32_t i = 0; i < recipe->steps.items[step].words.count; i++)
            add_word(tags, recipe->steps.items[step].words.items[i]);
}

void tags_add_back_end(CaseTags *tags, const Recipe *recipe, const char *method) {
    const BackEnd *back_end = recipe_back_end(recipe);
    if (!back_end)
        return;
    uint64_t family = hash_bytes(span_of(back_end->family)), selector = 0;
    for (uint32_t i = 0; i < recipe->steps.count; i++)
        selector |=
            step_has_word(&recipe->steps.items[i], "-global-isel") + 2u * step_has_word(&recipe->steps.items[i], "-O0");
    add_hash(tags, hash_pair(family, selector));
    add_hash(tags, hash_pair(family, hash_bytes(span_of(method))));
    add_hash(tags, hash_pair(family, hash_bytes(span_or_empty(recipe->triple))));
}

/* The tag's own slot, or else a free one, or else another tag's, which it may take over. */
static size_t find_slot(const RewardTable *rewards, uint64_t tag) {
    size_t slot = 0;
    for (size_t probe = 0; probe < LONGEST_PROBE; probe++) {
        slot = ((tag >> 1) + probe) % REWARD_TABLE_SIZE;
        if (rewards->statistics[slot].tag == tag || !rewards->statistics[slot].tag)
            break;
    }
    return slot;
}

static TagStatistics statistics_of(const RewardTable *rewards, uint64_t tag) {
    const TagStatistics *statistics = &rewards->statistics[find_slot(rewards, tag)];
    return statistics->tag == tag ? *statistics : (TagStatistics){.tag = tag};
}

void rewards_record(RewardTable *rewards, const CaseTags *tags, double seconds, double reward, bool wasted) {
    double reward_kept = exp(-seconds / reward_memory), waste_kept = exp(-seconds / waste_memory);
    for (uint32_t i = 0; i <= tags->count; i++) {
        TagStatistics statistics = statistics_of(rewards, i < tags->count ? tags->items[i] : tags->target);
        statistics.recent_seconds = statistics.recent_seconds * reward_kept + seconds;
        statistics.reward = statistics.reward * reward_kept + reward;
        statistics.seconds = statistics.seconds * waste_kept + seconds;
        statistics.wasted_seconds = statistics.wasted_seconds * waste_kept + (wasted ? seconds : 0);
        rewards->statistics[find_slot(rewards, statistics.tag)] = statistics;
    }
}

double rewards_expected_rate(const RewardTable *rewards, const CaseTags *tags) {
    TagStatistics target = statistics_of(rewards, tags->target);
    if (target.reward < 1 || tags->count == 0)
        return 1;
    double usual = target.reward / (target.recent_seconds + hope_seconds), logarithms = 0;
    for (uint32_t i = 0; i < tags->count; i++) {
        TagStatistics statistics = statistics_of(rewards, tags->items[i]);
        double ratio =
            (statistics.reward / usual + hoped_rate * hope_seconds) / (statistics.recent_seconds + hope_seconds);
        logarithms += log(ratio);
    }
    /* Between the product of the ratios and their geometric mean. Tags go together, so the product would count one
     * cause many times; the mean would drown the one tag that matters among dozens. */
    return exp(logarithms / sqrt(tags->count));
}

static double useful_share(TagStatistics statistics) {
    return 1 - statistics.wasted_seconds / (statistics.seconds + trust_seconds);
}

double rewards_waste_discount(const RewardTable *rewards, const CaseTags *tags) {
    double usual = useful_share(statistics_of(rewards, tags->target)), worst = usual;
    for (uint32_t i = 0; i < tags->count; i++)
        worst = fmin(worst, useful_share(statistics_of(rewards, tags->items[i])));
    return fmax(least_discount, pow(worst / usual, waste_power));
}
