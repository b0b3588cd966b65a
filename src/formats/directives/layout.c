#include "formats/directives/layout.h"

#include "base/escapes.h"

static const struct {
    const char *zeek_name;
    const char *usual;
} DIRECTIVES[DIRECTIVE_COUNT] = {
    [DIRECTIVE_FIELDS] = {"#fields", ""},
    [DIRECTIVE_TYPES] = {"#types", ""},
    [DIRECTIVE_SEPARATOR] = {"#separator", "\t"},
    [DIRECTIVE_SET_SEPARATOR] = {"#set_separator", ","},
    [DIRECTIVE_EMPTY_FIELD] = {"#empty_field", "(empty)"},
    [DIRECTIVE_UNSET_FIELD] = {"#unset_field", "-"},
};

rowmill_text layout_get(const line_layout *layout, directive_id id)
{
    return layout->values[id].size > 0 ? buffer_text(&layout->values[id])
                                       : text_of(DIRECTIVES[id].usual);
}

static bool set_value(line_layout *layout, directive_id id, rowmill_text value)
{
    layout->values[id].size = 0;
    return buffer_append(&layout->values[id], value.data, value.size);
}

static directive_result apply_w3c(line_layout *layout, rowmill_text line)
{
    rowmill_text name = text_trim(take_until(&line, ':'));
    if (line.data == NULL || !text_equals_ignoring_case(name, TEXT("#Fields")))
        return DIRECTIVE_UNUSED;
    return set_value(layout, DIRECTIVE_FIELDS, text_trim(line)) ? DIRECTIVE_APPLIED
                                                                : DIRECTIVE_OUT_OF_MEMORY;
}

static directive_result apply_zeek(line_layout *layout, rowmill_text line)
{
    /* The separator itself is given after a space, and with escapes. */
    bool sets_separator = text_starts_with(line, TEXT("#separator "));
    rowmill_text name = take_until(
        &line, (char)(sets_separator ? ' ' : layout_get(layout, DIRECTIVE_SEPARATOR).data[0]));
    directive_id id = 0;
    while (id < DIRECTIVE_COUNT && !text_equals(name, text_of(DIRECTIVES[id].zeek_name)))
        id++;
    if (id == DIRECTIVE_COUNT || line.data == NULL)
        return DIRECTIVE_UNUSED;
    if (!set_value(layout, id, line))
        return DIRECTIVE_OUT_OF_MEMORY;
    if (sets_separator)
        layout->values[id].size = escapes_decode(line, layout->values[id].data);
    if (id == DIRECTIVE_FIELDS)
        layout->values[DIRECTIVE_TYPES].size = 0;
    return DIRECTIVE_APPLIED;
}

directive_result layout_apply(line_layout *layout, log_dialect dialect, rowmill_text line)
{
    return dialect == DIALECT_W3C ? apply_w3c(layout, line) : apply_zeek(layout, line);
}

bool layout_save(const line_layout *layout, byte_buffer *saved)
{
    saved->size = 0;
    for (size_t id = 0; id < DIRECTIVE_COUNT; id++) {
        rowmill_text value = buffer_text(&layout->values[id]);
        uint64_t size = value.size;
        if (!buffer_append(saved, &size, sizeof size) ||
            !buffer_append(saved, value.data, value.size))
            return false;
    }
    return true;
}

bool layout_load(line_layout *layout, rowmill_text saved)
{
    for (directive_id id = 0; id < DIRECTIVE_COUNT; id++) {
        uint64_t size = 0;
        text_take(&saved, &size, sizeof size);
        if (!set_value(layout, id, text_take_text(&saved, MIN(size, saved.size))))
            return false;
    }
    return true;
}

void layout_free(line_layout *layout)
{
    for (size_t id = 0; id < DIRECTIVE_COUNT; id++)
        buffer_free(&layout->values[id]);
}
