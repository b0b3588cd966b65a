/* Text as a JSON string. */
#ifndef WRITE_TEXT_JSON_STRING_H
#define WRITE_TEXT_JSON_STRING_H

#include "write/text/page.h"

/* Puts the text, escaped and in quotes. */
char *json_put_string(byte_buffer *page, char *out, rowmill_text text);

#endif
