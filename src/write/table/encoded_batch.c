#include "write/table/encoded_batch.h"

#include <stdlib.h>

parquet_encoder *batch_encoder_for_parquet(batch_encoder *encoder)
{
    if (encoder->parquet == NULL)
        encoder->parquet = parquet_encoder_new();
    return encoder->parquet;
}

bool batch_encoder_cut(batch_encoder *encoder, const write_layout *layout,
                       const struct ArrowArray *array, struct ArrowArray *result,
                       int64_t *cut_count)
{
    arena_clear(&encoder->cut_arrays);
    return timestamp_cut_apply(&layout->cut, array, &encoder->cut_arrays, result, cut_count);
}

void batch_encoder_free(batch_encoder *encoder)
{
    parquet_encoder_free(encoder->parquet);
    text_encoder_free(&encoder->text);
    arena_free(&encoder->cut_arrays);
}

static void spend(encoded_batch *encoded, size_t size)
{
    encoded->size += (int64_t)size;
    *encoded->budget -= (int64_t)size;
}

static bool encode_fragments(batch_encoder *encoder, const struct ArrowArray *array,
                             encoded_batch *encoded)
{
    parquet_encoder *parquet = batch_encoder_for_parquet(encoder);
    if (parquet == NULL || parquet_encode_batch(parquet, encoded->layout->parquet, array,
                                                &encoded->fragments, NULL) != ROWMILL_OK)
        return false;
    spend(encoded, parquet_batch_size(encoded->fragments));
    encoded->encoded_row_count = array->length;
    return true;
}

static bool encode_pieces(batch_encoder *encoder, const struct ArrowArray *array,
                          encoded_batch *encoded)
{
    if (!text_encoder_start(&encoder->text, &encoded->layout->text, array))
        return false;
    while (encoded->encoded_row_count<array->length && * encoded->budget> 0) {
        rowmill_text piece;
        if (!ARRAY_RESERVE(&encoded->pieces, 1) ||
            !text_encode_piece(&encoder->text, &encoded->encoded_row_count, &encoded->counts,
                               &piece))
            return false;
        char *copy = text_copy(piece);
        if (copy == NULL)
            return false;
        encoded->pieces.items[encoded->pieces.count++] =
            (byte_buffer){copy, piece.size, piece.size};
        spend(encoded, piece.size);
    }
    return true;
}

encoded_batch *encoded_batch_new(batch_encoder *encoder, write_layout *layout,
                                 const struct ArrowArray *array, encoding_budget *budget)
{
    encoded_batch *encoded = *budget > 0 ? malloc(sizeof *encoded) : NULL;
    if (encoded == NULL)
        return NULL;
    *encoded = (encoded_batch){
        .layout = write_layout_retain(layout), .budget = budget, .row_count = array->length};
    struct ArrowArray written;
    if (batch_encoder_cut(encoder, layout, array, &written, &encoded->cut_count) &&
        (layout->parquet != NULL ? encode_fragments(encoder, &written, encoded)
                                 : encode_pieces(encoder, &written, encoded)))
        return encoded;
    encoded_batch_free(encoded);
    return NULL;
}

void encoded_batch_free(encoded_batch *encoded)
{
    if (encoded == NULL)
        return;
    parquet_batch_free(encoded->fragments);
    for (size_t i = 0; i < encoded->pieces.count; i++)
        buffer_free(&encoded->pieces.items[i]);
    free(encoded->pieces.items);
    *encoded->budget += encoded->size;
    write_layout_release(encoded->layout);
    free(encoded);
}
