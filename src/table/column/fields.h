/* Finds the column for a field of the source, and creates it the first time. */
#ifndef TABLE_COLUMN_FIELDS_H
#define TABLE_COLUMN_FIELDS_H

#include "table/column/builder_types.h"

/* A pivoted element is a field that the input's values name. It has this namespace, and the
 * element's own name as its prefix. If another field has its name, it is the one that gives way. */
#define PIVOT_SPACE TEXT("rowmill:pivot")

static inline bool field_is_pivoted(const field_key *key)
{
    return text_equals(key->space, PIVOT_SPACE);
}

/* Whether a second put of the field turns its column into a list, and does not replace the first.
 */
static inline bool field_may_repeat(const field_key *key)
{
    return key->role == ROLE_ELEMENT || field_is_pivoted(key);
}

/* A value that is carried from outside the rows of an XML document has this namespace, and the role
 * ROLE_ELEMENT, because it may be a leaf in one row and a struct in the next. */
#define CARRIED_SPACE TEXT("rowmill:carried")

static inline bool field_is_carried(const field_key *key)
{
    return key->role == ROLE_CARRIED || text_equals(key->space, CARRIED_SPACE);
}

/* A column of `compute` has this namespace, and the role ROLE_RESOLVED. */
#define COMPUTED_SPACE TEXT("rowmill:compute")

static inline bool field_is_computed(const field_key *key)
{
    return key->role == ROLE_RESOLVED && text_equals(key->space, COMPUTED_SPACE);
}

/* Finds or creates the field of `parent`, which costs one hash look-up once the field is known. The
 * key is copied. `parent` becomes a struct, but is not opened. It never returns NULL: a field that
 * has no column, such as one inside an unwanted parent, gets a column that is not wanted. */
column *builder_find_field(rowmill_builder *builder, column *parent, const field_key *key);

/* Does the same, and makes sure that the field's name has at least these qualifiers. */
column *builder_find_qualified_field(rowmill_builder *builder, column *parent, const field_key *key,
                                     unsigned qualifiers);

/* Notes that a pivoted element of this name had the field's key. The key itself names only the
 * first such element. */
void column_note_pivot(rowmill_builder *builder, column *field, rowmill_text element);

/* Returns the field of a pivoted key if that needs neither creating nor noting, and otherwise NULL.
 */
column *builder_find_known_pivot(const rowmill_builder *builder, const column *parent,
                                 const field_key *key);

/* Finds or creates the ROLE_TEXT field of an element. Do not put empty text there, unless the
 * element has mixed content. */
column *builder_find_text_field(rowmill_builder *builder, column *element);

/* Answers as column_is_wanted would for the member with this name, without creating its column. */
bool builder_wants_name(rowmill_builder *builder, const column *parent, rowmill_text name);

/* Keeps the columns created so far visible, even if the next row is aborted. */
void builder_keep_columns(rowmill_builder *builder);

/* Creates a column that has a slot and stores nothing. If memory runs out, it fails the row and
 * returns NULL. */
column *column_new(rowmill_builder *builder, column *parent);

/* Makes everything inside the column store nothing, and frees their names. */
void column_retire_members(rowmill_builder *builder, column *field);

/* Returns the field's name with these qualifiers, such as "@id" or "dc:title". The name lives in
 * `memory`, and its data is NULL if that runs out. */
rowmill_text field_qualified_name(const field_key *key, unsigned qualifiers, arena *memory);

/* Returns the qualifiers that would change the name of this field. */
unsigned field_possible_qualifiers(const field_key *key);

/* A name that is not UTF-8 gets no column of its own. The sink refuses its row, unless the builder
 * checks text: then a put to the column that this returns is a fault. */
COLD column *builder_misnamed_column(rowmill_builder *builder, const column *parent);

#endif
