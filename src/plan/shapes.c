#include "plan/shapes.h"

#include <stdlib.h>

#include "base/error.h"
#include "plan/options.h"
#include "plan/table_names.h"

#define TEXT_SUFFIX TEXT("._text")

/* Reading the options. */

static rowmill_status parse_named(const char *name, const char *text, arena *memory,
                                  declared_type *type, rowmill_error *error)
{
    rowmill_status status = declared_parse(text_of(text), memory, type, error);
    if (status == ROWMILL_PLAN_ERROR)
        error_name_column(error, text_of(name));
    if (status != ROWMILL_OK)
        return status;
    type->name = arena_copy(memory, text_of(name));
    return type->name.data != NULL ? ROWMILL_OK : error_out_of_memory(error);
}

static int compare_patterns(const void *first, const void *second)
{
    const type_pattern *a = first;
    const type_pattern *b = second;
    if (a->type.name.size != b->type.name.size)
        return a->type.name.size > b->type.name.size ? -1 : 1;
    return strcmp(a->type.name.data, b->type.name.data);
}

/* A plain name is here too if its type is open, because a bare plan has no other rule for it. */
static rowmill_status read_patterns(const rowmill_options *options, arena *memory,
                                    plan_shapes *shapes, rowmill_error *error)
{
    const char *root_table = rowmill_options_get(options, ROOT_TABLE_OPTION);
    const char *name;
    const char *text;
    for (size_t i = 0; rowmill_options_get_at(options, "types", i, &name, &text); i++) {
        if (name == NULL)
            continue;
        type_pattern entry = {0};
        rowmill_status status = parse_named(name, text, memory, &entry.type, error);
        if (status != ROWMILL_OK)
            return status;
        entry.pattern = entry.type.name;
        if (!name_is_pattern(entry.pattern) && !declared_is_open(&entry.type))
            continue;
        if (!ARRAY_PUSH(&shapes->patterns, entry))
            return error_out_of_memory(error);
        if (root_table == NULL)
            continue;
        entry.pattern = table_name_as_path(name[0] == '*' ? "" : "*.", entry.pattern,
                                           text_of(root_table), memory);
        if (entry.pattern.data == NULL || !ARRAY_PUSH(&shapes->patterns, entry))
            return error_out_of_memory(error);
    }
    if (shapes->patterns.count > 0)
        qsort(shapes->patterns.items, shapes->patterns.count, sizeof(type_pattern),
              compare_patterns);
    return ROWMILL_OK;
}

static bool add_list(plan_shapes *shapes, rowmill_text entry, arena *memory)
{
    return entry.data != NULL && ARRAY_PUSH(&shapes->list_entries, entry) &&
           patterns_add_list(&shapes->list_patterns, entry, (rowmill_text){NULL, 0}, memory);
}

static rowmill_status read_lists(const rowmill_options *options, arena *memory, plan_shapes *shapes,
                                 rowmill_error *error)
{
    const char *root_table = rowmill_options_get(options, ROOT_TABLE_OPTION);
    shapes->wraps_rows = root_table != NULL && root_table[0] == '\0';
    const char *text;
    for (size_t i = 0; rowmill_options_get_at(options, "lists", i, NULL, &text); i++)
        if (!add_list(shapes, arena_copy(memory, text_of(text)), memory) ||
            (root_table != NULL &&
             !add_list(shapes, table_name_as_path("", text_of(text), text_of(root_table), memory),
                       memory)))
            return error_out_of_memory(error);
    return ROWMILL_OK;
}

static bool index_start(plan_shapes *shapes, const declared_type *type)
{
    const declared_type *owner = declared_item(type);
    bool ok = declared_index_members(&shapes->start_members, owner);
    for (size_t i = 0; ok && i < owner->member_count; i++)
        ok = index_start(shapes, &owner->members[i]);
    return ok;
}

static bool index_prefixes(plan_shapes *shapes, rowmill_text name)
{
    for (size_t size = 1; size < name.size; size++)
        if (name.data[size] == '.' &&
            !name_table_set(&shapes->start_prefixes, 0, (rowmill_text){name.data, size}, 0))
            return false;
    return true;
}

static rowmill_status read_start(const rowmill_options *options, arena *memory, plan_shapes *shapes,
                                 rowmill_error *error)
{
    rowmill_status status = rowmill_options_get_bool(options, "evolve", &shapes->evolves, error);
    if (status != ROWMILL_OK || !shapes->evolves)
        return status;
    declared_type *start =
        arena_allocate(memory, (1 + options_count(options, "schema")) * sizeof *start);
    if (start == NULL)
        return error_out_of_memory(error);
    declared_type *member = start + 1;
    *start = OPEN_STRUCT;
    start->members = member;
    shapes->start = start;
    const char *name;
    const char *text;
    while (rowmill_options_get_at(options, "schema", start->member_count, &name, &text)) {
        status = parse_named(name != NULL ? name : "", text, memory, member, error);
        if (status != ROWMILL_OK)
            return status;
        if (!index_prefixes(shapes, member++->name))
            return error_out_of_memory(error);
        start->member_count++;
    }
    return index_start(shapes, start) ? ROWMILL_OK : error_out_of_memory(error);
}

rowmill_status shapes_read(const rowmill_options *options, arena *memory, plan_shapes *shapes,
                           rowmill_error *error)
{
    rowmill_status status = read_patterns(options, memory, shapes, error);
    if (status != ROWMILL_OK)
        return status;
    status = read_lists(options, memory, shapes, error);
    if (status != ROWMILL_OK)
        return status;
    status = read_start(options, memory, shapes, error);
    return status == ROWMILL_OK ? xsd_types_read(options, memory, &shapes->xsd, error) : status;
}

void shapes_free(plan_shapes *shapes)
{
    free(shapes->patterns.items);
    free(shapes->list_entries.items);
    free(shapes->list_patterns.items);
    name_table_free(&shapes->start_members);
    name_table_free(&shapes->start_prefixes);
    xsd_types_free(&shapes->xsd);
}

rowmill_status shapes_enter_rows(plan_shapes *shapes, rowmill_text rows, arena *memory,
                                 rowmill_error *error)
{
    shapes->list_patterns.count = 0;
    for (size_t i = 0; i < shapes->list_entries.count; i++)
        if (!patterns_add_list(&shapes->list_patterns, shapes->list_entries.items[i], rows, memory))
            return error_out_of_memory(error);
    return xsd_types_enter(&shapes->xsd, rows, shapes->wraps_rows, memory, error);
}

/* Resolving a field. */

static bool matches_text_of(rowmill_text pattern, rowmill_text path)
{
    rowmill_text owner =
        text_take_text(&pattern, pattern.size - MIN(pattern.size, TEXT_SUFFIX.size));
    return text_equals(pattern, TEXT_SUFFIX) && pattern_matches(owner, path);
}

bool shapes_pattern_concerns(const plan_shapes *shapes, rowmill_text name, rowmill_text path)
{
    for (size_t i = 0; i < shapes->patterns.count; i++) {
        const type_pattern *entry = &shapes->patterns.items[i];
        if (text_equals(entry->type.name, name) &&
            (pattern_matches(entry->pattern, path) || matches_text_of(entry->pattern, path)))
            return true;
    }
    return false;
}

const declared_type *shapes_find_pattern(const plan_shapes *shapes, rowmill_text path)
{
    for (size_t i = 0; i < shapes->patterns.count; i++) {
        const type_pattern *entry = &shapes->patterns.items[i];
        if (!entry->is_literal && pattern_matches(entry->pattern, path))
            return &entry->type;
    }
    return NULL;
}

static bool has_pattern_for_text(const plan_shapes *shapes, rowmill_text path)
{
    for (size_t i = 0; i < shapes->patterns.count; i++) {
        const type_pattern *entry = &shapes->patterns.items[i];
        if (!entry->is_literal && matches_text_of(entry->pattern, path))
            return true;
    }
    return false;
}

static bool is_in_lists(const plan_shapes *shapes, const resolution *resolved)
{
    rowmill_text in_rows = resolved->source_path;
    if (shapes->wraps_rows && resolved->depth == 1)
        return resolved->in_xsd != NULL;
    if (shapes->wraps_rows)
        text_take_text(&in_rows, MIN(rowmill_text_find(in_rows, TEXT(".")) + 1, in_rows.size));
    for (size_t i = 0; i < shapes->list_patterns.count; i++)
        if (list_pattern_matches(shapes->list_patterns.items[i], resolved->path) ||
            list_pattern_matches(shapes->list_patterns.items[i], resolved->source_path) ||
            list_pattern_matches(shapes->list_patterns.items[i], in_rows))
            return true;
    return false;
}

static const declared_type *find_in_xsd(const plan_shapes *shapes, const resolution *parent,
                                        const resolution *resolved)
{
    rowmill_text name = resolved->source_path;
    text_take_text(&name, parent->depth > 0 ? MIN(parent->source_path.size + 1, name.size) : 0);
    const declared_type *found = declared_find_member(&shapes->xsd.members, parent->in_xsd, name);
    if (found != NULL)
        return found;
    text_take_text(&name, text_starts_with(name, TEXT("@")));
    return declared_find_member(&shapes->xsd.members, parent->in_xsd, name_without_prefix(name));
}

/* With `flatten` and `columns`, a nested field is a column of the start, named by its path. The
 * lists of a selected column may be those around it. */
static const declared_type *find_in_start(const plan_shapes *shapes, const table_plan *plan,
                                          const resolution *parent, const resolution *resolved)
{
    const declared_type *found =
        declared_find_member(&shapes->start_members, parent->in_start, resolved->name);
    if (found != NULL || !(plan->flatten || plan->selects))
        return found;
    found = declared_find_member(&shapes->start_members, shapes->start, resolved->path);
    return plan->selects ? declared_item(found) : found;
}

static bool is_list(const declared_type *type)
{
    return type != NULL && type->form == DECLARED_LIST && !type->is_map;
}

static bool is_plain(const declared_type *type)
{
    return type != NULL && type->form == DECLARED_PLAIN;
}

/* Sets what `types` says of a field that has no closed type of its own. */
static void apply_types(const plan_shapes *shapes, const declared_type *pattern,
                        resolution *resolved)
{
    const declared_type *type = resolved->declared != NULL ? resolved->declared : pattern;
    if (declared_is_open(type)) {
        resolved->model = type;
        resolved->declared = NULL;
    } else if (resolved->declared == NULL && shapes->gives_types) {
        *(is_plain(type) ? &resolved->leaf_type : &resolved->declared) = type;
    }
}

/* Sets what the XSD or the start says of a field that has no declared type. In the XSD, `raw`
 * stands for an element that may hold anything. */
static void apply_known(const plan_shapes *shapes, const resolution *parent, resolution *resolved)
{
    bool is_text = parent->depth > 0 && text_equals(resolved->name, TEXT("_text"));
    const declared_type *in_xsd = declared_item(resolved->in_xsd);
    if (resolved->leaf_type == NULL && is_text)
        resolved->leaf_type = parent->leaf_type;
    if (resolved->leaf_type == NULL && is_plain(in_xsd) && shapes->gives_types)
        resolved->leaf_type = in_xsd;
    if (resolved->model != NULL)
        return;
    if (in_xsd != NULL && in_xsd->form != DECLARED_RAW)
        resolved->model = resolved->in_xsd;
    else if (resolved->in_start != NULL)
        resolved->model = resolved->in_start;
    else if (is_text && is_plain(declared_item(parent->in_start)))
        resolved->model = declared_item(parent->in_start);

    /* Binary is never inferred, and holds any text. */
    const declared_type *item = declared_item(resolved->model);
    if (resolved->leaf_type == NULL && is_plain(item) && item->type.id == TYPE_BINARY)
        resolved->leaf_type = item;
}

void shapes_apply(const plan_shapes *shapes, const table_plan *plan, const resolution *parent,
                  resolution *resolved)
{
    if (plan->schema != NULL) {
        apply_types(shapes, NULL, resolved);
        return;
    }
    bool is_split = shapes->wraps_rows && plan->splits_rows && parent->depth == 0;
    resolved->in_xsd = is_split ? shapes->xsd.any_row : find_in_xsd(shapes, parent, resolved);
    resolved->in_start = find_in_start(shapes, plan, parent, resolved);
    resolved->is_expected =
        resolved->in_start != NULL || (resolved->in_xsd != NULL && !resolved->in_xsd->is_optional);
    resolved->has_text_member =
        plan->flatten && resolved->in_start == NULL &&
        name_table_find(&shapes->start_prefixes, 0, resolved->path) != NAME_NOT_FOUND;
    apply_types(shapes, shapes_find_pattern(shapes, resolved->path), resolved);
    resolved->has_text_member |= has_pattern_for_text(shapes, resolved->path);
    if (resolved->declared == NULL)
        apply_known(shapes, parent, resolved);
    const declared_type *own = resolved->declared != NULL ? resolved->declared : resolved->model;
    resolved->adds_list =
        (own == NULL || own->form != DECLARED_LIST) &&
        (is_list(resolved->in_xsd) || is_list(resolved->in_start) || is_in_lists(shapes, resolved));
}

bool shapes_mention(const plan_shapes *shapes, const resolution *parent, rowmill_text name)
{
    return declared_find_member(&shapes->xsd.members, parent->in_xsd, name) != NULL ||
           declared_find_member(&shapes->start_members, parent->in_start, name) != NULL;
}
