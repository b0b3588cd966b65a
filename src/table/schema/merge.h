/* Merging schemas. If the parts of an input are merged in file order, the result is the schema of
 * the whole input, however it was cut and however the merges were grouped.
 *
 * A merger keeps a private builder without rows, so that the rules for widening a column exist only
 * once, in table/column. */
#ifndef TABLE_SCHEMA_MERGE_H
#define TABLE_SCHEMA_MERGE_H

#include "table/row/builder.h"
#include "table/schema/schema.h"

typedef struct {
    rowmill_builder *builder; /* Only merge.c touches it. */
} schema_merger;

/* What a merge means for rows that were built before it. */
typedef struct {
    bool outdates_values; /* Some column cannot be cast to its new type or shape. */
    bool renames_field;   /* A clash gave a field a longer name, for which the plan may differ. */
    bool names_differ;    /* The added schema had another name for some field than the result. */
} schema_changes;

/* Starts from `base`, or from nothing if that is NULL. The schemas that the merger gives are those
 * of a builder with these settings. If `is_frozen`, no merge changes what users see. Free the
 * merger even if this fails. */
ROWMILL_MUST_CHECK rowmill_status schema_merger_init(schema_merger *merger,
                                                     const builder_settings *settings,
                                                     const table_schema *base, bool is_frozen,
                                                     rowmill_error *error);
void schema_merger_free(schema_merger *merger);

/* Adds the columns of `schema`, and fills `changes` unless that is NULL. After a limit error, the
 * merger keeps the columns that fitted. */
ROWMILL_MUST_CHECK rowmill_status schema_merger_add(schema_merger *merger,
                                                    const table_schema *schema,
                                                    schema_changes *changes, rowmill_error *error);

/* Adds the warnings of `schema`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool schema_merger_add_warnings(schema_merger *merger,
                                                   const table_schema *schema);

/* Takes over only the buffer sizes of `schema`. */
void schema_merger_add_sizes(schema_merger *merger, const table_schema *schema);

/* Puts the result so far into `*holder`, and releases the schema that was there, if any. */
ROWMILL_MUST_CHECK rowmill_status schema_merger_result(const schema_merger *merger,
                                                       const table_schema **holder,
                                                       rowmill_error *error);

/* The settings for a schema that has all the columns that `plan` keeps. */
static inline builder_settings schema_settings(const table_plan *plan)
{
    return (builder_settings){
        .plan = plan, .reads_input = true, .allows_sparse = true, .batch_bytes = 16 * MIB};
}

/* Resolves `base` anew under `plan`, and adds the columns of `more` unless that is NULL. The result
 * goes into `*holder` as above. After a limit error from `more`, it has the columns that fitted. */
ROWMILL_MUST_CHECK rowmill_status schema_merge(const table_plan *plan, const table_schema *base,
                                               const table_schema *more,
                                               const table_schema **holder, rowmill_error *error);

#endif
