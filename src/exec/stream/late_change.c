#include "exec/stream/late_change.h"

#include "base/error.h"

const char *first_changed_column(const output_schema *before, const output_schema *after)
{
    for (size_t i = 0; i < after->row.member_count; i++)
        if (i >= before->row.member_count ||
            !output_field_equals(&before->row.members[i], &after->row.members[i]))
            return after->row.members[i].name.data;
    for (size_t i = 0; i < after->row.member_count; i++)
        if (output_field_has_new_marks(&before->row.members[i], &after->row.members[i]))
            return after->row.members[i].name.data;
    return NULL;
}

rowmill_status fail_as_widened(const char *name, rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_WIDENED, "a late value or column has widened the schema");
    if (name != NULL)
        error_name_column(error, text_of(name));
    return ROWMILL_WIDENED;
}

rowmill_status fail_as_misfit(const char *name, rowmill_error *error)
{
    rowmill_error_set(
        error, ROWMILL_SCHEMA_ERROR,
        "its shape does not fit the stream's schema (try infer=\"all\", or declare it in schema)");
    error_name_column(error, text_of(name != NULL ? name : ""));
    return ROWMILL_SCHEMA_ERROR;
}
