/* Quoted text as in SQL, where a quote character inside the text is doubled. */
#ifndef BASE_QUOTED_H
#define BASE_QUOTED_H

#include "base/buffer.h"

/* Returns the position just after the quote that closes the one at `start`, or NULL if there is
 * none before `end`. */
const char *quoted_end(const char *start, const char *end);

/* Appends the text inside `quoted`, which includes its quotes. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool quoted_read(rowmill_text quoted, byte_buffer *out);

/* Appends `text` in double quotes. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool quoted_write(rowmill_text text, byte_buffer *out);

#endif
