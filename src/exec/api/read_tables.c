/* The stream of named batches. It hands on the rows of one round, table by table, and then makes
 * the next round: from a table_stream, or from nested batches that have all been read already. */
#include <stdlib.h>

#include "base/error.h"
#include "exec/api/read_table.h"
#include "exec/scan/access.h"
#include "exec/tables/table_schemas.h"
#include "exec/tables/table_stream.h"
#include "rowmill/tables.h"
#include "table/related/copy_rows.h"

struct rowmill_tables {
    table_scan source;
    table_stream stream; /* A read into memory uses only its splitter and its late values. */
    bool is_in_memory;
    batch_list batches;
    size_t next_batch;
    size_t next_table; /* The first whose rows of this round have not been handed on. */
    bool has_failed;
};

static rowmill_status start_splitting(rowmill_tables *tables, rowmill_error *error)
{
    table_splitter *splitter = &tables->stream.splitter;
    slab_allocator *allocator = splitter->allocator;
    table_splitter_free(splitter);
    *splitter = (table_splitter){.late = &tables->stream.late, .allocator = allocator};
    table_layout *layout = NULL;
    rowmill_status status =
        table_layout_new(tables->source.scan->binding->full_schema, &layout, error);
    return status == ROWMILL_OK ? table_splitter_set_layout(splitter, layout, error) : status;
}

/* Splits the batches once without using them up, to find the carried values that come late. */
static rowmill_status find_late_values(rowmill_tables *tables, rowmill_error *error)
{
    rowmill_status status = start_splitting(tables, error);
    for (size_t i = 0; i < tables->batches.count && status == ROWMILL_OK; i++) {
        batch *borrowed = batch_borrow(tables->batches.items[i].rows);
        status = borrowed != NULL ? table_splitter_add(&tables->stream.splitter, borrowed, error)
                                  : error_out_of_memory(error);
    }
    return status;
}

static rowmill_status read_into_memory(rowmill_tables *tables, rowmill_error *error)
{
    rowmill_scan *scan = tables->source.scan;
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_read_batches(scan, &tables->batches, error);
    scan_unlock(scan);
    if (status != ROWMILL_OK)
        return status;
    if (scan->binding->plan->carry.count > 0 && tables->batches.count > 1) {
        status = find_late_values(tables, error);
        if (status != ROWMILL_OK)
            return status;
    }
    status = start_splitting(tables, error);
    if (status != ROWMILL_OK)
        return status;
    tables->stream.splitter.allocator = slab_allocator_new(0);
    return table_layout_check_names(tables->stream.splitter.layout, error);
}

static rowmill_status open_tables(rowmill_scan *scan, bool is_in_memory, rowmill_tables **opened,
                                  rowmill_error *error)
{
    rowmill_error ignored;
    error = error != NULL ? error : &ignored;
    rowmill_tables *tables = calloc(1, sizeof *tables);
    *opened = NULL;
    if (tables == NULL)
        return error_out_of_memory(error);
    tables->stream.tables = &tables->source;
    tables->is_in_memory = is_in_memory;
    rowmill_status status = table_scan_open(&tables->source, scan, error);
    if (status == ROWMILL_OK && is_in_memory)
        status = read_into_memory(tables, error);
    status = table_scan_report(&tables->source, status, error);
    if (status == ROWMILL_OK)
        *opened = tables;
    else
        rowmill_tables_free(tables);
    return status;
}

rowmill_status rowmill_scan_read_tables(rowmill_scan *scan, rowmill_tables **tables,
                                        rowmill_error *error)
{
    return open_tables(scan, true, tables, error);
}

rowmill_status rowmill_scan_stream_tables(rowmill_scan *scan, rowmill_tables **tables,
                                          rowmill_error *error)
{
    return open_tables(scan, false, tables, error);
}

static rowmill_status split_next_batch(rowmill_tables *tables, rowmill_error *error)
{
    table_splitter *splitter = &tables->stream.splitter;
    rowmill_status status;
    tables->stream.has_ended = tables->next_batch == tables->batches.count;
    if (tables->stream.has_ended) {
        status = table_splitter_finish(splitter, error);
    } else {
        placed_batch *next = &tables->batches.items[tables->next_batch++];
        status = table_splitter_add(splitter, next->rows, error);
        next->rows = NULL;
    }
    tables->source.row_count += table_splitter_count_rows(splitter);
    return status;
}

/* Returns the next table that has a batch in this round, or NULL. */
static const related_table *find_next_table(rowmill_tables *tables)
{
    const table_splitter *splitter = &tables->stream.splitter;
    while (splitter->layout != NULL && tables->next_table < splitter->layout->tables.count) {
        const related_table *table = splitter->layout->tables.items[tables->next_table++];
        if (!table->is_hidden && splitter->tables[table->index].rows.release != NULL)
            return table;
    }
    return NULL;
}

static rowmill_status take_batch(rowmill_tables *tables, rowmill_named_batch *named,
                                 rowmill_error *error)
{
    const related_table *table;
    while ((table = find_next_table(tables)) == NULL) {
        if (tables->stream.has_ended)
            return ROWMILL_OK;
        tables->next_table = 0;
        rowmill_status status = tables->is_in_memory ? split_next_batch(tables, error)
                                                     : table_stream_next(&tables->stream, error);
        if (status == ROWMILL_OK && tables->stream.has_ended)
            status = tables_save_schema(tables->source.scan, tables->stream.splitter.layout, error);
        status = table_scan_report(&tables->source, status, error);
        if (status != ROWMILL_OK)
            return status;
    }
    if (!table_export_schema(table, &named->schema))
        return error_out_of_memory(error);
    const related_table *parent = table_shown_parent(table);
    named->name = table->name.data;
    named->parent = parent != NULL ? parent->name.data : NULL;
    named->is_last = tables->stream.has_ended;
    array_move(&named->array, &tables->stream.splitter.tables[table->index].rows);
    return ROWMILL_OK;
}

rowmill_status rowmill_tables_next(rowmill_tables *tables, rowmill_named_batch *named,
                                   rowmill_error *error)
{
    rowmill_error ignored;
    *named = (rowmill_named_batch){0};
    if (tables->has_failed)
        return rowmill_error_set(error, ROWMILL_MISUSE, "the stream of tables has failed already");
    rowmill_status status = scan_check_process(tables->source.owner, error);
    if (status == ROWMILL_OK)
        status = take_batch(tables, named, error != NULL ? error : &ignored);
    tables->has_failed = status != ROWMILL_OK && status != ROWMILL_WIDENED;
    return status;
}

void rowmill_tables_free(rowmill_tables *tables)
{
    if (tables == NULL || (tables->source.owner != NULL &&
                           scan_check_process(tables->source.owner, NULL) != ROWMILL_OK))
        return;
    slab_allocator *allocator = tables->is_in_memory ? tables->stream.splitter.allocator : NULL;
    table_stream_free(&tables->stream);
    slab_allocator_free(allocator);
    batch_list_free(&tables->batches);
    table_scan_close(&tables->source);
    free(tables);
}
