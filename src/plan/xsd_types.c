#include "plan/xsd_types.h"

#include <stdlib.h>

#include "base/error.h"
#include "plan/options.h"
#include "plan/path_pattern.h"

typedef ARRAY_OF(declared_type) member_list;

static rowmill_text take_word(rowmill_text *entry)
{
    rowmill_text word = text_take_text(entry, rowmill_text_find(*entry, TEXT(" ")));
    text_take_text(entry, MIN(entry->size, 1));
    return word;
}

/* The entry ends in a zero byte, which stops strtoul. */
static size_t take_number(rowmill_text *entry)
{
    return strtoul(take_word(entry).data, NULL, 10);
}

/* Reads an entry into `member`, which must follow the earlier members of its owner in memory. */
static rowmill_status read_member(xsd_types *types, rowmill_text entry, arena *memory,
                                  declared_type *member, size_t *target, rowmill_error *error)
{
    size_t number = take_number(&entry);
    *target = take_number(&entry);
    bool is_optional = take_number(&entry) != 0;
    declared_type *owner = &types->structs[MIN(number, types->count - 1)];
    if (owner->member_count == 0)
        owner->members = member;
    if (MAX(number, *target) >= types->count || owner->members + owner->member_count != member)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "xsd_fields is damaged");
    owner->member_count++;
    rowmill_status status = declared_parse(take_word(&entry), memory, member, error);
    if (status != ROWMILL_OK)
        return status;
    member->is_optional = is_optional;
    member->name = arena_copy(memory, entry);
    return member->name.data != NULL ? ROWMILL_OK : error_out_of_memory(error);
}

rowmill_status xsd_types_read(const rowmill_options *options, arena *memory, xsd_types *types,
                              rowmill_error *error)
{
    size_t count = options_count(options, "xsd_fields");
    if (count == 0)
        return ROWMILL_OK;
    declared_type *members = arena_allocate(memory, count * sizeof *members);
    size_t *targets = arena_allocate(memory, count * sizeof *targets);
    /* Each type but the document is the target of some member. */
    types->structs = arena_allocate(memory, (count + 1) * sizeof *types->structs);
    if (members == NULL || targets == NULL || types->structs == NULL)
        return error_out_of_memory(error);
    for (types->count = 0; types->count <= count; types->count++)
        types->structs[types->count] = OPEN_STRUCT;
    const char *entry;
    for (size_t i = 0; rowmill_options_get_at(options, "xsd_fields", i, NULL, &entry); i++) {
        rowmill_status status =
            read_member(types, text_of(entry), memory, &members[i], &targets[i], error);
        if (status != ROWMILL_OK)
            return status;
    }
    for (size_t i = 0; i < count; i++) {
        /* The item is ours to change: the parser has just made it in `memory`. */
        declared_type *item = (declared_type *)declared_item(&members[i]);
        if (item->form == DECLARED_STRUCT) {
            item->members = types->structs[targets[i]].members;
            item->member_count = types->structs[targets[i]].member_count;
        }
    }
    for (size_t i = 0; i < types->count; i++)
        if (!declared_index_members(&types->members, &types->structs[i]))
            return error_out_of_memory(error);
    return ROWMILL_OK;
}

void xsd_types_free(xsd_types *types)
{
    name_table_free(&types->members);
}

/* Finding the rows */

static bool are_alike(const declared_type *a, const declared_type *b)
{
    return a->form == b->form && type_equals(a->type, b->type) && a->members == b->members;
}

/* Appends the item of each member of the `owners` that the step selects, under the name of that
 * member, but none twice. */
static bool follow_step(const declared_type *owners, size_t count, rowmill_text step,
                        member_list *reached)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < owners[i].member_count; at++) {
            const declared_type *member = &owners[i].members[at];
            declared_type item = *declared_item(member);
            item.name = member->name;
            item.is_optional = member->is_optional;
            bool is_new = step_matches(step, member->name);
            for (size_t known = 0; is_new && known < reached->count; known++)
                is_new = !are_alike(&reached->items[known], &item) ||
                         !text_equals(reached->items[known].name, item.name);
            if (is_new && !ARRAY_PUSH(reached, item))
                return false;
        }
    }
    return true;
}

static bool follow_path(const xsd_types *types, const step_path *path, member_list *rows)
{
    member_list owners = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < path->steps.count; i++) {
        member_list reached = {0};
        size_t first_count = path->is_absolute ? 1 : types->count;
        ok =
            follow_step(i == 0 ? types->structs : owners.items, i == 0 ? first_count : owners.count,
                        path->steps.items[i], i + 1 < path->steps.count ? &reached : rows);
        free(owners.items);
        owners = reached;
    }
    free(owners.items);
    return ok;
}

/* Makes `known` hold the values of `other` too, which is its namesake in another kind of row. */
static bool join_members(declared_type *known, const declared_type *other, arena *memory)
{
    declared_type *item = arena_allocate(memory, sizeof *item);
    if (item == NULL)
        return false;
    *item = *declared_item(known);
    if (!are_alike(item, declared_item(other))) {
        bool is_struct =
            item->form == DECLARED_STRUCT || declared_item(other)->form == DECLARED_STRUCT;
        *item = is_struct ? OPEN_STRUCT : (declared_type){.form = DECLARED_PLAIN};
    }
    declared_type joined =
        known->form == DECLARED_LIST || other->form == DECLARED_LIST
            ? (declared_type){.form = DECLARED_LIST, .members = item, .member_count = 1}
            : *item;
    joined.name = known->name;
    joined.is_optional = known->is_optional && other->is_optional;
    *known = joined;
    return true;
}

static bool add_row_member(xsd_types *types, declared_type *row, const declared_type *member,
                           arena *memory)
{
    declared_type *known =
        (declared_type *)declared_find_member(&types->members, row, member->name);
    if (known != NULL)
        return join_members(known, member, memory);
    ((declared_type *)row->members)[row->member_count] = *member;
    return name_table_set(&types->members, (uintptr_t)row->members, member->name,
                          (uint32_t)row->member_count++);
}

static bool make_wrapper(xsd_types *types, const member_list *kinds, arena *memory)
{
    declared_type *row = arena_allocate(memory, (1 + kinds->count) * sizeof *row);
    if (row == NULL)
        return false;
    *row = OPEN_STRUCT;
    row->members = row + 1;
    types->row = row;
    for (size_t i = 0; i < kinds->count; i++)
        if (!add_row_member(types, row, &kinds->items[i], memory))
            return false;
    return true;
}

static bool make_row(xsd_types *types, const member_list *kinds, arena *memory)
{
    size_t capacity = 0;
    for (size_t i = 0; i < kinds->count; i++)
        capacity += MAX(kinds->items[i].member_count, 1);
    declared_type *row = arena_allocate(memory, (1 + capacity) * sizeof *row);
    if (row == NULL)
        return false;
    *row = OPEN_STRUCT;
    row->members = row + 1;
    types->row = types->any_row = row;
    for (size_t i = 0; i < kinds->count; i++) {
        declared_type kind = kinds->items[i];
        kind.name = TEXT("_text");
        if (kind.form == DECLARED_PLAIN && !add_row_member(types, row, &kind, memory))
            return false;
        for (size_t at = 0; at < kind.member_count; at++)
            if (!add_row_member(types, row, &kind.members[at], memory))
                return false;
    }
    return true;
}

rowmill_status xsd_types_enter(xsd_types *types, rowmill_text rows, bool wraps_rows, arena *memory,
                               rowmill_error *error)
{
    if (types->count == 0)
        return ROWMILL_OK;
    member_list kinds = {0};
    bool ok = true;
    for (rowmill_text rest = rows; ok && rest.data != NULL;) {
        step_path path;
        ok = step_path_take(&rest, memory, &path) && follow_path(types, &path, &kinds);
        free(path.steps.items);
    }
    ok = ok && make_row(types, &kinds, memory) &&
         (!wraps_rows || make_wrapper(types, &kinds, memory));
    free(kinds.items);
    if (!ok)
        return error_out_of_memory(error);
    if (kinds.count > 0)
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "xsd declares no element at \"%.*s\", where the rows are (check that "
                             "it is the schema of this input, or set rows)",
                             TEXT_ARGS(rows));
}
