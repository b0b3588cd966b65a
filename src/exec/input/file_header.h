/* What an adapter's `open` found in the first bytes of one file. */
#ifndef EXEC_INPUT_FILE_HEADER_H
#define EXEC_INPUT_FILE_HEADER_H

#include <stdlib.h>

#include "adapter/left_out.h"
#include "base/warnings.h"
#include "io/archive/zip_directory.h"
#include "rowmill/adapter.h"
#include "value/convert.h"

typedef struct {
    void *format;         /* The adapter's own data, which all parsers of the file share. */
    int64_t header_bytes; /* Parsing starts after these. */
    int64_t blank_rows;   /* How many of them lie within the header. */
    bool is_within_head;  /* The head held the whole file. */
    bool is_blank;        /* The whole file is empty or white space. */
    field_separator separator;
    warning_list warnings;

    /* If the file is a container, these are the members that are parsed, and the file's limit. */
    zip_member_list members;
    int64_t max_expanded_size;

    /* adapter/open_context.h describes these. */
    left_out_counts left_out;
    const char *rows;
    const char *left_out_cure;
    const char *root_table;
    rowmill_options *declared;
} file_header;

/* `adapter` is the one that opened the file. It may be NULL if the header is zeroed. */
static inline void file_header_free(file_header *header, const rowmill_adapter *adapter)
{
    if (header->format != NULL && adapter->close != NULL)
        adapter->close(header->format);
    left_out_free(&header->left_out);
    warnings_free(&header->warnings);
    rowmill_options_free(header->declared);
    free(header->members.items);
    *header = (file_header){0};
}

#endif
