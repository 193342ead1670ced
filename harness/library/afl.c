/* An AFL++ custom mutator, for AFL_CUSTOM_MUTATOR_LIBRARY. PHISTRESS_SETTINGS holds any settings, separated by spaces:
 * "mode=preserve,valid steps=3". It needs none of AFL++'s headers, since the fuzzer's state is not looked at. */
#include "harness/library/phistress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Phistress *context;
    uint64_t seed;
    uint8_t *mutant;
    size_t capacity;
} Plugin;

/* AFL++ has no way to be told of a failure, and would go on to fuzz with settings that the user did not ask for. */
static _Noreturn void give_up(const char *what, const char *why) {
    fprintf(stderr, "phistress-afl: %s: %s\n", what, why);
    exit(2);
}

static void *present(void *memory) {
    if (!memory)
        give_up("cannot go on", "out of memory");
    return memory;
}

static void apply_settings(Phistress *context, const char *settings) {
    char *copy = present(strdup(settings)), *rest = NULL;
    for (char *name = strtok_r(copy, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        char *sign = strchr(name, '=');
        if (!sign)
            give_up("PHISTRESS_SETTINGS", "each setting is NAME=VALUE");
        *sign = '\0';
        if (phistress_set(context, name, sign + 1) != 0)
            give_up("PHISTRESS_SETTINGS", phistress_error(context));
    }
    free(copy);
}

void *afl_custom_init(void *fuzzer, unsigned seed) {
    (void)fuzzer;
    const char *settings = getenv("PHISTRESS_SETTINGS");
    Plugin *plugin = present(calloc(1, sizeof *plugin));
    plugin->context = phistress_new();
    plugin->seed = (uint64_t)seed << 32;
    apply_settings(plugin->context, settings ? settings : "");
    return plugin;
}

size_t afl_custom_fuzz(void *state, const uint8_t *data, size_t size, uint8_t **out, const uint8_t *donor,
                       size_t donor_size, size_t max_size) {
    Plugin *plugin = state;
    if (plugin->capacity <= max_size) {
        free(plugin->mutant);
        plugin->mutant = present(malloc(plugin->capacity = max_size + 1));
    }
    *out = plugin->mutant;
    return phistress_fuzz_crossover(plugin->context, data, size, donor, donor_size, *out, max_size, plugin->seed++);
}

/* Goes into the names of the queue's files. */
const char *afl_custom_describe(void *state, size_t longest) {
    (void)state;
    return longest >= strlen("phistress") ? "phistress" : "";
}

void afl_custom_deinit(void *state) {
    Plugin *plugin = state;
    phistress_free(plugin->context);
    free(plugin->mutant);
    free(plugin);
}
