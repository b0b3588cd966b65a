/* The table builder: rows go in, field by field, and Arrow columns come out.
 *
 * Begin a row, put its fields, and end or abort it. A new name creates a column, which is null in
 * all earlier rows. A second put to a column replaces the first. A column's type follows its values
 * and widens without loss; text stays text unless `types` declares otherwise.
 *
 * A put fails only if it is misused, memory runs out or a limit is passed. A bad value is reported
 * when its row ends, and only if the filter keeps the row. After a put returns
 * ROWMILL_OUT_OF_MEMORY or ROWMILL_LIMIT_ERROR, the open row can only be aborted or ended, and
 * ending it reports the cause. If memory ran out halfway through a change, every later call fails
 * in the same way. */
#ifndef ROWMILL_BUILDER_H
#define ROWMILL_BUILDER_H

#include "rowmill/common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rowmill_builder rowmill_builder;

/* A slot identifies a field in one builder. It is valid until the builder is freed. */
typedef uint32_t rowmill_slot;

/* The slot of the row itself, which is the parent of the top-level fields. */
#define ROWMILL_ROW ((rowmill_slot)0)

typedef enum rowmill_kind {
    ROWMILL_NULL = 0,
    ROWMILL_TEXT = 1,
    ROWMILL_BOOL = 2,
    ROWMILL_INT64 = 3,
    ROWMILL_FLOAT64 = 4,
    ROWMILL_DATE = 5,
    ROWMILL_TIMESTAMP = 6,
    ROWMILL_DECIMAL = 7
} rowmill_kind;

typedef struct rowmill_value {
    rowmill_kind kind;
    union {
        rowmill_text text;
        bool boolean;
        int64_t int64;
        double float64;
        int32_t days; /* Since 1970-01-01. */
        struct {
            int64_t seconds;     /* Since 1970-01-01T00:00:00. */
            int32_t nanoseconds; /* 0 to 999,999,999. */
            bool utc;            /* If set, it is an instant, not a wall-clock time. */
        } timestamp;
        struct {
            uint64_t low; /* The digits, as a 128-bit two's complement integer. */
            int64_t high;
            int32_t scale; /* How many digits follow the point: 0 to 38. */
        } decimal;
    } as;
} rowmill_value;

/* Creates a builder. `options` holds the plan (`rename`, `drop`, `columns`, `order`, `flatten`,
 * `types`, `schema`, `dictionary`, `filter`, `limit`...) and may be NULL. `row_capacity` is a hint,
 * and may be 0. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_new(const rowmill_options *options,
                                                                  int64_t row_capacity,
                                                                  rowmill_builder **builder,
                                                                  rowmill_error *error);
ROWMILL_API void rowmill_builder_free(rowmill_builder *builder);

/* Rows. */

/* Opens a row. Returns ROWMILL_MISUSE if one is already open. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_begin_row(rowmill_builder *builder);

/* Ends the open row, and keeps it if the filter and the limit allow. Fields that were not put are
 * null. On failure the row is aborted, and the builder can go on with the next. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_end_row(rowmill_builder *builder,
                                                                      rowmill_error *error);

/* Discards the open row, if there is one, and the columns that only this row had. */
ROWMILL_API void rowmill_builder_abort_row(rowmill_builder *builder);

/* Fields. Text need not outlive the call. It is checked to be UTF-8, unless its column is declared
 * as binary. */

/* Puts a field of the innermost open struct, or of the row, by its name in the source. If the
 * fields come in the same order as in the row before, the name need not be looked up. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_put(rowmill_builder *builder,
                                                                  rowmill_text name,
                                                                  const rowmill_value *value);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_put_text(rowmill_builder *builder,
                                                                       rowmill_text name,
                                                                       rowmill_text text);

/* Puts a field by the name of its column in the output. `rename` and `drop` do not apply to that
 * name. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_put_resolved(
    rowmill_builder *builder, rowmill_text name, const rowmill_value *value);

/* Puts a field by its slot, which saves looking up the name. The slot's parent must be the
 * innermost open struct or list. Each put to a list's item slot appends an item. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_put_at(rowmill_builder *builder,
                                                                     rowmill_slot slot,
                                                                     const rowmill_value *value);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_put_text_at(rowmill_builder *builder,
                                                                          rowmill_slot slot,
                                                                          rowmill_text text);

/* Puts `count` values of the open row, or of its innermost open struct, each by its slot. It does
 * what so many calls of rowmill_builder_put_at would, but faster, and stops at the first failure.
 */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_put_row(rowmill_builder *builder,
                                                                      const rowmill_slot *slots,
                                                                      const rowmill_value *values,
                                                                      size_t count);

/* Finds or creates the field of `parent` that has this name in the source. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_find_slot(rowmill_builder *builder,
                                                                        rowmill_slot parent,
                                                                        rowmill_text name,
                                                                        rowmill_slot *slot);

/* Does the same for a field that may repeat: a second put in one row adds a value instead of
 * replacing the first. In a standalone builder the column is always a list. In a sink's builder it
 * becomes a list only if some row repeats the field. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_find_repeating_slot(
    rowmill_builder *builder, rowmill_slot parent, rowmill_text name, rowmill_slot *slot);

/* Predicts the next field: it gives the name and slot of the field that an earlier row put by name
 * at this position, or returns false. If the name matches your input, put by slot. If not, put by
 * name, which updates the prediction. The name lives as long as the slot. */
ROWMILL_API bool rowmill_builder_predict(const rowmill_builder *builder, rowmill_text *name,
                                         rowmill_slot *slot);

/* These return false if nothing will read the field, so that it need not be decoded or put. */
ROWMILL_API bool rowmill_builder_wants(rowmill_builder *builder, rowmill_text name);
ROWMILL_API bool rowmill_builder_wants_at(const rowmill_builder *builder, rowmill_slot slot);

/* Returns true if the filter rejects the open row, whatever other fields follow. A caller that
 * never puts a field twice may then skip the remaining fields and end the row. */
ROWMILL_API bool rowmill_builder_rejects_row(const rowmill_builder *builder);

/* Nesting. A column holds structs, lists or plain values; mixing them fails the row. A column that
 * is declared as a map is put as a struct is, and the names of the fields are its keys. */

ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_begin_struct(rowmill_builder *builder,
                                                                           rowmill_slot slot);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_end_struct(rowmill_builder *builder);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_begin_list(rowmill_builder *builder,
                                                                         rowmill_slot slot,
                                                                         rowmill_slot *item);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_end_list(rowmill_builder *builder);

/* The whole table. A function here that changes the table first aborts any open row. */

ROWMILL_API int64_t rowmill_builder_count_rows(const rowmill_builder *builder);

/* Hands the rows over, without a copy, as a struct array and its schema. The caller must release
 * both, on any thread, and they may outlive the builder. The builder keeps its columns, and has no
 * rows afterwards. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_finish(rowmill_builder *builder,
                                                                     struct ArrowSchema *schema,
                                                                     struct ArrowArray *array,
                                                                     rowmill_error *error);

/* Removes all rows and columns. The plan, the slots and the capacity stay. */
ROWMILL_API void rowmill_builder_reset(rowmill_builder *builder);

/* Appends the rows of `other`, matching columns by name and widening their types. This builder's
 * plan applies to the rows, except for `rename`. On failure, the rows that were already appended
 * stay. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_builder_extend(rowmill_builder *builder,
                                                                     const rowmill_builder *other,
                                                                     rowmill_error *error);

/* Removes a top-level column, and hands it over as rowmill_builder_finish would. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status
rowmill_builder_take_column(rowmill_builder *builder, rowmill_text name, struct ArrowSchema *schema,
                            struct ArrowArray *array, rowmill_error *error);

/* Gives the name of column `index`, in order of first appearance, and its size including everything
 * nested in it. Returns false if there is no such column. */
ROWMILL_API bool rowmill_builder_measure_column(const rowmill_builder *builder, size_t index,
                                                rowmill_text *name, int64_t *bytes_used,
                                                int64_t *bytes_reserved);

/* Returns warning number `index`, or NULL if there is no such warning. The text lives until the
 * builder is reset or freed. */
ROWMILL_API const char *rowmill_builder_warning(const rowmill_builder *builder, size_t index);

#ifdef __cplusplus
}
#endif

#endif
