/* How the table shows a column that a filter reads, as far as that can change a verdict. */
#ifndef PLAN_FILTER_SHOWN_COLUMN_H
#define PLAN_FILTER_SHOWN_COLUMN_H

#include "value/infer.h"

typedef enum {
    SHOWN_PLAIN,
    SHOWN_STRUCT,
    SHOWN_MIXED,  /* An element whose text includes that of its children. */
    SHOWN_SOURCE, /* The source text of values of different kinds. */
} shown_shape;

/* A zeroed struct describes a column that the input has not had. */
typedef struct {
    shown_shape shape;
    evidence seen; /* For a struct, this is the evidence of its text. */
} shown_column;

#endif
