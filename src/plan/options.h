/* The library's own ways to read options, beyond the public getters. */
#ifndef PLAN_OPTIONS_H
#define PLAN_OPTIONS_H

#include "rowmill/adapter.h"

/* NULL if memory runs out. A NULL argument gives empty options. */
rowmill_options *options_copy(const rowmill_options *options);

/* Whether the option was given at all, even as an empty list. */
bool options_has(const rowmill_options *options, const char *name);

/* Whether the option holds the one value of rowmill_options_set, rather than a list of one. */
bool options_is_single(const rowmill_options *options, const char *name);
size_t options_count(const rowmill_options *options, const char *name);

/* Sets `choice` to the index of the option's value among `words`, which end in NULL, if it is set.
 * Any other value is a plan error that lists them. */
ROWMILL_MUST_CHECK rowmill_status options_get_choice(const rowmill_options *options,
                                                     const char *name, const char *const *words,
                                                     int *choice, rowmill_error *error);

/* Returns the value of a mapping's key, or NULL. */
const char *options_get_entry(const rowmill_options *options, const char *name, const char *key);

/* This is rowmill_options_get_count for one entry of a mapping. */
ROWMILL_MUST_CHECK rowmill_status options_get_entry_count(const rowmill_options *options,
                                                          const char *name, const char *key,
                                                          int64_t *value, rowmill_error *error);

/* The types that the adapter has declared travel with the options, but apart from the user's. They
 * are the `types` of `declared`, which is copied and may be NULL. Returns false if memory runs out.
 */
ROWMILL_MUST_CHECK bool options_set_adapter_types(rowmill_options *options,
                                                  const rowmill_options *declared);
const rowmill_options *options_adapter_types(const rowmill_options *options);

/* The adapters added to the options; NULL past the last. */
const rowmill_adapter *options_adapter_at(const rowmill_options *options, size_t index);

#endif
