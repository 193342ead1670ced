/* Drives the fork server for the tests and benchmarks.
 *
 * Each line of standard input is a command, in words separated by tabs, and gets one line in answer:
 *   start TOOL [covered]   ok, or the reason
 *   run LOG WORD...        the wait status, new blocks, CPU microseconds and peak KiB; or "failed"
 *   spawn LOG WORD...      the same without the server
 *   limit CPU MEMORY FILE  ok; in seconds, bytes and bytes, for served runs
 *   save PATH, load PATH   ok, or the reason
 *   clear, count           the blocks in the map */
#include "harness/fork_server/client.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    CoverageMap *map;
    Server *server;
    ServerRun run;
    Diagnostic diagnostic;
} Driver;

static pid_t spawn(const ServerRun *run) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, run->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, run->output, STDERR_FILENO);
    pid_t pid;
    int error = posix_spawn(&pid, run->words.items[0], &actions, NULL, (char *const *)run->words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error ? -1 : pid;
}

static void run(Driver *driver, Strings words, bool served) {
    driver->run.words = (Strings){words.items + 2, words.count - 2, 0};
    driver->run.output = open(words.items[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    pid_t pid = !served ? spawn(&driver->run) : driver->server ? server_spawn(driver->server, &driver->run) : -1;
    close(driver->run.output);
    int status;
    struct rusage usage;
    if (pid < 0 || wait4(pid, &status, 0, &usage) != pid) {
        puts("failed");
        return;
    }
    long seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec;
    printf("%d %lu %ld %ld\n", status, served ? server_new_blocks(driver->server) : 0,
           seconds * 1000000 + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec, usage.ru_maxrss);
}

static void answer(const Driver *driver, bool done) { puts(done ? "ok" : driver->diagnostic.message); }

static void obey(Driver *driver, Strings words) {
    Span verb = span_of(words.items[0]);
    if (span_is(verb, "start")) {
        server_stop(driver->server);
        bool covered = words.count > 2;
        /* Without a map, the diagnostic still says why none could be made. */
        driver->server = covered && !driver->map
                             ? NULL
                             : server_start(words.items[1], NULL, covered ? driver->map : NULL, 0, &driver->diagnostic);
        answer(driver, driver->server);
    } else if (span_is(verb, "run") || span_is(verb, "spawn")) {
        run(driver, words, span_is(verb, "run"));
    } else if (span_is(verb, "limit")) {
        answer(driver, span_to_number(span_of(words.items[1]), &driver->run.cpu_seconds) &&
                           span_to_number(span_of(words.items[2]), &driver->run.memory) &&
                           span_to_number(span_of(words.items[3]), &driver->run.file_size));
    } else if (span_is(verb, "save")) {
        answer(driver, coverage_map_save(driver->map, words.items[1], &driver->diagnostic));
    } else if (span_is(verb, "load")) {
        answer(driver, coverage_map_load(driver->map, words.items[1], &driver->diagnostic));
    } else {
        if (span_is(verb, "clear"))
            coverage_map_clear(driver->map);
        printf("%lu\n", driver->map ? coverage_map_count(driver->map) : 0);
    }
}

int main(void) {
    Driver driver = {0};
    driver.map = coverage_map_new(&driver.diagnostic);
    Arena arena = {0};
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 1; arena_reset(&arena)) {
        Strings words = {0};
        for (Span rest = span_trim(span_of(line)), word; span_next_field(&rest, '\t', &word);)
            VECTOR_PUSH(&arena, words, arena_string(&arena, word));
        VECTOR_PUSH(&arena, words, NULL);
        words.count--;
        obey(&driver, words);
        fflush(stdout);
    }
    free(line);
    arena_free(&arena);
    server_stop(driver.server);
    coverage_map_free(driver.map);
    return 0;
}
