#include "formats/json/shape.h"

#include <stdlib.h>

#include "base/distinct_names.h"
#include "base/error.h"

bool json_names_add(json_names *names, rowmill_text name)
{
    name = arena_copy(&names->memory, name);
    return name.data != NULL && ARRAY_PUSH(&names->all, name);
}

bool json_names_add_items(json_names *names, json_scanner *scanner, const char *at)
{
    byte_buffer scratch = {0};
    bool ok = true;
    for (at = json_first_inside(at); ok && *at != ']';) {
        const char *end = json_skip_valid(scanner, at);
        rowmill_text name = *at == 'n' ? TEXT("") : text_between(at, end);
        json_scalar token;
        if (*at == '"' && json_scan_scalar(scanner, at, &token) != NULL)
            ok = json_decode(&token, &scratch, &name);
        ok = ok && json_names_add(names, name);
        at = json_next_inside(end);
    }
    buffer_free(&scratch);
    return ok;
}

bool json_names_make_distinct(json_names *names)
{
    return names_make_distinct(names->all.items, names->all.count, &names->memory);
}

void json_names_free(json_names *names)
{
    free(names->all.items);
    arena_free(&names->memory);
    *names = (json_names){0};
}

static rowmill_status read_pivots(const rowmill_options *options, json_shape *shape,
                                  rowmill_error *error)
{
    const char *name;
    const char *parts;
    for (size_t i = 0; rowmill_options_get_at(options, "pivot", i, &name, &parts); i++) {
        const char *comma = strchr(parts, ',');
        if (name == NULL || comma == NULL || comma == parts || comma[1] == '\0')
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "pivot: \"%s\" must be the members that hold an item's name "
                                     "and its value, as in headers=name,value",
                                     parts);
        const json_pivot pivot = {arena_copy(&shape->memory, text_of(name)),
                                  arena_copy(&shape->memory, text_trim(text_between(parts, comma))),
                                  arena_copy(&shape->memory, text_trim(text_of(comma + 1)))};
        if (pivot.member.data == NULL || pivot.key.data == NULL || pivot.value.data == NULL ||
            !ARRAY_PUSH(&shape->pivots, pivot))
            return error_out_of_memory(error);
    }
    return ROWMILL_OK;
}

static rowmill_status read_orient(const rowmill_options *options, json_shape *shape,
                                  rowmill_error *error)
{
    static const char *const NAMES[] = {"records", "values", "columns", "split"};
    const char *orient = rowmill_options_get(options, "orient");
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        shape->orient = (json_orient)i;
        if (orient == NULL || strcmp(orient, NAMES[i]) == 0)
            return ROWMILL_OK;
    }
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "orient: it is records, values, columns or split, not \"%.200s\" (for "
                             "an object of rows, pass rows=\"/*\")",
                             orient);
}

static rowmill_status read_names(const rowmill_options *options, json_shape *shape,
                                 rowmill_error *error)
{
    const char *name;
    for (size_t i = 0; rowmill_options_get_at(options, "names", i, NULL, &name); i++)
        if (!json_names_add(&shape->names, text_of(name)))
            return error_out_of_memory(error);
    rowmill_status status =
        rowmill_options_get_bool(options, "has_header", &shape->has_header, error);
    if (status != ROWMILL_OK)
        return status;
    if (shape->orient != ORIENT_VALUES && (shape->has_header || shape->names.all.count > 0))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "in JSON, %s is for rows that are arrays (pass orient=\"values\")",
                                 shape->has_header ? "has_header" : "names");
    return json_names_make_distinct(&shape->names) ? ROWMILL_OK : error_out_of_memory(error);
}

rowmill_status json_shape_read(const rowmill_options *options, json_shape *shape,
                               rowmill_error *error)
{
    rowmill_status status = read_pivots(options, shape, error);
    if (status != ROWMILL_OK)
        return status;
    status = read_orient(options, shape, error);
    return status == ROWMILL_OK ? read_names(options, shape, error) : status;
}

void json_shape_free(json_shape *shape)
{
    free(shape->pivots.items);
    json_names_free(&shape->names);
    arena_free(&shape->memory);
}

const json_pivot *json_find_pivot(const json_shape *shape, rowmill_text name)
{
    for (size_t i = 0; i < shape->pivots.count; i++)
        if (text_equals(shape->pivots.items[i].member, name))
            return &shape->pivots.items[i];
    return NULL;
}
