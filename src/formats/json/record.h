/* Parses rows: a general parser, and the predicted path (predicted_kernel.c) that it teaches. */
#ifndef FORMATS_JSON_RECORD_H
#define FORMATS_JSON_RECORD_H

#include "adapter/predict.h"
#include "formats/json/token.h"

typedef struct json_node json_node;

/* A path within a row. Its chain of parents is the parser's whole stack. */
struct json_node {
    json_node *parent; /* NULL for the row's own value. */
    json_node *item;
    column *field;
    gap_state *after; /* The state that follows its value, in `setting`. */
    size_t setting;
    size_t depth;         /* Of the containers around it, within the row. */
    uint32_t shape_epoch; /* When `field` was looked up. */
    bool is_item;
};

/* The key of a gap_state. */
typedef struct {
    json_node *node;
    size_t setting;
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
    size_t setting;
    const char *checked_row; /* Its start, once json_check_record has seen it. */

    json_node object; /* A row that is an object. */
    json_node value;  /* Any other row. */
    json_node stray;  /* An unwanted member that is not worth remembering. */
    name_table member_names;
    ARRAY_OF(json_node *) members;
    arena memory;
} json_records;

void json_records_free(json_records *records);

/* Whether the value at `start` is a well-formed record. If not, the scanner has the fault. */
bool json_check_record(json_records *records, const char *start);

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
    STEP_STOP,   /* No row is open, and parsing stops before the one at `at`. */
    STEP_AGAIN,  /* The open row must be aborted and parsed again. */
    STEP_FAULT,  /* The scanner has it. The row is open. */
    STEP_FAILED, /* With `status`. */
} json_step;

/* Parses the open row from its value at cursor->at, and as many more rows as are predicted. Never
 * returns one of the first two steps. */
json_step json_parse_rows(json_records *records, json_cursor *cursor);

/* Goes on from the end of a value for as long as the gaps are known and the values are usual. */
KERNEL_DECLARE(json_step, json_follow_gaps,
               (json_records * records, gap_state *state, json_cursor *cursor));

#endif
