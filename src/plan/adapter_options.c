#include "plan/adapter_options.h"

#include <stdlib.h>
#include <string.h>

rowmill_status adapter_check(const rowmill_adapter *adapter, rowmill_error *error)
{
    const uint32_t known_flags = ROWMILL_ADAPTER_FIXED_COLUMNS | ROWMILL_ADAPTER_CARRIES_VALUES |
                                 ROWMILL_ADAPTER_RAW_BYTES | ROWMILL_ADAPTER_CONTAINER;
    if (adapter->version == 0 || adapter->version > ROWMILL_ADAPTER_VERSION)
        return rowmill_error_set(
            error, ROWMILL_PLAN_ERROR,
            "the adapter has version %u, and this library takes versions up to %d "
            "(build it with this library's ROWMILL_ADAPTER_VERSION)",
            adapter->version, ROWMILL_ADAPTER_VERSION);
    if ((adapter->flags & ~known_flags) != 0)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "the adapter sets an unknown flag (leave the other bits 0)");
    if (adapter->name == NULL || adapter->name[0] == '\0' || adapter->parse == NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "an adapter needs a name and a parse function");
    for (const rowmill_option *option = adapter_typed_options(adapter); option->name != NULL;
         option++)
        if ((unsigned)option->kind > ROWMILL_OPTION_MAPPING)
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "the adapter's option %s is of an unknown kind", option->name);
    return ROWMILL_OK;
}

const rowmill_option *adapter_typed_options(const rowmill_adapter *adapter)
{
    static const rowmill_option NONE = {0};
    return adapter->version >= 2 && adapter->typed_options != NULL ? adapter->typed_options : &NONE;
}

/* Returns NULL past the last. */
static const char *option_name_at(const rowmill_adapter *adapter, size_t index)
{
    for (const char *const *name = adapter->options; name != NULL && *name != NULL; name++)
        if (index-- == 0)
            return *name;
    for (const rowmill_option *option = adapter_typed_options(adapter); option->name != NULL;
         option++)
        if (index-- == 0)
            return option->name;
    return NULL;
}

bool adapter_has_option(const rowmill_adapter *adapter, const char *name)
{
    const char *own = NULL;
    for (size_t i = 0; (own = option_name_at(adapter, i)) != NULL; i++)
        if (strcmp(own, name) == 0)
            return true;
    return false;
}

const char **adapter_list_options(const rowmill_adapter *adapter)
{
    size_t count = 0;
    while (option_name_at(adapter, count) != NULL)
        count++;
    const char **names = (const char **)calloc(count + 1, sizeof *names);
    for (size_t i = 0; names != NULL && i < count; i++)
        names[i] = option_name_at(adapter, i);
    return names;
}
