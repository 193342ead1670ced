#include "harness/recipe/json.h"

static const char *const role_names[] = {
    [STEP_COMPILE] = "compile", [STEP_REREAD] = "reread", [STEP_REJECT] = "reject", [STEP_SETUP] = "setup",
    [STEP_LINK] = "link",       [STEP_RUN] = "run",       [STEP_PRINT] = "print",   [STEP_COMPARE] = "compare",
};

/* JSON holds only UTF-8, and a path need not be that. Such a word is stored as an array of its bytes. */
static json_t *text_to_json(const char *text) {
    json_t *json = json_string(text);
    if (json)
        return json;
    json = json_array();
    for (; *text; text++)
        json_array_append_new(json, json_integer((unsigned char)*text));
    return json;
}

static const char *text_from_json(Arena *arena, const json_t *json) {
    if (json_is_string(json))
        return arena_string(arena, span_of(json_string_value(json)));
    char *text = json_array_size(json) ? arena_alloc(arena, json_array_size(json) + 1) : NULL;
    for (size_t index = 0; text && index < json_array_size(json); index++)
        text[index] = (char)json_integer_value(json_array_get(json, index));
    return text;
}

static void set_text(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, text_to_json(text));
}

static void set_unless_empty(json_t *object, const char *key, json_t *value) {
    if (json_array_size(value) || json_object_size(value))
        json_object_set(object, key, value);
    json_decref(value);
}

static json_t *step_to_json(const Step *step) {
    json_t *json = json_object(), *words = json_array(), *optional = json_array();
    for (uint32_t index = 0; index < step->words.count; index++) {
        json_array_append_new(words, text_to_json(step->words.items[index]));
        if (step_word_is_optional(step, step->words.items[index]))
            json_array_append_new(optional, text_to_json(step->words.items[index]));
    }
    set_text(json, "role", role_names[step->role]);
    json_object_set_new(json, "words", words);
    set_unless_empty(json, "optional", optional);
    return json;
}

/* A recipe is drawn with every tool that the user chose, including those of other targets. */
static bool runs_tool(const Recipe *recipe, const char *name) {
    for (uint32_t index = 0; index < recipe->steps.count; index++)
        if (strcmp(recipe->steps.items[index].words.items[0], name) == 0)
            return true;
    return false;
}

static void set_subset(json_t *json, const char *key, const Subset *subset, void (*write)(const Subset *, Buffer *)) {
    Buffer list = {0};
    write(subset, &list);
    set_text(json, key, buffer_string(&list));
    buffer_free(&list);
}

json_t *recipe_to_json(const Recipe *recipe) {
    json_t *json = json_object(), *steps = json_array(), *files = json_object(), *tools = json_object(),
           *without = json_array();
    set_text(json, "target", recipe->target);
    set_text(json, "language", recipe->language);
    set_text(json, "triple", recipe->triple);
    set_text(json, "llvm", recipe->llvm);
    for (uint32_t index = 0; index < recipe->steps.count; index++)
        json_array_append_new(steps, step_to_json(&recipe->steps.items[index]));
    for (uint32_t index = 0; index < recipe->files.count; index++)
        set_text(files, recipe->files.items[index].name, recipe->files.items[index].text);
    for (uint32_t index = 0; index < recipe->tools.count; index++)
        if (runs_tool(recipe, recipe->tools.items[index].name))
            set_text(tools, recipe->tools.items[index].name, recipe->tools.items[index].path);
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        if (recipe->without & FEATURE_BIT(feature))
            json_array_append_new(without, json_string(feature_table[feature].name));
    json_object_set_new(json, "steps", steps);
    set_unless_empty(json, "tools", tools);
    set_unless_empty(json, "without", without);
    if (subset_limits_types(&recipe->subset))
        set_subset(json, "types", &recipe->subset, subset_write_types);
    if (subset_limits_ops(&recipe->subset))
        set_subset(json, "ops", &recipe->subset, subset_write_ops);
    set_unless_empty(json, "files", files);
    return json;
}

static bool words_from_json(Arena *arena, const json_t *json, Strings *words) {
    for (size_t index = 0; index < json_array_size(json); index++) {
        const char *word = text_from_json(arena, json_array_get(json, index));
        if (!word)
            return false;
        VECTOR_PUSH(arena, *words, word);
    }
    return true;
}

static bool step_from_json(Arena *arena, const json_t *json, Step *step) {
    const char *role = json_string_value(json_object_get(json, "role"));
    size_t index = 0;
    while (role && index < COUNT_OF(role_names) && strcmp(role, role_names[index]) != 0)
        index++;
    *step = (Step){.role = (StepRole)index};
    return role && index < COUNT_OF(role_names) &&
           words_from_json(arena, json_object_get(json, "words"), &step->words) &&
           words_from_json(arena, json_object_get(json, "optional"), &step->optional) &&
           step->words.count > (step->role == STEP_SETUP);
}

static bool is_file_name(const char *name) { return *name && *name != '.' && !strchr(name, '/'); }

static bool read_steps(Arena *arena, const json_t *steps, Recipe *recipe, Diagnostic *diagnostic) {
    for (size_t index = 0; index < json_array_size(steps); index++) {
        Step step;
        if (!step_from_json(arena, json_array_get(steps, index), &step) ||
            (step_redirection(&step) && !is_file_name(step_redirection(&step))))
            return diagnostic_fail(diagnostic, "step %zu of the recipe needs a known role and a list of words",
                                   index + 1);
        VECTOR_PUSH(arena, recipe->steps, step);
    }
    return recipe->steps.count || diagnostic_fail(diagnostic, "the recipe has no steps");
}

static bool read_files(Arena *arena, json_t *files, Recipe *recipe, Diagnostic *diagnostic) {
    for (void *entry = json_object_iter(files); entry; entry = json_object_iter_next(files, entry)) {
        SupportFile file = {arena_string(arena, span_of(json_object_iter_key(entry))),
                            text_from_json(arena, json_object_iter_value(entry))};
        if (!file.text || !is_file_name(file.name))
            return diagnostic_fail(diagnostic, "the recipe's file '%s' needs a plain name and a text", file.name);
        VECTOR_PUSH(arena, recipe->files, file);
    }
    return true;
}

static void read_tools(Arena *arena, json_t *tools, Recipe *recipe) {
    for (void *entry = json_object_iter(tools); entry; entry = json_object_iter_next(tools, entry)) {
        ToolPath tool = {arena_string(arena, span_of(json_object_iter_key(entry))),
                         text_from_json(arena, json_object_iter_value(entry))};
        if (tool.path)
            VECTOR_PUSH(arena, recipe->tools, tool);
    }
}

Recipe *recipe_from_json(Arena *arena, const json_t *json, Diagnostic *diagnostic) {
    Recipe *recipe = ARENA_NEW(arena, Recipe);
    recipe->target = text_from_json(arena, json_object_get(json, "target"));
    recipe->language = text_from_json(arena, json_object_get(json, "language"));
    recipe->triple = text_from_json(arena, json_object_get(json, "triple"));
    recipe->llvm = text_from_json(arena, json_object_get(json, "llvm"));
    if (!recipe->target || !recipe->language) {
        diagnostic_fail(diagnostic, "the recipe needs a target and a language");
        return NULL;
    }
    read_tools(arena, json_object_get(json, "tools"), recipe);
    /* A feature that this release does not know cannot be in its cases. */
    Strings without = {0};
    words_from_json(arena, json_object_get(json, "without"), &without);
    for (uint32_t index = 0; index < without.count; index++)
        features_parse(without.items[index], &recipe->without, &(Diagnostic){0});
    const char *types = json_string_value(json_object_get(json, "types")),
               *ops = json_string_value(json_object_get(json, "ops"));
    bool whole = (!types || subset_keep_types(&recipe->subset, types, diagnostic)) &&
                 (!ops || subset_keep_ops(&recipe->subset, ops, diagnostic)) &&
                 read_steps(arena, json_object_get(json, "steps"), recipe, diagnostic) &&
                 read_files(arena, json_object_get(json, "files"), recipe, diagnostic);
    recipe_mark_stored(arena, recipe);
    return whole ? recipe : NULL;
}
