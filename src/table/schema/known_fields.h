/* A schema as the flat list of fields to which a plan binds its names. */
#ifndef TABLE_SCHEMA_KNOWN_FIELDS_H
#define TABLE_SCHEMA_KNOWN_FIELDS_H

#include "table/schema/schema.h"

typedef ARRAY_OF(known_field) known_fields;

/* Appends to `fields`, and puts their names into `memory`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool schema_list_fields(const table_schema *schema, arena *memory,
                                           known_fields *fields);

#endif
