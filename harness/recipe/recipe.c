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

static Recipe *copy_fields(Arena *arena, const Recipe *recipe) {
    Recipe *copy = ARENA_NEW(arena, Recipe);
    *copy = (Recipe){.target = copy_text(arena, recipe->target),
                     .language = copy_text(arena, recipe->language),
                     .triple = copy_text(arena, recipe->triple),
                     .with = recipe->with,
                     .without = recipe->without,
                     .subset = recipe->subset,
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

Recipe *recipe_copy(Arena *arena, const Recipe *recipe) {
    Recipe *copy = copy_fields(arena, recipe), *stored = recipe->stored ? copy_fields(arena, recipe->stored) : NULL;
    if (stored)
        copy->stored = stored->stored = stored;
    return copy;
}

void recipe_mark_stored(Arena *arena, Recipe *recipe) {
    Recipe *stored = copy_fields(arena, recipe);
    stored->tools.count = 0;
    for (uint32_t index = 0; index < recipe->tools.count; index++)
        if (access(recipe->tools.items[index].path, X_OK) == 0)
            VECTOR_PUSH(arena, stored->tools, recipe->tools.items[index]);
    recipe->stored = stored->stored = stored;
}

bool step_has_word(const Step *step, const char *word) { return strings_contain(step->words, word); }
bool step_word_is_optional(const Step *step, const char *word) { return strings_contain(step->optional, word); }

const char *step_redirection(const Step *step) {
    const char *last = VECTOR_LAST(step->words);
    return step->role == STEP_SETUP && last[0] == '>' ? last + 1 : NULL;
}

void step_add_word(Arena *arena, Step *step, const char *word) {
    uint32_t place = step_tool(step)->has_subcommand && step->words.count > 1 ? 2 : 1;
    VECTOR_PUSH(arena, step->words, word);
    memmove(step->words.items + place + 1, step->words.items + place, (step->words.count - place - 1) * sizeof word);
    step->words.items[place] = word;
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

const char *recipe_extension(const Recipe *recipe) {
    Diagnostic ignored;
    const Language *language = language_named(recipe->language, &ignored);
    return language ? language->extension : ".txt";
}

bool subset_admits_text(const Subset *subset, Span ir, Diagnostic *diagnostic) {
    if (!subset_is_limited(subset))
        return true;
    Arena arena = {0};
    Diagnostic stray;
    const Module *module = text_read(&arena, ir, &stray);
    bool admits = module && subset_admits(subset, module, &stray);
    arena_free(&arena);
    return admits || diagnostic_fail(diagnostic, "it has %s, which 'types' or 'ops' leaves out",
                                     module ? stray.message : "text that is not IR");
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

bool recipe_tests_tool(const Recipe *recipe, const char *name) {
    for (const Step *step = recipe->steps.items; step < recipe->steps.items + recipe->steps.count; step++)
        if (step_is_under_test(step) && strcmp(step->words.items[0], name) == 0)
            return true;
    return false;
}

const char *recipe_find_tool(Arena *arena, const Recipe *recipe, const Toolchain *toolchain, const char *name) {
    bool moved = toolchain->llvm_named && tool_belongs_to_llvm(name) &&
                 (!recipe->llvm || strcmp(recipe->llvm, toolchain->llvm_directory) != 0);
    /* Which of a stored recipe's tools exist is settled once, or a step could make one after it was judged absent. */
    ToolPaths tools = recipe->stored ? recipe->stored->tools : recipe->tools;
    const char *own = moved || tool_paths_get(toolchain->overrides, name) ? NULL : tool_paths_get(tools, name);
    const char *path = own && (recipe->stored || access(own, X_OK) == 0) ? own : toolchain_find(arena, toolchain, name);
    return path || recipe_tests_tool(recipe, name) ? path : toolchain_borrow(arena, name);
}
