#include "formats/csv/names.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/name_table.h"

/* The two scopes of the name table. OWNERS maps a name to the column that has it, and SUFFIXES maps
 * it to the last number that was appended to it. */
enum { OWNERS, SUFFIXES };

/* Returns stem_number, or text with NULL data if memory runs out. */
static rowmill_text numbered(arena *memory, rowmill_text stem, size_t number)
{
    enum { SUFFIX_CAPACITY = 24 };
    char *name = arena_allocate(memory, stem.size + SUFFIX_CAPACITY);
    if (name == NULL)
        return (rowmill_text){0};
    memcpy(name, stem.data, stem.size);
    int added = snprintf(name + stem.size, SUFFIX_CAPACITY, "_%zu", number);
    return (rowmill_text){name, stem.size + (size_t)added};
}

static bool is_taken(const name_table *taken, rowmill_text name)
{
    return name_table_find(taken, OWNERS, name) != NAME_NOT_FOUND;
}

static bool generate_name(csv_format *format, name_table *taken, uint32_t index)
{
    rowmill_text stem = format->names[index];
    if (stem.size == 0)
        stem = numbered(&format->memory, TEXT("column"), index + 1);
    if (stem.data == NULL)
        return false;
    uint32_t suffix = name_table_find(taken, SUFFIXES, stem);
    if (suffix == NAME_NOT_FOUND)
        suffix = 1;
    rowmill_text name = stem;
    while (name.data != NULL && is_taken(taken, name))
        name = numbered(&format->memory, stem, ++suffix);
    format->names[index] = name;
    return name.data != NULL && name_table_set(taken, OWNERS, name, index) &&
           name_table_set(taken, SUFFIXES, stem, suffix);
}

/* The names in the file are claimed first, so that a generated name never displaces one of them. */
static bool make_distinct(csv_format *format)
{
    name_table taken = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < format->width; i++)
        if (format->names[i].size > 0 && !is_taken(&taken, format->names[i]))
            ok = name_table_set(&taken, OWNERS, format->names[i], i);
    for (uint32_t i = 0; ok && i < format->width; i++)
        if (name_table_find(&taken, OWNERS, format->names[i]) != i)
            ok = generate_name(format, &taken, i);
    name_table_free(&taken);
    return ok;
}

static bool allocate_names(csv_format *format)
{
    format->names = arena_allocate(&format->memory, format->width * sizeof *format->names);
    return format->names != NULL;
}

bool csv_name_from_header(csv_format *format, rowmill_text header, size_t first)
{
    char *out = arena_allocate(&format->memory, header.size);
    if (out == NULL || !allocate_names(format))
        return false;
    csv_field *fields = calloc(format->width, sizeof *fields);
    if (fields == NULL)
        return false;
    csv_read_record(&format->dialect, header, true, fields + first, format->width - first);
    for (size_t i = 0; i < format->width; i++) {
        rowmill_text name = {out, i < first ? 0 : csv_decode(&format->dialect, fields[i], out)};
        format->names[i] = fields[i].is_quoted ? name : text_trim(name);
        out += name.size;
    }
    free(fields);
    return make_distinct(format);
}

bool csv_name_from_options(csv_format *format, const rowmill_options *options)
{
    if (!allocate_names(format))
        return false;
    for (size_t i = 0; i < format->width; i++) {
        const char *name = NULL;
        bool is_given = rowmill_options_get_at(options, "names", i, NULL, &name);
        format->names[i] = is_given ? arena_copy(&format->memory, text_of(name)) : TEXT("");
        if (format->names[i].data == NULL)
            return false;
    }
    return make_distinct(format);
}
