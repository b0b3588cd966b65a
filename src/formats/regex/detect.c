#include "formats/regex/detect.h"

#include "adapter/line_records.h"
#include "base/error.h"
#include "formats/regex/colors.h"

/* A stack trace can take up many lines. */
enum { SAMPLE_LINES = 200 };

/* Any text has a score of 1 as CSV. A line such as [1] ... has one of 30 as JSON. */
enum { SCORE_OF_LOG = 35, SCORE_OF_VAGUE_LOG = 5 };

static rowmill_status count_records(const regex *pattern, rowmill_text head, layout_fit *fit,
                                    rowmill_error *error)
{
    size_t group_count = regex_group_count(pattern);
    regex_matcher *matcher = regex_matcher_new(group_count);
    regex_result result = matcher != NULL ? REGEX_DIFFERS : REGEX_OUT_OF_MEMORY;
    byte_buffer copy = {0};
    size_t position = 0;
    rowmill_text line;
    for (; result != REGEX_OUT_OF_MEMORY && fit->lines < SAMPLE_LINES &&
           head_next_line(head, &position, &line);
         fit->lines++) {
        fit->indented_lines += is_space(line.data[0]);
        rowmill_text plain = line;
        bool is_ready = (fit->layout->flags & LOG_IS_ACCESS) || colors_remove(&plain, &copy);
        result = is_ready ? regex_search(pattern, matcher, plain) : REGEX_OUT_OF_MEMORY;
        if (result != REGEX_MATCHES)
            continue;
        if (fit->records++ == 0) {
            fit->preamble_lines = fit->lines;
            fit->preamble_bytes = (size_t)(line.data - head.data);
        }
        fit->whole_records += (fit->layout->flags & LOG_IS_ACCESS) ||
                              regex_group(matcher, group_count - 1).data != NULL;
    }
    regex_matcher_free(matcher);
    buffer_free(&copy);
    return result == REGEX_OUT_OF_MEMORY ? error_out_of_memory(error) : ROWMILL_OK;
}

static rowmill_status try_layout(const log_layout *layout, rowmill_text head, layout_fit *fit,
                                 rowmill_error *error)
{
    *fit = (layout_fit){.layout = layout};
    regex *pattern = NULL;
    rowmill_status status = log_layout_compile(layout, REGEX_SHORT_LIVED, &pattern, error);
    if (status == ROWMILL_OK)
        status = count_records(pattern, head, fit, error);
    regex_free(pattern);
    return status;
}

static bool is_convincing(const layout_fit *fit)
{
    return fit->records > 0 && 10 * fit->whole_records >= 9 * fit->records;
}

static bool is_perfect(const layout_fit *fit)
{
    return is_convincing(fit) && fit->records == fit->lines;
}

/* Of equal fits the earlier stays, because it is the more specific. A layout without a time may
 * also match the lines of a stack trace, so it must not win by their number. */
static bool fits_better(const layout_fit *fit, const layout_fit *best)
{
    if (is_convincing(fit) != is_convincing(best))
        return is_convincing(fit);
    if (!is_convincing(fit))
        return fit->whole_records > best->whole_records;
    bool is_vaguer = fit->layout->flags & ~best->layout->flags & LOG_IS_VAGUE;
    return fit->records > best->records &&
           (!is_vaguer || fit->preamble_lines < best->preamble_lines);
}

rowmill_status log_find_layout(rowmill_text head, const char *preset, const log_layout *likely,
                               layout_fit *best, rowmill_error *error)
{
    if (likely != NULL) {
        rowmill_status status = try_layout(likely, head, best, error);
        if (status != ROWMILL_OK || (is_convincing(best) && best->preamble_lines == 0))
            return status;
    }
    *best = (layout_fit){0};
    const log_layout *layout = NULL;
    for (size_t i = 0; !is_perfect(best) && (layout = log_layout_at(i)) != NULL; i++) {
        if (preset != NULL && !log_layout_belongs_to(layout, preset))
            continue;
        layout_fit fit;
        rowmill_status status = try_layout(layout, head, &fit, error);
        if (status != ROWMILL_OK)
            return status;
        if (fits_better(&fit, best))
            *best = fit;
    }
    return ROWMILL_OK;
}

/* In `model`, a 0 stands for any digit and a dot for any byte. */
static bool follows_model(const char *at, const char *model)
{
    for (; *model != '\0'; model++, at++)
        if (*model == '0' ? !is_digit(*at) : *model != '.' && *model != *at)
            return false;
    return true;
}

/* Looks for `host - - [10/Oct/2000:13:55:36 -0700] "`. If other fields keep such a line from every
 * layout, the user needs to hear about `pattern` rather than about CSV. */
static bool looks_like_web_log(rowmill_text line)
{
    size_t start = rowmill_text_find(line, TEXT(" ["));
    return start < line.size && strcspn(line.data, "\"<{,;\t|") >= start &&
           follows_model(line.data + start, " [00/.../0000:00:00:00 .0000] \"");
}

static bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

/* Compiling every layout takes milliseconds. This spares most files that are not logs the cost:
 * near the start of a record, outside quotes, is a time of day or a level that ends a word, or the
 * kernel's uptime before a word. */
static bool may_start_record(rowmill_text line)
{
    enum { SEARCHED_BYTES = 120 };
    const char *end = line.data + MIN(line.size, SEARCHED_BYTES);
    for (const char *at = colors_skip(line.data); at < end && strchr("\"\t;=,", *at) == NULL;) {
        const char *start = at;
        if (follows_model(at, "000000] ") && (is_upper(at[8]) || (at[8] >= 'a' && at[8] <= 'z')))
            return true;
        bool is_clock = follows_model(at, "00:00:00");
        while (is_clock ? *at != '\0' && strchr("0123456789:.,+-Z", *at) != NULL : is_upper(*at))
            at++;
        char follower = *colors_skip(at);
        if (at > start && (follower == ' ' || follower == ']' || follower == ':') &&
            (is_clock || log_is_level(text_between(start, at))))
            return true;
        if (is_clock && memchr(start, ',', (size_t)(at - start)) != NULL)
            return false;
        at = colors_skip(at + (at == start));
    }
    return false;
}

static bool may_hold_records(rowmill_text head, size_t line_count)
{
    size_t position = 0;
    rowmill_text line;
    for (size_t i = 0; i < line_count && head_next_line(head, &position, &line); i++)
        if (may_start_record(line))
            return true;
    return false;
}

/* Counts the runs of `delimiter`, but not a comma within a number or a time. */
static size_t count_delimiters(rowmill_text line, char delimiter)
{
    size_t count = 0;
    for (size_t at = 1; at < line.size; at++)
        count += line.data[at] == delimiter && line.data[at - 1] != delimiter &&
                 !(delimiter == ',' && is_digit(line.data[at - 1]) && is_digit(line.data[at + 1]));
    return count;
}

/* Whether all lines have equally many fields. Sentences may have equally many words by chance, so
 * fields between spaces must end with a number. */
static bool is_table_with(rowmill_text head, char delimiter)
{
    size_t position = 0, expected = 0;
    rowmill_text line;
    for (size_t i = 0; i < SAMPLE_LINES && head_next_line(head, &position, &line); i++) {
        line = text_trim(line);
        size_t count = count_delimiters(line, delimiter);
        expected = i == 0 ? count : expected;
        if (count == 0 || count != expected ||
            (delimiter == ' ' && !is_digit(line.data[line.size - 1])))
            return false;
    }
    return true;
}

/* A vague layout also fits a table that starts with a time, and any text with a line like a log's.
 */
static bool confirms_vague_fit(rowmill_text head, const layout_fit *fit)
{
    for (const char *delimiter = ",;\t| "; *delimiter != '\0'; delimiter++)
        if (is_table_with(head, *delimiter))
            return false;
    return fit->preamble_lines == 0 && 3 * fit->records >= fit->lines - fit->indented_lines;
}

int log_recognize(rowmill_text head)
{
    size_t position = 0;
    rowmill_text first;
    if (!head_next_line(head, &position, &first))
        return 0;
    if (looks_like_web_log(first))
        return SCORE_OF_LOG;
    /* A log may start with a banner or in a stack trace, but not with a table's header or markup.
     */
    first = text_trim(first);
    bool may_be_preamble =
        strcspn(first.data, ",;\t|") >= first.size && strchr("<[{#", first.data[0]) == NULL;
    may_be_preamble |= text_starts_with(first, TEXT("-- "));
    layout_fit fit;
    if (!may_hold_records(head, may_be_preamble ? SAMPLE_LINES : 1) ||
        log_find_layout(head, NULL, NULL, &fit, &(rowmill_error){0}) != ROWMILL_OK ||
        !is_convincing(&fit))
        return 0;
    if (fit.layout->flags & LOG_IS_VAGUE)
        return confirms_vague_fit(head, &fit) ? SCORE_OF_VAGUE_LOG : 0;
    if (fit.preamble_lines > 0)
        return may_be_preamble ? SCORE_OF_VAGUE_LOG : 0;
    return SCORE_OF_LOG;
}
