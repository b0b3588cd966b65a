#include "exec/input/decoded_input.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/input/line_counter.h"
#include "exec/input/read_ahead.h"
#include "exec/input/thread.h"

enum { COUNTING_SIZE = 32 * KIB };

struct decoded_input {
    decoded_input_settings settings;
    content text;
    read_ahead *queue; /* NULL for a plain file. */

    /* For a plain file. */
    int64_t start; /* After its byte order marks. */
    pthread_mutex_t lock;
    line_mark last_asked;
};

static bool is_cancelled(void *context)
{
    const decoded_input *input = context;
    if (input->queue != NULL)
        return read_ahead_is_cancelled(input->queue);
    return input->settings.is_cancelled != NULL &&
           input->settings.is_cancelled(input->settings.context);
}

static rowmill_status open_content(decoded_input *input, content_address address,
                                   rowmill_error *error)
{
    const decoded_input_settings *settings = &input->settings;
    executor_hooks host = {.is_cancelled = is_cancelled,
                           .context = input,
                           .run_tasks = run_tasks_on_threads,
                           .threads = settings->threads,
                           .memory = settings->read_ahead};
    rowmill_status status = content_open(&input->text, address, settings->encoding, &host, error);
    if (status != ROWMILL_OK)
        return status;
    if (content_is_plain(&input->text)) {
        input->start = input->text.stack.top->position;
        return ROWMILL_OK;
    }
    input->queue = read_ahead_new(&input->text, address.name, settings);
    return input->queue != NULL ? ROWMILL_OK : error_out_of_memory(error);
}

rowmill_status decoded_input_open(rowmill_source *source, size_t index,
                                  const decoded_input_settings *settings, decoded_input **opened,
                                  rowmill_error *error)
{
    decoded_input *input = calloc(1, sizeof *input);
    if (input == NULL)
        return error_out_of_memory(error);
    input->settings = *settings;
    pthread_mutex_init(&input->lock, NULL);
    rowmill_status status = open_content(input, source_address(source, index), error);
    if (status != ROWMILL_OK) {
        error_name_file(error, source_name(source, index), 0);
        decoded_input_close(input);
        return status;
    }
    *opened = input;
    return ROWMILL_OK;
}

void decoded_input_close(decoded_input *input)
{
    if (input == NULL)
        return;
    read_ahead_free(input->queue);
    byte_stream_close(input->text.stack.top);
    pthread_mutex_destroy(&input->lock);
    free(input);
}

int64_t decoded_input_size(const decoded_input *input)
{
    return input->queue != NULL ? -1 : input->text.stack.file->size - input->start;
}

rowmill_status decoded_input_read(decoded_input *input, int64_t offset, char *out, size_t size,
                                  size_t *got, rowmill_error *error)
{
    if (input->queue != NULL)
        return read_ahead_read(input->queue, offset, out, size, got, error);
    return origin_read_at(input->text.stack.file, input->start + offset, out, size, got, error);
}

void decoded_input_release(decoded_input *input, int64_t offset)
{
    if (input->queue != NULL)
        read_ahead_release(input->queue, offset);
}

static int64_t count_lines_to(decoded_input *input, int64_t offset)
{
    line_mark *mark = &input->last_asked;
    if (mark->offset > offset)
        *mark = (line_mark){0};
    for (;;) {
        /* One byte more tells whether a CR just before the offset ends its line. */
        char bytes[COUNTING_SIZE + 1];
        size_t size = (size_t)MIN(offset - mark->offset, COUNTING_SIZE);
        size_t got;
        if (decoded_input_read(input, mark->offset, bytes, size + 1, &got, NULL) != ROWMILL_OK ||
            got < size)
            return 0;
        line_mark_advance(mark, input->settings.kernel, (rowmill_text){bytes, size});
        if (mark->offset == offset)
            return line_mark_line(mark, got > size && bytes[size] == '\n');
    }
}

int64_t decoded_input_line_at(decoded_input *input, int64_t offset)
{
    if (offset < 0)
        return 0;
    if (input->queue != NULL)
        return read_ahead_line_at(input->queue, offset);
    pthread_mutex_lock(&input->lock);
    int64_t line = count_lines_to(input, offset);
    pthread_mutex_unlock(&input->lock);
    return line;
}

int64_t decoded_input_stored_offset(decoded_input *input, int64_t offset)
{
    if (input->queue != NULL)
        return read_ahead_stored_offset(input->queue, offset);
    return input->start + MIN(offset, decoded_input_size(input));
}

rowmill_status decoded_input_check_unchanged(decoded_input *input, rowmill_error *error)
{
    return origin_check_unchanged(input->text.from, error);
}

const char *decoded_input_extension(const decoded_input *input)
{
    return input->text.extension;
}

const char *decoded_input_compression(const decoded_input *input)
{
    return input->text.stack.names[0] != '\0' ? input->text.stack.names : NULL;
}

const char *decoded_input_encoding(const decoded_input *input)
{
    return input->text.encoding[0] != '\0' ? input->text.encoding : NULL;
}
