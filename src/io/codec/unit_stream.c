/* No format has an index of its units, and their signatures also occur by chance. So this works as
 * the executor does with records: it guesses, verifies and redoes.
 *
 * One decoder, the *reader's*, goes through the input from front to back. Whenever it stands at a
 * unit, more of the input ahead is cut into *pieces* at apparent signatures, and workers decode
 * those. If a piece starts exactly where the reader stands, the reader takes the whole units that
 * the worker got out of it, and skips their input. It decodes everything else itself, so errors
 * come only from it, and neither they nor the bytes before them depend on the threads.
 *
 *     input      | unit | unit | unit | unit ? ... | unit | unit |
 *     pieces            [ taken       )[ cut )[ no )[ taken      )
 *     reader     ======                ============
 *
 * Nothing is cut until a first unit has ended, so a file of one unit pays nothing. */
#include "io/codec/unit_stream.h"

#include <stdlib.h>

#include "base/error.h"
#include "io/codec/piece_cutter.h"

typedef struct {
    byte_stream base;
    const unit_codec *codec;
    unit_decoder *decoder;
    piece_cutter *cutter; /* NULL without threads. */
    rowmill_text taken;   /* What is left to give of a piece's output. */
} unit_stream;

/* Takes a worker's output, or begins the next unit. At the end of the input it does neither. */
static rowmill_status advance(unit_stream *self, rowmill_error *error)
{
    unit_decoder *decoder = self->decoder;
    while (self->taken.size == 0) {
        bool has_unit = false;
        rowmill_status status = self->codec->seek(decoder, &has_unit, error);
        if (status != ROWMILL_OK || !has_unit)
            return status;
        int64_t decoded = byte_stream_pull_position(&self->base);
        if (self->cutter == NULL || !piece_cutter_take(self->cutter, decoded, &self->taken)) {
            status = self->codec->begin(decoder, error);
            decoder->is_in_unit = status == ROWMILL_OK;
            decoder->has_output = false;
            return status;
        }
    }
    return ROWMILL_OK;
}

/* Fills `out`, unless the unit or the input ends first. A failure discards all of it, since damaged
 * data decodes to wrong bytes before it is noticed. Stopping earlier would make the amount that is
 * discarded depend on how much input happened to be at hand. */
static rowmill_status decode(unit_stream *self, char *out, size_t capacity, size_t *got,
                             rowmill_error *error)
{
    unit_decoder *decoder = self->decoder;
    size_t filled = 0;
    while (decoder->is_in_unit && filled < capacity) {
        if (filled > 0 && byte_stream_look_ahead(decoder->input, 1).size == 0)
            break;
        size_t count = 0;
        rowmill_status status =
            self->codec->step(decoder, out + filled, capacity - filled, &count, error);
        if (status == INPUT_PAUSED && filled > 0) {
            self->base.owed = status;
            break;
        }
        if (status != ROWMILL_OK)
            return status;
        filled += count;
        decoder->has_output = filled == capacity;
    }
    *got = filled;
    return ROWMILL_OK;
}

static rowmill_status pull_units(byte_stream *base, char *out, size_t capacity, size_t *got,
                                 rowmill_error *error)
{
    unit_stream *self = (unit_stream *)base;
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && *got == 0) {
        if (!self->decoder->is_in_unit)
            status = advance(self, error);
        if (self->taken.size > 0) {
            *got = MIN(capacity, self->taken.size);
            text_take(&self->taken, out, *got);
        } else if (self->decoder->is_in_unit) {
            status = decode(self, out, capacity, got, error);
        } else {
            break;
        }
    }
    return status;
}

static void close_units(byte_stream *base)
{
    unit_stream *self = (unit_stream *)base;
    piece_cutter_free(self->cutter);
    if (self->decoder != NULL)
        self->codec->close(self->decoder);
    free(self->decoder);
}

rowmill_status unit_stream_push(byte_stream **top, const unit_codec *codec, container_kind kind,
                                const executor_hooks *hooks, rowmill_error *error)
{
    unit_stream *self = calloc(1, sizeof *self);
    if (self == NULL)
        return error_out_of_memory(error);
    self->base.pull = pull_units;
    self->base.close = close_units;
    self->codec = codec;
    byte_stream_push(top, &self->base);
    self->decoder = calloc(1, codec->decoder_size);
    if (self->decoder == NULL)
        return error_out_of_memory(error);
    *self->decoder = (unit_decoder){kind, hooks->max_window_bytes, .input = self->base.inner};
    if (hooks->threads < codec->min_threads)
        return ROWMILL_OK;
    self->cutter = piece_cutter_new(codec, self->decoder, hooks);
    return self->cutter != NULL ? ROWMILL_OK : error_out_of_memory(error);
}
