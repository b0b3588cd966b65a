/* A token is hexadecimal. Its bytes are a stamp, one flag, and then two cursors, or the counts of
 * left-out values and a schema. */
#include "exec/scan/partition_token.h"

#include "base/error.h"
#include "base/hex.h"
#include "table/schema/serialize.h"

typedef struct {
    char version[16];
    uint64_t files;
    int64_t bytes;
    uint64_t reads_tables;
} token_stamp;

static token_stamp stamp_of(const rowmill_scan *scan)
{
    return (token_stamp){ROWMILL_VERSION, source_count(scan->config.source),
                         scan->progress.bytes_total, scan->config.reads_tables};
}

static bool add_token(const rowmill_scan *scan, rowmill_options *options, const char *name,
                      bool flag, const byte_buffer *body)
{
    token_stamp stamp = stamp_of(scan);
    byte_buffer digits = {0};
    bool ok = hex_append(&digits, (rowmill_text){(const char *)&stamp, sizeof stamp}) &&
              hex_append(&digits, (rowmill_text){&(char){(char)flag}, 1}) &&
              hex_append(&digits, buffer_text(body)) &&
              rowmill_options_add(options, name, digits.data) == ROWMILL_OK;
    buffer_free(&digits);
    return ok;
}

/* Makes `body` point into `decoded`. Like the other readers here, it fills no error. */
static rowmill_status open_token(const rowmill_scan *scan, const char *token, byte_buffer *decoded,
                                 bool *flag, rowmill_text *body)
{
    if (!hex_decode(decoded, text_of(token)))
        return ROWMILL_OUT_OF_MEMORY;
    token_stamp expected = stamp_of(scan);
    token_stamp stamp;
    char flag_byte = 0;
    *body = buffer_text(decoded);
    if (!text_take(body, &stamp, sizeof stamp) || memcmp(&stamp, &expected, sizeof stamp) != 0 ||
        !text_take(body, &flag_byte, 1))
        return ROWMILL_PLAN_ERROR;
    *flag = flag_byte != 0;
    return ROWMILL_OK;
}

static rowmill_status describe(const rowmill_scan *scan, rowmill_status status, const char *name,
                               rowmill_error *error)
{
    if (status != ROWMILL_PLAN_ERROR)
        return status == ROWMILL_OK ? status : error_out_of_memory(error);
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "%s: it was not made from these files by this version of rowmill, to "
                             "be read as %s (make it again)",
                             name, scan->config.reads_tables ? "related tables" : "one table");
}

typedef struct {
    uint64_t file;
    uint64_t offset;
    uint64_t state_size;
} stored_cursor;

static bool write_cursor(byte_buffer *body, const cursor *place)
{
    stored_cursor stored = {place->at.file, (uint64_t)place->at.offset, place->state.size};
    return buffer_append(body, &stored, sizeof stored) &&
           buffer_append(body, place->state.data, place->state.size);
}

static rowmill_status read_cursor(const rowmill_scan *scan, rowmill_text *body, cursor *place)
{
    size_t file_count = source_count(scan->config.source);
    stored_cursor stored;
    if (!text_take(body, &stored, sizeof stored) || stored.offset > INT64_MAX / 4 ||
        stored.state_size > body->size || stored.file > file_count ||
        (stored.file == file_count && stored.offset > 0))
        return ROWMILL_PLAN_ERROR;
    place->at = (position){stored.file, (int64_t)stored.offset};
    place->state.size = 0;
    rowmill_text state = text_take_text(body, stored.state_size);
    return buffer_append(&place->state, state.data, state.size) ? ROWMILL_OK
                                                                : ROWMILL_OUT_OF_MEMORY;
}

bool partition_token_add(const rowmill_scan *scan, rowmill_options *options, const cursor *from,
                         const cursor *until, bool is_from_guessed)
{
    byte_buffer body = {0};
    bool ok = write_cursor(&body, from) && write_cursor(&body, until) &&
              add_token(scan, options, "partition", is_from_guessed, &body);
    buffer_free(&body);
    return ok;
}

rowmill_status partition_token_read(const rowmill_scan *scan, const char *token, cursor *from,
                                    cursor *until, bool *is_from_guessed, rowmill_error *error)
{
    byte_buffer decoded = {0};
    rowmill_text body;
    rowmill_status status = open_token(scan, token, &decoded, is_from_guessed, &body);
    cursor *places[] = {from, until};
    for (size_t i = 0; i < COUNT_OF(places) && status == ROWMILL_OK; i++)
        status = read_cursor(scan, &body, places[i]);
    buffer_free(&decoded);
    return describe(scan, status, "partition", error);
}

bool survey_token_add(const rowmill_scan *scan, rowmill_options *options,
                      const table_schema *schema, bool has_records, const left_out_counts *left_out)
{
    byte_buffer body = {0};
    bool ok = left_out_serialize(left_out, &body) && schema_serialize(schema, &body) &&
              add_token(scan, options, "survey", has_records, &body);
    buffer_free(&body);
    return ok;
}

rowmill_status survey_token_read(const rowmill_scan *scan, const char *token,
                                 const table_schema **schema, bool *has_records,
                                 left_out_counts *left_out, rowmill_error *error)
{
    byte_buffer decoded = {0};
    rowmill_text body;
    rowmill_status status = open_token(scan, token, &decoded, has_records, &body);
    if (status == ROWMILL_OK)
        status = left_out_deserialize(&body, left_out);
    if (status == ROWMILL_OK)
        status = schema_deserialize(body, scan->config.max_depth, schema);
    buffer_free(&decoded);
    return describe(scan, status, "survey", error);
}
