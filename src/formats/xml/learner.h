/* Learns the gaps of rows that the general parser has read.
 *
 * A row is predicted whole or not at all: on a miss it is aborted, and read again with its steps
 * traced. The learner then lays the steps over the row's tags, and makes an edge of each gap. */
#ifndef FORMATS_XML_LEARNER_H
#define FORMATS_XML_LEARNER_H

#include "adapter/predict.h"
#include "formats/xml/tokenizer.h"

typedef enum {
    USE_PUT,
    USE_PUT_UNLESS_EMPTY,
    USE_SKIP /* Checked and no more. */
} value_use;

/* One thing that was done to fill a row. */
typedef struct {
    column *field;
    rowmill_text source; /* Of a value; `data` is NULL for an effect. */
    uint8_t type;        /* effect_type, or the value_use of a value. */
} xml_step;

/* What follows a gap: an edge's value_class. */
enum {
    CLASS_TEXT,
    CLASS_TEXT_UNLESS_EMPTY,
    CLASS_ROW_END,
    /* An attribute has a number among those of its tag, in the low bits, to tell if it repeats. */
    CLASS_ATTRIBUTE = 0x80,
    CLASS_FIRST_ATTRIBUTE = 0x40,
    CLASS_ATTRIBUTE_NUMBER = 0x3F
};

/* A zeroed struct is empty. */
typedef struct {
    predictor gaps;
    bool is_tracing; /* The steps of the open row are being noted. */
    ARRAY_OF(xml_step) steps;
    bool keys_by_fields; /* States tell apart which fields the row has had. */
    column nowhere;      /* Takes the values that are skipped. */

    byte_buffer key;
    ARRAY_OF(const gap_state *) places; /* Of the open elements of the row being learnt. */
    name_table attribute_numbers;       /* By place. */
    arena attribute_names;

    size_t debt; /* Rises with each miss and falls with each hit. */
    size_t rest; /* Rows to come that are not predicted. */
    size_t last_rest;
} xml_learner;

void xml_learner_free(xml_learner *learner);

/* The state before the row whose start tag is the latest token, or NULL not to predict that row. */
gap_state *xml_learner_first_state(xml_learner *learner, const xml_tokenizer *tokens);

/* A miss costs more than no prediction, so after too many the learner rests. */
void xml_learner_count_hits(xml_learner *learner, size_t rows);
void xml_learner_count_miss(xml_learner *learner);

void xml_learner_note(xml_learner *learner, xml_step step);

/* Learns from the traced row that began at `start` and has just ended. False if memory ran out for
 * the tokenizer, which otherwise is left as it was. */
bool xml_learner_study(xml_learner *learner, xml_tokenizer *tokens, gap_state *first,
                       xml_place start);

/* The size of the gap that gap_match finds, or 0. */
KERNEL_DECLARE(size_t, xml_match_gap, (gap_state * state, const char *at));

#endif
