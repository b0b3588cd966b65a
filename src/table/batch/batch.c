#include "table/batch/batch.h"

#include <stdlib.h>

/* A batch may be freed on a thread with a far smaller stack than the worker that made it, so this
 * does not recurse. It frees the last leaf again and again. */
static void free_columns(batch_column *root)
{
    for (batch_column *leaf = NULL; leaf != root;) {
        batch_column *parent = NULL;
        for (leaf = root; leaf->member_count > 0; leaf = &leaf->members[leaf->member_count - 1])
            parent = leaf;
        buffers_free(&leaf->entries);
        buffers_free(&leaf->dictionary);
        block_free(&leaf->own_positions);
        if (parent != NULL)
            parent->member_count--;
    }
}

batch *batch_borrow(const batch *rows)
{
    batch *borrowed = malloc(sizeof *borrowed);
    if (borrowed != NULL)
        *borrowed = (batch){.rows.length = rows->rows.length,
                            .allows_sparse = rows->allows_sparse,
                            .by_index = rows->by_index};
    return borrowed;
}

void batch_free(batch *rows)
{
    if (rows == NULL)
        return;
    free_columns(&rows->rows);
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
