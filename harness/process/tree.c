#include "harness/process/tree.h"

#include "harness/process/resources.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TREE_SIZE = 1024 };

typedef struct {
    pid_t members[TREE_SIZE];
    size_t count;
} Tree;

/* Fields of /proc/PID/stat, counted from the state. */
enum { FIELD_USER = 11, FIELD_SYSTEM, FIELD_CHILDREN_USER, FIELD_CHILDREN_SYSTEM, FIELD_RESIDENT = 21, FIELD_COUNT };

/* Reads a /proc stat file, and returns the letter of the process's state, or 0. The program's name comes first, in
 * parentheses, and may hold any character. */
static char read_status(const char *path, unsigned long long fields[FIELD_COUNT]) {
    char text[1024];
    char *name_end = strrchr(proc_read(text, sizeof text, path), ')');
    if (!name_end || strlen(name_end) < 3)
        return 0;
    char *next = name_end + 3;
    for (int field = 1; field < FIELD_COUNT; field++)
        fields[field] = strtoull(next, &next, 10);
    return name_end[2];
}

/* A space follows each id. One without it was cut short, and would name some other process. */
static void add_children(Tree *tree, const char *path) {
    char text[8192];
    char *next = proc_read(text, sizeof text, path);
    for (long child; tree->count < TREE_SIZE && (child = strtol(next, &next, 10)) > 0 && *next == ' ';)
        tree->members[tree->count++] = (pid_t)child;
}

/* Adds the children of all its threads, and says whether any thread is awake. */
static bool visit_threads(Tree *tree, pid_t process) {
    char path[320];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *threads = opendir(path);
    bool awake = false;
    for (struct dirent *thread; threads && (thread = readdir(threads));) {
        if (thread->d_name[0] == '.')
            continue;
        unsigned long long fields[FIELD_COUNT];
        snprintf(path, sizeof path, "/proc/%d/task/%s/stat", process, thread->d_name);
        char state = read_status(path, fields);
        awake |= state == 'R' || state == 'D';
        snprintf(path, sizeof path, "/proc/%d/task/%s/children", process, thread->d_name);
        add_children(tree, path);
    }
    if (threads)
        closedir(threads);
    return awake;
}

/* Lists this thread's children, which are all of the process's: the monitor's other thread starts none, and
 * orphans go to the first. */
static void list_own_children(Tree *tree, Spared spared) {
    tree->count = 0;
    add_children(tree, "/proc/thread-self/children");
    for (size_t each = 0; each < spared.count; each++)
        for (size_t index = 0; index < tree->count; index++)
            if (tree->members[index] == spared.processes[each])
                tree->members[index] = tree->members[--tree->count];
}

TreeUsage process_tree_usage(Spared spared) {
    Tree tree;
    list_own_children(&tree, spared);
    TreeUsage usage = {0};
    unsigned long long most = 0;
    for (size_t index = 0; index < tree.count; index++) {
        char path[64];
        unsigned long long fields[FIELD_COUNT];
        snprintf(path, sizeof path, "/proc/%d/stat", tree.members[index]);
        if (!read_status(path, fields))
            continue;
        unsigned long long own = fields[FIELD_USER] + fields[FIELD_SYSTEM];
        unsigned long long ticks = own + fields[FIELD_CHILDREN_USER] + fields[FIELD_CHILDREN_SYSTEM];
        usage.cpu_seconds += (double)ticks / (double)sysconf(_SC_CLK_TCK);
        usage.memory += fields[FIELD_RESIDENT] * (uint64_t)sysconf(_SC_PAGESIZE);
        usage.awake |= visit_threads(&tree, tree.members[index]);
        if (own >= most) {
            most = own;
            usage.busiest = tree.members[index];
        }
    }
    usage.process_count = tree.count;
    return usage;
}

/* Only our own children are killed, since their ids cannot be reused before we wait for them. Theirs then become ours,
 * and die in the next round. */
void process_tree_destroy(Spared spared) {
    Tree tree;
    for (list_own_children(&tree, spared); tree.count; list_own_children(&tree, spared)) {
        for (size_t index = 0; index < tree.count; index++)
            kill(tree.members[index], SIGKILL);
        for (size_t index = 0; index < tree.count; index++)
            waitpid(tree.members[index], NULL, 0);
    }
}
