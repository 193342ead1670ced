/* phistress stats: how hard each file is on phis. */
#include "core/ir/stats.h"
#include "cli/common/command.h"
#include "cli/common/input.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

typedef struct {
    bool json;
} StatsOptions;

static const Option options[] = {
    {"json", NULL, "print one JSON object a line", OPTION_FLAG, .offset = offsetof(StatsOptions, json)},
    {0},
};

#define COUNT(field)                                                                                                   \
    { #field, offsetof(Stats, field) }
static const struct {
    const char *key;
    size_t offset;
} counts[] = {
    COUNT(functions),
    COUNT(frozen_functions),
    COUNT(blocks),
    COUNT(instructions),
    COUNT(phis),
    COUNT(phi_entries),
    COUNT(max_fan_in),
    COUNT(max_phis_per_block),
    COUNT(loops),
    COUNT(max_loop_depth),
    COUNT(duplicate_edges),
    COUNT(critical_edges),
    COUNT(unreachable_blocks),
};

static uint64_t count_at(const Stats *stats, size_t index) {
    return *(const uint64_t *)((const char *)stats + counts[index].offset);
}

/* JSON holds only UTF-8, and paths and names may be any bytes. */
static json_t *string_to_json(Arena *arena, Span text) {
    char *copy = arena_string(arena, text);
    json_t *string = json_string(copy);
    for (size_t i = 0; !string && i < text.length; i++)
        copy[i] = (char)(copy[i] & 0x80 ? '?' : copy[i]);
    return string ? string : json_string(copy);
}

static json_t *frozen_list(const Module *module) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (function->frozen)
            json_array_append_new(list, json_pack("{so sI so sb}", "function",
                                                  string_to_json(module->arena, function->value.name), "line",
                                                  (json_int_t)function->frozen->line, "reason",
                                                  string_to_json(module->arena, span_of(function->frozen->message)),
                                                  "invalid", function->invalid));
    }
    return list;
}

static void append_json(Buffer *out, const char *path, const Module *module, const Stats *stats) {
    json_t *object = json_pack("{so ss}", "file", string_to_json(module->arena, span_of(path)), "dialect",
                               dialect_name(module->dialect));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_object_set_new(object, counts[i].key, json_integer((json_int_t)count_at(stats, i)));
    json_object_set_new(object, "irreducible", json_boolean(stats->irreducible));
    json_object_set_new(object, "frozen", frozen_list(module));
    char *line = json_dumps(object, 0);
    buffer_printf(out, "%s\n", line);
    free(line);
    json_decref(object);
}

static void append_table(Buffer *out, const char *path, const Module *module, const Stats *stats) {
    buffer_printf(out, "%s\n  %-20s %s\n", path, "dialect", dialect_name(module->dialect));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        buffer_printf(out, "  %-20s %" PRIu64 "\n", counts[i].key, count_at(stats, i));
    buffer_printf(out, "  %-20s %s\n", "irreducible", stats->irreducible ? "yes" : "no");
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (function->frozen)
            buffer_printf(out, "  @%.*s is frozen: line %u: %s\n", SPAN_ARGS(function->value.name),
                          function->frozen->line, function->frozen->message);
    }
}

static int run_stats(Invocation *invocation) {
    StatsOptions chosen = {0};
    if (!command_parse(invocation, &(OptionGroup){options, &chosen}, 1))
        return invocation->status;
    if (!invocation->operands.count)
        return command_misused(invocation, "name at least one file");
    bool all_read = true, written = true;
    Arena arena = {0};
    Buffer out = {0};
    for (uint32_t i = 0; written && i < invocation->operands.count; i++) {
        const char *path = invocation->operands.items[i];
        Source source;
        const Module *module =
            input_load(&arena, path, &source) ? input_read_partial(&arena, path, &source, &(bool){0}) : NULL;
        all_read &= module != NULL;
        if (module) {
            Stats stats = stats_of_module(module);
            out.length = 0;
            (chosen.json ? append_json : append_table)(&out, path, module, &stats);
            written = command_write(NULL, buffer_span(&out)) == STATUS_DONE;
        }
        arena_reset(&arena);
    }
    buffer_free(&out);
    arena_free(&arena);
    return all_read && written ? STATUS_DONE : STATUS_BAD_INPUT;
}

const Command command_stats = {
    .name = "stats",
    .usage = "FILE... [--json]",
    .summary = "Count blocks, phis, fan-in and loop depth.",
    .run = run_stats,
};
