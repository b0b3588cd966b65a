#include "exec/input/format_registry.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/error.h"
#include "formats/formats.h"
#include "plan/adapter_options.h"
#include "plan/option_list.h"
#include "plan/options.h"

/* What a matching extension adds to the score that an adapter gives itself. */
enum { EXTENSION_SCORE = 50 };

static const rowmill_adapter *const BUILT_IN[] = {
    &XML_ADAPTER,   &CRYSTAL_ADAPTER, &JSON_ADAPTER, &CSV_ADAPTER,   &LOGFMT_ADAPTER,
    &REGEX_ADAPTER, &W3C_ADAPTER,     &ZEEK_ADAPTER, &FIXED_ADAPTER, &XLSX_ADAPTER};

/* Returns NULL past the last adapter. Plug-ins come first, newest first, so that one can take over
 * the name of a built-in format. */
static const rowmill_adapter *adapter_at(const rowmill_options *options, size_t index)
{
    size_t plug_ins = 0;
    while (options_adapter_at(options, plug_ins) != NULL)
        plug_ins++;
    if (index < plug_ins)
        return options_adapter_at(options, plug_ins - 1 - index);
    return index - plug_ins < COUNT_OF(BUILT_IN) ? BUILT_IN[index - plug_ins] : NULL;
}

static bool is_listed(const char *const *names, const char *name)
{
    for (; names != NULL && *names != NULL; names++)
        if (text_equals_ignoring_case(text_of(*names), text_of(name)))
            return true;
    return false;
}

input_form format_reads(const rowmill_adapter *adapter)
{
    if (adapter->flags & ROWMILL_ADAPTER_CONTAINER)
        return READS_CONTAINER;
    return adapter->flags & ROWMILL_ADAPTER_RAW_BYTES ? READS_BYTES : READS_TEXT;
}

bool format_some_read(const rowmill_options *options, input_form form)
{
    for (size_t i = 0; adapter_at(options, i) != NULL; i++)
        if (format_reads(adapter_at(options, i)) == form)
            return true;
    return false;
}

static rowmill_status find_named_adapter(const rowmill_options *options, const char *name,
                                         const rowmill_adapter **found, rowmill_error *error)
{
    for (size_t i = 0; (*found = adapter_at(options, i)) != NULL; i++)
        if (text_equals_ignoring_case(text_of((*found)->name), text_of(name)))
            return ROWMILL_OK;
    byte_buffer names = {0};
    bool ok = true;
    for (size_t i = 0; ok && adapter_at(options, i) != NULL; i++)
        ok = buffer_print(&names, "%s%s", i > 0 ? ", " : "", adapter_at(options, i)->name);
    rowmill_status status = ok ? rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                                   "format: \"%s\" is none of %s", name, names.data)
                               : error_out_of_memory(error);
    buffer_free(&names);
    return status;
}

/* Whether an option is set that `adapter` takes and `other` does not. */
static bool has_option_of(const rowmill_options *options, const rowmill_adapter *adapter,
                          const rowmill_adapter *other)
{
    for (const char *const *name = adapter->options; *name != NULL; name++)
        if (options_has(options, *name) && !adapter_has_option(other, *name))
            return true;
    return false;
}

/* A log can also be read as delimited text, and an option of CSV asks for that. */
static bool yields_to_csv(const rowmill_options *options, const rowmill_adapter *adapter)
{
    return (adapter == &REGEX_ADAPTER || adapter == &W3C_ADAPTER || adapter == &ZEEK_ADAPTER) &&
           has_option_of(options, &CSV_ADAPTER, adapter);
}

const rowmill_adapter *format_recognize(const rowmill_options *options, rowmill_text head,
                                        const char *extension, unsigned forms)
{
    const rowmill_adapter *best = NULL;
    const rowmill_adapter *adapter = NULL;
    int best_score = 0;
    if ((forms & READS_TEXT) && has_option_of(options, &REGEX_ADAPTER, &CSV_ADAPTER))
        return &REGEX_ADAPTER;
    if ((forms & READS_TEXT) && options_has(options, "widths"))
        return &FIXED_ADAPTER;
    for (size_t i = 0; (adapter = adapter_at(options, i)) != NULL; i++) {
        if (!(format_reads(adapter) & forms))
            continue;
        int score = (adapter->recognize != NULL ? adapter->recognize(head) : 0) +
                    (is_listed(adapter->extensions, extension) ? EXTENSION_SCORE : 0);
        if (score > best_score && !yields_to_csv(options, adapter)) {
            best = adapter;
            best_score = score;
        }
    }
    return best;
}

static rowmill_status check_option_names(const rowmill_options *options,
                                         const rowmill_adapter *adapter,
                                         const char *const *own_names, rowmill_error *error)
{
    const unsigned scopes = SCOPE_TABLE | SCOPE_SCAN | SCOPE_PARTITION;
    const char *name = NULL;
    for (size_t i = 0; (name = rowmill_options_name_at(options, i)) != NULL; i++) {
        if (option_list_has(scopes, own_names, name))
            continue;
        const rowmill_adapter *other = NULL;
        for (size_t at = 0; (other = adapter_at(options, at)) != NULL; at++)
            if (adapter_has_option(other, name))
                return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                         "%s is an option of the %s format, but the input is read "
                                         "as %s (leave it out, or set format)",
                                         name, other->name, adapter->name);
    }
    return option_list_check_names(options, scopes, own_names, error);
}

static rowmill_status check_kind(const rowmill_options *options, const rowmill_option *option,
                                 rowmill_error *error)
{
    bool takes_many = option->kind == ROWMILL_OPTION_LIST || option->kind == ROWMILL_OPTION_MAPPING;
    const char *key = NULL;
    const char *value = NULL;
    for (size_t i = 0; rowmill_options_get_at(options, option->name, i, &key, &value); i++)
        if ((key != NULL) != (option->kind == ROWMILL_OPTION_MAPPING) || (i > 0 && !takes_many))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s takes %s", option->name,
                                     !takes_many                           ? "one value"
                                     : option->kind == ROWMILL_OPTION_LIST ? "a list"
                                                                           : "a mapping");
    if (option->kind == ROWMILL_OPTION_COUNT)
        return rowmill_options_get_count(options, option->name, &(int64_t){0}, error);
    if (option->kind == ROWMILL_OPTION_FLAG)
        return rowmill_options_get_bool(options, option->name, &(bool){false}, error);
    return ROWMILL_OK;
}

rowmill_status format_check_options(const rowmill_options *options, const rowmill_adapter *adapter,
                                    rowmill_error *error)
{
    if ((adapter->flags & ROWMILL_ADAPTER_RAW_BYTES) && options_has(options, "encoding"))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "encoding is set, but %s is no format of text (leave it out)",
                                 adapter->name);
    const char **names = adapter_list_options(adapter);
    if (names == NULL)
        return error_out_of_memory(error);
    rowmill_status status = check_option_names(options, adapter, names, error);
    free((void *)names);
    for (const rowmill_option *option = adapter_typed_options(adapter);
         status == ROWMILL_OK && option->name != NULL; option++)
        status = check_kind(options, option, error);
    return status;
}

bool format_is_built_in(const rowmill_adapter *adapter)
{
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++)
        if (BUILT_IN[i] == adapter)
            return true;
    return false;
}

rowmill_status format_choose(const rowmill_options *options, rowmill_text head,
                             const char *extension, const rowmill_adapter **adapter,
                             rowmill_error *error)
{
    const char *name = rowmill_options_get(options, "format");
    rowmill_status status = ROWMILL_OK;
    if (name != NULL)
        status = find_named_adapter(options, name, adapter, error);
    else if ((*adapter = format_recognize(options, head, extension, READS_TEXT)) == NULL)
        return rowmill_error_set(
            error, ROWMILL_PARSE_ERROR,
            "the format is none that rowmill knows by its first bytes (set format, or encoding "
            "if it is UTF-16)");
    return *adapter != NULL ? format_check_options(options, *adapter, error) : status;
}
