/* General entities, from a document's internal subset and from the file that `dtd` names. Nothing
 * is opened because a document names it. */
#ifndef FORMATS_XML_DTD_H
#define FORMATS_XML_DTD_H

#include "adapter/open_context.h"

typedef struct xml_dtd xml_dtd;

/* The size of the declaration that `text` starts with, from "<!DOCTYPE" to its ">", or 0 if the
 * text ends first. */
size_t xml_doctype_size(rowmill_text text);

/* `doctype` is the file's first such declaration, or empty. One that cannot be parsed gives a
 * warning, as do default attribute values, which are not applied. Gives NULL, which every function
 * here accepts, if there is neither a declaration nor the option. */
ROWMILL_MUST_CHECK rowmill_status xml_dtd_read(rowmill_opening *opening, rowmill_text doctype,
                                               xml_dtd **dtd, rowmill_error *error);
void xml_dtd_free(xml_dtd *dtd);

/* Whether a DOCTYPE met while parsing leaves the entities as they are. If not, fail. */
bool xml_dtd_agrees_with(const xml_dtd *dtd, rowmill_text doctype);

typedef struct {
    rowmill_text name; /* Between "&" and ";", and none of the five that XML predefines. */
    bool in_attribute;
    int64_t offset; /* In the file. */
} xml_reference;

/* Appends the entity's text, with all references in it resolved, to `text`.
 *
 * `growth` counts the bytes that came from entities over ten times longer than their
 * reference, so it stays 0 in ordinary files. It starts at 0 and belongs in the parser's saved
 * state, as it was at the point where the parse stops.
 *
 * A failure fills `error`, without a place: a parse error for an entity that is unknown, external,
 * recursive or holds markup, which rejects the record; else a limit error or no memory. */
ROWMILL_MUST_CHECK rowmill_status xml_dtd_expand(const xml_dtd *dtd, xml_reference reference,
                                                 uint64_t *growth, byte_buffer *text,
                                                 rowmill_error *error);

#endif
