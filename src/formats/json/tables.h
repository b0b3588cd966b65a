/* Reads JSON as related tables: decides where each element goes, and whether it is a record or is
 * entered. adapter/skeleton.h explains both. */
#ifndef FORMATS_JSON_TABLES_H
#define FORMATS_JSON_TABLES_H

#include "adapter/skeleton.h"
#include "formats/json/format.h"
#include "formats/json/outline.h"

typedef struct {
    skeleton_step step;
    column *field;
    bool is_entered;
    bool has_key;  /* Its name goes into the column `_key`. */
    bool is_alone; /* The next item may need another decision, so it must not be predicted. */
} json_placement;

/* Decides about an element that has this state of the row path, and announces it to the skeleton.
 * Returns false if the chunk is too short to tell, or memory runs out. The scanner then holds the
 * fault. */
ROWMILL_MUST_CHECK bool json_place_element(const json_format *format, json_outline *outline,
                                           rowmill_sink *sink, const json_element *element,
                                           row_state state, json_placement *placement);

#endif
