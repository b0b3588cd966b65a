/* The directives of a W3C or Zeek log, which are lines that start with # and say what the fields of
 * the later lines are. */
#ifndef FORMATS_DIRECTIVES_LAYOUT_H
#define FORMATS_DIRECTIVES_LAYOUT_H

#include "base/buffer.h"

typedef enum { DIALECT_W3C, DIALECT_ZEEK } log_dialect;

/* The directives that change how lines are read. A W3C log has only the first. */
typedef enum {
    DIRECTIVE_FIELDS,
    DIRECTIVE_TYPES,
    DIRECTIVE_SEPARATOR,
    DIRECTIVE_SET_SEPARATOR,
    DIRECTIVE_EMPTY_FIELD,
    DIRECTIVE_UNSET_FIELD,
    DIRECTIVE_COUNT
} directive_id;

/* The latest value of each directive. A zeroed struct has none. */
typedef struct {
    byte_buffer values[DIRECTIVE_COUNT];
} line_layout;

typedef enum { DIRECTIVE_APPLIED, DIRECTIVE_UNUSED, DIRECTIVE_OUT_OF_MEMORY } directive_result;

/* Applies a line that starts with #. */
directive_result layout_apply(line_layout *layout, log_dialect dialect, rowmill_text line);

/* Returns the directive's value, or its default. */
rowmill_text layout_get(const line_layout *layout, directive_id id);

/* A layout is saved as the parser's state. These return false if memory runs out. */
ROWMILL_MUST_CHECK bool layout_save(const line_layout *layout, byte_buffer *saved);
ROWMILL_MUST_CHECK bool layout_load(line_layout *layout, rowmill_text saved);

void layout_free(line_layout *layout);

/* Removes and returns the text up to `separator`. After the last, `rest->data` is NULL. */
static inline rowmill_text take_until(rowmill_text *rest, char separator)
{
    rowmill_text all = *rest;
    const char *end = memchr(all.data, separator, all.size);
    *rest = end != NULL ? text_between(end + 1, all.data + all.size) : (rowmill_text){0};
    return end != NULL ? text_between(all.data, end) : all;
}

#endif
