#include "io/archive/member_list.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/name_table.h"

enum {
    MAX_NAMES_SHOWN = 20,
    CHEAP_TO_PASS = 16 * MIB /* Decoding this much, only to see what follows, takes a moment. */
};

void members_free(member_list *members)
{
    for (size_t i = 0; i < members->count; i++)
        free(members->items[i].name);
    free(members->items);
    *members = (member_list){0};
}

rowmill_status members_add(const walk *pass, member_list *members, rowmill_error *error)
{
    char *name = ARRAY_RESERVE(members, 1) ? text_copy(text_of(pass->entry.name)) : NULL;
    if (name == NULL)
        return error_out_of_memory(error);
    members->items[members->count++] =
        (member){.name = name, .ordinal = pass->next_ordinal - 1, .size = pass->entry.size};
    return ROWMILL_OK;
}

rowmill_status members_list_rest(walk *pass, bool must_finish, member_list *members,
                                 rowmill_error *error)
{
    for (int64_t passed = 0; must_finish || pass->passes_cheaply || passed <= CHEAP_TO_PASS;) {
        rowmill_status status = walk_next(pass, error);
        if (status != ROWMILL_OK || pass->entry.name == NULL)
            return status;
        status = members_add(pass, members, error);
        if (status != ROWMILL_OK)
            return status;
        passed += MIN(pass->entry.size, CHEAP_TO_PASS + 1);
    }
    return ROWMILL_OK;
}

rowmill_status archive_fail_as_empty(rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_PARSE_ERROR, "the archive holds no file");
}

rowmill_status members_offer(const member_list *members, const char *pattern, rowmill_error *error)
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

/* Reading both versions of a file would double rows, and picking one would be a guess. */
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

static bool matches(const member *candidate, const char *pattern, bool is_exact)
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
        return members_offer(members, pattern, error);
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

static rowmill_status list_archive(origin *from, const executor_hooks *host, bool must_finish,
                                   member_list *members, rowmill_error *error)
{
    walk *pass;
    rowmill_status status = walk_open(from, host, &pass, error);
    if (status == ROWMILL_OK)
        status = members_list_rest(pass, must_finish, members, error);
    walk_free(pass);
    return status;
}

rowmill_status members_choose(origin *from, const char *pattern, const executor_hooks *host,
                              member_list *chosen, rowmill_error *error)
{
    rowmill_status status = list_archive(from, host, true, chosen, error);
    if (status == ROWMILL_OK)
        status = keep_matches(chosen, without_leading_dot(pattern), error);
    if (status != ROWMILL_OK)
        members_free(chosen);
    return status;
}

rowmill_status members_look_for_others(const walk *pass, rowmill_error *error)
{
    const origin_reader *file = pass->stack.file;
    const spool *pipe = origin_spool(file->from);
    if (!pass->passes_cheaply && pipe != NULL && spool_is_stopped(pipe))
        return ROWMILL_OK;
    member_list members = {0};
    rowmill_status status = list_archive(file->from, &file->host, false, &members, error);
    if (status == ROWMILL_OK && members.count > 1)
        status = members_offer(&members, NULL, error);
    members_free(&members);
    return status;
}
