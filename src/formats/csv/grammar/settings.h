/* Reads and checks the CSV options. */
#ifndef FORMATS_CSV_SETTINGS_H
#define FORMATS_CSV_SETTINGS_H

#include "formats/csv/grammar/record.h"

typedef struct {
    /* The delimiter is 0 if it must be detected. The comment prefix is borrowed from the
     * options. */
    csv_dialect dialect;
    bool has_header;
    bool pads_rows;
    bool skips_blank_rows;
    int64_t skip_rows; /* -1 if the option is unset, so that titles must be detected. */
    int64_t skip_footer;
    size_t name_count; /* How many names the `names` option gives. */
} csv_settings;

ROWMILL_MUST_CHECK rowmill_status csv_read_settings(const rowmill_options *options,
                                                    csv_settings *settings, rowmill_error *error);

/* Whether `byte` is a valid delimiter that differs from the dialect's quote and escape
 * characters. */
bool csv_allows_delimiter(const csv_dialect *dialect, char byte);

#endif
