#include <stdio.h>
#include <stdlib.h>

#include "support.h"
#include "value/convert.h"

static void print(byte_buffer *out, const char *text)
{
    assert_true(buffer_print(out, "%s", text));
}

static value_type plain_type(const struct ArrowSchema *schema)
{
    value_type type;
    assert_true(type_from_arrow_format(schema->format, &type));
    return type;
}

static void render_type(const struct ArrowSchema *schema, byte_buffer *out)
{
    char name[TYPE_TEXT_CAPACITY];
    if (strcmp(schema->format, "+s") == 0) {
        print(out, "{");
        render_schema(schema, out);
        print(out, "}");
    } else if (schema->format[0] == '+') {
        print(out, "[");
        render_type(schema->children[0], out);
        print(out, "]");
    } else {
        print(out, schema->dictionary != NULL ? "dictionary" : type_name(plain_type(schema), name));
    }
}

void render_schema(const struct ArrowSchema *schema, byte_buffer *out)
{
    print(out, "");
    for (int64_t i = 0; i < schema->n_children; i++) {
        assert_true(buffer_print(out, "%s%s:", i > 0 ? " " : "", schema->children[i]->name));
        render_type(schema->children[i], out);
    }
}

static bool bit_at(const void *bits, int64_t index)
{
    return ((const uint8_t *)bits)[index / 8] >> (index % 8) & 1;
}

static int64_t offset_at(const struct ArrowSchema *schema, const struct ArrowArray *array,
                         int64_t index)
{
    bool is_large = strcmp(schema->format, "U") == 0 || strcmp(schema->format, "+L") == 0;
    return is_large ? ((const int64_t *)array->buffers[1])[index]
                    : ((const int32_t *)array->buffers[1])[index];
}

static void render_value(const struct ArrowSchema *schema, const struct ArrowArray *array,
                         int64_t index, byte_buffer *out);

static void render_members(const struct ArrowSchema *schema, const struct ArrowArray *array,
                           int64_t index, byte_buffer *out)
{
    for (int64_t i = 0; i < schema->n_children; i++) {
        print(out, i > 0 ? " " : "");
        render_value(schema->children[i], array->children[i], index, out);
    }
}

static void render_plain(const struct ArrowSchema *schema, const struct ArrowArray *array,
                         int64_t index, byte_buffer *out)
{
    value_type type = plain_type(schema);
    if (type.id == TYPE_STRING) {
        int64_t start = offset_at(schema, array, index);
        rowmill_text text = {(const char *)array->buffers[2] + start,
                             (size_t)(offset_at(schema, array, index + 1) - start)};
        assert_int_equal(text_find_invalid_utf8(text), text.size);
        print(out, "\"");
        assert_true(buffer_append(out, text.data, text.size));
        print(out, "\"");
        return;
    }
    scalar stored = {.decimal = 0};
    if (type.id == TYPE_BOOL)
        stored.boolean = bit_at(array->buffers[1], index);
    else
        memcpy(&stored, (const char *)array->buffers[1] + (size_t)index * type_width(type),
               type_width(type));
    char spare[PRINT_CAPACITY];
    char printed[PRINT_CAPACITY];
    rowmill_value value = value_from_scalar(type, &stored, spare);
    rowmill_text text = value_print(&value, printed);
    assert_true(buffer_append(out, text.data, text.size));
}

static void render_value(const struct ArrowSchema *schema, const struct ArrowArray *array,
                         int64_t index, byte_buffer *out)
{
    assert_true(index >= 0 && index < array->length);
    if (array->null_count > 0 && !bit_at(array->buffers[0], index)) {
        print(out, "null");
    } else if (schema->dictionary != NULL) {
        render_value(schema->dictionary, array->dictionary,
                     ((const int32_t *)array->buffers[1])[index], out);
    } else if (strcmp(schema->format, "+s") == 0) {
        print(out, "{");
        render_members(schema, array, index, out);
        print(out, "}");
    } else if (schema->format[0] == '+') {
        print(out, "[");
        int64_t first = offset_at(schema, array, index);
        for (int64_t item = first; item < offset_at(schema, array, index + 1); item++) {
            print(out, item > first ? " " : "");
            render_value(schema->children[0], array->children[0], item, out);
        }
        print(out, "]");
    } else {
        render_plain(schema, array, index, out);
    }
}

/* What rendering would not notice: null counts, and the offsets of null entries. */
static void check_array(const struct ArrowSchema *schema, const struct ArrowArray *array)
{
    assert_int_equal(text_find_invalid_utf8(text_of(schema->name)), strlen(schema->name));
    int64_t nulls = 0;
    const void *validity = array->buffers[0];
    for (int64_t i = 0; validity != NULL && i < array->length; i++)
        nulls += !bit_at(validity, i);
    assert_int_equal(array->null_count, nulls);
    assert_int_equal(array->offset, 0);
    assert_int_equal(array->n_children, schema->n_children);
    bool is_list = schema->format[0] == '+' && schema->format[1] != 's';
    if (is_list || ascii_lower(schema->format[0]) == 'u') {
        assert_true(offset_at(schema, array, 0) >= 0);
        for (int64_t i = 0; i < array->length; i++)
            assert_true(offset_at(schema, array, i) <= offset_at(schema, array, i + 1));
    }
    if (is_list)
        assert_true(offset_at(schema, array, array->length) <= array->children[0]->length);
    if (schema->dictionary != NULL)
        check_array(schema->dictionary, array->dictionary);
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (!is_list)
            assert_int_equal(array->children[i]->length, array->length);
        check_array(schema->children[i], array->children[i]);
    }
}

void render_rows(const struct ArrowSchema *schema, const struct ArrowArray *batch, byte_buffer *out)
{
    assert_int_equal(batch->n_children, schema->n_children);
    for (int64_t i = 0; i < schema->n_children; i++) {
        assert_int_equal(batch->children[i]->length, batch->length);
        check_array(schema->children[i], batch->children[i]);
    }
    for (int64_t row = 0; row < batch->length; row++) {
        render_members(schema, batch, row, out);
        print(out, "\n");
    }
}

rowmill_status render_stream(struct ArrowArrayStream *stream, byte_buffer *out,
                             rowmill_error *error)
{
    struct ArrowSchema schema;
    struct ArrowArray batch;
    if (stream->get_schema(stream, &schema) == 0) {
        render_schema(&schema, out);
        print(out, "\n");
        while (stream->get_next(stream, &batch) == 0 && batch.release != NULL) {
            render_rows(&schema, &batch, out);
            batch.release(&batch);
        }
        schema.release(&schema);
    }
    rowmill_status status = rowmill_stream_error(stream, error);
    stream->release(stream);
    return status;
}
