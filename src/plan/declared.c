#include "plan/declared.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/name_table.h"
#include "base/quoted.h"
#include "base/stack.h"
#include "rowmill/adapter.h"
#include "value/time_zone.h"

typedef struct {
    rowmill_text whole;
    const char *at;
    const char *end;
    bool is_outline;
    arena *memory;
    rowmill_error *error;
} type_parser;

typedef ARRAY_OF(declared_type) member_list;

static rowmill_status parse_type(type_parser *parser, int depth, declared_type *type);

static rowmill_status refuse(const type_parser *parser)
{
    return rowmill_error_set(
        parser->error, ROWMILL_PLAN_ERROR,
        "\"%.*s\" is not a type (try string, binary, bool, int8 to int64, uint8 to uint64, "
        "float32, "
        "float64, decimal(p,s) with p up to 38, date, time, timestamp, timestamp[ms], "
        "timestamp[us,UTC], list<T>, map<T>, struct or raw)",
        TEXT_ARGS(parser->whole));
}

static void skip_spaces(type_parser *parser)
{
    while (parser->at < parser->end && is_space(*parser->at))
        parser->at++;
}

static bool take(type_parser *parser, char mark)
{
    skip_spaces(parser);
    bool is_there = parser->at < parser->end && *parser->at == mark;
    parser->at += is_there;
    return is_there;
}

/* Takes the text before the next of < > , or :, not counting those inside () or []. */
static rowmill_text take_word(type_parser *parser)
{
    const char *start = parser->at;
    for (bool bracketed = false; parser->at < parser->end; parser->at++) {
        if (strchr("([])", *parser->at) != NULL)
            bracketed = *parser->at == '(' || *parser->at == '[';
        else if (!bracketed && strchr("<>,:", *parser->at) != NULL)
            break;
    }
    return text_trim(text_between(start, parser->at));
}

static rowmill_status parse_member_name(type_parser *parser, rowmill_text *name)
{
    skip_spaces(parser);
    if (parser->at == parser->end || *parser->at != '"') {
        *name = arena_copy(parser->memory, take_word(parser));
    } else {
        const char *end = quoted_end(parser->at, parser->end);
        if (end == NULL)
            return refuse(parser);
        byte_buffer inside = {0};
        if (quoted_read(text_between(parser->at, end), &inside))
            *name = arena_copy(parser->memory, buffer_text(&inside));
        buffer_free(&inside);
        parser->at = end;
    }
    if (name->data == NULL)
        return error_out_of_memory(parser->error);
    return take(parser, ':') ? ROWMILL_OK : refuse(parser);
}

static rowmill_status parse_member(type_parser *parser, int depth, member_list *members,
                                   name_table *names)
{
    declared_type member = {0};
    rowmill_status status = parse_member_name(parser, &member.name);
    if (status == ROWMILL_OK)
        status = parse_type(parser, depth, &member);
    if (status != ROWMILL_OK)
        return status;
    if (name_table_find(names, 0, member.name) != NAME_NOT_FOUND)
        return rowmill_error_set(parser->error, ROWMILL_PLAN_ERROR,
                                 "a struct has two members named \"%.*s\" (remove one)",
                                 TEXT_ARGS(member.name));
    if (!name_table_set(names, 0, member.name, 0) || !ARRAY_PUSH(members, member))
        return error_out_of_memory(parser->error);
    return ROWMILL_OK;
}

static rowmill_status adopt_members(type_parser *parser, const declared_type *members, size_t count,
                                    declared_type *type)
{
    declared_type *copy = arena_allocate(parser->memory, count * sizeof *copy);
    if (copy == NULL)
        return error_out_of_memory(parser->error);
    for (size_t i = 0; i < count; i++)
        copy[i] = members[i];
    type->members = copy;
    type->member_count = count;
    return ROWMILL_OK;
}

static rowmill_status parse_struct(type_parser *parser, int depth, declared_type *type)
{
    member_list members = {0};
    name_table names = {0};
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && !take(parser, '>'))
        status = members.count == 0 || take(parser, ',')
                     ? parse_member(parser, depth + 1, &members, &names)
                     : refuse(parser);
    type->form = DECLARED_STRUCT;
    if (status == ROWMILL_OK)
        status = adopt_members(parser, members.items, members.count, type);
    name_table_free(&names);
    free(members.items);
    return status;
}

/* Parses the rest of list<T>, large_list<T>, map<T> or dictionary<T>, whose `word` has been taken.
 */
static rowmill_status parse_wrapper(type_parser *parser, rowmill_text word, int depth,
                                    declared_type *type)
{
    declared_type inner = {.name = TEXT("")};
    rowmill_status status = parse_type(parser, depth + 1, &inner);
    type->is_map = text_equals_ignoring_case(word, TEXT("map"));
    /* Arrow and SQL also spell out the type of the keys, as in map<string,int64>. */
    if (status == ROWMILL_OK && type->is_map && take(parser, ',')) {
        if (inner.form != DECLARED_PLAIN || inner.type.id != TYPE_STRING)
            return rowmill_error_set(parser->error, ROWMILL_PLAN_ERROR,
                                     "the keys of a map are strings (use map<T>, where T is the "
                                     "type of its values)");
        inner = (declared_type){.name = TEXT("")};
        status = parse_type(parser, depth + 1, &inner);
    }
    if (status != ROWMILL_OK)
        return status;
    if (!take(parser, '>'))
        return refuse(parser);
    if (text_equals_ignoring_case(word, TEXT("dictionary"))) {
        type->dictionary = true;
        if (inner.form == DECLARED_PLAIN && inner.type.id == TYPE_STRING)
            return ROWMILL_OK;
        return rowmill_error_set(parser->error, ROWMILL_PLAN_ERROR,
                                 "a dictionary can hold only strings (use the type of its values)");
    }
    type->form = DECLARED_LIST;
    type->large = text_equals_ignoring_case(word, TEXT("large_list"));
    if (!type->large && !type->is_map && !text_equals_ignoring_case(word, TEXT("list")))
        return refuse(parser);
    return adopt_members(parser, &inner, 1, type);
}

/* Parses a type such as timestamp[us,Europe/Paris], which is stored in UTC and shown in that zone.
 */
static rowmill_status parse_zoned(type_parser *parser, rowmill_text word, declared_type *type)
{
    size_t comma = rowmill_text_find(word, TEXT(","));
    char in_utc[TYPE_TEXT_CAPACITY];
    if (comma == word.size || word.data[word.size - 1] != ']')
        return refuse(parser);
    (void)snprintf(in_utc, sizeof in_utc, "%.*s,UTC]", (int)comma, word.data);
    rowmill_text zone = text_trim(text_between(word.data + comma + 1, word.data + word.size - 1));
    if (text_starts_with(zone, TEXT("tz=")))
        zone = text_between(zone.data + 3, zone.data + zone.size);
    if (zone.size == 0 || !type_from_name(text_of(in_utc), &type->type))
        return refuse(parser);
    if (text_equals_ignoring_case(zone, TEXT("UTC")))
        return ROWMILL_OK;
    type->time_zone = arena_copy(parser->memory, zone).data;
    if (type->time_zone == NULL)
        return error_out_of_memory(parser->error);
    if (time_zone_is_known(type->time_zone))
        return ROWMILL_OK;
    return rowmill_error_set(parser->error, ROWMILL_PLAN_ERROR,
                             "\"%s\" is not a time zone in this machine's tz database (use UTC, a "
                             "name such as Europe/Paris, or an offset such as +01:00)",
                             type->time_zone);
}

static rowmill_status parse_type(type_parser *parser, int depth, declared_type *type)
{
    if (depth > MAX_TYPE_DEPTH)
        return rowmill_error_set(parser->error, ROWMILL_PLAN_ERROR,
                                 "a type may nest at most %d deep", MAX_TYPE_DEPTH);
    if (!stack_holds_depth(depth))
        return fail_as_too_deep_for_stack(parser->error);
    rowmill_text word = take_word(parser);
    bool is_struct = text_equals_ignoring_case(word, TEXT("struct"));
    if (take(parser, '<'))
        return is_struct && !parser->is_outline ? parse_struct(parser, depth, type)
                                                : parse_wrapper(parser, word, depth, type);
    type->is_open = is_struct && !parser->is_outline;
    if (is_struct)
        type->form = DECLARED_STRUCT;
    else if (!parser->is_outline && text_equals_ignoring_case(word, TEXT("raw")))
        type->form = DECLARED_RAW;
    else if (text_equals_ignoring_case(word, TEXT("large_string")))
        type->large = true;
    else if (text_equals_ignoring_case(word, TEXT("large_binary")))
        *type = (declared_type){.name = type->name, .type.id = TYPE_BINARY, .large = true};
    else if (!type_from_name(word, &type->type))
        return parse_zoned(parser, word, type);
    return ROWMILL_OK;
}

static rowmill_status parse_whole(rowmill_text text, bool is_outline, arena *memory,
                                  declared_type *type, rowmill_error *error)
{
    type_parser parser = {text, text.data, text.data + text.size, is_outline, memory, error};
    *type = (declared_type){.name = TEXT("")};
    rowmill_status status = parse_type(&parser, 0, type);
    skip_spaces(&parser);
    return status == ROWMILL_OK && parser.at != parser.end ? refuse(&parser) : status;
}

rowmill_status declared_parse(rowmill_text text, arena *memory, declared_type *type,
                              rowmill_error *error)
{
    return parse_whole(text, false, memory, type, error);
}

rowmill_status declared_parse_outline(rowmill_text text, arena *memory, declared_type *type,
                                      rowmill_error *error)
{
    return parse_whole(text, true, memory, type, error);
}

bool declared_print_outline(const declared_type *type, byte_buffer *out)
{
    const char *size_prefix = type->large ? "large_" : "";
    if (type->form == DECLARED_LIST)
        return buffer_print(out, "%s%s<", size_prefix, type->is_map ? "map" : "list") &&
               declared_print_outline(type->members, out) && buffer_print(out, ">");
    if (type->form == DECLARED_STRUCT)
        return buffer_print(out, "struct");
    if (type->dictionary)
        return buffer_print(out, "dictionary<string>");
    char name[TYPE_TEXT_CAPACITY];
    type_name(type->type, name);
    if (type->time_zone != NULL)
        return buffer_print(out, "%.*s,%s]", (int)strcspn(name, ","), name, type->time_zone);
    return buffer_print(out, "%s%s", size_prefix, name);
}

bool declared_index_members(name_table *index, const declared_type *owner)
{
    for (size_t i = 0; i < owner->member_count; i++)
        if (!name_table_set(index, (uintptr_t)owner->members, owner->members[i].name, (uint32_t)i))
            return false;
    return true;
}

const declared_type *declared_find_member(const name_table *index, const declared_type *owner,
                                          rowmill_text name)
{
    owner = declared_item(owner);
    uint32_t place = owner != NULL && owner->member_count > 0
                         ? name_table_find(index, (uintptr_t)owner->members, name)
                         : NAME_NOT_FOUND;
    return place != NAME_NOT_FOUND ? &owner->members[place] : NULL;
}
