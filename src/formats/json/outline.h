/* Walks the structure around rows, one element at a time, and can pause between any two.
 *
 * Elements are as adapter/row_path.h says: a root value, a member, or an item of an array, which
 * takes the array's name. The caller must enter or pass each element before asking for the next. */
#ifndef FORMATS_JSON_OUTLINE_H
#define FORMATS_JSON_OUTLINE_H

#include "adapter/row_path.h"
#include "formats/json/token.h"

typedef enum { FRAME_OBJECT, FRAME_NAMED_ARRAY, FRAME_ROOT_ARRAY } frame_kind;

/* An open container. Saved as bytes, so it has no padding. */
typedef struct {
    row_state rows; /* Of the nearest object. */
    uint64_t name_size;
    uint32_t kind;        /* frame_kind */
    uint32_t passed_over; /* Its items or objects that hold no rows, up to MANY_ITEMS. */
} json_frame;

typedef enum { BEFORE_VALUE, BEFORE_FIRST_VALUE, AFTER_VALUE } outline_phase;

/* Zero it, then set `scanner`. */
typedef struct {
    json_scanner *scanner;
    bool opens_root_arrays; /* Otherwise such an array is itself an element. */
    const char *at;
    outline_phase phase;
    bool has_moved; /* Set whenever a container opens or closes. */
    ARRAY_OF(json_frame) frames;
    byte_buffer names; /* Of the open arrays, end to end. */
    byte_buffer name_scratch;
    byte_buffer key_scratch;
    byte_buffer value_scratch;
} json_outline;

typedef struct {
    const char *start; /* Of its key, or else of its value. */
    const char *value; /* Not yet checked. */
    rowmill_text name;
    bool is_root;
    bool is_item;
    row_state parent;
} json_element;

typedef enum {
    OUTLINE_ELEMENT,
    OUTLINE_EMPTY_ARRAY, /* Described as an element, but already passed. */
    OUTLINE_OBJECT_END,
    OUTLINE_NEXT_ROOT, /* Another top-level value follows. */
    OUTLINE_END,       /* Of the bytes, outside all containers. */
    OUTLINE_FAULT
} outline_event;

void outline_free(json_outline *outline);

/* Goes to `at`, outside all containers. */
void outline_rewind(json_outline *outline, const char *at);

outline_event outline_next(json_outline *outline, json_element *element);

/* Goes into an object or array. False after a fault. */
ROWMILL_MUST_CHECK bool outline_enter(json_outline *outline, const json_element *element,
                                      row_state rows);

static inline void outline_skip(json_outline *outline, const char *value_end)
{
    outline->at = value_end;
    outline->phase = AFTER_VALUE;
}

/* The bracket that ends the innermost container, or 0 outside all. */
char outline_closer(const json_outline *outline);

/* Whether the place is inside an item of an array, and no rows can be there. */
bool outline_is_in_other_record(const json_outline *outline);

/* An element's members, as the attributes that a test in `rows` reads. */
typedef struct {
    json_outline *outline;
    const char *value;
    bool has_fault; /* The search met one, so its answer is void. */
} json_member_lookup;

attribute_lookup outline_attributes(json_member_lookup *lookup);

row_state outline_row_state(const row_path *path, const json_element *element,
                            json_member_lookup *lookup);

/* Appends the place, which is nothing at all before a root value unless `more_follows`. */
ROWMILL_MUST_CHECK bool outline_save(const json_outline *outline, bool more_follows,
                                     byte_buffer *state);

/* Takes the place off the front of `state`. */
ROWMILL_MUST_CHECK rowmill_status outline_load(json_outline *outline, const char *at,
                                               rowmill_text *state);

/* What outline_closer gives in a saved place. */
char outline_saved_closer(rowmill_text state);

#endif
