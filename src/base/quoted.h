/* Text in SQL's quotes, inside which the quote itself is doubled. */
#ifndef BASE_QUOTED_H
#define BASE_QUOTED_H

#include "base/buffer.h"

/* Just past the quote that closes the one at `start`, or NULL if there is none before `end`. */
const char *quoted_end(const char *start, const char *end);

/* Appends what is inside `quoted`, which includes its quotes. False if memory runs out. */
ROWMILL_MUST_CHECK bool quoted_read(rowmill_text quoted, byte_buffer *out);

/* Appends `text` in double quotes. False if memory runs out. */
ROWMILL_MUST_CHECK bool quoted_write(rowmill_text text, byte_buffer *out);

#endif
