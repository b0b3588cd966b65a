#include "io/archive/member_list.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/name_table.h"

enum {
    MAX_NAMES_SHOWN = 20,
    CHEAP_TO_SKIP = 16 * MIB /* This many bytes can be decoded quickly, just to see what follows. */
};

void member_list_free(member_list *members)
{
    for (size_t i = 0; i < members->count; i++)
        free(members->items[i].name);
    free(members->items);
    *members = (member_list){0};
}

rowmill_status member_list_add(const archive_cursor *cursor, member_list *members,
                               rowmill_error *error)
{
    char *name = ARRAY_RESERVE(members, 1) ? text_copy(text_of(cursor->entry.name)) : NULL;
    if (name == NULL)
        return error_out_of_memory(error);
    members->items[members->count++] = (archive_member){
        .name = name, .ordinal = cursor->next_ordinal - 1, .size = cursor->entry.size};
    return ROWMILL_OK;
}

rowmill_status member_list_add_rest(archive_cursor *cursor, bool must_finish, member_list *members,
                                    rowmill_error *error)
{
    for (int64_t skipped = 0; must_finish || cursor->skips_cheaply || skipped <= CHEAP_TO_SKIP;) {
        rowmill_status status = archive_cursor_next(cursor, error);
        if (status != ROWMILL_OK || cursor->entry.name == NULL)
            return status;
        status = member_list_add(cursor, members, error);
        if (status != ROWMILL_OK)
            return status;
        skipped += MIN(cursor->entry.size, CHEAP_TO_SKIP + 1);
    }
    return ROWMILL_OK;
}

rowmill_status archive_fail_as_empty(rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_PARSE_ERROR, "the archive holds no file");
}

rowmill_status member_list_fail_with_choices(const member_list *members, const char *pattern,
                                             rowmill_error *error)
{
    byte_buffer names = {0};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < MIN(members->count, MAX_NAMES_SHOWN); i++)
        has_memory = buffer_print(&names, "%s\"%s\"", i > 0 ? ", " : "", members->items[i].name);
    if (has_memory && members->count > MAX_NAMES_SHOWN)
        has_memory = buffer_print(&names, " and %zu more", members->count - MAX_NAMES_SHOWN);
    rowmill_status status;
    if (!has_memory)
        status = error_out_of_memory(error);
    else if (pattern != NULL)
        status = rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                   "member \"%s\" matches nothing; the archive holds %s", pattern,
                                   names.data);
    else
        status = rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                   "the archive holds several files; set member to one of them, "
                                   "or to a glob: %s",
                                   names.data);
    buffer_free(&names);
    return status;
}

/* Fails if a name occurs twice. Reading both versions of the file would duplicate rows, and picking
 * one would be a guess. */
static rowmill_status check_distinct(const member_list *members, rowmill_error *error)
{
    name_table seen = {0};
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; status == ROWMILL_OK && i < members->count; i++) {
        rowmill_text name = text_of(members->items[i].name);
        if (name_table_find(&seen, 0, name) != NAME_NOT_FOUND)
            status =
                rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                  "the archive holds \"%s\" twice (unpack it first)", name.data);
        else if (!name_table_set(&seen, 0, name, 0))
            status = error_out_of_memory(error);
    }
    name_table_free(&seen);
    return status;
}

static bool matches(const archive_member *candidate, const char *pattern, bool is_exact)
{
    return (is_exact ? strcmp(pattern, candidate->name) : fnmatch(pattern, candidate->name, 0)) ==
           0;
}

static bool some_match(const member_list *members, const char *pattern, bool is_exact)
{
    for (size_t i = 0; i < members->count; i++)
        if (matches(&members->items[i], pattern, is_exact))
            return true;
    return false;
}

static rowmill_status keep_matches(member_list *members, const char *pattern, rowmill_error *error)
{
    if (members->count == 0)
        return archive_fail_as_empty(error);
    bool is_exact = some_match(members, pattern, true);
    if (!is_exact && !some_match(members, pattern, false))
        return member_list_fail_with_choices(members, pattern, error);
    size_t kept = 0;
    for (size_t i = 0; i < members->count; i++) {
        if (matches(&members->items[i], pattern, is_exact))
            members->items[kept++] = members->items[i];
        else
            free(members->items[i].name);
    }
    members->count = kept;
    for (size_t i = 0; i < kept; i++)
        members->items[i].is_last = i + 1 == kept;
    return check_distinct(members, error);
}

static rowmill_status list_archive(stored_input *stored, const executor_hooks *hooks,
                                   bool must_finish, member_list *members, rowmill_error *error)
{
    archive_cursor *cursor;
    rowmill_status status = archive_cursor_open(stored, hooks, &cursor, error);
    if (status == ROWMILL_OK)
        status = member_list_add_rest(cursor, must_finish, members, error);
    archive_cursor_free(cursor);
    return status;
}

rowmill_status member_list_choose(stored_input *stored, const char *pattern,
                                  const executor_hooks *hooks, member_list *chosen,
                                  rowmill_error *error)
{
    rowmill_status status = list_archive(stored, hooks, true, chosen, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    status = keep_matches(chosen, without_leading_dot(pattern), error);
cleanup:
    if (status != ROWMILL_OK)
        member_list_free(chosen);
    return status;
}

rowmill_status member_list_check_single(const archive_cursor *cursor, rowmill_error *error)
{
    const stored_stream *file = cursor->stack.file;
    const pipe_spool *spool = stored_input_spool(file->stored);
    if (!cursor->skips_cheaply && spool != NULL && pipe_spool_is_stopped(spool))
        return ROWMILL_OK;
    member_list members = {0};
    rowmill_status status = list_archive(file->stored, &file->hooks, false, &members, error);
    if (status == ROWMILL_OK && members.count > 1)
        status = member_list_fail_with_choices(&members, NULL, error);
    member_list_free(&members);
    return status;
}
