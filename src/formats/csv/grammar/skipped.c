#include "formats/csv/grammar/skipped.h"

void csv_count_skipped(const csv_dialect *dialect, rowmill_text lines, rowmill_text path,
                       csv_value_counter count, void *context)
{
    const char *end = lines.data + lines.size;
    for (const char *at = lines.data; at < end;) {
        csv_record record = csv_read_record(dialect, text_between(at, end), true, NULL, 0);
        if (record.kind == CSV_COMMENT) {
            if (text_trim(text_between(at + dialect->comment_prefix.size, record.end)).size > 0)
                count(context, at, TEXT("comment"));
        } else {
            for (size_t index = 0; at < record.end; index++) {
                const char *start = at;
                csv_field field = csv_read_field(dialect, index, &at, record.end);
                if (text_trim(field.text).size > 0)
                    count(context, start, path);
            }
        }
        at = record.next;
    }
}
