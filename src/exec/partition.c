/* Pieces of one input for many processes to read, and the surveys that give them one schema. */
#include <stdlib.h>

#include "base/error.h"
#include "base/hex.h"
#include "exec/scan.h"
#include "table/portable.h"

typedef ARRAY_OF(cursor) cursor_list;

/* What a token starts with, so that one from other files or another version is refused. */
typedef struct {
    char version[16];
    uint64_t files;
    int64_t bytes;
} token_stamp;

static token_stamp stamp_of(const rowmill_scan *scan)
{
    return (token_stamp){ROWMILL_VERSION, source_count(scan->work.source),
                         scan->progress.bytes_total};
}

static bool add_token(const rowmill_scan *scan, rowmill_options *options, const char *name,
                      rowmill_text bytes)
{
    token_stamp stamp = stamp_of(scan);
    byte_buffer digits = {0};
    bool ok = hex_append(&digits, (rowmill_text){(const char *)&stamp, sizeof stamp}) &&
              hex_append(&digits, bytes) &&
              rowmill_options_add(options, name, digits.data) == ROWMILL_OK;
    buffer_free(&digits);
    return ok;
}

static rowmill_status refuse_token(const char *name, rowmill_error *error)
{
    return rowmill_error_set(
        error, ROWMILL_PLAN_ERROR,
        "%s: it was not made from these files by this version of rowmill (make it again)", name);
}

static rowmill_status read_token(const rowmill_scan *scan, const char *name, const char *digits,
                                 byte_buffer *decoded, rowmill_text *bytes, rowmill_error *error)
{
    decoded->size = 0;
    if (!hex_decode(decoded, text_of(digits)))
        return error_out_of_memory(error);
    token_stamp expected = stamp_of(scan);
    token_stamp stamp;
    *bytes = buffer_text(decoded);
    if (!text_take(bytes, &stamp, sizeof stamp) || memcmp(&stamp, &expected, sizeof stamp) != 0)
        return refuse_token(name, error);
    return ROWMILL_OK;
}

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
        numbers[0] + (numbers[1] > 0) > source_count(scan->work.source) || numbers[0] == UINT64_MAX)
        return refuse_token("partition", error);
    at->at = (position){numbers[0], (int64_t)numbers[1]};
    at->state.size = 0;
    rowmill_text state = text_take_text(saved, numbers[2]);
    return buffer_append(&at->state, state.data, state.size) ? ROWMILL_OK
                                                             : error_out_of_memory(error);
}

rowmill_status scan_read_partition(rowmill_scan *scan, rowmill_error *error)
{
    const char *digits = rowmill_options_get(scan->work.options, "partition");
    if (digits == NULL)
        return ROWMILL_OK;
    scan->is_partition = true;
    byte_buffer decoded = {0};
    rowmill_text bytes;
    rowmill_status status = read_token(scan, "partition", digits, &decoded, &bytes, error);
    if (status == ROWMILL_OK)
        status = load_cursor(scan, &bytes, &scan->from, error);
    if (status == ROWMILL_OK)
        status = load_cursor(scan, &bytes, &scan->until, error);
    buffer_free(&decoded);
    return status;
}

static rowmill_status learn_survey(const rowmill_scan *scan, shared_schema *schema,
                                   const char *digits, rowmill_error *error)
{
    byte_buffer decoded = {0};
    arena memory = {0};
    rowmill_text bytes;
    const column *row = NULL;
    rowmill_status status = read_token(scan, "survey", digits, &decoded, &bytes, error);
    if (status == ROWMILL_OK &&
        (status = schema_load(bytes, scan->work.max_depth, &memory, &row)) != ROWMILL_OK)
        status = status == ROWMILL_PLAN_ERROR ? refuse_token("survey", error)
                                              : error_out_of_memory(error);
    if (status == ROWMILL_OK)
        status = builder_learn_columns(schema->known, row, error);
    arena_free(&memory);
    buffer_free(&decoded);
    return status;
}

rowmill_status scan_read_surveys(const rowmill_scan *scan, binding *bound, rowmill_error *error)
{
    const rowmill_options *options = scan->work.options;
    if (!options_has(options, "survey"))
        return ROWMILL_OK;
    shared_schema schema;
    rowmill_status status =
        shared_schema_init(&schema, &bound->head->state->settings, bound->head, false, error);
    const char *digits = NULL;
    for (size_t i = 0;
         status == ROWMILL_OK && rowmill_options_get_at(options, "survey", i, NULL, &digits); i++)
        status = learn_survey(scan, &schema, digits, error);
    if (status == ROWMILL_OK)
        status = schema_copy(bound->plan, schema.known, &bound->settled, error);
    shared_schema_free(&schema);
    return status;
}

rowmill_status rowmill_scan_survey(rowmill_scan *scan, rowmill_options **survey,
                                   rowmill_error *error)
{
    rowmill_error spare;
    error = error != NULL ? error : &spare;
    rowmill_options *made = rowmill_options_new();
    byte_buffer saved = {0};
    pthread_mutex_lock(&scan->lock);
    scan_start_report(scan);
    rowmill_status status = scan_settle(scan, error);
    if (status == ROWMILL_OK &&
        !(made != NULL && builder_save_schema(scan->bound->settled, &saved) &&
          add_token(scan, made, "survey", buffer_text(&saved))))
        status = error_out_of_memory(error);
    pthread_mutex_unlock(&scan->lock);
    buffer_free(&saved);
    if (status == ROWMILL_OK)
        *survey = made;
    else
        rowmill_options_free(made);
    return status;
}

static bool add_cut(cursor_list *cuts, const cursor *cut)
{
    if (cuts->count > 0 && !position_is_before(cuts->items[cuts->count - 1].at, cut->at))
        return true;
    return ARRAY_PUSH(cuts, (cursor){0}) && cursor_copy(&cuts->items[cuts->count - 1], cut);
}

/* Moves `cut` on to a record. A file that cannot be cut is left whole. An exact cut parses up to
 * there from the cut before. */
static rowmill_status find_cut(rowmill_scan *scan, segment_reader *self, const cursor *before,
                               bool is_exact, cursor *cut, rowmill_error *error)
{
    const job *work = &scan->work;
    position wanted = cut->at;
    input_file *file = NULL;
    rowmill_status status = input_open(work, wanted.file, self->settings.waits, 0, 0, &file, error);
    if (status != ROWMILL_OK)
        return status;
    cut->at.offset = 0;
    bool is_cut =
        wanted.offset > 0 && feed_size(file->bytes) >= 0 && reader_warm_up(self, file, cut);
    /* Carried values cannot be guessed. */
    is_exact |= is_cut && (saved_state_carries(buffer_text(&cut->state)) ||
                           options_has(work->options, "context") || work->adapter->split == NULL);
    if (is_cut && is_exact) {
        pass_settings settings = scan_pass_settings(scan, scan->bound, scan->bound->head);
        settings.from = before->at.file == wanted.file ? before : &(cursor){.at = {wanted.file, 0}};
        settings.until = wanted;
        settings.skips_values = true;
        pass *trip = NULL;
        status = pass_new(&settings, &trip, error);
        if (status == ROWMILL_OK)
            status = pass_finish(trip, error);
        if (status == ROWMILL_OK && !cursor_copy(cut, &trip->at))
            status = error_out_of_memory(error);
        pass_free(trip);
    } else if (is_cut) {
        cut->at.offset =
            reader_split(self, file, wanted.offset, INT64_MAX, buffer_text(&cut->state));
        is_cut = cut->at.offset >= 0 && reader_warm_up(self, file, cut);
    }
    if (!is_cut) {
        cut->at = (position){
            wanted.file + (wanted.offset > source_stored_size(work->source, wanted.file) / 2), 0};
        cut->state.size = 0;
    }
    input_leave(file);
    return status;
}

static rowmill_status find_cuts(rowmill_scan *scan, int64_t count, bool is_exact, cursor_list *cuts,
                                rowmill_error *error)
{
    const job *work = &scan->work;
    shared_schema schema;
    rowmill_status status = shared_schema_init(&schema, &scan->bound->head->state->settings,
                                               scan->bound->head, false, error);
    segment_reader self = {.settings = {.work = work,
                                        .schema = &schema,
                                        .waits = scan_interrupter(scan),
                                        .chunk_size = HEAD_BYTES}};
    int64_t total = scan->progress.bytes_total;
    count = MIN(count, total);
    if (status == ROWMILL_OK && !add_cut(cuts, &scan->from))
        status = error_out_of_memory(error);
    for (int64_t i = 1; i < count && status == ROWMILL_OK; i++) {
        const cursor *before = &cuts->items[cuts->count - 1];
        cursor cut = {.at = position_after(work->source, (int64_t)((__int128_t)total * i / count))};
        if (!position_is_before(before->at, cut.at))
            continue;
        status = find_cut(scan, &self, before, is_exact, &cut, error);
        if (status == ROWMILL_OK && !add_cut(cuts, &cut))
            status = error_out_of_memory(error);
        buffer_free(&cut.state);
    }
    if (status == ROWMILL_OK && !add_cut(cuts, &scan->until))
        status = error_out_of_memory(error);
    reader_free(&self);
    shared_schema_free(&schema);
    return status;
}

static rowmill_status check_divisible(const rowmill_scan *scan, int64_t count, rowmill_error *error)
{
    static const char *const whole_input_options[] = {"limit", "rejects", "max_errors",
                                                      "partition"};
    for (size_t i = 0; i < COUNT_OF(whole_input_options); i++)
        if (options_has(scan->work.options, whole_input_options[i]))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "%s cannot be shared among partitions (leave it out)",
                                     whole_input_options[i]);
    if (source_has_pipe(scan->work.source))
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
    cursor_list cuts = {0};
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
            !(made != NULL && save_cursor(&saved, &cuts.items[i]) &&
              save_cursor(&saved, &cuts.items[i + 1]) &&
              add_token(scan, made, "partition", buffer_text(&saved))))
            status = error_out_of_memory(error);
        buffer_free(&cuts.items[i].state);
    }
    buffer_free(&saved);
    free(cuts.items);
    if (status == ROWMILL_OK)
        *pieces = made;
    else
        rowmill_options_free(made);
    return status;
}
