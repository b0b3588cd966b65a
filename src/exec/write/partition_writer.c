#include "exec/write/partition_writer.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/input/thread.h"
#include "exec/write/row_spool.h"
#include "exec/write/size_limit.h"
#include "write/split/partition_keys.h"

#define MAX_HELD_BYTES (256 * MIB)

/* Small pieces of a partition are joined into batches of this size, which the encoders like. */
#define JOINED_BYTES MIB

/* A partition with this share of the held rows has enough for a row group. */
enum { MIN_GROUP_SHARE = 16, MAX_THREADS = 8 };

/* The rows of one partition in one sorted batch. */
typedef struct held_rows {
    const struct ArrowArray *batch;
    int64_t first;
    int64_t count;
    int64_t size; /* An estimate, from the batch's average row. */
    struct held_rows *next;
} held_rows;

typedef struct {
    held_rows *first_held, *last_held;
    int64_t held_size;
    spooled_block spooled; /* These rows come before the held ones. */
    table_writer *file;    /* NULL until rows go there, and when it is complete. */
    size_t run_count;      /* While a batch is sorted, this counts and then places its runs. */
} partition_rows;

/* The working memory of a thread that empties partitions. */
typedef struct {
    batch_encoder encoder;
    ARRAY_OF(const struct ArrowArray *) sources;
    ARRAY_OF(row_run) runs;
    int64_t size; /* Of those runs. */
    arena memory; /* It holds the sources that were read from the spool. */
    byte_buffer joined;
    spooled_blocks blocks;
    rowmill_status status;
    rowmill_error error;
} emptying_thread;

struct partition_writer {
    table_writer *table; /* Threads add their counts to it under `lock`. */
    pthread_mutex_t lock;
    partition_keys keys;
    array_shape shape;
    arena shape_memory;
    row_spool spool;

    ARRAY_OF(partition_rows) partitions;
    ARRAY_OF(row_run) sorted_runs;
    ARRAY_OF(size_t) touched; /* The partitions of the latest batch. */
    ARRAY_OF(char *) held_blocks;
    arena held_memory;
    int64_t held_size;
    int64_t max_held_size;

    /* A thread takes a partition by raising `next_partition`, and then has it to itself. */
    atomic_size_t next_partition;
    atomic_bool has_failed;
    bool is_ending;
    pthread_t ordering_thread;
    emptying_thread threads[MAX_THREADS];
};

rowmill_status partition_writer_new(table_writer *table, const struct ArrowSchema *arrow,
                                    partition_writer **made, rowmill_error *error)
{
    partition_writer *writer = *made = calloc(1, sizeof *writer);
    if (writer == NULL)
        return error_out_of_memory(error);
    const write_options *options = table->options;
    writer->table = table;
    writer->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    writer->max_held_size = MIN(options->memory / 4, MAX_HELD_BYTES);
    row_spool_init(&writer->spool, &table->output->folder->place);
    struct ArrowSchema rest;
    rowmill_status status = partition_keys_init(&writer->keys, arrow, options->partition_by,
                                                options->partition_count, &rest, error);
    if (status != ROWMILL_OK)
        return status;
    if (!array_shape_init(&writer->shape, &rest, &writer->shape_memory))
        return error_out_of_memory(error);
    return write_layout_new(&rest, options, &table->layout, error);
}

static void free_file(partition_rows *partition)
{
    if (partition->file == NULL)
        return;
    rowmill_output *output = partition->file->output;
    table_writer_free(partition->file);
    rowmill_output_free(output);
    free(partition->file);
    partition->file = NULL;
}

static void free_held_rows(partition_writer *writer)
{
    while (writer->held_blocks.count > 0)
        free(writer->held_blocks.items[--writer->held_blocks.count]);
    arena_free(&writer->held_memory);
    writer->held_size = 0;
}

void partition_writer_free(partition_writer *writer)
{
    if (writer == NULL)
        return;
    for (size_t i = 0; i < writer->partitions.count; i++)
        free_file(&writer->partitions.items[i]);
    for (emptying_thread *thread = writer->threads; thread < writer->threads + MAX_THREADS;
         thread++) {
        batch_encoder_free(&thread->encoder);
        free((void *)thread->sources.items);
        free(thread->runs.items);
        arena_free(&thread->memory);
        buffer_free(&thread->joined);
        free(thread->blocks.items);
    }
    free_held_rows(writer);
    free((void *)writer->held_blocks.items);
    free(writer->touched.items);
    free(writer->sorted_runs.items);
    free(writer->partitions.items);
    row_spool_free(&writer->spool);
    arena_free(&writer->shape_memory);
    partition_keys_free(&writer->keys);
    free(writer);
}

/* Only the ordering thread may ask whether the write is cancelled. */
static rowmill_status check_progress(const partition_writer *writer, rowmill_error *error)
{
    bool must_stop =
        writer->has_failed || (pthread_equal(pthread_self(), writer->ordering_thread) &&
                               output_is_cancelled(writer->table->output));
    return must_stop ? fail_as_cancelled(error) : ROWMILL_OK;
}

/* Sends the runs that the thread has gathered to `file` or, if that is NULL, to the spool. */
static rowmill_status send_runs(partition_writer *writer, emptying_thread *thread,
                                partition_rows *partition, table_writer *file)
{
    if (thread->runs.count == 0)
        return ROWMILL_OK;
    rowmill_error *error = &thread->error;
    row_choice choice = {thread->sources.items, thread->sources.count, thread->runs.items,
                         thread->runs.count};
    rowmill_status status = rows_pack(&writer->shape, choice, &thread->joined, error);
    thread->sources.count = thread->runs.count = 0;
    thread->size = 0;
    arena_clear(&thread->memory);
    if (status == ROWMILL_OK)
        status = check_progress(writer, error);
    if (status != ROWMILL_OK)
        return status;
    if (file == NULL)
        return row_spool_add(&writer->spool, &partition->spooled, &thread->joined, error);
    const struct ArrowArray *rows =
        rows_unpack(&writer->shape, thread->joined.data, &thread->memory);
    return rows != NULL ? append_within_limit(file, NULL, rows, error) : error_out_of_memory(error);
}

static rowmill_status gather_rows(partition_writer *writer, emptying_thread *thread,
                                  partition_rows *partition, table_writer *file, held_rows rows)
{
    if (!ARRAY_PUSH(&thread->runs, (row_run){rows.first, rows.count, thread->sources.count}) ||
        !ARRAY_PUSH(&thread->sources, rows.batch))
        return error_out_of_memory(&thread->error);
    thread->size += rows.size;
    return thread->size >= JOINED_BYTES ? send_runs(writer, thread, partition, file) : ROWMILL_OK;
}

static rowmill_status send_held_rows(partition_writer *writer, emptying_thread *thread,
                                     partition_rows *partition, table_writer *file)
{
    rowmill_status status = ROWMILL_OK;
    for (held_rows *rows = partition->first_held; rows != NULL && status == ROWMILL_OK;
         rows = rows->next)
        status = gather_rows(writer, thread, partition, file, *rows);
    partition->first_held = partition->last_held = NULL;
    partition->held_size = 0;
    return status == ROWMILL_OK ? send_runs(writer, thread, partition, file) : status;
}

static rowmill_status gather_spooled_rows(partition_writer *writer, emptying_thread *thread,
                                          partition_rows *partition)
{
    rowmill_error *error = &thread->error;
    rowmill_status status =
        row_spool_list(&writer->spool, partition->spooled, &thread->blocks, error);
    partition->spooled = (spooled_block){0};
    while (thread->blocks.count > 0 && status == ROWMILL_OK) {
        spooled_block block = thread->blocks.items[--thread->blocks.count];
        char *bytes = arena_allocate(&thread->memory, block.size);
        if (bytes == NULL)
            return error_out_of_memory(error);
        status = row_spool_read(&writer->spool, block, bytes, error);
        if (status != ROWMILL_OK)
            return status;
        const struct ArrowArray *rows = rows_unpack(&writer->shape, bytes, &thread->memory);
        if (rows == NULL)
            return error_out_of_memory(error);
        status = gather_rows(writer, thread, partition, partition->file,
                             (held_rows){rows, 0, rows->length, (int64_t)block.size, NULL});
    }
    return status;
}

static rowmill_status open_file(const partition_writer *writer, size_t index, rowmill_error *error)
{
    const table_writer *table = writer->table;
    table_writer *file = writer->partitions.items[index].file = calloc(1, sizeof *file);
    if (file == NULL)
        return error_out_of_memory(error);
    rowmill_output *output = output_for_partition(table->output, writer->keys.folders.items[index]);
    if (!table_writer_init(file, table->options, output, 1) || output == NULL)
        return error_out_of_memory(error);
    return table_writer_share_layout(file, table->layout, error);
}

/* A file keeps no rows between its turns, so their number does not add to the memory. */
static rowmill_status write_partition(partition_writer *writer, emptying_thread *thread,
                                      partition_rows *partition)
{
    table_writer *file = partition->file;
    rowmill_status status = gather_spooled_rows(writer, thread, partition);
    if (status == ROWMILL_OK)
        status = send_held_rows(writer, thread, partition, file);
    if (status != ROWMILL_OK)
        return status;
    if (writer->is_ending)
        return table_writer_finish(file, &thread->error);
    status = table_writer_flush(file, &thread->error);
    return status == ROWMILL_OK ? output_pause(file->output, &thread->error) : status;
}

static rowmill_status empty_partition(partition_writer *writer, emptying_thread *thread,
                                      size_t index)
{
    partition_rows *partition = &writer->partitions.items[index];
    /* With `row_group_size`, a group may not end just because the held rows do. */
    bool has_group = partition->held_size >= writer->max_held_size / MIN_GROUP_SHARE &&
                     writer->table->options->parquet.row_group_rows == 0;
    if (!has_group && !writer->is_ending)
        return send_held_rows(writer, thread, partition, NULL);
    rowmill_status status =
        partition->file == NULL ? open_file(writer, index, &thread->error) : ROWMILL_OK;
    if (status != ROWMILL_OK)
        return status;
    table_writer_swap_encoder(partition->file, &thread->encoder);
    status = write_partition(writer, thread, partition);
    table_writer_swap_encoder(partition->file, &thread->encoder);
    if (writer->is_ending) {
        pthread_mutex_lock(&writer->lock);
        table_writer_add_counts(writer->table, partition->file);
        pthread_mutex_unlock(&writer->lock);
        free_file(partition);
    }
    return status;
}

static void empty_on_thread(void *context, size_t number)
{
    partition_writer *writer = context;
    emptying_thread *thread = &writer->threads[number];
    for (size_t index;
         !writer->has_failed && (index = writer->next_partition++) < writer->partitions.count;) {
        rowmill_status status = empty_partition(writer, thread, index);
        /* The threads that stop because of the first failure have nothing to report. */
        if (status != ROWMILL_OK && !atomic_exchange(&writer->has_failed, true))
            thread->status = status;
    }
}

static rowmill_status empty_partitions(partition_writer *writer, rowmill_error *error)
{
    /* Each thread has a row group open, and together they get half of `memory`. */
    const write_options *options = writer->table->options;
    int64_t affordable = options->memory / 2 / MAX(options->parquet.row_group_bytes, JOINED_BYTES);
    size_t count = (size_t)MIN(writer->table->thread_count, MIN(MAX(affordable, 1), MAX_THREADS));
    count = MIN(count, writer->partitions.count);
    writer->next_partition = 0;
    writer->ordering_thread = pthread_self();
    if (count > 0)
        run_tasks_on_threads((int)count, empty_on_thread, writer, count);
    free_held_rows(writer);
    for (size_t i = 0; i < count; i++) {
        if (writer->threads[i].status != ROWMILL_OK) {
            *error = writer->threads[i].error;
            return writer->threads[i].status;
        }
    }
    return ROWMILL_OK;
}

/* This is a counting sort, which keeps the order within a partition. It leaves in each touched
 * partition's `run_count` the index at which its runs end. */
static bool sort_runs(partition_writer *writer)
{
    const row_run *runs = writer->keys.runs.items;
    size_t count = writer->keys.runs.count;
    while (writer->partitions.count < writer->keys.folders.count)
        if (!ARRAY_PUSH(&writer->partitions, (partition_rows){0}))
            return false;
    partition_rows *partitions = writer->partitions.items;
    writer->touched.count = 0;
    for (size_t i = 0; i < count; i++)
        if (partitions[runs[i].source].run_count++ == 0 &&
            !ARRAY_PUSH(&writer->touched, runs[i].source))
            return false;
    for (size_t i = 0, start = 0; i < writer->touched.count; i++) {
        size_t *own = &partitions[writer->touched.items[i]].run_count;
        start += *own;
        *own = start - *own;
    }
    if (!ARRAY_RESERVE(&writer->sorted_runs, count))
        return false;
    for (size_t i = 0; i < count; i++)
        writer->sorted_runs.items[partitions[runs[i].source].run_count++] =
            (row_run){runs[i].first, runs[i].count, 0};
    return true;
}

/* Holds a copy of the sorted block, and gives each partition its rows in that. */
static bool hold_block(partition_writer *writer, const byte_buffer *sorted)
{
    char *block = ARRAY_RESERVE(&writer->held_blocks, 1) ? text_copy(buffer_text(sorted)) : NULL;
    if (block == NULL)
        return false;
    writer->held_blocks.items[writer->held_blocks.count++] = block;
    const struct ArrowArray *batch = rows_unpack(&writer->shape, block, &writer->held_memory);
    held_rows *rows = arena_allocate(&writer->held_memory, writer->touched.count * sizeof *rows);
    if (batch == NULL || rows == NULL)
        return false;
    writer->held_size += (int64_t)(sorted->size + writer->touched.count * sizeof *rows +
                                   writer->shape.child_count * sizeof *batch);
    int64_t row = 0;
    for (size_t i = 0, run = 0; i < writer->touched.count; i++, rows++) {
        partition_rows *partition = &writer->partitions.items[writer->touched.items[i]];
        *rows = (held_rows){.batch = batch, .first = row};
        for (; run < partition->run_count; run++)
            rows->count += writer->sorted_runs.items[run].count;
        row += rows->count;
        rows->size = rows->count * ((int64_t)sorted->size / batch->length + 1);
        *(partition->last_held != NULL ? &partition->last_held->next : &partition->first_held) =
            rows;
        partition->last_held = rows;
        partition->held_size += rows->size;
        partition->run_count = 0;
    }
    return true;
}

rowmill_status partition_writer_append(partition_writer *writer, const struct ArrowArray *array,
                                       rowmill_error *error)
{
    struct ArrowArray rest;
    rowmill_status status = partition_keys_split(&writer->keys, array, &rest, error);
    if (status != ROWMILL_OK || array->length == 0)
        return status;
    if (!sort_runs(writer))
        return error_out_of_memory(error);
    const struct ArrowArray *source = &rest;
    row_choice choice = {&source, 1, writer->sorted_runs.items, writer->keys.runs.count};
    byte_buffer *sorted = &writer->threads[0].joined;
    status = rows_pack(&writer->shape, choice, sorted, error);
    if (status != ROWMILL_OK)
        return status;
    if (!hold_block(writer, sorted))
        return error_out_of_memory(error);
    return writer->held_size >= writer->max_held_size ? empty_partitions(writer, error)
                                                      : ROWMILL_OK;
}

rowmill_status partition_writer_finish(partition_writer *writer, warning_list *warnings,
                                       rowmill_error *error)
{
    writer->is_ending = true;
    rowmill_status status = empty_partitions(writer, error);
    if (status == ROWMILL_OK && !partition_keys_review(&writer->keys, warnings))
        return error_out_of_memory(error);
    return status;
}
