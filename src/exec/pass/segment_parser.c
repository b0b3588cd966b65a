#include "exec/pass/segment_parser.h"

#include <stdlib.h>

#include "base/error.h"

/* A window stays in the core's own cache between being read, validated and parsed. */
#define WINDOW_BYTES (256 * KIB)
#define OVERHANG_BYTES (8 * KIB)
#define SPLIT_BYTES (32 * KIB)

static void drop_parser(segment_parser *self)
{
    const rowmill_adapter *adapter = self->settings.config->adapter;
    if (self->has_parser && adapter->new_parser != NULL && adapter->free_parser != NULL)
        adapter->free_parser(self->parser);
    self->has_parser = false;
}

static rowmill_builder *drop_sink(segment_parser *self)
{
    drop_parser(self);
    rowmill_builder *builder = sink_free(self->sink);
    self->sink = NULL;
    return builder;
}

static void drop_file(segment_parser *self)
{
    drop_parser(self);
    input_release(self->file);
    self->file = NULL;
}

void segment_parser_free(segment_parser *self)
{
    if (self->settings.config == NULL)
        return;
    builder_free(drop_sink(self));
    drop_file(self);
    buffer_free(&self->view.bytes);
}

/* A builder is kept only while it knows exactly what the pass knows. */
static rowmill_status ready_sink(segment_parser *self)
{
    const segment_parser_settings *settings = &self->settings;
    if (self->sink != NULL && self->schema_version == settings->schema->version)
        return ROWMILL_OK;
    rowmill_builder *old = drop_sink(self);
    rowmill_builder *builder = NULL;
    rowmill_status status =
        shared_schema_copy(settings->schema, &builder, &self->schema_version, &self->error);
    if (status == ROWMILL_OK && old != NULL)
        builder_learn_sizes(builder, old);
    builder_free(old);
    if (status != ROWMILL_OK)
        return status;
    self->sink =
        sink_new(builder, &(sink_settings){.max_record_size = settings->config->max_record_size,
                                           .kernel = settings->config->kernel,
                                           .logs_all_rejects = settings->logs_all_rejects,
                                           .overlooks_faults = settings->overlooks_faults,
                                           .counts_all_records = settings->counts_all_records,
                                           .file_column = settings->config->file_column});
    if (self->sink == NULL)
        return error_out_of_memory(&self->error);
    self->sink->state->error = &self->error;
    return ROWMILL_OK;
}

static rowmill_status ready_file(segment_parser *self, position at, input_file *open_file)
{
    if (open_file != NULL && open_file->index == at.file) {
        if (self->file != open_file) {
            drop_file(self);
            self->file = input_retain(open_file);
        }
        self->owns_file = false;
        return ROWMILL_OK;
    }
    if (self->file != NULL && self->owns_file && self->file->index == at.file &&
        self->released <= at.offset)
        return ROWMILL_OK;
    drop_file(self);
    self->owns_file = true;
    self->released = 0;
    return input_open(self->settings.config, at.file, self->settings.cancel, 0, 0, &self->file,
                      &self->error);
}

static rowmill_status ready_parser(segment_parser *self)
{
    if (self->has_parser)
        return ROWMILL_OK;
    const rowmill_adapter *adapter = self->settings.config->adapter;
    rowmill_builder *builder = self->sink->builder;
    builder_set_separator(builder, self->file->header->separator);
    self->parser = self->file->header->format;
    rowmill_status status = ROWMILL_OK;
    if (adapter->new_parser != NULL)
        status = adapter->new_parser(self->file->header->format, self->sink, &self->parser);
    self->has_parser = status == ROWMILL_OK;
    builder_keep_columns(builder);
    if (builder_take_failure(builder, &self->error) != ROWMILL_OK)
        return self->error.status;
    if (status == ROWMILL_OUT_OF_MEMORY || !sink_enter_file(self->sink, self->file->name))
        return error_out_of_memory(&self->error);
    return status == ROWMILL_OK ? status
                                : rowmill_error_set(&self->error, status,
                                                    "the %s adapter cannot start", adapter->name);
}

void segment_place(parsed_segment *segment, const input_file *file)
{
    for (; segment->rejects_placed < segment->log.rejects.count; segment->rejects_placed++) {
        reject *entry = &segment->log.rejects.items[segment->rejects_placed];
        entry->path = file->name;
        entry->line = entry->offset < 0 ? 0 : decoded_input_line_at(file->bytes, entry->offset);
    }
    if (segment->error != NULL)
        input_locate_error(file, segment->error);
}

static void pass_header(segment_parser *self, parsed_segment *segment)
{
    const file_header *header = self->file->header;
    for (size_t i = 0; i < header->warnings.count; i++) {
        if (source_count(self->settings.config->source) > 1)
            builder_warn(self->sink->builder, "%s: %s", self->file->name,
                         header->warnings.items[i]);
        else
            builder_warn(self->sink->builder, "%s", header->warnings.items[i]);
    }
    segment->figures[ROWMILL_BLANK_ROWS] += header->blank_rows;
    segment->figures[ROWMILL_BYTES_READ] += header->header_bytes;
    segment->end.at.offset = header->header_bytes;
}

static rowmill_status leave_file(segment_parser *self, parsed_segment *segment)
{
    rowmill_status status = decoded_input_check_unchanged(self->file->bytes, &self->error);
    if (status == ROWMILL_OK)
        segment->end = (cursor){.at = {self->file->index + 1, 0},
                                .state = {segment->end.state.data, 0, segment->end.state.capacity}};
    return status;
}

/* Parses one window from the segment's end, and moves that on. `cut` is how much of a record the
 * window before held, and becomes the same of this one. */
static rowmill_status parse_window(segment_parser *self, parsed_segment *segment, int64_t stop,
                                   size_t *cut)
{
    const scan_config *config = self->settings.config;
    int64_t offset = segment->end.at.offset;
    int64_t overhang = MIN(OVERHANG_BYTES, self->settings.chunk_size);
    int64_t size = MIN(MAX(stop - offset, 0), WINDOW_BYTES - overhang) + overhang;
    size =
        MAX(size, MIN(2 * (int64_t)*cut, config->max_record_size + WINDOW_BYTES) + 4 * (*cut > 0));

    rowmill_error read_error;
    if (window_read(&self->view, self->file->bytes, offset, (size_t)size, &read_error) != ROWMILL_OK)
        return error_out_of_memory(&self->error);
    rowmill_chunk chunk = {
        self->view.bytes.data, self->view.bytes.size, offset, self->view.ends_file, {0}};
    size_t consumed = 0;
    rowmill_status status = sink_parse(self->sink, config->adapter, self->parser, &chunk,
                                       (size_t)MAX(stop - offset, 0), &consumed);
    if (status != ROWMILL_OK)
        return status;
    segment->end.at.offset += (int64_t)consumed;
    segment->figures[ROWMILL_BYTES_READ] += (int64_t)consumed;
    segment->end.is_at_record = self->sink->state->refused_row;
    *cut = (size_t)size - consumed;
    if (segment->end.is_at_record)
        return ROWMILL_OK;
    if (self->view.failure != ROWMILL_OK) {
        self->error = read_error;
        return self->view.failure;
    }
    if (chunk.ends_file && consumed < chunk.size) {
        rowmill_error_set(&self->error, ROWMILL_PARSE_ERROR,
                          "the input ends in the middle of a record");
        self->error.offset = segment->end.at.offset;
        return ROWMILL_PARSE_ERROR;
    }
    if (chunk.ends_file)
        return leave_file(self, segment);
    if (consumed == 0 && size >= config->max_record_size + WINDOW_BYTES)
        return error_record_too_large(&self->error, config->max_record_size, offset);
    return ROWMILL_OK;
}

/* Parses within the file of the segment's end, up to the first record at or after `stop`. */
static rowmill_status parse_in_file(segment_parser *self, parsed_segment *segment, int64_t stop,
                                    bool is_guess)
{
    const segment_parser_settings *settings = &self->settings;
    /* Input that has no record past the stop must not be read to its end here. */
    int64_t patience = MAX(settings->chunk_size, WINDOW_BYTES);
    size_t cut = 0;
    rowmill_status status = ROWMILL_OK;
    segment->end.is_at_record = false;
    while (status == ROWMILL_OK && segment->end.at.file == self->file->index &&
           !segment->end.is_at_record) {
        if (settings->cancel.is_cancelled(settings->cancel.context))
            return rowmill_error_set(&self->error, ROWMILL_CANCELLED, "the read was cancelled");
        if (segment->end.at.offset - patience >= stop || (is_guess && (int64_t)cut > patience))
            break;
        status = parse_window(self, segment, stop, &cut);
    }
    if (status == ROWMILL_OK && segment->end.at.file == self->file->index) {
        segment->stored_bytes =
            decoded_input_stored_offset(self->file->bytes, segment->end.at.offset);
        if (!sink_save(self->sink, &segment->end.state))
            status = error_out_of_memory(&self->error);
    }
    return status;
}

static rowmill_status enter(segment_parser *self, parsed_segment *segment, input_file *open_file)
{
    if (self->file != NULL && self->owns_file)
        segment_place(segment, self->file);
    rowmill_status status = ready_file(self, segment->end.at, open_file);
    if (status == ROWMILL_OK)
        status = ready_parser(self);
    if (status != ROWMILL_OK)
        return status;
    if (self->owns_file) {
        self->released = segment->end.at.offset;
        decoded_input_release(self->file->bytes, self->released);
    }
    if (segment->end.at.offset == 0)
        pass_header(self, segment);
    return sink_load(self->sink, buffer_text(&segment->end.state))
               ? ROWMILL_OK
               : error_out_of_memory(&self->error);
}

static rowmill_status parse_files(segment_parser *self, parsed_segment *segment,
                                  const parse_range *wanted)
{
    rowmill_status status = ROWMILL_OK;
    size_t file = 0;
    do {
        file = segment->end.at.file;
        status = enter(self, segment, wanted->file);
        if (status != ROWMILL_OK)
            break;
        int64_t budget =
            MIN(wanted->max_bytes, INT64_MAX / 2) - segment->figures[ROWMILL_BYTES_READ];
        int64_t stop = segment->end.at.offset + budget;
        if (wanted->until.file == file)
            stop = MIN(stop, wanted->until.offset);
        status = parse_in_file(self, segment, stop, wanted->is_guess);
    } while (status == ROWMILL_OK && segment->end.at.file > file &&
             position_is_before(segment->end.at, wanted->until) &&
             segment->figures[ROWMILL_BYTES_READ] < wanted->max_bytes &&
             !self->sink->state->is_pausing && !sink_has_all_rows(self->sink));
    return status;
}

static void arm_sink(segment_parser *self, parsed_segment *segment, const parse_range *wanted)
{
    struct sink_state *state = self->sink->state;
    state->log = &segment->log;
    state->rows_allowed = wanted->max_rows;
    state->errors_allowed = wanted->max_errors;
    state->guessed_levels = wanted->is_guess ? self->guessed_levels : 0;
    state->is_pausing = false;

    int64_t expected = wanted->until.offset - wanted->from->at.offset;
    if (wanted->until.file != wanted->from->at.file)
        expected = source_stored_size(self->settings.config->source, wanted->from->at.file) -
                   wanted->from->at.offset;
    if (wanted->until.file > wanted->from->at.file + 1 || expected < 0)
        expected = self->settings.chunk_size;
    struct builder_state *table = self->sink->builder->state;
    table->bears_crowding = wanted->was_crowded || table->settings.forgets_rows;
    table->expected_input_bytes =
        table->bears_crowding || self->has_been_crowded ? 0 : MIN(expected, wanted->max_bytes);
}

/* Moves the rows, the figures and any lesson into the segment. False if memory runs out. */
static bool collect(segment_parser *self, parsed_segment *segment, bool has_failed)
{
    rowmill_builder *builder = self->sink->builder;
    struct builder_state *state = builder->state;
    int64_t *figures = segment->figures;
    figures[ROWMILL_ROWS_KEPT] = builder->row->length;
    figures[ROWMILL_ROWS_FILTERED] = state->tally.rows_filtered;
    figures[ROWMILL_ROWS_REJECTED] = segment->log.rows_rejected;
    figures[ROWMILL_ROWS_READ] = sink_records_read(self->sink);
    figures[ROWMILL_VALUES_NULLED] = segment->log.values_nulled;
    figures[ROWMILL_BLANK_ROWS] += self->sink->blank_rows;
    figures[ROWMILL_FIELDS_IGNORED] = state->tally.fields_ignored;
    figures[ROWMILL_VALUES_UNCOMPARED] = state->tally.values_uncompared;
    state->tally = (builder_tally){0};
    self->sink->blank_rows = 0;
    self->guessed_levels = self->sink->state->guessed_levels;
    segment->schema_version = self->schema_version;
    segment->has_lost_values = state->has_lost_values;
    segment->was_full = state->is_full;

    bool keeps_rows = self->settings.keeps_rows;
    if (!state->is_broken && !keeps_rows)
        segment->rows = builder_take_rows(builder, figures[ROWMILL_BYTES_READ], NULL);
    bool is_whole = !state->is_broken && (keeps_rows || segment->rows != NULL);
    if (!is_whole)
        builder_free(drop_sink(self));
    else if (state->has_learned || keeps_rows || has_failed)
        segment->lesson = drop_sink(self);
    return is_whole;
}

static parsed_segment *parse_segment(segment_parser *self, const parse_range *wanted)
{
    parsed_segment *segment = calloc(1, sizeof *segment);
    if (segment == NULL || !cursor_copy(&segment->start, wanted->from) ||
        !cursor_copy(&segment->end, wanted->from) || ready_sink(self) != ROWMILL_OK) {
        segment_free(segment);
        return NULL;
    }
    arm_sink(self, segment, wanted);
    rowmill_status status = parse_files(self, segment, wanted);
    /* Nothing after the last wanted row is looked at, as far as users can tell. */
    if (sink_has_all_rows(self->sink) && status != ROWMILL_OUT_OF_MEMORY && wanted->max_rows > 0)
        status = ROWMILL_OK;
    if (status != ROWMILL_OK && (segment->error = malloc(sizeof *segment->error)) != NULL)
        *segment->error = self->error;
    if (self->file != NULL && self->owns_file)
        segment_place(segment, self->file);
    if (collect(self, segment, status != ROWMILL_OK) &&
        (status == ROWMILL_OK || segment->error != NULL))
        return segment;
    segment_free(segment);
    return NULL;
}

/* A batch that new columns would crowd is parsed again, up to the row that brings them. If that row
 * is the first, it has a batch of its own. */
parsed_segment *segment_parser_parse(segment_parser *self, const parse_range *wanted)
{
    parsed_segment *segment = parse_segment(self, wanted);
    if (segment == NULL || segment->lesson == NULL || !segment->lesson->state->is_crowded ||
        self->settings.keeps_rows)
        return segment;
    self->has_been_crowded = true;
    if (wanted->is_guess && self->settings.drops_crowded_guesses)
        return segment;
    position cut = segment->end.at;
    if (segment->error != NULL)
        cut.offset = MAX(cut.offset, segment->error->offset);
    if (segment->figures[ROWMILL_ROWS_KEPT] == 0 || !position_is_before(wanted->from->at, cut))
        cut.offset++;
    segment_free(segment);
    parse_range shorter = *wanted;
    shorter.until = position_min(wanted->until, cut);
    shorter.was_crowded = true;
    return parse_segment(self, &shorter);
}

int64_t segment_parser_split(segment_parser *self, input_file *file, int64_t offset, int64_t end,
                             rowmill_text state)
{
    const rowmill_adapter *adapter = self->settings.config->adapter;
    for (offset = MAX(offset, file->header->header_bytes + 1); offset < end;
         offset += SPLIT_BYTES / 2) {
        if (window_read(&self->view, file->bytes, offset - 1, SPLIT_BYTES, NULL) != ROWMILL_OK)
            break;
        rowmill_text bytes = buffer_text(&self->view.bytes);
        size_t found = bytes.size < 2
                           ? bytes.size
                           : adapter->split(file->header->format, bytes, saved_parser_state(state));
        if (found > 0 && found < bytes.size)
            return offset - 1 + (int64_t)found;
        if (self->view.ends_file || self->view.failure != ROWMILL_OK)
            break;
    }
    return -1;
}

bool segment_parser_warm_up(segment_parser *self, input_file *file, cursor *from)
{
    self->guessed_levels = UINT32_MAX;
    parsed_segment *segment = segment_parser_parse(self, &(parse_range){.from = from,
                                                                        .until = from->at,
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
