#include "campaign/yield.h"
#include "base/hash.h"
#include "harness/machines.h"

#include <ctype.h>
#include <math.h>

enum { LONGEST_PROBE = 32 };

/* In seconds of a trait's own time: how long rewards and waste are remembered, and how much evidence the hope for an
 * untried trait is worth. */
static const double reward_memory = 2, waste_memory = 20, hope_seconds = 0.1, trust_seconds = 0.3;
static const double hoped_promise = 2, least_thrift = 0.01;

Traits traits_of_target(const char *name) { return (Traits){.target = hash_bytes(span_of(name)) | 1}; }

static void add_hash(Traits *traits, uint64_t hash) {
    uint64_t trait = hash_pair(traits->target, hash) | 1;
    for (uint32_t i = 0; i < traits->count; i++)
        if (traits->items[i] == trait)
            return;
    if (traits->count < MOST_TRAITS)
        traits->items[traits->count++] = trait;
}

void traits_add(Traits *traits, Span name) { add_hash(traits, hash_bytes(name)); }

/* A list of passes gives a trait for each; a threshold gives one whatever its value. */
static void add_word(Traits *traits, const char *word) {
    while (*word) {
        size_t length = strcspn(word, "=,()");
        if (length && !isdigit((uint8_t)word[word[0] == '-']))
            traits_add(traits, (Span){word, length});
        word += length + (word[length] != '\0');
    }
}

void traits_add_recipe(Traits *traits, const Recipe *recipe) {
    for (uint32_t step = 0; step < recipe->steps.count; step++)
        for (uint32_t i = 0; i < recipe->steps.items[step].words.count; i++)
            add_word(traits, recipe->steps.items[step].words.items[i]);
}

void traits_add_back_end(Traits *traits, const Recipe *recipe, const char *method) {
    const Machine *machine = machine_of_recipe(recipe);
    if (!machine)
        return;
    uint64_t back_end = hash_bytes(span_of(machine->family)), selector = 0;
    for (uint32_t i = 0; i < recipe->steps.count; i++)
        selector |=
            step_has_word(&recipe->steps.items[i], "-global-isel") + 2u * step_has_word(&recipe->steps.items[i], "-O0");
    add_hash(traits, hash_pair(back_end, selector));
    add_hash(traits, hash_pair(back_end, hash_bytes(span_of(method))));
    add_hash(traits, hash_pair(back_end, hash_bytes(span_of(recipe->triple ? recipe->triple : ""))));
}

/* The trait's own account, or else a free one, or else one that it may take over. */
static size_t find_slot(const Yields *yields, uint64_t trait) {
    size_t slot = 0;
    for (size_t probe = 0; probe < LONGEST_PROBE; probe++) {
        slot = ((trait >> 1) + probe) % YIELD_ACCOUNTS;
        if (yields->accounts[slot].trait == trait || !yields->accounts[slot].trait)
            break;
    }
    return slot;
}

static Account account_of(const Yields *yields, uint64_t trait) {
    const Account *account = &yields->accounts[find_slot(yields, trait)];
    return account->trait == trait ? *account : (Account){.trait = trait};
}

void yield_record(Yields *yields, const Traits *traits, double seconds, double reward, bool wasted) {
    double reward_kept = exp(-seconds / reward_memory), waste_kept = exp(-seconds / waste_memory);
    for (uint32_t i = 0; i <= traits->count; i++) {
        Account account = account_of(yields, i < traits->count ? traits->items[i] : traits->target);
        account.recent_seconds = account.recent_seconds * reward_kept + seconds;
        account.reward = account.reward * reward_kept + reward;
        account.seconds = account.seconds * waste_kept + seconds;
        account.wasted_seconds = account.wasted_seconds * waste_kept + (wasted ? seconds : 0);
        yields->accounts[find_slot(yields, account.trait)] = account;
    }
}

double yield_promise(const Yields *yields, const Traits *traits) {
    Account target = account_of(yields, traits->target);
    if (target.reward < 1 || traits->count == 0)
        return 1;
    double usual = target.reward / (target.recent_seconds + hope_seconds), logarithms = 0;
    for (uint32_t i = 0; i < traits->count; i++) {
        Account account = account_of(yields, traits->items[i]);
        double ratio =
            (account.reward / usual + hoped_promise * hope_seconds) / (account.recent_seconds + hope_seconds);
        logarithms += log(ratio);
    }
    /* The product would count one cause many times, since traits go together; the mean would drown the one that counts.
     */
    return exp(logarithms / sqrt(traits->count));
}

static double useful_share(Account account) { return 1 - account.wasted_seconds / (account.seconds + trust_seconds); }

double yield_thrift(const Yields *yields, const Traits *traits) {
    double usual = useful_share(account_of(yields, traits->target)), worst = usual;
    for (uint32_t i = 0; i < traits->count; i++)
        worst = fmin(worst, useful_share(account_of(yields, traits->items[i])));
    return fmax(least_thrift, pow(worst / usual, 3));
}
