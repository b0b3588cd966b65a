#include "io/codec/piece_queue.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/lock.h"

/* A worker checks between steps of this much output whether it should stop. */
enum { OUTPUT_STEP = 256 * KIB };

typedef struct piece piece;

/* A worker owns the plan, the buffers and `used` from when it starts the piece until it is done. */
struct piece {
    piece_plan plan;
    byte_buffer input;
    byte_buffer output; /* Of whole units. */
    size_t used;        /* The size of their input. */
    bool is_done;       /* Set by the worker, under the queue's lock. */
    piece *next;        /* Set by the caller, under the queue's lock. */
};

struct piece_queue {
    /* These never change. */
    const unit_codec *codec;
    executor_hooks hooks;

    /* Only the calling thread uses these. */
    piece *first;
    piece *last;
    piece *spare; /* The piece that was discarded last, whose buffers the next one reuses. */
    size_t size;
    ARRAY_OF(pthread_t) workers;

    pthread_mutex_t lock;
    pthread_cond_t has_piece;  /* Workers wait on this. */
    pthread_cond_t has_result; /* The calling thread waits on this. */
    piece *waiting;            /* The first piece that no worker has started. Under the lock. */
    atomic_bool is_stopping;   /* Set under the lock. It may be read without. */
};

/* Decodes one unit onto the piece's output. Returns false unless it is sound and fits the plan. */
static bool decode_unit(const piece_queue *queue, unit_decoder *decoder, piece *work)
{
    rowmill_error unused;
    if (queue->codec->begin(decoder, &unused) != ROWMILL_OK)
        return false;
    decoder->is_in_unit = true;
    decoder->has_output = false;
    size_t size = work->output.size;
    while (decoder->is_in_unit) {
        size_t capacity = MIN(work->plan.room - size, OUTPUT_STEP), got = 0;
        if (capacity == 0 || queue->is_stopping ||
            queue->codec->step(decoder, work->output.data + size, capacity, &got, &unused) !=
                ROWMILL_OK)
            return false;
        size += got;
        decoder->has_output = got == capacity;
    }
    if ((size_t)decoder->input->position > work->plan.size)
        return false;
    work->output.size = size;
    work->used = (size_t)decoder->input->position;
    return true;
}

static void decode_piece(const piece_queue *queue, unit_decoder *decoder, piece *work)
{
    byte_stream input = {.ahead = work->input, .has_ended = true};
    decoder->kind = work->plan.kind;
    decoder->max_window_bytes = queue->hooks.max_window_bytes;
    decoder->input = &input;
    bool goes_on = true;
    while (goes_on && work->used < work->plan.size)
        goes_on = decode_unit(queue, decoder, work) && !queue->codec->seeks_every_unit;
    decoder->input = NULL;
}

static void *run_worker(void *argument)
{
    piece_queue *queue = argument;
    unit_decoder *decoder = calloc(1, queue->codec->decoder_size);
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_stopping) {
        piece *work = queue->waiting;
        if (work == NULL) {
            pthread_cond_wait(&queue->has_piece, &queue->lock);
            continue;
        }
        queue->waiting = work->next;
        pthread_mutex_unlock(&queue->lock);
        if (decoder != NULL)
            decode_piece(queue, decoder, work);
        pthread_mutex_lock(&queue->lock);
        work->is_done = true;
        pthread_cond_signal(&queue->has_result);
    }
    pthread_mutex_unlock(&queue->lock);
    if (decoder != NULL)
        queue->codec->close(decoder);
    free(decoder);
    return NULL;
}

piece_queue *piece_queue_new(const unit_codec *codec, const executor_hooks *hooks)
{
    piece_queue *queue = calloc(1, sizeof *queue);
    if (queue == NULL)
        return NULL;
    queue->codec = codec;
    queue->hooks = *hooks;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_piece, NULL);
    pthread_cond_init(&queue->has_result, NULL);
    return queue;
}

static void free_piece(piece *old)
{
    if (old == NULL)
        return;
    buffer_free(&old->input);
    buffer_free(&old->output);
    free(old);
}

void piece_queue_free(piece_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->is_stopping = true;
    pthread_cond_broadcast(&queue->has_piece);
    pthread_mutex_unlock(&queue->lock);
    for (size_t i = 0; i < queue->workers.count; i++)
        pthread_join(queue->workers.items[i], NULL);
    for (piece *old = queue->first, *next; old != NULL; old = next) {
        next = old->next;
        free_piece(old);
    }
    free_piece(queue->spare);
    free(queue->workers.items);
    pthread_cond_destroy(&queue->has_result);
    pthread_cond_destroy(&queue->has_piece);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

size_t piece_queue_size(const piece_queue *queue)
{
    return queue->size;
}

/* Starts a worker if the next piece would have none. Returns whether there is any. */
static bool start_worker(piece_queue *queue)
{
    size_t count = queue->workers.count;
    if (count <= queue->size && count < (size_t)queue->hooks.threads &&
        ARRAY_RESERVE(&queue->workers, 1))
        queue->workers.count +=
            queue->hooks.start_thread(&queue->workers.items[count], run_worker, queue);
    return queue->workers.count > 0;
}

static piece *new_piece(piece_queue *queue, piece_plan plan, rowmill_text input)
{
    piece *work = queue->spare != NULL ? queue->spare : calloc(1, sizeof *work);
    queue->spare = NULL;
    if (work == NULL)
        return NULL;
    /* Growing the buffer would copy it, and one that is far too large would exceed the budget. */
    if (work->output.capacity < plan.room || work->output.capacity > 2 * plan.room)
        buffer_free(&work->output);
    *work = (piece){.plan = plan, .input = work->input, .output = work->output};
    work->input.size = work->output.size = 0;
    if (buffer_append(&work->input, input.data, input.size) &&
        buffer_reserve(&work->output, plan.room))
        return work;
    free_piece(work);
    return NULL;
}

bool piece_queue_push(piece_queue *queue, piece_plan plan, rowmill_text input)
{
    piece *work = start_worker(queue) ? new_piece(queue, plan, input) : NULL;
    if (work == NULL)
        return false;
    pthread_mutex_lock(&queue->lock);
    *(queue->first != NULL ? &queue->last->next : &queue->first) = work;
    if (queue->waiting == NULL)
        queue->waiting = work;
    pthread_cond_signal(&queue->has_piece);
    pthread_mutex_unlock(&queue->lock);
    queue->last = work;
    queue->size++;
    return true;
}

static void await_first(piece_queue *queue)
{
    ASSERT_LOCKED(&queue->lock);
    while (!queue->first->is_done)
        pthread_cond_wait(&queue->has_result, &queue->lock);
}

void piece_queue_drop_before(piece_queue *queue, int64_t offset)
{
    while (queue->first != NULL && queue->first->plan.start < offset) {
        piece *old = queue->first;
        pthread_mutex_lock(&queue->lock);
        if (queue->waiting == old)
            queue->waiting = old->next;
        else
            await_first(queue);
        pthread_mutex_unlock(&queue->lock);
        queue->first = old->next;
        queue->size--;
        free_piece(queue->spare);
        queue->spare = old;
    }
}

size_t piece_queue_await(piece_queue *queue, int64_t offset, rowmill_text *output)
{
    if (queue->first == NULL || queue->first->plan.start != offset)
        return 0;
    pthread_mutex_lock(&queue->lock);
    await_first(queue);
    pthread_mutex_unlock(&queue->lock);
    *output = buffer_text(&queue->first->output);
    return queue->first->used;
}
