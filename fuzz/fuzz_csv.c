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
    "format=csv\ndelimiter=::",
    "format=csv\ndelimiter=whitespace",
    "format=csv\ndelimiter=whitespace\nescape_char=\\\ncomment_prefix=#\npad_rows=true",
    "format=csv\ndelimiter=§\nskip_after_header=1",
    "format=csv\ndelimiter=, ",
    "format=csv\nunescape=true",
    "format=fixed",
    "format=fixed\nwidths+=2\nwidths+=1\nwidths+=40",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_format(data, size, OPTION_SETS, COUNT_OF(OPTION_SETS));
}
