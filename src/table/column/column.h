/* A column is one node of the builder's tree. It holds values, and records what kinds of value it
 * has seen, from which its type is inferred.
 *
 * A column has no length of its own. It has one entry for each row of its *scope*, which is the
 * table or the nearest list around it. The *open entry*, which a put writes, is at index
 * scope->length. So the columns of a scope cannot differ in length, and a second put simply
 * overwrites the first. A member that is seldom written can have a scope of its own: see sparse.h.
 *
 *   row             a scope, whose length counts rows
 *   +- id           one entry for each row
 *   +- address      a struct: one entry for each row
 *   |  +- city      one entry for each row
 *   +- tags         a list: one entry for each row; also a scope, whose length counts items
 *      +- (item)    one entry for each item
 *
 * A map is a list whose item is the value. It has a second member, for the keys: see map_keys.h.
 *
 * Each struct, and the row, has a *written mask* with one bit for each member. A put sets the
 * member's bit. When the struct closes, the members whose bits are clear get a null. */
#ifndef TABLE_COLUMN_COLUMN_H
#define TABLE_COLUMN_COLUMN_H

#include "base/name_table.h"
#include "plan/filter/shown_column.h"
#include "plan/plan.h"
#include "table/column/buffers.h"
#include "table/column/first_misfit.h"
#include "value/parse_other.h"
#include "value/value_bounds.h"

/* What a field is in the source. That decides what a second put in the same row means. */
typedef enum {
    ROLE_MEMBER,    /* An ordinary field. A second put replaces the first. */
    ROLE_ATTRIBUTE, /* Like a member, but it is named "@name" if an element has the same name. */
    ROLE_ELEMENT,   /* An XML element. A second put turns the column into a list. */
    ROLE_TEXT,      /* The field "_text", which holds the text of an element that is a struct. */
    ROLE_CARRIED,   /* A value from outside the row, such as a group header. */
    ROLE_RESOLVED   /* A member that is given by its output name, so `rename` does not apply. */
} field_role;

/* A key is what the source uses to identify a field within its parent. */
typedef struct {
    rowmill_text name;
    field_role role;
    rowmill_text space; /* The namespace's URI. It is empty if there is none. */
    /* It is not part of the identity. It appears in the name only if two namespaces conflict. */
    rowmill_text prefix;
} field_key;

typedef enum {
    FORM_PLAIN,
    FORM_STRUCT,
    FORM_LIST,
    /* It holds source text, because it is declared raw or its values are of conflicting kinds. */
    FORM_SOURCE,
    FORM_SKIPPED, /* It stores nothing. */
    FORM_ALIAS    /* It has the same output name as `target`, which stores the values of both. */
} column_form;

/* Which code handles a put. The typed routes are fast paths, and ROUTE_GENERAL handles everything
 * else. See put_route.h. */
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
    ROUTE_ITEM,    /* The column is the item of a list. `direct_route` stores its values. */
    ROUTE_OTHER,   /* `other` parses its values, as for a narrow type or a date format. */
    ROUTE_CHECKED, /* Text that is none of the `null_values` takes `unlisted_route`. */
    ROUTE_BUFFER,  /* The row may still be rejected, so the put goes to the row filter. */
    ROUTE_SKIP
} put_route;

static inline shown_shape shape_shown(column_form form, bool is_mixed)
{
    if (form == FORM_STRUCT)
        return is_mixed ? SHOWN_MIXED : SHOWN_STRUCT;
    return form == FORM_SOURCE ? SHOWN_SOURCE : SHOWN_PLAIN;
}

/* column.kinds holds these bits as well as those of text_kind. */
enum { KIND_STRUCT = 32, KIND_LIST = 64, KIND_NULL = 128 };

/* The most text that a column has seen. Whitespace alone does not give an element a text field in
 * the output. */
typedef enum { NO_TEXT, ONLY_SPACES, SOME_TEXT } text_extent;

/* The qualifiers that can be added to a name when two fields would otherwise share it: "@id" for an
 * attribute, and "dc:title" for a namespace. */
enum { QUALIFIER_AT_SIGN = 1, QUALIFIER_PREFIX = 2 };

/* A spelling that files borrow, because their own values leave a column ambiguous. */
typedef struct {
    uint32_t ruled_out; /* The spelling that the lender rules out, or 0 if there is no loan. */
    uint32_t borrower;  /* The first file that borrows it, as an index in the source. */
    uint32_t lender;    /* The first file that settles it. */
} spelling_loan;

/* The text of a column's fractions, for trailing_zeros.h. */
typedef struct {
    byte_buffer texts; /* Each ends in a zero byte. */
    size_t places;     /* How many decimal places the latest has. */
    int64_t count;     /* How many floats the column has had. */
    bool has_enough;   /* The fast path may take its floats again. */
    bool has_mixed_places;
    bool has_padding; /* One of them ends in a zero that it could do without. */
} kept_fractions;

typedef struct column column;

struct column {
    /* The members that a put touches come first, to keep them together in the cache. */
    uint8_t route; /* A put_route. */
    uint8_t kinds; /* The text_kind and KIND_ bits of everything that has been put. */
    uint8_t form;  /* A column_form. */
    fast_bounds bounds;

    /* Whether storing a typed value or a null is all that a put of it has to do, provided that it
     * adds nothing to `kinds` and `seen`. */
    bool stores_directly;
    column *scope;
    uint64_t *written_word; /* These two locate the column's bit in its parent's written mask. */
    uint64_t written_bit;
    column_buffers entries;
    uint8_t unfiltered_route; /* What `route` would be without the row filter. */
    uint8_t direct_route;     /* What it would be without lists, aliases and `null_values` too. */
    uint8_t unlisted_route;   /* What it would be without the row filter and `null_values`. */
    uint8_t inline_route;     /* What it is unless `is_held_back` is set. */
    bool needs_filter;        /* The row filter, if there is one, must see each of its puts. */
    bool is_held_back;        /* Its puts go through the row filter at present. */
    bool takes_others;        /* What the route declines may be tried by table/row/put_other.h. */
    bool checks_nulls; /* Its `direct_route` could take one of the `null_values` for a value. */

    value_bounds takes; /* Describes some values for which `stores_directly` holds. */

    /* A scope counts its rows or items here, and how many its columns have room for. */
    int64_t length;
    int64_t capacity;

    /* A struct keeps its written mask here. Bit n belongs to members.items[n]. The unused bits of
     * the last word are always set, so a full word means that nothing is missing. A list has no
     * mask, and its first member is its item. */
    uint64_t *written;
    size_t written_words;
    uint64_t spare_bits;
    ARRAY_OF(column *) members;
    uint64_t *sparse; /* A second mask of the same size, with the bits of the sparse members. */
    int32_t sparse_count;
    bool has_plain_mask; /* The mask has one word, and no member is sparse. */

    bool is_sparse; /* Its `scope` is its `own_scope`, which it keeps for later if it is not. */
    bool is_sparse_scope;
    column *own_scope;
    int64_t absences; /* How many nulls it has got in this batch because it was not written. */

    /* Every field of a struct, stored or not, in order of first appearance. */
    ARRAY_OF(column *) fields;
    column *parent;
    column *target;      /* The column that stores the values of an alias. */
    column *text_member; /* The ROLE_TEXT field of an element, once it has one. */
    rowmill_slot slot;
    uint32_t depth;
    field_key key;
    resolution resolved;           /* What the plan says about the field. */
    const declared_type *declared; /* The part of resolved.declared that describes this node. */
    const declared_type *model;    /* The same for resolved.model. */

    /* Namesakes are fields of one parent that have the same bare name in the source, and differ in
     * role or namespace. They form a chain from the latest to the earliest. */
    column *namesake;
    bool has_element_namesake; /* This field, or an earlier one in the chain, is an element. */

    evidence seen;       /* What its values have shown about their type. */
    spelling written_as; /* How its numbers and dates are spelled. */
    uint8_t text_seen;   /* A text_extent. */
    uint8_t qualifiers;  /* The qualifiers in its name. */
    bool is_inferred;    /* Its type follows `seen`. */
    bool repeats;        /* It is the list around a repeated element. Puts go to the item. */
    bool adds_list;      /* The options ask for a list of what `declared` or `model` describes. */
    bool is_map;         /* It is a list whose items have keys. */
    bool mixed;          /* It is an element with mixed content, and stores all that as text. */
    bool shared;         /* It is the target of an alias. */
    bool hidden;         /* It is not in the output: only aborted rows had it, or it was taken. */
    bool is_open;        /* Its last entry goes on in the next batch: see adapter/skeleton.h. */
    bool goes_last;      /* It comes after the other columns in the output. */

    bool has_several_pivots; /* Pivoted elements of different names have had its key. */

    /* In a scan of several files, each settles the column's spelling for itself: see settle.h. */
    bool is_settled; /* The current file has done so. */
    uint8_t ruled_out_by_file;
    spelling_loan loan; /* Some value has been read in a borrowed spelling. */

    kept_fractions fractions;

    /* If the head's first misfit dropped the values before it, the other two sum those up. */
    misfit first_misfit;
    evidence seen_before_misfit;
    int64_t fits_before_misfit;

    other_parser other;
    /* How many values `clean` has changed, and which rows of the current run, by clean_change. */
    int64_t cleaned[CLEAN_CHANGES];
    uint64_t cleaned_in_run[CLEAN_CHANGES];

    /* Maps each key of a map's open entry to how often it has occurred. */
    name_table open_keys;

    /* If values of other kinds join its strings, the warning names the first that differs. */
    bool began_with_string;
    bool has_warned_of_quotes;

    /* While a second put replaces the first, these hold the row, counted from 1, and the first
     * value's fingerprint. The row is 0 otherwise. */
    int64_t replaced_in_row;
    uint64_t replaced_value;

    /* The row, counted from 1, that made it visible. Aborting that row hides it again. */
    int64_t revealed_in_row;

    /* A shared column records which field wrote it in the open row, and with what text. */
    const column *writer;
    rowmill_text writer_text;

    /* The latest entry that had a fault in this column or inside it, and the number of that entry's
     * first fault, or 0 if there is none. They let a second put withdraw the first one's faults. */
    int64_t faulty_row;
    int64_t faulty_entry;
    int64_t first_fault;

    /* The entries and bytes of text that the last batch needed for each byte of input. They set the
     * first size of the next batch's buffers, and its layout. */
    float entry_density;
    float char_density;
    float written_density;
};

/* Whether anything reads the field. If not, an adapter need not decode it, though putting to it or
 * nesting in it is harmless. */
HOT_INLINE bool column_is_wanted(const column *field)
{
    return field->route != ROUTE_SKIP;
}

/* Returns the column that stores the field's values: the target of an alias, or else the field
 * itself. */
HOT_INLINE const column *column_follow_alias(const column *field)
{
    return field->form == FORM_ALIAS ? field->target : field;
}

/* Whether an adapter must put the source text of the whole value, as TEXT_SOURCE, instead of its
 * parts. */
HOT_INLINE bool column_wants_source(const column *field)
{
    return column_follow_alias(field)->form == FORM_SOURCE;
}

/* Whether an adapter must put all the text inside the element as the element's own text, instead of
 * putting its child elements. */
HOT_INLINE bool column_is_mixed(const column *field)
{
    return column_follow_alias(field)->mixed;
}

/* Whether the column holds source text because its values are of conflicting kinds. */
HOT_INLINE bool column_has_conflict(const column *field)
{
    return field->form == FORM_SOURCE && field->declared == NULL;
}

/* Whether the text that is put to the field may be any bytes, and need not be UTF-8. */
HOT_INLINE bool column_is_binary(const column *field)
{
    const declared_type *item = resolution_fixed_item(&column_follow_alias(field)->resolved);
    return item != NULL && item->type.id == TYPE_BINARY;
}

HOT_INLINE bool column_is_item(const column *field)
{
    return field->parent->form == FORM_LIST;
}

/* Whether an adapter that has opened the field as a struct must call builder_put_key for its
 * members, instead of builder_find_field. */
HOT_INLINE bool column_is_map(const column *field)
{
    return column_follow_alias(field)->is_map;
}

/* Whether the field's values go into `rest`, which takes nested ones as their source text. */
HOT_INLINE bool column_goes_to_rest(const column *field)
{
    return field->form == FORM_SKIPPED && field->resolved.goes_to_rest;
}

/* Whether the options have made it a list, in which a value that stands alone is the only item. */
HOT_INLINE bool column_is_asked_list(const column *field)
{
    field = column_follow_alias(field);
    return field->form == FORM_LIST && !field->is_map && !field->repeats &&
           (field->adds_list || (field->model != NULL && field->model->form == DECLARED_LIST));
}

/* Whether the options fix its type, so that a value that does not fit is the input's fault. */
HOT_INLINE bool column_is_typed(const column *field)
{
    return field->declared != NULL ||
           (field->form == FORM_PLAIN && field->resolved.leaf_type != NULL);
}

HOT_INLINE bool column_holds_keys(const column *field)
{
    return field->parent->is_map && field != field->parent->members.items[0];
}

HOT_INLINE bool column_has_values(const column *field)
{
    return (field->kinds & ~KIND_NULL) != 0;
}

/* Whether the column has recorded all that a typed value would tell it, apart from its type. */
HOT_INLINE bool column_knows_values(const column *field)
{
    return (field->kinds & TEXT_PLAIN) != 0 && field->text_seen == SOME_TEXT;
}

HOT_INLINE bool column_is_dictionary(const column *field)
{
    return field->resolved.dictionary || (field->declared != NULL && field->declared->dictionary);
}

#endif
