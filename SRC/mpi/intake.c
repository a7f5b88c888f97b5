/* intake.c: brings each entry of A to the rank that factors it. Positions travel once, and values on every run. */
#include "mpi/convert.h"
#include "mpi/factors.h"

typedef struct {
    int32_t row, col;
} positions;

/* A row of the part or a block of a distributed front, and the column or offset in it. */
typedef struct {
    int64_t bucket, inside;
} address;

static address address_of(const plu_share *share, positions at) {
    const plu_node *node = plu_node_at(share->mapping, PLU_MIN(at.row, at.col));
    if (!plu_is_distributed(node))
        return (address){plu_subtree_position(share, node, at.row), plu_subtree_position(share, node, at.col)};
    int32_t t = share->index_of[node - share->mapping->nodes];
    plu_seat row = plu_seat_of(node, PLU_ROWS, plu_node_index(node, at.row));
    plu_seat col = plu_seat_of(node, PLU_COLS, plu_node_index(node, at.col));
    return (address){share->part.plan.n + 4 * t + 2 * row.part + col.part,
                     row.index + col.index * share->fronts[t].home[row.part][col.part].ld};
}

static int64_t part_entries(const plu_dist_factors *factors) {
    return factors->intake.start[factors->share.part.plan.n];
}

static plu_status sort_entries(plu_dist_factors *factors, const positions *arrived) {
    plu_status status = PLU_OK;
    plu_context *context = factors->peers->context;
    plu_intake *e = &factors->intake;
    int32_t n = factors->share.part.plan.n;
    int64_t buckets = n + 4 * (int64_t)factors->share.front_count, count = e->route.arriving, *inside = NULL;
    PLU_TRY(PLU_NEW_ZERO(context, &e->start, buckets + 2));
    PLU_TRY(PLU_NEW(context, &e->slot, count));
    PLU_TRY(PLU_NEW(context, &inside, count));
    for (int64_t k = 0; k < count; k++) {
        address at = address_of(&factors->share, arrived[k]);
        e->slot[k] = at.bucket;
        inside[k] = at.inside;
        e->start[at.bucket + 2]++;
    }
    for (int64_t b = 0; b < buckets; b++) e->start[b + 2] += e->start[b + 1];
    for (int64_t k = 0; k < count; k++) e->slot[k] = e->start[e->slot[k] + 1]++;
    PLU_TRY(PLU_NEW(context, &e->col, e->start[n]));
    PLU_TRY(PLU_NEW(context, &e->offset, count - e->start[n]));
    for (int64_t k = 0; k < count; k++) {
        if (e->slot[k] < e->start[n])
            e->col[e->slot[k]] = (int32_t)inside[k];
        else
            e->offset[e->slot[k] - e->start[n]] = inside[k];
    }
    plu_csr part = {n, n, e->start[n], e->start, e->col, NULL, PLU_DOUBLE};
    status = plu_plan_targets(context, &part, &factors->share.part.plan);
done:
    plu_free(context, inside);
    return status;
}

plu_status plu_intake_open(plu_dist_factors *factors, const plu_outline *outline, const plu_slab *rows) {
    plu_context *context = factors->peers->context;
    const plu_csr *a = &rows->a;
    positions *leaving = NULL, *arrived = NULL;
    int32_t *owner = NULL;
    plu_status status = PLU_OK;
    PLU_TRY(PLU_NEW(context, &leaving, a->nnz));
    PLU_TRY(PLU_NEW(context, &owner, a->nnz));
#pragma omp parallel for num_threads(plu_threads_for(context, a->nnz))
    for (int32_t i = 0; i < a->rows; i++) {
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            leaving[k] = (positions){outline->position[PLU_ROWS][i], outline->position[PLU_COLS][a->col[k]]};
            owner[k] = plu_owner(&factors->mapping, leaving[k].row, leaving[k].col);
        }
    }
    PLU_TRY(plu_route_build(factors->peers, a->nnz, owner, &factors->intake.route));
    PLU_TRY(plu_route_deliver(factors->peers, &factors->intake.route, sizeof *leaving, leaving, &arrived));
    status = sort_entries(factors, arrived);
done:
    plu_free(context, leaving);
    plu_free(context, arrived);
    plu_free(context, owner);
    return status;
}

void plu_intake_release(plu_dist_factors *factors) {
    plu_intake *e = &factors->intake;
    if (factors->space->memory == PLU_DEVICE) {
        plu_csr_free(factors->space, &e->matrix.a);
        plu_space_free(factors->space, e->offset_in_space);
    }
    plu_space_free(factors->space, e->matrix.row_scale);
    plu_free(factors->peers->context, e->outbox);
    plu_free(factors->peers->context, e->inbox);
    e->matrix = (plu_scaled){0};
    e->offset_in_space = NULL;
    e->outbox = e->inbox = NULL;
}

/* The values arrive scaled. */
static plu_status make_unit_scales(plu_dist_factors *factors) {
    plu_scaled *matrix = &factors->intake.matrix;
    double *ones = NULL;
    PLU_CHECK(PLU_NEW(factors->peers->context, &ones, matrix->a.rows));
    for (int32_t i = 0; i < matrix->a.rows; i++) ones[i] = 1;
    plu_status status = plu_space_upload(factors->space, &matrix->row_scale, ones, matrix->a.rows, sizeof *ones);
    matrix->col_scale = matrix->row_scale;
    plu_free(factors->peers->context, ones);
    return status;
}

plu_status plu_intake_reserve(plu_dist_factors *factors) {
    plu_intake *e = &factors->intake;
    plu_space *space = factors->space;
    plu_csr *a = &e->matrix.a;
    int32_t n = factors->share.part.plan.n;
    size_t size = plu_type_size(factors->dist.type);
    plu_intake_release(factors);
    *a = (plu_csr){.rows = n, .cols = n, .nnz = part_entries(factors), .type = factors->dist.type};
    e->outbox = plu_allocate(space->context, PLU_MAX(e->route.leaving, e->route.arriving), size, false);
    if (e->outbox) e->inbox = plu_allocate(space->context, e->route.arriving, size, false);
    if (!e->inbox) return PLU_ERR_NOMEM;
    PLU_CHECK(make_unit_scales(factors));
    if (space->memory == PLU_HOST) {
        a->start = e->start;
        a->col = e->col;
        a->values = e->outbox;
        e->offset_in_space = e->offset;
        return PLU_OK;
    }
    PLU_CHECK(plu_space_upload(space, &a->start, e->start, n + 1, sizeof *e->start));
    PLU_CHECK(plu_space_upload(space, &a->col, e->col, a->nnz, sizeof *e->col));
    PLU_CHECK(plu_space_upload(space, &e->offset_in_space, e->offset, e->route.arriving - a->nnz, sizeof *e->offset));
    return plu_space_new(space, &a->values, e->route.arriving, size);
}

void plu_intake_send(plu_dist_factors *factors, const plu_scaled *scaled) {
    const plu_intake *e = &factors->intake;
    const plu_csr a = scaled->a;
    const plu_type type = factors->dist.type;
#pragma omp parallel for num_threads(plu_threads_for(factors->peers->context, a.nnz))
    for (int32_t i = 0; i < a.rows; i++)
        for (int64_t k = a.start[i]; k < a.start[i + 1]; k++)
            plu_convert(e->outbox, type, e->route.place[k], a.values, a.type, k, scaled->row_scale[i],
                        scaled->col_scale[a.col[k]], false);
    plu_route_forth(factors->peers, &e->route, plu_type_size(type), e->outbox, e->inbox);
#pragma omp parallel for num_threads(plu_threads_for(factors->peers->context, e->route.arriving))
    for (int64_t k = 0; k < e->route.arriving; k++) plu_copy_scalar(e->outbox, e->slot[k], e->inbox, k, type);
    plu_dist_note(&factors->dist, plu_space_copy(factors->space, e->matrix.a.values, factors->space->memory, e->outbox,
                                                 PLU_HOST, plu_dist_size(&factors->dist, e->route.arriving)));
}

void plu_intake_fill(plu_dist_factors *factors, int32_t t) {
    plu_dist_fronts *dist = &factors->dist;
    const plu_intake *e = &factors->intake;
    const plu_dist_front *front = &factors->share.fronts[t];
    const int64_t *start = e->start + factors->share.part.plan.n + 4 * t;
    for (int k = 0; k < 4; k++) {
        if (front->count[PLU_ROWS][k / 2] == 0) continue;
        plu_dense_tile block = plu_dist_block(dist, front, k / 2, k % 2);
        size_t bytes = plu_dist_size(dist, block.ld * front->count[PLU_COLS][k % 2]);
        plu_dist_note(dist, factors->space->ops->zero(factors->space, block.at, bytes));
        dist->steps->scatter(dist->state, start[k + 1] - start[k],
                             e->offset_in_space + (start[k] - part_entries(factors)),
                             (char *)e->matrix.a.values + plu_dist_size(dist, start[k]), block.at);
    }
}

void plu_intake_close(plu_dist_factors *factors) {
    plu_context *context = factors->peers->context;
    plu_intake *e = &factors->intake;
    plu_route_free(context, &e->route);
    plu_free(context, e->slot);
    plu_free(context, e->start);
    plu_free(context, e->col);
    plu_free(context, e->offset);
}
