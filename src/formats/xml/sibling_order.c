#include "formats/xml/sibling_order.h"

#include "formats/xml/reader/traced_put.h"
#include "table/column/faults.h"

outer_siblings xml_begin_siblings(xml_parser *parser)
{
    const outer_siblings outer = {parser->first_run, parser->reader.learner.history};
    parser->first_run = parser->runs.count;
    return outer;
}

/* Marks the latest earlier run of this column, and returns whether there is one. */
static bool mark_earlier_run(xml_parser *parser, const column *field)
{
    for (size_t i = parser->runs.count; i-- > parser->first_run;) {
        if (parser->runs.items[i].field == field) {
            parser->runs.items[i].is_scattered = true;
            return true;
        }
    }
    return false;
}

void xml_add_sibling(xml_parser *parser, const column *field)
{
    xml_reader *reader = &parser->reader;
    const size_t count = parser->runs.count;
    /* Related tables promise only the order of siblings with one name. */
    if (parser->format->tables.is_on)
        return;
    field = column_follow_alias(field);
    if (count > parser->first_run && parser->runs.items[count - 1].field == field) {
        parser->runs.items[count - 1].is_single = false;
        return;
    }
    /* A row in which a column first becomes a list is read again, so other columns need no
     * search. */
    const bool is_list = column_is_wanted(field) && field->parent->repeats;
    const bool is_scattered = is_list && mark_earlier_run(parser, field);
    if (is_scattered)
        xml_do_not_learn(reader);
    else if (is_list)
        reader->learner.history += xml_hash_field(field);
    if (!ARRAY_PUSH(&parser->runs, (sibling_run){field, true, is_scattered}))
        builder_fail_out_of_memory(reader->builder);
}

uint64_t xml_hash_latest_sibling(const xml_parser *parser)
{
    const size_t count = parser->runs.count;
    /* The factor keeps it apart from the hash that xml_add_sibling adds. */
    return count > parser->first_run ? 2 * xml_hash_field(parser->runs.items[count - 1].field) : 0;
}

/* `runs` begins and ends with a scattered run. */
static bool take_strict_turns(const sibling_run *runs, size_t count)
{
    size_t period = 1;
    while (runs[period].field != runs[0].field)
        period++;
    for (size_t i = 0; i < count; i++) {
        if (!runs[i].is_single || runs[i].field != runs[i % period].field)
            return false;
    }
    return true;
}

static void check_order(xml_parser *parser)
{
    const sibling_run *first = NULL;
    const sibling_run *last = NULL;
    size_t scattered_count = 0;
    for (size_t i = parser->first_run; i < parser->runs.count; i++) {
        if (parser->runs.items[i].is_scattered) {
            last = &parser->runs.items[i];
            first = first != NULL ? first : last;
            scattered_count++;
        }
    }
    if (scattered_count == 0)
        return;
    /* One list in two parts is common where order means nothing, as with the links of a feed. Parts
     * with only one other name between them look like pairs, though. */
    const size_t run_count = (size_t)(last - first) + 1;
    if ((scattered_count == 2 && run_count > 3) || take_strict_turns(first, run_count))
        return;
    rowmill_sink_warn(parser->reader.sink,
                      "column \"%.*s\": its items alternate irregularly with their siblings, and "
                      "the lists do not show which belong together (to keep the order, give their "
                      "parent the type raw, or name them in rows, joined by \"|\")",
                      TEXT_ARGS(first->field->resolved.path));
}

void xml_end_siblings(xml_parser *parser, outer_siblings outer, bool checks_order)
{
    if (checks_order)
        check_order(parser);
    parser->runs.count = parser->first_run;
    parser->first_run = outer.first_run;
    parser->reader.learner.history = outer.history;
}
