/* Puts JSON values that are not read in the order of the file: pivoted items, the cells of a table
 * that is stored by columns, and the structs of `context`. Nothing here is predicted.
 *
 * Every value must have been validated by the same scanner, so no call can fail. */
#ifndef FORMATS_JSON_PUT_VALUE_H
#define FORMATS_JSON_PUT_VALUE_H

#include "formats/json/shape.h"
#include "table/row/put.h"

typedef struct {
    rowmill_builder *builder;
    json_scanner *scanner;
    const json_shape *shape;
} json_putter;

/* Resolves escapes into memory that lasts until the row ends. Returns false if memory runs out. */
HOT_INLINE bool json_decode_for_row(rowmill_builder *builder, json_scalar *token)
{
    if (LIKELY(!token->has_escapes))
        return true;
    char *out = builder_scratch(builder, token->text.size);
    if (out != NULL)
        token->text = json_unescape(token->text, out);
    return out != NULL;
}

/* If memory runs out, the builder fails the row. */
HOT_INLINE void json_put_scalar(rowmill_builder *builder, column *field, json_scalar *token)
{
    if (token->text.data == NULL)
        builder_put_null(builder, field);
    else if (UNLIKELY(token->has_half_pair))
        builder_refuse_text(builder, field, token->text,
                            "it has half of a surrogate pair, which is no character");
    else if (!column_is_wanted(field) || json_decode_for_row(builder, token))
        builder_put_text(builder, field, token->text, token->kind);
}

/* These return the end of the value at `at`. */
const char *json_put_value(const json_putter *putter, column *field, const char *at);

/* Puts a member of the open struct or map `parent`. If `pivot` names it, it puts the fields that
 * its items name instead. */
const char *json_put_member(const json_putter *putter, column *parent, rowmill_text name,
                            const char *at);

#endif
