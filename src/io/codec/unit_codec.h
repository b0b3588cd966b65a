/* A compression whose data is a series of *units* that can each be decoded without the others: the
 * members of gzip, the blocks of bzip2, or the frames of zstd and lz4. */
#ifndef IO_CODEC_UNIT_CODEC_H
#define IO_CODEC_UNIT_CODEC_H

#include "io/codec/detect.h"

enum {
    /* This many bytes are enough to recognize the start of a unit, and no codec needs to see more
     * than these beyond the end of one. */
    UNIT_SIGNATURE_SIZE = 8,
    /* The most input that is given to a library in one call. */
    UNIT_INPUT_STEP = 256 * KIB
};

/* A codec's own struct is zeroed, and has this as its first member. One thread uses it. */
typedef struct {
    container_kind kind;
    int64_t max_window_bytes; /* See executor_hooks. */
    byte_stream *input;
    bool is_in_unit; /* Is set once `begin` has succeeded. `step` clears it at the unit's end. */
    bool has_output; /* The last step filled its output, so the next may need no new input. */
} unit_decoder;

typedef struct {
    size_t decoder_size;

    /* Reads and checks whatever precedes the next unit, and sets `has_unit` unless the data has
     * ended. Only the decoder that reads from front to back is asked to. */
    rowmill_status (*seek)(unit_decoder *self, bool *has_unit, rowmill_error *error);
    /* Prepares to decode the unit at which the input stands, forgetting any unfinished one. */
    rowmill_status (*begin)(unit_decoder *self, rowmill_error *error);
    /* Decodes a part of the unit, which may give no bytes yet. */
    rowmill_status (*step)(unit_decoder *self, char *out, size_t capacity, size_t *got,
                           rowmill_error *error);
    /* Frees what the decoder owns, but not the struct. */
    void (*close)(unit_decoder *self);

    /* Returns the index of the first place that looks like the start of a unit, or bytes.size. */
    size_t (*guess_start)(const unit_decoder *self, rowmill_text bytes);
    /* `seek` must see every unit, so they cannot be decoded in groups. */
    bool seeks_every_unit;
    /* With fewer threads than this, one decoder keeps up with the parsers, and workers would only
     * add the cost of copying their output. */
    int min_threads;
} unit_codec;

#endif
