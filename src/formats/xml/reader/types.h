/* The state of a reader, which its fast path and its slow path both use. See reader.h. */
#ifndef FORMATS_XML_READER_TYPES_H
#define FORMATS_XML_READER_TYPES_H

#include "adapter/sink.h"
#include "formats/xml/reader/learner.h"
#include "formats/xml/tokenizer/types.h"

typedef struct xml_reader xml_reader;

/* Reads the element whose start tag is the latest token. Returns XML_END on success. Otherwise it
 * returns the XML_CUT or XML_FAULT that stopped it, and may leave structs open in the builder. */
typedef xml_token xml_element_reader(xml_reader *reader);

/* What an adapter tells the reader about its rows. */
typedef struct {
    /* Fills the row that the reader has begun, using the functions of traced_put.h. */
    xml_element_reader *read_row;

    /* Tells whether a malformed start tag with this name, inside the innermost open element, could
     * be the start of a row. */
    bool (*may_be_row)(const xml_reader *reader, rowmill_text name);

    /* Counts the text before the latest start tag, which lies outside the rows and is not blank. It
     * is directly inside the open element at `depth`. */
    void (*leave_out_text)(xml_reader *reader, size_t depth);

    /* Puts the reader's `pair` into `parent`, for ACTION_PUT_PAIR. Returns false if `read_row`
     * must do that. */
    bool (*put_pair)(xml_reader *reader, column *parent, size_t pivot_index);

    /* If set, a row that has the same field twice must go to `read_row`, and never take the fast
     * path. `read_row` must then call xml_do_not_learn for such a row. */
    bool checks_repeated_fields;
} xml_row_handler;

/* A reader belongs to one worker. An adapter makes it the first member of its parser, so that the
 * handler's functions can reach the parser with a cast. */
struct xml_reader {
    xml_tokenizer tokenizer;
    rowmill_sink *sink;
    rowmill_builder *builder;
    const xml_row_handler *handler;
    xml_learner learner;
    byte_buffer state;    /* Working memory for xml_reader_finish. */
    byte_buffer gathered; /* Working memory for xml_gather_text. */
    rowmill_status status;
    bool has_stopped;       /* The parse of this chunk is over, with or without an error. */
    const char *missed_row; /* The start of the last row that the fast path could not read. */

    size_t row_depth; /* The depth of the row that the slow path is reading. */

    /* What the fast path keeps between the effects of one element. */
    xml_checkpoint marked;
    struct {
        rowmill_text key;
        rowmill_text value; /* `data` is NULL for a null. */
    } pair;

    /* The adapter sets the next three fields. */
    bool rows_nest; /* A row may contain an element with the row's own name. */
    bool has_tag;   /* Each row starts with `tag` in the column "_tag". */
    rowmill_text tag;
    column *tag_field;
};

/* Returns true if `status` is ROWMILL_OK. Otherwise it stops the parse with that status. */
static inline bool xml_reader_check(xml_reader *reader, rowmill_status status)
{
    if (status == ROWMILL_OK)
        return true;
    reader->status = status;
    reader->has_stopped = true;
    return false;
}

HOT_INLINE void xml_put_tag(xml_reader *reader)
{
    if (reader->has_tag)
        builder_put_text(reader->builder, reader->tag_field, reader->tag, TEXT_PLAIN);
}

#endif
