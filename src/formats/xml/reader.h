/* What the adapters of XML share: the walk between rows, the taking of rows, by prediction where it
 * hits, and the skipping of malformed ones. A dialect's `parse` is:
 *
 *     rowmill_text own_state = xml_reader_start(reader, chunk);
 *     while (xml_reader_next(reader, &token)) {
 *         if (token == XML_START && it is a row)
 *             xml_reader_take_row(reader, true);
 *         else
 *             ... set xml_innermost(tokens)->mark, carry values ...
 *     }
 *     return xml_reader_finish(reader, own_state, consumed); */
#ifndef FORMATS_XML_READER_H
#define FORMATS_XML_READER_H

#include "formats/xml/learner.h"

typedef struct xml_reader xml_reader;

/* Reads the element whose start tag is the latest token. Returns XML_END, or else the XML_CUT or
 * XML_FAULT that stopped it, in which case structs may be left open. */
typedef xml_token xml_element_reader(xml_reader *reader);

typedef struct {
    xml_element_reader *read_row; /* Through record.h, within a row that has been begun. */

    /* Whether a malformed start tag of this name, within the innermost open element, is a row's. */
    bool (*may_be_row)(const xml_reader *reader, rowmill_text name);

    /* `read_row` does not learn from a row that has a field twice, and none may be predicted. */
    bool minds_repeats;
} xml_dialect;

/* Make it the first member of a dialect's parser, which callbacks can then reach by a cast. */
struct xml_reader {
    xml_tokenizer tokens;
    rowmill_sink *sink;
    rowmill_builder *builder;
    const xml_dialect *dialect;
    xml_learner learner;
    byte_buffer state;
    byte_buffer gathered;
    rowmill_status status;
    bool has_stopped;
    const char *missed; /* The start of the last row that prediction failed on. */

    /* For the dialect to set. */
    bool rows_nest; /* A row may hold an element of its own name. */
    bool has_tag;   /* Each row starts with `tag` in the column "_tag". */
    rowmill_text tag;
    column *tag_field;
};

void xml_reader_init(xml_reader *reader, const xml_document *document, const xml_dialect *dialect,
                     rowmill_sink *sink);
void xml_reader_free(xml_reader *reader);

/* Returns the dialect's part of the chunk's state. */
rowmill_text xml_reader_start(xml_reader *reader, const rowmill_chunk *chunk);

/* Takes the next XML_START or XML_END outside rows, and releases all earlier text. False once the
 * parse must stop, for whatever reason. */
bool xml_reader_next(xml_reader *reader, xml_token *token);

/* Reads as a row the element whose start tag is the latest token; or stops before it. Rows with one
 * name and mark must be read alike. With `and_siblings`, it may also take the rows of that name
 * that directly follow, without the dialect seeing them. */
void xml_reader_take_row(xml_reader *reader, bool and_siblings);

/* Reads such an element whole, but not as a row. False if the parse stops before it instead, or it
 * is rejected as a malformed record. */
bool xml_reader_take_aside(xml_reader *reader, xml_element_reader *read);

/* Stops the parse with `status`, unless that is ROWMILL_OK. Returns whether it is. */
bool xml_reader_check(xml_reader *reader, rowmill_status status);

/* Saves the state, with `own_state` at its end, and gives what `parse` must return. */
rowmill_status xml_reader_finish(xml_reader *reader, rowmill_text own_state, size_t *consumed);

/* For the reader's own files. */

HOT_INLINE void xml_put_tag(xml_reader *reader)
{
    if (reader->has_tag)
        builder_put_text(reader->builder, reader->tag_field, reader->tag, TEXT_PLAIN);
}

/* Takes rows by prediction, from the one whose start tag is the latest token, and leaves the
 * tokenizer before the first that it does not take. Returns how many it took. */
KERNEL_DECLARE(size_t, xml_replay_rows, (xml_reader * reader, gap_state *first, bool and_siblings));

/* Where reading resumes after the malformed record of this name at `start`, to which the tokenizer
 * has been rewound. NULL if the chunk ends too soon to tell. */
const char *xml_find_record_end(const xml_reader *reader, const char *start, rowmill_text name);

#endif
