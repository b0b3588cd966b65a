/* The parse loop, the choice between the fast path and the slow path, and the handling of faults.
 * reader.h has the overview. */
#include "formats/xml/reader/reader.h"

#include <assert.h>

#include "adapter/skeleton.h"
#include "formats/xml/reader/learner.h"
#include "formats/xml/reader/recovery.h"
#include "formats/xml/reader/replay_kernel.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/dtd.h"
#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/tokenizer.h"

void xml_reader_init(xml_reader *reader, const xml_document *document,
                     const xml_row_handler *handler, rowmill_sink *sink)
{
    *reader = (xml_reader){.sink = sink, .builder = sink->builder, .handler = handler};
    xml_tokenizer_init(&reader->tokenizer, document);
    reader->learner.keys_include_fields = handler->checks_repeated_fields;
}

void xml_reader_free(xml_reader *reader)
{
    xml_tokenizer_free(&reader->tokenizer);
    xml_learner_free(&reader->learner);
    buffer_free(&reader->state);
    buffer_free(&reader->gathered);
}

rowmill_text xml_reader_start(xml_reader *reader, const rowmill_chunk *chunk)
{
    reader->status = ROWMILL_OK;
    reader->has_stopped = false;
    reader->missed_row = NULL;
    rowmill_text adapter_state;
    if (xml_tokenizer_load(&reader->tokenizer, chunk, &adapter_state))
        return adapter_state;
    xml_reader_check(reader, ROWMILL_OUT_OF_MEMORY);
    return TEXT("");
}

rowmill_status xml_reader_finish(xml_reader *reader, rowmill_text adapter_state, size_t *consumed)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    if (reader->status != ROWMILL_OK)
        return reader->status;
    *consumed = (size_t)(tokenizer->at - tokenizer->start);
    reader->state.size = 0;
    /* Between documents the state is empty, as it is at the start of the file. */
    bool is_empty = tokenizer->open.count == 0 && tokenizer->growth == 0 && adapter_state.size == 0;
    if (!is_empty && !(xml_tokenizer_save(tokenizer, &reader->state) &&
                       buffer_append(&reader->state, adapter_state.data, adapter_state.size)))
        return ROWMILL_OUT_OF_MEMORY;
    return rowmill_sink_save_state(reader->sink, buffer_text(&reader->state));
}

void xml_reader_stop_before(xml_reader *reader, xml_checkpoint checkpoint)
{
    xml_rewind(&reader->tokenizer, checkpoint);
    reader->has_stopped = true;
}

static void fail(xml_reader *reader)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    xml_reader_check(reader, rowmill_sink_fail(reader->sink, tokenizer->error.status,
                                               tokenizer->fault, "%s", tokenizer->error.message));
}

/* Rejects the record at `start` because of the tokenizer's fault, and moves past it if `on_error`
 * skips it. The record's row must be open. */
static void reject_record(xml_reader *reader, xml_checkpoint start, rowmill_text name)
{
    assert(reader->tokenizer.fault != NULL);
    xml_tokenizer *tokenizer = &reader->tokenizer;
    rowmill_sink *sink = reader->sink;
    xml_rewind(tokenizer, start);
    if (tokenizer->error.status != ROWMILL_PARSE_ERROR) {
        fail(reader);
        return;
    }
    const char *end =
        sink->skips_bad_records ? xml_find_record_end(reader, start.at, name) : tokenizer->fault;
    if (end == NULL) {
        xml_reader_stop_before(reader, start);
        return;
    }
    xml_reader_check(reader, end < tokenizer->fault
                                 ? rowmill_sink_reject(sink, start.at, start.at, end,
                                                       "<%.*s> is never closed", TEXT_ARGS(name))
                                 : rowmill_sink_reject(sink, start.at, tokenizer->fault, end, "%s",
                                                       tokenizer->error.message));
    tokenizer->at = end;
}

/* `on_error` skips only records. A fault outside them fails the read, because the nesting of the
 * rest of the file is then unknown. The exception is a truncated file, which has no rest. */
static void handle_fault_outside_rows(xml_reader *reader, xml_checkpoint checkpoint)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    xml_reader_stop_before(reader, checkpoint);
    if (!tokenizer->is_truncated || !reader->sink->skips_bad_records) {
        fail(reader);
        return;
    }
    rowmill_sink_warn(reader->sink, "%s", tokenizer->error.message);
    xml_rewind(tokenizer, (xml_checkpoint){tokenizer->end, 0, tokenizer->growth});
}

void xml_reader_put_text(xml_reader *reader)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    if (!xml_is_blank(tokenizer->text.value))
        xml_reader_check(reader,
                         skeleton_put_text(reader->sink, tokenizer->text.value, tokenizer->tag));
}

/* Later rewinds go back no further than the tag, so the text before it is read only once. */
static void take_text_before_start_tag(xml_reader *reader, size_t depth)
{
    if (skeleton_depth(reader->sink) > 0)
        xml_reader_put_text(reader);
    else if (!xml_is_blank(reader->tokenizer.text.value))
        reader->handler->leave_out_text(reader, depth);
}

/* A malformed start tag that could be a row's counts as a malformed record. */
static void handle_fault_between_rows(xml_reader *reader, xml_checkpoint checkpoint)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    bool is_in_start_tag = tokenizer->tag != NULL && tokenizer->tag[1] != '/';
    if (!is_in_start_tag || tokenizer->name.written.size == 0 ||
        !reader->handler->may_be_row(reader, tokenizer->name.written)) {
        handle_fault_outside_rows(reader, checkpoint);
        return;
    }
    take_text_before_start_tag(reader, checkpoint.depth);
    if (reader->has_stopped)
        return;
    xml_checkpoint start = {tokenizer->tag, checkpoint.depth, tokenizer->growth_at_tag};
    if (sink_begin_row(reader->sink, start.at))
        reject_record(reader, start, tokenizer->name.written);
    else
        xml_reader_stop_before(reader, start);
}

/* A file may hold several documents, but they all use the entities of the first. */
static void check_later_doctype(xml_reader *reader)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    if (xml_dtd_agrees_with(tokenizer->document->dtd, text_between(tokenizer->tag, tokenizer->at)))
        return;
    xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
             "this DOCTYPE declares other entities or defaults than the file's first (read each "
             "document as a "
             "file of its own)");
    fail(reader);
}

bool xml_reader_next(xml_reader *reader, xml_token *token)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    while (!reader->has_stopped) {
        xml_release_text(tokenizer);
        xml_checkpoint checkpoint = xml_here(tokenizer);
        switch (*token = xml_next(tokenizer)) {
        case XML_START:
            take_text_before_start_tag(reader, checkpoint.depth);
            return !reader->has_stopped;
        case XML_END:
            return true;
        case XML_DOCTYPE:
            check_later_doctype(reader);
            break;
        case XML_FILE_END:
            reader->has_stopped = true;
            break;
        case XML_CUT:
            xml_reader_stop_before(reader, checkpoint);
            break;
        case XML_FAULT:
            handle_fault_between_rows(reader, checkpoint);
            break;
        }
    }
    return false;
}

bool xml_reader_take_non_row(xml_reader *reader, xml_element_reader *read)
{
    xml_checkpoint start = xml_before_tag(&reader->tokenizer);
    rowmill_text name = reader->tokenizer.name.written;
    xml_token token = read(reader);
    if (token == XML_FAULT && sink_begin_row(reader->sink, start.at))
        reject_record(reader, start, name);
    else if (token != XML_END)
        xml_reader_stop_before(reader, start);
    return token == XML_END;
}

/* The slow path can add and reshape columns even if the row is then aborted. So if malformed
 * records are being skipped, each is checked before any of it is put. The fast path needs no such
 * check: it only puts to known columns, and the row filter holds back whatever would widen them.
 * Returns XML_START, with the tokenizer back after the start tag, if the record is well-formed. */
static xml_token check_row(xml_reader *reader, xml_checkpoint start)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    if (!reader->sink->skips_bad_records || tokenizer->is_empty)
        return XML_START;
    uint64_t mark = xml_innermost(tokenizer)->mark;
    xml_token token = xml_skip_element(reader);
    if (token != XML_END)
        return token;
    if ((token = xml_reopen(reader, start)) == XML_START)
        xml_innermost(tokenizer)->mark = mark;
    return token;
}

/* Reads a row by the slow path. Unless `first` is NULL, the learner then learns the row's gaps,
 * starting from that state. */
static void read_row_slow(xml_reader *reader, gap_state *first)
{
    assert(!reader->learner.is_tracing);
    xml_tokenizer *tokenizer = &reader->tokenizer;
    xml_learner *learner = &reader->learner;
    xml_checkpoint start = xml_before_tag(tokenizer);
    rowmill_text name = tokenizer->name.written;
    if (!sink_begin_row(reader->sink, start.at)) {
        xml_reader_stop_before(reader, start);
        return;
    }
    if (reader->has_tag)
        reader->tag_field = builder_find_field(reader->builder, reader->builder->row,
                                               &(field_key){.name = TEXT("_tag")});
    xml_put_tag(reader);

    predictor_check_shape(&learner->gap_predictor, reader->builder);
    learner->steps.count = 0;
    reader->row_depth = start.depth + 1;
    xml_token token = check_row(reader, start);
    learner->is_tracing = first != NULL;
    if (token == XML_START)
        token = reader->handler->read_row(reader);
    bool can_learn =
        learner->is_tracing && learner->gap_predictor.shape_epoch == reader->builder->shape_epoch;
    learner->is_tracing = false;

    if (token == XML_CUT)
        xml_reader_stop_before(reader, start);
    else if (token == XML_FAULT)
        reject_record(reader, start, name);
    else if (xml_reader_check(reader, sink_end_row(reader->sink, tokenizer->at)) && can_learn &&
             !xml_learner_learn_row(learner, tokenizer, first, start))
        fail(reader);
}

void xml_reader_take_row(xml_reader *reader, bool and_siblings)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    const char *start = tokenizer->tag;
    /* A row that is a single tag has been tokenized already, so the fast path can help only with
     * its siblings. */
    gap_state *first = and_siblings || !tokenizer->is_empty
                           ? xml_learner_first_state(&reader->learner, tokenizer)
                           : NULL;
    if (first == NULL || start == reader->missed_row) {
        if (first != NULL)
            xml_learner_count_miss(&reader->learner);
        read_row_slow(reader, first);
        return;
    }
    size_t rows = KERNEL_PICK(xml_replay_rows, reader->sink->kernel)(reader, first, and_siblings);
    /* The tokenizer is now before the first row that was not read, so the adapter will offer that
     * row again. `missed_row` then sends it to the slow path. */
    if (rows > 0)
        xml_learner_count_hits(&reader->learner, rows);
    else
        reader->missed_row = start;
}
