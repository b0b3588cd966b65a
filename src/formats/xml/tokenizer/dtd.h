/* General entities and default attributes, as declared in a document's internal subset and in the
 * file that the `dtd` option names. A file that only the document names is never opened. */
#ifndef FORMATS_XML_TOKENIZER_DTD_H
#define FORMATS_XML_TOKENIZER_DTD_H

#include "adapter/open_context.h"

/* A DTD does not change after xml_dtd_read, so all the file's workers share it without a lock. */
typedef struct xml_dtd xml_dtd;

/* Returns the size of the declaration that `text` starts with, from "<!DOCTYPE" to its ">", or 0 if
 * the text ends first. */
size_t xml_doctype_size(rowmill_text text);

/* Reads the declarations of `doctype`, which is the file's first DOCTYPE or is empty, and of the
 * `dtd` option. It warns if a declaration cannot be parsed. If there is neither a DOCTYPE nor the
 * option, `dtd` is set to NULL, which every function here accepts. */
ROWMILL_MUST_CHECK rowmill_status xml_dtd_read(rowmill_opening *opening, rowmill_text doctype,
                                               xml_dtd **dtd, rowmill_error *error);
void xml_dtd_free(xml_dtd *dtd);

/* Tells whether a later DOCTYPE in the file leaves the entities and defaults unchanged. If it does
 * not, the caller must fail the read. */
bool xml_dtd_agrees_with(const xml_dtd *dtd, rowmill_text doctype);

typedef struct {
    rowmill_text name; /* The text between "&" and ";". It is not a predefined entity. */
    bool in_attribute;
    int64_t offset; /* The reference's offset in the file. */
} xml_reference;

/* Appends the entity's text to `text`, with all references in it expanded.
 *
 * `growth` limits how far entities can inflate the input. It counts the bytes that came from
 * entities over ten times longer than their reference, so it stays 0 in ordinary files. It starts
 * at 0, and the caller must keep it in the saved state, with the value that it had where the parse
 * stops.
 *
 * A failure fills `error`, but not its position. An entity that is unknown, external or recursive,
 * or that holds markup, gives a parse error, which rejects the record. Too much growth gives a
 * limit error. */
ROWMILL_MUST_CHECK rowmill_status xml_dtd_expand(const xml_dtd *dtd, xml_reference reference,
                                                 uint64_t *growth, byte_buffer *text,
                                                 rowmill_error *error);

typedef struct {
    rowmill_text name; /* The name with its prefix. */
    rowmill_text value;
} xml_default;

/* The attributes that one element has unless its tag says otherwise. */
typedef struct {
    ARRAY_OF(xml_default) attributes;
    size_t size;     /* The size of all their names and values. */
    bool has_values; /* Not all of them declare namespaces. */
} xml_defaults;

bool xml_dtd_has_defaults(const xml_dtd *dtd);

/* Returns NULL if the element, whose name is as written, has no defaults. */
const xml_defaults *xml_dtd_find_defaults(const xml_dtd *dtd, rowmill_text element);

/* Adds defaults that are used at `offset` to `growth`, as xml_dtd_expand adds an entity. */
ROWMILL_MUST_CHECK rowmill_status xml_dtd_count_defaults(const xml_defaults *defaults,
                                                         int64_t offset, uint64_t *growth,
                                                         rowmill_error *error);

#endif
