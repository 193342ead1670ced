#include "core/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* MOST_OPEN_DIRECTORIES bounds the descriptors that nftw holds, not the depth that it reaches. */
enum { READ_STEP = 1 << 16, MOST_OPEN_DIRECTORIES = 16, ACL_BYTES = 8 << 10 };

static bool fail_on(Diagnostic *diagnostic, const char *action, const char *path) {
    return diagnostic_fail(diagnostic, "cannot %s %s: %s", action, path, strerror(errno));
}

static bool fail_too_large(Diagnostic *diagnostic, const char *path, size_t limit) {
    return diagnostic_fail(diagnostic, "cannot read %s: it is larger than the limit of %zu bytes", path, limit);
}

static bool read_to_end(int descriptor, const char *path, size_t limit, Buffer *out, Diagnostic *diagnostic) {
    struct stat status;
    size_t step = READ_STEP, start = out->length;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        if ((size_t)status.st_size > limit)
            return fail_too_large(diagnostic, path, limit);
        buffer_reserve(out, (size_t)status.st_size + step);
    }
    for (;;) {
        ssize_t got = read(descriptor, buffer_reserve(out, step), step);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return fail_on(diagnostic, "read", path);
        out->length += got > 0 ? (size_t)got : 0;
        if (out->length - start > limit)
            return fail_too_large(diagnostic, path, limit);
    }
}

bool file_read(const char *path, size_t limit, Buffer *out, Diagnostic *diagnostic) {
    if (strcmp(path, "-") == 0)
        return read_to_end(STDIN_FILENO, "standard input", limit, out, diagnostic);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_on(diagnostic, "read", path);
    bool done = read_to_end(descriptor, path, limit, out, diagnostic);
    close(descriptor);
    return done;
}

bool file_read_into(Arena *arena, const char *path, size_t limit, Span *text, Diagnostic *diagnostic) {
    Buffer bytes = {0};
    bool done = file_read(path, limit, &bytes, diagnostic);
    *text = buffer_take(arena, &bytes);
    return done;
}

bool file_write_all(int descriptor, Span bytes) {
    while (bytes.length) {
        ssize_t written = write(descriptor, bytes.data, bytes.length);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            bytes = span_slice(bytes, (size_t)written, bytes.length);
    }
    return true;
}

/* EINVAL comes from a file system that has no way to sync. */
static bool sync_descriptor(int descriptor) { return fsync(descriptor) == 0 || errno == EINVAL; }

bool file_sync_parent(const char *path, Diagnostic *diagnostic) {
    char parent[PATH_MAX + 2];
    snprintf(parent, sizeof parent, "%.*s.", (int)(file_base_name(path) - path), path);
    int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = (descriptor >= 0 && sync_descriptor(descriptor)) || fail_on(diagnostic, "write", path);
    if (descriptor >= 0)
        close(descriptor);
    return synced;
}

/* Only root can keep the owner. If the group cannot be kept either, its rights must not pass to another group. */
static void copy_access(int descriptor, const char *old_path, const struct stat *old) {
    static const char acl_name[] = "system.posix_acl_access";
    char acl[ACL_BYTES];
    bool same_group =
        fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    ssize_t acl_length = same_group ? lgetxattr(old_path, acl_name, acl, sizeof acl) : 0;
    if (acl_length > 0)
        fsetxattr(descriptor, acl_name, acl, (size_t)acl_length, 0);
    else
        fremovexattr(descriptor, acl_name); /* the directory may have given it one */
    mode_t mode = old->st_mode & 0777;
    fchmod(descriptor, same_group ? mode : (mode & 0707) | (mode & mode << 3 & 0070));
}

bool file_create(const char *path, const char *replaced, Span bytes, unsigned flags) {
    struct stat old;
    bool inherits = lstat(replaced, &old) == 0 && S_ISREG(old.st_mode);
    mode_t mode = inherits ? old.st_mode & 0700 : flags & FILE_EXECUTABLE ? 0777 : 0666;
    if (flags & FILE_PRIVATE)
        mode &= 0700;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return false;
    if (inherits)
        copy_access(descriptor, replaced, &old);
    bool written = file_write_all(descriptor, bytes) && (!(flags & FILE_SYNCED) || sync_descriptor(descriptor));
    return close(descriptor) == 0 && written;
}

/* The temporary name is hidden, so that file_list never shows a half-written file. */
bool file_replace(const char *path, Span bytes, unsigned flags, Diagnostic *diagnostic) {
    char temporary[PATH_MAX + 32];
    int directory_length = (int)(file_base_name(path) - path);
    snprintf(temporary, sizeof temporary, "%.*s.phistress-%ld.tmp", directory_length, path, (long)gettid());
    unlink(temporary);
    if (file_create(temporary, path, bytes, flags) && rename(temporary, path) == 0)
        return !(flags & FILE_SYNCED) || file_sync_parent(path, diagnostic);
    fail_on(diagnostic, "write", path);
    unlink(temporary);
    return false;
}

static bool write_in_place(const char *path, Span bytes) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool written = file_write_all(descriptor, bytes);
    return close(descriptor) == 0 && written;
}

bool file_write(const char *path, Span bytes, Diagnostic *diagnostic) {
    struct stat status;
    char resolved[PATH_MAX];
    if (stat(path, &status) != 0)
        return file_replace(path, bytes, 0, diagnostic);
    if (!S_ISREG(status.st_mode))
        return write_in_place(path, bytes) || fail_on(diagnostic, "write", path);
    return file_replace(realpath(path, resolved) ? resolved : path, bytes, 0, diagnostic);
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool file_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_make_directories(const char *path, Diagnostic *diagnostic) {
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof prefix)
        return diagnostic_fail(diagnostic, "cannot create a directory: its name is %s", length ? "too long" : "empty");
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        memcpy(prefix, path, end);
        prefix[end] = '\0';
        if (mkdir(prefix, 0777) == 0)
            continue;
        int cause = errno == EEXIST ? ENOTDIR : errno;
        if (!file_is_directory(prefix)) {
            errno = cause;
            return fail_on(diagnostic, "create the directory", prefix);
        }
    }
    return true;
}

bool file_is_same(const char *one, const char *other) {
    struct stat first, second;
    return one && other && stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_list(Arena *arena, const char *directory, Strings *paths, Diagnostic *diagnostic) {
    DIR *stream = opendir(directory);
    if (!stream)
        return fail_on(diagnostic, "read the directory", directory);
    const char *slash = span_ends_with(span_of(directory), "/") ? "" : "/";
    uint32_t first = paths->count;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (entry->d_name[0] != '.')
            VECTOR_PUSH(arena, *paths, arena_printf(arena, "%s%s%s", directory, slash, entry->d_name));
    closedir(stream);
    if (paths->count > first)
        qsort(paths->items + first, paths->count - first, sizeof *paths->items, strings_order);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    remove(path);
    return 0;
}

bool file_remove_tree(const char *path) {
    nftw(path, remove_entry, MOST_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return !file_exists(path);
}

const char *file_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
