#include "adapter/sink_misuse.h"

const char *parse_record_find_mistake(const parse_record *record, const char *consumed_end,
                                      bool cannot_repeat)
{
    if (record->has_failed)
        return "went on after the sink had failed (return the status that the sink gives)";
    if (record->abandoned != NULL && consumed_end > record->abandoned)
        return "consumed a record whose row it left open (end the row, or reject it)";
    if (record->refused != NULL && consumed_end > record->refused)
        return "consumed a record whose row was refused (stop before that record)";
    if (record->last_ended != NULL && consumed_end <= record->last_ended && !cannot_repeat)
        return "ended a row but did not consume its record, so the row would be repeated (begin "
               "all the rows of one record at the same byte)";
    return NULL;
}
