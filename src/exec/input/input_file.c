#include "exec/input/input_file.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapter/open_context.h"
#include "adapter/row_detection/row_sample.h"
#include "adapter/sink_control.h"
#include "base/error.h"
#include "exec/input/binary_formats.h"
#include "exec/input/format_registry.h"
#include "exec/input/head_reader.h"
#include "io/file/small_file.h"
#include "plan/options.h"

/* The row path of several files is chosen from at most this many of them, and from about this many
 * bytes of their heads. */
enum { SAMPLED_FILES = 64, SAMPLED_BYTES = 4 * (HEAD_BYTES + 1) };

enum { ASSUMED_PIPE_BYTES = 256 * MIB };

/* An error waits for at most this many bytes to be decompressed in search of damage. */
enum { MAX_VERIFIED_BYTES = 64 * MIB, VERIFIED_BLOCK_BYTES = 256 * KIB };

rowmill_status input_locate_error(const input_file *file, rowmill_error *error)
{
    if (error->status == ROWMILL_OUT_OF_MEMORY || error->status == ROWMILL_CANCELLED ||
        error->path[0] != '\0')
        return error->status;
    if (error->line == 0 && file->bytes != NULL) {
        error->line = decoded_input_line_at(file->bytes, error->offset);
        if (decoded_input_is_raw(file->bytes))
            error_name_offset(error);
    }
    error_name_file(error, file->name, error->line);
    return error->status;
}

/* Decompresses the file again, from its start. Sets `is_whole` if that reaches its end. */
static rowmill_status verify_checksums(const input_file *file, bool *is_whole, rowmill_error *error)
{
    const scan_config *config = file->config;
    decoded_input_settings settings = {.is_raw = true,
                                       .kernel = config->kernel,
                                       .thread_memory = config->memory / 4,
                                       .max_window_size = config->max_window_size};
    char *scratch = malloc(VERIFIED_BLOCK_BYTES);
    if (scratch == NULL)
        return error_out_of_memory(error);
    decoded_input *bytes = NULL;
    rowmill_status status =
        decoded_input_open(config->source, file->index, &settings, &bytes, error);
    for (int64_t at = 0; status == ROWMILL_OK && !*is_whole && at < MAX_VERIFIED_BYTES;
         at += VERIFIED_BLOCK_BYTES) {
        size_t got = 0;
        decoded_input_release(bytes, at);
        status =
            decoded_input_read(bytes, at, INT64_MAX, scratch, VERIFIED_BLOCK_BYTES, &got, error);
        *is_whole = status == ROWMILL_OK && got < VERIFIED_BLOCK_BYTES;
    }
    decoded_input_close(bytes);
    free(scratch);
    return status;
}

void input_mention_damage(const input_file *file, rowmill_error *error)
{
    bool is_of_content =
        error->status == ROWMILL_PARSE_ERROR || error->status == ROWMILL_SCHEMA_ERROR;
    if (!is_of_content || file->bytes == NULL || decoded_input_compression(file->bytes) == NULL ||
        error->offset < 0)
        return;
    int64_t stored_size = source_stored_size(file->config->source, file->index);
    rowmill_error damage = {0};
    bool is_whole = false;
    if (stored_size >= 0 && stored_size <= MAX_VERIFIED_BYTES)
        (void)verify_checksums(file, &is_whole, &damage);
    size_t size = strlen(error->message);
    char *end = error->message + size;
    if (damage.status == ROWMILL_PARSE_ERROR && strstr(error->message, damage.message) == NULL)
        (void)snprintf(end, sizeof error->message - size, "; the cause may be that %.500s",
                       damage.message);
    else if (damage.status != ROWMILL_PARSE_ERROR && !is_whole)
        (void)snprintf(end, sizeof error->message - size,
                       "; the checksum was not reached, so the %s data may also be damaged",
                       decoded_input_compression(file->bytes));
}

/* Replaces the adapter's result by a deeper cause, if there is one: a failed read, or bytes in the
 * header that are not UTF-8. */
static rowmill_status find_root_cause(const head_reader *reader, rowmill_status status,
                                      rowmill_error *error)
{
    rowmill_text head = reader->opening.head;
    if (status != ROWMILL_OK && reader->head.failure != ROWMILL_OK) {
        *error = reader->read_error;
        return error->status;
    }
    if (reader->settings.is_raw || reader->bytes == NULL)
        return status;
    if (status == ROWMILL_OK)
        head.size = reader->opening.header_bytes;
    else if (status != ROWMILL_PARSE_ERROR || refuse_binary_format(head, NULL) != ROWMILL_OK)
        return status;
    else if (error->offset >= 0)
        head.size = MIN(head.size, (size_t)error->offset + 4);
    size_t invalid = text_find_invalid_utf8(head);
    bool is_invalid = invalid < head.size &&
                      text_find_invalid_utf8((rowmill_text){
                          head.data + invalid, MIN(4, reader->opening.head.size - invalid)}) == 0;
    if (!is_invalid)
        return status;
    if (refuse_unknown_binary(reader->opening.head, error) != ROWMILL_OK)
        return error->status;
    if (memchr(head.data, '\0', MIN(invalid + 4, reader->opening.head.size)) != NULL)
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                 "the text is not UTF-8, and holds zero bytes (if the file is "
                                 "UTF-16, set encoding to UTF-16LE or UTF-16BE)");
    return error_invalid_utf8(error, head.data[invalid], (int64_t)invalid);
}

static void describe_file(head_reader *reader, const rowmill_adapter *adapter)
{
    rowmill_opening *opening = &reader->opening;
    rowmill_opening_describe(opening, "format", adapter->name);
    if (reader->bytes != NULL && decoded_input_compression(reader->bytes) != NULL)
        rowmill_opening_describe(opening, "compression", decoded_input_compression(reader->bytes));
    if (reader->bytes != NULL && decoded_input_encoding(reader->bytes) != NULL)
        rowmill_opening_describe(opening, "encoding", decoded_input_encoding(reader->bytes));
}

/* The first file decides the format. A lenient format such as CSV would read any later file without
 * an error, so a file that looks different gets a warning. */
static void warn_of_other_format(const scan_config *config, const rowmill_adapter *adapter,
                                 rowmill_opening *opening)
{
    if (rowmill_options_get(config->options, "format") != NULL ||
        format_reads(adapter) != READS_TEXT || text_trim(opening->head).size == 0)
        return;
    const rowmill_adapter *likely =
        format_recognize(config->options, opening->head, opening->extension, READS_TEXT);
    if (likely != NULL && likely != adapter)
        rowmill_opening_warn(opening,
                             "this looks like %s, but is read as %s, the format of the first file "
                             "(read them apart, or set format)",
                             likely->name, adapter->name);
}

/* Reads the head, and chooses the adapter if `*adapter` is NULL. */
static rowmill_status choose_adapter(head_reader *reader, const rowmill_adapter **adapter,
                                     rowmill_error *error)
{
    const scan_config *config = reader->config;
    rowmill_opening *opening = &reader->opening;
    rowmill_status status = head_reader_start(reader, adapter, error);
    if (status != ROWMILL_OK)
        return status;
    if (*adapter != NULL)
        warn_of_other_format(config, *adapter, opening);
    else
        status = format_choose(config->options, opening->head, opening->extension, adapter, error);
    bool may_be_binary =
        *adapter == NULL || (format_is_built_in(*adapter) && format_reads(*adapter) == READS_TEXT);
    return may_be_binary && refuse_binary_format(opening->head, error) != ROWMILL_OK ? error->status
                                                                                     : status;
}

/* Chooses the adapter if `*adapter` is NULL, and has it open the file. */
static rowmill_status open_with_adapter(head_reader *reader, const rowmill_adapter **adapter,
                                        void **format, rowmill_error *error)
{
    rowmill_status status = choose_adapter(reader, adapter, error);
    if (status != ROWMILL_OK)
        return status;
    assert(*adapter != NULL);
    describe_file(reader, *adapter);
    error->status = ROWMILL_OK;
    if ((*adapter)->open != NULL)
        status = (*adapter)->open(&reader->opening, format, error);
    if (status == ROWMILL_OK && reader->bytes == NULL)
        return rowmill_error_set(error, ROWMILL_MISUSE, "the %s adapter entered no member",
                                 (*adapter)->name);
    if (status == ROWMILL_OK)
        return status;
    *format = NULL;
    /* A plug-in may fail without filling the error. */
    if (status != error->status)
        rowmill_error_set(error, status,
                          status == ROWMILL_OUT_OF_MEMORY ? "out of memory"
                                                          : "the adapter cannot open the file");
    return status;
}

/* The plan has the types that the first file declares, and cannot change for a later one. */
static void warn_of_other_types(const scan_config *config, rowmill_opening *opening)
{
    const char *path = NULL;
    const char *type = NULL;
    for (size_t i = 0; opening->declared != NULL &&
                       rowmill_options_get_at(opening->declared, "types", i, &path, &type);
         i++) {
        const char *first = options_get_entry(config->first_header.declared, "types", path);
        if ((first == NULL || strcmp(first, type) != 0) &&
            !options_has(config->options, "schema") &&
            options_get_entry(config->options, "types", path) == NULL)
            rowmill_opening_warn(opening,
                                 "column \"%.200s\" is %.200s here, but is %.200s, as in the first "
                                 "file (declare it in types)",
                                 path, type, first != NULL ? first : "inferred");
    }
}

/* Opens the file's bytes, and reads its header from them. */
static rowmill_status read_header(input_file *file, const decoded_input_settings *settings,
                                  const rowmill_adapter **adapter, rowmill_options *findings,
                                  row_sample *sample, file_header *header, rowmill_error *error)
{
    const scan_config *config = file->config;
    head_reader reader = {.config = config, .index = file->index, .settings = *settings};
    rowmill_opening *opening = &reader.opening;
    *opening =
        (rowmill_opening){.options = config->options,
                          .first_format = file->index > 0 ? config->first_header.format : NULL,
                          .kernel = config->kernel,
                          .max_depth = config->max_depth,
                          .max_columns = config->max_columns,
                          .max_record_size = config->max_record_size,
                          .reads_tables = config->reads_tables,
                          .inspecting = findings != NULL,
                          .row_sample = sample,
                          .read_file = small_file_read,
                          .findings = findings};
    rowmill_status status = open_with_adapter(&reader, adapter, &header->format, error);
    status = find_root_cause(&reader, status, error);
    if (status != ROWMILL_OK && error->offset >= 0 && error->path[0] == '\0')
        error->offset += reader.head_offset;
    if (file->index > 0)
        warn_of_other_types(config, opening);
    bool is_within_head = opening->head_is_whole && reader.head_offset == 0;
    rowmill_opening_describe(
        opening, "sampled", is_within_head && source_count(config->source) == 1 ? "false" : "true");
    if (status == ROWMILL_OK && opening->out_of_memory)
        status = error_out_of_memory(error);
    *header = (file_header){.format = header->format,
                            .header_bytes = reader.head_offset + (int64_t)opening->header_bytes,
                            .blank_rows = opening->blank_rows,
                            .is_within_head = opening->head_is_whole,
                            .is_blank = is_within_head && text_trim(opening->head).size == 0,
                            .separator = opening->separator,
                            .warnings = opening->warnings,
                            .members = reader.members,
                            .max_expanded_size = reader.max_expanded_size,
                            .left_out = opening->left_out,
                            .root_table = opening->root_table,
                            .rows = opening->rows,
                            .left_out_cure = opening->left_out_cure,
                            .declared = opening->declared};
    file->bytes = reader.bytes;
    head_reader_free(&reader);
    if (status != ROWMILL_OK && (*adapter == NULL || format_reads(*adapter) != READS_CONTAINER))
        input_mention_damage(file, error);
    return status == ROWMILL_OK ? status : input_locate_error(file, error);
}

static const char *name_without_prefix(const scan_config *config, size_t index)
{
    const char *name = source_name(config->source, index);
    const char *prefix = rowmill_options_get(config->options, "name_prefix");
    bool is_prefixed = prefix != NULL && strncmp(name, prefix, strlen(prefix)) == 0;
    return is_prefixed ? name + strlen(prefix) : name;
}

/* The file has no bytes yet. Returns NULL if memory runs out. */
static input_file *new_file(const scan_config *config, size_t index)
{
    input_file *file = calloc(1, sizeof *file);
    if (file == NULL)
        return NULL;
    file->references = 1;
    file->config = config;
    file->index = index;
    file->name = name_without_prefix(config, index);
    file->header = index == 0 ? &config->first_header : &file->own_header;
    return file;
}

static void free_file(input_file *file)
{
    file_header_free(&file->own_header, file->config->adapter);
    decoded_input_close(file->bytes);
    free(file);
}

static decoded_input_settings settings_for(const scan_config *config, cancel_check cancel,
                                           int threads, int64_t read_ahead)
{
    return (decoded_input_settings){.encoding = rowmill_options_get(config->options, "encoding"),
                                    .kernel = config->kernel,
                                    .threads = threads,
                                    .read_ahead = read_ahead,
                                    .thread_memory = config->memory / 4,
                                    .max_window_size = config->max_window_size,
                                    .is_cancelled = cancel.is_cancelled,
                                    .context = cancel.context};
}

/* What the calls that open the first file, and the sample of the others, have in common. */
typedef struct {
    const scan_config *config;
    decoded_input_settings settings;
    const rowmill_adapter *adapter; /* NULL until the first file has decided it. */
    row_sample sample;
} first_opener;

/* Opens a file only for its header, which the caller frees even on failure. */
static rowmill_status peek_at(first_opener *opener, size_t index, rowmill_options *findings,
                              file_header *header, rowmill_error *error)
{
    row_sample *sample = source_count(opener->config->source) > 1 ? &opener->sample : NULL;
    /* The size of a pipe is unknown, and matters only if the pipe is longer than its head. */
    int64_t size = source_stored_size(opener->config->source, index);
    opener->sample.file_size = size >= 0 ? size : ASSUMED_PIPE_BYTES;
    input_file *file = new_file(opener->config, index);
    if (file == NULL)
        return error_out_of_memory(error);
    rowmill_status status =
        read_header(file, &opener->settings, &opener->adapter, findings, sample, header, error);
    free_file(file);
    return status;
}

/* Returns the file to sample after `index`, or the number of files if there is none. The files are
 * evenly spread, and fewer if their heads are long. They come in order, which suits archives. */
static size_t next_to_sample(const first_opener *opener, size_t index, size_t files_opened)
{
    const size_t count = source_count(opener->config->source);
    const row_sample *sample = &opener->sample;
    const size_t affordable = SAMPLED_BYTES / (sample->bytes / sample->file_count + 1);
    const size_t wanted = MIN(affordable, SAMPLED_FILES);
    if (files_opened >= wanted || row_sample_has_seen_enough(sample))
        return count;
    return index + MAX((count - 1 - index) / (wanted - files_opened), 1);
}

/* The writer of a later pipe may be waiting for this one to be read to its end. */
static bool may_hold_up_others(rowmill_source *source, size_t index, const file_header *header)
{
    return !header->is_within_head && source_stored_size(source, index) < 0;
}

static bool might_not_recur(rowmill_status status)
{
    return status == ROWMILL_OUT_OF_MEMORY || status == ROWMILL_CANCELLED ||
           status == ROWMILL_IO_ERROR;
}

/* Adds further files to the sample, after the first. A file that is malformed adds nothing, and is
 * reported when its turn comes. A failure that might not recur is reported now, because another
 * process could otherwise choose another path. */
static rowmill_status sample_later_files(first_opener *opener, const file_header *first_header,
                                         rowmill_error *error)
{
    rowmill_source *source = opener->config->source;
    bool must_stop = may_hold_up_others(source, 0, first_header);
    size_t index = 0;
    for (size_t files_opened = 1; !must_stop; files_opened++) {
        index = next_to_sample(opener, index, files_opened);
        if (index >= source_count(source))
            break;
        file_header header = {0};
        rowmill_error fault = {0};
        rowmill_status status = peek_at(opener, index, NULL, &header, &fault);
        must_stop = may_hold_up_others(source, index, &header);
        file_header_free(&header, opener->adapter);
        if (might_not_recur(status)) {
            *error = fault;
            return status;
        }
    }
    return ROWMILL_OK;
}

static bool every_file_fits_a_record(const scan_config *config)
{
    for (size_t i = 0; i < source_count(config->source); i++)
        if (source_stored_size(config->source, i) > config->max_record_size)
            return false;
    return true;
}

/* A blank file shows no format, and the first of some rotated logs is often blank. So the
 * first file that is not blank chooses the adapter. */
static rowmill_status look_past_blank_files(first_opener *opener, rowmill_error *error)
{
    enum { LARGEST_BLANK_FILE = 256 }; /* A compressed one has a header. */
    const rowmill_source *source = opener->config->source;
    int64_t first_size = source_stored_size(source, 0);
    bool is_blank = source_count(source) > 1 && first_size >= 0 && first_size <= LARGEST_BLANK_FILE;
    for (size_t index = 0; is_blank && index < source_count(source); index++) {
        first_opener probe = {.config = opener->config, .settings = opener->settings};
        file_header header = {0};
        rowmill_error fault = {0};
        rowmill_status status = peek_at(&probe, index, NULL, &header, &fault);
        is_blank = header.is_blank;
        file_header_free(&header, probe.adapter);
        row_sample_free(&probe.sample);
        if (might_not_recur(status)) {
            *error = fault;
            return status;
        }
        if (index > 0 && !is_blank && status == ROWMILL_OK &&
            format_reads(probe.adapter) == READS_TEXT)
            opener->adapter = probe.adapter;
    }
    return ROWMILL_OK;
}

/* Reads the first file's header, and reads it again if the files must first agree on their rows. */
static rowmill_status read_first_header(first_opener *opener, rowmill_options *findings,
                                        file_header *header, rowmill_error *error)
{
    rowmill_status status = look_past_blank_files(opener, error);
    const rowmill_adapter *chosen = opener->adapter;
    if (status == ROWMILL_OK)
        status = peek_at(opener, 0, findings, header, error);
    if (status != ROWMILL_OK || opener->sample.file_count == 0)
        return status;
    status = sample_later_files(opener, header, error);
    if (status != ROWMILL_OK)
        return status;
    if (!row_sample_choose(&opener->sample, every_file_fits_a_record(opener->config)))
        return error_out_of_memory(error);
    file_header_free(header, opener->adapter);
    opener->adapter = chosen;
    return peek_at(opener, 0, findings, header, error);
}

rowmill_status input_open_first(scan_config *config, cancel_check cancel, rowmill_options *findings,
                                rowmill_error *error)
{
    first_opener opener = {.config = config, .settings = settings_for(config, cancel, 0, 0)};
    file_header header = {0};
    rowmill_status status = read_first_header(&opener, findings, &header, error);
    row_sample_free(&opener.sample);
    if (status == ROWMILL_OK && findings == NULL &&
        !options_set_adapter_types(config->options, header.declared))
        status = error_out_of_memory(error);
    if (status != ROWMILL_OK || findings != NULL) {
        file_header_free(&header, opener.adapter);
        return status;
    }
    config->adapter = opener.adapter;
    config->first_header = header;
    return ROWMILL_OK;
}

rowmill_status input_open(const scan_config *config, size_t index, cancel_check cancel, int threads,
                          int64_t read_ahead, input_file **opened, rowmill_error *error)
{
    decoded_input_settings settings = settings_for(config, cancel, threads, read_ahead);
    const rowmill_adapter *adapter = config->adapter;
    input_file *file = *opened = new_file(config, index);
    if (file == NULL)
        return error_out_of_memory(error);
    settings.is_raw = (adapter->flags & ROWMILL_ADAPTER_RAW_BYTES) != 0;
    if (index == 0 && format_reads(adapter) == READS_CONTAINER)
        settings.members = &config->first_header.members;
    rowmill_status status =
        index == 0 ? decoded_input_open(config->source, index, &settings, &file->bytes, error)
                   : read_header(file, &settings, &adapter, NULL, NULL, &file->own_header, error);
    if (status != ROWMILL_OK) {
        input_release(*opened);
        *opened = NULL;
    }
    return status;
}

input_file *input_retain(input_file *file)
{
    if (file != NULL)
        file->references++;
    return file;
}

void input_release(input_file *file)
{
    if (file != NULL && --file->references == 0)
        free_file(file);
}
