#include "exec/scan/access.h"

#include <unistd.h>

rowmill_status scan_check_process(const rowmill_scan *scan, rowmill_error *error)
{
    if (scan->uses == 0 || scan->using_process == getpid())
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_MISUSE,
                             "this process was forked during a read, which only its parent can "
                             "continue (open a new scan here)");
}

rowmill_status scan_begin_use(rowmill_scan *scan, rowmill_error *error)
{
    rowmill_status status = scan_check_process(scan, error);
    if (status != ROWMILL_OK)
        return status;
    scan->using_process = getpid();
    scan_retain(scan)->uses++;
    return ROWMILL_OK;
}

void scan_end_use(rowmill_scan *scan)
{
    scan->uses--;
    rowmill_scan_free(scan);
}

rowmill_status scan_lock(rowmill_scan *scan, rowmill_error *error)
{
    if (pthread_equal(scan->lock_holder, pthread_self()))
        return rowmill_error_set(error, ROWMILL_MISUSE,
                                 "a callback cannot use the scan that called it, except for its "
                                 "report (get the schema before the read)");
    rowmill_status status = scan_begin_use(scan, error);
    if (status != ROWMILL_OK)
        return status;
    pthread_mutex_lock(&scan->lock);
    scan->lock_holder = pthread_self();
    return ROWMILL_OK;
}

void scan_unlock(rowmill_scan *scan)
{
    scan->lock_holder = 0;
    pthread_mutex_unlock(&scan->lock);
    scan_end_use(scan);
}
