/* Guesses where a JSON row starts, so that workers can parse a file from several places. */
#ifndef FORMATS_JSON_SPLIT_H
#define FORMATS_JSON_SPLIT_H

#include "rowmill/adapter.h"

/* The adapter's `split` callback. */
size_t json_split(const void *any_format, rowmill_text bytes, rowmill_text state);

/* Whether the item or member at `at` follows a comma or an opening bracket. */
bool json_follows_separator(rowmill_text bytes, const char *at);

#endif
