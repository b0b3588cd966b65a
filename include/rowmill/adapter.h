/* The interface for adding a format. An adapter finds records and fields in memory. The engine
 * provides the files, decompression, threads, types, filters and error handling.
 *
 * To use several threads, the engine cuts the input at arbitrary offsets. `split` guesses where a
 * record starts after each cut, and `parse` reads from there:
 *
 *               cut   guess
 *                v    v
 *     ... record | record record ...
 *     -- parse 1 ---->|-- parse 2 -->
 *
 * A guess is accepted only if the previous parse stops at the same byte and in the same state.
 * Otherwise that segment is parsed again. A wrong guess therefore costs time but never a row, and
 * `parse` must be safe on bytes that make no sense. */
#ifndef ROWMILL_ADAPTER_H
#define ROWMILL_ADAPTER_H

#include "rowmill/builder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* This version is raised whenever rowmill_adapter gains a flag, or rowmill_adapter or rowmill_chunk
 * gains a member at its end. A library accepts adapters of its own version and of all earlier
 * ones. */
#define ROWMILL_ADAPTER_VERSION 2

/* This many zero bytes can be read after the end of a head or a chunk. */
#define ROWMILL_PADDING 128

/* Gives `open` the options and the first bytes of one file, and receives what `open` finds out. It
 * is valid only during that call. */
typedef struct rowmill_opening rowmill_opening;

/* Receives the rows of one parser. It is valid for as long as that parser, and is used by one
 * thread at a time. */
typedef struct rowmill_sink rowmill_sink;

typedef struct rowmill_chunk {
    const char *data; /* It starts where an earlier parse stopped or `split` pointed. */
    size_t size;
    int64_t offset;     /* The offset of `data` in the file. */
    bool ends_file;     /* The file has no bytes after this chunk. */
    rowmill_text state; /* What rowmill_sink_save_state saved here. It is empty at first. */
} rowmill_chunk;

/* The bits of rowmill_adapter.flags. */
enum {
    /* All of a file's columns are known once it is open, so the engine can refuse an unknown column
     * name at once. */
    ROWMILL_ADAPTER_FIXED_COLUMNS = 1,

    /* The adapter may call rowmill_sink_carry at any place in a file. Partitions are therefore
     * found by parsing the file, and never guessed with `split`. This flag is new in version 2. */
    ROWMILL_ADAPTER_CARRIES_VALUES = 2,

    /* The adapter gets the file's bytes as they are, once they are decompressed. Without this flag
     * they are converted to UTF-8 and checked. Errors are placed by their offset, not by their
     * line. This flag is new in version 2. */
    ROWMILL_ADAPTER_RAW_BYTES = 4,

    /* A file is a zip file. `recognize`, and at first `open`, get the names of its members as their
     * head, one on each line and in lower case. `open` reads the members that it needs with
     * rowmill_opening_enter_member, and `parse` gets the one that it entered last. This flag is new
     * in version 2. */
    ROWMILL_ADAPTER_CONTAINER = 8
};

typedef enum rowmill_option_kind {
    ROWMILL_OPTION_TEXT = 0,
    ROWMILL_OPTION_PATH = 1,
    ROWMILL_OPTION_COUNT = 2,  /* What rowmill_options_get_count reads. */
    ROWMILL_OPTION_FLAG = 3,   /* What rowmill_options_get_bool reads. */
    ROWMILL_OPTION_LIST = 4,   /* Texts, for rowmill_options_get_at. */
    ROWMILL_OPTION_MAPPING = 5 /* Texts with keys, for rowmill_options_get_at. */
} rowmill_option_kind;

/* An option of an adapter. The engine refuses a value of another kind, and the command parses the
 * option's flag by its kind and shows `help`, which is one sentence or NULL. */
typedef struct rowmill_option {
    const char *name;
    rowmill_option_kind kind;
    const char *help;
} rowmill_option;

/* Only `version`, `name` and `parse` are required.
 *
 * Callbacks may run on any thread. All the parsers of a file share its `format` without a lock, so
 * it must not change after `open`. Each parser is used by one thread at a time. */
typedef struct rowmill_adapter {
    uint32_t version; /* Set this to ROWMILL_ADAPTER_VERSION. */
    uint32_t flags;
    const char *name;              /* The value of the `format` option. */
    const char *const *extensions; /* In lower case, without dots. NULL ends the list. */
    const char *const *options;    /* Options without a kind or help. NULL ends the list. */

    /* Returns how sure the adapter is, from 0 to 100, that these first bytes are in its format. A
     * matching extension adds 50, and the adapter with the highest score above 0 is used. */
    int (*recognize)(rowmill_text head);

    /* Reads the options and the file's header into a new `format`, which the other callbacks
     * receive and `close` frees. */
    rowmill_status (*open)(rowmill_opening *opening, void **format, rowmill_error *error);
    void (*close)(void *format);

    /* Returns the index of the first byte after bytes.data[0] at which a record seems to start,
     * given the saved `state`, or bytes.size if there is none. If `split` is NULL, each file is
     * read by one thread. */
    size_t (*split)(const void *format, rowmill_text bytes, rowmill_text state);

    /* Creates one thread's working memory. If `new_parser` is NULL, `parse` receives the format as
     * its parser. */
    rowmill_status (*new_parser)(const void *format, rowmill_sink *sink, void **parser);
    void (*free_parser)(void *parser);

    /* Parses records until rowmill_sink_begin_row refuses one or the bytes run out. It sets
     * `consumed` to where the next parse must start: at the refused record, at a record that the
     * chunk cuts short, or at the end of the chunk. The engine aborts a row that is left open.
     * It is ROWMILL_MISUSE to consume the record of an open or refused row, or not to consume that
     * of an ended one.
     *
     * `parse` must put only values that it has seen whole. At the end of the file, it must either
     * consume every byte or fail. */
    rowmill_status (*parse)(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed);

    /* The engine calls this if the whole input held no record. To explain why, the adapter can
     * fail, or it can warn by filling `error` with the status ROWMILL_OK. `error->message` starts
     * empty. */
    rowmill_status (*explain_no_records)(const void *format, rowmill_error *error);

    /* The adapter's own options, besides those in `options`. One whose name is NULL ends the list.
     * This member is new in version 2. */
    const rowmill_option *typed_options;
} rowmill_adapter;

/* A plug-in is a shared library that defines this function. */
ROWMILL_API const rowmill_adapter *rowmill_plugin_adapter(void);

/* Offers a format to the scans that use these options. `adapter` must outlive them. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_options_add_adapter(
    rowmill_options *options, const rowmill_adapter *adapter, rowmill_error *error);

/* Loads a plug-in, which stays loaded until the process ends. A program that is linked to the
 * static library must export its rowmill_ functions, as -rdynamic does. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_adapter_load(const char *path,
                                                                   const rowmill_adapter **adapter,
                                                                   rowmill_error *error);

/* Functions for `open`. To give an error a position, set its `offset`, and the engine adds the file
 * and the line. */

ROWMILL_API const rowmill_options *rowmill_opening_options(const rowmill_opening *opening);

/* Returns the head, which is the first 1 MiB of the file, or all of a smaller file. It may hold
 * invalid UTF-8. */
ROWMILL_API rowmill_text rowmill_opening_head(const rowmill_opening *opening);
ROWMILL_API bool rowmill_opening_head_is_whole(const rowmill_opening *opening);

/* Doubles the size of the head, for a header that does not fit, and invalidates the old head. It
 * fails if the head would grow past `max_record_size`. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_opening_extend_head(rowmill_opening *opening,
                                                                          rowmill_error *error);

/* Drops the first `size` bytes of the head and reads on, so that a header of any length takes
 * little memory. It invalidates the old head. The dropped bytes are not parsed, and
 * rowmill_opening_skip and the offset of an error count from the new head. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_opening_advance_head(rowmill_opening *opening,
                                                                           size_t size,
                                                                           rowmill_error *error);

/* These are for an adapter with ROWMILL_ADAPTER_CONTAINER. Names are compared in any case. Entering
 * a member makes its start the head. It fails if there is no such member, or if the sizes of all
 * that have been entered add up to more than `max_expanded_size`. */
ROWMILL_API bool rowmill_opening_has_member(const rowmill_opening *opening, const char *name);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_opening_enter_member(rowmill_opening *opening,
                                                                           const char *name,
                                                                           rowmill_error *error);

/* Gives a field a type, as the `types` option spells it, so that it is not inferred. The user's
 * `types` and `schema` win over it. `path` is the field's name as it is put, with dots between the
 * names of nested fields. A struct has no type of its own: declare its members. If there are
 * several files, the first decides, and a later one that differs gives a warning. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_opening_declare(rowmill_opening *opening,
                                                                      const char *path,
                                                                      const char *type,
                                                                      rowmill_error *error);

/* Returns the format of the scan's first file, so that later files can follow its choices. Returns
 * NULL while the first file itself is being opened. */
ROWMILL_API const void *rowmill_opening_first_format(const rowmill_opening *opening);

/* Makes parsing start after this many bytes of the head. */
ROWMILL_API void rowmill_opening_skip(rowmill_opening *opening, size_t header_bytes);

ROWMILL_API ROWMILL_PRINTF(2, 3) void rowmill_opening_warn(rowmill_opening *opening,
                                                           const char *pattern, ...);

/* Counts values within the skipped header bytes that will be in no row. See
 * rowmill_sink_leave_out. */
ROWMILL_API void rowmill_opening_leave_out(rowmill_opening *opening, rowmill_text path,
                                           int64_t count, bool is_expected);

/* Tells `inspect` about a detected setting, in the form of the option and value that would select
 * it. */
ROWMILL_API void rowmill_opening_describe(rowmill_opening *opening, const char *option,
                                          const char *value);

/* Tells `inspect` about a possible value for `rows`, and how many records it matches in the
 * head. */
ROWMILL_API void rowmill_opening_offer_rows(rowmill_opening *opening, const char *path,
                                            int64_t count);

/* Functions for `parse`. Every position points into the chunk. If one of them returns a status
 * other than ROWMILL_OK, `parse` must return that status unchanged. */

/* Returns the builder that receives the fields. Use the builder for puts, slots and nesting, and
 * the sink for everything else. The type of any text put into it is inferred, unless it is
 * declared. */
ROWMILL_API rowmill_builder *rowmill_sink_builder(rowmill_sink *sink);

/* Opens a row for the record at `start`. If it returns false, `parse` must stop before this
 * record. A record may give several rows, if they all have the same `start`. */
ROWMILL_API ROWMILL_MUST_CHECK bool rowmill_sink_begin_row(rowmill_sink *sink, const char *start);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_sink_end_row(rowmill_sink *sink,
                                                                   const char *end);

/* For a format whose records have numbers, such as the rows of a sheet. Until the next call or the
 * end of `parse`, errors and warnings show this number, from 1, in place of a line. */
ROWMILL_API void rowmill_sink_number_record(rowmill_sink *sink, int64_t number);

/* Returns false once no further field of the open row can change the result: the filter has
 * rejected the row, every column that is wanted has its value, or rows are only being counted. An
 * adapter that never puts a field twice may then end the row at once. */
ROWMILL_API bool rowmill_sink_wants_rest(const rowmill_sink *sink);

/* Reports that the record from `start` to `end` is malformed at `fault`, and aborts its row if one
 * is open. ROWMILL_OK means that `on_error` skips the record, and that `parse` should continue from
 * `end`. */
ROWMILL_API ROWMILL_MUST_CHECK ROWMILL_PRINTF(5, 6) rowmill_status
    rowmill_sink_reject(rowmill_sink *sink, const char *start, const char *fault, const char *end,
                        const char *pattern, ...);

/* Fails the read at `fault`, whatever `on_error` says. */
ROWMILL_API ROWMILL_MUST_CHECK ROWMILL_PRINTF(4, 5) rowmill_status
    rowmill_sink_fail(rowmill_sink *sink, rowmill_status status, const char *fault,
                      const char *pattern, ...);

/* Adds a warning. Identical warnings are reported only once, so leave positions and counts out of
 * the text. If a row is open, the engine adds the file and line of the first such row. */
ROWMILL_API ROWMILL_PRINTF(2, 3) void rowmill_sink_warn(rowmill_sink *sink, const char *pattern,
                                                        ...);

/* The same, with the file and line of `at`, which points into the chunk. */
ROWMILL_API ROWMILL_PRINTF(3, 4) void rowmill_sink_warn_at(rowmill_sink *sink, const char *at,
                                                           const char *pattern, ...);

/* Counts a value that will be in no row, under `path`, which says where in the input such values
 * are. `at` points to the value in the chunk, and the value counts only if `parse` consumes that
 * byte. Users get one warning for all such values, unless they are all `is_expected`: set that if
 * an option asked for the value to be left out, or if the adapter warns of it itself. */
ROWMILL_API void rowmill_sink_leave_out(rowmill_sink *sink, const char *at, rowmill_text path,
                                        bool is_expected);

/* Saves whatever the next parse needs to know besides its offset. Call it before `parse` returns.
 * States are compared as bytes and sent between processes, so they must hold no pointers, no
 * padding and nothing that depends on the offset. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_sink_save_state(rowmill_sink *sink,
                                                                      rowmill_text state);

/* Adds this field to every later row, until it is carried again with another value or its `level`
 * is dropped. Call it only between rows. The engine keeps carried values across chunks. See also
 * ROWMILL_ADAPTER_CARRIES_VALUES. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_sink_carry(rowmill_sink *sink, uint32_t level,
                                                                 rowmill_text name,
                                                                 rowmill_text text);

/* Stops carrying the values of this level and all higher ones. */
ROWMILL_API void rowmill_sink_drop_carried(rowmill_sink *sink, uint32_t level);

/* Helpers for searching text. */

/* Gives the next line, without its LF, CRLF or CR, and moves `position` past it. Returns false if
 * the chunk holds no further whole line. It reads only `data`, `size` and `ends_file`, so the chunk
 * may be a part of a larger one. */
ROWMILL_API bool rowmill_chunk_next_line(const rowmill_chunk *chunk, size_t *position,
                                         rowmill_text *line);

/* A `split` for formats with a record on each line. */
ROWMILL_API size_t rowmill_split_at_line(const void *format, rowmill_text bytes,
                                         rowmill_text state);

/* Returns the index of the first `needle` in `text`, or text.size if there is none. */
ROWMILL_API size_t rowmill_text_find(rowmill_text text, rowmill_text needle);

#ifdef __cplusplus
}
#endif

#endif
