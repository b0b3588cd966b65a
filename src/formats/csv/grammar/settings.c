#include "formats/csv/grammar/settings.h"

#include "plan/options.h"

static bool is_usable(char byte)
{
    return byte != '\0' && (unsigned char)byte < 0x80 && !csv_is_line_end(byte);
}

bool csv_allows_delimiter(const csv_dialect *dialect, char byte)
{
    return is_usable(byte) && byte != dialect->quote && byte != dialect->escape;
}

static rowmill_status read_character(const rowmill_options *options, const char *name,
                                     int *character, rowmill_error *error)
{
    const char *value = rowmill_options_get(options, name);
    if (value == NULL)
        return ROWMILL_OK;
    if (value[0] != '\0' && (!is_usable(value[0]) || value[1] != '\0'))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "%s: \"%s\" is not one ASCII character, or empty for none", name,
                                 value);
    *character = value[0] == '\0' ? CSV_NO_CHAR : (unsigned char)value[0];
    return ROWMILL_OK;
}

static rowmill_status read_delimiter(const char *value, csv_dialect *dialect, rowmill_error *error)
{
    if (strcmp(value, "tab") == 0 || strcmp(value, "\\t") == 0)
        value = "\t";
    if (!is_usable(value[0]) || (value[1] != '\0' && strcmp(value + 1, " ") != 0))
        return rowmill_error_set(
            error, ROWMILL_PLAN_ERROR,
            "delimiter: \"%s\" is not \"tab\" or one ASCII character, which a space may follow",
            value);
    if (!csv_allows_delimiter(dialect, value[0]))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "delimiter: \"%s\" is also the quote_char or escape_char", value);
    dialect->delimiter = value[0];
    dialect->skips_space = value[1] == ' ';
    return ROWMILL_OK;
}

static rowmill_status read_dialect(const rowmill_options *options, csv_dialect *dialect,
                                   rowmill_error *error)
{
    const char *delimiter = rowmill_options_get(options, "delimiter");
    const char *prefix = rowmill_options_get(options, "comment_prefix");
    *dialect = (csv_dialect){.quote = '"', .escape = CSV_NO_CHAR};
    dialect->comment_prefix = text_of(prefix != NULL ? prefix : "");
    if (strpbrk(dialect->comment_prefix.data, "\r\n") != NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "comment_prefix: it cannot hold a line end");
    rowmill_status status = read_character(options, "quote_char", &dialect->quote, error);
    if (status != ROWMILL_OK)
        return status;
    status = read_character(options, "escape_char", &dialect->escape, error);
    if (status != ROWMILL_OK)
        return status;
    /* Doubling is the standard way to escape a quote, so it needs no escape character. */
    if (dialect->escape == dialect->quote)
        dialect->escape = CSV_NO_CHAR;
    return delimiter != NULL ? read_delimiter(delimiter, dialect, error) : ROWMILL_OK;
}

rowmill_status csv_read_settings(const rowmill_options *options, csv_settings *settings,
                                 rowmill_error *error)
{
    *settings = (csv_settings){.has_header = true,
                               .skips_blank_rows = true,
                               .skip_rows = -1,
                               .name_count = options_count(options, "names")};
    rowmill_status status = read_dialect(options, &settings->dialect, error);
    if (status != ROWMILL_OK)
        return status;
    status = rowmill_options_get_bool(options, "has_header", &settings->has_header, error);
    if (status != ROWMILL_OK)
        return status;
    status = rowmill_options_get_bool(options, "pad_rows", &settings->pads_rows, error);
    if (status != ROWMILL_OK)
        return status;
    status =
        rowmill_options_get_bool(options, "skip_blank_rows", &settings->skips_blank_rows, error);
    if (status != ROWMILL_OK)
        return status;
    status = rowmill_options_get_count(options, "skip_rows", &settings->skip_rows, error);
    if (status != ROWMILL_OK)
        return status;
    return rowmill_options_get_count(options, "skip_footer", &settings->skip_footer, error);
}
