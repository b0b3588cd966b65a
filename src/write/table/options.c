#include "write/table/options.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "plan/option_list.h"
#include "plan/options.h"
#include "write/parquet/encoding/bloom_filter.h"

static const char *const FORMAT_NAMES[] = {"parquet", "csv", "tsv", "jsonl"};

typedef struct {
    const char *extension;
    const char *name;
} extension_meaning;

static const extension_meaning FORMAT_EXTENSIONS[] = {
    {".parquet", "parquet"}, {".pq", "parquet"},   {".csv", "csv"}, {".tsv", "tsv"},
    {".jsonl", "jsonl"},     {".ndjson", "jsonl"}, {NULL, NULL}};

static const extension_meaning CODEC_EXTENSIONS[] = {
    {".gz", "gzip"}, {".zst", "zstd"}, {".lz4", "lz4"}, {".bz2", "bz2"}, {NULL, NULL}};

const char *write_format_name(write_format format)
{
    return FORMAT_NAMES[format];
}

/* `codec` is the name of a text's compression, or NULL. */
static bool set_extension(write_options *options, const char *codec)
{
    const extension_meaning *meaning = CODEC_EXTENSIONS;
    while (meaning->name != NULL &&
           (codec == NULL || !text_equals_ignoring_case(text_of(codec), text_of(meaning->name))))
        meaning++;
    char extension[16];
    (void)snprintf(extension, sizeof extension, ".%s%s", FORMAT_NAMES[options->format],
                   meaning->extension != NULL ? meaning->extension : "");
    options->extension = arena_copy(&options->names, text_of(extension)).data;
    return options->extension != NULL;
}

/* Removes a known extension from the end of `name`, and returns what it means, or NULL. */
static const char *take_extension(rowmill_text *name, const extension_meaning *meanings)
{
    for (; meanings->extension != NULL; meanings++) {
        rowmill_text extension = text_of(meanings->extension);
        if (name->size < extension.size)
            continue;
        rowmill_text ending = {name->data + name->size - extension.size, extension.size};
        if (text_equals_ignoring_case(ending, extension)) {
            name->size -= extension.size;
            return meanings->name;
        }
    }
    return NULL;
}

static rowmill_status find_format(const char *to, write_format *format, rowmill_error *error)
{
    for (size_t i = 0; to != NULL && i < COUNT_OF(FORMAT_NAMES); i++) {
        if (strcmp(to, FORMAT_NAMES[i]) == 0) {
            *format = (write_format)i;
            return ROWMILL_OK;
        }
    }
    if (to != NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "to: there is no output format \"%.200s\" (try parquet, csv, tsv "
                                 "or jsonl; Python and the command also write arrow and arrows)",
                                 to);
    return rowmill_error_set(
        error, ROWMILL_PLAN_ERROR,
        "cannot tell the output's format: end its name in .parquet, .csv, .tsv or .jsonl, or give "
        "that as to (--to); text may add .gz, .zst, .lz4 or .bz2; Python and the command also "
        "write .arrow and .arrows");
}

/* Leaves `value` as it is if the option is not set. */
static rowmill_status read_integer(const rowmill_options *options, const char *name, int64_t *value,
                                   rowmill_error *error)
{
    const char *text = rowmill_options_get(options, name);
    if (text == NULL)
        return ROWMILL_OK;
    char *end = NULL;
    *value = strtoll(text, &end, 10);
    if (end != text && *end == '\0')
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s: \"%.200s\" is not a whole number",
                             name, text);
}

static rowmill_status read_compression(const rowmill_options *options, compression_use use,
                                       const char *implied, compression_choice *compression,
                                       rowmill_error *error)
{
    int64_t level = 0;
    rowmill_status status = read_integer(options, "compression_level", &level, error);
    if (status != ROWMILL_OK)
        return status;
    const char *name = rowmill_options_get(options, "compression");
    bool has_level = rowmill_options_get(options, "compression_level") != NULL;
    return compression_choose(use, name != NULL ? name : implied, has_level ? &level : NULL,
                              compression, error);
}

/* Returns NULL if memory runs out. */
static const char **copy_list(const rowmill_options *options, const char *name, arena *memory)
{
    size_t count = options_count(options, name);
    const char **items = arena_allocate(memory, count * sizeof *items);
    const char *item = NULL;
    for (size_t i = 0;
         items != NULL && i < count && rowmill_options_get_at(options, name, i, NULL, &item); i++)
        if ((items[i] = arena_copy(memory, text_of(item)).data) == NULL)
            return NULL;
    return items;
}

static rowmill_status read_bloom_filters(const rowmill_options *options, write_options *result,
                                         rowmill_error *error)
{
    size_t count = options_count(options, "bloom_filters");
    if (count > 0 && !HAS_BLOOM_FILTERS)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "bloom_filters: this build of rowmill has none (install "
                                 "libxxhash-dev and build it again)");
    result->parquet.bloom_filter_count = count;
    result->parquet.bloom_filters = copy_list(options, "bloom_filters", &result->names);
    return result->parquet.bloom_filters != NULL ? ROWMILL_OK : error_out_of_memory(error);
}

static rowmill_status read_folder_options(const rowmill_options *options, write_options *result,
                                          rowmill_error *error)
{
    static const char *const ACTIONS[] = {"fail", "append", "replace", NULL};
    result->partition_count = options_count(options, "partition_by");
    result->partition_by = copy_list(options, "partition_by", &result->names);
    if (result->partition_by == NULL)
        return error_out_of_memory(error);
    rowmill_status status =
        rowmill_options_get_count(options, "max_file_size", &result->max_file_size, error);
    if (status != ROWMILL_OK)
        return status;
    if (options_has(options, "max_file_size") && result->max_file_size < 1)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "max_file_size is a positive size, such as 128MB");
    if (options_has(options, "if_exists") && !writes_parts(result))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "if_exists is only for a database, or with partition_by or "
                                 "max_file_size");
    result->if_exists = COUNT_OF(ACTIONS) - 1;
    return options_get_choice(options, "if_exists", ACTIONS, &result->if_exists, error);
}

static rowmill_status read_parquet_options(const rowmill_options *options, write_options *result,
                                           rowmill_error *error)
{
    static const char *const VERSIONS[] = {"1", "2", NULL};
    parquet_options *parquet = &result->parquet;
    int version_index = 0;
    rowmill_status status =
        options_get_choice(options, "parquet_version", VERSIONS, &version_index, error);
    if (status != ROWMILL_OK)
        return status;
    parquet->version = version_index + 1;
    parquet->row_group_bytes = parquet_row_group_bytes(result->memory);
    parquet->wide_group_memory = parquet_wide_group_memory(result->memory);
    if (rowmill_options_get(options, "row_group_size") != NULL &&
        (read_integer(options, "row_group_size", &parquet->row_group_rows, NULL) != ROWMILL_OK ||
         parquet->row_group_rows < 1))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "row_group_size is a positive number of rows");
    status = read_compression(options, COMPRESSES_PAGES, NULL, &parquet->compression, error);
    if (status != ROWMILL_OK)
        return status;
    status = kernel_choose(&parquet->kernel, error);
    if (status != ROWMILL_OK)
        return status;
    return read_bloom_filters(options, result, error);
}

static bool can_delimit(rowmill_text text)
{
    size_t characters = 0;
    for (size_t i = 0; i < text.size; i++)
        characters += ((uint8_t)text.data[i] & 0xC0) != 0x80;
    if (characters != 1 || text_find_invalid_utf8(text) < text.size)
        return false;
    char letter = ascii_lower(text.data[0]);
    return strchr("\"'\r\n", letter) == NULL && !is_digit(letter) && (letter < 'a' || letter > 'z');
}

static rowmill_status read_delimiter(const rowmill_options *options, write_options *result,
                                     rowmill_error *error)
{
    const char *delimiter = rowmill_options_get(options, "output_delimiter");
    if (delimiter == NULL)
        delimiter = result->format == WRITE_TSV ? "\t" : ",";
    if (strcmp(delimiter, "tab") == 0 || strcmp(delimiter, "\\t") == 0)
        delimiter = "\t";
    if (!can_delimit(text_of(delimiter)))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "output_delimiter is one character other than a letter, a digit, "
                                 "a quote or a line end, not \"%.200s\"",
                                 delimiter);
    result->text.delimiter_size = strlen(delimiter);
    memcpy(result->text.delimiter, delimiter, result->text.delimiter_size);
    return ROWMILL_OK;
}

static rowmill_status read_text_options(const rowmill_options *options, const char *codec,
                                        write_options *result, rowmill_error *error)
{
    bool is_verbatim = false;
    rowmill_status status = rowmill_options_get_bool(options, "verbatim", &is_verbatim, error);
    if (status != ROWMILL_OK)
        return status;
    result->text.is_json = result->format == WRITE_JSON_LINES;
    result->text.guards_formulas = !is_verbatim;
    status = read_compression(options, COMPRESSES_TEXT, codec, &result->text.compression, error);
    if (status != ROWMILL_OK)
        return status;
    return read_delimiter(options, result, error);
}

static rowmill_status refuse_options_of_other_formats(const rowmill_options *options,
                                                      write_format format, rowmill_error *error)
{
    bool is_parquet = format == WRITE_PARQUET;
    const struct {
        const char *name;
        const char *owner;
        bool applies;
    } uses[] = {{"row_group_size", "Parquet", is_parquet},
                {"bloom_filters", "Parquet", is_parquet},
                {"parquet_version", "Parquet", is_parquet},
                {"output_delimiter", "CSV", format == WRITE_CSV || format == WRITE_TSV}};
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (!uses[i].applies && options_count(options, uses[i].name) > 0)
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s is for %s, not for %s",
                                     uses[i].name, uses[i].owner, write_format_name(format));
    return ROWMILL_OK;
}

rowmill_status write_options_read(const rowmill_options *options, const char *const *extra_names,
                                  const char *name, int64_t memory, write_options *result,
                                  rowmill_error *error)
{
    static const char *const UNITS[] = {"ms", "us", "ns", NULL};
    *result = (write_options){.memory = memory};
    rowmill_status status = option_list_check_names(options, SCOPE_OUTPUT, extra_names, error);
    if (status != ROWMILL_OK)
        return status;
    int unit_index = UNIT_NANO - UNIT_MILLI;
    status = options_get_choice(options, "timestamp_unit", UNITS, &unit_index, error);
    if (status != ROWMILL_OK)
        return status;
    result->timestamp_unit = (time_unit)(UNIT_MILLI + unit_index);
    status = read_folder_options(options, result, error);
    if (status != ROWMILL_OK)
        return status;

    rowmill_text stem = text_of(name);
    while (writes_parts(result) && stem.size > 0 && stem.data[stem.size - 1] == '/')
        stem.size--;
    const char *codec = take_extension(&stem, CODEC_EXTENSIONS);
    const char *implied = take_extension(&stem, FORMAT_EXTENSIONS);
    /* A Parquet file is compressed inside, so no name like out.parquet.gz is true of it. */
    if (codec != NULL && implied != NULL && strcmp(implied, "parquet") == 0)
        implied = NULL;
    if (writes_parts(result) && codec == NULL && implied == NULL)
        implied = "parquet";
    const char *to = rowmill_options_get(options, "to");
    status = find_format(to != NULL ? to : implied, &result->format, error);
    if (status != ROWMILL_OK)
        return status;
    status = refuse_options_of_other_formats(options, result->format, error);
    if (status != ROWMILL_OK)
        return status;
    if (options_has(options, "compression"))
        codec = rowmill_options_get(options, "compression");
    if (!set_extension(result, result->format != WRITE_PARQUET ? codec : NULL))
        return error_out_of_memory(error);
    return result->format == WRITE_PARQUET ? read_parquet_options(options, result, error)
                                           : read_text_options(options, codec, result, error);
}

void write_options_free(write_options *options)
{
    arena_free(&options->names);
}
