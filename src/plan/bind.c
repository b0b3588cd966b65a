/* Binding happens in three steps, because each changes the paths that the next must match:
 *
 *     1. The keys of `rename` are matched against the paths in the input.
 *     2. The columns of `schema` are matched against the renamed paths.
 *     3. All other names are matched against the resulting paths, and the declared ones.
 *
 * Each step fills a catalog with the paths as they then stand, and indexes the rules again. */
#include "plan/bind.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "plan/expected.h"
#include "plan/filter/filter.h"
#include "plan/resolve.h"
#include "plan/rules.h"
#include "plan/table_names.h"
#include "rowmill/adapter.h"

/* The catalog's index holds each path twice, under these scopes. */
enum { AS_SPELLED, IN_LOWER_CASE };

typedef struct {
    rowmill_text path;
    /* The path before `rename`. Its `data` is NULL if the path is only declared, and not in the
     * input. */
    rowmill_text source_path;
    uint32_t lists_around; /* How many lists the path goes through. */
    bool is_top_level;     /* Some field of the row has this path. */
    bool is_nested;        /* Some member of a struct has this path. */
    bool is_list;
    bool is_map;
    bool has_case_variant; /* Another path differs from it only in case. */
} catalog_entry;

/* The paths that a name in the options may match, either before or after `rename`. */
typedef struct {
    table_plan *plan;
    const known_field *fields;
    size_t field_count;
    resolution *resolved; /* One for each field. */
    ARRAY_OF(catalog_entry) entries;
    name_table index;
    locale_t locale;
    arena allocator;
} path_catalog;

static void catalog_free(path_catalog *catalog)
{
    free(catalog->entries.items);
    name_table_free(&catalog->index);
    string_locale_close(catalog->locale);
    arena_free(&catalog->allocator);
}

static rowmill_text name_under_plan(const table_plan *plan, const resolution *parent,
                                    const known_field *field)
{
    for (size_t i = 0; i < COUNT_OF(field->longer_names); i++)
        if (field->longer_names[i].size > 0 && plan_mentions(plan, parent, field->longer_names[i]))
            return field->longer_names[i];
    return field->name;
}

static bool resolve_fields(path_catalog *catalog)
{
    catalog->resolved =
        arena_allocate(&catalog->allocator, catalog->field_count * sizeof *catalog->resolved);
    if (catalog->resolved == NULL)
        return false;
    resolution row = plan_resolve_row(catalog->plan);
    for (size_t i = 0; i < catalog->field_count; i++) {
        const known_field *field = &catalog->fields[i];
        const resolution *parent = field->parent < 0 ? &row : &catalog->resolved[field->parent];
        if (!plan_resolve(catalog->plan, parent, name_under_plan(catalog->plan, parent, field),
                          true, &catalog->allocator, &catalog->resolved[i]))
            return false;
    }
    return true;
}

/* Returns the entry for `path`, adding it if it is new. Returns NULL if memory runs out. */
static catalog_entry *catalog_add(path_catalog *catalog, rowmill_text path)
{
    uint32_t index = name_table_find(&catalog->index, AS_SPELLED, path);
    if (index < catalog->entries.count)
        return &catalog->entries.items[index];
    index = (uint32_t)catalog->entries.count;
    rowmill_text lower = string_change_case(catalog->locale, path, TO_LOWER, &catalog->allocator);
    if (lower.data == NULL)
        return NULL;
    bool has_case_variant =
        name_table_find(&catalog->index, IN_LOWER_CASE, lower) != NAME_NOT_FOUND;
    if (!ARRAY_PUSH(&catalog->entries,
                    (catalog_entry){.path = path, .has_case_variant = has_case_variant}) ||
        !name_table_set(&catalog->index, AS_SPELLED, path, index) ||
        !name_table_set(&catalog->index, IN_LOWER_CASE, lower, index))
        return NULL;
    return &catalog->entries.items[index];
}

static uint32_t count_lists_around(const known_field *fields, size_t index)
{
    uint32_t count = 0;
    for (int32_t at = fields[index].parent; at >= 0; at = fields[at].parent)
        count += fields[at].is_list;
    return count;
}

/* Fills the catalog with the fields' paths under the current rules. `root` chooses between the
 * paths before and after `rename`. */
static bool catalog_fill(path_catalog *catalog, uint32_t root)
{
    catalog->entries.count = 0;
    name_table_free(&catalog->index);
    if (!resolve_fields(catalog))
        return false;
    for (size_t i = 0; i < catalog->field_count; i++) {
        const resolution *field = &catalog->resolved[i];
        catalog_entry *entry =
            catalog_add(catalog, root == NEW_PATHS ? field->path : field->source_path);
        if (entry == NULL)
            return false;
        entry->source_path = field->source_path;
        entry->lists_around = count_lists_around(catalog->fields, i);
        entry->is_list |= catalog->fields[i].is_list;
        entry->is_map |= catalog->fields[i].is_map;
        entry->is_top_level |= field->depth == 1;
        entry->is_nested |= field->depth > 1 && !text_equals(field->path, field->name);
    }
    return true;
}

static bool is_declared_path(const path_settings *settings)
{
    return settings->type_in_schema != NULL || settings->member != NULL ||
           uses_include(settings->inner_uses, USE_SCHEMA);
}

/* Adds the paths inside `owner`, which is at `path` in the start, unless they are there. */
static bool catalog_add_start(path_catalog *catalog, const declared_type *owner, rowmill_text path,
                              uint32_t lists_around)
{
    for (size_t i = 0; i < owner->member_count; i++) {
        const declared_type *member = &owner->members[i];
        rowmill_text inner =
            path.data != NULL ? path_join(path, member->name, &catalog->allocator) : member->name;
        catalog_entry *entry = inner.data != NULL ? catalog_add(catalog, inner) : NULL;
        if (entry == NULL)
            return false;
        bool is_list = member->form == DECLARED_LIST;
        entry->lists_around = MAX(entry->lists_around, lists_around);
        entry->is_list |= is_list;
        entry->is_map |= member->is_map;
        if (!catalog_add_start(catalog, declared_item(member), inner, lists_around + is_list))
            return false;
    }
    return true;
}

static bool catalog_add_declared(path_catalog *catalog)
{
    const struct plan_rules *rules = catalog->plan->rules;
    for (size_t i = ROOT_COUNT; i < rules->nodes.count; i++)
        if ((is_declared_path(&rules->nodes.items[i].settings) ||
             uses_include(rules->nodes.items[i].settings.uses, USE_COMPUTE)) &&
            catalog_add(catalog, rules->nodes.items[i].path) == NULL)
            return false;
    const declared_type *start = rules->shapes.start;
    return start == NULL || catalog_add_start(catalog, start, (rowmill_text){NULL, 0}, 0);
}

/* Sets `found` to the entry that matches `name` exactly, or else to the only one that matches it
 * ignoring case, or else to NULL. Returns false if memory runs out. */
static bool catalog_find(path_catalog *catalog, rowmill_text name, const catalog_entry **found)
{
    *found = NULL;
    uint32_t index = name_table_find(&catalog->index, AS_SPELLED, name);
    if (index >= catalog->entries.count) {
        rowmill_text lower =
            string_change_case(catalog->locale, name, TO_LOWER, &catalog->allocator);
        if (lower.data == NULL)
            return false;
        index = name_table_find(&catalog->index, IN_LOWER_CASE, lower);
        if (index >= catalog->entries.count || catalog->entries.items[index].has_case_variant)
            return true;
    }
    assert(catalog->entries.items != NULL);
    *found = &catalog->entries.items[index];
    return true;
}

/* Returns the entry that a name such as "table.column" means, or NULL. If that is the end of
 * several paths, the table is the outermost of that name. A bare name must be the end of only one.
 */
static const catalog_entry *find_in_tables(const path_catalog *catalog, rowmill_text name,
                                           bool *is_ambiguous)
{
    const bool is_bare =
        memchr(name.data, '.', name.size) == NULL && !text_contains(name, TEXT(NAME_JOINT));
    const catalog_entry *found = NULL;
    for (size_t i = 0; i < catalog->entries.count; i++) {
        const catalog_entry *entry = &catalog->entries.items[i];
        bool is_renamed = entry->source_path.data != NULL &&
                          !text_equals(entry->source_path, entry->path) &&
                          plan_renames(catalog->plan, entry->source_path);
        if (!plan_name_means_path(catalog->plan, name, entry->path) &&
            !(is_renamed && plan_name_means_renamed(catalog->plan, name, entry->path)))
            continue;
        if (found != NULL && (is_bare || entry->lists_around == found->lists_around)) {
            *is_ambiguous = true;
        } else if (found == NULL || entry->lists_around < found->lists_around) {
            found = entry;
            *is_ambiguous = false;
        }
    }
    return *is_ambiguous ? NULL : found;
}

/* The column "value" stands for the list whose items it holds. Returns false if memory runs out. */
static bool bind_in_tables(const path_catalog *catalog, name_reference *reference,
                           const catalog_entry **found, rowmill_error *unmatched)
{
    bool is_ambiguous = false;
    *found = find_in_tables(catalog, reference->spelled, &is_ambiguous);
    if (is_ambiguous && unmatched->status == ROWMILL_OK) {
        rowmill_error_set(unmatched, ROWMILL_PLAN_ERROR,
                          "%s names it, but several tables have it (%s)", USE_NAMES[reference->use],
                          reference->use == USE_FILTER
                              ? "an expression can read only rows that make one table: apply it to "
                                "the tables afterwards"
                              : "write table.column");
        error_name_column(unmatched, reference->spelled);
    }
    rowmill_text table = table_of_column(reference->spelled, TEXT(VALUE_COLUMN));
    if (*found != NULL || table.size == 0 || reference->use == USE_RENAME ||
        reference->use == USE_DROP)
        return true;
    const catalog_entry *list = find_in_tables(catalog, table, &is_ambiguous);
    *found = list != NULL && list->is_list ? list : NULL;
    if (*found == NULL || reference->use != USE_TYPES)
        return true;
    declared_type *type = arena_allocate(&catalog->plan->rules->allocator, sizeof *type);
    if (type == NULL)
        return false;
    *type = (declared_type){.form = DECLARED_LIST,
                            .is_map = list->is_map,
                            .members = reference->type,
                            .member_count = 1};
    reference->type = type;
    reference->names_items = true;
    return true;
}

/* The name is also compared with the last part of the path, since users often leave out the
 * enclosing struct. */
static size_t distance_to(rowmill_text name, rowmill_text path)
{
    const char *dot = memrchr(path.data, '.', path.size);
    size_t whole = text_distance(name, path);
    if (dot == NULL)
        return whole;
    size_t last = text_distance(name, text_between(dot + 1, path.data + path.size));
    return MIN(whole, last);
}

static const catalog_entry *find_nearest(const path_catalog *catalog, rowmill_text name)
{
    const catalog_entry *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; catalog->entries.items != NULL && i < catalog->entries.count; i++) {
        const catalog_entry *entry = &catalog->entries.items[i];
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

static void report_unmatched(const path_catalog *catalog, const name_reference *reference,
                             rowmill_error *error)
{
    const char *option = USE_NAMES[reference->is_only_in_compute ? USE_COMPUTE : reference->use];
    const catalog_entry *nearest = find_nearest(catalog, reference->spelled);
    if (nearest == NULL)
        rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                          "%s names it, but the input has no such column", option);
    else if (nearest->source_path.data != NULL &&
             text_equals(nearest->source_path, reference->spelled))
        rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                          "%s names it, but rename comes first (use its new name, \"%.*s\")",
                          option, TEXT_ARGS(nearest->path));
    else
        rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                          "%s names it, but the input has no such column (did you mean "
                          "\"%.*s\"?%s)",
                          option, TEXT_ARGS(nearest->path),
                          reference->use == USE_FILTER ? " Text goes in single quotes." : "");
    error_name_column(error, reference->spelled);
}

/* Whether the name orders the column that marks the empty rows of a flattened struct. */
static bool names_empty_mark(const path_catalog *catalog, const name_reference *reference)
{
    rowmill_text path = empty_mark_owner(reference->spelled);
    return reference->use == USE_ORDER && path.data != NULL && catalog->plan->flatten &&
           name_table_find(&catalog->index, AS_SPELLED, path) != NAME_NOT_FOUND;
}

static bool pattern_has_match(const path_catalog *catalog, rowmill_text pattern)
{
    for (size_t i = 0; catalog->entries.items != NULL && i < catalog->entries.count; i++)
        if (shapes_pattern_concerns(&catalog->plan->rules->shapes, pattern,
                                    catalog->entries.items[i].path))
            return true;
    return false;
}

/* Sets `is_known` if the options know of a field at `path`. Returns false if memory runs out. */
static bool check_known(path_catalog *catalog, rowmill_text path, bool *is_known)
{
    const table_plan *plan = catalog->plan;
    const resolution row = plan_resolve_row(plan);
    resolution whole;
    resolution nested;
    if (!plan_resolve(plan, &row, path, false, &catalog->allocator, &whole) ||
        !plan_resolve_path(plan, path, &catalog->allocator, &nested, NULL))
        return false;
    *is_known |= whole.is_expected || nested.is_expected || nested.in_xsd != NULL;
    return true;
}

/* Sets `may_lack` if it is no mistake that the input has no such field, because other files of its
 * kind have it. Returns false if memory runs out. */
static bool check_may_lack(path_catalog *catalog, const name_reference *reference, bool *may_lack)
{
    const table_plan *plan = catalog->plan;
    const struct plan_rules *rules = plan->rules;
    *may_lack = plan->allows_empty && catalog->field_count == 0;
    if (reference->is_pattern) {
        *may_lack = plan->allows_empty || rules->shapes.evolves || rules->shapes.xsd.count > 0 ||
                    pattern_has_match(catalog, reference->spelled);
        return true;
    }
    bool ok = check_known(catalog, reference->spelled, may_lack);
    if (reference->use == USE_RENAME)
        return ok && check_known(catalog, reference->value, may_lack);
    for (size_t i = 0; ok && i < rules->references.count; i++) {
        const name_reference *other = &rules->references.items[i];
        if (other->use == USE_RENAME && text_equals(other->value, reference->spelled))
            ok = check_known(catalog, other->spelled, may_lack);
    }
    return ok;
}

/* Under `allow_empty`, finds the path of a "table.column" that the input lacks. Returns false if
 * memory runs out. */
static bool place_absent_column(const path_catalog *catalog, name_reference *reference)
{
    const table_plan *plan = catalog->plan;
    rowmill_text name = reference->spelled;
    size_t dot = rowmill_text_find(name, TEXT("."));
    if (!plan->tables || !plan->allows_empty || reference->use != USE_TYPES ||
        reference->is_pattern || dot == name.size)
        return true;
    rowmill_text table = text_take_text(&name, dot);
    text_take_text(&name, 1);
    bool is_ambiguous = false;
    const catalog_entry *list = find_in_tables(catalog, table, &is_ambiguous);
    rowmill_text path = text_equals(table, plan->root_table) ? name
                        : list != NULL ? path_join(list->path, name, &plan->rules->allocator)
                                       : reference->spelled;
    if (path.data != NULL)
        reference->bound = path;
    return path.data != NULL;
}

/* A name with a "*" is a pattern only as long as no column is really called so. */
static void choose_pattern(plan_shapes *shapes, name_reference *reference, bool is_a_column)
{
    if (reference->use != USE_TYPES || !name_is_pattern(reference->spelled))
        return;
    reference->is_pattern = !is_a_column;
    for (size_t i = 0; i < shapes->patterns.count; i++)
        if (text_equals(shapes->patterns.items[i].type.name, reference->spelled))
            shapes->patterns.items[i].is_literal = is_a_column;
}

/* Binds the keys of `rename` if `root` is SOURCE_PATHS, and all other names otherwise. The first
 * name that matches nothing is reported in `unmatched`. Returns false if memory runs out. */
static bool bind_references(path_catalog *catalog, uint32_t root, rowmill_error *unmatched)
{
    struct plan_rules *rules = catalog->plan->rules;
    for (size_t i = 0; i < rules->references.count; i++) {
        name_reference *reference = &rules->references.items[i];
        const catalog_entry *found;
        if ((reference->use == USE_RENAME) != (root == SOURCE_PATHS) ||
            (root == NEW_PATHS && plan_names_rest(catalog->plan, reference->spelled)))
            continue;
        if (!catalog_find(catalog, reference->spelled, &found))
            return false;
        if (found == NULL && catalog->plan->tables) {
            bool selects = reference->use == USE_COLUMNS || reference->use == USE_ORDER;
            if (selects && names_key_column(reference->spelled))
                continue;
            if (!bind_in_tables(catalog, reference, &found, unmatched))
                return false;
        }
        choose_pattern(&rules->shapes, reference, found != NULL);
        if (found == NULL) {
            bool may_lack = false;
            if (!check_may_lack(catalog, reference, &may_lack) ||
                !place_absent_column(catalog, reference))
                return false;
            if (may_lack || names_empty_mark(catalog, reference))
                continue;
            if (unmatched->status == ROWMILL_OK)
                report_unmatched(catalog, reference, unmatched);
            continue;
        }
        if (found->source_path.data != NULL)
            reference->adapter_type =
                rules_at(rules, rules_find(rules, SOURCE_PATHS, found->source_path))->adapter_type;
        reference->lists_around = reference->use == USE_SCHEMA ? found->lists_around : 0;
        reference->is_top_level = found->is_top_level && found->is_nested &&
                                  (root == SOURCE_PATHS || !catalog->plan->flatten);
        if (!text_equals(found->path, reference->spelled))
            reference->bound = arena_copy(&rules->allocator, found->path);
        if (reference->bound.data == NULL) {
            reference->bound = reference->spelled;
            return false;
        }
    }
    return true;
}

/* A field that differs only in case from a column of `schema` takes that column's name. */
static bool bind_schema(path_catalog *catalog)
{
    struct plan_rules *rules = catalog->plan->rules;
    for (size_t i = 0; i < rules->references.count; i++) {
        name_reference *reference = &rules->references.items[i];
        const catalog_entry *found;
        if (reference->use != USE_SCHEMA || plan_names_rest(catalog->plan, reference->spelled))
            continue;
        if (!catalog_find(catalog, reference->spelled, &found))
            return false;
        if (found == NULL || !(found->is_top_level || catalog->plan->flatten) ||
            rules_at(rules, rules_find(rules, NEW_PATHS, found->path))->settings.type_in_schema !=
                NULL)
            continue;
        reference->source = arena_copy(&rules->allocator, found->source_path);
        if (reference->source.data == NULL)
            return false;
    }
    return true;
}

static void check_columns_in_schema(const table_plan *plan, rowmill_error *unmatched)
{
    for (size_t i = 0; i < plan->columns.count && unmatched->status == ROWMILL_OK; i++) {
        rowmill_text path = plan->columns.items[i];
        if (is_declared_path(
                &rules_at(plan->rules, rules_find(plan->rules, NEW_PATHS, path))->settings))
            continue;
        rowmill_error_set(unmatched, ROWMILL_PLAN_ERROR,
                          "columns names it, but schema does not (add it there)");
        error_name_column(unmatched, path);
    }
}

static bool is_named_by(const table_plan *plan, const resolution *field, name_use use)
{
    const path_settings *settings =
        &rules_at(plan->rules, rules_find(plan->rules, NEW_PATHS, field->path))->settings;
    return uses_include(settings->uses, use) && (field->depth == 1 || !settings->is_top_level);
}

/* Reports a member that `columns` keeps while `drop` removes a struct around it. This cannot be
 * checked earlier, because only the input shows whether "a.b" is a member of "a" or a column with a
 * dot in its name. */
static void check_columns_not_dropped(const path_catalog *catalog, rowmill_error *unmatched)
{
    for (size_t i = 0; i < catalog->field_count && unmatched->status == ROWMILL_OK; i++) {
        const resolution *field = &catalog->resolved[i];
        uint32_t entry = name_table_find(&catalog->index, AS_SPELLED, field->path);
        if (catalog->entries.items[entry].is_top_level ||
            !is_named_by(catalog->plan, field, USE_COLUMNS))
            continue;
        int32_t around = catalog->fields[i].parent;
        while (around >= 0 && !is_named_by(catalog->plan, &catalog->resolved[around], USE_DROP))
            around = catalog->fields[around].parent;
        if (around < 0)
            continue;
        rowmill_error_set(unmatched, ROWMILL_PLAN_ERROR,
                          "columns keeps it, and drop removes \"%.*s\" around it (take that out)",
                          TEXT_ARGS(catalog->resolved[around].path));
        error_name_column(unmatched, field->path);
    }
}

static rowmill_status bind_in_steps(path_catalog *catalog, rowmill_error *unmatched,
                                    rowmill_error *error)
{
    table_plan *plan = catalog->plan;
    if (!catalog_fill(catalog, SOURCE_PATHS) || !bind_references(catalog, SOURCE_PATHS, unmatched))
        return error_out_of_memory(error);
    rowmill_status status = rules_index(plan, error);
    if (status != ROWMILL_OK)
        return status;

    if (plan->schema != NULL) {
        if (!catalog_fill(catalog, NEW_PATHS) || !bind_schema(catalog))
            return error_out_of_memory(error);
        status = rules_index(plan, error);
        if (status != ROWMILL_OK)
            return status;
    }

    if (!catalog_fill(catalog, NEW_PATHS) || !catalog_add_declared(catalog) ||
        !bind_references(catalog, NEW_PATHS, unmatched))
        return error_out_of_memory(error);
    status = rules_index(plan, error);
    if (status != ROWMILL_OK)
        return status;
    if (plan->schema != NULL)
        check_columns_in_schema(plan, unmatched);
    check_columns_not_dropped(catalog, unmatched);
    return rules_bind_filter(plan, error);
}

static bool has_rename(const struct plan_rules *rules)
{
    for (size_t i = 0; i < rules->references.count; i++)
        if (rules->references.items[i].use == USE_RENAME)
            return true;
    return false;
}

/* A pivoted key need not give way to a field that the options call by a longer name. */
static bool is_clash_settled(const path_catalog *catalog, const resolution *parent,
                             const known_field *field)
{
    for (size_t i = 0; field->is_pivoted && i < catalog->field_count; i++) {
        const known_field *other = &catalog->fields[i];
        if (other != field && other->parent == field->parent &&
            text_equals(other->bare_name, field->bare_name) &&
            text_equals(name_under_plan(catalog->plan, parent, other), other->bare_name))
            return false;
    }
    return field->is_pivoted;
}

/* Until a field's clash appears, `rename` can make it share a column with another field, and their
 * types and shapes could not be told apart afterwards. So the plan records each clash, and gives
 * the field its qualified name from the first row. Returns false if memory runs out. */
static bool record_clashes(const path_catalog *catalog, bool *changed)
{
    struct plan_rules *rules = catalog->plan->rules;
    if (!has_rename(rules))
        return true;
    resolution row = plan_resolve_row(catalog->plan);
    size_t known = 0;
    for (size_t i = 0; i < rules->nodes.count; i++) {
        bool *has_clashed = rules->nodes.items[i].has_clashed;
        known += (size_t)has_clashed[0] + has_clashed[1];
        has_clashed[0] = has_clashed[1] = false;
    }
    size_t found = 0;
    for (size_t i = 0; i < catalog->field_count; i++) {
        const known_field *field = &catalog->fields[i];
        const resolution *parent = field->parent < 0 ? &row : &catalog->resolved[field->parent];
        if (!field->has_clashed || plan_mentions(catalog->plan, parent, field->name) ||
            is_clash_settled(catalog, parent, field))
            continue;
        uint32_t node = rules_add(rules, SOURCE_PATHS, catalog->resolved[i].source_path);
        if (node == NAME_NOT_FOUND)
            return false;
        found += !rules->nodes.items[node].has_clashed[field->is_attribute];
        rules->nodes.items[node].has_clashed[field->is_attribute] = true;
    }
    *changed |= found != known;
    return true;
}

static bool means_the_same(const name_reference *a, const name_reference *b)
{
    return text_equals(a->bound, b->bound) && text_equals(a->source, b->source) &&
           a->is_pattern == b->is_pattern && a->is_top_level == b->is_top_level &&
           a->lists_around == b->lists_around &&
           (a->adapter_type == b->adapter_type || a->use != USE_FILTER);
}

rowmill_status plan_bind_names(table_plan *plan, const known_field *fields, size_t count,
                               bool *changed, rowmill_error *error)
{
    name_reference *references = plan->rules->references.items;
    size_t reference_count = plan->rules->references.count;
    *changed = false;
    if (reference_count == 0)
        return ROWMILL_OK;
    name_reference *before = malloc(reference_count * sizeof *before);
    if (before == NULL)
        return error_out_of_memory(error);
    for (size_t i = 0; i < reference_count; i++) {
        before[i] = references[i];
        references[i].bound = references[i].spelled;
        references[i].source = (rowmill_text){NULL, 0};
        references[i].is_top_level = false;
        references[i].lists_around = 0;
        if (references[i].names_items)
            references[i].type = references[i].type->members;
        references[i].names_items = false;
        references[i].adapter_type = NULL;
    }
    path_catalog catalog = {
        .plan = plan, .fields = fields, .field_count = count, .locale = string_locale_open()};
    rowmill_error unmatched = {0};
    rowmill_status status = bind_in_steps(&catalog, &unmatched, error);
    if (status == ROWMILL_OK && !record_clashes(&catalog, changed))
        status = error_out_of_memory(error);
    for (size_t i = 0; i < reference_count; i++)
        *changed |= !means_the_same(&before[i], &references[i]);
    catalog_free(&catalog);
    free(before);
    if (status != ROWMILL_OK)
        return status;
    if (unmatched.status != ROWMILL_OK && error != NULL)
        *error = unmatched;
    return unmatched.status;
}

/* Records the evidence of a declared field. A column with its own date format is left out, because
 * the evidence was gathered before names were bound, and so without that format. Returns false if
 * memory runs out. */
static bool note_evidence(struct plan_rules *rules, const resolution *field, const evidence *seen)
{
    if (resolution_fixed_item(field) == NULL)
        return true;
    uint32_t node = rules_add(rules, NEW_PATHS, field->path);
    if (node == NAME_NOT_FOUND)
        return false;
    rule *noted = &rules->nodes.items[node];
    noted->leaf_type = field->leaf_type;
    if (!has_own_format(&noted->settings))
        evidence_join(&noted->seen, seen);
    return true;
}

static rowmill_status note_field(const path_catalog *catalog, size_t index, rowmill_error *error)
{
    const known_field *fields = catalog->fields;
    const resolution *field = &catalog->resolved[index];
    if (field->filter_input >= 0 &&
        (fields[index].is_list || count_lists_around(fields, index) > 0))
        return filter_refuse_list(field->path, error);
    bool ok = note_evidence(catalog->plan->rules, field, &fields[index].seen);
    if (ok && fields[index].parent >= 0 && text_equals(fields[index].name, TEXT("_text")))
        ok = note_evidence(catalog->plan->rules, &catalog->resolved[fields[index].parent],
                           &fields[index].seen);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

static rowmill_status note_fields(path_catalog *catalog, rowmill_error *error)
{
    if (!resolve_fields(catalog))
        return error_out_of_memory(error);
    for (size_t i = 0; i < catalog->field_count; i++) {
        rowmill_status status = note_field(catalog, i, error);
        if (status != ROWMILL_OK)
            return status;
    }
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
    path_catalog catalog = {.plan = plan, .fields = fields, .field_count = count};
    rowmill_status status = note_fields(&catalog, error);
    catalog_free(&catalog);
    if (status != ROWMILL_OK)
        return status;
    return rules_bind_filter(plan, error);
}
