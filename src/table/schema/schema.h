/* A schema is what some input has shown about its columns: their names and shapes, the evidence for
 * their types, and how their values are spelled. It holds no rows.
 *
 * A schema never changes once it has been made, so any thread may read it without a lock, and it is
 * shared by counting references. New knowledge makes a new schema:
 *
 *     builder --snapshot.h--> schema --merge.h--> a wider schema, or a builder that starts from it
 *                             schema <--serialize.h--> bytes for another process
 *
 * This is not the schema that users see. table/batch/output_schema.h derives that one, by picking,
 * flattening and ordering these columns. */
#ifndef TABLE_SCHEMA_SCHEMA_H
#define TABLE_SCHEMA_SCHEMA_H

#include <stdatomic.h>

#include "base/name_table.h"
#include "base/warnings.h"
#include "table/column/column.h"

typedef struct schema_column schema_column;

/* The members that `column` has too mean the same here. */
struct schema_column {
    uint32_t index; /* In table_schema.columns. */
    const schema_column *parent;

    /* The fields of a struct in order of first appearance, stored or not; or the item of a list. */
    const schema_column **children;
    size_t child_count;

    /* What the input showed. Merging and serializing carry this part over. */
    field_key key;
    evidence seen;
    spelling_loan loan;
    misfit first_misfit;
    uint8_t form;       /* column_form */
    uint8_t kinds;      /* Bits of text_kind and KIND_... */
    uint8_t text_seen;  /* text_extent */
    uint8_t qualifiers; /* The parts of `key` that the name needs, where the bare name clashes. */
    bool repeats;
    bool is_map;
    bool mixed;
    bool hidden;
    bool goes_last;
    bool began_with_string;
    bool has_several_pivots;

    /* What the plan made of it. A merge works this out anew, under the plan of the result. */
    resolution resolved;
    const declared_type *declared;
    const declared_type *model;
    value_type type;
    spelling written_as;
    const schema_column *target;
    const schema_column *text_member;
    bool shared;
    bool is_inferred;
    bool is_dictionary;
    bool is_in_output;

    /* Entries and characters for each byte of input, from which a builder sizes its buffers. */
    float entry_density;
    float char_density;
    float written_density;
};

typedef struct {
    atomic_int references;

    /* The plan that the names were resolved under, which must outlive the schema. It is NULL if the
     * schema was deserialized, and such a schema can only be merged. */
    const table_plan *plan;

    const schema_column *row;
    ARRAY_OF(schema_column *) columns; /* The row comes first, and a parent before its children. */
    int64_t stored_count;              /* How many count towards `max_columns`. */
    field_separator separator;
    warning_list warnings; /* Those that were given while its input was parsed. */
    name_table by_name;    /* From a parent's index and a resolved name to a stored column. */
    arena memory;
} table_schema;

/* Both accept NULL, and may be called on any thread. The last release frees the schema. */
const table_schema *schema_retain(const table_schema *schema);
void schema_release(const table_schema *schema);

/* Releases the schema in `*holder`, and moves the caller's reference to `schema` there. */
static inline void schema_replace(const table_schema **holder, const table_schema *schema)
{
    schema_release(*holder);
    *holder = schema;
}

/* Returns the stored field of `parent` that has this resolved name, or NULL. For a repeated element
 * that is its list. */
const schema_column *schema_find_field(const table_schema *schema, const schema_column *parent,
                                       rowmill_text name);

/* The column that has a field's key. For a repeated element that is the item of its list. */
static inline const schema_column *schema_column_keyed(const schema_column *field)
{
    return field->repeats ? field->children[0] : field;
}

static inline bool form_is_stored(column_form form)
{
    return form != FORM_SKIPPED && form != FORM_ALIAS;
}

/* For the files of this folder, which fill a schema before anyone else sees it. Both return NULL if
 * memory runs out. */
table_schema *schema_new(const table_plan *plan, field_separator separator);

/* Appends a zeroed column with room for `child_count` children, which are added after it. The first
 * column, whose parent is NULL, is the row. */
schema_column *schema_add_column(table_schema *schema, schema_column *parent, size_t child_count);

#endif
