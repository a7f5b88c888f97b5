/* ma97.c: PanelLU behind the seven functions of ma97.h.
 * The analysis waits for the first values, so akeep only has to remember the order of A. It holds n + 1 in place of an
 * address, since Ipopt hands over an akeep that is in use as readily as one that was never initialized. */
#include "ma97.h"
#include "../base/environment.h"

/* What fkeep points to. */
typedef struct {
    plu_solver *solver;
    ma97_info info; /* of the last factorization, which Ipopt also expects after a solve */
} factors;

static int64_t order_of(void *const *akeep) { return (intptr_t)*akeep - 1; }

static int explain(const ma97_control *control, int flag, const char *message) {
    if (control->print_level >= 0) (void)fprintf(stderr, "PanelLU: %s\n", message);
    return flag;
}

static int explain_status(const ma97_control *control, const factors *f, plu_status status) {
    const int flag = status == PLU_SINGULAR ? MA97_SINGULAR : status == PLU_ERR_NOMEM ? MA97_NO_MEMORY : MA97_BAD_CALL;
    return explain(control, flag, f && f->solver ? plu_message(f->solver) : "out of host memory");
}

void ma97_default_control_d(ma97_control *control) { *control = (ma97_control){.action = 1}; }

void ma97_analyse_d(int check, int n, const int *start, const int *row, const double *values, void **akeep,
                    const ma97_control *control, ma97_info *info, const int *order) {
    (void)check, (void)start, (void)row, (void)values, (void)order;
    *info = (ma97_info){.ordering = MA97_METIS, .matrix_rank = n};
    *akeep = n < 0 ? NULL : (void *)((intptr_t)n + 1); /* NOLINT(performance-no-int-to-ptr) */
    if (n < 0) info->flag = explain(control, MA97_BAD_CALL, "the order of A is negative");
}

static int open_factors(void **fkeep, const ma97_control *control) {
    factors *f = calloc(1, sizeof *f);
    plu_status status = f ? plu_create(&f->solver) : PLU_ERR_NOMEM;
    if (status == PLU_OK && !plu_environment_names("factorization"))
        status = plu_set(f->solver, "factorization", "ldlt");
    *fkeep = f;
    if (status == PLU_OK) return MA97_OK;
    const int flag = explain_status(control, f, status);
    ma97_finalise_d(&(void *){NULL}, fkeep);
    return flag;
}

static long result(const factors *f, const char *name) {
    double value = 0;
    (void)plu_get(f->solver, name, &value);
    return (long)value;
}

static int factor(factors *f, const plu_sparse *a, const ma97_control *control) {
    int64_t positive = 0, negative = 0, zero = 0;
    f->info = (ma97_info){.ordering = MA97_METIS};
    plu_status status = plu_factor(f->solver, a);
    if (status == PLU_OK) status = plu_inertia(f->solver, &positive, &negative, &zero);
    /* Signs that cannot be proved belong to a matrix that is as good as singular. Ipopt's cure for both is a shift. */
    if (status != PLU_OK) return explain_status(control, f, status == PLU_INACCURATE ? PLU_SINGULAR : status);
    f->info.matrix_rank = (int)(positive + negative);
    f->info.num_neg = (int)negative;
    f->info.num_delay = (int)result(f, "delayed_pivots");
    f->info.maxfront = (int)result(f, "largest_front");
    f->info.num_sup = (int)result(f, "fronts");
    f->info.num_factor = result(f, "factor_nnz");
    f->info.num_flops = result(f, "flops");
    if (zero == 0) return MA97_OK;
    return explain(control, control->action ? MA97_WARN_SINGULAR : MA97_SINGULAR, "A is singular to working precision");
}

void ma97_factor_d(int matrix_type, const int *start, const int *row, const double *values, void **akeep, void **fkeep,
                   const ma97_control *control, ma97_info *info, const double *scale) {
    const int64_t n = order_of(akeep);
    const int base = control->f_arrays != 0;
    (void)scale;
    *info = (ma97_info){0};
    if (n < 0 || !start || matrix_type != MA97_REAL_INDEFINITE)
        info->flag = explain(control, MA97_BAD_CALL, "ma97_factor needs ma97_analyse first, A's pattern, and type 4");
    else if (!*fkeep)
        info->flag = open_factors(fkeep, control);
    if (info->flag != MA97_OK) return;
    factors *f = *fkeep;
    const plu_sparse a = {n, n, start[n] - base, row, start, values, PLU_CSC, .symmetry = PLU_SYMMETRIC, .base = base};
    const int flag = factor(f, &a, control);
    f->info.flag = flag;
    *info = f->info;
}

/* An x that misses the tolerance is still the best there is, and Ipopt measures each one itself. */
void ma97_solve_d(int job, int nrhs, double *x, int ldx, void **akeep, void **fkeep, const ma97_control *control,
                  ma97_info *info) {
    const factors *f = *fkeep;
    *info = f ? f->info : (ma97_info){0};
    if (!f || job != MA97_WHOLE_SOLVE) {
        info->flag = explain(control, MA97_BAD_CALL, "ma97_solve needs ma97_factor first, and job 0");
        return;
    }
    plu_dense b = {.rows = order_of(akeep), .cols = nrhs, .ld = ldx};
    b.values = x;
    const plu_status status = plu_solve(f->solver, PLU_NO_TRANSPOSE, &b, &b);
    info->flag = status <= PLU_INACCURATE ? MA97_OK : explain_status(control, f, status);
}

void ma97_factor_solve_d(int matrix_type, const int *start, const int *row, const double *values, int nrhs, double *x,
                         int ldx, void **akeep, void **fkeep, const ma97_control *control, ma97_info *info,
                         const double *scale) {
    ma97_factor_d(matrix_type, start, row, values, akeep, fkeep, control, info, scale);
    if (info->flag >= 0) ma97_solve_d(MA97_WHOLE_SOLVE, nrhs, x, ldx, akeep, fkeep, control, info);
}

void ma97_free_akeep_d(void **akeep) { *akeep = NULL; }

void ma97_finalise_d(void **akeep, void **fkeep) {
    factors *f = *fkeep;
    if (f) plu_destroy(f->solver);
    free(f);
    *akeep = *fkeep = NULL;
}
