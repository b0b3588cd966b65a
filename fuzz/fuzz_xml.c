#include "fuzz.h"

static const char *const OPTION_SETS[] = {
    "format=xml",
    "format=xml\nrows=r",
    "format=xml\nrows=/d/*",
    "format=xml\nrows=r[@a]|h",
    "format=xml\nrows=r\ncontext[t]=../@t",
    "format=xml\nrows=r\ncontext[h]=../h",
    "format=xml\nrows=r\npivot[t]=@k,@v",
    "format=xml\nattribute_prefix=_\nkeep_namespaces=true",
    "format=xml\nrows=r\nmax_record_size=64",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_format(data, size, OPTION_SETS, COUNT_OF(OPTION_SETS));
}
