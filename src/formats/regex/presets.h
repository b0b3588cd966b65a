/* The layouts of well-known logs, which `pattern` can name and which are detected without it. */
#ifndef FORMATS_REGEX_PRESETS_H
#define FORMATS_REGEX_PRESETS_H

#include "base/regex.h"

enum { MAX_LAYOUT_PARTS = 3 };

enum {
    /* An access log has no message. Its layout is one part, which matches the whole line, and its
     * groups are those that access_kernel.c expects. */
    LOG_IS_ACCESS = 1,
    /* Other lines continue the record before, such as those of a stack trace. */
    LOG_IS_MULTILINE = 2,
    /* The same, if the head has indented lines. */
    LOG_MAY_BE_MULTILINE = 4,
    /* A table could have such lines too, so they are weak evidence of a log. */
    LOG_IS_VAGUE = 8,
    /* The program that prints the log adds notes between the records, which start with dashes. */
    LOG_HAS_NOTES = 16,
    /* An access log starts with a virtual host, or ends with a group for any further fields. */
    LOG_HAS_VHOST = 32,
    LOG_HAS_EXTRA = 64
};

typedef struct {
    const char *presets; /* The names that select it, with a space after each. */
    unsigned flags;

    /* Regular expressions for what precedes the message. A record must start with the first. Its
     * message starts at the first part that does not match, so a record with unusual fields is
     * still a row, and is not taken for a continuation. */
    const char *parts[MAX_LAYOUT_PARTS];

    /* How the group `time` is written, if type inference cannot read it. See log_time.h. */
    const char *time_layout;
} log_layout;

/* Returns NULL past the last layout. More specific layouts come first. */
const log_layout *log_layout_at(size_t index);

bool log_layout_belongs_to(const log_layout *layout, const char *preset);

/* Whether the layouts know this word as a level, such as INFO. */
bool log_is_level(rowmill_text word);

/* Returns the first of the layout's presets. */
rowmill_text log_layout_name(const log_layout *layout);

/* If the layout has a message, that is the last group of the result. The group before it takes part
 * only if every part has matched. */
ROWMILL_MUST_CHECK rowmill_status log_layout_compile(const log_layout *layout, unsigned traits,
                                                     regex **compiled, rowmill_error *error);

/* The names of all presets, for messages. */
#define PRESET_NAMES                                                                               \
    "common, combined, vhost_combined, nginx, apache_error, syslog, log4j, python, glog, logcat, " \
    "dmesg "                                                                                       \
    "or timestamped"

#endif
