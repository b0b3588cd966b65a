#include "exec/scan/partition_token.h"

#include "base/error.h"
#include "base/hex.h"

/* What a token starts with, so that one from other files or another version is refused. */
typedef struct {
    char version[16];
    uint64_t files;
    int64_t bytes;
} token_stamp;

static token_stamp stamp_of(const rowmill_scan *scan)
{
    return (token_stamp){ROWMILL_VERSION, source_count(scan->config.source),
                         scan->progress.bytes_total};
}

bool partition_token_add(const rowmill_scan *scan, rowmill_options *options, const char *name,
                         rowmill_text bytes)
{
    token_stamp stamp = stamp_of(scan);
    byte_buffer digits = {0};
    bool ok = hex_append(&digits, (rowmill_text){(const char *)&stamp, sizeof stamp}) &&
              hex_append(&digits, bytes) &&
              rowmill_options_add(options, name, digits.data) == ROWMILL_OK;
    buffer_free(&digits);
    return ok;
}

rowmill_status partition_token_refuse(const char *name, rowmill_error *error)
{
    return rowmill_error_set(
        error, ROWMILL_PLAN_ERROR,
        "%s: it was not made from these files by this version of rowmill (make it again)", name);
}

rowmill_status partition_token_read(const rowmill_scan *scan, const char *name, const char *digits,
                                    byte_buffer *decoded, rowmill_text *bytes, rowmill_error *error)
{
    decoded->size = 0;
    if (!hex_decode(decoded, text_of(digits)))
        return error_out_of_memory(error);
    token_stamp expected = stamp_of(scan);
    token_stamp stamp;
    *bytes = buffer_text(decoded);
    if (!text_take(bytes, &stamp, sizeof stamp) || memcmp(&stamp, &expected, sizeof stamp) != 0)
        return partition_token_refuse(name, error);
    return ROWMILL_OK;
}
