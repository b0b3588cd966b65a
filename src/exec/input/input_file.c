/* Opening one file: its bytes, and what its adapter makes of its head. */
#include <stddef.h>
#include <stdlib.h>

#include "adapter/sink_control.h"
#include "base/error.h"
#include "exec/input/scan_config.h"
#include "io/file/small_file.h"

/* The bytes at the end of `text` that start a character and do not finish it. */
static size_t cut_character_size(rowmill_text text)
{
    for (size_t size = 1; size <= MIN(3, text.size); size++) {
        unsigned char byte = (unsigned char)text.data[text.size - size];
        if ((byte & 0xC0) != 0x80)
            return byte >= 0xC0 && size < 2U + (byte >= 0xE0) + (byte >= 0xF0) ? size : 0;
    }
    return 0;
}

rowmill_status window_read(window *view, const input_file *file, int64_t offset, size_t size,
                           rowmill_error *error)
{
    int64_t total = decoded_input_size(file->bytes);
    if (total >= 0)
        size = MIN(size, (size_t)MAX(total - offset, 0) + 1);
    byte_buffer *bytes = &view->bytes;
    if (size + ROWMILL_PADDING > bytes->capacity)
        buffer_free(bytes);
    bytes->size = 0;
    if (!buffer_reserve(bytes, size + ROWMILL_PADDING))
        return error_out_of_memory(error);
    view->failure = decoded_input_read(file->bytes, offset, bytes->data, size, &bytes->size, error);
    view->ends_file = view->failure == ROWMILL_OK && bytes->size < size;
    if (!view->ends_file)
        bytes->size -= cut_character_size(buffer_text(bytes));
    memset(bytes->data + bytes->size, 0, ROWMILL_PADDING);
    return ROWMILL_OK;
}

rowmill_status input_place_error(const input_file *file, rowmill_error *error)
{
    if (error->status != ROWMILL_OUT_OF_MEMORY && error->status != ROWMILL_CANCELLED &&
        error->path[0] == '\0')
        error_name_file(error, file->name,
                        error->offset < 0 ? 0 : decoded_input_line_at(file->bytes, error->offset));
    return error->status;
}

typedef struct {
    rowmill_opening opening;
    const input_file *file;
    window head;
    rowmill_error read_error;
} head_reading;

static rowmill_status read_head(head_reading *reading, size_t size, rowmill_error *error)
{
    rowmill_status status =
        window_read(&reading->head, reading->file, 0, size, &reading->read_error);
    reading->opening.head = buffer_text(&reading->head.bytes);
    reading->opening.head_is_whole = reading->head.ends_file;
    /* After a failed read there may be rows to give before it is reported. */
    if (status == ROWMILL_OK && reading->head.failure != ROWMILL_PARSE_ERROR)
        status = reading->head.failure;
    if (status != ROWMILL_OK && error != NULL)
        *error = reading->read_error;
    return status;
}

static rowmill_status extend_head(rowmill_opening *opening, rowmill_error *error)
{
    head_reading *reading = (head_reading *)opening;
    if (reading->head.failure != ROWMILL_OK)
        return reading->head.failure;
    if ((int64_t)opening->head.size > opening->max_record_size)
        return error_record_too_large(error, opening->max_record_size, 0);
    return read_head(reading, 2 * opening->head.size + 8, error);
}

/* What went wrong before the adapter did explains its failure better than it can. */
static rowmill_status blame(const head_reading *reading, rowmill_status status,
                            rowmill_error *error)
{
    rowmill_text head = reading->opening.head;
    if (status != ROWMILL_OK && reading->head.failure != ROWMILL_OK) {
        *error = reading->read_error;
        return error->status;
    }
    if (status == ROWMILL_OK)
        head.size = reading->opening.header_bytes;
    else if (status != ROWMILL_PARSE_ERROR)
        return status;
    else if (error->offset >= 0)
        head.size = MIN(head.size, (size_t)error->offset + 4);
    size_t invalid = text_find_invalid_utf8(head);
    bool is_invalid = invalid < head.size &&
                      text_find_invalid_utf8((rowmill_text){
                          head.data + invalid, MIN(4, reading->opening.head.size - invalid)}) == 0;
    return is_invalid ? error_invalid_utf8(error, head.data[invalid], (int64_t)invalid) : status;
}

static void describe_file(const input_file *file, const rowmill_adapter *adapter,
                          rowmill_opening *opening)
{
    rowmill_opening_describe(opening, "format", adapter->name);
    if (decoded_input_compression(file->bytes) != NULL)
        rowmill_opening_describe(opening, "compression", decoded_input_compression(file->bytes));
    if (decoded_input_encoding(file->bytes) != NULL)
        rowmill_opening_describe(opening, "encoding", decoded_input_encoding(file->bytes));
    bool is_all = opening->head_is_whole && source_count(file->config->source) == 1;
    rowmill_opening_describe(opening, "sampled", is_all ? "false" : "true");
}

/* The first file settles the format, and a lenient one such as CSV would take any later text. */
static void warn_of_other_format(const scan_config *config, rowmill_opening *opening)
{
    if (rowmill_options_get(config->options, "format") != NULL ||
        text_trim(opening->head).size == 0)
        return;
    const rowmill_adapter *likely = format_recognize(config, opening->head, opening->extension);
    if (likely != NULL && likely != config->adapter)
        rowmill_opening_warn(opening,
                             "this looks like %s, but is read as %s, the format of the first file "
                             "(read them apart, or set format)",
                             likely->name, config->adapter->name);
}

/* Chooses `adapter` if it is NULL. */
static rowmill_status read_header(const input_file *file, const rowmill_adapter **adapter,
                                  rowmill_options *findings, file_header *header,
                                  rowmill_error *error)
{
    const scan_config *config = file->config;
    head_reading reading = {.file = file};
    rowmill_opening *opening = &reading.opening;
    *opening =
        (rowmill_opening){.options = config->options,
                          .first_format = file->index > 0 ? config->first_header.format : NULL,
                          .extension = decoded_input_extension(file->bytes),
                          .kernel = config->kernel,
                          .max_depth = config->max_depth,
                          .max_columns = config->max_columns,
                          .max_record_size = config->max_record_size,
                          .inspecting = findings != NULL,
                          .read_file = small_file_read,
                          .extend_head = extend_head,
                          .findings = findings};
    rowmill_status status = read_head(&reading, HEAD_BYTES, error);
    if (status == ROWMILL_OK && *adapter == NULL)
        status = format_choose(config, opening->head, opening->extension, adapter, error);
    else if (status == ROWMILL_OK)
        warn_of_other_format(config, opening);
    if (status == ROWMILL_OK) {
        describe_file(file, *adapter, opening);
        error->status = ROWMILL_OK;
        if ((*adapter)->open != NULL)
            status = (*adapter)->open(opening, &header->format, error);
        if (status != ROWMILL_OK)
            header->format = NULL;
        if (status != error->status && status != ROWMILL_OK)
            rowmill_error_set(error, status,
                              status == ROWMILL_OUT_OF_MEMORY ? "out of memory"
                                                              : "the adapter cannot open the file");
    }
    status = blame(&reading, status, error);
    if (status == ROWMILL_OK && opening->out_of_memory)
        status = error_out_of_memory(error);
    *header = (file_header){header->format, (int64_t)opening->header_bytes, opening->blank_rows,
                            opening->separator, opening->warnings};
    buffer_free(&reading.head.bytes);
    return status == ROWMILL_OK ? status : input_place_error(file, error);
}

static void close_header(const rowmill_adapter *adapter, file_header *header)
{
    if (header->format != NULL && adapter->close != NULL)
        adapter->close(header->format);
    warnings_free(&header->warnings);
    *header = (file_header){0};
}

void file_header_free(const scan_config *config, file_header *header)
{
    close_header(config->adapter, header);
}

static const char *shown_name(const scan_config *config, size_t index)
{
    const char *name = source_name(config->source, index);
    const char *prefix = rowmill_options_get(config->options, "name_prefix");
    bool is_prefixed = prefix != NULL && strncmp(name, prefix, strlen(prefix)) == 0;
    return is_prefixed ? name + strlen(prefix) : name;
}

static rowmill_status open_bytes(const scan_config *config, size_t index,
                                 const decoded_input_settings *settings, input_file **opened,
                                 rowmill_error *error)
{
    input_file *file = *opened = calloc(1, sizeof *file);
    if (file == NULL)
        return error_out_of_memory(error);
    file->users = 1;
    file->config = config;
    file->index = index;
    file->name = shown_name(config, index);
    file->header = index == 0 ? &config->first_header : &file->own_header;
    return decoded_input_open(config->source, index, settings, &file->bytes, error);
}

static decoded_input_settings settings_for(const scan_config *config, interrupter waits,
                                           int threads, int64_t read_ahead)
{
    return (decoded_input_settings){.encoding = rowmill_options_get(config->options, "encoding"),
                                    .kernel = config->kernel,
                                    .threads = threads,
                                    .read_ahead = read_ahead,
                                    .is_cancelled = waits.is_cancelled,
                                    .context = waits.context};
}

rowmill_status input_open_first(scan_config *config, interrupter waits, rowmill_options *findings,
                                rowmill_error *error)
{
    decoded_input_settings settings = settings_for(config, waits, 0, 0);
    const rowmill_adapter *adapter = NULL;
    file_header header = {0};
    input_file *file = NULL;
    rowmill_status status = open_bytes(config, 0, &settings, &file, error);
    if (status == ROWMILL_OK)
        status = read_header(file, &adapter, findings, &header, error);
    input_leave(file);
    if (status != ROWMILL_OK || findings != NULL) {
        close_header(adapter, &header);
        return status;
    }
    config->adapter = adapter;
    config->first_header = header;
    return ROWMILL_OK;
}

rowmill_status input_open(const scan_config *config, size_t index, interrupter waits, int threads,
                          int64_t read_ahead, input_file **opened, rowmill_error *error)
{
    decoded_input_settings settings = settings_for(config, waits, threads, read_ahead);
    const rowmill_adapter *adapter = config->adapter;
    rowmill_status status = open_bytes(config, index, &settings, opened, error);
    if (status == ROWMILL_OK && index > 0)
        status = read_header(*opened, &adapter, NULL, &(*opened)->own_header, error);
    if (status != ROWMILL_OK) {
        input_leave(*opened);
        *opened = NULL;
    }
    return status;
}

input_file *input_share(input_file *file)
{
    if (file != NULL)
        file->users++;
    return file;
}

void input_leave(input_file *file)
{
    if (file == NULL || --file->users > 0)
        return;
    file_header_free(file->config, &file->own_header);
    decoded_input_close(file->bytes);
    free(file);
}
