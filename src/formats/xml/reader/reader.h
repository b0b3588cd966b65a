/* The parse loop that the XML and Crystal Reports adapters share. It reads the tags between rows,
 * reads each row by the fast path or the slow path, and skips malformed rows.
 *
 * Most rows repeat the markup of earlier rows, so tokenizing them again would be wasted work. The
 * fast path compares the markup with what it has learnt, and reads only the values. It takes a row
 * whole or not at all:
 *
 *     row --> fast path (replay_kernel.c) -- match --> builder
 *               | no match         ^
 *               v                  | gaps
 *             slow path -- trace --> learner.c
 *
 * The slow path is the tokenizer and the adapter's `read_row`. An adapter's `parse` looks like
 * this:
 *
 *     rowmill_text adapter_state = xml_reader_start(reader, chunk);
 *     while (xml_reader_next(reader, &token)) {
 *         if (token == XML_START && it is a row)
 *             xml_reader_take_row(reader, true);
 *         else
 *             ... set xml_innermost(tokenizer)->mark, carry values ...
 *     }
 *     return xml_reader_finish(reader, adapter_state, consumed); */
#ifndef FORMATS_XML_READER_READER_H
#define FORMATS_XML_READER_READER_H

#include "formats/xml/reader/types.h"
#include "formats/xml/tokenizer/types.h"

void xml_reader_init(xml_reader *reader, const xml_document *document,
                     const xml_row_handler *handler, rowmill_sink *sink);
void xml_reader_free(xml_reader *reader);

/* Starts on a chunk, and returns the adapter's part of its saved state. */
rowmill_text xml_reader_start(xml_reader *reader, const rowmill_chunk *chunk);

/* Releases all earlier text, and reads the next XML_START or XML_END outside rows. Returns false
 * once the parse must stop, for whatever reason. It reports the text before a start tag to the
 * handler, and leaves the text before an end tag to the caller. */
bool xml_reader_next(xml_reader *reader, xml_token *token);

/* Reads the element whose start tag is the latest token as a row. It may instead rewind to before
 * that tag, either to stop there or to have the adapter offer the row again for the slow path.
 *
 * The adapter must treat all rows with the same name and mark alike. With `and_siblings`, the
 * reader may also take the rows of that name that follow directly, without showing them to the
 * adapter. */
void xml_reader_take_row(xml_reader *reader, bool and_siblings);

/* Reads the element whose start tag is the latest token with `read`, without making a row of it.
 * Returns false if the parse stops before the element, or if it is rejected as a malformed
 * record. */
bool xml_reader_take_non_row(xml_reader *reader, xml_element_reader *read);

/* Puts the text before the latest tag, unless it is blank, into the innermost entered element. See
 * adapter/skeleton.h. */
void xml_reader_put_text(xml_reader *reader);

/* Ends the parse of this chunk, so that the next goes on from `checkpoint`. */
void xml_reader_stop_before(xml_reader *reader, xml_checkpoint checkpoint);

/* Saves the tokenizer's state followed by `adapter_state`, and returns the result for `parse`. */
rowmill_status xml_reader_finish(xml_reader *reader, rowmill_text adapter_state, size_t *consumed);

#endif
