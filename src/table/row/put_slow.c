#include "table/row/put_slow.h"

#include <assert.h>

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/put_route.h"
#include "table/column/storage.h"
#include "table/column/store_fast.h"
#include "table/column/widen.h"
#include "table/row/apply_event.h"
#include "table/row/put_other.h"
#include "table/row/row_filter.h"

void builder_prepare_row(rowmill_builder *builder)
{
    if (builder->row->length >= builder->row->capacity)
        scope_grow(builder, builder->row);
    builder->needs_slow_path |= builder->state->settings.discards_rows;
    if (builder->row_filter.watches_rows)
        row_filter_begin_row(builder);
}

void builder_check_text(rowmill_builder *builder, bool is_on)
{
    if (builder->state->checks_text == is_on)
        return;
    builder->state->checks_text = is_on;
    builder_choose_routes(builder);
}

bool builder_checks_text(const rowmill_builder *builder)
{
    return builder->state->checks_text;
}

/* Returns the event, or a null in place of text that is not UTF-8. */
static COLD row_event check_text(rowmill_builder *builder, row_event event)
{
    size_t invalid = event.type == EVENT_TEXT ? text_find_invalid_utf8(event.text) : SIZE_MAX;
    if (invalid >= event.text.size)
        return event;
    builder_add_fault(builder, event.field, ROWMILL_PARSE_ERROR, event.text.data + invalid,
                      INVALID_UTF8_MESSAGE, (unsigned char)event.text.data[invalid]);
    return (row_event){.field = event.field, .type = EVENT_NULL};
}

HOT_INLINE void submit(rowmill_builder *builder, row_event event)
{
    if (UNLIKELY(builder->state->checks_text))
        event = check_text(builder, event);
    if (builder->row_filter.is_on)
        row_filter_accept(builder, &event);
    else
        builder_apply(builder, &event);
}

static __attribute__((noinline)) void put_declined_text(rowmill_builder *builder, column *field,
                                                        rowmill_text text, text_kind kind)
{
    put_route route = (put_route)field->direct_route;
    /* Two common cases are too large to inline: a direct push under a filter, and a list's item. */
    if (row_filter_pushes(&builder->row_filter, field) &&
        column_put_fast(field, (put_route)field->unfiltered_route, text, kind))
        row_filter_count_push(&builder->row_filter);
    else if (item_is_ready(field, route) && column_knows_kind(field, kind) &&
             column_store_fast(field, route, text))
        list_count_item(field->scope);
    else if (field->route != ROUTE_ITEM || !field->takes_others ||
             !builder_put_other(builder, field, text, kind))
        submit(builder, (row_event){field, text, EVENT_TEXT, (uint8_t)kind});
}

void builder_put_text_slow(rowmill_builder *builder, column *field, rowmill_text text,
                           text_kind kind)
{
    /* Under some options every value of a column comes here, so those are tried first. */
    if (field->is_held_back && builder->row_filter.pushes_inline &&
        row_filter_push_text(builder, field, text, kind))
        return;
    if (!field->takes_others || field->is_held_back || field->route == ROUTE_ITEM ||
        !builder_put_other(builder, field, text, kind))
        put_declined_text(builder, field, text, kind);
}

/* Applies the event at once if nothing has to see it or keep it first. */
HOT_INLINE bool push(rowmill_builder *builder, row_event event)
{
    if (event.field->route == ROUTE_GENERAL || builder->row_filter.is_buffering ||
        !builder_apply_reversibly(builder, &event))
        return false;
    row_filter_count_push(&builder->row_filter);
    return true;
}

void builder_put_null(rowmill_builder *builder, column *field)
{
    row_event event = {.field = field, .type = EVENT_NULL};
    if (column_is_wanted(field) && !push(builder, event))
        submit(builder, event);
}

void builder_put_no_item(rowmill_builder *builder, column *item)
{
    assert(column_follow_alias(item)->parent->repeats);
    submit(builder, (row_event){.field = item, .type = EVENT_NULL, .kind = KIND_LIST});
}

static row_event event_of_value(column *field, const rowmill_value *value)
{
    return (row_event){field, {(const char *)value, sizeof *value}, EVENT_VALUE, TEXT_PLAIN};
}

void builder_put_value(rowmill_builder *builder, column *field, const rowmill_value *value)
{
    assert(value->kind != ROWMILL_TEXT && value->kind != ROWMILL_NULL);
    if (!column_is_wanted(field) || push(builder, event_of_value(field, value)))
        return;
    rowmill_value *copy = (void *)builder_scratch(builder, sizeof *copy);
    if (copy == NULL)
        return;
    *copy = *value;
    submit(builder, event_of_value(field, copy));
}

void builder_refuse_text(rowmill_builder *builder, column *field, rowmill_text text,
                         const char *reason)
{
    if (!column_is_wanted(field))
        return;
    builder_add_fault(builder, field, ROWMILL_PARSE_ERROR, text.data, "%s", reason);
    builder_put_null(builder, field);
}

bool builder_refuse_bytes(rowmill_builder *builder, column *field, rowmill_text text)
{
    if (column_is_binary(field))
        return false;
    builder_add_fault(builder, field, ROWMILL_PARSE_ERROR, NULL,
                      "\"%.*s\" is not UTF-8 (declare it as binary in types)", TEXT_ARGS(text));
    builder_put_null(builder, field);
    return true;
}

void builder_put_string(rowmill_builder *builder, column *field, rowmill_text text)
{
    if (!column_is_wanted(field) ||
        (text_find_invalid_utf8(text) < text.size && builder_refuse_bytes(builder, field, text)))
        return;
    rowmill_value *value = (void *)builder_scratch(builder, sizeof *value + text.size);
    if (value == NULL)
        return;
    text.data = memcpy(value + 1, text.data, text.size);
    *value = (rowmill_value){ROWMILL_TEXT, .as.text = text};
    const column *stored = column_follow_alias(field);
    row_event as_text = {field, text, EVENT_TEXT, TEXT_PLAIN};
    if (stored->declared != NULL || stored->direct_route == ROUTE_TEXT ||
        builder_means_null(builder, stored, &as_text))
        builder_put_text_slow(builder, field, text, TEXT_PLAIN);
    else
        submit(builder, event_of_value(field, value));
}

/* A frozen schema lets a column outside the output change its form. If the filter reads it, though,
 * the change must reach the row filter as a value that does not fit. */
static bool keeps_form(const rowmill_builder *builder, const column *field)
{
    return builder->state->is_frozen && field->resolved.is_filtered &&
           field->key.role != ROLE_ELEMENT && column_has_values(field);
}

bool builder_nest_slow(rowmill_builder *builder, column *field, event_type type)
{
    if (!column_is_wanted(field))
        return true;
    if (column_goes_to_rest(field))
        return false;
    column *stored = field->form == FORM_ALIAS ? field->target : field;
    /* An adapter has no source text to put for an element instead. So the event goes ahead, and
     * applying it records the fault. */
    if (type == EVENT_OPEN_STRUCT && stored->form != FORM_STRUCT && stored->form != FORM_SKIPPED &&
        !stored->is_map && (keeps_form(builder, stored) || !column_make_struct(builder, stored)) &&
        !builder_has_failed(builder) &&
        (stored->form == FORM_SOURCE || stored->key.role != ROLE_ELEMENT))
        return false;
    submit(builder, (row_event){.field = field, .type = (uint8_t)type});
    return true;
}

column *builder_open_list_slow(rowmill_builder *builder, column *field)
{
    column *stored = field->form == FORM_ALIAS ? field->target : field;
    if (column_goes_to_rest(field) || (stored->form < FORM_LIST && keeps_form(builder, stored)))
        return NULL;
    column *item =
        stored->form == FORM_SKIPPED ? builder->state->discard : column_make_list(builder, stored);
    if (builder_has_failed(builder))
        return builder->state->discard;
    if (item != NULL)
        builder_nest_slow(builder, field, EVENT_OPEN_LIST);
    return item;
}
