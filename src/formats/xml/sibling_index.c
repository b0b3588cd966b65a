#include "formats/xml/sibling_index.h"

/* It follows its name, so that the stack can be read from the top. */
typedef struct {
    int64_t count;
    uint64_t depth;
    uint64_t name_size;
} name_count;

/* Reads the count that ends at `end`. The bottom of the stack has the depth 0. */
static name_count count_before(const byte_buffer *counts, size_t end)
{
    name_count found = {0};
    if (end > 0)
        memcpy(&found, counts->data + end - sizeof found, sizeof found);
    return found;
}

rowmill_status xml_count_sibling(byte_buffer *counts, size_t depth, rowmill_text name,
                                 int64_t *index)
{
    size_t names = 0;
    name_count found;
    for (size_t end = counts->size; (found = count_before(counts, end)).depth == depth; names++) {
        char *stored = counts->data + end - sizeof found;
        if (text_equals(name, (rowmill_text){stored - found.name_size, found.name_size})) {
            *index = found.count++;
            memcpy(stored, &found, sizeof found);
            return ROWMILL_OK;
        }
        end -= sizeof found + found.name_size;
    }
    if (names == MAX_INDEXED_NAMES)
        return ROWMILL_LIMIT_ERROR;
    *index = 0;
    found = (name_count){1, depth, name.size};
    return buffer_append(counts, name.data, name.size) &&
                   buffer_append(counts, &found, sizeof found)
               ? ROWMILL_OK
               : ROWMILL_OUT_OF_MEMORY;
}

void xml_forget_children(byte_buffer *counts, size_t depth)
{
    for (name_count top; (top = count_before(counts, counts->size)).depth > depth;)
        counts->size -= sizeof top + top.name_size;
}
