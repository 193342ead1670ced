#include "core/text/bitcode.h"

#include "core/base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NEWEST_VERSION_TRIED = 60, OLDEST_VERSION_TRIED = 7, SECONDS_ALLOWED = 120 };
#define MEMORY_ALLOWED ((rlim_t)8 << 30)

bool bitcode_detect(Span bytes) {
    return span_starts_with(bytes, "BC\xC0\xDE") || span_starts_with(bytes, "\xDE\xC0\x17\x0B");
}

static const char *find_on_path(Arena *arena, const char *name) {
    const char *path = getenv("PATH");
    for (Span rest = span_or_empty(path), directory; span_next_field(&rest, ':', &directory);) {
        const char *program = arena_printf(arena, "%.*s/%s", SPAN_ARGS(directory), name);
        if (directory.length && access(program, X_OK) == 0)
            return program;
    }
    return NULL;
}

/* The newest llvm-dis-N on the PATH. A newer LLVM reads an older one's bitcode, but not the other way round. */
static const char *find_disassembler(Arena *arena) {
    const char *program = NULL;
    for (int version = NEWEST_VERSION_TRIED; !program && version >= OLDEST_VERSION_TRIED; version--)
        program = find_on_path(arena, arena_printf(arena, "llvm-dis-%d", version));
    return program;
}

static bool run_with_files(const char *program, const int files[3]) {
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_DATA, &(struct rlimit){MEMORY_ALLOWED, MEMORY_ALLOWED});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){FILE_SIZE_LIMIT, FILE_SIZE_LIMIT});
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        alarm(SECONDS_ALLOWED);
        if (dup2(files[0], 0) == 0 && dup2(files[1], 1) == 1 && dup2(files[2], 2) == 2)
            execl(program, program, (char *)NULL);
        _exit(127);
    }
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static Span contents(Arena *arena, int file) {
    off_t size = lseek(file, 0, SEEK_END);
    char *bytes = arena_alloc(arena, size > 0 ? (size_t)size : 0);
    ssize_t length = size > 0 ? pread(file, bytes, (size_t)size, 0) : 0;
    return (Span){bytes, length > 0 ? (size_t)length : 0};
}

static bool disassemble_with(Arena *arena, const char *program, Span bytes, Span *text, Diagnostic *diagnostic) {
    int files[3];
    for (int i = 0; i < 3; i++)
        files[i] = memfd_create("bitcode", MFD_CLOEXEC);
    bool done = file_write_all(files[0], bytes) && lseek(files[0], 0, SEEK_SET) == 0 && run_with_files(program, files);
    Span rest = *text = contents(arena, files[done ? 1 : 2]), complaint = SPAN("it gave no reason");
    span_next_field(&rest, '\n', &complaint);
    for (int i = 0; i < 3; i++)
        close(files[i]);
    return done || diagnostic_fail(diagnostic, "this is LLVM bitcode that %s cannot read: %.*s",
                                   file_base_name(program), SPAN_ARGS(complaint));
}

/* The newest llvm-dis-N is tried first, and then a plain llvm-dis, which may be of any version. */
bool bitcode_disassemble(Arena *arena, Span bytes, Span *text, Diagnostic *diagnostic) {
    const char *numbered = find_disassembler(arena), *plain = find_on_path(arena, "llvm-dis");
    if (!numbered && !plain)
        return diagnostic_fail(diagnostic, "this is LLVM bitcode, and no llvm-dis is on the PATH to turn it into text");
    return (numbered && disassemble_with(arena, numbered, bytes, text, diagnostic)) ||
           (plain && disassemble_with(arena, plain, bytes, text, numbered ? &(Diagnostic){0} : diagnostic));
}
