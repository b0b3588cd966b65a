/* Reads and checks the options of delimited and fixed-width text. */
#ifndef FORMATS_CSV_SETTINGS_H
#define FORMATS_CSV_SETTINGS_H

#include "base/buffer.h"
#include "formats/csv/grammar/record.h"

/* The value of a count whose option is unset. */
enum { CSV_UNSET = -1 };

typedef struct {
    /* Its texts are borrowed from the options. If it is CSV_FIXED and has no columns, they must be
     * found from the alignment. */
    csv_dialect dialect;
    bool has_header;
    bool pads_rows;
    bool skips_blank_rows;
    bool allows_misfits;       /* An option says what to do with a row of the wrong width. */
    int64_t skip_rows;         /* Or CSV_UNSET */
    int64_t skip_after_header; /* Or CSV_UNSET */
    int64_t skip_footer;       /* Or CSV_UNSET */
    size_t name_count;         /* How many names the `names` option gives. */

    /* What the options leave open. */
    bool detects_delimiter;
    bool detects_quote;
    bool detects_escape;
    bool detects_comments;
    bool detects_header;
} csv_settings;

/* `is_fixed` says that the format is "fixed". The widths are allocated from `memory`. */
ROWMILL_MUST_CHECK rowmill_status csv_read_settings(const rowmill_options *options, bool is_fixed,
                                                    arena *memory, csv_settings *settings,
                                                    rowmill_error *error);

/* Whether `delimiter` is valid, and holds neither the dialect's quote nor its escape character. */
bool csv_allows_delimiter(const csv_dialect *dialect, rowmill_text delimiter);

#endif
