/* The linker sends some of the library's own calls here, so the library needs no hooks. */
#include <stdlib.h>

#include "adapter/predict.h"
#include "exec/scan/infer_sample.h"
#include "formats/csv/parser.h"
#include "formats/regex/access_kernel.h"
#include "fuzz.h"

#define WRAPS(name) __typeof__(name) __real_##name, __wrap_##name

WRAPS(predictor_end_gap);
WRAPS(segment_parser_parse);
WRAPS(scan_sample_start);
rowmill_status __real_csv_parse_fast_path_scalar(csv_parser *parser);
WRAPS(access_parse_fast_path_scalar);

bool takes_slow_path;
int64_t head_bytes = INT64_MAX;

/* Outside a test, cmocka says why an assertion failed only if it may abort. */
__attribute__((constructor)) static void abort_on_failure(void)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1);
}

void __wrap_predictor_end_gap(gap_predictor *predictor, const char *end, column *field,
                              uint8_t value_class, gap_state *next)
{
    __real_predictor_end_gap(predictor, end, field, value_class, takes_slow_path ? NULL : next);
}

rowmill_status __wrap_csv_parse_fast_path_scalar(csv_parser *parser)
{
    return takes_slow_path ? csv_parse_record(parser) : __real_csv_parse_fast_path_scalar(parser);
}

rowmill_status __wrap_access_parse_fast_path_scalar(const record_writer *writer,
                                                    const rowmill_chunk *chunk, rowmill_sink *sink,
                                                    size_t *position)
{
    return takes_slow_path ? ROWMILL_OK
                           : __real_access_parse_fast_path_scalar(writer, chunk, sink, position);
}

parsed_segment *__wrap_segment_parser_parse(segment_parser *parser, const parse_range *range)
{
    parse_range shortened = *range;
    if (parser->settings.infers_head)
        shortened.max_bytes = MIN(range->max_bytes, head_bytes);
    return __real_segment_parser_parse(parser, &shortened);
}

rowmill_status __wrap_scan_sample_start(rowmill_scan *scan, int64_t bytes,
                                        const table_schema **schema, rowmill_error *error)
{
    return __real_scan_sample_start(scan, MIN(bytes, head_bytes), schema, error);
}
