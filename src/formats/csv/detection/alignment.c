/* Each character position counts the lines that fill it. A run of positions that some line fills is
 * a *block*, and a block is usually a column:
 *
 *     Full name   Born        Unit price
 *     Ann Lee     1990 May             3
 *     #########   #### ###    #### #####
 *
 * Blocks that are one space apart are joined if one of them has no name or no values. The edge
 * between two columns goes where longer values are least likely to reach it. */
#include "formats/csv/detection/alignment.h"

#include <stdlib.h>

#include "formats/csv/detection/cell.h"

enum { MAX_TITLE_LINES = 12 };

/* How many rows do each thing at one position. */
typedef struct {
    uint32_t fill;
    uint32_t start_word;
    uint32_t end_word;
    uint32_t hold_digit;
    uint32_t hold_letter;
    bool is_in_header;
} position;

typedef ARRAY_OF(position) position_list;

typedef struct {
    position_list positions;
    bool has_header;
    bool has_wide_gutter; /* Some blocks are more than one space apart. */
} alignment;

typedef struct {
    size_t start;
    size_t end;
    bool has_name;
    uint32_t rows; /* The most rows that fill one of its positions. */
} block;

bool csv_has_wide_gap(rowmill_text line)
{
    line = text_trim(line);
    for (size_t i = 1; i < line.size; i++)
        if (csv_is_blank(line.data[i - 1]) && csv_is_blank(line.data[i]))
            return true;
    return false;
}

/* Takes the next line that is not a comment, if the head holds all of it. */
static bool next_line(const csv_head *head, rowmill_text *rest, rowmill_text *line)
{
    rowmill_text prefix = head->settings->dialect.comment_prefix;
    const char *end = rest->data + rest->size;
    do {
        *line = text_between(rest->data, csv_find_line_end(rest->data, end));
        if (rest->size == 0 || (line->size == rest->size && !head->ends_file))
            return false;
        *rest = text_between(csv_skip_line_end(line->data + line->size, end), end);
    } while (prefix.size > 0 && text_starts_with(*line, prefix));
    return true;
}

/* Returns the head from the first line that seems to belong to the table. Titles would hide its
 * gaps. They are the lines above an early blank line, and those above the first wide gap. */
static rowmill_text skip_titles(const csv_head *head)
{
    rowmill_text rest = head->text, table = rest, line;
    if (head->settings->skip_rows != CSV_UNSET || !head->settings->has_header)
        return table;
    size_t with_gaps = 0, without_gaps = 0;
    for (size_t i = 0; i < MAX_TITLE_LINES && with_gaps < 2 && next_line(head, &rest, &line); i++) {
        if (text_trim(line).size == 0) {
            with_gaps = 0;
        } else if (!csv_has_wide_gap(line)) {
            without_gaps++;
        } else if (with_gaps++ == 0) {
            table = text_between(line.data, rest.data + rest.size);
        }
    }
    return with_gaps == 2 && without_gaps < MAX_TITLE_LINES / 2 ? table : head->text;
}

/* Returns the text without the lines that skip_footer names, if it ends the file. */
static rowmill_text without_footer(const csv_head *head, rowmill_text text)
{
    if (!head->ends_file)
        return text;
    const char *end = text.data + text.size;
    return text_between(text.data, csv_find_footer(text.data, end, head->settings->skip_footer));
}

static bool is_letter(char byte)
{
    return (unsigned char)byte >= 0x80 || (unsigned)((byte | 0x20) - 'a') < 26;
}

static bool count_line(position_list *positions, rowmill_text line, bool is_header)
{
    if (line.size > positions->count) {
        if (!ARRAY_RESERVE(positions, line.size - positions->count))
            return false;
        memset(positions->items + positions->count, 0,
               (line.size - positions->count) * sizeof(position));
        positions->count = line.size;
    }
    position *at = positions->items;
    for (size_t i = 0, next; i < line.size; i = next, at++) {
        for (next = i + 1; next < line.size && !csv_starts_character(line.data[next]);)
            next++;
        if (csv_is_blank(line.data[i]))
            continue;
        at->is_in_header |= is_header;
        if (is_header)
            continue;
        at->fill++;
        at->hold_digit += is_digit(line.data[i]);
        at->hold_letter += is_letter(line.data[i]);
        at->start_word += i == 0 || csv_is_blank(line.data[i - 1]);
        at->end_word += next == line.size || csv_is_blank(line.data[next]);
    }
    return true;
}

static bool has_values(rowmill_text line)
{
    csv_dialect words = {.quote = CSV_NO_CHAR, .escape = CSV_NO_CHAR};
    csv_use_whitespace(&words);
    for (const char *at = line.data, *end = at + line.size; at < end;)
        if (csv_classify_cell(csv_read_field(&words, 0, &at, end).text) > CELL_YEAR)
            return true;
    return false;
}

static bool count_lines(const csv_head *head, position_list *positions, bool *has_header)
{
    rowmill_text rest = without_footer(head, skip_titles(head)), line;
    int64_t skipped = 0;
    const char *below_header = NULL;
    for (bool is_first = true; next_line(head, &rest, &line);) {
        /* A rule with gaps shows how far each name's column reaches. */
        rowmill_text trimmed = text_trim(line);
        if (line.data == below_header && csv_is_rule(line) &&
            memchr(trimmed.data, ' ', trimmed.size) != NULL && !count_line(positions, line, true))
            return false;
        if (skipped-- > 0 || trimmed.size == 0 || csv_is_rule(line))
            continue;
        if (is_first) {
            *has_header = head->settings->has_header &&
                          (!head->settings->detects_header || !has_values(line));
            skipped = head->settings->skip_after_header;
            below_header = *has_header ? rest.data : NULL;
        }
        if (!count_line(positions, line, is_first && *has_header))
            return false;
        is_first = false;
    }
    return true;
}

/* Returns the first block from position `at` on, which is empty if there is none. */
static block find_block(const position_list *positions, size_t at)
{
    const position *all = positions->items;
    while (at < positions->count && all[at].fill == 0 && !all[at].is_in_header)
        at++;
    block found = {.start = at};
    for (; at < positions->count && (all[at].fill > 0 || all[at].is_in_header); at++) {
        found.has_name |= all[at].is_in_header;
        found.rows = MAX(found.rows, all[at].fill);
    }
    found.end = at;
    return found;
}

/* Without a header, a block that few rows reach continues the values before it. */
static bool belong_together(block left, block right, bool has_header)
{
    if (right.start != left.end + 1)
        return false;
    if (!has_header)
        return 2 * right.rows < left.rows;
    return !left.has_name || !right.has_name || (left.rows == 0) != (right.rows == 0);
}

static bool has_wide_gutter(const position_list *positions)
{
    for (block left = find_block(positions, 0), right;; left = right) {
        right = find_block(positions, left.end);
        if (right.start == right.end || right.start > left.end + 1)
            return right.start < right.end;
    }
}

/* Whether the space between two blocks is one between words in every row. If other columns are
 * further apart, the words are then as long as each other only by chance. */
static bool splits_phrases(const position_list *positions, block left, block right)
{
    const position *before = &positions->items[left.end - 1], *after = before + 2;
    return right.start == left.end + 1 && before->is_in_header && after->is_in_header &&
           before->fill == left.rows && after->hold_letter == right.rows && before->hold_digit == 0;
}

static block find_column(const alignment *text, size_t at)
{
    const position_list *positions = &text->positions;
    block column = find_block(positions, at);
    for (;;) {
        block next = find_block(positions, column.end);
        if (next.start == next.end ||
            !(belong_together(column, next, text->has_header) ||
              (text->has_wide_gutter && splits_phrases(positions, column, next))))
            return column;
        column.end = next.end;
        column.has_name |= next.has_name;
        column.rows = MAX(column.rows, next.rows);
    }
}

/* If the values are aligned on both sides, numbers are taken to grow to the left. */
static bool grows_left(const position_list *positions, block column)
{
    const position *first = &positions->items[column.start];
    const position *last = &positions->items[column.end - 1];
    return last->end_word > first->start_word ||
           (last->end_word == first->start_word && last->hold_digit == last->fill &&
            first->hold_digit == first->fill);
}

static size_t choose_edge(const position_list *positions, block left, block right)
{
    if (!grows_left(positions, right))
        return right.start;
    return grows_left(positions, left) ? left.end : left.end + (right.start - left.end + 1) / 2;
}

/* Returns the number of columns. `widths` may be NULL. */
static size_t list_widths(const alignment *text, uint32_t *widths)
{
    block left = find_column(text, 0);
    for (size_t count = 1, start = 0;; count++) {
        block right = find_column(text, left.end);
        bool is_last = right.start == right.end;
        size_t edge = is_last ? MAX(left.end, 1) : choose_edge(&text->positions, left, right);
        if (widths != NULL)
            widths[count - 1] = (uint32_t)(edge - start);
        if (is_last)
            return count;
        start = edge;
        left = right;
    }
}

bool csv_find_columns(const csv_head *head, arena *memory, csv_columns *columns)
{
    alignment text = {0};
    uint32_t *widths = NULL;
    if (count_lines(head, &text.positions, &text.has_header)) {
        text.has_wide_gutter = has_wide_gutter(&text.positions);
        widths = arena_allocate(memory, list_widths(&text, NULL) * sizeof *widths);
    }
    if (widths != NULL)
        *columns = (csv_columns){widths, list_widths(&text, widths), true};
    free(text.positions.items);
    return widths != NULL;
}
