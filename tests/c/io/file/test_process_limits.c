#include <stdlib.h>
#include <sys/stat.h>

#include "io/file/process_limits.h"
#include "support/samples.h"

static void write_in_folders(const char *path, const char *text)
{
    for (const char *end = path; (end = strchr(end + 1, '/')) != NULL;) {
        char *folder = text_copy(text_between(path, end));
        mkdir(folder, 0700);
        free(folder);
    }
    write_file(path, text_of(text));
}

static void the_tightest_group_above_the_process_counts(void **state)
{
    (void)state;
    const process_limits machine = process_limits_find("two");
    assert_int_equal(process_limits_working_memory(machine), ROWMILL_DEFAULT_MEMORY);

    write_in_folders("two/proc/self/cgroup", "0::/pod/job\n");
    write_in_folders("two/sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    write_in_folders("two/sys/fs/cgroup/pod/job/memory.max", "max\n");
    assert_int_equal(process_limits_find("two").cpus, machine.cpus);
    assert_int_equal(process_limits_find("two").memory, INT64_MAX);

    write_in_folders("two/sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
    write_in_folders("two/sys/fs/cgroup/pod/memory.max", "536870912\n");
    assert_int_equal(process_limits_find("two").cpus, MIN(machine.cpus, 2));
    assert_int_equal(process_limits_working_memory(process_limits_find("two")), 128 * MIB);

    write_in_folders("two/sys/fs/cgroup/cpu.max", "50000 100000\n");
    assert_int_equal(process_limits_find("two").cpus, 1);
}

static void version_1_has_a_tree_for_each_controller(void **state)
{
    (void)state;
    write_in_folders("one/proc/self/cgroup", "5:pids:/a\n4:cpu,cpuacct:/docker/a\n3:memory:/\n");
    write_in_folders("one/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
    write_in_folders("one/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_in_folders("one/sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n");
    const process_limits limits = process_limits_find("one");
    assert_int_equal(limits.cpus, 1);
    assert_int_equal(limits.memory, 1000);
    assert_int_equal(process_limits_working_memory(limits), 16 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_tightest_group_above_the_process_counts),
        scratch_test(version_1_has_a_tree_for_each_controller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
