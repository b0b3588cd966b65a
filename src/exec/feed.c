#include "exec/feed.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/feed_lines.h"
#include "exec/feed_queue.h"
#include "exec/feed_threads.h"

enum { COUNTING_SIZE = 32 * KIB };

struct feed {
    feed_settings settings;
    content text;
    feed_queue *queue; /* NULL for a plain file. */

    /* For a plain file. */
    int64_t start; /* After its byte order marks. */
    pthread_mutex_t lock;
    line_mark last_asked;
};

static bool is_cancelled(void *context)
{
    const feed *input = context;
    if (input->queue != NULL)
        return feed_queue_is_cancelled(input->queue);
    return input->settings.is_cancelled != NULL &&
           input->settings.is_cancelled(input->settings.context);
}

static rowmill_status open_content(feed *input, content_address address, rowmill_error *error)
{
    const feed_settings *settings = &input->settings;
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
    input->queue = feed_queue_new(&input->text, address.name, settings);
    return input->queue != NULL ? ROWMILL_OK : error_out_of_memory(error);
}

rowmill_status feed_open(rowmill_source *source, size_t index, const feed_settings *settings,
                         feed **opened, rowmill_error *error)
{
    feed *input = calloc(1, sizeof *input);
    if (input == NULL)
        return error_out_of_memory(error);
    input->settings = *settings;
    pthread_mutex_init(&input->lock, NULL);
    rowmill_status status = open_content(input, source_address(source, index), error);
    if (status != ROWMILL_OK) {
        error_name_file(error, source_name(source, index), 0);
        feed_close(input);
        return status;
    }
    *opened = input;
    return ROWMILL_OK;
}

void feed_close(feed *input)
{
    if (input == NULL)
        return;
    feed_queue_free(input->queue);
    byte_stream_close(input->text.stack.top);
    pthread_mutex_destroy(&input->lock);
    free(input);
}

int64_t feed_size(const feed *input)
{
    return input->queue != NULL ? -1 : input->text.stack.file->size - input->start;
}

rowmill_status feed_read(feed *input, int64_t offset, char *out, size_t size, size_t *got,
                         rowmill_error *error)
{
    if (input->queue != NULL)
        return feed_queue_read(input->queue, offset, out, size, got, error);
    return origin_read_at(input->text.stack.file, input->start + offset, out, size, got, error);
}

void feed_release(feed *input, int64_t offset)
{
    if (input->queue != NULL)
        feed_queue_release(input->queue, offset);
}

static int64_t count_lines_to(feed *input, int64_t offset)
{
    line_mark *mark = &input->last_asked;
    if (mark->offset > offset)
        *mark = (line_mark){0};
    for (;;) {
        /* One byte more tells whether a CR just before the offset ends its line. */
        char bytes[COUNTING_SIZE + 1];
        size_t size = (size_t)MIN(offset - mark->offset, COUNTING_SIZE);
        size_t got;
        if (feed_read(input, mark->offset, bytes, size + 1, &got, NULL) != ROWMILL_OK || got < size)
            return 0;
        line_mark_advance(mark, input->settings.kernel, (rowmill_text){bytes, size});
        if (mark->offset == offset)
            return line_mark_line(mark, got > size && bytes[size] == '\n');
    }
}

int64_t feed_line_at(feed *input, int64_t offset)
{
    if (offset < 0)
        return 0;
    if (input->queue != NULL)
        return feed_queue_line_at(input->queue, offset);
    pthread_mutex_lock(&input->lock);
    int64_t line = count_lines_to(input, offset);
    pthread_mutex_unlock(&input->lock);
    return line;
}

int64_t feed_stored_offset(feed *input, int64_t offset)
{
    if (input->queue != NULL)
        return feed_queue_stored_offset(input->queue, offset);
    return input->start + MIN(offset, feed_size(input));
}

rowmill_status feed_check_unchanged(feed *input, rowmill_error *error)
{
    return origin_check_unchanged(input->text.from, error);
}

const char *feed_extension(const feed *input)
{
    return input->text.extension;
}

const char *feed_compression(const feed *input)
{
    return input->text.stack.names[0] != '\0' ? input->text.stack.names : NULL;
}

const char *feed_encoding(const feed *input)
{
    return input->text.encoding[0] != '\0' ? input->text.encoding : NULL;
}
