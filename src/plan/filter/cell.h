/* The cells through which a row's values are passed to the filter. */
#ifndef PLAN_FILTER_CELL_H
#define PLAN_FILTER_CELL_H

#include "rowmill/builder.h"
#include "value/spelling.h"

typedef enum {
    CELL_PENDING, /* No value has arrived yet. Once the row is whole, this means null. */
    CELL_NULL,
    CELL_VALUE,
    CELL_UNREADABLE /* The value is a struct, or does not fit a frozen schema. */
} cell_state;

/* What the open row holds for one of the columns that the filter reads. */
typedef struct {
    uint8_t state;  /* cell_state */
    uint8_t kind;   /* text_kind, if the value is text */
    bool is_struct; /* It is not null, whatever `state` says of its text. */
    rowmill_value value;

    /* Where a scan has several files, text is read as its own file spells it. */
    bool is_of_file;
    bool needs_slow_path; /* The fast comparisons, which expect a point, could misread it. */
    spelling written;
} filter_cell;

#endif
