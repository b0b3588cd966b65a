/* Detection makes three passes over the head: for the layout of the top-level values, for the path
 * of the rows, and for the prefix that rows start with. Malformed input only ends a pass early. It
 * is the parser that reports it, or skips it under on_error. */
#include "formats/json/detect.h"

#include "base/error.h"
#include "formats/json/outline.h"
#include "formats/json/split.h"
#include "formats/json/whole_table.h"
#include "plan/options.h"

enum { SAMPLED_LINES = 16, SAMPLED_ROWS = 16 };

static bool holds_line_end(const char *start, const char *end)
{
    return json_find_line_end(start, end) < end;
}

/* Whether at least half of the first lines hold one value each. */
static bool lines_hold_values(json_scanner *scanner, const char *at)
{
    size_t lines = 0;
    size_t values = 0;
    for (; lines < SAMPLED_LINES && at < scanner->end; lines++) {
        const char *line_end = json_find_line_end(at, scanner->end);
        const char *last = line_end - 1;
        while (is_space(*last))
            last--;
        if (json_closes(*last) || !json_opens(*at))
            values += json_skip_value(scanner, at, 0) == last + 1;
        at = json_skip_space(line_end);
    }
    return 2 * values >= lines;
}

/* Sets format->layout, and returns whether the head shows more than one top-level value. */
static bool find_layout(const rowmill_opening *opening, json_scanner *scanner, json_format *format)
{
    const char *first = json_skip_space(opening->head.data);
    const char *end = json_skip_value(scanner, first, 0);
    bool is_malformed = end == NULL && scanner->fault.kind == JSON_MALFORMED;
    bool has_several = end != NULL && json_skip_space(end) < scanner->end;
    bool says_lines =
        strcmp(opening->extension, "jsonl") == 0 || strcmp(opening->extension, "ndjson") == 0;
    bool is_array_of_objects = *first == '[' && *json_skip_space(first + 1) == '{';

    bool has_lines = (has_several || is_malformed) && lines_hold_values(scanner, first);
    if (says_lines && !is_array_of_objects && !holds_line_end(first, MIN(first + 3, scanner->end)))
        has_lines |= end == NULL || !holds_line_end(first, end);
    format->layout = has_lines ? JSON_LINES : has_several ? JSON_CONCATENATED : JSON_SINGLE_VALUE;
    return has_several;
}

/* Counts the scalars from `at` to `end`. The text need not be whole or well-formed. */
static size_t count_scalars(const char *at, const char *end)
{
    size_t count = 0;
    while (at < end) {
        if (*at == '"') {
            for (at++; at < end && *at != '"'; at++)
                at += *at == '\\';
            at = json_skip_space(at + 1);
            count += *at != ':';
        } else if (json_starts_scalar(*at)) {
            while (++at < end && !json_ends_word(*at)) {
            }
            count++;
        } else {
            at++;
        }
    }
    return count;
}

/* Reports an element to the row detector, and then enters or skips it. Returns false if the head
 * ends inside the element or is malformed there. */
static bool count_element(row_detector *detector, json_outline *outline,
                          const json_element *element, const char *head, bool looks_inside)
{
    bool is_object = *element->value == '{';
    unsigned flags =
        (element->is_item ? ELEMENT_IS_ITEM : 0U) | (is_object ? 0U : ELEMENT_IS_SCALAR);
    if (element->is_root && !outline->opens_root_arrays)
        flags |= ELEMENT_IS_IN_SEQUENCE;
    json_member_lookup lookup = {outline, element->value, false};
    attribute_lookup attributes = outline_attributes(&lookup);
    if (row_detector_enter(detector, element->name, flags, &attributes,
                           (size_t)(element->start - head)) &&
        is_object && looks_inside)
        return outline_enter(outline, element, 0);
    const char *end = json_skip_value(outline->scanner, element->value, outline->frames.count);
    if (row_detector_needs_values(detector))
        row_detector_count_values(
            detector, count_scalars(element->value, end != NULL ? end : outline->scanner->end));
    if (end == NULL)
        return false;
    outline_skip(outline, end);
    row_detector_leave(detector, (size_t)(end - head));
    return true;
}

static void count_paths(row_detector *detector, json_outline *outline, const char *head,
                        bool looks_inside)
{
    outline_rewind(outline, head);
    /* If the top-level values are the rows, two of them are enough to show that they repeat. */
    for (size_t seen = 0; !row_detector_has_seen_enough(detector) && (looks_inside || seen < 2);) {
        json_element element;
        outline_event event = outline_next(outline, &element);
        size_t offset = (size_t)(outline->at - head);
        seen += event == OUTLINE_ELEMENT;
        if (event == OUTLINE_END || event == OUTLINE_FAULT)
            return;
        if (event == OUTLINE_ELEMENT &&
            !count_element(detector, outline, &element, head, looks_inside))
            return;
        if (event == OUTLINE_EMPTY_ARRAY)
            (void)row_detector_enter(detector, element.name, ELEMENT_IS_ITEM, NULL, offset);
        if (event == OUTLINE_EMPTY_ARRAY || event == OUTLINE_OBJECT_END)
            row_detector_leave(detector, offset);
    }
}

/* Finds the text of the next row. Returns false if the head holds no further complete row. */
static bool next_row(const json_format *format, json_outline *outline, rowmill_text *row)
{
    json_element element;
    outline_event event;
    while ((event = outline_next(outline, &element)) != OUTLINE_END && event != OUTLINE_FAULT) {
        if (event != OUTLINE_ELEMENT)
            continue;
        json_member_lookup lookup = {outline, element.value, false};
        row_state state = outline_row_state(format->rows, &element, &lookup);
        if (!row_state_is_row(state) && json_opens(*element.value)) {
            if (!outline_enter(outline, &element, state))
                return false;
            continue;
        }
        const char *end = json_skip_value(outline->scanner, element.value, outline->frames.count);
        if (end == NULL)
            return false;
        outline_skip(outline, end);
        *row = text_between(element.start, end);
        if (row_state_is_row(state))
            return true;
    }
    return false;
}

/* Whether an item or member inside `row` starts with the row prefix too. */
static bool holds_row_prefix(const json_format *format, rowmill_text row)
{
    const char *end = row.data + row.size;
    for (const char *at = row.data + 1;
         (at = memmem(at, (size_t)(end - at), format->row_prefix, format->row_prefix_size)) != NULL;
         at++) {
        if (json_follows_separator(row, at))
            return true;
    }
    return false;
}

/* Finds the prefix that the first rows share. It ends with the first key at the latest, because
 * values that agree in the head may differ later in the file. */
static void find_row_prefix(json_format *format, json_outline *outline, const char *head)
{
    rowmill_text rows[SAMPLED_ROWS];
    size_t count = 0;
    outline_rewind(outline, head);
    while (count < SAMPLED_ROWS && next_row(format, outline, &rows[count]))
        count++;
    if (count == 0)
        return;
    size_t size = MIN(rows[0].size, JSON_ROW_PREFIX_CAPACITY);
    const char *colon = memchr(rows[0].data, ':', size);
    size = colon != NULL ? (size_t)(colon - rows[0].data) : json_opens(rows[0].data[0]);
    for (size_t i = 1; i < count; i++) {
        while (!text_starts_with(rows[i], (rowmill_text){rows[0].data, size}))
            size--;
    }
    memcpy(format->row_prefix, rows[0].data, size);
    format->row_prefix_size = size;
    format->row_prefix_is_distinct = size > 0;
    for (size_t i = 0; i < count && format->row_prefix_is_distinct; i++)
        format->row_prefix_is_distinct = !holds_row_prefix(format, rows[i]);
}

/* Takes the first row as the names of the columns, unless `names` has given them. */
static rowmill_status read_header(json_format *format, json_outline *outline, const char *head,
                                  rowmill_error *error)
{
    json_names *names = &format->shape.names;
    rowmill_text row;
    outline_rewind(outline, head);
    if (!next_row(format, outline, &row))
        return outline->scanner->ends_file
                   ? ROWMILL_OK
                   : rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                       "has_header: no row ends in the first MiB (pass names)");
    if (row.data[0] != '[')
        return ROWMILL_OK;
    format->header_offset = row.data - head;
    return names->all.count > 0 || (json_names_add_items(names, outline->scanner, row.data) &&
                                    json_names_make_distinct(names))
               ? ROWMILL_OK
               : error_out_of_memory(error);
}

static rowmill_status choose_rows(rowmill_opening *opening, json_outline *outline,
                                  json_format *format, rowmill_error *error)
{
    const char *head = opening->head.data;
    bool is_automatic = rowmill_options_get(opening->options, "rows") == NULL;
    bool has_several = find_layout(opening, outline->scanner, format);
    outline->opens_root_arrays = format->layout == JSON_SINGLE_VALUE;
    bool roots_are_rows = is_automatic && format->layout != JSON_SINGLE_VALUE;
    count_paths(format->detector, outline, head,
                !roots_are_rows || (has_several && opening->inspecting));
    rowmill_status status =
        row_detector_finish(format->detector, opening, (size_t)(outline->at - head), error);
    if (status != ROWMILL_OK)
        return status;
    format->rows = row_detector_rows(format->detector);
    roots_are_rows = row_state_is_row(row_path_start(format->rows));
    format->expects_one_root = is_automatic && !roots_are_rows && !opening->reads_tables;
    if (!roots_are_rows || format->layout == JSON_SINGLE_VALUE)
        find_row_prefix(format, outline, head);
    if (format->shape.has_header &&
        (status = read_header(format, outline, head, error)) != ROWMILL_OK)
        return status;
    if (outline->scanner->out_of_memory)
        return error_out_of_memory(error);
    /* `orient` says that the file is one table. */
    if (format->shape.orient != ORIENT_RECORDS)
        return ROWMILL_OK;
    bool is_document = format->layout == JSON_SINGLE_VALUE && *json_skip_space(head) == '{';
    row_place place = is_document      ? roots_are_rows ? ROW_IS_DOCUMENT : ROWS_IN_DOCUMENT
                      : roots_are_rows ? ROWS_ARE_LISTED
                                       : ROWS_IN_LISTED_ROOTS;
    return row_tables_init(&format->tables, opening, TREE_JSON, format->rows, place, error);
}

/* A large split table is streamed if it can be. `context` would then mean other ancestors. Returns
 * false if memory runs out. */
static bool try_streaming_split(const rowmill_opening *opening, json_scanner *scanner,
                                json_format *format)
{
    if (format->shape.orient != ORIENT_SPLIT || opening->head_is_whole || format->context != NULL)
        return true;
    const char *names =
        json_find_streamed_names(scanner, opening->head.data, &format->has_numbered_index);
    if (names == NULL || *json_first_inside(names) == ']')
        return true;
    format->streams_split = true;
    format->shape.orient = ORIENT_VALUES;
    return json_names_add_items(&format->shape.names, scanner, names) &&
           json_names_make_distinct(&format->shape.names);
}

/* If `orient` says where the rows are and `rows` does not, this sets `implied` to options that do.
 * Returns false if memory runs out. */
static bool imply_rows(const rowmill_opening *opening, json_scanner *scanner, json_format *format,
                       rowmill_options **implied)
{
    if (format->shape.orient < ORIENT_COLUMNS ||
        rowmill_options_get(opening->options, "rows") != NULL)
        return true;
    return try_streaming_split(opening, scanner, format) &&
           (*implied = options_copy(opening->options)) != NULL &&
           rowmill_options_set(*implied, "rows", format->streams_split ? "/data" : "/") ==
               ROWMILL_OK;
}

static rowmill_status detect_rows(rowmill_opening *opening, json_outline *outline,
                                  json_format *format, rowmill_error *error)
{
    const json_format *first = opening->first_format;
    const rowmill_options *given = opening->options;
    rowmill_options *implied = NULL;
    rowmill_status status = ROWMILL_OK;
    if (!imply_rows(opening, outline->scanner, format, &implied)) {
        status = error_out_of_memory(error);
        goto cleanup;
    }
    opening->options = implied != NULL ? implied : given;
    status = row_detector_new(opening, TREE_JSON, first != NULL ? first->detector : NULL,
                              &format->detector, error);
    if (status == ROWMILL_OK)
        status = choose_rows(opening, outline, format, error);

cleanup:
    opening->options = given;
    rowmill_options_free(implied);
    return status;
}

rowmill_status json_detect(rowmill_opening *opening, json_format *format, rowmill_error *error)
{
    format->header_offset = -1;
    format->max_depth = (size_t)opening->max_depth;
    const char *on_error = rowmill_options_get(opening->options, "on_error");
    format->accepts_half_pairs =
        on_error != NULL && text_equals_ignoring_case(text_of(on_error), TEXT("null"));
    rowmill_status status = json_shape_read(opening->options, &format->shape, error);
    if (status != ROWMILL_OK)
        return status;
    status = context_paths_compile(opening, TREE_JSON, &format->context, error);
    if (status != ROWMILL_OK)
        return status;
    json_scanner scanner = {.end = opening->head.data + opening->head.size,
                            .ends_file = opening->head_is_whole,
                            .max_depth = format->max_depth,
                            .accepts_half_pairs = format->accepts_half_pairs};
    json_outline outline = {.scanner = &scanner};
    status = detect_rows(opening, &outline, format, error);
    outline_free(&outline);
    buffer_free(&scanner.closers);
    return status;
}
