/* Tells the keys that are ids from those that name a field, so that the values of an object that is
 * keyed by ids are counted under one path. The answer depends on the member alone, and so not on
 * where the input is cut. */
#ifndef FORMATS_JSON_ID_KEYS_H
#define FORMATS_JSON_ID_KEYS_H

#include "base/text.h"

/* `holds_object` says whether the key's value, or the item of its array, is an object. */
bool json_key_is_id(rowmill_text key, bool holds_object);

#endif
