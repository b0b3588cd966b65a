/* A cache of archives that were left open between members. Most archives can only be read from the
 * front, so reopening one for each member would take quadratic time. Any thread may put and take
 * cursors. */
#ifndef IO_ARCHIVE_CURSOR_CACHE_H
#define IO_ARCHIVE_CURSOR_CACHE_H

#include <pthread.h>

#include "io/archive/cursor.h"

enum { CURSOR_CACHE_CAPACITY = 16 };

typedef struct {
    /* Guards the other fields. A cursor belongs to the thread that takes it. */
    pthread_mutex_t lock;
    /* The oldest comes first, and is evicted when the cache is full. */
    archive_cursor *cursors[CURSOR_CACHE_CAPACITY];
    size_t count;
} cursor_cache;

void cursor_cache_init(cursor_cache *cache);
void cursor_cache_free(cursor_cache *cache);

/* Takes ownership of `cursor`. */
void cursor_cache_put(cursor_cache *cache, archive_cursor *cursor);

/* Removes and returns the cursor on `stored` that is closest before the member `ordinal`. Returns
 * NULL if there is none. */
archive_cursor *cursor_cache_take(cursor_cache *cache, const stored_input *stored, int64_t ordinal);

#endif
