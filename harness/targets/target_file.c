/* Target files: one INI section a target. docs/targets.md lists the keys. */
#include "harness/targets/user_target.h"

#include "core/base/file.h"
#include "core/emit/emit.h"
#include "core/text/load.h"

#include <ini.h>
#include <stdio.h>

enum { TARGET_FILE_LIMIT = 1 << 20, NAME_LIMIT = 40 };

typedef struct {
    Arena *arena;
    const char *directory;
    Targets *targets;
    Span rest, line;
    uint32_t line_number, section_line, key_count;
    UserTarget *user; /* of the section being read */
    bool copied;      /* it is `like` another target */
    bool failed;
    Diagnostic *diagnostic;
} Reading;

static bool set_like(Reading *reading, const char *value) {
    const Target *model = targets_find(*reading->targets, value);
    Target *target = &reading->user->target;
    if (!model)
        return diagnostic_fail(reading->diagnostic, "there is no target '%s' to be like", value);
    if (reading->key_count > 1)
        return diagnostic_fail(reading->diagnostic, "'like' must be the first key of its section");
    const char *name = target->name;
    *target = *model;
    target->name = name;
    target->weight = TARGET_USUAL_WEIGHT;
    target->tools.capacity = target->tools.count;
    reading->copied = true;
    return true;
}

static bool has_own_commands(Reading *reading) {
    return !reading->copied ||
           diagnostic_fail(reading->diagnostic, "a target that is like another has that one's language and commands");
}

static bool set_language(Reading *reading, const char *value) {
    const Language *language = language_named(value, reading->diagnostic);
    if (language && !language->comment)
        return diagnostic_fail(reading->diagnostic, "%s is a picture, not a program", value);
    reading->user->target.language = value;
    return has_own_commands(reading) && language;
}

static bool add_step(Reading *reading, StepRole role, const char *value) {
    UserTarget *user = reading->user;
    if (user->steps.count && step_runs_case(&VECTOR_LAST(user->steps)))
        return diagnostic_fail(reading->diagnostic, "'run' must be the last command");
    return has_own_commands(reading) &&
           user_target_add_step(reading->arena, user, role, value, reading->directory, reading->diagnostic);
}

static bool add_compile(Reading *reading, const char *value) { return add_step(reading, STEP_COMPILE, value); }
static bool add_link(Reading *reading, const char *value) { return add_step(reading, STEP_LINK, value); }
static bool add_run(Reading *reading, const char *value) { return add_step(reading, STEP_RUN, value); }

static bool add_variation(Reading *reading, const char *value) {
    return has_own_commands(reading) &&
           user_target_add_variation(reading->arena, reading->user, value, reading->diagnostic);
}

static bool add_without(Reading *reading, const char *value) {
    char *list = arena_alloc(reading->arena, strlen(value) + 1);
    for (char *end = list; *value; value++)
        if (*value != ' ')
            *end++ = *value;
    return features_parse(list, &reading->user->target.without, reading->diagnostic);
}

static bool narrow_subset(Reading *reading, bool (*keep)(Subset *, const char *, Diagnostic *), const char *value) {
    Subset *subset = &reading->user->target.subset;
    return keep(subset, value, reading->diagnostic) &&
           gen_options_check(&(GenOptions){.subset = *subset}, reading->diagnostic);
}

static bool set_types(Reading *reading, const char *value) { return narrow_subset(reading, subset_keep_types, value); }
static bool set_ops(Reading *reading, const char *value) { return narrow_subset(reading, subset_keep_ops, value); }

static bool add_tool(Reading *reading, const char *value) {
    const char *equals = strchr(value, '=');
    Span path = span_trim(span_of(equals ? equals + 1 : ""));
    const char *beside = arena_printf(reading->arena, "%s/%.*s", reading->directory, SPAN_ARGS(path));
    if (equals && span_find(path, "/") && path.data[0] != '/' && file_exists(beside))
        value = arena_printf(reading->arena, "%.*s=%s", (int)(equals - value), value, beside);
    ToolPath tool;
    if (!tool_path_parse(reading->arena, value, &tool, reading->diagnostic))
        return false;
    VECTOR_PUSH(reading->arena, reading->user->target.tools, tool);
    return true;
}

static bool set_weight(Reading *reading, const char *value) {
    uint64_t weight;
    if (!span_to_number(span_of(value), &weight) || weight < 1 || weight > 1000)
        return diagnostic_fail(reading->diagnostic, "the weight must be a number from 1 to 1000");
    reading->user->target.weight = (uint32_t)weight;
    return true;
}

static bool set_summary(Reading *reading, const char *value) {
    reading->user->target.summary = value;
    return true;
}

static const struct {
    const char *name;
    bool (*set)(Reading *reading, const char *value);
} keys[] = {
    {"language", set_language}, {"compile", add_compile}, {"link", add_link},   {"run", add_run},
    {"vary", add_variation},    {"without", add_without}, {"like", set_like},   {"tool", add_tool},
    {"weight", set_weight},     {"summary", set_summary}, {"types", set_types}, {"ops", set_ops},
};

static bool finish_section(Reading *reading) {
    UserTarget *user = reading->user;
    Diagnostic cause;
    if (user && !reading->copied && !user_target_finish(user, &cause))
        return diagnostic_fail_at(reading->diagnostic, reading->section_line, "target '%s': %s", user->target.name,
                                  cause.message);
    if (user)
        VECTOR_PUSH(reading->arena, *reading->targets, &user->target);
    return true;
}

static bool start_section(Reading *reading) {
    if (!finish_section(reading))
        return false;
    Span inside = span_slice(reading->line, 1, reading->line.length);
    const char *name = arena_string(reading->arena,
                                    span_trim((Span){inside.data, strcspn(arena_string(reading->arena, inside), "]")}));
    if (!*name || strlen(name) > NAME_LIMIT ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-._")])
        return diagnostic_fail_at(reading->diagnostic, reading->line_number,
                                  "a target's name is up to %d letters, digits and + - . _", NAME_LIMIT);
    if (targets_find(*reading->targets, name) || strcmp(name, "cmd") == 0)
        return diagnostic_fail_at(reading->diagnostic, reading->line_number, "there is a target '%s' already", name);
    reading->user = user_target_new(reading->arena, name);
    reading->section_line = reading->line_number;
    reading->copied = false;
    reading->key_count = 0;
    return true;
}

/* inih cuts long lines, continues indented ones and ends a value at " ;", all of which would spoil a command. So it is
 * given each line trimmed, and values are taken from the whole line. */
static char *next_line(char *out, int size, void *context) {
    Reading *reading = context;
    if (reading->failed || !span_next_field(&reading->rest, '\n', &reading->line))
        return NULL;
    reading->line = span_trim(reading->line);
    reading->line_number++;
    if (span_starts_with(reading->line, "[") && span_find(reading->line, "]"))
        reading->failed = !start_section(reading);
    snprintf(out, (size_t)size - 2, "%.*s", SPAN_ARGS(reading->line));
    return out;
}

static bool set_key(Reading *reading, const char *name) {
    const char *line = arena_string(reading->arena, reading->line), *separator = strpbrk(line, "=:");
    if (!reading->user)
        return diagnostic_fail(reading->diagnostic, "a [name] line must come before the first key");
    reading->key_count++;
    for (size_t index = 0; separator && index < COUNT_OF(keys); index++)
        if (strcmp(name, keys[index].name) == 0)
            return keys[index].set(reading, separator + 1 + strspn(separator + 1, " \t"));
    return diagnostic_fail(reading->diagnostic,
                           "unknown key '%s'; the keys are language, compile, link, run, vary, without, types, ops, "
                           "like, tool, weight and summary",
                           name);
}

static int handle_key(void *context, const char *section, const char *name, const char *value) {
    (void)section, (void)value;
    Reading *reading = context;
    if (!set_key(reading, name)) {
        reading->failed = true;
        reading->diagnostic->line = reading->line_number;
    }
    return 1;
}

static bool parse(Reading *reading) {
    int bad_line = ini_parse_stream(next_line, reading, handle_key, reading);
    if (bad_line > 0)
        return diagnostic_fail_at(reading->diagnostic, (uint32_t)bad_line, "expected [name] or key = value");
    if (reading->failed || !finish_section(reading))
        return false;
    return reading->user || diagnostic_fail(reading->diagnostic, "it defines no target");
}

bool targets_read(Arena *arena, const char *path, Targets *targets, Diagnostic *diagnostic) {
    Span bytes, text;
    const char *directory = arena_printf(arena, "%.*s.", (int)(file_base_name(path) - path), path);
    Reading reading = {.arena = arena, .directory = directory, .targets = targets, .diagnostic = diagnostic};
    if (!file_read_into(arena, path, TARGET_FILE_LIMIT, &bytes, diagnostic) ||
        !source_plain_text(arena, bytes, &text, diagnostic))
        return false;
    /* Unlike a string of IR, no value holds a CR, so one ends a line even where other lines end in LF. */
    char *lines = arena_string(arena, source_without_paste_marks(arena, text));
    for (char *end = lines; (end = strchr(end, '\r'));)
        *end = '\n';
    reading.rest = span_of(lines);
    return parse(&reading);
}
