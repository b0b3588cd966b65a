#include "write/text/text.h"

#include "write/text/csv.h"
#include "write/text/json.h"

/* A piece stays in the core's cache until it is compressed or copied. */
#define PIECE_BYTES ((size_t)MIB)

void text_encoder_free(text_encoder *encoder)
{
    arena_free(&encoder->memory);
    buffer_free(&encoder->page);
    buffer_free(&encoder->cell);
    compressor_free(&encoder->compressor);
}

bool text_encoder_start(text_encoder *encoder, const text_schema *schema,
                        const struct ArrowArray *array)
{
    arena_clear(&encoder->memory);
    encoder->schema = schema;
    encoder->row_count = array->length;
    encoder->rows = text_cells_new(schema, array, &encoder->memory);
    return encoder->rows != NULL;
}

static bool compress_page(text_encoder *encoder, const text_schema *schema, const char *end,
                          rowmill_text *piece)
{
    return end != NULL && compressor_run(&encoder->compressor, schema->options.compression,
                                         text_between(encoder->page.data, end), piece);
}

bool text_encode_piece(text_encoder *encoder, int64_t *row, text_counts *counts,
                       rowmill_text *piece)
{
    const text_schema *schema = encoder->schema;
    byte_buffer *page = &encoder->page;
    csv_printer printer = {schema, page, &encoder->cell, counts};
    char *out = page_start(page);
    for (; out != NULL && *row < encoder->row_count && (size_t)(out - page->data) < PIECE_BYTES;
         ++*row)
        out = schema->options.is_json ? json_put_line(page, out, encoder->rows, *row)
                                      : csv_put_row(&printer, out, encoder->rows, *row);
    return compress_page(encoder, schema, out, piece);
}

bool text_encode_header(text_encoder *encoder, const text_schema *schema, text_counts *counts,
                        rowmill_text *piece)
{
    csv_printer printer = {schema, &encoder->page, &encoder->cell, counts};
    char *out = page_start(&encoder->page);
    if (out != NULL && !schema->options.is_json)
        out = csv_put_header(&printer, out);
    return compress_page(encoder, schema, out, piece);
}
