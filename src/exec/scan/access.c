#include "exec/scan/access.h"

#include <unistd.h>

#include "base/stack.h"

rowmill_status scan_check_process(const rowmill_scan *scan, rowmill_error *error)
{
    if (scan->uses == 0 || scan->using_process == getpid())
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_MISUSE,
                             "this process was forked during a read, which only its parent can "
                             "continue (open a new scan here)");
}

rowmill_status scan_begin_use(rowmill_scan *scan, rowmill_error *error)
{
    rowmill_status status = scan_check_process(scan, error);
    if (status != ROWMILL_OK)
        return status;
    scan->using_process = getpid();
    scan_retain(scan)->uses++;
    return ROWMILL_OK;
}

void scan_end_use(rowmill_scan *scan)
{
    scan->uses--;
    rowmill_scan_free(scan);
}

/* The list of a repeated element is no level of its own. */
static bool is_deeper_than(const schema_column *field, int64_t depth)
{
    for (size_t i = 0; i < field->child_count; i++)
        if (depth <= 0 || is_deeper_than(field->children[i], field->repeats ? depth : depth - 1))
            return true;
    return false;
}

rowmill_status scan_check_stack(const table_schema *schema, rowmill_error *error)
{
    /* The row and a leaf add two to the depth that a builder allows. */
    bool is_too_deep = schema != NULL && is_deeper_than(schema->row, stack_depth_limit() + 2);
    return is_too_deep ? fail_as_too_deep_for_stack(error) : ROWMILL_OK;
}

static rowmill_status check_stack_for_schemas(const rowmill_scan *scan, rowmill_error *error)
{
    const plan_binding *binding = scan->binding;
    const table_schema *schemas[] = {scan->bare_head_schema, binding->bare_schema,
                                     binding->head_schema, binding->stream_schema,
                                     binding->full_schema};
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < COUNT_OF(schemas) && status == ROWMILL_OK; i++)
        status = scan_check_stack(schemas[i], error);
    return status;
}

rowmill_status scan_lock(rowmill_scan *scan, rowmill_error *error)
{
    if (pthread_equal(scan->lock_holder, pthread_self()))
        return rowmill_error_set(error, ROWMILL_MISUSE,
                                 "a callback cannot use the scan that called it, except for its "
                                 "report (get the schema before the read)");
    rowmill_status status = scan_begin_use(scan, error);
    if (status != ROWMILL_OK)
        return status;
    pthread_mutex_lock(&scan->lock);
    scan->lock_holder = pthread_self();
    if (scan->binding != NULL)
        status = check_stack_for_schemas(scan, error);
    if (status != ROWMILL_OK)
        scan_unlock(scan);
    return status;
}

void scan_unlock(rowmill_scan *scan)
{
    scan->lock_holder = 0;
    pthread_mutex_unlock(&scan->lock);
    scan_end_use(scan);
}
