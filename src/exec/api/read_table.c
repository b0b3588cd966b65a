/* Reading a whole table. Batches are widened to the final schema afterwards; those that need their
 * text for that are read once more. */
#include <stdlib.h>

#include "base/error.h"
#include "exec/api/arrow_stream.h"
#include "exec/scan/scan.h"

typedef struct {
    batch *rows;
    position end;
} placed_batch;

typedef ARRAY_OF(placed_batch) batch_list;

typedef struct {
    rowmill_scan *scan; /* Whose plan the layout refers to. */
    output_schema shown;
    batch_list batches;
    size_t next;
} table;

static void free_batches(batch_list *batches)
{
    for (size_t i = 0; i < batches->count; i++)
        batch_free(batches->items[i].rows);
    free(batches->items);
    *batches = (batch_list){0};
}

static rowmill_status gather(read_pass *pass, batch_list *batches, rowmill_error *error)
{
    parsed_segment *segment = NULL;
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && (status = pass_next(pass, &segment, error)) == ROWMILL_OK &&
           segment != NULL) {
        if (segment->error != NULL) {
            *error = *segment->error;
            status = error->status;
        } else if (segment->rows->rows.length > 0) {
            if (ARRAY_PUSH(batches, (placed_batch){segment->rows, segment->end.at}))
                segment->rows = NULL;
            else
                status = error_out_of_memory(error);
        }
        segment_free(segment);
    }
    return status;
}

/* Sets `stale` to how many batches there are up to the last that cannot be widened. */
static rowmill_status cast_all(const batch_list *batches, const rowmill_builder *schema,
                               size_t *stale, rowmill_error *error)
{
    for (*stale = batches->count; *stale > 0; --*stale) {
        conversion result = batch_cast(batches->items[*stale - 1].rows, schema);
        if (result == CONVERSION_OUT_OF_MEMORY)
            return error_out_of_memory(error);
        if (result == CONVERSION_LOSSY)
            break;
    }
    return ROWMILL_OK;
}

/* Clears `is_same` if the two schemas give different columns. */
static rowmill_status compare_layouts(const rowmill_builder *a, const rowmill_builder *b,
                                      bool *is_same, rowmill_error *error)
{
    output_schema first = {0};
    output_schema second = {0};
    bool ok = output_schema_make(a, &first) && output_schema_make(b, &second);
    *is_same &= ok && output_field_equals(&first.row, &second.row);
    output_schema_free(&first);
    output_schema_free(&second);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

/* Replaces the first `stale` batches by the same rows, read under the settled schema. False in
 * `is_whole` means that this was not enough after all. */
static rowmill_status read_again(table *self, const binding *bound, size_t stale, bool *is_whole,
                                 rowmill_error *error)
{
    batch_list *old = &self->batches;
    pass_settings settings = scan_pass_settings(self->scan, bound, bound->settled);
    settings.needs_rows = settings.gathers = true;
    settings.until = old->items[stale - 1].end;
    int64_t rows = 0;
    for (size_t i = 0; i < stale; i++) {
        rows += old->items[i].rows->rows.length;
        batch_free(old->items[i].rows);
        old->items[i].rows = NULL;
    }
    if (stale == old->count && settings.max_rows < INT64_MAX)
        settings.until = self->scan->until.at;

    batch_list fresh = {0};
    read_pass *pass = NULL;
    size_t still_stale = 0;
    rowmill_status status = pass_new(&settings, &pass, error);
    scan_count_pass(self->scan);
    if (status == ROWMILL_OK)
        status = gather(pass, &fresh, error);
    if (status == ROWMILL_OK)
        status = cast_all(&fresh, bound->settled, &still_stale, error);
    *is_whole =
        status == ROWMILL_OK && still_stale == 0 && pass->figures[ROWMILL_ROWS_KEPT] == rows;
    if (*is_whole)
        status = compare_layouts(bound->settled, pass->schema.known, is_whole, error);
    pass_free(pass);
    for (size_t i = stale; i < old->count && status == ROWMILL_OK; i++) {
        if (ARRAY_PUSH(&fresh, old->items[i]))
            old->items[i].rows = NULL;
        else
            status = error_out_of_memory(error);
    }
    free_batches(old);
    *old = fresh;
    return status;
}

/* One pass, and a second over as much as has to be. False in `is_whole` asks for another try, which
 * starts from all that this one has learned. */
static rowmill_status try_read(table *self, bool *is_whole, rowmill_error *error)
{
    rowmill_scan *scan = self->scan;
    binding *bound = scan->bound;
    bool was_settled = bound->settled != NULL;
    pass_settings settings =
        scan_pass_settings(scan, bound, was_settled ? bound->settled : bound->head);
    settings.needs_rows = settings.gathers = settings.writes_rejects = true;
    settings.is_frozen = scan->is_surveyed && bound->plan->schema == NULL;
    read_pass *pass = NULL;
    rowmill_status status = pass_new(&settings, &pass, error);
    if (status != ROWMILL_OK)
        return status;
    scan_count_pass(scan);
    status = gather(pass, &self->batches, error);
    scan_report_figures(scan, pass);
    bool is_outdated = false;
    if (status == ROWMILL_OK)
        status = scan_settle_by(scan, bound, pass, &is_outdated, error);
    pass_free(pass);

    size_t stale = 0;
    *is_whole = !is_outdated;
    if (status == ROWMILL_OK && !is_outdated)
        status = cast_all(&self->batches, bound->settled, &stale, error);
    if (status == ROWMILL_OK && stale > 0)
        status = read_again(self, bound, stale, is_whole, error);
    return status;
}

static rowmill_status read_table(table *self, rowmill_error *error)
{
    rowmill_scan *scan = self->scan;
    rowmill_status status = scan_prepare(scan, error);
    for (bool is_whole = false; !is_whole && status == ROWMILL_OK;) {
        free_batches(&self->batches);
        status = try_read(self, &is_whole, error);
    }
    if (status == ROWMILL_OK && !output_schema_make(scan->bound->settled, &self->shown))
        return error_out_of_memory(error);
    return status;
}

static rowmill_status next_batch(void *context, struct ArrowArray *array, rowmill_error *error)
{
    table *self = context;
    if (self->next == self->batches.count)
        return ROWMILL_OK;
    batch *rows = self->batches.items[self->next].rows;
    self->batches.items[self->next++].rows = NULL;
    return batch_export(rows, &self->shown.row, array) ? ROWMILL_OK : error_out_of_memory(error);
}

static void release_table(void *context)
{
    table *self = context;
    free_batches(&self->batches);
    output_schema_free(&self->shown);
    rowmill_scan_free(self->scan);
    free(self);
}

rowmill_status rowmill_scan_read(rowmill_scan *scan, struct ArrowArrayStream *stream,
                                 rowmill_error *error)
{
    rowmill_error spare;
    error = error != NULL ? error : &spare;
    table *self = calloc(1, sizeof *self);
    if (self == NULL)
        return error_out_of_memory(error);
    self->scan = scan_share(scan);
    pthread_mutex_lock(&scan->lock);
    scan_start_report(scan);
    rowmill_status status = read_table(self, error);
    pthread_mutex_unlock(&scan->lock);
    if (status == ROWMILL_OK)
        return arrow_stream_make(
            &(batch_supplier){self, &self->shown.row, next_batch, release_table}, stream, error);
    release_table(self);
    return status;
}
