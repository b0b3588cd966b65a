/* Listing the files inside an archive, and choosing among them. */
#ifndef IO_ARCHIVE_MEMBER_LIST_H
#define IO_ARCHIVE_MEMBER_LIST_H

#include "io/archive/cursor.h"

typedef struct {
    char *name;
    int64_t ordinal; /* Its index among all the members of the archive. */
    int64_t size;
    bool is_last; /* Whether it is the last of the chosen members. */
} archive_member;

typedef ARRAY_OF(archive_member) member_list;

void member_list_free(member_list *members);

/* Appends the cursor's current member. */
ROWMILL_MUST_CHECK rowmill_status member_list_add(const archive_cursor *cursor,
                                                  member_list *members, rowmill_error *error);

/* Appends the members after the current one. Unless `must_finish` is set, it stops once skipping
 * them would take long. */
ROWMILL_MUST_CHECK rowmill_status member_list_add_rest(archive_cursor *cursor, bool must_finish,
                                                       member_list *members, rowmill_error *error);

/* Fills an empty list with the member named `pattern` or, if there is none, with the members that
 * match it as a glob, in archive order. Fails if nothing matches. */
ROWMILL_MUST_CHECK rowmill_status member_list_choose(stored_input *stored, const char *pattern,
                                                     const executor_hooks *hooks,
                                                     member_list *chosen, rowmill_error *error);

/* Fails if a quick listing shows that the archive has several members. The cursor does not move. */
ROWMILL_MUST_CHECK rowmill_status member_list_check_single(const archive_cursor *cursor,
                                                           rowmill_error *error);

/* Sets an error that lists the members to choose from. `pattern` is the `member` option that
 * matched none of them, or NULL if the option was not given. */
rowmill_status member_list_fail_with_choices(const member_list *members, const char *pattern,
                                             rowmill_error *error);
rowmill_status archive_fail_as_empty(rowmill_error *error);

#endif
