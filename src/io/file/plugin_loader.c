/* Loading an adapter from a shared library. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "rowmill/adapter.h"

rowmill_status rowmill_adapter_load(const char *path, const rowmill_adapter **adapter,
                                    rowmill_error *error)
{
    /* Given a bare file name, dlopen would search the system's library directories instead of the
     * working directory. */
    char full_path[PATH_MAX];
    if (realpath(path, full_path) == NULL)
        return error_from_system(error, errno, "open", path);
    void *library = dlopen(full_path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "cannot load the adapter: %s",
                                 dlerror());
    void *symbol = dlsym(library, "rowmill_plugin_adapter");
    const rowmill_adapter *(*get_adapter)(void);
    memcpy(&get_adapter, &symbol, sizeof get_adapter);
    const rowmill_adapter *found = get_adapter != NULL ? get_adapter() : NULL;
    if (found == NULL) {
        dlclose(library);
        rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                          "this library has no rowmill_plugin_adapter that gives an adapter");
        error_name_file(error, path, 0);
        return ROWMILL_PLAN_ERROR;
    }
    *adapter = found;
    return ROWMILL_OK;
}
