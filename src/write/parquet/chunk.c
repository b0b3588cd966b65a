#include "write/parquet/chunk.h"

#include <math.h>
#include <stdlib.h>

/* Small fragments are joined into a page of up to this size. */
enum { PAGE_VALUES = 32768, PAGE_ENTRIES = 1 << 20, PAGE_PLAIN_SIZE = 1 << 20 };

/* Once a dictionary has passed this size, the rest of the chunk does without it. */
enum { MAX_DICTIONARY_SIZE = 1 << 20 };

/* Integers within this span, and not much further apart than they are many, are not hashed. */
enum { MAX_DIRECT_SPAN = 1 << 20, DIRECT_SLOTS_PER_VALUE = 8 };

/* A dictionary whose values each repeat this often is kept without a trial. */
enum { CLEARLY_REPEATED = 16 };

/* A dictionary is tried against the values when it reaches this count, and again at the end. */
enum { EARLY_TRIAL_COUNT = 8192 };

/* The encoder keeps about this much of a chunk, so that no thread holds on to the memory for all.
 */
enum { MAX_HELD_PAGES_SIZE = 1 << 20 };

enum { MIN_JUDGED_VALUES = 4096 };
static const double MAX_DISTINCT_SHARE = 0.8;

typedef struct {
    parquet_encoder *encoder;
    const parquet_options *options;
    const parquet_field *column;
    column_fragment **fragments;
    size_t fragment_count;
    dictionary_use use;
    value_statistics statistics;
    /* The first fragments use the dictionary, and the encoder has their ids. */
    size_t coded_count;
    size_t id_count;
    column_chunk *chunk;
} chunk_job;

static bool start_dictionary(const chunk_job *job)
{
    const parquet_field *column = job->column;
    size_t value_count = job->statistics.value_count;
    key_range keys = job->statistics.keys;
    uint64_t span = (uint64_t)keys.max - (uint64_t)keys.min;
    if (column_has_integers(column) &&
        span < MIN(MAX_DIRECT_SPAN, value_count * DIRECT_SLOTS_PER_VALUE))
        return dictionary_start_direct(&job->encoder->dictionary, column->physical,
                                       (uint64_t)order_key(column->order, (uint64_t)keys.min),
                                       span);
    return dictionary_start(&job->encoder->dictionary, column->physical, value_count);
}

static bool find_ids(const chunk_job *job, column_fragment *fragment, uint32_t *ids)
{
    parquet_encoder *encoder = job->encoder;
    value_dictionary *dictionary = &encoder->dictionary;
    size_t count = fragment->statistics.value_count;
    const uint16_t *indices = fragment->indices;
    value_list values;
    if (fragment->form == FRAGMENT_OFFSETS && dictionary->is_direct) {
        dictionary_add_offsets(dictionary, fragment_base(fragment, job->column), indices, count,
                               ids);
        return true;
    }
    if (fragment->form == FRAGMENT_OFFSETS)
        return fragment_join_values(encoder, job->column, &fragment, 1, &values) &&
               dictionary_add(dictionary, values, ids);
    if (!fragment_stored_values(encoder, fragment, job->column->physical, &values))
        return false;
    if (fragment->form == FRAGMENT_VALUES)
        return dictionary_add(dictionary, values, ids);
    if (!ARRAY_MAKE_ROOM(&encoder->distinct_ids, values.count) ||
        !dictionary_add(dictionary, values, encoder->distinct_ids.items))
        return false;
    const uint32_t *distinct_ids = encoder->distinct_ids.items;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        ids[i] = distinct_ids[indices[i]];
    return true;
}

/* Predicts what share of the chunk's values are distinct, from those seen so far. Among m draws
 * from d values about m * m / 2d are repeats, and n draws find d * (1 - exp(-n / d)) of them. If
 * some values are more common than others the prediction is too low, which only delays giving up.
 */
static double predict_distinct_share(const chunk_job *job)
{
    double seen = (double)job->id_count;
    double repeats = seen - (double)job->encoder->dictionary.count;
    double draws_per_value = 2 * repeats * (double)job->statistics.value_count / (seen * seen);
    return repeats > 0 ? -expm1(-draws_per_value) / draws_per_value : 1;
}

/* The compressed bytes of one value, as it is and as an id. */
typedef struct {
    double value;
    double id;
} value_costs;

/* Tries the last values that have ids, because those ids are the widest. */
static bool measure_costs(const chunk_job *job, value_costs *costs)
{
    size_t first = job->coded_count;
    size_t count = 0;
    while (first > 0 && count < MIN_JUDGED_VALUES)
        count += job->fragments[--first]->statistics.value_count;
    value_list values;
    if (!fragment_join_values(job->encoder, job->column, job->fragments + first,
                              job->coded_count - first, &values))
        return false;
    values = page_sample(values);
    const uint32_t *ids = job->encoder->ids.items + job->id_count - count;
    page_encoding encoding;
    size_t values_size;
    size_t ids_size;
    if (!page_try_values(job->encoder, job->options, job->column, values, &encoding,
                         &values_size) ||
        !page_try_ids(job->encoder, job->options, ids, values.count, &ids_size))
        return false;
    *costs = (value_costs){(double)values_size / (double)values.count,
                           (double)ids_size / (double)values.count};
    return true;
}

/* Hashing into a large table is slow, so a dictionary that will not pay is best given up early. */
static bool judge_early(const chunk_job *job, bool needs_trial, bool *is_hopeless)
{
    if (job->use == DICTIONARY_ALWAYS || job->id_count < MIN_JUDGED_VALUES)
        return true;
    double share = predict_distinct_share(job);
    *is_hopeless = share > MAX_DISTINCT_SHARE;
    if (*is_hopeless || !needs_trial)
        return true;
    value_costs costs;
    if (!measure_costs(job, &costs))
        return false;
    *is_hopeless = share * costs.value + costs.id >= costs.value;
    return true;
}

/* Readers expect the pages that use the dictionary to come first, so a finished page ends them. In
 * version 1 it is opened again instead, for the reason that writer.c gives. */
static bool build_dictionary(chunk_job *job)
{
    size_t usable_count = 0;
    while (usable_count < job->fragment_count &&
           job->fragments[usable_count]->form != FRAGMENT_PAGE)
        usable_count++;
    if (job->use == DICTIONARY_NEVER || job->column->physical == PHYSICAL_BOOLEAN ||
        job->statistics.value_count == 0 ||
        (job->use != DICTIONARY_ALWAYS && 2 * usable_count < job->fragment_count))
        return true;
    if (job->options->version == 1)
        usable_count = job->fragment_count;
    parquet_encoder *encoder = job->encoder;
    const value_dictionary *dictionary = &encoder->dictionary;
    if (!start_dictionary(job) || !ARRAY_MAKE_ROOM(&encoder->ids, job->statistics.value_count))
        return false;
    bool is_hopeless = false;
    while (!is_hopeless && job->coded_count < usable_count &&
           dictionary_plain_size(dictionary) < MAX_DICTIONARY_SIZE) {
        column_fragment **place = &job->fragments[job->coded_count++];
        if ((*place)->form == FRAGMENT_PAGE &&
            !fragment_reopen(encoder, job->options, job->column, place))
            return false;
        column_fragment *fragment = *place;
        bool was_small = dictionary->count < EARLY_TRIAL_COUNT;
        if (!find_ids(job, fragment, encoder->ids.items + job->id_count))
            return false;
        job->id_count += fragment->statistics.value_count;
        if (!judge_early(job, was_small && dictionary->count >= EARLY_TRIAL_COUNT, &is_hopeless))
            return false;
    }
    if (is_hopeless)
        job->id_count = 0;
    return true;
}

static bool write_dictionary_page(const chunk_job *job, page_record *page)
{
    value_list values = dictionary_values(&job->encoder->dictionary);
    *page = (page_record){.type = DICTIONARY_PAGE, .value_count = (uint32_t)values.count};
    job->encoder->body.size = 0;
    return values_encode(values, ENCODING_PLAIN, &job->encoder->body) &&
           page_end(job->encoder, job->options, page);
}

/* Writes the dictionary page if it saves more than it takes, and otherwise gives the dictionary up.
 */
static bool settle_dictionary(chunk_job *job)
{
    bool needs_trial = job->use == DICTIONARY_IF_SMALLER &&
                       (job->column->allows_new_encodings ||
                        job->encoder->dictionary.count * CLEARLY_REPEATED > job->id_count);
    value_costs costs = {.value = MAX_PAGE_SIZE};
    if (job->id_count > 0 && needs_trial && !measure_costs(job, &costs))
        return false;
    double saving = (costs.value - costs.id) * (double)job->id_count;
    if (saving > 0) {
        page_record page;
        if (!write_dictionary_page(job, &page))
            return false;
        if ((double)page_size(&page) < saving)
            return ARRAY_PUSH(&job->chunk->pages, page);
    }
    job->encoder->pages.size = job->coded_count = job->id_count = 0;
    return true;
}

static bool start_bloom_filter(const chunk_job *job)
{
    if (!job->column->has_bloom_filter || job->statistics.value_count == 0)
        return true;
    value_list coded = dictionary_values(&job->encoder->dictionary);
    if (job->coded_count == 0)
        coded.count = 0;
    if (!bloom_filter_start(&job->chunk->filter,
                            coded.count + job->statistics.value_count - job->id_count))
        return false;
    bloom_filter_add(&job->chunk->filter, coded);
    return true;
}

/* Finds the fragments that share a page with `first`, and returns the index after them. */
static size_t find_page_end(const chunk_job *job, size_t first, page_record *page,
                            value_statistics *statistics)
{
    size_t limit = first < job->coded_count ? job->coded_count : job->fragment_count;
    size_t plain_size = 0;
    size_t end = first;
    for (; end < limit; end++) {
        const column_fragment *fragment = job->fragments[end];
        size_t value_count = statistics->value_count + fragment->statistics.value_count;
        size_t null_count = statistics->null_count + fragment->statistics.null_count;
        plain_size += fragment->plain_size;
        if (end > first &&
            (fragment->form == FRAGMENT_PAGE || job->fragments[first]->form == FRAGMENT_PAGE ||
             value_count > PAGE_VALUES || value_count + null_count > PAGE_ENTRIES ||
             plain_size > PAGE_PLAIN_SIZE))
            break;
        statistics_merge(statistics, &fragment->statistics, job->column->physical);
        page->row_count += (uint32_t)fragment->row_count;
    }
    page->value_count = (uint32_t)statistics->value_count;
    page->null_count = (uint32_t)statistics->null_count;
    return end;
}

static bool write_data_page(const chunk_job *job, size_t first, size_t end, size_t first_value,
                            page_record *page)
{
    parquet_encoder *encoder = job->encoder;
    column_fragment *const *fragments = job->fragments + first;
    if (fragments[0]->form == FRAGMENT_PAGE) {
        *page = fragments[0]->page;
        return buffer_append(&encoder->pages, fragments[0]->stored, page_size(page));
    }
    if (!fragment_join_levels(encoder, fragments, end - first) || !page_begin(encoder))
        return false;
    if (first < job->coded_count)
        return page_put_ids(encoder, job->options, encoder->ids.items + first_value,
                            page->value_count, page) &&
               page_end(encoder, job->options, page);
    value_list values;
    if (!fragment_join_values(encoder, job->column, fragments, end - first, &values))
        return false;
    if (job->column->has_bloom_filter)
        bloom_filter_add(&job->chunk->filter, values);
    return page_put_values(encoder, job->options, job->column, values, page) &&
           page_end(encoder, job->options, page);
}

/* Moves the encoder's pages into the chunk. If that must grow, it also gets room for the fragments
 * from `next` on, whose pages are seldom larger than they are. */
static bool move_pages(const chunk_job *job, size_t next)
{
    column_chunk *chunk = job->chunk;
    byte_buffer *pages = &job->encoder->pages;
    size_t capacity = chunk->size + pages->size;
    if (capacity > chunk->bytes.capacity) {
        for (size_t i = next; i < job->fragment_count; i++)
            capacity += job->fragments[i]->memory.capacity;
        slab_allocator *slabs = encoder_slabs(job->encoder, job->options);
        if (slabs == NULL || !block_grow(&chunk->bytes, slabs, capacity, chunk->size))
            return false;
    }
    memcpy(chunk->bytes.data + chunk->size, pages->data, pages->size);
    chunk->size += pages->size;
    pages->size = 0;
    return true;
}

static bool write_data_pages(const chunk_job *job)
{
    parquet_encoder *encoder = job->encoder;
    encoder->page_statistics.count = 0;
    for (size_t first = 0, first_value = 0; first < job->fragment_count;) {
        page_record page = {0};
        value_statistics statistics = {0};
        size_t end = find_page_end(job, first, &page, &statistics);
        if (!write_data_page(job, first, end, first_value, &page) ||
            !ARRAY_PUSH(&job->chunk->pages, page) ||
            !ARRAY_PUSH(&encoder->page_statistics, statistics))
            return false;
        if ((end == job->fragment_count || encoder->pages.size >= MAX_HELD_PAGES_SIZE) &&
            !move_pages(job, end))
            return false;
        first = end;
        first_value += page.value_count;
    }
    return statistics_write_column_index(encoder->page_statistics.items,
                                         encoder->page_statistics.count, job->column,
                                         &job->chunk->column_index);
}

static bool exceeds_float64(const parquet_field *column, const value_statistics *statistics)
{
    const int64_t limit = (int64_t)1 << 53;
    if (statistics->value_count == 0)
        return false;
    if (column->type.id == TYPE_UINT64)
        return statistics->keys.max > order_key(ORDER_UNSIGNED, (uint64_t)limit);
    return column->type.id == TYPE_INT64 &&
           (statistics->keys.min < -limit || statistics->keys.max > limit);
}

bool chunk_encode(parquet_encoder *encoder, const parquet_options *options,
                  const parquet_field *column, const fragment_list *fragments, dictionary_use use,
                  column_chunk *chunk)
{
    chunk_job job = {.encoder = encoder,
                     .options = options,
                     .column = column,
                     .fragments = fragments->items,
                     .fragment_count = fragments->count,
                     .use = use,
                     .chunk = chunk};
    for (size_t i = 0; i < fragments->count; i++)
        statistics_merge(&job.statistics, &fragments->items[i]->statistics, column->physical);
    /* A few values among nulls are too little evidence to deny the later chunks a dictionary. */
    if (use == DICTIONARY_IF_SMALLER && options->version == 1 &&
        column->physical == PHYSICAL_BYTE_ARRAY &&
        job.statistics.value_count < MIN(job.statistics.null_count, MIN_JUDGED_VALUES))
        job.use = DICTIONARY_ALWAYS;
    chunk->value_count = job.statistics.value_count;
    chunk->null_count = job.statistics.null_count;
    chunk->exceeds_float64 = exceeds_float64(column, &job.statistics);

    encoder->pages.size = 0;
    return build_dictionary(&job) && settle_dictionary(&job) && start_bloom_filter(&job) &&
           write_data_pages(&job) && statistics_write(&job.statistics, column, &chunk->statistics);
}

void chunk_free(column_chunk *chunk)
{
    block_free(&chunk->bytes);
    buffer_free(&chunk->filter.bytes);
    free(chunk->pages.items);
    buffer_free(&chunk->statistics);
    buffer_free(&chunk->column_index);
    *chunk = (column_chunk){0};
}
