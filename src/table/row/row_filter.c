/* A rejected row must leave no values, no wider types and no errors. Only the filter's own columns
 * of an input learn from it, as filter_values.h explains. There are two ways to ensure that.
 *
 * *Buffering* keeps the row's events, with their text unparsed, and applies them once the row has
 * passed. *Pushing* stores each value at once, and rewinds the columns if the row is rejected.
 * Rewinding cannot undo a change to the schema, so at the first event that would make one, the rest
 * of the row is buffered. Both ways therefore give the same table.
 *
 *   event --> the filter's cell, if the filter reads the field --> verdict
 *     |
 *     +-- buffering --> events --(the row passes)--> columns
 *     +-- pushing ---------------------------------> columns --(the row is rejected)--> rewind
 *
 * Which way is faster depends on the data, so the choice is made again every few hundred rows.
 *
 * The fast paths of a put never change the schema. So while rows are pushed, columns get their
 * ordinary routes back, and the filter sees only its own columns and what the fast paths decline.
 * The first event that must be buffered takes those routes away again. */
#include "table/row/row_filter.h"

#include <assert.h>
#include <stdlib.h>

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/column/put_route.h"
#include "table/column/settle.h"
#include "table/column/sparse.h"
#include "table/column/storage.h"
#include "table/row/apply_event.h"
#include "table/row/filter_values.h"

/* Pushing saves the cost of buffering a row that is kept, but wastes the parsing of a row that is
 * rejected. So it is faster only if most rows pass. */
enum { ROWS_PER_CHOICE = 256, PASSING_PERCENT = 80 };

/* Switching the routes visits every column. It waits for this many events for each of them, so that
 * it cannot dominate the cost of rows that need buffering. */
enum { EVENTS_PER_SWITCHED_COLUMN = 2 };

/* The prefilter saves opening a row that is rejected, but evaluates the filter twice for a row that
 * is kept. It is used while less than this share of the rows pass. */
enum { PREFILTER_PERCENT = 50 };

/* A skim that does not reject its row is wasted. Once such skims outnumber the others by this many,
 * as they do if rows cannot be predicted, some rows are not skimmed. */
enum { MAX_WASTED_SKIMS = 32, ROWS_WITHOUT_SKIMS = 1024 };

struct row_filter_state {
    filter_evaluator *run;  /* It is NULL if the plan has no filter. */
    filter_cell *cells;     /* The open row's value for each column that the filter reads. */
    const column **sources; /* The column that has filled each cell. */
    size_t cell_count;
    size_t cells_pending; /* How many of them have not been put yet. */
    verdict latest;
    bool may_abort_rows; /* A row can be aborted even after it has passed the filter. */
    bool has_passed;     /* The row has passed, so its remaining events are applied at once. */

    /* Values of the open row that may widen the filter's columns. They wait for the end of the row,
     * because a malformed record must widen nothing. */
    ARRAY_OF(row_event) unexpected;

    /* The adaptive choice, and the counts since it was last made. */
    bool pushes;
    int64_t rows;
    int64_t rows_passed;
    int64_t events_since_switch;

    int wasted_skims;
    int rows_without_skims;
};

/* A row that is never opened has no computed values for the filter to read. */
static bool may_prefilter(const rowmill_builder *builder)
{
    return builder->state->settings.strategy == FILTER_ADAPTIVELY &&
           builder->state->computing == NULL;
}

bool row_filter_init(rowmill_builder *builder)
{
    const builder_settings *settings = &builder->state->settings;
    bool computes = builder->state->computing != NULL;
    const filter *compiled = settings->ignores_filter && !computes ? NULL : settings->plan->filter;
    bool may_abort_rows = !settings->reads_input || settings->plan->on_error != ON_ERROR_FAIL;
    if (compiled == NULL && !may_abort_rows)
        return true;
    struct row_filter_state *state = builder->row_filter.state = calloc(1, sizeof *state);
    if (state == NULL)
        return false;
    builder->row_filter.is_on = builder->row_filter.watches_rows = true;
    builder->row_filter.filters = compiled != NULL;
    state->may_abort_rows = may_abort_rows;
    builder->row_filter.trusts_verdicts = true;
    state->pushes = compiled == NULL;
    if (compiled == NULL)
        return true;
    builder->row_filter.prefilters = may_prefilter(builder);
    state->cell_count = filter_input_count(compiled);
    state->cells = calloc(state->cell_count + 1, sizeof *state->cells);
    state->sources = calloc(state->cell_count + 1, sizeof(const column *));
    state->run = filter_evaluator_new(compiled, !settings->ignores_filter);
    return state->cells != NULL && state->sources != NULL && state->run != NULL;
}

void row_filter_free(row_filter *self)
{
    if (self->state != NULL) {
        filter_evaluator_free(self->state->run);
        free(self->state->cells);
        free((void *)self->state->sources);
        free(self->state->unexpected.items);
    }
    free(self->state);
    free(self->events.items);
}

static void clear_cells(struct row_filter_state *state)
{
    for (size_t i = 0; i < state->cell_count; i++) {
        state->cells[i].state = CELL_PENDING;
        state->cells[i].is_struct = false;
    }
}

static void forget_row(struct row_filter_state *state)
{
    clear_cells(state);
    state->cells_pending = state->cell_count;
    state->latest = VERDICT_UNDECIDED;
    state->unexpected.count = 0;
}

static void consider_pushing_inline(rowmill_builder *builder)
{
    struct row_filter_state *state = builder->row_filter.state;
    state->events_since_switch += builder->row_filter.events_applied + 1;
    if (state->events_since_switch >=
        EVENTS_PER_SWITCHED_COLUMN * (int64_t)builder->state->slots.count)
        builder_push_inline(builder, true);
}

static void start_buffering(rowmill_builder *builder)
{
    row_filter *self = &builder->row_filter;
    self->is_buffering = builder->needs_slow_path = true;
    self->pushes_into = NULL;
    if (self->pushes_inline) {
        builder_push_inline(builder, false);
        self->state->events_since_switch = -self->events_applied;
    }
}

void row_filter_begin_row(rowmill_builder *builder)
{
    row_filter *self = &builder->row_filter;
    struct row_filter_state *state = self->state;
    const builder_settings *settings = &builder->state->settings;
    forget_row(state);
    state->has_passed = false;
    self->events.count = 0;
    self->is_buffering = false;
    if (settings->strategy == FILTER_ADAPTIVELY ? !state->pushes
                                                : settings->strategy == FILTER_BY_BUFFERING)
        start_buffering(builder);
    else if (!self->pushes_inline && settings->reads_input)
        consider_pushing_inline(builder);
    self->events_applied = 0;
    self->early_verdict = VERDICT_UNDECIDED;
    self->has_pushed = builder->awaits_verdict = self->pushes_inline;
    builder->needs_slow_path |= !self->pushes_inline;
}

/* Applies the buffered events, and stops buffering. */
static void apply_buffered(rowmill_builder *builder)
{
    row_filter *self = &builder->row_filter;
    self->is_buffering = false;
    self->has_pushed = true;
    for (size_t i = 0; i < self->events.count; i++)
        if (!builder_apply_reversibly(builder, &self->events.items[i]))
            builder_apply(builder, &self->events.items[i]);
    self->events_applied += (int64_t)self->events.count;
    self->events.count = 0;
}

/* Has the filter read the event's text as the current file spells it. */
static void spell_cell(rowmill_builder *builder, filter_cell *cell, const column *field,
                       const row_event *event)
{
    struct builder_state *state = builder->state;
    column_settle_spelling(builder, state->slots.items[field->slot], event);
    cell->is_of_file = true;
    cell->written =
        filter_cell_spelling(state->settings.plan->filter, (uint32_t)field->resolved.filter_input);
    cell->written.separator = state->file.separator;
    cell->written.ruled_out |= field->ruled_out_by_file;
    cell->needs_slow_path = field->is_settled && field->ruled_out_by_file != SPELLED_COMMA;
}

/* Gives the filter the event's value. */
HOT_INLINE void fill_cell(rowmill_builder *builder, filter_cell *cell, const column *field,
                          const row_event *event)
{
    cell->state = CELL_VALUE;
    /* A number in JSON text has a decimal point, whatever the options say. */
    cell->kind = event->kind == TEXT_SOURCE && field->declared == NULL ? TEXT_NUMBER : event->kind;
    if (event->type == EVENT_TEXT &&
        (field->resolved.nulls == NULL || !builder_means_null(builder, field, event))) {
        cell->value.kind = ROWMILL_TEXT;
        cell->value.as.text = event->text;
        if (UNLIKELY(builder->row_filter.has_file_spellings))
            spell_cell(builder, cell, field, event);
    } else if (event->type == EVENT_VALUE) {
        cell->value = *(const rowmill_value *)(const void *)event->text.data;
    } else {
        cell->state = event->type > EVENT_NULL ? CELL_UNREADABLE : CELL_NULL;
    }
}

static void decide(rowmill_builder *builder, bool row_is_whole)
{
    struct row_filter_state *state = builder->row_filter.state;
    state->latest = filter_decide(state->run, state->cells, row_is_whole);
    if (builder->row_filter.trusts_verdicts)
        builder->row_filter.early_verdict = state->latest;
}

static void refuse_list(rowmill_builder *builder, const column *field)
{
    builder_fail(builder, field, ROWMILL_PLAN_ERROR,
                 "it is a list, which filter and compute cannot read (apply them after reading)");
}

/* A JSON array may yet turn out to be part of a column of JSON text. So it is left to the owner of
 * the builder to refuse it, if that will look at the final schema. */
static bool refuses_lists_at_once(const rowmill_builder *builder)
{
    const struct builder_state *state = builder->state;
    return !state->settings.reads_input || state->is_frozen || state->settings.plan->schema != NULL;
}

static bool repeats_element(const column *field)
{
    return field_may_repeat(&field->key) && !field->shared;
}

/* Whether the table shows the column as a struct, and not as the text inside it. */
static bool is_shown_as_struct(const column *field)
{
    return !field->mixed && (field->declared == NULL || field->declared->form != DECLARED_PLAIN);
}

/* Fills the cell that `named`, which is the field or the element around its text, has. */
static void take_value(rowmill_builder *builder, const column *named, const column *field,
                       const row_event *event)
{
    struct row_filter_state *state = builder->row_filter.state;
    int index = named->resolved.filter_input;
    filter_cell *cell = &state->cells[index];
    if (UNLIKELY((cell->state != CELL_PENDING && repeats_element(field)) ||
                 (event->type == EVENT_OPEN_LIST && refuses_lists_at_once(builder))))
        refuse_list(builder, field);
    state->cells_pending -= cell->state == CELL_PENDING;
    state->sources[index] = field;
    if (field->key.role != ROLE_TEXT)
        cell->is_struct = event->type == EVENT_OPEN_STRUCT && is_shown_as_struct(field);
    fill_cell(builder, cell, field, event);
}

/* A second put replaces a struct as a whole, so the filter must forget the members of the first.
 * Returns whether there were any. */
static bool forget_members(rowmill_builder *builder, const column *field)
{
    struct row_filter_state *state = builder->row_filter.state;
    bool has_forgotten = false;
    for (size_t i = 0; i < state->cell_count; i++) {
        const column *above =
            state->cells[i].state != CELL_PENDING ? state->sources[i]->parent : NULL;
        while (above != NULL && above != field)
            above = above->parent;
        if (above == NULL)
            continue;
        if (repeats_element(field))
            refuse_list(builder, state->sources[i]);
        state->cells[i].state = CELL_NULL;
        state->cells[i].is_struct = false;
        has_forgotten = true;
    }
    return has_forgotten;
}

/* Makes sure that a value which may widen its column is not overlooked. Returns false if the column
 * is frozen and cannot have it. */
COLD static bool note_unexpected(rowmill_builder *builder, column *field, const row_event *event)
{
    if (!builder->state->settings.reads_input)
        return true;
    if (builder->state->is_frozen)
        return builder_filter_admits(builder, field, event);
    if (!ARRAY_PUSH(&builder->row_filter.state->unexpected, *event))
        builder_fail_out_of_memory(builder);
    return true;
}

static bool read_event(rowmill_builder *builder, column *field, const row_event *event);

/* A leaf in a column of structs is a struct that has only its text. */
static bool read_leaf(rowmill_builder *builder, column *element, const row_event *event)
{
    bool has_changed = read_event(builder, element, &(row_event){.type = EVENT_OPEN_STRUCT});
    if (element->resolved.filter_input >= 0)
        builder->row_filter.state->cells[element->resolved.filter_input].state = CELL_NULL;
    if (event->text.size == 0 && !element->mixed)
        return has_changed;
    row_event inner = *event;
    inner.field = builder_find_text_field(builder, element);
    return read_event(builder, inner.field, &inner) || has_changed;
}

/* Gives the filter an event of a field that it reads, or that is around one. Returns whether any
 * cell has changed. */
static bool read_event(rowmill_builder *builder, column *field, const row_event *event)
{
    bool has_changed = false;
    if (field->form == FORM_STRUCT) {
        if (field->key.role == ROLE_ELEMENT && event->type < EVENT_NULL)
            return read_leaf(builder, field, event);
        has_changed = forget_members(builder, field);
    }
    int own = field->resolved.filter_input;
    if (own >= 0)
        take_value(builder, field, field, event);
    int outer = field->key.role == ROLE_TEXT ? field->parent->resolved.filter_input : -1;
    if (UNLIKELY(outer >= 0 && outer != own))
        take_value(builder, field->parent, field, event);
    if (UNLIKELY(!column_expects(field, event)) && !note_unexpected(builder, field, event) &&
        own >= 0)
        builder->row_filter.state->cells[own].state = CELL_UNREADABLE;
    return has_changed || own >= 0;
}

/* Evaluates the filter with one more field of the open row. */
static void evaluate_field(rowmill_builder *builder, column *field, const row_event *event)
{
    row_filter *self = &builder->row_filter;
    struct row_filter_state *state = self->state;
    builder->needs_slow_path = true;
    if (!read_event(builder, field, event) || builder_has_failed(builder))
        return;
    decide(builder, state->cells_pending == 0);
    /* The row will almost certainly be rejected, so parsing more of it would be wasted. */
    if (state->latest == VERDICT_FAIL && !state->has_passed && !self->pushes_inline)
        start_buffering(builder);
    if (state->latest != VERDICT_PASS || state->has_passed || state->may_abort_rows)
        return;
    if (self->is_buffering)
        apply_buffered(builder);
    state->has_passed = true;
}

void row_filter_accept(rowmill_builder *builder, const row_event *event)
{
    assert(builder->row_filter.is_on);
    row_filter *self = &builder->row_filter;
    column *field = event->field->form == FORM_ALIAS ? event->field->target : event->field;
    /* A column that a filtered row creates appears in the output. A hidden column that such a row
     * has must appear too, or the result would depend on the order of the rows. */
    if (UNLIKELY(field->hidden) && builder->state->settings.reads_input &&
        !builder->state->is_frozen)
        column_reveal(builder, field);
    if (field->resolved.is_filtered && self->filters && event->type != EVENT_CLOSE_STRUCT &&
        event->type != EVENT_CLOSE_LIST) {
        evaluate_field(builder, field, event);
        if (!field->resolved.kept && !field->resolved.unknown && event->type <= EVENT_NULL)
            return;
    }
    if (!self->is_buffering) {
        row_filter_count_push(self);
        if (builder_apply_reversibly(builder, event))
            return;
        if (self->state->has_passed) {
            builder_apply(builder, event);
            return;
        }
        start_buffering(builder);
    }
    if (!ARRAY_PUSH(&self->events, *event))
        builder_fail_out_of_memory(builder);
}

bool row_filter_push_text(rowmill_builder *builder, column *field, rowmill_text text,
                          text_kind kind)
{
    row_filter *self = &builder->row_filter;
    struct row_filter_state *state = self->state;
    int index = field->resolved.filter_input;
    if (!self->filters || index < 0 || !field->resolved.kept || field->key.role == ROLE_TEXT ||
        kind == TEXT_SOURCE || self->has_file_spellings ||
        state->cells[index].state != CELL_PENDING ||
        !column_put_fast(field, (put_route)field->unfiltered_route, text, kind))
        return false;
    filter_cell *cell = &state->cells[index];
    cell->state = CELL_VALUE;
    cell->kind = (uint8_t)kind;
    cell->value.kind = ROWMILL_TEXT;
    cell->value.as.text = text;
    state->sources[index] = field;
    if (--state->cells_pending > 0)
        return true;
    decide(builder, true);
    if (state->latest != VERDICT_PASS)
        return true;
    state->has_passed = !state->may_abort_rows;
    /* Unless the filter sees another event, the row can now end as if there were no filter. */
    builder->awaits_verdict =
        filter_unreadable(state->run) > 0 || builder->state->computing != NULL;
    if (!builder->awaits_verdict && !builder->needs_slow_path)
        row_filter_count_run(self, 1);
    return true;
}

/* Counts a finished row. After every ROWS_PER_CHOICE rows, it chooses how to treat the next
 * ones. */
static void adapt_strategy(rowmill_builder *builder, bool passed)
{
    row_filter *self = &builder->row_filter;
    struct row_filter_state *state = self->state;
    state->rows_passed += passed;
    if (++state->rows < ROWS_PER_CHOICE)
        return;
    state->pushes = state->rows_passed * 100 >= state->rows * PASSING_PERCENT;
    if (self->pushes_inline && !state->pushes)
        builder_push_inline(builder, false);
    self->prefilters =
        may_prefilter(builder) && state->rows_passed * 100 < state->rows * PREFILTER_PERCENT;
    state->rows = state->rows_passed = 0;
}

/* Lets the filter's columns learn from those values of the row that they have not stored. */
COLD static void observe_unexpected(rowmill_builder *builder, bool is_kept)
{
    row_filter *self = &builder->row_filter;
    for (size_t i = 0; i < self->state->unexpected.count && !builder_has_failed(builder); i++) {
        const row_event *event = &self->state->unexpected.items[i];
        column *field = event->field->form == FORM_ALIAS ? event->field->target : event->field;
        if ((is_kept && field->resolved.kept) || column_outer_scope(field) != builder->row)
            continue;
        builder_observe(builder, field, event);
        if (field->form <= FORM_SOURCE && !builder_has_failed(builder))
            column_store_null(builder, field);
        self->has_pushed = true;
    }
}

const filter_cell *row_filter_cells(const row_filter *self)
{
    return self->state->latest != VERDICT_FAIL ? self->state->cells : NULL;
}

bool row_filter_end_row(rowmill_builder *builder)
{
    struct row_filter_state *state = builder->row_filter.state;
    if (state->run != NULL) {
        if (state->cells_pending > 0 || state->latest == VERDICT_UNDECIDED)
            decide(builder, true);
        builder->state->counts.values_uncompared += filter_unreadable(state->run);
        if (state->latest == VERDICT_FAIL &&
            filter_failure(state->run, &builder->state->failure) != ROWMILL_OK)
            return false;
    }
    bool passes = state->run == NULL || state->latest == VERDICT_PASS;
    if (passes && builder->row_filter.is_buffering)
        apply_buffered(builder);
    if (state->unexpected.count > 0)
        observe_unexpected(builder, passes);
    if (state->run != NULL)
        adapt_strategy(builder, passes);
    return passes;
}

/* Returns the verdict on a flat row that is not open, or VERDICT_UNDECIDED if it must be opened. */
HOT_INLINE verdict judge_flat_row(rowmill_builder *builder, const row_event *events, size_t count,
                                  bool is_for_run)
{
    assert(builder->row_filter.filters);
    struct row_filter_state *state = builder->row_filter.state;
    if (UNLIKELY(!builder->row_filter.trusts_verdicts || builder->needs_slow_path))
        return VERDICT_UNDECIDED;
    clear_cells(state);
    for (size_t i = 0; i < count; i++) {
        const column *field = events[i].field;
        /* A run ends before a value that its column's route does not take. */
        bool will_be_checked = is_for_run && field->resolved.kept && !field->takes_others;
        if (!will_be_checked && !column_expects(field, &events[i]))
            return VERDICT_UNDECIDED;
        fill_cell(builder, &state->cells[field->resolved.filter_input], field, &events[i]);
    }
    return builder->needs_slow_path ? VERDICT_UNDECIDED
                                    : filter_decide(state->run, state->cells, true);
}

/* Counts a row that has failed the latest decision without being opened. Returns false instead if
 * the filter itself has failed, which only an open row can report. */
static bool reject_unopened_row(rowmill_builder *builder)
{
    const filter_evaluator *run = builder->row_filter.state->run;
    if (filter_failure(run, NULL) != ROWMILL_OK)
        return false;
    builder->state->counts.values_uncompared += filter_unreadable(run);
    builder->state->counts.rows_filtered++;
    builder->state->rows_removed++;
    adapt_strategy(builder, false);
    return true;
}

bool builder_prefilter(rowmill_builder *builder, const row_event *events, size_t count)
{
    return judge_flat_row(builder, events, count, false) == VERDICT_FAIL &&
           reject_unopened_row(builder);
}

bool builder_accepts_row(rowmill_builder *builder, const row_event *events, size_t count)
{
    return judge_flat_row(builder, events, count, true) == VERDICT_PASS &&
           filter_unreadable(builder->row_filter.state->run) == 0 &&
           builder->state->computing == NULL;
}

void row_filter_count_run(row_filter *self, size_t count)
{
    self->state->rows += (int64_t)count;
    self->state->rows_passed += (int64_t)count;
}

bool builder_begin_skim(rowmill_builder *builder)
{
    assert(builder->row_filter.prefilters);
    struct row_filter_state *state = builder->row_filter.state;
    if (UNLIKELY(state->rows_without_skims > 0)) {
        state->rows_without_skims--;
        return false;
    }
    if (UNLIKELY(++state->wasted_skims > MAX_WASTED_SKIMS)) {
        state->wasted_skims = 0;
        state->rows_without_skims = ROWS_WITHOUT_SKIMS;
    }
    forget_row(state);
    return !builder->needs_slow_path;
}

/* Whether an open row would take the event without first changing the column's form. */
static bool has_form_for(const column *field, event_type type)
{
    if (type == EVENT_OPEN_LIST)
        return field->form == FORM_LIST && !field->is_map;
    if (type == EVENT_OPEN_STRUCT)
        return field->form == FORM_STRUCT;
    return type == EVENT_NULL || field->form != FORM_STRUCT || !field->resolved.is_filtered;
}

bool builder_skim_event(rowmill_builder *builder, const row_event *event)
{
    struct row_filter_state *state = builder->row_filter.state;
    column *field = event->field->form == FORM_ALIAS ? event->field->target : event->field;
    if (UNLIKELY(field->hidden || !has_form_for(field, (event_type)event->type)))
        return false;
    if (field->resolved.is_filtered && read_event(builder, field, event))
        state->latest = filter_decide(state->run, state->cells, state->cells_pending == 0);
    return state->latest != VERDICT_PASS;
}

bool builder_end_skim(rowmill_builder *builder)
{
    struct row_filter_state *state = builder->row_filter.state;
    if (builder->needs_slow_path || state->unexpected.count > 0)
        return false;
    if (state->cells_pending > 0 || state->latest == VERDICT_UNDECIDED)
        state->latest = filter_decide(state->run, state->cells, true);
    if (state->latest != VERDICT_FAIL || !reject_unopened_row(builder))
        return false;
    state->wasted_skims = MAX(state->wasted_skims - 2, 0);
    return true;
}
