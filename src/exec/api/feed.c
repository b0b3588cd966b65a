/* A feed is a stream of a scan whose source reads the pushed bytes. Where those run out, the source
 * pauses as an idle pipe does, and the stream hands that on instead of waiting.
 *
 * Detecting the format and inferring the schema cannot be paused. So the feed keeps all its bytes
 * until they are enough, and tries a new scan of them from time to time. */
#include "rowmill/feed.h"

#include <stdlib.h>

#include "adapter/open_context.h"
#include "base/error.h"
#include "exec/api/read_stream.h"
#include "exec/scan/access.h"
#include "exec/scan/prepare.h"
#include "io/file/pipe_spool.h"
#include "plan/options.h"
#include "table/batch/arrow_export.h"

/* While the bytes are not enough for the schema or for the next record, each try parses them again.
 * Beyond these sizes they must first grow by a share, so that the total time stays linear. */
#define CHEAP_START_BYTES (32 * KIB)
#define CHEAP_RECORD_BYTES MIB
enum { GROWTH_SHARE = 8 };

struct rowmill_feed {
    rowmill_options *options;
    reject_listener on_reject;
    rowmill_release_callback release_on_reject;

    byte_buffer pushed;
    size_t taken; /* How many of them the scan has read. */
    bool is_closed;
    int starved_reads; /* In a row. The first pauses the scan, and a second fails it. */

    int64_t idle_bytes;  /* Pushed since the last try that got any further. */
    int64_t tried_bytes; /* What `idle_bytes` was at the latest try. */

    rowmill_scan *scan; /* NULL until the stream has started. */
    batch_supplier batches;
    bool is_paused;
    bool has_ended;
    rowmill_error failure;
};

static int64_t read_pushed(void *context, void *buffer, size_t capacity)
{
    rowmill_feed *feed = context;
    size_t size = MIN(capacity, feed->pushed.size - feed->taken);
    if (size == 0 && !feed->is_closed) {
        feed->starved_reads++;
        return READ_WOULD_BLOCK;
    }
    memcpy(buffer, buffer_text(&feed->pushed).data + feed->taken, size);
    feed->taken += size;
    feed->starved_reads = 0;
    return (int64_t)size;
}

static bool has_starved(const rowmill_feed *feed)
{
    return feed->starved_reads > 1;
}

static rowmill_status make_scan(rowmill_feed *feed, rowmill_scan **scan, rowmill_error *error)
{
    rowmill_source *source = rowmill_source_new();
    if (source == NULL)
        return error_out_of_memory(error);
    rowmill_status status =
        rowmill_source_add_callback(source, "<feed>", read_pushed, NULL, feed, error);
    if (status != ROWMILL_OK) {
        rowmill_source_free(source);
        return status;
    }
    status = rowmill_scan_new(source, feed->options, scan, error);
    if (status != ROWMILL_OK)
        return status;
    (*scan)->config.threads = 1;
    (*scan)->config.is_fed = true;
    (*scan)->on_reject = feed->on_reject;
    feed->taken = 0;
    feed->starved_reads = 0;
    return ROWMILL_OK;
}

rowmill_status rowmill_feed_new(const rowmill_options *options, rowmill_feed **feed,
                                rowmill_error *error)
{
    rowmill_feed *made = calloc(1, sizeof *made);
    if (made == NULL)
        return error_out_of_memory(error);
    made->options = options_copy(options);
    /* This scan only checks the options. */
    rowmill_scan *scan = NULL;
    rowmill_status status =
        made->options != NULL ? make_scan(made, &scan, error) : error_out_of_memory(error);
    rowmill_scan_free(scan);
    if (status == ROWMILL_OK)
        *feed = made;
    else
        rowmill_feed_free(made);
    return status;
}

void rowmill_feed_free(rowmill_feed *feed)
{
    if (feed == NULL)
        return;
    if (feed->scan != NULL)
        feed->batches.release(feed->batches.context);
    rowmill_scan_free(feed->scan);
    if (feed->release_on_reject != NULL)
        feed->release_on_reject(feed->on_reject.context);
    rowmill_options_free(feed->options);
    buffer_free(&feed->pushed);
    free(feed);
}

void rowmill_feed_set_on_reject(rowmill_feed *feed, rowmill_reject_callback on_reject,
                                rowmill_release_callback release, void *context)
{
    feed->on_reject = (reject_listener){on_reject, context};
    feed->release_on_reject = release;
}

rowmill_status rowmill_feed_push(rowmill_feed *feed, rowmill_text bytes, rowmill_error *error)
{
    if (feed->is_closed)
        return rowmill_error_set(error, ROWMILL_MISUSE, "the feed is closed");
    /* After a failure or the `limit`, nothing will read them. */
    if (feed->has_ended || bytes.size == 0)
        return ROWMILL_OK;
    if (feed->scan != NULL && feed->taken > feed->pushed.size / 2) {
        buffer_remove(&feed->pushed, 0, feed->taken);
        feed->taken = 0;
    }
    if (!buffer_append(&feed->pushed, bytes.data, bytes.size))
        return error_out_of_memory(error);
    feed->idle_bytes += (int64_t)bytes.size;
    return ROWMILL_OK;
}

void rowmill_feed_close(rowmill_feed *feed)
{
    feed->is_closed = true;
}

static bool is_worth_trying(rowmill_feed *feed, int64_t cheap_bytes)
{
    int64_t growth = feed->idle_bytes - feed->tried_bytes;
    bool is_worth = feed->is_closed || (growth > 0 && (feed->tried_bytes < cheap_bytes ||
                                                       growth >= feed->tried_bytes / GROWTH_SHARE));
    if (is_worth)
        feed->tried_bytes = feed->idle_bytes;
    return is_worth;
}

static bool has_whole_head(const rowmill_feed *feed)
{
    return feed->pushed.size >= HEAD_BYTES;
}

/* Whether the bytes can be enough, judging without parsing them. */
static bool may_start(const rowmill_feed *feed)
{
    const char *infer = rowmill_options_get(feed->options, "infer");
    if (infer != NULL && strcmp(infer, "all") == 0)
        return feed->is_closed;
    return feed->is_closed || has_whole_head(feed) || options_has(feed->options, "schema") ||
           options_has(feed->options, "batch_size");
}

/* Sets `is_enough` if the bytes have the rows from which to infer the schema. */
static rowmill_status count_first_rows(const rowmill_feed *feed, rowmill_scan *scan,
                                       bool *is_enough, rowmill_error *error)
{
    rowmill_status status = scan_prepare(scan, error);
    if (status != ROWMILL_OK)
        return status;
    const table_schema *head = scan->binding->head_schema;
    pass_settings settings = scan_pass_settings(scan, head, PASS_COUNTS_ROWS);
    bool needs_one = has_whole_head(feed) || head->plan->schema != NULL;
    settings.max_rows = needs_one ? 1 : MIN(scan->config.batch_size, settings.max_rows);
    settings.counts_all_records = needs_one;
    settings.ends_at_pause = true;
    read_pass *pass = NULL;
    status = pass_run(&settings, &pass, error);
    *is_enough = pass != NULL && pass->figures[needs_one ? ROWMILL_ROWS_READ : ROWMILL_ROWS_KEPT] >=
                                     settings.max_rows;
    pass_free(pass);
    return status;
}

static rowmill_status start_if_enough(rowmill_feed *feed, rowmill_scan *scan, bool *has_started,
                                      rowmill_error *error)
{
    if (!feed->is_closed) {
        bool is_enough = false;
        rowmill_status status = scan_lock(scan, error);
        if (status != ROWMILL_OK)
            return status;
        status = count_first_rows(feed, scan, &is_enough, error);
        scan_unlock(scan);
        if (status != ROWMILL_OK || !is_enough)
            return status;
    }
    rowmill_status status = scan_supply_batches(scan, &feed->batches, error);
    *has_started = status == ROWMILL_OK && !has_starved(feed);
    if (status == ROWMILL_OK && !*has_started)
        feed->batches.release(feed->batches.context);
    return status;
}

static rowmill_status try_to_start(rowmill_feed *feed, rowmill_error *error)
{
    rowmill_scan *scan = NULL;
    rowmill_status status = make_scan(feed, &scan, error);
    if (status != ROWMILL_OK)
        return status;
    bool has_started = false;
    status = start_if_enough(feed, scan, &has_started, error);
    if (has_started) {
        feed->scan = scan;
        return ROWMILL_OK;
    }
    rowmill_scan_free(scan);
    /* A head that is cut short can look malformed. */
    bool may_need_more = !feed->is_closed && (has_starved(feed) || !has_whole_head(feed));
    return may_need_more && status != ROWMILL_OUT_OF_MEMORY ? ROWMILL_OK : status;
}

static bool is_start_due(rowmill_feed *feed)
{
    if (has_whole_head(feed) && feed->tried_bytes < HEAD_BYTES)
        feed->tried_bytes = 0;
    return may_start(feed) && is_worth_trying(feed, CHEAP_START_BYTES);
}

static rowmill_status parse_pushed(rowmill_feed *feed, struct ArrowArray *array,
                                   rowmill_error *error)
{
    if (feed->is_paused && !is_worth_trying(feed, CHEAP_RECORD_BYTES))
        return ROWMILL_OK;
    int64_t parsed = rowmill_feed_report(feed, ROWMILL_BYTES_READ);
    rowmill_status status = ROWMILL_OK;
    /* A pause may date from before the latest push. */
    do
        status = feed->batches.next(feed->batches.context, array, error);
    while (status == INPUT_PAUSED && (feed->taken < feed->pushed.size || feed->is_closed));
    feed->is_paused = status == INPUT_PAUSED;
    if (rowmill_feed_report(feed, ROWMILL_BYTES_READ) > parsed)
        feed->idle_bytes = 0;
    feed->tried_bytes = feed->idle_bytes;
    feed->has_ended = !feed->is_paused && array->release == NULL;
    if (has_starved(feed))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "the input's compression cannot be read piece by piece "
                                 "(decompress it first, or use a scan)");
    return feed->is_paused ? ROWMILL_OK : status;
}

rowmill_status rowmill_feed_next(rowmill_feed *feed, struct ArrowArray *array, rowmill_error *error)
{
    rowmill_error *failure = &feed->failure;
    array->release = NULL;
    if (!feed->has_ended && feed->scan == NULL && is_start_due(feed))
        failure->status = try_to_start(feed, failure);
    if (!feed->has_ended && feed->scan != NULL)
        failure->status = parse_pushed(feed, array, failure);
    if (failure->status == ROWMILL_OK)
        return ROWMILL_OK;
    feed->has_ended = true;
    if (array->release != NULL)
        array->release(array);
    if (error != NULL)
        *error = *failure;
    return failure->status;
}

rowmill_status rowmill_feed_schema(rowmill_feed *feed, struct ArrowSchema *schema,
                                   rowmill_error *error)
{
    schema->release = NULL;
    return feed->scan == NULL || output_field_export(feed->batches.row, schema)
               ? ROWMILL_OK
               : error_out_of_memory(error);
}

int64_t rowmill_feed_report(rowmill_feed *feed, rowmill_figure figure)
{
    return feed->scan != NULL ? rowmill_scan_report(feed->scan, figure) : 0;
}

bool rowmill_feed_left_out(rowmill_feed *feed, size_t index, const char **path, int64_t *count)
{
    return feed->scan != NULL && rowmill_scan_left_out(feed->scan, index, path, count);
}

const char *rowmill_feed_warning(rowmill_feed *feed, size_t index)
{
    return feed->scan != NULL ? rowmill_scan_warning(feed->scan, index) : NULL;
}
