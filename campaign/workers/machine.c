#include "campaign/workers/machine.h"

#include "core/base/file.h"

#include <sched.h>

enum { LARGEST_FILE = 1 << 16 };

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* Empty if there is no such file. */
static Span contents(Arena *arena, const char *directory, const char *name) {
    Span text;
    return file_read_into(arena, arena_printf(arena, "%s/%s", directory, name), LARGEST_FILE, &text, &(Diagnostic){0})
               ? text
               : SPAN("");
}

/* The number that a text starts with. Where there is none, as in "max" and "-1", it is `otherwise`. */
static uint64_t first_number(Span text, uint64_t otherwise) {
    uint64_t number;
    return span_to_number(span_before(span_trim(text), " "), &number) ? number : otherwise;
}

/* The number on the line that starts with `key`. */
static uint64_t number_after(Span text, const char *key, uint64_t otherwise) {
    for (Span line; span_next_field(&text, '\n', &line);)
        if (span_starts_with(line, key))
            return first_number(span_slice(line, strlen(key), line.length), otherwise);
    return otherwise;
}

static void limit_processors(Machine *machine, uint64_t quota, uint64_t period) {
    if (quota && period)
        machine->processors = (uint32_t)least(machine->processors, (quota - 1) / period + 1);
}

static void limit_memory(Machine *machine, uint64_t limit, uint64_t used) {
    machine->memory = least(machine->memory, limit);
    machine->free_memory = least(machine->free_memory, limit - least(limit, used));
}

/* A group has the files of one version only. */
static void apply_group(Arena *arena, const char *group, Machine *machine) {
    Span both = contents(arena, group, "cpu.max"), quota = SPAN("");
    span_next_field(&both, ' ', &quota);
    limit_processors(machine, first_number(quota, 0), first_number(both, 0));
    limit_processors(machine, first_number(contents(arena, group, "cpu.cfs_quota_us"), 0),
                     first_number(contents(arena, group, "cpu.cfs_period_us"), 0));

    static const char *const limits[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    Span usage = contents(arena, group, "memory.stat");
    uint64_t used = number_after(usage, "total_rss ", number_after(usage, "anon ", 0)) +
                    number_after(usage, "total_shmem ", number_after(usage, "shmem ", 0));
    for (size_t index = 0; index < COUNT_OF(limits); index++)
        limit_memory(machine, first_number(contents(arena, group, limits[index]), UINT64_MAX), used);
}

/* `line` is "ID:CONTROLLERS:PATH", with no controllers in version 2. A container may be told its path on the host, and
 * have its own group mounted as the root; the walk ends there either way. */
static void apply_hierarchy(Arena *arena, const char *root, Span line, Machine *machine) {
    Span id, controllers;
    if (!span_next_field(&line, ':', &id) || !span_next_field(&line, ':', &controllers))
        return;
    char *path = arena_string(arena, line);
    for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
        *end = '\0';
        apply_group(arena, arena_printf(arena, "%s/sys/fs/cgroup/%.*s%s", root, SPAN_ARGS(controllers), path), machine);
    }
}

static uint64_t bytes_of(Span meminfo, const char *key) {
    uint64_t kilobytes = number_after(meminfo, key, UINT64_MAX);
    return kilobytes == UINT64_MAX ? kilobytes : kilobytes << 10;
}

Machine machine_measure(Arena *arena, const char *root) {
    cpu_set_t set;
    Span meminfo = contents(arena, root, "proc/meminfo"), groups = contents(arena, root, "proc/self/cgroup");
    Machine machine = {.processors = sched_getaffinity(0, sizeof set, &set) == 0 ? (uint32_t)CPU_COUNT(&set) : 1,
                       .memory = bytes_of(meminfo, "MemTotal:"),
                       .free_memory = bytes_of(meminfo, "MemAvailable:")};
    for (Span line; span_next_field(&groups, '\n', &line);)
        apply_hierarchy(arena, root, line, &machine);
    machine.free_memory = least(machine.free_memory, machine.memory);
    return machine;
}
