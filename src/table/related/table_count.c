#include "table/related/table_count.h"

#include "plan/table_names.h"

enum { WIDE_OBJECT_MEMBERS = 100 };

typedef struct {
    const table_plan *plan;
    bool is_final;
    int64_t tables_left;
} table_counter;

static bool may_become_map(const schema_column *field)
{
    return field->parent != NULL && field->child_count > WIDE_OBJECT_MEMBERS &&
           field->children[0]->key.role == ROLE_MEMBER;
}

/* Returns the first list past the limit, or NULL. */
static const schema_column *find_excess(table_counter *counter, const schema_column *field)
{
    if (field->form != FORM_STRUCT && field->form != FORM_LIST)
        return NULL;
    if (field->parent != NULL &&
        (!field->resolved.kept || plan_keeps_nested(counter->plan, field->resolved.path)))
        return NULL;
    if (field->form == FORM_LIST && --counter->tables_left < 0)
        return field;
    const schema_column *excess = NULL;
    size_t count = counter->is_final || !may_become_map(field) ? field->child_count : 0;
    for (size_t i = 0; excess == NULL && i < count; i++)
        excess = find_excess(counter, field->children[i]);
    return excess;
}

rowmill_status schema_check_table_count(const table_schema *schema, bool is_final,
                                        rowmill_error *error)
{
    const table_plan *plan = schema->plan;
    table_counter counter = {plan, is_final, plan->max_tables - (plan->root_table.size > 0)};
    const schema_column *excess = find_excess(&counter, schema->row);
    if (excess == NULL)
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                             "more than %lld tables, from \"%.*s\" on (raise max_tables, or have "
                             "fewer with rows, drop, keep_nested or a map in types)",
                             (long long)plan->max_tables, TEXT_ARGS(excess->resolved.path));
}
