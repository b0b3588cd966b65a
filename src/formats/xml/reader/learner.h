/* Builds the fast path's predictions from rows that the slow path has read.
 *
 * A gap is the markup between two values (see adapter/predict.h). When the fast path meets an
 * unknown gap, it aborts the row. The slow path then reads the row and keeps a trace of each step
 * that it takes. Afterwards the learner matches those steps with the row's tags, and adds each gap
 * to the predictor as an edge:
 *
 *     <r id="   7   "><name>   Ann   </name></r>
 *     gap      put  gap        put   gap, end of row */
#ifndef FORMATS_XML_READER_LEARNER_H
#define FORMATS_XML_READER_LEARNER_H

#include "adapter/predict.h"
#include "formats/xml/tokenizer/types.h"

/* What the adapter does with a value. */
typedef enum {
    USE_PUT,
    USE_PUT_UNLESS_EMPTY,
    USE_SKIP /* The value is checked, but not stored. */
} value_use;

/* What an EFFECT_OWN does: see own_effects_kernel.c. */
typedef enum {
    ACTION_MARK, /* An element starts at the effect's offset. */
    /* These two put the marked element. The detail is its depth below the row. */
    ACTION_PUT_SOURCE,
    ACTION_PUT_MIXED,
    /* These four fill the reader's `pair`. */
    ACTION_READ_KEY,
    ACTION_READ_VALUE,
    ACTION_SET_EMPTY_VALUE,
    ACTION_SET_NULL_VALUE,
    ACTION_PUT_PAIR /* The field is the parent, and the detail is the index of the pivot. */
} xml_action;

/* One step of a trace. It is either the use of a value, or an effect such as opening a struct. */
typedef struct {
    column *field;
    rowmill_text source; /* The value as written. `data` is NULL for an effect. */
    uint8_t type;        /* A value_use for a value, and an effect_type for an effect. */
    uint64_t history;    /* The learner's `history` at this step. */
    bool is_content;     /* The value is all the content of its element, with any tags in that. */
    uint8_t action;      /* For EFFECT_OWN, an xml_action and its detail. */
    uint8_t detail;
    const char *place; /* Where an effect happens, if that matters. */
} xml_step;

/* The values of an edge's value_class, which says what follows the gap. */
enum {
    CLASS_TEXT,
    CLASS_TEXT_UNLESS_EMPTY,
    CLASS_ROW_END,
    /* For an attribute, the low bits number its name within the tag, so that the fast path can
     * detect a duplicate. */
    CLASS_ATTRIBUTE = 0x80,
    CLASS_FIRST_ATTRIBUTE = 0x40,
    CLASS_ATTRIBUTE_NUMBER = 0x3F
};

/* Each reader has its own learner, so workers share no predictions. A zeroed struct is empty. */
typedef struct {
    gap_predictor gap_predictor;
    bool is_tracing; /* The steps of the open row are being added to `steps`. */
    ARRAY_OF(xml_step) steps;
    bool keys_include_fields; /* A state also depends on which fields the row has had so far. */
    uint64_t history;      /* A hash of anything else in the row so far that the adapter acts on. */
    column discard_column; /* Receives the values that are skipped. */

    byte_buffer key;                   /* The key of the state that is being looked up. */
    ARRAY_OF(const gap_state *) paths; /* One for each open element of the row being learnt. */
    name_table attribute_numbers;      /* Numbers the attribute names of each path. */
    arena attribute_names;

    size_t miss_score;   /* Rises with each miss and falls with each hit. */
    size_t backoff_rows; /* The number of coming rows that will not try the fast path. */
    size_t last_backoff_rows;
} xml_learner;

/* A sum of these hashes stands for a set of fields. */
static inline uint64_t xml_hash_field(const column *field)
{
    uint64_t hash = (uintptr_t)field * 0x9E3779B97F4A7C15U;
    return (hash ^ hash >> 32) * 0x9E3779B97F4A7C15U;
}

void xml_learner_free(xml_learner *learner);

/* Returns the predictor's state before the row whose start tag is the latest token, or NULL if that
 * row should not try the fast path. */
gap_state *xml_learner_first_state(xml_learner *learner, const xml_tokenizer *tokenizer);

/* A miss costs more than going straight to the slow path. After too many, the learner therefore
 * turns the fast path off for a number of rows, which grows each time. */
void xml_learner_count_hits(xml_learner *learner, size_t rows);
void xml_learner_count_miss(xml_learner *learner);

/* Adds a step to the trace. If memory runs out, the trace is abandoned. */
void xml_learner_note(xml_learner *learner, xml_step step);

/* Learns the gaps of the traced row that began at `start` and has just ended. It reads the row
 * again, and leaves the tokenizer where it was. Returns false if the tokenizer runs out of
 * memory. */
bool xml_learner_learn_row(xml_learner *learner, xml_tokenizer *tokenizer, gap_state *first,
                           xml_checkpoint start);

#endif
