/* Detection reads a sample of the file once with each candidate dialect, and takes the one that
 * gives the most consistent table. Titles are looked for in each sample, because they would
 * otherwise count against the right dialect. */
#include "formats/csv/detection/detect.h"

#include "formats/csv/detection/alignment.h"
#include "formats/csv/detection/consistency.h"
#include "formats/csv/detection/delimiters.h"
#include "formats/csv/detection/notes.h"
#include "formats/csv/detection/quote_style.h"

/* The bytes from which a candidate's quote style is found. The winner's is found from the head. */
enum { QUOTE_SAMPLE_BYTES = 16 * KIB };

typedef struct {
    csv_dialect dialect; /* As it was proposed, before its quote style was chosen. */
    csv_consistency consistency;
} candidate;

typedef struct {
    const csv_head *head;
    csv_layout *trial; /* The layout of the candidate that was tried last. */
    candidate best;
    candidate second;
    /* A dialect that makes no table, but fits below the first line or is suggested by wide gaps. */
    csv_dialect near_miss;
    bool has_unsplit_first_line;
} contest;

/* Whether a space follows every delimiter. The header must have the spaces too, because spaces that
 * occur only in values may be part of the data. */
static bool is_spaced_throughout(const csv_layout *layout)
{
    const csv_sample *sample = &layout->sample;
    for (size_t i = layout->first; i < sample->count; i++)
        if (sample->rows[i].has_value_after_delimiter)
            return false;
    const csv_sample_row *header = &sample->rows[layout->first];
    return sample->count > 0 && header->has_space_after_delimiter && header->filled > 1;
}

static void try_dialect(contest *state, csv_dialect dialect)
{
    if (dialect.separation != CSV_FIXED)
        csv_choose_quote_style(state->head, QUOTE_SAMPLE_BYTES, &dialect);
    csv_lay_out(state->trial, state->head, &dialect);
}

/* A comma loses a tie unless it gives more columns: 1,5;2,5 is two numbers. */
static bool beats(const candidate *a, const candidate *b)
{
    if (a->consistency.score != b->consistency.score)
        return a->consistency.score > b->consistency.score;
    return a->consistency.score > 0 && a->consistency.width - (a->dialect.delimiter == ',') >
                                           b->consistency.width - (b->dialect.delimiter == ',');
}

static void enter(contest *state, candidate entry)
{
    if (beats(&entry, &state->best)) {
        state->second = state->best;
        state->best = entry;
    } else if (beats(&entry, &state->second)) {
        state->second = entry;
    }
}

static candidate judge(contest *state, csv_dialect dialect)
{
    try_dialect(state, dialect);
    return (candidate){dialect, csv_measure_consistency(state->trial, state->head)};
}

static void try_delimiter(contest *state, rowmill_text delimiter)
{
    csv_dialect dialect = state->head->settings->dialect;
    if (!csv_allows_delimiter(&dialect, delimiter))
        return;
    csv_set_delimiter(&dialect, delimiter);
    candidate entry = judge(state, dialect);
    const csv_layout *trial = state->trial;
    if (!csv_is_usual_delimiter(delimiter)) {
        enter(state, entry);
        return;
    }
    if (entry.consistency.score == 0 && trial->titles.table_start > 0)
        state->near_miss = dialect;
    if (entry.consistency.score > 0 && state->head->settings->has_header &&
        trial->sample.rows[trial->first].has_space_after_delimiter) {
        dialect.skips_space = true;
        candidate spaced = judge(state, dialect);
        if (is_spaced_throughout(trial))
            entry = spaced;
    }
    enter(state, entry);
}

/* Whether every record of the head has the width of the first row. */
static bool fits_head(const csv_layout *layout, const csv_head *head, size_t width)
{
    const char *end = head->text.data + head->text.size;
    for (const char *at = csv_rows_start(layout); at < end;) {
        csv_record record = csv_read_record(&layout->sample.dialect, text_between(at, end),
                                            head->ends_file, NULL, 0);
        if (record.kind == CSV_INCOMPLETE)
            break;
        if (record.kind == CSV_FIELDS && record.width != width && *at != '#')
            return false;
        at = record.next;
    }
    return true;
}

/* Whether spaces split the lines below the first into a table, but the first into another number of
 * names. Telephone numbers also split evenly, so the table needs decimals, or a first line that
 * only looks split because it has no-break spaces. */
static bool only_first_line_misfits(const csv_sample *sample)
{
    if (sample->count < 3 || sample->rows[1].record.width < 2 ||
        sample->rows[0].record.width == sample->rows[1].record.width ||
        csv_count_same_width(sample, 1) < sample->count - 1)
        return false;
    rowmill_text first = csv_record_text(&sample->rows[0].record);
    csv_kinds columns = csv_column_kinds(sample, 1);
    if (text_contains(first, TEXT("\xC2\xA0")))
        return columns.values != 0;
    uint64_t decimals = 0;
    for (size_t i = 1; i < sample->count; i++)
        decimals |= sample->rows[i].kinds.decimals;
    return decimals != 0 && __builtin_popcountll(columns.numbers) > 1;
}

/* Splitting at spaces survives a value that is too long for its column, so it is preferred. Fixed
 * widths are needed if values hold spaces or are missing. */
static bool try_aligned(contest *state, arena *memory)
{
    const csv_head *head = state->head;
    csv_dialect dialect = head->settings->dialect;
    if (!csv_allows_delimiter(&dialect, TEXT(" \t")) || dialect.unescapes)
        return true;
    csv_use_whitespace(&dialect);
    candidate words = judge(state, dialect);
    const csv_layout *trial = state->trial;
    bool words_fit = words.consistency.score > 0 && trial->first == 0 && !trial->lacks_first_name &&
                     fits_head(trial, head, words.consistency.width);
    bool has_quotes = trial->sample.count > 0 && trial->sample.rows[trial->first].starts_quoted;
    state->has_unsplit_first_line = only_first_line_misfits(&trial->sample);

    size_t wide_gaps = 0;
    for (size_t i = 0; i < trial->sample.count; i++)
        wide_gaps += csv_has_wide_gap(csv_record_text(&trial->sample.rows[i].record));
    if (2 * wide_gaps > trial->sample.count)
        state->near_miss = dialect;

    candidate fixed = {0};
    if (!has_quotes && memchr(head->text.data, '\t', head->text.size) == NULL) {
        csv_columns columns;
        if (!csv_find_columns(head, memory, &columns))
            return false;
        csv_use_columns(&dialect, columns);
        fixed = judge(state, dialect);
    }
    size_t miscut = 0;
    for (size_t i = trial->first; i < trial->sample.count; i++)
        miscut += trial->sample.rows[i].miscut;
    bool is_clean = fixed.consistency.score > 0 && !fixed.consistency.fails && miscut == 0;
    bool joins_words = fixed.consistency.width < words.consistency.width;
    if (is_clean && (!words_fit || (joins_words && !fixed.consistency.is_doubtful)))
        enter(state, fixed);
    else
        enter(state, beats(&fixed, &words) ? fixed : words);
    return true;
}

/* Returns the dialect for a file of one column, in which a delimiter will be an error. */
static csv_dialect usual_dialect(const csv_head *head)
{
    char expected = csv_delimiter_of_extension(head->extension);
    const char *choices = expected == '\t' ? "\t,;" : expected == '|' ? "|,;" : ",;\t";
    csv_dialect dialect = head->settings->dialect;
    while (!csv_allows_delimiter(&dialect, (rowmill_text){choices, 1}))
        choices++;
    csv_set_delimiter(&dialect, (rowmill_text){choices, 1});
    return dialect;
}

static bool is_usual(const csv_dialect *dialect)
{
    return dialect->separation == CSV_DELIMITED && csv_is_usual_delimiter(csv_delimiter(dialect));
}

/* Returns the winner, and notes in `found` how close the contest was. */
static csv_dialect decide(const contest *state, csv_detection *found)
{
    const csv_head *head = state->head;
    const candidate *best = &state->best, *second = &state->second;
    char expected = csv_delimiter_of_extension(head->extension);
    bool has_table = best->consistency.score > 0;
    if ((!has_table || (best->consistency.fails && best->consistency.fitting < 0.8)) &&
        !head->settings->allows_misfits && csv_is_free_text(head)) {
        csv_dialect lines = head->settings->dialect;
        csv_use_whole_lines(&lines);
        found->is_free_text = true;
        return lines;
    }
    if (!has_table || (best->consistency.is_doubtful && expected != 0)) {
        csv_dialect usual = usual_dialect(head);
        found->rival = has_table ? best->dialect : state->near_miss;
        if (found->rival.delimiter == usual.delimiter)
            found->rival.delimiter = 0;
        found->has_unsplit_first_line = !has_table && state->has_unsplit_first_line;
        return usual;
    }
    found->may_be_one_column = best->consistency.is_doubtful;
    bool is_expected = best->dialect.delimiter == expected && expected != ',';
    bool is_close = second->consistency.score > 0 && is_usual(&second->dialect) &&
                    second->consistency.fitting == best->consistency.fitting &&
                    (is_usual(&best->dialect) || second->dialect.delimiter != '|');
    /* Tabs that only align are ignored, but they could also stand around empty fields. */
    bool hides_tabs = best->dialect.separation == CSV_WHITESPACE && second->consistency.score > 0 &&
                      second->dialect.delimiter == '\t';
    if ((is_close && !is_expected) || hides_tabs)
        found->rival = second->dialect;
    return best->dialect;
}

static bool choose_separation(csv_detection *found, const csv_head *head, arena *memory,
                              csv_dialect *dialect)
{
    contest state = {.head = head, .trial = &found->layout};
    csv_delimiter_list delimiters = csv_list_delimiters(head->text);
    for (size_t i = 0; i < delimiters.count; i++) {
        /* The colons of times are not worth a sample if another delimiter fits without a fault. */
        if (state.best.consistency.score < 1 || !text_equals(delimiters.items[i], TEXT(":")))
            try_delimiter(&state, delimiters.items[i]);
    }
    const csv_consistency *best = &state.best.consistency;
    bool needs_more = best->score == 0 || (best->fails && !head->settings->allows_misfits);
    if (needs_more && !try_aligned(&state, memory))
        return false;
    *dialect = decide(&state, found);
    return true;
}

/* Whether the contest has left the layout that this dialect gives. With many small files, making it
 * again would take a good part of the time. */
static bool is_laid_out(const csv_layout *layout, const csv_dialect *dialect)
{
    const csv_dialect *tried = &layout->sample.dialect;
    return layout->sample.count > 0 && is_usual(tried) && is_usual(dialect) &&
           tried->delimiter == dialect->delimiter && tried->skips_space == dialect->skips_space &&
           tried->quote == dialect->quote && tried->escape == dialect->escape;
}

static bool detect_table(csv_detection *found, const csv_head *head, arena *memory)
{
    const csv_settings *settings = head->settings;
    csv_dialect dialect = settings->dialect;
    *found = (csv_detection){.start = head->text.data};
    if (dialect.separation == CSV_FIXED && dialect.columns.count == 0 &&
        !csv_find_columns(head, memory, &dialect.columns))
        return false;
    if (settings->detects_delimiter && !choose_separation(found, head, memory, &dialect))
        return false;
    if (found->is_free_text) {
        csv_settings headless = *settings;
        csv_head lines = *head;
        headless.has_header &= !settings->detects_header;
        lines.settings = &headless;
        csv_lay_out(&found->layout, &lines, &dialect);
        return true;
    }
    if (dialect.separation != CSV_FIXED)
        found->may_have_plain_quotes = csv_choose_quote_style(head, SIZE_MAX, &dialect);
    if (!is_laid_out(&found->layout, &dialect))
        csv_lay_out(&found->layout, head, &dialect);
    if (settings->detects_comments && !settings->allows_misfits &&
        csv_has_comments_among_rows(&found->layout)) {
        dialect.comment_prefix = TEXT("#");
        csv_lay_out(&found->layout, head, &dialect);
    }
    return true;
}

/* Comments at the top may outnumber the sample, so the table is first looked for below them. */
static bool detect_below_comments(csv_detection *found, csv_head *head, arena *memory)
{
    const csv_settings *settings = head->settings;
    const char *top = head->text.data, *end = top + head->text.size;
    const char *below = top;
    if (settings->detects_comments && settings->skip_rows == CSV_UNSET && settings->has_header)
        below = csv_skip_top_comments(head->text);
    head->text = text_between(below, end);
    if (!detect_table(found, head, memory))
        return false;
    const char *start = below == top || found->is_free_text
                            ? top
                            : csv_reclaim_comments(&found->layout, top, below);
    head->text = text_between(start, end);
    if (start == below)
        return true;
    if (!detect_table(found, head, memory))
        return false;
    found->has_header_in_comment = start > top && start[-1] == ' ';
    return true;
}

bool csv_detect(csv_detection *found, const csv_head *whole_head, arena *memory)
{
    csv_head head = *whole_head;
    if (!detect_below_comments(found, &head, memory))
        return false;
    if (head.ends_file && head.settings->skip_footer == CSV_UNSET &&
        !head.settings->allows_misfits && !found->is_free_text)
        found->footnotes = csv_find_footnotes(&found->layout, &head);
    return true;
}
