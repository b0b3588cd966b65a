/* The state that the slow path (record.c) and the fast path (fast_path_kernel.c) share while they
 * parse rows. It is part of one parser, so only one thread uses it at a time. */
#ifndef FORMATS_JSON_RECORD_STATE_H
#define FORMATS_JSON_RECORD_STATE_H

#include "adapter/predict.h"
#include "formats/json/token.h"

typedef struct json_node json_node;

/* A path within a row. Its chain of parents is the parser's whole stack. */
struct json_node {
    json_node *parent; /* NULL for the row's own value. */
    json_node *item;
    column *field;
    gap_state *after; /* The state that follows its value, in `setting`. */
    size_t surroundings;
    size_t depth;         /* Of the containers around it, within the row. */
    uint32_t shape_epoch; /* When `field` was looked up. */
    bool is_item;
};

/* The key of a gap_state. */
typedef struct {
    json_node *node;
    size_t surroundings;
} json_state_key;

/* Zero it, then set the first three members. */
typedef struct {
    rowmill_sink *sink;
    json_scanner *scanner;
    bool has_lines;
    predictor gaps;

    /* Set for each row. Rows with one setting have as many containers around them, and the same
     * bytes between two of them mean the same. */
    size_t outer_depth;
    size_t surroundings;
    const char *checked_row; /* Its start, once json_check_record has seen it. */

    json_node object;    /* A row that is an object. */
    json_node value;     /* Any other row. */
    json_node untracked; /* An unwanted member that is not worth remembering. */
    name_table member_names;
    ARRAY_OF(json_node *) members;
    arena memory;
} json_record_parser;

/* Where the general parser or the predicted path stands. */
typedef struct {
    const char *at;
    json_node *node;
    rowmill_status status;
} json_cursor;

typedef enum {
    STEP_VALUE,       /* A value of `node` starts at `at`. */
    STEP_AFTER_VALUE, /* One has ended there. */
    STEP_ROW_ENDED,
    STEP_STOP,      /* No row is open, and parsing stops before the one at `at`. */
    STEP_RETRY_ROW, /* The open row must be aborted and parsed again. */
    STEP_FAULT,     /* The scanner has it. The row is open. */
    STEP_FAILED,    /* With `status`. */
} json_step;

#endif
