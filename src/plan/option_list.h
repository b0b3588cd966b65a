/* The names and kinds of all built-in options. The library checks names against this list, and the
 * Python package and the command take each option's kind from it. */
#ifndef PLAN_OPTION_LIST_H
#define PLAN_OPTION_LIST_H

#include "rowmill/common.h"

typedef enum {
    OPTION_TEXT,
    OPTION_CHARACTER,
    OPTION_PATH,
    OPTION_NUMBER,
    OPTION_SIZE,         /* A count of bytes, which may have a unit. */
    OPTION_FLAG,         /* "true" or "false". */
    OPTION_LIST,         /* Any number of texts. */
    OPTION_LIST_OR_AUTO, /* A list, or the single value "auto". */
    OPTION_LISTS,        /* A list for all columns, and comma-separated lists by column. */
    OPTION_MAPPING,      /* Texts by key. */
    OPTION_PATTERNS      /* One text for all columns, or a mapping by column. */
} option_kind;

/* Who takes an option. The values are bits, so that they can be combined. */
typedef enum {
    SCOPE_TABLE = 1,     /* Builders and scans. */
    SCOPE_SCAN = 2,      /* Scans of any format. */
    SCOPE_PARTITION = 4, /* Scans too, but programs set these and people do not. */
    SCOPE_FORMAT = 8,    /* Scans whose adapter names it among its `options`. */
    SCOPE_OUTPUT = 16    /* Writes. */
} option_scope;

typedef struct {
    const char *name;
    option_kind kind;
    option_scope scope;
} option_spec;

/* NULL past the last. */
const option_spec *option_list_at(size_t index);

/* Whether `name` is an option of one of the `scopes`, or among `extra_names`, which may be NULL and
 * otherwise ends in NULL. */
bool option_list_has(unsigned scopes, const char *const *extra_names, const char *name);

/* A plan error, with the nearest name, for the first option that option_list_has refuses. */
ROWMILL_MUST_CHECK rowmill_status option_list_check_names(const rowmill_options *options,
                                                          unsigned scopes,
                                                          const char *const *extra_names,
                                                          rowmill_error *error);

#endif
