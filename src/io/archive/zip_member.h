/* Reading members that a zip_directory has listed. */
#ifndef IO_ARCHIVE_ZIP_MEMBER_H
#define IO_ARCHIVE_ZIP_MEMBER_H

#include "io/archive/zip_directory.h"
#include "io/codec/decoder_stack.h"

/* Opens the members, one after the other, into a zeroed stack, whose `top` the caller closes even
 * on failure. The stream fails if its bytes do not match the checksums, and as soon as they pass
 * the sum of the sizes. */
ROWMILL_MUST_CHECK rowmill_status zip_members_open(decoder_stack *stack, stored_input *stored,
                                                   const zip_member_list *members,
                                                   const executor_hooks *hooks,
                                                   rowmill_error *error);

#endif
