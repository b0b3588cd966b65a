/* Reading one member that a zip_directory has listed. */
#ifndef IO_ARCHIVE_ZIP_MEMBER_H
#define IO_ARCHIVE_ZIP_MEMBER_H

#include "io/archive/zip_directory.h"
#include "io/codec/decoder_stack.h"

/* Opens the member into a zeroed stack, whose `top` the caller closes even on failure. The stream
 * fails if its bytes do not match the member's checksum, and as soon as they pass its size. */
ROWMILL_MUST_CHECK rowmill_status zip_member_open(decoder_stack *stack, stored_input *stored,
                                                  const zip_member *member,
                                                  const executor_hooks *hooks,
                                                  rowmill_error *error);

#endif
