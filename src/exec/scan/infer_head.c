/* The head is usually parsed once. It is parsed again if the first attempt does not give its true
 * schema: if a clash renamed a field, if dictionary="auto" or `flatten` needs values that were
 * dropped, if the rows were too large to keep, or if a bad record may have left
 * something behind. */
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
    bool must_repeat;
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

static rowmill_status take_result(head_inference *head, const parsed_segment *segment,
                                  rowmill_error *error)
{
    if (is_fatal(head, segment))
        return segment_status(segment, error);
    bool *discards_rows = &head->schema.settings.discards_rows;
    bool needs_values = head->plan->auto_dictionary || head->plan->flatten;
    bool is_outdated =
        segment->status.has_renamed_field || (segment->status.has_dropped_values && needs_values);
    /* The first rows have then shown what needs their values, and the rest add only to the types.
     */
    bool is_cut_short = segment->status.is_batch_full && segment->error == NULL;
    head->must_repeat = is_outdated || is_cut_short;

    /* A bad record must add nothing to the schema, so the next attempt stops before it. */
    if (segment->error != NULL && head->max_rows == INT64_MAX && !is_outdated && !*discards_rows) {
        head->max_rows = segment->figures[ROWMILL_ROWS_KEPT];
        head->must_repeat = true;
        return ROWMILL_OK;
    }
    if (head->plan->auto_dictionary && !is_outdated && !*discards_rows &&
        !plan_copy_dictionaries(head->plan, segment->schema_update))
        return error_out_of_memory(error);
    if (is_cut_short && !is_outdated) {
        *discards_rows = true;
        head->schema.settings.batch_bytes = 0;
    }
    return shared_schema_merge(&head->schema, segment->schema_update, KEEP_WARNINGS, error);
}

static rowmill_status parse_head(head_inference *head, rowmill_error *error)
{
    position end = {source_count(head->scan->config.source), 0};
    parsed_segment *segment =
        segment_parser_parse(&head->parser, &(parse_range){.from = &(cursor){.at = {0, 0}},
                                                           .until = end,
                                                           .max_bytes = HEAD_BYTES,
                                                           .max_rows = head->max_rows,
                                                           .max_errors = INT64_MAX});
    if (segment == NULL)
        return error_out_of_memory(error);
    head->scan->head_is_whole_input =
        segment->error == NULL && head->max_rows == INT64_MAX && segment->end.at.file == end.file;
    head->scan->head_records = segment->figures[ROWMILL_ROWS_READ];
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
    building.memory = slab_allocator_new(0);
    building.ignores_filter = true;
    if (building.memory == NULL)
        return error_out_of_memory(error);
    head_inference head = {.scan = scan, .plan = plan, .max_rows = INT64_MAX, .must_repeat = true};
    head.parser.settings = scan_parser_settings(scan, &head.schema, HEAD_BYTES);
    head.parser.settings.ignores_faults = head.parser.settings.infers_head = true;
    head.parser.settings.hint = hint_of(scan->bare_head_schema);

    rowmill_status status = shared_schema_init(&head.schema, &building, NULL, false, error);
    while (status == ROWMILL_OK && head.must_repeat)
        status = parse_head(&head, error);
    /* Resolving it again brings in the filter, and the dictionaries that the plan has gained. */
    if (status == ROWMILL_OK)
        status = schema_merge(plan, head.schema.current, NULL, schema, error);
    segment_parser_free(&head.parser);
    shared_schema_free(&head.schema);
    slab_allocator_free(building.memory);
    return status;
}
