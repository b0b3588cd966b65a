#include "table/column/trailing_zeros.h"

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/put_route.h"

void builder_start_keeping_fractions(rowmill_builder *builder, int64_t count)
{
    builder->state->fractions_wanted = count;
    builder_choose_routes(builder);
}

static bool may_have_pair(const kept_fractions *kept)
{
    return kept->has_mixed_places && kept->has_padding;
}

/* Ignores text that does not end in a decimal mark and digits. Returns false if memory runs out. */
static bool add_fraction(kept_fractions *kept, rowmill_text text)
{
    size_t whole = text.size;
    while (whole > 0 && is_digit(text.data[whole - 1]))
        whole--;
    size_t places = text.size - whole;
    if (whole == 0 || places == 0 || (text.data[whole - 1] != '.' && text.data[whole - 1] != ','))
        return true;
    kept->has_mixed_places |= kept->texts.size > 0 && kept->places != places;
    kept->has_padding |= places > 1 && text.data[text.size - 1] == '0';
    kept->places = places;
    if (!buffer_append(&kept->texts, text.data, text.size))
        return false;
    kept->texts.size++; /* This takes in the zero byte that follows an append. */
    return true;
}

void column_keep_fraction(rowmill_builder *builder, column *field, const row_event *event,
                          bool fits_fast_path)
{
    kept_fractions *kept = &field->fractions;
    bool is_float = field->direct_route == ROUTE_FLOAT64;
    if (!field->is_inferred || event->type != EVENT_TEXT || event->kind != TEXT_PLAIN ||
        (fits_fast_path && (kept->has_enough || !is_float)))
        return;
    if (!add_fraction(kept, text_trim(event->text)))
        builder_fail_out_of_memory(builder);
    kept->count += is_float;
    bool has_enough = kept->count >= builder->state->fractions_wanted && !may_have_pair(kept);
    if (has_enough == kept->has_enough)
        return;
    kept->has_enough = has_enough;
    column_choose_route(builder, field);
}

static rowmill_text without_padding(rowmill_text text)
{
    while (text.size > 2 && text.data[text.size - 1] == '0' && is_digit(text.data[text.size - 2]))
        text.size--;
    return text;
}

static bool warn_of_column(rowmill_builder *builder, const column *field)
{
    rowmill_text all = buffer_text(&field->fractions.texts);
    name_table first_offsets = {0};
    bool ok = true;
    for (size_t at = 0; ok && at < all.size; at += strlen(all.data + at) + 1) {
        rowmill_text text = text_of(all.data + at);
        rowmill_text number = without_padding(text);
        uint32_t first = name_table_find(&first_offsets, 0, number);
        if (first == NAME_NOT_FOUND) {
            ok = name_table_set(&first_offsets, 0, number, (uint32_t)at);
        } else if (strlen(all.data + first) != text.size) {
            builder_warn(builder,
                         "column \"%.*s\": \"%s\" and \"%s\" are read as the same number (declare "
                         "it in types, as string to keep them apart)",
                         TEXT_ARGS(field->resolved.path), all.data + first, text.data);
            break;
        }
    }
    name_table_free(&first_offsets);
    return ok;
}

bool builder_warn_of_trailing_zeros(rowmill_builder *builder)
{
    for (size_t slot = 1; slot < builder->state->slots.count; slot++) {
        const column *field = builder->state->slots.items[slot];
        type_id type = (type_id)field->entries.type.id;
        /* The value of a column that ends up as a number has no zero byte, so strlen is safe. */
        bool is_number =
            field->form == FORM_PLAIN && (type == TYPE_FLOAT64 || type == TYPE_DECIMAL);
        if (is_number && may_have_pair(&field->fractions) && !warn_of_column(builder, field))
            return false;
    }
    return true;
}
