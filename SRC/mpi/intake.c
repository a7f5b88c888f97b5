/* intake.c: brings each entry of A to the rank that factors it. Positions travel once, and values on every run. */
#include "mpi/convert.h"
#include "mpi/factors.h"

typedef struct {
    int32_t row, col;
} positions;

static bool holds(const plu_node *node, int32_t position) {
    return position >= node->begin && position < node->first + node->s;
}

/* The node of an entry. Neighbouring entries mostly have the same. */
static inline const plu_node *node_of(const plu_mapping *mapping, positions at, const plu_node *guess) {
    const int32_t position = PLU_MIN(at.row, at.col);
    return holds(guess, position) ? guess : plu_node_at(mapping, position);
}

/* Gives an entry's bucket: a row of the part, or a block of a distributed front. Leaves its row and column there. */
static inline int64_t localize(const plu_share *share, const plu_node *node, positions *at) {
    if (!plu_is_distributed(node)) {
        at->col = plu_subtree_position(share, node, at->col);
        return plu_subtree_position(share, node, at->row);
    }
    plu_seat row = plu_seat_of(node, PLU_ROWS, plu_node_index(node, at->row));
    plu_seat col = plu_seat_of(node, PLU_COLS, plu_node_index(node, at->col));
    *at = (positions){row.index, col.index};
    return share->part.plan.n + 4 * (int64_t)share->index_of[node - share->mapping->nodes] + 2 * row.part + col.part;
}

static int64_t part_entries(const plu_dist_factors *factors) {
    return factors->intake.start[factors->share.part.plan.n];
}

static plu_status sort_entries(plu_dist_factors *factors, positions *arrived) {
    plu_context *context = factors->peers->context;
    const plu_share *share = &factors->share;
    const plu_node *node = factors->mapping.nodes;
    plu_intake *e = &factors->intake;
    const int32_t n = share->part.plan.n;
    const int64_t buckets = n + 4 * (int64_t)share->front_count, count = e->route.arriving;
    PLU_CHECK(PLU_NEW_ZERO(context, &e->start, buckets + 2));
    PLU_CHECK(PLU_NEW(context, &e->slot, count));
    for (int64_t k = 0; k < count; k++) {
        node = node_of(&factors->mapping, arrived[k], node);
        e->slot[k] = localize(share, node, &arrived[k]);
        e->start[e->slot[k] + 2]++;
    }
    for (int64_t b = 0; b < buckets; b++) e->start[b + 2] += e->start[b + 1];
    const int64_t in_part = e->start[n + 1];
    PLU_CHECK(PLU_NEW(context, &e->col, in_part));
    PLU_CHECK(PLU_NEW(context, &e->offset, count - in_part));
    for (int64_t k = 0; k < count; k++) {
        const int64_t block = e->slot[k] - n, slot = e->slot[k] = e->start[e->slot[k] + 1]++;
        if (block < 0)
            e->col[slot] = arrived[k].col;
        else
            e->offset[slot - in_part] =
                arrived[k].row + arrived[k].col * share->fronts[block / 4].home[block / 2 % 2][block % 2].ld;
    }
    return PLU_OK;
}

/* Leaves each entry's owner as its place. A symmetric factorization reads only the lower triangle, so the other stays
 * behind. All of a row in a subtree goes to that subtree's rank. */
static plu_status route_entries(plu_dist_factors *factors, int32_t *const position[2], const plu_csr *a) {
    const plu_mapping *mapping = &factors->mapping;
    const bool symmetric = factors->share.part.plan.layout.symmetric;
    plu_route *route = &factors->intake.route;
    PLU_CHECK(plu_route_open(factors->peers, route));
    PLU_CHECK(PLU_NEW(factors->peers->context, &route->place, a->nnz));
    int64_t *restrict owner = route->place, *restrict count = route->leaving_start + 1;
    for (int32_t i = 0; i < a->rows; i++) {
        const int32_t row = position[PLU_ROWS][i], last = symmetric ? row : INT32_MAX;
        const plu_node *node = plu_node_at(mapping, row);
        int64_t sent = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const bool leaves = position[PLU_COLS][a->col[k]] <= last;
            owner[k] = leaves ? node->group.first : -1;
            sent += leaves;
        }
        if (!plu_is_distributed(node)) count[node->group.first] += sent;
        for (int64_t k = a->start[i]; k < a->start[i + 1] && plu_is_distributed(node); k++)
            if (owner[k] >= 0) count[owner[k] = plu_owner(mapping, row, position[PLU_COLS][a->col[k]])]++;
    }
    return plu_route_announce(factors->peers, route);
}

/* Turns the owners into places. */
static plu_status send_positions(plu_dist_factors *factors, int32_t *const position[2], const plu_csr *a,
                                 positions **arrived) {
    plu_status status = PLU_OK;
    plu_context *context = factors->peers->context;
    const plu_route *route = &factors->intake.route;
    positions *leaving = NULL;
    int64_t *next = NULL, *place = route->place;
    PLU_TRY(PLU_NEW(context, &leaving, route->leaving));
    PLU_TRY(PLU_NEW(context, &next, factors->peers->network.size));
    PLU_TRY(PLU_AGREE(factors->peers, PLU_NEW(context, arrived, route->arriving)));
    memcpy(next, route->leaving_start, (size_t)factors->peers->network.size * sizeof *next);
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (place[k] >= 0)
                leaving[place[k] = next[place[k]]++] =
                    (positions){position[PLU_ROWS][i], position[PLU_COLS][a->col[k]]};
    plu_route_forth(factors->peers, route, sizeof *leaving, leaving, *arrived);
    status = plu_peers_health(factors->peers);
done:
    plu_free(context, leaving);
    plu_free(context, next);
    return status;
}

plu_status plu_intake_open(plu_dist_factors *factors, const plu_outline *outline, const plu_slab *rows) {
    plu_plan *plan = &factors->share.part.plan;
    const plu_intake *e = &factors->intake;
    positions *arrived = NULL;
    PLU_CHECK(route_entries(factors, outline->position, &rows->a));
    plu_status status = send_positions(factors, outline->position, &rows->a, &arrived);
    if (status == PLU_OK) status = sort_entries(factors, arrived);
    plu_free(factors->peers->context, arrived);
    PLU_CHECK(status);
    const plu_csr part = {plan->n, plan->n, part_entries(factors), e->start, e->col, NULL, PLU_DOUBLE};
    return plu_plan_targets(factors->peers->context, &part, plan);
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
            if (e->route.place[k] >= 0)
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
