/* The adapter that reads the text of lines.h. */
#ifndef NATIVE_ROWS_ADAPTER_H
#define NATIVE_ROWS_ADAPTER_H

#include "rowmill/adapter.h"

extern const rowmill_adapter ROWS_ADAPTER;

#endif
