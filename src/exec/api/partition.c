/* Cutting one input into partitions, which other processes read.
 *
 * A cut is a cursor at the start of a record. It is either guessed, as a worker guesses the start
 * of its task, or found exactly by parsing up to it. A wrong guess is noticed when the partition
 * before it is read, since that must end exactly at the cut. */
#include <stdlib.h>

#include "adapter/open_context.h"
#include "base/error.h"
#include "exec/scan/access.h"
#include "exec/scan/partition_token.h"
#include "exec/scan/prepare.h"
#include "plan/options.h"
#include "plan/table_names.h"

typedef struct {
    cursor place;
    bool is_guess;
} partition_cut;

typedef ARRAY_OF(partition_cut) cut_list;

static const cursor *last_cut(const cut_list *cuts)
{
    return &cuts->items[cuts->count - 1].place;
}

/* A cut that is not past the last one is left out, so no partition is empty. */
static bool add_cut(cut_list *cuts, const cursor *place, bool is_guess)
{
    if (cuts->count > 0 && !position_is_before(last_cut(cuts)->at, place->at))
        return true;
    return ARRAY_PUSH(cuts, (partition_cut){.is_guess = is_guess}) &&
           cursor_copy(&cuts->items[cuts->count - 1].place, place);
}

static void move_before_file(cursor *place, size_t file)
{
    place->at = (position){file, 0};
    place->state.size = 0;
}

/* Finds the first record at or after `wanted`, by parsing from the previous cut. */
static rowmill_status parse_to_cut(rowmill_scan *scan, const cursor *previous, position wanted,
                                   cursor *place, rowmill_error *error)
{
    const cursor file_start = {.at = {wanted.file, 0}};
    pass_settings settings = scan_pass_settings(scan, scan->binding->head_schema, PASS_COUNTS_ROWS);
    settings.from = previous->at.file == wanted.file ? previous : &file_start;
    settings.until = wanted;
    read_pass *pass = NULL;
    rowmill_status status = pass_run(&settings, &pass, error);
    if (status == ROWMILL_OK && !cursor_copy(place, &pass->verified))
        status = error_out_of_memory(error);
    pass_free(pass);
    return status;
}

/* `place` comes with the state of the file's first record. A guess that is plainly wrong becomes
 * the start of the file, which add_cut then usually leaves out. */
static void guess_cut(segment_parser *parser, input_file *file, int64_t wanted, cursor *place)
{
    place->at.offset =
        segment_parser_split(parser, file, wanted, INT64_MAX, buffer_text(&place->state));
    if (place->at.offset < 0)
        move_before_file(place, file->index + 1);
    else if (!segment_parser_seek_record(parser, file, place))
        move_before_file(place, file->index);
}

/* Carried values and years depend on all the input before a cut, so they cannot be guessed. */
static bool can_guess(const scan_config *config, const cursor *first_record)
{
    return config->adapter->split != NULL &&
           (config->adapter->flags & ROWMILL_ADAPTER_CARRIES_VALUES) == 0 &&
           !options_has(config->options, "context") && !options_has(config->options, "year") &&
           !saved_state_carries(buffer_text(&first_record->state));
}

/* Adds a cut at a record near `wanted`, or at the nearer end of a file that cannot be cut. */
static rowmill_status find_cut(rowmill_scan *scan, segment_parser *parser, position wanted,
                               bool is_exact, cut_list *cuts, rowmill_error *error)
{
    const scan_config *config = &scan->config;
    input_file *file = NULL;
    rowmill_status status =
        input_open(config, wanted.file, parser->settings.cancel, 0, 0, &file, error);
    if (status != ROWMILL_OK)
        return status;
    cursor place = {.at = {wanted.file, 0}};
    if (wanted.offset == 0 || plan_reads_documents(scan->binding->plan) ||
        decoded_input_size(file->bytes) < 0 ||
        !segment_parser_seek_record_at(parser, file, place.at, &place)) {
        int64_t middle = source_stored_size(config->source, wanted.file) / 2;
        move_before_file(&place, wanted.file + (wanted.offset > middle));
    } else if (is_exact || !can_guess(config, &place)) {
        is_exact = true;
        status = parse_to_cut(scan, last_cut(cuts), wanted, &place, error);
    } else {
        guess_cut(parser, file, wanted.offset, &place);
    }
    if (status == ROWMILL_OK && !add_cut(cuts, &place, !is_exact && place.at.offset > 0))
        status = error_out_of_memory(error);
    buffer_free(&place.state);
    input_release(file);
    return status;
}

/* The cuts include the start and the end of the input. */
static rowmill_status find_cuts(rowmill_scan *scan, segment_parser *parser, int64_t count,
                                bool is_exact, cut_list *cuts, rowmill_error *error)
{
    int64_t total = scan->progress.bytes_total;
    count = MIN(count, total);
    if (!add_cut(cuts, &scan->from, false))
        return error_out_of_memory(error);
    for (int64_t i = 1; i < count; i++) {
        position wanted =
            position_after(scan->config.source, (int64_t)((__int128_t)total * i / count));
        if (position_is_before(last_cut(cuts)->at, wanted)) {
            rowmill_status status = find_cut(scan, parser, wanted, is_exact, cuts, error);
            if (status != ROWMILL_OK)
                return status;
        }
    }
    return add_cut(cuts, &scan->until, false) ? ROWMILL_OK : error_out_of_memory(error);
}

/* A row of a related table that is read in parts must stay in one partition, to get one key. */
static void drop_cuts_within_rows(cut_list *cuts)
{
    size_t kept = 0;
    for (size_t i = 0; i < cuts->count; i++) {
        if (saved_state_has_entered(buffer_text(&cuts->items[i].place.state)))
            buffer_free(&cuts->items[i].place.state);
        else
            cuts->items[kept++] = cuts->items[i];
    }
    cuts->count = kept;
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
    if (scan->on_reject.call != NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "on_reject cannot be shared among partitions (leave it out)");
    if (source_has_pipe(scan->config.source))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "a pipe cannot be partitioned (save it to a file first)");
    return count < 1 ? rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                         "the number of partitions must be at least 1")
                     : ROWMILL_OK;
}

static rowmill_status make_partitions(rowmill_scan *scan, int64_t count, bool is_exact,
                                      rowmill_options *partitions, rowmill_error *error)
{
    rowmill_status status = scan_prepare(scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = check_divisible(scan, count, error);
    if (status != ROWMILL_OK)
        return status;

    cut_list cuts = {0};
    shared_schema schema;
    segment_parser parser = {.settings = scan_parser_settings(scan, &schema, HEAD_BYTES)};
    builder_settings building = schema_settings(scan->binding->plan);
    status = shared_schema_init(&schema, &building, scan->binding->head_schema, false, error);
    if (status == ROWMILL_OK)
        status = find_cuts(scan, &parser, count, is_exact, &cuts, error);
    drop_cuts_within_rows(&cuts);
    for (size_t i = 0; i + 1 < cuts.count && status == ROWMILL_OK; i++)
        if (!partition_token_add(scan, partitions, &cuts.items[i].place, &cuts.items[i + 1].place,
                                 cuts.items[i].is_guess))
            status = error_out_of_memory(error);

    segment_parser_free(&parser);
    shared_schema_free(&schema);
    for (size_t i = 0; i < cuts.count; i++)
        buffer_free(&cuts.items[i].place.state);
    free(cuts.items);
    return status;
}

rowmill_status rowmill_scan_partition(rowmill_scan *scan, int64_t count, bool exact,
                                      rowmill_options **pieces, rowmill_error *error)
{
    rowmill_error ignored;
    rowmill_options *made = rowmill_options_new();
    if (made == NULL)
        return error_out_of_memory(error);
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK) {
        rowmill_options_free(made);
        return status;
    }
    status = make_partitions(scan, count, exact, made, error != NULL ? error : &ignored);
    scan_unlock(scan);
    if (status == ROWMILL_OK)
        *pieces = made;
    else
        rowmill_options_free(made);
    return status;
}
