#include "table/schema/markup_warnings.h"

#include "table/column/fields.h"

static ROWMILL_PRINTF(2, 3) bool warn(warning_list *warnings, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    bool is_added = warnings_add_list(warnings, pattern, arguments);
    va_end(arguments);
    return is_added;
}

/* An element that is declared as a plain value was asked for as text. */
static bool has_lost_tags(const schema_column *field)
{
    return field->mixed && (field->declared == NULL || field->declared->form == DECLARED_STRUCT);
}

/* Whether a pivoted key has the longer name that a clash gave it, and that no option has changed.
 */
static bool has_given_way(const schema_column *field)
{
    const field_key *key = &field->key;
    if (!field_is_pivoted(key) || !text_starts_with(field->resolved.name, key->prefix) ||
        field->resolved.name.size != key->prefix.size + 1 + key->name.size)
        return false;
    for (size_t i = 0; i < field->parent->child_count; i++) {
        const schema_column *other = field->parent->children[i];
        if (other != field && text_equals(other->resolved.name, key->name))
            return true;
    }
    return false;
}

static bool check_children(warning_list *warnings, const schema_column *parent)
{
    for (size_t i = 0; i < parent->child_count; i++) {
        const schema_column *field = parent->children[i];
        if (parent->form == FORM_STRUCT && !field->is_in_output)
            continue;
        if (has_lost_tags(field) &&
            !warn(warnings,
                  "column \"%.*s\" has text beside child elements, so their tags and attributes "
                  "were removed and their text joined (in types, raw keeps the tags, and string "
                  "accepts this)",
                  TEXT_ARGS(field->resolved.path)))
            return false;
        if (has_given_way(field) &&
            !warn(warnings,
                  "pivot: the key \"%.*s\" is also the name of another field, so its column is "
                  "\"%.*s\" (rename gives it another name)",
                  TEXT_ARGS(field->key.name), TEXT_ARGS(field->resolved.path)))
            return false;
        if (!check_children(warnings, field))
            return false;
    }
    return true;
}

bool add_markup_warnings(warning_list *warnings, const table_schema *schema)
{
    return check_children(warnings, schema->row);
}

/* Nothing is known about the inside of an element that the options skip or that is a map, nor which
 * pivots share a key. */
static bool may_have_pivoted(const table_schema *schema, rowmill_text element)
{
    for (size_t i = 1; i < schema->columns.count; i++) {
        const schema_column *field = schema->columns.items[i];
        if ((field->form == FORM_SKIPPED && field->key.role != ROLE_ATTRIBUTE) || field->is_map ||
            field->has_several_pivots ||
            (field_is_pivoted(&field->key) && text_equals(field->key.prefix, element)))
            return true;
    }
    return false;
}

bool add_unused_pivot_warnings(warning_list *warnings, const table_schema *schema,
                               const rowmill_options *options)
{
    const char *element;
    const char *parts;
    for (size_t i = 0; rowmill_options_get_at(options, "pivot", i, &element, &parts); i++) {
        if (element != NULL && !may_have_pivoted(schema, text_of(element)) &&
            !warn(warnings,
                  "pivot \"%s\" matches nothing: nothing of that name inside the rows has the "
                  "key %.*s",
                  element, (int)strcspn(parts, ","), parts))
            return false;
    }
    return true;
}
