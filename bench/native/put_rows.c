/* Puts rows of short texts into a builder: `put_rows WAY SHAPE [FILTERED_COLUMN STRATEGY]`. Run it
 * under callgrind to count the instructions of measure_rows. The program counts its own
 * allocations. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

#include "table/row/builder.h"
#include "table/row/put.h"

enum {
    DENSE_COLUMNS = 16,
    SPARSE_COLUMNS = 128,
    SPARSE_FIELDS = 8,
    CYCLE_ROWS = 100, /* The rows repeat with this period. The filter keeps one in each. */
    WARMING_ROWS = 5000,
    MEASURED_ROWS = 20000
};

typedef enum { IN_ADAPTER, BY_SLOT, BY_RESOLVED_NAME, BY_NAME } put_way;

typedef struct {
    rowmill_text name;
    rowmill_text text;
    column *field;
    rowmill_slot slot;
} sample_field;

typedef struct {
    put_way way;
    rowmill_builder *builder;
    table_plan *plan;
    size_t columns;
    size_t fields;
    sample_field rows[CYCLE_ROWS][DENSE_COLUMNS];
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

HOT_INLINE rowmill_status put_field(rowmill_builder *builder, put_way way, const sample_field *one)
{
    if (way == BY_SLOT)
        return rowmill_builder_put_text_at(builder, one->slot, one->text);
    if (way == BY_NAME)
        return rowmill_builder_put_text(builder, one->name, one->text);
    rowmill_value value = {.kind = ROWMILL_TEXT, .as.text = one->text};
    return rowmill_builder_put_resolved(builder, one->name, &value);
}

static void put_row(const benchmark *bench, int number)
{
    const sample_field *row = bench->rows[number % CYCLE_ROWS];
    if (bench->way == IN_ADAPTER) {
        put_in_adapter(bench->builder, row, bench->fields);
        return;
    }
    require(rowmill_builder_begin_row(bench->builder) == ROWMILL_OK, "begin a row");
    for (size_t i = 0; i < bench->fields; i++)
        require(put_field(bench->builder, bench->way, &row[i]) == ROWMILL_OK, "put a field");
    require(rowmill_builder_end_row(bench->builder, NULL) == ROWMILL_OK, "end a row");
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

static sample_field make_field(benchmark *bench, size_t index, const char *text)
{
    static char names[SPARSE_COLUMNS][32];
    (void)snprintf(names[index], sizeof names[index], "column_%zu", index);
    sample_field made = {.name = text_of(names[index]), .text = text_of(text)};
    rowmill_builder *builder = bench->builder;
    if (bench->way == IN_ADAPTER)
        made.field = builder_find_field(builder, builder->row, &(field_key){.name = made.name});
    else if (bench->way == BY_SLOT)
        require(rowmill_builder_find_slot(builder, ROWMILL_ROW, made.name, &made.slot) ==
                    ROWMILL_OK,
                "find a slot");
    return made;
}

static void make_rows(benchmark *bench)
{
    static const char words[][COPY_SLACK + 16] = {"dispute", "card", "cash", "no charge",
                                                  "bank transfer"};
    size_t stride = bench->columns / bench->fields;
    for (size_t row = 0; row < CYCLE_ROWS; row++) {
        for (size_t i = 0; i < bench->fields; i++) {
            const char *word = words[row == 0 ? 0 : 1 + (row + i) % (COUNT_OF(words) - 1)];
            bench->rows[row][i] = make_field(bench, i * stride + (row * 7 + i * i) % stride, word);
        }
    }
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
    static const char *const ways[] = {"adapter", "slot", "resolved", "name", NULL};
    static const char *const shapes[] = {"dense", "sparse", NULL};
    static const char *const strategies[] = {"adaptive", "buffering", "pushing", NULL};
    require(count == 3 || count == 5, "run without WAY SHAPE [FILTERED_COLUMN STRATEGY]");

    static benchmark bench;
    bool is_sparse = choose(arguments[2], shapes) == 1;
    bench.way = (put_way)choose(arguments[1], ways);
    bench.columns = is_sparse ? SPARSE_COLUMNS : DENSE_COLUMNS;
    bench.fields = is_sparse ? SPARSE_FIELDS : DENSE_COLUMNS;
    make_builder(&bench, arguments[3],
                 count == 5 ? (filter_strategy)choose(arguments[4], strategies)
                            : FILTER_ADAPTIVELY);
    make_rows(&bench);

    for (int number = 0; number < WARMING_ROWS; number++)
        put_row(&bench, number);
    measure_rows(&bench);
    long steady = 0, growth = 0;
    count_allocations(&bench, &steady, &growth);
    int64_t kept = (WARMING_ROWS + 2 * MEASURED_ROWS) / (count == 5 ? CYCLE_ROWS : 1);
    require(rowmill_builder_count_rows(bench.builder) == kept, "find the rows that were put");
    printf("{\"rows\": %d, \"fields\": %zu, \"steady\": %ld, \"growth\": %ld}\n", MEASURED_ROWS,
           bench.fields, steady, growth);
    return 0;
}
