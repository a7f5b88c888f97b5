/* pivots.c: gives every rank all the pivots. Each fills in what it knows of every position, and leaves zeros elsewhere.
 */
#include "matrix/view.h"
#include "mpi/factors.h"
#include "solver/pair.h"

typedef struct {
    double _Complex pivot, beside;
    double scale[2];
    int32_t index[2]; /* the row and the column of A that the plan put here */
    int32_t source;   /* the position of the row that was interchanged into this one */
    int32_t pair;
} record;

/* Records `count` pivots that begin at a window's first. The entries beside them come `distance` scalars later. */
static void record_pivots(plu_type type, const void *diagonal, int64_t distance, const plu_pivot *pivot_record,
                          int32_t count, int32_t first, record *records) {
    for (int32_t k = 0; k < count; k++) {
        records[first + k].pivot = plu_value_at(diagonal, type, k);
        records[first + k].pair = pivot_record[k].pair;
        if (pivot_record[k].pair == PLU_FIRST_OF_PAIR)
            records[first + k].beside = plu_value_at(diagonal, type, distance + k);
        records[first + k].source = first + plu_pivot_source(pivot_record, k);
    }
}

static plu_status read_part(const plu_dist_factors *factors, char *diagonal, plu_pivot *pivot_record, record *records) {
    const plu_part *part = &factors->share.part;
    if (part->plan.n > 0) PLU_CHECK(factors->backend->read(factors->state, NULL, diagonal, pivot_record));
    for (const plu_front *f = part->plan.tree.fronts; f < part->plan.tree.fronts + part->plan.tree.front_count; f++)
        record_pivots(factors->dist.type, diagonal + plu_dist_size(&factors->dist, f->first), part->plan.n,
                      pivot_record + f->first, f->s, part->whole_position[f->first], records);
    return PLU_OK;
}

static plu_status read_dist_front(const plu_dist_factors *factors, const plu_dist_front *front, char *diagonal,
                                  plu_pivot *pivot_record, record *records) {
    plu_space *space = factors->space;
    size_t size = plu_type_size(factors->dist.type);
    for (int32_t k = 0; k < plu_tile_count(front->node); k++) {
        if (plu_diagonal_rank(front->node, k) != factors->share.rank) continue;
        plu_pivot_tile d = plu_dist_diagonal(&factors->dist, front, k);
        PLU_CHECK(space->ops->copy(space, diagonal, size, PLU_HOST, d.lu.at, (size_t)(d.lu.ld + 1) * size,
                                   space->memory, size, (size_t)d.order));
        if (front->symmetric && d.order > 1)
            PLU_CHECK(space->ops->copy(space, diagonal + (size_t)d.order * size, size, PLU_HOST,
                                       (char *)d.lu.at + (size_t)d.lu.ld * size, (size_t)(d.lu.ld + 1) * size,
                                       space->memory, size, (size_t)d.order - 1));
        PLU_CHECK(plu_space_copy(space, pivot_record, PLU_HOST, d.pivot_record, space->memory,
                                 (size_t)d.order * sizeof(plu_pivot)));
        record_pivots(factors->dist.type, diagonal, d.order, pivot_record, d.order,
                      front->node->first + k * front->node->tile[PLU_PIVOTS], records);
    }
    return PLU_OK;
}

static plu_status read_own(const plu_dist_factors *factors, record *records) {
    int64_t most = PLU_MAX(factors->share.part.plan.n, factors->share.dist_count);
    char *diagonal =
        plu_allocate(factors->peers->context, most, 2 * plu_type_size(factors->dist.type) + sizeof(plu_pivot), false);
    if (!diagonal) return PLU_ERR_NOMEM;
    plu_pivot *pivot_record = (plu_pivot *)(diagonal + plu_dist_size(&factors->dist, 2 * most));
    plu_status status = read_part(factors, diagonal, pivot_record, records);
    for (int32_t t = 0; t < factors->share.front_count && status == PLU_OK; t++)
        status = read_dist_front(factors, &factors->share.fronts[t], diagonal, pivot_record, records);
    plu_free(factors->peers->context, diagonal);
    return status;
}

static void list_pivots(const record *records, int32_t n, bool symmetric, plu_pair_rule rule, bool scaled,
                        double _Complex *pivots, int64_t *const orders[2]) {
    bool swapped = false; /* the rows of the pair at hand */
    for (int32_t k = 0; k < n; k++) pivots[k] = records[k].pivot;
    for (int32_t k = 0; k < n; k++) {
        const record *r = &records[k];
        if (r->pair == PLU_FIRST_OF_PAIR) swapped = plu_pivots_of_pair(pivots + k, r->beside, rule);
        int32_t shift = !swapped || r->pair == PLU_SINGLE ? 0 : r->pair == PLU_FIRST_OF_PAIR ? 1 : -1;
        const record *row = &records[r[shift].source], *column = symmetric ? &records[r->source] : r;
        if (!scaled) pivots[k] = pivots[k] / row->scale[PLU_ROWS] / column->scale[PLU_COLS];
        orders[0][k] = row->index[PLU_ROWS];
        orders[1][k] = column->index[PLU_COLS];
    }
}

plu_status plu_dist_factors_pivots(plu_dist_factors *factors, const plu_scaled *a, int32_t first_row, bool scaled,
                                   bool rows_stay, double _Complex *pivots, int64_t *const orders[2]) {
    plu_status status = PLU_OK;
    record *records = NULL;
    PLU_TRY(PLU_NEW_ZERO(factors->peers->context, &records, factors->n));
    PLU_TRY(PLU_AGREE(factors->peers, read_own(factors, records)));
    for (int axis = 0; axis < 2; axis++) {
        for (int32_t i = 0; i < a->a.rows; i++) {
            record *r = &records[factors->maps[axis].position[i]];
            r->index[axis] = first_row + i;
            r->scale[axis] = (axis == PLU_ROWS ? a->row_scale : a->col_scale)[i];
        }
    }
    plu_combine(factors->peers, records, factors->n, sizeof *records, plu_fold_or);
    PLU_TRY(plu_peers_health(factors->peers));
    list_pivots(records, factors->n, factors->dist.rule.symmetric,
                (plu_pair_rule){factors->dist.rule.hermitian, rows_stay, factors->dist.type}, scaled, pivots, orders);
done:
    plu_free(factors->peers->context, records);
    return status;
}
