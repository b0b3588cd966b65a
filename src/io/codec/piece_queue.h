/* A queue of pieces of compressed input, and the workers that decode them. One thread calls all of
 * these functions. See unit_stream.c for the whole scheme. */
#ifndef IO_CODEC_PIECE_QUEUE_H
#define IO_CODEC_PIECE_QUEUE_H

#include "io/codec/unit_codec.h"
#include "io/executor_hooks.h"

typedef struct piece_queue piece_queue;

typedef struct {
    int64_t start; /* The offset in the input at which a unit seems to start. */
    size_t size;   /* Only the units that end within this many bytes count. */
    size_t room;   /* The same, for their output. */
    container_kind kind;
} piece_plan;

/* Returns NULL if memory runs out. Workers start only when there are pieces for them. */
piece_queue *piece_queue_new(const unit_codec *codec, const executor_hooks *hooks);
void piece_queue_free(piece_queue *queue);

size_t piece_queue_size(const piece_queue *queue);

/* Adds a piece that starts after all the others. It copies `input`, which is the piece's bytes and
 * the UNIT_SIGNATURE_SIZE after them, unless the input ends first. Returns false if there is no
 * memory or no thread for it. */
bool piece_queue_push(piece_queue *queue, piece_plan plan, rowmill_text input);

/* Discards the pieces that start before `offset`. */
void piece_queue_drop_before(piece_queue *queue, int64_t offset);

/* If the first piece starts at `offset`, waits for it, and sets `output` to that of the units at
 * its start that were decoded whole. Returns the size of their input, or 0 if there are none. The
 * output stays valid until the piece is discarded. */
size_t piece_queue_await(piece_queue *queue, int64_t offset, rowmill_text *output);

#endif
