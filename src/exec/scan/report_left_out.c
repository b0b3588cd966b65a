#include "exec/scan/report_left_out.h"

enum { MAX_NAMED_PATHS = 5 };

/* Paths are never removed from the scan, since users hold pointers to them. Those that the latest
 * read did not have are at zero. */
bool rowmill_scan_left_out(rowmill_scan *scan, size_t index, const char **path, int64_t *count)
{
    bool is_found = false;
    pthread_mutex_lock(&scan->report_lock);
    for (size_t i = 0; !is_found && i < scan->left_out.paths.count; i++) {
        const left_out_path *entry = &scan->left_out.paths.items[i];
        is_found = entry->count > 0 && index-- == 0;
        if (is_found) {
            *path = entry->path.data;
            *count = entry->count;
        }
    }
    pthread_mutex_unlock(&scan->report_lock);
    return is_found;
}

bool scan_publish_left_out(rowmill_scan *scan, const left_out_counts *counts)
{
    pthread_mutex_lock(&scan->report_lock);
    left_out_reset(&scan->left_out);
    bool ok = left_out_add_all(&scan->left_out, counts, SIZE_MAX, NULL);
    pthread_mutex_unlock(&scan->report_lock);
    return ok;
}

typedef struct {
    const left_out_path *largest[MAX_NAMED_PATHS]; /* Of equal paths, the earlier comes first. */
    size_t path_count;
    int64_t value_count;
} left_out_summary;

static left_out_summary summarize(const left_out_counts *counts)
{
    left_out_summary summary = {0};
    for (size_t i = 0; i < counts->paths.count; i++) {
        const left_out_path *entry = &counts->paths.items[i];
        if (entry->unexpected_count == 0)
            continue;
        summary.value_count += entry->unexpected_count;
        size_t place = MIN(summary.path_count, MAX_NAMED_PATHS);
        summary.path_count++;
        for (; place > 0 && summary.largest[place - 1]->unexpected_count < entry->unexpected_count;
             place--)
            if (place < MAX_NAMED_PATHS)
                summary.largest[place] = summary.largest[place - 1];
        if (place < MAX_NAMED_PATHS)
            summary.largest[place] = entry;
    }
    return summary;
}

bool describe_left_out(const scan_config *config, const left_out_counts *counts, bool is_cut_short,
                       byte_buffer *warning)
{
    left_out_summary summary = summarize(counts);
    if (summary.path_count == 0)
        return true;
    const file_header *header = &config->first_header;
    bool ok =
        (header->rows == NULL || buffer_print(warning, "rows are %s; ", header->rows)) &&
        buffer_print(warning,
                     "left out %s%lld value%s outside the rows: ", is_cut_short ? "at least " : "",
                     (long long)summary.value_count, summary.value_count == 1 ? "" : "s");
    size_t named_count = MIN(summary.path_count, MAX_NAMED_PATHS);
    for (size_t i = 0; ok && i < named_count; i++) {
        const left_out_path *entry = summary.largest[i];
        ok = buffer_print(warning, "%s%lld at %.*s", i > 0 ? ", " : "",
                          (long long)entry->unexpected_count, TEXT_ARGS(entry->path));
        if (ok && i == 0 && source_count(config->source) > 1)
            ok = buffer_print(warning, " (first in %s)", entry->file);
    }
    if (ok && summary.path_count > named_count)
        ok = buffer_print(warning, " and more, which report.left_out lists");
    return ok &&
           (header->left_out_cure == NULL || buffer_print(warning, " (%s)", header->left_out_cure));
}
