/* A row is looked up by the bytes of its values, so each value is printed only once. Values that
 * print alike, as NaNs do, then share a partition through the name of its folder. */
#include "write/split/partition_keys.h"

#include <stdlib.h>

#include "base/error.h"
#include "write/text/cells.h"

#define NULL_NAME "__HIVE_DEFAULT_PARTITION__"

enum { BY_VALUES, BY_FOLDER };
enum { MAX_FOLDER_NAME_BYTES = 255, MAX_EXACT_DIGITS = 18 };

static rowmill_status find_column(const struct ArrowSchema *arrow, const char *name, size_t *index,
                                  rowmill_error *error)
{
    const char *near = NULL;
    for (*index = 0; *index < (size_t)arrow->n_children; ++*index) {
        const char *known = arrow->children[*index]->name;
        if (strcmp(known, name) == 0)
            return ROWMILL_OK;
        if (text_distance(text_of(name), text_of(known)) <= strlen(name) / 3)
            near = known;
    }
    if (near != NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "partition_by: there is no column \"%.200s\" (did you mean "
                                 "\"%.200s\"?)",
                                 name, near);
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "partition_by: there is no column \"%.200s\" (a member of a struct "
                             "needs flatten, and a column that appears late needs types)",
                             name);
}

static bool is_key(const partition_keys *keys, size_t index)
{
    for (size_t i = 0; i < keys->column_count; i++)
        if (keys->columns[i].index == index)
            return true;
    return false;
}

static rowmill_status add_column(partition_keys *keys, const struct ArrowSchema *arrow,
                                 const char *name, rowmill_error *error)
{
    size_t index = 0;
    rowmill_status status = find_column(arrow, name, &index, error);
    if (status != ROWMILL_OK)
        return status;
    if (is_key(keys, index))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "partition_by names \"%.200s\" twice",
                                 name);
    value_type type;
    if (!type_from_arrow_format(arrow->children[index]->format, &type) || type.id == TYPE_BINARY)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "partition_by: column \"%.200s\" is nested or binary, and cannot "
                                 "name a folder (try flatten or compute)",
                                 name);
    keys->columns[keys->column_count++] = (key_column){.index = index, .name = text_of(name)};
    return ROWMILL_OK;
}

static rowmill_status divide_schema(partition_keys *keys, const struct ArrowSchema *arrow,
                                    struct ArrowSchema *rest, rowmill_error *error)
{
    size_t count = (size_t)arrow->n_children;
    struct ArrowSchema **fields = arena_allocate(&keys->memory, count * sizeof(void *));
    keys->others = arena_allocate(&keys->memory, count * sizeof *keys->others);
    if (fields == NULL || keys->others == NULL)
        return error_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        if (is_key(keys, i))
            continue;
        fields[keys->other_count] = arrow->children[i];
        keys->others[keys->other_count++] = i;
    }
    if (keys->other_count == 0)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "partition_by names every column, and leaves none for the files");
    *rest = (struct ArrowSchema){
        .format = "+s", .name = "", .n_children = (int64_t)keys->other_count, .children = fields};
    struct ArrowSchema own = {.format = "+s", .children = fields + keys->other_count};
    for (size_t i = 0; i < keys->column_count; i++)
        own.children[own.n_children++] = arrow->children[keys->columns[i].index];
    return text_schema_init(&keys->cells, &own, &(text_options){.is_json = true}, error);
}

rowmill_status partition_keys_init(partition_keys *keys, const struct ArrowSchema *arrow,
                                   const char *const *names, size_t name_count,
                                   struct ArrowSchema *rest, rowmill_error *error)
{
    *keys = (partition_keys){0};
    keys->columns = arena_allocate(&keys->memory, name_count * sizeof *keys->columns);
    if (keys->columns == NULL)
        return error_out_of_memory(error);
    for (size_t i = 0; i < name_count; i++) {
        rowmill_status status = add_column(keys, arrow, names[i], error);
        if (status != ROWMILL_OK)
            return status;
    }
    return divide_schema(keys, arrow, rest, error);
}

void partition_keys_free(partition_keys *keys)
{
    text_schema_free(&keys->cells);
    free((void *)keys->folders.items);
    name_table_free(&keys->numbers);
    arena_free(&keys->memory);
    buffer_free(&keys->key);
    free(keys->runs.items);
    arena_free(&keys->scratch);
}

/* Only pyarrow decodes a column's name, so little is escaped in it. But pyarrow skips a folder
 * that starts with a dot or an underscore. */
static bool is_escaped_in_name(rowmill_text name, size_t at)
{
    unsigned char byte = (unsigned char)name.data[at];
    return byte < ' ' || byte == 0x7F || strchr("%=/\\:*?\"<>|", byte) != NULL ||
           (at == 0 && (byte == '.' || byte == '_'));
}

/* Some readers look for the names of null before they decode a value. */
static bool is_escaped_in_value(rowmill_text value, size_t at)
{
    if (at == 0 &&
        (text_equals(value, TEXT(NULL_NAME)) || text_equals_ignoring_case(value, TEXT("null"))))
        return true;
    char letter = ascii_lower(value.data[at]);
    return (unsigned char)letter < 0x80 && !is_digit(letter) && (letter < 'a' || letter > 'z') &&
           letter != '-' && letter != '_' && letter != '.';
}

static bool append_escaped(byte_buffer *out, rowmill_text text,
                           bool (*is_escaped)(rowmill_text, size_t))
{
    bool ok = true;
    for (size_t at = 0; ok && at < MIN(text.size, MAX_FOLDER_NAME_BYTES); at++)
        ok = is_escaped(text, at) ? buffer_print(out, "%%%02X", (unsigned char)text.data[at])
                                  : buffer_append(out, &text.data[at], 1);
    return ok;
}

/* Readers give the column the type that all its folders' names have. */
static bool note_text(partition_keys *keys, key_column *column, rowmill_text value)
{
    column->has_null_name |= text_equals(value, TEXT(NULL_NAME));
    size_t digits = 0;
    for (size_t i = 0; i < value.size; i++) {
        digits += is_digit(value.data[i]);
        column->has_word |= !is_digit(value.data[i]) && value.data[i] != '.' &&
                            (i > 0 || (value.data[i] != '-' && value.data[i] != '+'));
    }
    if (digits == 0 || column->has_word || column->changed_number != NULL)
        return true;
    const char *first = value.data + (value.data[0] == '-');
    bool is_plain_integer = first + digits == value.data + value.size &&
                            digits <= MAX_EXACT_DIGITS && (*first != '0' || value.size == 1);
    return is_plain_integer ||
           (column->changed_number = arena_copy(&keys->memory, value).data) != NULL;
}

static rowmill_status append_folder(partition_keys *keys, key_column *column,
                                    const text_cells *cells, int64_t row, byte_buffer *path,
                                    rowmill_error *error)
{
    size_t start = path->size;
    char printed[PRINT_CAPACITY];
    rowmill_text value = TEXT(NULL_NAME);
    bool ok = append_escaped(path, column->name, is_escaped_in_name) && buffer_append(path, "=", 1);
    if (cell_is_null(cells, row)) {
        ok = ok && buffer_append(path, value.data, value.size);
    } else {
        bool is_text = cells->field.kind == TEXT_FIELD_STRING;
        value = is_text ? cell_string(cells, row)
                        : text_between(printed, cell_print(printed, cells, row));
        ok = ok && append_escaped(path, value, is_escaped_in_value) &&
             (!is_text || note_text(keys, column, value));
    }
    if (path->size - start > MAX_FOLDER_NAME_BYTES)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                                 "partition_by: in column \"%.100s\", the value that starts with "
                                 "\"%.*s\" is too long for the name of a folder (compute can make "
                                 "a shorter column)",
                                 column->name.data, (int)MIN(value.size, 40), value.data);
    return ok && buffer_append(path, "/", 1) ? ROWMILL_OK : error_out_of_memory(error);
}

/* Returns the copy of `name` that the table holds, or NULL if memory runs out. */
static const char *remember(partition_keys *keys, int scope, rowmill_text name, uint32_t number)
{
    rowmill_text kept = arena_copy(&keys->memory, name);
    return kept.data != NULL && name_table_set(&keys->numbers, (uint64_t)scope, kept, number)
               ? kept.data
               : NULL;
}

static rowmill_status number_folder(partition_keys *keys, rowmill_text path, uint32_t *number,
                                    rowmill_error *error)
{
    *number = name_table_find(&keys->numbers, BY_FOLDER, path);
    if (*number != NAME_NOT_FOUND)
        return ROWMILL_OK;
    if (keys->folders.count == MAX_PARTITIONS)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                                 "partition_by gives more than %d folders (compute can make a "
                                 "column with fewer values)",
                                 MAX_PARTITIONS);
    *number = (uint32_t)keys->folders.count;
    const char *kept = remember(keys, BY_FOLDER, path, *number);
    return kept != NULL && ARRAY_PUSH(&keys->folders, kept) ? ROWMILL_OK
                                                            : error_out_of_memory(error);
}

static rowmill_status number_new_values(partition_keys *keys, const text_cells *cells, int64_t row,
                                        uint32_t *number, rowmill_error *error)
{
    byte_buffer path = {0};
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < keys->column_count && status == ROWMILL_OK; i++)
        status = append_folder(keys, &keys->columns[i], &cells[i], row, &path, error);
    if (status == ROWMILL_OK)
        status = number_folder(keys, buffer_text(&path), number, error);
    buffer_free(&path);
    if (status == ROWMILL_OK && remember(keys, BY_VALUES, buffer_text(&keys->key), *number) == NULL)
        return error_out_of_memory(error);
    return status;
}

/* Returns the bytes of a value, whose `data` is NULL for a null. */
HOT_INLINE rowmill_text stored_value(const text_cells *cells, int64_t row)
{
    if (cell_is_null(cells, row))
        return (rowmill_text){NULL, 0};
    if (cells->field.kind == TEXT_FIELD_STRING)
        return cell_string(cells, row);
    if (cells->field.type.id == TYPE_BOOL)
        return bit_at(cells->values, row) ? TEXT("1") : TEXT("0");
    size_t width = type_width(cells->field.type);
    return (rowmill_text){(const char *)cells->values + (size_t)row * width, width};
}

/* The key has the size of each value before its bytes. */
static bool make_key(partition_keys *keys, const text_cells *cells, int64_t row)
{
    byte_buffer *key = &keys->key;
    key->size = 0;
    for (size_t i = 0; i < keys->column_count; i++) {
        rowmill_text value = stored_value(&cells[i], row);
        uint32_t size = value.data != NULL ? (uint32_t)value.size : UINT32_MAX;
        if (!buffer_reserve(key, sizeof size + value.size))
            return false;
        char *out = mempcpy(key->data + key->size, &size, sizeof size);
        if (value.data != NULL)
            memcpy(out, value.data, value.size);
        key->size += sizeof size + value.size;
    }
    return true;
}

static rowmill_status find_runs(partition_keys *keys, const text_cells *cells, int64_t row_count,
                                rowmill_error *error)
{
    keys->runs.count = 0;
    uint32_t previous = NAME_NOT_FOUND;
    for (int64_t row = 0; row < row_count; row++) {
        if (!make_key(keys, cells, row))
            return error_out_of_memory(error);
        uint32_t number = name_table_find(&keys->numbers, BY_VALUES, buffer_text(&keys->key));
        if (number == NAME_NOT_FOUND) {
            rowmill_status status = number_new_values(keys, cells, row, &number, error);
            if (status != ROWMILL_OK)
                return status;
        }
        if (number != previous && !ARRAY_PUSH(&keys->runs, (row_run){row, 0, number}))
            return error_out_of_memory(error);
        keys->runs.items[keys->runs.count - 1].count++;
        previous = number;
    }
    return ROWMILL_OK;
}

rowmill_status partition_keys_split(partition_keys *keys, const struct ArrowArray *array,
                                    struct ArrowArray *rest, rowmill_error *error)
{
    arena_clear(&keys->scratch);
    *rest = *array;
    rest->n_children = (int64_t)keys->other_count;
    rest->children = arena_allocate(&keys->scratch, (size_t)array->n_children * sizeof(void *));
    if (rest->children == NULL)
        return error_out_of_memory(error);
    for (size_t i = 0; i < keys->other_count; i++)
        rest->children[i] = array->children[keys->others[i]];
    struct ArrowArray own = *array;
    own.n_children = (int64_t)keys->column_count;
    own.children = rest->children + keys->other_count;
    for (size_t i = 0; i < keys->column_count; i++)
        own.children[i] = array->children[keys->columns[i].index];
    const text_cells *cells = text_cells_new(&keys->cells, &own, &keys->scratch);
    return cells != NULL ? find_runs(keys, cells->children, array->length, error)
                         : error_out_of_memory(error);
}

static bool review_column(const key_column *column, warning_list *warnings)
{
    const char *name = column->name.data;
    bool has_escape = false;
    for (size_t at = 0; at < column->name.size; at++)
        has_escape |= is_escaped_in_name(column->name, at);
    return (!has_escape || warnings_add(warnings,
                                        "partition_by: the name \"%.200s\" is escaped in the "
                                        "folders, and only pyarrow decodes it (try rename)",
                                        name)) &&
           (!column->has_null_name ||
            warnings_add(warnings,
                         "partition_by: column \"%.200s\" has the text " NULL_NAME
                         ", which pyarrow and polars read from a folder's name as null",
                         name)) &&
           (column->has_word || column->changed_number == NULL ||
            warnings_add(warnings,
                         "partition_by: column \"%.200s\" has text such as \"%.200s\", which "
                         "readers take for a number in a folder's name (tell the reader its type)",
                         name, column->changed_number));
}

bool partition_keys_review(const partition_keys *keys, warning_list *warnings)
{
    bool ok = true;
    for (size_t i = 0; ok && i < keys->column_count; i++)
        ok = review_column(&keys->columns[i], warnings);
    return ok;
}
