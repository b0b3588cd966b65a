/* Reads a whole report as related tables. Its groups and details are tables at every level, and its
 * headers and footers are structs of the report or group that they belong to:
 *
 *     CrystalReport         _document         entered (see adapter/skeleton.h)
 *       ReportHeader                          a record
 *       Group               Group             entered
 *         GroupHeader                         a record
 *         Details           Group__Details    a record, with any subreports inside it */
#ifndef FORMATS_CRYSTAL_TABLES_H
#define FORMATS_CRYSTAL_TABLES_H

#include "formats/crystal/parser.h"

/* Takes the start tag that is the latest token. */
void crystal_take_table_element(crystal_parser *parser);

/* Takes the end tag that is the latest token. */
void crystal_leave_table_element(crystal_parser *parser);

/* The handler's `read_row`. */
xml_token crystal_put_record(xml_reader *reader);

#endif
