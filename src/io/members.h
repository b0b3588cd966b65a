/* The files inside an archive: choosing them, and reading one. */
#ifndef IO_MEMBERS_H
#define IO_MEMBERS_H

#include <pthread.h>

#include "io/layers.h"

typedef struct {
    char *name;
    int64_t ordinal; /* Among the archive's members. */
    int64_t size;
    bool is_last; /* Of those chosen. */
} member;

typedef ARRAY_OF(member) member_list;

void members_free(member_list *members);

/* Fills an empty list, in the archive's order, with the member called `pattern` or else those that
 * match it as a glob. Fails if there is none. */
ROWMILL_MUST_CHECK rowmill_status members_choose(origin *from, const char *pattern,
                                                 const io_host *host, member_list *chosen,
                                                 rowmill_error *error);

enum { SHELF_CAPACITY = 16 };

/* Archives left open between members. Most can only be read from the front, so opening one anew
 * for each member would take quadratic time. */
typedef struct {
    pthread_mutex_t lock;
    struct walk *walks[SHELF_CAPACITY]; /* Oldest first. */
    size_t count;
} archive_shelf;

void shelf_init(archive_shelf *shelf);
void shelf_free(archive_shelf *shelf);

/* Both leave in `stack` a reader of one member. Close its `top` whatever happens. */

/* Fills a zeroed stack. */
ROWMILL_MUST_CHECK rowmill_status member_open(layers *stack, origin *from, const member *wanted,
                                              archive_shelf *shelf, const io_host *host,
                                              rowmill_error *error);

/* Enters the archive that `stack` gives, and sets the member's `name`, which lives as long as the
 * reader. Other members are an error: at once if they are cheap to find, else after this one. */
ROWMILL_MUST_CHECK rowmill_status member_open_only(layers *stack, const char **name,
                                                   rowmill_error *error);

#endif
