/* The input is a script of calls to a builder, which may misuse it. The script is run once with
 * buffering and once with pushing, and both runs must give the same rows and errors. */
#include "fuzz.h"
#include "table/api/api_state.h"
#include "table/column/storage.h"
#include "table/row/builder.h"

static const char *const NAMES[] = {"a", "b", "c", "s", "l", "A", "s.a", "_text", "", "\xFF"};

#define OF_TEXT(literal)                                                  \
    {                                                                     \
        .kind = ROWMILL_TEXT, .as.text = { literal, sizeof(literal) - 1 } \
    }

static const rowmill_value VALUES[] = {
    {.kind = ROWMILL_NULL},
    {.kind = ROWMILL_INT64, .as.int64 = 1},
    {.kind = ROWMILL_INT64, .as.int64 = 2},
    {.kind = ROWMILL_INT64, .as.int64 = INT64_MIN},
    {.kind = ROWMILL_FLOAT64, .as.float64 = 2.5},
    {.kind = ROWMILL_FLOAT64, .as.float64 = 1e300},
    {.kind = ROWMILL_BOOL, .as.boolean = true},
    {.kind = ROWMILL_DATE, .as.days = 19000},
    {.kind = ROWMILL_DATE, .as.days = INT32_MAX},
    {.kind = ROWMILL_TIMESTAMP, .as.timestamp = {1700000000, 1, false}},
    {.kind = ROWMILL_TIMESTAMP, .as.timestamp = {-30000000000, 0, true}},
    {.kind = ROWMILL_TIMESTAMP, .as.timestamp = {INT64_MAX, -1, false}},
    {.kind = ROWMILL_DECIMAL, .as.decimal = {1250, 0, 2}},
    {.kind = ROWMILL_DECIMAL, .as.decimal = {1, 0, 38}},
    {.kind = ROWMILL_DECIMAL, .as.decimal = {0, INT64_MAX, 0}},
    OF_TEXT("x"),
    OF_TEXT(""),
    OF_TEXT("2"),
    OF_TEXT("2024-01-02"),
    OF_TEXT("\xC3"),
    OF_TEXT("a text that is longer than any vector, and so is copied in several steps"),
};

typedef struct {
    rowmill_text script;
    rowmill_builder *builder;
    rowmill_builder *other; /* The source for `extend`. The script can swap the two. */
    /* Calls store the slots that they find here, and later calls use them. */
    rowmill_slot slots[4];
    byte_buffer log;
} player;

static rowmill_text take_name(player *self)
{
    return text_of(CHOOSE(&self->script, NAMES));
}

static rowmill_slot *take_slot(player *self)
{
    return &CHOOSE(&self->script, self->slots);
}

static rowmill_status log_error(player *self, rowmill_status status, const rowmill_error *error)
{
    assert_true(buffer_print(&self->log, "%s\n", status == ROWMILL_OK ? "ok" : error->message));
    return status;
}

static void log_array(player *self, struct ArrowSchema *schema, struct ArrowArray *array)
{
    render_schema(schema, &self->log);
    render_rows(schema, array, &self->log);
    schema->release(schema);
    array->release(array);
}

static rowmill_status finish(player *self)
{
    struct ArrowSchema schema;
    struct ArrowArray array;
    rowmill_error error;
    int64_t rows = rowmill_builder_count_rows(self->builder);
    rowmill_status status = rowmill_builder_finish(self->builder, &schema, &array, &error);
    if (status == ROWMILL_OK) {
        assert_int_equal(array.length, rows);
        log_array(self, &schema, &array);
    }
    return log_error(self, status, &error);
}

static rowmill_status take_column(player *self)
{
    struct ArrowSchema schema;
    struct ArrowArray array;
    rowmill_error error;
    rowmill_status status =
        rowmill_builder_take_column(self->builder, take_name(self), &schema, &array, &error);
    if (status == ROWMILL_OK) {
        struct ArrowSchema row = {.n_children = 1, .children = &(struct ArrowSchema *){&schema}};
        struct ArrowArray rows = {
            .length = array.length, .n_children = 1, .children = &(struct ArrowArray *){&array}};
        render_rows(&row, &rows, &self->log);
        schema.release(&schema);
        array.release(&array);
    }
    return log_error(self, status, &error);
}

static rowmill_status begin_row(player *self)
{
    return rowmill_builder_begin_row(self->builder);
}

static rowmill_status end_row(player *self)
{
    rowmill_error error;
    return log_error(self, rowmill_builder_end_row(self->builder, &error), &error);
}

static rowmill_status abort_row(player *self)
{
    rowmill_builder_abort_row(self->builder);
    return ROWMILL_OK;
}

static rowmill_status put(player *self)
{
    rowmill_text name = take_name(self);
    return rowmill_builder_put(self->builder, name, &CHOOSE(&self->script, VALUES));
}

static rowmill_status put_resolved(player *self)
{
    rowmill_text name = take_name(self);
    return rowmill_builder_put_resolved(self->builder, name, &CHOOSE(&self->script, VALUES));
}

static rowmill_status put_at(player *self)
{
    rowmill_slot slot = *take_slot(self);
    return rowmill_builder_put_at(self->builder, slot, &CHOOSE(&self->script, VALUES));
}

static rowmill_status find_slot(player *self)
{
    rowmill_slot parent = *take_slot(self);
    rowmill_text name = take_name(self);
    return rowmill_builder_find_slot(self->builder, parent, name, take_slot(self));
}

static rowmill_status find_repeating_slot(player *self)
{
    rowmill_slot parent = *take_slot(self);
    rowmill_text name = take_name(self);
    return rowmill_builder_find_repeating_slot(self->builder, parent, name, take_slot(self));
}

static rowmill_status begin_struct(player *self)
{
    return rowmill_builder_begin_struct(self->builder, *take_slot(self));
}

static rowmill_status end_struct(player *self)
{
    return rowmill_builder_end_struct(self->builder);
}

static rowmill_status begin_list(player *self)
{
    rowmill_slot slot = *take_slot(self);
    return rowmill_builder_begin_list(self->builder, slot, take_slot(self));
}

static rowmill_status end_list(player *self)
{
    return rowmill_builder_end_list(self->builder);
}

static rowmill_status ask(player *self)
{
    rowmill_text name = take_name(self);
    rowmill_slot *slot = take_slot(self);
    int64_t used = 0, reserved = 0;
    rowmill_builder_wants(self->builder, name);
    rowmill_builder_wants_at(self->builder, *slot);
    rowmill_builder_rejects_row(self->builder);
    rowmill_builder_predict(self->builder, &name, slot);
    for (size_t i = 0; rowmill_builder_measure_column(self->builder, i, &name, &used, &reserved);
         i++)
        assert_true(used >= 0 && reserved >= 0);
    return ROWMILL_OK;
}

static rowmill_status reset(player *self)
{
    rowmill_builder_reset(self->builder);
    return ROWMILL_OK;
}

static rowmill_status extend(player *self)
{
    /* Doubling the rows at every step would only exhaust the memory. */
    enum { MOST_ROWS = 200 };
    rowmill_error error;
    if (rowmill_builder_count_rows(self->other) > MOST_ROWS)
        return ROWMILL_OK;
    return log_error(self, rowmill_builder_extend(self->builder, self->other, &error), &error);
}

/* The saved slots are not swapped, so later calls use slots of the wrong builder. */
static rowmill_status swap(player *self)
{
    rowmill_builder *first = self->builder;
    self->builder = self->other;
    self->other = first;
    return ROWMILL_OK;
}

/* In the seed files, these calls are the characters 0 to 9, then : ; < = > ? @ A. */
static rowmill_status (*const CALLS[])(player *) = {
    begin_row,    end_row,    abort_row,   put,      put_at,       find_slot,
    begin_struct, end_struct, begin_list,  end_list, put_resolved, find_repeating_slot,
    ask,          finish,     take_column, reset,    extend,       swap};

static byte_buffer play(rowmill_text script, const rowmill_options *options,
                        filter_strategy strategy)
{
    player self = {.script = script};
    if (rowmill_builder_new(options, 0, &self.builder, NULL) != ROWMILL_OK)
        return self.log;
    assert_int_equal(rowmill_builder_new(NULL, 1, &self.other, NULL), ROWMILL_OK);
    builder_set_filter_strategy(self.builder, strategy);
    while (self.script.size > 0) {
        rowmill_status status = CHOOSE(&self.script, CALLS)(&self);
        assert_int_not_equal(status, ROWMILL_OUT_OF_MEMORY);
        if (!api_state_of(self.builder)->row_is_open)
            assert_true(builder_is_sound(self.builder));
    }
    finish(&self);
    rowmill_builder_free(self.builder);
    rowmill_builder_free(self.other);
    return self.log;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rowmill_text script = {(const char *)data, size};
    rowmill_options *options = choose_options(&script, "");
    byte_buffer buffered = play(script, options, FILTER_BY_BUFFERING);
    byte_buffer pushed = play(script, options, FILTER_BY_PUSHING);
    check_same("pushing", buffer_text(&pushed), buffer_text(&buffered));
    buffer_free(&buffered);
    buffer_free(&pushed);
    rowmill_options_free(options);
    return 0;
}
