#include "harness/backtrace/backtrace.h"

#include "core/base/file.h"
#include "core/base/resource.h"
#include "harness/backtrace/record.h"
#include "harness/backtrace/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY_NAME "phistress-backtrace.so"
#define RECORD_NAME "phistress.backtrace"

enum { NAMED_FRAMES = 40 };

static const char *value_of(const char *variable) { return getenv(variable) ? getenv(variable) : ""; }

/* The library goes by a descriptor of ours, because LD_PRELOAD cannot hold a path with a space or a colon. */
void backtrace_enable(const char *directory) {
    Arena arena = {0};
    const char *path = resource_find(&arena, LIBRARY_NAME);
    int library = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (library >= 0) {
        setenv("LD_PRELOAD", arena_printf(&arena, "%s /proc/%d/fd/%d", value_of("LD_PRELOAD"), getpid(), library), 1);
        setenv("ASAN_OPTIONS", arena_printf(&arena, BACKTRACE_SANITIZER_OPTION ":%s", value_of("ASAN_OPTIONS")), 1);
        setenv(BACKTRACE_VARIABLE, arena_printf(&arena, "%s/" RECORD_NAME, directory), 1);
    }
    arena_free(&arena);
}

/* A handler may itself be interrupted, or raise the signal again, so the crash is at the last interruption. */
static size_t first_of_crash(const FrameRecord *frames, size_t count) {
    size_t first = count;
    for (size_t index = 0; index < count; index++)
        first = frames[index].interrupted ? index : first;
    return first;
}

Span backtrace_take(Arena *arena, const char *directory, int *signal) {
    const char *path = arena_printf(arena, "%s/" RECORD_NAME, directory);
    Buffer bytes = {0}, text = {0};
    if (file_read(path, BACKTRACE_MOST_FRAMES * sizeof(FrameRecord), &bytes, &(Diagnostic){0}))
        unlink(path);
    FrameRecord *frames = (FrameRecord *)(void *)bytes.data;
    size_t count = bytes.length / sizeof *frames, first = first_of_crash(frames, count);
    *signal = count ? frames[0].signal : 0;
    if (count - first > NAMED_FRAMES && !frames[first].overflowed)
        count = first + NAMED_FRAMES;
    Symbols symbols = {0};
    for (size_t index = first; index < count; index++) {
        FrameRecord *frame = &frames[index];
        frame->module[sizeof frame->module - 1] = '\0';
        if (!frame->module[0]) /* a wild jump, or code that was compiled just in time */
            continue;
        const char *name = index - first < NAMED_FRAMES ? symbols_name(arena, &symbols, frame) : NULL;
        buffer_printf(&text, "#%zu 0x%" PRIx64 " %s%s (%s+0x%" PRIx64 ")\n", index - first, frame->function,
                      name ? "in " : "", name ? name : "", file_base_name(frame->module), frame->address);
    }
    symbols_close(&symbols);
    buffer_free(&bytes);
    return buffer_take(arena, &text);
}
