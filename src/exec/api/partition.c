/* Pieces of one input for many processes to read. */
#include <stdlib.h>

#include "base/error.h"
#include "exec/scan/partition_token.h"
#include "formats/formats.h"

typedef struct {
    cursor place;
    uint8_t is_guess;
} cut;

typedef ARRAY_OF(cut) cut_list;

static bool save_cursor(byte_buffer *saved, const cursor *at)
{
    uint64_t numbers[] = {at->at.file, (uint64_t)at->at.offset, at->state.size};
    return buffer_append(saved, numbers, sizeof numbers) &&
           buffer_append(saved, at->state.data, at->state.size);
}

static rowmill_status load_cursor(const rowmill_scan *scan, rowmill_text *saved, cursor *at,
                                  rowmill_error *error)
{
    uint64_t numbers[3];
    if (!text_take(saved, numbers, sizeof numbers) || numbers[1] > INT64_MAX / 4 ||
        numbers[2] > saved->size ||
        numbers[0] + (numbers[1] > 0) > source_count(scan->config.source) ||
        numbers[0] == UINT64_MAX)
        return partition_token_refuse("partition", error);
    at->at = (position){numbers[0], (int64_t)numbers[1]};
    at->state.size = 0;
    rowmill_text state = text_take_text(saved, numbers[2]);
    return buffer_append(&at->state, state.data, state.size) ? ROWMILL_OK
                                                             : error_out_of_memory(error);
}

rowmill_status scan_read_partition(rowmill_scan *scan, rowmill_error *error)
{
    const char *digits = rowmill_options_get(scan->config.options, "partition");
    if (digits == NULL)
        return ROWMILL_OK;
    scan->is_partition = true;
    byte_buffer decoded = {0};
    rowmill_text bytes;
    rowmill_status status =
        partition_token_read(scan, "partition", digits, &decoded, &bytes, error);
    if (status == ROWMILL_OK)
        status = load_cursor(scan, &bytes, &scan->from, error);
    if (status == ROWMILL_OK)
        status = load_cursor(scan, &bytes, &scan->until, error);
    scan->is_from_guessed = status == ROWMILL_OK && bytes.size > 0 && bytes.data[0] != 0;
    buffer_free(&decoded);
    return status;
}

/* Leaves out a cut that is not past the last. */
static bool add_cut(cut_list *cuts, const cursor *place, bool is_guess)
{
    if (cuts->count > 0 && !position_is_before(cuts->items[cuts->count - 1].place.at, place->at))
        return true;
    return ARRAY_PUSH(cuts, (cut){.is_guess = is_guess}) &&
           cursor_copy(&cuts->items[cuts->count - 1].place, place);
}

static void cut_before_file(cursor *place, size_t file)
{
    place->at = (position){file, 0};
    place->state.size = 0;
}

/* The first record at or after `wanted`, by parsing up to there from the cut before. */
static rowmill_status parse_to_cut(rowmill_scan *scan, const cursor *before, position wanted,
                                   cursor *place, rowmill_error *error)
{
    const cursor file_start = {.at = {wanted.file, 0}};
    pass_settings settings = scan_pass_settings(scan, scan->bound, scan->bound->head);
    settings.from = before->at.file == wanted.file ? before : &file_start;
    settings.until = wanted;
    settings.skips_values = true;
    read_pass *pass = NULL;
    rowmill_status status = pass_new(&settings, &pass, error);
    if (status == ROWMILL_OK)
        status = pass_finish(pass, error);
    if (status == ROWMILL_OK && !cursor_copy(place, &pass->at))
        status = error_out_of_memory(error);
    pass_free(pass);
    return status;
}

/* `place` comes with the state of the file's first record. A guess that is plainly wrong falls back
 * to the start of the file, and so is left out. */
static void guess_cut(segment_parser *self, input_file *file, int64_t wanted, cursor *place)
{
    place->at.offset =
        segment_parser_split(self, file, wanted, INT64_MAX, buffer_text(&place->state));
    if (place->at.offset < 0)
        cut_before_file(place, file->index + 1);
    else if (!segment_parser_warm_up(self, file, place))
        cut_before_file(place, file->index);
}

/* Carried values cannot be guessed, and a report may have its first group header anywhere. */
static bool can_guess(const scan_config *config, const cursor *first_record)
{
    return config->adapter->split != NULL && config->adapter != &CRYSTAL_ADAPTER &&
           !options_has(config->options, "context") &&
           !saved_state_carries(buffer_text(&first_record->state));
}

/* Adds a cut at a record near `wanted`, or at the nearer end of a file that cannot be cut. */
static rowmill_status find_cut(rowmill_scan *scan, segment_parser *self, position wanted,
                               bool is_exact, cut_list *cuts, rowmill_error *error)
{
    const scan_config *config = &scan->config;
    input_file *file = NULL;
    rowmill_status status =
        input_open(config, wanted.file, self->settings.cancel, 0, 0, &file, error);
    if (status != ROWMILL_OK)
        return status;
    cursor place = {.at = {wanted.file, 0}};
    if (wanted.offset == 0 || decoded_input_size(file->bytes) < 0 ||
        !segment_parser_warm_up(self, file, &place)) {
        int64_t middle = source_stored_size(config->source, wanted.file) / 2;
        cut_before_file(&place, wanted.file + (wanted.offset > middle));
    } else if (is_exact || !can_guess(config, &place)) {
        is_exact = true;
        status = parse_to_cut(scan, &cuts->items[cuts->count - 1].place, wanted, &place, error);
    } else {
        guess_cut(self, file, wanted.offset, &place);
    }
    if (status == ROWMILL_OK && !add_cut(cuts, &place, !is_exact && place.at.offset > 0))
        status = error_out_of_memory(error);
    buffer_free(&place.state);
    input_release(file);
    return status;
}

static rowmill_status find_cuts(rowmill_scan *scan, int64_t count, bool is_exact, cut_list *cuts,
                                rowmill_error *error)
{
    const scan_config *config = &scan->config;
    shared_schema schema;
    rowmill_status status = shared_schema_init(&schema, &scan->bound->head->state->settings,
                                               scan->bound->head, false, error);
    segment_parser self = {.settings = {.config = config,
                                        .schema = &schema,
                                        .cancel = scan_cancel_check(scan),
                                        .chunk_size = HEAD_BYTES}};
    int64_t total = scan->progress.bytes_total;
    count = MIN(count, total);
    if (status == ROWMILL_OK && !add_cut(cuts, &scan->from, false))
        status = error_out_of_memory(error);
    for (int64_t i = 1; i < count && status == ROWMILL_OK; i++) {
        position wanted = position_after(config->source, (int64_t)((__int128_t)total * i / count));
        if (position_is_before(cuts->items[cuts->count - 1].place.at, wanted))
            status = find_cut(scan, &self, wanted, is_exact, cuts, error);
    }
    if (status == ROWMILL_OK && !add_cut(cuts, &scan->until, false))
        status = error_out_of_memory(error);
    segment_parser_free(&self);
    shared_schema_free(&schema);
    return status;
}

static rowmill_status check_divisible(const rowmill_scan *scan, int64_t count, rowmill_error *error)
{
    static const char *const whole_input_options[] = {"limit", "rejects", "max_errors",
                                                      "partition"};
    for (size_t i = 0; i < COUNT_OF(whole_input_options); i++)
        if (options_has(scan->config.options, whole_input_options[i]))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "%s cannot be shared among partitions (leave it out)",
                                     whole_input_options[i]);
    if (source_has_pipe(scan->config.source))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "a pipe cannot be partitioned (save it to a file first)");
    return count < 1 ? rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                         "the number of partitions must be at least 1")
                     : ROWMILL_OK;
}

rowmill_status rowmill_scan_partition(rowmill_scan *scan, int64_t count, bool exact,
                                      rowmill_options **pieces, rowmill_error *error)
{
    rowmill_error spare;
    error = error != NULL ? error : &spare;
    cut_list cuts = {0};
    pthread_mutex_lock(&scan->lock);
    rowmill_status status = scan_prepare(scan, error);
    if (status == ROWMILL_OK)
        status = check_divisible(scan, count, error);
    if (status == ROWMILL_OK)
        status = find_cuts(scan, count, exact, &cuts, error);
    pthread_mutex_unlock(&scan->lock);

    rowmill_options *made = rowmill_options_new();
    byte_buffer saved = {0};
    for (size_t i = 0; i < cuts.count; i++) {
        saved.size = 0;
        if (status == ROWMILL_OK && i + 1 < cuts.count &&
            !(made != NULL && save_cursor(&saved, &cuts.items[i].place) &&
              save_cursor(&saved, &cuts.items[i + 1].place) &&
              buffer_append(&saved, &cuts.items[i].is_guess, 1) &&
              partition_token_add(scan, made, "partition", buffer_text(&saved))))
            status = error_out_of_memory(error);
        buffer_free(&cuts.items[i].place.state);
    }
    buffer_free(&saved);
    free(cuts.items);
    if (status == ROWMILL_OK)
        *pieces = made;
    else
        rowmill_options_free(made);
    return status;
}
