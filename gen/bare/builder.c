#include "gen/bare/builder.h"

#include "gen/bare/expand.h"
#include "gen/bare/sketch/sketch.h"
#include "mutate/probe.h"

/* Patterns that were not written for a pass still reach parts of it that its own do not. */
enum { AIMED_PERCENT = 80 };

/* A pass that no pattern names is probably about phis, but may be about anything. */
enum { PLUGIN_PERCENT = 70 };

/* Many patterns name a common pass, and would crowd out the few that were written for it. */
enum { FIRST_PASS_FACTOR = 3 };

typedef struct {
    BarePatternInfo info;
    uint32_t weight;
    Span text;
} Pattern;

static const Pattern patterns[] = {
#define PATTERN(name, weight, passes, summary, ...) {{name, summary, passes}, weight, SPAN_INIT(#__VA_ARGS__)},
#include "gen/bare/patterns/patterns.def"
#undef PATTERN
};

typedef struct {
    uint32_t weights[COUNT_OF(patterns)], total_weight;
} PatternSet;

struct BareBuilder {
    Map rules, words;
    uint32_t llvm_version;
    PatternSet all, aimed;
    const char *aimed_at;
    uint32_t aimed_percent;
};

const BarePatternInfo *bare_pattern_at(size_t index) {
    return index < COUNT_OF(patterns) ? &patterns[index].info : NULL;
}

static bool is_in_pass_name(char byte) {
    return byte == '-' || (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9');
}

static bool pipeline_names(const char *pipeline, Span pass) {
    for (const char *at = pipeline; (at = span_search(span_of(at), pass)); at += pass.length)
        if ((at == pipeline || !is_in_pass_name(at[-1])) && !is_in_pass_name(at[pass.length]))
            return true;
    return false;
}

/* 0 if the pattern aims at none of the pipeline's passes. */
static uint32_t weight_for(const Pattern *pattern, const char *pipeline) {
    uint32_t factor = FIRST_PASS_FACTOR;
    for (Span rest = span_of(pattern->info.passes), pass; span_next_field(&rest, ' ', &pass); factor = 1)
        if (pipeline_names(pipeline, pass))
            return factor * pattern->weight;
    return 0;
}

/* With NULL, all of them. */
static void weigh_patterns(PatternSet *set, const char *pipeline) {
    set->total_weight = 0;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        set->total_weight += set->weights[i] = pipeline ? weight_for(&patterns[i], pipeline) : patterns[i].weight;
}

static void aim_at(BareBuilder *builder, const char *pipeline) {
    builder->aimed_at = pipeline;
    weigh_patterns(&builder->aimed, pipeline);
    builder->aimed_percent = builder->aimed.total_weight ? AIMED_PERCENT : 0;
    bool has_level = strstr(pipeline, "<O"); /* as default<O2> has, which runs passes of every kind */
    if (!builder->aimed_percent && !has_level) {
        weigh_patterns(&builder->aimed, "plugins");
        builder->aimed_percent = PLUGIN_PERCENT;
    }
}

static const Pattern *draw_pattern(BareBuilder *builder, const BareCase *wanted) {
    if (wanted->passes && (!builder->aimed_at || strcmp(builder->aimed_at, wanted->passes) != 0))
        aim_at(builder, wanted->passes);
    Choice choice = choice_from_seed(~wanted->seed);
    bool is_aimed = wanted->passes && builder->aimed_percent && choice_percent(&choice, builder->aimed_percent);
    const PatternSet *set = is_aimed ? &builder->aimed : &builder->all;
    size_t row = 0;
    for (uint32_t left = choice_below(&choice, set->total_weight); left >= set->weights[row]; row++)
        left -= set->weights[row];
    return &patterns[row];
}

static const Pattern *find_pattern(const char *name) {
    for (const Pattern *pattern = patterns; pattern < patterns + COUNT_OF(patterns); pattern++)
        if (strcmp(pattern->info.name, name) == 0)
            return pattern;
    return NULL;
}

bool bare_pattern_exists(const char *name, Diagnostic *diagnostic) {
    return !name || find_pattern(name) ||
           diagnostic_fail(diagnostic, "unknown pattern '%s'; 'phistress list patterns' names them", name);
}

static void replace_rule(Arena *arena, Map *rules, Span name, Span replacement) {
    void *rule = map_get(rules, replacement);
    *map_slot(arena, rules, name) = rule;
}

BareBuilder *bare_builder_new(Arena *arena, uint32_t llvm_version, bool is_compiled) {
    BareBuilder *builder = ARENA_NEW(arena, BareBuilder);
    *builder = (BareBuilder){expansion_rules(arena), sketch_words(arena), .llvm_version = llvm_version};
    weigh_patterns(&builder->all, NULL);
    if (is_compiled) {
        replace_rule(arena, &builder->rules, SPAN("types"), SPAN("machine_types"));
        replace_rule(arena, &builder->rules, SPAN("bytes"), SPAN("machine_types"));
        replace_rule(arena, &builder->rules, SPAN("wrap"), SPAN("machine_wrap"));
    }
    return builder;
}

Function *bare_build(BareBuilder *builder, BareCase *wanted, Module *module) {
    static const uint8_t edit_counts[] = {0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6};
    const Pattern *pattern = wanted->pattern ? find_pattern(wanted->pattern) : draw_pattern(builder, wanted);
    Choice choice = choice_from_seed(wanted->seed);
    Buffer sketch = {0};
    wanted->pattern = pattern->info.name;
    expand_pattern(module->arena, &builder->rules, &choice, SPAN("@prelude"), pattern->text, &sketch);
    Function *function = sketch_build(module, &builder->words, buffer_take(module->arena, &sketch),
                                      span_of(wanted->name), &choice, builder->llvm_version);
    ProbeOptions probe = {.edits = CHOICE_OF(&choice, edit_counts), .llvm_version = builder->llvm_version};
    probe.seed = choice_bits(&choice);
    if (probe.edits)
        mutate_probe(function, probe, NULL);
    return function;
}
