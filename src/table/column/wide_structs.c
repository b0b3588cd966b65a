#include "table/column/wide_structs.h"

#include "table/column/builder_state.h"

typedef struct {
    const table_plan *plan;
    int64_t max_width;
    /* One member adds at most this to the width, so a struct is not wide merely because it has a
     * wide member. */
    int64_t max_member_width;
    column *found;
} width_search;

/* The members of XML elements differ in role and may repeat, so only objects are keyed by ids. */
static bool may_become_map(const table_plan *plan, const column *field)
{
    if (field->parent == NULL || field->declared != NULL || field->resolved.is_filtered ||
        field->shared || plan_looks_inside(plan, &field->resolved))
        return false;
    for (size_t i = 0; i < field->members.count; i++)
        if (field->members.items[i]->key.role != ROLE_MEMBER)
            return false;
    return true;
}

/* Returns what the column adds to the width of the struct around it. */
static int64_t measure(width_search *search, column *field)
{
    if (field->form == FORM_LIST) {
        int64_t width = measure(search, field->members.items[0]);
        return field->is_map && field->declared == NULL ? search->max_member_width : width;
    }
    int64_t width = 0;
    for (size_t i = 0; i < field->members.count && search->found == NULL; i++)
        width += measure(search, field->members.items[i]);
    if (search->found == NULL && width > search->max_width && may_become_map(search->plan, field))
        search->found = field;
    return MIN(1 + width, search->max_member_width);
}

column *builder_find_wide_struct(const rowmill_builder *builder)
{
    const builder_settings *settings = &builder->state->settings;
    if (!settings->plan->infers_maps || !settings->reads_input || builder->state->is_frozen)
        return NULL;
    /* Under a small limit, a tenth of it would be the width of an ordinary struct. */
    int64_t limit = settings->plan->max_columns;
    int64_t max_width = MAX(limit / 10, MIN(limit / 3, 100));
    width_search search = {.plan = settings->plan,
                           .max_width = max_width,
                           .max_member_width = MAX(max_width / 10, MIN(max_width / 3 + 1, 10))};
    measure(&search, builder->row);
    return search.found;
}
