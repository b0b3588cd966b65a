/* Matching the names in a plan to the fields of an input. */
#include <stdlib.h>

#include "base/error.h"
#include "plan/rules.h"

/* The scopes of catalog.index. */
enum { AS_SPELLED, IN_LOWER_CASE };

typedef struct {
    rowmill_text path;
    rowmill_text source_path; /* `data` is NULL if only a declared type has this path. */
    uint32_t lists_around;
    bool is_top_level;
    bool is_nested;
    bool has_twin; /* Another path differs from it only in case. */
} catalog_entry;

/* The paths that names may match, either before or after `rename`. */
typedef struct {
    table_plan *plan;
    const known_field *fields;
    size_t field_count;
    resolution *resolved; /* Of each field. */
    ARRAY_OF(catalog_entry) entries;
    name_table index;
    locale_t letters;
    arena memory;
} catalog;

static void catalog_free(catalog *paths)
{
    free(paths->entries.items);
    name_table_free(&paths->index);
    letters_close(paths->letters);
    arena_free(&paths->memory);
}

static rowmill_text name_under_plan(const table_plan *plan, const resolution *parent,
                                    const known_field *field)
{
    for (size_t i = 0; i < COUNT_OF(field->longer_names); i++)
        if (field->longer_names[i].size > 0 && plan_mentions(plan, parent, field->longer_names[i]))
            return field->longer_names[i];
    return field->name;
}

static bool resolve_fields(catalog *paths)
{
    paths->resolved = arena_allocate(&paths->memory, paths->field_count * sizeof *paths->resolved);
    if (paths->resolved == NULL)
        return false;
    resolution row = plan_resolve_row(paths->plan);
    for (size_t i = 0; i < paths->field_count; i++) {
        const known_field *field = &paths->fields[i];
        const resolution *parent = field->parent < 0 ? &row : &paths->resolved[field->parent];
        if (!plan_resolve(paths->plan, parent, name_under_plan(paths->plan, parent, field), true,
                          &paths->memory, &paths->resolved[i]))
            return false;
    }
    return true;
}

/* NULL if memory runs out. */
static catalog_entry *catalog_add(catalog *paths, rowmill_text path)
{
    uint32_t index = name_table_find(&paths->index, AS_SPELLED, path);
    if (index < paths->entries.count)
        return &paths->entries.items[index];
    index = (uint32_t)paths->entries.count;
    rowmill_text lower = letters_change_case(paths->letters, path, TO_LOWER, &paths->memory);
    if (lower.data == NULL)
        return NULL;
    bool has_twin = name_table_find(&paths->index, IN_LOWER_CASE, lower) != NAME_NOT_FOUND;
    if (!ARRAY_PUSH(&paths->entries, (catalog_entry){.path = path, .has_twin = has_twin}) ||
        !name_table_set(&paths->index, AS_SPELLED, path, index) ||
        !name_table_set(&paths->index, IN_LOWER_CASE, lower, index))
        return NULL;
    return &paths->entries.items[index];
}

static uint32_t count_lists_around(const known_field *fields, size_t index)
{
    uint32_t count = 0;
    for (int32_t at = fields[index].parent; at >= 0; at = fields[at].parent)
        count += fields[at].is_list;
    return count;
}

/* Lists the fields' paths in one of the two trees, under the rules as they stand. */
static bool catalog_fill(catalog *paths, uint32_t root)
{
    paths->entries.count = 0;
    name_table_free(&paths->index);
    if (!resolve_fields(paths))
        return false;
    for (size_t i = 0; i < paths->field_count; i++) {
        const resolution *field = &paths->resolved[i];
        catalog_entry *entry =
            catalog_add(paths, root == NEW_PATHS ? field->path : field->source_path);
        if (entry == NULL)
            return false;
        entry->source_path = field->source_path;
        entry->lists_around = count_lists_around(paths->fields, i);
        entry->is_top_level |= field->depth == 1;
        entry->is_nested |= field->depth > 1 && !text_equals(field->path, field->name);
    }
    return true;
}

static bool is_declared_path(const demands *asked)
{
    return asked->frozen != NULL || asked->member != NULL || uses_include(asked->leads, USE_SCHEMA);
}

static bool catalog_add_declared(catalog *paths)
{
    const struct plan_rules *rules = paths->plan->rules;
    for (size_t i = ROOT_COUNT; i < rules->nodes.count; i++)
        if (is_declared_path(&rules->nodes.items[i].asked) &&
            catalog_add(paths, rules->nodes.items[i].path) == NULL)
            return false;
    return true;
}

/* Sets `found` to what `name` means, or NULL. False if memory runs out. */
static bool catalog_find(catalog *paths, rowmill_text name, const catalog_entry **found)
{
    *found = NULL;
    uint32_t index = name_table_find(&paths->index, AS_SPELLED, name);
    if (index >= paths->entries.count) {
        rowmill_text lower = letters_change_case(paths->letters, name, TO_LOWER, &paths->memory);
        if (lower.data == NULL)
            return false;
        index = name_table_find(&paths->index, IN_LOWER_CASE, lower);
        if (index >= paths->entries.count || paths->entries.items[index].has_twin)
            return true;
    }
    *found = &paths->entries.items[index];
    return true;
}

/* A member's own name counts too, since users forget the struct around it. */
static size_t distance_to(rowmill_text name, rowmill_text path)
{
    const char *dot = memrchr(path.data, '.', path.size);
    size_t whole = text_distance(name, path);
    if (dot == NULL)
        return whole;
    size_t last = text_distance(name, text_between(dot + 1, path.data + path.size));
    return MIN(whole, last);
}

static const catalog_entry *find_nearest(const catalog *paths, rowmill_text name)
{
    const catalog_entry *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; paths->entries.items != NULL && i < paths->entries.count; i++) {
        const catalog_entry *entry = &paths->entries.items[i];
        if (entry->source_path.data != NULL && text_equals(entry->source_path, name))
            return entry;
        size_t distance = distance_to(name, entry->path);
        if (distance < least) {
            least = distance;
            nearest = entry;
        }
    }
    return nearest;
}

static void report_unmatched(const catalog *paths, const reference *named, rowmill_error *error)
{
    const char *option = USE_NAMES[named->use];
    const catalog_entry *nearest = find_nearest(paths, named->spelled);
    if (nearest == NULL)
        rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                          "%s names it, but the input has no such column", option);
    else if (nearest->source_path.data != NULL && text_equals(nearest->source_path, named->spelled))
        rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                          "%s names it, but rename comes first (use its new name, \"%.*s\")",
                          option, TEXT_ARGS(nearest->path));
    else
        rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                          "%s names it, but the input has no such column (did you mean "
                          "\"%.*s\"?%s)",
                          option, TEXT_ARGS(nearest->path),
                          named->use == USE_FILTER ? " Text goes in single quotes." : "");
    error_name_column(error, named->spelled);
}

/* Binds either the keys of `rename` or the names that follow it. The first name that matches
 * nothing fills `unmatched`. */
static bool bind_references(catalog *paths, uint32_t root, rowmill_error *unmatched)
{
    struct plan_rules *rules = paths->plan->rules;
    for (size_t i = 0; i < rules->references.count; i++) {
        reference *named = &rules->references.items[i];
        const catalog_entry *found;
        if ((named->use == USE_RENAME) != (root == SOURCE_PATHS))
            continue;
        if (!catalog_find(paths, named->spelled, &found))
            return false;
        if (found == NULL) {
            if (unmatched->status == ROWMILL_OK)
                report_unmatched(paths, named, unmatched);
            continue;
        }
        named->lists_around = named->use == USE_SCHEMA ? found->lists_around : 0;
        named->is_top_level = found->is_top_level && found->is_nested &&
                              (root == SOURCE_PATHS || !paths->plan->flatten);
        if (!text_equals(found->path, named->spelled))
            named->bound = arena_copy(&rules->memory, found->path);
        if (named->bound.data == NULL) {
            named->bound = named->spelled;
            return false;
        }
    }
    return true;
}

/* A field that differs only in case from a column of `schema` takes that column's name. */
static bool bind_schema(catalog *paths)
{
    struct plan_rules *rules = paths->plan->rules;
    for (size_t i = 0; i < rules->references.count; i++) {
        reference *named = &rules->references.items[i];
        const catalog_entry *found;
        if (named->use != USE_SCHEMA)
            continue;
        if (!catalog_find(paths, named->spelled, &found))
            return false;
        if (found == NULL || !(found->is_top_level || paths->plan->flatten) ||
            rules_at(rules, rules_find(rules, NEW_PATHS, found->path))->asked.frozen != NULL)
            continue;
        named->source = arena_copy(&rules->memory, found->source_path);
        if (named->source.data == NULL)
            return false;
    }
    return true;
}

static void check_columns_in_schema(const table_plan *plan, rowmill_error *unmatched)
{
    for (size_t i = 0; i < plan->columns.count && unmatched->status == ROWMILL_OK; i++) {
        rowmill_text path = plan->columns.items[i];
        if (is_declared_path(
                &rules_at(plan->rules, rules_find(plan->rules, NEW_PATHS, path))->asked))
            continue;
        rowmill_error_set(unmatched, ROWMILL_PLAN_ERROR,
                          "columns names it, but schema does not (add it there)");
        error_name_column(unmatched, path);
    }
}

static bool is_named_by(const table_plan *plan, const resolution *field, name_use use)
{
    const demands *asked =
        &rules_at(plan->rules, rules_find(plan->rules, NEW_PATHS, field->path))->asked;
    return uses_include(asked->uses, use) && (field->depth == 1 || !asked->is_top_level);
}

/* Only the input tells a member from a column with a dot in its name. */
static void check_columns_not_dropped(const catalog *paths, rowmill_error *unmatched)
{
    for (size_t i = 0; i < paths->field_count && unmatched->status == ROWMILL_OK; i++) {
        const resolution *field = &paths->resolved[i];
        uint32_t entry = name_table_find(&paths->index, AS_SPELLED, field->path);
        if (paths->entries.items[entry].is_top_level ||
            !is_named_by(paths->plan, field, USE_COLUMNS))
            continue;
        int32_t around = paths->fields[i].parent;
        while (around >= 0 && !is_named_by(paths->plan, &paths->resolved[around], USE_DROP))
            around = paths->fields[around].parent;
        if (around < 0)
            continue;
        rowmill_error_set(unmatched, ROWMILL_PLAN_ERROR,
                          "columns keeps it, and drop removes \"%.*s\" around it (take that out)",
                          TEXT_ARGS(paths->resolved[around].path));
        error_name_column(unmatched, field->path);
    }
}

/* Each step changes the paths that the next one matches against. */
static rowmill_status bind_in_steps(catalog *paths, rowmill_error *unmatched, rowmill_error *error)
{
    table_plan *plan = paths->plan;
    if (!catalog_fill(paths, SOURCE_PATHS) || !bind_references(paths, SOURCE_PATHS, unmatched))
        return error_out_of_memory(error);
    rowmill_status status = rules_index(plan, error);
    if (status == ROWMILL_OK && plan->schema != NULL)
        status = catalog_fill(paths, NEW_PATHS) && bind_schema(paths) ? rules_index(plan, error)
                                                                      : error_out_of_memory(error);
    if (status != ROWMILL_OK)
        return status;
    if (!catalog_fill(paths, NEW_PATHS) || !catalog_add_declared(paths) ||
        !bind_references(paths, NEW_PATHS, unmatched))
        return error_out_of_memory(error);
    status = rules_index(plan, error);
    if (status == ROWMILL_OK && plan->schema != NULL)
        check_columns_in_schema(plan, unmatched);
    if (status == ROWMILL_OK)
        check_columns_not_dropped(paths, unmatched);
    return status == ROWMILL_OK ? rules_bind_filter(plan, error) : status;
}

static bool means_the_same(const reference *a, const reference *b)
{
    return text_equals(a->bound, b->bound) && text_equals(a->source, b->source) &&
           a->is_top_level == b->is_top_level && a->lists_around == b->lists_around;
}

rowmill_status plan_bind_names(table_plan *plan, const known_field *fields, size_t count,
                               bool *changed, rowmill_error *error)
{
    reference *references = plan->rules->references.items;
    size_t reference_count = plan->rules->references.count;
    *changed = false;
    if (reference_count == 0)
        return ROWMILL_OK;
    reference *before = malloc(reference_count * sizeof *before);
    if (before == NULL)
        return error_out_of_memory(error);
    for (size_t i = 0; i < reference_count; i++) {
        before[i] = references[i];
        references[i].bound = references[i].spelled;
        references[i].source = (rowmill_text){NULL, 0};
        references[i].is_top_level = false;
        references[i].lists_around = 0;
    }
    catalog paths = {
        .plan = plan, .fields = fields, .field_count = count, .letters = letters_open()};
    rowmill_error unmatched = {0};
    rowmill_status status = bind_in_steps(&paths, &unmatched, error);
    for (size_t i = 0; i < reference_count; i++)
        *changed |= !means_the_same(&before[i], &references[i]);
    catalog_free(&paths);
    free(before);
    if (status != ROWMILL_OK)
        return status;
    if (unmatched.status != ROWMILL_OK && error != NULL)
        *error = unmatched;
    return unmatched.status;
}

/* Evidence is gathered before names are bound, so it knows nothing of a column's own format. */
static void note_evidence(struct plan_rules *rules, const resolution *field, const evidence *seen)
{
    uint32_t node = rules_find(rules, NEW_PATHS, field->path);
    if (node != NAME_NOT_FOUND && !has_own_format(&rules->nodes.items[node].asked) &&
        (field->filter_input >= 0 || field->declared != NULL))
        evidence_join(&rules->nodes.items[node].seen, seen);
}

static rowmill_status note_field(const catalog *paths, size_t index, rowmill_error *error)
{
    const known_field *fields = paths->fields;
    const resolution *field = &paths->resolved[index];
    if (field->filter_input >= 0 &&
        (fields[index].is_list || count_lists_around(fields, index) > 0))
        return filter_refuse_list(field->path, error);
    note_evidence(paths->plan->rules, field, &fields[index].seen);
    if (fields[index].parent >= 0 && text_equals(fields[index].name, TEXT("_text")))
        note_evidence(paths->plan->rules, &paths->resolved[fields[index].parent],
                      &fields[index].seen);
    return ROWMILL_OK;
}

rowmill_status plan_bind_spellings(table_plan *plan, const known_field *fields, size_t count,
                                   field_separator separator, rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    rules->written.separator = (uint8_t)separator;
    if (!plan->names_columns)
        return ROWMILL_OK;
    for (size_t i = 0; i < rules->nodes.count; i++)
        rules->nodes.items[i].seen = (evidence){0};
    catalog paths = {.plan = plan, .fields = fields, .field_count = count};
    rowmill_status status = resolve_fields(&paths) ? ROWMILL_OK : error_out_of_memory(error);
    for (size_t i = 0; status == ROWMILL_OK && i < count; i++)
        status = note_field(&paths, i, error);
    catalog_free(&paths);
    return status == ROWMILL_OK ? rules_bind_filter(plan, error) : status;
}
