/* A list of distinct warnings, in the order in which they were first added. A zeroed struct is
 * empty.
 *
 * A warning may end in PLACE_MARK and a place. Warnings that differ only in that part have one
 * cause, and the list keeps the first of them. */
#ifndef BASE_WARNINGS_H
#define BASE_WARNINGS_H

#include <stdarg.h>

#include "base/buffer.h"

/* After this many warnings, a last one says that the rest are left out. */
enum { MAX_WARNINGS = 100 };

#define PLACE_MARK "; first at "

typedef ARRAY_OF(char *) warning_list;

/* These return false if memory runs out. */
ROWMILL_PRINTF(2, 3) bool warnings_add(warning_list *warnings, const char *pattern, ...);
ROWMILL_PRINTF(2, 0)
bool warnings_add_list(warning_list *warnings, const char *pattern, va_list arguments);
bool warnings_add_all(warning_list *warnings, const warning_list *others);

/* Appends the place to the warnings from index `first` on. */
bool warnings_place(warning_list *warnings, size_t first, const char *file, int64_t line);

void warnings_free(warning_list *warnings);

#endif
