/* The formats that a scan can read: the built-in adapters, and the plug-ins in its options. */
#ifndef EXEC_INPUT_FORMAT_REGISTRY_H
#define EXEC_INPUT_FORMAT_REGISTRY_H

#include "rowmill/adapter.h"

/* Returns the adapter that a file's first bytes and its extension suggest, or NULL. */
const rowmill_adapter *format_recognize(const rowmill_options *options, rowmill_text head,
                                        const char *extension);

bool format_is_built_in(const rowmill_adapter *adapter);

/* Finds the adapter that the `format` option names, or else the one that is recognized. Fails if an
 * option is unknown, or belongs to another format. */
ROWMILL_MUST_CHECK rowmill_status format_choose(const rowmill_options *options, rowmill_text head,
                                                const char *extension,
                                                const rowmill_adapter **adapter,
                                                rowmill_error *error);

#endif
