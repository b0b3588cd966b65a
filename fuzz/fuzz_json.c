#include "fuzz.h"

static const char *const OPTION_SETS[] = {
    "format=json",
    "format=json\nrows=r",
    "format=json\nrows=/g/r\ncontext[t]=../t",
    "format=json\nrows=/g/r\ncontext[h]=/h",
    "format=json\nrows=/*",
    "format=json\nrows=r|s",
    "format=json\nmax_record_size=64",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_format(data, size, OPTION_SETS, COUNT_OF(OPTION_SETS));
}
