#include "exec/pass/segment_parser.h"

#include <assert.h>
#include <stdlib.h>

#include "adapter/open_context.h"
#include "adapter/skeleton.h"
#include "base/error.h"
#include "table/batch/dictionary.h"
#include "table/batch/take_rows.h"
#include "table/column/misfits.h"
#include "table/column/settle.h"
#include "table/column/sibling_spellings.h"
#include "table/column/trailing_zeros.h"
#include "table/row/batch_size.h"
#include "table/schema/apply.h"
#include "table/schema/snapshot.h"

/* A window of this size stays in the core's own cache while it is read, validated and parsed. */
#define WINDOW_BYTES (256 * KIB)

/* How far a window reaches past the end of its range, so that it usually holds the last record. */
#define OVERHANG_BYTES (8 * KIB)

/* How much input the adapter's `split` sees at once. */
#define SPLIT_BYTES (32 * KIB)

/* Surveying the start of a larger file adds little to the cost of reading it. */
#define SMALL_FILE_BYTES (512 * KIB)

enum { SAMPLED_FRACTIONS = 200 };

static void drop_adapter_parser(segment_parser *parser)
{
    const rowmill_adapter *adapter = parser->settings.config->adapter;
    if (parser->has_adapter_parser && adapter->new_parser != NULL && adapter->free_parser != NULL)
        adapter->free_parser(parser->adapter_parser);
    parser->has_adapter_parser = false;
}

static rowmill_builder *drop_sink(segment_parser *parser)
{
    drop_adapter_parser(parser);
    rowmill_builder *builder = sink_free(parser->sink);
    parser->sink = NULL;
    return builder;
}

static void drop_file(segment_parser *parser)
{
    drop_adapter_parser(parser);
    input_release(parser->file);
    parser->file = NULL;
}

void segment_parser_free(segment_parser *parser)
{
    if (parser->settings.config == NULL)
        return;
    builder_free(drop_sink(parser));
    drop_file(parser);
    block_free(&parser->window.memory);
}

/* Gives `builder` the buffer sizes that `old` has found. Without them it is only slower. */
static void carry_sizes_over(rowmill_builder *builder, const rowmill_builder *old)
{
    const table_schema *sizes = schema_of_builder(old, NULL);
    if (sizes != NULL)
        builder_apply_sizes(builder, sizes);
    schema_release(sizes);
}

static int64_t find_line(void *context, int64_t offset)
{
    const segment_parser *parser = context;
    /* A sample window is far into its file, and its warnings are dropped anyway. */
    bool is_window = parser->settings.ignores_faults && !parser->settings.infers_head;
    return is_window ? 0 : decoded_input_line_at(parser->file->bytes, offset);
}

/* Keeping a float takes ten times as long as reading it, so only a small input has all its floats
 * kept. An input of unknown size may be small. */
static int64_t count_fractions_to_keep(const rowmill_source *source)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < source_count(source) && bytes <= HEAD_BYTES; i++)
        bytes += MAX(source_stored_size(source, i), 0);
    return bytes <= HEAD_BYTES ? INT64_MAX : SAMPLED_FRACTIONS;
}

/* A builder is reused only as long as it has exactly the shared schema. */
static rowmill_status prepare_sink(segment_parser *parser)
{
    const segment_parser_settings *settings = &parser->settings;
    if (parser->sink != NULL && parser->schema_version == settings->schema->version)
        return ROWMILL_OK;
    rowmill_builder *old = drop_sink(parser);
    rowmill_builder *builder = NULL;
    rowmill_status status = shared_schema_new_builder(settings->schema, &builder,
                                                      &parser->schema_version, &parser->error);
    if (status == ROWMILL_OK && old != NULL)
        carry_sizes_over(builder, old);
    builder_free(old);
    if (status != ROWMILL_OK)
        return status;
    if (settings->infers_head && !settings->reads_file_alone)
        builder_start_keeping_fractions(builder, count_fractions_to_keep(settings->config->source));
    parser->sink =
        sink_new(builder, &(sink_settings){.max_record_size = settings->config->max_record_size,
                                           .kernel = settings->config->kernel,
                                           .logs_all_rejects = settings->logs_all_rejects,
                                           .ignores_faults = settings->ignores_faults,
                                           .counts_all_records = settings->counts_all_records,
                                           .find_line = find_line,
                                           .context = parser,
                                           .file_column = settings->config->file_column});
    if (parser->sink == NULL)
        return error_out_of_memory(&parser->error);
    parser->sink->state->error = &parser->error;
    return ROWMILL_OK;
}

static rowmill_status prepare_file(segment_parser *parser, position at, input_file *open_file)
{
    if (open_file != NULL && open_file->index == at.file) {
        if (parser->file != open_file) {
            drop_file(parser);
            parser->file = input_retain(open_file);
        }
        parser->owns_file = false;
        return ROWMILL_OK;
    }
    if (parser->file != NULL && parser->owns_file && parser->file->index == at.file &&
        parser->released <= at.offset)
        return ROWMILL_OK;
    drop_file(parser);
    parser->owns_file = true;
    parser->released = 0;
    return input_open(parser->settings.config, at.file, parser->settings.cancel, 0, 0,
                      &parser->file, &parser->error);
}

spelling_scope file_spelling_scope(const scan_config *config, size_t index)
{
    int64_t size = source_stored_size(config->source, index);
    return size >= 0 && size <= SMALL_FILE_BYTES ? FILE_PRESUMED : FILE_UNKNOWN;
}

static rowmill_status ask_spelling(void *context, const column *field, spelling_answer *answer,
                                   rowmill_error *error)
{
    const segment_parser *parser = context;
    spelling_source *source = parser->settings.config->spellings;
    return source->ask(source, parser->file, parser->settings.cancel, field, answer, error);
}

/* Text that was decoded or carried is not in the chunk, so it gets the line of its record. */
static int64_t find_line_of_text(void *context, const char *text)
{
    const rowmill_sink *sink = ((const segment_parser *)context)->sink;
    if (sink->state->chunk == NULL)
        return 0;
    const char *at = sink_is_in_chunk(sink, text) ? text : sink->row_start;
    return sink_is_in_chunk(sink, at) ? find_line(context, sink_offset_of(sink, at)) : 0;
}

static builder_file describe_file(segment_parser *parser)
{
    const scan_config *config = parser->settings.config;
    bool is_alone = parser->settings.reads_file_alone || source_count(config->source) == 1;
    return (builder_file){
        .separator = parser->file->header->separator,
        .scope = is_alone ? WHOLE_COLUMN : file_spelling_scope(config, parser->file->index),
        .ask = ask_spelling,
        .find_line = find_line_of_text,
        .index = (uint32_t)parser->file->index,
        .is_head = parser->settings.infers_head && !parser->settings.reads_file_alone,
        .context = parser};
}

static rowmill_status prepare_adapter_parser(segment_parser *parser)
{
    if (parser->has_adapter_parser)
        return ROWMILL_OK;
    const rowmill_adapter *adapter = parser->settings.config->adapter;
    rowmill_builder *builder = parser->sink->builder;
    builder_file file = describe_file(parser);
    builder_enter_file(builder, &file);
    parser->adapter_parser = parser->file->header->format;
    rowmill_status status = ROWMILL_OK;
    if (adapter->new_parser != NULL)
        status = adapter->new_parser(parser->file->header->format, parser->sink,
                                     &parser->adapter_parser);
    parser->has_adapter_parser = status == ROWMILL_OK;
    builder_keep_columns(builder);
    if (builder_take_failure(builder, &parser->error) != ROWMILL_OK)
        return parser->error.status;
    if (status == ROWMILL_OUT_OF_MEMORY || !sink_enter_file(parser->sink, parser->file->name))
        return error_out_of_memory(&parser->error);
    return status == ROWMILL_OK ? status
                                : rowmill_error_set(&parser->error, status,
                                                    "the %s adapter cannot start", adapter->name);
}

/* Moves the segment past the header, whose warnings and counts belong to the file's first
 * segment. Returns false if memory runs out. */
static bool skip_header(segment_parser *parser, parsed_segment *segment)
{
    const file_header *header = parser->file->header;
    for (size_t i = 0; i < header->warnings.count; i++) {
        if (source_count(parser->settings.config->source) > 1)
            builder_warn(parser->sink->builder, "%s: %s", parser->file->name,
                         header->warnings.items[i]);
        else
            builder_warn(parser->sink->builder, "%s", header->warnings.items[i]);
    }
    segment->figures[ROWMILL_BLANK_ROWS] += header->blank_rows;
    segment->figures[ROWMILL_BYTES_READ] += header->header_bytes;
    segment->max_expanded_size += header->max_expanded_size;
    segment->end.at.offset = header->header_bytes;
    if (segment->first_file_with_text == NULL && !header->is_blank)
        segment->first_file_with_text = parser->file->name;
    return left_out_add_all(&segment->left_out, &header->left_out, SIZE_MAX, parser->file->name);
}

/* A file that is still being written may end in the middle of a record, so its last window is
 * parsed as if more were to come. */
static rowmill_status check_growth(segment_parser *parser, rowmill_chunk *chunk)
{
    bool has_grown = false;
    rowmill_status status =
        decoded_input_check_unchanged(parser->file->bytes, &has_grown, &parser->error);
    chunk->ends_file = !has_grown;
    return status;
}

static void leave_file(segment_parser *parser, parsed_segment *segment, bool has_grown)
{
    if (has_grown)
        builder_warn(parser->sink->builder,
                     "%s has grown since it was opened, so it was read up to the last whole record "
                     "that it had then (scan it anew for the rest)",
                     parser->file->name);
    skeleton_end_file(parser->sink);
    segment->end = (cursor){.at = {parser->file->index + 1, 0},
                            .state = {segment->end.state.data, 0, segment->end.state.capacity}};
}

/* Parses one window from the segment's end, and extends the segment. `leftover` is how many bytes
 * of an unfinished record the previous window held. The window is made twice as large as that, so a
 * long record takes linear time, and `leftover` is updated. */
static rowmill_status parse_window(segment_parser *parser, parsed_segment *segment, int64_t stop,
                                   size_t *leftover)
{
    const scan_config *config = parser->settings.config;
    int64_t offset = segment->end.at.offset;
    int64_t overhang = MIN(OVERHANG_BYTES, parser->settings.chunk_size);
    int64_t size = MIN(MAX(stop - offset, 0), WINDOW_BYTES - overhang) + overhang;
    size = MAX(size, MIN(2 * (int64_t)*leftover, config->max_record_size + WINDOW_BYTES) +
                         4 * (*leftover > 0));

    rowmill_error read_error;
    int64_t patient_until = config->is_fed ? 0 : MAX(segment->start.at.offset, parser->idle_until);
    if (window_read(&parser->window, parser->file->bytes, offset, patient_until, (size_t)size,
                    &read_error) != ROWMILL_OK)
        return error_out_of_memory(&parser->error);
    rowmill_chunk chunk = {parser->window.bytes.data,
                           parser->window.bytes.size,
                           offset,
                           parser->window.ends_file,
                           {0}};
    parser->sink->state->is_last_chunk = chunk.ends_file;
    rowmill_status status = chunk.ends_file ? check_growth(parser, &chunk) : ROWMILL_OK;
    size_t consumed = 0;
    if (status == ROWMILL_OK)
        status = sink_parse(parser->sink, config->adapter, parser->adapter_parser, &chunk,
                            (size_t)MAX(stop - offset, 0), &consumed);
    if (status != ROWMILL_OK)
        return status;
    segment->end.at.offset += (int64_t)consumed;
    segment->figures[ROWMILL_BYTES_READ] += (int64_t)consumed;
    segment->end.is_at_record = parser->sink->state->refused_row;
    *leftover = (size_t)size - consumed;
    if (segment->end.is_at_record)
        return ROWMILL_OK;
    segment->ends_at_pause = parser->window.failure == INPUT_PAUSED;
    if (segment->ends_at_pause)
        return ROWMILL_OK;
    if (parser->window.failure != ROWMILL_OK) {
        parser->error = read_error;
        return parser->window.failure;
    }
    if (chunk.ends_file && consumed < chunk.size) {
        rowmill_error_set(&parser->error, ROWMILL_PARSE_ERROR,
                          "the input ends in the middle of a record");
        parser->error.offset = segment->end.at.offset;
        return ROWMILL_PARSE_ERROR;
    }
    if (parser->window.ends_file)
        leave_file(parser, segment, !chunk.ends_file);
    else if (consumed == 0 && size >= config->max_record_size + WINDOW_BYTES)
        return error_record_too_large(&parser->error, config->max_record_size, offset);
    return ROWMILL_OK;
}

/* Extends the segment within its last file, up to the first record at or after `stop`. */
static rowmill_status parse_in_file(segment_parser *parser, parsed_segment *segment, int64_t stop,
                                    bool is_guess)
{
    const segment_parser_settings *settings = &parser->settings;
    /* If no record starts after `stop`, the search for one must not go on to the end of the file.
     */
    int64_t max_overrun = MAX(settings->chunk_size, WINDOW_BYTES);
    size_t leftover = 0;
    rowmill_status status = ROWMILL_OK;
    segment->end.is_at_record = false;
    while (status == ROWMILL_OK && segment->end.at.file == parser->file->index &&
           !segment->end.is_at_record && !segment->ends_at_pause) {
        if (settings->cancel.is_cancelled(settings->cancel.context))
            return fail_as_cancelled(&parser->error);
        if (segment->end.at.offset - max_overrun >= stop ||
            (is_guess && (int64_t)leftover > max_overrun))
            break;
        status = parse_window(parser, segment, stop, &leftover);
    }
    /* The next call waits for more bytes, unless this one has records to deliver first. */
    if (segment->ends_at_pause && !is_guess && sink_records_read(parser->sink) == 0)
        parser->idle_until = parser->window.read_end;
    if (status == ROWMILL_OK && segment->end.at.file == parser->file->index) {
        segment->stored_bytes =
            decoded_input_stored_offset(parser->file->bytes, segment->end.at.offset);
        if (!sink_save(parser->sink, &segment->end.state))
            status = error_out_of_memory(&parser->error);
    }
    return status;
}

static rowmill_status enter_file(segment_parser *parser, parsed_segment *segment,
                                 input_file *open_file)
{
    if (parser->file != NULL && parser->owns_file)
        segment_locate_errors(segment, parser->file);
    rowmill_status status = prepare_file(parser, segment->end.at, open_file);
    if (status != ROWMILL_OK)
        return status;
    status = prepare_adapter_parser(parser);
    if (status != ROWMILL_OK)
        return status;
    if (parser->owns_file) {
        parser->released = segment->end.at.offset;
        decoded_input_release(parser->file->bytes, parser->released);
    }
    if (segment->end.at.offset == 0 && !skip_header(parser, segment))
        return error_out_of_memory(&parser->error);
    return sink_load(parser->sink, buffer_text(&segment->end.state))
               ? ROWMILL_OK
               : error_out_of_memory(&parser->error);
}

static rowmill_status parse_files(segment_parser *parser, parsed_segment *segment,
                                  const parse_range *range)
{
    rowmill_status status = ROWMILL_OK;
    size_t file = 0;
    do {
        file = segment->end.at.file;
        status = enter_file(parser, segment, range->file);
        if (status != ROWMILL_OK)
            break;
        int64_t budget =
            MIN(range->max_bytes, INT64_MAX / 2) - segment->figures[ROWMILL_BYTES_READ];
        int64_t stop = segment->end.at.offset + budget;
        if (range->until.file == file)
            stop = MIN(stop, range->until.offset);
        int64_t may_expand = parser->sink->expansion_left = parser->file->header->max_expanded_size;
        status = parse_in_file(parser, segment, stop, range->is_guess);
        segment->expanded_size += may_expand - parser->sink->expansion_left;
    } while (status == ROWMILL_OK && segment->end.at.file > file &&
             position_is_before(segment->end.at, range->until) &&
             segment->figures[ROWMILL_BYTES_READ] < range->max_bytes &&
             !parser->sink->state->is_pausing && !sink_has_all_rows(parser->sink));
    return status;
}

/* About how many bytes the range holds. */
static int64_t estimate_size(const segment_parser *parser, const parse_range *range)
{
    position from = range->from->at;
    int64_t end = range->until.file == from.file
                      ? range->until.offset
                      : source_stored_size(parser->settings.config->source, from.file);
    bool is_known = range->until.file <= from.file + 1 && end >= from.offset;
    return MIN(is_known ? end - from.offset : parser->settings.chunk_size, range->max_bytes);
}

static void begin_segment(segment_parser *parser, parsed_segment *segment, const parse_range *range,
                          bool may_be_wide)
{
    struct sink_state *state = parser->sink->state;
    state->log = &segment->log;
    state->left_out = &segment->left_out;
    state->rows_allowed = range->max_rows;
    state->errors_allowed = range->max_errors;
    state->guessed_levels = range->is_guess ? parser->guessed_levels : 0;
    state->is_pausing = false;

    builder_allow_many_new_columns(parser->sink->builder, may_be_wide);
    builder_expect_input(parser->sink->builder,
                         may_be_wide || parser->has_met_wide_batch || parser->settings.infers_head
                             ? 0
                             : estimate_size(parser, range),
                         range->max_rows);
}

static void collect_figures(segment_parser *parser, parsed_segment *segment)
{
    rowmill_sink *sink = parser->sink;
    int64_t *figures = segment->figures;
    figures[ROWMILL_ROWS_READ] = sink_records_read(sink);
    segment->status = builder_take_status(sink->builder);
    figures[ROWMILL_ROWS_KEPT] = builder_count_records(sink->builder);
    figures[ROWMILL_ROWS_FILTERED] = segment->status.rows_filtered;
    figures[ROWMILL_ROWS_REJECTED] = segment->log.rows_rejected;
    figures[ROWMILL_VALUES_NULLED] = segment->log.values_nulled;
    figures[ROWMILL_BLANK_ROWS] += sink->blank_rows;
    figures[ROWMILL_FIELDS_IGNORED] = segment->status.fields_ignored;
    figures[ROWMILL_VALUES_UNCOMPARED] = segment->status.values_uncompared;
    sink->blank_rows = 0;
    parser->guessed_levels = sink->state->guessed_levels;
    segment->schema_version = parser->schema_version;
}

/* The head's rows are not wanted, but only what they say about sizes and dictionaries. */
static bool collect_rows(segment_parser *parser, parsed_segment *segment)
{
    rowmill_builder *builder = parser->sink->builder;
    int64_t bytes = segment->figures[ROWMILL_BYTES_READ];
    if (!parser->settings.infers_head) {
        if (builder_plan(builder)->is_clean && !cleaned_take_from(&segment->cleaned, builder))
            return false;
        segment->rows = builder_take_rows(builder, bytes, NULL);
        segment->affordable_input = builder_affordable_input(builder);
        return segment->rows != NULL;
    }
    builder_share_spellings(builder, parser->settings.hint);
    if (!parser->settings.reads_file_alone)
        builder_judge_misfits(builder);
    builder_note_sizes(builder, bytes);
    return builder_warn_of_trailing_zeros(builder) &&
           (!builder_plan(builder)->auto_dictionary || builder_choose_dictionaries(builder));
}

/* Moves the figures, the rows and any change of schema into the segment. Returns false if memory
 * runs out. */
static bool end_segment(segment_parser *parser, parsed_segment *segment, bool has_failed)
{
    collect_figures(parser, segment);
    bool has_rows = !segment->status.is_unusable && collect_rows(parser, segment);
    if (has_rows && !segment->status.has_changed_schema && !parser->settings.infers_head &&
        !has_failed)
        return true;
    /* The segment may turn out to be a wrong guess, so what it has changed in the builder must not
     * reach the next one. */
    rowmill_builder *builder = drop_sink(parser);
    if (has_rows)
        segment->schema_update = schema_of_builder(builder, NULL);
    builder_free(builder);
    return segment->schema_update != NULL;
}

static parsed_segment *parse_once(segment_parser *parser, const parse_range *range,
                                  bool may_be_wide)
{
    parsed_segment *segment = calloc(1, sizeof *segment);
    if (segment == NULL || !cursor_copy(&segment->start, range->from) ||
        !cursor_copy(&segment->end, range->from) || prepare_sink(parser) != ROWMILL_OK) {
        segment_free(segment);
        return NULL;
    }
    parse_range affordable = *range;
    parser->affordable_input = builder_affordable_input(parser->sink->builder);
    /* The planner goes by an earlier batch, so a task may be a little longer than this. */
    if (!parser->settings.infers_head && parser->affordable_input < range->max_bytes)
        affordable.max_bytes =
            MIN(range->max_bytes, parser->affordable_input + parser->affordable_input / 8);
    begin_segment(parser, segment, &affordable, may_be_wide);
    rowmill_status status = parse_files(parser, segment, &affordable);
    assert(!position_is_before(segment->end.at, segment->start.at));
    /* Whatever follows the last row that is wanted is not an error. */
    if (sink_has_all_rows(parser->sink) && status != ROWMILL_OUT_OF_MEMORY && range->max_rows > 0)
        status = ROWMILL_OK;
    if (builder_plan(parser->sink->builder)->tables) {
        skeleton_suspend(parser->sink, status != ROWMILL_OK);
        if (status == ROWMILL_OK)
            status = builder_take_failure(parser->sink->builder, &parser->error);
    }
    if (status != ROWMILL_OK && (segment->error = malloc(sizeof *segment->error)) != NULL)
        *segment->error = parser->error;
    if (parser->file != NULL && parser->owns_file)
        segment_locate_errors(segment, parser->file);
    if (end_segment(parser, segment, status != ROWMILL_OK) &&
        (status == ROWMILL_OK || segment->error != NULL))
        return segment;
    segment_free(segment);
    return NULL;
}

/* If the segment has failed because it has too many columns, this gives the parser a builder in
 * which the wide structs are maps. Returns false if there are none. */
static bool prepare_maps(segment_parser *parser, const parsed_segment *segment)
{
    const table_schema *schema = segment->schema_update;
    if (segment->error == NULL || segment->error->status != ROWMILL_LIMIT_ERROR || schema == NULL ||
        schema->stored_count < schema->plan->max_columns || prepare_sink(parser) != ROWMILL_OK)
        return false;
    rowmill_builder *builder = parser->sink->builder;
    if (builder_apply_schema(builder, schema, NULL) == ROWMILL_OK && builder_infer_maps(builder))
        return true;
    builder_free(drop_sink(parser));
    return false;
}

static parsed_segment *parse_segment(segment_parser *parser, const parse_range *range,
                                     bool may_be_wide)
{
    parsed_segment *segment = parse_once(parser, range, may_be_wide);
    while (segment != NULL && prepare_maps(parser, segment)) {
        segment_free(segment);
        segment = parse_once(parser, range, may_be_wide);
    }
    return segment;
}

/* Each new column needs a null for every row of its batch. If that would take too much memory, the
 * builder fails, and the batch is parsed again up to the row that brought the columns. If that row
 * is the first, it gets a batch of its own. */
parsed_segment *segment_parser_parse(segment_parser *parser, const parse_range *range)
{
    parsed_segment *segment = parse_segment(parser, range, false);
    if (segment == NULL || segment->schema_update == NULL ||
        !segment->status.has_too_many_new_columns)
        return segment;
    parser->has_met_wide_batch = true;
    if (range->is_guess && parser->settings.gives_up_wide_guesses)
        return segment;
    position cut = segment->end.at;
    if (segment->error != NULL)
        cut.offset = MAX(cut.offset, segment->error->offset);
    if (segment->figures[ROWMILL_ROWS_KEPT] == 0 || !position_is_before(range->from->at, cut))
        cut.offset++;
    segment_free(segment);
    parse_range shorter = *range;
    shorter.until = position_min(range->until, cut);
    return parse_segment(parser, &shorter, true);
}

int64_t segment_parser_split(segment_parser *parser, input_file *file, int64_t offset, int64_t end,
                             rowmill_text state)
{
    const rowmill_adapter *adapter = parser->settings.config->adapter;
    /* The task before this offset may have rows to deliver, so a pause in it ends the search. */
    int64_t patient_until = offset - parser->settings.chunk_size - 1;
    for (offset = MAX(offset, file->header->header_bytes + 1); offset < end;
         offset += SPLIT_BYTES / 2) {
        if (window_read(&parser->window, file->bytes, offset - 1, patient_until, SPLIT_BYTES,
                        NULL) != ROWMILL_OK)
            break;
        rowmill_text bytes = parser->window.bytes;
        size_t found = bytes.size < 2
                           ? bytes.size
                           : adapter->split(file->header->format, bytes, saved_parser_state(state));
        if (found > 0 && found < bytes.size)
            return offset - 1 + (int64_t)found;
        if (parser->window.ends_file || parser->window.failure != ROWMILL_OK)
            break;
    }
    return -1;
}

bool segment_parser_seek_record_at(segment_parser *parser, input_file *file, position until,
                                   cursor *from)
{
    parser->guessed_levels = UINT32_MAX;
    parsed_segment *segment = segment_parser_parse(parser, &(parse_range){.from = from,
                                                                          .until = until,
                                                                          .file = file,
                                                                          .max_bytes = INT64_MAX,
                                                                          .max_rows = INT64_MAX,
                                                                          .max_errors = INT64_MAX,
                                                                          .is_guess = true});
    bool is_at_record = segment != NULL && segment->error == NULL && segment->end.is_at_record &&
                        cursor_copy(from, &segment->end);
    segment_free(segment);
    return is_at_record;
}

bool segment_parser_seek_record(segment_parser *parser, input_file *file, cursor *from)
{
    /* An empty range ends where its first record would start. With related tables that is the root,
     * whose state is unlike any other, so the range goes past the start of the document. */
    position until = from->at;
    if (until.offset == 0 && parser->settings.config->reads_tables)
        until.offset = MIN(SPLIT_BYTES, parser->settings.chunk_size);
    return segment_parser_seek_record_at(parser, file, until, from);
}
