#include "formats/directives/zeek_values.h"

#include "formats/directives/layout.h"
#include "value/print.h"

/* The builder may read past the end of a value, so these are padded. */
static const char BOOL_WORDS[2][sizeof "false" + COPY_SLACK] = {"false", "true"};

zeek_type zeek_type_of(rowmill_text name)
{
    static const struct {
        const char *name;
        zeek_kind kind;
    } KINDS[] = {{"string", ZEEK_STRING}, {"enum", ZEEK_STRING}, {"addr", ZEEK_STRING},
                 {"subnet", ZEEK_STRING}, {"bool", ZEEK_BOOL},   {"time", ZEEK_TIME}};
    rowmill_text outer = take_until(&name, '[');
    zeek_type type = {.is_list = name.data != NULL};
    name = type.is_list ? take_until(&name, ']') : outer;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (text_equals(name, text_of(KINDS[i].name)))
            type.kind = KINDS[i].kind;
    return type;
}

/* Reads seconds since 1970, such as 1300475167.096535. */
static bool read_microseconds(rowmill_text text, int64_t *microseconds)
{
    enum { MAX_SECOND_DIGITS = 11, FRACTION_DIGITS = 6 };
    rowmill_text seconds = take_until(&text, '.');
    if (seconds.size == 0 || seconds.size > MAX_SECOND_DIGITS || text.size > FRACTION_DIGITS)
        return false;
    *microseconds = 0;
    for (size_t i = 0; i < seconds.size + FRACTION_DIGITS; i++) {
        size_t place = i - seconds.size;
        int digit = i < seconds.size ? seconds.data[i] : place < text.size ? text.data[place] : '0';
        if (!is_digit((char)digit))
            return false;
        *microseconds = *microseconds * 10 + (digit - '0');
    }
    return true;
}

static rowmill_text time_as_iso(rowmill_builder *builder, rowmill_text text)
{
    int64_t microseconds = 0;
    char *iso =
        read_microseconds(text, &microseconds) ? builder_scratch(builder, PRINT_CAPACITY) : NULL;
    if (iso == NULL)
        return text;
    char *end = print_timestamp(iso, microseconds, 6);
    *end++ = 'Z';
    return text_between(iso, end);
}

/* A column that is declared as another type gets the value as it is written. */
static bool admits(const column *field, type_id id)
{
    const declared_type *declared = column_follow_alias(field)->declared;
    return declared == NULL || declared->type.id == id;
}

static void put_value(rowmill_builder *builder, column *field, zeek_kind kind, rowmill_text text)
{
    if (kind == ZEEK_BOOL && text.size == 1 && (*text.data == 'T' || *text.data == 'F') &&
        admits(field, TYPE_BOOL))
        text = text_of(BOOL_WORDS[*text.data == 'T']);
    else if (kind == ZEEK_TIME && admits(field, TYPE_TIMESTAMP))
        text = time_as_iso(builder, text);
    builder_put_text(builder, field, text,
                     column_wants_source(field) ? TEXT_SOURCE
                     : kind == ZEEK_STRING      ? TEXT_STRING
                                                : TEXT_PLAIN);
}

void zeek_put(rowmill_builder *builder, column *field, zeek_type type, const zeek_marks *marks,
              rowmill_text text)
{
    bool is_empty = text_equals(text, marks->empty);
    const declared_type *declared = column_follow_alias(field)->declared;
    if (!type.is_list || (declared != NULL && declared->form == DECLARED_PLAIN)) {
        put_value(builder, field, type.kind, (rowmill_text){text.data, is_empty ? 0 : text.size});
        return;
    }
    column *item = column_wants_source(field) ? NULL : builder_open_list(builder, field);
    if (item == NULL) {
        builder_put_text(builder, field, text, TEXT_SOURCE);
        return;
    }
    while (!is_empty && text.data != NULL) {
        rowmill_text value = take_until(&text, marks->set_separator);
        if (text_equals(value, marks->unset))
            builder_put_null(builder, item);
        else
            put_value(
                builder, item, type.kind,
                (rowmill_text){value.data, text_equals(value, marks->empty) ? 0 : value.size});
    }
    builder_close_list(builder, field);
}
