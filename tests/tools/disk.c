/* Preloaded into phistress, this stands in for a disk that fills or loses its power, and records the order of writes.
 *
 *     DISK_FULL=TEXT   writing fails in files whose paths contain the text
 *     DISK_CUT=N       the process is killed just before its Nth rename
 *     DISK_LOG=FILE    gets the lines "sync PATH" and "rename FROM TO" */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *path_of(int descriptor) {
    static char path[PATH_MAX];
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, sizeof path - 1);
    path[length > 0 ? length : 0] = '\0';
    return path;
}

static void record(const char *action, const char *first, const char *second) {
    const char *name = getenv("DISK_LOG");
    int log = name ? open(name, O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;
    if (log >= 0) {
        dprintf(log, "%s %s %s\n", action, first, second);
        close(log);
    }
}

ssize_t write(int descriptor, const void *bytes, size_t count) {
    const char *full = getenv("DISK_FULL");
    if (!full || !strstr(path_of(descriptor), full))
        return syscall(SYS_write, descriptor, bytes, count);
    errno = ENOSPC;
    return -1;
}

int fsync(int descriptor) {
    record("sync", path_of(descriptor), "");
    return 0;
}

int syncfs(int descriptor) { return fsync(descriptor); }

int rename(const char *from, const char *to) {
    static long renames;
    const char *cut = getenv("DISK_CUT");
    if (cut && ++renames == strtol(cut, NULL, 10))
        raise(SIGKILL);
    record("rename", from, to);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
