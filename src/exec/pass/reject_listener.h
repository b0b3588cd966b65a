/* The function of `on_reject`, and the entries that wait for it.
 *
 * A pass that may be repeated cannot call the function as it goes, because the next pass would give
 * the same entries again, or others. So it keeps them, and those of the last pass are delivered. */
#ifndef EXEC_PASS_REJECT_LISTENER_H
#define EXEC_PASS_REJECT_LISTENER_H

#include "base/buffer.h"
#include "rowmill/rowmill.h"

typedef struct {
    rowmill_reject_callback call; /* NULL if there is no listener. */
    void *context;
} reject_listener;

/* Lines of the rejects file. Once there are many, the earlier ones are in a temporary file, as
 * blocks that each start with their size. A zeroed struct is empty. */
typedef struct {
    byte_buffer latest;
    bool has_file;
    int file;
    int64_t file_size;
} kept_rejects;

/* Calls the listener for each of these whole lines. */
ROWMILL_MUST_CHECK rowmill_status reject_listener_call(reject_listener listener, rowmill_text lines,
                                                       rowmill_error *error);

ROWMILL_MUST_CHECK rowmill_status kept_rejects_add(kept_rejects *kept, rowmill_text lines,
                                                   rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status kept_rejects_deliver(const kept_rejects *kept,
                                                       reject_listener listener,
                                                       rowmill_error *error);
void kept_rejects_free(kept_rejects *kept);

#endif
