/* pivots.c: gives every rank all the pivots. Each fills in what it knows of every position, and leaves zeros elsewhere.
 */
#include "matrix/view.h"
#include "mpi/spread.h"

typedef struct {
    double _Complex pivot;
    double scale[2];
    int32_t index[2]; /* the row and the column of A that the plan put here */
    int32_t source;   /* the position of the row that was interchanged into this one */
} record;

/* Records `count` pivots that begin at a window's first. */
static void record_pivots(plu_type type, const void *diagonal, const uint8_t *pivot_rows, int32_t count, int32_t first,
                          record *records) {
    for (int32_t k = 0; k < count; k++) {
        records[first + k].pivot = plu_value_at(diagonal, type, k);
        records[first + k].source = first + k / PLU_WINDOW * PLU_WINDOW + pivot_rows[k];
    }
}

static plu_status read_part(const plu_spread *spread, char *diagonal, uint8_t *pivot_rows, record *records) {
    const plu_part *part = &spread->share.part;
    if (part->plan.n > 0) PLU_CHECK(spread->backend->read(spread->state, NULL, diagonal, pivot_rows));
    for (const plu_front *f = part->plan.fronts; f < part->plan.fronts + part->plan.front_count; f++)
        record_pivots(spread->upper.type, diagonal + plu_upper_size(&spread->upper, f->first), pivot_rows + f->first,
                      f->s, part->whole_position[f->first], records);
    return PLU_OK;
}

static plu_status read_shared_front(const plu_spread *spread, const plu_shared_front *front, char *diagonal,
                                    uint8_t *pivot_rows, record *records) {
    plu_space *space = spread->space;
    size_t size = plu_type_size(spread->upper.type);
    for (int32_t k = 0; k < plu_tile_count(front->node); k++) {
        if (plu_diagonal_rank(front->node, k) != spread->share.rank) continue;
        plu_pivot_tile d = plu_upper_diagonal(&spread->upper, front, k);
        PLU_CHECK(space->ops->copy(space, diagonal, size, PLU_HOST, d.lu.at, (size_t)(d.lu.ld + 1) * size,
                                   space->memory, size, (size_t)d.order));
        PLU_CHECK(plu_space_copy(space, pivot_rows, PLU_HOST, d.pivot_rows, space->memory, (size_t)d.order));
        record_pivots(spread->upper.type, diagonal, pivot_rows, d.order,
                      front->node->first + k * front->node->tile[PLU_PIVOTS], records);
    }
    return PLU_OK;
}

static plu_status read_own(const plu_spread *spread, record *records) {
    int64_t most = PLU_MAX(spread->share.part.plan.n, spread->share.upper_count);
    char *diagonal = plu_allocate(spread->peers->context, most, plu_type_size(spread->upper.type) + 1, false);
    if (!diagonal) return PLU_ERR_NOMEM;
    uint8_t *pivot_rows = (uint8_t *)diagonal + plu_upper_size(&spread->upper, most);
    plu_status status = read_part(spread, diagonal, pivot_rows, records);
    for (int32_t t = 0; t < spread->share.front_count && status == PLU_OK; t++)
        status = read_shared_front(spread, &spread->share.fronts[t], diagonal, pivot_rows, records);
    plu_free(spread->peers->context, diagonal);
    return status;
}

plu_status plu_spread_pivots(plu_spread *spread, const plu_scaled *a, int32_t first_row, bool scaled,
                             double _Complex *pivots, int64_t *const orders[2]) {
    plu_status status = PLU_OK;
    record *records = NULL;
    PLU_TRY(PLU_NEW_ZERO(spread->peers->context, &records, spread->n));
    PLU_TRY(PLU_AGREE(spread->peers, read_own(spread, records)));
    for (int axis = 0; axis < 2; axis++) {
        for (int32_t i = 0; i < a->a.rows; i++) {
            record *r = &records[spread->ways[axis].position[i]];
            r->index[axis] = first_row + i, r->scale[axis] = (axis == PLU_ROWS ? a->row_scale : a->col_scale)[i];
        }
    }
    plu_combine(spread->peers, records, spread->n, sizeof *records, plu_fold_or);
    PLU_TRY(plu_peers_health(spread->peers));
    for (int32_t k = 0; k < spread->n; k++) {
        const record *r = &records[k], *source = &records[r->source];
        pivots[k] = scaled ? r->pivot : r->pivot / source->scale[PLU_ROWS] / r->scale[PLU_COLS];
        orders[0][k] = source->index[PLU_ROWS], orders[1][k] = r->index[PLU_COLS];
    }
done:
    plu_free(spread->peers->context, records);
    return status;
}
