#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

/* Returns the size of the first character of `text` if it is safe to print in a terminal, and 0
 * otherwise. */
static size_t printable_size(rowmill_text text)
{
    unsigned char lead = (unsigned char)text.data[0];
    if (lead < 0x80)
        return lead >= ' ' && lead != 0x7F;
    size_t size = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (size > text.size || text_find_invalid_utf8((rowmill_text){text.data, size}) < size)
        return 0;
    bool is_control = lead == 0xC2 && (unsigned char)text.data[1] < 0xA0;
    return is_control ? 0 : size;
}

static void copy_escaped(char *out, size_t capacity, rowmill_text text)
{
    size_t used = 0;
    for (size_t at = 0; at < text.size && used + 5 <= capacity;) {
        size_t size = printable_size((rowmill_text){text.data + at, text.size - at});
        if (size == 0) {
            used += (size_t)snprintf(out + used, 5, "\\x%02X", (unsigned char)text.data[at++]);
            continue;
        }
        memcpy(out + used, text.data + at, size);
        used += size;
        at += size;
    }
    out[used] = '\0';
}

ROWMILL_PRINTF(2, 0)
static void write_message(rowmill_error *error, const char *pattern, va_list arguments)
{
    char raw[sizeof error->message];
    if (vsnprintf(raw, sizeof raw, pattern, arguments) < 0)
        raw[0] = '\0';
    copy_escaped(error->message, sizeof error->message, text_of(raw));
}

ROWMILL_PRINTF(2, 3) static void rewrite_message(rowmill_error *error, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    write_message(error, pattern, arguments);
    va_end(arguments);
}

rowmill_status error_set_list(rowmill_error *error, rowmill_status status, const char *pattern,
                              va_list arguments)
{
    if (error == NULL)
        return status;
    /* The message is written first, since its arguments may point into the old error. */
    write_message(error, pattern, arguments);
    error->status = status;
    error->system_code = 0;
    error->line = 0;
    error->offset = -1;
    error->path[0] = '\0';
    error->column[0] = '\0';
    memset(error->reserved, 0, sizeof error->reserved);
    return status;
}

rowmill_status rowmill_error_set(rowmill_error *error, rowmill_status status, const char *pattern,
                                 ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    error_set_list(error, status, pattern, arguments);
    va_end(arguments);
    return status;
}

rowmill_status error_from_system(rowmill_error *error, int code, const char *action,
                                 const char *path)
{
    char reason[256];
    rowmill_error_set(error, ROWMILL_IO_ERROR, "cannot %s: %s", action,
                      strerror_r(code, reason, sizeof reason));
    error_name_file(error, path, 0);
    if (error != NULL)
        error->system_code = code;
    return ROWMILL_IO_ERROR;
}

void error_name_column(rowmill_error *error, rowmill_text column)
{
    if (error == NULL)
        return;
    copy_escaped(error->column, sizeof error->column, column);
    rewrite_message(error, "column \"%s\": %s", error->column, error->message);
}

void error_name_offset(rowmill_error *error)
{
    if (error != NULL && error->offset >= 0)
        rewrite_message(error, "byte %" PRId64 ": %s", error->offset, error->message);
}

void error_name_file(rowmill_error *error, const char *path, int64_t line)
{
    if (error == NULL || error->path[0] != '\0')
        return;
    (void)snprintf(error->path, sizeof error->path, "%s", path);
    error->line = line;
    if (line > 0)
        rewrite_message(error, "%s:%" PRId64 ": %s", error->path, line, error->message);
    else
        rewrite_message(error, "%s: %s", error->path, error->message);
}

const char *rowmill_version(void)
{
    return ROWMILL_VERSION;
}
