#include "plan/plan.h"

#include <stdlib.h>

#include "base/error.h"
#include "plan/expected.h"
#include "plan/filter/parse.h"
#include "plan/options.h"
#include "plan/rules.h"
#include "plan/table_names.h"
#include "value/strptime.h"

/* dictionary="auto" allows this many distinct values regardless of dictionary_max_share. */
enum { DICTIONARY_FLOOR = 16 };

typedef rowmill_status (*option_reader)(table_plan *plan, const rowmill_options *options,
                                        rowmill_error *error);

static rowmill_status read_choices(table_plan *plan, const rowmill_options *options,
                                   rowmill_error *error)
{
    static const char *const ON_UNKNOWN[] = {"error", "ignore", NULL};
    static const char *const ON_ERROR[] = {"fail", "skip", "null", NULL};
    static const char *const INFER[] = {"auto", "all", "none", NULL};
    int on_unknown = 0;
    int on_error = ON_ERROR_FAIL;
    int infer = INFER_AUTO;
    rowmill_status status = rowmill_options_get_bool(options, "flatten", &plan->flatten, error);
    if (status != ROWMILL_OK)
        return status;
    status = options_get_choice(options, "on_unknown", ON_UNKNOWN, &on_unknown, error);
    if (status != ROWMILL_OK)
        return status;
    status = options_get_choice(options, "on_error", ON_ERROR, &on_error, error);
    if (status != ROWMILL_OK)
        return status;
    status = options_get_choice(options, "infer", INFER, &infer, error);
    if (status != ROWMILL_OK)
        return status;
    plan->ignores_unknown = on_unknown == 1;
    plan->on_error = (error_policy)on_error;
    plan->infer = (inference)infer;
    return ROWMILL_OK;
}

static rowmill_status read_shapes(table_plan *plan, const rowmill_options *options,
                                  rowmill_error *error)
{
    static const char *const NUMBERS[] = {"float", "decimal", NULL};
    int numbers = 0;
    rowmill_status status = options_get_choice(options, "numbers", NUMBERS, &numbers, error);
    if (status != ROWMILL_OK)
        return status;
    plan->prefers_decimals = numbers == 1;
    status = rowmill_options_get_bool(options, "allow_empty", &plan->allows_empty, error);
    if (status != ROWMILL_OK)
        return status;
    plan->rules->shapes.gives_types = true;
    return shapes_read(options, &plan->rules->allocator, &plan->rules->shapes, error);
}

static rowmill_status read_counts(table_plan *plan, const rowmill_options *options,
                                  rowmill_error *error)
{
    const struct {
        const char *name;
        int64_t *count;
        int64_t default_count;
    } counts[] = {{"limit", &plan->limit, INT64_MAX},
                  {"max_columns", &plan->max_columns, 10000},
                  {"max_depth", &plan->max_depth, 256},
                  {"dictionary_min_rows", &plan->rules->dictionary_min_rows, 512},
                  {"dictionary_max_values", &plan->rules->dictionary_max_values, 256}};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        *counts[i].count = counts[i].default_count;
        rowmill_status status =
            rowmill_options_get_count(options, counts[i].name, counts[i].count, error);
        if (status != ROWMILL_OK)
            return status;
    }
    /* Columns are visited recursively, and this many levels fit on a thread's stack. */
    enum { DEEPEST = 2000 };
    if (plan->max_depth > DEEPEST)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "max_depth can be at most %d", DEEPEST);
    return ROWMILL_OK;
}

static rowmill_status read_share(table_plan *plan, const rowmill_options *options,
                                 rowmill_error *error)
{
    const char *text = rowmill_options_get(options, "dictionary_max_share");
    scalar share = {.float64 = 0.05};
    if (text != NULL && (value_read(text_of(text), (value_type){.id = TYPE_FLOAT64},
                                    &STANDARD_SPELLING, &share) != READ_OK ||
                         !(share.float64 >= 0 && share.float64 <= 1)))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "dictionary_max_share must be from 0 to 1, not \"%.200s\"", text);
    plan->rules->dictionary_max_share = share.float64;
    return ROWMILL_OK;
}

static bool is_one_separator(rowmill_text text)
{
    return text.size > 0 && text_find_invalid_utf8(text) == text.size && string_length(text) == 1 &&
           !is_digit(text.data[0]) && strchr("+-eE", text.data[0]) == NULL;
}

static rowmill_status read_number_spelling(table_plan *plan, const rowmill_options *options,
                                           rowmill_error *error)
{
    spelling *written = &plan->rules->written;
    bool has_comma = false;
    rowmill_status status = rowmill_options_get_bool(options, "decimal_comma", &has_comma, error);
    if (rowmill_options_get(options, "decimal_comma") != NULL)
        written->decimal_mark = has_comma ? ',' : '.';
    const char *thousands = rowmill_options_get(options, "thousands");
    if (status != ROWMILL_OK || thousands == NULL)
        return status;
    if (!is_one_separator(text_of(thousands)))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "thousands must be one character that is no part of a number, "
                                 "such as \",\", not \"%.200s\"",
                                 thousands);
    if (thousands[0] == written->decimal_mark)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "thousands is \"%s\", which decimal_comma makes the decimal mark "
                                 "(change one of them)",
                                 thousands);
    memcpy(written->thousands, thousands, strlen(thousands));
    return ROWMILL_OK;
}

static rowmill_status read_clean(table_plan *plan, const rowmill_options *options,
                                 rowmill_error *error)
{
    rowmill_status status = rowmill_options_get_bool(options, "clean", &plan->is_clean, error);
    plan->rules->written.is_clean = plan->is_clean;
    return status;
}

/* Reads the entries for all columns. Those that name a column are read with the other names. */
static rowmill_status read_null_values(table_plan *plan, const rowmill_options *options,
                                       rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    rowmill_text *words =
        arena_allocate(&rules->allocator, options_count(options, "null_values") * sizeof *words);
    if (words == NULL)
        return error_out_of_memory(error);
    size_t count = 0;
    const char *key = NULL;
    const char *text = NULL;
    for (size_t i = 0; rowmill_options_get_at(options, "null_values", i, &key, &text); i++)
        if (key == NULL &&
            (words[count++] = arena_copy(&rules->allocator, text_of(text))).data == NULL)
            return error_out_of_memory(error);
    if (count == 0)
        return ROWMILL_OK;
    rules->nulls = null_set_new(NULL, words, count, &rules->allocator);
    return rules->nulls != NULL ? ROWMILL_OK : error_out_of_memory(error);
}

static rowmill_status add_reference(struct plan_rules *rules, name_reference reference,
                                    rowmill_text name, rowmill_error *error)
{
    reference.spelled = reference.bound = arena_copy(&rules->allocator, name);
    return reference.spelled.data != NULL && ARRAY_PUSH(&rules->references, reference)
               ? ROWMILL_OK
               : error_out_of_memory(error);
}

static rowmill_status read_type(struct plan_rules *rules, name_use use, const char *name,
                                const char *text, rowmill_error *error)
{
    declared_type *type = arena_allocate(&rules->allocator, sizeof *type);
    if (type == NULL)
        return error_out_of_memory(error);
    rowmill_status status = declared_parse(text_of(text), &rules->allocator, type, error);
    if (status == ROWMILL_PLAN_ERROR)
        error_name_column(error, text_of(name));
    if (status != ROWMILL_OK)
        return status;
    return add_reference(
        rules,
        (name_reference){.use = use,
                         .type = type,
                         .is_pattern = use == USE_TYPES && name_is_pattern(text_of(name))},
        text_of(name), error);
}

/* Reads one entry of `rename`, `date_format` or `timestamp_format`. A format whose `name` is NULL
 * applies to all columns. */
static rowmill_status read_text(struct plan_rules *rules, name_use use, const char *name,
                                const char *text, rowmill_error *error)
{
    time_unit unit = UNIT_SECOND;
    bool may_be_epoch = use == USE_TIMESTAMP_FORMAT;
    if (use != USE_RENAME && strchr(text, '%') == NULL &&
        !(may_be_epoch && format_is_epoch(text, &unit)))
        return rowmill_error_set(
            error, ROWMILL_PLAN_ERROR,
            "%s: \"%.200s\" is not a strptime pattern, such as %%d.%%m.%%Y%s", USE_NAMES[use], text,
            may_be_epoch ? ", nor epoch_s, epoch_ms, epoch_us or epoch_ns" : "");
    rowmill_text value = arena_copy(&rules->allocator, text_of(text));
    if (value.data == NULL)
        return error_out_of_memory(error);
    if (name != NULL)
        return add_reference(rules, (name_reference){.use = use, .value = value}, text_of(name),
                             error);
    if (use == USE_DATE_FORMAT)
        rules->written.date_format = value.data;
    else
        rules->written.timestamp_format = value.data;
    return ROWMILL_OK;
}

static rowmill_status read_column_nulls(struct plan_rules *rules, const char *name,
                                        const char *list, rowmill_error *error)
{
    const null_set *nulls = null_set_from_list(rules->nulls, text_of(list), &rules->allocator);
    if (nulls == NULL)
        return error_out_of_memory(error);
    return add_reference(rules, (name_reference){.use = USE_NULL_VALUES, .nulls = nulls},
                         text_of(name), error);
}

static rowmill_status read_entry(struct plan_rules *rules, name_use use, const char *key,
                                 const char *value, rowmill_error *error)
{
    if (use == USE_NULL_VALUES)
        return key != NULL ? read_column_nulls(rules, key, value, error) : ROWMILL_OK;
    if (use == USE_DATE_FORMAT || use == USE_TIMESTAMP_FORMAT)
        return read_text(rules, use, key, value, error);
    bool is_mapping = use == USE_RENAME || use == USE_TYPES || use == USE_SCHEMA;
    if (is_mapping && key == NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "%s is a mapping, so \"%.200s\" needs the name of a column as its "
                                 "key",
                                 USE_NAMES[use], value);
    if (!is_mapping && key != NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "%s is a list of names, so \"%.200s\" can have no value",
                                 USE_NAMES[use], key);
    if (!is_mapping)
        return add_reference(rules, (name_reference){.use = use}, text_of(value), error);
    return use == USE_RENAME ? read_text(rules, use, key, value, error)
                             : read_type(rules, use, key, value, error);
}

static rowmill_status parse_expressions(struct plan_rules *rules, const rowmill_options *options,
                                        rowmill_error *error)
{
    if (options_count(options, "filter") > 1)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "filter is one expression (join its conditions with AND)");
    named_expression *computed =
        arena_allocate(&rules->allocator, options_count(options, "compute") * sizeof *computed);
    if (computed == NULL)
        return error_out_of_memory(error);
    size_t count = 0;
    for (named_expression one;
         rowmill_options_get_at(options, "compute", count, &one.name, &one.expression);) {
        if (one.name == NULL || text_find_invalid_utf8(text_of(one.name)) < strlen(one.name))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "compute is a mapping, so \"%.200s\" needs the name of a "
                                     "column, in UTF-8, as its key",
                                     one.expression);
        computed[count++] = one;
    }
    return filter_parse(rowmill_options_get(options, "filter"), computed, count, &rules->filter,
                        error);
}

static rowmill_status add_computed(struct plan_rules *rules, size_t index, rowmill_error *error)
{
    declared_type *type = arena_allocate(&rules->allocator, sizeof *type);
    if (type == NULL)
        return error_out_of_memory(error);
    *type = (declared_type){.form = DECLARED_PLAIN};
    bool has_type = filter_computed_type(rules->filter, index, &type->type);
    return add_reference(rules,
                         (name_reference){.use = USE_COMPUTE, .type = has_type ? type : NULL},
                         filter_computed_name(rules->filter, index), error);
}

static rowmill_status read_filter(table_plan *plan, const rowmill_options *options,
                                  rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    if (rowmill_options_get(options, "filter") == NULL && options_count(options, "compute") == 0)
        return ROWMILL_OK;
    rowmill_status status = parse_expressions(rules, options, error);
    plan->filter = rules->filter;
    for (size_t i = 0; status == ROWMILL_OK && i < rules->filter->inputs.count; i++) {
        const filter_input *input = rules->filter->inputs.items[i];
        status = add_reference(
            rules,
            (name_reference){.use = USE_FILTER, .is_only_in_compute = input->is_only_in_compute},
            input->name, error);
    }
    for (size_t i = 0; status == ROWMILL_OK && i < rules->filter->computed.count; i++)
        status = add_computed(rules, i, error);
    return status;
}

static rowmill_status read_names(table_plan *plan, const rowmill_options *options,
                                 rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    bool is_auto = options_is_single(options, "dictionary") &&
                   strcmp(rowmill_options_get(options, "dictionary"), "auto") == 0;
    rules->has_schema = options_has(options, "schema") && !rules->shapes.evolves;
    plan->auto_dictionary = is_auto && !rules->has_schema;
    plan->selects = options_has(options, "columns");
    plan->renames = options_has(options, "rename");
    for (name_use use = 0; use < USE_COUNT; use++) {
        if (use == USE_FILTER || use == USE_COMPUTE || (use == USE_DICTIONARY && is_auto) ||
            (use == USE_SCHEMA && !rules->has_schema))
            continue;
        const char *key;
        const char *value;
        for (size_t i = 0; rowmill_options_get_at(options, USE_NAMES[use], i, &key, &value); i++) {
            rowmill_status status = read_entry(rules, use, key, value, error);
            if (status != ROWMILL_OK)
                return status;
        }
    }
    return ROWMILL_OK;
}

/* These are no references, because a field that the input lacks is no mistake of the user's. */
static rowmill_status read_adapter_types(table_plan *plan, const rowmill_options *options,
                                         rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    const rowmill_options *declared = options_adapter_types(options);
    const char *path;
    const char *text;
    for (size_t i = 0; rowmill_options_get_at(declared, "types", i, &path, &text); i++) {
        declared_type *type = arena_allocate(&rules->allocator, sizeof *type);
        uint32_t node = rules_add(rules, SOURCE_PATHS, text_of(path));
        if (type == NULL || node == NAME_NOT_FOUND)
            return error_out_of_memory(error);
        rowmill_status status = declared_parse(text_of(text), &rules->allocator, type, error);
        if (status != ROWMILL_OK)
            return status;
        rules->nodes.items[node].adapter_type = type;
    }
    return ROWMILL_OK;
}

static const name_reference *find_reference(const struct plan_rules *rules, name_use use,
                                            rowmill_text name)
{
    for (size_t i = 0; i < rules->references.count; i++)
        if (rules->references.items[i].use == use &&
            text_equals(rules->references.items[i].spelled, name))
            return &rules->references.items[i];
    return NULL;
}

/* The column of `rest` comes last in `columns` and `schema`, unless they give it a place. */
static rowmill_status read_rest(table_plan *plan, const rowmill_options *options,
                                rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    const char *name = rowmill_options_get(options, "rest");
    if (name == NULL)
        return ROWMILL_OK;
    if (!plan->selects && !rules->has_schema)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "rest holds the fields that columns or schema leaves out (give "
                                 "one of them)");
    plan->rest = arena_copy(&rules->allocator, text_of(name));
    if (plan->rest.data == NULL)
        return error_out_of_memory(error);
    for (name_use use = 0; use < USE_COUNT; use++) {
        const name_reference *named = find_reference(rules, use, plan->rest);
        const declared_type *type = named != NULL ? named->type : NULL;
        bool agrees = use == USE_COLUMNS || use == USE_ORDER || use == USE_RENAME ||
                      (type != NULL && type->is_map && type->members->form == DECLARED_PLAIN &&
                       type->members->type.id == TYPE_STRING);
        if (named != NULL && !agrees)
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "rest makes \"%.200s\" a map<string> of the other fields, but "
                                     "%s names it too (give rest another name)",
                                     name, USE_NAMES[use]);
        bool is_listed =
            use == USE_COLUMNS ? plan->selects : use == USE_SCHEMA && rules->has_schema;
        name_reference added = {.use = use, .type = use == USE_SCHEMA ? &REST_TYPE : NULL};
        if (named == NULL && is_listed &&
            add_reference(rules, added, plan->rest, error) != ROWMILL_OK)
            return ROWMILL_OUT_OF_MEMORY;
    }
    return ROWMILL_OK;
}

static rowmill_status read_plan(table_plan *plan, const rowmill_options *options,
                                rowmill_error *error)
{
    static const option_reader READERS[] = {
        read_choices,         read_shapes,        read_counts,      read_share,
        read_number_spelling, read_clean,         read_null_values, read_names,
        read_filter,          read_adapter_types, read_rest,        plan_read_table_options};
    plan->rules = calloc(1, sizeof *plan->rules);
    if (plan->rules == NULL)
        return error_out_of_memory(error);
    for (int i = 0; i < ROOT_COUNT; i++)
        if (!ARRAY_PUSH(&plan->rules->nodes, (rule){0}))
            return error_out_of_memory(error);
    for (size_t i = 0; i < COUNT_OF(READERS); i++) {
        rowmill_status status = READERS[i](plan, options, error);
        if (status != ROWMILL_OK)
            return status;
    }
    plan->infers_maps = true;
    const plan_shapes *shapes = &plan->rules->shapes;
    plan->names_columns =
        plan->rules->references.count > 0 || shapes->evolves || shapes->xsd.count > 0;
    rowmill_status status = rules_index(plan, error);
    if (status != ROWMILL_OK)
        return status;
    return rules_bind_filter(plan, error);
}

rowmill_status plan_new(const rowmill_options *options, table_plan **plan, rowmill_error *error)
{
    *plan = calloc(1, sizeof **plan);
    if (*plan == NULL)
        return error_out_of_memory(error);
    rowmill_status status = read_plan(*plan, options, error);
    if (status != ROWMILL_OK) {
        plan_free(*plan);
        *plan = NULL;
    }
    return status;
}

/* A bare plan cannot tell which column a name means. A word that means null in any column must not
 * hide how that column spells its numbers, so it means null in all. */
static bool share_null_values(struct plan_rules *rules, const rowmill_options *options)
{
    byte_buffer lists = {0};
    const char *key = NULL;
    const char *list = NULL;
    bool ok = true;
    for (size_t i = 0; ok && rowmill_options_get_at(options, "null_values", i, &key, &list); i++)
        ok = key == NULL || buffer_print(&lists, "%s%s", lists.size > 0 ? "," : "", list);
    if (ok && lists.size > 0) {
        rules->nulls = null_set_from_list(rules->nulls, buffer_text(&lists), &rules->allocator);
        ok = rules->nulls != NULL;
    }
    buffer_free(&lists);
    return ok;
}

rowmill_status plan_new_bare(const rowmill_options *all, const char *rows, table_plan **plan,
                             rowmill_error *error)
{
    static const char *const kept[] = {
        ROOT_TABLE_OPTION, "null_values", "decimal_comma", "thousands",        "on_error",
        "max_depth",       "max_columns", "date_format",   "timestamp_format", "clean"};
    rowmill_options *options = rowmill_options_new();
    bool ok = options != NULL && options_set_adapter_types(options, options_adapter_types(all));
    for (size_t i = 0; ok && i < COUNT_OF(kept); i++) {
        const char *key = NULL;
        const char *value = NULL;
        for (size_t at = 0; ok && rowmill_options_get_at(all, kept[i], at, &key, &value); at++)
            ok = key != NULL || rowmill_options_add(options, kept[i], value) == ROWMILL_OK;
    }
    rowmill_status status = ok ? plan_new(options, plan, error) : error_out_of_memory(error);
    rowmill_options_free(options);
    /* A name in the options may mean a member of a struct, however many that has. */
    if (status != ROWMILL_OK)
        return status;
    (*plan)->infers_maps = false;
    struct plan_rules *rules = (*plan)->rules;
    rules->shapes.gives_types = false;
    status = shapes_read(all, &rules->allocator, &rules->shapes, error);
    if (status == ROWMILL_OK)
        status = plan_enter_rows(*plan, rows, error);
    if (status == ROWMILL_OK && !share_null_values(rules, all))
        status = error_out_of_memory(error);
    if (status != ROWMILL_OK) {
        plan_free(*plan);
        *plan = NULL;
    }
    return status;
}

rowmill_status plan_enter_rows(table_plan *plan, const char *rows, rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    plan->has_flat_input = rows == NULL;
    if (rows == NULL)
        return ROWMILL_OK;
    rowmill_status status =
        shapes_enter_rows(&rules->shapes, text_of(rows), &rules->allocator, error);
    return status == ROWMILL_OK && rules->shapes.gives_types ? plan_check_expected(plan, error)
                                                             : status;
}

void plan_free(table_plan *plan)
{
    if (plan != NULL && plan->rules != NULL) {
        filter_free(plan->rules->filter);
        name_table_free(&plan->rules->saved_paths);
        free(plan->rules->saved_names.items);
        shapes_free(&plan->rules->shapes);
        name_table_free(&plan->rules->children);
        free(plan->rules->nodes.items);
        free(plan->rules->references.items);
        arena_free(&plan->rules->allocator);
        free(plan->rules);
    }
    free(plan);
}

bool plan_suits_dictionary(const table_plan *plan, int64_t rows, int64_t distinct)
{
    const struct plan_rules *rules = plan->rules;
    return rows >= rules->dictionary_min_rows && distinct <= rules->dictionary_max_values &&
           (distinct <= DICTIONARY_FLOOR ||
            (double)distinct / (double)rows <= rules->dictionary_max_share);
}

bool plan_add_dictionary(table_plan *plan, rowmill_text path)
{
    uint32_t node = rules_add(plan->rules, NEW_PATHS, path);
    if (node != NAME_NOT_FOUND)
        plan->rules->nodes.items[node].became_dictionary = true;
    return node != NAME_NOT_FOUND;
}
