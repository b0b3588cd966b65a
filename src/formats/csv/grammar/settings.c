#include "formats/csv/grammar/settings.h"

#include "base/error.h"
#include "plan/options.h"

static bool is_valid_delimiter(rowmill_text delimiter)
{
    const char *end = delimiter.data + delimiter.size;
    return delimiter.size > 0 && csv_find_line_end(delimiter.data, end) == end &&
           memchr(delimiter.data, '\0', delimiter.size) == NULL &&
           text_find_invalid_utf8(delimiter) == delimiter.size;
}

bool csv_allows_delimiter(const csv_dialect *dialect, rowmill_text delimiter)
{
    for (size_t i = 0; i < delimiter.size; i++)
        if (delimiter.data[i] == dialect->quote || delimiter.data[i] == dialect->escape)
            return false;
    return is_valid_delimiter(delimiter);
}

static rowmill_status read_character(const rowmill_options *options, const char *name,
                                     int *character, rowmill_error *error)
{
    const char *value = rowmill_options_get(options, name);
    if (value == NULL)
        return ROWMILL_OK;
    if (value[0] != '\0' && (value[1] != '\0' || !is_valid_delimiter(text_of(value))))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "%s: \"%s\" is not one ASCII character, or empty for none", name,
                                 value);
    *character = value[0] == '\0' ? CSV_NO_CHAR : (unsigned char)value[0];
    return ROWMILL_OK;
}

static rowmill_status read_delimiter(const char *value, csv_dialect *dialect, rowmill_error *error)
{
    bool is_whitespace = strcmp(value, "whitespace") == 0;
    bool is_tab = strcmp(value, "tab") == 0 || strcmp(value, "\\t") == 0;
    rowmill_text text = text_of(is_whitespace ? " \t" : is_tab ? "\t" : value);
    if (!is_valid_delimiter(text))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "delimiter: it must be \"tab\", \"whitespace\" or some UTF-8 text "
                                 "without a line end");
    if (!csv_allows_delimiter(dialect, text))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "delimiter: \"%s\" %s the quote_char or escape_char", value,
                                 text.size == 1 ? "is also" : "holds");
    dialect->skips_space = text.size == 2 && text.data[0] != ' ' && text.data[1] == ' ';
    text.size -= dialect->skips_space;
    if (is_whitespace)
        csv_use_whitespace(dialect);
    else
        csv_set_delimiter(dialect, text);
    return ROWMILL_OK;
}

static rowmill_status read_escape(const rowmill_options *options, csv_dialect *dialect,
                                  rowmill_error *error)
{
    rowmill_status status =
        rowmill_options_get_bool(options, "unescape", &dialect->unescapes, error);
    if (status != ROWMILL_OK)
        return status;
    dialect->escape = dialect->unescapes ? '\\' : CSV_NO_CHAR;
    status = read_character(options, "escape_char", &dialect->escape, error);
    if (status != ROWMILL_OK)
        return status;
    /* Doubling is the standard way to escape a quote, so it needs no escape character. */
    if (dialect->escape == dialect->quote)
        dialect->escape = CSV_NO_CHAR;
    if (dialect->unescapes && dialect->escape != '\\')
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "unescape: it needs the backslash as the escape_char");
    return ROWMILL_OK;
}

static rowmill_status read_delimited(const rowmill_options *options, csv_settings *settings,
                                     rowmill_error *error)
{
    csv_dialect *dialect = &settings->dialect;
    rowmill_status status = read_character(options, "quote_char", &dialect->quote, error);
    if (status != ROWMILL_OK)
        return status;
    status = read_escape(options, dialect, error);
    if (status != ROWMILL_OK)
        return status;
    const char *delimiter = rowmill_options_get(options, "delimiter");
    settings->detects_delimiter = delimiter == NULL;
    settings->detects_quote = !options_has(options, "quote_char");
    settings->detects_escape = !options_has(options, "escape_char") && !dialect->unescapes;
    return delimiter != NULL ? read_delimiter(delimiter, dialect, error) : ROWMILL_OK;
}

/* Parses one or more widths with commas between them, and returns how many, or 0 if the text is
 * anything else. `widths` may be NULL. */
static size_t parse_widths(const char *text, uint32_t *widths)
{
    for (size_t count = 0;; text++) {
        uint64_t width = 0;
        for (; is_digit(*text) && width <= INT32_MAX; text++)
            width = 10 * width + (uint64_t)(*text - '0');
        if (width == 0 || width > INT32_MAX || (*text != ',' && *text != '\0'))
            return 0;
        if (widths != NULL)
            widths[count] = (uint32_t)width;
        count++;
        if (*text == '\0')
            return count;
    }
}

static rowmill_status read_fixed(const rowmill_options *options, arena *memory,
                                 csv_dialect *dialect, rowmill_error *error)
{
    static const char *const OTHERS[] = {"delimiter", "quote_char", "escape_char", "unescape"};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        if (options_has(options, OTHERS[i]))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "widths: fixed-width text has no %s (leave one of them out)",
                                     OTHERS[i]);
    size_t count = 0;
    const char *item = NULL;
    for (size_t i = 0; rowmill_options_get_at(options, "widths", i, NULL, &item); i++) {
        size_t found = parse_widths(item, NULL);
        if (found == 0)
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "widths: \"%s\" is not a positive number of characters", item);
        count += found;
    }
    if (count == 0 && options_has(options, "widths"))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "widths: the list is empty");
    uint32_t *widths = arena_allocate(memory, count * sizeof *widths);
    if (widths == NULL)
        return error_out_of_memory(error);
    for (size_t i = 0, used = 0; rowmill_options_get_at(options, "widths", i, NULL, &item); i++)
        used += parse_widths(item, widths + used);
    csv_use_columns(dialect, (csv_columns){.widths = widths, .count = count});
    return ROWMILL_OK;
}

static rowmill_status read_row_options(const rowmill_options *options, csv_settings *settings,
                                       rowmill_error *error)
{
    const struct {
        const char *name;
        bool *flag;
        int64_t *count;
    } list[] = {{"has_header", &settings->has_header, NULL},
                {"pad_rows", &settings->pads_rows, NULL},
                {"skip_blank_rows", &settings->skips_blank_rows, NULL},
                {"skip_rows", NULL, &settings->skip_rows},
                {"skip_after_header", NULL, &settings->skip_after_header},
                {"skip_footer", NULL, &settings->skip_footer}};
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < COUNT_OF(list) && status == ROWMILL_OK; i++)
        status = list[i].flag != NULL
                     ? rowmill_options_get_bool(options, list[i].name, list[i].flag, error)
                     : rowmill_options_get_count(options, list[i].name, list[i].count, error);
    const char *on_error = rowmill_options_get(options, "on_error");
    settings->allows_misfits =
        settings->pads_rows || (on_error != NULL && strcmp(on_error, "fail") != 0);
    settings->detects_header =
        !options_has(options, "has_header") && settings->skip_after_header <= 0;
    return status;
}

rowmill_status csv_read_settings(const rowmill_options *options, bool is_fixed, arena *memory,
                                 csv_settings *settings, rowmill_error *error)
{
    const char *prefix = rowmill_options_get(options, "comment_prefix");
    *settings = (csv_settings){
        .dialect = {.quote = '"', .comment_prefix = text_of(prefix != NULL ? prefix : "")},
        .has_header = true,
        .skips_blank_rows = true,
        .skip_rows = CSV_UNSET,
        .skip_after_header = CSV_UNSET,
        .skip_footer = CSV_UNSET,
        .name_count = options_count(options, "names"),
        .detects_comments = prefix == NULL};
    if (prefix != NULL && strpbrk(prefix, "\r\n") != NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "comment_prefix: it cannot hold a line end");
    rowmill_status status = is_fixed || options_has(options, "widths")
                                ? read_fixed(options, memory, &settings->dialect, error)
                                : read_delimited(options, settings, error);
    return status != ROWMILL_OK ? status : read_row_options(options, settings, error);
}
