/* The built-in adapters. Each is defined in the adapter.c of its format's folder. */
#ifndef FORMATS_FORMATS_H
#define FORMATS_FORMATS_H

#include "rowmill/adapter.h"

extern const rowmill_adapter XML_ADAPTER;
extern const rowmill_adapter XLSX_ADAPTER;
extern const rowmill_adapter CRYSTAL_ADAPTER;
extern const rowmill_adapter CSV_ADAPTER;
extern const rowmill_adapter FIXED_ADAPTER;
extern const rowmill_adapter JSON_ADAPTER;
extern const rowmill_adapter LOGFMT_ADAPTER;
extern const rowmill_adapter REGEX_ADAPTER;
extern const rowmill_adapter W3C_ADAPTER;
extern const rowmill_adapter ZEEK_ADAPTER;

#endif
