#include "formats/regex/record.h"

#include <stdlib.h>

#include "formats/regex/colors.h"
#include "formats/regex/log_time.h"
#include "value/calendar.h"

bool record_writer_init(record_writer *writer, const regex_format *format, rowmill_builder *builder)
{
    size_t group_count = regex_group_count(format->pattern);
    *writer = (record_writer){.format = format,
                              .mark_matcher = regex_matcher_new(0),
                              .group_count = group_count,
                              .fields = (column **)calloc(group_count + 1, sizeof(column *))};
    if (writer->mark_matcher == NULL || writer->fields == NULL)
        return false;
    for (size_t group = 1; group <= group_count; group++) {
        field_key key = {.name = regex_group_name(format->pattern, group)};
        if (key.name.size == 0 || format->has_no_columns)
            continue;
        if (!format->tables.wraps_rows)
            writer->fields[group] = builder_find_field(builder, builder->row, &key);
        for (size_t earlier = 1; earlier < group; earlier++)
            writer->shares_names |=
                text_equals(regex_group_name(format->pattern, earlier), key.name);
        writer->last_named_group = group;
        if (format->layout != NULL && text_equals(key.name, TEXT("time")))
            writer->time_group = group;
        if (format->is_detected && text_equals(key.name, TEXT("user")))
            writer->doubted_user_group = group;
    }
    return true;
}

void record_writer_free(record_writer *writer)
{
    regex_matcher_free(writer->mark_matcher);
    free((void *)writer->fields);
}

/* Returns the match, extended by any named groups that look ahead of it or behind it. */
static rowmill_text find_covered_text(const record_writer *writer, const log_record *record)
{
    rowmill_text match = regex_group(record->match, 0);
    const char *start = match.data, *end = match.data + match.size;
    for (size_t group = 1; group <= writer->group_count; group++) {
        rowmill_text text = regex_group(record->match, group);
        if (writer->fields[group] != NULL && text.data != NULL) {
            start = MIN(start, text.data);
            end = MAX(end, text.data + text.size);
        }
    }
    return text_between(start, end);
}

/* Counts the text before the match and the text after it as a value each. They give no warning,
 * because the user's pattern chooses what to keep. */
static void count_unmatched(const record_writer *writer, rowmill_sink *sink,
                            const log_record *record)
{
    rowmill_text covered = find_covered_text(writer, record);
    rowmill_text line = record->line;
    rowmill_text sides[] = {text_between(line.data, covered.data),
                            text_between(covered.data + covered.size, line.data + line.size)};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (text_trim(sides[i]).size > 0)
            rowmill_sink_leave_out(sink, sides[i].data, TEXT("unmatched"), true);
}

/* Whether a later group of the same name has captured text too. */
static bool is_overwritten(const record_writer *writer, const log_record *record, size_t group)
{
    for (size_t later = group + 1; later <= writer->group_count; later++)
        if (writer->fields[later] == writer->fields[group] &&
            regex_group(record->match, later).data != NULL)
            return true;
    return false;
}

static void count_overwritten(const record_writer *writer, rowmill_sink *sink,
                              const log_record *record)
{
    for (size_t group = 1; group <= writer->group_count; group++) {
        const column *field = writer->fields[group];
        if (field == NULL || !column_is_wanted(field) ||
            regex_group(record->match, group).data == NULL ||
            !is_overwritten(writer, record, group))
            continue;
        rowmill_sink_warn(sink,
                          "two groups named \"%.*s\" match on a line; the last value is kept "
                          "(give them different names in pattern)",
                          TEXT_ARGS(field->key.name));
        rowmill_sink_leave_out(sink, record->line.data, TEXT("repeated_key"), true);
    }
}

/* Whether a group ends between a letter and its accent or vowel sign. PCRE2's \w matches no such
 * combining mark, so it cuts words of many scripts short. */
static bool ends_inside_letter(const record_writer *writer, rowmill_text group, rowmill_text line)
{
    enum { LOWEST_LEAD_BYTE = 0xCC, LONGEST_CHARACTER = 4 };
    if (group.data == NULL)
        return false;
    rowmill_text rest = text_between(group.data + group.size, line.data + line.size);
    if (rest.size == 0 || (unsigned char)rest.data[0] < LOWEST_LEAD_BYTE)
        return false;
    rest.size = MIN(rest.size, LONGEST_CHARACTER);
    return regex_search(writer->format->combining_mark, writer->mark_matcher, rest) ==
           REGEX_MATCHES;
}

/* Servers do not quote a user's name, so one with a space looks the same as an extra field. */
static void check_user(const record_writer *writer, rowmill_sink *sink, rowmill_text user)
{
    if (memchr(user.data, ' ', user.size) != NULL)
        rowmill_sink_warn(sink,
                          "column \"user\": a value has several words, of which some may be other "
                          "fields (set pattern to \"%s\" if it is one name, or else to a regular "
                          "expression)",
                          writer->format->preset);
}

/* The year goes up where January follows December, and down again for a line of December that was
 * logged late. Any other step back by several months may or may not pass a new year. */
static COLD void enter_month(year_count *years, rowmill_sink *sink, int32_t month)
{
    bool is_new_year = years->month == 12 && month == 1 && !years->skipped_to_december;
    bool leaves_january = years->month == 1 && month == 12;
    bool is_late = leaves_january && years->years_passed > 0;
    if (!is_new_year && month < years->month - 1)
        rowmill_sink_warn(sink, "the dates go back by months, and are taken to stay in one year "
                                "(leave out year to keep them as text)");
    *years = (year_count){years->years_passed + is_new_year - is_late, month,
                          leaves_january && !is_late};
}

static void add_year(record_writer *writer, rowmill_sink *sink, log_time *time)
{
    year_count *years = &writer->years;
    if ((int32_t)time->month != years->month)
        enter_month(years, sink, (int32_t)time->month);
    time->year = (unsigned)MIN(MAX(writer->format->year + years->years_passed, 1), 9999);
    if (!is_date(time->year, time->month, time->day))
        rowmill_sink_warn(sink, "a day does not exist in %u, so its column is text (check year)",
                          time->year);
}

static void put_as_iso(rowmill_builder *builder, column *field, const log_time *time)
{
    char *out = builder_scratch(builder, LOG_TIME_CAPACITY);
    if (out != NULL)
        builder_put_text(builder, field, log_time_print(time, out), TEXT_PLAIN);
}

/* Type inference can read a fraction after a comma, but only on its slow path. Once the column
 * holds timestamps, a point gives the same value faster. */
HOT_INLINE bool put_with_point(column *field, rowmill_text text)
{
    enum { FRACTION_MARK = sizeof "0000-00-00 00:00:00" - 1 };
    char iso[LOG_TIME_CAPACITY + COPY_SLACK];
    if (field->route != ROUTE_TIMESTAMP || text.size > LOG_TIME_CAPACITY ||
        text.data[FRACTION_MARK] != ',')
        return false;
    memcpy(iso, text.data, LOG_TIME_CAPACITY);
    iso[FRACTION_MARK] = '.';
    return column_put_fast(field, ROUTE_TIMESTAMP, (rowmill_text){iso, text.size}, TEXT_PLAIN);
}

/* Returns false if the time is to be put as it is written. */
static bool put_preset_time(record_writer *writer, rowmill_sink *sink, column *field,
                            rowmill_text text)
{
    const log_layout *layout = writer->format->layout;
    if (layout->time_layout == NULL)
        return put_with_point(field, text);
    log_time time;
    if (!log_time_read(text, layout->time_layout, &time) ||
        (time.year == 0 && writer->format->year == 0))
        return false;
    if (time.year == 0)
        add_year(writer, sink, &time);
    put_as_iso(sink->builder, field, &time);
    return true;
}

/* Returns the group's text, which may be missing, with the continuation. Each line end becomes LF.
 */
static rowmill_text join_lines(rowmill_builder *builder, rowmill_text text,
                               rowmill_text continuation)
{
    if (text.data != NULL && text.data + text.size == continuation.data &&
        memchr(continuation.data, '\r', continuation.size) == NULL)
        return (rowmill_text){text.data, text.size + continuation.size};
    char *joined = builder_scratch(builder, text.size + continuation.size);
    if (joined == NULL)
        return text;
    char *end = text.data != NULL ? mempcpy(joined, text.data, text.size) : joined;
    for (const char *at = continuation.data; at < continuation.data + continuation.size; at++)
        if (*at != '\r' || at[1] != '\n')
            *end++ = (char)(*at == '\r' ? '\n' : *at);
    return text_between(joined + (text.data == NULL), end);
}

HOT_INLINE rowmill_text text_of_group(const record_writer *writer, rowmill_builder *builder,
                                      const log_record *record, size_t group)
{
    rowmill_text text = regex_group(record->match, group);
    if (group != writer->last_named_group)
        return text;
    /* A preset has matched a copy of a line with color codes, but its message keeps them. */
    const char *matched = regex_group(record->match, 0).data;
    if (writer->format->layout != NULL && UNLIKELY(matched != record->line.data))
        text = colors_drop_visible(record->line, (size_t)(text.data - matched));
    return UNLIKELY(record->continuation.size > 0) ? join_lines(builder, text, record->continuation)
                                                   : text;
}

/* The saved state must not depend on which columns are wanted, so every date is counted. */
HOT_INLINE bool needs_group(const record_writer *writer, const column *field)
{
    return field != NULL && (column_is_wanted(field) || writer->format->year != 0);
}

static void put_preset_groups(record_writer *writer, rowmill_sink *sink, const log_record *record)
{
    rowmill_builder *builder = sink->builder;
    size_t message_group = writer->format->layout->flags & LOG_IS_ACCESS ? 0 : writer->group_count;
    for (size_t group = 1; group <= writer->group_count; group++) {
        column *field = writer->fields[group];
        if (!needs_group(writer, field))
            continue;
        rowmill_text text = text_of_group(writer, builder, record, group);
        /* Logs write "-" for a missing value. */
        if (text.data == NULL || (text.size == 1 && text.data[0] == '-' && group != message_group))
            continue;
        if (group == writer->doubted_user_group)
            check_user(writer, sink, text);
        if (group != writer->time_group || !put_preset_time(writer, sink, field, text))
            builder_put_text(builder, field, text, TEXT_PLAIN);
    }
}

static void put_user_groups(record_writer *writer, rowmill_sink *sink, const log_record *record)
{
    if (regex_group(record->match, 0).size < record->line.size)
        count_unmatched(writer, sink, record);
    if (writer->shares_names)
        count_overwritten(writer, sink, record);
    for (size_t group = 1; group <= writer->group_count; group++) {
        column *field = writer->fields[group];
        if (!needs_group(writer, field))
            continue;
        rowmill_text text = text_of_group(writer, sink->builder, record, group);
        if (text.data == NULL || (writer->shares_names && is_overwritten(writer, record, group)))
            continue;
        if (column_is_wanted(field) &&
            ends_inside_letter(writer, regex_group(record->match, group), record->line))
            rowmill_sink_warn(sink,
                              "column \"%.*s\": the group ends before a combining mark, in the "
                              "middle of a letter (write [\\w\\p{M}] for \\w in pattern)",
                              TEXT_ARGS(field->key.name));
        log_time time;
        if (writer->format->year != 0 && log_time_read_yearless(text, &time)) {
            add_year(writer, sink, &time);
            put_as_iso(sink->builder, field, &time);
        } else {
            builder_put_text(sink->builder, field, text, TEXT_PLAIN);
        }
    }
}

static rowmill_text find_split_value(const record_writer *writer, const log_record *record)
{
    const regex_format *format = writer->format;
    for (size_t group = writer->group_count; group > 0; group--) {
        rowmill_text text = regex_group(record->match, group);
        if (text.data != NULL && (format->layout == NULL || !text_equals(text, TEXT("-"))) &&
            text_equals(regex_group_name(format->pattern, group), format->tables.split_by))
            return text;
    }
    return TEXT("");
}

/* Opens a row of the table that the record's value of `split_by` names, and points the groups at
 * its columns. Returns NULL if the row has failed. */
static column *open_table_row(record_writer *writer, rowmill_sink *sink, const log_record *record)
{
    const regex_format *format = writer->format;
    column *row = row_tables_open_row(sink, find_split_value(writer, record), format->tables.name);
    for (size_t group = 1; row != NULL && group <= writer->group_count; group++) {
        field_key key = {.name = regex_group_name(format->pattern, group)};
        if (key.name.size > 0)
            writer->fields[group] = builder_find_field(sink->builder, row, &key);
    }
    return row;
}

void record_put(record_writer *writer, rowmill_sink *sink, const log_record *record)
{
    column *row = NULL;
    if (writer->format->tables.wraps_rows && (row = open_table_row(writer, sink, record)) == NULL)
        return;
    if (writer->format->layout != NULL)
        put_preset_groups(writer, sink, record);
    else
        put_user_groups(writer, sink, record);
    if (row != NULL)
        builder_close_struct(sink->builder, row);
}
