#include "plan/option_list.h"

#include "base/text.h"

static const option_spec OPTIONS[] = {
    {"rename", OPTION_MAPPING, SCOPE_TABLE},
    {"drop", OPTION_LIST, SCOPE_TABLE},
    {"columns", OPTION_LIST, SCOPE_TABLE},
    {"rest", OPTION_TEXT, SCOPE_TABLE},
    {"order", OPTION_LIST, SCOPE_TABLE},
    {"flatten", OPTION_FLAG, SCOPE_TABLE},
    {"types", OPTION_MAPPING, SCOPE_TABLE},
    {"date_format", OPTION_PATTERNS, SCOPE_TABLE},
    {"timestamp_format", OPTION_PATTERNS, SCOPE_TABLE},
    {"schema", OPTION_PATH, SCOPE_TABLE},
    {"on_unknown", OPTION_TEXT, SCOPE_TABLE},
    {"infer", OPTION_TEXT, SCOPE_TABLE},
    {"numbers", OPTION_TEXT, SCOPE_TABLE},
    {"dictionary", OPTION_LIST_OR_AUTO, SCOPE_TABLE},
    {"dictionary_min_rows", OPTION_NUMBER, SCOPE_TABLE},
    {"dictionary_max_values", OPTION_NUMBER, SCOPE_TABLE},
    {"dictionary_max_share", OPTION_NUMBER, SCOPE_TABLE},
    {"compute", OPTION_MAPPING, SCOPE_TABLE},
    {"filter", OPTION_TEXT, SCOPE_TABLE},
    {"limit", OPTION_NUMBER, SCOPE_TABLE},
    {"null_values", OPTION_LISTS, SCOPE_TABLE},
    {"clean", OPTION_FLAG, SCOPE_SCAN},
    {"on_error", OPTION_TEXT, SCOPE_TABLE},
    {"decimal_comma", OPTION_FLAG, SCOPE_TABLE},
    {"thousands", OPTION_CHARACTER, SCOPE_TABLE},
    {"max_depth", OPTION_NUMBER, SCOPE_TABLE},
    {"max_columns", OPTION_NUMBER, SCOPE_TABLE},

    {"format", OPTION_TEXT, SCOPE_SCAN},
    {"encoding", OPTION_TEXT, SCOPE_SCAN},
    {"member", OPTION_TEXT, SCOPE_SCAN},
    {"file_column", OPTION_TEXT, SCOPE_SCAN},
    {"lists", OPTION_LIST, SCOPE_SCAN},
    {"allow_empty", OPTION_FLAG, SCOPE_SCAN},
    {"evolve", OPTION_FLAG, SCOPE_SCAN},
    {"save_schema", OPTION_PATH, SCOPE_SCAN},
    {"rejects", OPTION_PATH, SCOPE_SCAN},
    {"max_errors", OPTION_NUMBER, SCOPE_SCAN},
    {"strict", OPTION_FLAG, SCOPE_SCAN},
    {"carry", OPTION_LIST, SCOPE_SCAN},
    {"keep_nested", OPTION_LIST, SCOPE_SCAN},
    {"max_tables", OPTION_NUMBER, SCOPE_SCAN},
    {"threads", OPTION_NUMBER, SCOPE_SCAN},
    {"memory", OPTION_SIZE, SCOPE_SCAN},
    {"batch_size", OPTION_NUMBER, SCOPE_SCAN},
    {"chunk_size", OPTION_SIZE, SCOPE_SCAN},
    {"max_record_size", OPTION_SIZE, SCOPE_SCAN},
    {"max_window_size", OPTION_SIZE, SCOPE_SCAN},
    {"max_expanded_size", OPTION_SIZE, SCOPE_SCAN},

    {"partition", OPTION_TEXT, SCOPE_PARTITION},
    {"survey", OPTION_LIST, SCOPE_PARTITION},
    {"rows_before", OPTION_MAPPING, SCOPE_PARTITION},
    {"name_prefix", OPTION_TEXT, SCOPE_PARTITION},
    {"xsd_fields", OPTION_LIST, SCOPE_PARTITION},
    {"xsd_repeats", OPTION_LIST, SCOPE_PARTITION},
    {"saved_root", OPTION_TEXT, SCOPE_PARTITION},
    {"saved_tables", OPTION_MAPPING, SCOPE_PARTITION},
    {"saved_fields", OPTION_LIST, SCOPE_PARTITION},

    {"rows", OPTION_TEXT, SCOPE_FORMAT},
    {"split_by", OPTION_TEXT, SCOPE_FORMAT},
    {"context", OPTION_MAPPING, SCOPE_FORMAT},
    {"pivot", OPTION_MAPPING, SCOPE_FORMAT},
    {"orient", OPTION_TEXT, SCOPE_FORMAT},
    {"delimiter", OPTION_CHARACTER, SCOPE_FORMAT},
    {"quote_char", OPTION_CHARACTER, SCOPE_FORMAT},
    {"escape_char", OPTION_CHARACTER, SCOPE_FORMAT},
    {"unescape", OPTION_FLAG, SCOPE_FORMAT},
    {"widths", OPTION_LIST, SCOPE_FORMAT},
    {"has_header", OPTION_FLAG, SCOPE_FORMAT},
    {"names", OPTION_LIST, SCOPE_FORMAT},
    {"skip_rows", OPTION_NUMBER, SCOPE_FORMAT},
    {"skip_after_header", OPTION_NUMBER, SCOPE_FORMAT},
    {"skip_footer", OPTION_NUMBER, SCOPE_FORMAT},
    {"pad_rows", OPTION_FLAG, SCOPE_FORMAT},
    {"skip_blank_rows", OPTION_FLAG, SCOPE_FORMAT},
    {"comment_prefix", OPTION_TEXT, SCOPE_FORMAT},
    {"sheet", OPTION_TEXT, SCOPE_FORMAT},
    {"dtd", OPTION_PATH, SCOPE_FORMAT},
    {"attribute_prefix", OPTION_TEXT, SCOPE_FORMAT},
    {"keep_namespaces", OPTION_FLAG, SCOPE_FORMAT},
    {"field_names", OPTION_TEXT, SCOPE_FORMAT},
    {"values", OPTION_TEXT, SCOPE_FORMAT},
    {"pattern", OPTION_TEXT, SCOPE_FORMAT},
    {"multiline", OPTION_FLAG, SCOPE_FORMAT},
    {"year", OPTION_NUMBER, SCOPE_FORMAT},

    {"to", OPTION_TEXT, SCOPE_OUTPUT},
    {"tables", OPTION_FLAG, SCOPE_OUTPUT},
    {"partition_by", OPTION_LIST, SCOPE_OUTPUT},
    {"max_file_size", OPTION_SIZE, SCOPE_OUTPUT},
    {"if_exists", OPTION_TEXT, SCOPE_OUTPUT},
    {"compression", OPTION_TEXT, SCOPE_OUTPUT},
    {"compression_level", OPTION_NUMBER, SCOPE_OUTPUT},
    {"timestamp_unit", OPTION_TEXT, SCOPE_OUTPUT},
    {"row_group_size", OPTION_NUMBER, SCOPE_OUTPUT},
    {"parquet_version", OPTION_NUMBER, SCOPE_OUTPUT},
    {"bloom_filters", OPTION_LIST, SCOPE_OUTPUT},
    {"output_delimiter", OPTION_CHARACTER, SCOPE_OUTPUT},
    {"verbatim", OPTION_FLAG, SCOPE_OUTPUT},
};

const option_spec *option_list_at(size_t index)
{
    return index < COUNT_OF(OPTIONS) ? &OPTIONS[index] : NULL;
}

typedef struct {
    const char *name;
    size_t distance;
} nearest_name;

static void keep_nearer(nearest_name *nearest, const char *name, const char *known)
{
    size_t distance = text_distance(text_of(name), text_of(known));
    if (distance < nearest->distance)
        *nearest = (nearest_name){known, distance};
}

/* NULL if the name is too long to compare. */
static const char *find_nearest(unsigned scopes, const char *const *extra_names, const char *name)
{
    nearest_name nearest = {NULL, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if ((OPTIONS[i].scope & scopes) != 0)
            keep_nearer(&nearest, name, OPTIONS[i].name);
    for (; extra_names != NULL && *extra_names != NULL; extra_names++)
        keep_nearer(&nearest, name, *extra_names);
    return nearest.name;
}

bool option_list_has(unsigned scopes, const char *const *extra_names, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if ((OPTIONS[i].scope & scopes) != 0 && strcmp(OPTIONS[i].name, name) == 0)
            return true;
    for (; extra_names != NULL && *extra_names != NULL; extra_names++)
        if (strcmp(*extra_names, name) == 0)
            return true;
    return false;
}

rowmill_status option_list_check_names(const rowmill_options *options, unsigned scopes,
                                       const char *const *extra_names, rowmill_error *error)
{
    const char *name = NULL;
    for (size_t i = 0; (name = rowmill_options_name_at(options, i)) != NULL; i++) {
        if (option_list_has(scopes, extra_names, name))
            continue;
        const char *nearest = find_nearest(scopes, extra_names, name);
        if (nearest == NULL)
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "\"%.200s\" is not an option",
                                     name);
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "\"%.200s\" is not an option here (the nearest is \"%s\")", name,
                                 nearest);
    }
    return ROWMILL_OK;
}
