/* Loading an adapter from a shared library. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "rowmill/adapter.h"

/* Python and ctypes load a library with RTLD_LOCAL, but a plug-in must find our functions in it. */
static void share_symbols(void)
{
    static const char IN_THIS_LIBRARY = 0;
    Dl_info self;
    if (dladdr(&IN_THIS_LIBRARY, &self) != 0)
        dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

static rowmill_status fail_to_load(const char *reason, rowmill_error *error)
{
    bool lacks_function = strstr(reason, "undefined symbol: rowmill_") != NULL;
    return rowmill_error_set(
        error, ROWMILL_PLAN_ERROR, "cannot load the adapter: %s%s", reason,
        lacks_function ? " (if this program is linked to rowmill statically, link it with "
                         "-rdynamic; if not, the plug-in needs a later rowmill)"
                       : "");
}

rowmill_status rowmill_adapter_load(const char *path, const rowmill_adapter **adapter,
                                    rowmill_error *error)
{
    /* Given a bare file name, dlopen would search the system's library directories instead of the
     * working directory. */
    char full_path[PATH_MAX];
    if (realpath(path, full_path) == NULL)
        return error_from_system(error, errno, "open", path);
    share_symbols();
    void *library = dlopen(full_path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL)
        return fail_to_load(dlerror(), error);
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
