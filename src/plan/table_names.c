#include "plan/table_names.h"

#include "base/error.h"
#include "plan/options.h"
#include "plan/rules.h"

/* A write holds a file open for each table, and most systems allow a process 1,024. */
enum { DEFAULT_MAX_TABLES = 1000 };

static bool copy_list(const rowmill_options *options, const char *name, arena *allocator,
                      text_list *list)
{
    rowmill_text *texts = arena_allocate(allocator, options_count(options, name) * sizeof *texts);
    *list = (text_list){texts, 0};
    const char *text;
    while (texts != NULL && rowmill_options_get_at(options, name, list->count, NULL, &text))
        if ((texts[list->count++] = arena_copy(allocator, text_of(text))).data == NULL)
            return false;
    return texts != NULL;
}

/* The scopes of rules->saved_paths. */
enum { OF_TABLES, OF_COLUMNS };

/* Where a path occurs twice, as for a list of lists, the first counts. */
static bool index_saved(struct plan_rules *rules, const rowmill_options *options,
                        const char *option, unsigned scope)
{
    const char *name;
    const char *text;
    for (uint32_t i = 0; rowmill_options_get_at(options, option, i, &name, &text); i++) {
        rowmill_text path = arena_copy(&rules->allocator, text_of(text));
        rowmill_text kept = arena_copy(&rules->allocator, text_of(name != NULL ? name : ""));
        if (path.data == NULL || kept.data == NULL ||
            (scope == OF_TABLES && !ARRAY_PUSH(&rules->saved_names, kept)) ||
            (name_table_find(&rules->saved_paths, scope, path) == NAME_NOT_FOUND &&
             !name_table_set(&rules->saved_paths, scope, path, i)))
            return false;
    }
    return true;
}

rowmill_text plan_saved_table_name(const table_plan *plan, rowmill_text path)
{
    uint32_t index = name_table_find(&plan->rules->saved_paths, OF_TABLES, path);
    return index != NAME_NOT_FOUND ? plan->rules->saved_names.items[index]
                                   : (rowmill_text){NULL, 0};
}

uint32_t plan_saved_column_place(const table_plan *plan, rowmill_text path)
{
    return name_table_find(&plan->rules->saved_paths, OF_COLUMNS, path);
}

rowmill_status plan_read_table_options(table_plan *plan, const rowmill_options *options,
                                       rowmill_error *error)
{
    arena *allocator = &plan->rules->allocator;
    const char *root_table = rowmill_options_get(options, ROOT_TABLE_OPTION);
    plan->tables = root_table != NULL;
    plan->root_table = arena_copy(allocator, text_of(plan->tables ? root_table : ""));
    if (plan->root_table.data == NULL ||
        !index_saved(plan->rules, options, SAVED_TABLES_OPTION, OF_TABLES) ||
        !index_saved(plan->rules, options, SAVED_FIELDS_OPTION, OF_COLUMNS) ||
        !copy_list(options, "carry", allocator, &plan->carry) ||
        !copy_list(options, "keep_nested", allocator, &plan->keep_nested))
        return error_out_of_memory(error);
    plan->splits_rows = rowmill_options_get(options, "split_by") != NULL;
    plan->max_tables = DEFAULT_MAX_TABLES;
    return rowmill_options_get_count(options, "max_tables", &plan->max_tables, error);
}

rowmill_status refuse_table_options(const rowmill_options *options, rowmill_error *error)
{
    static const char *const NAMES[] = {"split_by", "carry", "keep_nested", "max_tables"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (options_count(options, NAMES[i]) > 0)
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "%s is for related tables (use read_tables, or set tables)",
                                     NAMES[i]);
    if (options_has(options, SAVED_ROOT_OPTION))
        return rowmill_error_set(
            error, ROWMILL_PLAN_ERROR,
            "schema describes related tables (use read_tables, or set tables)");
    return ROWMILL_OK;
}

/* Reads a name backwards, and gives two underscores for each dot. */
typedef struct {
    rowmill_text rest;
    bool is_inside_dot;
} flat_reader;

static char take_last(flat_reader *reader)
{
    char last = reader->rest.data[reader->rest.size - 1];
    reader->is_inside_dot = last == '.' && !reader->is_inside_dot;
    reader->rest.size -= !reader->is_inside_dot;
    return (char)(last == '.' ? '_' : last);
}

/* Whether `path` ends in `name`. If so, `front` is the rest of the path. */
static bool ends_in(rowmill_text path, rowmill_text name, rowmill_text *front)
{
    flat_reader whole = {path, false};
    flat_reader end = {name, false};
    while (end.rest.size > 0)
        if (whole.rest.size == 0 || take_last(&whole) != take_last(&end))
            return false;
    *front = whole.rest;
    return !whole.is_inside_dot;
}

bool flat_names_are_equal(rowmill_text a, rowmill_text b)
{
    rowmill_text front;
    return ends_in(a, b, &front) && front.size == 0;
}

bool plan_name_means_path(const table_plan *plan, rowmill_text name, rowmill_text path)
{
    rowmill_text front;
    rowmill_text table;
    if (ends_in(path, name, &front))
        return front.size == 0 || front.data[front.size - 1] == '.';
    return ends_in(name, path, &front) && ends_in(front, TEXT("."), &table) &&
           text_equals(table, plan->root_table);
}

bool plan_name_means_renamed(const table_plan *plan, rowmill_text name, rowmill_text path)
{
    const char *dot = memrchr(path.data, '.', path.size);
    rowmill_text table = dot != NULL
                             ? table_of_column(name, text_between(dot + 1, path.data + path.size))
                             : TEXT("");
    if (table.size == 0)
        return false;
    for (; dot != NULL; dot = memrchr(path.data, '.', (size_t)(dot - path.data)))
        if (plan_name_means_path(plan, table, text_between(path.data, dot)))
            return true;
    return text_equals(table, plan->root_table);
}

bool plan_keeps_nested(const table_plan *plan, rowmill_text path)
{
    for (size_t i = 0; i < plan->keep_nested.count; i++)
        if (plan_name_means_path(plan, plan->keep_nested.items[i], path))
            return true;
    return false;
}

bool plan_renames(const table_plan *plan, rowmill_text source_path)
{
    const struct plan_rules *rules = plan->rules;
    return rules_at(rules, rules_find(rules, SOURCE_PATHS, source_path))->settings.new_name.data !=
           NULL;
}

rowmill_text table_of_column(rowmill_text name, rowmill_text column_name)
{
    const char *dot = memrchr(name.data, '.', name.size);
    return dot != NULL && text_equals(text_between(dot + 1, name.data + name.size), column_name)
               ? text_between(name.data, dot)
               : TEXT("");
}

bool names_key_column(rowmill_text name)
{
    static const char *const KEYS[] = {"_id", "_parent_id", "_index", "_key"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (table_of_column(name, text_of(KEYS[i])).size > 0)
            return true;
    return false;
}
