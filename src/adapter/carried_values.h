/* Carried values come from outside the rows, such as the header of a group, and are put into every
 * row until they are dropped. Each has a level, which is the depth of its group, so that leaving a
 * group drops the values of that group and of those inside it. */
#ifndef ADAPTER_CARRIED_VALUES_H
#define ADAPTER_CARRIED_VALUES_H

#include "table/row/put.h"

/* A value of this kind is a struct, in a form that only the format understands. It does not overlap
 * with text_kind. */
enum { CARRIED_STRUCT = 128 };

/* Puts such a value into a field of the open row. ROWMILL_PADDING zero bytes follow `source`. */
typedef struct {
    void (*put)(void *parser, column *field, rowmill_text source);
    void *parser;
} struct_putter;

typedef struct {
    uint32_t level;
    uint8_t kind; /* A text_kind, or CARRIED_STRUCT. */
    column *field;
    size_t name_size;
    byte_buffer bytes; /* The name, then the text, then the padding that a put needs. */
} carried_value;

/* The values are sorted by level and name, so that equal sets are saved as equal bytes. Entries
 * past `count` are unused, and keep their buffers for reuse. A zeroed struct is an empty set. */
typedef struct {
    ARRAY_OF(carried_value) entries;
    size_t count;
    struct_putter structs;
    bool are_elements; /* Their columns behave as those of XML elements. */
} carried_values;

/* The functions marked ROWMILL_MUST_CHECK return false if memory runs out. */

/* Adds a value, or replaces the one with this level and name. The name and text are copied. */
ROWMILL_MUST_CHECK bool carried_set(carried_values *carried, rowmill_builder *builder,
                                    uint32_t level, rowmill_text name, rowmill_text text,
                                    text_kind kind);

/* Drops the values of this level and all higher ones. */
void carried_drop_from(carried_values *carried, uint32_t level);

/* Drops the name from every level. Returns the lowest level that had it, or UINT32_MAX if none
 * did. */
uint32_t carried_remove(carried_values *carried, rowmill_text name);

/* Whether a lower level has a value with this name and a different text. */
bool carried_differs_below(const carried_values *carried, uint32_t level, rowmill_text name,
                           rowmill_text text);

/* Puts every value into the open row. If several levels have the same name, the highest is put last
 * and wins. */
void carried_put(const carried_values *carried, rowmill_builder *builder);

/* Does the same for a row that is being skimmed, and returns as builder_skim_text does. */
bool carried_skim(const carried_values *carried, rowmill_builder *builder);

/* carried_save appends the set to `saved`, and carried_load replaces the set by a saved one. */
ROWMILL_MUST_CHECK bool carried_save(const carried_values *carried, byte_buffer *saved);
ROWMILL_MUST_CHECK bool carried_load(carried_values *carried, rowmill_builder *builder,
                                     rowmill_text saved);
void carried_free(carried_values *carried);

/* Finds or creates the column of a carried value. The column stays even if the next row is
 * aborted. */
column *carried_find_field(rowmill_builder *builder, rowmill_text name, bool is_element);

/* Returns a string as the JSON text that a column of source text holds. It lasts until the row
 * ends. If memory runs out, the builder fails the row. */
rowmill_text carried_quote(rowmill_builder *builder, rowmill_text string);

/* Puts a carried value and remembers its text. The row may have a field of the same name, and the
 * builder warns about that only if the two texts differ. */
HOT_INLINE void carried_put_text(rowmill_builder *builder, column *field, rowmill_text text,
                                 text_kind kind)
{
    if (kind == TEXT_STRING && UNLIKELY(column_has_conflict(column_follow_alias(field)))) {
        text = carried_quote(builder, text);
        kind = TEXT_SOURCE;
    }
    if (!field->shared)
        field->writer_text = text;
    builder_put_text(builder, field, text, kind);
}

#endif
