/* The color codes that a logger writes for a terminal, such as ESC[1;31m. They are ignored while
 * the fields of a known log are matched, and stay in its message. */
#ifndef FORMATS_REGEX_COLORS_H
#define FORMATS_REGEX_COLORS_H

#include "base/buffer.h"

/* Returns the end of the color codes at `at`, which is `at` if there are none. */
const char *colors_skip(const char *at);

/* If `line` has an escape character, makes it a copy without color codes, which is in `copy` and is
 * followed by padding. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool colors_remove(rowmill_text *line, byte_buffer *copy);

/* Returns what follows the first `count` bytes of `line` that are not part of a color code. */
rowmill_text colors_drop_visible(rowmill_text line, size_t count);

#endif
