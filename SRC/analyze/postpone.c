/* postpone.c: finds when each weak unknown gets a pivot, after de Niet and Wubs.
 *
 * Eliminating a strong unknown adds rank one to the block of weak ones, so it can release one of them. A released
 * unknown then stands for those that it was coupled with: it joins their group. A group has at most one waiting
 * member. A coupling within one group may cancel, as the divergence does over a closed region, and releases nothing. */
#include "analyze/postpone.h"
#include "analyze/magnitude.h"

/* Scaled entries below this share of the weak unknown's row are too small to make its pivot from. */
static const double LEAST_COUPLING = 1e-4;
/* A saddle point's graph has at most this many times as many edges as A has entries off the diagonal. */
static const double NEARLY_SYMMETRIC = 1.25;
enum { FEW_ORPHANS = 16 }; /* such as a mean's multiplier */

/* Of entry (i, j), without the row's scale; 0 if it is absent. */
static inline double entry_size(const plu_scaled *a, int32_t i, int32_t j) {
    const int64_t p = plu_find_entry(&a->a, i, j);
    return p >= 0 ? plu_magnitude(&a->a, p) * a->col_scale[j] : 0;
}

/* The same of the row's largest entry, and of its diagonal one. */
static inline double row_size(const plu_scaled *a, int32_t i, double *diagonal) {
    const plu_csr rows = a->a;
    double largest = 0;
    int64_t own = -1;
    for (int64_t p = rows.start[i], end = rows.start[i + 1]; p < end; p++) {
        const double size = rows.type == PLU_DOUBLE ? fabs(((const double *)rows.values)[p]) : plu_magnitude(&rows, p);
        largest = PLU_MAX(largest, size * a->col_scale[rows.col[p]]);
        own = rows.col[p] == i ? p : own;
    }
    *diagonal = own >= 0 ? plu_magnitude(&rows, own) * a->col_scale[i] : 0;
    return largest;
}

int32_t plu_find_weak(const plu_context *context, const plu_scaled *a, double threshold, bool *weak) {
    int32_t count = 0;
#pragma omp parallel for schedule(static) reduction(+ : count) num_threads(plu_threads_for(context, a->a.nnz))
    for (int32_t i = 0; i < a->a.rows; i++) {
        if (!weak && count > 0) continue;
        double diagonal = 0;
        const double largest = row_size(a, i, &diagonal);
        const bool is_weak = diagonal == 0 || diagonal < threshold * largest;
        if (weak) weak[i] = is_weak;
        count += is_weak;
    }
    return count;
}

int32_t plu_count_orphans(const plu_context *context, const plu_csr *a, int32_t first, const bool *weak) {
    int32_t orphans = 0;
#pragma omp parallel for schedule(static) reduction(+ : orphans) num_threads(plu_threads_for(context, a->rows / 4))
    for (int32_t i = 0; i < a->rows; i++) {
        int64_t p = a->start[i];
        while (weak[first + i] && p < a->start[i + 1] && weak[a->col[p]]) p++;
        orphans += p == a->start[i + 1];
    }
    return orphans;
}

bool plu_is_saddle_point(const plu_weak_counts *counts) {
    return counts->weak <= counts->n / 2 && counts->orphans <= FEW_ORPHANS &&
           (double)counts->edges <= NEARLY_SYMMETRIC * (double)(counts->nnz - (counts->n - counts->weak));
}

/* Unknowns are numbered by their steps in the given order. */
typedef struct {
    int32_t n;
    int64_t *start;
    const int32_t *coupled;
    /* Per weak step, a later member of its group, or itself if it is waiting. Step n stands for the group in which
     * none is. */
    int32_t *leader;
    int32_t *after; /* per step, the step that it must follow, or itself */
} walk;

double plu_least_coupling(const plu_scaled *a, int32_t j) { return LEAST_COUPLING * row_size(a, j, &(double){0}); }

static void list_couplings(const plu_scaled *a, bool symmetric, const bool *weak, const double *least,
                           const int32_t *step, int32_t i, int32_t *list) {
    for (int64_t p = a->a.start[i]; p < a->a.start[i + 1]; p++) {
        int32_t j = a->a.col[p];
        const double size = weak[j] ? plu_magnitude(&a->a, p) : 0;
        if (size > 0 && (symmetric ? size * a->col_scale[i] : entry_size(a, j, i)) > least[j]) *list++ = step[j];
    }
    *list = -1;
}

/* The searches in A are done ahead and in parallel, so that the walk itself reads its lists in sequence. */
static plu_status find_couplings(plu_context *context, const plu_scaled *a, bool symmetric, const bool *weak,
                                 const int32_t *order, int64_t *start, int32_t **coupled) {
    plu_status status = PLU_OK;
    const int32_t n = a->a.rows;
    int32_t *step = NULL;
    double *least = NULL;
    PLU_TRY(PLU_NEW(context, &step, n));
    PLU_TRY(PLU_NEW(context, &least, n));
#pragma omp parallel num_threads(plu_threads_for(context, a->a.nnz))
    {
#pragma omp for schedule(static)
        for (int32_t k = 0; k < n; k++) step[order[k]] = k;
#pragma omp for schedule(static)
        for (int32_t i = 0; i < n; i++) {
            int64_t length = 1;
            if (weak[i]) least[i] = plu_least_coupling(a, i);
            for (int64_t p = a->a.start[i], end = weak[i] ? p : a->a.start[i + 1]; p < end; p++)
                length += weak[a->a.col[p]];
            start[step[i] + 1] = length;
        }
    }
    start[0] = 0;
    for (int32_t k = 0; k < n; k++) start[k + 1] += start[k];
    PLU_TRY(PLU_NEW(context, coupled, start[n]));
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, a->a.nnz))
    for (int32_t i = 0; i < n; i++) {
        const int64_t *own = start + step[i];
        (*coupled)[own[0]] = -1;
        if (own[1] - own[0] > 1) list_couplings(a, symmetric, weak, least, step, i, *coupled + own[0]);
    }
done:
    plu_free(context, step);
    plu_free(context, least);
    return status;
}

static int32_t waiting_member(int32_t *leader, int32_t k) {
    while (leader[k] != k) k = leader[k] = leader[leader[k]];
    return k;
}

/* Releases the earliest waiting member into the next earliest's group. One that is not released still follows this
 * step, so that if it never is, it comes after everything that could give it a pivot. */
static void eliminate_strong(const walk *w, int32_t k) {
    int32_t earliest = w->n, next = w->n, count = 0;
    bool spans_groups = false;
    for (const int32_t *j = w->coupled + w->start[k]; *j >= 0; j++) {
        int32_t member = waiting_member(w->leader, *j);
        if (count++ > 0 && member == earliest) continue;
        spans_groups = count > 1;
        next = PLU_MIN(next, PLU_MAX(member, earliest));
        earliest = PLU_MIN(earliest, member);
    }
    if (earliest == w->n) return;
    w->after[earliest] = PLU_MAX(earliest, k);
    if (spans_groups || count == 1) w->leader[earliest] = next;
    if (next < w->n) w->after[next] = PLU_MAX(next, k);
}

/* A counting sort by `after`, in which a step precedes those that were moved behind it. */
static void reorder(const walk *w, int32_t *order) {
    int64_t *end = w->start;
    int32_t *sorted = w->leader;
    for (int32_t k = 0; k <= w->n; k++) end[k] = 0;
    for (int32_t k = 0; k < w->n; k++) end[w->after[k] + 1]++;
    for (int32_t k = 0; k < w->n; k++) end[k + 1] += end[k];
    for (int32_t k = w->n - 1; k >= 0; k--) sorted[end[w->after[k]]++] = order[k];
    for (int32_t k = 0; k < w->n; k++) order[k] = sorted[k];
}

plu_status plu_postpone_coupled(plu_context *context, int32_t n, int64_t *start, const int32_t *coupled,
                                int32_t *order) {
    walk w = {n, start, .coupled = coupled};
    PLU_CHECK(PLU_NEW(context, &w.leader, 2 * (int64_t)n + 1));
    w.after = w.leader + n + 1;
    for (int32_t k = 0; k < n; k++) w.leader[k] = w.after[k] = k;
    w.leader[n] = n;
    for (int32_t k = 0; k < n; k++) eliminate_strong(&w, k);
    reorder(&w, order);
    plu_free(context, w.leader);
    return PLU_OK;
}

plu_status plu_postpone(plu_context *context, const plu_scaled *a, bool symmetric, const bool *weak, int32_t *order) {
    plu_status status = PLU_OK;
    int64_t *start = NULL;
    int32_t *coupled = NULL;
    PLU_TRY(PLU_NEW(context, &start, (int64_t)a->a.rows + 1));
    PLU_TRY(find_couplings(context, a, symmetric, weak, order, start, &coupled));
    status = plu_postpone_coupled(context, a->a.rows, start, coupled, order);
done:
    plu_free(context, start);
    plu_free(context, coupled);
    return status;
}
