#include "io/file/process_limits.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "base/text.h"
#include "rowmill/rowmill.h"

/* Reads up to two numbers from a file of a group. What is missing, or is "max", gives 0. */
static int64_t read_numbers(const char *folder, const char *name, int64_t *second)
{
    char path[PATH_MAX];
    char line[64] = "";
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (file != NULL) {
        if (fgets(line, sizeof line, file) == NULL)
            line[0] = '\0';
        (void)fclose(file);
    }
    char *rest;
    int64_t first = strtoll(line, &rest, 10);
    if (second != NULL)
        *second = strtoll(rest, NULL, 10);
    return first;
}

/* Version 2 of control groups has one tree, whose list of controllers is empty. */
static void apply_group(process_limits *limits, const char *controllers, const char *folder)
{
    int64_t quota = 0;
    int64_t period = 0;
    int64_t memory = 0;
    if (controllers[0] == '\0') {
        quota = read_numbers(folder, "cpu.max", &period);
        memory = read_numbers(folder, "memory.max", NULL);
    } else if (strstr(controllers, "memory") != NULL) {
        memory = read_numbers(folder, "memory.limit_in_bytes", NULL);
    } else if ((quota = read_numbers(folder, "cpu.cfs_quota_us", NULL)) > 0) {
        period = read_numbers(folder, "cpu.cfs_period_us", NULL);
    }
    if (quota > 0 && period > 0)
        limits->cpus = MIN(limits->cpus, (quota - 1) / period + 1);
    if (memory > 0)
        limits->memory = MIN(limits->memory, memory);
}

/* A line reads "number:controllers:group". The limits of every group above apply too. A container
 * may see only its own group, at the top of the tree, which this also reaches. */
static void apply_line(process_limits *limits, const char *root, char *line)
{
    (void)strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    const char *group = strsep(&line, "\n");
    if (group == NULL || (controllers[0] != '\0' && strstr(controllers, "cpu") == NULL &&
                          strstr(controllers, "memory") == NULL))
        return;
    char folder[PATH_MAX];
    int size = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controllers,
                        strcmp(group, "/") == 0 ? "" : group);
    if (size >= (int)sizeof folder)
        return;
    const char *top = folder + strlen(root) + strlen("/sys/fs/cgroup/") + strlen(controllers);
    for (char *end = folder + size; end >= top; end = strrchr(folder, '/')) {
        *end = '\0';
        apply_group(limits, controllers, folder);
    }
}

process_limits process_limits_find(const char *root)
{
    cpu_set_t usable;
    process_limits limits = {
        .cpus = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1,
        .memory = INT64_MAX};
    char line[PATH_MAX];
    (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (groups == NULL)
        return limits;
    while (fgets(line, sizeof line, groups) != NULL)
        apply_line(&limits, root, line);
    (void)fclose(groups);
    return limits;
}

/* The rest is for the program around the library, and for what a read needs beyond `memory`. */
int64_t process_limits_working_memory(process_limits limits)
{
    return MIN(ROWMILL_DEFAULT_MEMORY, MAX(limits.memory / 4, 16 * MIB));
}
