#include "core/base/resource.h"

#include "core/base/file.h"

#include <limits.h>
#include <stdlib.h>

const char *resource_executable(Arena *arena) {
    char path[PATH_MAX];
    return realpath("/proc/self/exe", path) ? arena_string(arena, span_of(path)) : NULL;
}

const char *resource_find(Arena *arena, const char *name) {
    static const char *const places[] = {"", "../lib/phistress/", "../share/phistress/", "../../share/phistress/"};
    const char *executable = resource_executable(arena);
    char found[PATH_MAX];
    if (!executable)
        return NULL;
    int directory_length = (int)(file_base_name(executable) - executable);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (realpath(arena_printf(arena, "%.*s%s%s", directory_length, executable, places[i], name), found))
            return arena_string(arena, span_of(found));
    return NULL;
}
