#include "base/warnings.h"

#include <stdlib.h>

#include "base/error.h"

static bool add_message(warning_list *warnings, const char *message)
{
    if (warnings->count > MAX_WARNINGS)
        return true;
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->items[i], message) == 0)
            return true;
    if (warnings->count == MAX_WARNINGS)
        message = "further warnings are left out";
    char *copy = text_copy(text_of(message));
    if (copy != NULL && ARRAY_PUSH(warnings, copy))
        return true;
    free(copy);
    return false;
}

bool warnings_add_list(warning_list *warnings, const char *pattern, va_list arguments)
{
    rowmill_error escaped;
    error_set_list(&escaped, ROWMILL_OK, pattern, arguments);
    return add_message(warnings, escaped.message);
}

bool warnings_add_all(warning_list *warnings, const warning_list *others)
{
    for (size_t i = 0; i < others->count; i++)
        if (!add_message(warnings, others->items[i]))
            return false;
    return true;
}

void warnings_free(warning_list *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        free(warnings->items[i]);
    free(warnings->items);
    *warnings = (warning_list){0};
}
