/* The step that runs opt: its passes, their parameters and their knobs. */
#include "harness/targets/llvm.h"

#include "gen/bare.h"
#include "harness/catalog/passes.h"
#include "harness/recipe/pipeline.h"

enum {
    LONGEST_LIST = 6,
    MOST_PARAMETERS = 4,
    MAIN_PASS_WEIGHT = 4, /* passes of at least this weight are used widely enough to take even exotic IR */
    PATTERN_FACTOR = 3,   /* on the weight of a pass that runs alone, if the generator has a pattern for it */
    FIRST_LLVM_WITH_PTR = LLVM_LAST_WITH_TYPED_POINTERS + 1,
};

/* What this LLVM calls the pass; NULL if it lacks it. */
static const char *known_name(const RecipeBuilder *builder, const Pass *pass) {
    const Map *known = &builder->toolchain->passes;
    if (toolchain_has(known, span_of(pass->name)))
        return pass->name;
    return pass->older_name && toolchain_has(known, span_of(pass->older_name)) ? pass->older_name : NULL;
}

static bool pass_fits(const RecipeBuilder *builder, const Platform *platform, const Pass *pass) {
    Span rest = span_or_empty(pass->after);
    for (Span earlier; span_next_field(&rest, ',', &earlier);)
        if (!toolchain_has(&builder->toolchain->passes, earlier))
            return false;
    bool instrumentable =
        !platform->is_judged && platform->triple && strcmp(platform->triple, "x86_64-unknown-linux-gnu") == 0;
    if ((pass->scope == PASS_INSTRUMENTS && !instrumentable) ||
        (builder->requirements.exotic && (pass->weight < MAIN_PASS_WEIGHT || pass->after)))
        return false;
    return pass->weight && known_name(builder, pass) && (platform->triple || !pass->needs_triple) &&
           !(pass->without & (builder->requirements.features | builder->recipe->with));
}

/* "name<a;b>", with only the parameters that this LLVM lists. */
static const char *with_parameters(RecipeBuilder *builder, const Pass *pass) {
    const char *name = known_name(builder, pass);
    if (!name)
        return pass->name;
    const char *line = map_get(&builder->toolchain->passes, span_of(name)), *required = pass->required_parameter;
    const char *chosen = required && strstr(line, required) ? required : "";
    for (int count = 0; pass->parameters && count < MOST_PARAMETERS && builder_chance(builder, 60); count++) {
        const char *parameter = builder_item(builder, pass->parameters);
        const char *key = arena_string(builder->arena, span_before(span_of(parameter), "="));
        if (strstr(line, key) && !strstr(chosen, key))
            chosen = arena_printf(builder->arena, "%s%s%s", chosen, *chosen ? ";" : "", parameter);
    }
    return *chosen ? arena_printf(builder->arena, "%s<%s>", name, chosen) : name;
}

typedef struct {
    const Pass *pass; /* NULL for a module pass that has no row */
    const char *text;
} ListedPass;

typedef VECTOR(ListedPass) PassList;

/* Most loop passes and both vectorizers do little until the code is in the form that these leave. */
static void add_warm_up(RecipeBuilder *builder, PassList *list) {
    Span rest = span_of(builder_alternative(
        builder, "sroa|sroa simplifycfg|sroa loop-rotate|loop-simplify lcssa|sroa simplifycfg loop-rotate licm"));
    for (Span name; span_next_field(&rest, ' ', &name);)
        VECTOR_PUSH(builder->arena, *list, (ListedPass){pass_find(name), arena_string(builder->arena, name)});
}

/* Left to itself, opt takes the whole list to be of the first pass's kind, so a mixed one goes inside module(). */
static const char *join_passes(Arena *arena, PassList list, bool in_module) {
    const char *joined = "";
    for (const ListedPass *item = list.items; item < list.items + list.count; item++)
        joined = arena_printf(arena, "%s%s%s", joined, *joined ? "," : "",
                              item->pass ? pass_in_pipeline(arena, item->pass, item->text, in_module) : item->text);
    return arena_printf(arena, in_module && list.count > 1 ? "-passes=module(%s)" : "-passes=%s", joined);
}

static void favour_patterns(uint32_t *weights, Arena *arena) {
    Map aimed_at = {0};
    const BarePatternInfo *pattern;
    for (size_t index = 0; (pattern = bare_pattern_at(index)); index++)
        for (Span rest = span_of(pattern->passes), name; span_next_field(&rest, ' ', &name);)
            *map_slot(arena, &aimed_at, name) = weights;
    for (size_t index = 0; index < pass_count; index++)
        weights[index] *= map_get(&aimed_at, span_of(pass_table[index].name)) ? PATTERN_FACTOR : 1;
}

static void add_pass_list(RecipeBuilder *builder, const Platform *platform, bool single) {
    uint32_t *weights = ARENA_ARRAY(builder->arena, uint32_t, pass_count);
    for (size_t index = 0; index < pass_count; index++)
        weights[index] = pass_fits(builder, platform, &pass_table[index]) ? pass_table[index].weight : 0;
    if (single)
        favour_patterns(weights, builder->arena);
    PassList list = {0};
    if (!single && builder_chance(builder, 35))
        add_warm_up(builder, &list);
    bool in_module = false;
    for (uint32_t count = single ? 1 : choice_between(builder->choice, 1, LONGEST_LIST); count--;) {
        size_t index = builder_weighted(builder, weights, pass_count);
        const Pass *pass = &pass_table[index < pass_count ? index : 0];
        builder_without(builder, pass->without);
        if (builder_chance(builder, 60))
            builder_knobs(builder, pass->knobs, choice_between(builder->choice, 1, 3));
        if (pass->attribute && builder->toolchain->llvm_version >= 18) {
            builder_optional(builder, arena_printf(builder->arena, "-force-attribute=%s", pass->attribute));
            VECTOR_PUSH(builder->arena, list, (ListedPass){NULL, "forceattrs"});
        }
        const char *text = with_parameters(builder, pass);
        VECTOR_PUSH(builder->arena, list, (ListedPass){pass, text});
        in_module |=
            pass->scope == PASS_MODULE || pass->scope == PASS_INSTRUMENTS || pass->needs_summary || pass->after;
        if (pass->scope == PASS_INSTRUMENTS)
            break;
    }
    builder_optional(builder, join_passes(builder->arena, list, in_module));
}

/* A sanitizer's pass may write invalid IR for a system that has no runtime for it, so only Linux is drawn for one. */
static bool may_instrument(const RecipeBuilder *builder, const Platform *platform) {
    return builder->options.triple || builder->requirements.triple ||
           (platform->triple && strstr(platform->triple, "-linux"));
}

/* The passes of the user or of the advice, now and then with their knobs. One that is named bare gets the parameter
 * without which it would give up on ordinary code. False if the case has what one of them is not meant to handle. */
static bool add_aimed_passes(RecipeBuilder *builder, const Platform *platform, const char *pipeline,
                             uint32_t knob_percent) {
    Spans passes = pipeline_passes(builder->arena, pipeline);
    bool suits = true;
    for (uint32_t index = 0; index < passes.count; index++) {
        const Pass *pass = pass_find_by_name(span_before(passes.items[index], "<"));
        if (!pass)
            continue;
        suits &= builder_without(builder, pass->without) &&
                 (pass->scope != PASS_INSTRUMENTS || may_instrument(builder, platform));
        if (builder_chance(builder, knob_percent))
            builder_knobs(builder, pass->knobs, choice_between(builder->choice, 1, 3));
    }
    pipeline = pipeline_completed(builder->arena, builder->toolchain, pipeline);
    builder_optional_word(builder, arena_printf(builder->arena, "-passes=%s", pipeline));
    return suits;
}

/* A forced vector width also permits reordering a sum of floats, which rightly changes its result. */
static void keep_float_order(RecipeBuilder *builder) {
    Strings words = VECTOR_LAST(builder->recipe->steps).words;
    for (uint32_t index = 0; index < words.count; index++)
        if (strstr(words.items[index], "-force-vector-width")) {
            builder_words(builder, KEEP_FLOAT_ORDER_OPTION);
            return;
        }
}

/* The user's processor stands, and one that the advice names fits no other triple than its own. */
static void add_advised_options(RecipeBuilder *builder, const Aim *advice) {
    for (uint32_t index = 0; advice && index < advice->words.count; index++) {
        Span name = span_before(span_of(advice->words.items[index]), "=");
        if (!builder->options.triple || !span_is_listed(name, " -mcpu -mattr -data-layout "))
            builder_option(builder, advice->words.items[index]);
    }
}

bool add_opt_step(RecipeBuilder *builder, const Platform *platform, PassMix mix) {
    const Aim *aim = builder->target->aim;
    builder_step(builder, STEP_COMPILE, "opt");
    add_platform(builder, platform);
    for (uint32_t index = 0; aim && index < aim->words.count; index++)
        builder_optional_word(builder, aim->words.items[index]);
    add_advised_options(builder, mix.advice);
    const char *passes = aim && aim->passes ? aim->passes : mix.advice ? mix.advice->passes : NULL;
    bool pipeline = !passes && !builder_chance(builder, 100 - mix.pipeline_percent);
    if (passes) {
        if ((!platform->triple && pipeline_needs_triple(passes)) ||
            !add_aimed_passes(builder, platform, passes, mix.advice ? 20 : 50))
            return false;
    } else if (pipeline) {
        builder_optional(builder,
                         arena_printf(builder->arena, "-passes=%s", builder_alternative(builder, default_pipelines)));
        if (builder_chance(builder, 25))
            builder_knobs(builder, pipeline_knobs, choice_between(builder->choice, 1, 3));
    } else {
        add_pass_list(builder, platform, mix.single_percent && builder_chance(builder, mix.single_percent));
    }
    if (platform->is_judged)
        keep_float_order(builder);
    /* A pipeline's output is verified anyway, and bisection names the pass at far less cost. */
    if (!pipeline || builder_chance(builder, 25))
        builder_optional(builder, "-verify-each");
    if (!pipeline && !mix.single_percent && builder_chance(builder, 30))
        builder_knobs(builder, "-verify-analysis-invalidation", 1);
    builder_words(builder, "-S {} -o opt.ll");
    return true;
}

static bool changes_behaviour(Arena *arena, const Step *step) {
    Spans names = pipeline_passes(arena, step_pipeline(step));
    for (uint32_t index = 1; index < step->words.count; index++)
        VECTOR_PUSH(arena, names, span_of(step->words.items[index]));
    for (uint32_t index = 0; index < names.count; index++) {
        const Pass *pass = pass_find_by_name(span_before(names.items[index], "<"));
        if (span_is_listed(names.items[index], behaviour_changers) || (pass && !pass_keeps_behaviour(pass)))
            return true;
    }
    return false;
}

bool add_compare_step(RecipeBuilder *builder) {
    if (builder->toolchain->llvm_version < FIRST_LLVM_WITH_PTR)
        return builder_refuse(builder, "compare needs opaque pointers, which came with LLVM 15");
    if (changes_behaviour(builder->arena, &VECTOR_LAST(builder->recipe->steps)))
        return builder_refuse(builder, "its passes are meant to change what a function does");
    builder_step(builder, STEP_COMPARE, TOOL_SELF " compare {} opt.ll");
    return true;
}
