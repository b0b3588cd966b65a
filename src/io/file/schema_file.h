/* Saved schemas on disk. rowmill/common.h declares rowmill_schema_save and rowmill_schema_load. */
#ifndef IO_FILE_SCHEMA_FILE_H
#define IO_FILE_SCHEMA_FILE_H

#include "plan/saved/schema_json.h"

ROWMILL_MUST_CHECK rowmill_status schema_file_save(const struct ArrowSchema *schema,
                                                   saved_tables tables, const char *path,
                                                   rowmill_error *error);

/* If the option `schema` is a path, replaces it with the schema that is saved there. */
ROWMILL_MUST_CHECK rowmill_status schema_file_load_option(rowmill_options *options,
                                                          rowmill_error *error);

#endif
