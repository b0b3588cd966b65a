#include "plan/options.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/name_table.h"
#include "plan/adapter_options.h"

typedef struct {
    char *key; /* NULL in a list. */
    char *value;
} entry;

typedef struct {
    char *name;
    ARRAY_OF(entry) entries;
    name_table keys; /* Maps each key to its index in `entries`. */
    bool is_single;
} option;

struct rowmill_options {
    ARRAY_OF(option) given;
    ARRAY_OF(const rowmill_adapter *) adapters;
    rowmill_options *adapter_types; /* See options_set_adapter_types. */
};

static void free_option(option *freed)
{
    for (size_t i = 0; i < freed->entries.count; i++) {
        free(freed->entries.items[i].key);
        free(freed->entries.items[i].value);
    }
    free(freed->entries.items);
    name_table_free(&freed->keys);
    free(freed->name);
}

rowmill_options *rowmill_options_new(void)
{
    return calloc(1, sizeof(rowmill_options));
}

void rowmill_options_free(rowmill_options *options)
{
    if (options == NULL)
        return;
    for (size_t i = 0; i < options->given.count; i++)
        free_option(&options->given.items[i]);
    free(options->given.items);
    free(options->adapters.items);
    rowmill_options_free(options->adapter_types);
    free(options);
}

static option *find_option(const rowmill_options *options, const char *name)
{
    for (size_t i = 0; options != NULL && i < options->given.count; i++)
        if (strcmp(options->given.items[i].name, name) == 0)
            return &options->given.items[i];
    return NULL;
}

/* On failure the option is unchanged. */
static bool put_entry(option *target, const char *key, const char *value)
{
    entry made = {NULL, text_copy(text_of(value))};
    if (made.value == NULL)
        return false;
    uint32_t index = key == NULL ? NAME_NOT_FOUND : name_table_find(&target->keys, 0, text_of(key));
    if (index < target->entries.count) {
        free(target->entries.items[index].value);
        target->entries.items[index].value = made.value;
        return true;
    }
    bool has_room = ARRAY_RESERVE(&target->entries, 1);
    if (has_room && key != NULL) {
        made.key = text_copy(text_of(key));
        has_room = made.key != NULL && name_table_set(&target->keys, 0, text_of(made.key),
                                                      (uint32_t)target->entries.count);
    }
    if (!has_room) {
        free(made.key);
        free(made.value);
        return false;
    }
    target->entries.items[target->entries.count++] = made;
    target->is_single = false;
    return true;
}

/* Makes the option hold this one entry, or none if `value` is NULL. */
static rowmill_status replace_option(rowmill_options *options, const char *name, const char *key,
                                     const char *value, bool is_single)
{
    option made = {.name = text_copy(text_of(name))};
    if (made.name == NULL || (value != NULL && !put_entry(&made, key, value)) ||
        !ARRAY_RESERVE(&options->given, 1)) {
        free_option(&made);
        return ROWMILL_OUT_OF_MEMORY;
    }
    made.is_single = is_single;
    option *place = find_option(options, name);
    if (place != NULL)
        free_option(place);
    else
        place = &options->given.items[options->given.count++];
    *place = made;
    return ROWMILL_OK;
}

rowmill_status rowmill_options_set(rowmill_options *options, const char *name, const char *value)
{
    return replace_option(options, name, NULL, value, value != NULL);
}

rowmill_status rowmill_options_put(rowmill_options *options, const char *name, const char *key,
                                   const char *value)
{
    option *found = find_option(options, name);
    if (found == NULL)
        return replace_option(options, name, key, value, false);
    return put_entry(found, key, value) ? ROWMILL_OK : ROWMILL_OUT_OF_MEMORY;
}

rowmill_status rowmill_options_add(rowmill_options *options, const char *name, const char *value)
{
    return rowmill_options_put(options, name, NULL, value);
}

static bool copy_option(rowmill_options *copy, const option *source)
{
    if (rowmill_options_set(copy, source->name, NULL) != ROWMILL_OK)
        return false;
    option *made = &copy->given.items[copy->given.count - 1];
    for (size_t i = 0; i < source->entries.count; i++)
        if (!put_entry(made, source->entries.items[i].key, source->entries.items[i].value))
            return false;
    made->is_single = source->is_single;
    return true;
}

rowmill_options *options_copy(const rowmill_options *options)
{
    rowmill_options *copy = rowmill_options_new();
    if (copy == NULL || options == NULL)
        return copy;
    bool copied = options_set_adapter_types(copy, options->adapter_types);
    for (size_t i = 0; copied && i < options->given.count; i++)
        copied = copy_option(copy, &options->given.items[i]);
    for (size_t i = 0; copied && i < options->adapters.count; i++)
        copied = ARRAY_PUSH(&copy->adapters, options->adapters.items[i]);
    if (copied)
        return copy;
    rowmill_options_free(copy);
    return NULL;
}

bool options_set_adapter_types(rowmill_options *options, const rowmill_options *declared)
{
    rowmill_options_free(options->adapter_types);
    options->adapter_types = declared != NULL ? options_copy(declared) : NULL;
    return declared == NULL || options->adapter_types != NULL;
}

const rowmill_options *options_adapter_types(const rowmill_options *options)
{
    return options != NULL ? options->adapter_types : NULL;
}

const char *options_get_entry(const rowmill_options *options, const char *name, const char *key)
{
    const option *found = find_option(options, name);
    uint32_t index =
        found != NULL ? name_table_find(&found->keys, 0, text_of(key)) : NAME_NOT_FOUND;
    return index != NAME_NOT_FOUND ? found->entries.items[index].value : NULL;
}

bool options_has(const rowmill_options *options, const char *name)
{
    return find_option(options, name) != NULL;
}

bool options_is_single(const rowmill_options *options, const char *name)
{
    const option *found = find_option(options, name);
    return found != NULL && found->is_single;
}

size_t options_count(const rowmill_options *options, const char *name)
{
    const option *found = find_option(options, name);
    return found == NULL ? 0 : found->entries.count;
}

const char *rowmill_options_name_at(const rowmill_options *options, size_t index)
{
    return options != NULL && index < options->given.count ? options->given.items[index].name
                                                           : NULL;
}

const char *rowmill_options_get(const rowmill_options *options, const char *name)
{
    const option *found = find_option(options, name);
    for (size_t i = found == NULL ? 0 : found->entries.count; i-- > 0;)
        if (found->entries.items[i].key == NULL)
            return found->entries.items[i].value;
    return NULL;
}

bool rowmill_options_get_at(const rowmill_options *options, const char *name, size_t index,
                            const char **key, const char **value)
{
    const option *found = find_option(options, name);
    if (found == NULL || index >= found->entries.count)
        return false;
    if (key != NULL)
        *key = found->entries.items[index].key;
    *value = found->entries.items[index].value;
    return true;
}

rowmill_status rowmill_options_get_bool(const rowmill_options *options, const char *name,
                                        bool *value, rowmill_error *error)
{
    static const char *const WORDS[] = {"false", "true", NULL};
    int choice = -1;
    rowmill_status status = options_get_choice(options, name, WORDS, &choice, error);
    if (choice >= 0)
        *value = choice == 1;
    return status;
}

/* The bytes in a unit such as "kB" or "MiB", or 0 if the text is not a unit. */
static int64_t unit_size(rowmill_text unit)
{
    if (unit.size == 0 || text_equals_ignoring_case(unit, TEXT("B")))
        return 1;
    rowmill_text suffix = {unit.data + 1, unit.size - 1};
    int64_t step = text_equals_ignoring_case(suffix, TEXT("iB")) ? 1024 : 1000;
    if (step == 1000 && !text_equals_ignoring_case(suffix, TEXT("B")))
        return 0;
    int64_t size = step;
    for (const char *prefix = "kmgt"; *prefix != '\0'; prefix++, size *= step)
        if (*prefix == ascii_lower(unit.data[0]))
            return size;
    return 0;
}

/* A number may have a fraction only if it has a unit, as in "1.5GiB". */
static bool read_count(const char *text, int64_t *count)
{
    __int128_t digits = 0;
    __int128_t divisor = 1;
    const char *point = NULL;
    if (!is_digit(*text))
        return false;
    for (; is_digit(*text) || (*text == '.' && point == NULL); text++) {
        if (*text == '.') {
            point = text;
            continue;
        }
        digits = digits * 10 + (*text - '0');
        divisor *= point == NULL ? 1 : 10;
        if (MAX(digits, divisor) > INT64_MAX)
            return false;
    }
    int64_t unit = unit_size(text_trim(text_of(text)));
    __int128_t total = digits * unit / divisor;
    if (unit == 0 || (unit == 1 && point != NULL) || total > INT64_MAX)
        return false;
    *count = (int64_t)total;
    return true;
}

static rowmill_status take_count(const char *name, const char *text, int64_t *value,
                                 rowmill_error *error)
{
    if (text == NULL || read_count(text, value))
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "%s: \"%.200s\" is not a count (give a whole number from 0 to 2^63-1, "
                             "or a size such as 256MiB)",
                             name, text);
}

rowmill_status rowmill_options_get_count(const rowmill_options *options, const char *name,
                                         int64_t *value, rowmill_error *error)
{
    return take_count(name, rowmill_options_get(options, name), value, error);
}

rowmill_status options_get_entry_count(const rowmill_options *options, const char *name,
                                       const char *key, int64_t *value, rowmill_error *error)
{
    return take_count(name, options_get_entry(options, name, key), value, error);
}

rowmill_status options_get_choice(const rowmill_options *options, const char *name,
                                  const char *const *words, int *choice, rowmill_error *error)
{
    const char *text = rowmill_options_get(options, name);
    if (text == NULL)
        return ROWMILL_OK;
    for (int i = 0; words[i] != NULL; i++) {
        if (text_equals_ignoring_case(text_of(text), text_of(words[i]))) {
            *choice = i;
            return ROWMILL_OK;
        }
    }
    byte_buffer listed = {0};
    bool printed = true;
    for (size_t i = 0; printed && words[i] != NULL; i++) {
        const char *joint = words[i + 1] == NULL ? " or " : ", ";
        printed = buffer_print(&listed, "%s%s", i == 0 ? "" : joint, words[i]);
    }
    rowmill_status status =
        printed ? rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s must be %s, not \"%.200s\"",
                                    name, buffer_text(&listed).data, text)
                : error_out_of_memory(error);
    buffer_free(&listed);
    return status;
}

rowmill_status rowmill_options_add_adapter(rowmill_options *options, const rowmill_adapter *adapter,
                                           rowmill_error *error)
{
    rowmill_status status = adapter_check(adapter, error);
    if (status != ROWMILL_OK)
        return status;
    for (size_t i = 0; i < options->adapters.count; i++) {
        if (strcmp(options->adapters.items[i]->name, adapter->name) == 0) {
            options->adapters.items[i] = adapter;
            return ROWMILL_OK;
        }
    }
    return ARRAY_PUSH(&options->adapters, adapter) ? ROWMILL_OK : error_out_of_memory(error);
}

const rowmill_adapter *options_adapter_at(const rowmill_options *options, size_t index)
{
    return options != NULL && index < options->adapters.count ? options->adapters.items[index]
                                                              : NULL;
}
