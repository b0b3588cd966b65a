/* How much of the machine this process may use. In a container that is less than the machine has,
 * and only the process's control groups say so. */
#ifndef IO_FILE_PROCESS_LIMITS_H
#define IO_FILE_PROCESS_LIMITS_H

#include <stdint.h>

typedef struct {
    int64_t cpus;   /* At least 1. A quota of part of a CPU is rounded up. */
    int64_t memory; /* In bytes, or INT64_MAX if there is no limit. */
} process_limits;

/* `root` is put before /proc and /sys, and is empty except in tests. */
process_limits process_limits_find(const char *root);

/* Returns the default of the option `memory`. */
int64_t process_limits_working_memory(process_limits limits);

#endif
