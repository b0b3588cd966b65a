/* The fast path for CSV, which is compiled once for each instruction set. */
#ifndef FORMATS_CSV_FAST_PATH_KERNEL_H
#define FORMATS_CSV_FAST_PATH_KERNEL_H

#include "formats/csv/parser.h"

/* Parses the records from parser->at on, and moves past them or sets `has_stopped`. It takes at
 * least one record, and usually CSV_INDEX_MAX_ROWS. */
KERNEL_DECLARE(rowmill_status, csv_parse_fast_path, (csv_parser * parser));

#endif
