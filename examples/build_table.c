/* Builds an Arrow table from rows in memory, using only the table builder.
 *
 *     cc build_table.c $(pkg-config --cflags --libs rowmill) -o build_table */
#include <stdio.h>
#include <string.h>

#include <rowmill/builder.h>

typedef struct {
    const char *sensor;
    double celsius;
    const char *note; /* NULL if the reading has no note. */
} reading;

static const reading READINGS[] = {
    {"attic", 31.5, NULL},
    {"cellar", 9.25, NULL},
    {"kitchen", 24.0, "oven on"},
};

static rowmill_text text(const char *string)
{
    return (rowmill_text){string, strlen(string)};
}

static rowmill_status add_reading(rowmill_builder *builder, const reading *row,
                                  rowmill_error *error)
{
    rowmill_value celsius = {.kind = ROWMILL_FLOAT64, .as.float64 = row->celsius};
    rowmill_status status = rowmill_builder_begin_row(builder);
    if (status == ROWMILL_OK)
        status = rowmill_builder_put_text(builder, text("sensor"), text(row->sensor));
    if (status == ROWMILL_OK)
        status = rowmill_builder_put(builder, text("celsius"), &celsius);
    /* A column that first appears in a later row is null in the earlier rows. */
    if (status == ROWMILL_OK && row->note != NULL)
        status = rowmill_builder_put_text(builder, text("note"), text(row->note));
    if (status != ROWMILL_OK)
        return rowmill_error_set(error, status, "cannot put the fields of %s", row->sensor);
    return rowmill_builder_end_row(builder, error);
}

static rowmill_status make_builder(rowmill_builder **builder, rowmill_error *error)
{
    rowmill_options *options = rowmill_options_new();
    rowmill_status status = ROWMILL_OK;
    if (options == NULL || rowmill_options_put(options, "rename", "sensor", "room") != ROWMILL_OK ||
        rowmill_options_set(options, "filter", "celsius > 20") != ROWMILL_OK)
        status = rowmill_error_set(error, ROWMILL_OUT_OF_MEMORY, "out of memory");
    else
        status = rowmill_builder_new(options, 0, builder, error);
    rowmill_options_free(options);
    return status;
}

int main(void)
{
    rowmill_builder *builder = NULL;
    rowmill_error error;
    struct ArrowSchema schema;
    struct ArrowArray table;

    rowmill_status status = make_builder(&builder, &error);
    for (size_t i = 0; i < sizeof READINGS / sizeof READINGS[0] && status == ROWMILL_OK; i++)
        status = add_reading(builder, &READINGS[i], &error);
    if (status == ROWMILL_OK)
        status = rowmill_builder_finish(builder, &schema, &table, &error);
    rowmill_builder_free(builder);
    if (status != ROWMILL_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    /* Any Arrow library can take ownership of these two structs. */
    printf("%lld rows\n", (long long)table.length);
    for (int64_t i = 0; i < schema.n_children; i++)
        printf("%s: format %s, %lld null\n", schema.children[i]->name, schema.children[i]->format,
               (long long)table.children[i]->null_count);
    table.release(&table);
    schema.release(&schema);
    return 0;
}
