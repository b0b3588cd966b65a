#include "table/related/keys.h"

#include <stdlib.h>

#include "table/related/copy_rows.h"

/* Writes whole blocks, and so may go past `count`. Most parents have no more children than a block,
 * so their number decides no branch. */
HOT_INLINE void write_run(int64_t *keys, int64_t count, int64_t key, int64_t step)
{
    int64_t done = 0;
    do {
        for (int64_t i = 0; i < INTEGER_SLACK; i++)
            keys[done + i] = key + (done + i) * step;
    } while ((done += INTEGER_SLACK) < count);
}

void key_task_run(const key_task *task)
{
    /* With a copy, the compiler knows that the keys cannot overwrite it. */
    const key_task own = *task;
    if (own.origin == FROM_ID) {
        write_run(own.keys, own.length, own.first, 1);
        return;
    }
    for (int64_t parent = 0, row = 0, end; row < own.length; parent++, row = end) {
        end = array_offset_at(own.list, own.has_large_offsets, parent + 1);
        if (own.origin == FROM_PARENT_ID)
            write_run(own.keys + row, end - row, own.first + parent, 0);
        else
            write_run(own.keys + row, end - row, parent == 0 ? own.first : 0, 1);
    }
}

void deferred_keys_fill(const deferred_keys *deferred, size_t share, size_t share_count)
{
    const int64_t keys_per_share = deferred->key_count / (int64_t)share_count + 1;
    int64_t keys_before = 0;
    for (size_t i = 0; i < deferred->tasks.count; i++) {
        if (keys_before / keys_per_share == (int64_t)share)
            key_task_run(&deferred->tasks.items[i]);
        keys_before += deferred->tasks.items[i].length;
    }
}

void deferred_keys_free(deferred_keys *deferred)
{
    for (size_t i = 0; i < deferred->nested.count; i++)
        array_drop(&deferred->nested.items[i]);
    free(deferred->nested.items);
    free(deferred->tasks.items);
}
