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
    free(compiled->computed.items);
    string_locale_close(compiled->locale);
    arena_free(&compiled->allocator);
    free(compiled);
}

size_t filter_input_count(const filter *compiled)
{
    return compiled->inputs.count;
}

bool filter_has_condition(const filter *compiled)
{
    return compiled->root != NULL;
}

size_t filter_computed_count(const filter *compiled)
{
    return compiled != NULL ? compiled->computed.count : 0;
}

bool filter_computes(const filter *compiled, rowmill_text name)
{
    for (size_t i = 0; i < filter_computed_count(compiled); i++)
        if (text_equals(compiled->computed.items[i].name, name))
            return true;
    return false;
}

rowmill_text filter_computed_name(const filter *compiled, size_t index)
{
    return compiled->computed.items[index].name;
}

bool filter_computed_type(const filter *compiled, size_t index, value_type *type)
{
    const filter_node *root = compiled->computed.items[index].root;
    switch (root->kind) {
    case NODE_COLUMN:
    case NODE_COALESCE:
        return false;
    case NODE_LITERAL:
        *type = (value_type){.id = TYPE_STRING};
        return root->parsed.kind == OPERAND_TEXT;
    case NODE_ARITHMETIC:
        *type = (value_type){.id = TYPE_FLOAT64};
        return root->symbol == '/';
    case NODE_LENGTH:
        *type = (value_type){.id = TYPE_INT64};
        return true;
    case NODE_TRY_CAST:
        *type = root->target;
        return true;
    default:
        *type = (value_type){.id = root->kind >= NODE_COMPARISON ? TYPE_BOOL : TYPE_STRING};
        return true;
    }
}

bool filter_is_shown(const filter *compiled)
{
    return compiled->is_shown;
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

    char subject[256] = "filter";
    size_t start = 0;
    for (size_t i = 0; i < compiled->computed.count; i++) {
        const computed_column *computed = &compiled->computed.items[i];
        if (computed->position > position)
            break;
        start = computed->position;
        (void)snprintf(subject, sizeof subject, "compute \"%.*s\"", TEXT_ARGS(computed->name));
    }
    rowmill_text whole = text_of(compiled->expression.data + start);
    position -= start;
    size_t character = string_length((rowmill_text){whole.data, position}) + 1;
    if (position == whole.size)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s: at character %zu, the end: %s",
                                 subject, character, reason);
    rowmill_text excerpt = {whole.data + position, MIN(whole.size - position, EXCERPT_BYTES)};
    excerpt.size = text_find_invalid_utf8(excerpt);
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s: at character %zu, near `%.*s`: %s",
                             subject, character, TEXT_ARGS(excerpt), reason);
}

rowmill_status filter_refuse_list(rowmill_text column, rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                      "filter and compute cannot read a list, or what is inside one (apply them "
                      "to the table afterwards)");
    error_name_column(error, column);
    return ROWMILL_PLAN_ERROR;
}
