#include "table/batch/batch.h"

#include <stdlib.h>

static void batch_column_free(batch_column *values)
{
    buffers_free(&values->entries);
    buffers_free(&values->dictionary);
    for (size_t i = 0; i < values->member_count; i++)
        batch_column_free(&values->members[i]);
}

void batch_free(batch *rows)
{
    if (rows == NULL)
        return;
    batch_column_free(&rows->rows);
    arena_free(&rows->memory);
    free(rows);
}

void batch_column_pack_bools(batch_column *values)
{
    if (values->form != FORM_PLAIN || values->entries.type.id != TYPE_BOOL)
        return;
    char *bytes = values->entries.values.data;
    /* The multiplication gathers the lowest bit of each byte into the top byte. */
    for (int64_t at = 0; at < values->length; at += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, (size_t)MIN(8, values->length - at));
        bytes[at / 8] = (char)(word * 0x0102040810204080U >> 56);
    }
}
