#include "adapter/open_context.h"

#include <stdio.h>

#include "base/error.h"
#include "plan/declared.h"

const rowmill_options *rowmill_opening_options(const rowmill_opening *opening)
{
    return opening->options;
}

rowmill_text rowmill_opening_head(const rowmill_opening *opening)
{
    return opening->head;
}

bool rowmill_opening_head_is_whole(const rowmill_opening *opening)
{
    return opening->head_is_whole;
}

rowmill_status rowmill_opening_extend_head(rowmill_opening *opening, rowmill_error *error)
{
    return opening->move_head(opening, 0, error);
}

rowmill_status rowmill_opening_advance_head(rowmill_opening *opening, size_t size,
                                            rowmill_error *error)
{
    return opening->move_head(opening, size, error);
}

bool rowmill_opening_has_member(const rowmill_opening *opening, const char *name)
{
    return opening->has_member(opening, name);
}

rowmill_status rowmill_opening_enter_member(rowmill_opening *opening, const char *name,
                                            rowmill_error *error)
{
    return opening->enter_members(opening, &name, 1, error);
}

static rowmill_status check_type(const char *text, rowmill_error *error)
{
    arena memory = {0};
    declared_type type = {0};
    rowmill_status status = declared_parse(text_of(text), &memory, &type, error);
    declared_form form = status == ROWMILL_OK ? declared_item(&type)->form : DECLARED_PLAIN;
    arena_free(&memory);
    if (form == DECLARED_STRUCT || form == DECLARED_RAW)
        return rowmill_error_set(
            error, ROWMILL_MISUSE,
            "an adapter cannot declare \"%.200s\" (declare the members of a struct one by one)",
            text);
    return status;
}

rowmill_status rowmill_opening_declare(rowmill_opening *opening, const char *path, const char *type,
                                       rowmill_error *error)
{
    rowmill_status status = check_type(type, error);
    if (status != ROWMILL_OK) {
        error_name_column(error, text_of(path));
        return status;
    }
    if (opening->declared == NULL)
        opening->declared = rowmill_options_new();
    if (opening->declared == NULL ||
        rowmill_options_put(opening->declared, "types", path, type) != ROWMILL_OK)
        return error_out_of_memory(error);
    return ROWMILL_OK;
}

const void *rowmill_opening_first_format(const rowmill_opening *opening)
{
    return opening->first_format;
}

void rowmill_opening_skip(rowmill_opening *opening, size_t header_bytes)
{
    opening->header_bytes = MIN(header_bytes, opening->head.size);
}

void rowmill_opening_warn(rowmill_opening *opening, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    opening->out_of_memory |= !warnings_add_list(&opening->warnings, pattern, arguments);
    va_end(arguments);
}

void rowmill_opening_leave_out(rowmill_opening *opening, rowmill_text path, int64_t count,
                               bool is_expected)
{
    left_out_path *entry = left_out_find(&opening->left_out, path);
    if (entry != NULL)
        left_out_count(entry, MAX(count, 0), is_expected, NULL);
    else
        opening->out_of_memory = true;
}

void rowmill_opening_describe(rowmill_opening *opening, const char *option, const char *value)
{
    if (opening->findings != NULL)
        opening->out_of_memory |=
            rowmill_options_set(opening->findings, option, value) != ROWMILL_OK;
}

void rowmill_opening_offer_rows(rowmill_opening *opening, const char *path, int64_t count)
{
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%lld", (long long)count);
    if (opening->findings != NULL)
        opening->out_of_memory |=
            rowmill_options_put(opening->findings, "candidates", path, digits) != ROWMILL_OK;
}
