/* What json_detect finds out about a file from its head. It does not change afterwards, so all
 * workers read it without a lock. */
#ifndef FORMATS_JSON_FORMAT_H
#define FORMATS_JSON_FORMAT_H

#include "adapter/context.h"
#include "adapter/row_detection/row_detector.h"
#include "adapter/row_detection/row_tables.h"
#include "formats/json/shape.h"

enum { JSON_ROW_PREFIX_CAPACITY = 64 };

/* How the top-level values are laid out. */
typedef enum {
    JSON_SINGLE_VALUE, /* The head shows one value. If it is an array, its items are the roots. */
    JSON_CONCATENATED, /* Values follow each other, and an array among them counts as one value. */
    JSON_LINES         /* The same, with one value on each line. */
} json_layout;

typedef struct {
    row_detector *detector;
    const row_path *rows;   /* Owned by the detector. */
    context_paths *context; /* NULL without the `context` option. */
    row_tables tables;
    size_t max_depth;
    bool accepts_half_pairs; /* on_error replaces a string with a lone surrogate by null. */
    json_layout layout;
    json_shape shape;
    int64_t header_offset; /* The offset of the row that `has_header` takes as names, or -1. */

    /* The file is one split table, whose `data` is read as rows with ORIENT_VALUES. If the head
     * shows its labels, they only number the rows. */
    bool streams_split;
    bool has_numbered_index;

    /* The rows were detected inside what seemed to be the only top-level value. */
    bool expects_one_root;

    /* The bytes that all the sampled rows start with, such as {"id". They are distinct if no nested
     * item or member of those rows starts with them too, and json_split can then search for
     * them. */
    char row_prefix[JSON_ROW_PREFIX_CAPACITY];
    size_t row_prefix_size;
    bool row_prefix_is_distinct;
} json_format;

#endif
