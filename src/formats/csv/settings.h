/* The CSV options, read and checked. */
#ifndef FORMATS_CSV_SETTINGS_H
#define FORMATS_CSV_SETTINGS_H

#include "formats/csv/record.h"

typedef struct {
    csv_dialect dialect; /* Its delimiter is 0 if it must be detected; it borrows its prefix. */
    bool has_header;
    bool pads_rows;
    int64_t skip_rows; /* -1 if titles must be detected. */
    int64_t skip_footer;
    size_t name_count;
} csv_settings;

ROWMILL_MUST_CHECK rowmill_status csv_read_settings(const rowmill_options *options,
                                                    csv_settings *settings, rowmill_error *error);

/* Whether `byte` could be the delimiter beside the dialect's other characters. */
bool csv_allows_delimiter(const csv_dialect *dialect, char byte);

#endif
