#include "base/warnings.h"

#include <stdlib.h>

#include "base/error.h"

static rowmill_text cause_of(const char *message)
{
    const char *end = message + strlen(message);
    for (const char *mark = message; (mark = strstr(mark, PLACE_MARK)) != NULL; mark++)
        end = mark;
    return text_between(message, end);
}

static bool add_message(warning_list *warnings, const char *message)
{
    if (warnings->count > MAX_WARNINGS)
        return true;
    rowmill_text cause = cause_of(message);
    for (size_t i = 0; i < warnings->count; i++)
        if (text_equals(cause_of(warnings->items[i]), cause))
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

bool warnings_add(warning_list *warnings, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    bool is_added = warnings_add_list(warnings, pattern, arguments);
    va_end(arguments);
    return is_added;
}

bool warnings_add_all(warning_list *warnings, const warning_list *others)
{
    for (size_t i = 0; i < others->count; i++)
        if (!add_message(warnings, others->items[i]))
            return false;
    return true;
}

bool warnings_place(warning_list *warnings, size_t first, const char *file, int64_t line)
{
    for (size_t i = first; i < MIN(warnings->count, MAX_WARNINGS); i++) {
        /* This escapes the file's name, as the message has been. */
        rowmill_error place;
        rowmill_error_set(&place, ROWMILL_OK, "%s:%lld", file, (long long)line);
        byte_buffer placed = {0};
        if (!buffer_print(&placed, "%s" PLACE_MARK "%s", warnings->items[i], place.message)) {
            buffer_free(&placed);
            return false;
        }
        free(warnings->items[i]);
        warnings->items[i] = placed.data;
    }
    return true;
}

void warnings_free(warning_list *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        free(warnings->items[i]);
    free(warnings->items);
    *warnings = (warning_list){0};
}
