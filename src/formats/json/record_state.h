/* The state that the slow path (record.c) and the fast path (fast_path_kernel.c) share while they
 * parse rows. It is part of one parser, so only one thread uses it at a time. */
#ifndef FORMATS_JSON_RECORD_STATE_H
#define FORMATS_JSON_RECORD_STATE_H

#include "adapter/predict.h"
#include "formats/json/shape.h"
#include "formats/json/token.h"

typedef struct json_node json_node;

/* One path within a row, such as user.tags[]. The chain of parents serves as the parser's stack, so
 * a node is all that the slow path needs to resume at any value. */
struct json_node {
    json_node *parent;    /* NULL for the row's own value. */
    json_node *item;      /* The node of its items, once it has held an array. */
    json_node *entry;     /* The node of its values, once it has held a map. */
    json_node *lone;      /* The node of an object that stands in the place of its array. */
    json_node *next_cell; /* The node of the next column, if this is a cell. */
    column *field;        /* It is NULL for a member that is pivoted. */
    rowmill_text pivoted_name;
    gap_state *after; /* Caches the predictor's state after this value, for these `surroundings`. */
    size_t surroundings;
    size_t depth;         /* How many containers enclose it within the row. */
    uint32_t shape_epoch; /* The builder's epoch when `field` was looked up. */
    uint32_t cell_number; /* From 1, if this is an item of a row with ORIENT_VALUES. */
    bool is_item;
};

/* The values of an edge's value_class, which says what follows the gap. Unless that is a scalar,
 * the edge ends with EFFECT_OWN, and the slow path takes over at the node of the next state. */
typedef enum { BEFORE_SCALAR, BEFORE_ANY_VALUE, AFTER_ROW } json_gap_class;

/* The key of a gap_state. */
typedef struct {
    json_node *node;
    size_t surroundings;
} json_state_key;

/* To initialize a record parser, zero it and set the members up to `has_tables`. */
typedef struct {
    rowmill_sink *sink;
    json_scanner *scanner;
    const json_shape *shape;
    bool has_lines;
    bool has_tables;
    gap_predictor predictor;

    /* The caller sets these for each row. `outer_depth` counts the containers around the row.
     * `surroundings` encodes that depth and whether gaps may span rows. It is part of every state's
     * key, because the same bytes can mean different things in other surroundings. */
    size_t outer_depth;
    size_t surroundings;
    column *record; /* With related tables, the column of a record that is not a row, or NULL. */
    bool gaps_span_rows;
    const char *checked_row; /* The start of the latest row that json_check_record has seen. */

    json_node object;        /* The root node of a row that is an object, or has cells. */
    json_node value;         /* The root node of any other row, which goes to the column "value". */
    json_node opening;       /* It stands for the place before a row, if gaps do not span rows. */
    json_node untracked;     /* A reusable node for unwanted members that are not remembered. */
    name_table member_names; /* Maps a parent node and a key to an index in `members`. */
    ARRAY_OF(json_node *) members;
    arena memory; /* Owns the nodes and their keys. */
} json_record_parser;

/* The position that the slow path and the fast path pass to each other. */
typedef struct {
    const char *at;
    json_node *node;
    rowmill_status status;
} json_cursor;

typedef enum {
    STEP_VALUE,       /* A value of `node` starts at `at`. */
    STEP_AFTER_VALUE, /* A value of `node` has ended at `at`. */
    STEP_ROW_ENDED,   /* The row has been committed, and ends at `at`. */
    STEP_STOP,        /* No row is open, and parsing stops before the row at `at`. */
    STEP_RETRY_ROW,   /* The open row must be aborted and parsed again. */
    STEP_FAULT,       /* The scanner holds a fault, and the row is still open. */
    STEP_FAILED,      /* Ending the row failed with `status`. */
} json_step;

#endif
