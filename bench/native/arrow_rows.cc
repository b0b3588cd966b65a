// Puts the rows of put_rows.c into Arrow C++'s builders: `arrow_rows SHAPE VALUES`. Their types are
// fixed beforehand, and they check no UTF-8. bench/builder.py compiles it against pyarrow.
#include <arrow/builder.h>

#include <cstdio>
#include <memory>
#include <vector>

#include "sample_rows.h"

namespace
{

struct sample_field {
    size_t column;
    rowmill_value value;
};

using builder_list = std::vector<std::unique_ptr<arrow::ArrayBuilder>>;
using row_list = std::vector<std::vector<sample_field>>;

void require(const arrow::Status &status)
{
    if (!status.ok())
        status.Abort();
}

std::unique_ptr<arrow::ArrayBuilder> make_builder(rowmill_kind kind)
{
    if (kind == ROWMILL_TEXT)
        return std::make_unique<arrow::StringBuilder>();
    if (kind == ROWMILL_INT64)
        return std::make_unique<arrow::Int64Builder>();
    return std::make_unique<arrow::DoubleBuilder>();
}

arrow::Status append(arrow::ArrayBuilder &builder, const rowmill_value &value)
{
    if (value.kind == ROWMILL_TEXT)
        return static_cast<arrow::StringBuilder &>(builder).Append(
            value.as.text.data, static_cast<int32_t>(value.as.text.size));
    if (value.kind == ROWMILL_INT64)
        return static_cast<arrow::Int64Builder &>(builder).Append(value.as.int64);
    return static_cast<arrow::DoubleBuilder &>(builder).Append(value.as.float64);
}

void put_rows(const builder_list &builders, const row_list &rows, int count)
{
    for (int number = 0; number < count; number++) {
        size_t next = 0;
        for (const sample_field &field : rows[number % CYCLE_ROWS]) {
            for (; next < field.column; next++)
                require(builders[next]->AppendNull());
            require(append(*builders[next++], field.value));
        }
        for (; next < builders.size(); next++)
            require(builders[next]->AppendNull());
    }
}

} // namespace

extern "C" __attribute__((noinline)) void measure_rows(const builder_list &builders,
                                                       const row_list &rows)
{
    put_rows(builders, rows, MEASURED_ROWS);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    sample_shape shape = sample_shape_of(arguments[1], arguments[2]);
    builder_list builders(shape.columns);
    row_list rows(CYCLE_ROWS);
    for (size_t row = 0; row < rows.size(); row++) {
        for (size_t place = 0; place < shape.fields; place++) {
            sample_field field = {sample_column(shape, row, place),
                                  sample_value(shape, row, place)};
            if (!builders[field.column])
                builders[field.column] = make_builder(field.value.kind);
            rows[row].push_back(field);
        }
    }
    put_rows(builders, rows, WARMING_ROWS);
    measure_rows(builders, rows);
    std::printf("{\"rows\": %d, \"fields\": %zu}\n", MEASURED_ROWS, shape.fields);
    return builders[0]->length() != WARMING_ROWS + MEASURED_ROWS;
}
