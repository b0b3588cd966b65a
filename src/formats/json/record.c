/* The slow path is a loop over two steps rather than a recursive descent, because the fast path can
 * return at any depth, and even in a later row:
 *
 *     take_value    at a value: puts a scalar, or opens an object or array
 *     leave_value   after a value: reads a comma or a closing bracket, or ends the row
 *
 * After each scalar, put_scalar tries the fast path, which returns the step and node at which this
 * loop continues. */
#include "formats/json/record.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapter/skeleton.h"
#include "formats/json/fast_path_kernel.h"
#include "formats/json/lookahead.h"
#include "formats/json/put_value.h"

/* Members that the scan does not want still get nodes, so that their gaps can be predicted. These
 * limits bound the memory that they use. */
enum { MAX_MEMBERS_FOR_UNWANTED = 1 << 14, MAX_UNWANTED_KEY_SIZE = 256 };

void json_record_parser_free(json_record_parser *parser)
{
    predictor_free(&parser->predictor);
    name_table_free(&parser->member_names);
    free((void *)parser->members.items);
    arena_free(&parser->memory);
}

bool json_check_record(json_record_parser *parser, const char *start)
{
    json_scanner *scanner = parser->scanner;
    const char *at = json_skip_value(scanner, start, parser->outer_depth);
    if (at == NULL || parser->outer_depth > 0 || (json_opens(*start) && !parser->has_lines))
        return at != NULL;
    /* A line such as `404 not found` starts with a valid value but is not a record, so what follows
     * the value is checked too. */
    at += strspn(at, " \t");
    json_scalar token;
    return *at == '\n' || *at == '\r' || json_opens(*at) ||
           (at == scanner->end && scanner->ends_file) ||
           json_scan_scalar(scanner, at, &token) != NULL;
}

COLD static json_step out_of_memory(json_record_parser *parser, const json_cursor *cursor)
{
    json_fail(parser->scanner, cursor->at, JSON_OUT_OF_MEMORY);
    return STEP_FAULT;
}

static json_node *new_node(json_record_parser *parser, json_node *parent, column *field,
                           bool is_item)
{
    json_node *node = arena_allocate(&parser->memory, sizeof *node);
    if (node != NULL)
        *node = (json_node){parent, .field = field, .depth = parent->depth + 1, .is_item = is_item};
    return node;
}

static column *find_field(const json_record_parser *parser, const json_node *object,
                          rowmill_text name)
{
    return builder_find_field(parser->sink->builder, object->field,
                              &(field_key){name, ROLE_MEMBER, TEXT(""), TEXT("")});
}

/* Returns the member, or NULL if memory runs out. */
COLD static json_node *remember_member(json_record_parser *parser, json_node *object,
                                       rowmill_text name, column *field)
{
    json_node *member = new_node(parser, object, field, false);
    name = arena_copy(&parser->memory, name);
    if (member == NULL || name.data == NULL || !ARRAY_PUSH(&parser->members, member) ||
        !name_table_set(&parser->member_names, (uintptr_t)object, name,
                        (uint32_t)parser->members.count - 1))
        return NULL;
    if (field == NULL)
        member->pivoted_name = name;
    return member;
}

COLD static json_node *add_member(json_record_parser *parser, json_node *object, rowmill_text name)
{
    bool keeps_unwanted =
        parser->members.count < MAX_MEMBERS_FOR_UNWANTED && name.size <= MAX_UNWANTED_KEY_SIZE;
    column *field = find_field(parser, object, name);
    if (keeps_unwanted || column_is_wanted(field))
        return remember_member(parser, object, name, field);
    parser->untracked = (json_node){object, .field = field, .depth = object->depth + 1};
    return &parser->untracked;
}

/* The gap before a map's value holds its key, so it cannot be predicted. All values share one
 * node. */
static json_step begin_entry(json_record_parser *parser, json_cursor *cursor, json_node *map,
                             rowmill_text key)
{
    predictor_abandon_gap(&parser->predictor);
    column *value = builder_put_key(parser->sink->builder, map->field, key);
    if (map->entry == NULL && (map->entry = new_node(parser, map, value, false)) == NULL)
        return out_of_memory(parser, cursor);
    map->entry->field = value;
    cursor->node = map->entry;
    return STEP_VALUE;
}

HOT_INLINE bool is_pivoted(const json_record_parser *parser, rowmill_text name)
{
    return UNLIKELY(parser->shape->pivots.count > 0) &&
           json_find_pivot(parser->shape, name) != NULL;
}

/* Puts the value of cursor->node, which has no column of its own. */
static json_step put_pivoted(json_record_parser *parser, json_cursor *cursor)
{
    const json_node *node = cursor->node;
    if (json_skip_value(parser->scanner, cursor->at, parser->outer_depth + node->depth) == NULL)
        return STEP_FAULT;
    const json_putter putter = {parser->sink->builder, parser->scanner, parser->shape};
    cursor->at = json_put_member(&putter, node->parent->field, node->pivoted_name, cursor->at);
    return STEP_AFTER_VALUE;
}

/* Makes the node for the column at this position, from 0. */
COLD static json_node *add_cell(json_record_parser *parser, uint32_t position)
{
    char numbered[24];
    const json_names *names = &parser->shape->names;
    (void)snprintf(numbered, sizeof numbered, "column_%u", position + 1);
    const rowmill_text name = names->all.count > 0 ? names->all.items[position] : text_of(numbered);
    json_node *cell = new_node(parser, &parser->object, NULL, true);
    if (cell != NULL) {
        cell->cell_number = position + 1;
        if (names->all.count > 0 && is_pivoted(parser, name))
            cell->pivoted_name = name;
        else
            cell->field = find_field(parser, &parser->object, name);
    }
    return cell;
}

/* Moves the cursor's node from a row that is an array, or one of its cells, to the next cell. */
static json_step begin_cell(json_record_parser *parser, json_cursor *cursor)
{
    json_node *previous = cursor->node;
    const size_t names = parser->shape->names.all.count;
    if (names > 0 && previous->cell_number == names) {
        json_expect(parser->scanner, cursor->at, "no more values than there are names");
        return STEP_FAULT;
    }
    if (previous->next_cell == NULL &&
        (previous->next_cell = add_cell(parser, previous->cell_number)) == NULL)
        return out_of_memory(parser, cursor);
    cursor->node = previous->next_cell;
    return STEP_VALUE;
}

/* Reads a key of `object`, and moves the cursor to that member's value and node. */
HOT_INLINE json_step begin_member(json_record_parser *parser, json_cursor *cursor,
                                  json_node *object)
{
    json_scalar key;
    const char *value = json_scan_key(parser->scanner, cursor->at, &key);
    if (value == NULL)
        return STEP_FAULT;
    if (!json_decode_for_row(parser->sink->builder, &key))
        return out_of_memory(parser, cursor);
    cursor->at = value;
    if (is_pivoted(parser, key.text)) {
        uint32_t index = name_table_find(&parser->member_names, (uintptr_t)object, key.text);
        cursor->node = index != NAME_NOT_FOUND ? parser->members.items[index]
                                               : remember_member(parser, object, key.text, NULL);
        return cursor->node != NULL ? STEP_VALUE : out_of_memory(parser, cursor);
    }
    if (UNLIKELY(column_is_map(object->field)))
        return begin_entry(parser, cursor, object, key.text);
    uint32_t index = name_table_find(&parser->member_names, (uintptr_t)object, key.text);
    cursor->node = index != NAME_NOT_FOUND ? parser->members.items[index]
                                           : add_member(parser, object, key.text);
    if (cursor->node == NULL)
        return out_of_memory(parser, cursor);
    /* A struct column that changes its type loses its fields, so the cached field may be stale. */
    uint32_t epoch = parser->sink->builder->shape_epoch;
    if (UNLIKELY(cursor->node->shape_epoch != epoch)) {
        cursor->node->field = find_field(parser, object, key.text);
        cursor->node->shape_epoch = epoch;
    }
    return STEP_VALUE;
}

/* Adds an effect to the gap being recorded. An unwanted column needs none. */
HOT_INLINE void record_effect(json_record_parser *parser, effect_type type,
                              const json_cursor *cursor)
{
    if (column_is_wanted(cursor->node->field))
        predictor_record_effect(&parser->predictor, type, cursor->node->field, cursor->at);
}

/* Closes cursor->node. The cursor must be at its closing bracket. */
static json_step close_container(json_record_parser *parser, json_cursor *cursor)
{
    assert(json_closes(*cursor->at));
    if (*cursor->at == ']' && cursor->node != &parser->object) {
        builder_close_list(parser->sink->builder, cursor->node->field);
        record_effect(parser, EFFECT_CLOSE_LIST, cursor);
    } else if (cursor->node != &parser->object) {
        builder_close_struct(parser->sink->builder, cursor->node->field);
        record_effect(parser, EFFECT_CLOSE_STRUCT, cursor);
    }
    cursor->at++;
    return STEP_AFTER_VALUE;
}

/* Puts a whole value of any shape as its JSON text. The gap before it is not recorded. */
static json_step put_source(json_record_parser *parser, json_cursor *cursor)
{
    const json_node *node = cursor->node;
    predictor_abandon_gap(&parser->predictor);
    const char *end =
        json_skip_value(parser->scanner, cursor->at, parser->outer_depth + node->depth);
    if (end == NULL)
        return STEP_FAULT;
    if (*cursor->at == 'n')
        builder_put_null(parser->sink->builder, node->field);
    else
        builder_put_text(parser->sink->builder, node->field, text_between(cursor->at, end),
                         TEXT_SOURCE);
    cursor->at = end;
    return STEP_AFTER_VALUE;
}

/* Opens the list that the options ask for, in which the object at the cursor is the only item. */
COLD static json_step open_lone_item(json_record_parser *parser, json_cursor *cursor)
{
    json_node *list = cursor->node;
    column *item = builder_open_list(parser->sink->builder, list->field);
    if (item == NULL)
        return put_source(parser, cursor);
    record_effect(parser, EFFECT_OPEN_LIST, cursor);
    if (list->lone == NULL && (list->lone = new_node(parser, list, item, false)) == NULL)
        return out_of_memory(parser, cursor);
    list->lone->field = item;
    list->lone->depth = list->depth;
    cursor->node = list->lone;
    return STEP_VALUE;
}

static json_step close_lone_item(json_record_parser *parser, json_cursor *cursor)
{
    cursor->node = cursor->node->parent;
    builder_close_list(parser->sink->builder, cursor->node->field);
    record_effect(parser, EFFECT_CLOSE_LIST, cursor);
    return STEP_AFTER_VALUE;
}

/* Among related tables, an object that is keyed by ids is a map. Returns false if the chunk is too
 * short to tell. */
static bool look_for_ids(json_record_parser *parser, const json_cursor *cursor)
{
    json_lookahead ahead = {parser->scanner, cursor->at,
                            .limit = skeleton_record_limit(parser->sink)};
    if (json_make_map_if_keyed(&ahead, parser->sink->builder, cursor->node->field, cursor->at,
                               parser->outer_depth + cursor->node->depth))
        predictor_abandon_gap(&parser->predictor);
    return !ahead.is_undecided;
}

static json_step open_object(json_record_parser *parser, json_cursor *cursor)
{
    if (cursor->node != &parser->object) {
        if (UNLIKELY(column_is_asked_list(cursor->node->field)))
            return open_lone_item(parser, cursor);
        if (parser->has_tables && !look_for_ids(parser, cursor))
            return STEP_FAULT;
        if (!builder_open_struct(parser->sink->builder, cursor->node->field))
            return put_source(parser, cursor);
        record_effect(parser, EFFECT_OPEN_STRUCT, cursor);
    }
    cursor->at = json_skip_space(cursor->at + 1);
    return *cursor->at == '}' ? close_container(parser, cursor)
                              : begin_member(parser, cursor, cursor->node);
}

static json_step open_array(json_record_parser *parser, json_cursor *cursor)
{
    json_node *array = cursor->node;
    column *item = builder_open_list(parser->sink->builder, array->field);
    if (item == NULL)
        return put_source(parser, cursor);
    record_effect(parser, EFFECT_OPEN_LIST, cursor);
    if (array->item == NULL && (array->item = new_node(parser, array, item, true)) == NULL)
        return out_of_memory(parser, cursor);
    array->item->field = item;
    cursor->at = json_skip_space(cursor->at + 1);
    if (*cursor->at == ']')
        return close_container(parser, cursor);
    cursor->node = array->item;
    return STEP_VALUE;
}

/* A record that on_error will skip must not first add or widen columns, so it is validated
 * beforehand. Predicted gaps do neither, so this is needed only once the slow path takes over a
 * row. Returns false if the row is malformed. */
HOT_INLINE bool check_row_once(json_record_parser *parser)
{
    const char *start = parser->sink->row_start;
    if (LIKELY(!parser->sink->skips_bad_records) || parser->checked_row == start)
        return true;
    parser->checked_row = start;
    return json_check_record(parser, start);
}

HOT_INLINE bool is_inside_row(json_step step)
{
    return step == STEP_VALUE || step == STEP_AFTER_VALUE;
}

/* Returns the predictor's state after a value of `node`, or NULL if the predictor is full. */
HOT_INLINE gap_state *state_after(json_record_parser *parser, json_node *node)
{
    if (UNLIKELY(node->surroundings != parser->surroundings)) {
        json_state_key key = {node, parser->surroundings};
        node->after = predictor_state(&parser->predictor, (rowmill_text){(char *)&key, sizeof key});
        node->surroundings = parser->surroundings;
    }
    return node->after;
}

/* Follows the gap at the cursor on the fast path if any is known, and otherwise starts to record
 * it. `state` may be NULL. */
HOT_INLINE json_step follow_gap(json_record_parser *parser, json_cursor *cursor, gap_state *state)
{
    if (state == NULL)
        return STEP_AFTER_VALUE;
    if (state->first.size == 0) {
        predictor_begin_gap(&parser->predictor, state, cursor->at);
        return STEP_AFTER_VALUE;
    }
    predictor_check_shape(&parser->predictor, parser->sink->builder);
    json_step step = KERNEL_PICK(json_parse_fast_path, parser->sink->kernel)(parser, state, cursor);
    return is_inside_row(step) && !check_row_once(parser) ? STEP_FAULT : step;
}

/* Ends the gap being recorded with a return to the slow path, at the cursor's node. Returns the
 * state after that node. */
static gap_state *end_gap_here(json_record_parser *parser, const json_cursor *cursor,
                               json_gap_class gap_class)
{
    gap_state *state = state_after(parser, cursor->node);
    predictor_record_effect(&parser->predictor, EFFECT_OWN, NULL, cursor->at);
    predictor_end_gap(&parser->predictor, cursor->at, NULL, (uint8_t)gap_class, state);
    return state;
}

/* Puts a value that is raw or pivoted. Its inside cannot be predicted, but the gaps around it can.
 */
static json_step put_whole_value(json_record_parser *parser, json_cursor *cursor)
{
    /* For these nodes, it is the value's first byte that tells which node it belongs to. */
    const json_node *node = cursor->node;
    if (node->parent == NULL || node == node->parent->lone ||
        !(json_starts_scalar(*cursor->at) || json_opens(*cursor->at)))
        predictor_abandon_gap(&parser->predictor);
    gap_state *state = end_gap_here(parser, cursor, BEFORE_ANY_VALUE);
    json_step step = node->field != NULL ? put_source(parser, cursor) : put_pivoted(parser, cursor);
    return step == STEP_AFTER_VALUE ? follow_gap(parser, cursor, state) : step;
}

/* Puts a scalar, which ends the gap being recorded. */
HOT_INLINE json_step put_scalar(json_record_parser *parser, json_cursor *cursor)
{
    rowmill_builder *builder = parser->sink->builder;
    column *field = cursor->node->field;
    json_scalar token;
    const char *end = json_scan_row_scalar(parser->scanner, cursor->at, &token);
    if (end == NULL)
        return STEP_FAULT;
    gap_state *state = state_after(parser, cursor->node);
    if (predictor_is_recording(&parser->predictor))
        predictor_end_gap(&parser->predictor, cursor->at, field, 0, state);
    json_put_scalar(builder, field, &token);
    cursor->at = end;
    return follow_gap(parser, cursor, state);
}

HOT_INLINE json_step take_value(json_record_parser *parser, json_cursor *cursor)
{
    const json_node *node = cursor->node;
    const char *at = cursor->at;
    if (UNLIKELY(node == &parser->untracked))
        return put_source(parser, cursor);
    if (UNLIKELY(node->field == NULL || column_wants_source(node->field)))
        return put_whole_value(parser, cursor);
    if (!json_opens(*at))
        return put_scalar(parser, cursor);
    if (parser->outer_depth + node->depth >= parser->scanner->max_depth) {
        json_fail(parser->scanner, at, JSON_TOO_DEEP);
        return STEP_FAULT;
    }
    return *at == '{' ? open_object(parser, cursor) : open_array(parser, cursor);
}

HOT_INLINE json_step leave_value(json_record_parser *parser, json_cursor *cursor)
{
    json_node *node = cursor->node;
    if (node->parent == NULL) {
        if (parser->gaps_span_rows)
            predictor_record_effect(&parser->predictor, EFFECT_END_ROW, NULL, cursor->at);
        else if (predictor_is_recording(&parser->predictor) && node == &parser->object)
            end_gap_here(parser, cursor, AFTER_ROW);
        cursor->status = sink_end_row(parser->sink, cursor->at);
        return cursor->status == ROWMILL_OK ? STEP_ROW_ENDED : STEP_FAILED;
    }
    if (UNLIKELY(node == node->parent->lone))
        return close_lone_item(parser, cursor);
    cursor->at = json_skip_space(cursor->at);
    if (*cursor->at == ',') {
        cursor->at = json_skip_space(cursor->at + 1);
        if (!node->is_item)
            return begin_member(parser, cursor, node->parent);
        return node->cell_number > 0 ? begin_cell(parser, cursor) : STEP_VALUE;
    }
    char closer = node->is_item ? ']' : '}';
    if (*cursor->at != closer) {
        json_expect_separator(parser->scanner, cursor->at, closer);
        return STEP_FAULT;
    }
    cursor->node = node->parent;
    return close_container(parser, cursor);
}

/* Each column that takes records has a root node of its own. Returns NULL if memory runs out. */
static json_node *find_record_node(json_record_parser *parser)
{
    uint64_t scope = (uintptr_t)parser->record;
    uint32_t index = name_table_find(&parser->member_names, scope, TEXT(""));
    if (index != NAME_NOT_FOUND)
        return parser->members.items[index];
    json_node *node = arena_allocate(&parser->memory, sizeof *node);
    if (node == NULL || !ARRAY_PUSH(&parser->members, node) ||
        !name_table_set(&parser->member_names, scope, TEXT(""),
                        (uint32_t)parser->members.count - 1))
        return NULL;
    *node = (json_node){.field = parser->record};
    return node;
}

static json_step open_cells(json_record_parser *parser, json_cursor *cursor)
{
    cursor->node = &parser->object;
    if (*cursor->at != '[') {
        json_expect(parser->scanner, cursor->at, "an array of the row's values");
        return STEP_FAULT;
    }
    cursor->at = json_first_inside(cursor->at);
    return *cursor->at == ']' ? close_container(parser, cursor) : begin_cell(parser, cursor);
}

HOT_INLINE json_step open_row(json_record_parser *parser, json_cursor *cursor)
{
    parser->object.field = parser->sink->builder->row;
    if (UNLIKELY(parser->shape->orient == ORIENT_VALUES))
        return open_cells(parser, cursor);
    cursor->node = *cursor->at == '{' ? &parser->object : &parser->value;
    if (parser->record != NULL && (cursor->node = find_record_node(parser)) == NULL)
        return out_of_memory(parser, cursor);
    if (cursor->node == &parser->value)
        parser->value.field = find_field(parser, &parser->object, TEXT("value"));
    if (parser->gaps_span_rows || cursor->node != &parser->object)
        return STEP_VALUE;
    cursor->node = &parser->opening;
    json_step step = follow_gap(parser, cursor, state_after(parser, cursor->node));
    if (step != STEP_AFTER_VALUE || cursor->node != &parser->opening)
        return step;
    cursor->node = &parser->object;
    return STEP_VALUE;
}

json_step json_parse_rows(json_record_parser *parser, json_cursor *cursor)
{
    assert(parser->sink->row_start != NULL);
    json_step step = open_row(parser, cursor);
    while (is_inside_row(step)) {
        if (step == STEP_VALUE)
            step = take_value(parser, cursor);
        if (step == STEP_AFTER_VALUE)
            step = leave_value(parser, cursor);
    }
    return step;
}
