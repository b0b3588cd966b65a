/* Puts random rows into builders with random plans, through every put function and filter strategy,
 * and compares the result with a naive model. */
#include <stdio.h>
#include <stdlib.h>

#include "support.h"
#include "table/column/storage.h"
#include "table/row/builder.h"

enum { MAX_FIELDS = 200, MAX_ROWS = 90, CELL_SIZE = 96, KEY = 0 };

/* Field n always holds shape n % SHAPE_COUNT, so two fields of one shape can share a column. */
typedef enum { INTEGER, WORDS, NUMBER, PAIR, INTEGERS, SHAPE_COUNT } shape;

typedef struct {
    uint64_t random;
    rowmill_builder *builder;
    size_t field_count;
    int column_of[MAX_FIELDS]; /* It is -1 for a dropped field. */
    bool is_selected[MAX_FIELDS];
    int64_t threshold; /* The filter is KEY > threshold. With -1 there is no filter. */

    char cells[MAX_ROWS + 1][MAX_FIELDS][CELL_SIZE];
    size_t rows;
    int order[MAX_FIELDS];
    size_t order_count;
} model;

static unsigned roll(model *self, size_t sides)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((self->random >> 33) % sides);
}

static rowmill_text name_of(int field, char out[16])
{
    (void)snprintf(out, 16, "f%d", field);
    return text_of(out);
}

static void draw_plan(model *self, filter_strategy strategy)
{
    rowmill_options *options = rowmill_options_new();
    char name[16];
    char target[16];
    bool selects = roll(self, 4) == 0;
    for (int field = 0; field < (int)self->field_count; field++) {
        name_of(field, name);
        int merged = field - SHAPE_COUNT;
        self->column_of[field] = field;
        if (merged >= 0 && self->column_of[merged] == merged && roll(self, 8) == 0) {
            self->column_of[field] = merged;
            assert_int_equal(
                rowmill_options_put(options, "rename", name, name_of(merged, target).data),
                ROWMILL_OK);
        } else if (field != KEY && roll(self, 8) == 0) {
            self->column_of[field] = -1;
            assert_int_equal(rowmill_options_add(options, "drop", name), ROWMILL_OK);
        } else {
            self->is_selected[field] = !selects || field == KEY || roll(self, 2) == 0;
            if (selects && self->is_selected[field])
                assert_int_equal(rowmill_options_add(options, "columns", name), ROWMILL_OK);
        }
    }
    self->threshold = roll(self, 3) == 0 ? -1 : (int64_t)roll(self, 100);
    char condition[32];
    (void)snprintf(condition, sizeof condition, "f0 > %d", (int)self->threshold);
    if (self->threshold >= 0)
        assert_int_equal(rowmill_options_set(options, "filter", condition), ROWMILL_OK);
    if (selects)
        self->order_count = SIZE_MAX;
    assert_int_equal(rowmill_builder_new(options, roll(self, 2) * 50, &self->builder, NULL),
                     ROWMILL_OK);
    builder_set_filter_strategy(self->builder, strategy);
    rowmill_options_free(options);
}

static rowmill_slot slot_of(model *self, rowmill_slot parent, rowmill_text name)
{
    rowmill_slot slot = 0;
    assert_int_equal(rowmill_builder_find_slot(self->builder, parent, name, &slot), ROWMILL_OK);
    return slot;
}

static void put_somehow(model *self, int field, const rowmill_value *value)
{
    rowmill_builder *builder = self->builder;
    char spare[16];
    rowmill_text name = name_of(field, spare);
    rowmill_text predicted;
    rowmill_slot slot = 0;
    unsigned way = roll(self, 6);
    rowmill_status status = ROWMILL_OK;
    if (way == 0 && rowmill_builder_predict(builder, &predicted, &slot) &&
        text_equals(predicted, name))
        status = rowmill_builder_put_at(builder, slot, value);
    else if (way == 1 && self->column_of[field] >= 0)
        status =
            rowmill_builder_put_resolved(builder, name_of(self->column_of[field], spare), value);
    else if (way == 2)
        status = rowmill_builder_put_at(builder, slot_of(self, ROWMILL_ROW, name), value);
    else if (way == 5)
        status = rowmill_builder_put_row(builder, &(rowmill_slot){slot_of(self, ROWMILL_ROW, name)},
                                         value, 1);
    else if (way == 3 && value->kind == ROWMILL_TEXT)
        status = rowmill_builder_put_text(builder, name, value->as.text);
    else if (rowmill_builder_wants(builder, name))
        status = rowmill_builder_put(builder, name, value);
    assert_int_equal(status, ROWMILL_OK);
}

static rowmill_value integer(int64_t number)
{
    return (rowmill_value){.kind = ROWMILL_INT64, .as.int64 = number};
}

static void put_pair(model *self, rowmill_slot slot, int number, char *cell)
{
    rowmill_builder *builder = self->builder;
    rowmill_value first = integer(number);
    rowmill_value second = {.kind = number % 3 == 0 ? ROWMILL_NULL : ROWMILL_TEXT,
                            .as.text = TEXT("t")};
    assert_int_equal(rowmill_builder_begin_struct(builder, slot), ROWMILL_OK);
    assert_int_equal(rowmill_builder_put(builder, TEXT("x"), &first), ROWMILL_OK);
    assert_int_equal(rowmill_builder_put_at(builder, slot_of(self, slot, TEXT("y")), &second),
                     ROWMILL_OK);
    assert_int_equal(rowmill_builder_end_struct(builder), ROWMILL_OK);
    (void)snprintf(cell, CELL_SIZE, "{%d %s}", number, number % 3 == 0 ? "null" : "\"t\"");
}

static void put_integers(model *self, rowmill_slot slot, int number, char *cell)
{
    rowmill_slot item = 0;
    int used = snprintf(cell, CELL_SIZE, "[");
    assert_int_equal(rowmill_builder_begin_list(self->builder, slot, &item), ROWMILL_OK);
    for (int i = 0; i < number % 5; i++) {
        rowmill_value value = i == 2 ? (rowmill_value){.kind = ROWMILL_NULL} : integer(number + i);
        assert_int_equal(rowmill_builder_put_at(self->builder, item, &value), ROWMILL_OK);
        used += i == 2 ? snprintf(cell + used, 8, " null")
                       : snprintf(cell + used, 8, "%s%d", i > 0 ? " " : "", number + i);
    }
    assert_int_equal(rowmill_builder_end_list(self->builder), ROWMILL_OK);
    (void)snprintf(cell + used, 2, "]");
}

/* Puts a random value, and writes the text that it should render as to `cell`. */
static void put_field(model *self, int field, char *cell)
{
    static const char letters[] =
        "the quick brown fox jumps over the lazy dog, and then over it once again, and back";
    char spare[16];
    int number = (int)roll(self, 100);
    rowmill_value value = integer(number);
    (void)snprintf(cell, CELL_SIZE, "%d", number);
    if (roll(self, 10) == 0) {
        value.kind = ROWMILL_NULL;
        cell[0] = '\0';
    } else if (field % SHAPE_COUNT == WORDS) {
        value = (rowmill_value){.kind = ROWMILL_TEXT,
                                .as.text = {letters, (size_t)number % sizeof letters}};
        (void)snprintf(cell, CELL_SIZE, "\"%.*s\"", (int)value.as.text.size, letters);
    } else if (field % SHAPE_COUNT == NUMBER && number > 90) {
        value = (rowmill_value){.kind = ROWMILL_FLOAT64, .as.float64 = number + 0.5};
        (void)snprintf(cell, CELL_SIZE, "%d.5", number);
    } else if (field % SHAPE_COUNT >= PAIR) {
        (field % SHAPE_COUNT == PAIR ? put_pair : put_integers)(
            self, slot_of(self, ROWMILL_ROW, name_of(field, spare)), number, cell);
        return;
    }
    put_somehow(self, field, &value);
}

static void note_appearance(model *self, int column_number)
{
    for (size_t i = 0; i < self->order_count; i++)
        if (self->order_count == SIZE_MAX || self->order[i] == column_number)
            return;
    self->order[self->order_count++] = column_number;
}

static void put_row(model *self, size_t fields_so_far)
{
    char(*cells)[CELL_SIZE] = self->cells[self->rows];
    memset(cells, 0, sizeof self->cells[0]);
    size_t order_before = self->order_count;
    bool is_dense = roll(self, 3) == 0;
    size_t puts = is_dense ? fields_so_far : roll(self, 12);
    assert_int_equal(rowmill_builder_begin_row(self->builder), ROWMILL_OK);
    for (size_t i = 0; i < puts; i++) {
        char unused[CELL_SIZE];
        int field = is_dense ? (int)i : (roll(self, 4) == 0 ? KEY : (int)roll(self, fields_so_far));
        int column_number = self->column_of[field];
        put_field(self, field, column_number < 0 ? unused : cells[column_number]);
        if (column_number >= 0)
            note_appearance(self, column_number);
    }
    if (roll(self, 8) == 0) {
        rowmill_builder_abort_row(self->builder);
        self->order_count = order_before;
    } else {
        assert_int_equal(rowmill_builder_end_row(self->builder, NULL), ROWMILL_OK);
        self->rows += self->threshold < 0 ||
                      (cells[KEY][0] != '\0' && strtol(cells[KEY], NULL, 10) > self->threshold);
    }
    assert_true(builder_is_sound(self->builder));
    assert_int_equal(rowmill_builder_count_rows(self->builder), self->rows);
}

static void check_column(const model *self, int column_number, struct ArrowSchema *schema,
                         struct ArrowArray *values)
{
    struct ArrowSchema alone = {.format = "+s", .n_children = 1, .children = &schema};
    struct ArrowArray rows = {.length = (int64_t)self->rows,
                              .buffers = (const void *[]){NULL},
                              .n_children = 1,
                              .children = &values};
    byte_buffer rendered = {0};
    byte_buffer expected = {0};
    render_rows(&alone, &rows, &rendered);
    for (size_t row = 0; row < self->rows; row++) {
        const char *cell = self->cells[row][column_number];
        bool is_widened =
            strcmp(schema->format, "g") == 0 && cell[0] != '\0' && strchr(cell, '.') == NULL;
        assert_true(buffer_print(&expected, "%s%s\n", cell[0] == '\0' ? "null" : cell,
                                 is_widened ? ".0" : ""));
    }
    assert_string_equal(buffer_text(&rendered).data, buffer_text(&expected).data);
    buffer_free(&rendered);
    buffer_free(&expected);
}

static void check_table_against(const model *self)
{
    struct ArrowSchema schema;
    struct ArrowArray batch;
    assert_int_equal(rowmill_builder_finish(self->builder, &schema, &batch, NULL), ROWMILL_OK);
    bool is_in_table[MAX_FIELDS] = {false};
    bool order_is_known = self->threshold < 0 && self->order_count != SIZE_MAX;
    if (order_is_known)
        assert_int_equal(schema.n_children, self->order_count);
    for (int64_t i = 0; i < schema.n_children; i++) {
        int column_number = (int)strtol(schema.children[i]->name + 1, NULL, 10);
        assert_true(self->is_selected[column_number] && !is_in_table[column_number]);
        is_in_table[column_number] = true;
        if (order_is_known)
            assert_int_equal(column_number, self->order[i]);
        check_column(self, column_number, schema.children[i], batch.children[i]);
    }
    for (size_t field = 0; field < self->field_count; field++)
        for (size_t row = 0; row < self->rows && self->is_selected[field] && !is_in_table[field];
             row++)
            assert_string_equal(self->cells[row][field], "");
    schema.release(&schema);
    batch.release(&batch);
}

static void random_rows_and_plans_match_the_model(void **state)
{
    (void)state;
    model *self = malloc(sizeof *self);
    assert_non_null(self);
    for (uint64_t seed = 0; seed < 240; seed++) {
        memset(self, 0, sizeof *self);
        self->random = seed / 3;
        self->field_count =
            roll(self, 3) == 0 ? 129 + roll(self, MAX_FIELDS - 129) : 1 + roll(self, 20);
        draw_plan(self, (filter_strategy)(seed % 3));
        size_t row_count = roll(self, MAX_ROWS);
        /* Later rows use more fields, so that some columns appear late. */
        for (size_t row = 0; row < row_count; row++)
            put_row(self, MIN(self->field_count, 1 + 2 * self->field_count * row / row_count));
        check_table_against(self);
        rowmill_builder_free(self->builder);
    }
    free(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_rows_and_plans_match_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
