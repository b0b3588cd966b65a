/* The types that users declare. Options hold them as text, such as "list<struct<id:int64>>". */
#ifndef PLAN_DECLARED_H
#define PLAN_DECLARED_H

#include "base/buffer.h"
#include "value/type.h"

/* How deep a declared type may nest. */
enum { MAX_TYPE_DEPTH = 1024 };

typedef enum { DECLARED_PLAIN, DECLARED_RAW, DECLARED_STRUCT, DECLARED_LIST } declared_form;

/* A type from `types` or `schema`. A struct admits only its members. */
typedef struct declared_type {
    rowmill_text name; /* As a member of a struct. */
    declared_form form;
    value_type type;
    const char *time_zone; /* To export a UTC timestamp with, if not "UTC"; else NULL. */
    bool large;            /* A string or list with 64-bit offsets. */
    bool dictionary;
    const struct declared_type *members; /* Of a struct; or the one item of a list. */
    size_t member_count;
} declared_type;

/* What is left of `type`, which may be NULL, inside all its lists. */
static inline const declared_type *declared_item(const declared_type *type)
{
    while (type != NULL && type->form == DECLARED_LIST)
        type = type->members;
    return type;
}

/* All that `type` points to goes into `memory`. */
ROWMILL_MUST_CHECK rowmill_status declared_parse(rowmill_text text, arena *memory,
                                                 declared_type *type, rowmill_error *error);

#endif
