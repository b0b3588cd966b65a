#include "io/archive/cursor_cache.h"

void shelf_init(archive_shelf *shelf)
{
    shelf->count = 0;
    pthread_mutex_init(&shelf->lock, NULL);
}

void shelf_free(archive_shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++)
        walk_free(shelf->walks[i]);
    pthread_mutex_destroy(&shelf->lock);
}

static walk *shelf_remove(archive_shelf *shelf, size_t index)
{
    walk *pass = shelf->walks[index];
    shelf->count--;
    for (size_t i = index; i < shelf->count; i++)
        shelf->walks[i] = shelf->walks[i + 1];
    return pass;
}

void shelf_put(archive_shelf *shelf, walk *pass)
{
    pthread_mutex_lock(&shelf->lock);
    walk *oldest = shelf->count == SHELF_CAPACITY ? shelf_remove(shelf, 0) : NULL;
    shelf->walks[shelf->count++] = pass;
    pthread_mutex_unlock(&shelf->lock);
    walk_free(oldest);
}

walk *shelf_take(archive_shelf *shelf, const origin *from, int64_t ordinal)
{
    pthread_mutex_lock(&shelf->lock);
    size_t best = 0;
    int64_t best_ordinal = -1;
    for (size_t i = 0; i < shelf->count; i++) {
        const walk *pass = shelf->walks[i];
        if (pass->stack.file->from == from && pass->next_ordinal <= ordinal &&
            pass->next_ordinal > best_ordinal) {
            best = i;
            best_ordinal = pass->next_ordinal;
        }
    }
    walk *pass = best_ordinal >= 0 ? shelf_remove(shelf, best) : NULL;
    pthread_mutex_unlock(&shelf->lock);
    return pass;
}
