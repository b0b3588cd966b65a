#include "plan/expected.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/stack.h"
#include "plan/rules.h"
#include "rowmill/adapter.h"

static bool is_dropped(const table_plan *plan, const resolution *member)
{
    const rule *found = rules_at(plan->rules, rules_find(plan->rules, NEW_PATHS, member->path));
    return !member->kept || uses_include(found->settings.uses, USE_DROP);
}

static bool add_member(const table_plan *plan, const resolution *parent, rowmill_text name,
                       bool renames, arena *allocator, resolution_list *members)
{
    resolution member;
    return plan_resolve(plan, parent, name, renames, allocator, &member) &&
           (is_dropped(plan, &member) || ARRAY_PUSH(members, member));
}

static bool add_members_of(const declared_type *owner, const table_plan *plan,
                           const resolution *parent, bool renames, arena *allocator,
                           resolution_list *members)
{
    owner = declared_item(owner);
    for (size_t i = 0; owner != NULL && i < owner->member_count; i++)
        if (!add_member(plan, parent, owner->members[i].name, renames, allocator, members))
            return false;
    return true;
}

bool plan_list_start_members(const table_plan *plan, const resolution *parent, arena *allocator,
                             resolution_list *members)
{
    return add_members_of(parent->in_start, plan, parent, false, allocator, members);
}

bool plan_list_xsd_members(const table_plan *plan, const resolution *parent, arena *allocator,
                           resolution_list *members)
{
    return add_members_of(parent->in_xsd, plan, parent, true, allocator, members);
}

static rowmill_text take_name(rowmill_text *path)
{
    rowmill_text name = text_take_text(path, rowmill_text_find(*path, TEXT(".")));
    *path = path->size > 0 ? text_between(path->data + 1, path->data + path->size)
                           : (rowmill_text){NULL, 0};
    return name;
}

/* Returns the name of the member of `parent` that `path` leads to, or through. If there is none,
 * `data` is NULL. */
static rowmill_text member_towards(const table_plan *plan, const resolution *parent,
                                   rowmill_text path)
{
    if (parent->depth == 0)
        return plan->has_flat_input ? path : take_name(&path);
    size_t size = parent->path.size;
    if (path.size <= size || path.data[size] != '.' || !text_starts_with(path, parent->path))
        return (rowmill_text){NULL, 0};
    text_take_text(&path, size + 1);
    return take_name(&path);
}

bool plan_list_absent_members(const table_plan *plan, const resolution *parent,
                              const name_table *paths, arena *allocator, resolution_list *members)
{
    const struct plan_rules *rules = plan->rules;
    for (size_t i = 0; plan->allows_empty && i < rules->references.count; i++) {
        const name_reference *reference = &rules->references.items[i];
        if (reference->use != USE_TYPES || name_is_pattern(reference->bound) ||
            name_table_find(paths, 0, reference->bound) != NAME_NOT_FOUND)
            continue;
        rowmill_text name = member_towards(plan, parent, reference->bound);
        if (name.data != NULL && !add_member(plan, parent, name, false, allocator, members))
            return false;
    }
    return true;
}

bool plan_resolve_path(const table_plan *plan, rowmill_text path, arena *allocator,
                       resolution *resolved, uint32_t *lists_around)
{
    uint32_t lists = 0;
    *resolved = plan_resolve_row(plan);
    while (path.data != NULL) {
        const resolution parent = *resolved;
        lists += parent.adds_list || (parent.model != NULL && parent.model->form == DECLARED_LIST);
        if (!plan_resolve(plan, &parent, take_name(&path), false, allocator, resolved))
            return false;
    }
    if (lists_around != NULL)
        *lists_around = lists;
    return true;
}

static rowmill_status count_expected(const table_plan *plan, const resolution *parent,
                                     int64_t *count, rowmill_error *error)
{
    if (*count > plan->max_columns)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                                 "all_columns gives more than %lld columns (raise max_columns, "
                                 "select some with columns or drop, or choose smaller rows)",
                                 (long long)plan->max_columns);
    if (parent->depth > plan->max_depth)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                                 "all_columns nests more than %lld deep (raise max_depth)",
                                 (long long)plan->max_depth);
    if (!stack_holds_depth(2 * (int64_t)parent->depth))
        return fail_as_too_deep_for_stack(error);
    arena memory = {0};
    resolution_list members = {0};
    rowmill_status status = plan_list_xsd_members(plan, parent, &memory, &members)
                                ? ROWMILL_OK
                                : error_out_of_memory(error);
    for (size_t i = 0; status == ROWMILL_OK && i < members.count; i++) {
        if (!members.items[i].is_expected)
            continue;
        ++*count;
        status = count_expected(plan, &members.items[i], count, error);
    }
    free(members.items);
    arena_free(&memory);
    return status;
}

rowmill_status plan_check_expected(const table_plan *plan, rowmill_error *error)
{
    const resolution row = plan_resolve_row(plan);
    int64_t count = 0;
    return count_expected(plan, &row, &count, error);
}
