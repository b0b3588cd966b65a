/* The functions of rowmill/builder.h that put the fields of a row. Each checks for misuse, and then
 * calls table/row/put.h. They serve both a standalone builder and the builder that a plug-in gets
 * from its sink.
 *
 * A put first asks may_store, whose conditions rule out any misuse. Only a value that fails
 * them is checked step by step. */
#include "rowmill/builder.h"

#include "table/api/api_state.h"
#include "table/column/builder_state.h"
#include "table/row/put.h"
#include "table/row/put_value.h"

static struct api_state *api_of(const rowmill_builder *builder)
{
    return builder->state->api;
}

static rowmill_status status_of(const rowmill_builder *builder)
{
    /* A put reports only exhaustion. Any other failure is reported when the row ends. */
    rowmill_status status = builder->state->failure.status;
    return status == ROWMILL_OUT_OF_MEMORY || status == ROWMILL_LIMIT_ERROR ? status : ROWMILL_OK;
}

static column *innermost(const rowmill_builder *builder)
{
    const struct api_state *api = api_of(builder);
    return api->open.count == 0 ? builder->row : api->open.items[api->open.count - 1];
}

static column *column_at(const rowmill_builder *builder, rowmill_slot slot)
{
    const map_slot *entry = map_slots_at(&api_of(builder)->map_slots, slot);
    if (entry != NULL)
        return entry->map->is_map ? entry->map->members.items[0] : builder->state->discard;
    column *field = slot < builder->state->slots.count ? builder->state->slots.items[slot] : NULL;
    /* The list around a repeating field has a slot too, but callers are never given it. */
    return field != NULL && !field->repeats ? field : NULL;
}

/* Returns the field with this slot, or NULL if it cannot be put at this point of the row. In a map
 * it also puts the key, so the value must follow. */
static column *open_field_at(rowmill_builder *builder, rowmill_slot slot)
{
    column *field = column_at(builder, slot);
    if (field == NULL || field == builder->row || !api_of(builder)->row_is_open)
        return NULL;
    const column *parent = field->parent->repeats ? field->parent->parent : field->parent;
    if (parent->is_map) {
        const map_slot *entry = map_slots_at(&api_of(builder)->map_slots, slot);
        return entry != NULL && parent == column_follow_alias(innermost(builder))
                   ? builder_put_key_copy(builder, parent, entry->key)
                   : NULL;
    }
    return parent == column_follow_alias(innermost(builder)) || !column_is_wanted(field) ? field
                                                                                         : NULL;
}

static column *find_field(rowmill_builder *builder, column *parent, rowmill_text name,
                          field_role role)
{
    column *field = builder_find_field(builder, parent, &(field_key){.name = name, .role = role});
    if (UNLIKELY(field == builder->state->discard) && !api_of(builder)->input_is_checked &&
        text_find_invalid_utf8(name) < name.size)
        builder_fail(builder, NULL, ROWMILL_PARSE_ERROR, "the name \"%.*s\" is not UTF-8",
                     TEXT_ARGS(name));
    return field;
}

/* Copies the text straight into a string column, if it can. A caller's text has no padding and may
 * not outlive the call, so any other path must first copy it to scratch memory. */
HOT_INLINE bool store_text_at_once(rowmill_builder *builder, column *field, rowmill_text text)
{
    bool is_pushed = row_filter_pushes(&builder->row_filter, field);
    size_t room = 0;
    char *out = column_borrow_text(field, is_pushed ? field->unfiltered_route : field->route,
                                   TEXT_PLAIN, &room);
    if (out == NULL || text.size > room || text.size == 0)
        return false;
    memcpy(out, text.data, text.size);
    builder_commit_text(field, text.size);
    if (is_pushed)
        row_filter_count_push(&builder->row_filter);
    return true;
}

static void put_text(rowmill_builder *builder, column *field, rowmill_text text)
{
    if (!column_is_wanted(field))
        return;
    /* If the invalid bytes come from a sink's input, the sink also rejects the whole record. */
    if (UNLIKELY(text_find_invalid_utf8(text) < text.size) &&
        builder_refuse_bytes(builder, field, text))
        return;
    if (store_text_at_once(builder, field, text))
        return;
    char *copy = builder_scratch(builder, text.size);
    if (copy == NULL)
        return;
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    builder_put_text(builder, field, (rowmill_text){copy, text.size}, TEXT_PLAIN);
}

static bool is_valid(const rowmill_value *value)
{
    return value->kind == ROWMILL_TEXT || value->kind == ROWMILL_NULL || value_is_valid(value);
}

static rowmill_status put(rowmill_builder *builder, column *field, const rowmill_value *value)
{
    if (value->kind == ROWMILL_TEXT)
        put_text(builder, field, value->as.text);
    else if (value->kind == ROWMILL_NULL)
        builder_put_null(builder, field);
    else if (value_is_valid(value))
        builder_put_value(builder, field, value);
    else
        return ROWMILL_MISUSE;
    return status_of(builder);
}

/* Whether the value is of the kind that the field takes, and the field is a member of the open
 * struct that has not been written. Those that the filter reads, or whose row has failed, take no
 * kind. */
HOT_INLINE bool may_store(const rowmill_builder *builder, const column *field,
                          const rowmill_value *value)
{
    return LIKELY(field->parent == builder->row_filter.pushes_into) &&
           LIKELY(value->kind == field->takes.kind) && LIKELY(!column_is_written(field));
}

static __attribute__((noinline)) rowmill_status
put_out_of_bounds(rowmill_builder *builder, column *field, const rowmill_value *value)
{
    *field->written_word &= ~field->written_bit;
    return put(builder, field, value);
}

/* For a value that may_store allows. Marking it beforehand leaves so little to remember that no
 * register has to be saved. */
HOT_INLINE rowmill_status store(rowmill_builder *builder, column *field, const rowmill_value *value)
{
    *field->written_word |= field->written_bit;
    return LIKELY(column_store_value(field, field->scope->length, value))
               ? ROWMILL_OK
               : put_out_of_bounds(builder, field, value);
}

/* Compares short names without a call, and without reading past their ends. */
HOT_INLINE bool names_equal(rowmill_text a, rowmill_text b)
{
    if (a.size != b.size)
        return false;
    if (a.size >= 8) {
        size_t last = a.size - 8;
        for (size_t at = 0; at < last; at += 8)
            if (load_word(a.data + at) != load_word(b.data + at))
                return false;
        return load_word(a.data + last) == load_word(b.data + last);
    }
    if (a.size >= 4)
        return load_half_word(a.data) == load_half_word(b.data) &&
               load_half_word(a.data + a.size - 4) == load_half_word(b.data + a.size - 4);
    for (size_t at = 0; at < a.size; at++)
        if (a.data[at] != b.data[at])
            return false;
    return true;
}

HOT_INLINE column *predicted_field(const rowmill_builder *builder)
{
    const struct api_state *api = api_of(builder);
    return builder->public_puts < api->predicted.count ? api->predicted.items[builder->public_puts]
                                                       : NULL;
}

/* Whether looking up the name in the field's parent would give the field, if that stores values. */
HOT_INLINE bool has_name(const column *field, rowmill_text name, field_role role)
{
    if (role == ROLE_RESOLVED)
        return names_equal(field->resolved.name, name);
    return field->key.role == role && names_equal(field->key.name, name);
}

static void remember_field(rowmill_builder *builder, column *field)
{
    struct api_state *api = api_of(builder);
    size_t ordinal = builder->public_puts;
    if (ordinal >= api->predicted.count &&
        (int64_t)ordinal < builder->state->settings.plan->max_columns) {
        if (!ARRAY_RESERVE(&api->predicted, ordinal + 1 - api->predicted.count))
            builder_fail_out_of_memory(builder);
        while (api->predicted.count <= ordinal && !builder_has_failed(builder))
            api->predicted.items[api->predicted.count++] = NULL;
    }
    if (ordinal < api->predicted.count)
        api->predicted.items[ordinal] = field;
}

static __attribute__((noinline)) rowmill_status put_named_slowly(rowmill_builder *builder,
                                                                 rowmill_text name,
                                                                 const rowmill_value *value,
                                                                 field_role role)
{
    struct api_state *api = api_of(builder);
    if (api->parent == NULL)
        return column_is_map(innermost(builder)) && is_valid(value)
                   ? put(builder, builder_put_key_copy(builder, innermost(builder), name), value)
                   : ROWMILL_MISUSE;
    column *field = predicted_field(builder);
    if (field == NULL || field->parent != api->parent || !field->stores_directly ||
        !has_name(field, name, role)) {
        field = find_field(builder, innermost(builder), name, role);
        remember_field(builder, field);
    }
    builder->public_puts++;
    return may_store(builder, field, value) ? store(builder, field, value)
                                            : put(builder, field, value);
}

HOT_INLINE rowmill_status put_named(rowmill_builder *builder, rowmill_text name,
                                    const rowmill_value *value, field_role role)
{
    column *field = predicted_field(builder);
    if (LIKELY(field != NULL && has_name(field, name, role)) && may_store(builder, field, value)) {
        builder->public_puts++;
        return store(builder, field, value);
    }
    return put_named_slowly(builder, name, value, role);
}

HOT_INLINE rowmill_value value_of_text(rowmill_text text)
{
    rowmill_value value;
    value.kind = ROWMILL_TEXT;
    value.as.text = text;
    return value;
}

rowmill_status rowmill_builder_put(rowmill_builder *builder, rowmill_text name,
                                   const rowmill_value *value)
{
    return put_named(builder, name, value, ROLE_MEMBER);
}

rowmill_status rowmill_builder_put_text(rowmill_builder *builder, rowmill_text name,
                                        rowmill_text text)
{
    rowmill_value value = value_of_text(text);
    return put_named(builder, name, &value, ROLE_MEMBER);
}

rowmill_status rowmill_builder_put_resolved(rowmill_builder *builder, rowmill_text name,
                                            const rowmill_value *value)
{
    return put_named(builder, name, value, ROLE_RESOLVED);
}

static __attribute__((noinline)) rowmill_status
put_at_slowly(rowmill_builder *builder, column *field, const rowmill_value *value)
{
    return open_field_at(builder, field->slot) != NULL ? put(builder, field, value)
                                                       : ROWMILL_MISUSE;
}

/* Takes the slots that are not those of columns. */
static __attribute__((noinline)) rowmill_status
put_in_map(rowmill_builder *builder, rowmill_slot slot, const rowmill_value *value)
{
    column *field = is_valid(value) ? open_field_at(builder, slot) : NULL;
    return field != NULL ? put(builder, field, value) : ROWMILL_MISUSE;
}

HOT_INLINE rowmill_status put_at(rowmill_builder *builder, rowmill_slot slot,
                                 const rowmill_value *value)
{
    if (UNLIKELY(slot >= builder->state->slots.count))
        return put_in_map(builder, slot, value);
    column *field = builder->state->slots.items[slot];
    return may_store(builder, field, value) ? store(builder, field, value)
                                            : put_at_slowly(builder, field, value);
}

rowmill_status rowmill_builder_put_at(rowmill_builder *builder, rowmill_slot slot,
                                      const rowmill_value *value)
{
    return put_at(builder, slot, value);
}

rowmill_status rowmill_builder_put_text_at(rowmill_builder *builder, rowmill_slot slot,
                                           rowmill_text text)
{
    rowmill_value value = value_of_text(text);
    return put_at(builder, slot, &value);
}

/* Puts the values one by one, but for the first `stored`, which only have to be marked. */
static __attribute__((noinline)) rowmill_status put_rest_of_row(rowmill_builder *builder,
                                                                const rowmill_slot *slots,
                                                                const rowmill_value *values,
                                                                size_t count, size_t stored)
{
    struct api_state *api = api_of(builder);
    for (size_t i = 0; i < stored; i++)
        *api->layout.fields[i]->written_word |= api->layout.fields[i]->written_bit;
    rowmill_status status = ROWMILL_OK;
    for (size_t i = stored; i < count && status == ROWMILL_OK; i++)
        status = put_at(builder, slots[i], &values[i]);
    return status;
}

/* Takes the slots up to the first that is unknown, repeated or has its bit in another word. */
static __attribute__((noinline)) void learn_layout(const rowmill_builder *builder,
                                                   const rowmill_slot *slots, size_t count)
{
    row_layout *layout = &api_of(builder)->layout;
    layout->count = layout->bits = 0;
    for (size_t i = 0; i < count && slots[i] < builder->state->slots.count; i++) {
        column *field = builder->state->slots.items[slots[i]];
        if ((field->written_bit & ~layout->bits) == 0 ||
            (i > 0 && field->written_word != layout->fields[0]->written_word))
            return;
        layout->slots[i] = slots[i];
        layout->fields[i] = field;
        layout->bits |= field->written_bit;
        layout->count++;
    }
}

/* Stores the values up to the first that is out of its field's bounds, and returns how many. As a
 * function of its own, the loop has all the registers. */
static __attribute__((noinline)) size_t
store_values(column *const *fields, const rowmill_value *values, size_t count, int64_t index)
{
    size_t stored = 0;
    for (; stored < count; stored++, values++)
        if (UNLIKELY(values->kind != fields[stored]->takes.kind) ||
            UNLIKELY(!column_store_value(fields[stored], index, values)))
            break;
    return stored;
}

rowmill_status rowmill_builder_put_row(rowmill_builder *builder, const rowmill_slot *slots,
                                       const rowmill_value *values, size_t count)
{
    row_layout *layout = &api_of(builder)->layout;
    if (UNLIKELY(layout->count != count ||
                 (count > 0 && memcmp(slots, layout->slots, count * sizeof *slots) != 0)))
        learn_layout(builder, slots, count);
    const column *first = layout->fields[0];
    if (UNLIKELY(layout->count == 0 || first->parent != builder->row_filter.pushes_into ||
                 first->parent->sparse_count > 0 || (*first->written_word & layout->bits) != 0))
        return put_rest_of_row(builder, slots, values, count, 0);
    size_t stored = store_values(layout->fields, values, layout->count, first->scope->length);
    if (UNLIKELY(stored < count))
        return put_rest_of_row(builder, slots, values, count, stored);
    *first->written_word |= layout->bits;
    return ROWMILL_OK;
}

static rowmill_status find_slot(rowmill_builder *builder, rowmill_slot parent_slot,
                                rowmill_text name, field_role role, rowmill_slot *slot)
{
    column *parent = column_at(builder, parent_slot);
    if (parent == NULL)
        return ROWMILL_MISUSE;
    *slot = column_is_map(parent)
                ? map_slots_find(&api_of(builder)->map_slots, builder,
                                 parent->form == FORM_ALIAS ? parent->target : parent, name)
                : find_field(builder, parent, name, role)->slot;
    if (api_of(builder)->row_is_open || !builder_has_failed(builder))
        return status_of(builder);
    /* Between rows there is no row to fail, so a standalone builder returns the failure and clears
     * it. A sink's builder keeps it, which ends the read. */
    return api_of(builder)->own_plan == NULL ? builder->state->failure.status
                                             : builder_take_failure(builder, NULL);
}

rowmill_status rowmill_builder_find_slot(rowmill_builder *builder, rowmill_slot parent,
                                         rowmill_text name, rowmill_slot *slot)
{
    return find_slot(builder, parent, name, ROLE_MEMBER, slot);
}

rowmill_status rowmill_builder_find_repeating_slot(rowmill_builder *builder, rowmill_slot parent,
                                                   rowmill_text name, rowmill_slot *slot)
{
    return find_slot(builder, parent, name, ROLE_ELEMENT, slot);
}

bool rowmill_builder_predict(const rowmill_builder *builder, rowmill_text *name, rowmill_slot *slot)
{
    const column *field = predicted_field(builder);
    if (field == NULL || field == builder->state->discard || field->key.role != ROLE_MEMBER ||
        field->parent != column_follow_alias(innermost(builder)))
        return false;
    *name = field->key.name;
    *slot = field->slot;
    return true;
}

bool rowmill_builder_wants(rowmill_builder *builder, rowmill_text name)
{
    return column_is_map(innermost(builder)) ||
           builder_wants_name(builder, innermost(builder), name);
}

bool rowmill_builder_wants_at(const rowmill_builder *builder, rowmill_slot slot)
{
    const column *field = column_at(builder, slot);
    return field != NULL && (field == builder->row || column_is_wanted(field));
}

bool rowmill_builder_rejects_row(const rowmill_builder *builder)
{
    return builder_rejects_row(builder);
}

/* Records a fault for a struct or list that does not fit its column. Returns the column to open
 * instead, which discards whatever is put into it. */
static column *refuse_nesting(rowmill_builder *builder, column *field, const char *what)
{
    if (column_goes_to_rest(field))
        builder_add_fault(builder, field, ROWMILL_SCHEMA_ERROR, NULL,
                          "a %s has no source text to go into rest (keep the column, or drop it)",
                          what);
    else if (builder->state->is_frozen)
        builder_add_frozen_fault(builder, field, NULL, "it has become nested");
    else
        builder_add_fault(
            builder, field, ROWMILL_SCHEMA_ERROR, NULL,
            "a %s does not fit (a column holds structs, lists or plain values, not a mix)", what);
    builder_put_null(builder, field);
    return builder->state->discard;
}

static void find_parent(rowmill_builder *builder)
{
    const column *parent = column_follow_alias(innermost(builder));
    api_state_set_parent(api_of(builder), parent->form != FORM_LIST ? parent : NULL);
}

static rowmill_status enter(rowmill_builder *builder, column *opened)
{
    if (!ARRAY_PUSH(&api_of(builder)->open, opened))
        builder_fail_out_of_memory(builder);
    find_parent(builder);
    return status_of(builder);
}

rowmill_status rowmill_builder_begin_struct(rowmill_builder *builder, rowmill_slot slot)
{
    column *field = open_field_at(builder, slot);
    if (field == NULL)
        return ROWMILL_MISUSE;
    return enter(builder, builder_open_struct(builder, field)
                              ? field
                              : refuse_nesting(builder, field, "struct"));
}

rowmill_status rowmill_builder_begin_list(rowmill_builder *builder, rowmill_slot slot,
                                          rowmill_slot *item_slot)
{
    column *field = open_field_at(builder, slot);
    if (field == NULL)
        return ROWMILL_MISUSE;
    column *item = builder_open_list(builder, field);
    if (item == NULL)
        item = field = refuse_nesting(builder, field, "list");
    *item_slot = item->slot;
    return enter(builder, field);
}

static rowmill_status leave(rowmill_builder *builder, event_type closing)
{
    struct api_state *api = api_of(builder);
    if (api->open.count == 0)
        return ROWMILL_MISUSE;
    column *field = innermost(builder);
    column_form other = closing == EVENT_CLOSE_LIST ? FORM_STRUCT : FORM_LIST;
    if ((column_is_map(field) ? FORM_STRUCT : column_follow_alias(field)->form) == other)
        return ROWMILL_MISUSE;
    api->open.count--;
    find_parent(builder);
    builder_nest_slow(builder, field, closing);
    return status_of(builder);
}

rowmill_status rowmill_builder_end_struct(rowmill_builder *builder)
{
    return leave(builder, EVENT_CLOSE_STRUCT);
}

rowmill_status rowmill_builder_end_list(rowmill_builder *builder)
{
    return leave(builder, EVENT_CLOSE_LIST);
}
