/* Listing the files inside an archive, and choosing among them. */
#ifndef IO_ARCHIVE_MEMBER_LIST_H
#define IO_ARCHIVE_MEMBER_LIST_H

#include "io/archive/cursor.h"

typedef struct {
    char *name;
    int64_t ordinal; /* Among the archive's members. */
    int64_t size;
    bool is_last; /* Of those chosen. */
} member;

typedef ARRAY_OF(member) member_list;

void members_free(member_list *members);

/* Appends the walk's current member. */
ROWMILL_MUST_CHECK rowmill_status members_add(const walk *pass, member_list *members,
                                              rowmill_error *error);

/* Appends the members that follow or, unless `must_finish`, as many as are cheap to reach. */
ROWMILL_MUST_CHECK rowmill_status members_list_rest(walk *pass, bool must_finish,
                                                    member_list *members, rowmill_error *error);

/* Fills an empty list, in the archive's order, with the member called `pattern` or else those that
 * match it as a glob. Fails if there is none. */
ROWMILL_MUST_CHECK rowmill_status members_choose(origin *from, const char *pattern,
                                                 const executor_hooks *host, member_list *chosen,
                                                 rowmill_error *error);

/* Fails if a cheap look at the walk's archive shows several members. The walk does not move. */
ROWMILL_MUST_CHECK rowmill_status members_look_for_others(const walk *pass, rowmill_error *error);

/* An error that lists the members. `pattern` is the option that matched none, or NULL. */
rowmill_status members_offer(const member_list *members, const char *pattern, rowmill_error *error);
rowmill_status archive_fail_as_empty(rowmill_error *error);

#endif
