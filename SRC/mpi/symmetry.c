/* symmetry.c: finds the symmetry of A. Comparing each rank's rows with those of the transpose takes several times A's
 * memory, so two shortcuts come first: a digest proves exact symmetry, and one entry on one rank can disprove any. */
#include "matrix/symmetry.h"
#include "base/fingerprint.h"
#include "matrix/view.h"
#include "mpi/engine.h"

#include <complex.h>
#include <string.h>

enum { PROBED_ROWS = 256 };

/* The first entry that fails each of the two tests, as row * n + column. */
typedef struct {
    int64_t plain, conjugated;
} first_entries;

static void fold_first(void *own, const void *other, size_t bytes) {
    (void)bytes;
    first_entries *a = own;
    const first_entries *b = other;
    *a = (first_entries){PLU_MIN(a->plain, b->plain), PLU_MIN(a->conjugated, b->conjugated)};
}

static double size_of(double _Complex x) { return fabs(creal(x)) + fabs(cimag(x)); }

static void compare_entry(const plu_mpi_engine *e, int32_t i, int64_t k, double _Complex image, first_entries *first) {
    const plu_csr *a = &e->slab.a;
    const bool single = plu_is_single(a->type);
    const double _Complex value = plu_value_at(a->values, a->type, k);
    if (value == image && cimag(value) == 0) return;
    const int64_t place = (int64_t)(e->slab.first + i) * e->slab.n + e->slab.column[a->col[k]];
    const double row_scale = e->row_scale[i], col_scale = e->col_scale[a->col[k]];
    if (plu_breaks_symmetry(single, size_of(value - image), size_of(value), row_scale, col_scale))
        first->plain = PLU_MIN(first->plain, place);
    if (plu_breaks_symmetry(single, size_of(value - conj(image)), size_of(value), row_scale, col_scale))
        first->conjugated = PLU_MIN(first->conjugated, place);
}

/* An entry that only the transpose has here is seen where A has it. */
static void compare_row(const plu_mpi_engine *e, const plu_slab *transpose, int32_t i, first_entries *first) {
    const plu_csr *a = &e->slab.a, *t = &transpose->a;
    for (int64_t k = a->start[i], at = t->start[i]; k < a->start[i + 1]; k++) {
        const int32_t j = e->slab.column[a->col[k]];
        while (at < t->start[i + 1] && transpose->column[t->col[at]] < j) at++;
        const bool stored = at < t->start[i + 1] && transpose->column[t->col[at]] == j;
        compare_entry(e, i, k, stored ? plu_value_at(t->values, t->type, at) : 0, first);
    }
}

/* Compares the entries whose images are on the same rank. */
static void probe_row(const plu_mpi_engine *e, int32_t i, first_entries *first) {
    const plu_csr *a = &e->slab.a;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        const int32_t j = a->col[k] - e->slab.own;
        if (j < 0 || j >= a->rows) continue;
        const int64_t at = plu_find_entry(a, j, e->slab.own + i);
        compare_entry(e, i, k, at >= 0 ? plu_value_at(a->values, a->type, at) : 0, first);
    }
}

/* An entry's term in a digest, which cancels that of a mirror image with the same content. */
static inline uint64_t term_of(int32_t row, int32_t col, uint64_t content) {
    uint64_t term = 0, unused = 0;
    const uint64_t place = (uint64_t)PLU_MIN(row, col) << 32 | (uint64_t)PLU_MAX(row, col);
    plu_fingerprint_add(&term, &unused, (int64_t)(place + content * 0xd6e8feb86659fd93U), 0);
    return term * (uint64_t)(int64_t)((col > row) - (col < row));
}

/* Mixes both halves of a number into the low bits, which the products above carry upwards. */
static inline uint64_t content_of(double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits ^ bits >> 32;
}

plu_status plu_mpi_has_symmetric_pattern(plu_mpi_engine *e, bool *symmetric) {
    const plu_slab *rows = &e->slab;
    uint64_t digest = 0;
#pragma omp parallel for reduction(+ : digest) num_threads(plu_threads_for(e->peers.context, rows->a.nnz))
    for (int32_t i = 0; i < rows->a.rows; i++)
        for (int64_t k = rows->a.start[i]; k < rows->a.start[i + 1]; k++)
            digest += term_of(rows->first + i, rows->column[rows->a.col[k]], 0);
    plu_combine(&e->peers, &digest, 1, sizeof digest, plu_fold_sum_counts);
    *symmetric = digest == 0;
    return plu_peers_health(&e->peers);
}

/* The digests of the real parts, of the imaginary parts, and of those with one triangle conjugated. */
enum { REAL, IMAGINARY, CONJUGATED, DIGESTS };

static void digest_values(plu_mpi_engine *e, uint64_t digest[DIGESTS]) {
    const plu_slab *rows = &e->slab;
    uint64_t real = 0, imaginary = 0, conjugated = 0;
#pragma omp parallel for reduction(+ : real, imaginary, conjugated) num_threads(plu_threads_for(e->peers.context, rows->a.nnz))
    for (int32_t i = 0; i < rows->a.rows; i++) {
        for (int64_t k = rows->a.start[i]; k < rows->a.start[i + 1]; k++) {
            const int32_t row = rows->first + i, col = rows->column[rows->a.col[k]];
            const double _Complex value = plu_value_at(rows->a.values, rows->a.type, k);
            if (creal(value) != 0) real += term_of(row, col, content_of(creal(value)));
            if (cimag(value) == 0) continue;
            imaginary += term_of(row, col, content_of(cimag(value)));
            conjugated += (row == col) + term_of(row, col, content_of(col > row ? -cimag(value) : cimag(value)));
        }
    }
    memcpy(digest, (uint64_t[]){real, imaginary, conjugated}, DIGESTS * sizeof *digest);
    plu_combine(&e->peers, digest, DIGESTS, sizeof *digest, plu_fold_sum_counts);
}

/* Returns whether a shortcut has settled it. They do not find the first entry that is not Hermitian. */
static bool take_shortcuts(plu_mpi_engine *e, bool wants_first, plu_symmetry *found) {
    const int32_t rows = e->slab.a.rows;
    first_entries some = {INT64_MAX, INT64_MAX};
    uint64_t digest[DIGESTS];
    for (int64_t i = 0; i < rows && !wants_first; i += rows / PROBED_ROWS + 1) probe_row(e, (int32_t)i, &some);
    plu_combine(&e->peers, &some, 1, sizeof some, fold_first);
    *found = PLU_GENERAL;
    if (some.plain < INT64_MAX && some.conjugated < INT64_MAX) return true;
    digest_values(e, digest);
    *found = some.conjugated < INT64_MAX ? PLU_SYMMETRIC : PLU_HERMITIAN;
    return digest[REAL] == 0 && digest[*found == PLU_SYMMETRIC ? IMAGINARY : CONJUGATED] == 0;
}

plu_status plu_mpi_find_symmetry(plu_mpi_engine *e, plu_symmetry *found, int64_t *where) {
    plu_slab *transpose = NULL;
    first_entries first = {INT64_MAX, INT64_MAX};
    PLU_CHECK(plu_agree_on(&e->peers, PLU_OK, where != NULL));
    if (take_shortcuts(e, where != NULL, found)) return plu_peers_health(&e->peers);
    PLU_CHECK(plu_mpi_slab_for(e, PLU_TRANSPOSE, &transpose));
    for (int32_t i = 0; i < e->slab.a.rows && PLU_MAX(first.plain, first.conjugated) == INT64_MAX; i++)
        compare_row(e, transpose, i, &first);
    plu_combine(&e->peers, &first, 1, sizeof first, fold_first);
    *found = first.conjugated == INT64_MAX ? PLU_HERMITIAN : first.plain == INT64_MAX ? PLU_SYMMETRIC : PLU_GENERAL;
    if (*found == PLU_GENERAL) plu_mpi_drop_products(e); /* few solves are transposed */
    if (where) {
        where[0] = first.conjugated / e->slab.n;
        where[1] = first.conjugated % e->slab.n;
    }
    return plu_peers_health(&e->peers);
}
