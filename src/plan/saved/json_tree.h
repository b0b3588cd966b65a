/* A small JSON document, such as a saved schema, as a tree. The JSON adapter does not use this. */
#ifndef PLAN_SAVED_JSON_TREE_H
#define PLAN_SAVED_JSON_TREE_H

#include "base/buffer.h"

typedef enum { NODE_LITERAL, NODE_NUMBER, NODE_STRING, NODE_ARRAY, NODE_OBJECT } json_node_kind;

typedef struct json_node {
    json_node_kind kind;
    int64_t line;            /* Where it starts, from 1. */
    rowmill_text source;     /* As it is written. */
    rowmill_text string;     /* Of a string: decoded and terminated. */
    rowmill_text key;        /* Of a member of an object: decoded and terminated. */
    struct json_node *first; /* The first item or member, or NULL. */
    struct json_node *next;  /* The next item or member of its parent, or NULL. */
} json_node;

/* The tree lives in `memory` and points into `text`. Invalid JSON, or JSON that nests deeper than
 * `max_depth`, is a plan error with its line. */
ROWMILL_MUST_CHECK rowmill_status json_tree_parse(rowmill_text text, int max_depth, arena *memory,
                                                  json_node **root, rowmill_error *error);

/* The last member called `key`, or NULL if there is none or `node` is not an object. */
const json_node *json_tree_member(const json_node *node, const char *key);

#endif
