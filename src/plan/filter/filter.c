#include "plan/filter/filter.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "plan/filter/tree.h"

/* An error quotes at most this much of the expression. */
enum { EXCERPT_BYTES = 24 };

void filter_free(filter *compiled)
{
    if (compiled == NULL)
        return;
    for (size_t i = 0; i < compiled->patterns.count; i++)
        regex_free(compiled->patterns.items[i]);
    free(compiled->patterns.items);
    free(compiled->inputs.items);
    string_locale_close(compiled->locale);
    arena_free(&compiled->allocator);
    free(compiled);
}

size_t filter_input_count(const filter *compiled)
{
    return compiled->inputs.count;
}

spelling filter_cell_spelling(const filter *compiled, uint32_t cell)
{
    filter_input *const *input = compiled->inputs.items;
    while ((*input)->cell != cell)
        input++;
    return (*input)->written;
}

rowmill_status filter_refuse(const filter *compiled, size_t position, rowmill_error *error,
                             const char *pattern, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, pattern);
    (void)vsnprintf(reason, sizeof reason, pattern, arguments);
    va_end(arguments);

    rowmill_text whole = compiled->expression;
    size_t character = string_length((rowmill_text){whole.data, position}) + 1;
    if (position == whole.size)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "filter: at character %zu, the end: %s",
                                 character, reason);
    rowmill_text excerpt = {whole.data + position, MIN(whole.size - position, EXCERPT_BYTES)};
    excerpt.size = text_find_invalid_utf8(excerpt);
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "filter: at character %zu, near `%.*s`: %s",
                             character, TEXT_ARGS(excerpt), reason);
}

rowmill_status filter_refuse_list(rowmill_text column, rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                      "filter cannot read a list, or what is inside one (filter the table "
                      "afterwards)");
    error_name_column(error, column);
    return ROWMILL_PLAN_ERROR;
}
