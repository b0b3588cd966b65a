/* The formats that a scan can read: the built-in adapters, and the plug-ins in its options. */
#ifndef EXEC_INPUT_FORMAT_REGISTRY_H
#define EXEC_INPUT_FORMAT_REGISTRY_H

#include "rowmill/adapter.h"

/* What an adapter takes a file to be. The values are bits, so that they can be combined. */
typedef enum { READS_TEXT = 1, READS_BYTES = 2, READS_CONTAINER = 4 } input_form;

input_form format_reads(const rowmill_adapter *adapter);
bool format_some_read(const rowmill_options *options, input_form form);

/* Returns the adapter, among those of these `forms`, that a file's head and its extension suggest,
 * or NULL. */
const rowmill_adapter *format_recognize(const rowmill_options *options, rowmill_text head,
                                        const char *extension, unsigned forms);

bool format_is_built_in(const rowmill_adapter *adapter);

/* Fails if an option is unknown, belongs to another format, or is of another kind than the adapter
 * states. */
ROWMILL_MUST_CHECK rowmill_status format_check_options(const rowmill_options *options,
                                                       const rowmill_adapter *adapter,
                                                       rowmill_error *error);

/* Finds the adapter that the `format` option names, or else the one that recognizes this text, and
 * checks the options. */
ROWMILL_MUST_CHECK rowmill_status format_choose(const rowmill_options *options, rowmill_text head,
                                                const char *extension,
                                                const rowmill_adapter **adapter,
                                                rowmill_error *error);

#endif
