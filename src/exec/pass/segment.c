#include "exec/pass/segment.h"

#include <stdlib.h>

#include "write/table/encoded_batch.h"

void segment_locate_errors(parsed_segment *segment, const input_file *file)
{
    for (; segment->rejects_located < segment->log.rejects.count; segment->rejects_located++) {
        reject *entry = &segment->log.rejects.items[segment->rejects_located];
        entry->path = file->name;
        if (entry->line == 0)
            entry->line = decoded_input_line_at(file->bytes, entry->offset);
    }
    if (segment->error != NULL)
        input_locate_error(file, segment->error);
}

void segment_free(parsed_segment *segment)
{
    while (segment != NULL) {
        parsed_segment *next = segment->next;
        buffer_free(&segment->start.state);
        buffer_free(&segment->end.state);
        batch_free(segment->rows);
        encoded_batch_free(segment->encoded);
        left_out_free(&segment->left_out);
        cleaned_free(&segment->cleaned);
        reject_log_free(&segment->log);
        schema_release(segment->schema_update);
        free(segment->error);
        free(segment);
        segment = next;
    }
}
