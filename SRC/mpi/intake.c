/* intake.c: brings each entry of A to the rank that factors it. Positions travel once, and values on every run. */
#include "mpi/convert.h"
#include "mpi/spread.h"

typedef struct {
    int32_t row, col;
} positions;

/* A row of the part or a block of a shared front, and the column or offset in it. */
typedef struct {
    int64_t bucket, inside;
} address;

static address address_of(const plu_share *share, positions at) {
    const plu_node *node = plu_node_at(share->mapping, PLU_MIN(at.row, at.col));
    if (!plu_is_shared(node))
        return (address){plu_subtree_position(share, node, at.row), plu_subtree_position(share, node, at.col)};
    int32_t t = share->index_of[node - share->mapping->nodes];
    plu_seat row = plu_seat_of(node, PLU_ROWS, plu_node_slot(node, at.row));
    plu_seat col = plu_seat_of(node, PLU_COLS, plu_node_slot(node, at.col));
    return (address){share->part.plan.n + 4 * t + 2 * row.part + col.part,
                     row.index + col.index * share->fronts[t].home[row.part][col.part].ld};
}

static int64_t part_entries(const plu_spread *spread) { return spread->intake.start[spread->share.part.plan.n]; }

static plu_status sort_entries(plu_spread *spread, const positions *arrived) {
    plu_status status = PLU_OK;
    plu_context *context = spread->peers->context;
    plu_intake *e = &spread->intake;
    int32_t n = spread->share.part.plan.n;
    int64_t buckets = n + 4 * (int64_t)spread->share.front_count, count = e->route.arriving, *inside = NULL;
    PLU_TRY(PLU_NEW_ZERO(context, &e->start, buckets + 2));
    PLU_TRY(PLU_NEW(context, &e->slot, count));
    PLU_TRY(PLU_NEW(context, &inside, count));
    for (int64_t k = 0; k < count; k++) {
        address at = address_of(&spread->share, arrived[k]);
        e->slot[k] = at.bucket, inside[k] = at.inside, e->start[at.bucket + 2]++;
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
    status = plu_plan_targets(context, &part, &spread->share.part.plan);
done:
    plu_free(context, inside);
    return status;
}

plu_status plu_intake_open(plu_spread *spread, const plu_plan *whole, const plu_slab *rows) {
    plu_context *context = spread->peers->context;
    const plu_csr *a = &rows->a;
    positions *leaving = NULL, *arrived = NULL;
    int32_t *owner = NULL;
    plu_status status = PLU_OK;
    PLU_TRY(PLU_NEW(context, &leaving, a->nnz));
    PLU_TRY(PLU_NEW(context, &owner, a->nnz));
#pragma omp parallel for num_threads(plu_threads_for(context, a->nnz))
    for (int32_t i = 0; i < a->rows; i++) {
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            leaving[k] =
                (positions){whole->row_position[rows->first + i], whole->col_position[rows->column[a->col[k]]]};
            owner[k] = plu_owner(&spread->mapping, leaving[k].row, leaving[k].col);
        }
    }
    PLU_TRY(plu_route_build(spread->peers, a->nnz, owner, &spread->intake.route));
    PLU_TRY(plu_route_deliver(spread->peers, &spread->intake.route, sizeof *leaving, leaving, &arrived));
    status = sort_entries(spread, arrived);
done:
    plu_free(context, leaving);
    plu_free(context, arrived);
    plu_free(context, owner);
    return status;
}

void plu_intake_release(plu_spread *spread) {
    plu_intake *e = &spread->intake;
    if (spread->space->memory == PLU_DEVICE) {
        plu_csr_free(spread->space, &e->matrix.a);
        plu_space_free(spread->space, e->offset_in_space);
    }
    plu_space_free(spread->space, e->matrix.row_scale);
    plu_free(spread->peers->context, e->outbox);
    plu_free(spread->peers->context, e->inbox);
    e->matrix = (plu_scaled){0}, e->offset_in_space = NULL, e->outbox = e->inbox = NULL;
}

/* The values arrive scaled. */
static plu_status make_unit_scales(plu_spread *spread) {
    plu_scaled *matrix = &spread->intake.matrix;
    double *ones = NULL;
    PLU_CHECK(PLU_NEW(spread->peers->context, &ones, matrix->a.rows));
    for (int32_t i = 0; i < matrix->a.rows; i++) ones[i] = 1;
    plu_status status = plu_space_upload(spread->space, &matrix->row_scale, ones, matrix->a.rows, sizeof *ones);
    matrix->col_scale = matrix->row_scale;
    plu_free(spread->peers->context, ones);
    return status;
}

plu_status plu_intake_reserve(plu_spread *spread) {
    plu_intake *e = &spread->intake;
    plu_space *space = spread->space;
    plu_csr *a = &e->matrix.a;
    int32_t n = spread->share.part.plan.n;
    size_t size = plu_type_size(spread->upper.type);
    plu_intake_release(spread);
    *a = (plu_csr){.rows = n, .cols = n, .nnz = part_entries(spread), .type = spread->upper.type};
    e->outbox = plu_allocate(space->context, PLU_MAX(e->route.leaving, e->route.arriving), size, false);
    if (e->outbox) e->inbox = plu_allocate(space->context, e->route.arriving, size, false);
    if (!e->inbox) return PLU_ERR_NOMEM;
    PLU_CHECK(make_unit_scales(spread));
    if (space->memory == PLU_HOST) {
        a->start = e->start, a->col = e->col, a->values = e->outbox, e->offset_in_space = e->offset;
        return PLU_OK;
    }
    PLU_CHECK(plu_space_upload(space, &a->start, e->start, n + 1, sizeof *e->start));
    PLU_CHECK(plu_space_upload(space, &a->col, e->col, a->nnz, sizeof *e->col));
    PLU_CHECK(plu_space_upload(space, &e->offset_in_space, e->offset, e->route.arriving - a->nnz, sizeof *e->offset));
    return plu_space_new(space, &a->values, e->route.arriving, size);
}

void plu_intake_send(plu_spread *spread, const plu_scaled *scaled) {
    const plu_intake *e = &spread->intake;
    const plu_csr a = scaled->a;
    const plu_type type = spread->upper.type;
#pragma omp parallel for num_threads(plu_threads_for(spread->peers->context, a.nnz))
    for (int32_t i = 0; i < a.rows; i++)
        for (int64_t k = a.start[i]; k < a.start[i + 1]; k++)
            plu_convert(e->outbox, type, e->route.place[k], a.values, a.type, k, scaled->row_scale[i],
                        scaled->col_scale[a.col[k]], false);
    plu_route_forth(spread->peers, &e->route, plu_type_size(type), e->outbox, e->inbox);
#pragma omp parallel for num_threads(plu_threads_for(spread->peers->context, e->route.arriving))
    for (int64_t k = 0; k < e->route.arriving; k++) plu_copy_scalar(e->outbox, e->slot[k], e->inbox, k, type);
    plu_upper_note(&spread->upper, plu_space_copy(spread->space, e->matrix.a.values, spread->space->memory, e->outbox,
                                                  PLU_HOST, plu_upper_size(&spread->upper, e->route.arriving)));
}

void plu_intake_fill(plu_spread *spread, int32_t t) {
    plu_upper *upper = &spread->upper;
    const plu_intake *e = &spread->intake;
    const plu_shared_front *front = &spread->share.fronts[t];
    const int64_t *start = e->start + spread->share.part.plan.n + 4 * t;
    for (int k = 0; k < 4; k++) {
        if (front->count[PLU_ROWS][k / 2] == 0) continue;
        plu_dense_tile block = plu_upper_block(upper, front, k / 2, k % 2);
        size_t bytes = plu_upper_size(upper, block.ld * front->count[PLU_COLS][k % 2]);
        plu_upper_note(upper, spread->space->ops->zero(spread->space, block.at, bytes));
        upper->steps->scatter(upper->state, start[k + 1] - start[k],
                              e->offset_in_space + (start[k] - part_entries(spread)),
                              (char *)e->matrix.a.values + plu_upper_size(upper, start[k]), block.at);
    }
}

void plu_intake_close(plu_spread *spread) {
    plu_context *context = spread->peers->context;
    plu_intake *e = &spread->intake;
    plu_route_free(context, &e->route);
    plu_free(context, e->slot);
    plu_free(context, e->start);
    plu_free(context, e->col);
    plu_free(context, e->offset);
}
