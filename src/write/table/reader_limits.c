#include "write/table/reader_limits.h"

#include "base/error.h"
#include "base/name_table.h"
#include "write/field_flags.h"

/* These are pyarrow's limits, in levels below the row. In Parquet a list takes two. */
enum { MAX_ARROW_DEPTH = 63, MAX_PARQUET_DEPTH = 99 };

typedef struct {
    warning_list *warnings;
    byte_buffer path;       /* Of the fields around the current one, with a dot after each. */
    name_table lower_names; /* From a struct's number and a name in lower case to its place. */
    uint64_t struct_count;
    arena memory;
    bool has_met_nanoseconds;
    bool has_met_clash;
} limit_search;

static const char *name_of(const struct ArrowSchema *field)
{
    return field->name != NULL ? field->name : "";
}

static bool check_name(limit_search *search, const struct ArrowSchema *parent, uint64_t scope,
                       uint32_t place)
{
    rowmill_text name = text_of(name_of(parent->children[place]));
    char *lower = arena_allocate(&search->memory, name.size);
    if (lower == NULL)
        return false;
    for (size_t i = 0; i < name.size; i++)
        lower[i] = ascii_lower(name.data[i]);
    rowmill_text key = {lower, name.size};
    uint32_t earlier = name_table_find(&search->lower_names, scope, key);
    if (earlier == NAME_NOT_FOUND)
        return name_table_set(&search->lower_names, scope, key, place);
    search->has_met_clash = true;
    rowmill_text path = buffer_text(&search->path);
    return warnings_add(search->warnings,
                        "columns \"%.*s%.200s\" and \"%.*s%.200s\" differ only in case, and Spark "
                        "refuses such a Parquet file (try rename)",
                        TEXT_ARGS(path), name_of(parent->children[earlier]), TEXT_ARGS(path),
                        name.data);
}

static bool check_field(limit_search *search, const struct ArrowSchema *field)
{
    if (text_starts_with(text_of(field->format), TEXT("tsn:")) &&
        (field->flags & FLAG_IS_DECLARED) == 0 && !search->has_met_nanoseconds) {
        search->has_met_nanoseconds = true;
        rowmill_text path = {search->path.data, search->path.size - 1};
        return warnings_add(search->warnings,
                            "column \"%.*s\" has nanoseconds, and Spark refuses such a Parquet "
                            "file (try timestamp_unit=\"us\")",
                            TEXT_ARGS(path));
    }
    if (strcmp(field->format, "+m") == 0)
        return check_field(search, field->children[0]->children[1]);
    if (strcmp(field->format, "+s") != 0)
        return field->n_children == 0 || check_field(search, field->children[0]);
    uint64_t scope = search->struct_count++;
    size_t path_size = search->path.size;
    for (uint32_t i = 0; i < field->n_children; i++) {
        if ((!search->has_met_clash && !check_name(search, field, scope, i)) ||
            !buffer_print(&search->path, "%s.", name_of(field->children[i])) ||
            !check_field(search, field->children[i]))
            return false;
        search->path.size = path_size;
    }
    return true;
}

bool warn_of_reader_limits(const struct ArrowSchema *arrow, warning_list *warnings)
{
    limit_search search = {.warnings = warnings};
    bool ok = check_field(&search, arrow);
    buffer_free(&search.path);
    name_table_free(&search.lower_names);
    arena_free(&search.memory);
    return ok;
}

static bool is_too_deep(const struct ArrowSchema *field, int arrow_depth, int parquet_depth)
{
    if (arrow_depth > MAX_ARROW_DEPTH || parquet_depth > MAX_PARQUET_DEPTH)
        return true;
    int levels = strcmp(field->format, "+s") == 0 || strcmp(field->format, "+m") == 0 ? 1 : 2;
    for (int64_t i = 0; i < field->n_children; i++)
        if (is_too_deep(field->children[i], arrow_depth + 1, parquet_depth + levels))
            return true;
    return false;
}

rowmill_status check_reader_depth(const struct ArrowSchema *arrow, rowmill_error *error)
{
    for (int64_t i = 0; i < arrow->n_children; i++) {
        if (!is_too_deep(arrow->children[i], 1, 1))
            continue;
        rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                          "it is nested too deep for the readers of Parquet (set flatten, give it "
                          "the type raw, or write JSON Lines)");
        error_name_column(error, text_of(name_of(arrow->children[i])));
        return ROWMILL_LIMIT_ERROR;
    }
    return ROWMILL_OK;
}
