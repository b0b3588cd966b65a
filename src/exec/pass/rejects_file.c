#include "exec/pass/rejects_file.h"

#include "base/error.h"
#include "base/hex.h"

enum { REJECTS_VERSION = 1 };

/* Bytes that are not UTF-8 become U+FFFD. */
static bool append_json_string(byte_buffer *out, rowmill_text text)
{
    bool ok = buffer_append(out, "\"", 1);
    while (ok && text.size > 0) {
        rowmill_text valid = text_take_text(&text, text_find_invalid_utf8(text));
        for (size_t i = 0; ok && i < valid.size; i++) {
            unsigned char byte = (unsigned char)valid.data[i];
            if (byte == '\n' || byte == '"' || byte == '\\')
                ok = buffer_print(out, "\\%c", byte == '\n' ? 'n' : byte);
            else if (byte < ' ' || byte == 0x7F)
                ok = buffer_print(out, "\\u%04x", byte);
            else
                ok = buffer_append(out, &byte, 1);
        }
        char invalid = 0;
        if (ok && text_take(&text, &invalid, 1))
            ok = buffer_print(out, "\\ufffd");
    }
    return ok && buffer_append(out, "\"", 1);
}

static bool append_line(byte_buffer *out, const reject *entry)
{
    bool has_column = entry->column_path[0] != '\0';
    bool ok =
        buffer_print(out, "{\"version\":%d,\"file\":", REJECTS_VERSION) &&
        append_json_string(out, text_of(entry->path)) &&
        buffer_print(out, ",\"line\":%lld,\"offset\":%lld,\"column\":%s", (long long)entry->line,
                     (long long)entry->offset, has_column ? "" : "null") &&
        (!has_column || append_json_string(out, text_of(entry->column_path))) &&
        buffer_print(out, ",\"reason\":") && append_json_string(out, text_of(entry->reason)) &&
        buffer_print(out, ",\"raw\":") && append_json_string(out, entry->record);
    /* JSON cannot hold bytes that are not UTF-8, so such a record is also written in hexadecimal.
     */
    if (ok && text_find_invalid_utf8(entry->record) < entry->record.size)
        ok = buffer_print(out, ",\"raw_hex\":\"") && hex_append(out, entry->record) &&
             buffer_print(out, "\"");
    return ok && buffer_print(out, "}\n");
}

rowmill_status rejects_open(rejects_report *report, const char *path, rowmill_error *error)
{
    return path == NULL ? ROWMILL_OK : atomic_file_open(path, &report->file, error);
}

static bool describe(byte_buffer *out, const reject *entry)
{
    bool has_line = entry->line > 0 || entry->offset < 0;
    return buffer_print(out, has_line ? "%s:%lld: " : "%s: byte %lld: ", entry->path,
                        (long long)(has_line ? entry->line : entry->offset)) &&
           (entry->column_path[0] == '\0' ||
            buffer_print(out, "column \"%s\": ", entry->column_path)) &&
           buffer_print(out, "%s", entry->reason);
}

rowmill_status rejects_add(rejects_report *report, const reject_log *log, rowmill_error *error)
{
    if (log->rejects.count > 0 && report->first.size == 0 &&
        !describe(&report->first, log->rejects.items))
        return error_out_of_memory(error);
    if ((report->file == NULL && report->listener.call == NULL) || log->rejects.count == 0)
        return ROWMILL_OK;
    report->lines.size = 0;
    for (size_t i = 0; i < log->rejects.count; i++)
        if (!append_line(&report->lines, &log->rejects.items[i]))
            return error_out_of_memory(error);
    rowmill_text lines = buffer_text(&report->lines);
    rowmill_status status =
        report->file != NULL ? atomic_file_write(report->file, lines, error) : ROWMILL_OK;
    if (status != ROWMILL_OK || report->listener.call == NULL)
        return status;
    return report->calls_at_once ? reject_listener_call(report->listener, lines, error)
                                 : kept_rejects_add(&report->kept, lines, error);
}

rowmill_status rejects_commit(rejects_report *report, rowmill_error *error)
{
    atomic_file *file = report->file;
    report->file = NULL;
    return file == NULL ? ROWMILL_OK : atomic_file_commit(file, error);
}

void rejects_free(rejects_report *report)
{
    atomic_file_discard(report->file);
    kept_rejects_free(&report->kept);
    buffer_free(&report->lines);
    buffer_free(&report->first);
}
