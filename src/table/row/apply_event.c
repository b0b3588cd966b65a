/* This is the slow path of a put. It handles everything that the fast paths leave out: the first
 * value of a column, a second put to a field, aliases, `null_values`, and values that do not fit. A
 * plain value goes through these steps:
 *
 *   open the entry -> check for null -> admit its kind -> widen -> store -> close the entry
 *
 * A step that cannot take the value records a fault and stores a null, so that the columns stay
 * equally long and the row can still be kept. */
#include "table/row/apply_event.h"

#include <stdio.h>

#include "base/escapes.h"
#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/column/fingerprint.h"
#include "table/column/map_keys.h"
#include "table/column/misfits.h"
#include "table/column/put_route.h"
#include "table/column/settle.h"
#include "table/column/sparse.h"
#include "table/column/storage.h"
#include "table/column/store_fast.h"
#include "table/column/trailing_zeros.h"
#include "table/column/widen.h"
#include "table/row/put_other.h"
#include "table/row/put_value.h"

/* Warns that two fields of one row have written the same column. A field that merely repeats a
 * carried value loses nothing, so it gets no warning. */
static void warn_of_two_writers(rowmill_builder *builder, const column *field,
                                const row_event *event)
{
    bool only_repeats_carried = field_is_carried(&field->writer->key) &&
                                event->type == EVENT_TEXT &&
                                text_equals(field->writer_text, event->text);
    if (!only_repeats_carried)
        builder_warn(builder,
                     "column \"%.*s\": a row has two fields with this name, and the last was kept "
                     "(rename one of them to keep both)",
                     TEXT_ARGS(field->resolved.path));
}

/* Remembers the value that a second put of the same key is about to replace. A standalone builder
 * promises that the last put wins, so only the keys of an input count. */
static void begin_replacing(rowmill_builder *builder, column *field)
{
    if (!builder->state->settings.reads_input ||
        (field->key.role != ROLE_MEMBER && field->key.role != ROLE_RESOLVED))
        return;
    field->replaced_in_row = builder_row_number(builder) + 1;
    field->replaced_value = column_fingerprint(field);
    column_choose_route(builder, field);
}

/* Warns if the second value, which is now complete, differs from the first. If the builder has
 * dropped values it cannot tell, and the row will be read again. */
COLD static void end_replacing(rowmill_builder *builder, column *field)
{
    if (field->replaced_in_row == builder_row_number(builder) + 1 && !builder_has_failed(builder) &&
        !builder->state->changes.dropped_values &&
        column_fingerprint(field) != field->replaced_value)
        builder_warn(
            builder,
            "column \"%.*s\": its key occurs twice with different values, and the last was "
            "kept%s",
            TEXT_ARGS(field->resolved.path),
            field->depth > 1 ? " (to keep both, declare the object around it as raw in types)"
                             : "");
    field->replaced_in_row = 0;
    column_choose_route(builder, field);
}

/* Prepares a field for its second put in one struct or row. The put either replaces the first or
 * makes the column a list. Returns false if the value cannot be stored. */
COLD static bool reopen_entry(rowmill_builder *builder, column *field, const row_event *event)
{
    const field_key *key = &event->field->key;
    bool is_other_field =
        field->shared && field->writer != event->field &&
        (field->writer->key.role != key->role || !text_equals(field->writer->key.name, key->name) ||
         field_is_carried(&field->writer->key) != field_is_carried(key));
    if (is_other_field)
        warn_of_two_writers(builder, field, event);
    else if (!field_may_repeat(key))
        begin_replacing(builder, field);
    if (is_other_field || !field_may_repeat(key)) {
        /* The last value replaces the first, and any faults that the first one had. */
        builder_withdraw_faults(builder, field);
        column_rewind(field);
        return true;
    }
    if (column_make_repeated(builder, field))
        return !builder_has_failed(builder);
    if (builder_has_failed(builder))
        return false;
    column_rewind(field);
    if (field->declared == NULL)
        builder_add_frozen_fault(builder, field, event->text.data, "it is repeated");
    else
        builder_add_fault(builder, field, ROWMILL_SCHEMA_ERROR, event->text.data,
                          "it is repeated, but not declared as a list (declare it as list<...>)");
    column_store_null(builder, field);
    return false;
}

/* A row's own field replaces a carried value of the same name. If the field may repeat, that value
 * is already the only item of the row's list. */
static void replace_carried_item(rowmill_builder *builder, column *item, const row_event *event)
{
    column *list = item->parent;
    if (!list->repeats || !column_is_written(list) || !field_is_carried(&item->writer->key) ||
        field_is_carried(&event->field->key))
        return;
    warn_of_two_writers(builder, item, event);
    builder_withdraw_faults(builder, list);
    column_rewind(list);
}

/* Sets the field's bit in the written mask, and marks its open entry as not null. */
HOT_INLINE void mark_written(column *field)
{
    *field->written_word |= field->written_bit;
    int64_t index = field->scope->length;
    if (field->entries.validity.data != NULL)
        ((uint8_t *)field->entries.validity.data)[index >> 3] |= (uint8_t)(1U << (index & 7));
}

/* Opens the entry that the event will write: the field's own, or a new item of its list. Returns
 * false if the value cannot be stored. */
HOT_INLINE bool open_entry(rowmill_builder *builder, column *field, const row_event *event)
{
    if (column_is_written(field) && !reopen_entry(builder, field, event))
        return false;
    if (UNLIKELY(field->shared)) {
        replace_carried_item(builder, field, event);
        field->writer = event->field;
        field->writer_text = event->type == EVENT_TEXT ? event->text : TEXT("");
    }
    column *list = field->parent;
    if (list->form != FORM_LIST) {
        mark_written(field);
        return true;
    }
    if (list->repeats) {
        mark_written(list);
        list_mark_end(list);
    }
    if (UNLIKELY(list->length >= list->capacity) && !scope_grow(builder, list))
        return false;
    buffers_mark_valid(&field->entries, list->length, list->length + 1);
    return true;
}

HOT_INLINE void close_entry(rowmill_builder *builder, column *field)
{
    if (UNLIKELY(field->replaced_in_row != 0))
        end_replacing(builder, field);
    if (column_is_item(field))
        list_count_item(field->parent);
}

/* A column of conflicting kinds holds JSON text, but `null_values` still means the strings in that,
 * as it did before the conflict. */
static bool is_null_source(rowmill_builder *builder, const null_set *nulls, rowmill_text text)
{
    if (text.size == 0 || text.data[0] == '{' || text.data[0] == '[')
        return false;
    if (text.data[0] != '"' || text.size < 2)
        return null_set_search(nulls, text);
    rowmill_text inner = {text.data + 1, text.size - 2};
    char *unescaped =
        memchr(text.data, '\\', text.size) != NULL ? builder_scratch(builder, text.size) : NULL;
    if (unescaped != NULL)
        inner = (rowmill_text){unescaped, escapes_decode(inner, unescaped)};
    return null_set_search(nulls, inner);
}

bool builder_means_null(rowmill_builder *builder, const column *field, const row_event *event)
{
    const null_set *nulls = field->resolved.nulls;
    if (nulls == NULL || event->type != EVENT_TEXT)
        return false;
    if (event->kind != TEXT_SOURCE)
        return null_set_search(nulls, event->text);
    return field->declared == NULL && is_null_source(builder, nulls, event->text);
}

/* Records a fault for a value that the column cannot take, and stores a null. `why` is the advice
 * for the user, or NULL if the value is nested differently from the column. */
COLD static void refuse_value(rowmill_builder *builder, column *field, const row_event *event,
                              const char *why)
{
    if (builder_has_failed(builder))
        return;
    char spare[PRINT_CAPACITY];
    char type[TYPE_TEXT_CAPACITY];
    char what[400];
    rowmill_text text = event->text;
    if (event->type == EVENT_VALUE)
        text = value_print((const rowmill_value *)(const void *)text.data, spare);
    const char *at = event->type == EVENT_TEXT ? text.data : NULL;
    const char *expected = field->form == FORM_STRUCT ? "struct"
                           : field->is_map            ? "map"
                           : field->form == FORM_LIST ? "list"
                                                      : type_name(field->entries.type, type);
    if (event->type == EVENT_OPEN_STRUCT)
        (void)snprintf(what, sizeof what, "nested fields are not a %s", expected);
    else
        (void)snprintf(what, sizeof what, "\"%.*s\" is not %s %s", TEXT_ARGS(text),
                       expected[0] == 'i' ? "an" : "a", expected);

    if (!column_is_typed(field) && builder->state->is_frozen)
        builder_add_frozen_fault(builder, field, at, what);
    else if (why == NULL)
        builder_add_fault(builder, field, ROWMILL_SCHEMA_ERROR, at,
                          "%s (a column holds structs, lists or plain values, not a mix)", what);
    else
        builder_add_fault(builder, field,
                          builder->state->settings.plan->schema != NULL ? ROWMILL_SCHEMA_ERROR
                                                                        : ROWMILL_PARSE_ERROR,
                          at, "%s (%s)", what, why);
    column_store_null(builder, field);
}

static void note_kind(rowmill_builder *builder, column *field, unsigned kind)
{
    if (LIKELY(field->kinds & kind))
        return;
    field->kinds |= (uint8_t)kind;
    builder->state->changes.any = true;
    column_choose_route(builder, field);
}

/* Adds the field's value to the open row's `rest`, under the field's path. */
static void put_in_rest(rowmill_builder *builder, const column *field, const row_event *event)
{
    column *rest = builder->state->rest;
    if (!column_is_written(rest)) {
        note_kind(builder, rest, KIND_STRUCT);
        mark_written(rest);
        map_begin_entry(rest);
    }
    map_store_key(builder, rest, field->resolved.path);
    row_event inner = *event;
    inner.field = rest->members.items[0];
    builder_apply(builder, &inner);
}

/* Handles a field that is outside the schema: it goes to `rest`, or is counted or becomes a fault,
 * as `on_unknown` says. The whitespace between elements is not data, and is ignored. Without
 * `rest`, so are nulls. */
static void take_unknown(rowmill_builder *builder, const column *field, const row_event *event)
{
    struct builder_state *state = builder->state;
    bool is_indentation = field->key.role == ROLE_TEXT && event->type == EVENT_TEXT &&
                          text_trim(event->text).size == 0;
    if (field->resolved.goes_to_rest && !is_indentation && event->type <= EVENT_NULL)
        put_in_rest(builder, field, event);
    if (field->resolved.goes_to_rest || is_indentation || event->type == EVENT_NULL ||
        event->type == EVENT_CLOSE_STRUCT || event->type == EVENT_CLOSE_LIST)
        return;
    const char *at = event->type == EVENT_TEXT ? event->text.data : NULL;
    builder->needs_slow_path = true;
    if (field == state->misnamed)
        builder_add_fault(builder, field, ROWMILL_PARSE_ERROR, at,
                          "the name of a value is not UTF-8 (set encoding to the file's)");
    else if (state->settings.plan->ignores_unknown)
        state->fields_ignored_in_row++;
    else if (state->is_frozen && field->parent->declared == NULL)
        builder_add_frozen_fault(builder, field, at, "it is a new column");
    else
        builder_add_fault(builder, field, ROWMILL_SCHEMA_ERROR, at,
                          "the schema has no such column (add it, drop it, or set "
                          "on_unknown=\"ignore\")");
}

bool builder_add_evidence(rowmill_builder *builder, column *field, const row_event *event,
                          evidence *seen)
{
    if (event->type == EVENT_VALUE)
        return evidence_observe_value(seen, (const rowmill_value *)(const void *)event->text.data);
    if (!builder->state->settings.reads_input)
        return evidence_observe_string(seen);
    spelling allowed = column_file_spelling(builder, field);
    return evidence_observe(seen, event->text, (text_kind)event->kind, &allowed);
}

/* Widens an inferred column so that it can hold the event's value. Returns false if it cannot. */
static bool widen_for(rowmill_builder *builder, column *field, const row_event *event)
{
    evidence seen = field->seen;
    if (!builder_add_evidence(builder, field, event, &seen))
        return true;
    column_note_misfit(builder, field, event, &seen);
    if (!column_adopt_evidence(builder, field, &seen))
        return false;
    buffers_mark_valid(&field->entries, field->scope->length, field->scope->length + 1);
    return true;
}

/* Counts what `clean` does to a value that has been stored. A column that is text for now may yet
 * get a type, so its values count too. */
static void count_cleaning(rowmill_builder *builder, column *field, const row_event *event)
{
    if (!field->written_as.is_clean || event->type != EVENT_TEXT ||
        !(event->kind & (TEXT_PLAIN | TEXT_STRING)) || field->direct_route == ROUTE_TEXT)
        return;
    bool is_empty_string =
        event->kind == TEXT_STRING && field->is_inferred && text_trim(event->text).size == 0;
    builder_count_change(builder, field,
                         is_empty_string ? CLEANED_MISSING
                                         : value_find_change(event->text, &field->written_as));
}

static void convert_and_store(rowmill_builder *builder, column *field, const row_event *event)
{
    const rowmill_value *value =
        event->type == EVENT_VALUE ? (const rowmill_value *)(const void *)event->text.data : NULL;
    value_type type = field->entries.type;
    if (type_has_offsets(type)) {
        char spare[PRINT_CAPACITY];
        column_store_string(builder, field,
                            value != NULL ? value_print(value, spare) : event->text);
        count_cleaning(builder, field, event);
        return;
    }
    scalar stored = {.decimal = 0};
    read_result read = READ_MISFIT;
    if (value != NULL)
        read = value_cast(value, type, &stored) ? READ_OK : READ_MISFIT;
    else if (!follows_spelling((text_kind)event->kind, type))
        read = value_read(event->text, type, &(spelling){.decimal_mark = '.'}, &stored);
    else if (event->kind != TEXT_SOURCE)
        read = value_read(event->text, type, &field->written_as, &stored);
    if (read == READ_OK || read == READ_BLANK)
        count_cleaning(builder, field, event);
    if (read == READ_OK)
        buffers_store_scalar(&field->entries, field->scope->length, &stored);
    else if (read == READ_BLANK)
        column_store_null(builder, field);
    else
        refuse_value(builder, field, event,
                     value_read_advice(read, event->text, type, &field->written_as));
}

/* Updates field->text_seen. Returns false if the text would add a "_text" column to a frozen
 * schema. */
static bool note_text(rowmill_builder *builder, column *field, const row_event *event)
{
    text_extent extent = SOME_TEXT;
    if (event->type == EVENT_TEXT && text_trim(event->text).size == 0)
        extent = event->text.size == 0 ? NO_TEXT : ONLY_SPACES;
    if (extent <= field->text_seen)
        return true;
    if (builder->state->is_frozen && field->key.role == ROLE_TEXT && extent == SOME_TEXT &&
        field->declared == NULL && !field->resolved.is_expected)
        return false;
    field->text_seen = (uint8_t)extent;
    builder->state->changes.any = true;
    column_choose_route(builder, field);
    return true;
}

/* Stores a plain value that is put to a nested column. For an element that is a struct, it becomes
 * the element's text. In a map that text has the key "_text". For a list that the options ask for,
 * it becomes the only item. Returns false for any other column. */
static bool store_inside(rowmill_builder *builder, column *field, const row_event *event)
{
    row_event inner = *event;
    if (field->form == FORM_STRUCT && field->key.role == ROLE_ELEMENT) {
        note_kind(builder, field, KIND_STRUCT);
        if (event->text.size > 0 || field->mixed) {
            inner.field = builder_find_text_field(builder, field);
            builder_apply(builder, &inner);
        }
        builder_fill_missing(builder, field);
        return true;
    }
    if (field->is_map && field->key.role == ROLE_ELEMENT) {
        note_kind(builder, field, KIND_STRUCT);
        map_begin_entry(field);
        if (event->type != EVENT_TEXT || text_trim(event->text).size > 0) {
            map_store_key(builder, field, TEXT("_text"));
            inner.field = field->members.items[0];
            builder_apply(builder, &inner);
        }
        return true;
    }
    if (column_is_asked_list(field) ||
        (field->form == FORM_LIST && !field->is_map && field->declared != NULL)) {
        note_kind(builder, field, KIND_LIST);
        list_mark_end(field);
        inner.field = field->members.items[0];
        builder_apply(builder, &inner);
        return true;
    }
    return false;
}

static bool is_string(const row_event *event)
{
    return event->kind == TEXT_STRING ||
           (event->kind == TEXT_SOURCE && text_starts_with(event->text, TEXT("\"")));
}

/* The fast paths for numbers and bools do not ask what kind their text is, so the first string
 * makes such a column one of text. Only a format that mixes strings with typed values comes here.
 */
static bool widen_for_string(rowmill_builder *builder, column *field)
{
    type_id id = field->entries.type.id;
    if (field->form != FORM_PLAIN || !field->is_inferred || !column_knows_values(field) ||
        id == TYPE_STRING || id == TYPE_DATE || id == TYPE_TIMESTAMP)
        return true;
    evidence seen = field->seen;
    evidence_observe_string(&seen);
    return column_adopt_evidence(builder, field, &seen);
}

/* Prepares the column for the event's kind of value, and returns false if it cannot take that. */
static bool admit_kind(rowmill_builder *builder, column *field, const row_event *event)
{
    if (!(field->kinds & event->kind)) {
        if (field->form == FORM_PLAIN && !column_has_values(field))
            field->began_with_string = is_string(event);
        if ((event->kind == TEXT_STRING && !widen_for_string(builder, field)) ||
            !column_admit_kinds(builder, field, event->kind) || builder_has_failed(builder))
            return false;
        buffers_mark_valid(&field->entries, field->scope->length, field->scope->length + 1);
    }
    if (column_has_conflict(field) && !field->has_warned_of_quotes &&
        is_string(event) != field->began_with_string) {
        builder_warn(builder, QUOTED_STRINGS_WARNING, TEXT_ARGS(field->resolved.path));
        field->has_warned_of_quotes = true;
        column_choose_route(builder, field);
    }
    return true;
}

void builder_observe(rowmill_builder *builder, column *field, const row_event *event)
{
    assert(column_outer_scope(field) == builder->row);
    bool is_struct_element = field->form == FORM_STRUCT && field->key.role == ROLE_ELEMENT;
    if (field->form > FORM_SOURCE || is_struct_element ||
        builder_means_null(builder, field, event) || !admit_kind(builder, field, event))
        return;
    note_text(builder, field, event);
    if (field->is_inferred && field->form == FORM_PLAIN)
        widen_for(builder, field, event);
}

static void store_plain(rowmill_builder *builder, column *field, const row_event *event)
{
    if (field->form != FORM_PLAIN && store_inside(builder, field, event))
        return;
    if (builder_means_null(builder, field, event)) {
        /* An element still counts as having had text, although the column stores a null. */
        note_kind(builder, field, field->key.role == ROLE_ELEMENT ? event->kind : KIND_NULL);
        column_store_null(builder, field);
        return;
    }
    if (!admit_kind(builder, field, event)) {
        refuse_value(builder, field, event, NULL);
        return;
    }
    bool is_stored = event->type == EVENT_TEXT &&
                     column_store_fast(field, (put_route)field->direct_route, event->text);
    if (UNLIKELY(builder->state->fractions_wanted > 0))
        column_keep_fraction(builder, field, event, is_stored);
    if (is_stored)
        return;
    if (builder->state->file.scope != WHOLE_COLUMN && field->direct_route != ROUTE_TEXT &&
        (field->is_inferred || !type_has_offsets(field->entries.type)))
        column_settle_spelling(builder, field, event);
    if (field->text_seen != SOME_TEXT && !note_text(builder, field, event)) {
        take_unknown(builder, field, event);
        column_store_null(builder, field);
    } else if (field->is_inferred && field->form == FORM_PLAIN &&
               !widen_for(builder, field, event)) {
        refuse_value(builder, field, event, "no type holds all of the column's values");
    } else {
        convert_and_store(builder, field, event);
    }
}

/* Moves the field to the end of its parent's fields. Columns are ordered by their first put, but a
 * caller may have looked up their slots in another order. */
static void move_to_end(column *field)
{
    column *listed = field->parent->repeats ? field->parent : field;
    column *parent = listed->parent;
    if (column_is_item(listed))
        return;
    size_t at = parent->fields.count - 1;
    while (parent->fields.items[at] != listed)
        at--;
    for (; at + 1 < parent->fields.count; at++)
        parent->fields.items[at] = parent->fields.items[at + 1];
    parent->fields.items[at] = listed;
}

/* Prepares a column that is hidden or has never been put to. Returns false if it must stay hidden,
 * because the schema is frozen. */
COLD static bool prepare_first_put(rowmill_builder *builder, column *field)
{
    struct builder_state *state = builder->state;
    bool is_new = state->newest_columns_row == builder_row_number(builder) &&
                  field->slot >= state->first_newest_slot;
    /* The columns of an input are never reordered, because all the builders that read it must agree
     * on the order. */
    if (!state->settings.reads_input && (is_new || field->hidden))
        move_to_end(field);
    if (!field->hidden || state->is_frozen)
        return !field->hidden;
    column_reveal(builder, field);
    return true;
}

static void open_nested(rowmill_builder *builder, column *field, const row_event *event)
{
    bool is_list = event->type == EVENT_OPEN_LIST;
    if (!open_entry(builder, field, event)) {
        builder->state->refused = field;
    } else if (field->is_map ? is_list : field->form != (is_list ? FORM_LIST : FORM_STRUCT)) {
        /* Either the column changed form while this event was buffered, which means that its values
         * conflict, or the schema is frozen. */
        if (field->form != FORM_SOURCE && field->key.role != ROLE_ELEMENT &&
            column_make_source(builder, field))
            builder->state->changes.dropped_values = true;
        if (field->form == FORM_SOURCE)
            column_store_null(builder, field);
        else
            refuse_value(builder, field, event, NULL);
        close_entry(builder, field);
        builder->state->refused = field;
    } else {
        note_kind(builder, field, is_list ? KIND_LIST : KIND_STRUCT);
        if (is_list)
            list_mark_end(field);
        else if (field->is_map)
            map_begin_entry(field);
    }
    if (builder->state->refused != NULL)
        builder_choose_routes(builder);
}

void builder_apply(rowmill_builder *builder, const row_event *event)
{
    struct builder_state *state = builder->state;
    column *field = event->field->form == FORM_ALIAS ? event->field->target : event->field;
    bool closes = event->type == EVENT_CLOSE_STRUCT || event->type == EVENT_CLOSE_LIST;
    if (UNLIKELY(builder_has_failed(builder)))
        return;
    if (UNLIKELY(state->refused != NULL)) {
        if (closes && field == state->refused)
            builder_stop_refusing(builder);
        return;
    }
    if (UNLIKELY(field->form == FORM_SKIPPED || ((field->hidden || field->kinds == 0) && !closes &&
                                                 !prepare_first_put(builder, field)))) {
        if (field->resolved.unknown || field->form != FORM_SKIPPED)
            take_unknown(builder, field, event);
        if (field->form != FORM_SKIPPED && event->type > EVENT_NULL) {
            state->refused = field;
            builder_choose_routes(builder);
        }
        return;
    }

    if (closes) {
        if (field->form == FORM_STRUCT)
            builder_complete(builder, field);
        close_entry(builder, field);
    } else if (event->type > EVENT_NULL) {
        open_nested(builder, field, event);
    } else if (UNLIKELY(column_holds_keys(field))) {
        map_store_key(builder, field->parent, event->text);
    } else if (UNLIKELY(field->resolved.goes_to_rest)) {
        take_unknown(builder, field, event);
    } else if (UNLIKELY(event->type == EVENT_NULL && event->kind == KIND_LIST)) {
        mark_written(field->parent);
        list_mark_end(field->parent);
    } else if (field->resolved.kept && open_entry(builder, field, event)) {
        if (event->type == EVENT_NULL) {
            note_kind(builder, field, KIND_NULL);
            column_store_null(builder, field);
        } else {
            store_plain(builder, field, event);
        }
        if (!builder_has_failed(builder))
            close_entry(builder, field);
    }
}

/* Stores a value that is outside the column's bounds, if it fits all the same. */
static bool store_by_cast(column *field, const rowmill_value *value)
{
    evidence seen = field->seen;
    scalar stored = {.decimal = 0};
    if (!field->stores_directly || !column_knows_values(field) ||
        (field->is_inferred && evidence_observe_value(&seen, value)) ||
        !value_cast(value, field->entries.type, &stored))
        return false;
    buffers_store_scalar(&field->entries, field->scope->length, &stored);
    return true;
}

static bool store_null_directly(column *field)
{
    if (!field->stores_directly || !(field->kinds & KIND_NULL) ||
        field->entries.validity.data == NULL)
        return false;
    buffers_store_null(&field->entries, field->scope->length);
    return true;
}

/* Does the event's part in writing the open entry, if `route` or the column's bounds allow it. */
static bool store_reversibly(rowmill_builder *builder, put_route route, const row_event *event)
{
    column *field = event->field;
    switch ((event_type)event->type) {
    case EVENT_TEXT:
        return column_knows_kind(field, (text_kind)event->kind) &&
               column_store_fast(field, route, event->text);
    case EVENT_VALUE: {
        const rowmill_value *value = (const void *)event->text.data;
        return (value->kind == field->takes.kind &&
                column_store_value(field, field->scope->length, value)) ||
               store_by_cast(field, value);
    }
    case EVENT_NULL:
        return store_null_directly(field);
    case EVENT_OPEN_STRUCT:
        return route == ROUTE_STRUCT;
    case EVENT_CLOSE_STRUCT:
        if (route == ROUTE_STRUCT)
            builder_complete(builder, field);
        return route == ROUTE_STRUCT;
    case EVENT_OPEN_LIST:
        if (route == ROUTE_LIST)
            list_mark_end(field);
        return route == ROUTE_LIST;
    default:
        return route == ROUTE_LIST;
    }
}

bool builder_apply_reversibly(rowmill_builder *builder, const row_event *event)
{
    column *field = event->field;
    put_route route = (put_route)field->unfiltered_route;
    if (LIKELY(event->type == EVENT_TEXT && route != ROUTE_ITEM))
        return column_put_fast(field, route, event->text, (text_kind)event->kind) ||
               (field->takes_others && !column_is_item(field) &&
                builder_put_other(builder, field, event->text, (text_kind)event->kind));
    bool opens = event->type == EVENT_OPEN_STRUCT || event->type == EVENT_OPEN_LIST;
    bool closes = event->type > EVENT_NULL && !opens;
    if (!column_is_item(field)) {
        if ((!closes && column_is_written(field)) || !store_reversibly(builder, route, event))
            return false;
        *field->written_word |= field->written_bit;
        return true;
    }
    column *list = field->parent;
    if (route == ROUTE_ITEM)
        route = (put_route)field->direct_route;
    if (list->repeats || list->length >= list->capacity || !store_reversibly(builder, route, event))
        return false;
    if (!opens)
        list_count_item(list);
    return true;
}
