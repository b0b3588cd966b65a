/* The decoded bytes are held in a linked list of blocks, from the first byte that has not been
 * released to a little past the last byte that a reader has requested:
 *
 *     first                                          last
 *     [ block ] -> [ block ] -> [ block ] -> [ block       ]
 *         ^ released               ^ wanted         ^ end
 *
 * Only one thread decodes at a time. At first that is whichever reader needs more bytes. Once the
 * input proves longer than a block, a background thread takes over if the settings allow one, and
 * keeps `end` about settings.read_ahead bytes past `wanted`. Both decoding and copying happen with
 * the lock released. That is safe because the bytes before `end` never change, and a block is not
 * recycled until it has been released. */
#include "exec/input/read_ahead.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "exec/input/thread.h"
#include "io/line_counter.h"

enum { BLOCK_SIZE = 256 * KIB };

typedef struct decoded_block {
    struct decoded_block *next;
    line_counter start;   /* The offset and line count of its first byte. */
    int64_t stored_start; /* How many stored bytes had been consumed by then. */
    char bytes[BLOCK_SIZE];
} decoded_block;

struct read_ahead {
    /* These never change. Only the thread that has set `is_decoding` may read from the stream. */
    text_stream *stream;
    const char *name;
    decoded_input_settings settings;

    /* These are set once, under the lock. The two flags may be read without it. */
    atomic_bool has_thread; /* Set by the reader that starts the background thread. */
    atomic_bool is_closing; /* Set by read_ahead_free. */
    pthread_t thread;

    pthread_mutex_t lock;        /* Guards all the fields below. */
    pthread_cond_t has_advanced; /* Readers wait on this for `end` to move. */
    pthread_cond_t has_room;     /* The background thread waits on this when it is far ahead. */
    bool is_decoding;            /* Some thread owns the stream and the bytes after `end`. */
    decoded_block *first;        /* Every block but the last is full. */
    decoded_block *last;
    decoded_block *recent; /* The block that was found last, where a search starts; or NULL. */
    decoded_block *spares; /* Released blocks that are kept for reuse. */
    int64_t spare_bytes;
    line_counter end;        /* The end of the decoded bytes. */
    int64_t stored_end;      /* How many stored bytes have been consumed. */
    int64_t released;        /* Nothing before this offset will be read again. */
    int64_t wanted;          /* The end of the furthest read. */
    int64_t awaited;         /* The end of the nearest read that is waiting, or 0. */
    int64_t pause;           /* The offset at which a pipe last paused, or 0. */
    line_counter last_asked; /* Where the latest count of lines stopped. */
    bool has_ended;
    /* The decoding thread writes this without the lock, so read it only once `has_ended` is set. */
    rowmill_error failure;
};

read_ahead *read_ahead_new(text_stream *stream, const char *name,
                           const decoded_input_settings *settings)
{
    read_ahead *ahead = calloc(1, sizeof *ahead);
    if (ahead == NULL)
        return NULL;
    ahead->stream = stream;
    ahead->name = name;
    ahead->settings = *settings;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->has_advanced, NULL);
    pthread_cond_init(&ahead->has_room, NULL);
    return ahead;
}

static void free_blocks(decoded_block *block)
{
    while (block != NULL) {
        decoded_block *next = block->next;
        free(block);
        block = next;
    }
}

void read_ahead_free(read_ahead *ahead)
{
    if (ahead == NULL)
        return;
    if (ahead->has_thread) {
        pthread_mutex_lock(&ahead->lock);
        ahead->is_closing = true;
        pthread_cond_signal(&ahead->has_room);
        pthread_mutex_unlock(&ahead->lock);
        pthread_join(ahead->thread, NULL);
    }
    free_blocks(ahead->first);
    free_blocks(ahead->spares);
    pthread_cond_destroy(&ahead->has_room);
    pthread_cond_destroy(&ahead->has_advanced);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}

static bool reader_is_cancelled(const read_ahead *ahead)
{
    return ahead->settings.is_cancelled != NULL &&
           ahead->settings.is_cancelled(ahead->settings.context);
}

bool read_ahead_is_cancelled(const read_ahead *ahead)
{
    return ahead->has_thread ? ahead->is_closing : reader_is_cancelled(ahead);
}

static int64_t block_end(const decoded_block *block)
{
    return block->start.offset + BLOCK_SIZE;
}

/* Returns the block that holds `offset`, or the last block if that offset has not been decoded yet.
 * Returns NULL if the block has been recycled. */
static decoded_block *find_block(read_ahead *ahead, int64_t offset)
{
    ASSERT_LOCKED(&ahead->lock);
    decoded_block *block = ahead->recent;
    if (block == NULL || offset < block->start.offset)
        block = ahead->first;
    if (block == NULL || offset < block->start.offset)
        return NULL;
    while (block->next != NULL && offset >= block_end(block))
        block = block->next;
    ahead->recent = block;
    return block;
}

static void recycle_released(read_ahead *ahead)
{
    ASSERT_LOCKED(&ahead->lock);
    while (ahead->first != ahead->last && block_end(ahead->first) <= ahead->released) {
        decoded_block *block = ahead->first;
        ahead->first = block->next;
        if (ahead->recent == block)
            ahead->recent = NULL;
        if (ahead->spare_bytes > ahead->settings.read_ahead) {
            free(block);
            continue;
        }
        block->next = ahead->spares;
        ahead->spares = block;
        ahead->spare_bytes += BLOCK_SIZE;
    }
}

static bool append_block(read_ahead *ahead)
{
    ASSERT_LOCKED(&ahead->lock);
    assert(ahead->last == NULL || ahead->end.offset == block_end(ahead->last));
    decoded_block *block = ahead->spares;
    if (block != NULL) {
        ahead->spares = block->next;
        ahead->spare_bytes -= BLOCK_SIZE;
    } else if ((block = malloc(sizeof *block)) == NULL) {
        return false;
    }
    block->next = NULL;
    block->start = ahead->end;
    block->stored_start = ahead->stored_end;
    *(ahead->last != NULL ? &ahead->last->next : &ahead->first) = block;
    ahead->last = block;
    recycle_released(ahead);
    return true;
}

/* Appends the next bytes of the stream. The lock is released while they are decoded. */
static void decode_some(read_ahead *ahead)
{
    ASSERT_LOCKED(&ahead->lock);
    assert(!ahead->is_decoding && !ahead->has_ended);
    rowmill_error *failure = &ahead->failure;
    line_counter end = ahead->end;
    size_t got = 0;
    rowmill_status status = ROWMILL_OK;
    if ((ahead->last == NULL || end.offset == block_end(ahead->last)) && !append_block(ahead)) {
        error_out_of_memory(failure);
    } else {
        char *out = ahead->last->bytes + (end.offset - ahead->last->start.offset);
        size_t room = (size_t)(block_end(ahead->last) - end.offset);
        ahead->is_decoding = true;
        pthread_mutex_unlock(&ahead->lock);
        status = byte_stream_read(ahead->stream->stack.top, out, room, &got, failure);
        if (status == ROWMILL_OK || status == INPUT_PAUSED)
            line_counter_advance(&end, ahead->settings.kernel, (rowmill_text){out, got});
        else
            error_name_file(failure, ahead->name,
                            failure->offset >= 0 ? line_counter_line(&end, false) : 0);
        pthread_mutex_lock(&ahead->lock);
        ahead->is_decoding = false;
    }
    ahead->end = end;
    ahead->stored_end = MAX(ahead->stored_end, ahead->stream->counted->position);
    ahead->has_ended = got == 0 && status != INPUT_PAUSED;
    if (status == INPUT_PAUSED)
        ahead->pause = end.offset;
    /* Readers are woken only once a whole read can be served with some to spare, because one that
     * wakes often takes the core that this thread needs. */
    int64_t spare = ahead->settings.read_ahead / 8;
    if (!ahead->has_thread || got == 0 || end.offset >= ahead->awaited + spare) {
        ahead->awaited = 0;
        pthread_cond_broadcast(&ahead->has_advanced);
    }
}

static bool is_far_enough_ahead(const read_ahead *ahead)
{
    int64_t lead = ahead->end.offset - MAX(ahead->wanted, ahead->released);
    return lead >= MAX(ahead->settings.read_ahead, 0);
}

static void *decode_ahead(void *argument)
{
    read_ahead *ahead = argument;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->is_closing && !ahead->has_ended) {
        if (is_far_enough_ahead(ahead))
            pthread_cond_wait(&ahead->has_room, &ahead->lock);
        else
            decode_some(ahead);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

/* Waits for the decoder to advance, or until the next check for cancellation is due. Returns false
 * if the read was cancelled. */
static bool wait_for_bytes(read_ahead *ahead, struct timespec *next_check)
{
    ASSERT_LOCKED(&ahead->lock);
    if (next_check->tv_sec == 0)
        *next_check = clock_after_ms(CANCEL_INTERVAL_MS);
    if (pthread_cond_timedwait(&ahead->has_advanced, &ahead->lock, next_check) != ETIMEDOUT)
        return true;
    next_check->tv_sec = 0;
    pthread_mutex_unlock(&ahead->lock);
    bool is_cancelled = reader_is_cancelled(ahead);
    pthread_mutex_lock(&ahead->lock);
    return !is_cancelled;
}

/* Decodes more bytes, or waits for another thread to. Returns false if the read was cancelled.
 * Readers decode the first block themselves, so that a small input needs no thread. */
static bool await_more(read_ahead *ahead, int64_t end, struct timespec *next_check)
{
    ASSERT_LOCKED(&ahead->lock);
    if (ahead->has_thread || ahead->is_decoding) {
        ahead->awaited = ahead->awaited == 0 ? end : MIN(ahead->awaited, end);
        return wait_for_bytes(ahead, next_check);
    }
    if (ahead->settings.threads > 0 && ahead->end.offset >= BLOCK_SIZE)
        ahead->has_thread = start_thread(&ahead->thread, decode_ahead, ahead);
    if (!ahead->has_thread)
        decode_some(ahead);
    return true;
}

static rowmill_status read_locked(read_ahead *ahead, int64_t offset, int64_t patient_until,
                                  char *out, size_t size, size_t *got, rowmill_error *error)
{
    ASSERT_LOCKED(&ahead->lock);
    struct timespec next_check = {0};
    while (*got < size) {
        int64_t at = offset + (int64_t)*got;
        if (at < ahead->end.offset) {
            const decoded_block *block = find_block(ahead, at);
            if (block == NULL)
                return rowmill_error_set(error, ROWMILL_MISUSE, "released input was read again");
            size_t count =
                MIN(size - *got, (size_t)(MIN(block_end(block), ahead->end.offset) - at));
            /* The copy is made without the lock, so that the decoder need not wait for it. The
             * block stays valid, since this range has not been released. */
            pthread_mutex_unlock(&ahead->lock);
            memcpy(out + *got, block->bytes + (at - block->start.offset), count);
            pthread_mutex_lock(&ahead->lock);
            *got += count;
        } else if (ahead->has_ended) {
            if (ahead->failure.status != ROWMILL_OK && error != NULL)
                *error = ahead->failure;
            return ahead->failure.status;
        } else if (ahead->pause > MAX(patient_until, 0)) {
            return INPUT_PAUSED;
        } else if (!await_more(ahead, offset + (int64_t)size, &next_check)) {
            return fail_as_cancelled(error);
        }
    }
    return ROWMILL_OK;
}

/* Raises `wanted` or `released`, and wakes the background thread if it now has work to do. */
static void raise_offset(read_ahead *ahead, int64_t *field, int64_t offset)
{
    ASSERT_LOCKED(&ahead->lock);
    *field = MAX(*field, offset);
    if (!is_far_enough_ahead(ahead))
        pthread_cond_signal(&ahead->has_room);
}

rowmill_status read_ahead_read(read_ahead *ahead, int64_t offset, int64_t patient_until, char *out,
                               size_t size, size_t *got, rowmill_error *error)
{
    *got = 0;
    pthread_mutex_lock(&ahead->lock);
    raise_offset(ahead, &ahead->wanted, offset + (int64_t)size);
    rowmill_status status = read_locked(ahead, offset, patient_until, out, size, got, error);
    pthread_mutex_unlock(&ahead->lock);
    return status;
}

void read_ahead_resume(read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->pause = 0;
    pthread_mutex_unlock(&ahead->lock);
}

void read_ahead_release(read_ahead *ahead, int64_t offset)
{
    pthread_mutex_lock(&ahead->lock);
    raise_offset(ahead, &ahead->released, offset);
    recycle_released(ahead);
    pthread_mutex_unlock(&ahead->lock);
}

int64_t read_ahead_line_at(read_ahead *ahead, int64_t offset)
{
    int64_t line = offset == 0;
    pthread_mutex_lock(&ahead->lock);
    const decoded_block *block = offset <= ahead->end.offset ? find_block(ahead, offset) : NULL;
    if (block != NULL) {
        line_counter *counter = &ahead->last_asked;
        if (counter->offset < block->start.offset || counter->offset > offset)
            *counter = block->start;
        const char *from = block->bytes + (counter->offset - block->start.offset);
        const char *to = block->bytes + (offset - block->start.offset);
        line_counter_advance(counter, ahead->settings.kernel, text_between(from, to));
        line = line_counter_line(counter, offset < ahead->end.offset && *to == '\n');
    }
    pthread_mutex_unlock(&ahead->lock);
    return line;
}

int64_t read_ahead_stored_offset(read_ahead *ahead, int64_t offset)
{
    pthread_mutex_lock(&ahead->lock);
    int64_t stored = ahead->stored_end;
    if (offset < ahead->end.offset && ahead->first != NULL) {
        const decoded_block *block = find_block(ahead, offset);
        stored = (block != NULL ? block : ahead->first)->stored_start;
    }
    pthread_mutex_unlock(&ahead->lock);
    return stored;
}
