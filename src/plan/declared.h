/* The types that users declare. Options hold them as text, such as "list<struct<id:int64>>". */
#ifndef PLAN_DECLARED_H
#define PLAN_DECLARED_H

#include "base/buffer.h"
#include "base/name_table.h"
#include "value/type.h"

/* How deep a declared type may nest. */
enum { MAX_TYPE_DEPTH = 1024 };

typedef enum { DECLARED_PLAIN, DECLARED_RAW, DECLARED_STRUCT, DECLARED_LIST } declared_form;

/* A type from `types` or `schema`. A struct admits only its members. */
typedef struct declared_type {
    rowmill_text name; /* Its name, if it is a member of a struct. */
    declared_form form;
    value_type type;
    const char *time_zone; /* The zone that a timestamp is shown in; NULL for UTC or none. */
    bool large;            /* A string or list with 64-bit offsets. */
    bool dictionary;
    bool is_map;      /* A list whose items are the values of a map. Its keys are strings. */
    bool is_open;     /* A struct that admits any member, as the bare word "struct" does. */
    bool is_optional; /* A member of an XSD that is in the output only if the input has it. */
    const struct declared_type *members; /* The members of a struct, or the one item of a list. */
    size_t member_count;
} declared_type;

/* The innermost item of nested lists, or `type` itself if it is NULL or not a list. */
static inline const declared_type *declared_item(const declared_type *type)
{
    while (type != NULL && type->form == DECLARED_LIST)
        type = type->members;
    return type;
}

#define OPEN_STRUCT ((declared_type){.name = TEXT(""), .form = DECLARED_STRUCT, .is_open = true})

/* Whether `type`, which may be NULL, is an open struct or a list of those. */
static inline bool declared_is_open(const declared_type *type)
{
    return type != NULL && declared_item(type)->is_open;
}

/* Adds the members of the struct `owner` to `index`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool declared_index_members(name_table *index, const declared_type *owner);

/* Returns the indexed member of `owner`, or of its items, with this name. Both may be NULL. */
const declared_type *declared_find_member(const name_table *index, const declared_type *owner,
                                          rowmill_text name);

/* Parses a type as the `types` option spells it. All that `type` points to goes into `memory`. */
ROWMILL_MUST_CHECK rowmill_status declared_parse(rowmill_text text, arena *memory,
                                                 declared_type *type, rowmill_error *error);

/* An outline is a type as saved schemas and the command show it: a struct is the bare word
 * "struct", and its members are listed elsewhere. It is parsed as a struct without members. An
 * outline describes what a column holds, so it cannot be `raw`. */
ROWMILL_MUST_CHECK rowmill_status declared_parse_outline(rowmill_text text, arena *memory,
                                                         declared_type *type, rowmill_error *error);

/* Appends the outline of `type`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool declared_print_outline(const declared_type *type, byte_buffer *out);

#endif
