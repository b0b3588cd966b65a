#include "exec/input/decoded_input.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/lock.h"
#include "exec/input/read_ahead.h"
#include "exec/input/thread.h"
#include "io/line_counter.h"

enum { COUNTING_SIZE = 32 * KIB, CHECKPOINT_DISTANCE = 4 * MIB };

struct decoded_input {
    /* These do not change after decoded_input_open. If there is a read_ahead, it controls access to
     * the stream. */
    decoded_input_settings settings;
    text_stream stream;
    read_ahead *ahead; /* NULL for a plain file. */

    /* The rest is used only for a plain file. */
    int64_t start;           /* The file offset of the text, after any byte order marks. */
    pthread_mutex_t lock;    /* Guards the members below. */
    line_counter last_asked; /* Where the latest count of lines stopped. */

    /* Workers ask for lines out of order. These spare a count that goes back from starting over. */
    ARRAY_OF(line_counter) checkpoints;
};

static bool is_cancelled(void *context)
{
    const decoded_input *input = context;
    if (input->ahead != NULL)
        return read_ahead_is_cancelled(input->ahead);
    return input->settings.is_cancelled != NULL &&
           input->settings.is_cancelled(input->settings.context);
}

static rowmill_status open_text_stream(decoded_input *input, input_address address,
                                       rowmill_error *error)
{
    const decoded_input_settings *settings = &input->settings;
    executor_hooks hooks = {.is_cancelled = is_cancelled,
                            .context = input,
                            .start_thread = start_thread,
                            .threads = settings->threads,
                            .thread_memory = settings->thread_memory,
                            .max_window_bytes = settings->max_window_size};
    address.zipped = settings->members;
    address.is_raw = settings->is_raw;
    rowmill_status status =
        text_stream_open(&input->stream, address, settings->encoding, &hooks, error);
    if (status != ROWMILL_OK)
        return status;
    if (text_stream_is_plain(&input->stream)) {
        input->start = input->stream.stack.top->position;
        return ROWMILL_OK;
    }
    input->ahead = read_ahead_new(&input->stream, address.name, settings);
    return input->ahead != NULL ? ROWMILL_OK : error_out_of_memory(error);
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
    rowmill_status status = open_text_stream(input, source_address(source, index), error);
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
    read_ahead_free(input->ahead);
    byte_stream_close(input->stream.stack.top);
    pthread_mutex_destroy(&input->lock);
    free(input->checkpoints.items);
    free(input);
}

int64_t decoded_input_size(const decoded_input *input)
{
    return input->ahead != NULL ? -1 : input->stream.stack.file->size - input->start;
}

bool decoded_input_is_raw(const decoded_input *input)
{
    return input->settings.is_raw;
}

rowmill_status decoded_input_read(decoded_input *input, int64_t offset, int64_t patient_until,
                                  char *out, size_t size, size_t *got, rowmill_error *error)
{
    if (input->ahead != NULL)
        return read_ahead_read(input->ahead, offset, patient_until, out, size, got, error);
    return stored_stream_read_at(input->stream.stack.file, input->start + offset, out, size, got,
                                 error);
}

void decoded_input_resume(decoded_input *input)
{
    if (input->ahead != NULL)
        read_ahead_resume(input->ahead);
}

void decoded_input_release(decoded_input *input, int64_t offset)
{
    if (input->ahead != NULL)
        read_ahead_release(input->ahead, offset);
}

/* Returns the latest known count that is not past `offset`. */
static line_counter count_before(const decoded_input *input, int64_t offset)
{
    size_t index = input->checkpoints.count;
    while (index > 0 && input->checkpoints.items[index - 1].offset > offset)
        index--;
    line_counter best = index > 0 ? input->checkpoints.items[index - 1] : (line_counter){0};
    bool is_last_better =
        input->last_asked.offset <= offset && input->last_asked.offset > best.offset;
    return is_last_better ? input->last_asked : best;
}

/* A checkpoint for which there is no memory only costs time. */
static void note_checkpoint(decoded_input *input)
{
    size_t count = input->checkpoints.count;
    int64_t latest = count > 0 ? input->checkpoints.items[count - 1].offset : 0;
    if (input->last_asked.offset - latest >= CHECKPOINT_DISTANCE)
        (void)ARRAY_PUSH(&input->checkpoints, input->last_asked);
}

static int64_t count_lines_to(decoded_input *input, int64_t offset)
{
    ASSERT_LOCKED(&input->lock);
    line_counter *counter = &input->last_asked;
    *counter = count_before(input, offset);
    ranged_input *ranges = stored_input_ranges(input->stream.stored);
    for (;;) {
        if (ranges != NULL && !ranged_input_skip_lines(ranges, input->start, counter, offset))
            return 0;
        /* Steps are aligned in the file, so that they meet the start of each page. One extra byte
         * is read, to see whether an LF follows a CR just before the offset. */
        char bytes[COUNTING_SIZE + 1];
        int64_t step = COUNTING_SIZE - (input->start + counter->offset) % COUNTING_SIZE;
        size_t size = (size_t)MIN(offset - counter->offset, step);
        size_t got;
        if (decoded_input_read(input, counter->offset, INT64_MAX, bytes, size + 1, &got, NULL) !=
                ROWMILL_OK ||
            got < size)
            return 0;
        line_counter_advance(counter, input->settings.kernel, (rowmill_text){bytes, size});
        note_checkpoint(input);
        if (counter->offset == offset)
            return line_counter_line(counter, got > size && bytes[size] == '\n');
    }
}

int64_t decoded_input_line_at(decoded_input *input, int64_t offset)
{
    if (offset < 0 || input->settings.is_raw || input->settings.members != NULL)
        return 0;
    if (input->ahead != NULL)
        return read_ahead_line_at(input->ahead, offset);
    pthread_mutex_lock(&input->lock);
    int64_t line = count_lines_to(input, offset);
    pthread_mutex_unlock(&input->lock);
    return line;
}

int64_t decoded_input_stored_offset(decoded_input *input, int64_t offset)
{
    if (input->ahead != NULL)
        return read_ahead_stored_offset(input->ahead, offset);
    return input->start + MIN(offset, decoded_input_size(input));
}

rowmill_status decoded_input_check_unchanged(decoded_input *input, bool *has_grown,
                                             rowmill_error *error)
{
    return stored_input_check_unchanged(input->stream.stored, has_grown, error);
}

const char *decoded_input_extension(const decoded_input *input)
{
    return input->stream.extension;
}

const char *decoded_input_compression(const decoded_input *input)
{
    return input->stream.stack.names[0] != '\0' ? input->stream.stack.names : NULL;
}

const char *decoded_input_encoding(const decoded_input *input)
{
    return input->stream.encoding[0] != '\0' ? input->stream.encoding : NULL;
}
