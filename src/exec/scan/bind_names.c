/* Surveying the head, and binding the plan's names to what the input shows. */
#include <stdlib.h>

#include "base/error.h"
#include "exec/scan/scan.h"
#include "plan/options.h"

rowmill_status schema_copy(const table_plan *plan, const rowmill_builder *model,
                           rowmill_builder **copy, rowmill_error *error)
{
    shared_schema schema;
    rowmill_status status = shared_schema_init(
        &schema, &(builder_settings){.plan = plan, .reads_input = true}, model, false, error);
    *copy = shared_schema_take(&schema);
    return status;
}

void binding_free(binding *bound)
{
    while (bound != NULL) {
        binding *older = bound->older;
        builder_free(bound->names);
        builder_free(bound->head);
        builder_free(bound->frozen);
        builder_free(bound->settled);
        plan_free(bound->plan);
        free(bound->unmatched);
        free(bound);
        bound = older;
    }
}

static bool add_dictionaries(table_plan *plan, rowmill_builder *head)
{
    if (!builder_choose_dictionaries(head))
        return false;
    for (size_t slot = 1; slot < head->state->slots.count; slot++) {
        const column *field = head->state->slots.items[slot];
        if (field->resolved.dictionary && !plan_add_dictionary(plan, field->resolved.path))
            return false;
    }
    return true;
}

/* Parses the head once. Its faults are left for a pass to report, in order and if they matter. */
static rowmill_status survey_once(rowmill_scan *scan, table_plan *plan, segment_parser *self,
                                  int64_t *max_rows, bool *must_repeat, rowmill_error *error)
{
    position end = {source_count(scan->config.source), 0};
    parsed_segment *segment =
        segment_parser_parse(self, &(parse_range){.from = &(cursor){.at = {0, 0}},
                                                  .until = end,
                                                  .max_bytes = HEAD_BYTES,
                                                  .max_rows = *max_rows,
                                                  .max_errors = INT64_MAX});
    if (segment == NULL)
        return error_out_of_memory(error);
    rowmill_builder *lesson = segment->lesson;
    rowmill_status status = segment->error != NULL ? segment->error->status : ROWMILL_OK;
    bool is_unbounded = *max_rows == INT64_MAX;
    scan->head_is_all = status == ROWMILL_OK && is_unbounded && segment->end.at.file == end.file;
    *must_repeat =
        lesson->state->has_renamed || (segment->has_lost_values && plan->auto_dictionary);
    bool has_counted_rows = !lesson->state->is_crowded && !lesson->state->settings.forgets_rows;
    /* A pass would fill all those columns with nulls, only to fail at the same place. */
    bool is_too_wide = status == ROWMILL_LIMIT_ERROR && plan != scan->bare_plan &&
                       lesson->state->stored_count >= plan->max_columns && plan->limit == INT64_MAX;
    if (status == ROWMILL_OUT_OF_MEMORY || status == ROWMILL_CANCELLED ||
        status == ROWMILL_IO_ERROR || is_too_wide) {
        *error = *segment->error;
    } else if (status != ROWMILL_OK && is_unbounded && !*must_repeat && has_counted_rows) {
        /* A bad record must teach nothing, so the next survey stops before it. */
        *max_rows = segment->figures[ROWMILL_ROWS_KEPT];
        *must_repeat = true;
        status = ROWMILL_OK;
    } else if (plan->auto_dictionary && !*must_repeat && !add_dictionaries(plan, lesson)) {
        status = error_out_of_memory(error);
    } else {
        builder_note_sizes(lesson, segment->figures[ROWMILL_BYTES_READ]);
        status = shared_schema_learn(self->settings.schema, lesson, error);
    }
    if (lesson->state->is_crowded)
        *must_repeat = self->settings.schema->known->state->settings.forgets_rows = true;
    segment_free(segment);
    return status;
}

/* The schema of the whole head, whatever the filter keeps of it. */
static rowmill_status survey_head(rowmill_scan *scan, table_plan *plan, rowmill_builder **head,
                                  rowmill_error *error)
{
    builder_settings building = {
        .plan = plan, .memory = slab_allocator_new(0), .reads_input = true, .ignores_filter = true};
    if (building.memory == NULL)
        return error_out_of_memory(error);
    shared_schema schema;
    rowmill_status status = shared_schema_init(&schema, &building, NULL, false, error);
    segment_parser self = {.settings = {.config = &scan->config,
                                        .schema = &schema,
                                        .cancel = scan_cancel_check(scan),
                                        .chunk_size = HEAD_BYTES,
                                        .overlooks_faults = true,
                                        .keeps_rows = true}};
    int64_t max_rows = INT64_MAX;
    for (bool must_repeat = true; must_repeat && status == ROWMILL_OK;)
        status = survey_once(scan, plan, &self, &max_rows, &must_repeat, error);
    segment_parser_free(&self);
    if (status == ROWMILL_OK)
        status = schema_copy(plan, schema.known, head, error);
    shared_schema_free(&schema);
    slab_allocator_free(building.memory);
    return status;
}

static rowmill_status make_bare_plan(rowmill_scan *scan, rowmill_error *error)
{
    static const char *const kept[] = {"null_values", "decimal_comma",   "thousands",
                                       "on_error",    "max_depth",       "max_columns",
                                       "date_format", "timestamp_format"};
    rowmill_options *options = rowmill_options_new();
    bool ok = options != NULL;
    for (size_t i = 0; ok && i < COUNT_OF(kept); i++) {
        const char *key = NULL;
        const char *value = NULL;
        for (size_t at = 0;
             ok && rowmill_options_get_at(scan->config.options, kept[i], at, &key, &value); at++)
            ok = key != NULL || rowmill_options_add(options, kept[i], value) == ROWMILL_OK;
    }
    rowmill_status status =
        ok ? plan_new(options, &scan->bare_plan, error) : error_out_of_memory(error);
    rowmill_options_free(options);
    return status;
}

/* Binds names to the fields of `schema`; with `spellings`, those too. A name that matches nothing
 * is kept in bound->unmatched. */
static rowmill_status bind(binding *bound, const rowmill_builder *schema, bool spellings,
                           bool *changed, rowmill_error *error)
{
    arena memory = {0};
    known_fields fields = {0};
    free(bound->unmatched);
    bound->unmatched = malloc(sizeof *bound->unmatched);
    rowmill_status status = ROWMILL_OUT_OF_MEMORY;
    if (bound->unmatched != NULL && builder_list_fields(schema, &memory, &fields))
        status =
            plan_bind_names(bound->plan, fields.items, fields.count, changed, bound->unmatched);
    if (status != ROWMILL_PLAN_ERROR) {
        free(bound->unmatched);
        bound->unmatched = NULL;
    }
    if (status == ROWMILL_OUT_OF_MEMORY)
        error_out_of_memory(error);
    else if (spellings)
        status = plan_bind_spellings(bound->plan, fields.items, fields.count,
                                     schema->state->separator, error);
    else
        status = ROWMILL_OK;
    free(fields.items);
    arena_free(&memory);
    return status;
}

static bool needs_binding(const table_plan *plan)
{
    return plan->names_columns || plan->schema != NULL;
}

/* A binding to the head, which has yet to be surveyed under it. */
static rowmill_status bind_to_head(rowmill_scan *scan, binding **made, rowmill_error *error)
{
    binding *bound = *made = calloc(1, sizeof *bound);
    if (bound == NULL)
        return error_out_of_memory(error);
    rowmill_status status = plan_new(scan->config.options, &bound->plan, error);
    if (status != ROWMILL_OK || !needs_binding(bound->plan))
        return status;
    if (scan->bare_plan == NULL)
        status = make_bare_plan(scan, error);
    if (status == ROWMILL_OK && scan->bare_head == NULL)
        status = survey_head(scan, scan->bare_plan, &scan->bare_head, error);
    bool changed = false;
    return status == ROWMILL_OK ? bind(bound, scan->bare_head, true, &changed, error) : status;
}

static rowmill_status refuse_unmatched(const binding *bound, rowmill_error *error)
{
    *error = *bound->unmatched;
    return error->status;
}

static rowmill_status adopt(rowmill_scan *scan, binding *bound, rowmill_error *error)
{
    rowmill_status status = survey_head(scan, bound->plan, &bound->head, error);
    if (status == ROWMILL_OK) {
        bound->older = scan->bound;
        scan->bound = bound;
    }
    return status;
}

rowmill_status scan_prepare(rowmill_scan *scan, rowmill_error *error)
{
    scan_config *config = &scan->config;
    if (scan->bound != NULL)
        return ROWMILL_OK;
    binding *bound = NULL;
    rowmill_status status = scan_list_inputs(scan, error);
    if (status == ROWMILL_OK && config->adapter == NULL)
        status = input_open_first(config, scan_cancel_check(scan), NULL, error);
    if (status == ROWMILL_OK)
        status = bind_to_head(scan, &bound, error);
    if (status == ROWMILL_OK && bound->unmatched != NULL &&
        (scan->head_is_all || ((config->adapter->flags & ROWMILL_ADAPTER_FIXED_COLUMNS) &&
                               source_count(config->source) == 1)) &&
        scan->bare_head->row->fields.count > 0)
        status = refuse_unmatched(bound, error);
    if (status == ROWMILL_OK)
        status = adopt(scan, bound, error);
    if (status == ROWMILL_OK)
        status = scan_read_surveys(scan, error);
    if (status == ROWMILL_OK)
        status = scan_read_partition(scan, error);
    if (status != ROWMILL_OK) {
        binding_free(scan->bound != NULL ? scan->bound : bound);
        scan->bound = NULL;
    }
    return status;
}

/* Binds to the fields of `schema` as well. They only add up, so rebinding comes to an end. */
static rowmill_status bind_more(binding *bound, const rowmill_builder *schema, bool *changed,
                                rowmill_error *error)
{
    /* Past `max_columns`, the names so far will do. */
    if (builder_learn_columns(bound->names, schema->row, NULL) == ROWMILL_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    return bind(bound, bound->names, false, changed, error);
}

/* A pass under a plan does not look inside what it drops, nor past its limit; this one does. */
static rowmill_status survey_all_names(rowmill_scan *scan, binding *bound, bool *changed,
                                       rowmill_error *error)
{
    pass_settings settings =
        scan_pass_settings(scan, &(binding){.plan = scan->bare_plan}, scan->bare_head);
    read_pass *pass = NULL;
    rowmill_status status = pass_new(&settings, &pass, error);
    if (status == ROWMILL_OK)
        status = pass_finish(pass, error);
    if (status == ROWMILL_OK || status == ROWMILL_PARSE_ERROR || status == ROWMILL_LIMIT_ERROR)
        status = bind_more(bound, pass->schema.known, changed, error);
    pass_free(pass);
    return status;
}

rowmill_status scan_rebind(rowmill_scan *scan, binding *bound, const rowmill_builder *schema,
                           bool has_seen_all, rowmill_error *error)
{
    if (!needs_binding(bound->plan) || bound != scan->bound || scan->is_partition)
        return ROWMILL_OK;
    binding *fresh = NULL;
    bool changed = false;
    rowmill_status status = bind_to_head(scan, &fresh, error);
    const rowmill_builder *names = bound->names != NULL ? bound->names : scan->bare_head;
    if (status == ROWMILL_OK)
        status = schema_copy(scan->bare_plan, names, &fresh->names, error);
    if (status == ROWMILL_OK && bound->names != NULL)
        status = bind(fresh, names, false, &changed, error);
    if (status == ROWMILL_OK)
        status = bind_more(fresh, schema, &changed, error);

    bool changed_again = false;
    if (status == ROWMILL_OK && fresh->unmatched != NULL && has_seen_all && !scan->head_is_all)
        status = survey_all_names(scan, fresh, &changed_again, error);
    if (status == ROWMILL_OK && fresh->unmatched != NULL && has_seen_all)
        status = refuse_unmatched(fresh, error);
    if (status == ROWMILL_OK && (changed || changed_again)) {
        status = adopt(scan, fresh, error);
        if (status == ROWMILL_OK)
            return status;
    } else if (status == ROWMILL_OK && fresh->unmatched == NULL) {
        free(bound->unmatched);
        bound->unmatched = NULL;
    }
    binding_free(fresh);
    return status;
}
