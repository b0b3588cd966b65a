/* The saved state is a sequence of steps. Besides those that lead to the entered elements, it has
 * one for each field that such an element has had so far and that is not a table. The next segment
 * writes a null there, so that its builder notices if the field comes again, just as one builder
 * would have. The values themselves stay behind, or no worker could guess the state. */
#include "adapter/skeleton.h"

#include <assert.h>
#include <stdlib.h>

#include "adapter/sink_state.h"
#include "table/column/faults.h"
#include "table/column/storage.h"
#include "table/column/widen.h"
#include "table/row/held_row.h"

typedef enum { OPENS_STRUCT, OPENS_LIST, MARKS_WRITTEN } step_action;

/* The three names of the key follow it. */
typedef struct {
    uint64_t sizes[3];
    uint32_t role;
    uint16_t kind;   /* skeleton_step_kind */
    uint16_t action; /* step_action */
} saved_step;

static skeleton_state *skeleton_of(const rowmill_sink *sink)
{
    return &sink->state->skeleton;
}

size_t skeleton_depth(const rowmill_sink *sink)
{
    return skeleton_of(sink)->entered.count;
}

column *skeleton_innermost(const rowmill_sink *sink)
{
    const skeleton_state *skeleton = skeleton_of(sink);
    for (size_t i = skeleton->entered.count; i-- > 0;)
        if (skeleton->entered.items[i].item == NULL)
            return skeleton->entered.items[i].field;
    return sink->builder->row;
}

bool skeleton_admits(rowmill_sink *sink, const char *start)
{
    sink->state->refused_row = start >= sink->stop || sink_refuses_row(sink, start);
    return !sink->state->refused_row;
}

void skeleton_make_table(rowmill_builder *builder, column *field)
{
    column *stored = field->form == FORM_ALIAS ? field->target : field;
    if (stored->form == FORM_SKIPPED || stored->parent->repeats)
        return;
    if (stored->key.role == ROLE_ELEMENT || stored->key.role == ROLE_TEXT)
        column_make_repeated(builder, stored);
    else
        builder_fail(builder, stored, ROWMILL_PLAN_ERROR,
                     "a table would have the same name (give rows, to read only the records)");
}

static column *find_column(const rowmill_sink *sink, const skeleton_step *step)
{
    rowmill_builder *builder = sink->builder;
    if (step->kind == STEP_TO_ROW)
        return builder->row;
    if (step->kind == STEP_TO_ITEM)
        return skeleton_of(sink)->entered.items[skeleton_depth(sink) - 1].item;
    column *parent = skeleton_innermost(sink);
    if (column_is_map(parent)) {
        column *value = builder_put_key(builder, parent, step->key.name);
        builder_apply_pending(builder);
        return value;
    }
    column *field = builder_find_field(builder, parent, &step->key);
    if (step->kind == STEP_TO_TABLE)
        skeleton_make_table(builder, field);
    return field;
}

/* The first value may lie in an earlier segment. So that it makes no difference, it is forgotten
 * here too. It cannot be if it has rows of its own. */
static void forget_first_value(rowmill_builder *builder, column *field)
{
    if (field->form == FORM_STRUCT || field->form == FORM_LIST)
        builder_fail(builder, field, ROWMILL_PARSE_ERROR,
                     "its key occurs twice in an object that is read in parts (rows reads the "
                     "records under both)");
    else
        column_store_null(builder, field);
}

void skeleton_share_row(rowmill_sink *sink, bool shares)
{
    rowmill_builder *builder = sink->builder;
    skeleton_state *skeleton = skeleton_of(sink);
    /* A filter takes or leaves whole rows. */
    if (skeleton->shares_row == shares || skeleton->entered.count > 0 ||
        builder_plan(builder)->filter != NULL)
        return;
    skeleton->shares_row = shares;
    if (!shares) {
        builder_release_row(builder, true);
        return;
    }
    builder_begin_row(builder);
    builder_hold_row(builder);
    if (sink->file_field != NULL)
        carried_put_text(builder, sink->file_field, sink->file_name, TEXT_STRING);
    builder_apply_pending(builder);
}

column *skeleton_expect(rowmill_sink *sink, const skeleton_step *step)
{
    column *field = find_column(sink, step);
    if (!skeleton_holds_row(skeleton_of(sink)))
        return field;
    if (field->key.role == ROLE_MEMBER && column_is_written(field))
        forget_first_value(sink->builder, field);
    builder_expect_record(sink->builder, field);
    return field;
}

void skeleton_expect_any(rowmill_sink *sink)
{
    skeleton_of(sink)->is_record_final = true;
    builder_expect_record(sink->builder, NULL);
}

bool skeleton_may_enter(const rowmill_sink *sink, const column *field, bool is_list)
{
    const table_plan *plan = builder_plan(sink->builder);
    const column *stored = column_follow_alias(field);
    /* A filter and a limit take or leave whole rows. */
    if (plan->filter != NULL || (plan->limit < INT64_MAX && !plan_reads_documents(plan)))
        return false;
    if (field == sink->builder->row)
        return !is_list;
    if (stored->form == FORM_SKIPPED)
        return true;
    if (stored->form == FORM_SOURCE || stored->mixed || (!is_list && column_is_asked_list(field)) ||
        (stored->is_map && stored->key.role == ROLE_ELEMENT) ||
        plan_keeps_nested(plan, stored->resolved.path))
        return false;
    bool has_declared_shape =
        stored->form != FORM_PLAIN && is_list == (stored->form == FORM_LIST && !stored->is_map);
    return stored->declared == NULL || has_declared_shape;
}

static bool put_step(byte_buffer *steps, const skeleton_step *step, step_action action)
{
    const rowmill_text names[] = {step->key.name, step->key.space, step->key.prefix};
    saved_step saved = {{names[0].size, names[1].size, names[2].size},
                        step->key.role,
                        (uint16_t)step->kind,
                        (uint16_t)action};
    bool ok = buffer_append(steps, &saved, sizeof saved);
    for (size_t i = 0; ok && i < COUNT_OF(names); i++)
        ok = names[i].size == 0 || buffer_append(steps, names[i].data, names[i].size);
    return ok;
}

static step_action take_step(rowmill_text *steps, skeleton_step *step)
{
    saved_step saved = {0};
    text_take(steps, &saved, sizeof saved);
    *step = (skeleton_step){(skeleton_step_kind)saved.kind, {.role = (field_role)saved.role}};
    step->key.name = text_take_text(steps, saved.sizes[0]);
    step->key.space = text_take_text(steps, saved.sizes[1]);
    step->key.prefix = text_take_text(steps, saved.sizes[2]);
    return (step_action)saved.action;
}

static void mark_open(column *field, bool is_open)
{
    (field->form == FORM_ALIAS ? field->target : field)->is_open = is_open;
}

/* Returns NULL if memory runs out. */
static column *open_element(rowmill_sink *sink, const skeleton_step *step, bool is_list)
{
    rowmill_builder *builder = sink->builder;
    skeleton_state *skeleton = skeleton_of(sink);
    if (!ARRAY_RESERVE(&skeleton->entered, 1) ||
        !put_step(&skeleton->steps, step, is_list ? OPENS_LIST : OPENS_STRUCT)) {
        builder_fail_out_of_memory(builder);
        return NULL;
    }
    entered_element element = {find_column(sink, step), NULL, skeleton->steps.size};
    if (skeleton->entered.count == 0)
        builder_hold_row(builder);
    if (step->kind != STEP_TO_ROW) {
        column *opened = builder_open_for_records(builder, element.field, is_list);
        element.item = is_list ? opened : NULL;
        if (!is_list || opened->form == FORM_SKIPPED)
            element.field = opened;
    }
    mark_open(element.field, true);
    skeleton->entered.items[skeleton->entered.count++] = element;
    builder_expect_record(builder, NULL);
    return element.field;
}

column *skeleton_enter(rowmill_sink *sink, const skeleton_step *step, bool is_list)
{
    assert(sink->row_start != NULL);
    skeleton_of(sink)->is_record_final = true;
    column *field = open_element(sink, step, is_list);
    return field != NULL ? field : sink->builder->row;
}

static void close_innermost(rowmill_sink *sink, bool stays_open)
{
    rowmill_builder *builder = sink->builder;
    skeleton_state *skeleton = skeleton_of(sink);
    entered_element element = skeleton->entered.items[--skeleton->entered.count];
    size_t depth = skeleton->entered.count;
    skeleton->steps.size = depth > 0 ? skeleton->entered.items[depth - 1].step_end : 0;
    mark_open(element.field, stays_open);
    builder_expect_record(builder, NULL);
    if (element.item != NULL)
        builder_close_list(builder, element.field);
    else if (element.field != builder->row)
        builder_close_struct(builder, element.field);
    builder_apply_pending(builder);
    if (depth == 0) {
        builder->row->is_open = stays_open;
        skeleton->shares_row = false;
        builder_release_row(builder, true);
    }
}

void skeleton_leave(rowmill_sink *sink)
{
    assert(sink->row_start == NULL && skeleton_depth(sink) > 0);
    close_innermost(sink, false);
}

/* The adapter has consumed the text, so the sink may not refuse its record. */
rowmill_status skeleton_put_text(rowmill_sink *sink, rowmill_text text, const char *end)
{
    skeleton_step step = step_to_table(TEXT("_text"));
    column *field = find_column(sink, &step);
    skeleton_expect_any(sink);
    sink->row_start = end;
    builder_begin_row(sink->builder);
    builder_put_text(sink->builder, field, text, TEXT_PLAIN);
    return sink_end_row(sink, end);
}

void skeleton_end_file(rowmill_sink *sink)
{
    while (skeleton_depth(sink) > 0)
        skeleton_leave(sink);
    skeleton_share_row(sink, false);
}

void skeleton_suspend(rowmill_sink *sink, bool has_failed)
{
    skeleton_state *skeleton = skeleton_of(sink);
    if (has_failed && skeleton_holds_row(skeleton)) {
        skeleton->entered.count = skeleton->steps.size = 0;
        skeleton->shares_row = false;
        builder_release_row(sink->builder, false);
    }
    while (skeleton_depth(sink) > 0)
        close_innermost(sink, true);
    skeleton_share_row(sink, false);
}

/* Attributes and carried values come only with the start of an element. */
static bool put_written_fields(byte_buffer *saved, const column *parent)
{
    for (size_t i = 0; parent->form == FORM_STRUCT && i < parent->members.count; i++) {
        const column *member = parent->members.items[i];
        bool may_come_again = member->key.role == ROLE_ELEMENT || member->key.role == ROLE_MEMBER;
        if (may_come_again && column_is_written(member) && !member->repeats && !member->is_open &&
            !put_step(saved, &(skeleton_step){STEP_TO_FIELD, member->key}, MARKS_WRITTEN))
            return false;
    }
    return true;
}

bool skeleton_save(const rowmill_sink *sink, byte_buffer *saved)
{
    const skeleton_state *skeleton = skeleton_of(sink);
    const size_t size_at = saved->size;
    uint64_t size = 0;
    bool ok = buffer_append(saved, &size, sizeof size);
    for (size_t i = 0, start = 0; ok && i < skeleton->entered.count; i++) {
        const entered_element *element = &skeleton->entered.items[i];
        ok = buffer_append(saved, skeleton->steps.data + start, element->step_end - start) &&
             put_written_fields(saved, column_follow_alias(element->field));
        start = element->step_end;
    }
    size = saved->size - size_at - sizeof size;
    if (ok)
        memcpy(saved->data + size_at, &size, sizeof size);
    return ok;
}

/* Since the state was saved, another segment may have shown that the field repeats, or that its
 * parent is a map. */
static void mark_written(rowmill_sink *sink, const skeleton_step *step)
{
    if (column_is_map(skeleton_innermost(sink)))
        return;
    column *field = find_column(sink, step);
    if (!column_follow_alias(field)->parent->repeats)
        builder_put_null(sink->builder, field);
    builder_apply_pending(sink->builder);
}

void skeleton_load(rowmill_sink *sink, rowmill_text saved)
{
    assert(skeleton_depth(sink) == 0);
    if (saved.size == 0)
        return;
    builder_begin_row(sink->builder);
    while (saved.size > 0) {
        skeleton_step step;
        step_action action = take_step(&saved, &step);
        if (action == MARKS_WRITTEN)
            mark_written(sink, &step);
        else if (open_element(sink, &step, action == OPENS_LIST) == NULL)
            return;
    }
    builder_keep_columns(sink->builder);
}

void skeleton_free(skeleton_state *skeleton)
{
    free(skeleton->entered.items);
    buffer_free(&skeleton->steps);
}
