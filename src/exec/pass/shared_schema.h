/* The schema of a pass, as it grows.
 *
 * Every builder of the pass starts from the current schema. Only the ordering thread changes it, by
 * merging the schemas of verified segments in file order. So a wrong guess can leave no column or
 * type behind, and the result does not depend on how the input was cut. */
#ifndef EXEC_PASS_SHARED_SCHEMA_H
#define EXEC_PASS_SHARED_SCHEMA_H

#include <pthread.h>
#include <stdatomic.h>

#include "table/schema/merge.h"

typedef struct {
    /* These do not change while workers run. */
    builder_settings settings;
    bool is_frozen; /* A value that would change the output's schema is an error. */

    /* The ordering thread changes these two together, under `lock`, and reads them without it.
     * Workers read `current` under the lock, and may poll `version` without it. */
    pthread_mutex_t lock;
    const table_schema *current;
    atomic_uint version;

    /* These belong to the ordering thread. */
    schema_merger merger;
    unsigned names_version;   /* Builders of earlier versions may have an outdated name. */
    bool has_outdated_values; /* A merge has changed a column so that earlier batches do not fit. */
    bool last_merge_outdated_values;
    bool has_renamed_field; /* A clash has changed a name, and maybe what the plan asks of it. */
} shared_schema;

/* Starts from `initial`, or from nothing if that is NULL. Free it even if this fails. */
ROWMILL_MUST_CHECK rowmill_status shared_schema_init(shared_schema *schema,
                                                     const builder_settings *settings,
                                                     const table_schema *initial, bool is_frozen,
                                                     rowmill_error *error);
void shared_schema_free(shared_schema *schema);

typedef enum { KEEP_WARNINGS, DROP_WARNINGS } warning_policy;

/* Merges a segment's schema into the current one, and raises the version. */
ROWMILL_MUST_CHECK rowmill_status shared_schema_merge(shared_schema *schema,
                                                      const table_schema *update,
                                                      warning_policy policy, rowmill_error *error);

/* Makes a builder from the current schema, on any thread, and tells that schema's version. */
ROWMILL_MUST_CHECK rowmill_status shared_schema_new_builder(shared_schema *schema,
                                                            rowmill_builder **builder,
                                                            unsigned *version,
                                                            rowmill_error *error);

#endif
