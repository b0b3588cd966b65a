#include "exec/scan/held_rejects.h"

#include "exec/scan/scan.h"

void scan_hold_rejects(rowmill_scan *scan)
{
    pthread_mutex_lock(&scan->report_lock);
    scan->rejects_holds++;
    pthread_mutex_unlock(&scan->report_lock);
}

rowmill_status scan_release_rejects(rowmill_scan *scan, bool commits, rowmill_error *error)
{
    atomic_file *file = NULL;
    pthread_mutex_lock(&scan->report_lock);
    assert(scan->rejects_holds > 0);
    if (--scan->rejects_holds == 0) {
        file = scan->held_rejects;
        scan->held_rejects = NULL;
    }
    pthread_mutex_unlock(&scan->report_lock);
    if (commits && file != NULL)
        return atomic_file_commit(file, error);
    atomic_file_discard(file);
    return ROWMILL_OK;
}

rowmill_status scan_finish_rejects(rowmill_scan *scan, rejects_report *rejects,
                                   rowmill_error *error)
{
    pthread_mutex_lock(&scan->report_lock);
    kept_rejects_free(&scan->undelivered);
    scan->undelivered = rejects->kept;
    rejects->kept = (kept_rejects){0};
    if (scan->rejects_holds > 0 && rejects->file != NULL) {
        atomic_file_discard(scan->held_rejects);
        scan->held_rejects = rejects->file;
        rejects->file = NULL;
    }
    pthread_mutex_unlock(&scan->report_lock);
    return rejects_commit(rejects, error);
}

rowmill_status scan_deliver_rejects(rowmill_scan *scan, rowmill_error *error)
{
    pthread_mutex_lock(&scan->report_lock);
    kept_rejects kept = scan->undelivered;
    scan->undelivered = (kept_rejects){0};
    pthread_mutex_unlock(&scan->report_lock);
    rowmill_status status = kept_rejects_deliver(&kept, scan->on_reject, error);
    kept_rejects_free(&kept);
    return status;
}
