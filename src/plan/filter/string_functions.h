/* UTF-8 text taken as characters. All of it is safe on invalid bytes. A result whose `data` is NULL
 * means that memory ran out. */
#ifndef PLAN_FILTER_STRING_FUNCTIONS_H
#define PLAN_FILTER_STRING_FUNCTIONS_H

#include <locale.h>

#include "base/buffer.h"

typedef enum { TO_LOWER, TO_UPPER } case_change;

/* The locale that knows the cases of all letters; 0 if the system cannot give it. */
locale_t letters_open(void);
void letters_close(locale_t letters);

/* With no locale, only ASCII letters change. */
rowmill_text letters_change_case(locale_t letters, rowmill_text text, case_change change,
                                 arena *memory);

size_t letters_count(rowmill_text text);

/* Without any of `unwanted` at either end. */
rowmill_text letters_trim(rowmill_text text, rowmill_text unwanted);

rowmill_text letters_replace(rowmill_text text, rowmill_text from, rowmill_text to, arena *memory);

/* SQL's LIKE, in at most text.size * pattern.size steps. `escape` is one character, or empty. */
bool letters_are_like(rowmill_text text, rowmill_text pattern, rowmill_text escape);

/* Whether a LIKE pattern ends in an escape with nothing to escape. */
bool letters_end_in_escape(rowmill_text pattern, rowmill_text escape);

#endif
