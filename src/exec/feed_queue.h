/* The decoded bytes of an input that can only be read front to back, from the first that is not
 * released to a little past the last that was asked for. The functions are those of feed.h. */
#ifndef EXEC_FEED_QUEUE_H
#define EXEC_FEED_QUEUE_H

#include "exec/feed.h"

typedef struct feed_queue feed_queue;

/* Reads `text`, which must be open by the first read and outlive the queue, as must `name`. NULL if
 * memory runs out. */
feed_queue *feed_queue_new(content *text, const char *name, const feed_settings *settings);
void feed_queue_free(feed_queue *queue);

/* Whether the thread that is decoding should stop. */
bool feed_queue_is_cancelled(const feed_queue *queue);

ROWMILL_MUST_CHECK rowmill_status feed_queue_read(feed_queue *queue, int64_t offset, char *out,
                                                  size_t size, size_t *got, rowmill_error *error);
void feed_queue_release(feed_queue *queue, int64_t offset);
int64_t feed_queue_line_at(feed_queue *queue, int64_t offset);
int64_t feed_queue_stored_offset(feed_queue *queue, int64_t offset);

#endif
