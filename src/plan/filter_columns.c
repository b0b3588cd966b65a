#include "plan/filter_columns.h"

#include <assert.h>

#include "plan/rules.h"

rowmill_text plan_filter_column_at(const table_plan *plan, size_t index)
{
    const filter *compiled = plan->rules->filter;
    if (compiled == NULL || index >= compiled->inputs.count)
        return (rowmill_text){NULL, 0};
    return compiled->inputs.items[index]->name;
}

/* A cell has the index of the first name that means its column. */
static const filter_input *input_of(const table_plan *plan, int cell)
{
    const filter_input *input = plan->rules->filter->inputs.items[cell];
    assert(input->cell == (uint32_t)cell);
    return input;
}

rowmill_status plan_filter_read_as(table_plan *plan, const shown_column *columns,
                                   rowmill_error *error)
{
    filter *compiled = plan->rules->filter;
    compiled->is_shown = true;
    for (size_t i = 0; i < compiled->inputs.count; i++) {
        filter_input *input = compiled->inputs.items[i];
        input->shown = columns[input->cell];
        input->is_shown = true;
    }
    return rules_bind_filter(plan, error);
}

shown_column plan_filter_assumes(const table_plan *plan, int cell)
{
    return input_of(plan, cell)->shown;
}

static bool compares_with_typed_literals(const filter_node *node)
{
    for (const filter_node *other = node->first->next; other != NULL; other = other->next)
        if (other->kind != NODE_LITERAL || other->parsed.kind == OPERAND_TEXT)
            return false;
    return true;
}

/* A column that is only compared with numbers, bools or times is read as those, whatever its own
 * type is. So is one that stands alone as a condition. */
static bool depends_on_type(const filter_node *node, int cell)
{
    bool dictates_type = node->kind == NODE_AND || node->kind == NODE_OR ||
                         node->kind == NODE_NOT || node->kind == NODE_IS_TRUTH ||
                         (node->kind == NODE_COMPARISON && compares_with_typed_literals(node));
    for (const filter_node *child = node->first; child != NULL; child = child->next)
        if (child->kind == NODE_COLUMN ? child->input->cell == (uint32_t)cell && !dictates_type
                                       : depends_on_type(child, cell))
            return true;
    return false;
}

static bool any_depends_on_type(const filter *compiled, int cell)
{
    for (size_t i = 0; i < compiled->computed.count; i++) {
        const filter_node *root = compiled->computed.items[i].root;
        if (root->kind == NODE_COLUMN ? root->input->cell == (uint32_t)cell
                                      : depends_on_type(root, cell))
            return true;
    }
    return compiled->root != NULL && depends_on_type(compiled->root, cell);
}

static unsigned spellings_ruled_out(const filter_input *input, const shown_column *shown)
{
    spelling written = input->written;
    written.ruled_out = 0;
    evidence_narrow_spelling(&shown->seen, &written);
    bool has_format = written.date_format != NULL || written.timestamp_format != NULL;
    return written.ruled_out & (has_format ? ~0U : ~(unsigned)SPELLED_BY_FORMAT);
}

static bool reads_alike(const table_plan *plan, int cell, const shown_column *shown, bool is_frozen)
{
    const filter_input *input = input_of(plan, cell);
    if (input->is_declared)
        return true;
    bool has_become_struct = input->shown.shape == SHOWN_PLAIN && shown->shape == SHOWN_STRUCT;
    if (shown->shape != input->shown.shape && !has_become_struct)
        return false;
    if (shown->shape == SHOWN_SOURCE)
        return true;

    unsigned before = spellings_ruled_out(input, &input->shown);
    unsigned after = spellings_ruled_out(input, shown);
    if (is_frozen ? (before & ~after) != 0 : before != after)
        return false;
    /* A column without values has the type string too, but coalesce does not take it for text. */
    const filter *compiled = plan->rules->filter;
    bool has_first_values =
        compiled->reads_own_types && input->lacks_values && !evidence_is_empty(&shown->seen);
    bool keeps_type =
        (type_equals(input->type, evidence_type(&shown->seen)) && !has_first_values) ||
        (is_frozen && input->type.id == TYPE_STRING);
    return (keeps_type && !has_become_struct) || !any_depends_on_type(compiled, cell);
}

bool plan_filter_reads_as(const table_plan *plan, const shown_column *columns)
{
    const filter *compiled = plan->rules->filter;
    for (size_t i = 0; i < compiled->inputs.count; i++)
        if (compiled->inputs.items[i]->cell == i && !reads_alike(plan, (int)i, &columns[i], false))
            return false;
    return true;
}

bool plan_filter_admits(const table_plan *plan, int cell, const shown_column *shown)
{
    return reads_alike(plan, cell, shown, true);
}
