/* Uniting what builders have seen. */
#ifndef TABLE_SCHEMA_MERGE_H
#define TABLE_SCHEMA_MERGE_H

#include "table/column/builder_types.h"

/* Teaches `builder`, which has no rows, all that `other` knows. */
ROWMILL_MUST_CHECK rowmill_status builder_learn_from(rowmill_builder *builder,
                                                     const rowmill_builder *other,
                                                     rowmill_error *error);

/* The same from a bare tree, such as one that another process has sent. */
ROWMILL_MUST_CHECK rowmill_status builder_learn_columns(rowmill_builder *builder, const column *row,
                                                        rowmill_error *error);

/* Takes over the buffer sizes that `other` expects. */
void builder_learn_sizes(rowmill_builder *builder, const rowmill_builder *other);

typedef ARRAY_OF(known_field) known_fields;

/* Lists its fields for binding a plan. The names live in `memory`. False if that runs out. */
ROWMILL_MUST_CHECK bool builder_list_fields(const rowmill_builder *builder, arena *memory,
                                            known_fields *fields);

#endif
