#include "exec/tables/table_file.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/write/scan_view.h"

rowmill_status table_file_new(const atomic_folder *folder, const related_table *table,
                              const char *extension, const write_options *options,
                              table_file **made, rowmill_error *error)
{
    table_file *file = *made = calloc(1, sizeof *file);
    if (file == NULL)
        return error_out_of_memory(error);
    const related_table *parent = table_shown_parent(table);
    file->options = *options;
    file->options.parquet.bloom_filters =
        calloc(options->parquet.bloom_filter_count + 1, sizeof(const char *));
    file->options.parquet.parent = file->parent = parent != NULL ? text_copy(parent->name) : NULL;
    file->table_name = text_copy(table->name);
    if (file->options.parquet.bloom_filters == NULL || (parent != NULL && file->parent == NULL) ||
        file->table_name == NULL || !buffer_print(&file->path, "%s/", folder->path) ||
        !file_name_append(&file->path, table->name) ||
        !buffer_print(&file->path, "%s", extension) ||
        (file->output = rowmill_output_from_path(file->path.data)) == NULL ||
        !table_writer_init(&file->writer, &file->options, file->output, 1))
        return error_out_of_memory(error);
    file->file_name = file->path.data + strlen(folder->path) + 1;
    return atomic_file_open_in(folder->base, file->path.data, &file->output->file, error);
}

void table_file_free(table_file *file)
{
    if (file == NULL)
        return;
    table_writer_free(&file->writer);
    rowmill_output_free(file->output);
    free((void *)file->options.parquet.bloom_filters);
    buffer_free(&file->path);
    free(file->table_name);
    free(file->parent);
    free(file);
}

const char *table_find_column(const related_table *table, const char *name)
{
    if (text_starts_with(text_of(name), table->name) && name[table->name.size] == '.')
        name += table->name.size + 1;
    for (size_t i = 0; i < table->row.member_count; i++)
        if (text_equals(table->row.members[i].name, text_of(name)))
            return name;
    return NULL;
}

static void choose_bloom_filters(table_file *file, const related_table *table,
                                 const parquet_options *all)
{
    parquet_options *own = &file->options.parquet;
    const char **names = (const char **)own->bloom_filters;
    own->bloom_filter_count = 0;
    for (size_t i = 0; i < all->bloom_filter_count; i++)
        if ((names[own->bloom_filter_count] = table_find_column(table, all->bloom_filters[i])))
            own->bloom_filter_count++;
}

rowmill_status table_file_set_schema(table_file *file, const table_layout *layout,
                                     const related_table *table, const write_options *options,
                                     rowmill_error *error)
{
    struct ArrowSchema arrow;
    if (!table_export_schema(table, &arrow))
        return error_out_of_memory(error);
    schema_add_write_flags(layout->schema, &table->row, &arrow);
    choose_bloom_filters(file, table, &options->parquet);
    rowmill_status status = table_writer_set_schema(&file->writer, &arrow, error);
    arrow.release(&arrow);
    return status;
}
