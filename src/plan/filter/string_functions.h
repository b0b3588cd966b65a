/* The filter's string functions, which work on UTF-8 characters rather than bytes. All of them are
 * safe on invalid UTF-8. A result whose `data` is NULL means that memory ran out. */
#ifndef PLAN_FILTER_STRING_FUNCTIONS_H
#define PLAN_FILTER_STRING_FUNCTIONS_H

#include <locale.h>

#include "base/buffer.h"

typedef enum { TO_LOWER, TO_UPPER } case_change;

/* Opens a locale that knows the case of every Unicode letter. Returns 0 if the system has none. */
locale_t string_locale_open(void);
void string_locale_close(locale_t locale);

/* If `locale` is 0, only ASCII letters change. */
rowmill_text string_change_case(locale_t locale, rowmill_text text, case_change change,
                                arena *allocator);

size_t string_length(rowmill_text text);

/* These remove all the characters in `unwanted` from one end of the text. */
rowmill_text string_trim_start(rowmill_text text, rowmill_text unwanted);
rowmill_text string_trim_end(rowmill_text text, rowmill_text unwanted);

rowmill_text string_replace(rowmill_text text, rowmill_text from, rowmill_text to,
                            arena *allocator);

/* Implements SQL's LIKE, in at most text.size * pattern.size steps. `escape` is one character, or
 * empty. */
bool string_is_like(rowmill_text text, rowmill_text pattern, rowmill_text escape);

/* Returns whether a LIKE pattern ends in an escape character that has nothing to escape. */
bool string_ends_in_escape(rowmill_text pattern, rowmill_text escape);

#endif
