/* Adding a format. An adapter finds records and fields in memory; the engine gives it files,
 * decompression, threads, types, filters and error handling.
 *
 * The engine cuts the input at arbitrary offsets. `split` guesses where a record starts after a
 * cut, and `parse` reads from there. The guess counts only if the parse before it stops at the same
 * byte in the same state, and otherwise that stretch is parsed again. So a wrong guess costs time
 * and never a row, and `parse` must be safe on bytes that make no sense. */
#ifndef ROWMILL_ADAPTER_H
#define ROWMILL_ADAPTER_H

#include "rowmill/builder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Raised when rowmill_adapter gains a flag, or it or rowmill_chunk a member at its end. A library
 * takes adapters of its own version and of all earlier ones. */
#define ROWMILL_ADAPTER_VERSION 2

/* This many zero bytes can be read after the end of a head or a chunk. */
#define ROWMILL_PADDING 128

/* What `open` learns about one file and tells about it. Valid during that call. */
typedef struct rowmill_opening rowmill_opening;

/* Takes a parser's rows. Valid as long as the parser. */
typedef struct rowmill_sink rowmill_sink;

typedef struct rowmill_chunk {
    const char *data; /* UTF-8, starting where an earlier parse stopped or `split` pointed. */
    size_t size;
    int64_t offset;     /* Of `data` in the file. */
    bool ends_file;     /* No bytes follow. */
    rowmill_text state; /* What rowmill_sink_save_state left at this point; empty at the start. */
} rowmill_chunk;

enum {
    /* Every file's columns are known once it is open, so an unknown name is refused at once. */
    ROWMILL_ADAPTER_FIXED_COLUMNS = 1,

    /* The adapter may call rowmill_sink_carry at any place in a file. Partitions are therefore
     * found by parsing the file, and never guessed with `split`. This flag is new in version 2. */
    ROWMILL_ADAPTER_CARRIES_VALUES = 2
};

/* `version`, `name` and `parse` are required. Callbacks may run on any thread, and several parsers
 * share one `format`, which must not change after `open`. */
typedef struct rowmill_adapter {
    uint32_t version; /* ROWMILL_ADAPTER_VERSION */
    uint32_t flags;
    const char *name;              /* The value of the `format` option. */
    const char *const *extensions; /* Lower case, without the dot, ending in NULL. */
    const char *const *options;    /* The names of its own options, ending in NULL. */

    /* How sure it is, from 0 to 100, that these first bytes are its format. A matching extension
     * adds 50, and the highest score above 0 wins. */
    int (*recognize)(rowmill_text head);

    /* Reads options and the file's header into `format`, which every chunk then gets. */
    rowmill_status (*open)(rowmill_opening *opening, void **format, rowmill_error *error);
    void (*close)(void *format);

    /* The index of the first byte, after bytes.data[0], at which a record seems to start in
     * `state`, or bytes.size if there is none. Without it, files are read by one thread. */
    size_t (*split)(const void *format, rowmill_text bytes, rowmill_text state);

    /* Makes one thread's working memory. Without it, `parse` gets the format as its parser. */
    rowmill_status (*new_parser)(const void *format, rowmill_sink *sink, void **parser);
    void (*free_parser)(void *parser);

    /* Parses records until rowmill_sink_begin_row refuses one or the bytes run out, and sets
     * `consumed` to where the next parse must start: at the refused record, at a record that the
     * chunk cuts short, or at the end. A row left open is aborted. It must put only values that it
     * has seen whole, and at the end of the file either consume all or fail. */
    rowmill_status (*parse)(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed);

    /* Called if the whole input held no record, to fail or to warn (with an error whose status is
     * ROWMILL_OK) if that needs explaining. `error->message` starts empty. */
    rowmill_status (*explain_no_records)(const void *format, rowmill_error *error);
} rowmill_adapter;

/* A plug-in is a shared library that defines this function. */
ROWMILL_API const rowmill_adapter *rowmill_plugin_adapter(void);

/* Offers a format to the scans that use these options. `adapter` must outlive them. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_options_add_adapter(
    rowmill_options *options, const rowmill_adapter *adapter, rowmill_error *error);

/* Loads a plug-in, which stays loaded until the process ends. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_adapter_load(const char *path,
                                                                   const rowmill_adapter **adapter,
                                                                   rowmill_error *error);

/* Opening a file. To place an error, set its `offset`; the engine adds the file and the line. */

ROWMILL_API const rowmill_options *rowmill_opening_options(const rowmill_opening *opening);

/* The first bytes of the file: 1 MiB, or all there are. They may hold invalid UTF-8. */
ROWMILL_API rowmill_text rowmill_opening_head(const rowmill_opening *opening);
ROWMILL_API bool rowmill_opening_head_is_whole(const rowmill_opening *opening);

/* Doubles the head, for a header that does not fit, and invalidates the old one. Fails past
 * `max_record_size`. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_opening_extend_head(rowmill_opening *opening,
                                                                          rowmill_error *error);

/* The format of the scan's first file, whose choices later files may follow; NULL for that file. */
ROWMILL_API const void *rowmill_opening_first_format(const rowmill_opening *opening);

/* Parsing starts after this many bytes of the head. */
ROWMILL_API void rowmill_opening_skip(rowmill_opening *opening, size_t header_bytes);

ROWMILL_API ROWMILL_PRINTF(2, 3) void rowmill_opening_warn(rowmill_opening *opening,
                                                           const char *pattern, ...);

/* Tells `inspect` what was detected, as the option that would ask for it. */
ROWMILL_API void rowmill_opening_describe(rowmill_opening *opening, const char *option,
                                          const char *value);

/* Tells `inspect` of a possible value for `rows`, with its records in the head. */
ROWMILL_API void rowmill_opening_offer_rows(rowmill_opening *opening, const char *path,
                                            int64_t count);

/* Parsing. Positions point into the chunk. Return any status but ROWMILL_OK from `parse` as is. */

/* Where the fields go. Use it for puts, slots and nesting, and the sink for all else. Text put into
 * it has its type inferred. */
ROWMILL_API rowmill_builder *rowmill_sink_builder(rowmill_sink *sink);

/* Opens the row of the record that starts at `start`. False means stop before this record. */
ROWMILL_API ROWMILL_MUST_CHECK bool rowmill_sink_begin_row(rowmill_sink *sink, const char *start);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_sink_end_row(rowmill_sink *sink,
                                                                   const char *end);

/* Reports the record from `start` to `end` as malformed at `fault`, and aborts its row if one is
 * open. ROWMILL_OK means that `on_error` skips it: go on from `end`. */
ROWMILL_API ROWMILL_MUST_CHECK ROWMILL_PRINTF(5, 6) rowmill_status
    rowmill_sink_reject(rowmill_sink *sink, const char *start, const char *fault, const char *end,
                        const char *pattern, ...);

/* Fails the read at `fault`, whatever `on_error` says. */
ROWMILL_API ROWMILL_MUST_CHECK ROWMILL_PRINTF(4, 5) rowmill_status
    rowmill_sink_fail(rowmill_sink *sink, rowmill_status status, const char *fault,
                      const char *pattern, ...);

/* Equal warnings are given once, so leave places and counts out of them. */
ROWMILL_API ROWMILL_PRINTF(2, 3) void rowmill_sink_warn(rowmill_sink *sink, const char *pattern,
                                                        ...);

/* Call before `parse` returns if it must know more than an offset to go on. States are compared and
 * sent between processes as bytes: no pointers, no padding, nothing that depends on the offset. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_sink_save_state(rowmill_sink *sink,
                                                                      rowmill_text state);

/* Between rows: gives every later row this field, until it is carried anew or its `level` is
 * dropped. The engine keeps carried values across chunks. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_sink_carry(rowmill_sink *sink, uint32_t level,
                                                                 rowmill_text name,
                                                                 rowmill_text text);

/* Stops carrying the values of this level and all higher ones. */
ROWMILL_API void rowmill_sink_drop_carried(rowmill_sink *sink, uint32_t level);

/* Scan helpers. */

/* Takes the next line, without its LF, CRLF or CR, and moves `position` past it. False if the chunk
 * holds no further whole line. It reads only `data`, `size` and `ends_file`, so the chunk may be a
 * part of a larger one. */
ROWMILL_API bool rowmill_chunk_next_line(const rowmill_chunk *chunk, size_t *position,
                                         rowmill_text *line);

/* A `split` for formats with a record on each line. */
ROWMILL_API size_t rowmill_split_at_line(const void *format, rowmill_text bytes,
                                         rowmill_text state);

/* The index of the first `needle` in `text`, or text.size. */
ROWMILL_API size_t rowmill_text_find(rowmill_text text, rowmill_text needle);

#ifdef __cplusplus
}
#endif

#endif
