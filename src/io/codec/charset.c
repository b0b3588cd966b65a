#include "io/codec/charset.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/encoding_name.h"
#include "base/error.h"

#define UTF8_MARK TEXT("\xEF\xBB\xBF")

typedef struct {
    byte_stream base;
    iconv_t converter;
    char name[MAX_ENCODING_NAME];
    int64_t produced; /* How many bytes of UTF-8 it has produced. */
} charset_stream;

static size_t count_mark_bytes(rowmill_text text)
{
    size_t size = 0;
    while (text_starts_with((rowmill_text){text.data + size, text.size - size}, UTF8_MARK))
        size += UTF8_MARK.size;
    return size;
}

static rowmill_status fail_as_invalid(const charset_stream *self, const char *fault,
                                      rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                      "%s %s at offset %" PRId64 " (set encoding to the one that the file uses)",
                      fault, self->name, self->produced);
    if (error != NULL)
        error->offset = self->produced;
    return ROWMILL_PARSE_ERROR;
}

/* Returns 0 or the errno of iconv. Empty input flushes any character that iconv is holding back. */
static int convert(charset_stream *self, rowmill_text input, char *out, size_t capacity,
                   size_t *got)
{
    char *next_in = (char *)input.data;
    size_t left_in = input.size;
    char *next_out = out;
    size_t left_out = capacity;
    size_t result =
        iconv(self->converter, input.size > 0 ? &next_in : NULL, &left_in, &next_out, &left_out);
    int code = result == (size_t)-1 ? errno : 0;
    byte_stream_skip(self->base.inner, input.size - left_in);
    size_t marks = self->produced == 0 ? count_mark_bytes(text_between(out, next_out)) : 0;
    *got = capacity - left_out - marks;
    if (marks > 0)
        memmove(out, out + marks, *got);
    self->produced += (int64_t)*got;
    return code;
}

static rowmill_status pull_charset(byte_stream *base, char *out, size_t capacity, size_t *got,
                                   rowmill_error *error)
{
    charset_stream *self = (charset_stream *)base;
    for (size_t wanted = 1;;) {
        rowmill_text input;
        rowmill_status status = byte_stream_peek(base->inner, wanted, &input, error);
        if (status != ROWMILL_OK)
            return status;
        if (input.size > 0 && input.size < wanted)
            return fail_as_invalid(self, "the input ends inside a character of", error);
        int64_t end = base->inner->position + (int64_t)input.size;
        int code = convert(self, input, out, capacity, got);
        if (*got > 0 || input.size == 0)
            return ROWMILL_OK;
        if (code == EILSEQ)
            return fail_as_invalid(self, "invalid", error);
        wanted = code == EINVAL ? (size_t)(end - base->inner->position) + 1 : 1;
    }
}

static void close_charset(byte_stream *base)
{
    iconv_close(((charset_stream *)base)->converter);
}

/* Translates spellings that are usual in Python but unknown to iconv, such as "latin-1". */
static const char *iconv_spelling(const char *name)
{
    static const char *const names[] = {"latin1", "utf16",   "utf16le", "utf16be",
                                        "utf32",  "utf32le", "utf32be"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (encoding_names_match(text_of(name), text_of(names[i])))
            return names[i];
    return name;
}

static rowmill_status fail_as_unknown(const char *name, bool is_option, rowmill_error *error)
{
    if (is_option)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "unknown encoding \"%s\" (the names are iconv's, such as EUC-JP "
                                 "and cp932; `iconv -l` lists them)",
                                 name);
    return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                             "the XML declaration names the unknown encoding \"%s\" "
                             "(set encoding to the one that the file uses)",
                             name);
}

static rowmill_status push_converter(byte_stream **top, const char *name, bool is_option,
                                     rowmill_error *error)
{
    /* To iconv, an empty name means the locale's encoding, and a slash starts flags such as IGNORE.
     * Neither is allowed here. */
    if (name[0] == '\0' || strchr(name, '/') != NULL)
        return fail_as_unknown(name, is_option, error);
    charset_stream *self = calloc(1, sizeof *self);
    if (self == NULL)
        return error_out_of_memory(error);
    self->converter = iconv_open("UTF-8", iconv_spelling(name));
    if ((intptr_t)self->converter == -1) {
        bool is_unknown = errno == EINVAL;
        free(self);
        return is_unknown ? fail_as_unknown(name, is_option, error) : error_out_of_memory(error);
    }
    (void)snprintf(self->name, sizeof self->name, "%s", name);
    self->base = (byte_stream){.pull = pull_charset, .close = close_charset};
    byte_stream_push(top, &self->base);
    return ROWMILL_OK;
}

/* Returns the encoding that a byte order mark shows, or that the zero bytes around the "<?" of an
 * XML declaration show. Returns NULL if there is neither. */
static const char *encoding_of_first_bytes(rowmill_text head)
{
    static const struct {
        rowmill_text bytes;
        const char *name;
    } starts[] = {
        {{"\xEF\xBB\xBF", 3}, "UTF-8"},      {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
        {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},   {{"\xFF\xFE", 2}, "UTF-16LE"},
        {{"\xFE\xFF", 2}, "UTF-16BE"},       {{"<\0\0\0?\0\0\0", 8}, "UTF-32LE"},
        {{"\0\0\0<\0\0\0?", 8}, "UTF-32BE"}, {{"<\0?\0", 4}, "UTF-16LE"},
        {{"\0<\0?", 4}, "UTF-16BE"},
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(head, starts[i].bytes))
            return starts[i].name;
    return NULL;
}

static void name_encoding(rowmill_text head, char name[MAX_ENCODING_NAME])
{
    const char *evident = encoding_of_first_bytes(head);
    rowmill_text found = evident != NULL ? text_of(evident) : encoding_of_declaration(head);
    (void)snprintf(name, MAX_ENCODING_NAME, "%.*s", TEXT_ARGS(found));
}

static rowmill_status skip_marks(byte_stream *input, rowmill_error *error)
{
    for (;;) {
        rowmill_text head;
        rowmill_status status = byte_stream_peek_start(input, UTF8_MARK.size, &head, error);
        size_t size = count_mark_bytes(head);
        if (status != ROWMILL_OK || size == 0)
            return status;
        byte_stream_skip(input, size);
    }
}

rowmill_status charset_push_decoder(byte_stream **top, const char *option,
                                    char name[MAX_ENCODING_NAME], rowmill_error *error)
{
    rowmill_text head;
    rowmill_status status = byte_stream_peek_start(*top, DECLARATION_HEAD_SIZE, &head, error);
    if (status != ROWMILL_OK)
        return status;
    if (option != NULL)
        (void)snprintf(name, MAX_ENCODING_NAME, "%s", option);
    else
        name_encoding(head, name);
    if (!encoding_is_utf8(text_of(name)))
        return push_converter(top, name, option != NULL, error);
    name[0] = '\0';
    return skip_marks(*top, error);
}
