#include "formats/xml/reader.h"

#include "formats/xml/record.h"

void xml_reader_init(xml_reader *reader, const xml_document *document, const xml_dialect *dialect,
                     rowmill_sink *sink)
{
    *reader = (xml_reader){.sink = sink, .builder = sink->builder, .dialect = dialect};
    xml_tokenizer_init(&reader->tokens, document);
    reader->learner.keys_by_fields = dialect->minds_repeats;
}

void xml_reader_free(xml_reader *reader)
{
    xml_tokenizer_free(&reader->tokens);
    xml_learner_free(&reader->learner);
    buffer_free(&reader->state);
    buffer_free(&reader->gathered);
}

bool xml_reader_check(xml_reader *reader, rowmill_status status)
{
    if (status == ROWMILL_OK)
        return true;
    reader->status = status;
    reader->has_stopped = true;
    return false;
}

rowmill_text xml_reader_start(xml_reader *reader, const rowmill_chunk *chunk)
{
    reader->status = ROWMILL_OK;
    reader->has_stopped = false;
    reader->missed = NULL;
    rowmill_text own_state;
    if (xml_tokenizer_load(&reader->tokens, chunk, &own_state))
        return own_state;
    xml_reader_check(reader, ROWMILL_OUT_OF_MEMORY);
    return TEXT("");
}

rowmill_status xml_reader_finish(xml_reader *reader, rowmill_text own_state, size_t *consumed)
{
    const xml_tokenizer *tokens = &reader->tokens;
    if (reader->status != ROWMILL_OK)
        return reader->status;
    *consumed = (size_t)(tokens->at - tokens->start);
    reader->state.size = 0;
    /* Between documents the state is empty, as it is at the start of the file. */
    bool is_empty = tokens->open.count == 0 && tokens->growth == 0 && own_state.size == 0;
    if (!is_empty && !(xml_tokenizer_save(tokens, &reader->state) &&
                       buffer_append(&reader->state, own_state.data, own_state.size)))
        return ROWMILL_OUT_OF_MEMORY;
    return rowmill_sink_save_state(reader->sink, buffer_text(&reader->state));
}

static void stop_at(xml_reader *reader, xml_place place)
{
    xml_rewind(&reader->tokens, place);
    reader->has_stopped = true;
}

static void fail(xml_reader *reader)
{
    const xml_tokenizer *tokens = &reader->tokens;
    xml_reader_check(reader, rowmill_sink_fail(reader->sink, tokens->error.status, tokens->fault,
                                               "%s", tokens->error.message));
}

/* Rejects the record that starts at `start`, whose row is open, for the tokenizer's fault. */
static void reject_record(xml_reader *reader, xml_place start, rowmill_text name)
{
    xml_tokenizer *tokens = &reader->tokens;
    rowmill_sink *sink = reader->sink;
    xml_rewind(tokens, start);
    if (tokens->error.status != ROWMILL_PARSE_ERROR) {
        fail(reader);
        return;
    }
    const char *end = sink->forgives ? xml_find_record_end(reader, start.at, name) : tokens->fault;
    if (end == NULL) {
        stop_at(reader, start);
        return;
    }
    xml_reader_check(reader, end < tokens->fault
                                 ? rowmill_sink_reject(sink, start.at, start.at, end,
                                                       "<%.*s> is never closed", TEXT_ARGS(name))
                                 : rowmill_sink_reject(sink, start.at, tokens->fault, end, "%s",
                                                       tokens->error.message));
    tokens->at = end;
}

/* `on_error` skips records. Of faults elsewhere it forgives only a file that is cut short, since
 * after any other the nesting of the rest is unknown. */
static void halt_outside_rows(xml_reader *reader, xml_place place)
{
    xml_tokenizer *tokens = &reader->tokens;
    stop_at(reader, place);
    if (!tokens->is_truncated || !reader->sink->forgives) {
        fail(reader);
        return;
    }
    rowmill_sink_warn(reader->sink, "%s", tokens->error.message);
    xml_rewind(tokens, (xml_place){tokens->end, 0, tokens->growth});
}

static void take_fault_between_rows(xml_reader *reader, xml_place place)
{
    xml_tokenizer *tokens = &reader->tokens;
    bool is_in_start_tag = tokens->tag != NULL && tokens->tag[1] != '/';
    if (!is_in_start_tag || tokens->name.written.size == 0 ||
        !reader->dialect->may_be_row(reader, tokens->name.written)) {
        halt_outside_rows(reader, place);
        return;
    }
    xml_place start = {tokens->tag, place.depth, tokens->growth_at_tag};
    if (sink_begin_row(reader->sink, start.at))
        reject_record(reader, start, tokens->name.written);
    else
        stop_at(reader, start);
}

static void check_later_doctype(xml_reader *reader)
{
    xml_tokenizer *tokens = &reader->tokens;
    if (xml_dtd_agrees_with(tokens->document->dtd, text_between(tokens->tag, tokens->at)))
        return;
    xml_fail(tokens, ROWMILL_PARSE_ERROR, tokens->tag,
             "this DOCTYPE declares other entities than the file's first (read each document as a "
             "file of its own)");
    fail(reader);
}

bool xml_reader_next(xml_reader *reader, xml_token *token)
{
    xml_tokenizer *tokens = &reader->tokens;
    while (!reader->has_stopped) {
        xml_release_text(tokens);
        xml_place place = xml_here(tokens);
        switch (*token = xml_next(tokens)) {
        case XML_START:
        case XML_END:
            return true;
        case XML_DOCTYPE:
            check_later_doctype(reader);
            break;
        case XML_FILE_END:
            reader->has_stopped = true;
            break;
        case XML_CUT:
            stop_at(reader, place);
            break;
        case XML_FAULT:
            take_fault_between_rows(reader, place);
            break;
        }
    }
    return false;
}

bool xml_reader_take_aside(xml_reader *reader, xml_element_reader *read)
{
    xml_place start = xml_before_tag(&reader->tokens);
    rowmill_text name = reader->tokens.name.written;
    xml_token token = read(reader);
    if (token == XML_FAULT && sink_begin_row(reader->sink, start.at))
        reject_record(reader, start, name);
    else if (token != XML_END)
        stop_at(reader, start);
    return token == XML_END;
}

/* What is put widens the columns even if its row is aborted. So where a malformed record is
 * skipped, each is checked before it is read, here as in xml_replay_rows. Returns XML_START if it
 * is sound. */
static xml_token check_row(xml_reader *reader, xml_place start)
{
    xml_tokenizer *tokens = &reader->tokens;
    if (!reader->sink->forgives || tokens->is_empty)
        return XML_START;
    uint64_t mark = xml_innermost(tokens)->mark;
    xml_token token = xml_skip_element(reader);
    if (token != XML_END)
        return token;
    if ((token = xml_reopen(reader, start)) == XML_START)
        xml_innermost(tokens)->mark = mark;
    return token;
}

/* Reads a row with the general parser, and learns from it if `first` is its first state. */
static void read_row(xml_reader *reader, gap_state *first)
{
    xml_tokenizer *tokens = &reader->tokens;
    xml_learner *learner = &reader->learner;
    xml_place start = xml_before_tag(tokens);
    rowmill_text name = tokens->name.written;
    if (!sink_begin_row(reader->sink, start.at)) {
        stop_at(reader, start);
        return;
    }
    if (reader->has_tag)
        reader->tag_field = builder_find_field(reader->builder, reader->builder->row,
                                               &(field_key){.name = TEXT("_tag")});
    xml_put_tag(reader);

    predictor_check_shape(&learner->gaps, reader->builder);
    learner->steps.count = 0;
    xml_token token = check_row(reader, start);
    learner->is_tracing = first != NULL;
    if (token == XML_START)
        token = reader->dialect->read_row(reader);
    bool can_learn =
        learner->is_tracing && learner->gaps.shape_epoch == reader->builder->shape_epoch;
    learner->is_tracing = false;

    if (token == XML_CUT)
        stop_at(reader, start);
    else if (token == XML_FAULT)
        reject_record(reader, start, name);
    else if (xml_reader_check(reader, sink_end_row(reader->sink, tokens->at)) && can_learn &&
             !xml_learner_study(learner, tokens, first, start))
        fail(reader);
}

void xml_reader_take_row(xml_reader *reader, bool and_siblings)
{
    xml_tokenizer *tokens = &reader->tokens;
    const char *start = tokens->tag;
    /* A row that is one tag has been tokenized already, so only its siblings would gain. */
    gap_state *first = and_siblings || !tokens->is_empty
                           ? xml_learner_first_state(&reader->learner, tokens)
                           : NULL;
    if (first == NULL || start == reader->missed) {
        if (first != NULL)
            xml_learner_count_miss(&reader->learner);
        read_row(reader, first);
        return;
    }
    size_t rows = KERNEL_PICK(xml_replay_rows, reader->sink->kernel)(reader, first, and_siblings);
    /* The dialect comes back with the row that was not taken. */
    if (rows > 0)
        xml_learner_count_hits(&reader->learner, rows);
    else
        reader->missed = start;
}
