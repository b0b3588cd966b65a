#include "exec/pass/cleaned_counts.h"

#include <stdlib.h>

#include "exec/pass/column_identity.h"
#include "table/column/builder_types.h"

enum { MAX_NAMED_COLUMNS = 12, MAX_NAME_SIZE = 60 };

static bool add_counts(cleaned_counts *sum, rowmill_text identity, const int64_t *counts)
{
    uint32_t index = name_table_find(&sum->by_identity, 0, identity);
    if (index == NAME_NOT_FOUND) {
        index = (uint32_t)sum->columns.count;
        identity = arena_copy(&sum->memory, identity);
        if (identity.data == NULL ||
            !ARRAY_PUSH(&sum->columns, (cleaned_column){.identity = identity}) ||
            !name_table_set(&sum->by_identity, 0, identity, index))
            return false;
    }
    for (size_t i = 0; i < CLEAN_CHANGES; i++)
        sum->columns.items[index].counts[i] += counts[i];
    return true;
}

static bool take_from_members(cleaned_counts *sum, const column *parent, byte_buffer *identity)
{
    for (size_t i = 0; i < parent->members.count; i++) {
        column *field = parent->members.items[i];
        static const int64_t NONE[CLEAN_CHANGES] = {0};
        if ((memcmp(field->cleaned, NONE, sizeof NONE) != 0 &&
             !(identify_column(field, identity) &&
               add_counts(sum, buffer_text(identity), field->cleaned))) ||
            !take_from_members(sum, field, identity))
            return false;
        memset(field->cleaned, 0, sizeof field->cleaned);
    }
    return true;
}

bool cleaned_take_from(cleaned_counts *sum, rowmill_builder *builder)
{
    byte_buffer identity = {0};
    bool ok = take_from_members(sum, builder->row, &identity);
    buffer_free(&identity);
    return ok;
}

bool cleaned_add_all(cleaned_counts *sum, const cleaned_counts *more)
{
    for (size_t i = 0; i < more->columns.count; i++)
        if (!add_counts(sum, more->columns.items[i].identity, more->columns.items[i].counts))
            return false;
    return true;
}

void cleaned_free(cleaned_counts *sum)
{
    free(sum->columns.items);
    name_table_free(&sum->by_identity);
    arena_free(&sum->memory);
    *sum = (cleaned_counts){0};
}

typedef struct {
    long long nulled;
    long long respelled;
} column_changes;

/* Fills `changes`, which has an entry for each column of the schema. */
static bool find_changes(const cleaned_counts *sum, const table_schema *schema,
                         column_changes *changes)
{
    byte_buffer identity = {0};
    bool ok = true;
    for (size_t i = 1; ok && i < schema->columns.count; i++) {
        const schema_column *field = schema->columns.items[i];
        const schema_column *stored = field->target != NULL ? field->target : field;
        if (stored->form != FORM_PLAIN || type_has_offsets(stored->type) || !stored->resolved.kept)
            continue;
        ok = identify_schema_column(field, &identity);
        uint32_t index =
            ok ? name_table_find(&sum->by_identity, 0, buffer_text(&identity)) : NAME_NOT_FOUND;
        if (index == NAME_NOT_FOUND)
            continue;
        const int64_t *counts = sum->columns.items[index].counts;
        bool has_nan = stored->type.id == TYPE_FLOAT32 || stored->type.id == TYPE_FLOAT64;
        column_changes *of_column = &changes[stored->index];
        of_column->nulled += counts[CLEANED_MISSING] + (has_nan ? 0 : counts[CLEANED_NAN]);
        of_column->respelled += counts[CLEANED_SPELLING] + (has_nan ? counts[CLEANED_NAN] : 0);
    }
    buffer_free(&identity);
    return ok;
}

static bool describe_column(const schema_column *field, column_changes changes, byte_buffer *out)
{
    rowmill_text path = field->resolved.path;
    path.size = text_find_invalid_utf8((rowmill_text){path.data, MIN(path.size, MAX_NAME_SIZE)});
    bool ok = buffer_print(out, "%scolumn \"%.*s\": ", out->size > 0 ? "; " : "", TEXT_ARGS(path));
    if (changes.nulled > 0)
        ok = ok &&
             buffer_print(out, "%lld to null%s", changes.nulled, changes.respelled > 0 ? ", " : "");
    if (changes.respelled > 0)
        ok = ok && buffer_print(out, "%lld to %s", changes.respelled,
                                field->type.id == TYPE_BOOL ? "bools" : "numbers");
    return ok;
}

static bool describe_changes(const table_schema *schema, const column_changes *changes,
                             byte_buffer *warning)
{
    byte_buffer details = {0};
    long long total = 0;
    long long unnamed = 0;
    size_t columns = 0;
    bool ok = true;
    for (size_t i = 1; ok && i < schema->columns.count; i++) {
        long long count = changes[i].nulled + changes[i].respelled;
        total += count;
        if (count > 0 && ++columns > MAX_NAMED_COLUMNS)
            unnamed += count;
        else if (count > 0)
            ok = describe_column(schema->columns.items[i], changes[i], &details);
    }
    if (unnamed > 0)
        ok = ok && buffer_print(&details, "; other columns: %lld", unnamed);
    if (total > 0)
        ok = ok && buffer_print(warning, "clean changed %lld value%s (%s)", total,
                                total == 1 ? "" : "s", details.data);
    buffer_free(&details);
    return ok;
}

static bool describe_skipped(const left_out_counts *left_out, const char *path,
                             byte_buffer *warning)
{
    uint32_t index = name_table_find(&left_out->by_path, 0, text_of(path));
    long long count = index != NAME_NOT_FOUND ? left_out->paths.items[index].count : 0;
    return count == 0 ||
           buffer_print(warning, "%s skipped a row of %s (%lld value%s in all)",
                        warning->size > 0 ? " and" : "clean", path, count, count == 1 ? "" : "s");
}

bool cleaned_describe(const cleaned_counts *sum, const table_schema *schema,
                      const left_out_counts *left_out, byte_buffer *warning)
{
    column_changes *changes = calloc(schema->columns.count, sizeof *changes);
    bool ok = changes != NULL && find_changes(sum, schema, changes) &&
              describe_changes(schema, changes, warning);
    free(changes);
    return ok && (left_out == NULL || (describe_skipped(left_out, "units", warning) &&
                                       describe_skipped(left_out, "totals", warning)));
}
