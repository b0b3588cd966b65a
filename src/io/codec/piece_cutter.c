/* The size of a unit's output is not known in advance, so the units that were read last predict it.
 * Small units are grouped. Units so large that the budget would not hold two are left to the
 * reader, and so is the rest of a piece that outgrows its prediction. */
#include "io/codec/piece_cutter.h"

#include <stdlib.h>

#include "io/codec/piece_queue.h"

enum {
    GROUP_OUTPUT = 512 * KIB, /* What a group of small units should decode to. */
    MIN_GROUP_INPUT = 4 * KIB,
    MIN_ROOM = 2 * MIB,
    MIN_SAMPLE = 256 * KIB, /* Less output predicts nothing, and is not worth a thread. */
    SEARCH_STEP = 32 * KIB,
    PIECES_PER_THREAD = 2,
    /* The queue grows gradually, so that a short read or a slow pipe does not wait for it. */
    PIECES_PER_CALL = 2
};

/* Only the reader's thread uses this. */
struct piece_cutter {
    const unit_codec *codec;
    const unit_decoder *reader;
    piece_queue *queue;
    int64_t budget;
    size_t max_pieces;

    int64_t sample_input; /* Where the input and the output stood at the last prediction. */
    int64_t sample_output;
    int64_t room;      /* The most output that a piece may have, or 0 before any prediction. */
    int64_t min_input; /* The least input that a piece should have. */

    int64_t next_start; /* The offset in the input at which the next piece starts. */
    int64_t searched;   /* That piece is known not to end before this offset. */
};

piece_cutter *piece_cutter_new(const unit_codec *codec, const unit_decoder *reader,
                               const executor_hooks *hooks)
{
    piece_cutter *cutter = malloc(sizeof *cutter);
    piece_queue *queue = cutter != NULL ? piece_queue_new(codec, hooks) : NULL;
    if (queue == NULL) {
        free(cutter);
        return NULL;
    }
    *cutter = (piece_cutter){.codec = codec,
                             .reader = reader,
                             .queue = queue,
                             .budget = hooks->thread_memory,
                             .max_pieces = (size_t)hooks->threads * PIECES_PER_THREAD + 1};
    return cutter;
}

void piece_cutter_free(piece_cutter *cutter)
{
    if (cutter != NULL)
        piece_queue_free(cutter->queue);
    free(cutter);
}

static void predict(piece_cutter *cutter, int64_t position, int64_t decoded)
{
    int64_t output = decoded - cutter->sample_output;
    if (output < MIN_SAMPLE)
        return;
    double ratio = (double)(position - cutter->sample_input) / (double)output;
    int64_t group_input = (int64_t)(MIN(ratio, 1) * GROUP_OUTPUT);
    cutter->min_input = cutter->codec->seeks_every_unit ? 1 : MAX(group_input, MIN_GROUP_INPUT);
    /* The room shrinks slowly, because large units tend to recur. */
    cutter->room = MAX(MAX(output + output / 2, cutter->room - cutter->room / 8), MIN_ROOM);
    cutter->sample_input = position;
    cutter->sample_output = decoded;
}

/* A piece needs its room twice, since a decoder keeps a window or a table of about that size. Its
 * input is held in the piece, and in the stream's buffer, which may be half used. */
static bool can_afford(const piece_cutter *cutter, size_t pieces)
{
    int64_t input = cutter->next_start - cutter->reader->input->position;
    return pieces <= cutter->max_pieces &&
           (int64_t)MAX(pieces, 2) * 2 * cutter->room + 3 * input <= cutter->budget;
}

/* Moves `searched` to the end of the next piece. Returns false if there is none, for now. */
static bool find_end(piece_cutter *cutter)
{
    byte_stream *input = cutter->reader->input;
    cutter->searched = MAX(cutter->searched, cutter->next_start + cutter->min_input);
    while (cutter->searched - cutter->next_start <= cutter->room) {
        size_t from = (size_t)(cutter->searched - input->position);
        size_t wanted = from + SEARCH_STEP + UNIT_SIGNATURE_SIZE;
        rowmill_text bytes = byte_stream_look_ahead(input, wanted);
        if (bytes.size < wanted && !input->has_ended)
            return false;
        rowmill_text part =
            text_between(bytes.data + MIN(from, bytes.size), bytes.data + MIN(wanted, bytes.size));
        size_t found = cutter->codec->guess_start(cutter->reader, part);
        if (found < SEARCH_STEP || bytes.size < wanted) {
            cutter->searched = input->position + (part.data + found - bytes.data);
            return cutter->searched > cutter->next_start;
        }
        cutter->searched += SEARCH_STEP;
    }
    return false;
}

static bool cut_piece(piece_cutter *cutter)
{
    if (cutter->room == 0 || !can_afford(cutter, piece_queue_size(cutter->queue) + 1) ||
        !find_end(cutter))
        return false;
    byte_stream *input = cutter->reader->input;
    rowmill_text bytes = byte_stream_look_ahead(input, 0);
    size_t from = (size_t)(cutter->next_start - input->position);
    size_t to = (size_t)(cutter->searched - input->position);
    piece_plan plan = {.start = cutter->next_start,
                       .size = to - from,
                       .room = (size_t)cutter->room,
                       .kind = cutter->reader->kind};
    cutter->next_start = cutter->searched;
    to = MIN(to + UNIT_SIGNATURE_SIZE, bytes.size);
    return piece_queue_push(cutter->queue, plan, text_between(bytes.data + from, bytes.data + to));
}

bool piece_cutter_take(piece_cutter *cutter, int64_t decoded, rowmill_text *output)
{
    byte_stream *input = cutter->reader->input;
    predict(cutter, input->position, decoded);
    piece_queue_drop_before(cutter->queue, input->position);
    if (cutter->next_start < input->position)
        cutter->next_start = cutter->searched = input->position;
    for (int count = 0; count < PIECES_PER_CALL && cut_piece(cutter);)
        count++;
    size_t used = piece_queue_await(cutter->queue, input->position, output);
    byte_stream_skip(input, used);
    return used > 0;
}
