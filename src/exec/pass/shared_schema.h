/* What a pass knows of its input. Only verified segments teach it, and in file order; every builder
 * starts from it. One thread teaches and reads it, and any may copy it. */
#ifndef EXEC_PASS_SHARED_SCHEMA_H
#define EXEC_PASS_SHARED_SCHEMA_H

#include <pthread.h>
#include <stdatomic.h>

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/row/builder.h"
#include "table/schema/merge.h"

typedef struct {
    pthread_mutex_t lock;
    rowmill_builder *known;
    atomic_uint version;
    unsigned names_version; /* Copies older than this may have a field under another's name. */
    bool is_frozen;
    bool has_lost_values; /* A lesson has outdated values that were stored before it. */
    bool has_renamed;     /* And what the plan asked of some field. */
} shared_schema;

/* Starts from what `model` knows, if that is not NULL. Free it on failure too. */
ROWMILL_MUST_CHECK rowmill_status shared_schema_init(shared_schema *schema,
                                                     const builder_settings *settings,
                                                     const rowmill_builder *model, bool is_frozen,
                                                     rowmill_error *error);
void shared_schema_free(shared_schema *schema);

/* Gives what it knows away; nothing but freeing may follow. */
rowmill_builder *shared_schema_take(shared_schema *schema);

ROWMILL_MUST_CHECK rowmill_status shared_schema_learn(shared_schema *schema,
                                                      const rowmill_builder *lesson,
                                                      rowmill_error *error);

/* A builder that knows all of this, and the version that it knows. */
ROWMILL_MUST_CHECK rowmill_status shared_schema_copy(shared_schema *schema,
                                                     rowmill_builder **builder, unsigned *version,
                                                     rowmill_error *error);

#endif
