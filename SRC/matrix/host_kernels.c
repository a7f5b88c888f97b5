/* host_kernels.c: kernels.h on the host, with OpenMP. */
#include "base/loop.h"
#include "matrix/host_members.h"

#include <pthread.h>
#include <string.h>

enum {
    LONG_ROW = 32,    /* entries, from which a plain sum's error could show beside the tolerance */
    ROW_CHUNK = 256,  /* rows that stay in the cache while several columns pass over them */
    COLUMN_GROUP = 8, /* those columns */
    DOT_PARTS = 64    /* fixed, so that sums do not depend on the threads */
};

static plu_wide from_number(plu_number c) {
#if PLU_COMPLEX
    return c.re + c.im * (plu_wide)I;
#else
    return c.re;
#endif
}

static plu_status gather_values(plu_space *space, const plu_value_map *map, const void *source, void *values) {
    const plu_scalar *from = source;
    plu_scalar *to = values;
#pragma omp parallel for num_threads(plu_threads_for(space->context, map->count))
    for (int64_t k = 0; k < map->count; k++) {
        plu_wide sum = 0;
        for (int64_t t = map->start ? map->start[k] : k, end = map->start ? map->start[k + 1] : k + 1; t < end; t++) {
            int64_t term = map->term[t];
            plu_wide value = term & PLU_TERM_CONJUGATE ? plu_conj(from[term >> 2]) : (plu_wide)from[term >> 2];
            sum += term & PLU_TERM_NEGATE ? -value : value;
        }
        to[k] = (plu_scalar)sum;
    }
    return PLU_OK;
}

/* plu_abs, without the cost of hypot where squares neither overflow nor vanish. */
static inline double modulus(plu_wide x) {
#if PLU_COMPLEX
    double square = creal(x) * creal(x) + cimag(x) * cimag(x);
    if (square > 1e-290 && square < 1e290) return sqrt(square);
#endif
    return plu_abs(x);
}

static inline plu_wide value_at(const plu_csr *a, bool conjugate, int64_t k) {
    plu_wide value = ((const plu_scalar *)a->values)[k];
    return conjugate ? plu_conj(value) : value;
}

/* Returns b - weight (A x)_i, and sets *size to weight (|A||x|)_i. A long row gathers its rounding errors by Knuth's
 * two-sum. */
static inline plu_wide row_residual(const plu_residual_job *job, int64_t i, double weight, const plu_scalar *x,
                                    plu_wide b, double *size) {
    const plu_csr *a = job->a;
    plu_wide sum = b, lost = 0;
    double total = 0;
    bool compensate = a->start[i + 1] - a->start[i] >= LONG_ROW;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        plu_wide term = -(weight * value_at(a, job->conjugate, k)) * (plu_wide)x[a->col[k]], next = sum + term;
        if (compensate) lost += (sum - (next - (next - sum))) + (term - (next - sum));
        sum = next;
        total += modulus(term);
    }
    *size = total;
    return sum + lost;
}

static double underflow_of_row(const plu_csr *a, int64_t i, double weight) {
    double sum = 1 + weight;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) sum += weight * modulus(value_at(a, false, k));
    return PLU_UNDERFLOW(sizeof(plu_real) == sizeof(float)) * sum;
}

static void raise_norms(plu_residual_norms *norms, const plu_residual_norms *by) {
    norms->error = PLU_MAX(norms->error, by->error);
    norms->loaded = PLU_MAX(norms->loaded, by->loaded);
    norms->residual = PLU_MAX(norms->residual, by->residual);
    norms->rhs = PLU_MAX(norms->rhs, by->rhs);
    norms->product = PLU_MAX(norms->product, by->product);
    norms->stored = PLU_MAX(norms->stored, by->stored);
    norms->unscaled_residual = PLU_MAX(norms->unscaled_residual, by->unscaled_residual);
    norms->unscaled_rhs = PLU_MAX(norms->unscaled_rhs, by->unscaled_rhs);
}

static void measure_rows(const plu_residual_job *job, int64_t first, int64_t column, plu_residual_norms *norms) {
    const plu_scalar *b = (plu_scalar *)job->b.values + column * job->b.ld;
    const plu_scalar *x = (plu_scalar *)job->x.values + column * job->x.ld;
    plu_scalar *r = (plu_scalar *)job->r.values + column * job->r.ld;
    plu_residual_norms most = *norms;
    for (int64_t i = first; i < PLU_MIN(first + ROW_CHUNK, job->a->rows); i++) {
        double product = 0, weight = job->weight ? job->weight[i] : 1, rhs = modulus(weight * (plu_wide)b[i]);
        plu_wide residual = row_residual(job, i, weight, x, weight * (plu_wide)b[i], &product);
        double size = modulus(residual);
        bool loaded = b[i] != 0;
        if (loaded && product + rhs == 0) size = rhs = DBL_TRUE_MIN; /* the weight has made all of the row underflow */
        double error = size > 0 ? size / (product + rhs) : 0;
        /* Allowing for underflow can only lower the error, so it is left out where that changes nothing. */
        if (error > (loaded ? most.loaded : most.error) || (job->negligible > 0 && error >= job->negligible))
            error = size / (product + rhs + underflow_of_row(job->a, i, weight));
        bool stored = !(error < job->negligible);
        r[i] = stored ? (plu_scalar)(residual / weight) : 0;
        if (job->sizes && column == job->b.cols - 1) job->sizes[i] = product + rhs;
        const double unscaled = PLU_MAX(size, PLU_ROUNDOFF(sizeof(plu_real) == sizeof(float)) * product) / weight;
        if (isfinite(size) && isfinite(product + rhs))
            raise_norms(&most, &(plu_residual_norms){error, loaded ? error : 0, size, rhs, product, stored ? size : 0,
                                                     unscaled, modulus(b[i])});
        else
            most = (plu_residual_norms){HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
    }
    *norms = most;
}

typedef struct {
    const plu_residual_job *job;
    int64_t first, count; /* of the columns */
    plu_residual_norms *norms;
    pthread_mutex_t turn;
} measuring;

static void measure_chunks(void *data, int64_t begin, int64_t end) {
    measuring *m = data;
    plu_residual_norms mine[COLUMN_GROUP];
    for (int64_t j = 0; j < m->count; j++) mine[j] = (plu_residual_norms){0};
    for (int64_t chunk = begin; chunk < end; chunk++)
        for (int64_t j = 0; j < m->count; j++) measure_rows(m->job, chunk * ROW_CHUNK, m->first + j, &mine[j]);
    pthread_mutex_lock(&m->turn);
    for (int64_t j = 0; j < m->count; j++) raise_norms(&m->norms[m->first + j], &mine[j]);
    pthread_mutex_unlock(&m->turn);
}

static plu_status residual(plu_space *space, const plu_residual_job *job, plu_residual_norms *norms) {
    for (int64_t j = 0; j < job->b.cols; j++) norms[j] = (plu_residual_norms){0};
    for (int64_t first = 0; first < job->b.cols; first += COLUMN_GROUP) {
        measuring m = {job, first, PLU_MIN(COLUMN_GROUP, job->b.cols - first), norms, PTHREAD_MUTEX_INITIALIZER};
        plu_loop(plu_threads_for(space->context, m.count * job->a->nnz), plu_ceil_div(job->a->rows, ROW_CHUNK),
                 measure_chunks, &m);
    }
    return PLU_OK;
}

static plu_status multiply(plu_space *space, const plu_csr *a, bool conjugate, double alpha, const void *x, double beta,
                           void *y) {
    plu_scalar *to = y;
#pragma omp parallel for num_threads(plu_threads_for(space->context, a->nnz))
    for (int64_t i = 0; i < a->rows; i++) {
        plu_wide sum = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            sum += value_at(a, conjugate, k) * (plu_wide)((const plu_scalar *)x)[a->col[k]];
        to[i] = (plu_scalar)(beta == 0 ? alpha * sum : alpha * sum + beta * (plu_wide)to[i]);
    }
    return PLU_OK;
}

static plu_status dots(plu_space *space, const plu_block *v, const void *x, plu_number *results) {
    int64_t part_rows = plu_ceil_div(v->rows, DOT_PARTS);
    for (int64_t j = 0; j < v->cols; j++) {
        const plu_scalar *column = (plu_scalar *)v->values + j * v->ld, *other = x;
        plu_wide parts[DOT_PARTS], total = 0;
#pragma omp parallel for num_threads(plu_threads_for(space->context, v->rows))
        for (int p = 0; p < DOT_PARTS; p++) {
            plu_wide sum = 0;
            for (int64_t i = p * part_rows; i < PLU_MIN((p + 1) * part_rows, v->rows); i++)
                sum += plu_conj(column[i]) * (plu_wide)other[i];
            parts[p] = sum;
        }
        for (int p = 0; p < DOT_PARTS; p++) total += parts[p];
        results[j] = (plu_number){creal(total), cimag(total)};
    }
    return PLU_OK;
}

static plu_status combine(plu_space *space, const plu_block *v, const plu_number *c, double beta, void *y) {
    const plu_scalar *columns = v->values;
    plu_scalar *to = y;
#pragma omp parallel for num_threads(plu_threads_for(space->context, v->rows * v->cols))
    for (int64_t i = 0; i < v->rows; i++) {
        plu_wide sum = beta == 0 ? 0 : beta * (plu_wide)to[i];
        for (int64_t j = 0; j < v->cols; j++) sum += from_number(c[j]) * (plu_wide)columns[i + j * v->ld];
        to[i] = (plu_scalar)sum;
    }
    return PLU_OK;
}

static plu_status scale(plu_space *space, int64_t n, const double *d, bool divide, const void *x, void *y) {
    const plu_scalar *from = x;
    plu_scalar *to = y;
#pragma omp parallel for num_threads(plu_threads_for(space->context, n))
    for (int64_t i = 0; i < n; i++) to[i] = (plu_scalar)(divide ? (plu_wide)from[i] / d[i] : (plu_wide)from[i] * d[i]);
    return PLU_OK;
}

static plu_status correct(plu_space *space, int64_t n, double noise, const double *unit, const void *x, void *dx) {
    const plu_scalar *old = x;
    plu_scalar *to = dx;
#pragma omp parallel for num_threads(plu_threads_for(space->context, n))
    for (int64_t i = 0; i < n; i++) {
        plu_scalar sum = old[i] == 0 && plu_abs1(to[i]) < noise * unit[i] ? old[i] : old[i] + to[i];
        to[i] = plu_abs1(sum) < PLU_CANCELLED_SHARE * plu_abs1(old[i]) ? 0 : sum;
    }
    return PLU_OK;
}

const plu_kernels PLU_NAME(host_kernels) = {
    .gather_values = gather_values,
    .equilibrate = PLU_NAME(host_equilibrate),
    .rescale_rows = PLU_NAME(host_rescale_rows),
    .find_asymmetry = PLU_NAME(host_find_asymmetry),
    .residual = residual,
    .multiply = multiply,
    .dots = dots,
    .combine = combine,
    .scale = scale,
    .correct = correct,
};
