#include "table/schema/serialize.h"

/* Followed by the name, the namespace and the prefix, and then by the nodes inside it. */
typedef struct {
    uint32_t text_sizes[3];
    uint32_t inner_count;
    evidence seen;
    uint8_t form, kinds, role, text_seen, shown, repeats, mixed, hidden, goes_last;
} saved_column;

_Static_assert(sizeof(saved_column) == offsetof(saved_column, goes_last) + 1,
               "padding would send stray bytes to other processes");

static bool save_column(const column *field, byte_buffer *saved)
{
    const rowmill_text texts[] = {field->key.name, field->key.space, field->key.prefix};
    bool is_list = field->form == FORM_LIST;
    column *const *inner = is_list ? field->members.items : field->fields.items;
    saved_column node = {
        {(uint32_t)texts[0].size, (uint32_t)texts[1].size, (uint32_t)texts[2].size},
        is_list ? 1 : (uint32_t)field->fields.count,
        field->seen,
        field->form,
        field->kinds,
        (uint8_t)field->key.role,
        field->text_seen,
        field->shown,
        field->repeats,
        field->mixed && field->declared == NULL,
        field->hidden,
        field->goes_last};
    bool ok = buffer_append(saved, &node, sizeof node);
    for (size_t i = 0; ok && i < COUNT_OF(texts); i++)
        ok = buffer_append(saved, texts[i].data, texts[i].size);
    for (size_t i = 0; ok && i < node.inner_count; i++)
        ok = save_column(inner[i], saved);
    return ok;
}

bool builder_save_schema(const rowmill_builder *builder, byte_buffer *saved)
{
    return save_column(builder->row, saved);
}

static rowmill_status load_column(rowmill_text *saved, int64_t depth_left, arena *memory,
                                  column **loaded)
{
    saved_column node;
    if (depth_left < 0 || !text_take(saved, &node, sizeof node) || node.form > FORM_ALIAS ||
        node.role > ROLE_RESOLVED ||
        (uint64_t)node.text_sizes[0] + node.text_sizes[1] + node.text_sizes[2] + node.inner_count >
            saved->size ||
        (node.form == FORM_LIST ? node.inner_count != 1 : node.repeats))
        return ROWMILL_PLAN_ERROR;
    column *field = *loaded = arena_allocate(memory, sizeof *field);
    column **inner = arena_allocate(memory, node.inner_count * sizeof(column *));
    if (field == NULL || inner == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    *field = (column){.seen = node.seen,
                      .form = node.form,
                      .kinds = node.kinds,
                      .key.role = (field_role)node.role,
                      .text_seen = node.text_seen,
                      .shown = node.shown,
                      .repeats = node.repeats != 0,
                      .mixed = node.mixed != 0,
                      .hidden = node.hidden != 0,
                      .goes_last = node.goes_last != 0};
    field->key.name = text_take_text(saved, node.text_sizes[0]);
    field->key.space = text_take_text(saved, node.text_sizes[1]);
    field->key.prefix = text_take_text(saved, node.text_sizes[2]);
    field->members.items = field->fields.items = inner;
    field->fields.count = node.form == FORM_LIST ? 0 : node.inner_count;
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < node.inner_count && status == ROWMILL_OK; i++)
        status = load_column(saved, depth_left - 1, memory, &inner[i]);
    return status;
}

rowmill_status schema_load(rowmill_text saved, int64_t max_depth, arena *memory, const column **row)
{
    column *loaded = NULL;
    /* Each level may have the list of a repeated element above it. */
    rowmill_status status = load_column(&saved, 2 * MIN(max_depth, INT32_MAX) + 2, memory, &loaded);
    *row = loaded;
    return status;
}
