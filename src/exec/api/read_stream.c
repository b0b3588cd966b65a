/* Reading batch by batch, under a schema that was fixed beforehand. */
#include <stdlib.h>

#include "base/error.h"
#include "exec/api/arrow_stream.h"
#include "exec/scan/scan.h"

/* Enough to meet most late columns before anything is written, at little cost. */
#define WIDENING_SAMPLE_BYTES (8 * MIB)

typedef struct {
    rowmill_scan *scan;
    binding *bound;
    bool may_widen;
    read_pass *pass;
    output_schema exported_schema;
    output_schema current; /* The same columns, by their slots in the pass's schema. */
    unsigned current_version;
    parsed_segment *failed; /* Whose rows have been given, and whose error is next. */
} stream;

static const char *first_difference(const output_field *before, const output_field *after)
{
    for (size_t i = 0; i < after->member_count; i++)
        if (i >= before->member_count ||
            !output_field_equals(&before->members[i], &after->members[i]))
            return after->members[i].name.data;
    return NULL;
}

/* Concludes a pass that has seen everything; ROWMILL_WIDENED if that outdates its batches. */
static rowmill_status settle(stream *self, bool has_widened, rowmill_error *error)
{
    rowmill_scan *scan = self->scan;
    bool is_outdated = false;
    pthread_mutex_lock(&scan->lock);
    rowmill_status status = scan_settle_by(scan, self->bound, self->pass, &is_outdated, error);
    pthread_mutex_unlock(&scan->lock);
    if (status != ROWMILL_OK || !(has_widened || is_outdated))
        return status;
    const char *changed = first_difference(&self->exported_schema.row, &self->current.row);
    rowmill_error_set(error, ROWMILL_WIDENED, "a late value or column has widened the schema");
    if (changed != NULL)
        error_name_column(error, text_of(changed));
    return ROWMILL_WIDENED;
}

static rowmill_status refresh_layout(stream *self, bool *keeps_promise, rowmill_error *error)
{
    const shared_schema *schema = &self->pass->schema;
    *keeps_promise = true;
    if (self->current.row.form == OUTPUT_STRUCT && self->current_version == schema->version)
        return ROWMILL_OK;
    output_schema_free(&self->current);
    self->current_version = schema->version;
    if (!output_schema_make(schema->known, &self->current))
        return error_out_of_memory(error);
    *keeps_promise = output_field_equals(&self->exported_schema.row, &self->current.row) &&
                     !(self->may_widen && schema->has_lost_values);
    return ROWMILL_OK;
}

static rowmill_status break_promise(stream *self, rowmill_error *error)
{
    if (self->may_widen) {
        rowmill_status status = pass_finish(self->pass, error);
        return status == ROWMILL_OK ? settle(self, true, error) : status;
    }
    pass_stop(self->pass);
    const char *changed = first_difference(&self->exported_schema.row, &self->current.row);
    rowmill_error_set(
        error, ROWMILL_SCHEMA_ERROR,
        "its shape does not fit the stream's schema (try infer=\"all\", or declare it in schema)");
    error_name_column(error, text_of(changed != NULL ? changed : ""));
    return ROWMILL_SCHEMA_ERROR;
}

/* Leaves `array` released if the segment has no rows. */
static rowmill_status export_rows(stream *self, parsed_segment *segment, struct ArrowArray *array,
                                  rowmill_error *error)
{
    bool keeps_promise = true;
    rowmill_status status = refresh_layout(self, &keeps_promise, error);
    if (status != ROWMILL_OK || (keeps_promise && segment->rows->rows.length == 0))
        return status;
    conversion result =
        keeps_promise ? batch_cast(segment->rows, self->pass->schema.known) : CONVERSION_LOSSY;
    if (result == CONVERSION_LOSSY)
        return segment->error != NULL ? ROWMILL_OK : break_promise(self, error);
    batch *rows = segment->rows;
    if (result == CONVERTED)
        segment->rows = NULL;
    return result == CONVERTED && batch_export(rows, &self->current.row, array)
               ? ROWMILL_OK
               : error_out_of_memory(error);
}

static rowmill_status next_batch(void *context, struct ArrowArray *array, rowmill_error *error)
{
    stream *self = context;
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && array->release == NULL) {
        if (self->failed != NULL) {
            *error = *self->failed->error;
            return error->status;
        }
        parsed_segment *segment = NULL;
        status = pass_next(self->pass, &segment, error);
        scan_report_figures(self->scan, self->pass);
        if (status != ROWMILL_OK)
            return status;
        if (segment == NULL)
            return self->may_widen ? settle(self, false, error)
                                   : scan_conclude_pass(self->scan, self->pass, error);
        status = export_rows(self, segment, array, error);
        if (segment->error != NULL)
            self->failed = segment;
        else
            segment_free(segment);
    }
    return status;
}

static void release_stream(void *context)
{
    stream *self = context;
    segment_free(self->failed);
    pass_free(self->pass);
    output_schema_free(&self->exported_schema);
    output_schema_free(&self->current);
    rowmill_scan_free(self->scan);
    free(self);
}

static rowmill_status start(stream *self, const rowmill_builder *schema, rowmill_error *error)
{
    rowmill_scan *scan = self->scan;
    self->bound = scan->bound;
    pass_settings settings = scan_pass_settings(scan, self->bound, schema);
    settings.needs_rows = settings.writes_rejects = true;
    /* A user's schema holds the columns by its own declarations, also those yet to be seen. */
    settings.is_frozen = !self->may_widen && self->bound->plan->schema == NULL;
    scan_count_pass(scan);
    if (!output_schema_make(schema, &self->exported_schema))
        return error_out_of_memory(error);
    return pass_new(&settings, &self->pass, error);
}

static rowmill_status start_frozen(stream *self, rowmill_error *error)
{
    rowmill_scan *scan = self->scan;
    rowmill_status status = scan_freeze(scan, error);
    if (status != ROWMILL_OK)
        return status;
    source_stop_spooling(scan->config.source);
    return start(self, scan->bound->frozen, error);
}

static rowmill_status start_widening(stream *self, rowmill_error *error)
{
    rowmill_scan *scan = self->scan;
    rowmill_builder *sampled = NULL;
    rowmill_status status = ROWMILL_OK;
    if (scan->bound->plan->infer == INFER_ALL)
        status = scan_settle(scan, error);
    else if (scan->bound->settled == NULL)
        status = scan_sample_start(scan, WIDENING_SAMPLE_BYTES, &sampled, error);
    if (status == ROWMILL_OK)
        status = start(self, sampled != NULL ? sampled : scan->bound->settled, error);
    builder_free(sampled);
    return status;
}

static rowmill_status open_stream(rowmill_scan *scan, bool may_widen,
                                  struct ArrowArrayStream *opened, rowmill_error *error)
{
    rowmill_error spare;
    error = error != NULL ? error : &spare;
    stream *self = calloc(1, sizeof *self);
    if (self == NULL)
        return error_out_of_memory(error);
    self->scan = scan_share(scan);
    pthread_mutex_lock(&scan->lock);
    scan_start_report(scan);
    rowmill_status status = scan_prepare(scan, error);
    if (status == ROWMILL_OK) {
        self->may_widen = may_widen && !scan->is_surveyed && !source_has_pipe(scan->config.source);
        status = self->may_widen ? start_widening(self, error) : start_frozen(self, error);
    }
    pthread_mutex_unlock(&scan->lock);
    if (status == ROWMILL_OK)
        return arrow_stream_make(
            &(batch_supplier){self, &self->exported_schema.row, next_batch, release_stream}, opened,
            error);
    release_stream(self);
    return status;
}

rowmill_status rowmill_scan_stream(rowmill_scan *scan, struct ArrowArrayStream *opened,
                                   rowmill_error *error)
{
    return open_stream(scan, false, opened, error);
}

rowmill_status rowmill_scan_stream_widening(rowmill_scan *scan, struct ArrowArrayStream *opened,
                                            rowmill_error *error)
{
    return open_stream(scan, true, opened, error);
}

rowmill_status rowmill_scan_schema(rowmill_scan *scan, struct ArrowSchema *schema,
                                   rowmill_error *error)
{
    rowmill_error spare;
    error = error != NULL ? error : &spare;
    output_schema shown = {0};
    pthread_mutex_lock(&scan->lock);
    rowmill_status status = scan_freeze(scan, error);
    if (status == ROWMILL_OK && !(output_schema_make(scan->bound->frozen, &shown) &&
                                  output_field_export(&shown.row, schema)))
        status = error_out_of_memory(error);
    pthread_mutex_unlock(&scan->lock);
    output_schema_free(&shown);
    return status;
}
