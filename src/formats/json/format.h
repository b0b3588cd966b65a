/* What the head of a JSON file tells about all of it. */
#ifndef FORMATS_JSON_FORMAT_H
#define FORMATS_JSON_FORMAT_H

#include "adapter/context.h"
#include "adapter/row_detection/count_paths.h"

enum { JSON_LEAD_CAPACITY = 64 };

typedef struct {
    row_detector *counts;
    const row_path *rows;
    context_paths *context; /* Or NULL. */
    size_t max_depth;
    bool is_sequence;      /* Of top-level values, so an array among them is one value. */
    bool has_lines;        /* A sequence with a value on each line. */
    bool expects_one_root; /* The rows were chosen on that assumption. */

    /* The bytes that the first rows all start with, and whether nothing inside them does. */
    char lead[JSON_LEAD_CAPACITY];
    size_t lead_size;
    bool lead_is_distinct;
} json_format;

/* Fills a zeroed format. */
ROWMILL_MUST_CHECK rowmill_status json_survey(rowmill_opening *opening, json_format *format,
                                              rowmill_error *error);

/* The adapter's `split`. */
size_t json_split(const void *format, rowmill_text bytes, rowmill_text state);

/* Whether the item or member at `at` follows a comma or an opening bracket. */
bool json_follows_separator(rowmill_text bytes, const char *at);

#endif
