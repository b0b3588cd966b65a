#include "plan/filter_columns.h"

#include <assert.h>

#include "plan/filter/bind.h"
#include "plan/rules.h"

rowmill_text plan_filter_column_at(const table_plan *plan, size_t index)
{
    const filter *compiled = plan->rules->filter;
    if (compiled == NULL || index >= compiled->inputs.count)
        return (rowmill_text){NULL, 0};
    return compiled->inputs.items[index]->name;
}

static filter_input *find_input(const table_plan *plan, rowmill_text name)
{
    const filter *compiled = plan->rules->filter;
    size_t index = 0;
    while (!text_equals(compiled->inputs.items[index]->name, name)) {
        index++;
        assert(index < compiled->inputs.count);
    }
    return compiled->inputs.items[index];
}

/* Text must count as declared, or the filter would compare it as a date where it looks like one.
 * Other types must not, so that a late value of another type reaches its column and fails there. */
static bool counts_as_declared(value_type type)
{
    return type.id == TYPE_STRING;
}

bool plan_filter_reads_as(const table_plan *plan, rowmill_text name, value_type type,
                          const spelling *written)
{
    const filter_input *input = find_input(plan, name);
    return input->is_declared == counts_as_declared(type) && type_equals(input->type, type) &&
           input->written.ruled_out == written->ruled_out;
}

rowmill_status plan_filter_read_as(table_plan *plan, rowmill_text name, value_type type,
                                   const spelling *written, rowmill_error *error)
{
    filter_input *input = find_input(plan, name);
    input->is_declared = counts_as_declared(type);
    input->type = type;
    input->written.ruled_out = written->ruled_out;
    return filter_bind(plan->rules->filter, error);
}
