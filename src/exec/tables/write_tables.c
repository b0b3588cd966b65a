/* Each round of the stream gives some tables more rows. The ordering thread opens their files and
 * follows any change of schema. The tables are then encoded side by side, each by one thread, while
 * the workers parse ahead. */
#include "exec/tables/write_tables.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/input/thread.h"
#include "exec/scan/held_rejects.h"
#include "exec/scan/report.h"
#include "exec/tables/table_file.h"
#include "exec/tables/table_schemas.h"
#include "exec/tables/table_stream.h"
#include "io/file/earlier_tables.h"
#include "plan/options.h"

/* Starting a thread to encode fewer rows than this would cost more than it saves. */
enum { MIN_ROWS_PER_THREAD = 4096, MAX_ENCODING_THREADS = 8 };

typedef struct {
    table_file *file;
    const struct ArrowArray *rows;
} file_task;

typedef struct {
    batch_encoder encoder;
    rowmill_status status;
    rowmill_error error;
} encoding_thread;

typedef struct {
    table_scan tables;
    table_stream stream;
    write_options options;
    atomic_folder folder;
    ARRAY_OF(table_file *) files;
    name_table by_table;

    /* The threads of a round share these. Each has its own entry of `threads`. */
    ARRAY_OF(file_task) tasks;
    atomic_size_t next_task;
    encoding_thread threads[MAX_ENCODING_THREADS];
} folder_write;

static void discard_files(folder_write *job)
{
    for (size_t i = 0; i < job->files.count; i++)
        table_file_free(job->files.items[i]);
    job->files.count = 0;
    name_table_free(&job->by_table);
}

static rowmill_status find_file(folder_write *job, const related_table *table, table_file **file,
                                rowmill_error *error)
{
    uint32_t index = name_table_find(&job->by_table, 0, table->name);
    if (index < job->files.count) {
        *file = job->files.items[index];
        return ROWMILL_OK;
    }
    if (!ARRAY_RESERVE(&job->files, 1))
        return error_out_of_memory(error);
    rowmill_status status =
        table_file_new(&job->folder, table, job->options.extension, &job->options, file, error);
    index = (uint32_t)job->files.count;
    job->files.items[job->files.count++] = *file;
    if (status == ROWMILL_OK &&
        !name_table_set(&job->by_table, 0, text_of((*file)->table_name), index))
        return error_out_of_memory(error);
    return status;
}

static rowmill_status add_task(folder_write *job, const related_table *table, rowmill_error *error)
{
    const table_splitter *splitter = &job->stream.splitter;
    const table_progress *progress = &splitter->tables[table->index];
    table_file *file = NULL;
    rowmill_status status = find_file(job, table, &file, error);
    if (status != ROWMILL_OK)
        return status;
    if (file->writer.layout == NULL || file->column_version != progress->column_version) {
        /* Text that is written already would differ from that of a read in one piece. */
        if (job->options.format != WRITE_PARQUET && file->writer.row_count > 0)
            return ROWMILL_WIDENED;
        file->column_version = progress->column_version;
        table_writer_swap_encoder(&file->writer, &job->threads[0].encoder);
        status = table_file_set_schema(file, splitter->layout, table, &job->options, error);
        table_writer_swap_encoder(&file->writer, &job->threads[0].encoder);
    }
    if (status == ROWMILL_OK && !ARRAY_PUSH(&job->tasks, (file_task){file, &progress->rows}))
        return error_out_of_memory(error);
    return status;
}

static void run_tasks(void *context, size_t index)
{
    folder_write *job = context;
    encoding_thread *thread = &job->threads[index];
    for (size_t at; thread->status == ROWMILL_OK && (at = job->next_task++) < job->tasks.count;) {
        const file_task *task = &job->tasks.items[at];
        table_writer *writer = &task->file->writer;
        table_writer_swap_encoder(&task->file->writer, &thread->encoder);
        thread->status = task->rows != NULL
                             ? table_writer_append(writer, NULL, task->rows, &thread->error)
                             : table_writer_flush(writer, &thread->error);
        table_writer_swap_encoder(&task->file->writer, &thread->encoder);
    }
}

/* A task without rows writes the file's open row group. */
static rowmill_status run_all_tasks(folder_write *job, int64_t row_count, rowmill_error *error)
{
    size_t count = MIN(job->tasks.count, (size_t)(1 + row_count / MIN_ROWS_PER_THREAD));
    count = MIN(count, (size_t)MIN(job->tables.scan->config.threads, MAX_ENCODING_THREADS));
    job->next_task = 0;
    if (count > 0)
        run_tasks_on_threads((int)count, run_tasks, job, count);
    job->tasks.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (job->threads[i].status != ROWMILL_OK) {
            *error = job->threads[i].error;
            return job->threads[i].status;
        }
    }
    return ROWMILL_OK;
}

/* All open row groups together get a quarter of `memory`. Past that, those that are larger than
 * the average are written early. At the end all are. */
static rowmill_status write_open_groups(folder_write *job, rowmill_error *error)
{
    int64_t total = 0;
    for (size_t i = 0; i < job->files.count; i++)
        total += table_writer_open_bytes(&job->files.items[i]->writer);
    bool is_over_budget =
        total > job->options.memory / 4 && job->options.parquet.row_group_rows == 0;
    if (total == 0 || !(is_over_budget || job->stream.has_ended))
        return ROWMILL_OK;
    int64_t least = job->stream.has_ended ? 0 : total / (int64_t)job->files.count;
    for (size_t i = 0; i < job->files.count; i++)
        if (table_writer_open_bytes(&job->files.items[i]->writer) >= least &&
            !ARRAY_PUSH(&job->tasks, (file_task){job->files.items[i], NULL}))
            return error_out_of_memory(error);
    return run_all_tasks(job, job->tables.row_count, error);
}

static rowmill_status write_round(folder_write *job, rowmill_error *error)
{
    const table_splitter *splitter = &job->stream.splitter;
    rowmill_status status = ROWMILL_OK;
    job->tasks.count = 0;
    for (size_t i = 0; i < splitter->layout->tables.count && status == ROWMILL_OK; i++)
        if (!splitter->layout->tables.items[i]->is_hidden &&
            splitter->tables[i].rows.release != NULL)
            status = add_task(job, splitter->layout->tables.items[i], error);
    if (status != ROWMILL_OK)
        return status == ROWMILL_WIDENED ? table_stream_restart(&job->stream, error) : status;
    status = run_all_tasks(job, table_splitter_count_rows(splitter), error);
    return status == ROWMILL_OK ? write_open_groups(job, error) : status;
}

static rowmill_status write_all_rounds(folder_write *job, rowmill_error *error)
{
    while (!job->stream.has_ended) {
        rowmill_status status = table_stream_next(&job->stream, error);
        if (status == ROWMILL_OK)
            status = write_round(job, error);
        status = table_scan_report(&job->tables, status, error);
        if (status == ROWMILL_WIDENED)
            discard_files(job);
        else if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

static rowmill_status check_bloom_filters(const folder_write *job, rowmill_error *error)
{
    const table_layout *layout = job->stream.splitter.layout;
    for (size_t i = 0; i < job->options.parquet.bloom_filter_count; i++) {
        const char *name = job->options.parquet.bloom_filters[i];
        size_t at = 0;
        while (at < layout->tables.count && !table_find_column(layout->tables.items[at], name))
            at++;
        if (at == layout->tables.count)
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "bloom_filters: no table has the column \"%.200s\"", name);
    }
    return ROWMILL_OK;
}

static rowmill_status finish_file(folder_write *job, table_file *file, rowmill_error *error)
{
    rowmill_scan *scan = job->tables.scan;
    if (source_includes_file(scan->config.source, file->path.data))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "the output %s is also an input: choose another folder",
                                 file->path.data);
    warning_list warnings = {0};
    table_writer_swap_encoder(&file->writer, &job->threads[0].encoder);
    rowmill_status status = table_writer_review(&file->writer, &warnings, error);
    if (status == ROWMILL_OK)
        status = table_writer_finish(&file->writer, error);
    table_writer_swap_encoder(&file->writer, &job->threads[0].encoder);
    for (size_t i = 0; i < warnings.count && status == ROWMILL_OK; i++)
        status = scan_warn(scan, error, "%s: %s", file->path.data, warnings.items[i]);
    warnings_free(&warnings);
    if (status != ROWMILL_OK)
        return status;
    status = atomic_folder_stage(&job->folder, file->output->file, file->file_name, error);
    return status == ROWMILL_OK ? output_commit(file->output, error) : status;
}

static rowmill_status commit_folder(folder_write *job, rowmill_error *error)
{
    name_table written = {0};
    earlier_tables earlier = {0};
    rowmill_status status = check_bloom_filters(job, error);
    for (size_t i = 0; i < job->files.count && status == ROWMILL_OK; i++)
        status = name_table_set(&written, 0, text_of(job->files.items[i]->file_name), 0)
                     ? finish_file(job, job->files.items[i], error)
                     : error_out_of_memory(error);
    if (status == ROWMILL_OK)
        status =
            earlier_tables_find(&earlier, &job->folder, job->options.extension, &written, error);
    if (status == ROWMILL_OK && earlier.other != NULL)
        status = scan_warn(job->tables.scan, error,
                           "%s also holds %s, which is not one of these tables (if an earlier "
                           "write left it, its keys mean other rows)",
                           job->folder.path, earlier.other);
    if (status == ROWMILL_OK)
        status = atomic_folder_commit(&job->folder, error);
    if (status == ROWMILL_OK)
        status = tables_save_schema(job->tables.scan, job->stream.splitter.layout, error);
    if (status == ROWMILL_OK)
        status = earlier_tables_remove_orphans(&earlier, error);
    earlier_tables_free(&earlier);
    name_table_free(&written);
    return status;
}

static rowmill_status open_folder(folder_write *job, const rowmill_scan *scan,
                                  const rowmill_output *output, const rowmill_options *options,
                                  rowmill_error *error)
{
    if (output->kind != OUTPUT_TO_PATH)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "tables are a file each, so their output is the path of a folder");
    const char *to = rowmill_options_get(options, "to");
    if (to != NULL && strncmp(to, "arrow", strlen("arrow")) == 0)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "to: tables are written as parquet, csv, tsv or jsonl");
    rowmill_status status =
        write_options_read(options, NULL, ".parquet", scan->config.memory, &job->options, error);
    if (status != ROWMILL_OK)
        return status;
    if (writes_parts(&job->options))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "tables are a file each, so they take neither partition_by nor "
                                 "max_file_size");
    return atomic_folder_open(&job->folder, output->name, error);
}

static rowmill_status write_folder(folder_write *job, rowmill_error *error)
{
    scan_hold_rejects(job->tables.scan);
    rowmill_status status = write_all_rounds(job, error);
    if (status == ROWMILL_OK)
        status = commit_folder(job, error);
    rowmill_status released = scan_release_rejects(job->tables.scan, status == ROWMILL_OK, error);
    return status == ROWMILL_OK ? released : status;
}

rowmill_status scan_write_tables(rowmill_scan *scan, const rowmill_output *output,
                                 const rowmill_options *options, rowmill_error *error)
{
    folder_write *job = calloc(1, sizeof *job);
    if (job == NULL)
        return error_out_of_memory(error);
    job->stream.tables = &job->tables;
    rowmill_status status = open_folder(job, scan, output, options, error);
    if (status == ROWMILL_OK)
        status = table_scan_open(&job->tables, scan, error);
    if (status == ROWMILL_OK)
        status = write_folder(job, error);
    status = table_scan_report(&job->tables, status, error);

    discard_files(job);
    free((void *)job->files.items);
    free(job->tasks.items);
    for (size_t i = 0; i < COUNT_OF(job->threads); i++)
        batch_encoder_free(&job->threads[i].encoder);
    atomic_folder_free(&job->folder);
    write_options_free(&job->options);
    table_stream_free(&job->stream);
    table_scan_close(&job->tables);
    free(job);
    return status;
}
