#include "table/column/misfits.h"

#include "table/column/builder_state.h"
#include "table/column/settle.h"
#include "table/column/sparse.h"
#include "table/column/store_fast.h"

/* A column is nearly typed if it has this many fitting values for each misfit. Fewer will do if all
 * the misfits are one word, which probably means null. */
enum { FITS_PER_MISFIT = 20, FITS_PER_NULL_WORD = 4 };

/* A column is plain text once its misfits outnumber its other values by this many. */
enum { HOPELESS_MISFITS = 16 };

/* Of the values that no fast parser takes, this many are examined for each that trailing_zeros.h
 * keeps. In a small input that is all of them. */
enum { SLOW_VALUES_PER_FRACTION = 5 };

static bool is_time(value_type type)
{
    return type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP;
}

/* Whether the column is not what its user can have wanted: text, or no date despite its format. */
static bool has_misfit(const column *field, const evidence *seen)
{
    if (field->resolved.has_own_format && !is_time(evidence_type(seen)))
        return !evidence_is_empty(seen);
    return evidence_is_final_string(seen) || evidence_needs_decimal_comma(seen);
}

/* Returns the spelling in which a value is examined: on its own, and under `clean`. */
static spelling lenient_spelling(const rowmill_builder *builder, const column *field)
{
    spelling written = column_file_spelling(builder, field);
    written.scope = WHOLE_COLUMN;
    written.ruled_out = 0;
    written.is_clean = true;
    return written;
}

static evidence evidence_alone(rowmill_text text, text_kind kind, const spelling *written)
{
    evidence alone = {0};
    evidence_observe(&alone, text, kind, written);
    return alone;
}

static bool has_digit(rowmill_text text)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_digit(text.data[i]))
            return true;
    return false;
}

/* A single letter is more likely a code, as T is for a trace of rain. */
static bool may_mean_null(rowmill_text text)
{
    return !has_digit(text) && text.size > 1 && text.size < sizeof(misfit){0}.text;
}

static bool may_be_totals_label(const rowmill_builder *builder, const column *field,
                                rowmill_text text)
{
    return builder->state->file.separator != 0 && !field->written_as.is_clean &&
           clean_is_totals_label(text_trim(text));
}

/* The cure depends only on the value and on the column's family, which every builder knows. */
static misfit_cure cure_after_head(const rowmill_builder *builder, const column *field,
                                   const row_event *event)
{
    spelling written = lenient_spelling(builder, field);
    evidence alone = evidence_alone(event->text, (text_kind)event->kind, &written);
    bool is_kin = evidence_is_akin(&alone, &field->seen);
    /* A number such as 00420 is text on purpose, and so is its column. */
    if (evidence_is_code(&alone))
        return MISFIT_WATCHED;
    if (is_kin && evidence_needs_decimal_comma(&alone))
        return CURE_DECIMAL_COMMA;
    if (is_kin && !field->written_as.is_clean &&
        value_find_change(event->text, &written) != NOT_CLEANED)
        return CURE_CLEAN;
    if (may_be_totals_label(builder, field, event->text))
        return CURE_SUMMARY_ROW;
    if (evidence_follows_format(&field->seen) || field->resolved.has_own_format)
        return CURE_FORMAT;
    /* This value only contradicts others, and which of them came first depends on the cut. */
    if (is_kin)
        return MISFIT_WATCHED;
    return may_mean_null(event->text) ? CURE_NULL_VALUES : CURE_TYPES;
}

static void record(const rowmill_builder *builder, column *field, const row_event *event,
                   misfit_cure cure)
{
    const builder_file *file = &builder->state->file;
    rowmill_text text = event->text;
    misfit *first = &field->first_misfit;
    *first = (misfit){.cure = (uint8_t)cure, .file = file->index, .type = field->entries.type.id};
    if (cure <= MISFIT_WATCHED)
        return;
    first->line = file->find_line != NULL ? file->find_line(file->context, text.data) : 0;
    size_t size = text.size < sizeof first->text ? text.size : sizeof first->text - sizeof "...";
    size = text_find_invalid_utf8((rowmill_text){text.data, size});
    memcpy(first->text, text.data, size);
    if (size < text.size && size + sizeof "..." <= sizeof first->text)
        memcpy(first->text + size, "...", sizeof "...");
}

void column_note_misfit(rowmill_builder *builder, column *field, const row_event *event,
                        const evidence *after)
{
    const struct builder_state *state = builder->state;
    if (event->type != EVENT_TEXT || state->is_frozen || !has_misfit(field, after))
        return;
    if (!state->file.is_head) {
        if (field->first_misfit.cure == MISFIT_WATCHED && !evidence_is_final_string(&field->seen))
            record(builder, field, event, cure_after_head(builder, field, event));
        return;
    }
    /* A value that is text for good matters more than one that may have a decimal comma. */
    if (has_misfit(field, &field->seen) &&
        (!evidence_needs_decimal_comma(&field->seen) || !evidence_is_final_string(after)))
        return;
    record(builder, field, event, MISFIT_UNJUDGED);
    int64_t length = field->scope->length;
    bool keeps_text = field->entries.type.id == TYPE_STRING;
    field->seen_before_misfit = keeps_text ? (evidence){0} : field->seen;
    field->fits_before_misfit =
        keeps_text ? 0 : length - buffers_count_nulls(&field->entries, length);
}

void column_merge_misfit(column *field, const misfit *later)
{
    uint8_t cure = field->first_misfit.cure;
    if (cure == MISFIT_NONE ? later->cure != MISFIT_NONE
                            : cure == MISFIT_WATCHED && later->cure > MISFIT_UNJUDGED &&
                                  !evidence_is_final_string(&field->seen))
        field->first_misfit = *later;
}

/* What the values of a text column come to, when they are read leniently. */
typedef struct {
    spelling written;
    text_kind kind;
    evidence seen; /* Of the values that fit. */
    put_route route;
    fast_bounds bounds;
    int64_t fits;
    int64_t misfits;
    rowmill_text null_word; /* What all the misfits are, or empty if they are not one word. */
    bool has_missing;
    bool has_respelled;
    misfit_cure odd_row; /* What skips a first or last row that does not fit, or MISFIT_NONE. */
} tally;

/* Returns false if the value is a misfit. */
static bool count_if_fitting(tally *sum, rowmill_text text)
{
    evidence tried = sum->seen;
    bool has_changed = evidence_observe(&tried, text, sum->kind, &sum->written);
    if (evidence_is_final_string(&tried))
        return false;
    sum->seen = tried;
    if (has_changed)
        sum->route = (put_route)fast_parser_choose(evidence_type(&tried), &tried, &sum->written,
                                                   &sum->bounds);
    bool is_blank = text_trim(text).size == 0;
    clean_change change = is_blank && sum->kind == TEXT_STRING
                              ? CLEANED_MISSING
                              : value_find_change(text, &sum->written);
    sum->has_missing |= change == CLEANED_MISSING || change == CLEANED_NAN;
    sum->has_respelled |= change == CLEANED_SPELLING;
    sum->fits += !is_blank && change != CLEANED_MISSING;
    return true;
}

static bool first_row_has_only_text(const rowmill_builder *builder)
{
    const column *row = builder->row;
    for (size_t i = 0; i < row->members.count; i++) {
        const column *field = row->members.items[i];
        if (field->entries.type.id != TYPE_STRING && column_index_at(field, 1) == 1 &&
            buffers_is_valid(&field->entries, 0))
            return false;
    }
    return true;
}

/* Returns false if the column is plainly text. */
static bool take_tally(const rowmill_builder *builder, const column *field, bool may_have_units,
                       tally *sum)
{
    int64_t length = field->scope->length;
    int64_t slow_values = 0;
    for (int64_t index = 0; index < length; index++) {
        rowmill_text text = buffers_text(&field->entries, index);
        scalar unused;
        if (!buffers_is_valid(&field->entries, index))
            continue;
        if (text.size > 0 && store_fixed_fast(&unused, 0, sum->route, sum->bounds, text)) {
            sum->fits++;
            continue;
        }
        if (++slow_values / SLOW_VALUES_PER_FRACTION > builder->state->fractions_wanted)
            break;
        if (count_if_fitting(sum, text))
            continue;
        evidence alone = evidence_alone(text, sum->kind, &sum->written);
        if (evidence_is_code(&alone) || sum->misfits > sum->fits + HOPELESS_MISFITS)
            return false;
        int64_t position = column_position(field, index);
        if (position == 0 && may_have_units && !is_digit(text.data[0]))
            sum->odd_row = !field->written_as.is_clean && clean_is_measuring_unit(text)
                               ? CURE_SUMMARY_ROW
                               : CURE_SECOND_HEADER;
        else if (position == column_outer_scope(field)->length - 1 &&
                 may_be_totals_label(builder, field, text))
            sum->odd_row = MAX(sum->odd_row, CURE_SUMMARY_ROW);
        else if (sum->misfits++ == 0 && may_mean_null(text))
            sum->null_word = text;
        else if (!text_equals(text, sum->null_word))
            sum->null_word = TEXT("");
    }
    return true;
}

static misfit_cure choose_cure(const column *field, const tally *sum)
{
    bool needs_comma = evidence_needs_decimal_comma(&sum->seen);
    bool needs_clean = !field->written_as.is_clean && (sum->has_missing || sum->has_respelled);
    value_type type = evidence_type(&sum->seen);
    if (field->resolved.has_own_format && (sum->misfits > 0 || !is_time(type)))
        return CURE_FORMAT;
    /* Columns of yes and no are ordinary text. */
    if (type.id == TYPE_BOOL
            ? sum->has_respelled
            : type.id == TYPE_STRING && !needs_comma && evidence_ambiguity(&sum->seen) == NULL)
        return MISFIT_NONE;
    if (sum->misfits > 0 && evidence_follows_format(&sum->seen) && is_time(type) &&
        evidence_integer_digits(&sum->seen) == 0 && sum->fits >= sum->misfits)
        return CURE_FORMAT;
    if (sum->fits < sum->misfits * (sum->null_word.size > 0 ? FITS_PER_NULL_WORD : FITS_PER_MISFIT))
        return MISFIT_NONE;
    if (needs_comma)
        return needs_clean ? CURE_DECIMAL_COMMA_AND_CLEAN : CURE_DECIMAL_COMMA;
    if (sum->odd_row != MISFIT_NONE)
        return sum->fits >= 2 ? sum->odd_row : MISFIT_NONE;
    if (sum->misfits > 0 && sum->null_word.size == 0)
        return CURE_TYPES;
    if (needs_clean)
        return CURE_CLEAN;
    return sum->misfits > 0 ? CURE_NULL_VALUES : MISFIT_NONE;
}

/* A format for all columns keeps dates that end in their year from being read in any other way. */
static bool is_barred_by_format(const column *field, const tally *sum)
{
    spelling unformatted = sum->written;
    unformatted.date_format = unformatted.timestamp_format = NULL;
    rowmill_text text = text_of(field->first_misfit.text);
    evidence with = evidence_alone(text, sum->kind, &sum->written);
    evidence without = evidence_alone(text, sum->kind, &unformatted);
    return evidence_is_final_string(&with) && !evidence_is_final_string(&without);
}

static void judge(const rowmill_builder *builder, column *field, bool may_have_units)
{
    misfit *first = &field->first_misfit;
    tally sum = {.written = lenient_spelling(builder, field),
                 .kind = field->kinds & TEXT_PLAIN ? TEXT_PLAIN : TEXT_STRING,
                 .seen = field->seen_before_misfit,
                 .fits = field->fits_before_misfit};
    bool is_nearly_typed =
        field->entries.type.id == TYPE_STRING && take_tally(builder, field, may_have_units, &sum);
    first->cure = (uint8_t)(is_barred_by_format(field, &sum) ? CURE_FORMAT
                            : is_nearly_typed                ? choose_cure(field, &sum)
                            : field->resolved.has_own_format ? CURE_FORMAT
                                                             : MISFIT_NONE);
    first->type =
        evidence_needs_decimal_comma(&sum.seen) ? TYPE_FLOAT64 : evidence_type(&sum.seen).id;
    if (first->cure == MISFIT_NONE)
        *first = (misfit){0};
}

void builder_judge_misfits(rowmill_builder *builder)
{
    const struct builder_state *state = builder->state;
    bool may_have_units = state->file.separator != 0 && builder->row->members.count > 1 &&
                          builder->row->length > 0 && first_row_has_only_text(builder);
    for (size_t slot = 1; slot < state->slots.count; slot++) {
        column *field = state->slots.items[slot];
        if (field->form != FORM_PLAIN || !field->is_inferred || !field->resolved.kept)
            continue;
        if (!has_misfit(field, &field->seen))
            field->first_misfit = (misfit){
                .cure = field->entries.type.id != TYPE_STRING ? MISFIT_WATCHED : MISFIT_NONE};
        else if (field->first_misfit.cure == MISFIT_UNJUDGED)
            judge(builder, field, may_have_units);
    }
}
