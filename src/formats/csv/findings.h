/* Tells the user what detection has found. A guess that could lose or misread data gives a warning,
 * which names the option that overrides it, and `inspect` is told of every detected option. */
#ifndef FORMATS_CSV_FINDINGS_H
#define FORMATS_CSV_FINDINGS_H

#include "formats/csv/detection/detect.h"
#include "rowmill/adapter.h"

/* `skipped` is the lines that skip_rows names, below which detection started. */
void csv_report_findings(rowmill_opening *opening, const csv_settings *settings,
                         const csv_detection *found, rowmill_text skipped);

#endif
