/* One open input: out of its archive, decompressed and in UTF-8. */
#ifndef IO_SOURCE_TEXT_STREAM_H
#define IO_SOURCE_TEXT_STREAM_H

#include "io/archive/member_stream.h"
#include "io/codec/charset.h"

/* What a source holds for each input. */
typedef struct {
    origin *from;
    const member *chosen; /* NULL for the whole file, or the only member of an archive. */
    archive_shelf *shelf;
    const char *name;
} content_address;

typedef struct {
    origin *from;
    layers stack;               /* Its top gives the text. */
    const byte_stream *counted; /* Its position measures progress, against source_stored_size. */
    char encoding[MAX_ENCODING_NAME];
    char extension[16];
} content;

/* Fills a zeroed struct. Close its `stack.top` whatever happens. */
ROWMILL_MUST_CHECK rowmill_status content_open(content *text, content_address address,
                                               const char *encoding, const executor_hooks *host,
                                               rowmill_error *error);

/* Whether the text is the rest of a file that origin_read_at can read. */
static inline bool content_is_plain(const content *text)
{
    return layers_are_bare(&text->stack) && text->stack.file->size >= 0;
}

#endif
