/* What the C tests share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"
#include "rowmill/rowmill.h"

/* Options as "name=value" lines: "format=csv\ncolumns+=a\ntypes[a]=int64". */
rowmill_options *options_from_lines(const char *lines);

/* A schema as "a:int64 b:{c:string} d:[float64]". */
void render_schema(const struct ArrowSchema *schema, byte_buffer *out);

/* Each row as a line such as `1 {"x"} [2.5 null]`. Text is quoted and otherwise as it is. */
void render_rows(const struct ArrowSchema *schema, const struct ArrowArray *batch,
                 byte_buffer *out);

/* The schema and the rows of a stream, which it releases, and how it ended. */
rowmill_status render_stream(struct ArrowArrayStream *stream, byte_buffer *out,
                             rowmill_error *error);

/* A scan of `input`, named "in"; NULL if the options are refused. */
rowmill_scan *scan_of(rowmill_text input, const rowmill_options *options, rowmill_error *error);

/* Each check below reads `input`, named "in", with every kernel, several thread counts, and a cut
 * at every byte, and fails unless all give the same rows, figures, warnings and error. */

/* `expected` is the schema and then the rows, each on a line. */
void check_table(const char *input, const char *options, const char *expected);
void check_error(const char *input, const char *options, rowmill_status status,
                 const char *part_of_message);
void check_warning(const char *input, const char *options, const char *part_of_warning);

/* The same reading, for tests that look at the result themselves: the table as above or "error: "
 * and the message, then a line "warning: ..." for each. The caller frees it. */
char *read_every_way(rowmill_text input, const char *options);

char *read_every_way_with(rowmill_text input, const rowmill_options *options,
                          rowmill_status *status);

#endif
