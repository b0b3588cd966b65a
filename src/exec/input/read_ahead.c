#include "exec/input/read_ahead.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "base/error.h"
#include "exec/input/line_counter.h"
#include "exec/input/thread.h"

enum { BLOCK_SIZE = 256 * KIB };

typedef struct decoded_block {
    struct decoded_block *next;
    line_mark start;
    int64_t stored_start;
    char bytes[BLOCK_SIZE];
} decoded_block;

struct read_ahead {
    content *text;
    const char *name;
    decoded_input_settings settings;
    atomic_bool has_thread;
    atomic_bool is_closing;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t has_advanced;
    pthread_cond_t has_room;
    bool is_decoding;     /* That thread alone touches `text`, and the bytes after `end`. */
    decoded_block *first; /* All but the last are full. */
    decoded_block *last;
    decoded_block *recent; /* Where the search for a block starts, or NULL. */
    decoded_block *spares;
    int64_t spare_bytes;
    line_mark end;
    int64_t stored_end;
    int64_t released;
    int64_t wanted;  /* The end of the furthest read. */
    int64_t awaited; /* The end of the nearest read that waits, or 0. */
    line_mark last_asked;
    bool has_ended;
    rowmill_error failure; /* What it ended with. */
};

read_ahead *read_ahead_new(content *text, const char *name, const decoded_input_settings *settings)
{
    read_ahead *queue = calloc(1, sizeof *queue);
    if (queue == NULL)
        return NULL;
    queue->text = text;
    queue->name = name;
    queue->settings = *settings;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_advanced, NULL);
    pthread_cond_init(&queue->has_room, NULL);
    return queue;
}

static void free_blocks(decoded_block *block)
{
    while (block != NULL) {
        decoded_block *next = block->next;
        free(block);
        block = next;
    }
}

void read_ahead_free(read_ahead *queue)
{
    if (queue == NULL)
        return;
    if (queue->has_thread) {
        pthread_mutex_lock(&queue->lock);
        queue->is_closing = true;
        pthread_cond_signal(&queue->has_room);
        pthread_mutex_unlock(&queue->lock);
        pthread_join(queue->thread, NULL);
    }
    free_blocks(queue->first);
    free_blocks(queue->spares);
    pthread_cond_destroy(&queue->has_room);
    pthread_cond_destroy(&queue->has_advanced);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

static bool reader_is_cancelled(const read_ahead *queue)
{
    return queue->settings.is_cancelled != NULL &&
           queue->settings.is_cancelled(queue->settings.context);
}

bool read_ahead_is_cancelled(const read_ahead *queue)
{
    return queue->has_thread ? queue->is_closing : reader_is_cancelled(queue);
}

/* The static functions below are called with the lock held. */

static int64_t block_end(const decoded_block *block)
{
    return block->start.offset + BLOCK_SIZE;
}

/* The block that holds `offset`, or the last if none does yet; NULL if it has been recycled. */
static decoded_block *find_block(read_ahead *queue, int64_t offset)
{
    decoded_block *block = queue->recent;
    if (block == NULL || offset < block->start.offset)
        block = queue->first;
    if (block == NULL || offset < block->start.offset)
        return NULL;
    while (block->next != NULL && offset >= block_end(block))
        block = block->next;
    queue->recent = block;
    return block;
}

static void recycle_released(read_ahead *queue)
{
    while (queue->first != queue->last && block_end(queue->first) <= queue->released) {
        decoded_block *block = queue->first;
        queue->first = block->next;
        if (queue->recent == block)
            queue->recent = NULL;
        if (queue->spare_bytes > queue->settings.read_ahead) {
            free(block);
            continue;
        }
        block->next = queue->spares;
        queue->spares = block;
        queue->spare_bytes += BLOCK_SIZE;
    }
}

static bool append_block(read_ahead *queue)
{
    decoded_block *block = queue->spares;
    if (block != NULL) {
        queue->spares = block->next;
        queue->spare_bytes -= BLOCK_SIZE;
    } else if ((block = malloc(sizeof *block)) == NULL) {
        return false;
    }
    block->next = NULL;
    block->start = queue->end;
    block->stored_start = queue->stored_end;
    *(queue->last != NULL ? &queue->last->next : &queue->first) = block;
    queue->last = block;
    recycle_released(queue);
    return true;
}

/* Adds whatever the input gives next, and lets go of the lock meanwhile. */
static void decode_some(read_ahead *queue)
{
    rowmill_error *failure = &queue->failure;
    line_mark end = queue->end;
    size_t got = 0;
    if ((queue->last == NULL || end.offset == block_end(queue->last)) && !append_block(queue)) {
        error_out_of_memory(failure);
    } else {
        char *out = queue->last->bytes + (end.offset - queue->last->start.offset);
        size_t room = (size_t)(block_end(queue->last) - end.offset);
        queue->is_decoding = true;
        pthread_mutex_unlock(&queue->lock);
        if (byte_stream_read(queue->text->stack.top, out, room, &got, failure) == ROWMILL_OK)
            line_mark_advance(&end, queue->settings.kernel, (rowmill_text){out, got});
        else
            error_name_file(failure, queue->name,
                            failure->offset >= 0 ? line_mark_line(&end, false) : 0);
        pthread_mutex_lock(&queue->lock);
        queue->is_decoding = false;
    }
    queue->end = end;
    queue->stored_end = MAX(queue->stored_end, queue->text->counted->position);
    queue->has_ended = got == 0;
    /* A reader that is woken too early takes the core that this thread needs. */
    if (!queue->has_thread || queue->has_ended || end.offset >= queue->awaited) {
        queue->awaited = 0;
        pthread_cond_broadcast(&queue->has_advanced);
    }
}

static bool is_far_enough_ahead(const read_ahead *queue)
{
    int64_t lead = queue->end.offset - MAX(queue->wanted, queue->released);
    return lead >= MAX(queue->settings.read_ahead, 0);
}

static void *decode_ahead(void *argument)
{
    read_ahead *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_closing && !queue->has_ended) {
        if (is_far_enough_ahead(queue))
            pthread_cond_wait(&queue->has_room, &queue->lock);
        else
            decode_some(queue);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

/* False if the wait is cancelled. */
static bool wait_for_bytes(read_ahead *queue, struct timespec *next_check)
{
    enum { NS_PER_MS = 1000000, NS_PER_S = 1000 * NS_PER_MS };
    if (next_check->tv_sec == 0) {
        clock_gettime(CLOCK_REALTIME, next_check);
        next_check->tv_nsec += CANCEL_INTERVAL_MS * NS_PER_MS;
        next_check->tv_sec += next_check->tv_nsec / NS_PER_S;
        next_check->tv_nsec %= NS_PER_S;
    }
    if (pthread_cond_timedwait(&queue->has_advanced, &queue->lock, next_check) != ETIMEDOUT)
        return true;
    next_check->tv_sec = 0;
    pthread_mutex_unlock(&queue->lock);
    bool is_cancelled = reader_is_cancelled(queue);
    pthread_mutex_lock(&queue->lock);
    return !is_cancelled;
}

/* Readers decode the first block themselves, so that a small input needs no thread. */
static bool await_more(read_ahead *queue, int64_t end, struct timespec *next_check)
{
    if (queue->has_thread || queue->is_decoding) {
        queue->awaited = queue->awaited == 0 ? end : MIN(queue->awaited, end);
        return wait_for_bytes(queue, next_check);
    }
    if (queue->settings.threads > 0 && queue->end.offset >= BLOCK_SIZE)
        queue->has_thread = start_thread(&queue->thread, decode_ahead, queue);
    if (!queue->has_thread)
        decode_some(queue);
    return true;
}

static rowmill_status read_locked(read_ahead *queue, int64_t offset, char *out, size_t size,
                                  size_t *got, rowmill_error *error)
{
    struct timespec next_check = {0};
    while (*got < size) {
        int64_t at = offset + (int64_t)*got;
        if (at < queue->end.offset) {
            const decoded_block *block = find_block(queue, at);
            if (block == NULL)
                return rowmill_error_set(error, ROWMILL_MISUSE, "released input was read again");
            size_t count =
                MIN(size - *got, (size_t)(MIN(block_end(block), queue->end.offset) - at));
            /* The block stays until it is released, and the decoder must not wait for a copy. */
            pthread_mutex_unlock(&queue->lock);
            memcpy(out + *got, block->bytes + (at - block->start.offset), count);
            pthread_mutex_lock(&queue->lock);
            *got += count;
        } else if (queue->has_ended) {
            if (queue->failure.status != ROWMILL_OK && error != NULL)
                *error = queue->failure;
            return queue->failure.status;
        } else if (!await_more(queue, offset + (int64_t)size, &next_check)) {
            return fail_as_cancelled(error);
        }
    }
    return ROWMILL_OK;
}

/* Moves one of the two marks that tell the thread how far to go. */
static void demand(read_ahead *queue, int64_t *mark, int64_t offset)
{
    *mark = MAX(*mark, offset);
    if (!is_far_enough_ahead(queue))
        pthread_cond_signal(&queue->has_room);
}

rowmill_status read_ahead_read(read_ahead *queue, int64_t offset, char *out, size_t size,
                               size_t *got, rowmill_error *error)
{
    *got = 0;
    pthread_mutex_lock(&queue->lock);
    demand(queue, &queue->wanted, offset + (int64_t)size);
    rowmill_status status = read_locked(queue, offset, out, size, got, error);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

void read_ahead_release(read_ahead *queue, int64_t offset)
{
    pthread_mutex_lock(&queue->lock);
    demand(queue, &queue->released, offset);
    recycle_released(queue);
    pthread_mutex_unlock(&queue->lock);
}

int64_t read_ahead_line_at(read_ahead *queue, int64_t offset)
{
    int64_t line = offset == 0;
    pthread_mutex_lock(&queue->lock);
    const decoded_block *block = offset <= queue->end.offset ? find_block(queue, offset) : NULL;
    if (block != NULL) {
        line_mark *mark = &queue->last_asked;
        if (mark->offset < block->start.offset || mark->offset > offset)
            *mark = block->start;
        const char *from = block->bytes + (mark->offset - block->start.offset);
        const char *to = block->bytes + (offset - block->start.offset);
        line_mark_advance(mark, queue->settings.kernel, text_between(from, to));
        line = line_mark_line(mark, offset < queue->end.offset && *to == '\n');
    }
    pthread_mutex_unlock(&queue->lock);
    return line;
}

int64_t read_ahead_stored_offset(read_ahead *queue, int64_t offset)
{
    pthread_mutex_lock(&queue->lock);
    int64_t stored = queue->stored_end;
    if (offset < queue->end.offset && queue->first != NULL) {
        const decoded_block *block = find_block(queue, offset);
        stored = (block != NULL ? block : queue->first)->stored_start;
    }
    pthread_mutex_unlock(&queue->lock);
    return stored;
}
