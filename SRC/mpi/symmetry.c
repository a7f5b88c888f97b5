/* symmetry.c: compares each rank's rows of A with the same rows of its transpose. */
#include "matrix/symmetry.h"
#include "matrix/view.h"
#include "mpi/engine.h"

#include <complex.h>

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

/* An entry that only the transpose has here is seen where A has it. */
static void compare_row(const plu_mpi_engine *e, const plu_slab *transpose, int32_t i, first_entries *first) {
    const plu_csr *a = &e->slab.a, *t = &transpose->a;
    const bool single = plu_is_single(a->type);
    for (int64_t k = a->start[i], at = t->start[i]; k < a->start[i + 1]; k++) {
        const int32_t j = e->slab.column[a->col[k]];
        while (at < t->start[i + 1] && transpose->column[t->col[at]] < j) at++;
        const bool stored = at < t->start[i + 1] && transpose->column[t->col[at]] == j;
        const double _Complex value = plu_value_at(a->values, a->type, k),
                              image = stored ? plu_value_at(t->values, t->type, at) : 0;
        if (value == image && cimag(value) == 0) continue;
        const int64_t place = (int64_t)(e->slab.first + i) * e->slab.n + j;
        const double row_scale = e->row_scale[i], col_scale = e->col_scale[a->col[k]];
        if (plu_breaks_symmetry(single, size_of(value - image), size_of(value), row_scale, col_scale))
            first->plain = PLU_MIN(first->plain, place);
        if (plu_breaks_symmetry(single, size_of(value - conj(image)), size_of(value), row_scale, col_scale))
            first->conjugated = PLU_MIN(first->conjugated, place);
    }
}

plu_status plu_mpi_find_symmetry(plu_mpi_engine *e, plu_symmetry *found, int64_t *where) {
    plu_slab *transpose = NULL;
    first_entries first = {INT64_MAX, INT64_MAX};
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
