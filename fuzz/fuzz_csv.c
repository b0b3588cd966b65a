#include "fuzz.h"

static const char *const OPTION_SETS[] = {
    "format=csv",
    "format=csv\ndelimiter=,\npad_rows=true",
    "format=csv\nescape_char=\\",
    "format=csv\nquote_char=",
    "format=csv\nhas_header=false\nnames+=a\nnames+=b\nnames+=c",
    "format=csv\nskip_rows=1\nskip_footer=1",
    "format=csv\ncomment_prefix=#",
    "format=csv\ndecimal_comma=true\nthousands=.",
    "format=csv\nmax_record_size=32",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_format(data, size, OPTION_SETS, COUNT_OF(OPTION_SETS));
}
