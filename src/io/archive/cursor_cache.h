/* Archives left open between members. Most can only be read from the front, so opening one anew
 * for each member would take quadratic time. Any thread may put and take. */
#ifndef IO_ARCHIVE_CURSOR_CACHE_H
#define IO_ARCHIVE_CURSOR_CACHE_H

#include <pthread.h>

#include "io/archive/cursor.h"

enum { SHELF_CAPACITY = 16 };

typedef struct {
    pthread_mutex_t lock;
    walk *walks[SHELF_CAPACITY]; /* Oldest first. */
    size_t count;
} archive_shelf;

void shelf_init(archive_shelf *shelf);
void shelf_free(archive_shelf *shelf);

/* Takes `pass`. */
void shelf_put(archive_shelf *shelf, walk *pass);

/* The walk that is nearest before a member, or NULL. */
walk *shelf_take(archive_shelf *shelf, const origin *from, int64_t ordinal);

#endif
