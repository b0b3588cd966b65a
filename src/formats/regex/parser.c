/* A record is a line that matches. With `multiline` it goes on up to the next such line, so its end
 * is known only once that line has been matched. Two matchers take turns, so that no line is
 * matched twice. */
#include "formats/regex/parser.h"

#include <stdlib.h>

#include "adapter/line_records.h"
#include "adapter/sink_state.h"
#include "adapter/skeleton.h"
#include "formats/regex/access_kernel.h"
#include "formats/regex/colors.h"
#include "formats/regex/record.h"

typedef struct {
    regex_matcher *groups;
    byte_buffer without_colors; /* The groups of a line with color codes point into this copy. */
} line_match;

/* One worker's parser. */
typedef struct {
    const regex_format *format;
    record_writer writer;
    line_match match;
    line_match next_match;
    const char *next_line; /* The line of this chunk that `next_match` is of, or NULL. */
} regex_parser;

static void line_match_free(line_match *match)
{
    regex_matcher_free(match->groups);
    buffer_free(&match->without_colors);
}

/* A user's pattern would stop at a byte that is not UTF-8, which may come from `valid_end` on. The
 * byte must reach its value instead, so that `on_error` applies to the right record and column. */
HOT_INLINE regex_result match_line(const regex_format *format, line_match *match, rowmill_text line,
                                   const char *valid_end)
{
    if (format->layout == NULL && UNLIKELY(line.data + line.size > valid_end))
        return regex_search_masked(format->pattern, match->groups, line);
    if (format->layout != NULL && !(format->layout->flags & LOG_IS_ACCESS) &&
        !colors_remove(&line, &match->without_colors))
        return REGEX_OUT_OF_MEMORY;
    return regex_search(format->pattern, match->groups, line);
}

size_t regex_split(const void *any_format, rowmill_text bytes, rowmill_text state)
{
    const regex_format *format = any_format;
    size_t start = rowmill_split_at_line(format, bytes, state);
    if (!format->is_multiline)
        return start;
    line_match match = {.groups = regex_matcher_new(0)};
    rowmill_chunk chunk = {.data = bytes.data, .size = bytes.size};
    rowmill_text line;
    size_t found = bytes.size;
    while (match.groups != NULL && found == bytes.size &&
           rowmill_chunk_next_line(&chunk, &start, &line))
        if (!is_blank_line(line) &&
            match_line(format, &match, line, bytes.data + bytes.size) == REGEX_MATCHES)
            found = (size_t)(line.data - bytes.data);
    line_match_free(&match);
    return found;
}

void regex_free_parser(void *any_parser)
{
    regex_parser *parser = any_parser;
    record_writer_free(&parser->writer);
    line_match_free(&parser->match);
    line_match_free(&parser->next_match);
    free(parser);
}

rowmill_status regex_new_parser(const void *any_format, rowmill_sink *sink, void **out)
{
    const regex_format *format = any_format;
    size_t group_count = regex_group_count(format->pattern);
    regex_parser *parser = malloc(sizeof *parser);
    if (parser == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    *parser = (regex_parser){.format = format,
                             .match.groups = regex_matcher_new(group_count),
                             .next_match.groups = regex_matcher_new(group_count)};
    if (parser->match.groups == NULL || parser->next_match.groups == NULL ||
        !record_writer_init(&parser->writer, format, sink->builder)) {
        regex_free_parser(parser);
        return ROWMILL_OUT_OF_MEMORY;
    }
    *out = parser;
    return ROWMILL_OK;
}

static COLD rowmill_status reject_line(const regex_format *format, rowmill_sink *sink,
                                       regex_result result, rowmill_text line, const char *end)
{
    if (result == REGEX_OUT_OF_MEMORY)
        return rowmill_sink_fail(sink, ROWMILL_OUT_OF_MEMORY, line.data, "out of memory");
    if (result == REGEX_GAVE_UP)
        return rowmill_sink_fail(sink, ROWMILL_LIMIT_ERROR, line.data, "pattern: " REGEX_ADVICE);
    /* A request has one line, so multiline would only hide a bad one in the record before. */
    bool is_access = format->layout != NULL && (format->layout->flags & LOG_IS_ACCESS);
    const char *cures = format->is_multiline || is_access ? "on_error" : "multiline or on_error";
    if (format->layout != NULL)
        return rowmill_sink_reject(sink, line.data, line.data, end,
                                   "the line is not in the %s log format (try pattern, %s)",
                                   format->preset, cures);
    return rowmill_sink_reject(sink, line.data, line.data, end,
                               "the line does not match pattern%s (change it, or try %s)",
                               format->is_multiline ? ", and no record precedes it" : "", cures);
}

/* journalctl writes "-- Reboot --", and logcat "--------- beginning of main". */
static bool is_note(const regex_format *format, rowmill_text line)
{
    if (line.data[0] != '-' || format->layout == NULL || !(format->layout->flags & LOG_HAS_NOTES))
        return false;
    return text_starts_with(line, TEXT("--------- ")) ||
           (text_starts_with(line, TEXT("-- ")) &&
            memcmp(line.data + line.size - 3, " --", 3) == 0);
}

static regex_result match_first_line(regex_parser *parser, const rowmill_sink *sink,
                                     rowmill_text line)
{
    if (line.data != parser->next_line)
        return match_line(parser->format, &parser->match, line, sink->valid_end);
    line_match spare = parser->match;
    parser->match = parser->next_match;
    parser->next_match = spare;
    return REGEX_MATCHES;
}

/* Adds the lines from `end` on that continue the record, and moves `end` past them. Blank lines at
 * its end are not part of it. Returns false if the chunk ends before it shows where the record
 * does. */
static bool find_continuation(regex_parser *parser, const rowmill_chunk *chunk,
                              const rowmill_sink *sink, log_record *record, size_t *end)
{
    rowmill_text line;
    for (size_t next = *end; rowmill_chunk_next_line(chunk, &next, &line);) {
        if (is_blank_line(line))
            continue;
        /* A search that fails is repeated for the next record, and is reported then. */
        regex_result result =
            match_line(parser->format, &parser->next_match, line, sink->valid_end);
        parser->next_line = result == REGEX_MATCHES ? line.data : NULL;
        if (result != REGEX_DIFFERS || is_note(parser->format, line))
            return true;
        record->continuation =
            text_between(record->line.data + record->line.size, line.data + line.size);
        *end = next;
    }
    return chunk->ends_file || sink->state->is_last_chunk;
}

static rowmill_status parse_records(regex_parser *parser, const rowmill_chunk *chunk,
                                    rowmill_sink *sink, size_t *consumed)
{
    const regex_format *format = parser->format;
    bool has_fast_path = format->layout != NULL && (format->layout->flags & LOG_IS_ACCESS) &&
                         !format->is_multiline && !format->has_no_columns &&
                         !format->tables.wraps_rows;
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK) {
        if (has_fast_path)
            status = KERNEL_PICK(access_parse_fast_path, sink->kernel)(&parser->writer, chunk, sink,
                                                                       consumed);
        size_t next = *consumed;
        rowmill_text line;
        if (status != ROWMILL_OK || !rowmill_chunk_next_line(chunk, &next, &line))
            break;
        if (is_blank_line(line)) {
            sink->blank_rows++;
        } else if (UNLIKELY(is_note(format, line))) {
            rowmill_sink_leave_out(sink, line.data, TEXT("comment"), true);
        } else if (!sink_begin_row(sink, line.data)) {
            break;
        } else {
            regex_result result = match_first_line(parser, sink, line);
            log_record record = {.match = parser->match.groups, .line = line};
            if (UNLIKELY(result != REGEX_MATCHES)) {
                status = reject_line(format, sink, result, line, chunk->data + next);
            } else if (format->is_multiline &&
                       !find_continuation(parser, chunk, sink, &record, &next)) {
                break;
            } else {
                record_put(&parser->writer, sink, &record);
                status = sink_end_row(sink, chunk->data + next);
            }
        }
        if (status == ROWMILL_OK)
            *consumed = next;
    }
    return status;
}

rowmill_status regex_parse(void *any_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                           size_t *consumed)
{
    regex_parser *parser = any_parser;
    year_count *years = &parser->writer.years;
    rowmill_text state = chunk->state;
    if (!text_take(&state, years, sizeof *years))
        *years = (year_count){0};
    skeleton_share_row(sink, parser->format->tables.wraps_rows);
    parser->next_line = NULL;
    *consumed = 0;
    rowmill_status status = parse_records(parser, chunk, sink, consumed);
    if (status != ROWMILL_OK || parser->format->year == 0)
        return status;
    return rowmill_sink_save_state(sink, (rowmill_text){(const char *)years, sizeof *years});
}
