/* The text of one open input: extracted from its archive, decompressed and converted to UTF-8.
 *
 * Each step is a byte_stream that reads from the one before. For data.tar.gz, which holds a CSV
 * file in UTF-16, the stack is:
 *
 *     stored_stream -> gzip -> libarchive (tar) -> member_stream -> charset
 */
#ifndef IO_SOURCE_TEXT_STREAM_H
#define IO_SOURCE_TEXT_STREAM_H

#include "io/archive/member_stream.h"
#include "io/archive/zip_member.h"
#include "io/codec/charset.h"

/* Says where to find one input of a source. */
typedef struct {
    stored_input *stored;
    const archive_member
        *chosen; /* NULL means the whole file or, in an archive, its only member. */
    cursor_cache *cache;
    const char *name;
    const zip_member_list *zipped; /* What an adapter has chosen from a zip file, or NULL. */
    bool is_raw;                   /* The bytes are not converted to UTF-8. */
} input_address;

typedef struct {
    stored_input *stored;
    decoder_stack stack;        /* Reading its top gives the text. */
    const byte_stream *counted; /* Its position, out of source_stored_size, measures progress. */
    char encoding[MAX_ENCODING_NAME]; /* Empty for UTF-8. */
    char extension[16]; /* The format's file extension, in lower case. May be empty. */
} text_stream;

/* Opens the input into a zeroed struct. The caller closes `stack.top` even on failure. */
ROWMILL_MUST_CHECK rowmill_status text_stream_open(text_stream *stream, input_address address,
                                                   const char *encoding,
                                                   const executor_hooks *hooks,
                                                   rowmill_error *error);

/* Returns whether the text needs no decoding, so that stored_stream_read_at can read it at any
 * offset. */
static inline bool text_stream_is_plain(const text_stream *stream)
{
    return decoder_stack_has_no_decoder(&stream->stack) && stream->stack.file->size >= 0;
}

#endif
