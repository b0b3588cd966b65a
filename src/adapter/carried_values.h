/* Values from outside the rows, such as group headers, that every row gets. */
#ifndef ADAPTER_CARRIED_VALUES_H
#define ADAPTER_CARRIED_VALUES_H

#include "table/row/put.h"

typedef struct {
    uint32_t level;
    uint8_t kind; /* text_kind */
    column *field;
    size_t name_size;
    byte_buffer bytes; /* The name, the text and the slack that a put needs. */
} carried_value;

/* Sorted by level and name, so that equal sets are saved as equal bytes. A zeroed struct is empty.
 * Entries past `count` keep their buffers for reuse. */
typedef struct {
    ARRAY_OF(carried_value) entries;
    size_t count;
} carried_values;

/* Those that give a bool give false if memory runs out. */

ROWMILL_MUST_CHECK bool carried_set(carried_values *carried, rowmill_builder *builder,
                                    uint32_t level, rowmill_text name, rowmill_text text,
                                    text_kind kind);
void carried_drop_from(carried_values *carried, uint32_t level);

/* Returns the lowest level that had the name, or UINT32_MAX. */
uint32_t carried_remove(carried_values *carried, rowmill_text name);

/* Whether a lower level has this name with other text. */
bool carried_differs_below(const carried_values *carried, uint32_t level, rowmill_text name,
                           rowmill_text text);

/* Where levels share a name, the highest is put last and wins. */
void carried_put(const carried_values *carried, rowmill_builder *builder);

ROWMILL_MUST_CHECK bool carried_save(const carried_values *carried, byte_buffer *saved);
ROWMILL_MUST_CHECK bool carried_load(carried_values *carried, rowmill_builder *builder,
                                     rowmill_text saved);
void carried_free(carried_values *carried);

column *carried_find_field(rowmill_builder *builder, rowmill_text name);

/* The put for such a field. The row may yet bring a field of the same name, and the builder warns
 * of that only if their texts differ. */
HOT_INLINE void carried_put_text(rowmill_builder *builder, column *field, rowmill_text text,
                                 text_kind kind)
{
    if (!field->shared)
        field->writer_text = text;
    builder_put_text(builder, field, text, kind);
}

#endif
