/* Writing the Arrow batches that a caller passes in. */
#include <errno.h>
#include <stdlib.h>

#include "base/error.h"
#include "exec/write/table_writer.h"
#include "io/file/process_limits.h"

struct rowmill_writer {
    write_options options;
    bool is_strict;
    rowmill_output *output;
    table_writer table;
    bool has_ended;              /* It has finished or failed. */
    byte_buffer described;       /* The current schema, spelled out so that it can be compared. */
    byte_buffer newly_described; /* The same for the schema that is being passed in. */
    warning_list warnings;
};

static rowmill_status start_writer(rowmill_writer *writer, const rowmill_options *options,
                                   rowmill_error *error)
{
    static const char *const EXTRA_NAMES[] = {"memory", "strict", NULL};
    int64_t memory = process_limits_working_memory(process_limits_find(""));
    rowmill_status status = rowmill_options_get_count(options, "memory", &memory, error);
    if (status != ROWMILL_OK)
        return status;
    status = rowmill_options_get_bool(options, "strict", &writer->is_strict, error);
    if (status != ROWMILL_OK)
        return status;
    if (rowmill_options_get(options, "tables") != NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "tables is for writing a scan, and not for batches");
    status = write_options_read(options, EXTRA_NAMES, writer->output->name, memory,
                                &writer->options, error);
    if (status != ROWMILL_OK)
        return status;
    if (writes_parts(&writer->options))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "partition_by and max_file_size are for writing a scan, and not "
                                 "for batches");
    if (!table_writer_init(&writer->table, &writer->options, writer->output, 1))
        return error_out_of_memory(error);
    return output_open(writer->output, error);
}

rowmill_status rowmill_writer_new(rowmill_output *output, const rowmill_options *options,
                                  rowmill_writer **writer, rowmill_error *error)
{
    rowmill_error ignored;
    rowmill_writer *made = output != NULL ? calloc(1, sizeof *made) : NULL;
    if (made == NULL) {
        rowmill_output_free(output);
        return error_out_of_memory(error);
    }
    made->output = output;
    rowmill_status status = start_writer(made, options, error != NULL ? error : &ignored);
    if (status != ROWMILL_OK) {
        rowmill_writer_free(made);
        return status;
    }
    *writer = made;
    return ROWMILL_OK;
}

void rowmill_writer_free(rowmill_writer *writer)
{
    if (writer == NULL)
        return;
    table_writer_free(&writer->table);
    rowmill_output_free(writer->output);
    write_options_free(&writer->options);
    buffer_free(&writer->described);
    buffer_free(&writer->newly_described);
    warnings_free(&writer->warnings);
    free(writer);
}

static bool describe(const struct ArrowSchema *field, byte_buffer *out)
{
    const char *name = field->name != NULL ? field->name : "";
    bool ok = buffer_print(out, "%zu:%s%s(", strlen(name), name, field->format) &&
              (field->dictionary == NULL || describe(field->dictionary, out));
    for (int64_t i = 0; ok && i < field->n_children; i++)
        ok = describe(field->children[i], out);
    return ok && buffer_append(out, ")", 1);
}

static rowmill_status follow_schema(rowmill_writer *writer, const struct ArrowSchema *schema,
                                    rowmill_error *error)
{
    writer->newly_described.size = 0;
    if (!describe(schema, &writer->newly_described))
        return error_out_of_memory(error);
    if (text_equals(buffer_text(&writer->described), buffer_text(&writer->newly_described)))
        return ROWMILL_OK;
    byte_buffer spare = writer->described;
    writer->described = writer->newly_described;
    writer->newly_described = spare;
    return table_writer_set_schema(&writer->table, schema, error);
}

/* A count of -1 means that the producer has not counted. */
static bool has_nulls(const struct ArrowArray *array)
{
    const uint8_t *validity = array->null_count != 0 ? array->buffers[0] : NULL;
    for (int64_t i = array->offset; validity != NULL && i < array->offset + array->length; i++)
        if ((validity[i / 8] >> i % 8 & 1) == 0)
            return true;
    return false;
}

/* The encoders look for nulls only in the indices of a dictionary. */
static bool can_be_written(const struct ArrowSchema *field, const struct ArrowArray *array)
{
    if (array->n_children != field->n_children ||
        (array->dictionary == NULL) != (field->dictionary == NULL) ||
        (array->dictionary != NULL && has_nulls(array->dictionary)))
        return false;
    for (int64_t i = 0; i < field->n_children; i++)
        if (!can_be_written(field->children[i], array->children[i]))
            return false;
    return true;
}

static rowmill_status add_array(rowmill_writer *writer, const struct ArrowSchema *schema,
                                const struct ArrowArray *array, rowmill_error *error)
{
    if (!can_be_written(schema, array) || has_nulls(array))
        return rowmill_error_set(error, ROWMILL_MISUSE,
                                 "a batch must match its schema, and can have no null rows and no "
                                 "nulls inside a dictionary");
    return table_writer_append(&writer->table, NULL, array, error);
}

static rowmill_status fail_as_ended(rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_MISUSE, "the writer has finished or failed");
}

rowmill_status rowmill_writer_add_batch(rowmill_writer *writer, const struct ArrowSchema *schema,
                                        const struct ArrowArray *array, rowmill_error *error)
{
    if (writer->has_ended)
        return fail_as_ended(error);
    rowmill_status status = follow_schema(writer, schema, error);
    if (status == ROWMILL_OK)
        status = add_array(writer, schema, array, error);
    writer->has_ended = status != ROWMILL_OK;
    return status;
}

/* One of our own streams has a whole error to give, and any other only its message. */
static rowmill_status fail_with_stream(struct ArrowArrayStream *stream, int code,
                                       rowmill_error *error)
{
    rowmill_status status = rowmill_stream_error(stream, error);
    if (status != ROWMILL_MISUSE && status != ROWMILL_OK)
        return status;
    const char *message = stream->get_last_error(stream);
    status = rowmill_error_set(error, code == ENOMEM ? ROWMILL_OUT_OF_MEMORY : ROWMILL_IO_ERROR,
                               "the stream of batches has failed: %s",
                               message != NULL ? message : "it gives no reason");
    if (error != NULL && status == ROWMILL_IO_ERROR)
        error->system_code = code;
    return status;
}

static rowmill_status add_batches(rowmill_writer *writer, const struct ArrowSchema *schema,
                                  struct ArrowArrayStream *stream, rowmill_error *error)
{
    rowmill_status status = follow_schema(writer, schema, error);
    while (status == ROWMILL_OK) {
        struct ArrowArray array;
        int code = stream->get_next(stream, &array);
        if (code != 0)
            return fail_with_stream(stream, code, error);
        if (array.release == NULL)
            break;
        status = add_array(writer, schema, &array, error);
        array.release(&array);
    }
    return status;
}

rowmill_status rowmill_writer_add_stream(rowmill_writer *writer, struct ArrowArrayStream *stream,
                                         rowmill_error *error)
{
    if (writer->has_ended)
        return fail_as_ended(error);
    writer->has_ended = true;
    struct ArrowSchema schema;
    int code = stream->get_schema(stream, &schema);
    if (code != 0)
        return fail_with_stream(stream, code, error);
    rowmill_status status = add_batches(writer, &schema, stream, error);
    schema.release(&schema);
    writer->has_ended = status != ROWMILL_OK;
    return status;
}

rowmill_status rowmill_writer_finish(rowmill_writer *writer, rowmill_error *error)
{
    if (writer->has_ended)
        return fail_as_ended(error);
    writer->has_ended = true;
    if (writer->table.layout == NULL) {
        rowmill_status status = follow_schema(writer, &(struct ArrowSchema){.format = "+s"}, error);
        if (status != ROWMILL_OK)
            return status;
    }
    rowmill_status status = table_writer_review(&writer->table, &writer->warnings, error);
    if (status != ROWMILL_OK)
        return status;
    if (writer->is_strict && writer->warnings.count > 0)
        return rowmill_error_set(error, ROWMILL_STRICT_ERROR, "%s", writer->warnings.items[0]);
    status = table_writer_finish(&writer->table, error);
    return status == ROWMILL_OK ? output_commit(writer->output, error) : status;
}

const char *rowmill_writer_warning(const rowmill_writer *writer, size_t index)
{
    return index < writer->warnings.count ? writer->warnings.items[index] : NULL;
}
