#include "formats/csv/names.h"

#include <stdlib.h>

#include "base/distinct_names.h"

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
    return names_make_distinct(format->names, format->width, &format->memory);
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
    return names_make_distinct(format->names, format->width, &format->memory);
}
