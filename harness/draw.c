#include "harness/draw.h"

#include "text/emit/emit.h"

#include <stdlib.h>

bool draw_chance(Draw *draw, uint32_t percent) { return !draw->options.plain && choice_percent(draw->choice, percent); }

static uint32_t draw_below(Draw *draw, uint32_t bound) {
    return draw->options.plain ? 0 : choice_below(draw->choice, bound);
}

size_t draw_weighted(Draw *draw, const uint32_t *weights, size_t count) {
    uint32_t total = 0;
    for (size_t index = 0; index < count; index++)
        total += weights[index];
    size_t index = 0;
    for (uint32_t left = total ? draw_below(draw, total) : 0; index < count && left >= weights[index]; index++)
        left -= weights[index];
    return index;
}

/* Empty fields count, and separators inside brackets do not. */
static Spans split(Arena *arena, Span text, char separator) {
    Spans fields = {0};
    bool inside = false;
    for (size_t at = 0, start = 0; at <= text.length; at++) {
        if (at == text.length || (text.data[at] == separator && !inside)) {
            VECTOR_PUSH(arena, fields, span_slice(text, start, at));
            start = at + 1;
        } else if (text.data[at] == '[' || text.data[at] == ']') {
            inside = text.data[at] == '[';
        }
    }
    return fields;
}

static const char *resolve(Draw *draw, Span pattern) {
    const char *text = arena_string(draw->arena, pattern);
    for (const char *open, *close; (open = strchr(text, '[')) && (close = strchr(open, ']'));) {
        Spans choices = split(draw->arena, (Span){open + 1, (size_t)(close - open - 1)}, '|');
        Span chosen = choices.items[draw_below(draw, choices.count)];
        text = arena_printf(draw->arena, "%.*s%.*s%s", (int)(open - text), text, SPAN_ARGS(chosen), close + 1);
    }
    return text;
}

const char *draw_alternative(Draw *draw, const char *alternatives) {
    Spans all = alternatives ? split(draw->arena, span_of(alternatives), '|') : (Spans){0}, usable = {0};
    for (uint32_t index = 0; index < all.count; index++) {
        Span each = all.items[index];
        const char *version = span_find(each, " @");
        if (!version || strtoul(version + 2, NULL, 10) <= draw->toolchain->llvm_version)
            VECTOR_PUSH(draw->arena, usable, version ? span_slice(each, 0, (size_t)(version - each.data)) : each);
    }
    return usable.count ? resolve(draw, usable.items[draw_below(draw, usable.count)]) : NULL;
}

const char *draw_item(Draw *draw, const char *list) {
    Spans items = split(draw->arena, span_of(list), ' ');
    return resolve(draw, items.items[draw_below(draw, items.count)]);
}

static void add_words(Draw *draw, const char *words, bool optional) {
    Step *step = &VECTOR_LAST(draw->recipe->steps);
    Span rest = span_of(words ? words : "");
    for (Span field; span_next_field(&rest, ' ', &field);) {
        const char *word = arena_string(draw->arena, field);
        if (*word)
            VECTOR_PUSH(draw->arena, step->words, word);
        if (*word && optional)
            VECTOR_PUSH(draw->arena, step->optional, word);
    }
}

void draw_words(Draw *draw, const char *words) { add_words(draw, words, false); }
void draw_optional(Draw *draw, const char *words) { add_words(draw, words, true); }

void draw_step(Draw *draw, StepRole role, const char *words) {
    VECTOR_PUSH(draw->arena, draw->recipe->steps, (Step){.role = role});
    draw_words(draw, words);
}

static Span option_name(const char *word) {
    word += strspn(word, "-");
    return (Span){word, strcspn(word, "=")};
}

static void add_options(Draw *draw, const char *list, uint32_t count, const Map *known) {
    while (list && count--) {
        const char *word = draw_item(draw, list);
        const Step *step = &VECTOR_LAST(draw->recipe->steps);
        bool wanted = !known || toolchain_has(known, option_name(word));
        for (uint32_t index = 1; index < step->words.count; index++)
            wanted &= !span_equal(option_name(step->words.items[index]), option_name(word));
        if (wanted)
            draw_optional(draw, word);
    }
}

void draw_flags(Draw *draw, const char *list, uint32_t count) { add_options(draw, list, count, NULL); }
void draw_knobs(Draw *draw, const char *list, uint32_t count) {
    add_options(draw, list, count, &draw->toolchain->options);
}

bool draw_without(Draw *draw, FeatureSet features) {
    draw->recipe->without |= features;
    return !(draw->survey.features & features);
}

bool draw_has_tool(Draw *draw, const char *name) {
    return recipe_find_tool(draw->arena, draw->recipe, draw->toolchain, name) != NULL;
}

static FeatureSet beyond_language(const char *name) {
    Diagnostic diagnostic;
    const Language *language = language_named(name, &diagnostic);
    FeatureSet supported = 0;
    return language && language->features && features_parse(language->features, &supported, &diagnostic)
               ? FEATURES_ALL & ~supported
               : 0;
}

/* LLVM 14 reads `ptr` only when told to, and then as an experiment. */
static void allow_opaque_pointers(Draw *draw) {
    Span input = draw->options.input;
    bool opaque =
        input.length ? span_find(input, "ptr ") || span_find(input, "ptr,") : draw->recipe->dialect == DIALECT_PTR;
    for (uint32_t index = 0; draw->toolchain->llvm_version == 14 && index < draw->recipe->steps.count; index++) {
        Step *step = &draw->recipe->steps.items[index];
        bool reads_ir = step_runs(step, "opt") || step_runs(step, "llc") ||
                        span_starts_with(span_of(step->words.items[0]), "llvm-");
        if (reads_ir && (opaque || step->role == STEP_SETUP))
            step_add_word(draw->arena, step, "-opaque-pointers");
    }
}

enum { ATTEMPTS = 8 };

Recipe *target_draw(Arena *arena, const Target *target, const Toolchain *toolchain, Choice *choice,
                    DrawOptions options) {
    Draw draw = {.arena = arena, .target = target, .toolchain = toolchain, .choice = choice, .options = options};
    bool is_llvm = strcmp(target->language, "llvm") == 0;
    draw.survey = options.survey ? *options.survey : survey_module(arena, options.input);
    /* A writer refuses what it cannot translate, and knows better than a survey; but not what its compiler lacks. */
    draw.survey.features = (draw.survey.features & (is_llvm ? FEATURES_ALL : target->without)) | options.with;
    draw.survey.triple = draw.survey.triple && *draw.survey.triple ? draw.survey.triple : options.triple;
    FeatureSet without = target->without | beyond_language(target->language);
    if (is_llvm && toolchain->llvm_version)
        without |= features_newer_than(toolchain->llvm_version);
    Dialect dialect = is_llvm && options.any_dialect && toolchain->llvm_version == 14 ? DIALECT_TYPED : DIALECT_PTR;
    without |= features_beyond_dialect(dialect);
    for (int attempt = 0; attempt < ATTEMPTS && (!options.invalid || target->takes & TAKES_INVALID); attempt++) {
        draw.recipe = ARENA_NEW(arena, Recipe);
        *draw.recipe = (Recipe){.target = target->name,
                                .language = target->language,
                                .dialect = dialect,
                                .llvm = toolchain->llvm_directory};
        for (uint32_t index = 0; index < target->tools.count; index++)
            VECTOR_PUSH(arena, draw.recipe->tools, target->tools.items[index]);
        for (uint32_t index = 0; index < toolchain->overrides.count; index++)
            VECTOR_PUSH(arena, draw.recipe->tools, toolchain->overrides.items[index]);
        if (!draw_without(&draw, without) || !target->draw(&draw))
            continue;
        if (!target->from_user)
            allow_opaque_pointers(&draw);
        return draw.recipe;
    }
    return NULL;
}
