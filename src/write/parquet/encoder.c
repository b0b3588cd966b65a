#include "write/parquet/encoder.h"

#include <stdlib.h>

#define MAX_SPARE_BYTES (4 * MIB)

parquet_encoder *parquet_encoder_new(void)
{
    return calloc(1, sizeof(parquet_encoder));
}

slab_allocator *encoder_slabs(parquet_encoder *encoder, const parquet_options *options)
{
    if (encoder->slabs == NULL)
        encoder->slabs = slab_allocator_new(MIN(options->row_group_bytes / 4 + 1, MAX_SPARE_BYTES));
    return encoder->slabs;
}

void parquet_encoder_free(parquet_encoder *encoder)
{
    if (encoder == NULL)
        return;
    for (size_t i = 0; i < encoder->runs.count; i++)
        free(encoder->runs.items[i].items);
    free(encoder->runs.items);
    for (size_t kind = 0; kind < LEVEL_KINDS; kind++)
        buffer_free(&encoder->levels[kind]);
    free(encoder->values.words.items);
    free(encoder->values.texts.items);
    buffer_free(&encoder->text);
    free(encoder->distinct.words.items);
    free(encoder->distinct.texts.items);
    dictionary_free(&encoder->dictionary);
    free(encoder->ids.items);
    free(encoder->distinct_ids.items);
    free(encoder->page_statistics.items);
    buffer_free(&encoder->body);
    buffer_free(&encoder->trial);
    buffer_free(&encoder->pages);
    compressor_free(&encoder->compressor);
    slab_allocator_free(encoder->slabs);
    free(encoder);
}
