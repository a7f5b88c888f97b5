/* progress.h: counts the flops that a factorization's threads have done, and tells the caller's callback. */
#pragma once
#include "base/context.h"

#include <omp.h>
#include <stdatomic.h>

enum { PLU_REPORTS = 100 }; /* at most, in one factorization */

typedef struct {
    plu_context *context;
    double total;
    atomic_llong done;
    double reported;
    atomic_bool cancelled;
} plu_meter;

/* Counts work that is about to be done, and says whether to do it. Once the answer is no it stays so, and so no task
 * reads what a skipped one should have written. The first thread of the team is the one that entered the library. */
static inline bool plu_proceed(plu_meter *meter, double flops) {
    if (!meter->context->progress) return true;
    double share = (double)atomic_fetch_add(&meter->done, (long long)flops) / meter->total;
    if (omp_get_thread_num() == 0 && !meter->cancelled && share >= meter->reported + 1.0 / PLU_REPORTS && share < 1) {
        meter->reported = share;
        meter->cancelled = plu_report(meter->context, "factor", share) != PLU_OK;
    }
    return !meter->cancelled;
}
