#include "harness/targets/user_target.h"

#include "core/base/file.h"
#include "harness/targets/recipe_builder.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

static const char flags_mark[] = "{flags}", output_mark[] = "{out}";

const char *command_read_word(const char *at, Buffer *word) {
    char quote = 0;
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            buffer_putc(word, *++at);
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? 0 : *at);
        else
            buffer_putc(word, *at);
    }
    return quote ? NULL : at;
}

static bool is_shell_operator(Span raw) {
    return span_is(raw, "|") || span_is(raw, "&&") || span_is(raw, "||") || span_is(raw, ";") || raw.data[0] == '>' ||
           raw.data[0] == '<' || span_starts_with(raw, "2>");
}

bool command_split(Arena *arena, const char *text, Strings *words, Diagnostic *diagnostic) {
    for (const char *at = text; *(at += strspn(at, " \t\r\n\v\f"));) {
        Buffer word = {0};
        const char *end = command_read_word(at, &word);
        VECTOR_PUSH(arena, *words, buffer_take(arena, &word).data);
        if (!end)
            return diagnostic_fail(diagnostic, "a quote is not closed in: %s", text);
        if (is_shell_operator((Span){at, (size_t)(end - at)}))
            return diagnostic_fail(diagnostic,
                                   "no shell runs the command, so '%s' would be an argument; use sh -c '... \"$0\"' {}",
                                   VECTOR_LAST(*words));
        at = end;
    }
    return true;
}

static const char *existing_path(Arena *arena, const char *directory, const char *word) {
    char *base = directory ? realpath(directory, NULL) : NULL;
    const char *path =
        base ? arena_printf(arena, "%s/%s", base, word + (span_starts_with(span_of(word), "./") ? 2 : 0)) : NULL;
    free(base);
    return path && file_exists(path) && (strchr(word, '/') || !file_is_directory(path)) ? path : NULL;
}

static const char *anchored(Arena *arena, const char *word, const char *directory) {
    const char *value = word[0] == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
    if (!*value || *value == '/' || *value == '-' || !strpbrk(value, "./"))
        return word;
    const char *path = existing_path(arena, directory, value);
    path = path ? path : existing_path(arena, ".", value);
    return path ? arena_printf(arena, "%.*s%s", (int)(value - word), word, path) : word;
}

static bool is_output_of(const UserTarget *user, const char *word) {
    word += span_starts_with(span_of(word), "./") ? 2 : 0;
    for (uint32_t step = 0; step < user->steps.count; step++) {
        Strings words = user->steps.items[step].words;
        for (uint32_t index = 1; index < words.count; index++)
            if (strcmp(words.items[index - 1], "-o") == 0 && strcmp(words.items[index], word) == 0)
                return true;
    }
    return false;
}

static const char *settle_word(Arena *arena, const UserTarget *user, Strings words, uint32_t index,
                               const char *directory) {
    const char *word = words.items[index], *mark = strstr(word, output_mark);
    if (mark)
        return arena_printf(arena, "%.*s./case.out%s", (int)(mark - word), word, mark + strlen(output_mark));
    /* Some compilers unlink their output first, which for root would destroy the device. */
    if (index && strcmp(words.items[index - 1], "-o") == 0)
        return strcmp(word, "/dev/null") == 0 ? "discarded" : word;
    bool searched = index == 0 && !strchr(word, '/');
    return searched || is_output_of(user, word) ? word : anchored(arena, word, directory);
}

bool user_target_add_step(Arena *arena, UserTarget *user, StepRole role, const char *command, const char *directory,
                          Diagnostic *diagnostic) {
    Step step = {.role = role};
    if (!command_split(arena, command, &step.words, diagnostic))
        return false;
    if (!step.words.count)
        return diagnostic_fail(diagnostic, "the command is empty");
    for (uint32_t index = 0; index < step.words.count; index++) {
        const char *word = step.words.items[index];
        if (strstr(word, flags_mark) && (index == 0 || strcmp(word, flags_mark) != 0))
            return diagnostic_fail(diagnostic, "%s must be an argument of its own, not part of '%s'", flags_mark, word);
        step.words.items[index] = settle_word(arena, user, step.words, index, directory);
    }
    if (!user->steps.count && step_runs_output(&step))
        return diagnostic_fail(diagnostic, "there is no program %s", step.words.items[0]);
    VECTOR_PUSH(arena, user->steps, step);
    return true;
}

bool user_target_add_variation(Arena *arena, UserTarget *user, const char *alternatives, Diagnostic *diagnostic) {
    WordLists lists = {0};
    for (const char *at = alternatives, *end = at; *end; at = end + 1) {
        end = strchrnul(at, '|');
        Strings words = {0};
        if (!command_split(arena, arena_string(arena, (Span){at, (size_t)(end - at)}), &words, diagnostic))
            return false;
        VECTOR_PUSH(arena, lists, words);
    }
    if (lists.count)
        VECTOR_PUSH(arena, user->variations, lists);
    return true;
}

static bool step_mentions(const Step *step, const char *mark) {
    for (uint32_t index = 1; index < step->words.count; index++)
        if (strstr(step->words.items[index], mark))
            return true;
    return false;
}

bool user_target_finish(UserTarget *user, Diagnostic *diagnostic) {
    if (!user->steps.count)
        return diagnostic_fail(diagnostic, "it has no command");
    if (!step_mentions(&user->steps.items[0], "{}"))
        return diagnostic_fail(diagnostic, "the first command needs {} where the case's file goes");
    target_keep_to_language(&user->target);
    bool runs = step_runs_case(&VECTOR_LAST(user->steps));
    user->target.takes =
        runs || !language_is_llvm(user->target.language) ? TAKES_GENERATED : TAKES_GENERATED | TAKES_VALID;
    user->target.without |= runs ? FEATURE_BIT(FEATURE_FUNCLETS) : 0;
    return true;
}

static void add_variations(RecipeBuilder *builder, const UserTarget *user, Step *step) {
    for (uint32_t index = 0; index < user->variations.count; index++) {
        WordLists lists = user->variations.items[index];
        Strings words = builder->options.plain ? lists.items[0] : CHOICE_IN(builder->choice, lists);
        for (uint32_t word = 0; word < words.count; word++) {
            VECTOR_PUSH(builder->arena, step->words, words.items[word]);
            /* Words that belong together, as -mllvm and its option do, cannot be dropped one at a time. */
            if (words.count == 1)
                VECTOR_PUSH(builder->arena, step->optional, words.items[word]);
        }
    }
}

/* Whoever types `opt` means the one on PATH, unless they also named an LLVM. The recipe is then drawn for no LLVM in
 * particular, so that naming any later takes that one's tool. */
static void pin_tool(RecipeBuilder *builder, const char *name) {
    if (!tool_belongs_to_llvm(name) || builder->toolchain->llvm_named || tool_paths_get(builder->recipe->tools, name))
        return;
    const char *path = program_on_path(builder->arena, name);
    if (!path)
        return;
    VECTOR_PUSH(builder->arena, builder->recipe->tools, (ToolPath){name, path});
    builder->recipe->llvm = NULL;
}

/* Of exotic IR, a user's commands get a front end's output and the seeds that the user chose for them, unless they name
 * another back end. */
static bool suits_commands(RecipeBuilder *builder) {
    const Requirements *requirements = &builder->requirements;
    if (!requirements->exotic && !requirements->names_processor)
        return true;
    const BackEnd *named = recipe_back_end(builder->recipe);
    if (named && requirements->triple && named != back_end_of_triple(requirements->triple))
        return builder_refuse(builder, arena_printf(builder->arena, "it is specific to %s, and the command names %s",
                                                    requirements->triple, named->name));
    uint32_t step;
    bool is_chosen = builder->options.from_user && !recipe_find_step(builder->recipe, TOOL_CODE_GENERATOR, &step);
    return is_chosen || builder_knows_processor(builder);
}

static bool build_user_recipe(RecipeBuilder *builder) {
    const UserTarget *user = builder->target->data;
    bool marked = false;
    for (uint32_t index = 0; index < user->steps.count; index++)
        marked |= step_has_word(&user->steps.items[index], flags_mark);
    for (uint32_t index = 0; index < user->steps.count; index++) {
        const Step *model = &user->steps.items[index];
        Step step = {.role = model->role};
        for (uint32_t at = 0; at < model->words.count; at++) {
            bool mark = at && strcmp(model->words.items[at], flags_mark) == 0;
            if (!mark)
                VECTOR_PUSH(builder->arena, step.words, model->words.items[at]);
            if (mark || (!marked && index == 0 && at == 0))
                add_variations(builder, user, &step);
        }
        pin_tool(builder, model->words.items[0]);
        VECTOR_PUSH(builder->arena, builder->recipe->steps, step);
    }
    return suits_commands(builder);
}

UserTarget *user_target_new(Arena *arena, const char *name) {
    UserTarget *user = ARENA_NEW(arena, UserTarget);
    user->target = (Target){.name = arena_string(arena, span_of(name)),
                            .summary = "",
                            .language = "llvm",
                            .weight = TARGET_USUAL_WEIGHT,
                            .build = build_user_recipe,
                            .data = user,
                            .from_user = true};
    return user;
}

const Target *target_from_command(Arena *arena, const char *command, Diagnostic *diagnostic) {
    UserTarget *user = user_target_new(arena, "cmd");
    user->target.summary = arena_string(arena, span_of(command));
    bool made = user_target_add_step(arena, user, STEP_COMPILE, command, NULL, diagnostic) &&
                user_target_finish(user, diagnostic);
    return made ? &user->target : NULL;
}
