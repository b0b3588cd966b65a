#include "formats/csv/detection/delimiters.h"

#include "formats/csv/detection/cell.h"
#include "rowmill/adapter.h"

enum { SEARCHED_BYTES = 64 * KIB, SEARCHED_LINES = 24, LINE_BYTES = 512, MAX_DELIMITER_BYTES = 8 };

bool csv_is_usual_delimiter(rowmill_text delimiter)
{
    return delimiter.size == 1 && csv_is_any_of(delimiter.data[0], CSV_USUAL_DELIMITERS);
}

/* Returns the size of the character at the start of `text` if a delimiter may hold it, or else 0.
 */
static size_t symbol_size(rowmill_text text)
{
    static const char *const SYMBOLS[] = {"§", "¦", "¬", "¶", "·",  "¤",  "þ", "•",
                                          "†", "‡", "‖", "│", "，", "；", "｜"};
    unsigned char byte = (unsigned char)text.data[0];
    if (byte < 0x80)
        return (byte > 0 && byte < ' ' && byte != '\x1B') ||
               csv_is_any_of((char)byte, "|:;,~^#@*!$%&=<>");
    for (size_t i = 0; i < COUNT_OF(SYMBOLS); i++)
        if (text_starts_with(text, text_of(SYMBOLS[i])))
            return strlen(SYMBOLS[i]);
    return 0;
}

/* A run of commas is empty fields, and most single symbols belong to values. */
static bool could_delimit(rowmill_text run)
{
    if (run.size == 1)
        return !csv_is_any_of(run.data[0], CSV_USUAL_DELIMITERS "#@*!$%&=<>");
    bool has_usual_edge =
        csv_is_any_of(run.data[0], ",;\t") || csv_is_any_of(run.data[run.size - 1], ",;\t");
    /* In |$ or %| the pipe is the delimiter, and the other symbol is part of a value. */
    bool is_lopsided = (run.data[0] == '|') != (run.data[run.size - 1] == '|');
    return run.size <= MAX_DELIMITER_BYTES && !has_usual_edge && !is_lopsided;
}

static bool is_in_most_lines(rowmill_text run, const rowmill_text *lines, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += rowmill_text_find(lines[i], run) < lines[i].size;
    return 2 * found > count;
}

static bool is_listed(const csv_delimiter_list *list, rowmill_text delimiter)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equals(list->items[i], delimiter))
            return true;
    return false;
}

static void add_runs(csv_delimiter_list *list, rowmill_text line, const rowmill_text *lines,
                     size_t count)
{
    while (line.size > 0 && list->count < COUNT_OF(list->items)) {
        rowmill_text run = {line.data, 0};
        for (size_t size; line.size > 0 && (size = symbol_size(line)) > 0; run.size += size)
            text_take_text(&line, size);
        if (run.size == 0)
            text_take_text(&line, 1);
        else if (could_delimit(run) && !is_listed(list, run) && is_in_most_lines(run, lines, count))
            list->items[list->count++] = run;
    }
}

csv_delimiter_list csv_list_delimiters(rowmill_text text)
{
    csv_delimiter_list list = {0};
    text.size = MIN(text.size, SEARCHED_BYTES);
    for (const char *usual = CSV_USUAL_DELIMITERS; *usual != '\0'; usual++)
        if (memchr(text.data, *usual, text.size) != NULL)
            list.items[list.count++] = (rowmill_text){usual, 1};

    rowmill_text lines[SEARCHED_LINES];
    size_t count = 0;
    for (const char *at = text.data, *end = at + text.size; at < end && count < SEARCHED_LINES;) {
        const char *line_end = csv_find_line_end(at, end);
        if (line_end > at)
            lines[count++] = (rowmill_text){at, MIN((size_t)(line_end - at), LINE_BYTES)};
        at = csv_skip_line_end(line_end, end);
    }
    /* The first line may be a title, and in any other the delimiter may be doubled around a null.
     */
    for (size_t i = 0; i < count; i += 1 + i)
        add_runs(&list, lines[i], lines, count);
    return list;
}
