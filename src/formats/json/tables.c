/* The functions here look ahead, but never further than a record may reach, so that their answers
 * do not depend on the size of the chunk. They ignore malformed input, which the parse then
 * meets. */
#include "formats/json/tables.h"

#include "formats/json/lookahead.h"
#include "formats/json/put_value.h"

typedef struct {
    const row_tables *tables;
    json_outline *outline;
    rowmill_sink *sink;
    const json_element *element;
    json_lookahead ahead;
} placing;

/* Finds the value at `path` inside the object at `at`. Returns NULL if there is none. */
static const char *find_member(placing *job, const char *at, rowmill_text path, size_t depth)
{
    json_scanner *scanner = job->ahead.scanner;
    for (bool has_more = *at == '{'; has_more; has_more = *at == ',') {
        json_scalar key;
        rowmill_text name;
        at = json_look_at_key(&job->ahead, json_skip_space(at + 1), &key);
        if (at == NULL)
            return NULL;
        if (!json_decode(&key, &job->outline->key_scratch, &name)) {
            job->ahead.is_undecided = true;
            return json_fail(scanner, at, JSON_OUT_OF_MEMORY);
        }
        rowmill_text rest = path;
        if (flat_path_take(&rest, name) && (rest.size == 0 || *at == '{'))
            return rest.size == 0 ? at : find_member(job, at, rest, depth + 1);
        if ((at = json_look_past_value(&job->ahead, at, depth + 1)) == NULL)
            return NULL;
    }
    return NULL;
}

/* Returns the row's value of `split_by`, which is empty if it has none. */
static rowmill_text find_split_value(placing *job)
{
    size_t depth = job->outline->frames.count;
    const char *at = find_member(job, job->element->value, job->tables->split_by, depth);
    json_scalar token;
    rowmill_text value;
    if (at == NULL || json_opens(*at) || json_look_past_value(&job->ahead, at, depth) == NULL ||
        json_scan_scalar(job->ahead.scanner, at, &token) == NULL || token.text.data == NULL)
        return TEXT("");
    if (json_decode(&token, &job->outline->value_scratch, &value))
        return value;
    job->ahead.is_undecided = true;
    json_fail(job->ahead.scanner, at, JSON_OUT_OF_MEMORY);
    return TEXT("");
}

/* Only `rows` can make a member a row of another table, since that leaves its name behind. */
static bool is_split(const placing *job, row_state state)
{
    const json_element *element = job->element;
    return job->tables->split_by.size > 0 && row_state_is_row(state) &&
           (skeleton_depth(job->sink) == 0 ||
            (element->is_item && !column_is_map(skeleton_innermost(job->sink))));
}

static skeleton_step choose_step(placing *job, row_state state, bool has_key)
{
    const row_tables *tables = job->tables;
    const json_element *element = job->element;
    rowmill_text value = is_split(job, state) ? find_split_value(job) : TEXT("");
    if (value.size > 0)
        return step_to_split_table(value);
    if (skeleton_depth(job->sink) > 0 && element->is_item)
        return (skeleton_step){.kind = STEP_TO_ITEM};
    rowmill_text name = element->name;
    if (skeleton_depth(job->sink) > 0)
        return (skeleton_step){STEP_TO_FIELD, {.name = name}};
    if (tables->wraps_rows)
        return step_to_table(
            tables->splits_by_name && !has_key && !element->is_root ? name : tables->name);
    /* The row itself cannot be a map. */
    if (tables->is_document && *element->value == '{' &&
        json_object_is_keyed(&job->ahead, element->value, 0))
        return (skeleton_step){STEP_TO_FIELD, {.name = TEXT(ROWS_TABLE)}};
    return (skeleton_step){.kind = STEP_TO_ROW};
}

static bool holds_rows(const placing *job, row_state state)
{
    const json_element *element = job->element;
    /* An array has the state of its items. */
    bool is_array_of_rows = *element->value == '[' && !element->is_item && row_state_is_row(state);
    return (is_array_of_rows && !element->is_root) ||
           row_tables_enter(job->tables, skeleton_depth(job->sink), state);
}

static bool is_large(placing *job)
{
    job->ahead.start = job->element->start;
    json_look_past_value(&job->ahead, job->element->value, job->outline->frames.count);
    return job->ahead.has_passed_limit;
}

bool json_place_element(const json_format *format, json_outline *outline, rowmill_sink *sink,
                        const json_element *element, row_state state, json_placement *placement)
{
    size_t limit = skeleton_record_limit(sink);
    const json_lookahead ahead = {outline->scanner, element->value, .limit = limit};
    placing job = {&format->tables, outline, sink, element, ahead};
    bool has_key = skeleton_depth(sink) == 0 && format->tables.splits_by_name &&
                   !element->is_item && !element->is_root &&
                   row_path_last_name(format->rows).size == 0;
    *placement = (json_placement){choose_step(&job, state, has_key), .has_key = has_key};
    if (job.ahead.is_undecided)
        return false;
    skeleton_share_row(sink, format->tables.wraps_rows && format->context == NULL && !has_key);
    column *field = placement->field = skeleton_expect(sink, &placement->step);
    bool may_be_large = (size_t)(outline->scanner->end - element->start) > limit;
    placement->is_alone =
        may_be_large || is_split(&job, state) || (element->is_root && format->tables.is_document);
    bool is_list = *element->value == '[';
    bool must_enter = holds_rows(&job, state);
    if (!json_opens(*element->value) || !(must_enter || may_be_large) ||
        !skeleton_may_enter(sink, field, is_list))
        return true;
    job.ahead = ahead;
    placement->is_entered = must_enter || is_large(&job);
    if (job.ahead.is_undecided)
        return false;
    job.ahead = ahead;
    if (placement->is_entered && !is_list)
        json_make_map_if_keyed(&job.ahead, sink->builder, field, element->value,
                               outline->frames.count);
    return !job.ahead.is_undecided;
}
