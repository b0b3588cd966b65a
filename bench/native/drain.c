/* `drain FILE MEMORY` streams a file through the C library within a budget, and counts its rows. */
#include <inttypes.h>
#include <stdio.h>

#include "rowmill/rowmill.h"

static rowmill_status open_scan(const char *path, const char *memory, rowmill_scan **scan,
                                rowmill_error *error)
{
    rowmill_options *options = rowmill_options_new();
    rowmill_source *source = rowmill_source_new();
    rowmill_status status = options != NULL && source != NULL &&
                                    rowmill_options_set(options, "memory", memory) == ROWMILL_OK
                                ? rowmill_source_add_path(source, path, error)
                                : rowmill_error_set(error, ROWMILL_OUT_OF_MEMORY, "out of memory");
    if (status == ROWMILL_OK)
        status = rowmill_scan_new(source, options, scan, error);
    else
        rowmill_source_free(source);
    rowmill_options_free(options);
    return status;
}

static rowmill_status drain(rowmill_scan *scan, int64_t *rows, rowmill_error *error)
{
    struct ArrowArrayStream stream;
    rowmill_status status = rowmill_scan_stream(scan, &stream, error);
    if (status != ROWMILL_OK)
        return status;
    struct ArrowArray batch;
    while (stream.get_next(&stream, &batch) == 0 && batch.release != NULL) {
        *rows += batch.length;
        batch.release(&batch);
    }
    status = rowmill_stream_error(&stream, error);
    stream.release(&stream);
    return status;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        (void)fputs("usage: drain FILE MEMORY\n", stderr);
        return 2;
    }
    rowmill_scan *scan = NULL;
    rowmill_error error;
    int64_t rows = 0;
    if (open_scan(arguments[1], arguments[2], &scan, &error) != ROWMILL_OK ||
        drain(scan, &rows, &error) != ROWMILL_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    rowmill_scan_free(scan);
    printf("{\"rows\": %" PRId64 "}\n", rows);
    return 0;
}
