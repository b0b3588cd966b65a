#include "formats/json/whole_table.h"

#include <stdio.h>
#include <stdlib.h>

static ROWMILL_PRINTF(3, 4) void refuse(json_table *table, const char *at, const char *pattern, ...)
{
    if (table->fault != NULL)
        return;
    table->fault = at;
    va_list arguments;
    va_start(arguments, pattern);
    (void)vsnprintf(table->problem, sizeof table->problem, pattern, arguments);
    va_end(arguments);
}

/* Returns the value of the item or member at `at`. */
static const char *value_of_entry(json_scanner *scanner, const char *at, bool is_member)
{
    json_scalar key;
    at = is_member ? json_scan_key(scanner, at, &key) : at;
    assert(at != NULL);
    return at;
}

static const char *next_entry(json_scanner *scanner, const char *at, bool is_member)
{
    return json_next_inside(json_skip_valid(scanner, value_of_entry(scanner, at, is_member)));
}

static size_t count_entries(json_scanner *scanner, const char *container)
{
    size_t count = 0;
    for (const char *at = json_first_inside(container); !json_closes(*at); count++)
        at = next_entry(scanner, at, *container == '{');
    return count;
}

/* Whether the label at `at` is this number, perhaps in quotes. */
static bool is_position(const char *at, size_t position)
{
    char digits[24];
    const size_t size = (size_t)snprintf(digits, sizeof digits, "%zu", position);
    const bool is_quoted = *at == '"';
    at += is_quoted;
    return strncmp(at, digits, size) == 0 &&
           (is_quoted ? at[size] == '"' : json_ends_word(at[size]));
}

static bool only_numbers_rows(json_scanner *scanner, const char *labels)
{
    size_t position = 0;
    for (const char *at = json_first_inside(labels); !json_closes(*at); position++) {
        if (!is_position(at, position))
            return false;
        at = next_entry(scanner, at, *labels == '{');
    }
    return true;
}

/* Lists the members of the object as columns. A repeated key gets a number, so no array is lost. */
static bool list_members(json_table *table, json_scanner *scanner, const char *at)
{
    byte_buffer scratch = {0};
    bool ok = true;
    for (at = json_first_inside(at); ok && *at != '}';
         at = json_next_inside(json_skip_valid(scanner, at))) {
        json_scalar key;
        rowmill_text name;
        at = json_scan_key(scanner, at, &key);
        assert(at != NULL);
        ok = json_decode(&key, &scratch, &name) && json_names_add(&table->names, name) &&
             ARRAY_PUSH(
                 &table->columns,
                 (table_column){table->names.all.items[table->names.all.count - 1], at, false});
    }
    buffer_free(&scratch);
    return ok;
}

static void check_same_keys(json_table *table, json_scanner *scanner, const table_column *first,
                            const table_column *other)
{
    const char *at = json_first_inside(other->at);
    for (const char *model = json_first_inside(first->at); *model != '}' && *at != '}';) {
        if (!text_equals(text_between(model, json_skip_valid(scanner, model)),
                         text_between(at, json_skip_valid(scanner, at))))
            refuse(table, at,
                   "the columns \"%.*s\" and \"%.*s\" do not have the same keys in the same order "
                   "(if they are rows, pass rows=\"/*\" in place of orient)",
                   TEXT_ARGS(first->name), TEXT_ARGS(other->name));
        model = next_entry(scanner, model, true);
        at = next_entry(scanner, at, true);
    }
}

static void open_columns(json_table *table, json_scanner *scanner, const char *object)
{
    table->is_keyed = true;
    for (size_t i = 0; i < table->columns.count; i++)
        table->is_keyed &= *table->columns.items[i].at == '{';
    const table_column *first = NULL;
    for (size_t i = 0; i < table->columns.count; i++) {
        table_column *listed = &table->columns.items[i];
        listed->is_constant = !table->is_keyed && *listed->at != '[';
        if (listed->is_constant)
            continue;
        const size_t count = count_entries(scanner, listed->at);
        if (first == NULL) {
            first = listed;
            table->row_count = count;
        } else if (count != table->row_count) {
            refuse(table, listed->at, "the column \"%.*s\" has %zu values, but \"%.*s\" has %zu",
                   TEXT_ARGS(listed->name), count, TEXT_ARGS(first->name), table->row_count);
        } else if (table->is_keyed) {
            check_same_keys(table, scanner, first, listed);
        }
    }
    if (first == NULL && table->columns.count > 0)
        refuse(table, object,
               "this object has no arrays to be its columns (name the one that has in rows)");
    if (first != NULL && table->is_keyed && !only_numbers_rows(scanner, first->at))
        table->index = json_first_inside(first->at);
    for (size_t i = 0; i < table->columns.count; i++)
        if (!table->columns.items[i].is_constant)
            table->columns.items[i].at = json_first_inside(table->columns.items[i].at);
}

/* Returns the array that is the object's member of this name, or NULL. */
static const char *find_part(json_table *table, const char *name)
{
    const char *found = NULL;
    for (size_t i = 0; i < table->columns.count; i++) {
        const table_column *member = &table->columns.items[i];
        if (!text_equals(member->name, text_of(name)))
            continue;
        if (found != NULL || *member->at != '[')
            refuse(table, member->at, "a split table has one \"%s\", which is an array", name);
        found = member->at;
    }
    return found;
}

static bool open_split(json_table *table, json_scanner *scanner, const char *object)
{
    const char *names = find_part(table, "columns");
    const char *index = find_part(table, "index");
    const char *data = find_part(table, "data");
    if (names == NULL || data == NULL)
        refuse(table, object, "a split table has \"columns\" and \"data\", but this has no \"%s\"",
               names == NULL ? "columns" : "data");
    if (names == NULL || data == NULL || table->fault != NULL)
        return true;
    table->columns.count = table->names.all.count = 0;
    const size_t width = count_entries(scanner, names);
    table->data = json_first_inside(data);
    for (const char *at = table->data; *at != ']'; at = next_entry(scanner, at, false)) {
        table->row_count++;
        if (*at != '[' || count_entries(scanner, at) > width)
            refuse(table, at, "expected an array of at most %zu values, one for each column",
                   width);
    }
    if (index != NULL && count_entries(scanner, index) != table->row_count)
        refuse(table, index, "\"index\" has %zu labels, but \"data\" has %zu rows",
               count_entries(scanner, index), table->row_count);
    if (index != NULL && !only_numbers_rows(scanner, index))
        table->index = json_first_inside(index);
    return json_names_add_items(&table->names, scanner, names);
}

bool json_table_open(json_table *table, json_scanner *scanner, json_orient orient, const char *at)
{
    if (*at != '{') {
        refuse(table, at, "expected an object that holds a table, because orient is \"%s\"",
               orient == ORIENT_SPLIT ? "split" : "columns");
        return true;
    }
    if (!list_members(table, scanner, at))
        return false;
    if (orient == ORIENT_COLUMNS)
        open_columns(table, scanner, at);
    else if (!open_split(table, scanner, at))
        return false;
    /* The name of the labels comes last, so that it is the one to give way. */
    return json_names_add(&table->names, TEXT("index")) && json_names_make_distinct(&table->names);
}

const char *json_table_position(const json_table *table)
{
    if (table->data != NULL)
        return table->data;
    const table_column *first = table->columns.items;
    while (first->is_constant)
        first++;
    return first->at;
}

static void put_label(json_table *table, const json_putter *putter)
{
    rowmill_builder *builder = putter->builder;
    const rowmill_text name = table->names.all.items[table->names.all.count - 1];
    column *field = builder_find_field(builder, builder->row,
                                       &(field_key){name, ROLE_MEMBER, TEXT(""), TEXT("")});
    json_scalar key;
    if (!table->is_keyed) {
        json_put_value(putter, field, table->index);
    } else if (json_scan_key(putter->scanner, table->index, &key) != NULL) {
        /* A key is a string even if the label is a number. */
        key.kind = TEXT_PLAIN;
        json_put_scalar(builder, field, &key);
    }
    table->index = next_entry(putter->scanner, table->index, table->is_keyed);
}

const char *json_table_put_row(json_table *table, const json_putter *putter)
{
    column *row = putter->builder->row;
    const rowmill_text *name = table->names.all.items;
    if (table->index != NULL)
        put_label(table, putter);
    if (table->data != NULL) {
        const char *at = json_first_inside(table->data);
        while (*at != ']')
            at = json_next_inside(json_put_member(putter, row, *name++, at));
        table->data = json_next_inside(at + 1);
        return at + 1;
    }
    const char *first_end = NULL;
    for (size_t i = 0; i < table->columns.count; i++) {
        table_column *listed = &table->columns.items[i];
        const char *end = json_put_member(
            putter, row, name[i], value_of_entry(putter->scanner, listed->at, table->is_keyed));
        if (!listed->is_constant) {
            listed->at = json_next_inside(end);
            first_end = first_end != NULL ? first_end : end;
        }
    }
    return first_end;
}

void json_table_free(json_table *table)
{
    free(table->columns.items);
    json_names_free(&table->names);
}

/* Whether the labels at `at` are 0, 1, 2 and so on, as far as the bytes go. */
static bool starts_with_positions(json_scanner *scanner, const char *at)
{
    at = json_first_inside(at);
    for (size_t position = 0; *at != ']'; position++) {
        const char *end = json_skip_value(scanner, at, 2);
        if (end == NULL)
            return scanner->fault.kind == JSON_INCOMPLETE;
        if (!is_position(at, position))
            return false;
        at = json_next_inside(end);
    }
    return true;
}

const char *json_find_streamed_names(json_scanner *scanner, const char *head, bool *has_index)
{
    const char *names = NULL;
    const char *at = json_skip_space(head);
    if (*at != '{')
        return NULL;
    json_scalar key;
    for (at = json_first_inside(at); (at = json_scan_key(scanner, at, &key)) != NULL;) {
        const char *value = at;
        if (text_equals(key.text, TEXT("index"))) {
            *has_index = true;
            if (*value != '[' || !starts_with_positions(scanner, value))
                return NULL;
        }
        if ((at = json_skip_value(scanner, value, 1)) == NULL)
            break;
        if (*value == '[' && text_equals(key.text, TEXT("columns")))
            names = value;
        at = json_next_inside(at);
    }
    return scanner->fault.kind == JSON_INCOMPLETE ? names : NULL;
}
