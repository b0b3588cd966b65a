/* Filling the key columns of related tables. Each is a task of its own, so that a read into memory
 * can put them off and share them among threads. */
#ifndef TABLE_RELATED_KEYS_H
#define TABLE_RELATED_KEYS_H

#include "table/related/layout.h"

/* One key column of one batch. */
typedef struct {
    int64_t *keys; /* From array_new_integers. */
    int64_t length;
    int64_t first;        /* For FROM_PARENT_ID, the id of the parent's first row. */
    column_origin origin; /* FROM_ID, FROM_PARENT_ID or FROM_INDEX. */
    bool has_large_offsets;
    const struct ArrowArray *list; /* That of the rows. FROM_ID needs none. */
} key_task;

void key_task_run(const key_task *task);

/* A zeroed struct is empty. */
typedef struct {
    ARRAY_OF(key_task) tasks;
    ARRAY_OF(struct ArrowArray) nested; /* They own the tasks' lists. */
    int64_t key_count;
} deferred_keys;

/* Runs one of `share_count` parts of the tasks. A part's tasks are neighbors, and so are their keys
 * in memory, so that two threads seldom touch a new page at once. */
void deferred_keys_fill(const deferred_keys *deferred, size_t share, size_t share_count);

void deferred_keys_free(deferred_keys *deferred);

#endif
