#include "exec/pass/task.h"

/* A task of small compressed files can be far larger than planned, and so can its batches. Past
 * these bounds, or the budget of a batch, the rest is left to the ordering thread, which alone can
 * wait for the consumer and so bound memory. */
enum { MAX_GROWTH = 4, MAX_SEGMENTS = 8 };

/* Guesses where the task's first record starts. It moves `until` to the guess that the next task
 * will make, so that the two meet. Returns false if there is nothing to parse. */
static bool guess_bounds(parse_task *task, segment_parser *parser, cursor *from, position *until)
{
    rowmill_text state = buffer_text(&task->assumed.state);
    bool can_guess = task->file != NULL && task->assumed.is_at_record &&
                     parser->settings.config->adapter->split != NULL;
    bool ends_in_file = until->file == task->start.file;
    if (can_guess && ends_in_file) {
        int64_t next =
            segment_parser_split(parser, task->file, until->offset, until->offset + 1, state);
        until->offset = MAX(until->offset, next);
    }
    from->at = task->start;
    if (task->start.offset == 0)
        return true;
    if (!can_guess || !cursor_copy(from, &task->assumed))
        return false;
    int64_t end = ends_in_file ? task->end.offset : INT64_MAX;
    from->at = (position){task->start.file,
                          segment_parser_split(parser, task->file, task->start.offset, end, state)};
    return from->at.offset >= 0 && position_is_before(from->at, *until) &&
           segment_parser_seek_record(parser, task->file, from);
}

void task_run(parse_task *task, segment_parser *parser)
{
    cursor start = {0};
    parse_range range = {.from = &start,
                         .until = task->end,
                         .file = task->file,
                         .max_rows = INT64_MAX,
                         .max_errors = INT64_MAX,
                         .is_guess = true,
                         .max_bytes = MAX(MAX_GROWTH * task->size, 64 * KIB)};
    parser->guessed_levels = 0;
    bool goes_on = guess_bounds(task, parser, &start, &range.until);
    parsed_segment **last = &task->segments;
    int64_t budget = parser->settings.schema->settings.batch_bytes;
    for (int count = 0;
         goes_on && count < MAX_SEGMENTS && position_is_before(range.from->at, range.until);
         count++) {
        parsed_segment *segment = segment_parser_parse(parser, &range);
        if (segment == NULL || segment->error != NULL ||
            !position_is_before(segment->start.at, segment->end.at)) {
            segment_free(segment);
            break;
        }
        *last = segment;
        last = &segment->next;
        range.from = &segment->end;
        range.max_bytes -= segment->figures[ROWMILL_BYTES_READ];
        budget -= segment->status.batch_bytes;
        goes_on = segment->end.is_at_record && range.max_bytes > 0 && budget > 0;
    }
    buffer_free(&start.state);
}

bool task_is_outdated(const parse_task *task, const parse_task *failed, const cursor *verified,
                      unsigned schema_version)
{
    const parsed_segment *first = task->segments;
    if (first != NULL && first->status.has_dropped_values && first->schema_version < schema_version)
        return true;
    rowmill_text assumed = buffer_text(&task->assumed.state);
    return task->start.offset > 0 && task->start.file == verified->at.file &&
           text_equals(assumed, buffer_text(&failed->assumed.state)) &&
           !text_equals(assumed, buffer_text(&verified->state));
}

void task_free(parse_task *task)
{
    segment_free(task->segments);
    buffer_free(&task->assumed.state);
    input_release(task->file);
}
