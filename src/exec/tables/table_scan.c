#include "exec/tables/table_scan.h"

#include "base/error.h"
#include "exec/scan/access.h"
#include "exec/scan/prepare.h"
#include "exec/scan/report.h"
#include "exec/scan/report_left_out.h"
#include "exec/tables/table_schemas.h"
#include "plan/options.h"
#include "plan/table_names.h"
#include "table/related/table_count.h"

static rowmill_status check_options(const rowmill_options *options, const char *root_table,
                                    rowmill_error *error)
{
    static const struct {
        const char *name;
        bool needs_rows; /* It works if the tables start at rows. */
        const char *why;
    } REFUSED[] = {
        {"rest", false, "give columns all that you need"},
        {"filter", true, "the one row of _document holds everything; give rows"},
        {"compute", true, "the one row of _document holds everything; give rows"},
        {"context", true, "those values are in the parent tables; use carry, or give rows"},
    };
    bool is_document = strcmp(root_table, DOCUMENT_TABLE) == 0;
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++)
        if (options_has(options, REFUSED[i].name) && (is_document || !REFUSED[i].needs_rows))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "%s does not apply to these related tables (%s)",
                                     REFUSED[i].name, REFUSED[i].why);
    return tables_check_schema(options, root_table, error);
}

/* A row of the builder is the root of a document, whatever records were found in that. */
static bool move_rows_to_root(scan_config *config)
{
    const char *rows = config->first_header.rows;
    if (rows == NULL)
        return true;
    /* The root of JSON has no name. */
    size_t size = strcmp(config->adapter->name, "json") == 0 ? 1 : 1 + strcspn(rows + 1, "/");
    config->root_path = text_copy((rowmill_text){rows, size});
    return config->root_path != NULL;
}

/* The plan depends on what the first file's rows are. */
static rowmill_status prepare(rowmill_scan *scan, rowmill_error *error)
{
    scan_config *config = &scan->config;
    rowmill_status status = input_open_first(config, scan_cancel_check(scan), NULL, error);
    if (status != ROWMILL_OK)
        return status;
    const char *root_table =
        config->first_header.root_table != NULL ? config->first_header.root_table : ROWS_TABLE;
    status = check_options(config->options, root_table, error);
    if (status != ROWMILL_OK)
        return status;
    if ((strcmp(root_table, DOCUMENT_TABLE) == 0 && !move_rows_to_root(config)) ||
        rowmill_options_set(config->options, ROOT_TABLE_OPTION, root_table) != ROWMILL_OK ||
        rowmill_options_set(config->options, "flatten", "false") != ROWMILL_OK)
        return error_out_of_memory(error);
    status = scan_prepare(scan, error);
    if (status != ROWMILL_OK)
        return status;
    return schema_check_table_count(scan->binding->head_schema, false, error);
}

static rowmill_status borrow_inputs(table_scan *tables, rowmill_error *error)
{
    rowmill_scan *owner = tables->owner;
    rowmill_status status = scan_list_inputs(owner, error);
    if (status != ROWMILL_OK)
        return status;
    /* A scan takes its source, so it is made with one of its own. */
    rowmill_source *empty = rowmill_source_new();
    if (empty == NULL)
        return error_out_of_memory(error);
    status = rowmill_scan_new(empty, owner->config.options, &tables->scan, error);
    if (status != ROWMILL_OK)
        return status;
    rowmill_scan *scan = tables->scan;
    rowmill_source_free(empty);
    scan->config.source = owner->config.source;
    scan->config.reads_tables = true;
    scan->progress = owner->progress;
    scan->on_reject = owner->on_reject;
    scan->until.at = (position){source_count(owner->config.source), 0};
    scan->has_listed_inputs = true;
    return ROWMILL_OK;
}

rowmill_status table_scan_open(table_scan *tables, rowmill_scan *owner, rowmill_error *error)
{
    *tables = (table_scan){0};
    rowmill_status status = scan_begin_use(owner, error);
    if (status != ROWMILL_OK)
        return status;
    tables->owner = owner;
    status = scan_lock(owner, error);
    if (status != ROWMILL_OK)
        return status;
    scan_start_report(owner);
    status = borrow_inputs(tables, error);
    scan_unlock(owner);
    if (status != ROWMILL_OK)
        return status;
    status = scan_lock(tables->scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = prepare(tables->scan, error);
    scan_unlock(tables->scan);
    return status;
}

rowmill_status table_scan_report(const table_scan *tables, rowmill_status status,
                                 rowmill_error *error)
{
    rowmill_scan *owner = tables->owner;
    const rowmill_scan *scan = tables->scan;
    if (scan == NULL)
        return status;
    pthread_mutex_lock(&owner->report_lock);
    memcpy(owner->figures, scan->figures, sizeof owner->figures);
    owner->figures[ROWMILL_ROWS_READ] += tables->row_count - scan->figures[ROWMILL_ROWS_KEPT];
    owner->figures[ROWMILL_ROWS_KEPT] = tables->row_count;
    bool ok = warnings_add_all(&owner->warnings, &scan->warnings);
    pthread_mutex_unlock(&owner->report_lock);
    return ok && scan_publish_left_out(owner, &scan->left_out) ? status
                                                               : error_out_of_memory(error);
}

void table_scan_close(table_scan *tables)
{
    if (tables->scan != NULL)
        tables->scan->config.source = NULL;
    rowmill_scan_free(tables->scan);
    if (tables->owner != NULL)
        scan_end_use(tables->owner);
    *tables = (table_scan){0};
}
