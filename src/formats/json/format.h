/* What the head of a JSON file tells about all of it. */
#ifndef FORMATS_JSON_FORMAT_H
#define FORMATS_JSON_FORMAT_H

#include "adapter/context.h"
#include "adapter/row_detection/count_paths.h"

enum { JSON_ROW_PREFIX_CAPACITY = 64 };

/* How the top-level values are laid out. */
typedef enum {
    JSON_SINGLE_VALUE, /* The head shows one value. If it is an array, its items are the roots. */
    JSON_CONCATENATED, /* Values follow each other, and an array among them counts as one value. */
    JSON_LINES         /* The same, with one value on each line. */
} json_layout;

typedef struct {
    row_detector *detector;
    const row_path *rows;
    context_paths *context; /* Or NULL. */
    size_t max_depth;
    json_layout layout;
    bool expects_one_root; /* The rows were chosen on that assumption. */

    /* The bytes that the first rows all start with, and whether nothing inside them does. */
    char row_prefix[JSON_ROW_PREFIX_CAPACITY];
    size_t row_prefix_size;
    bool row_prefix_is_distinct;
} json_format;

#endif
