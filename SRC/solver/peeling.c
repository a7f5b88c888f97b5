/* peeling.c: see peeling.h. */
#include "solver/peeling.h"
#include "analyze/magnitude.h"
#include "matrix/symmetry.h"
#include "matrix/view.h"

#include <complex.h>

enum { GLANCED_ROWS = 32, GLANCED_ENTRIES = 64, ENTRIES_PER_GLANCE = 2000 };
/* Of the larger of the two rows. No rounding explains such a difference between an entry and its image. */
static const double FAR = 1e-3;

static bool is_zero_beside(const plu_csr *a, int32_t row, int32_t column) {
    int64_t p = a->start[row];
    while (p < a->start[row + 1] && (a->col[p] == column || plu_magnitude(a, p) == 0)) p++;
    return p == a->start[row + 1];
}

static bool is_fixed(const plu_csr *a, int32_t i) { return is_zero_beside(a, i, i); }

static double largest_of_row(const plu_csr *a, int32_t i) {
    double largest = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) largest = PLU_MAX(largest, plu_magnitude(a, p));
    return largest;
}

/* Long rows are read only where an entry's own row has raised a doubt, and no more of them than A has entries. */
bool plu_is_far_from_symmetric(const plu_csr *a) {
    const int64_t glanced = PLU_MAX(GLANCED_ROWS, a->nnz / ENTRIES_PER_GLANCE);
    int64_t read = 0;
    for (int64_t i = 0; i < a->rows && read <= a->nnz; i += a->rows / glanced + 1) {
        if (a->start[i + 1] - a->start[i] > GLANCED_ENTRIES) continue;
        const double own = largest_of_row(a, (int32_t)i);
        for (int64_t p = a->start[i]; p < a->start[i + 1] && read <= a->nnz; p++) {
            const int32_t j = a->col[p];
            const int64_t image = plu_find_entry(a, j, (int32_t)i);
            const double _Complex value = plu_value_at(a->values, a->type, p),
                                  other = image < 0 ? 0 : plu_value_at(a->values, a->type, image);
            const double difference = fabs(creal(value - other)) + fabs(fabs(cimag(value)) - fabs(cimag(other)));
            if (!(difference > FAR * own) || is_fixed(a, j) || is_fixed(a, (int32_t)i)) continue;
            if (difference > FAR * largest_of_row(a, j)) return true;
            read += a->start[j + 1] - a->start[j];
        }
    }
    return false;
}

/* Only that row's values are fetched. */
static plu_status is_fixed_in_store(const plu_store *store, int32_t i, bool *fixed) {
    const plu_csr a = plu_store_pattern(store);
    const size_t size = plu_type_size(a.type);
    plu_space host = plu_host_space(store->space->context);
    int64_t ends[] = {0, a.start[i + 1] - a.start[i]};
    plu_csr row = {.start = ends, .col = a.col + a.start[i], .type = a.type};
    PLU_CHECK(plu_space_new(&host, &row.values, ends[1], size));
    plu_status status = ends[1] == 0 ? PLU_OK
                                     : plu_space_copy(store->space, row.values, PLU_HOST,
                                                      (char *)store->scaled.a.values + (size_t)a.start[i] * size,
                                                      store->space->memory, (size_t)ends[1] * size);
    *fixed = status == PLU_OK && is_zero_beside(&row, 0, i);
    plu_space_free(&host, row.values);
    return status;
}

plu_status plu_touches_fixed_row(const plu_store *store, int64_t entry, bool *touches) {
    const plu_csr a = plu_store_pattern(store);
    PLU_CHECK(is_fixed_in_store(store, a.col[entry], touches));
    return *touches ? PLU_OK : is_fixed_in_store(store, plu_row_of_entry(&a, entry), touches);
}

typedef enum { REST, COUPLING, INVERSE, PARTS } part;

static bool belongs(const bool *fixed, part to, int32_t i, int32_t j) {
    return to == INVERSE ? fixed[i] : to == COUPLING ? !fixed[i] && fixed[j] : i == j || !(fixed[i] || fixed[j]);
}

static plu_store *store_of(plu_peeling *peeling, part which) {
    return which == REST ? &peeling->rest : which == COUPLING ? &peeling->coupling : &peeling->inverse;
}

static plu_status cut(plu_space *host, const plu_csr *a, const bool *fixed, part which, plu_store *store) {
    plu_context *context = host->context;
    plu_csr *to = &store->scaled.a;
    *store = (plu_store){.space = host, .kernels = plu_host_kernels(a->type)};
    *to = (plu_csr){.rows = a->rows, .cols = a->cols, .type = a->type};
    PLU_CHECK(PLU_NEW_ZERO(context, &to->start, (int64_t)a->rows + 1));
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, a->nnz))
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) to->start[i + 1] += belongs(fixed, which, i, a->col[p]);
    for (int32_t i = 0; i < a->rows; i++) to->start[i + 1] += to->start[i];
    store->terms = store->map.count = to->nnz = to->start[a->rows];
    PLU_CHECK(PLU_NEW(context, &to->col, to->nnz));
    PLU_CHECK(PLU_NEW(context, &store->map.term, to->nnz));
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, a->nnz))
    for (int32_t i = 0; i < a->rows; i++) {
        for (int64_t p = a->start[i], q = to->start[i]; q < to->start[i + 1]; p++) {
            to->col[q] = a->col[p];
            store->map.term[q] = 4 * p;
            q += belongs(fixed, which, i, a->col[p]);
        }
    }
    return plu_scaled_allocate(host, &store->scaled);
}

static void close_parts(plu_peeling *peeling) {
    if (peeling->vector) plu_space_free(peeling->inverse.space, peeling->vector);
    peeling->vector = NULL;
    for (part which = REST; which < PARTS; which++) plu_store_close(store_of(peeling, which));
}

static plu_status cut_parts(plu_space *host, const plu_csr *a, plu_peeling *peeling) {
    close_parts(peeling);
    for (part which = REST; which < PARTS; which++)
        PLU_CHECK(cut(host, a, peeling->fixed, which, store_of(peeling, which)));
    return PLU_OK;
}

plu_status plu_peeling_open(plu_space *host, const plu_csr *a, plu_peeling *peeling) {
    PLU_CHECK(PLU_NEW(host->context, &peeling->fixed, a->rows));
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(host->context, a->rows))
    for (int32_t i = 0; i < a->rows; i++) peeling->fixed[i] = is_fixed(a, i) && plu_find_entry(a, i, i) >= 0;
    PLU_CHECK(cut_parts(host, a, peeling));
    PLU_CHECK(plu_space_new(host, &peeling->on_host, peeling->inverse.scaled.a.nnz, plu_type_size(a->type)));
    return peeling->rest.scaled.a.nnz > a->rows ? plu_peeling_load(a, NULL, peeling) : PLU_OK;
}

plu_status plu_peeling_follow(plu_space *host, const plu_store *whole, plu_peeling *peeling) {
    const plu_csr *a = &whole->scaled.a;
    if (whole->space == host && peeling->rest.space != host) PLU_CHECK(cut_parts(host, a, peeling));
    for (part which = REST; which < PARTS; which++) {
        plu_store *store = store_of(peeling, which);
        if (store->space == whole->space) continue;
        store->loaded = false; /* to gather the values there is quicker than to send them */
        PLU_CHECK(plu_store_move(store, whole->space, whole->kernels));
    }
    return peeling->vector ? PLU_OK : plu_space_new(whole->space, &peeling->vector, a->rows, plu_type_size(a->type));
}

/* Says whether they are Dirichlet rows still, with a diagonal whose inverse is finite. */
static plu_status invert_rows(const plu_peeling *peeling, bool *sound) {
    const plu_store *store = &peeling->inverse;
    plu_csr rows = plu_store_pattern(store);
    const size_t bytes = (size_t)rows.nnz * plu_type_size(rows.type);
    rows.values = peeling->on_host;
    *sound = rows.nnz > 0;
    if (!*sound) return PLU_OK;
    PLU_CHECK(plu_space_copy(store->space, rows.values, PLU_HOST, store->scaled.a.values, store->space->memory, bytes));
    for (int32_t i = 0; i < rows.rows && *sound; i++) {
        if (!peeling->fixed[i]) continue;
        const int64_t p = plu_find_entry(&rows, i, i);
        *sound = is_fixed(&rows, i) && plu_magnitude(&rows, p) > (plu_is_single(rows.type) ? (double)FLT_MIN : DBL_MIN);
        if (*sound) plu_value_put(rows.values, rows.type, p, 1 / plu_value_at(rows.values, rows.type, p));
    }
    return plu_space_copy(store->space, store->scaled.a.values, store->space->memory, rows.values, PLU_HOST, bytes);
}

plu_status plu_peeling_load(const plu_csr *a, const double *start, plu_peeling *peeling) {
    plu_store *rest = &peeling->rest;
    plu_value_faults faults;
    plu_asymmetry first;
    bool sound = false;
    peeling->symmetry = PLU_GENERAL;
    for (part which = REST; which < PARTS; which++) {
        plu_store *store = store_of(peeling, which);
        const plu_sparse values = {
            .nnz = store->map.count, .values = a->values, .type = a->type, .memory = store->space->memory};
        PLU_CHECK(plu_store_load(store, store->space, &values));
    }
    PLU_CHECK(invert_rows(peeling, &sound));
    if (!sound) return PLU_OK;
    PLU_CHECK(plu_scale_symmetrically(rest->space, rest->kernels, &rest->scaled, start, &faults));
    if (faults.zero_row >= 0) return PLU_OK;
    PLU_CHECK(rest->kernels->find_asymmetry(rest->space, &rest->scaled, &first));
    peeling->symmetry = plu_symmetry_of(&first);
    return PLU_OK;
}

/* x -= second first x, for each column. */
static plu_status substitute(const plu_peeling *peeling, const plu_csr *first, const plu_csr *second, bool conjugate,
                             const plu_block *x) {
    const plu_store *rest = &peeling->rest;
    for (int64_t j = 0; j < x->cols; j++) {
        void *column = (char *)x->values + (size_t)(j * x->ld) * plu_type_size(first->type);
        PLU_CHECK(rest->kernels->multiply(rest->space, first, conjugate, 1, column, 0, peeling->vector));
        PLU_CHECK(rest->kernels->multiply(rest->space, second, conjugate, -1, peeling->vector, 1, column));
    }
    return PLU_OK;
}

plu_status plu_peeling_solve(plu_peeling *peeling, const plu_backend *backend, void *factors, plu_transpose op,
                             const plu_block *b, const plu_block *x) {
    plu_space *space = peeling->rest.space;
    const plu_scaled *rest = &peeling->rest.scaled;
    const plu_csr *inverse = &peeling->inverse.scaled.a, *coupling = &peeling->coupling.scaled.a;
    const size_t size = plu_type_size(rest->a.type);
    if (op != PLU_NO_TRANSPOSE) {
        PLU_CHECK(plu_store_transpose(&peeling->coupling, &coupling));
        PLU_CHECK(backend->solve(factors, rest, op, b, x));
        return substitute(peeling, coupling, inverse, op == PLU_CONJUGATE_TRANSPOSE, x);
    }
    if (x->values != b->values)
        PLU_CHECK(space->ops->copy(space, x->values, (size_t)x->ld * size, space->memory, b->values,
                                   (size_t)b->ld * size, space->memory, (size_t)b->rows * size, (size_t)b->cols));
    PLU_CHECK(substitute(peeling, inverse, coupling, false, x));
    return backend->solve(factors, rest, op, x, x);
}

void plu_peeling_close(plu_context *context, plu_peeling *peeling) {
    close_parts(peeling);
    plu_free(context, peeling->fixed);
    plu_free(context, peeling->on_host);
    *peeling = (plu_peeling){0};
}
