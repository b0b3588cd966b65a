#include "adapter/context_paths.h"

#include <stdlib.h>

#include "base/error.h"

/* Removes "/@name" from the end of an XML path, and returns the name, or text with NULL data. */
static rowmill_text split_attribute(rowmill_text *path)
{
    for (size_t at = path->size; at-- > 0 && strchr("/]", path->data[at]) == NULL;) {
        if (path->data[at] == '@' && at + 1 < path->size &&
            (at == 0 || path->data[at - 1] == '/')) {
            const rowmill_text name = {path->data + at + 1, path->size - at - 1};
            path->size = at > 0 ? at - 1 : 0;
            return name;
        }
    }
    return (rowmill_text){0};
}

static rowmill_status compile_column(column_definition *definition, rowmill_text source,
                                     tree_kind kind, rowmill_error *error)
{
    rowmill_text path = text_trim(source);
    const bool is_absolute = text_starts_with(path, TEXT("/"));
    for (; text_starts_with(path, TEXT("../")); definition->steps_up++)
        path = (rowmill_text){path.data + 3, path.size - 3};
    if (kind == TREE_XML)
        definition->attribute = split_attribute(&path);
    const bool is_on_ancestor = path.size == 0 && definition->attribute.data != NULL;
    if (is_absolute || definition->steps_up > 0) {
        const rowmill_status status = row_path_compile("context", is_on_ancestor ? TEXT("*") : path,
                                                       kind, &definition->elements, error);
        if (status != ROWMILL_OK)
            return status;
        const size_t length = row_path_length(definition->elements);
        definition->steps_down = is_on_ancestor ? 0 : (uint32_t)length;
        const rowmill_text last = row_path_last_name(definition->elements);
        if (definition->attribute.data == NULL)
            definition->implies = text_equals(last, TEXT("_tag"))     ? IMPLIES_TAG
                                  : text_equals(last, TEXT("_index")) ? IMPLIES_INDEX
                                                                      : IMPLIES_NOTHING;
        if (length > 0 && row_path_floats(definition->elements) != is_absolute)
            return ROWMILL_OK;
    }
    return rowmill_error_set(
        error, ROWMILL_PLAN_ERROR,
        "context: \"%.*s\" must be one path that starts with \"../\" or \"/\", "
        "such as \"../name\" or \"/report/day\"",
        TEXT_ARGS(source));
}

static rowmill_status add_column(context_paths *paths, const char *name, const char *path,
                                 rowmill_error *error)
{
    if (name == NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "context: \"%s\" needs the name of its column", path);
    const column_definition definition = {.name = arena_copy(&paths->memory, text_of(name))};
    const rowmill_text source = arena_copy(&paths->memory, text_of(path));
    if (definition.name.data == NULL || source.data == NULL ||
        !ARRAY_PUSH(&paths->columns, definition))
        return error_out_of_memory(error);
    column_definition *added = &paths->columns.items[paths->columns.count - 1];
    const rowmill_status status = compile_column(added, source, paths->kind, error);
    paths->needs_index |= added->implies == IMPLIES_INDEX;
    return status;
}

rowmill_status context_paths_compile(const rowmill_opening *opening, tree_kind kind,
                                     context_paths **paths, rowmill_error *error)
{
    const char *name, *path;
    *paths = NULL;
    for (size_t i = 0; rowmill_options_get_at(opening->options, "context", i, &name, &path); i++) {
        if (i == 0 && (*paths = calloc(1, sizeof **paths)) == NULL)
            return error_out_of_memory(error);
        (*paths)->kind = kind;
        const rowmill_status status = add_column(*paths, name, path, error);
        if (status != ROWMILL_OK) {
            context_paths_free(*paths);
            *paths = NULL;
            return status;
        }
    }
    return ROWMILL_OK;
}

void context_paths_free(context_paths *paths)
{
    if (paths == NULL)
        return;
    for (size_t i = 0; i < paths->columns.count; i++)
        row_path_free(paths->columns.items[i].elements);
    free(paths->columns.items);
    arena_free(&paths->memory);
    free(paths);
}
