#include "harness/trust/approvals.h"

#include "core/base/file.h"
#include "core/base/hash.h"
#include "harness/recipe/json.h"
#include "harness/targets/user_target.h"

#include <stdlib.h>

/* How the name of an approval's file starts. */
static const char *const prefixes[] = {[APPROVAL_COMMAND] = "command-",
                                       [APPROVAL_TOOL] = "tool-",
                                       [APPROVAL_LLVM] = "llvm-",
                                       [APPROVAL_FILE] = "file-",
                                       [APPROVAL_CASE] = "case-"};

Approval approval_of_command(Arena *arena, const Recipe *recipe) {
    Recipe command = {.target = "", .language = recipe->language, .triple = recipe->triple, .steps = recipe->steps};
    json_t *json = recipe_to_json(&command);
    size_t length = json_dumpb(json, NULL, 0, 0);
    char *text = arena_alloc(arena, length);
    json_dumpb(json, text, length, 0);
    json_decref(json);
    return (Approval){APPROVAL_COMMAND, {text, length}};
}

Approval approval_of_tool(Arena *arena, ToolPath tool) {
    return (Approval){APPROVAL_TOOL, span_of(arena_printf(arena, "%s=%s", tool.name, tool.path))};
}

bool approvals_have(const Approvals *approvals, Approval approval) {
    return approvals && map_get(&approvals->known[approval.kind], approval.text);
}

static void keep(Approvals *approvals, Approval approval) {
    Arena *arena = approvals->arena;
    *map_slot(arena, &approvals->known[approval.kind], arena_copy(arena, approval.text)) = approvals;
    if (approval.kind != APPROVAL_COMMAND)
        return;
    json_t *json = json_loadb(approval.text.data, approval.text.length, 0, NULL);
    const Recipe *command = recipe_from_json(arena, json, &(Diagnostic){0});
    json_decref(json);
    if (command)
        VECTOR_PUSH(arena, approvals->commands, command);
}

bool approvals_add(Approvals *approvals, Approval approval, Diagnostic *diagnostic) {
    if (approvals_have(approvals, approval))
        return true;
    keep(approvals, approval);
    if (!approvals->directory)
        return diagnostic_fail(diagnostic, "cannot save an approval: neither XDG_STATE_HOME nor HOME is set");
    char hash[HASH_NAME_SIZE];
    hash_name(approval.text, hash);
    const char *path = arena_printf(approvals->arena, "%s/%s%s", approvals->directory, prefixes[approval.kind], hash);
    return file_make_directories(approvals->directory, diagnostic) &&
           file_replace(path, approval.text, FILE_PRIVATE, diagnostic);
}

/* A relative path would lead into the current directory, which may be someone else's. */
static const char *approvals_directory(Arena *arena) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && state[0] == '/')
        return arena_printf(arena, "%s/phistress/approved", state);
    return home && home[0] == '/' ? arena_printf(arena, "%s/.local/state/phistress/approved", home) : NULL;
}

static void load(Approvals *approvals) {
    Arena arena = {0};
    Strings paths = {0};
    Diagnostic ignored;
    file_list(&arena, approvals->directory, &paths, &ignored);
    for (uint32_t index = 0; index < paths.count; index++)
        for (Approval approval = {0}; approval.kind < COUNT_OF(prefixes); approval.kind++)
            if (span_starts_with(span_of(file_base_name(paths.items[index])), prefixes[approval.kind]) &&
                file_read_into(&arena, paths.items[index], FILE_SIZE_LIMIT, &approval.text, &ignored))
                keep(approvals, approval);
    arena_free(&arena);
}

static void add_tools(Approvals *approvals, ToolPaths tools) {
    for (uint32_t index = 0; index < tools.count; index++)
        approvals_add(approvals, approval_of_tool(approvals->arena, tools.items[index]), &(Diagnostic){0});
}

void approvals_open(Arena *arena, Toolchain *toolchain) {
    Approvals *approvals = toolchain->approvals = ARENA_NEW(arena, Approvals);
    *approvals = (Approvals){arena, .directory = approvals_directory(arena)};
    if (approvals->directory)
        load(approvals);
    add_tools(approvals, toolchain->overrides);
    if (toolchain->llvm_named)
        approvals_add(approvals, (Approval){APPROVAL_LLVM, span_of(toolchain->llvm_directory)}, &(Diagnostic){0});
}

/* The recipe that has every word of every variation, each as an optional one. Whatever the target draws is a part of
 * it. */
static const Recipe *widest_recipe(Arena *arena, const Target *target, const Toolchain *toolchain) {
    const UserTarget *user = target->data;
    UserTarget wide = {*target, .steps = user->steps};
    wide.target.data = &wide;
    for (uint32_t variation = 0; variation < user->variations.count; variation++) {
        WordLists lists = user->variations.items[variation];
        for (const Strings *words = lists.items; words < lists.items + lists.count; words++)
            for (uint32_t index = 0; index < words->count; index++) {
                WordLists alone = {0};
                VECTOR_PUSH(arena, alone, (Strings){words->items + index, 1, 1});
                VECTOR_PUSH(arena, wide.variations, alone);
            }
    }
    Choice choice = choice_from_seed(0);
    return target_build_recipe(arena, &wide.target, toolchain, &choice, (RecipeOptions){.plain = true});
}

void approvals_add_targets(const Toolchain *toolchain, Targets targets) {
    Approvals *approvals = toolchain->approvals;
    for (uint32_t index = 0; index < targets.count; index++) {
        const Target *target = targets.items[index];
        const Recipe *recipe = target->from_user ? widest_recipe(approvals->arena, target, toolchain) : NULL;
        add_tools(approvals, recipe ? recipe->tools : target->tools);
        if (recipe)
            approvals_add(approvals, approval_of_command(approvals->arena, recipe), &(Diagnostic){0});
    }
}
