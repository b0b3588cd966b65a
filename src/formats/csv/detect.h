/* Finding a file's delimiter and its header. */
#ifndef FORMATS_CSV_DETECT_H
#define FORMATS_CSV_DETECT_H

#include "formats/csv/settings.h"
#include "formats/csv/titles.h"

/* Of two that fit equally, the earlier wins, being the rarer inside values. */
#define CSV_DELIMITERS "\t;|,"

typedef struct {
    csv_sample sample; /* Under the dialect that was chosen. */
    csv_titles titles;
    size_t header;        /* The sample's row that is the header or, without one, the first row. */
    char other_delimiter; /* Another delimiter that the sample leaves possible, or 0. */
} csv_layout;

/* `text` starts after any lines that are skipped. The extension only breaks ties. */
void csv_detect_layout(csv_layout *layout, const csv_settings *settings, rowmill_text text,
                       bool ends_file, const char *extension);

#endif
