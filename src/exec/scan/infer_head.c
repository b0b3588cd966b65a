/* The head is usually parsed once. It is parsed again if the first attempt does not give its true
 * schema: if a clash renamed a field, if dictionary="auto" or `flatten` needs values that were
 * dropped, or if a bad record may have left something behind.
 *
 * If its rows are too large for one batch, the first batch decides all that needs their values, and
 * the later ones only add to the schema, as those of a pass do. */
#include "exec/scan/infer_head.h"

#include "adapter/open_context.h"
#include "base/error.h"
#include "base/stack.h"

typedef struct {
    rowmill_scan *scan;
    table_plan *plan;
    shared_schema schema;
    segment_parser parser;
    int64_t max_rows; /* Those before the first bad record, once one has been met. */
    cursor from;      /* Where the next batch starts. */
    int64_t bytes_before;
    int64_t records_before;
    bool is_done;
} head_inference;

/* Whether the segment's error is reported now, and not left to a pass. */
static bool is_fatal(const head_inference *head, const parsed_segment *segment)
{
    rowmill_status status = segment->error != NULL ? segment->error->status : ROWMILL_OK;
    const table_plan *plan = head->plan;
    /* A pass would fill all these columns with nulls, only to fail at the same place. */
    bool is_too_wide = status == ROWMILL_LIMIT_ERROR && plan != head->scan->bare_plan &&
                       segment->schema_update->stored_count >= plan->max_columns &&
                       plan->limit == INT64_MAX;
    /* A worker has a larger stack, and would take the record for one that breaks the schema. */
    bool is_too_deep = status == ROWMILL_LIMIT_ERROR && plan->limit == INT64_MAX &&
                       is_too_deep_for_stack(segment->error);
    return status == ROWMILL_OUT_OF_MEMORY || status == ROWMILL_CANCELLED ||
           status == ROWMILL_IO_ERROR || is_too_wide || is_too_deep;
}

static void start_over(head_inference *head)
{
    buffer_free(&head->from.state);
    head->from = (cursor){.at = {0, 0}};
    head->bytes_before = head->records_before = 0;
    /* Under the new schema, the first bad record may be another. */
    head->max_rows = INT64_MAX;
    head->parser.settings.infers_head = true;
}

/* Returns false if memory runs out. */
static bool move_past(head_inference *head, const parsed_segment *segment)
{
    int64_t bytes = segment->figures[ROWMILL_BYTES_READ];
    bool was_cut = segment->status.is_batch_full || !head->parser.settings.infers_head;
    head->bytes_before += bytes;
    head->records_before += segment->figures[ROWMILL_ROWS_READ];
    head->is_done = !was_cut || bytes == 0 || head->bytes_before >= HEAD_BYTES ||
                    segment->end.at.file == source_count(head->scan->config.source) ||
                    segment->ends_at_pause || segment->error != NULL || head->max_rows < INT64_MAX;
    head->parser.settings.infers_head = false;
    return head->is_done || cursor_copy(&head->from, &segment->end);
}

static rowmill_status take_result(head_inference *head, const parsed_segment *segment,
                                  rowmill_error *error)
{
    if (is_fatal(head, segment))
        return segment_status(segment, error);
    /* A bad record must add nothing to the schema, so the next attempt stops before it. */
    if (segment->error != NULL && head->max_rows == INT64_MAX) {
        head->max_rows = segment->figures[ROWMILL_ROWS_KEPT];
        return ROWMILL_OK;
    }
    bool needs_values = head->plan->auto_dictionary || head->plan->flatten;
    bool is_outdated =
        segment->status.has_renamed_field || (segment->status.has_dropped_values && needs_values);
    if (head->plan->auto_dictionary && !is_outdated && head->parser.settings.infers_head &&
        !plan_copy_dictionaries(head->plan, segment->schema_update))
        return error_out_of_memory(error);
    if (is_outdated)
        start_over(head);
    else if (!move_past(head, segment))
        return error_out_of_memory(error);
    if (segment->schema_update == NULL)
        return ROWMILL_OK;
    return shared_schema_merge(&head->schema, segment->schema_update, KEEP_WARNINGS, error);
}

static rowmill_status parse_head(head_inference *head, rowmill_error *error)
{
    position end = {source_count(head->scan->config.source), 0};
    parsed_segment *segment = segment_parser_parse(
        &head->parser, &(parse_range){.from = &head->from,
                                      .until = end,
                                      .max_bytes = HEAD_BYTES - head->bytes_before,
                                      .max_rows = head->max_rows,
                                      .max_errors = INT64_MAX});
    if (segment == NULL)
        return error_out_of_memory(error);
    head->scan->head_is_whole_input =
        segment->error == NULL && head->max_rows == INT64_MAX && segment->end.at.file == end.file;
    head->scan->head_records = head->records_before + segment->figures[ROWMILL_ROWS_READ];
    rowmill_status status = take_result(head, segment, error);
    segment_free(segment);
    return status;
}

/* The columns that a plan drops or declares still show how their siblings are spelled. */
static spelling_hint hint_of(const table_schema *bare)
{
    spelling_hint hint = {0};
    for (size_t i = 1; bare != NULL && i < bare->columns.count; i++)
        if (bare->columns.items[i]->kinds & TEXT_PLAIN)
            evidence_add_to_hint(&bare->columns.items[i]->seen, &hint);
    return hint;
}

rowmill_status scan_infer_head(rowmill_scan *scan, table_plan *plan, const table_schema **schema,
                               rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    builder_settings building = schema_settings(plan);
    building.memory = slab_allocator_new(HEAD_BYTES);
    building.ignores_filter = true;
    if (building.memory == NULL)
        return error_out_of_memory(error);
    head_inference head = {.scan = scan, .plan = plan, .max_rows = INT64_MAX};
    head.parser.settings = scan_parser_settings(scan, &head.schema, HEAD_BYTES);
    head.parser.settings.ignores_faults = head.parser.settings.infers_head = true;
    head.parser.settings.hint = hint_of(scan->bare_head_schema);

    rowmill_status status = shared_schema_init(&head.schema, &building, NULL, false, error);
    /* No worker runs yet, so page faults would delay them all. A block of this size makes the
     * allocator start a huge page at once, which the columns then share. */
    if (status == ROWMILL_OK && source_stored_size(scan->config.source, 0) >= HEAD_BYTES &&
        !window_reserve(&head.parser.window, building.memory, HEAD_BYTES / 2))
        status = error_out_of_memory(error);
    while (status == ROWMILL_OK && !head.is_done)
        status = parse_head(&head, error);
    /* Resolving it again brings in the filter, and the dictionaries that the plan has gained. */
    if (status == ROWMILL_OK)
        status = schema_merge(plan, head.schema.current, NULL, schema, error);
    segment_parser_free(&head.parser);
    buffer_free(&head.from.state);
    shared_schema_free(&head.schema);
    slab_allocator_free(building.memory);
    return status;
}
