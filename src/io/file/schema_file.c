#include "io/file/schema_file.h"

#include <errno.h>
#include <iconv.h>
#include <unistd.h>

#include "base/error.h"
#include "io/file/atomic_file.h"
#include "io/file/small_file.h"
#include "plan/options.h"

enum { MAX_FILE_BYTES = 256 * MIB };

static rowmill_status write_file(const char *path, rowmill_text text, rowmill_error *error)
{
    atomic_file *file = NULL;
    rowmill_status status = atomic_file_open(path, &file, error);
    if (status != ROWMILL_OK)
        return status;
    status = atomic_file_write(file, text, error);
    if (status == ROWMILL_OK)
        return atomic_file_commit(file, error);
    atomic_file_discard(file);
    return status;
}

rowmill_status schema_file_save(const struct ArrowSchema *schema, saved_tables tables,
                                const char *path, rowmill_error *error)
{
    byte_buffer text = {0};
    rowmill_status status = schema_json_print(schema, tables, &text, error);
    if (status == ROWMILL_OK)
        status = write_file(path, buffer_text(&text), error);
    buffer_free(&text);
    return status;
}

rowmill_status rowmill_schema_save(const struct ArrowSchema *schema, const char *path,
                                   rowmill_error *error)
{
    return schema_file_save(schema, (saved_tables){0}, path, error);
}

/* Editors and shells on Windows may save the file as UTF-16. JSON starts with an ASCII character,
 * so zero bytes or a byte order mark give its encoding away. Returns NULL for UTF-8. */
static const char *find_wide_encoding(rowmill_text bytes)
{
    if (bytes.size < 4)
        return NULL;
    bool is_zero[4];
    for (size_t i = 0; i < COUNT_OF(is_zero); i++)
        is_zero[i] = bytes.data[i] == '\0';
    if (is_zero[0] && is_zero[1])
        return "UTF-32BE";
    if (is_zero[0] || text_starts_with(bytes, TEXT("\xFE\xFF")))
        return "UTF-16BE";
    if (is_zero[1] || text_starts_with(bytes, TEXT("\xFF\xFE")))
        return is_zero[2] && is_zero[3] ? "UTF-32LE" : "UTF-16LE";
    return NULL;
}

static rowmill_status convert_to_utf8(byte_buffer *contents, const char *encoding, const char *path,
                                      rowmill_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return error_from_system(error, errno, "decode", path);
    byte_buffer utf8 = {0};
    rowmill_status status = ROWMILL_OK;
    if (buffer_reserve(&utf8, 2 * contents->size)) {
        char *in = contents->data;
        char *out = utf8.data;
        size_t room = 2 * contents->size;
        if (iconv(converter, &in, &contents->size, &out, &room) == (size_t)-1)
            status = rowmill_error_set(error, ROWMILL_PLAN_ERROR, "it is not valid %s", encoding);
        utf8.size = (size_t)(out - utf8.data);
    } else {
        status = error_out_of_memory(error);
    }
    iconv_close(converter);
    buffer_free(contents);
    *contents = utf8;
    return status;
}

static rowmill_status read_schema(const char *path, byte_buffer *contents,
                                  struct ArrowSchema *schema, rowmill_options *options,
                                  rowmill_error *error)
{
    rowmill_status status = small_file_read(path, MAX_FILE_BYTES, contents, error);
    if (status != ROWMILL_OK)
        return status;
    const char *encoding = find_wide_encoding(buffer_text(contents));
    status = encoding != NULL ? convert_to_utf8(contents, encoding, path, error) : ROWMILL_OK;
    if (status != ROWMILL_OK)
        return status;
    const rowmill_text byte_order_mark = TEXT("\xEF\xBB\xBF");
    rowmill_text text = buffer_text(contents);
    if (text_starts_with(text, byte_order_mark))
        text_take_text(&text, byte_order_mark.size);
    return schema_json_parse(text, schema, options, error);
}

static rowmill_status load(const char *path, struct ArrowSchema *schema, rowmill_options *options,
                           rowmill_error *error)
{
    byte_buffer contents = {0};
    rowmill_status status = read_schema(path, &contents, schema, options, error);
    buffer_free(&contents);
    if (status == ROWMILL_PLAN_ERROR && error != NULL) {
        int64_t line = error->line;
        rowmill_error_set(error, status, "not a usable schema file: %s", error->message);
        error_name_file(error, path, 0);
        error->line = line;
    }
    return status;
}

rowmill_status rowmill_schema_load(const char *path, struct ArrowSchema *schema,
                                   rowmill_error *error)
{
    return load(path, schema, NULL, error);
}

/* The first of the runs that evolve one file has nothing to start from. */
static bool is_yet_to_be_saved(const rowmill_options *options)
{
    const char *path = rowmill_options_get(options, "schema");
    const char *saved = rowmill_options_get(options, "save_schema");
    bool evolves = false;
    return rowmill_options_get_bool(options, "evolve", &evolves, NULL) == ROWMILL_OK && evolves &&
           saved != NULL && strcmp(path, saved) == 0 && access(path, F_OK) != 0 && errno == ENOENT;
}

rowmill_status schema_file_load_option(rowmill_options *options, rowmill_error *error)
{
    if (!options_is_single(options, "schema"))
        return ROWMILL_OK;
    if (is_yet_to_be_saved(options))
        return rowmill_options_set(options, "schema", NULL);
    struct ArrowSchema schema;
    rowmill_status status = load(rowmill_options_get(options, "schema"), &schema, options, error);
    if (status != ROWMILL_OK)
        return status;
    status = rowmill_options_set_schema(options, &schema, error);
    schema.release(&schema);
    return status;
}
