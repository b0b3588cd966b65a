#include "exec/input/head_reader.h"

#include "adapter/sink_errors.h"
#include "base/error.h"
#include "exec/input/binary_formats.h"
#include "exec/input/format_registry.h"

/* Unless `max_expanded_size` is set, a container may expand to this many times its size, or to
 * this many bytes. The XML of a workbook shrinks 5 to 30 times, and deflate can reach 1,032. */
enum { USUAL_EXPANSION = 200, LEAST_EXPANDED_SIZE = 256 * MIB };

/* Whether the bytes before a pause can show the format. That takes a whole line, unless they are
 * XML or JSON, which need not have lines. */
static bool shows_format(rowmill_text head)
{
    rowmill_text text = text_trim(head);
    size_t rest = head.size - (size_t)(text.data - head.data);
    return text.size > 0 &&
           (strchr("<[{", text.data[0]) != NULL || strcspn(text.data, "\r\n") < rest);
}

/* Reads `size` bytes. If a pipe pauses, it may read fewer, but more than the last time. */
static rowmill_status read_head(head_reader *reader, size_t size, rowmill_error *error)
{
    input_window *head = &reader->head;
    rowmill_status status = ROWMILL_OK;
    do
        status = window_read(head, reader->bytes, reader->head_offset, head->read_end, size,
                             &reader->read_error);
    while (status == ROWMILL_OK && head->failure == INPUT_PAUSED && !reader->settings.is_raw &&
           !shows_format(head->bytes));
    if (head->failure == INPUT_PAUSED)
        head->failure = ROWMILL_OK;
    reader->opening.head = head->bytes;
    reader->opening.head_is_whole = head->ends_file;
    /* If the data is damaged, the rows before the damage are delivered before it is reported. */
    if (status == ROWMILL_OK && head->failure != ROWMILL_PARSE_ERROR)
        status = head->failure;
    if (status != ROWMILL_OK && error != NULL)
        *error = reader->read_error;
    return status;
}

static rowmill_status move_head(rowmill_opening *opening, size_t dropped, rowmill_error *error)
{
    head_reader *reader = (head_reader *)opening;
    if (reader->bytes == NULL || dropped > opening->head.size)
        return rowmill_error_set(error, ROWMILL_MISUSE,
                                 "the adapter moved its head past its end, or outside a member");
    if (reader->head.failure != ROWMILL_OK) {
        if (error != NULL)
            *error = reader->read_error;
        return reader->head.failure;
    }
    size_t kept = opening->head.size - dropped;
    reader->head_offset += (int64_t)dropped;
    if ((int64_t)kept > opening->max_record_size)
        return error_record_too_large(error, opening->max_record_size, 0);
    opening->header_bytes -= MIN(opening->header_bytes, dropped);
    decoded_input_release(reader->bytes, reader->head_offset);
    return read_head(reader, MAX(2 * kept + 8, HEAD_BYTES), error);
}

/* The first head is read before any worker can start, into memory that the process has never
 * touched. One huge page takes a quarter of the time of the small ones. Later files reuse memory
 * that has been freed. Returns false if memory runs out. */
static bool reserve_first_head(head_reader *reader)
{
    if (reader->index > 0 || source_stored_size(reader->config->source, 0) < HEAD_BYTES)
        return true;
    slab_allocator *allocator = slab_allocator_new(HEAD_BYTES);
    bool ok = allocator != NULL && window_reserve(&reader->head, allocator, HEAD_BYTES);
    slab_allocator_free(allocator);
    return ok;
}

/* Opens the file afresh, as the reader's settings now say. */
static rowmill_status open_bytes(head_reader *reader, rowmill_error *error)
{
    decoded_input_close(reader->bytes);
    reader->bytes = NULL;
    reader->head_offset = reader->head.read_end = 0;
    reader->head.failure = ROWMILL_OK;
    reader->opening.header_bytes = 0;
    reader->opening.head = TEXT("");
    reader->opening.extension = "";
    rowmill_status status = decoded_input_open(reader->config->source, reader->index,
                                               &reader->settings, &reader->bytes, error);
    if (status != ROWMILL_OK)
        return status;
    reader->opening.extension = decoded_input_extension(reader->bytes);
    return read_head(reader, HEAD_BYTES, error);
}

static bool has_member(const rowmill_opening *opening, const char *name)
{
    return zip_directory_find(&((const head_reader *)opening)->directory, name) != NULL;
}

static rowmill_status add_member(head_reader *reader, const char *name, rowmill_error *error)
{
    if (reader->directory.members.count == 0)
        return rowmill_error_set(error, ROWMILL_MISUSE,
                                 "the adapter entered a member without ROWMILL_ADAPTER_CONTAINER");
    zip_member *member = zip_directory_find(&reader->directory, name);
    if (member == NULL || member->is_repeated)
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR, "it has %s member \"%.200s\"",
                                 member == NULL ? "no" : "more than one", name);
    int64_t added = member->is_counted ? 0 : member->size;
    if (added > reader->max_expanded_size - reader->expanded_size)
        return error_expands_too_far(error, reader->max_expanded_size);
    reader->expanded_size += added;
    member->is_counted = true;
    return ARRAY_PUSH(&reader->members, *member) ? ROWMILL_OK : error_out_of_memory(error);
}

static rowmill_status enter_members(rowmill_opening *opening, const char *const *names,
                                    size_t count, rowmill_error *error)
{
    head_reader *reader = (head_reader *)opening;
    reader->members.count = 0;
    for (size_t i = 0; i < count; i++) {
        rowmill_status status = add_member(reader, names[i], error);
        if (status != ROWMILL_OK)
            return status;
    }
    reader->settings.members = &reader->members;
    return open_bytes(reader, error);
}

/* Leaves the directory empty if the file is no zip file. */
static rowmill_status read_directory(head_reader *reader, rowmill_error *error)
{
    input_address address = source_address(reader->config->source, reader->index);
    if (address.chosen != NULL)
        return ROWMILL_OK;
    executor_hooks hooks = {.is_cancelled = reader->settings.is_cancelled,
                            .context = reader->settings.context};
    rowmill_status status = zip_directory_read(&reader->directory, address.stored, &hooks, error);
    if (status != ROWMILL_OK)
        zip_directory_free(&reader->directory);
    return status;
}

/* Says what the file is instead, if that is known. */
static rowmill_status refuse_as_no_container(head_reader *reader, const rowmill_adapter *adapter,
                                             rowmill_error *error)
{
    reader->settings.is_raw = true;
    rowmill_status status = open_bytes(reader, error);
    if (status == ROWMILL_OK)
        status = refuse_binary_format(reader->opening.head, error);
    if (status != ROWMILL_OK)
        return status;
    return rowmill_error_set(
        error, ROWMILL_PARSE_ERROR,
        "this is no zip file, as every %s file is (set format, or read it apart)", adapter->name);
}

/* The first head of a container is the list of its members. */
static rowmill_status start_container(head_reader *reader, const rowmill_adapter *adapter,
                                      rowmill_error *error)
{
    zip_directory *directory = &reader->directory;
    rowmill_status status =
        directory->members.count > 0 ? ROWMILL_OK : read_directory(reader, error);
    if (status != ROWMILL_OK)
        return status;
    if (directory->members.count == 0)
        return refuse_as_no_container(reader, adapter, error);
    reader->max_expanded_size = MAX(USUAL_EXPANSION * directory->file_size, LEAST_EXPANDED_SIZE);
    reader->opening.head = buffer_text(&directory->names);
    reader->opening.head_is_whole = true;
    status = rowmill_options_get_count(reader->config->options, "max_expanded_size",
                                       &reader->max_expanded_size, error);
    /* The limits of many files are added up. */
    reader->max_expanded_size = MIN(reader->max_expanded_size, (int64_t)1 << 42);
    return status;
}

/* If the zip file is damaged, reading it as an ordinary archive will say so. */
static rowmill_status recognize_container(head_reader *reader, const rowmill_adapter **adapter,
                                          rowmill_error *error)
{
    rowmill_status status = read_directory(reader, error);
    if (reader->directory.members.count == 0)
        return status == ROWMILL_PARSE_ERROR ? ROWMILL_OK : status;
    const char *dot = strrchr(source_name(reader->config->source, reader->index), '.');
    *adapter = format_recognize(reader->config->options, buffer_text(&reader->directory.names),
                                dot != NULL ? dot + 1 : "", READS_CONTAINER);
    if (*adapter == NULL)
        zip_directory_free(&reader->directory);
    return ROWMILL_OK;
}

static rowmill_status recognize_raw_bytes(head_reader *reader, const rowmill_adapter **adapter,
                                          rowmill_error *error)
{
    reader->settings.is_raw = true;
    rowmill_status status = open_bytes(reader, error);
    if (status != ROWMILL_OK)
        return status;
    const rowmill_adapter *best =
        format_recognize(reader->config->options, reader->opening.head, reader->opening.extension,
                         READS_TEXT | READS_BYTES);
    if (best != NULL && format_reads(best) == READS_BYTES)
        *adapter = best;
    return ROWMILL_OK;
}

static rowmill_status find_adapter(head_reader *reader, const rowmill_adapter **adapter,
                                   rowmill_error *error)
{
    const rowmill_options *options = reader->config->options;
    if (rowmill_options_get(options, "format") != NULL)
        return format_choose(options, TEXT(""), "", adapter, error);
    rowmill_status status = recognize_container(reader, adapter, error);
    if (status == ROWMILL_OK && *adapter == NULL && format_some_read(options, READS_BYTES))
        status = recognize_raw_bytes(reader, adapter, error);
    if (status != ROWMILL_OK || *adapter == NULL)
        return status;
    return format_check_options(options, *adapter, error);
}

rowmill_status head_reader_start(head_reader *reader, const rowmill_adapter **adapter,
                                 rowmill_error *error)
{
    rowmill_opening *opening = &reader->opening;
    opening->extension = "";
    opening->head = TEXT("");
    opening->move_head = move_head;
    opening->has_member = has_member;
    opening->enter_members = enter_members;
    if (!reserve_first_head(reader))
        return error_out_of_memory(error);
    rowmill_status status = *adapter != NULL ? ROWMILL_OK : find_adapter(reader, adapter, error);
    if (status != ROWMILL_OK)
        return status;
    reader->settings.is_raw =
        *adapter != NULL && ((*adapter)->flags & ROWMILL_ADAPTER_RAW_BYTES) != 0;
    if (*adapter != NULL && format_reads(*adapter) == READS_CONTAINER)
        return start_container(reader, *adapter, error);
    return open_bytes(reader, error);
}

void head_reader_free(head_reader *reader)
{
    block_free(&reader->head.memory);
    zip_directory_free(&reader->directory);
}
