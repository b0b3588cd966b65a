#include "fuzz.h"

static const char *const OPTION_SETS[] = {
    "format=crystal",
    "format=crystal\nvalues=formatted",
    "format=crystal\nfield_names=object",
    "format=crystal\nrows=ReportFooter",
    "format=crystal\nrows=GroupHeader",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_format(data, size, OPTION_SETS, COUNT_OF(OPTION_SETS));
}
