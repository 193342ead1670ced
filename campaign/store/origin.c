#include "campaign/store/origin.h"
#include "campaign/store/json.h"
#include "core/base/file.h"

#include <errno.h>
#include <unistd.h>

static const char *const grade_names[] = {
    [GRADE_UNKNOWN] = "unknown", [GRADE_UNUSABLE] = "unusable",           [GRADE_TEXT] = "text",
    [GRADE_VALID] = "valid",     [GRADE_SELF_CHECKING] = "self-checking",
};

static const char *origin_path(Arena *arena, const char *input) {
    const char *name = file_base_name(input);
    return arena_printf(arena, "%.*s../" STORE_ORIGINS "/%.*s.json", (int)(name - input), input,
                        (int)strcspn(name, "."), name);
}

bool origin_read(Arena *arena, const char *path, Origin *origin) {
    json_t *json = entry_type(path) == ENTRY_FILE ? json_load_file(path, 0, NULL) : NULL, *recipe = NULL;
    const char *target, *grade;
    bool whole =
        json && json_unpack(json, "{s:s, s:s, s?o}", "target", &target, "grade", &grade, "recipe", &recipe) == 0;
    *origin = (Origin){.grade = GRADE_TEXT};
    if (whole) {
        origin->target = arena_string(arena, span_of(target));
        origin->recipe = recipe ? json_text(arena, recipe, JSON_COMPACT) : NULL;
        for (size_t i = GRADE_TEXT; i < COUNT_OF(grade_names); i++)
            if (strcmp(grade, grade_names[i]) == 0)
                origin->grade = (Grade)i;
    }
    json_decref(json);
    return whole;
}

bool origin_load(Arena *arena, const char *input, Origin *origin) {
    const char *path = origin_path(arena, input);
    *origin = (Origin){.grade = GRADE_TEXT};
    return entry_type(arena_string(arena, span_between(path, file_base_name(path) - 1))) == ENTRY_DIRECTORY &&
           origin_read(arena, path, origin);
}

bool origin_save(Arena *arena, const char *input, const Origin *origin, Diagnostic *diagnostic) {
    json_t *json = json_pack("{s:s, s:s, s:o*}", "target", origin->target, "grade", grade_names[origin->grade],
                             "recipe", origin->recipe ? json_loads(origin->recipe, 0, NULL) : NULL);
    const char *text = arena_printf(arena, "%s\n", json_text(arena, json, JSON_COMPACT));
    json_decref(json);
    return file_replace(origin_path(arena, input), span_of(text), 0, diagnostic);
}

bool origin_remove_input(Arena *arena, const char *input, Diagnostic *diagnostic) {
    if (unlink(input) != 0 && errno != ENOENT)
        return diagnostic_fail(diagnostic, "cannot remove %s: %s", input, strerror(errno));
    unlink(origin_path(arena, input));
    return true;
}
