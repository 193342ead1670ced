#include "harness/catalog/toolchain.h"

#include "core/base/file.h"
#include "core/base/resource.h"
#include "harness/process/process.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_program(const char *path) { return access(path, X_OK) == 0 && !file_is_directory(path); }

/* Links are not resolved: clang, lld and ccache go by the name that they were called by. */
static const char *absolute(Arena *arena, const char *path) {
    if (path[0] == '/')
        return arena_string(arena, span_of(path));
    char *directory = getcwd(NULL, 0);
    const char *whole = arena_printf(arena, "%s/%s", directory ? directory : ".", path);
    free(directory);
    return whole;
}

static Span search_path(void) {
    const char *path = getenv("PATH");
    return span_of(path ? path : "/usr/bin:/bin");
}

const char *program_on_path(Arena *arena, const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? absolute(arena, name) : NULL;
    Span rest = search_path();
    for (Span directory; span_next_field(&rest, ':', &directory);) {
        const char *path = arena_printf(arena, "%.*s/%s", SPAN_ARGS(directory), name);
        if (directory.length && is_program(path))
            return absolute(arena, path);
    }
    return NULL;
}

bool tool_path_parse(Arena *arena, const char *text, ToolPath *tool, Diagnostic *diagnostic) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return diagnostic_fail(diagnostic, "'%s' is not of the form NAME=PATH", text);
    tool->name = arena_string(arena, span_trim((Span){text, (size_t)(equals - text)}));
    const char *program = arena_string(arena, span_trim(span_of(equals + 1)));
    tool->path = program_on_path(arena, program);
    return tool->path || diagnostic_fail(diagnostic, "there is no program '%s' to run as %s", program, tool->name);
}

const char *tool_paths_get(ToolPaths tools, const char *name) {
    for (uint32_t index = tools.count; index--;)
        if (strcmp(tools.items[index].name, name) == 0)
            return tools.items[index].path;
    return NULL;
}

/* Where scripts/deps-conda puts it. */
static const char *conda_program(Arena *arena, const char *name) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    cache = cache && *cache ? cache : arena_printf(arena, "%s/.cache", home ? home : "");
    return program_on_path(arena, arena_printf(arena, "%s/phistress/%s/bin/%s", cache, tool_find(name)->package, name));
}

const char *toolchain_find(Arena *arena, const Toolchain *toolchain, const char *name) {
    const char *path = tool_paths_get(toolchain->overrides, name);
    if (path)
        return path;
    if (strcmp(name, TOOL_SELF) == 0)
        return resource_executable(arena);
    if (!tool_belongs_to_llvm(name)) {
        path = program_on_path(arena, name);
        return path || !tool_find(name)->from_conda ? path : conda_program(arena, name);
    }
    path = toolchain->llvm_directory ? arena_printf(arena, "%s/%s", toolchain->llvm_directory, name) : NULL;
    if (path && is_program(path))
        return path;
    /* Some distributions put clang and lld beside their LLVM rather than in it. */
    return program_on_path(arena, arena_printf(arena, "%s-%u", name, toolchain->llvm_version));
}

typedef struct {
    Arena *arena;
    Monitor *monitor;
    Buffer output;
} Inquiry;

/* What the program prints; empty if it fails. */
static Span ask(Inquiry *inquiry, const char *program, const char *option) {
    const char *words[] = {program, option};
    inquiry->output.length = 0;
    if (!program)
        return SPAN("");
    ProcessResult result =
        monitor_run(inquiry->monitor, (Strings){words, 2, 2}, (Limits){0}, LAUNCH_FRESH, &inquiry->output);
    return result.end == PROCESS_EXITED && result.code == 0 ? buffer_span(&inquiry->output) : SPAN("");
}

static Span name_at(Span text, const char *more_letters) {
    size_t length = 0;
    while (length < text.length && text.data[length] &&
           (isalnum((unsigned char)text.data[length]) || strchr(more_letters, text.data[length])))
        length++;
    return span_slice(text, 0, length);
}

static Span text_after(Span text, const char *label) {
    const char *found = span_find(text, label);
    return found ? span_slice(text, (size_t)(found - text.data) + strlen(label), text.length) : SPAN("");
}

static const char *release_in(Arena *arena, Span version_text) {
    return arena_string(arena, name_at(text_after(version_text, "LLVM version "), "."));
}

/* Adds the name that follows `prefix` on each line that starts with it. */
static void collect_names(Arena *arena, Span text, const char *prefix, bool keep_lines, Map *set) {
    for (Span line; span_next_field(&text, '\n', &line);) {
        if (!span_starts_with(line, prefix))
            continue;
        Span name = name_at(span_slice(line, strlen(prefix), line.length), "-_");
        if (name.length)
            *map_slot(arena, set, arena_copy(arena, name)) = keep_lines ? arena_string(arena, line) : (void *)set;
    }
}

/* Debian's /usr/bin/llc-22 is a link into /usr/lib/llvm-22/bin, where the tools have their plain names. */
static const char *home_of(Arena *arena, const char *llc) {
    char *real = realpath(llc, NULL);
    const char *path = real && strcmp(file_base_name(real), "llc") == 0 ? real : llc;
    const char *directory = arena_string(arena, (Span){path, (size_t)(file_base_name(path) - path - 1)});
    free(real);
    return is_program(arena_printf(arena, "%s/llc", directory)) ? absolute(arena, directory) : NULL;
}

/* The version that a name such as llc-22 or llvm-22/bin/llc states, which saves running it; otherwise 0. */
static uint32_t version_in_name(const char *path) {
    uint32_t version = 0;
    for (const char *dash = path; (dash = strchr(dash, '-')); dash++)
        version = isdigit((unsigned char)dash[1]) ? (uint32_t)strtoul(dash + 1, NULL, 10) : version;
    return version;
}

/* The copies of one of LLVM's tools whose paths state their versions. The caller frees the list. */
static glob_t installed_copies(Arena *arena, const char *name) {
    glob_t found = {0};
    glob(arena_printf(arena, "/usr/lib/llvm-[0-9]*/bin/%s", name), 0, NULL, &found);
    Span rest = search_path();
    for (Span directory; span_next_field(&rest, ':', &directory);)
        glob(arena_printf(arena, "%.*s/%s-[0-9]*", SPAN_ARGS(directory), name), GLOB_APPEND, NULL, &found);
    return found;
}

const char *toolchain_borrow(Arena *arena, const char *name) {
    if (!tool_belongs_to_llvm(name))
        return NULL;
    glob_t found = installed_copies(arena, name);
    const char *newest = NULL;
    for (size_t index = 0; index < found.gl_pathc; index++)
        if (is_program(found.gl_pathv[index]) &&
            (!newest || version_in_name(found.gl_pathv[index]) > version_in_name(newest)))
            newest = absolute(arena, found.gl_pathv[index]);
    globfree(&found);
    return newest ? newest : program_on_path(arena, name);
}

static int by_version(const void *a, const void *b) {
    return (int)version_in_name(*(const char *const *)a) - (int)version_in_name(*(const char *const *)b);
}

Strings toolchain_installed(Arena *arena) {
    Strings homes = {0};
    glob_t found = installed_copies(arena, "llc");
    if (found.gl_pathc)
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, by_version);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        const char *home = home_of(arena, found.gl_pathv[index]);
        if (home && version_in_name(found.gl_pathv[index]) >= LLVM_OLDEST_SUPPORTED && !strings_contain(homes, home))
            VECTOR_PUSH(arena, homes, home);
    }
    globfree(&found);
    return homes;
}

static const char *newest_llvm(Inquiry *inquiry) {
    glob_t found = installed_copies(inquiry->arena, "llc");
    const char *plain = program_on_path(inquiry->arena, "llc");
    const char *newest = plain ? home_of(inquiry->arena, plain) : NULL;
    uint32_t newest_version = 0;
    if (newest)
        newest_version = (uint32_t)strtoul(release_in(inquiry->arena, ask(inquiry, plain, "--version")), NULL, 10);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        uint32_t version = version_in_name(found.gl_pathv[index]);
        const char *home = version > newest_version ? home_of(inquiry->arena, found.gl_pathv[index]) : NULL;
        if (home) {
            newest = home;
            newest_version = version;
        }
    }
    globfree(&found);
    return newest_version >= LLVM_OLDEST_SUPPORTED ? newest : NULL;
}

static const char *bin_directory(Arena *arena, const char *llvm) {
    const char *places[] = {arena_printf(arena, "%s/bin", llvm), llvm};
    for (size_t index = 0; index < COUNT_OF(places); index++)
        if (is_program(arena_printf(arena, "%s/llc", places[index])) ||
            is_program(arena_printf(arena, "%s/opt", places[index])))
            return absolute(arena, places[index]);
    return NULL;
}

/* The LLVM's own tool is asked if the user's stand-in for it does not answer. */
static Span ask_tool(Inquiry *inquiry, const Toolchain *toolchain, const char *tool, const char *option) {
    Span answer = ask(inquiry, toolchain_find(inquiry->arena, toolchain, tool), option);
    if (answer.length || !tool_paths_get(toolchain->overrides, tool))
        return answer;
    return ask(inquiry, arena_printf(inquiry->arena, "%s/%s", toolchain->llvm_directory, tool), option);
}

/* LLVM declares these as cl::ReallyHidden, so no help lists them. Each is in every version that has its pass. */
static const char unlisted_options[] = "-ir-outlining-no-cost\n-skip-partial-inlining-cost-analysis";

static bool describe_llvm(Inquiry *inquiry, Toolchain *toolchain, Diagnostic *diagnostic) {
    Arena *arena = inquiry->arena;
    Span version = ask_tool(inquiry, toolchain, "llc", "--version");
    collect_names(arena, text_after(version, "Registered Targets:"), "    ", false, &toolchain->back_ends);
    if (!version.length)
        version = ask_tool(inquiry, toolchain, "opt", "--version");
    toolchain->llvm_release = release_in(arena, version);
    toolchain->llvm_version = (uint32_t)strtoul(toolchain->llvm_release, NULL, 10);
    toolchain->has_assertions = span_find(version, " with assertions") != NULL;
    toolchain->host_triple = arena_string(arena, name_at(text_after(version, "Default target: "), "-_."));
    if (!toolchain->llvm_version)
        return diagnostic_fail(diagnostic, "%s is misconfigured: neither 'llc --version' nor 'opt --version' works",
                               toolchain->llvm_directory);
    if (toolchain->llvm_version < LLVM_OLDEST_SUPPORTED)
        return diagnostic_fail(diagnostic, "%s holds LLVM %s; the oldest that can be tested is %d",
                               toolchain->llvm_directory, toolchain->llvm_release, LLVM_OLDEST_SUPPORTED);
    collect_names(arena, ask_tool(inquiry, toolchain, "opt", "--print-passes"), "  ", true, &toolchain->passes);
    collect_names(arena, ask_tool(inquiry, toolchain, "llc", "--help-list-hidden"), "  --", true, &toolchain->options);
    collect_names(arena, span_of(unlisted_options), "-", true, &toolchain->options);
    return true;
}

bool toolchain_open(Arena *arena, const char *llvm, Strings overrides, Toolchain *toolchain, Diagnostic *diagnostic) {
    *toolchain = (Toolchain){.llvm_release = "", .host_triple = "", .llvm_named = llvm != NULL};
    for (uint32_t index = 0; index < overrides.count; index++) {
        ToolPath tool;
        if (!tool_path_parse(arena, overrides.items[index], &tool, diagnostic))
            return false;
        const char *earlier = tool_paths_get(toolchain->overrides, tool.name);
        if (earlier && strcmp(earlier, tool.path) != 0)
            return diagnostic_fail(diagnostic,
                                   "--tool names two programs for %s; to test both, give each a section with "
                                   "'like' and 'tool' in a file for --targets",
                                   tool.name);
        VECTOR_PUSH(arena, toolchain->overrides, tool);
    }
    if (llvm && !(toolchain->llvm_directory = bin_directory(arena, llvm)))
        return diagnostic_fail(diagnostic, "%s is not an LLVM's prefix or bin directory: it has no opt or llc", llvm);
    Inquiry inquiry = {.arena = arena, .monitor = monitor_open(NULL, NULL, diagnostic)};
    if (!inquiry.monitor)
        return false;
    if (!llvm)
        toolchain->llvm_directory = newest_llvm(&inquiry);
    bool described = !toolchain->llvm_directory || describe_llvm(&inquiry, toolchain, diagnostic);
    monitor_close(inquiry.monitor);
    buffer_free(&inquiry.output);
    return described;
}
