/* The types that an XSD gives to elements and attributes.
 *
 * The Python package reads the XSD, and passes on its complex types in the option `xsd_fields`.
 * They form a graph, because a type may be used in many places, and even inside itself. Each entry
 * is one member of a numbered type, and the entries are sorted by that number:
 *
 *     OWNER TARGET IS_OPTIONAL TYPE NAME          3 7 1 list<struct> Ntry
 *
 * Type 0 is the document. TARGET is the type of a struct, and has no meaning for other members.
 * The type `raw` stands for an element that may hold anything. */
#ifndef PLAN_XSD_TYPES_H
#define PLAN_XSD_TYPES_H

#include "base/name_table.h"
#include "plan/declared.h"

/* A zeroed struct has no types. */
typedef struct {
    declared_type *structs; /* By number. */
    size_t count;
    name_table members; /* For declared_find_member. */

    /* These are NULL until xsd_types_enter has found them. */
    const declared_type *any_row; /* It has the members of all the elements that can be rows. */
    const declared_type *row;     /* The builder's row. */
} xsd_types;

/* All but the table lives in `memory`. Free the types even if this fails. */
ROWMILL_MUST_CHECK rowmill_status xsd_types_read(const rowmill_options *options, arena *memory,
                                                 xsd_types *types, rowmill_error *error);
void xsd_types_free(xsd_types *types);

/* Finds the elements that the path `rows` can select. It is a plan error if there are none. With
 * `wraps_rows`, they are the members of the builder's row. */
ROWMILL_MUST_CHECK rowmill_status xsd_types_enter(xsd_types *types, rowmill_text rows,
                                                  bool wraps_rows, arena *memory,
                                                  rowmill_error *error);

#endif
