/* The same batches give the same bytes, or an error, however the writer is driven and whatever
 * fails. That the bytes are right is for other readers to say, in tests/python/test_parquet.py. */
#include <pthread.h>
#include <stdlib.h>

#include "support.h"
#include "write/parquet/parquet.h"

typedef enum { ALLOCATION, OUTPUT, RESOURCE_COUNT } resource;

static long calls_until_failure[RESOURCE_COUNT] = {-1, -1};

static bool fails(resource kind)
{
    return calls_until_failure[kind] >= 0 && calls_until_failure[kind]-- == 0;
}

/* The linker sends the library's calls to the wrappers below. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);

void *__wrap_malloc(size_t size)
{
    return fails(ALLOCATION) ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails(ALLOCATION) ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return fails(ALLOCATION) ? NULL : __real_realloc(old, size);
}

typedef struct {
    char bytes[1 << 20];
    size_t size;
    size_t erased_size;
} memory_file;

static rowmill_status write_memory(void *context, rowmill_text bytes, rowmill_error *error)
{
    memory_file *file = context;
    if (fails(OUTPUT))
        return rowmill_error_set(error, ROWMILL_IO_ERROR, "the write failed");
    assert_true(bytes.size <= sizeof file->bytes - file->size);
    memcpy(file->bytes + file->size, bytes.data, bytes.size);
    file->size += bytes.size;
    return ROWMILL_OK;
}

static rowmill_status read_memory(void *context, int64_t offset, char *out, size_t size,
                                  rowmill_error *error)
{
    const memory_file *file = context;
    if (fails(OUTPUT))
        return rowmill_error_set(error, ROWMILL_IO_ERROR, "the read failed");
    assert_true((size_t)offset + size <= file->size);
    memcpy(out, file->bytes + offset, size);
    return ROWMILL_OK;
}

static rowmill_status erase_memory(void *context, int64_t offset, size_t size, rowmill_error *error)
{
    memory_file *file = context;
    if (fails(OUTPUT))
        return rowmill_error_set(error, ROWMILL_IO_ERROR, "the erasure failed");
    assert_true((size_t)offset + size <= file->size);
    memset(file->bytes + offset, 0, size);
    file->erased_size += size;
    return ROWMILL_OK;
}

/* Rows read from JSON Lines, as one batch. */
typedef struct {
    struct ArrowSchema schema;
    struct ArrowArray array;
} sample;

static sample read_sample(rowmill_text lines)
{
    rowmill_error error;
    rowmill_options *options = options_from_lines("format=json\nthreads=1");
    rowmill_scan *scan = scan_of(lines, options, &error);
    struct ArrowArrayStream stream;
    assert_non_null(scan);
    assert_int_equal(rowmill_scan_stream(scan, &stream, &error), ROWMILL_OK);
    sample rows;
    assert_int_equal(stream.get_schema(&stream, &rows.schema), 0);
    assert_int_equal(stream.get_next(&stream, &rows.array), 0);
    stream.release(&stream);
    rowmill_scan_free(scan);
    rowmill_options_free(options);
    return rows;
}

static void free_sample(sample *rows)
{
    rows->schema.release(&rows->schema);
    rows->array.release(&rows->array);
}

/* The early rows have a column for each form of fragment. The late ones widen two numbers, and add
 * a field at the top and one inside a list. */
static sample early_rows, late_rows;

static int make_samples(void **state)
{
    (void)state;
    byte_buffer lines = {0};
    for (unsigned row = 0; row < 1100; row++)
        assert_true(buffer_print(&lines,
                                 "{\"n\":%u,\"big\":%s,\"few\":\"kind %u\",\"text\":\"row %060u\","
                                 "\"x\":%u.5,\"items\":[{\"a\":%u},null,{\"a\":null}]}\n",
                                 row, row % 3 ? "null" : "9007199254740999", row % 5, row, row,
                                 row % 7 * 100000));
    early_rows = read_sample(buffer_text(&lines));
    assert_int_equal(early_rows.array.length, 1100);
    buffer_free(&lines);
    late_rows = read_sample(TEXT("{\"new\":true,\"n\":0.5,\"big\":1,\"few\":\"a\",\"text\":\"b\","
                                 "\"x\":0.5,\"items\":[{\"b\":[1],\"a\":0.5}]}\n"));
    return 0;
}

static int free_samples(void **state)
{
    (void)state;
    free_sample(&early_rows);
    free_sample(&late_rows);
    return 0;
}

static parquet_options options_of(codec_id codec, int version, int64_t row_group_rows)
{
    static const char *const BLOOM_FILTERS[] = {"n", "few"};
    return (parquet_options){.compression = {codec, 1},
                             .version = version,
                             .row_group_rows = row_group_rows,
                             .row_group_bytes = parquet_row_group_bytes(0),
                             .bloom_filters = BLOOM_FILTERS,
                             .bloom_filter_count = COUNT_OF(BLOOM_FILTERS)};
}

static rowmill_status append(parquet_writer *writer, parquet_encoder *encoder,
                             parquet_schema *schema, const sample *rows, rowmill_error *error)
{
    parquet_batch *batch;
    rowmill_status status = parquet_encode_batch(encoder, schema, &rows->array, &batch, error);
    if (status != ROWMILL_OK)
        return status;
    return parquet_writer_append(writer, encoder, batch, &rows->array, error);
}

static rowmill_status write_with_late_change(const parquet_options *options, parquet_output output,
                                             const sample *late, rowmill_error *error)
{
    *(memory_file *)output.context = (memory_file){0};
    parquet_schema *narrow = NULL;
    parquet_schema *wide = NULL;
    parquet_writer *writer = NULL;
    parquet_encoder *encoder = NULL;
    rowmill_status status = parquet_schema_new(&early_rows.schema, options, &narrow, error);
    if (status == ROWMILL_OK)
        status = parquet_schema_new(&late->schema, options, &wide, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    writer = parquet_writer_new(narrow, output);
    encoder = parquet_encoder_new();
    if (writer == NULL || encoder == NULL)
        status = ROWMILL_OUT_OF_MEMORY;
    for (int i = 0; i < 2 && status == ROWMILL_OK; i++)
        status = append(writer, encoder, narrow, &early_rows, error);
    if (status == ROWMILL_OK)
        status = parquet_writer_change_schema(writer, encoder, wide, error);
    if (status == ROWMILL_OK)
        status = append(writer, encoder, wide, late, error);
    if (status == ROWMILL_OK)
        status = parquet_writer_finish(writer, encoder, error);
cleanup:
    parquet_encoder_free(encoder);
    parquet_writer_free(writer);
    parquet_schema_release(narrow);
    parquet_schema_release(wide);
    return status;
}

static memory_file expected, found;

static parquet_output output_to(memory_file *file)
{
    return (parquet_output){
        .context = file, .write = write_memory, .read = read_memory, .erase = erase_memory};
}

static void assert_same_files(void)
{
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.bytes, expected.bytes, expected.size);
}

static void fail_each(resource kind, rowmill_status failure, parquet_options options)
{
    rowmill_error error;
    if (write_with_late_change(&options, output_to(&expected), &late_rows, &error) != ROWMILL_OK)
        fail_msg("%s", error.message);
    assert_true(expected.erased_size > 0);
    for (long index = 0;; index++) {
        calls_until_failure[kind] = index;
        rowmill_status status =
            write_with_late_change(&options, output_to(&found), &late_rows, &error);
        bool has_failed = calls_until_failure[kind] < 0;
        calls_until_failure[kind] = -1;
        assert_int_equal(status, has_failed ? failure : ROWMILL_OK);
        if (!has_failed) {
            assert_true(index > 20);
            assert_same_files();
            return;
        }
    }
}

static void each_failed_allocation_is_an_error(void **state)
{
    (void)state;
    fail_each(ALLOCATION, ROWMILL_OUT_OF_MEMORY, options_of(CODEC_SNAPPY, 1, 1500));
    fail_each(ALLOCATION, ROWMILL_OUT_OF_MEMORY, options_of(CODEC_NONE, 2, 1500));
}

static void each_failure_of_the_output_is_an_error(void **state)
{
    (void)state;
    fail_each(OUTPUT, ROWMILL_IO_ERROR, options_of(CODEC_ZSTD, 2, 1500));
}

static void every_kernel_gives_the_same_bytes(void **state)
{
    (void)state;
    parquet_options options = options_of(CODEC_LZ4_BLOCK, 1, 700);
    assert_int_equal(write_with_late_change(&options, output_to(&expected), &late_rows, NULL),
                     ROWMILL_OK);
    for (options.kernel = 0; options.kernel < KERNEL_COUNT; options.kernel++) {
        if (!kernel_is_supported(options.kernel))
            continue;
        assert_int_equal(write_with_late_change(&options, output_to(&found), &late_rows, NULL),
                         ROWMILL_OK);
        assert_same_files();
    }
}

static void a_pipe_takes_new_columns_but_no_widening(void **state)
{
    (void)state;
    parquet_options options = options_of(CODEC_SNAPPY, 1, 700);
    parquet_output pipe = {.context = &found, .write = write_memory};
    rowmill_error error;
    assert_int_equal(write_with_late_change(&options, pipe, &late_rows, &error), ROWMILL_WIDENED);
    assert_non_null(strstr(error.message, "column \"n\""));

    sample added = read_sample(TEXT("{\"new\":{\"a\":[1]},\"n\":1,\"big\":1,\"few\":\"a\","
                                    "\"text\":\"b\",\"x\":0.5,\"items\":[{\"a\":1}]}\n"));
    assert_int_equal(write_with_late_change(&options, pipe, &added, &error), ROWMILL_OK);
    assert_int_equal(write_with_late_change(&options, output_to(&expected), &added, &error),
                     ROWMILL_OK);
    assert_same_files();
    free_sample(&added);
}

/* Returns NULL if it succeeds. */
static void *help_encode(void *group)
{
    parquet_encoder *encoder = parquet_encoder_new();
    bool ok = encoder != NULL && parquet_encode_group(encoder, group, NULL) == ROWMILL_OK;
    parquet_encoder_free(encoder);
    return ok ? NULL : group;
}

static void flush_on_threads(parquet_writer *writer)
{
    for (parquet_group *group; (group = parquet_writer_take_group(writer)) != NULL;) {
        pthread_t threads[3];
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            assert_int_equal(pthread_create(&threads[i], NULL, help_encode, group), 0);
        for (size_t i = 0; i < COUNT_OF(threads); i++) {
            void *failed;
            assert_int_equal(pthread_join(threads[i], &failed), 0);
            assert_null(failed);
        }
        assert_int_equal(parquet_writer_write_group(writer, group, NULL), ROWMILL_OK);
    }
}

static void threads_and_discarded_batches_leave_no_trace(void **state)
{
    (void)state;
    parquet_options options = options_of(CODEC_SNAPPY, 1, 0);
    options.row_group_bytes = 200 * KIB;
    parquet_schema *schema;
    parquet_schema *other;
    assert_int_equal(parquet_schema_new(&early_rows.schema, &options, &schema, NULL), ROWMILL_OK);
    assert_int_equal(parquet_schema_new(&late_rows.schema, &options, &other, NULL), ROWMILL_OK);
    parquet_encoder *encoder = parquet_encoder_new();
    expected.size = found.size = 0;
    parquet_writer *alone = parquet_writer_new(schema, output_to(&expected));
    parquet_writer *helped = parquet_writer_new(schema, output_to(&found));
    for (int i = 0; i < 5; i++)
        assert_int_equal(append(alone, encoder, schema, &early_rows, NULL), ROWMILL_OK);
    assert_int_equal(parquet_writer_finish(alone, encoder, NULL), ROWMILL_OK);

    for (int i = 0; i < 5; i++) {
        parquet_batch *kept;
        parquet_batch *discarded;
        assert_int_equal(parquet_encode_batch(encoder, schema, &early_rows.array, &kept, NULL),
                         ROWMILL_OK);
        assert_int_equal(parquet_encode_batch(encoder, other, &late_rows.array, &discarded, NULL),
                         ROWMILL_OK);
        assert_true(parquet_batch_size(kept) > parquet_batch_size(discarded));
        parquet_batch_free(discarded);
        assert_int_equal(parquet_writer_append(helped, encoder, kept, NULL, NULL), ROWMILL_OK);
        flush_on_threads(helped);
    }
    parquet_writer_close_group(helped);
    flush_on_threads(helped);
    assert_int_equal(parquet_writer_finish(helped, encoder, NULL), ROWMILL_OK);
    assert_same_files();

    assert_int_equal(append(helped, encoder, other, &late_rows, NULL), ROWMILL_MISUSE);
    assert_true(parquet_schema_has_field(other, "items.b"));
    assert_false(parquet_schema_has_field(schema, "items.b"));
    parquet_writer_free(alone);
    parquet_writer_free(helped);
    parquet_encoder_free(encoder);
    parquet_schema_release(schema);
    parquet_schema_release(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_is_an_error),
        cmocka_unit_test(each_failure_of_the_output_is_an_error),
        cmocka_unit_test(every_kernel_gives_the_same_bytes),
        cmocka_unit_test(a_pipe_takes_new_columns_but_no_widening),
        cmocka_unit_test(threads_and_discarded_batches_leave_no_trace),
    };
    return cmocka_run_group_tests(tests, make_samples, free_samples);
}
