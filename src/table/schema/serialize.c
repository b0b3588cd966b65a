/* The bytes are the separator and then the row. Each column is a stored_column, followed by its
 * name, its namespace, its prefix and its children. */
#include "table/schema/serialize.h"

enum { KEY_TEXTS = 3 };

/* The bits of stored_column.flags. */
enum { GOES_LAST = 1, BEGAN_WITH_STRING = 2, HAS_SEVERAL_PIVOTS = 4, IS_MAP = 8 };

typedef struct {
    misfit first_misfit;
    uint32_t text_sizes[KEY_TEXTS];
    uint32_t child_count;
    spelling_loan loan;
    evidence seen;
    uint8_t form, kinds, role, text_seen, qualifiers, repeats, mixed, hidden, flags;
} stored_column;

/* The padding at its end is left out, since that would send stray bytes to other processes. */
enum { STORED_BYTES = offsetof(stored_column, flags) + 1 };

static bool write_column(const schema_column *field, byte_buffer *bytes)
{
    const rowmill_text texts[KEY_TEXTS] = {field->key.name, field->key.space, field->key.prefix};
    stored_column stored = {
        .text_sizes = {(uint32_t)texts[0].size, (uint32_t)texts[1].size, (uint32_t)texts[2].size},
        .child_count = (uint32_t)field->child_count,
        .first_misfit = field->first_misfit,
        .loan = field->loan,
        .seen = field->seen,
        .form = field->form,
        .kinds = field->kinds,
        .role = (uint8_t)field->key.role,
        .text_seen = field->text_seen,
        .qualifiers = field->qualifiers,
        .repeats = field->repeats,
        /* If a declaration made it mixed, that came from the plan and not from the input. */
        .mixed = field->mixed && field->declared == NULL,
        .hidden = field->hidden,
        .flags =
            (uint8_t)(field->goes_last * GOES_LAST | field->began_with_string * BEGAN_WITH_STRING |
                      field->has_several_pivots * HAS_SEVERAL_PIVOTS | field->is_map * IS_MAP)};
    bool ok = buffer_append(bytes, &stored, STORED_BYTES);
    for (size_t i = 0; ok && i < KEY_TEXTS; i++)
        ok = buffer_append(bytes, texts[i].data, texts[i].size);
    for (size_t i = 0; ok && i < field->child_count; i++)
        ok = write_column(field->children[i], bytes);
    return ok;
}

bool schema_serialize(const table_schema *schema, byte_buffer *bytes)
{
    return buffer_append(bytes, &schema->separator, sizeof schema->separator) &&
           write_column(schema->row, bytes);
}

/* Each child takes at least a byte, which bounds what damaged bytes can make us allocate. */
static bool is_well_formed(const stored_column *stored, size_t bytes_left)
{
    uint64_t least_size = stored->child_count;
    for (size_t i = 0; i < KEY_TEXTS; i++)
        least_size += stored->text_sizes[i];
    return stored->form <= FORM_ALIAS && stored->role <= ROLE_RESOLVED &&
           least_size <= bytes_left && stored->first_misfit.cure < MISFIT_CURES &&
           memchr(stored->first_misfit.text, 0, sizeof stored->first_misfit.text) != NULL &&
           (stored->form == FORM_LIST ? stored->child_count == 1 : !stored->repeats);
}

static rowmill_status read_column(rowmill_text *bytes, int64_t depth_left, table_schema *schema,
                                  schema_column *parent)
{
    stored_column stored;
    if (depth_left < 0 || !text_take(bytes, &stored, STORED_BYTES) ||
        !is_well_formed(&stored, bytes->size))
        return ROWMILL_PLAN_ERROR;
    schema_column *field = schema_add_column(schema, parent, stored.child_count);
    if (field == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    field->first_misfit = stored.first_misfit;
    field->loan = stored.loan;
    field->seen = stored.seen;
    field->form = stored.form;
    field->kinds = stored.kinds;
    field->key.role = (field_role)stored.role;
    field->text_seen = stored.text_seen;
    field->qualifiers = stored.qualifiers;
    field->repeats = stored.repeats != 0;
    field->mixed = stored.mixed != 0;
    field->hidden = stored.hidden != 0;
    field->goes_last = (stored.flags & GOES_LAST) != 0;
    field->began_with_string = (stored.flags & BEGAN_WITH_STRING) != 0;
    field->has_several_pivots = (stored.flags & HAS_SEVERAL_PIVOTS) != 0;
    field->is_map = (stored.flags & IS_MAP) != 0 && stored.form == FORM_LIST;
    field->key.name = text_take_text(bytes, stored.text_sizes[0]);
    field->key.space = text_take_text(bytes, stored.text_sizes[1]);
    field->key.prefix = text_take_text(bytes, stored.text_sizes[2]);
    for (size_t i = 0; i < stored.child_count; i++) {
        rowmill_status status = read_column(bytes, depth_left - 1, schema, field);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

rowmill_status schema_deserialize(rowmill_text bytes, int64_t max_depth,
                                  const table_schema **schema)
{
    field_separator separator = 0;
    if (!text_take(&bytes, &separator, sizeof separator))
        return ROWMILL_PLAN_ERROR;
    table_schema *made = schema_new(NULL, separator);
    if (made == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    /* The columns' names point into this copy. */
    bytes = arena_copy(&made->memory, bytes);
    /* Each level of nesting may have the list of a repeated element above it. */
    int64_t max_height = 2 * MIN(max_depth, INT32_MAX) + 2;
    rowmill_status status =
        bytes.data != NULL ? read_column(&bytes, max_height, made, NULL) : ROWMILL_OUT_OF_MEMORY;
    if (status != ROWMILL_OK) {
        schema_release(made);
        return status;
    }
    *schema = made;
    return ROWMILL_OK;
}
