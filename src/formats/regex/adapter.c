/* The regex adapter: each line is a row, and each named group of `pattern` is a column. Without a
 * pattern, it tries the presets for the combined and common formats of web server logs. */
#include <stdlib.h>

#include "adapter/line_records.h"
#include "base/error.h"
#include "base/regex.h"
#include "formats/formats.h"

/* Every quantifier is possessive, so a line matches or fails without backtracking. */
#define IN_QUOTES "[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+"
#define WORD "[^ \\t]++"

/* A line with an extra field before the time must not match, because its fields would land in the
 * wrong columns. So the ident is never an address, and a user's name has several words only after
 * an ident of "-", and if none of them is "-". */
#define IDENT "(?<ident>(?![0-9]++\\.[0-9]++\\.[0-9]|[0-9A-Fa-f]*+:)" WORD ")"
#define USER "(?<user>(?<= - )(?!- )" WORD "(?: (?!\\[|- )" WORD ")*+|" WORD ")"

#define COMMON_LOG                                                                 \
    "^(?<host>" WORD ") " IDENT " " USER " \\[(?<time>[^\\]]++)\\] "               \
    "\"(?<request>(?<method>[A-Z]++) (?<path>[^ \"\\\\]*+(?:\\\\.[^ \"\\\\]*+)*+)" \
    "(?: (?<protocol>HTTP/[0-9.]++))?|" IN_QUOTES ")\" (?<status>[0-9]{3}|-) (?<size>[0-9]++|-)"
#define LINE_END "[ \\t]*+$"

/* The number of the group `user` in every preset. */
enum { USER_GROUP = 3 };

typedef struct {
    const char *name;
    const char *pattern;
} log_preset;

static const log_preset PRESETS[] = {{"combined",
                                      COMMON_LOG " \"(?<referer>" IN_QUOTES
                                                 ")\" \"(?<user_agent>" IN_QUOTES ")\"" LINE_END},
                                     {"common", COMMON_LOG LINE_END}};

/* How many lines are tried against the presets. */
enum { SAMPLE_LINES = 32 };

/* All workers share the format, which does not change after `open`. */
typedef struct {
    regex *pattern;
    const log_preset *preset; /* NULL for a user's pattern. */
    bool is_detected;         /* The preset was not asked for. */
    regex *combining_mark;    /* NULL for a preset, whose groups end at ASCII characters. */
} regex_format;

/* One worker's parser. Matching writes to the matcher, so it cannot be shared. */
typedef struct {
    const regex_format *format;
    regex_matcher *matcher;
    regex_matcher *mark_matcher;
    size_t group_count;
    bool shares_names; /* Several groups have one name, which (?J) allows. */
    column *fields[];  /* Indexed by group number; NULL for a group without a name. */
} regex_parser;

/* Looks for `host - - [10/Oct/2000:13:55:36 -0700] "`, without compiling anything. */
static int recognize(rowmill_text head)
{
    static const char STAMP[] = " [00/.../0000:00:00:00 .0000] \"";
    size_t position = 0;
    rowmill_text line;
    if (!head_next_line(head, &position, &line))
        return 0;
    size_t start = rowmill_text_find(line, TEXT(" ["));
    if (line.size - start < strlen(STAMP) || strcspn(line.data, "\"<{,;\t|") < start)
        return 0;
    for (size_t i = 0; STAMP[i] != '\0'; i++) {
        char byte = line.data[start + i];
        if (STAMP[i] == '0' ? !is_digit(byte) : STAMP[i] != '.' && STAMP[i] != byte)
            return 0;
    }
    return 30;
}

static void close_format(void *any_format)
{
    regex_format *format = any_format;
    regex_free(format->pattern);
    regex_free(format->combining_mark);
    free(format);
}

/* Replaces the format's pattern with `pattern`, which is a preset's name or a regular
 * expression. */
static rowmill_status compile(regex_format *format, const char *pattern, rowmill_error *error)
{
    format->preset = NULL;
    for (size_t i = 0; i < COUNT_OF(PRESETS); i++)
        if (strcmp(pattern, PRESETS[i].name) == 0)
            format->preset = &PRESETS[i];
    regex_free(format->pattern);
    format->pattern = NULL;
    rowmill_status status =
        regex_new("pattern", text_of(format->preset != NULL ? format->preset->pattern : pattern),
                  &format->pattern, error);
    if (status != ROWMILL_OK)
        return status;
    for (size_t group = 1; group <= regex_group_count(format->pattern); group++)
        if (regex_group_name(format->pattern, group).size > 0)
            return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "pattern has no named group, such as (?P<level>\\w+), and is neither "
                             "\"combined\" nor \"common\"");
}

/* Returns REGEX_MATCHES if one of the first lines matches, or if the head has no lines. */
static regex_result try_on_head(const regex *pattern, rowmill_text head)
{
    regex_matcher *matcher = regex_matcher_new(0);
    if (matcher == NULL)
        return REGEX_OUT_OF_MEMORY;
    regex_result result = REGEX_MATCHES;
    size_t position = 0;
    rowmill_text line;
    for (int i = 0; i < SAMPLE_LINES && head_next_line(head, &position, &line); i++) {
        result = regex_search(pattern, matcher, line);
        if (result != REGEX_DIFFERS)
            break;
    }
    regex_matcher_free(matcher);
    return result;
}

static bool has_whole_line(const rowmill_opening *opening)
{
    rowmill_text head = rowmill_opening_head(opening);
    size_t position = 0;
    rowmill_text line;
    return rowmill_opening_head_is_whole(opening) ||
           (head_next_line(head, &position, &line) && position < head.size);
}

static rowmill_status detect_preset(regex_format *format, rowmill_opening *opening,
                                    rowmill_error *error)
{
    while (!has_whole_line(opening)) {
        rowmill_status status = rowmill_opening_extend_head(opening, error);
        if (status != ROWMILL_OK)
            return status;
    }
    for (size_t i = 0; i < COUNT_OF(PRESETS); i++) {
        rowmill_status status = compile(format, PRESETS[i].name, error);
        if (status != ROWMILL_OK)
            return status;
        regex_result result = try_on_head(format->pattern, rowmill_opening_head(opening));
        if (result == REGEX_OUT_OF_MEMORY)
            return error_out_of_memory(error);
        if (result == REGEX_MATCHES) {
            rowmill_opening_describe(opening, "pattern", PRESETS[i].name);
            return ROWMILL_OK;
        }
    }
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "the lines are in neither the combined nor the common log format "
                             "(set pattern to a regular expression with a named group for each "
                             "column)");
}

static rowmill_status open_format(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    regex_format *format = calloc(1, sizeof *format);
    if (format == NULL)
        return error_out_of_memory(error);
    const char *pattern = rowmill_options_get(rowmill_opening_options(opening), "pattern");
    format->is_detected = pattern == NULL;
    rowmill_status status =
        pattern != NULL ? compile(format, pattern, error) : detect_preset(format, opening, error);
    if (status == ROWMILL_OK && format->preset == NULL)
        status = regex_new("pattern", TEXT("^\\p{M}"), &format->combining_mark, error);
    if (status != ROWMILL_OK) {
        close_format(format);
        return status;
    }
    *opened = format;
    return ROWMILL_OK;
}

static void free_parser(void *any_parser)
{
    regex_parser *parser = any_parser;
    regex_matcher_free(parser->matcher);
    regex_matcher_free(parser->mark_matcher);
    free(parser);
}

static rowmill_status new_parser(const void *any_format, rowmill_sink *sink, void **out)
{
    const regex_format *format = any_format;
    size_t group_count = regex_group_count(format->pattern);
    regex_parser *parser = calloc(1, sizeof *parser + (group_count + 1) * sizeof(column *));
    if (parser == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    *parser = (regex_parser){format, regex_matcher_new(group_count), regex_matcher_new(0),
                             group_count, false};
    if (parser->matcher == NULL || parser->mark_matcher == NULL) {
        free_parser(parser);
        return ROWMILL_OUT_OF_MEMORY;
    }
    for (size_t group = 1; group <= group_count; group++) {
        field_key key = {.name = regex_group_name(format->pattern, group)};
        if (key.name.size == 0)
            continue;
        parser->fields[group] = builder_find_field(sink->builder, sink->builder->row, &key);
        for (size_t earlier = 1; earlier < group; earlier++)
            parser->shares_names |= parser->fields[earlier] == parser->fields[group];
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
    if (format->preset != NULL)
        return rowmill_sink_reject(sink, line.data, line.data, end,
                                   "the line is not in the %s log format (try pattern or on_error)",
                                   format->preset->name);
    return rowmill_sink_reject(sink, line.data, line.data, end,
                               "the line does not match pattern (change it, or try on_error)");
}

/* Returns the match, extended by any named groups that look ahead of it or behind it. */
static rowmill_text find_covered_text(const regex_parser *parser)
{
    rowmill_text match = regex_group(parser->matcher, 0);
    const char *start = match.data, *end = match.data + match.size;
    for (size_t group = 1; group <= parser->group_count; group++) {
        rowmill_text text = regex_group(parser->matcher, group);
        if (parser->fields[group] != NULL && text.data != NULL) {
            start = MIN(start, text.data);
            end = MAX(end, text.data + text.size);
        }
    }
    return text_between(start, end);
}

/* Counts the text before the match and the text after it as a value each. They give no warning,
 * because the user's pattern chooses what to keep. */
static void count_unmatched(const regex_parser *parser, rowmill_sink *sink, rowmill_text line)
{
    rowmill_text covered = find_covered_text(parser);
    rowmill_text sides[] = {text_between(line.data, covered.data),
                            text_between(covered.data + covered.size, line.data + line.size)};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (text_trim(sides[i]).size > 0)
            rowmill_sink_leave_out(sink, sides[i].data, TEXT("unmatched"), true);
}

/* Whether a later group of the same name has captured text too. */
static bool is_overwritten(const regex_parser *parser, size_t group)
{
    for (size_t later = group + 1; later <= parser->group_count; later++)
        if (parser->fields[later] == parser->fields[group] &&
            regex_group(parser->matcher, later).data != NULL)
            return true;
    return false;
}

static void count_overwritten(const regex_parser *parser, rowmill_sink *sink, rowmill_text line)
{
    for (size_t group = 1; group <= parser->group_count; group++) {
        const column *field = parser->fields[group];
        if (field == NULL || !column_is_wanted(field) ||
            regex_group(parser->matcher, group).data == NULL || !is_overwritten(parser, group))
            continue;
        rowmill_sink_warn(sink,
                          "two groups named \"%.*s\" match on a line; the last value is kept "
                          "(give them different names in pattern)",
                          TEXT_ARGS(field->key.name));
        rowmill_sink_leave_out(sink, line.data, TEXT("repeated_key"), true);
    }
}

/* Whether a group ends between a letter and its accent or vowel sign. PCRE2's \w matches no such
 * combining mark, so it cuts words of many scripts short. */
static bool ends_inside_letter(const regex_parser *parser, rowmill_text group, rowmill_text line)
{
    enum { LOWEST_LEAD_BYTE = 0xCC, LONGEST_CHARACTER = 4 };
    rowmill_text rest = text_between(group.data + group.size, line.data + line.size);
    if (rest.size == 0 || (unsigned char)rest.data[0] < LOWEST_LEAD_BYTE ||
        parser->format->combining_mark == NULL)
        return false;
    rest.size = MIN(rest.size, LONGEST_CHARACTER);
    return regex_search(parser->format->combining_mark, parser->mark_matcher, rest) ==
           REGEX_MATCHES;
}

/* Servers do not quote a user's name, so one with a space looks the same as an extra field. */
static void check_user(const regex_parser *parser, rowmill_sink *sink)
{
    rowmill_text user = regex_group(parser->matcher, USER_GROUP);
    if (memchr(user.data, ' ', user.size) != NULL)
        rowmill_sink_warn(sink,
                          "column \"user\": a value has several words, of which some may be other "
                          "fields (set pattern to \"%s\" if it is one name, or else to a regular "
                          "expression)",
                          parser->format->preset->name);
}

static rowmill_status read_line(void *any_parser, rowmill_sink *sink, rowmill_text line,
                                const char *end)
{
    const regex_parser *parser = any_parser;
    const regex_format *format = parser->format;
    regex_result result = regex_search(format->pattern, parser->matcher, line);
    if (result != REGEX_MATCHES)
        return reject_line(format, sink, result, line, end);
    if (regex_group(parser->matcher, 0).size < line.size)
        count_unmatched(parser, sink, line);
    if (format->is_detected && column_is_wanted(parser->fields[USER_GROUP]))
        check_user(parser, sink);
    if (parser->shares_names)
        count_overwritten(parser, sink, line);
    for (size_t group = 1; group <= parser->group_count; group++) {
        column *field = parser->fields[group];
        if (field == NULL || !column_is_wanted(field))
            continue;
        rowmill_text text = regex_group(parser->matcher, group);
        if (text.data == NULL || (parser->shares_names && is_overwritten(parser, group)))
            continue;
        if (ends_inside_letter(parser, text, line))
            rowmill_sink_warn(sink,
                              "column \"%.*s\": the group ends before a combining mark, in the "
                              "middle of a letter (write [\\w\\p{M}] for \\w in pattern)",
                              TEXT_ARGS(field->key.name));
        /* Web server logs write "-" for a missing value. */
        if (!(format->preset != NULL && text_equals(text, TEXT("-"))))
            builder_put_text(sink->builder, field, text, TEXT_PLAIN);
    }
    return sink_end_row(sink, end);
}

static rowmill_status parse(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed)
{
    return parse_lines(parser, chunk, sink, consumed, read_line);
}

const rowmill_adapter REGEX_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .flags = ROWMILL_ADAPTER_FIXED_COLUMNS,
    .name = "regex",
    .options = (const char *const[]){"pattern", NULL},
    .recognize = recognize,
    .open = open_format,
    .close = close_format,
    .split = rowmill_split_at_line,
    .new_parser = new_parser,
    .free_parser = free_parser,
    .parse = parse,
};
