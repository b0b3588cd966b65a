/* A column: one node of the builder's tree, with what it has seen and the values that it holds.
 *
 * A column has no length of its own. It has an entry for each row of its *scope*, which is the
 * table or the nearest list around it, and the open entry is at scope->length. So all columns are
 * equally long by construction, and a second put overwrites the first. */
#ifndef TABLE_COLUMN_COLUMN_H
#define TABLE_COLUMN_COLUMN_H

#include "plan/plan.h"
#include "table/column/buffers.h"
#include "value/parse_fast.h"

typedef enum {
    ROLE_MEMBER,    /* A second put replaces the first. */
    ROLE_ATTRIBUTE, /* The same; it is named "@name" beside an element of its name. */
    ROLE_ELEMENT,   /* A second put makes a list; text put into a struct goes to its ROLE_TEXT. */
    ROLE_TEXT,      /* "_text": the text of an element that is a struct. */
    ROLE_CARRIED,   /* From outside the row. */
    ROLE_RESOLVED   /* A member whose name is not renamed. */
} field_role;

/* How the source identifies a field within its parent. */
typedef struct {
    rowmill_text name;
    field_role role;
    rowmill_text space;  /* The namespace's URI, or empty. */
    rowmill_text prefix; /* Shown only where two namespaces clash; no part of the identity. */
} field_key;

typedef enum {
    FORM_PLAIN,
    FORM_STRUCT,
    FORM_LIST,
    FORM_SOURCE,  /* Holds source text: declared raw, or its values are of clashing kinds. */
    FORM_SKIPPED, /* Stores nothing. */
    FORM_ALIAS    /* A second field with the name of `target`, which stores for both. */
} column_form;

/* What a put does first. All that is unusual about a column is folded into this one byte. */
typedef enum {
    ROUTE_GENERAL = FAST_NONE,
    ROUTE_BOOL = FAST_BOOL,
    ROUTE_INT64 = FAST_INT64,
    ROUTE_FLOAT64 = FAST_FLOAT64,
    ROUTE_DATE = FAST_DATE,
    ROUTE_TIMESTAMP = FAST_TIMESTAMP,
    ROUTE_TEXT,
    ROUTE_STRUCT,
    ROUTE_LIST,
    ROUTE_ITEM,   /* Of a list, and stored by its direct route. */
    ROUTE_BUFFER, /* The row may yet be rejected. */
    ROUTE_SKIP
} put_route;

/* Beside the bits of text_kind, in column.kinds. */
enum { KIND_STRUCT = 32, KIND_LIST = 64, KIND_NULL = 128 };

typedef enum { NO_TEXT, ONLY_SPACES, SOME_TEXT } text_extent;

/* What a name shows of its key, where the bare name would clash. */
enum { SHOW_AT_SIGN = 1, SHOW_PREFIX = 2 };

typedef struct column column;

struct column {
    /* What a put touches comes first. */
    uint8_t route; /* put_route */
    uint8_t kinds; /* Of all that was put. */
    uint8_t form;  /* column_form */
    fast_bounds bounds;
    column *scope;
    uint64_t *written_word; /* Its word and bit in its parent's dirty mask. */
    uint64_t written_bit;
    column_buffers entries;
    uint8_t unfiltered_route; /* What `route` would be without the gate. */
    uint8_t direct_route; /* The route of the store itself, past list, alias and `null_values`. */

    /* Of a scope: its rows or items, and how many its columns have room for. */
    int64_t length;
    int64_t capacity;

    /* Of a struct: the dirty mask, whose spare bits are set, and the columns that its bits mean.
     * Of a list: `members` holds the item. */
    uint64_t *written;
    size_t written_words;
    uint64_t spare_bits;
    ARRAY_OF(column *) members;

    /* Every field of a struct, stored or not, in order of first appearance. */
    ARRAY_OF(column *) fields;
    column *parent;
    column *target;
    column *text_member;
    rowmill_slot slot;
    uint32_t depth;
    field_key key;
    resolution resolved;
    const declared_type *declared; /* The part of resolved.declared that is about this node. */

    column *namesake;          /* The next field of its parent with the same name in the source. */
    bool has_element_namesake; /* It, or one further along that chain, is an element. */

    evidence seen;
    spelling written_as;
    uint8_t text_seen; /* text_extent */
    uint8_t shown;     /* SHOW_ bits */
    bool is_inferred;  /* Its type follows `seen`. */
    bool repeats;      /* A list made of a repeated element, which puts reach through the item. */
    bool mixed;        /* An element whose text is all that it contains. */
    bool shared;       /* The target of an alias. */
    bool hidden;       /* Made by a row that was then aborted, or taken out. */
    bool goes_last;
    int64_t revealed_in_row; /* From 1: if that row is aborted, it is hidden again. */

    /* Of a shared column: which field wrote it in the open row, and what. */
    const column *writer;
    rowmill_text writer_text;

    /* The latest entry to have a fault in or under it, and the first such fault; 0 for none. */
    int64_t faulty_row;
    int64_t faulty_entry;
    int64_t first_fault;

    /* What the last batch needed for each byte of input, to size the next. */
    float entry_density;
    float char_density;
};

/* False if the field need not be decoded. Putting to it, or nesting in it, is harmless. */
HOT_INLINE bool column_is_wanted(const column *field)
{
    return field->route != ROUTE_SKIP;
}

/* The column that answers for the shape of `field`. */
HOT_INLINE const column *column_behind(const column *field)
{
    return field->form == FORM_ALIAS ? field->target : field;
}

/* Whether to put the source text of the whole value, as TEXT_SOURCE, instead of its parts. */
HOT_INLINE bool column_wants_source(const column *field)
{
    return column_behind(field)->form == FORM_SOURCE;
}

/* Whether to put all the text inside the element as its own, instead of its child elements. */
HOT_INLINE bool column_is_mixed(const column *field)
{
    return column_behind(field)->mixed;
}

HOT_INLINE bool column_is_item(const column *field)
{
    return field->parent->form == FORM_LIST;
}

HOT_INLINE bool column_has_values(const column *field)
{
    return (field->kinds & ~KIND_NULL) != 0;
}

HOT_INLINE bool column_is_dictionary(const column *field)
{
    return field->resolved.dictionary || (field->declared != NULL && field->declared->dictionary);
}

#endif
