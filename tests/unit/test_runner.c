/* Faults planted in shell commands, as a runner sees them. */
#include "tests/unit/unit.h"

#include "core/base/file.h"
#include "harness/targets/target.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const Toolchain no_llvm = {.llvm_release = "", .host_triple = ""};
static const Limits tight = {.cpu_seconds = 0.3, .memory = 64 << 20, .output = 1 << 20};

static const Recipe *shell_recipe(Arena *arena, const char *script) {
    Diagnostic diagnostic;
    const Target *target = target_from_command(arena, arena_printf(arena, "sh -c '%s' {}", script), &diagnostic);
    assert_non_null(target);
    Choice choice = choice_from_seed(1);
    return target_build_recipe(arena, target, &no_llvm, &choice, (RecipeOptions){0});
}

/* The outcome's log is gone by the time that it returns. */
static Outcome run_with(const char *script, RunnerOptions options) {
    Arena arena = {0};
    Runner *runner = runner_open(&no_llvm, options, &(Diagnostic){0});
    assert_non_null(runner);
    Outcome outcome = runner_confirm(runner, shell_recipe(&arena, script), SPAN("; a case\n"));
    runner_close(runner);
    arena_free(&arena);
    return outcome;
}

static void expect_finding(const char *script, Limits limits, const char *signature) {
    Outcome outcome = run_with(script, (RunnerOptions){.limits = limits});
    assert_string_equal(outcome.signature, signature);
    assert_int_equal(outcome.verdict, VERDICT_FINDING);
}

static Verdict verdict_of(const char *script) { return run_with(script, (RunnerOptions){0}).verdict; }

TEST(a_signal_is_a_crash_even_through_a_wrapper) {
    expect_finding("kill -SEGV $$", (Limits){0}, "crash: sh: SIGSEGV");
    expect_finding("sh -c \"kill -SEGV \\$\\$\"; exit $?", (Limits){0}, "crash: sh: SIGSEGV");
}

TEST(an_internal_error_is_a_crash_and_an_ordinary_one_is_not) {
    expect_finding("echo internal compiler error: lost value %x12 >&2; exit 1", (Limits){0}, "crash: sh: lost value");
    assert_int_equal(verdict_of("echo error: no phis here >&2; exit 1"), VERDICT_REJECTED);
    assert_int_equal(verdict_of("grep -q case $0"), VERDICT_PASSED);
}

TEST(a_grandchild_that_spins_is_a_hang) { expect_finding("(while :; do :; done); :", tight, "hang: sh"); }

TEST(endless_sleep_is_a_hang) { expect_finding("sleep 1000", tight, "hang: sh: asleep"); }

TEST(waiting_is_not_charged_as_cpu_time) {
    RunnerOptions options = {.limits = {.cpu_seconds = 0.3, .wall_seconds = 600}};
    assert_int_equal(run_with("sleep 0.7", options).verdict, VERDICT_PASSED);
}

TEST(a_memory_hog_is_stopped) {
    expect_finding("x=x; while :; do x=$x$x; done", (Limits){.memory = tight.memory}, "memory: sh");
}

TEST(a_flood_is_stopped_on_a_stream_or_in_a_file) {
    expect_finding("yes", (Limits){.output = tight.output}, "hang: sh: output flood");
    expect_finding("exec yes >file", (Limits){.output = tight.output}, "hang: sh: output flood");
}

TEST(children_do_not_inherit_ignored_signals) {
    signal(SIGSEGV, SIG_IGN);
    expect_finding("kill -SEGV $$", (Limits){0}, "crash: sh: SIGSEGV");
    signal(SIGSEGV, SIG_DFL);
}

TEST(a_child_killed_from_outside_is_no_finding) { assert_int_equal(verdict_of("kill -KILL $$"), VERDICT_CANNOT_RUN); }

static volatile sig_atomic_t stop;
static void set_stop(int number) { stop = number; }

TEST(the_stop_flag_ends_a_run) {
    signal(SIGALRM, set_stop);
    ualarm(200000, 0);
    assert_int_equal(run_with("sleep 1000", (RunnerOptions){.limits.cpu_seconds = 1000, .stop = &stop}).verdict,
                     VERDICT_INTERRUPTED);
}

TEST(a_run_does_not_see_the_files_of_the_last) {
    Arena arena = {0};
    Runner *runner = runner_open(&no_llvm, (RunnerOptions){0}, &(Diagnostic){0});
    for (int count = 0; count < 2; count++)
        assert_int_equal(
            runner_run(runner, shell_recipe(&arena, "mkdir made && touch made/file"), SPAN(""), LAUNCH_FRESH).verdict,
            VERDICT_PASSED);
    runner_close(runner);
    arena_free(&arena);
}

static bool eventually(bool (*holds)(const char *), const char *path) {
    for (int tries = 0; tries < 6000 && !holds(path); tries++)
        usleep(10000);
    return holds(path);
}

static bool is_gone(const char *path) { return !file_exists(path); }

TEST(a_daemon_and_the_scratch_directory_do_not_outlive_a_killed_owner) {
    Arena arena = {0};
    char directory[] = "/tmp/test-runner-XXXXXX";
    assert_non_null(mkdtemp(directory));
    const char *note = arena_printf(&arena, "%s/note", directory);
    const char *script = arena_printf(
        &arena, "setsid sleep 1000 & echo /proc/$! $PWD >note; cp note %s.new; mv %s.new %s; wait", note, note, note);
    pid_t owner = fork();
    if (owner == 0)
        _exit((int)run_with(script, (RunnerOptions){.limits.cpu_seconds = 1000}).verdict);
    assert_true(eventually(file_exists, note));
    Span paths, path;
    assert_true(file_read_into(&arena, note, 4096, &paths, &(Diagnostic){0}));
    kill(owner, SIGKILL);
    waitpid(owner, NULL, 0);
    for (paths = span_trim(paths); span_next_field(&paths, ' ', &path);)
        assert_true(eventually(is_gone, arena_string(&arena, path)));
    file_remove_tree(directory);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signal_is_a_crash_even_through_a_wrapper),
        cmocka_unit_test(an_internal_error_is_a_crash_and_an_ordinary_one_is_not),
        cmocka_unit_test(a_grandchild_that_spins_is_a_hang),
        cmocka_unit_test(endless_sleep_is_a_hang),
        cmocka_unit_test(waiting_is_not_charged_as_cpu_time),
        cmocka_unit_test(a_memory_hog_is_stopped),
        cmocka_unit_test(a_flood_is_stopped_on_a_stream_or_in_a_file),
        cmocka_unit_test(children_do_not_inherit_ignored_signals),
        cmocka_unit_test(a_child_killed_from_outside_is_no_finding),
        cmocka_unit_test(the_stop_flag_ends_a_run),
        cmocka_unit_test(a_run_does_not_see_the_files_of_the_last),
        cmocka_unit_test(a_daemon_and_the_scratch_directory_do_not_outlive_a_killed_owner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
