/* What the builder's own files share. */
#ifndef TABLE_INTERNAL_H
#define TABLE_INTERNAL_H

#include "table/row/builder_owner.h"
#include "table/row/put.h"

/* builder.c */

HOT_INLINE bool builder_has_failed(const rowmill_builder *builder)
{
    return builder->state->failure.status != ROWMILL_OK;
}

/* Fails the open row, and diverts every put until the failure is taken. `field` may be NULL. */
COLD ROWMILL_PRINTF(4, 5) void builder_fail(rowmill_builder *builder, const column *field,
                                            rowmill_status status, const char *pattern, ...);
COLD void builder_run_out_of_memory(rowmill_builder *builder);

COLD ROWMILL_PRINTF(5, 6) void builder_add_fault(rowmill_builder *builder, const column *field,
                                                 rowmill_status status, const char *at,
                                                 const char *pattern, ...);

/* Forgets the faults of the field's open entry, and not those of earlier items of its list. */
void builder_withdraw_faults(rowmill_builder *builder, column *field);

/* The fault of a value that a frozen schema has no place for; `what` says how it differs. */
COLD void builder_add_misfit(rowmill_builder *builder, const column *field, const char *at,
                             const char *what);

/* Call after any change to a column that a put depends on. */
void column_choose_route(const rowmill_builder *builder, column *field);
void builder_choose_routes(rowmill_builder *builder);

void builder_stop_refusing(rowmill_builder *builder);

static inline int64_t builder_row_number(const rowmill_builder *builder)
{
    return builder->state->rows_gone + builder->row->length;
}

/* builder.c */

/* Shows a hidden column, unless the open row is aborted too. */
void column_reveal(rowmill_builder *builder, column *field);

/* fields.c */

/* A column with a slot and nothing else; NULL, and the row fails, past a limit. */
column *column_new(rowmill_builder *builder, column *parent);
column *builder_find_shown_field(rowmill_builder *builder, column *parent, const field_key *key,
                                 unsigned shown);

/* The field's name in the source, with what tells it from its namesakes. */
rowmill_text field_shown_name(const field_key *key, unsigned shown, arena *memory);

/* The SHOW_ bits that would make a difference to it. */
unsigned field_may_show(const field_key *key);

/* The stored member of `parent` with this resolved name, or NULL. */
column *builder_find_member(const rowmill_builder *builder, const column *parent,
                            rowmill_text name);

/* As column_is_wanted for the member of this name, without making its column. */
bool builder_wants_name(rowmill_builder *builder, const column *parent, rowmill_text name);

/* Makes the field and all inside it store nothing, and frees their names. */
void column_retire(rowmill_builder *builder, column *field);

/* shape.c. Each gives false, or NULL, if the column cannot take that shape. */

/* Gives a new column, or one that is to forget its values, its first shape. */
void column_start(rowmill_builder *builder, column *field);
bool column_make_struct(rowmill_builder *builder, column *field);
column *column_make_list(rowmill_builder *builder, column *field);
bool column_make_repeated(rowmill_builder *builder, column *field);
bool column_make_source(rowmill_builder *builder, column *field);

/* Takes note of plain values of these kinds; the column may come to want source text. */
bool column_admit_kinds(rowmill_builder *builder, column *field, unsigned kinds);

/* Widens the column to what `seen`, a later state of its evidence, asks for. */
bool column_adopt_evidence(rowmill_builder *builder, column *field, const evidence *seen);

/* storage.c */

/* Replaces the column's entries by as many nulls, in a vector of this kind. */
void column_replace_entries(rowmill_builder *builder, column *field, column_buffers empty);
bool column_add_member(rowmill_builder *builder, column *parent, column *member);
bool column_clear_members(rowmill_builder *builder, column *parent);
bool scope_grow(rowmill_builder *builder, column *scope);
void column_store_null(rowmill_builder *builder, column *field);
void column_store_string(rowmill_builder *builder, column *field, rowmill_text text);

/* Undoes the open entry. */
void column_rewind(column *field);

/* store.c */

void builder_apply(rowmill_builder *builder, const row_event *event);

/* Applies an event only if rewinding undoes it whole. */
bool builder_apply_reversibly(rowmill_builder *builder, const row_event *event);
bool builder_is_null_text(const rowmill_builder *builder, rowmill_text text, text_kind kind);

const row_event *event_behind_source(rowmill_builder *builder, const row_event *event,
                                     row_event *meant);

/* A column that holds JSON text only because its kinds clash goes by its values, in filters and
 * `null_values`, as it did before the clash. Gives `event`, or `meant` once it has filled that. */
HOT_INLINE const row_event *event_by_value(rowmill_builder *builder, const column *field,
                                           const row_event *event, row_event *meant)
{
    bool is_clashing = event->kind == TEXT_SOURCE && field->declared == NULL;
    return UNLIKELY(is_clashing) ? event_behind_source(builder, event, meant) : event;
}

/* gate.c */

bool row_filter_open(rowmill_builder *builder);
void row_filter_close(row_filter *self);
void row_filter_begin_row(row_filter *self, filter_strategy strategy);
void row_filter_accept(rowmill_builder *builder, const row_event *event);

/* Whether the gate would now let a put that teaches the field nothing straight through. */
HOT_INLINE bool row_filter_pushes(const row_filter *self, const column *field)
{
    return field->route == ROUTE_BUFFER && !self->is_buffering;
}

HOT_INLINE void row_filter_count_push(row_filter *self)
{
    self->has_pushed = true;
    self->events_applied++;
}

/* Decides the whole row, and applies what has waited if it passes. */
bool row_filter_pass_row(rowmill_builder *builder);

/* Tells the gate that a column of the filter can be put twice through an alias. */
void row_filter_distrust_verdicts(row_filter *self);

/* Whether the new columns may have room for so many rows. If not, the builder fails as crowded. */
bool builder_affords_new_columns(rowmill_builder *builder, int64_t row_capacity);

/* Takes back the open row, at the cost of the columns that it has and not of those it lacks. */
void builder_forget_row(rowmill_builder *builder);

#endif
