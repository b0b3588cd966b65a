/* A sheet leaves out its empty rows, and only the numbers of the others show where. The saved state
 * cannot hold the latest number, or no guess of it would be right. So a row is not taken until the
 * tag after it has been read, and the rows that are missing below it belong to its record. */
#include "formats/xlsx/parser.h"

#include <stdlib.h>

#include "adapter/sink_errors.h"
#include "formats/xlsx/cell_value.h"
#include "formats/xlsx/elements.h"
#include "formats/xlsx/put_cells.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/state.h"

/* The mark of the element that holds the rows. */
enum { HOLDS_ROWS = 1 };

/* It stands for the number of the next row, where there is none. */
enum { AFTER_LAST_ROW = -1 };

typedef struct {
    const xlsx_format *format;
    rowmill_sink *sink;
    xml_tokenizer tokenizer;
    xlsx_table *tables; /* One for each sheet that is read. */
    xlsx_table *table;  /* That of the latest sheet to begin, or else of the first. */
    xlsx_row row;

    /* These are saved after the tokenizer's state. */
    uint64_t sheets_begun;
    uint64_t top_rows_passed;

    /* Where the next parse must start, and the tokenizer's state there. */
    const char *resume_at;
    byte_buffer state;
    bool has_stopped;
} xlsx_parser;

/* What the rest of the chunk shows of the rows that `skip_footer` or `clean` skips. */
typedef struct {
    int64_t last_kept; /* The number of the last row that is certain not to be among them. */
    bool is_certain;   /* The sheet ends in this chunk, so all later rows are. */
} footer_bounds;

rowmill_status xlsx_new_parser(const void *any_format, rowmill_sink *sink, void **out)
{
    const xlsx_format *format = any_format;
    xlsx_parser *parser = calloc(1, sizeof *parser);
    if (parser == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    parser->format = format;
    parser->sink = sink;
    xml_tokenizer_init(&parser->tokenizer, &format->document);
    parser->tables = calloc(format->sheets.count, sizeof *parser->tables);
    bool ok = parser->tables != NULL;
    for (size_t i = 0; ok && i < format->sheets.count; i++)
        ok = xlsx_table_init(&parser->tables[i], format, &format->sheets.items[i], sink);
    if (!ok) {
        xlsx_free_parser(parser);
        return ROWMILL_OUT_OF_MEMORY;
    }
    *out = parser;
    return ROWMILL_OK;
}

void xlsx_free_parser(void *any_parser)
{
    xlsx_parser *parser = any_parser;
    xml_tokenizer_free(&parser->tokenizer);
    for (size_t i = 0; parser->tables != NULL && i < parser->format->sheets.count; i++)
        xlsx_table_free(&parser->tables[i]);
    free(parser->tables);
    xlsx_row_free(&parser->row);
    buffer_free(&parser->state);
    free(parser);
}

/* Stops at a token that is cut or malformed, or at the end of the file. */
static rowmill_status stop_at(xlsx_parser *parser, xml_token token)
{
    const xml_tokenizer *tokenizer = &parser->tokenizer;
    parser->has_stopped = true;
    if (token != XML_FAULT)
        return ROWMILL_OK;
    return rowmill_sink_fail(parser->sink, tokenizer->error.status, tokenizer->fault,
                             "sheet \"%s\" is damaged: %s", parser->table->sheet->name.data,
                             tokenizer->error.message);
}

static bool save_place(xlsx_parser *parser)
{
    parser->resume_at = parser->tokenizer.at;
    parser->state.size = 0;
    return xml_tokenizer_save(&parser->tokenizer, &parser->state);
}

static int64_t last_kept_if_ending_in(const xlsx_parser *parser, const xlsx_row *row)
{
    if (!parser->table->sheet->skips_totals)
        return row->number - parser->format->skip_footer;
    return xlsx_row_is_totals(parser->format, row) ? row->number - 1 : INT64_MAX;
}

/* Reads ahead with a tokenizer of its own. Returns false if memory runs out. */
static bool find_footer(const xlsx_parser *parser, footer_bounds *footer)
{
    rowmill_chunk rest = {.data = parser->resume_at,
                          .size = (size_t)(parser->tokenizer.end - parser->resume_at),
                          .state = buffer_text(&parser->state)};
    xml_tokenizer tokenizer;
    xml_tokenizer_init(&tokenizer, &parser->format->document);
    xlsx_row row = {0};
    bool is_loaded = xml_tokenizer_load(&tokenizer, &rest, &(rowmill_text){0});
    xml_token token = XML_CUT;
    footer->last_kept = parser->table->sheet->skips_totals ? INT64_MAX : 0;
    while (is_loaded && (token = xml_next(&tokenizer)) == XML_START &&
           (token = xlsx_read_row(&tokenizer, &row)) == XML_END)
        if (!xlsx_row_is_blank(parser->format, &row))
            footer->last_kept = last_kept_if_ending_in(parser, &row);
    footer->is_certain = token == XML_END;
    /* The parse itself will come to the fault, and report it. */
    if (token == XML_FAULT)
        footer->last_kept = INT64_MAX;
    xlsx_row_free(&row);
    xml_tokenizer_free(&tokenizer);
    return is_loaded;
}

static void leave_out_footer(const xlsx_parser *parser)
{
    rowmill_text path = parser->table->sheet->skips_totals ? TEXT("totals") : TEXT("footer");
    for (size_t i = 0; i < parser->row.cells.count; i++) {
        rowmill_value value;
        char spare[PRINT_CAPACITY];
        xlsx_cell_value(parser->format, &parser->row.cells.items[i], &value, spare);
        if (value.kind != ROWMILL_TEXT || text_trim(value.as.text).size > 0)
            rowmill_sink_leave_out(parser->sink, parser->row.start, path, true);
    }
}

static void skip_blank_rows(const xlsx_parser *parser, int64_t count, bool is_last)
{
    const xlsx_sheet *sheet = parser->table->sheet;
    parser->sink->blank_rows += count;
    if (parser->format->may_warn_of_blank_rows && sheet->end_column == sheet->first_column + 1 &&
        !is_last)
        rowmill_sink_warn_at(
            parser->sink, parser->row.start,
            "sheet \"%s\": blank rows are skipped, though in a table of one column "
            "they may be nulls (set skip_blank_rows to false to keep them, or to "
            "true)",
            sheet->name.data);
}

/* Adds rows of nulls to the record. The sink may refuse the record if they are its first rows. */
static rowmill_status put_blank_rows(xlsx_parser *parser, int64_t count, bool is_first,
                                     const char *end)
{
    rowmill_sink *sink = parser->sink;
    int64_t row_size = 8 * MAX((int64_t)parser->table->sheet->end_column, 1);
    rowmill_status status = ROWMILL_OK;
    for (int64_t i = 0; i < count && status == ROWMILL_OK; i++) {
        parser->has_stopped = is_first && i == 0 ? !sink_begin_row(sink, parser->row.start)
                                                 : !sink_begin_further_row(sink, parser->row.start);
        if (parser->has_stopped)
            break;
        if (i == 0 && !sink_expand(sink, count * row_size))
            return sink_fail_to_expand(sink);
        status = xlsx_put_row(parser->table, &(xlsx_row){.start = parser->row.start}, end);
    }
    return status;
}

/* Takes the row that has been read, and the missing rows between it and row `next_number`. */
static rowmill_status take_record(xlsx_parser *parser, int64_t next_number, const char *end)
{
    const xlsx_format *format = parser->format;
    const xlsx_row *row = &parser->row;
    uint64_t top_rows_left = parser->table->sheet->top_rows - parser->top_rows_passed;
    bool has_values = top_rows_left == 0 && !xlsx_row_is_blank(format, row);
    int64_t blank_rows = top_rows_left == 0 && !has_values;
    if (top_rows_left <= 1 && row->is_numbered)
        blank_rows += MAX(next_number - MAX(row->number, format->skip_rows) - 1, 0);

    rowmill_status status = ROWMILL_OK;
    if (has_values) {
        parser->has_stopped = !sink_begin_row(parser->sink, row->start);
        if (parser->has_stopped)
            return ROWMILL_OK;
        status = xlsx_put_row(parser->table, row, end);
    }
    if (UNLIKELY(blank_rows > 0) && status == ROWMILL_OK) {
        if (format->skips_blank_rows)
            skip_blank_rows(parser, blank_rows, next_number == AFTER_LAST_ROW);
        else
            status = put_blank_rows(parser, blank_rows, !has_values, end);
    }
    parser->top_rows_passed += top_rows_left > 0 && !parser->has_stopped;
    return status;
}

static rowmill_status take_record_or_footer(xlsx_parser *parser, footer_bounds footer,
                                            int64_t next_number, const char *end)
{
    bool is_top = parser->top_rows_passed < parser->table->sheet->top_rows;
    bool may_reach_footer = MAX(parser->row.number, next_number - 1) > footer.last_kept;
    if (LIKELY(!may_reach_footer))
        return take_record(parser, next_number, end);
    parser->has_stopped = !footer.is_certain;
    if (parser->has_stopped)
        return ROWMILL_OK;
    if (is_top || parser->row.number <= footer.last_kept)
        return take_record(parser, MIN(next_number, footer.last_kept + 1), end);
    leave_out_footer(parser);
    return ROWMILL_OK;
}

/* Parses until the rows end, or it must stop. The tokenizer's state is the same before each row. */
static rowmill_status parse_rows(xlsx_parser *parser)
{
    xml_tokenizer *tokenizer = &parser->tokenizer;
    footer_bounds footer = {.last_kept = INT64_MAX};
    bool may_have_footer = parser->format->skip_footer > 0 || parser->table->sheet->skips_totals;
    if (!save_place(parser) || (may_have_footer && !find_footer(parser, &footer)))
        return ROWMILL_OUT_OF_MEMORY;
    parser->row.number = 0;
    xml_token token = xml_next(tokenizer);
    while (token == XML_START) {
        parser->resume_at = tokenizer->tag;
        token = xlsx_read_row(tokenizer, &parser->row);
        rowmill_sink_number_record(parser->sink, parser->row.is_numbered ? parser->row.number : 0);
        const char *end = tokenizer->at;
        if (token != XML_END || (token = xml_next(tokenizer)) > XML_END)
            break;
        int64_t next_number =
            token == XML_START ? xlsx_stated_row_number(tokenizer) : AFTER_LAST_ROW;
        rowmill_status status = take_record_or_footer(parser, footer, next_number, end);
        if (status != ROWMILL_OK || parser->has_stopped)
            return status;
        /* The next row's tag may have decoded text too, but rarely has. */
        if (UNLIKELY(tokenizer->has_decoded) && token == XML_START) {
            xml_rewind(tokenizer, xml_before_tag(tokenizer));
            xml_release_text(tokenizer);
            token = xml_next(tokenizer);
        }
    }
    return token == XML_END ? ROWMILL_OK : stop_at(parser, token);
}

/* The members of the sheets follow each other, so each must hold exactly one document. */
static xml_token follow_sheets(xlsx_parser *parser, xml_token token)
{
    xml_tokenizer *tokenizer = &parser->tokenizer;
    bool begins_sheet = token == XML_START && tokenizer->open.count == 1;
    bool has_all_sheets = parser->sheets_begun == parser->format->sheets.count;
    if (begins_sheet ? has_all_sheets : token == XML_FILE_END && !has_all_sheets)
        return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->at,
                        "a member does not hold exactly one sheet");
    if (begins_sheet) {
        parser->table = &parser->tables[parser->sheets_begun++];
        parser->top_rows_passed = 0;
    }
    return token;
}

/* Passes over a tag before or after the rows, such as that of a column's width. */
static rowmill_status parse_other_tag(xlsx_parser *parser)
{
    xml_tokenizer *tokenizer = &parser->tokenizer;
    rowmill_sink_number_record(parser->sink, 0);
    xml_release_text(tokenizer);
    xml_checkpoint checkpoint = xml_here(tokenizer);
    xml_token token = follow_sheets(parser, xlsx_next(tokenizer));
    if (token == XML_START && tokenizer->is_empty)
        token = xml_next(tokenizer);
    if (token == XML_START && tokenizer->open.count == 2 && xlsx_is(tokenizer, TEXT("sheetData")))
        xml_innermost(tokenizer)->mark = HOLDS_ROWS;
    if (token <= XML_END)
        return ROWMILL_OK;
    if (token == XML_CUT)
        xml_rewind(tokenizer, checkpoint);
    return token == XML_FAULT || save_place(parser) ? stop_at(parser, token)
                                                    : ROWMILL_OUT_OF_MEMORY;
}

rowmill_status xlsx_parse(void *any_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                          size_t *consumed)
{
    xlsx_parser *parser = any_parser;
    rowmill_text own_state;
    if (!xml_tokenizer_load(&parser->tokenizer, chunk, &own_state))
        return ROWMILL_OUT_OF_MEMORY;
    uint64_t sheets_begun = state_take_number(&own_state);
    parser->sheets_begun = MIN(sheets_begun, parser->format->sheets.count);
    parser->table = &parser->tables[MAX(parser->sheets_begun, 1) - 1];
    uint64_t top_rows_passed = state_take_number(&own_state);
    parser->top_rows_passed = MIN(top_rows_passed, parser->table->sheet->top_rows);
    parser->has_stopped = false;
    while (!parser->has_stopped) {
        const xml_element *open = xml_innermost(&parser->tokenizer);
        rowmill_status status =
            open != NULL && open->mark == HOLDS_ROWS ? parse_rows(parser) : parse_other_tag(parser);
        if (status != ROWMILL_OK)
            return status;
    }
    *consumed = (size_t)(parser->resume_at - chunk->data);
    return state_put_number(&parser->state, parser->sheets_begun) &&
                   state_put_number(&parser->state, parser->top_rows_passed)
               ? rowmill_sink_save_state(sink, buffer_text(&parser->state))
               : ROWMILL_OUT_OF_MEMORY;
}
