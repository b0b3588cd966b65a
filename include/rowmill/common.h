/* What every part of the API shares: statuses, errors, text and options.
 *
 * Throughout the API, unless a function says otherwise:
 *  - Arguments are borrowed for the call alone, and no pointer may be NULL, except `error`.
 *  - A call that fails fills `error` and leaves nothing in its outputs to be freed.
 *  - A handle is used by one thread at a time; different handles are independent.
 *  - A `_free` function accepts NULL. Text is UTF-8.
 *  - Enums only gain values, so treat an unknown status as a failure.
 *  - Structs keep their size and layout, unless their comment says how they grow. */
#ifndef ROWMILL_COMMON_H
#define ROWMILL_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "rowmill/arrow_abi.h"

#define ROWMILL_VERSION "0.1.0"

#define ROWMILL_API __attribute__((visibility("default")))
#define ROWMILL_MUST_CHECK __attribute__((warn_unused_result))
#define ROWMILL_PRINTF(pattern, first) __attribute__((format(printf, pattern, first)))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rowmill_status {
    ROWMILL_OK = 0,
    ROWMILL_PARSE_ERROR = 1,  /* The input is malformed, or a value is not of its declared type. */
    ROWMILL_SCHEMA_ERROR = 2, /* A field or value does not fit a frozen schema. */
    ROWMILL_PLAN_ERROR = 3,   /* An option is wrong. */
    ROWMILL_LIMIT_ERROR = 4,  /* The input passes a limit that an option can raise. */
    ROWMILL_IO_ERROR = 5,
    ROWMILL_OUT_OF_MEMORY = 6,
    ROWMILL_MISUSE = 7,       /* A call broke its function's contract. */
    ROWMILL_CANCELLED = 8,    /* The progress callback asked to stop. */
    ROWMILL_WIDENED = 9,      /* See rowmill_scan_stream_widening. */
    ROWMILL_STRICT_ERROR = 10 /* The option `strict` has made an error of a warning. */
} rowmill_status;

/* Filled by a call that fails. It owns no memory, so it can live on the stack and be copied. */
typedef struct rowmill_error {
    rowmill_status status;
    int system_code;     /* The errno of an I/O error, else 0. */
    int64_t line;        /* From 1; 0 if unknown. */
    int64_t offset;      /* In bytes of the decompressed UTF-8 input; -1 if unknown. */
    char path[1024];     /* The input's name; empty if unknown. */
    char column[256];    /* Empty if no column is concerned. */
    char message[2048];  /* Where, what and what to do, with control characters escaped. */
    int64_t reserved[8]; /* Zero. Later members take their room from here. */
} rowmill_error;

/* Borrowed bytes, which need not end in a NUL character. */
typedef struct rowmill_text {
    const char *data;
    size_t size;
} rowmill_text;

/* The version of the library in use, which may be newer than ROWMILL_VERSION. */
ROWMILL_API const char *rowmill_version(void);

/* Fills `error` with a status, a message and no place, and returns the status. */
ROWMILL_API ROWMILL_PRINTF(3, 4) rowmill_status
    rowmill_error_set(rowmill_error *error, rowmill_status status, const char *pattern, ...);

/* Options are named as in Python and given as text: "true" or "false", "256MiB", "int64". They are
 * copied when set, and checked by the call that uses them. */
typedef struct rowmill_options rowmill_options;

/* NULL if memory runs out. */
ROWMILL_API rowmill_options *rowmill_options_new(void);
ROWMILL_API void rowmill_options_free(rowmill_options *options);

/* Replaces all that the option held with one value. A NULL value makes it an empty list. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_options_set(rowmill_options *options,
                                                                  const char *name,
                                                                  const char *value);

/* Appends to a list, such as `columns`. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_options_add(rowmill_options *options,
                                                                  const char *name,
                                                                  const char *value);

/* Adds or replaces an entry of a mapping, such as `types`. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_options_put(rowmill_options *options,
                                                                  const char *name, const char *key,
                                                                  const char *value);

/* Sets the `schema` option from a struct schema, which is copied and stays the caller's. For a
 * scan, that option may instead be set to the path of a saved schema, which rowmill_scan_new reads.
 */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_options_set_schema(
    rowmill_options *options, const struct ArrowSchema *schema, rowmill_error *error);

/* Sets entries of `types` from the fields of a struct schema, which stays the caller's. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_options_put_types(
    rowmill_options *options, const struct ArrowSchema *schema, rowmill_error *error);

/* The readers below take NULL as empty options, and return text that lives until the options are
 * changed or freed. */

/* The name of option `index`, in the order they were first set, or NULL past the last. */
ROWMILL_API const char *rowmill_options_name_at(const rowmill_options *options, size_t index);

/* The last value without a key, or NULL. */
ROWMILL_API const char *rowmill_options_get(const rowmill_options *options, const char *name);

/* Entry `index` of a list or mapping; false past the last. `key` may be NULL, and gets NULL for an
 * entry without one. */
ROWMILL_API bool rowmill_options_get_at(const rowmill_options *options, const char *name,
                                        size_t index, const char **key, const char **value);

/* These leave `value` as it is if the option is not set, and give a plan error if its text is not
 * "true" or "false", or not a count. A count may carry a unit such as "MiB". */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_options_get_bool(
    const rowmill_options *options, const char *name, bool *value, rowmill_error *error);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_options_get_count(
    const rowmill_options *options, const char *name, int64_t *value, rowmill_error *error);

/* Saves a struct schema, which stays the caller's, as a JSON file that people can edit. The file
 * appears whole or not at all. It records names and types, but no metadata or nullability. A type
 * that the option `schema` does not take is a plan error. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_schema_save(const struct ArrowSchema *schema,
                                                                  const char *path,
                                                                  rowmill_error *error);

/* Loads a file that this or an earlier release has saved, as a struct schema that the caller
 * releases. A file that is not a saved schema, or has a newer version, is a plan error. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_schema_load(const char *path,
                                                                  struct ArrowSchema *schema,
                                                                  rowmill_error *error);

#ifdef __cplusplus
}
#endif

#endif
