#include "write/parquet/fragment.h"

#include <stdlib.h>

#include "base/error.h"

/* The first values show whether the rest are worth hashing. If hardly any of them repeat, the
 * column has more distinct values than a row group has rows, and no dictionary can pay. */
enum { SAMPLE_VALUES = 2048, MIN_SAMPLE_REPEATS = SAMPLE_VALUES / 4, MAX_CHANCE_REPEATS = 4 };

/* Fewer bytes than this compress badly, so they wait to be joined with their neighbours. */
enum { MIN_PAGE_SIZE = 64 << 10 };

/* For FRAGMENT_INDICES, this leaves the dictionary and the ids in the encoder. */
static bool choose_form(parquet_encoder *encoder, const parquet_field *column, value_list values,
                        column_fragment *fragment)
{
    value_dictionary *dictionary = &encoder->dictionary;
    key_range keys = fragment->statistics.keys;
    fragment->form = FRAGMENT_VALUES;
    if (values.count == 0)
        return true;
    if (column_has_integers(column) && (uint64_t)keys.max - (uint64_t)keys.min <= UINT16_MAX) {
        fragment->form = FRAGMENT_OFFSETS;
        return true;
    }
    if (!dictionary_start(dictionary, values.type, values.count) ||
        !ARRAY_MAKE_ROOM(&encoder->ids, values.count))
        return false;
    size_t done = MIN(values.count, SAMPLE_VALUES);
    if (!dictionary_add(dictionary, values_slice(values, 0, done), encoder->ids.items))
        return false;
    size_t repeats = done - dictionary->count;
    if (repeats * SAMPLE_VALUES <= MAX_CHANCE_REPEATS * done && done >= SAMPLE_VALUES / 2 &&
        values.type == PHYSICAL_BYTE_ARRAY && fragment->plain_size >= MIN_PAGE_SIZE &&
        !column->has_bloom_filter)
        fragment->form = FRAGMENT_PAGE;
    if (repeats * SAMPLE_VALUES < MIN_SAMPLE_REPEATS * done)
        return true;
    for (size_t step; done < values.count && dictionary->count <= UINT16_MAX; done += step) {
        step = MIN(values.count - done, SAMPLE_VALUES);
        if (!dictionary_add(dictionary, values_slice(values, done, step),
                            encoder->ids.items + done))
            return false;
    }
    if (dictionary->count <= UINT16_MAX)
        fragment->form = FRAGMENT_INDICES;
    return true;
}

static bool make_page(parquet_encoder *encoder, const parquet_options *options,
                      const parquet_field *column, value_list values, column_fragment *fragment)
{
    fragment->page = (page_record){.row_count = (uint32_t)fragment->row_count,
                                   .value_count = (uint32_t)values.count,
                                   .null_count = (uint32_t)fragment->statistics.null_count};
    encoder->pages.size = 0;
    return page_begin(encoder) &&
           page_put_values(encoder, options, column, values, &fragment->page) &&
           page_end(encoder, options, &fragment->page);
}

static rowmill_text move_text(char **out, rowmill_text text)
{
    rowmill_text moved = {*out, text.size};
    if (text.size > 0)
        *out = mempcpy(*out, text.data, text.size);
    return moved;
}

static void fragment_free(column_fragment *fragment)
{
    if (fragment == NULL)
        return;
    block memory = fragment->memory;
    block_free(&memory);
}

/* Copies `draft` with all that it needs into one allocation, the most aligned parts first. */
static column_fragment *store(parquet_encoder *encoder, const parquet_options *options,
                              const parquet_field *column, const column_fragment *draft,
                              value_list values, value_list stored)
{
    bool is_text = is_text_type(values.type);
    bool has_indices = draft->form == FRAGMENT_INDICES || draft->form == FRAGMENT_OFFSETS;
    size_t words_size = is_text ? 0 : stored.count * sizeof(uint64_t);
    size_t indices_size = has_indices ? values.count * sizeof(uint16_t) : 0;
    size_t text_size = is_text ? values_plain_size(stored) : 0;
    if (draft->form == FRAGMENT_PAGE)
        text_size = encoder->pages.size;
    size_t size = sizeof *draft + words_size + indices_size + text_size +
                  encoder->levels[REPETITION_LEVELS].size +
                  encoder->levels[DEFINITION_LEVELS].size + draft->statistics.min.size +
                  draft->statistics.max.size + TEXT_PADDING;
    block memory = {0};
    slab_allocator *slabs = encoder_slabs(encoder, options);
    if (slabs == NULL || !block_grow(&memory, slabs, size, 0))
        return NULL;
    column_fragment *fragment = (column_fragment *)(void *)memory.data;
    *fragment = *draft;
    fragment->memory = memory;
    fragment->stored_count = stored.count;

    char *out = (char *)(fragment + 1);
    fragment->stored = move_text(&out, (rowmill_text){(const char *)stored.words, words_size}).data;
    uint16_t *indices = fragment->indices = (uint16_t *)(void *)out;
    out += indices_size;
    const uint32_t *ids = encoder->ids.items;
    if (draft->form == FRAGMENT_OFFSETS) {
        uint64_t base = fragment_base(draft, column);
        KERNEL_PICK(subtract_base, options->kernel)(values.words, values.count, base, indices);
    } else if (draft->form == FRAGMENT_INDICES) {
        for (size_t i = 0; i < values.count; i++)
            indices[i] = (uint16_t)ids[i];
    }
    if (draft->form == FRAGMENT_PAGE) {
        fragment->stored = move_text(&out, buffer_text(&encoder->pages)).data;
    } else if (is_text) {
        fragment->stored = out;
        out = texts_write_plain(stored, out);
    }
    for (size_t kind = 0; kind < LEVEL_KINDS; kind++)
        fragment->levels[kind] = move_text(&out, buffer_text(&encoder->levels[kind]));
    fragment->statistics.min = move_text(&out, draft->statistics.min);
    fragment->statistics.max = move_text(&out, draft->statistics.max);
    memset(out, 0, TEXT_PADDING);
    return fragment;
}

rowmill_status fragment_add(parquet_encoder *encoder, const parquet_options *options,
                            const parquet_field *column, size_t row_count, size_t null_count,
                            value_list values, fragment_list *out, rowmill_error *error)
{
    column_fragment draft = {.row_count = row_count,
                             .plain_size = values_plain_size(values) +
                                           encoder->levels[REPETITION_LEVELS].size +
                                           encoder->levels[DEFINITION_LEVELS].size,
                             .statistics = {.value_count = values.count, .null_count = null_count}};
    if (draft.plain_size > MAX_PAGE_SIZE || values.count + null_count > INT32_MAX)
        return field_error(column, ROWMILL_LIMIT_ERROR,
                           "one row holds more than fits in a Parquet page (try Arrow output)",
                           error);
    if (!is_text_type(values.type) && values.count > 0)
        statistics_bound_words(&draft.statistics, values, column->order, options->kernel);
    if (!ARRAY_RESERVE(out, 1) || !choose_form(encoder, column, values, &draft) ||
        (draft.form == FRAGMENT_PAGE && !make_page(encoder, options, column, values, &draft)))
        return error_out_of_memory(error);

    value_list stored =
        draft.form == FRAGMENT_INDICES ? dictionary_values(&encoder->dictionary) : values;
    if (is_text_type(values.type))
        statistics_bound_texts(&draft.statistics, stored);
    if (draft.form == FRAGMENT_OFFSETS || draft.form == FRAGMENT_PAGE)
        stored.count = 0;
    column_fragment *fragment = store(encoder, options, column, &draft, values, stored);
    if (fragment == NULL)
        return error_out_of_memory(error);
    out->items[out->count++] = fragment;
    return ROWMILL_OK;
}

bool fragment_reopen(parquet_encoder *encoder, const parquet_options *options,
                     const parquet_field *column, column_fragment **fragment)
{
    column_fragment draft = **fragment;
    draft.form = FRAGMENT_VALUES;
    const page_record *page = &draft.page;
    rowmill_text compressed = {(const char *)draft.stored + page->header_size,
                               page->compressed_size};
    byte_buffer *body = &encoder->body;
    body->size = 0;
    value_list values;
    if (!buffer_reserve(body, page->uncompressed_size + TEXT_PADDING) ||
        !page_decompress(options->compression.codec, compressed, body->data,
                         page->uncompressed_size) ||
        !value_buffer_prepare(&encoder->values, column->physical, page->value_count, &values) ||
        !fragment_join_levels(encoder, fragment, 1))
        return false;
    /* The values end the page. */
    size_t values_size = draft.plain_size - draft.levels[REPETITION_LEVELS].size -
                         draft.levels[DEFINITION_LEVELS].size;
    texts_read_plain(body->data + page->uncompressed_size - values_size, column->physical,
                     values.count, encoder->values.texts.items);
    column_fragment *reopened = store(encoder, options, column, &draft, values, values);
    if (reopened == NULL)
        return false;
    fragment_free(*fragment);
    *fragment = reopened;
    return true;
}

bool fragment_encode_levels(parquet_encoder *encoder, const parquet_field *column,
                            const level_runs *runs)
{
    byte_buffer *repetitions = &encoder->levels[REPETITION_LEVELS];
    byte_buffer *definitions = &encoder->levels[DEFINITION_LEVELS];
    repetitions->size = definitions->size = 0;
    return levels_encode(runs, REPETITION_LEVELS, column->repetition, repetitions) &&
           levels_encode(runs, DEFINITION_LEVELS, column->definition, definitions);
}

bool fragment_join_levels(parquet_encoder *encoder, column_fragment *const *fragments, size_t count)
{
    for (size_t kind = 0; kind < LEVEL_KINDS; kind++) {
        encoder->levels[kind].size = 0;
        for (size_t i = 0; i < count; i++) {
            rowmill_text levels = fragments[i]->levels[kind];
            if (!buffer_append(&encoder->levels[kind], levels.data, levels.size))
                return false;
        }
    }
    return true;
}

bool fragment_stored_values(parquet_encoder *encoder, const column_fragment *fragment,
                            physical_type type, value_list *values)
{
    size_t count = fragment->stored_count;
    if (!is_text_type(type)) {
        *values = (value_list){.type = type, .count = count, .words = fragment->stored};
        return true;
    }
    if (!value_buffer_prepare(&encoder->distinct, type, count, values))
        return false;
    texts_read_plain(fragment->stored, type, count, encoder->distinct.texts.items);
    return true;
}

static void expand_words(const column_fragment *fragment, const parquet_field *column,
                         uint64_t *out)
{
    size_t count = fragment->statistics.value_count;
    const uint64_t *stored = fragment->stored;
    const uint16_t *indices = fragment->indices;
    uint64_t base = fragment_base(fragment, column);
    if (fragment->form == FRAGMENT_VALUES)
        memcpy(out, stored, count * sizeof *out);
    else if (fragment->form == FRAGMENT_OFFSETS)
        for (size_t i = 0; i < count; i++)
            out[i] = base + indices[i];
    else
        for (size_t i = 0; i < count; i++)
            out[i] = stored[indices[i]];
}

static bool expand_texts(parquet_encoder *encoder, const column_fragment *fragment,
                         physical_type type, rowmill_text *out)
{
    size_t count = fragment->statistics.value_count;
    if (fragment->form == FRAGMENT_VALUES) {
        texts_read_plain(fragment->stored, type, count, out);
        return true;
    }
    value_list distinct;
    if (!fragment_stored_values(encoder, fragment, type, &distinct))
        return false;
    for (size_t i = 0; i < count; i++)
        out[i] = distinct.texts[fragment->indices[i]];
    return true;
}

bool fragment_join_values(parquet_encoder *encoder, const parquet_field *column,
                          column_fragment *const *fragments, size_t count, value_list *values)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += fragments[i]->statistics.value_count;
    value_buffer *buffer = &encoder->values;
    if (!value_buffer_prepare(buffer, column->physical, total, values))
        return false;
    for (size_t i = 0, done = 0; i < count; done += fragments[i++]->statistics.value_count) {
        if (!is_text_type(column->physical))
            expand_words(fragments[i], column, buffer->words.items + done);
        else if (!expand_texts(encoder, fragments[i], column->physical, buffer->texts.items + done))
            return false;
    }
    return true;
}

void fragment_list_free(fragment_list *fragments)
{
    for (size_t i = 0; i < fragments->count; i++)
        fragment_free(fragments->items[i]);
    free(fragments->items);
    *fragments = (fragment_list){0};
}
