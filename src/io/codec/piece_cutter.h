/* Cutting the input ahead of a decoder into pieces for workers, within a budget of memory. See
 * unit_stream.c for the whole scheme. */
#ifndef IO_CODEC_PIECE_CUTTER_H
#define IO_CODEC_PIECE_CUTTER_H

#include "io/codec/unit_codec.h"
#include "io/executor_hooks.h"

typedef struct piece_cutter piece_cutter;

/* `reader` must outlive the result. Returns NULL if memory runs out. */
piece_cutter *piece_cutter_new(const unit_codec *codec, const unit_decoder *reader,
                               const executor_hooks *hooks);

/* Accepts NULL. */
void piece_cutter_free(piece_cutter *cutter);

/* Call this whenever the reader stands at a unit, having given `decoded` bytes so far. If a worker
 * has decoded units from there, it skips their input, sets `output`, which stays valid until the
 * next call, and returns true. Every failure, even for lack of memory, only leaves the work to the
 * reader. */
bool piece_cutter_take(piece_cutter *cutter, int64_t decoded, rowmill_text *output);

#endif
