/* Naming the well-known binary formats that rowmill does not read. */
#ifndef EXEC_INPUT_BINARY_FORMATS_H
#define EXEC_INPUT_BINARY_FORMATS_H

#include "rowmill/common.h"

/* Fails if `head` starts a file of such a format, with its name and what can read it. */
ROWMILL_MUST_CHECK rowmill_status refuse_binary_format(rowmill_text head, rowmill_error *error);

/* Fails if a head that is not UTF-8 is unlikely to be text in another encoding. */
ROWMILL_MUST_CHECK rowmill_status refuse_unknown_binary(rowmill_text head, rowmill_error *error);

#endif
