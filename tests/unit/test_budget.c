/* Reading a machine's size from made-up /proc and /sys trees, and fitting a campaign to it. */
#include "tests/unit/unit.h"

#include "campaign/workers/budget.h"
#include "core/base/file.h"

#include <stdlib.h>

#define MB(count) ((uint64_t)(count) << 20)
#define MEMINFO "proc/meminfo", "MemTotal:       67108864 kB\nMemFree:  1 kB\nMemAvailable:   33554432 kB\n"

/* `files` holds pairs of a path and its text. */
static Machine machine_with(const char *const *files) {
    Arena arena = {0};
    Diagnostic diagnostic;
    char root[] = "/tmp/test-budget-XXXXXX";
    assert_non_null(mkdtemp(root));
    for (; *files; files += 2) {
        const char *path = arena_printf(&arena, "%s/%s", root, files[0]);
        assert_true(file_make_directories(arena_string(&arena, span_between(path, file_base_name(path))), &diagnostic));
        assert_true(file_write(path, span_of(files[1]), &diagnostic));
    }
    Machine machine = machine_measure(&arena, root);
    file_remove_tree(root);
    arena_free(&arena);
    return machine;
}

TEST(without_a_group_the_whole_machine_counts) {
    Machine machine = machine_with((const char *[]){MEMINFO, NULL});
    assert_int_equal(machine.memory, MB(65536));
    assert_int_equal(machine.free_memory, MB(32768));
}

TEST(an_ancestors_limits_count_in_version_2) {
    Machine machine = machine_with(
        (const char *[]){MEMINFO, "proc/self/cgroup", "0::/job/step\n", "sys/fs/cgroup/job/step/memory.max", "max\n",
                         "sys/fs/cgroup/job/step/cpu.max", "max 100000\n", "sys/fs/cgroup/job/memory.max",
                         "4294967296\n", "sys/fs/cgroup/job/memory.stat", "anon 1073741824\nfile 2147483648\n",
                         "sys/fs/cgroup/job/cpu.max", "50000 100000\n", NULL});
    assert_int_equal(machine.memory, MB(4096));
    assert_int_equal(machine.free_memory, MB(3072));
    assert_int_equal(machine.processors, 1);
}

TEST(a_container_of_version_1_has_its_own_group_as_the_root) {
    Machine machine = machine_with((const char *[]){
        MEMINFO, "proc/self/cgroup", "4:memory:/docker/f00\n3:cpu,cpuacct:/docker/f00\n0::/\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes", "2147483648\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us",
        "100000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n", NULL});
    assert_int_equal(machine.free_memory, MB(2048));
    assert_int_equal(machine.processors, 1);
}

static Budget fitted(Budget wanted, uint32_t processors, uint64_t memory, uint64_t free_memory) {
    return budget_fit(wanted, (Machine){processors, MB(memory), MB(free_memory)});
}

TEST(the_default_jobs_are_the_most_that_fit) {
    for (uint64_t memory = 2048; memory < 1 << 20; memory += memory / 3) {
        Budget budget = fitted((Budget){.has_parser = true}, 64, memory, memory);
        Limits limits = {.memory = budget.memory_limit};
        assert_true(budget.jobs * (limits.memory + budget_for_worker(limits) + budget_for_parser(limits)) < MB(memory));
        assert_in_range(budget.jobs, 1, 64);
        assert_int_equal(budget.memory_limit == MB(2048), memory > 4200);
        budget.jobs++;
        assert_true(budget.jobs > 64 || budget_total(budget) > MB(memory));
    }
}

TEST(a_busy_machine_gets_fewer_jobs_and_the_usual_limit) {
    Budget budget = fitted((Budget){0}, 8, 16384, 900);
    assert_int_equal(budget.jobs, 1);
    assert_int_equal(budget.memory_limit, MB(2048));
}

TEST(what_the_user_gave_is_kept) {
    Budget budget = fitted((Budget){.jobs = 9, .memory_limit = MB(2048)}, 2, 1024, 1024);
    assert_int_equal(budget.jobs, 9);
    assert_int_equal(budget.memory_limit, MB(2048));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_group_the_whole_machine_counts),
        cmocka_unit_test(an_ancestors_limits_count_in_version_2),
        cmocka_unit_test(a_container_of_version_1_has_its_own_group_as_the_root),
        cmocka_unit_test(the_default_jobs_are_the_most_that_fit),
        cmocka_unit_test(a_busy_machine_gets_fewer_jobs_and_the_usual_limit),
        cmocka_unit_test(what_the_user_gave_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
