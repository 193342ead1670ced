#include "harness/recipe/recipe.h"

#include "core/base/file.h"
#include "core/emit/emit.h"
#include "core/ir/verify.h"
#include "core/text/text.h"

#include <unistd.h>

static const char *copy_text(Arena *arena, const char *text) {
    return text ? arena_string(arena, span_of(text)) : NULL;
}

static Strings copy_strings(Arena *arena, Strings strings) {
    Strings copy = {0};
    for (uint32_t index = 0; index < strings.count; index++)
        VECTOR_PUSH(arena, copy, copy_text(arena, strings.items[index]));
    return copy;
}

Recipe *recipe_copy(Arena *arena, const Recipe *recipe) {
    Recipe *copy = ARENA_NEW(arena, Recipe);
    *copy = (Recipe){.target = copy_text(arena, recipe->target),
                     .language = copy_text(arena, recipe->language),
                     .triple = copy_text(arena, recipe->triple),
                     .with = recipe->with,
                     .without = recipe->without,
                     .dialect = recipe->dialect,
                     .llvm = copy_text(arena, recipe->llvm)};
    for (uint32_t index = 0; index < recipe->steps.count; index++) {
        const Step *step = &recipe->steps.items[index];
        VECTOR_PUSH(arena, copy->steps,
                    (Step){step->role, copy_strings(arena, step->words), copy_strings(arena, step->optional)});
    }
    for (uint32_t index = 0; index < recipe->files.count; index++) {
        const SupportFile *file = &recipe->files.items[index];
        VECTOR_PUSH(arena, copy->files, (SupportFile){copy_text(arena, file->name), copy_text(arena, file->text)});
    }
    for (uint32_t index = 0; index < recipe->tools.count; index++) {
        const ToolPath *tool = &recipe->tools.items[index];
        VECTOR_PUSH(arena, copy->tools, (ToolPath){copy_text(arena, tool->name), copy_text(arena, tool->path)});
    }
    return copy;
}

static bool holds(Strings strings, const char *word) {
    for (uint32_t index = 0; index < strings.count; index++)
        if (strcmp(strings.items[index], word) == 0)
            return true;
    return false;
}

bool step_has_word(const Step *step, const char *word) { return holds(step->words, word); }
bool step_word_is_optional(const Step *step, const char *word) { return holds(step->optional, word); }

const char *step_redirection(const Step *step) {
    const char *last = VECTOR_LAST(step->words);
    return step->role == STEP_SETUP && last[0] == '>' ? last + 1 : NULL;
}

void step_add_word(Arena *arena, Step *step, const char *word) {
    VECTOR_PUSH(arena, step->words, word);
    memmove(step->words.items + 2, step->words.items + 1, (step->words.count - 2) * sizeof word);
    step->words.items[1] = word;
}

void step_remove_word(Step *step, uint32_t index) {
    step->words.count--;
    memmove(step->words.items + index, step->words.items + index + 1, (step->words.count - index) * sizeof(char *));
}

static const char *with_file(Arena *arena, const char *word, const char *file) {
    const char *done = "";
    for (const char *hole; (hole = strstr(word, "{}")); word = hole + 2)
        done = arena_printf(arena, "%s%.*s%s", done, (int)(hole - word), word, file);
    return *done ? arena_printf(arena, "%s%s", done, word) : word;
}

Strings step_words(Arena *arena, const Step *step, const char *file) {
    Strings words = {0};
    for (uint32_t index = 0; index < step->words.count - (step_redirection(step) != NULL); index++)
        VECTOR_PUSH(arena, words, with_file(arena, step->words.items[index], file));
    return words;
}

bool recipe_skip_step(Recipe *recipe, uint32_t index) {
    Step *step = &recipe->steps.items[index];
    /* Only the built-in targets name a triple. A user's step may be what makes the case fit for the next. */
    if (!step_tool(step)->skippable || !recipe->triple || index + 1 == recipe->steps.count || step->words.count < 4)
        return false;
    const char **tail = step->words.items + step->words.count - 3;
    Step *next = step + 1;
    if (strcmp(tail[1], "-o") != 0 || !step_has_word(next, tail[2]))
        return false;
    for (uint32_t word = 0; word < next->words.count; word++)
        if (strcmp(next->words.items[word], tail[2]) == 0)
            next->words.items[word] = tail[0];
    if (next->role == STEP_REREAD)
        next->role = STEP_COMPILE;
    recipe->steps.count--;
    memmove(step, next, (recipe->steps.count - index) * sizeof *step);
    return true;
}

bool recipe_find_step(const Recipe *recipe, ToolJob job, uint32_t *index) {
    for (*index = 0; *index < recipe->steps.count; ++*index)
        if (recipe->steps.items[*index].role != STEP_SETUP && step_tool(&recipe->steps.items[*index])->job == job)
            return true;
    return false;
}

bool recipe_needs_answer(const Recipe *recipe) {
    for (uint32_t index = 0; index < recipe->steps.count; index++)
        if (step_runs_case(&recipe->steps.items[index]))
            return true;
    return false;
}

const BackEnd *recipe_back_end(const Recipe *recipe) {
    static const char option[] = "-mtriple=";
    if (recipe->triple)
        return back_end_of_triple(recipe->triple);
    for (const Step *step = recipe->steps.items; step < recipe->steps.items + recipe->steps.count; step++)
        for (uint32_t index = 0; index < step->words.count; index++)
            if (strstr(step->words.items[index], option))
                return back_end_of_triple(strstr(step->words.items[index], option) + strlen(option));
    return NULL;
}

bool recipe_expects_rejection(const Recipe *recipe) { return recipe->steps.items[0].role == STEP_REJECT; }

static bool is_ordinary(const char *word) {
    static const char *const prefixes[] = {"-O",
                                           "-mcpu=",
                                           "-mattr=",
                                           "-march=",
                                           "-mtune=",
                                           "-fPI",
                                           "-g",
                                           "-relocation-model=",
                                           "-frame-pointer=",
                                           "-passes=default<",
                                           "-passes=lto<",
                                           "-passes=thinlto<",
                                           "--canonicalize",
                                           "--cse"};
    if (span_starts_with(span_of(word), "-passes="))
        if (strchr(word, ','))
            return false;
    for (size_t index = 0; index < COUNT_OF(prefixes); index++)
        if (span_starts_with(span_of(word), prefixes[index]))
            return word[1] != 'g' || !word[2];
    return word_is_check(word);
}

bool word_is_check(const char *word) {
    static const char *const checks[] = {"-verify-", "--verify-", "-fchecking", "-d=ssa/check",
                                         "-gcflags=-d=ssa/check"};
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (span_starts_with(span_of(word), checks[i]))
            return true;
    return false;
}

bool step_drop_verifiers(Step *step) {
    uint32_t before = step->words.count;
    for (uint32_t at = 1; at < step->words.count; at++)
        if (step_word_is_optional(step, step->words.items[at]) && word_is_check(step->words.items[at]))
            step_remove_word(step, at--);
    return step->words.count < before;
}

Recipe *recipe_without_verifiers(Arena *arena, const Recipe *recipe) {
    Recipe *copy = recipe_copy(arena, recipe);
    for (uint32_t index = 0; index < copy->steps.count; index++)
        step_drop_verifiers(&copy->steps.items[index]);
    return copy;
}

Recipe *recipe_with_word(Arena *arena, const Recipe *recipe, uint32_t step, const char *word) {
    Recipe *copy = recipe_copy(arena, recipe);
    step_add_word(arena, &copy->steps.items[step], word);
    return copy;
}

Recipe *recipe_with_fewer_options(Arena *arena, const Recipe *recipe, uint32_t step, uint32_t count) {
    Recipe *copy = recipe_copy(arena, recipe);
    Step *changed = &copy->steps.items[step];
    for (uint32_t at = 1, seen = 0; at < changed->words.count; at++)
        if (step_word_is_optional(changed, changed->words.items[at]) && seen++ >= count)
            step_remove_word(changed, at--);
    return copy;
}

Recipe *recipe_unoptimised(Arena *arena, const Recipe *recipe, uint32_t step) {
    return recipe_with_word(arena, recipe_with_fewer_options(arena, recipe, step, 0), step, "-O0");
}

/* With the verifier, or a later pass would crash on what the guilty one broke. */
static void use_default_pipeline(Arena *arena, Step *step) {
    for (uint32_t at = 1; at < step->words.count; at++) {
        const char *word = step->words.items[at];
        if (!span_starts_with(span_of(word), "-passes=") || !step_word_is_optional(step, word))
            continue;
        step->words.items[at] = "-passes=default<O3>";
        if (!step_has_word(step, "-verify-each"))
            step_add_word(arena, step, "-verify-each");
        return;
    }
}

Recipe *recipe_with_default_pipeline(Arena *arena, const Recipe *recipe) {
    Recipe *copy = recipe_copy(arena, recipe);
    for (uint32_t index = 0; index < copy->steps.count; index++)
        use_default_pipeline(arena, &copy->steps.items[index]);
    return copy;
}

bool recipe_has_unusual_options(const Recipe *recipe) {
    for (uint32_t index = 0; index < recipe->steps.count; index++) {
        const Step *step = &recipe->steps.items[index];
        if (step->role != STEP_SETUP && step_has_word(step, OPAQUE_POINTERS_OPTION))
            return true;
        for (uint32_t word = 0; word < step->words.count; word++)
            if (step_word_is_optional(step, step->words.items[word]) && !is_ordinary(step->words.items[word]))
                return true;
    }
    return false;
}

const char *recipe_extension(const Recipe *recipe) {
    Diagnostic ignored;
    const Language *language = language_named(recipe->language, &ignored);
    return language ? language->extension : ".txt";
}

bool recipe_translate(const Recipe *recipe, Span ir, Buffer *out, Diagnostic *diagnostic) {
    if (language_is_llvm(recipe->language)) {
        buffer_append(out, ir);
        return true;
    }
    Arena arena = {0};
    const Language *language = language_named(recipe->language, diagnostic);
    const Module *module = language ? text_read(&arena, ir, diagnostic) : NULL;
    Fault fault;
    bool valid = module && verify_module(module, &fault);
    if (module && !valid)
        *diagnostic = fault.diagnostic;
    bool written = valid && language->write(&arena, module, out, diagnostic);
    arena_free(&arena);
    return written;
}

const char *recipe_find_tool(Arena *arena, const Recipe *recipe, const Toolchain *toolchain, const char *name) {
    bool moved = toolchain->llvm_named && tool_belongs_to_llvm(name) &&
                 (!recipe->llvm || strcmp(recipe->llvm, toolchain->llvm_directory) != 0);
    const char *own = moved || tool_paths_get(toolchain->overrides, name) ? NULL : tool_paths_get(recipe->tools, name);
    return own && access(own, X_OK) == 0 ? own : toolchain_find(arena, toolchain, name);
}
