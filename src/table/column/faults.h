/* How a builder records what goes wrong. There are three degrees:
 *
 *   failure   The open row cannot be finished, because memory ran out or a limit was passed.
 *   fault     One value does not fit its column, which holds a null instead. When the row ends,
 *             `on_error` decides what happens to it.
 *   warning   The row is kept, and the user is told once.
 *
 * Failures and faults wait until the row ends. That way a put returns no status, and a bad value
 * in a row that the filter rejects is not an error. */
#ifndef TABLE_COLUMN_FAULTS_H
#define TABLE_COLUMN_FAULTS_H

#include <stdarg.h>

#include "table/column/builder_types.h"

#define INVALID_UTF8_MESSAGE \
    "the byte 0x%02X is not UTF-8 (set encoding to the file's, such as \"windows-1252\")"

/* Fails the open row. Every put is then ignored until builder_take_failure, and only the first
 * failure is kept. `field` names the column in the error, and may be NULL. */
COLD ROWMILL_PRINTF(4, 5) void builder_fail(rowmill_builder *builder, const column *field,
                                            rowmill_status status, const char *pattern, ...);
COLD void builder_fail_out_of_memory(rowmill_builder *builder);

/* Copies the failure, if there is one, to `error`, which may be NULL. The builder is then usable
 * again, unless memory ran out halfway through a change. */
rowmill_status builder_take_failure(rowmill_builder *builder, rowmill_error *error);

/* Forgets that a discarded row could not be read as the options ask. Call it before that row is
 * read again, since it may turn out to be malformed, and then to be skipped. */
void builder_forget_plan_error(rowmill_builder *builder);

/* Returns memory that lasts until the row ends, for decoded text and the messages of faults.
 * If memory runs out, it fails the row and returns NULL. */
char *builder_scratch(rowmill_builder *builder, size_t size);

/* Records a fault in the field's open entry. `at` points to the value's text, or is NULL. */
COLD ROWMILL_PRINTF(5, 6) void builder_add_fault(rowmill_builder *builder, const column *field,
                                                 rowmill_status status, const char *at,
                                                 const char *pattern, ...);

/* Records the fault of a value that does not fit a frozen schema. `what` says how it differs. */
COLD void builder_add_frozen_fault(rowmill_builder *builder, const column *field, const char *at,
                                   const char *what);

/* Removes the faults of the field's open entry, which is about to be overwritten. If the field is
 * the item of a list, the faults of earlier items stay. */
void builder_withdraw_faults(rowmill_builder *builder, column *field);

/* Fills `error` from the fault, and returns its status. */
rowmill_status fault_describe(const cell_fault *fault, rowmill_error *error);

/* These add a warning, unless the builder already has the same one. */
ROWMILL_PRINTF(2, 0)
void builder_warn_list(rowmill_builder *builder, const char *pattern, va_list arguments);
ROWMILL_PRINTF(2, 3) void builder_warn(rowmill_builder *builder, const char *pattern, ...);

size_t builder_count_warnings(const rowmill_builder *builder);

/* Says where the warnings from index `first` on arose. */
void builder_place_warnings(rowmill_builder *builder, size_t first, const char *file, int64_t line);

#endif
