/* hints.c: checks and copies what a caller knows of the problem: lists of unknowns, coordinates, null vectors.
 * Invariant: a failure leaves the earlier setting in place. */
#include "matrix/view.h"
#include "solver/handle.h"
#include "solver/local.h"

#include <complex.h>
#include <math.h>

enum { MOST_DIMENSIONS = 3 };

/* A list of unknowns as the caller gave it. */
typedef struct {
    const char *name;
    int64_t length;
    const void *array;
    plu_index_type type;
    int base;
} index_list;

static plu_status refuse_entry(plu_context *context, const index_list *list, int64_t k, const char *fault) {
    return plu_fail(context, PLU_ERR_ARG, "entry %" PRId64 " of %s is %" PRId64 ", which is %s", k + list->base,
                    list->name, plu_index_at(list->array, list->type, k), fault);
}

/* The unknowns have to be distinct, and below `bound`. The caller frees the copy on failure too. */
static plu_status copy_unknowns(plu_context *context, const index_list *list, int64_t bound, int32_t **copy) {
    plu_status status = PLU_OK;
    bool *seen = NULL;
    int32_t largest = 0;
    if (list->length < 0 || list->length >= INT32_MAX || (unsigned)list->type > PLU_INT64 || (unsigned)list->base > 1)
        return plu_fail(context, PLU_ERR_ARG, "%s has a bad length (%" PRId64 "), index type (%d) or base (%d)",
                        list->name, list->length, (int)list->type, list->base);
    PLU_CHECK(PLU_NEW_ZERO(context, copy, list->length));
    for (int64_t k = 0; k < list->length; k++) {
        int64_t index = plu_index_at(list->array, list->type, k);
        if (index < list->base || index >= bound + list->base) return refuse_entry(context, list, k, "no unknown");
        (*copy)[k] = (int32_t)(index - list->base);
        largest = PLU_MAX(largest, (*copy)[k]);
    }
    PLU_TRY(PLU_NEW_ZERO(context, &seen, (int64_t)largest + 1));
    for (int64_t k = 0; k < list->length; k++) {
        if (seen[(*copy)[k]]) PLU_TRY(refuse_entry(context, list, k, "there twice"));
        seen[(*copy)[k]] = true;
    }
done:
    plu_free(context, seen);
    return status;
}

static plu_status set_unknowns(plu_solver *s, const index_list *list, int64_t bound, int32_t **kept, int64_t *length) {
    plu_context *context = &s->common.context;
    int32_t *copy = NULL;
    plu_status status =
        plu_vectors_agree(&s->engine->vectors, list->array ? copy_unknowns(context, list, bound, &copy) : PLU_OK);
    plu_free(context, status == PLU_OK ? *kept : copy);
    if (status != PLU_OK) return status;
    *kept = copy;
    *length = copy ? list->length : 0;
    s->ladder.outdated = true;
    return PLU_OK;
}

plu_status plu_set_ordering(plu_solver *solver, int64_t n, const void *order, plu_index_type type, int base) {
    if (!solver) return PLU_ERR_ARG;
    plu_hints *hints = &solver->common.hints;
    return set_unknowns(solver, &(index_list){"the ordering", n, order, type, base}, n, &hints->order,
                        &hints->order_length);
}

plu_status plu_set_schur(plu_solver *solver, int64_t count, const void *unknowns, plu_index_type type, int base) {
    if (!solver) return PLU_ERR_ARG;
    plu_hints *hints = &solver->common.hints;
    PLU_CHECK(plu_require_local(solver->engine, "the Schur complement"));
    return set_unknowns(solver, &(index_list){"the Schur complement's list", count, unknowns, type, base},
                        INT32_MAX - 1, &hints->border, &hints->border_length);
}

/* A packed copy on the host, with finite values in complex double. The caller frees it on failure too. */
static plu_status copy_wide(plu_common *common, const char *name, const plu_dense *view, double complex **copy) {
    plu_status status = PLU_OK;
    PLU_CHECK(plu_check_dense(&common->context, name, view));
    int64_t count = view->rows * view->cols;
    plu_dense packed = {.rows = view->rows, .cols = view->cols, .type = view->type};
    PLU_TRY(plu_space_new(&common->host, &packed.values, count, plu_type_size(view->type)));
    PLU_TRY(plu_copy_dense(common, view, &packed));
    const plu_block block = plu_block_of(&packed);
    PLU_TRY(plu_check_finite(&common->context, name, &block, view->type, 0, 0));
    PLU_TRY(PLU_NEW(&common->context, copy, count));
    for (int64_t k = 0; k < count; k++) (*copy)[k] = plu_value_at(packed.values, view->type, k);
done:
    plu_free(&common->context, packed.values);
    return status;
}

static plu_status copy_coordinates(plu_common *common, const plu_dense *view, double **copy) {
    plu_status status = PLU_OK;
    double complex *wide = NULL;
    PLU_TRY(copy_wide(common, "the array of coordinates", view, &wide));
    if (plu_is_complex(view->type) || view->cols < 1 || view->cols > MOST_DIMENSIONS)
        PLU_TRY(plu_fail(&common->context, PLU_ERR_ARG,
                         "coordinates are real and have 1 to %d columns; these are %s and have %" PRId64,
                         MOST_DIMENSIONS, plu_type_name(view->type), view->cols));
    PLU_TRY(PLU_NEW(&common->context, copy, view->rows * view->cols));
    for (int64_t k = 0; k < view->rows * view->cols; k++) (*copy)[k] = creal(wide[k]);
done:
    plu_free(&common->context, wide);
    return status;
}

plu_status plu_set_coordinates(plu_solver *solver, const plu_dense *coordinates) {
    if (!solver) return PLU_ERR_ARG;
    plu_hints *hints = &solver->common.hints;
    double *copy = NULL;
    plu_status status = coordinates ? copy_coordinates(&solver->common, coordinates, &copy) : PLU_OK;
    status = plu_vectors_agree(&solver->engine->vectors, status);
    plu_free(&solver->common.context, status == PLU_OK ? hints->coordinates : copy);
    if (status != PLU_OK) return status;
    hints->coordinates = copy;
    hints->points = coordinates ? coordinates->rows : 0;
    hints->dimensions = coordinates ? (int)coordinates->cols : 0;
    solver->ladder.outdated = true;
    return PLU_OK;
}

static plu_status copy_null_space(plu_common *common, const plu_dense *right, const plu_dense *left,
                                  plu_null_space *null) {
    if (!right) return plu_fail(&common->context, PLU_ERR_ARG, "a left null space needs a right one");
    PLU_CHECK(copy_wide(common, "the right null space", right, &null->given[PLU_RIGHT]));
    if (left) PLU_CHECK(copy_wide(common, "the left null space", left, &null->given[PLU_LEFT]));
    if (left && (left->rows != right->rows || left->cols != right->cols))
        return plu_fail(&common->context, PLU_ERR_ARG,
                        "the left null space is %" PRId64 " x %" PRId64 ", but the right is %" PRId64 " x %" PRId64,
                        left->rows, left->cols, right->rows, right->cols);
    null->rows = right->rows;
    null->count = right->cols;
    return PLU_NEW(&common->context, &null->coefficients, null->count);
}

plu_status plu_set_null_space(plu_solver *solver, const plu_dense *right, const plu_dense *left) {
    if (!solver) return PLU_ERR_ARG;
    plu_null_space copy = {0};
    plu_status status = right || left ? copy_null_space(&solver->common, right, left, &copy) : PLU_OK;
    status = plu_vectors_agree_alike(&solver->engine->vectors, status, &copy.count, sizeof copy.count,
                                     "the number of null vectors");
    plu_null_space_free(&solver->common.context, status == PLU_OK ? &solver->null_space : &copy);
    if (status == PLU_OK) solver->null_space = copy;
    return status;
}
