/* The functions recurse only into columns that store something, so the limit on the depth of
 * columns bounds the stack. */
#include "formats/json/put_value.h"

static column *find_field(rowmill_builder *builder, column *parent, field_key key)
{
    if (column_is_map(parent))
        return builder_put_key(builder, parent, key.name);
    return builder_find_field(builder, parent, &key);
}

static column *find_member(rowmill_builder *builder, column *parent, rowmill_text name)
{
    return find_field(builder, parent, (field_key){name, ROLE_MEMBER, TEXT(""), TEXT("")});
}

/* Reads a key, and returns the start of its value. */
static const char *take_key(const json_putter *putter, const char *at, rowmill_text *name)
{
    json_scalar key;
    at = json_scan_key(putter->scanner, at, &key);
    assert(at != NULL);
    json_decode_for_row(putter->builder, &key);
    *name = key.text;
    return at;
}

static const char *put_source(const json_putter *putter, column *field, const char *start,
                              const char *end)
{
    if (*start == 'n')
        builder_put_null(putter->builder, field);
    else
        builder_put_text(putter->builder, field, text_between(start, end), TEXT_SOURCE);
    return end;
}

/* Fills and closes the open struct, with all members but the one whose value is at `omitted`. */
static const char *put_members(const json_putter *putter, column *field, const char *at,
                               const char *omitted)
{
    for (at = json_first_inside(at); *at != '}'; at = json_next_inside(at)) {
        rowmill_text name;
        at = take_key(putter, at, &name);
        at = at == omitted ? json_skip_valid(putter->scanner, at)
                           : json_put_member(putter, field, name, at);
    }
    builder_close_struct(putter->builder, field);
    return at + 1;
}

static const char *put_items(const json_putter *putter, column *item, const char *at)
{
    for (at = json_first_inside(at); *at != ']'; at = json_next_inside(at))
        at = json_put_value(putter, item, at);
    return at + 1;
}

const char *json_put_value(const json_putter *putter, column *field, const char *at)
{
    rowmill_builder *builder = putter->builder;
    column *item;
    if (!column_is_wanted(field))
        return json_skip_valid(putter->scanner, at);
    if (column_wants_source(field))
        return put_source(putter, field, at, json_skip_valid(putter->scanner, at));
    if (!json_opens(*at)) {
        json_scalar token;
        at = json_scan_row_scalar(putter->scanner, at, &token);
        assert(at != NULL);
        json_put_scalar(builder, field, &token);
        return at;
    }
    const bool is_struct = *at == '{' && !column_is_asked_list(field);
    if (is_struct && builder_open_struct(builder, field))
        return put_members(putter, field, at, NULL);
    if (is_struct || (item = builder_open_list(builder, field)) == NULL)
        return put_source(putter, field, at, json_skip_valid(putter->scanner, at));
    at = *at == '[' ? put_items(putter, item, at) : json_put_value(putter, item, at);
    builder_close_list(builder, field);
    return at;
}

/* Pivoting. An item is read twice, because its name may come after its value. */

typedef struct {
    rowmill_text name; /* It is empty if the item has none, and is then not pivoted. */
    const char *key;   /* These two are the starts of the members' values, or NULL. */
    const char *value;
    const char *end;
    bool has_other_members;
} pivoted_item;

static pivoted_item find_parts(const json_putter *putter, const json_pivot *pivot, const char *at)
{
    if (*at != '{')
        return (pivoted_item){.end = json_skip_valid(putter->scanner, at)};
    pivoted_item item = {0};
    for (at = json_first_inside(at); *at != '}';
         at = json_next_inside(json_skip_valid(putter->scanner, at))) {
        rowmill_text name;
        at = take_key(putter, at, &name);
        if (item.key == NULL && text_equals(name, pivot->key))
            item.key = at;
        else if (item.value == NULL && text_equals(name, pivot->value))
            item.value = at;
        else
            item.has_other_members = true;
    }
    item.end = at + 1;
    json_scalar token;
    if (item.key != NULL && !json_opens(*item.key) &&
        json_scan_row_scalar(putter->scanner, item.key, &token) != NULL && !token.has_half_pair &&
        json_decode_for_row(putter->builder, &token))
        item.name = token.text;
    return item;
}

/* A field that is declared as a list collects the values of all items with its name. If a value has
 * more levels of arrays than the list's items have, it is its own items that are collected. */
static bool collects_items(const column *field, const char *value)
{
    const column *item = column_follow_alias(field);
    if (!column_is_wanted(field) || !item->parent->repeats ||
        (item->parent->declared == NULL && item->parent->model == NULL))
        return false;
    for (; *value == '[' && item->form == FORM_LIST && !item->is_map; item = item->members.items[0])
        value = json_first_inside(value);
    return *value == '[';
}

static void put_pivoted(const json_putter *putter, column *parent, const json_pivot *pivot,
                        const char *at, const pivoted_item *item)
{
    rowmill_builder *builder = putter->builder;
    column *field = find_field(builder, parent,
                               (field_key){item->name, ROLE_MEMBER, PIVOT_SPACE, pivot->member});
    column_note_pivot(builder, field, pivot->member);
    if (item->has_other_members) {
        if (!column_wants_source(field) && builder_open_struct(builder, field))
            put_members(putter, field, at, item->key);
        else
            put_source(putter, field, at, item->end);
    } else if (item->value == NULL) {
        builder_put_null(builder, field);
    } else if (collects_items(field, item->value)) {
        builder_put_no_item(builder, field);
        put_items(putter, field, item->value);
    } else {
        json_put_value(putter, field, item->value);
    }
}

/* Puts the items that have no name into the list that the array would be without `pivot`. */
static void put_unnamed(const json_putter *putter, column *field, const json_pivot *pivot,
                        const char *array)
{
    column *items = column_wants_source(field) ? NULL : builder_open_list(putter->builder, field);
    if (items == NULL) {
        put_source(putter, field, array, json_skip_valid(putter->scanner, array));
        return;
    }
    for (const char *at = json_first_inside(array); *at != ']';) {
        const pivoted_item item = find_parts(putter, pivot, at);
        if (item.name.size == 0)
            json_put_value(putter, items, at);
        at = json_next_inside(item.end);
    }
    builder_close_list(putter->builder, field);
}

static const char *put_pivoted_array(const json_putter *putter, column *parent,
                                     const json_pivot *pivot, const char *array)
{
    bool has_unnamed = false;
    const char *at = json_first_inside(array);
    while (*at != ']') {
        const pivoted_item item = find_parts(putter, pivot, at);
        has_unnamed |= item.name.size == 0;
        if (item.name.size > 0)
            put_pivoted(putter, parent, pivot, at, &item);
        at = json_next_inside(item.end);
    }
    if (has_unnamed)
        put_unnamed(putter, find_member(putter->builder, parent, pivot->member), pivot, array);
    return at + 1;
}

const char *json_put_member(const json_putter *putter, column *parent, rowmill_text name,
                            const char *at)
{
    const json_pivot *pivot = json_find_pivot(putter->shape, name);
    if (pivot == NULL)
        return json_put_value(putter, find_member(putter->builder, parent, name), at);
    if (*at == 'n' || (parent != putter->builder->row && !column_is_wanted(parent)))
        return json_skip_valid(putter->scanner, at);
    if (*at == '[')
        return put_pivoted_array(putter, parent, pivot, at);
    /* JSON that was converted from XML has an object in place of an array of one. */
    const pivoted_item item = find_parts(putter, pivot, at);
    if (item.name.size == 0)
        return json_put_value(putter, find_member(putter->builder, parent, name), at);
    put_pivoted(putter, parent, pivot, at, &item);
    return item.end;
}
