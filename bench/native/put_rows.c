/* Puts rows into a builder: `put_rows WAY SHAPE VALUES [FILTERED_COLUMN STRATEGY]`. Run it under
 * callgrind to count the instructions of measure_rows. The program counts its own allocations. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

#include "sample_rows.h"
#include "table/row/builder.h"
#include "table/row/put.h"

typedef enum { IN_ADAPTER, AS_ROW, BY_SLOT, BY_RESOLVED_NAME, BY_NAME } put_way;

typedef struct {
    column *field;
    rowmill_text text;
} sample_field;

typedef struct {
    sample_field fields[DENSE_COLUMNS];
    rowmill_text names[DENSE_COLUMNS];
    rowmill_slot slots[DENSE_COLUMNS];
    rowmill_value values[DENSE_COLUMNS];
} sample_row;

typedef struct {
    put_way way;
    rowmill_builder *builder;
    table_plan *plan;
    sample_shape shape;
    sample_row rows[CYCLE_ROWS];
} benchmark;

static long allocations;

#define COUNTED(name, parameters, arguments) \
    void *__real_##name parameters;          \
    void *__wrap_##name parameters           \
    {                                        \
        allocations++;                       \
        return __real_##name arguments;      \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *old, size_t size), (old, size))
COUNTED(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
COUNTED(mmap64, (void *at, size_t size, int access, int flags, int file, off_t offset),
        (at, size, access, flags, file, offset))
/* NOLINTEND(bugprone-macro-parentheses) */

HOT_INLINE void require(bool condition, const char *what)
{
    if (UNLIKELY(!condition)) {
        (void)fprintf(stderr, "put_rows: cannot %s\n", what);
        exit(1);
    }
}

/* Puts fields as a built-in adapter does, skipping the rest of a row that the filter rejects. */
HOT_INLINE void put_in_adapter(rowmill_builder *builder, const sample_field *row, size_t count)
{
    builder_begin_row(builder);
    const sample_field *end = row + count;
    if (builder->row_filter.is_on) {
        for (; row < end && !builder_rejects_row(builder); row++)
            builder_put_text(builder, row->field, row->text, TEXT_PLAIN);
    } else {
        for (; row < end; row++)
            builder_put_text(builder, row->field, row->text, TEXT_PLAIN);
    }
    if (builder_commit_row_fast(builder))
        return;
    row_outcome outcome = builder_filter_row(builder);
    require(outcome == ROW_FILTERED || (outcome == ROW_PASSED && builder_commit_row(builder)),
            "end a row");
}

HOT_INLINE void put_fields(rowmill_builder *builder, put_way way, const sample_row *row,
                           size_t count)
{
    const rowmill_slot *slot = row->slots;
    const rowmill_text *name = row->names;
    for (const rowmill_value *value = row->values; value < row->values + count; value++) {
        rowmill_status status = way == BY_SLOT ? rowmill_builder_put_at(builder, *slot++, value)
                                : way == BY_NAME
                                    ? rowmill_builder_put(builder, *name++, value)
                                    : rowmill_builder_put_resolved(builder, *name++, value);
        require(status == ROWMILL_OK, "put a field");
    }
}

static void put_row(const benchmark *bench, int number)
{
    rowmill_builder *builder = bench->builder;
    const sample_row *row = &bench->rows[number % CYCLE_ROWS];
    size_t count = bench->shape.fields;
    if (bench->way == IN_ADAPTER) {
        put_in_adapter(builder, row->fields, count);
        return;
    }
    require(rowmill_builder_begin_row(builder) == ROWMILL_OK, "begin a row");
    if (bench->way == AS_ROW)
        require(rowmill_builder_put_row(builder, row->slots, row->values, count) == ROWMILL_OK,
                "put a row");
    else if (bench->way == BY_SLOT)
        put_fields(builder, BY_SLOT, row, count);
    else if (bench->way == BY_NAME)
        put_fields(builder, BY_NAME, row, count);
    else
        put_fields(builder, BY_RESOLVED_NAME, row, count);
    require(rowmill_builder_end_row(builder, NULL) == ROWMILL_OK, "end a row");
}

__attribute__((noinline)) void measure_rows(const benchmark *bench)
{
    for (int number = 0; number < MEASURED_ROWS; number++)
        put_row(bench, number);
}

static int64_t bytes_reserved(const rowmill_builder *builder)
{
    rowmill_text name;
    int64_t total = 0, used, reserved;
    for (size_t i = 0; rowmill_builder_measure_column(builder, i, &name, &used, &reserved); i++)
        total += reserved;
    return total;
}

/* Counts allocations. Those of a row after which the columns have more room count as `growth`, and
 * all others as `steady`. */
static void count_allocations(const benchmark *bench, long *steady, long *growth)
{
    int64_t room = bytes_reserved(bench->builder);
    for (int number = 0; number < MEASURED_ROWS; number++) {
        allocations = 0;
        put_row(bench, number);
        if (allocations == 0)
            continue;
        int64_t room_before = room;
        room = bytes_reserved(bench->builder);
        *(room > room_before ? growth : steady) += allocations;
    }
}

static void make_builder(benchmark *bench, const char *filtered_column, filter_strategy strategy)
{
    if (bench->way != IN_ADAPTER) {
        require(rowmill_builder_new(NULL, 0, &bench->builder, NULL) == ROWMILL_OK,
                "make a builder");
        return;
    }
    rowmill_options *options = rowmill_options_new();
    require(options != NULL, "make options");
    if (filtered_column != NULL) {
        char test[64];
        (void)snprintf(test, sizeof test, "%s = 'dispute'", filtered_column);
        require(rowmill_options_set(options, "filter", test) == ROWMILL_OK, "set the filter");
    }
    require(plan_new(options, &bench->plan, NULL) == ROWMILL_OK, "make a plan");
    rowmill_options_free(options);
    bench->builder = builder_new(
        &(builder_settings){.plan = bench->plan, .reads_input = true, .strategy = strategy});
    require(bench->builder != NULL, "make a builder");
}

/* An adapter has only text, so it gets the numbers printed. */
static void make_field(benchmark *bench, size_t row_number, size_t place)
{
    static char names[SPARSE_COLUMNS][32];
    static char texts[CYCLE_ROWS][DENSE_COLUMNS][PRINT_CAPACITY + COPY_SLACK];
    sample_row *row = &bench->rows[row_number];
    size_t index = sample_column(bench->shape, row_number, place);
    (void)snprintf(names[index], sizeof names[index], "column_%zu", index);
    row->names[place] = text_of(names[index]);
    row->values[place] = sample_value(bench->shape, row_number, place);
    rowmill_builder *builder = bench->builder;
    if (bench->way != IN_ADAPTER) {
        require(rowmill_builder_find_slot(builder, ROWMILL_ROW, row->names[place],
                                          &row->slots[place]) == ROWMILL_OK,
                "find a slot");
        return;
    }
    char *padded = texts[row_number][place];
    rowmill_text text = value_print(&row->values[place], padded);
    memmove(padded, text.data, text.size);
    row->fields[place] = (sample_field){
        builder_find_field(builder, builder->row, &(field_key){.name = row->names[place]}),
        {padded, text.size}};
}

static int choose(const char *word, const char *const *choices)
{
    int index = 0;
    while (choices[index] != NULL && strcmp(word, choices[index]) != 0)
        index++;
    require(choices[index] != NULL, "understand an argument");
    return index;
}

int main(int count, char **arguments)
{
    static const char *const ways[] = {"adapter", "row", "slot", "resolved", "name", NULL};
    static const char *const strategies[] = {"adaptive", "buffering", "pushing", NULL};
    bool filters = count == 6;
    require(count == 4 || filters, "run without WAY SHAPE VALUES [FILTERED_COLUMN STRATEGY]");

    static benchmark bench;
    bench.way = (put_way)choose(arguments[1], ways);
    bench.shape = sample_shape_of(arguments[2], arguments[3]);
    make_builder(&bench, arguments[4],
                 filters ? (filter_strategy)choose(arguments[5], strategies) : FILTER_ADAPTIVELY);
    for (size_t row = 0; row < CYCLE_ROWS; row++)
        for (size_t place = 0; place < bench.shape.fields; place++)
            make_field(&bench, row, place);

    for (int number = 0; number < WARMING_ROWS; number++)
        put_row(&bench, number);
    measure_rows(&bench);
    long steady = 0, growth = 0;
    count_allocations(&bench, &steady, &growth);
    int64_t kept = (WARMING_ROWS + 2 * MEASURED_ROWS) / (filters ? CYCLE_ROWS : 1);
    require(rowmill_builder_count_rows(bench.builder) == kept, "find the rows that were put");
    printf("{\"rows\": %d, \"fields\": %zu, \"steady\": %ld, \"growth\": %ld}\n", MEASURED_ROWS,
           bench.shape.fields, steady, growth);
    return 0;
}
