#include "exec/pass/progress.h"

#include "base/clock.h"

static void report(pass_progress *progress)
{
    const progress_listener *listener = &progress->listener;
    if (listener->report == NULL || progress->is_cancelled)
        return;
    progress->reported_at_ms = clock_ms();
    progress->is_cancelled =
        !listener->report(listener->context, progress->bytes_done, listener->bytes_total);
}

void progress_init(pass_progress *progress, const progress_listener *listener)
{
    *progress = (pass_progress){.listener = *listener, .reported_at_ms = clock_ms()};
}

void progress_advance(pass_progress *progress, const rowmill_source *source,
                      const parsed_segment *segment)
{
    for (; progress->files_done < segment->end.at.file; progress->files_done++)
        progress->bytes_of_files_done += MAX(source_stored_size(source, progress->files_done), 0);
    int64_t in_file = segment->end.at.offset > 0 ? segment->stored_bytes : 0;
    progress->bytes_done = MAX(progress->bytes_done, progress->bytes_of_files_done + in_file);
    report(progress);
}

bool progress_is_cancelled(pass_progress *progress)
{
    if (progress->listener.report != NULL &&
        clock_ms() - progress->reported_at_ms >= CANCEL_INTERVAL_MS)
        report(progress);
    return progress->is_cancelled;
}
