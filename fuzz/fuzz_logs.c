#include "fuzz.h"

static const char *const OPTION_SETS[] = {
    "format=logfmt",
    "format=regex\npattern=combined",
    "format=regex\npattern=^(?<a>\\S+) (?<b>\\w*)(?: (?<c>.*))?$",
    "format=regex\npattern=common",
    "format=logfmt\nmax_record_size=32",
    "",
    "format=w3c",
    "format=zeek",
    "pattern=log4j",
    "pattern=syslog\nyear=2024",
    "pattern=^(?<a>[0-9]+) (?<b>\\w*)(?: (?<c>.*))?$\nmultiline=true\nyear=2023",
    "pattern=nginx",
    "pattern=python\nmax_record_size=96",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_format(data, size, OPTION_SETS, COUNT_OF(OPTION_SETS));
}
