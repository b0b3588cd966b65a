/* Files are read outside the lock, so that a thread never waits for another and can always be
 * cancelled. Two threads may then survey the same file. They take the same steps and so find the
 * same, and the first finding for a column stands. */
#include "exec/pass/spelling_survey.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/pass/column_identity.h"
#include "exec/pass/segment_parser.h"
#include "value/file_spelling.h"

/* A large file is read in steps, each as long as all those before it. */
#define FIRST_STEP_BYTES (8 * KIB)
#define SURVEY_CHUNK_BYTES (256 * KIB)

typedef struct {
    bool is_complete; /* It has been read to its end, or to a bad record. */
    field_separator separator;
} surveyed_file;

/* The findings and the loans are found by a column's identity: see column_identity.h. */
typedef struct {
    spelling_source source; /* It comes first, so that a pointer to it is one to the survey. */

    /* Any thread may use these under `lock`. The plan does not change once it has been made. */
    pthread_mutex_t lock;
    table_plan *plan;
    surveyed_file *files;
    name_table findings; /* From a file and an identity to a file_spelling, as two bytes. */
    name_table by_group; /* From a delimiter, a pair of spellings and an identity to a loan. */
    ARRAY_OF(spelling_loan) loans;
    arena identities;
} spelling_survey;

typedef struct {
    spelling_survey *survey;
    input_file *file; /* The one that the builder is reading. */
    cancel_check cancel;
    byte_buffer identity;
    rowmill_error *error;
} question;

static bool add_entry(spelling_survey *survey, name_table *table, uint64_t scope,
                      rowmill_text identity, uint32_t value)
{
    if (name_table_find(table, scope, identity) != NAME_NOT_FOUND)
        return true;
    identity = arena_copy(&survey->identities, identity);
    return identity.data != NULL && name_table_set(table, scope, identity, value);
}

/* Surveying one file. */

/* Before the end of a file only final findings count. At its end, those that say nothing are left
 * out to save memory. */
static bool is_worth_recording(const schema_column *field, field_separator separator,
                               bool is_complete)
{
    if (field->form != FORM_PLAIN)
        return field->form == FORM_SOURCE && !is_complete;
    file_spelling shown = file_spelling_of(&field->seen);
    return is_complete ? shown.ruled_out != 0 || shown.ambiguous != 0
                       : file_spelling_is_final(&field->seen, separator);
}

static bool record_findings(spelling_survey *survey, size_t index, const table_schema *schema,
                            bool is_complete)
{
    byte_buffer identity = {0};
    bool ok = true;
    pthread_mutex_lock(&survey->lock);
    for (size_t i = 1; ok && i < schema->columns.count; i++) {
        const schema_column *field = schema->columns.items[i];
        const schema_column *stored = field->target != NULL ? field->target : field;
        if (!is_worth_recording(stored, schema->separator, is_complete))
            continue;
        file_spelling shown = file_spelling_of(&stored->seen);
        ok = identify_schema_column(field, &identity) &&
             add_entry(survey, &survey->findings, index, buffer_text(&identity),
                       (uint32_t)shown.ambiguous << 8 | shown.ruled_out);
    }
    survey->files[index].separator = schema->separator;
    survey->files[index].is_complete |= ok && is_complete;
    pthread_mutex_unlock(&survey->lock);
    buffer_free(&identity);
    return ok;
}

typedef struct {
    file_spelling shown;
    field_separator separator;
} finding;

/* Returns false if the file has not been read far enough to tell. */
static bool look_up(const question *asked, size_t index, finding *found)
{
    spelling_survey *survey = asked->survey;
    pthread_mutex_lock(&survey->lock);
    uint32_t bytes = name_table_find(&survey->findings, index, buffer_text(&asked->identity));
    surveyed_file file = survey->files[index];
    pthread_mutex_unlock(&survey->lock);
    *found = (finding){.separator = file.separator};
    if (bytes == NAME_NOT_FOUND)
        return file.is_complete;
    found->shown = (file_spelling){(uint8_t)bytes, (uint8_t)(bytes >> 8)};
    return true;
}

/* Bad input only ends a survey. A pass will get to the same place, and report it there. */
static bool is_fatal(const segment_parser *parser, const parsed_segment *segment)
{
    rowmill_status status = segment->error != NULL ? segment->error->status : ROWMILL_OK;
    return status == ROWMILL_OUT_OF_MEMORY || status == ROWMILL_CANCELLED ||
           (status == ROWMILL_IO_ERROR && parser->file == NULL);
}

/* Reads the next part of a file, records what it has shown so far, and moves `from` past it. */
static rowmill_status take_step(const question *asked, segment_parser *parser, cursor *from)
{
    size_t index = from->at.file;
    bool is_small = file_spelling_scope(parser->settings.config, index) == FILE_PRESUMED;
    position until = {index, MAX(2 * from->at.offset, FIRST_STEP_BYTES)};
    /* A compressed file cannot go back, so the parser has to open it again. */
    bool is_seekable = decoded_input_size(asked->file->bytes) >= 0;
    parsed_segment *segment = segment_parser_parse(
        parser, &(parse_range){.from = from,
                               .until = is_small ? (position){index + 1, 0} : until,
                               .file = is_seekable ? asked->file : NULL,
                               .max_bytes = INT64_MAX,
                               .max_rows = INT64_MAX,
                               .max_errors = INT64_MAX});
    if (segment == NULL)
        return error_out_of_memory(asked->error);
    const table_schema *schema = segment->schema_update;
    bool is_complete = segment->error != NULL || segment->end.at.file > index;
    rowmill_status status = ROWMILL_OK;
    if (is_fatal(parser, segment))
        status = segment_status(segment, asked->error);
    else if (!cursor_copy(from, &segment->end) ||
             ((is_complete || !is_small) &&
              !record_findings(asked->survey, index, schema, is_complete)))
        status = error_out_of_memory(asked->error);
    else if (!is_complete)
        status = shared_schema_merge(parser->settings.schema, schema, DROP_WARNINGS, asked->error);
    segment_free(segment);
    return status;
}

static rowmill_status find_in_file(const question *asked, size_t index, finding *found)
{
    if (look_up(asked, index, found))
        return ROWMILL_OK;
    builder_settings building = schema_settings(asked->survey->plan);
    building.discards_rows = true;
    building.batch_bytes = 0;
    shared_schema schema;
    segment_parser parser = {.settings = {.config = asked->file->config,
                                          .schema = &schema,
                                          .cancel = asked->cancel,
                                          .chunk_size = SURVEY_CHUNK_BYTES,
                                          .ignores_faults = true,
                                          .infers_head = true,
                                          .reads_file_alone = true}};
    cursor from = {.at = {index, 0}};
    rowmill_status status = shared_schema_init(&schema, &building, NULL, false, asked->error);
    while (status == ROWMILL_OK && !look_up(asked, index, found))
        status = take_step(asked, &parser, &from);
    buffer_free(&from.state);
    segment_parser_free(&parser);
    shared_schema_free(&schema);
    return status;
}

/* Borrowing. */

/* Leaves `loan` empty if no file with this delimiter settles the pair, or if two disagree. */
static rowmill_status find_lender(const question *asked, const finding *own, spelling_loan *loan)
{
    unsigned pair = own->shown.ambiguous;
    *loan = (spelling_loan){.borrower = (uint32_t)asked->file->index};
    for (size_t i = 0; i < source_count(asked->file->config->source); i++) {
        finding other;
        rowmill_status status = find_in_file(asked, i, &other);
        if (status != ROWMILL_OK)
            return status;
        if (other.separator != own->separator)
            continue;
        if (other.shown.ambiguous == pair)
            loan->borrower = MIN(loan->borrower, (uint32_t)i);
        if (loan->ruled_out == 0)
            loan->lender = (uint32_t)i;
        loan->ruled_out |= other.shown.ruled_out & pair;
        if (loan->ruled_out == pair) {
            *loan = (spelling_loan){0};
            break;
        }
    }
    return ROWMILL_OK;
}

static rowmill_status borrow(const question *asked, const finding *own, spelling_loan *loan)
{
    spelling_survey *survey = asked->survey;
    rowmill_text identity = buffer_text(&asked->identity);
    uint64_t group = (uint64_t)own->separator << 8 | own->shown.ambiguous;
    pthread_mutex_lock(&survey->lock);
    uint32_t known = name_table_find(&survey->by_group, group, identity);
    if (known != NAME_NOT_FOUND)
        *loan = survey->loans.items[known];
    pthread_mutex_unlock(&survey->lock);
    if (known != NAME_NOT_FOUND)
        return ROWMILL_OK;

    rowmill_status status = find_lender(asked, own, loan);
    if (status != ROWMILL_OK)
        return status;
    pthread_mutex_lock(&survey->lock);
    bool ok =
        ARRAY_PUSH(&survey->loans, *loan) &&
        add_entry(survey, &survey->by_group, group, identity, (uint32_t)survey->loans.count - 1);
    pthread_mutex_unlock(&survey->lock);
    return ok ? ROWMILL_OK : error_out_of_memory(asked->error);
}

/* Answering. */

static rowmill_status prepare(spelling_survey *survey, const scan_config *config,
                              rowmill_error *error)
{
    pthread_mutex_lock(&survey->lock);
    if (survey->files == NULL)
        survey->files = calloc(source_count(config->source), sizeof *survey->files);
    rowmill_status status = survey->files != NULL ? ROWMILL_OK : error_out_of_memory(error);
    if (status == ROWMILL_OK && survey->plan == NULL)
        status = plan_new_bare(config->options, scan_config_rows(config), &survey->plan, error);
    pthread_mutex_unlock(&survey->lock);
    return status;
}

static rowmill_status find_answer(const question *asked, spelling_answer *answer)
{
    finding own;
    rowmill_status status = find_in_file(asked, asked->file->index, &own);
    if (status != ROWMILL_OK)
        return status;
    answer->ruled_out = own.shown.ruled_out;
    return own.shown.ambiguous != 0 ? borrow(asked, &own, &answer->loan) : ROWMILL_OK;
}

static rowmill_status ask(spelling_source *source, input_file *file, cancel_check cancel,
                          const column *field, spelling_answer *answer, rowmill_error *error)
{
    question asked = {(spelling_survey *)source, file, cancel, .error = error};
    rowmill_status status = prepare(asked.survey, file->config, error);
    if (status != ROWMILL_OK)
        return status;
    status = identify_column(field, &asked.identity) ? find_answer(&asked, answer)
                                                     : error_out_of_memory(error);
    buffer_free(&asked.identity);
    return status;
}

bool spelling_survey_init(scan_config *config)
{
    spelling_survey *survey = malloc(sizeof *survey);
    if (survey == NULL)
        return false;
    *survey = (spelling_survey){.source = {ask}, .lock = PTHREAD_MUTEX_INITIALIZER};
    config->spellings = &survey->source;
    return true;
}

void spelling_survey_free(scan_config *config)
{
    spelling_survey *survey = (spelling_survey *)config->spellings;
    if (survey == NULL)
        return;
    plan_free(survey->plan);
    free(survey->files);
    name_table_free(&survey->findings);
    name_table_free(&survey->by_group);
    free(survey->loans.items);
    arena_free(&survey->identities);
    free(survey);
    config->spellings = NULL;
}
