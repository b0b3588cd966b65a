/* The score is a product, as in "Wrangling messy CSV files by detecting row and type patterns" by
 * van den Burg, Nazábal and Sutton (the CleverCSV paper):
 *
 *     pattern   the share of the rows that have the table's width
 *     type      the share of the cells that look like one whole value
 *     prior     how likely such a delimiter is, since some are common inside values
 *
 * Spaces and colons occur in any text, so they also need evidence that the text is a table. */
#include "formats/csv/detection/consistency.h"

#include "formats/csv/detection/alignment.h"
#include "formats/csv/detection/cell.h"
#include "formats/csv/detection/delimiters.h"

/* What the score is multiplied by if the read would fail, or would skip titles. */
static const double FAILURE_FACTOR = 0.5, TITLE_FACTOR = 0.8;

/* The shares that a delimiter other than the usual ones must reach. */
static const double MIN_FITTING = 0.8, MIN_WHOLE_CELLS = 0.9;

typedef struct {
    size_t rows;
    size_t fitting;
    size_t short_rows;
    size_t cells;
    size_t miscut;
    size_t single_values; /* Lines that are one date, time or address as a whole. */
    size_t wide_gaps;
    size_t quoted;
} tally;

char csv_delimiter_of_extension(const char *extension)
{
    if (strcmp(extension, "tsv") == 0 || strcmp(extension, "tab") == 0)
        return '\t';
    if (strcmp(extension, "psv") == 0)
        return '|';
    return strcmp(extension, "csv") == 0 ? ',' : '\0';
}

static bool is_common_in_text(const csv_dialect *dialect)
{
    return dialect->separation != CSV_DELIMITED ||
           (dialect->delimiter_tail.size == 0 && csv_is_any_of(dialect->delimiter, ":~^"));
}

/* Whether a line is a date or time, and not a list of numbers, which looks much the same. */
static bool is_single_value(const csv_sample_row *row)
{
    rowmill_text line = csv_record_text(&row->record);
    csv_cell_kind kind = csv_classify_cell(line);
    bool has_numbers = row->kinds.numbers != 0 && memchr(line.data, ' ', line.size) != NULL;
    return kind == CELL_LITERAL || (kind == CELL_DATE && row->record.width <= 3 && !has_numbers);
}

static tally count_rows(const csv_layout *layout, size_t first, size_t end)
{
    const csv_sample_row *model = &layout->sample.rows[first + layout->lacks_first_name];
    bool needs_evidence = is_common_in_text(&layout->sample.dialect);
    tally found = {0};
    for (size_t i = first; i < end; i++) {
        const csv_sample_row *row = &layout->sample.rows[i];
        bool fits = csv_rows_agree(model, row) || (i == first && layout->lacks_first_name);
        /* These may be comments, which are looked for once the dialect is known. */
        if (!fits && i > first && row->record.start[0] == '#')
            continue;
        found.rows++;
        found.fitting += fits;
        found.short_rows += !fits && row->record.width < model->record.width;
        found.cells += row->filled;
        found.miscut += row->miscut;
        found.quoted += row->starts_quoted;
        if (needs_evidence) {
            found.single_values += is_single_value(row);
            found.wide_gaps += csv_has_wide_gap(csv_record_text(&row->record));
        }
    }
    return found;
}

static double prior(const csv_dialect *dialect, const char *extension)
{
    if (dialect->separation == CSV_FIXED)
        return 0.85;
    if (is_common_in_text(dialect))
        return 0.9;
    /* A rare delimiter beats the usual one that it holds, as || beats |. */
    if (!csv_is_usual_delimiter(csv_delimiter(dialect)))
        return 1.1;
    /* Many .csv files have another delimiter, so that extension says nothing. */
    if (dialect->delimiter != ',' && dialect->delimiter == csv_delimiter_of_extension(extension))
        return 1.5;
    return dialect->delimiter == '\t' ? 1.2 : 1;
}

/* Whether each row could be one number with a space between its thousands, as 12 345 is. */
static bool may_group_thousands(const csv_layout *layout, size_t width)
{
    const csv_sample *sample = &layout->sample;
    for (size_t i = csv_first_data_row(layout); width == 2 && i < sample->count; i++)
        if (sample->rows[i].kinds.numbers != 3 || csv_sample_cell(sample, i, 0).size > 3 ||
            csv_sample_cell(sample, i, 1).size != 3 || sample->rows[i].kinds.decimals != 0)
            return false;
    return width == 2;
}

typedef enum { NO_EVIDENCE, WEAK_EVIDENCE, STRONG_EVIDENCE } table_evidence;

/* Weighs the signs that lines are rows, and not phrases with equally many words. */
static table_evidence weigh_evidence(const csv_layout *layout, tally found, size_t width)
{
    const csv_sample *sample = &layout->sample;
    uint64_t values = csv_column_kinds(sample, csv_first_data_row(layout)).values;
    bool has_several_values = (values & (values - 1)) != 0;
    bool is_named = layout->verdict == CSV_HEADER_EVIDENT;
    if (found.rows < 2 || 2 * found.single_values >= found.rows ||
        (double)found.miscut > (1 - MIN_WHOLE_CELLS) * (double)found.cells ||
        sample->rows[layout->first].miscut > 0)
        return NO_EVIDENCE;
    if (sample->dialect.separation == CSV_DELIMITED) {
        const csv_sample_row *first = &sample->rows[layout->first];
        if (first->has_space_after_delimiter ||
            (sample->dialect.delimiter == ':' &&
             csv_has_time_of_day(csv_record_text(&first->record))))
            return NO_EVIDENCE;
        return is_named ? STRONG_EVIDENCE : width > 2 ? WEAK_EVIDENCE : NO_EVIDENCE;
    }
    /* The first fields of a log are aligned too, but its lines end in phrases. */
    if (layout->verdict >= CSV_HEADER_DOUBTFUL && sample->dialect.separation == CSV_FIXED &&
        csv_has_time_of_day(csv_record_text(&sample->rows[layout->first].record)))
        return NO_EVIDENCE;
    if (2 * found.wide_gaps > found.rows)
        return STRONG_EVIDENCE;
    if (sample->dialect.separation == CSV_FIXED)
        return is_named && has_several_values && width > 2 ? WEAK_EVIDENCE : NO_EVIDENCE;
    bool is_mostly_values = 2 * (size_t)__builtin_popcountll(values) >= MIN(width, 64);
    if (2 * found.quoted > found.rows || (is_named && width > 2) ||
        (has_several_values && is_mostly_values && !may_group_thousands(layout, width)))
        return STRONG_EVIDENCE;
    return is_named || is_mostly_values ? WEAK_EVIDENCE : NO_EVIDENCE;
}

/* Returns the end of the sampled rows that are above the footer. */
static size_t end_of_table(const csv_layout *layout, const csv_head *head, size_t first)
{
    size_t end = layout->sample.count;
    if (!head->ends_file)
        return end;
    const char *footer = csv_find_footer(head->text.data, head->text.data + head->text.size,
                                         head->settings->skip_footer);
    while (end > first + 1 && layout->sample.rows[end - 1].record.start >= footer)
        end--;
    return end;
}

csv_consistency csv_measure_consistency(const csv_layout *layout, const csv_head *head)
{
    const csv_sample *sample = &layout->sample;
    const csv_dialect *dialect = &sample->dialect;
    bool is_usual =
        dialect->separation == CSV_DELIMITED && csv_is_usual_delimiter(csv_delimiter(dialect));
    /* The score starts below any likely titles, even if they are not skipped. The right delimiter
     * then wins and the table fails with an error about its width, instead of being read silently
     * as one column. */
    size_t first = is_usual && layout->titles.confidence == CSV_TITLES_LIKELY
                       ? layout->titles.table_start
                       : layout->first;
    if (sample->count == 0)
        return (csv_consistency){0};
    size_t width = sample->rows[first].record.width + layout->lacks_first_name;
    if (width == 1)
        return (csv_consistency){0};

    tally found = count_rows(layout, first, end_of_table(layout, head, first));
    size_t padded = head->settings->pads_rows ? found.short_rows : 0;
    csv_consistency result = {
        .width = width,
        .fitting = (double)found.fitting / (double)(found.rows + first),
        .fails = found.fitting + padded < found.rows ||
                 !csv_rows_agree(&sample->rows[first], &sample->rows[layout->first])};
    if (!is_usual && (double)found.fitting < MIN_FITTING * (double)found.rows)
        return (csv_consistency){0};
    if (is_common_in_text(dialect)) {
        table_evidence evidence = weigh_evidence(layout, found, width);
        if (evidence == NO_EVIDENCE || (evidence == WEAK_EVIDENCE && result.fails))
            return (csv_consistency){0};
        result.is_doubtful = evidence == WEAK_EVIDENCE;
    }
    /* A malformed first row still gives its delimiter a score, so that the user gets an error about
     * the fault itself. */
    double pattern = MAX(result.fitting, 0.5 / (double)sample->count);
    double type = 1 - 0.5 * (double)found.miscut / (double)MAX(found.cells, 1);
    double outcome = result.fails ? FAILURE_FACTOR : first > 0 ? TITLE_FACTOR : 1;
    result.score = pattern * type * outcome * prior(dialect, head->extension);
    return result;
}
