#include "exec/scan/column_warnings.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/json/id_keys.h"
#include "table/column/widen.h"
#include "value/strptime.h"

enum { MAX_OTHERS_NAMED = 5 };

typedef struct {
    warning_list *warnings;
    const table_schema *schema;
    ARRAY_OF(const char *) causes; /* Those that warn_once has warned of. */
    const scan_config *config;
    size_t numbers_as_times; /* How many columns of numbers are plausible as times. */
} column_check;

ROWMILL_PRINTF(2, 3) static bool warn(const column_check *check, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    bool ok = warnings_add_list(check->warnings, pattern, arguments);
    va_end(arguments);
    return ok;
}

/* Returns the constant text that stands for what is wrong with the column, or NULL. */
typedef const char *cause_finder(const schema_column *field);

static bool list_other_columns(const table_schema *schema, const schema_column *field,
                               cause_finder *find_cause, byte_buffer *list)
{
    size_t count = 0;
    for (size_t i = 1; i < schema->columns.count; i++) {
        const schema_column *other = schema->columns.items[i];
        if (other != field && find_cause(other) == find_cause(field) &&
            ++count <= MAX_OTHERS_NAMED &&
            !buffer_print(list, "%s\"%.*s\"", count == 1 ? "; likewise " : ", ",
                          TEXT_ARGS(other->resolved.path)))
            return false;
    }
    return count <= MAX_OTHERS_NAMED ||
           buffer_print(list, " and %zu more", count - MAX_OTHERS_NAMED);
}

/* Warns of the first column that has a cause, and lists the others in the same warning. */
ROWMILL_PRINTF(4, 5)
static bool warn_once(column_check *check, const schema_column *field, cause_finder *find_cause,
                      const char *pattern, ...)
{
    const char *cause = find_cause(field);
    for (size_t i = 0; i < check->causes.count; i++)
        if (check->causes.items[i] == cause)
            return true;
    char message[sizeof(rowmill_error){0}.message];
    va_list arguments;
    va_start(arguments, pattern);
    (void)vsnprintf(message, sizeof message, pattern, arguments);
    va_end(arguments);
    byte_buffer others = {0};
    bool ok = list_other_columns(check->schema, field, find_cause, &others) &&
              ARRAY_PUSH(&check->causes, cause) &&
              warn(check, "%s%s", message, others.size > 0 ? others.data : "");
    buffer_free(&others);
    return ok;
}

static bool is_shown(const schema_column *field)
{
    for (; field->parent != NULL; field = field->parent)
        if (field->parent->form == FORM_STRUCT && !field->is_in_output)
            return false;
    return true;
}

static bool has_shown_values(const schema_column *field)
{
    return field->form == FORM_PLAIN && (field->kinds & ~KIND_NULL) != 0 && is_shown(field);
}

static bool check_loan(const column_check *check, const schema_column *field)
{
    /* A loan may have come before the element turned out to be a struct. */
    const schema_column *stored = field->text_member != NULL ? field->text_member : field;
    bool is_read = field->resolved.filter_input >= 0 || !type_has_offsets(stored->type);
    spelling_loan loan = field->loan;
    if (loan.ruled_out == 0 || !is_read)
        return true;
    const char *reading = loan.ruled_out == SPELLED_POINT       ? "with a decimal comma"
                          : loan.ruled_out == SPELLED_COMMA     ? "with a decimal point"
                          : loan.ruled_out == SPELLED_DAY_FIRST ? "with the month first"
                                                                : "with the day first";
    const char *options = loan.ruled_out & NUMBER_SPELLINGS   ? "decimal_comma or thousands"
                          : stored->type.id == TYPE_TIMESTAMP ? "timestamp_format"
                                                              : "date_format";
    const rowmill_source *source = check->config->source;
    size_t last = source_count(source) - 1; /* A loan may come from another process's survey. */
    return warn(check,
                "column \"%.*s\" is ambiguous in %s, and is read %s as in %s, like any other "
                "ambiguous file with that delimiter (set %s)",
                TEXT_ARGS(stored->resolved.path), source_name(source, MIN(loan.borrower, last)),
                reading, source_name(source, MIN(loan.lender, last)), options);
}

/* Returns the format in which the column's values are read, or NULL, and the option that has it. */
static const char *format_of(const schema_column *field, const char **option)
{
    const spelling *written = &field->resolved.written;
    bool is_time = field->type.id == TYPE_DATE || field->type.id == TYPE_TIMESTAMP;
    if (!is_time || (field->written_as.ruled_out & SPELLED_BY_FORMAT) ||
        (field->is_inferred && !evidence_follows_format(&field->seen)))
        return NULL;
    bool is_date = written->timestamp_format == NULL ||
                   (written->date_format != NULL && field->type.id == TYPE_DATE);
    *option = is_date ? "date_format" : "timestamp_format";
    return is_date ? written->date_format : written->timestamp_format;
}

static bool is_for_all_columns(const rowmill_options *options, const char *option,
                               const char *format)
{
    const char *key = NULL;
    const char *value = NULL;
    for (size_t i = 0; rowmill_options_get_at(options, option, i, &key, &value); i++)
        if (key == NULL && strcmp(value, format) == 0)
            return true;
    return false;
}

typedef enum { NOT_A_NUMBER, PLAUSIBLE_TIME, IMPLAUSIBLE_TIME } number_as_time;

/* Tells whether the column holds numbers, which became times only because a format that is given
 * for all columns, such as %s or %Y, fits nearly any number. */
static number_as_time judge_number_as_time(const column_check *check, const schema_column *field)
{
    /* Fewer seconds than this many digits hold end in early 1973. */
    enum { PLAUSIBLE_EPOCH_DIGITS = 9 };
    const char *option = NULL;
    const char *format = format_of(field, &option);
    unsigned digits = evidence_integer_digits(&field->seen);
    if (format == NULL || digits == 0 || format_has_any(format, "dejFD") ||
        !is_for_all_columns(check->config->options, option, format))
        return NOT_A_NUMBER;
    time_unit unit = UNIT_SECOND;
    bool is_epoch = format_is_epoch(format, &unit) || format_has_any(format, "s");
    return is_epoch && digits < PLAUSIBLE_EPOCH_DIGITS + 3 * unit ? IMPLAUSIBLE_TIME
                                                                  : PLAUSIBLE_TIME;
}

static bool check_format(const column_check *check, const schema_column *field)
{
    const char *option = NULL;
    const char *format = format_of(field, &option);
    if (format == NULL)
        return true;
    /* If only one column is plausible, the format must have been meant for it. */
    number_as_time judged = judge_number_as_time(check, field);
    if (judged == IMPLAUSIBLE_TIME || (judged == PLAUSIBLE_TIME && check->numbers_as_times > 1))
        return warn(check,
                    "column \"%.*s\" holds numbers, which are read as times because they fit "
                    "\"%s\" (give %s for single columns, or declare this one in types)",
                    TEXT_ARGS(field->resolved.path), format, option);
    time_unit unit = UNIT_SECOND;
    return format_is_epoch(format, &unit) || format_has_any(format, "YyCFDcxs") ||
           warn(check,
                "column \"%.*s\" is put in the year 1900, because %s \"%s\" has no year (to keep "
                "the text, declare it as string in types)",
                TEXT_ARGS(field->resolved.path), option, format);
}

static const struct {
    const char *options;
    const char *advice;
} CURES[MISFIT_CURES] = {
    [CURE_CLEAN] = {"clean", "set clean, or declare it as string in types"},
    [CURE_SUMMARY_ROW] = {"clean", "set clean to skip a row of units or totals"},
    [CURE_SECOND_HEADER] = {"skip_after_header",
                            "set skip_after_header to 1 if the first row describes the columns"},
    [CURE_DECIMAL_COMMA] = {"decimal_comma", "set decimal_comma, or declare it as string in types"},
    [CURE_DECIMAL_COMMA_AND_CLEAN] = {"decimal_comma,clean", "set decimal_comma and clean"},
    [CURE_FORMAT] = {"types", "check date_format or timestamp_format, or declare it in types and "
                              "set on_error"},
    [CURE_NULL_VALUES] = {"null_values",
                          "set null_values if that means null, or declare it as string in types"},
    [CURE_TYPES] = {"types", "set null_values, or declare it in types and set on_error"}};

const char *column_misfit_cure(const schema_column *field)
{
    bool is_time = field->type.id == TYPE_DATE || field->type.id == TYPE_TIMESTAMP;
    bool lacks_type = field->resolved.has_own_format ? !is_time : field->type.id == TYPE_STRING;
    return has_shown_values(field) && lacks_type ? CURES[field->first_misfit.cure].options : NULL;
}

static const char *name_expected(const misfit *first)
{
    if (first->cure == CURE_FORMAT)
        return "does not follow the format";
    if (first->cure == CURE_DECIMAL_COMMA || first->cure == CURE_DECIMAL_COMMA_AND_CLEAN)
        return "is not a number with a decimal point";
    switch (first->type) {
    case TYPE_STRING:
        return "is unlike its other values";
    case TYPE_BOOL:
        return "is not true or false";
    case TYPE_DATE:
        return "is not a date";
    case TYPE_TIMESTAMP:
        return "is not a timestamp";
    default:
        return "is not a plain number";
    }
}

static const char *find_misfit_advice(const schema_column *field)
{
    return column_misfit_cure(field) != NULL ? CURES[field->first_misfit.cure].advice : NULL;
}

static bool check_misfit(column_check *check, const schema_column *field)
{
    if (column_misfit_cure(field) == NULL)
        return true;
    const misfit *first = &field->first_misfit;
    const rowmill_source *source = check->config->source;
    size_t index = check->warnings->count;
    return warn_once(check, field, find_misfit_advice, "column \"%.*s\" %s: \"%s\" %s (%s)",
                     TEXT_ARGS(field->resolved.path),
                     field->type.id == TYPE_STRING ? "stays text" : "is not read as times",
                     first->text, name_expected(first), CURES[first->cure].advice) &&
           (first->line <= 0 ||
            warnings_place(check->warnings, index,
                           source_name(source, MIN(first->file, source_count(source) - 1)),
                           first->line));
}

static const char *find_ambiguity(const schema_column *field)
{
    return has_shown_values(field) ? evidence_ambiguity(&field->seen) : NULL;
}

static bool check_values(column_check *check, const schema_column *field)
{
    const char *ambiguity = find_ambiguity(field);
    if (ambiguity != NULL)
        return warn_once(check, field, find_ambiguity, "column \"%.*s\" stays text: %s",
                         TEXT_ARGS(field->resolved.path), ambiguity);
    if (evidence_has_lone_grouping(&field->seen))
        return warn(check,
                    "column \"%.*s\" is read with thousands separators on the strength of one "
                    "value, which may be a list (set thousands, or declare it as string in types)",
                    TEXT_ARGS(field->resolved.path));
    return check_format(check, field);
}

/* A builder gives this warning with its place, unless the row that conflicts was filtered out. */
static bool check_quotes(const column_check *check, const schema_column *field)
{
    return field->form != FORM_SOURCE || field->declared != NULL || !field->began_with_string ||
           !is_shown(field) || warn(check, QUOTED_STRINGS_WARNING, TEXT_ARGS(field->resolved.path));
}

/* A few numbered members, such as status codes or percentiles, make an ordinary struct. */
static bool check_keys(const column_check *check, const schema_column *field)
{
    enum { MIN_IDS = 10 };
    if (field->form != FORM_STRUCT || field->declared != NULL || field->model != NULL ||
        !field->resolved.kept_whole || !is_shown(field))
        return true;
    size_t ids = 0;
    rowmill_text example = {0};
    for (size_t i = 0; i < field->child_count; i++) {
        const schema_column *member = field->children[i];
        if (member->key.role == ROLE_MEMBER && member->is_in_output &&
            json_key_is_id(member->key.name, member->form == FORM_STRUCT) && ids++ == 0)
            example = member->key.name;
    }
    return ids < MIN_IDS || 2 * ids <= field->child_count ||
           warn(
               check,
               "column \"%.*s\" has keys that look like ids, such as \"%.*s\", and each has become "
               "a field (declare it in types, as map<string> or a map of another type)",
               TEXT_ARGS(field->resolved.path), TEXT_ARGS(example));
}

static const char *shape_name(bool is_map, bool is_list, bool is_struct)
{
    return is_map ? "a map" : is_list ? "a list" : is_struct ? "a struct" : "a plain value";
}

/* Under `evolve` a type can widen, but files whose shapes differ cannot be read as one table. */
static bool check_shape(const column_check *check, const schema_column *field)
{
    const declared_type *start = field->resolved.in_start;
    if (start == NULL || field->parent->form != FORM_STRUCT || !is_shown(field) ||
        !field->parent->resolved.kept_whole)
        return true;
    const schema_column *item = field;
    for (; start->form == DECLARED_LIST && item->form == FORM_LIST && start->is_map == item->is_map;
         start = start->members)
        item = item->children[0];
    bool may_be_text = item->child_count == 0 || item->mixed ||
                       (item->declared != NULL && item->declared->form == DECLARED_PLAIN);
    const char *before =
        shape_name(start->is_map, start->form == DECLARED_LIST, start->form == DECLARED_STRUCT);
    const char *now =
        shape_name(item->is_map, item->form == FORM_LIST,
                   item->form == FORM_STRUCT && !(may_be_text && start->form == DECLARED_PLAIN));
    return strcmp(before, now) == 0 ||
           warn(check,
                "column \"%.*s\" has %s where schema has %s, so earlier outputs no longer match "
                "(convert their inputs again, with the new schema)",
                TEXT_ARGS(field->resolved.path), now, before);
}

bool add_column_warnings(warning_list *warnings, const table_schema *schema,
                         const scan_config *config)
{
    column_check check = {warnings, schema, .config = config};
    for (size_t i = 1; i < schema->columns.count; i++) {
        const schema_column *field = schema->columns.items[i];
        check.numbers_as_times +=
            has_shown_values(field) && judge_number_as_time(&check, field) == PLAUSIBLE_TIME;
    }
    bool ok = true;
    for (size_t i = 1; ok && i < schema->columns.count; i++) {
        const schema_column *field = schema->columns.items[i];
        ok = check_loan(&check, field) && check_quotes(&check, field) &&
             check_misfit(&check, field) && check_keys(&check, field) &&
             check_shape(&check, field) &&
             (!has_shown_values(field) || check_values(&check, field));
    }
    free((void *)check.causes.items);
    return ok;
}
