/* The stream of named batches. It hands on the rows of one round, table by table, and then makes
 * the next round from a table_stream. A read into memory is a single round with all the rows. */
#include <stdlib.h>

#include "base/error.h"
#include "exec/api/read_table.h"
#include "exec/input/thread.h"
#include "exec/scan/access.h"
#include "exec/tables/table_schemas.h"
#include "exec/tables/table_stream.h"
#include "rowmill/tables.h"
#include "table/related/copy_rows.h"

/* Starting a thread to fill fewer keys than this would cost more than it saves. */
enum { MIN_KEYS_PER_THREAD = 1 << 18 };

typedef struct {
    const related_table *table;
    struct ArrowArray rows;
    bool is_last;
} table_batch;

struct rowmill_tables {
    table_scan source;
    table_stream stream; /* A read into memory uses only its splitter and its late values. */
    ARRAY_OF(table_batch) round;
    size_t next_batch; /* The first of the round that has not been handed on. */
    bool has_failed;
};

/* Moves the splitter's latest rows into the round. */
static rowmill_status collect_rows(rowmill_tables *tables, rowmill_error *error)
{
    const table_splitter *splitter = &tables->stream.splitter;
    for (size_t i = 0; i < splitter->layout->tables.count; i++) {
        const related_table *table = splitter->layout->tables.items[i];
        struct ArrowArray *rows = &splitter->tables[i].rows;
        if (table->is_hidden || rows->release == NULL)
            continue;
        if (!ARRAY_PUSH(&tables->round, (table_batch){table, *rows, tables->stream.has_ended}))
            return error_out_of_memory(error);
        rows->release = NULL;
    }
    return ROWMILL_OK;
}

static rowmill_status start_splitting(rowmill_tables *tables, rowmill_error *error)
{
    table_splitter *splitter = &tables->stream.splitter;
    table_splitter_free(splitter);
    *splitter = (table_splitter){.late = &tables->stream.late,
                                 .options = tables->source.scan->config.options};
    table_layout *layout = NULL;
    rowmill_status status =
        table_layout_new(tables->source.scan->binding->full_schema, &layout, error);
    return status == ROWMILL_OK ? table_splitter_set_layout(splitter, layout, error) : status;
}

/* Splits the batches once without using them up, to find the carried values that come late. */
static rowmill_status find_late_values(rowmill_tables *tables, const batch_list *batches,
                                       rowmill_error *error)
{
    rowmill_status status = start_splitting(tables, error);
    for (size_t i = 0; i < batches->count && status == ROWMILL_OK; i++) {
        batch *borrowed = batch_borrow(batches->items[i].rows);
        status = borrowed != NULL ? table_splitter_add(&tables->stream.splitter, borrowed, error)
                                  : error_out_of_memory(error);
    }
    return status;
}

static rowmill_status split_batches(rowmill_tables *tables, batch_list *batches,
                                    rowmill_error *error)
{
    table_splitter *splitter = &tables->stream.splitter;
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i <= batches->count && status == ROWMILL_OK; i++) {
        tables->stream.has_ended = i == batches->count;
        if (tables->stream.has_ended) {
            status = table_splitter_finish(splitter, error);
        } else {
            status = table_splitter_add(splitter, batches->items[i].rows, error);
            batches->items[i].rows = NULL;
        }
        tables->source.row_count += table_splitter_count_rows(splitter);
        if (status == ROWMILL_OK)
            status = collect_rows(tables, error);
    }
    return status;
}

typedef struct {
    deferred_keys deferred;
    size_t thread_count;
} key_filling;

static void fill_share(void *context, size_t share)
{
    const key_filling *filling = context;
    deferred_keys_fill(&filling->deferred, share, filling->thread_count);
}

/* The keys can be as large as the values, so all threads fill them. */
static rowmill_status split_with_keys(rowmill_tables *tables, batch_list *batches,
                                      rowmill_error *error)
{
    table_splitter *splitter = &tables->stream.splitter;
    key_filling filling = {0};
    splitter->allocator = slab_allocator_new(0);
    splitter->deferred = &filling.deferred;
    rowmill_status status = split_batches(tables, batches, error);
    filling.thread_count = (size_t)MIN(tables->source.scan->config.threads,
                                       1 + filling.deferred.key_count / MIN_KEYS_PER_THREAD);
    if (status == ROWMILL_OK)
        run_tasks_on_threads((int)filling.thread_count, fill_share, &filling, filling.thread_count);
    deferred_keys_free(&filling.deferred);
    slab_allocator_free(splitter->allocator);
    splitter->allocator = NULL;
    splitter->deferred = NULL;
    return status;
}

static rowmill_status read_into_memory(rowmill_tables *tables, batch_list *batches,
                                       rowmill_error *error)
{
    rowmill_scan *scan = tables->source.scan;
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_read_batches(scan, batches, error);
    scan_unlock(scan);
    if (status == ROWMILL_OK && scan->binding->plan->carry.count > 0 && batches->count > 1)
        status = find_late_values(tables, batches, error);
    if (status != ROWMILL_OK)
        return status;
    status = start_splitting(tables, error);
    if (status != ROWMILL_OK)
        return status;
    status = table_layout_check_names(tables->stream.splitter.layout, error);
    if (status != ROWMILL_OK)
        return status;
    status = split_with_keys(tables, batches, error);
    return status == ROWMILL_OK ? tables_save_schema(scan, tables->stream.splitter.layout, error)
                                : status;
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
    batch_list batches = {0};
    rowmill_status status = table_scan_open(&tables->source, scan, error);
    if (status == ROWMILL_OK && is_in_memory)
        status = read_into_memory(tables, &batches, error);
    batch_list_free(&batches);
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

static rowmill_status make_round(rowmill_tables *tables, rowmill_error *error)
{
    tables->next_batch = tables->round.count = 0;
    rowmill_status status = table_stream_next(&tables->stream, error);
    if (status == ROWMILL_OK && tables->stream.has_ended)
        status = tables_save_schema(tables->source.scan, tables->stream.splitter.layout, error);
    if (status == ROWMILL_OK)
        status = collect_rows(tables, error);
    return table_scan_report(&tables->source, status, error);
}

static rowmill_status take_batch(rowmill_tables *tables, rowmill_named_batch *named,
                                 rowmill_error *error)
{
    while (tables->next_batch == tables->round.count) {
        if (tables->stream.has_ended)
            return ROWMILL_OK;
        rowmill_status status = make_round(tables, error);
        if (status != ROWMILL_OK)
            return status;
    }
    table_batch *next = &tables->round.items[tables->next_batch++];
    if (!table_export_schema(next->table, &named->schema))
        return error_out_of_memory(error);
    const related_table *parent = table_shown_parent(next->table);
    named->name = next->table->name.data;
    named->parent = parent != NULL ? parent->name.data : NULL;
    named->is_last = next->is_last;
    array_move(&named->array, &next->rows);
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
    for (size_t i = 0; i < tables->round.count; i++)
        array_drop(&tables->round.items[i].rows);
    free(tables->round.items);
    table_stream_free(&tables->stream);
    table_scan_close(&tables->source);
    free(tables);
}
