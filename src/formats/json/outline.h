/* A pull parser for the structure around the rows. It yields one element at a time, and its
 * position between any two can be saved, so that another worker can continue from there.
 *
 * As adapter/row_path.h explains, an element is a root value, a member, or an item of an array. An
 * item takes its array's name, and the array itself is entered automatically:
 *
 *     {"day": 1, "sales": [{...}, {...}]}    yields the root, "day", "sales", "sales"
 *
 * The caller must enter or skip each element before it asks for the next. */
#ifndef FORMATS_JSON_OUTLINE_H
#define FORMATS_JSON_OUTLINE_H

#include "adapter/row_path.h"
#include "formats/json/token.h"

typedef enum { FRAME_OBJECT, FRAME_NAMED_ARRAY, FRAME_ROOT_ARRAY } frame_kind;

/* An open object or array. It is saved and compared as bytes, so it must have no padding. */
typedef struct {
    row_state rows;     /* The row path's state at the innermost enclosing object. */
    uint64_t name_size; /* The size of an array's name, which is in outline->names. */
    uint64_t step_size; /* The size of an object's step, which is in outline->path. */
    uint64_t kind;      /* frame_kind */
    int64_t count;      /* See outline_count_element. */
} json_frame;

typedef enum { BEFORE_VALUE, BEFORE_FIRST_VALUE, AFTER_VALUE } outline_phase;

/* To initialize an outline, zero it and set `scanner`. */
typedef struct {
    json_scanner *scanner;
    bool opens_root_arrays; /* If false, a top-level array is itself one element. */
    /* If set, an array is an element that the caller enters, and it ends as an object does. */
    bool shows_arrays;
    bool counts_elements;
    int64_t root_count;
    const char *at;
    outline_phase phase;
    bool has_moved; /* Set when a container opens or closes. The caller clears it. */
    ARRAY_OF(json_frame) frames;
    byte_buffer names; /* The names of the open arrays, concatenated. */
    byte_buffer path;  /* The path of the innermost open object, with "*" for each id. */
    /* These hold decoded text: an element's name, and the key and value of a member that a test
     * reads. */
    byte_buffer name_scratch;
    byte_buffer key_scratch;
    byte_buffer value_scratch;
} json_outline;

typedef struct {
    const char *start; /* The start of its key if it has one, or else of its value. */
    const char *value; /* The start of its value, which has not been validated yet. */
    rowmill_text name;
    bool is_root;
    bool is_item;
    row_state parent; /* The row path's state at its parent. */
} json_element;

typedef enum {
    OUTLINE_ELEMENT,
    OUTLINE_EMPTY_ARRAY, /* The element is filled in, but needs no entering or skipping. */
    OUTLINE_OBJECT_END,
    OUTLINE_NEXT_ROOT, /* Another top-level value follows. */
    OUTLINE_END,       /* The bytes have ended outside all containers. */
    OUTLINE_FAULT      /* The scanner holds the fault. */
} outline_event;

void outline_free(json_outline *outline);

/* Restarts the outline at `at`, outside all containers. */
void outline_rewind(json_outline *outline, const char *at);

/* Advances to the next event. The element's name is valid until the next call. */
outline_event outline_next(json_outline *outline, json_element *element);

/* Enters an element that is an object or array. Returns false after recording a fault. */
ROWMILL_MUST_CHECK bool outline_enter(json_outline *outline, const json_element *element,
                                      row_state rows);

/* Moves past an element that the caller has read up to `value_end`. */
static inline void outline_skip(json_outline *outline, const char *value_end)
{
    outline->at = value_end;
    outline->phase = AFTER_VALUE;
}

/* Counts an element of the innermost container, and returns how many were counted before it. The
 * outline itself counts the arrays that it enters. Without `counts_elements` all counts stay 0, so
 * that more states are equal. */
int64_t outline_count_element(json_outline *outline);

/* Returns the bracket that closes the innermost container, or 0 at the top level. */
char outline_closer(const json_outline *outline);

/* Sets `path` to the path of an element, which is valid until the outline next moves. Returns false
 * if memory runs out. */
ROWMILL_MUST_CHECK bool outline_path_of(json_outline *outline, const json_element *element,
                                        rowmill_text *path);

/* Presents an element's members to the tests of a path. A member serves as an attribute too. */
typedef struct {
    json_outline *outline;
    const char *value;
    bool has_fault; /* A lookup met a fault, so its answer must be ignored. */
} json_member_lookup;

attribute_lookup outline_attributes(json_member_lookup *lookup);

/* Returns the row path's state at `element`. The caller should then check lookup->has_fault. */
row_state outline_row_state(const row_path *path, const json_element *element,
                            json_member_lookup *lookup);

/* Appends the position to `state`. The position before a root value is saved as no bytes, so that
 * it equals the state at the start of a file, unless `more_follows` says that the caller will
 * append more. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool outline_save(const json_outline *outline, bool more_follows,
                                     byte_buffer *state);

/* Restores the position from the front of `state`, and removes those bytes from it. */
ROWMILL_MUST_CHECK rowmill_status outline_load(json_outline *outline, const char *at,
                                               rowmill_text *state);

/* Returns what outline_closer would return at a saved position. */
char outline_saved_closer(rowmill_text state);

/* Returns the row path's state in the innermost container of a saved position, which must have
 * one. */
row_state outline_saved_rows(rowmill_text state);

#endif
