#include "table/column/trailing_zeros.h"

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/put_route.h"

void builder_start_keeping_fractions(rowmill_builder *builder)
{
    builder->state->keeps_fractions = true;
    builder_choose_routes(builder);
}

void column_keep_fraction(rowmill_builder *builder, const column *field, rowmill_text text)
{
    text = text_trim(text);
    size_t whole = text.size;
    while (whole > 0 && is_digit(text.data[whole - 1]))
        whole--;
    size_t places = text.size - whole;
    if (whole == 0 || places == 0 || (text.data[whole - 1] != '.' && text.data[whole - 1] != ','))
        return;
    kept_fractions *kept = &builder->state->slots.items[field->slot]->fractions;
    kept->has_mixed_places |= kept->texts.size > 0 && kept->places != places;
    kept->has_padding |= places > 1 && text.data[text.size - 1] == '0';
    kept->places = places;
    if (!buffer_append(&kept->texts, text.data, text.size))
        builder_run_out_of_memory(builder);
    else
        kept->texts.size++;
}

static rowmill_text without_padding(rowmill_text text)
{
    while (text.data[text.size - 1] == '0' && is_digit(text.data[text.size - 2]))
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
        if (is_number && field->fractions.has_mixed_places && field->fractions.has_padding &&
            !warn_of_column(builder, field))
            return false;
    }
    return true;
}
