#include "formats/json/record.h"

#include <assert.h>
#include <stdlib.h>

#include "formats/json/predicted_kernel.h"

/* Unwanted members are remembered, so that their gaps can be predicted, within these bounds. */
enum { MAX_MEMBERS_FOR_UNWANTED = 1 << 14, MAX_UNWANTED_KEY_SIZE = 256 };

void json_records_free(json_records *records)
{
    predictor_free(&records->gaps);
    name_table_free(&records->member_names);
    free((void *)records->members.items);
    arena_free(&records->memory);
}

bool json_check_record(json_records *records, const char *start)
{
    json_scanner *scanner = records->scanner;
    const char *at = json_skip_value(scanner, start, records->outer_depth);
    if (at == NULL || records->outer_depth > 0 || (json_opens(*start) && !records->has_lines))
        return at != NULL;
    /* The start of a line such as `404 not found` is no record. */
    at += strspn(at, " \t");
    json_scalar token;
    return *at == '\n' || *at == '\r' || json_opens(*at) ||
           (at == scanner->end && scanner->ends_file) ||
           json_scan_scalar(scanner, at, &token) != NULL;
}

COLD static json_step out_of_memory(json_records *records, const json_cursor *cursor)
{
    json_give_up(records->scanner, cursor->at, JSON_OUT_OF_MEMORY);
    return STEP_FAULT;
}

static json_node *new_node(json_records *records, json_node *parent, column *field, bool is_item)
{
    json_node *node = arena_allocate(&records->memory, sizeof *node);
    if (node != NULL)
        *node = (json_node){parent, .field = field, .depth = parent->depth + 1, .is_item = is_item};
    return node;
}

/* Arrow's names end at a zero byte, so one in a key stays an escape. */
COLD static rowmill_text escape_zeros(rowmill_builder *builder, rowmill_text key)
{
    const rowmill_text escape = TEXT("\\u0000");
    char *name = builder_scratch(builder, key.size * escape.size);
    if (name == NULL)
        return key;
    char *end = name;
    for (size_t i = 0; i < key.size; i++) {
        if (key.data[i] == '\0')
            end = mempcpy(end, escape.data, escape.size);
        else
            *end++ = key.data[i];
    }
    return text_between(name, end);
}

static column *find_field(const json_records *records, const json_node *object, rowmill_text name)
{
    if (memchr(name.data, 0, name.size) != NULL)
        name = escape_zeros(records->sink->builder, name);
    return builder_find_field(records->sink->builder, object->field,
                              &(field_key){name, ROLE_MEMBER, TEXT(""), TEXT("")});
}

COLD static json_node *add_member(json_records *records, json_node *object, rowmill_text name)
{
    bool keeps_unwanted =
        records->members.count < MAX_MEMBERS_FOR_UNWANTED && name.size <= MAX_UNWANTED_KEY_SIZE;
    column *field = find_field(records, object, name);
    if (!keeps_unwanted && !column_is_wanted(field)) {
        records->stray = (json_node){object, .field = field, .depth = object->depth + 1};
        return &records->stray;
    }
    json_node *member = new_node(records, object, field, false);
    name = arena_copy(&records->memory, name);
    if (member == NULL || name.data == NULL || !ARRAY_PUSH(&records->members, member) ||
        !name_table_set(&records->member_names, (uintptr_t)object, name,
                        (uint32_t)records->members.count - 1))
        return NULL;
    return member;
}

/* Resolves escapes into memory that lasts until the row ends; false if that runs out. */
HOT_INLINE bool decode(rowmill_builder *builder, json_scalar *token)
{
    if (LIKELY(!token->has_escapes))
        return true;
    char *out = builder_scratch(builder, token->text.size);
    if (out != NULL)
        token->text = json_unescape(token->text, out);
    return out != NULL;
}

HOT_INLINE json_step begin_member(json_records *records, json_cursor *cursor, json_node *object)
{
    json_scalar key;
    const char *value = json_scan_key(records->scanner, cursor->at, &key);
    if (value == NULL)
        return STEP_FAULT;
    if (!decode(records->sink->builder, &key))
        return out_of_memory(records, cursor);
    uint32_t index = name_table_find(&records->member_names, (uintptr_t)object, key.text);
    cursor->at = value;
    cursor->node = index != NAME_NOT_FOUND ? records->members.items[index]
                                           : add_member(records, object, key.text);
    if (cursor->node == NULL)
        return out_of_memory(records, cursor);
    /* A struct that is reshaped loses its fields. */
    uint32_t epoch = records->sink->builder->shape_epoch;
    if (UNLIKELY(cursor->node->shape_epoch != epoch)) {
        cursor->node->field = find_field(records, object, key.text);
        cursor->node->shape_epoch = epoch;
    }
    return STEP_VALUE;
}

/* An unwanted column needs no effects. */
HOT_INLINE void note(json_records *records, effect_type type, const json_cursor *cursor)
{
    if (column_is_wanted(cursor->node->field))
        predictor_note(&records->gaps, type, cursor->node->field, cursor->at);
}

/* At the closing bracket of cursor->node. */
static json_step close_container(json_records *records, json_cursor *cursor)
{
    assert(json_closes(*cursor->at));
    if (*cursor->at == ']') {
        builder_close_list(records->sink->builder, cursor->node->field);
        note(records, EFFECT_CLOSE_LIST, cursor);
    } else if (cursor->node != &records->object) {
        builder_close_struct(records->sink->builder, cursor->node->field);
        note(records, EFFECT_CLOSE_STRUCT, cursor);
    }
    cursor->at++;
    return STEP_AFTER_VALUE;
}

/* Takes a value of any shape whole. The gaps around it stay unknown. */
static json_step put_source(json_records *records, json_cursor *cursor)
{
    const json_node *node = cursor->node;
    predictor_abandon_gap(&records->gaps);
    const char *end =
        json_skip_value(records->scanner, cursor->at, records->outer_depth + node->depth);
    if (end == NULL)
        return STEP_FAULT;
    if (*cursor->at == 'n')
        builder_put_null(records->sink->builder, node->field);
    else
        builder_put_text(records->sink->builder, node->field, text_between(cursor->at, end),
                         TEXT_SOURCE);
    cursor->at = end;
    return STEP_AFTER_VALUE;
}

static json_step open_object(json_records *records, json_cursor *cursor)
{
    if (cursor->node != &records->object) {
        if (!builder_open_struct(records->sink->builder, cursor->node->field))
            return put_source(records, cursor);
        note(records, EFFECT_OPEN_STRUCT, cursor);
    }
    cursor->at = json_skip_space(cursor->at + 1);
    return *cursor->at == '}' ? close_container(records, cursor)
                              : begin_member(records, cursor, cursor->node);
}

static json_step open_array(json_records *records, json_cursor *cursor)
{
    json_node *array = cursor->node;
    column *item = builder_open_list(records->sink->builder, array->field);
    if (item == NULL)
        return put_source(records, cursor);
    note(records, EFFECT_OPEN_LIST, cursor);
    if (array->item == NULL && (array->item = new_node(records, array, item, true)) == NULL)
        return out_of_memory(records, cursor);
    array->item->field = item;
    cursor->at = json_skip_space(cursor->at + 1);
    if (*cursor->at == ']')
        return close_container(records, cursor);
    cursor->node = array->item;
    return STEP_VALUE;
}

/* A record that `on_error` will skip must not first make or reshape columns. Predicted gaps do
 * neither, so a row is checked only when the general parser takes it up. */
HOT_INLINE bool may_reshape(json_records *records)
{
    const char *start = records->sink->row_start;
    if (LIKELY(!records->sink->forgives) || records->checked_row == start)
        return true;
    records->checked_row = start;
    return json_check_record(records, start);
}

HOT_INLINE bool is_inside_row(json_step step)
{
    return step == STEP_VALUE || step == STEP_AFTER_VALUE;
}

HOT_INLINE gap_state *state_after(json_records *records, json_node *node)
{
    if (UNLIKELY(node->setting != records->setting)) {
        json_state_key key = {node, records->setting};
        node->after = predictor_state(&records->gaps, (rowmill_text){(char *)&key, sizeof key});
        node->setting = records->setting;
    }
    return node->after;
}

HOT_INLINE json_step put_scalar(json_records *records, json_cursor *cursor)
{
    rowmill_builder *builder = records->sink->builder;
    column *field = cursor->node->field;
    json_scalar token;
    const char *end = json_scan_scalar(records->scanner, cursor->at, &token);
    if (end == NULL)
        return STEP_FAULT;
    gap_state *state = state_after(records, cursor->node);
    if (predictor_is_recording(&records->gaps))
        predictor_end_gap(&records->gaps, cursor->at, field, 0, state);
    if (token.text.data == NULL)
        builder_put_null(builder, field);
    else if (column_is_wanted(field) && !decode(builder, &token))
        return out_of_memory(records, cursor);
    else
        builder_put_text(builder, field, token.text, token.kind);
    cursor->at = end;
    if (state == NULL)
        return STEP_AFTER_VALUE;
    if (state->first.size == 0) {
        predictor_begin_gap(&records->gaps, state, end);
        return STEP_AFTER_VALUE;
    }
    predictor_check_shape(&records->gaps, builder);
    json_step step = KERNEL_PICK(json_follow_gaps, records->sink->kernel)(records, state, cursor);
    return is_inside_row(step) && !may_reshape(records) ? STEP_FAULT : step;
}

HOT_INLINE json_step take_value(json_records *records, json_cursor *cursor)
{
    const json_node *node = cursor->node;
    const char *at = cursor->at;
    if (UNLIKELY(node == &records->stray || column_wants_source(node->field)))
        return put_source(records, cursor);
    if (!json_opens(*at))
        return put_scalar(records, cursor);
    if (records->outer_depth + node->depth >= records->scanner->max_depth) {
        json_give_up(records->scanner, at, JSON_TOO_DEEP);
        return STEP_FAULT;
    }
    return *at == '{' ? open_object(records, cursor) : open_array(records, cursor);
}

HOT_INLINE json_step leave_value(json_records *records, json_cursor *cursor)
{
    json_node *node = cursor->node;
    if (node->parent == NULL) {
        predictor_note(&records->gaps, EFFECT_END_ROW, NULL, cursor->at);
        cursor->status = sink_end_row(records->sink, cursor->at);
        return cursor->status == ROWMILL_OK ? STEP_ROW_ENDED : STEP_FAILED;
    }
    cursor->at = json_skip_space(cursor->at);
    if (*cursor->at == ',') {
        cursor->at = json_skip_space(cursor->at + 1);
        return node->is_item ? STEP_VALUE : begin_member(records, cursor, node->parent);
    }
    char closer = node->is_item ? ']' : '}';
    if (*cursor->at != closer) {
        json_expect_separator(records->scanner, cursor->at, closer);
        return STEP_FAULT;
    }
    cursor->node = node->parent;
    return close_container(records, cursor);
}

json_step json_parse_rows(json_records *records, json_cursor *cursor)
{
    assert(records->sink->row_start != NULL);
    records->object.field = records->sink->builder->row;
    cursor->node = *cursor->at == '{' ? &records->object : &records->value;
    if (cursor->node == &records->value)
        records->value.field = find_field(records, &records->object, TEXT("value"));
    json_step step = STEP_VALUE;
    do {
        if (step == STEP_VALUE)
            step = take_value(records, cursor);
        if (step == STEP_AFTER_VALUE)
            step = leave_value(records, cursor);
    } while (is_inside_row(step));
    return step;
}
