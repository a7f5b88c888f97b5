/* border_solve.c: solves with diag(A11, I) by the two sweeps of a plan that stops short of the border. */
#include "base/type.h"
#include "matrix/import.h"
#include "solver/border.h"

enum { WORK_COLUMNS = 8 };

static plu_status upload_terms(plu_space *space, const int64_t *terms, int64_t count, plu_value_map *map) {
    map->count = count;
    return plu_space_upload(space, &map->term, terms, count, sizeof *terms);
}

static plu_status make_permutations(plu_border *border, const plu_plan *plan, int64_t *terms) {
    plu_space *space = border->whole.space;
    for (int k = 0; k < (plu_is_complex(border->whole.scaled.a.type) ? 4 : 2); k++) {
        int side = k % 2, conjugate = k / 2, flag = conjugate ? PLU_TERM_CONJUGATE : 0;
        const int32_t *position = side ? plan->col_position : plan->row_position;
        for (int64_t i = 0; i < plan->n; i++) terms[position[i]] = 4 * i + flag;
        PLU_CHECK(upload_terms(space, terms, plan->n, &border->to_positions[side][conjugate]));
        for (int64_t i = 0; i < plan->n; i++) terms[i] = 4 * (int64_t)position[i] + flag;
        PLU_CHECK(upload_terms(space, terms, plan->n, &border->from_positions[side][conjugate]));
    }
    return PLU_OK;
}

static plu_status make_selections(plu_border *border, int32_t n, int64_t *terms) {
    plu_space *space = border->whole.space;
    int32_t count = 0;
    for (int32_t k = 0; k < border->count; k++) terms[k] = 4 * (int64_t)border->unknowns[k];
    PLU_CHECK(upload_terms(space, terms, border->count, &border->pick));
    for (int32_t i = 0; i < n; i++)
        if (border->index_of[i] >= 0) terms[count++] = 4 * (int64_t)border->index_of[i];
    PLU_CHECK(upload_terms(space, terms, count, &border->place));
    terms[0] = 0;
    for (int32_t i = 0; i < n; i++) terms[i + 1] = terms[i] + (border->index_of[i] >= 0);
    border->place.count = n;
    return plu_space_upload(space, &border->place.start, terms, (int64_t)n + 1, sizeof *terms);
}

void plu_border_unprepare(plu_border *border) {
    plu_space *space = border->whole.space;
    plu_value_map_free(space, &border->pick);
    plu_value_map_free(space, &border->place);
    for (int k = 0; k < 4; k++) {
        plu_value_map_free(space, &border->to_positions[k % 2][k / 2]);
        plu_value_map_free(space, &border->from_positions[k % 2][k / 2]);
    }
    plu_space_free(space, border->work);
    border->work = NULL;
}

plu_status plu_border_prepare(plu_border *border, const plu_plan *plan) {
    plu_status status = PLU_OK;
    plu_space *space = border->whole.space;
    int64_t *terms = NULL, scalars = (int64_t)plan->n * (WORK_COLUMNS + 1) + (int64_t)border->count * WORK_COLUMNS;
    plu_border_unprepare(border);
    PLU_TRY(PLU_NEW(space->context, &terms, (int64_t)plan->n + 1));
    PLU_TRY(make_permutations(border, plan, terms));
    PLU_TRY(make_selections(border, plan->n, terms));
    PLU_TRY(plu_space_new(space, &border->work, scalars, plu_type_size(border->whole.scaled.a.type)));
done:
    plu_free(space->context, terms);
    return status;
}

/* One solve of a few columns. */
typedef struct {
    const plu_border *border;
    plu_space *space;
    const plu_kernels *kernels;
    int64_t n;
    size_t size;
    plu_solve_form form;
    const double *scales[2]; /* of rows and of columns */
    double one;              /* what they make of each 1 of the identity */
} solve;

static void *scalar_at(const solve *s, void *values, int64_t k) { return (char *)values + (size_t)k * s->size; }
static void *swept(const solve *s, int64_t j) { return scalar_at(s, s->border->work, j * s->n); }
static void *swept_border(const solve *s, int64_t j) { return scalar_at(s, swept(s, j + 1), -s->border->count); }
static void *spare(const solve *s) { return swept(s, WORK_COLUMNS); }
static void *kept_border(const solve *s, int64_t j) { return scalar_at(s, spare(s), s->n + j * s->border->count); }

static plu_status permute_spare(const solve *s, bool conjugate, int64_t j) {
    return s->kernels->gather_values(s->space, &s->border->to_positions[s->form.transposed][conjugate], spare(s),
                                     swept(s, j));
}

/* The border's rows bypass the sweeps, so they are kept in the form in which x leaves. */
static plu_status enter(const solve *s, const void *b, int64_t j) {
    plu_memory memory = s->space->memory;
    PLU_CHECK(s->kernels->scale(s->space, s->n, s->scales[s->form.transposed], false, b, spare(s)));
    PLU_CHECK(permute_spare(s, s->form.conjugate_x, j));
    PLU_CHECK(plu_space_copy(s->space, kept_border(s, j), memory, swept_border(s, j), memory,
                             (size_t)s->border->count * s->size));
    return s->form.conjugate_b != s->form.conjugate_x ? permute_spare(s, s->form.conjugate_b, j) : PLU_OK;
}

static plu_status leave(const solve *s, int64_t j, void *x) {
    const plu_block kept = {kept_border(s, j), s->border->count, 1, s->border->count};
    const bool side = !s->form.transposed;
    PLU_CHECK(s->kernels->combine(s->space, &kept, &(plu_number){1 / s->one, 0}, 0, swept_border(s, j)));
    PLU_CHECK(
        s->kernels->gather_values(s->space, &s->border->from_positions[side][s->form.conjugate_x], swept(s, j), x));
    return s->kernels->scale(s->space, s->n, s->scales[side], false, x, x);
}

plu_status plu_border_solve(const plu_border *border, const plu_scaled *stand_in, const plu_backend *backend,
                            void *factors, const plu_pivot_rule *rule, plu_transpose op, const plu_block *b,
                            const plu_block *x) {
    plu_type type = stand_in->a.type;
    plu_solve_form form = plu_solve_form_of(rule, op);
    if (!plu_is_complex(type)) form.conjugate_b = form.conjugate_x = false;
    const solve s = {border,
                     border->whole.space,
                     border->whole.kernels,
                     b->rows,
                     plu_type_size(type),
                     form,
                     {stand_in->row_scale, stand_in->col_scale},
                     rule->symmetric ? 0.25 : 0.5};
    for (int64_t first = 0; first < b->cols; first += WORK_COLUMNS) {
        const plu_block work = {border->work, s.n, PLU_MIN(WORK_COLUMNS, b->cols - first), s.n};
        for (int64_t j = 0; j < work.cols; j++) PLU_CHECK(enter(&s, scalar_at(&s, b->values, (first + j) * b->ld), j));
        PLU_CHECK(backend->sweep(factors, form.transposed, true, &work));
        for (int64_t j = 0; j < work.cols; j++)
            PLU_CHECK(s.space->ops->zero(s.space, swept_border(&s, j), (size_t)border->count * s.size));
        PLU_CHECK(backend->sweep(factors, form.transposed, false, &work));
        for (int64_t j = 0; j < work.cols; j++) PLU_CHECK(leave(&s, j, scalar_at(&s, x->values, (first + j) * x->ld)));
    }
    return PLU_OK;
}
