#include "formats/csv/detection/layout.h"

#include "formats/csv/detection/cell.h"

/* Aligned text often underlines its header, which is then the first row with a rule below it. */
static bool find_underlined_row(const csv_sample *sample, size_t *row)
{
    enum { MAX_TITLES = 8 };
    /* Between delimiters dashes may be nulls, so there a rule must be one field below the first
     * row. */
    bool is_delimited = sample->dialect.separation == CSV_DELIMITED;
    for (size_t i = 0; i + 2 < sample->count && i <= MAX_TITLES; i++) {
        const csv_sample_row *top = &sample->rows[i];
        if (is_delimited && (i > 0 || top[1].record.width > 1))
            return false;
        if (top->filled > 1 && top->kinds.words != 0 && top->kinds.values == top->kinds.years &&
            (i == 0 || top->follows_blank) && csv_rows_agree(top, &sample->rows[i + 2]) &&
            !sample->rows[i + 2].follows_blank &&
            csv_is_rule(csv_record_text(&sample->rows[i + 1].record))) {
            *row = i;
            return true;
        }
    }
    return false;
}

/* Skips rows at the end of `after_header`, and samples the rows below them instead. */
static void skip_rows(csv_layout *layout, const csv_head *head, int64_t count)
{
    const char *at = layout->after_header.data, *end = head->text.data + head->text.size;
    while (count > 0 && at < end) {
        csv_record record = csv_read_record(&layout->sample.dialect, text_between(at, end),
                                            head->ends_file, NULL, 0);
        if (record.kind == CSV_INCOMPLETE)
            break;
        count -= record.kind != CSV_COMMENT;
        at = record.next;
    }
    layout->is_cut_short = count > 0 && !head->ends_file;
    layout->after_header = text_between(layout->after_header.data, at);
    layout->sample.count = csv_first_data_row(layout);
    csv_extend_sample(&layout->sample, text_between(at, end), head->ends_file);
}

static void find_header(csv_layout *layout, const csv_settings *settings, bool is_underlined)
{
    const csv_sample *sample = &layout->sample;
    layout->lacks_first_name = !is_underlined && csv_lacks_first_name(sample, 0);
    if (settings->skip_rows == CSV_UNSET && !layout->lacks_first_name && !is_underlined)
        layout->titles = csv_find_titles(sample);
    if (layout->titles.confidence == CSV_TITLES_CERTAIN)
        layout->first = layout->titles.table_start;
    bool is_settled = is_underlined || layout->lacks_first_name;
    layout->verdict = is_settled ? CSV_HEADER_EVIDENT : csv_judge_header(sample, layout->first);
    /* A supposed title is not a row of data, and rows below skipped titles were found as a header.
     */
    if (layout->verdict > CSV_HEADER_ASSUMED && layout->titles.confidence != CSV_TITLES_UNLIKELY)
        layout->verdict = CSV_HEADER_ASSUMED;
    layout->has_header = !settings->detects_header || layout->verdict != CSV_HEADER_ABSENT;
}

void csv_lay_out(csv_layout *layout, const csv_head *head, const csv_dialect *dialect)
{
    const csv_settings *settings = head->settings;
    *layout = (csv_layout){.sample.dialect = *dialect,
                           .verdict = CSV_HEADER_ASSUMED,
                           .after_header = {head->text.data, 0}};
    csv_extend_sample(&layout->sample, head->text, head->ends_file);
    int64_t skipped = settings->skip_after_header;
    if (settings->has_header && layout->sample.count > 0) {
        size_t row = 0;
        bool is_underlined = find_underlined_row(&layout->sample, &row) &&
                             (row == 0 || settings->skip_rows == CSV_UNSET);
        if (is_underlined && row > 0)
            layout->titles = (csv_titles){row, CSV_TITLES_CERTAIN, false};
        find_header(layout, settings, is_underlined);
        if (is_underlined && skipped == CSV_UNSET)
            skipped = 1;
    }
    if (layout->has_header)
        layout->after_header.data = layout->sample.rows[layout->first].record.next;
    if (skipped > 0)
        skip_rows(layout, head, skipped);
    layout->is_cut_short |= layout->sample.count == 0 && !head->ends_file;
}
