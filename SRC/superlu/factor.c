/* factor.c: factors A, and describes the factors in the caller's structures.
 * Invariant: the solver's scalings stay inside it. Its pivots are those of the unscaled A, so R and C are ones. */
#include "job.h"

static plu_sparse view_of(const plu_slu_job *job, const NRformat_loc *a) {
    static const int_t no_rows[1] = {0};
    return (plu_sparse){.rows = a->m_loc,
                        .cols = job->n,
                        .nnz = plu_slu_entries(a),
                        .row = a->m_loc == 0 ? no_rows : a->rowptr,
                        .col = a->colind,
                        .values = a->nzval,
                        .type = job->type,
                        .index_type = PLU_SLU_INDEX};
}

static int factor_view(plu_slu_job *job, const plu_sparse *view) {
    return plu_slu_info(job, plu_factor(job->factors->solver, view), PLU_SLU_BAD_A);
}

/* Vectors will have to follow the rows to where perm_r sends them, and back. */
static int plan_row_moves(plu_slu_job *job) {
    plu_slu_factors *f = job->factors;
    const int *perm_r = job->scale_perm->perm_r;
    int_t *wanted = NULL;
    if (plu_slu_all(job->comm, PLU_SLU_NEW(wanted, job->rows))) {
        for (int_t i = 0; i < job->n; i++)
            if (perm_r[i] >= job->first_row && perm_r[i] - job->first_row < job->rows)
                wanted[perm_r[i] - job->first_row] = i;
        f->to_pivot_rows = plu_slu_exchange_new(job->comm, job->first, job->type, job->rows, wanted);
        for (int64_t i = 0; i < job->rows; i++) wanted[i] = perm_r[job->first_row + i];
        f->from_pivot_rows = plu_slu_exchange_new(job->comm, job->first, job->type, job->rows, wanted);
    }
    free(wanted);
    return f->to_pivot_rows && f->from_pivot_rows ? 0 : plu_slu_no_memory(job);
}

static int name_rows(plu_slu_job *job, const NRformat_loc *a, int_t **row) {
    bool sound = a->m_loc == 0 || (a->rowptr && a->rowptr[0] == 0 && a->rowptr[a->m_loc] <= a->nnz_loc);
    for (int_t i = 0; sound && i < a->m_loc; i++) sound = a->rowptr[i] <= a->rowptr[i + 1];
    if (!sound)
        return plu_slu_fail(job, PLU_SLU_BAD_A, "rank %d: rowptr does not rise from 0 to at most nnz_loc", job->rank);
    if (!PLU_SLU_NEW(*row, plu_slu_entries(a))) return plu_slu_no_memory(job);
    for (int_t i = 0; i < a->m_loc; i++)
        for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++) (*row)[k] = job->scale_perm->perm_r[a->fst_row + i];
    return 0;
}

/* Triplets may name any rank's rows, so the solver itself moves Pr A into place. */
static int factor_permuted(plu_slu_job *job, const NRformat_loc *a) {
    int_t *row = NULL;
    int info = plu_slu_agree(job, name_rows(job, a, &row));
    plu_sparse view = view_of(job, a);
    view.format = PLU_TRIPLETS;
    view.row = row;
    if (info == 0) info = plan_row_moves(job);
    if (info == 0) info = factor_view(job, &view);
    free(row);
    return info;
}

static int factor_rows(plu_slu_job *job, const NRformat_loc *a) {
    plu_slu_factors *f = job->factors;
    plu_slu_exchange_free(f->to_pivot_rows);
    plu_slu_exchange_free(f->from_pivot_rows);
    f->to_pivot_rows = f->from_pivot_rows = NULL;
    const plu_sparse view = view_of(job, a);
    return job->options->RowPerm == MY_PERMR ? factor_permuted(job, a) : factor_view(job, &view);
}

static int factor_whole(plu_slu_job *job) {
    NRformat_loc rows;
    int info = plu_slu_own_rows(job, &rows);
    if (info == 0) info = factor_rows(job, &rows);
    free(rows.rowptr);
    free(rows.colind);
    free(rows.nzval);
    return info;
}

/* DiagScale says which of R and C exist, and is kept true if memory runs out between them. */
static bool publish_scale(const plu_slu_job *job, DiagScale_t side, void **scale) {
    plu_slu_scale_perm *sp = job->scale_perm;
    plu_type type = plu_slu_real_type(job->type);
    if (job->options->Equil == NO) return true;
    if (!(sp->DiagScale & side)) *scale = plu_slu_allocate(job->n, plu_slu_size(type), false);
    if (!*scale) return false;
    sp->DiagScale |= side;
    for (int64_t i = 0; i < job->n; i++) plu_slu_put(*scale, type, i, 1);
    return true;
}

bool plu_slu_publish_scales(const plu_slu_job *job) {
    return publish_scale(job, ROW, &job->scale_perm->R) && publish_scale(job, COL, &job->scale_perm->C);
}

static int read_orders(plu_slu_job *job) {
    plu_slu_factors *f = job->factors;
    free(f->perm_r);
    free(f->perm_c);
    f->perm_r = f->perm_c = NULL;
    int64_t *orders = NULL, n = job->n;
    int info =
        plu_slu_allocated(job, PLU_SLU_NEW(orders, 2 * n) && PLU_SLU_NEW(f->perm_r, n) && PLU_SLU_NEW(f->perm_c, n));
    if (info == 0) info = plu_slu_info(job, plu_get_orders(f->solver, orders, orders + n), PLU_SLU_BAD_LU);
    /* Pr takes a pivot's row to the diagonal, and Pc then moves both to the pivot's position. */
    for (int k = 0; info == 0 && k < n; k++) {
        f->perm_r[orders[k]] = (int)orders[n + k];
        f->perm_c[orders[n + k]] = k;
    }
    free(orders);
    return info;
}

/* Gathering the orders takes communication, so they are kept for as long as they cannot have changed. */
int plu_slu_publish_orders(plu_slu_job *job, bool refactored) {
    plu_slu_factors *f = job->factors;
    double analyses = plu_slu_result(job, "analyses"), added = plu_slu_result(job, "refactorizations");
    const char *kind = "";
    (void)plu_get_text(f->solver, "factorization", &kind);
    bool lu = strcmp(kind, "lu") == 0;
    bool interchanged = plu_slu_result(job, "interchanged_pivots") > 0 || strcmp(kind, "ldlt") == 0;
    bool stale = analyses != f->plans[0] || lu != f->lu || added != (refactored ? 0 : f->plans[1]) ||
                 (refactored && (interchanged || f->interchanged));
    if (!stale && !refactored) return 0;
    f->plans[0] = -1;
    if (stale) PLU_SLU_CHECK(read_orders(job));
    f->plans[0] = analyses;
    f->plans[1] = added;
    f->interchanged = interchanged;
    f->lu = lu;
    if (!f->to_pivot_rows) memcpy(job->scale_perm->perm_r, f->perm_r, (size_t)job->n * sizeof *f->perm_r);
    if (!f->given_order) memcpy(job->scale_perm->perm_c, f->perm_c, (size_t)job->n * sizeof *f->perm_c);
    return 0;
}

static void record(const plu_slu_job *job, bool analyzed) {
    static const struct {
        PhaseType phase;
        const char *key;
    } parts[] = {{EQUIL, "import_seconds"},
                 {ROWPERM, "matching_seconds"},
                 {COLPERM, "ordering_seconds"},
                 {SYMBFAC, "symbolic_seconds"},
                 {DIST, "schedule_seconds"}};
    SuperLUStat_t *stat = job->stat;
    if (!stat || !stat->utime || !stat->ops) return;
    for (size_t k = 0; k < sizeof parts / sizeof *parts; k++)
        stat->utime[parts[k].phase] = analyzed ? plu_slu_result(job, parts[k].key) : 0;
    stat->utime[FACT] = plu_slu_result(job, "factor_seconds");
    stat->ops[FACT] = (flops_t)(plu_slu_result(job, "flops") / job->ranks);
    stat->TinyPivots = (int)plu_slu_result(job, "replaced_pivots");
    stat->current_buffer = stat->peak_buffer = (float)(plu_slu_result(job, "factor_bytes") / job->ranks);
    stat->gpu_buffer = (float)plu_slu_result(job, "device_bytes");
}

/* The caller counts on the signs of the pivots. A singular A says nothing against them. */
static int check_inertia(plu_slu_job *job, bool *sound) {
    const plu_dense pivots = {job->n, 1, plu_slu_allocate(job->n, plu_slu_size(job->type), false), .type = job->type};
    int info = plu_slu_allocated(job, pivots.values != NULL);
    plu_status status = info == 0 ? plu_get_pivots(job->factors->solver, &pivots) : PLU_OK;
    free(pivots.values);
    *sound = status != PLU_INACCURATE;
    return status > PLU_INACCURATE ? plu_slu_info(job, status, PLU_SLU_BAD_A) : info;
}

/* A solve can tell whether the factors serve. Without one, the pivots are all there is to go by. */
static int judge(plu_slu_job *job, bool sound) {
    bool final = job->nrhs == 0 && job->options->ReplaceTinyPivot == NO;
    double lost = plu_slu_result(job, "lost_pivots");
    if (final && lost > 0)
        return plu_slu_fail(job, plu_slu_weakest_pivot(job), "A is singular: %.0f of its pivots are zero", lost);
    if (sound) return 0;
    return plu_slu_fail(job, final ? plu_slu_weakest_pivot(job) : 0,
                        "A is too near to singular to prove that the pivots' signs are the inertia");
}

int plu_slu_factor(plu_slu_job *job) {
    plu_slu_factors *f = job->factors;
    double analyses = plu_slu_result(job, "analyses");
    f->factored = false;
    plu_slu_stop_projecting(f);
    PLU_SLU_CHECK(plu_slu_configure_factoring(job));
    PLU_SLU_CHECK(job->whole ? factor_whole(job) : factor_rows(job, job->a->Store));
    bool sound = true;
    if (plu_slu_is_symmetric(job)) PLU_SLU_CHECK(check_inertia(job, &sound));
    record(job, plu_slu_result(job, "analyses") != analyses);
    PLU_SLU_CHECK(plu_slu_allocated(job, plu_slu_publish_scales(job)));
    PLU_SLU_CHECK(plu_slu_publish_orders(job, true));
    f->factored = true;
    f->n = job->n;
    f->rows = job->rows;
    return judge(job, sound);
}
