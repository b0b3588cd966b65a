/* The names of character encodings, and where an XML declaration gives one. */
#ifndef BASE_ENCODING_NAME_H
#define BASE_ENCODING_NAME_H

#include "base/text.h"

/* Whether two names are equal, ignoring case, hyphens and underscores. */
bool encoding_names_match(rowmill_text first, rowmill_text second);

/* Whether text in this encoding is UTF-8 as it is. */
bool encoding_is_utf8(rowmill_text name);

/* Whether two names are known to decode text alike. Aliases such as latin1 and ISO-8859-1 are
 * recognised only among the encodings that have one byte for each character. */
bool encodings_are_same(rowmill_text first, rowmill_text second);

/* An XML declaration is looked for in this many bytes. */
enum { DECLARATION_HEAD_SIZE = 512 };

/* Returns the encoding that the XML declaration at the start of `head` names. That is "UTF-8" if
 * there is no declaration or no name. It is also "UTF-8" for UTF-16 and UTF-32, because a
 * declaration that can be read as ASCII is in neither. Programs that build their XML as a string in
 * memory often declare that wrongly. */
rowmill_text encoding_of_declaration(rowmill_text head);

#endif
