#include "harness/targets/recipe_builder.h"

#include "core/base/pattern.h"
#include "core/emit/emit.h"
#include "harness/catalog/alternatives.h"
#include "harness/catalog/passes.h"

#include <stdlib.h>

bool builder_chance(RecipeBuilder *builder, uint32_t percent) {
    return !builder->options.plain && choice_percent(builder->choice, percent);
}

size_t builder_weighted(RecipeBuilder *builder, const uint32_t *weights, size_t count) {
    uint32_t total = 0;
    for (size_t index = 0; index < count; index++)
        total += weights[index];
    size_t index = 0;
    uint32_t left = total && !builder->options.plain ? choice_below(builder->choice, total) : 0;
    for (; index < count && left >= weights[index]; index++)
        left -= weights[index];
    return index;
}

/* NULL for a plain recipe, which takes the first of every choice. */
static Choice *choice_of(const RecipeBuilder *builder) { return builder->options.plain ? NULL : builder->choice; }

const char *builder_alternative(RecipeBuilder *builder, const char *alternatives) {
    return alternatives_pick(builder->arena, choice_of(builder), alternatives, builder->toolchain->llvm_version);
}

const char *builder_item(RecipeBuilder *builder, const char *list) {
    return pattern_resolve(builder->arena, choice_of(builder), pattern_pick(choice_of(builder), span_of(list), ' '));
}

static void add_words(RecipeBuilder *builder, const char *words, bool optional) {
    Step *step = &VECTOR_LAST(builder->recipe->steps);
    Span rest = span_or_empty(words);
    for (Span field; span_next_field(&rest, ' ', &field);) {
        const char *word = arena_string(builder->arena, field);
        if (*word)
            VECTOR_PUSH(builder->arena, step->words, word);
        if (*word && optional)
            VECTOR_PUSH(builder->arena, step->optional, word);
    }
}

void builder_words(RecipeBuilder *builder, const char *words) { add_words(builder, words, false); }
void builder_optional(RecipeBuilder *builder, const char *words) { add_words(builder, words, true); }

void builder_optional_word(RecipeBuilder *builder, const char *word) {
    Step *step = &VECTOR_LAST(builder->recipe->steps);
    VECTOR_PUSH(builder->arena, step->words, word);
    VECTOR_PUSH(builder->arena, step->optional, word);
}

void builder_step(RecipeBuilder *builder, StepRole role, const char *words) {
    VECTOR_PUSH(builder->arena, builder->recipe->steps, (Step){.role = role});
    builder_words(builder, words);
}

static Span option_name(const char *word) {
    word += strspn(word, "-");
    return (Span){word, strcspn(word, "=")};
}

static void add_option(RecipeBuilder *builder, const char *word, const Map *known) {
    const Step *step = &VECTOR_LAST(builder->recipe->steps);
    bool wanted = !known || toolchain_has(known, option_name(word));
    for (uint32_t index = 1; index < step->words.count; index++)
        wanted &= !span_equal(option_name(step->words.items[index]), option_name(word));
    if (!wanted)
        return;
    builder_optional(builder, word);
    for (const KnobCompanion *row = knob_companions; row->name; row++)
        if (span_equal(option_name(row->name), option_name(word)))
            add_option(builder, row->companion, known);
}

void builder_option(RecipeBuilder *builder, const char *word) { add_option(builder, word, NULL); }

static void add_options(RecipeBuilder *builder, const char *list, uint32_t count, const Map *known) {
    while (list && count--)
        add_option(builder, builder_item(builder, list), known);
}

void builder_flags(RecipeBuilder *builder, const char *list, uint32_t count) {
    add_options(builder, list, count, NULL);
}
void builder_knobs(RecipeBuilder *builder, const char *list, uint32_t count) {
    add_options(builder, list, count, &builder->toolchain->options);
}

bool builder_without(RecipeBuilder *builder, FeatureSet features) {
    builder->recipe->without |= features;
    FeatureSet clash = builder->requirements.features & features;
    return !clash ||
           builder_refuse(builder, arena_printf(builder->arena, "it has the feature %s, which the target lacks",
                                                feature_table[__builtin_ctzll(clash)].name));
}

bool builder_refuse(RecipeBuilder *builder, const char *objection) {
    if (builder->options.objection)
        *builder->options.objection = objection;
    return false;
}

bool builder_knows_processor(RecipeBuilder *builder) {
    return !builder->requirements.exotic || builder->requirements.names_processor ||
           builder_refuse(builder, "it has target-specific IR, but no \"target-cpu\" attribute to compile that for");
}

bool builder_has_tool(RecipeBuilder *builder, const char *name) {
    return recipe_find_tool(builder->arena, builder->recipe, builder->toolchain, name) != NULL;
}

static FeatureSet beyond_language(const char *name) {
    Diagnostic diagnostic;
    const Language *language = language_named(name, &diagnostic);
    FeatureSet supported = 0;
    return language && language->features && features_parse(language->features, &supported, &diagnostic)
               ? FEATURES_ALL & ~supported
               : 0;
}

static void allow_opaque_pointers(RecipeBuilder *builder) {
    Span input = builder->options.input;
    bool opaque =
        input.length ? span_find(input, "ptr ") || span_find(input, "ptr,") : builder->recipe->dialect == DIALECT_PTR;
    for (uint32_t index = 0;
         builder->toolchain->llvm_version == LLVM_LAST_WITH_TYPED_POINTERS && index < builder->recipe->steps.count;
         index++) {
        Step *step = &builder->recipe->steps.items[index];
        if (step_tool(step)->reads_ir && (opaque || step->role == STEP_SETUP))
            step_add_word(builder->arena, step, OPAQUE_POINTERS_OPTION);
    }
}

/* A processor that is named with no triple is one of this machine's kind. */
static const char *aim_triple(const Aim *aim, const Toolchain *toolchain) {
    return !aim ? NULL : aim->triple || !aim->names_processor ? aim->triple : toolchain->host_triple;
}

enum { ATTEMPTS = 8 };

Recipe *target_build_recipe(Arena *arena, const Target *target, const Toolchain *toolchain, Choice *choice,
                            RecipeOptions options) {
    RecipeBuilder builder = {
        .arena = arena, .target = target, .toolchain = toolchain, .choice = choice, .options = options};
    bool is_llvm = language_is_llvm(target->language);
    builder.requirements = options.requirements ? *options.requirements : module_requirements(arena, options.input);
    /* A writer refuses what it cannot translate, and so only what its compiler lacks counts here. */
    builder.requirements.features =
        (builder.requirements.features & (is_llvm ? FEATURES_ALL : target->without)) | options.with;
    builder.options.triple = options.triple ? options.triple : aim_triple(target->aim, toolchain);
    if (!builder.requirements.triple || !*builder.requirements.triple)
        builder.requirements.triple = builder.options.triple;
    FeatureSet without = target->without | beyond_language(target->language);
    FeatureSet beyond_subset = features_beyond_subset(&target->subset);
    if (is_llvm && toolchain->llvm_version)
        without |= features_newer_than(toolchain->llvm_version);
    Dialect dialect = is_llvm && options.any_dialect && toolchain->llvm_version == LLVM_LAST_WITH_TYPED_POINTERS
                          ? DIALECT_TYPED
                          : DIALECT_PTR;
    without |= features_beyond_dialect(dialect);
    const char *triple = builder.requirements.triple;
    builder_refuse(&builder, triple && options.objection
                                 ? arena_printf(arena, "the target cannot compile it for %s", triple)
                                 : "none of the target's back ends takes its types, attributes or data layout");
    for (int attempt = 0; attempt < ATTEMPTS && (!options.invalid || target->takes & TAKES_INVALID); attempt++) {
        builder.recipe = ARENA_NEW(arena, Recipe);
        *builder.recipe = (Recipe){.target = target->name,
                                   .language = target->language,
                                   .without = beyond_subset,
                                   .subset = target->subset,
                                   .dialect = dialect,
                                   .llvm = toolchain->llvm_directory};
        for (uint32_t index = 0; index < target->tools.count; index++)
            VECTOR_PUSH(arena, builder.recipe->tools, target->tools.items[index]);
        for (uint32_t index = 0; index < toolchain->overrides.count; index++)
            VECTOR_PUSH(arena, builder.recipe->tools, toolchain->overrides.items[index]);
        if (!builder_without(&builder, without) || !target->build(&builder) ||
            (recipe_needs_answer(builder.recipe) && !builder_can_execute(&builder)))
            continue;
        if (!target->from_user)
            allow_opaque_pointers(&builder);
        return builder.recipe;
    }
    return NULL;
}
