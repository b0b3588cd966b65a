/* Detection reads a sample of the file once with each candidate delimiter, and prefers the one that
 * gives the most rows of the same width. Titles are looked for in each sample, because they would
 * otherwise count against the right delimiter. */
#include "formats/csv/detection/detect.h"

/* A delimiter is tried only if it occurs within this many bytes. */
enum { SEARCHED_BYTES = 64 * KIB };

/* How well a delimiter fits the sample. The first three members are compared in order. */
typedef struct {
    size_t rows;      /* Grows with the rows that share a width above 1; 0 if there are none. */
    bool is_expected; /* The file's extension suggests this delimiter. */
    size_t width;
    char delimiter;
} delimiter_score;

static bool scores_higher(delimiter_score a, delimiter_score b)
{
    if (a.rows != b.rows)
        return a.rows > b.rows;
    return a.is_expected != b.is_expected ? a.is_expected : a.width > b.width;
}

static void try_dialect(csv_layout *layout, const csv_settings *settings,
                        const csv_dialect *dialect, rowmill_text text, bool ends_file)
{
    csv_take_sample(&layout->sample, dialect, text, ends_file);
    bool may_have_titles = settings->has_header && settings->skip_rows < 0;
    layout->titles = may_have_titles && layout->sample.count > 0 ? csv_find_titles(&layout->sample)
                                                                 : (csv_titles){0};
    layout->header =
        layout->titles.confidence == CSV_TITLES_CERTAIN ? layout->titles.table_start : 0;
    layout->other_delimiter = 0;
}

/* The score starts below any likely titles, even if they are not skipped. The right delimiter then
 * wins and the table fails with an error about its width, instead of being read silently as one
 * column. */
static delimiter_score score_delimiter(const csv_layout *layout, char usual)
{
    size_t first = layout->titles.confidence != CSV_TITLES_UNLIKELY ? layout->titles.table_start
                                                                    : layout->header;
    const csv_record *record = &layout->sample.rows[first].record;
    if (layout->sample.count == 0 || record->width == 1)
        return (delimiter_score){0};
    /* A malformed first row still gives its delimiter a score, so that the user gets an error about
     * the fault itself. */
    size_t rows = csv_count_same_width(&layout->sample, first) + (record->kind == CSV_FIELDS);
    char delimiter = layout->sample.dialect.delimiter;
    /* A comma loses close contests: 1,5;2,5 is two numbers, and many .csv files use another
     * delimiter. */
    bool is_comma = delimiter == ',';
    return (delimiter_score){1 + rows, delimiter == usual && !is_comma, record->width - is_comma,
                             delimiter};
}

/* Returns the delimiter that the extension suggests, among those that the dialect allows. */
static char usual_delimiter(const csv_dialect *dialect, const char *extension)
{
    bool means_tabs = strcmp(extension, "tsv") == 0 || strcmp(extension, "tab") == 0;
    const char *choices = means_tabs ? "\t,;" : strcmp(extension, "psv") == 0 ? "|,;" : ",;\t";
    while (!csv_allows_delimiter(dialect, *choices))
        choices++;
    return *choices;
}

/* Whether a space follows every delimiter. The header must have the spaces too, because spaces that
 * occur only in values may be part of the data. */
static bool is_spaced_throughout(const csv_layout *layout)
{
    const csv_sample *sample = &layout->sample;
    for (size_t i = layout->header; i < sample->count; i++)
        if (sample->rows[i].has_value_after_delimiter)
            return false;
    const csv_sample_row *header = &sample->rows[layout->header];
    return sample->count > 0 && header->has_space_after_delimiter && header->filled > 1;
}

static void choose_delimiter(csv_layout *layout, const csv_settings *settings, rowmill_text text,
                             bool ends_file, const char *extension)
{
    csv_dialect dialect = settings->dialect;
    char usual = usual_delimiter(&dialect, extension), under_title = 0;
    delimiter_score best = {0}, second = {0};
    csv_layout trial;
    for (const char *delimiter = CSV_DELIMITERS; *delimiter != '\0'; delimiter++) {
        if (!csv_allows_delimiter(&dialect, *delimiter) ||
            memchr(text.data, *delimiter, MIN(text.size, SEARCHED_BYTES)) == NULL)
            continue;
        dialect.delimiter = *delimiter;
        try_dialect(&trial, settings, &dialect, text, ends_file);
        delimiter_score found = score_delimiter(&trial, usual);
        if (scores_higher(found, best)) {
            *layout = trial;
            second = best;
            best = found;
        } else if (scores_higher(found, second)) {
            second = found;
        } else if (trial.titles.table_start > 0 && *delimiter != usual) {
            under_title = *delimiter;
        }
    }
    if (best.rows == 0) {
        dialect.delimiter = usual;
        try_dialect(layout, settings, &dialect, text, ends_file);
        layout->other_delimiter = under_title;
    } else if (second.rows == best.rows && !best.is_expected) {
        layout->other_delimiter = second.delimiter;
    }
}

void csv_detect_layout(csv_layout *layout, const csv_settings *settings, rowmill_text text,
                       bool ends_file, const char *extension)
{
    if (settings->dialect.delimiter != 0) {
        try_dialect(layout, settings, &settings->dialect, text, ends_file);
        return;
    }
    choose_delimiter(layout, settings, text, ends_file, extension);
    if (settings->has_header && is_spaced_throughout(layout)) {
        csv_dialect spaced = layout->sample.dialect;
        spaced.skips_space = true;
        try_dialect(layout, settings, &spaced, text, ends_file);
    }
}
