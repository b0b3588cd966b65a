/* Putting the values of a Zeek log, as the types that its #types line gives. */
#ifndef FORMATS_DIRECTIVES_ZEEK_VALUES_H
#define FORMATS_DIRECTIVES_ZEEK_VALUES_H

#include "table/row/put.h"

typedef enum { ZEEK_INFERRED, ZEEK_STRING, ZEEK_BOOL, ZEEK_TIME } zeek_kind;

typedef struct {
    zeek_kind kind;
    bool is_list; /* A set or a vector. */
} zeek_type;

/* How the log writes what is not a plain value. */
typedef struct {
    rowmill_text unset;
    rowmill_text empty;
    char set_separator;
} zeek_marks;

zeek_type zeek_type_of(rowmill_text name);

/* `text` is not the mark of an unset value. */
void zeek_put(rowmill_builder *builder, column *field, zeek_type type, const zeek_marks *marks,
              rowmill_text text);

#endif
