/* Reading the struct of an adapter, which may be of an earlier version and so shorter. */
#ifndef PLAN_ADAPTER_OPTIONS_H
#define PLAN_ADAPTER_OPTIONS_H

#include "rowmill/adapter.h"

/* Fails if the adapter is of an unknown version, or its members are not valid. */
ROWMILL_MUST_CHECK rowmill_status adapter_check(const rowmill_adapter *adapter,
                                                rowmill_error *error);

/* Returns the adapter's typed_options, which may be empty but is never NULL. */
const rowmill_option *adapter_typed_options(const rowmill_adapter *adapter);

bool adapter_has_option(const rowmill_adapter *adapter, const char *name);

/* Returns the names of all its options and then NULL, for the caller to free. Returns NULL if
 * memory runs out. */
const char **adapter_list_options(const rowmill_adapter *adapter);

#endif
