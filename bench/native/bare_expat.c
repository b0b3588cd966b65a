/* The XML baseline: expat over standard input, with handlers that do nothing. */
#include <expat.h>
#include <stdio.h>
#include <unistd.h>

enum { PIECE_BYTES = 256 << 10 };

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)context, (void)name, (void)attributes;
}

static void on_end(void *context, const char *name)
{
    (void)context, (void)name;
}

static void on_text(void *context, const char *text, int size)
{
    (void)context, (void)text, (void)size;
}

int main(void)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    if (parser == NULL)
        return 1;
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    for (ssize_t size = 1; size > 0;) {
        size = read(STDIN_FILENO, XML_GetBuffer(parser, PIECE_BYTES), PIECE_BYTES);
        if (size < 0) {
            perror("read");
            return 1;
        }
        if (XML_ParseBuffer(parser, (int)size, size == 0) != XML_STATUS_OK) {
            (void)fprintf(stderr, "%s\n", XML_ErrorString(XML_GetErrorCode(parser)));
            return 1;
        }
    }
    XML_ParserFree(parser);
    return 0;
}
