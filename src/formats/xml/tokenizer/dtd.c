/* Expat parses the declarations, once for each file, and this file expands the references.
 *
 * A few nested entities can expand to gigabytes. So each entity is measured when the DTD is read,
 * which gives its full size and any problem without expanding it. A reference can then be refused
 * before any memory is spent. An entity's problem is reported only where it is used. */
#include "formats/xml/tokenizer/dtd.h"

#include <assert.h>
#include <expat.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/name_table.h"
#include "formats/xml/tokenizer/html_entities.h"

enum { MAX_GROWTH = 100, UNCOUNTED_GROWTH = 10, MAX_NESTING = 64 };

/* Each default of an element is compared with each attribute in its tag, so their number is
 * limited. The shortest tag has 4 bytes, so defaults up to the second size stay within MAX_GROWTH.
 */
enum { MAX_DEFAULTS = 256, UNCOUNTED_DEFAULT_BYTES = 4 * MAX_GROWTH };

/* The scopes of dtd->names. The attributes of the element at index i have ATTRIBUTES + i. */
enum { ENTITIES, ELEMENTS, ATTRIBUTES };

#define FREE_GROWTH_BYTES (8 * MIB)
#define MAX_DTD_BYTES (64 * MIB)

typedef struct entity {
    rowmill_text name;
    rowmill_text text;        /* References to other entities are still in it. */
    const char *problem;      /* Why it cannot be used, or NULL. */
    rowmill_text faulty_name; /* The entity with the problem: this one, or one that it uses. */
    uint64_t cost;            /* An upper bound on its expanded size, capped to avoid overflow. */
    unsigned nesting;
    enum { UNMEASURED, BEING_MEASURED, MEASURED } progress;
} entity;

struct xml_dtd {
    rowmill_text doctype;
    ARRAY_OF(entity) entities;
    ARRAY_OF(xml_defaults) defaults;
    bool has_defaults;
    bool doctype_has_defaults;
    name_table names;
    arena memory;
};

static const char *const UNKNOWN = "is unknown (if a DTD file defines it, name that file in dtd; "
                                   "for those of HTML, set dtd to html)";

/* Returns the index just past the first `closer` from `at` on, or text.size. */
static size_t skip_past(rowmill_text text, size_t at, const char *closer)
{
    const char *found = memmem(text.data + at, text.size - at, closer, strlen(closer));
    return found != NULL ? (size_t)(found - text.data) + strlen(closer) : text.size;
}

size_t xml_doctype_size(rowmill_text text)
{
    bool in_subset = false;
    for (size_t at = 1; at < text.size;) {
        const rowmill_text rest = {text.data + at, text.size - at};
        const char byte = text.data[at++];
        if (byte == '"' || byte == '\'')
            at = skip_past(text, at, byte == '"' ? "\"" : "'");
        else if (text_starts_with(rest, TEXT("<!--")))
            at = skip_past(text, at + 3, "-->");
        else if (text_starts_with(rest, TEXT("<?")))
            at = skip_past(text, at + 1, "?>");
        else if (byte == '[' || byte == ']')
            in_subset = byte == '[';
        else if (byte == '>' && !in_subset)
            return at;
    }
    return 0;
}

/* Reading declarations. */

typedef struct {
    xml_dtd *dtd;
    rowmill_opening *opening;
    bool has_too_many_defaults;
    bool out_of_memory;
} dtd_reader;

static void XMLCALL on_entity(void *user, const char *name, int is_parameter, const char *value,
                              int size, const char *base, const char *system_id,
                              const char *public_id, const char *notation)
{
    (void)base, (void)system_id, (void)public_id, (void)notation;
    dtd_reader *reader = user;
    xml_dtd *dtd = reader->dtd;
    /* If an entity is declared twice, XML uses the first declaration. */
    if (is_parameter || name_table_find(&dtd->names, ENTITIES, text_of(name)) != NAME_NOT_FOUND)
        return;
    const rowmill_text text = value != NULL ? (rowmill_text){value, (size_t)size} : TEXT("");
    entity added = {.name = arena_copy(&dtd->memory, text_of(name)),
                    .text = arena_copy(&dtd->memory, text)};
    added.faulty_name = added.name;
    if (value == NULL)
        added.problem = "is external, and no file is opened because a document names it";
    else if (memchr(text.data, '<', text.size) != NULL)
        added.problem = "holds markup, and only entities of plain text are supported";
    reader->out_of_memory |=
        added.name.data == NULL || added.text.data == NULL || !ARRAY_PUSH(&dtd->entities, added) ||
        !name_table_set(&dtd->names, ENTITIES, added.name, (uint32_t)dtd->entities.count - 1);
}

/* Returns the element's index in dtd->defaults, or NAME_NOT_FOUND if memory runs out. */
static uint32_t add_element(xml_dtd *dtd, rowmill_text name)
{
    uint32_t index = name_table_find(&dtd->names, ELEMENTS, name);
    if (index != NAME_NOT_FOUND)
        return index;
    index = (uint32_t)dtd->defaults.count;
    name = arena_copy(&dtd->memory, name);
    return name.data != NULL && ARRAY_PUSH(&dtd->defaults, (xml_defaults){0}) &&
                   name_table_set(&dtd->names, ELEMENTS, name, index)
               ? index
               : NAME_NOT_FOUND;
}

static bool add_attribute(dtd_reader *reader, rowmill_text element, rowmill_text name,
                          const char *value)
{
    xml_dtd *dtd = reader->dtd;
    const uint32_t index = add_element(dtd, element);
    if (index == NAME_NOT_FOUND)
        return false;
    /* If an attribute is declared twice, XML uses the first declaration. */
    if (name_table_find(&dtd->names, ATTRIBUTES + index, name) != NAME_NOT_FOUND)
        return true;
    xml_default added = {.name = arena_copy(&dtd->memory, name)};
    if (added.name.data == NULL || !name_table_set(&dtd->names, ATTRIBUTES + index, added.name, 0))
        return false;
    if (value == NULL)
        return true;
    xml_defaults *defaults = &dtd->defaults.items[index];
    added.value = arena_copy(&dtd->memory, text_of(value));
    defaults->size += name.size + added.value.size;
    defaults->has_values |=
        !text_equals(name, TEXT("xmlns")) && !text_starts_with(name, TEXT("xmlns:"));
    dtd->has_defaults = true;
    reader->has_too_many_defaults |= defaults->attributes.count == MAX_DEFAULTS;
    return added.value.data != NULL && ARRAY_PUSH(&defaults->attributes, added);
}

static void XMLCALL on_attribute(void *user, const char *element, const char *name,
                                 const char *type, const char *default_value, int is_required)
{
    (void)type, (void)is_required;
    dtd_reader *reader = user;
    reader->out_of_memory |= !add_attribute(reader, text_of(element), text_of(name), default_value);
}

/* Treats an external entity as empty. If it were left unread, expat would ignore all later
 * declarations. */
static int XMLCALL on_external_entity(XML_Parser parser, const char *context, const char *base,
                                      const char *system_id, const char *public_id)
{
    (void)base, (void)system_id, (void)public_id;
    XML_Parser empty = XML_ExternalEntityParserCreate(parser, context, NULL);
    const bool is_read = empty != NULL && XML_Parse(empty, "", 0, true) == XML_STATUS_OK;
    XML_ParserFree(empty);
    return is_read ? XML_STATUS_OK : XML_STATUS_ERROR;
}

static void report_fault(dtd_reader *reader, XML_Parser parser, const char *path)
{
    const enum XML_Error code = XML_GetErrorCode(parser);
    if (code == XML_ERROR_NO_MEMORY)
        reader->out_of_memory = true;
    else
        rowmill_opening_warn(
            reader->opening,
            "%s cannot be parsed from its line %lu on (%s), so the entities and defaults "
            "declared after that are unknown",
            path != NULL ? path : "the DOCTYPE", (unsigned long)XML_GetCurrentLineNumber(parser),
            XML_ErrorString(code));
}

static bool parse_all(XML_Parser parser, rowmill_text text, bool is_final)
{
    return XML_Parse(parser, text.data, (int)MIN(text.size, INT32_MAX), is_final) == XML_STATUS_OK;
}

/* The file is read as the external subset, so it sees the DOCTYPE's parameter entities. */
static void parse_declarations(dtd_reader *reader, const char *path, rowmill_text file)
{
    XML_Parser document = XML_ParserCreate("UTF-8");
    if (document == NULL) {
        reader->out_of_memory = true;
        return;
    }
    XML_SetUserData(document, reader);
    XML_SetEntityDeclHandler(document, on_entity);
    XML_SetAttlistDeclHandler(document, on_attribute);
    XML_SetExternalEntityRefHandler(document, on_external_entity);
    XML_SetParamEntityParsing(document, XML_PARAM_ENTITY_PARSING_ALWAYS);
    /* Parsing something also seeds the hash tables that the file's parser shares. */
    const rowmill_text doctype = reader->dtd->doctype;
    if (!parse_all(document, doctype.size > 0 ? doctype : TEXT("<!DOCTYPE d>"), false))
        report_fault(reader, document, NULL);
    reader->dtd->doctype_has_defaults = reader->dtd->has_defaults;
    if (path != NULL) {
        XML_Parser subset = XML_ExternalEntityParserCreate(document, NULL, NULL);
        if (subset == NULL)
            reader->out_of_memory = true;
        else if (!parse_all(subset, file, true))
            report_fault(reader, subset, path);
        XML_ParserFree(subset);
    }
    XML_ParserFree(document);
}

/* Measuring and expanding entities. */

/* A part of an entity's text: a run of plain text, a character reference, or a reference to another
 * entity. */
typedef struct {
    enum { FRAGMENT_TEXT, FRAGMENT_CHARACTER, FRAGMENT_ENTITY, FRAGMENT_MALFORMED } kind;
    rowmill_text text;
    uint32_t character;
} fragment;

static fragment classify_reference(rowmill_text name)
{
    static const struct {
        const char *name;
        char character;
    } PREDEFINED[] = {{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}};
    for (size_t i = 0; i < COUNT_OF(PREDEFINED); i++)
        if (text_equals(name, text_of(PREDEFINED[i].name)))
            return (fragment){FRAGMENT_CHARACTER, name, (uint32_t)PREDEFINED[i].character};
    if (name.data[0] != '#')
        return (fragment){FRAGMENT_ENTITY, name, 0};
    const bool is_hex = name.data[1] == 'x';
    const char *digits = name.data + (is_hex ? 2 : 1);
    const unsigned long code = strtoul(digits, NULL, is_hex ? 16 : 10);
    const size_t count = strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789");
    const bool is_valid =
        count > 0 && digits[count] == ';' && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
    return (fragment){is_valid ? FRAGMENT_CHARACTER : FRAGMENT_MALFORMED, name, (uint32_t)code};
}

/* Returns the fragment at `at` and moves `at` past it. The text must end in a zero byte. */
static fragment next_fragment(const char **at)
{
    const char *start = *at;
    *at += strcspn(start, *start == '&' ? ";" : "&");
    if (*start != '&')
        return (fragment){FRAGMENT_TEXT, text_between(start, *at), 0};
    if (**at == '\0')
        return (fragment){.kind = FRAGMENT_MALFORMED};
    return classify_reference(text_between(start + 1, (*at)++));
}

static entity *find_entity(const xml_dtd *dtd, rowmill_text name)
{
    const uint32_t index =
        dtd != NULL ? name_table_find(&dtd->names, ENTITIES, name) : NAME_NOT_FOUND;
    return index != NAME_NOT_FOUND ? &dtd->entities.items[index] : NULL;
}

static void measure(xml_dtd *dtd, entity *measured, unsigned depth);

static void add_use(xml_dtd *dtd, entity *user, rowmill_text name, unsigned depth)
{
    entity *used = find_entity(dtd, name);
    if (used == NULL) {
        user->problem = UNKNOWN;
        user->faulty_name = name;
        return;
    }
    if (used->progress == UNMEASURED && depth < MAX_NESTING)
        measure(dtd, used, depth + 1);
    if (used->progress == BEING_MEASURED) {
        user->problem = "refers to itself";
    } else if (used->progress == UNMEASURED || used->nesting >= MAX_NESTING) {
        user->problem = "nests other entities too deeply";
    } else if (used->problem != NULL) {
        user->problem = used->problem;
        user->faulty_name = used->faulty_name;
    }
    user->nesting = MAX(user->nesting, used->nesting + 1);
    user->cost = MIN(user->cost + used->cost, (uint64_t)INT64_MAX / 4);
}

/* Finds an entity's cost and problems without expanding it. */
static void measure(xml_dtd *dtd, entity *measured, unsigned depth)
{
    measured->progress = BEING_MEASURED;
    measured->cost = measured->text.size;
    for (const char *at = measured->text.data; *at != '\0' && measured->problem == NULL;) {
        const fragment next = next_fragment(&at);
        if (next.kind == FRAGMENT_MALFORMED)
            measured->problem = "holds a malformed reference";
        else if (next.kind == FRAGMENT_ENTITY)
            add_use(dtd, measured, next.text, depth);
    }
    measured->progress = MEASURED;
}

/* Writes the expanded entity to `out`, and returns the end of what it wrote. No fragment is longer
 * than its source, so `cost` bytes are enough room. */
static char *write_entity(const xml_dtd *dtd, const entity *written, bool in_attribute, char *out)
{
    assert(written->progress == MEASURED && written->problem == NULL);
    for (const char *at = written->text.data; *at != '\0';) {
        const fragment next = next_fragment(&at);
        if (next.kind == FRAGMENT_ENTITY)
            out = write_entity(dtd, find_entity(dtd, next.text), in_attribute, out);
        else if (next.kind == FRAGMENT_CHARACTER)
            out += utf8_encode(next.character, out);
        else
            for (size_t i = 0; i < next.text.size; i++)
                *out++ =
                    (char)(in_attribute && is_space(next.text.data[i]) ? ' ' : next.text.data[i]);
    }
    return out;
}

static bool add_growth(uint64_t *growth, uint64_t size, int64_t offset)
{
    if (*growth + size > (uint64_t)(FREE_GROWTH_BYTES + MAX_GROWTH * offset))
        return false;
    *growth += size;
    return true;
}

rowmill_status xml_dtd_expand(const xml_dtd *dtd, xml_reference reference, uint64_t *growth,
                              byte_buffer *text, rowmill_error *error)
{
    const entity *found = find_entity(dtd, reference.name);
    if (found == NULL || found->problem != NULL) {
        const rowmill_text faulty_name = found != NULL ? found->faulty_name : reference.name;
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR, "the entity \"&%.*s;\" %s",
                                 TEXT_ARGS(faulty_name), found != NULL ? found->problem : UNKNOWN);
    }
    if (found->cost > UNCOUNTED_GROWTH * (reference.name.size + 2) &&
        !add_growth(growth, found->cost, reference.offset))
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                                 "the entity \"&%.*s;\" grows the input more than a "
                                 "hundredfold, which is the limit beyond 8 MiB",
                                 TEXT_ARGS(reference.name));
    if (!buffer_reserve(text, found->cost + 1))
        return error_out_of_memory(error);
    char *end = write_entity(dtd, found, reference.in_attribute, text->data + text->size);
    assert((uint64_t)(end - text->data) <= text->size + found->cost);
    *end = '\0';
    text->size = (size_t)(end - text->data);
    return ROWMILL_OK;
}

bool xml_dtd_has_defaults(const xml_dtd *dtd)
{
    return dtd != NULL && dtd->has_defaults;
}

const xml_defaults *xml_dtd_find_defaults(const xml_dtd *dtd, rowmill_text element)
{
    const uint32_t index = xml_dtd_has_defaults(dtd)
                               ? name_table_find(&dtd->names, ELEMENTS, element)
                               : NAME_NOT_FOUND;
    return index != NAME_NOT_FOUND && dtd->defaults.items[index].attributes.count > 0
               ? &dtd->defaults.items[index]
               : NULL;
}

rowmill_status xml_dtd_count_defaults(const xml_defaults *defaults, int64_t offset,
                                      uint64_t *growth, rowmill_error *error)
{
    if (defaults->size <= UNCOUNTED_DEFAULT_BYTES || add_growth(growth, defaults->size, offset))
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                             "the DTD's default attributes grow the input more than a hundredfold, "
                             "which is the limit beyond 8 MiB");
}

static rowmill_status read_subset(rowmill_opening *opening, const char *path, byte_buffer *file,
                                  rowmill_error *error)
{
    if (strcmp(path, "html") != 0)
        return opening->read_file(path, MAX_DTD_BYTES, file, error);
    return xml_append_html_entities(file) ? ROWMILL_OK : error_out_of_memory(error);
}

static rowmill_status load(xml_dtd *dtd, rowmill_opening *opening, const char *path,
                           rowmill_error *error)
{
    dtd_reader reader = {.dtd = dtd, .opening = opening};
    byte_buffer file = {0};
    const rowmill_status status =
        path != NULL ? read_subset(opening, path, &file, error) : ROWMILL_OK;
    if (status != ROWMILL_OK) {
        buffer_free(&file);
        return status;
    }
    parse_declarations(&reader, path, buffer_text(&file));
    buffer_free(&file);
    if (reader.out_of_memory)
        return error_out_of_memory(error);
    if (reader.has_too_many_defaults)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                                 "the DTD gives an element more than %d default attributes",
                                 MAX_DEFAULTS);
    for (size_t i = 0; i < dtd->entities.count; i++)
        if (dtd->entities.items[i].progress == UNMEASURED)
            measure(dtd, &dtd->entities.items[i], 0);
    return ROWMILL_OK;
}

rowmill_status xml_dtd_read(rowmill_opening *opening, rowmill_text doctype, xml_dtd **dtd,
                            rowmill_error *error)
{
    const char *path = rowmill_options_get(opening->options, "dtd");
    *dtd = NULL;
    if (path == NULL && doctype.size == 0)
        return ROWMILL_OK;
    xml_dtd *made = calloc(1, sizeof *made);
    if (made == NULL)
        return error_out_of_memory(error);
    made->doctype = arena_copy(&made->memory, doctype.size > 0 ? doctype : TEXT(""));
    const rowmill_status status =
        made->doctype.data != NULL ? load(made, opening, path, error) : error_out_of_memory(error);
    if (status == ROWMILL_OK)
        *dtd = made;
    else
        xml_dtd_free(made);
    return status;
}

void xml_dtd_free(xml_dtd *dtd)
{
    if (dtd == NULL)
        return;
    free(dtd->entities.items);
    for (size_t i = 0; i < dtd->defaults.count; i++)
        free(dtd->defaults.items[i].attributes.items);
    free(dtd->defaults.items);
    name_table_free(&dtd->names);
    arena_free(&dtd->memory);
    free(dtd);
}

/* Only a default value puts a quote into an ATTLIST. */
static bool declares_defaults(rowmill_text doctype)
{
    for (size_t at = 0; (at = skip_past(doctype, at, "<!ATTLIST")) < doctype.size;)
        for (; at < doctype.size && doctype.data[at] != '>'; at++)
            if (doctype.data[at] == '"' || doctype.data[at] == '\'')
                return true;
    return false;
}

bool xml_dtd_agrees_with(const xml_dtd *dtd, rowmill_text doctype)
{
    if (dtd != NULL && text_equals(dtd->doctype, doctype))
        return true;
    return memmem(doctype.data, doctype.size, "<!ENTITY", 8) == NULL &&
           !declares_defaults(doctype) && (dtd == NULL || !dtd->doctype_has_defaults);
}
