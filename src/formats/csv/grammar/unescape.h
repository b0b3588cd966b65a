/* The backslash escapes that PostgreSQL's COPY and MySQL's INTO OUTFILE write. */
#ifndef FORMATS_CSV_UNESCAPE_H
#define FORMATS_CSV_UNESCAPE_H

/* Returns the byte that an escape stands for. `*at` points just after its backslash, before `end`,
 * and is moved to the last byte that has been used. */
char csv_unescape(const char **at, const char *end);

#endif
