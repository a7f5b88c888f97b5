/* solve.c: applies the distributed factors. The rows of b go to the ranks that eliminate them; each rank sweeps up its
 * subtrees, up and down its distributed fronts, and down its subtrees; and the rows of x go back to their owners. */
#include "mpi/analyze/numbering.h"
#include "mpi/convert.h"
#include "mpi/factors.h"

#include <string.h>

/* Lists the rows by ascending position, and then those positions. */
static plu_status sort_rows(plu_temporaries *w, int32_t n, const int32_t *position, int32_t count, int32_t *sorted) {
    plu_numbering *numbering = NULL;
    PLU_CHECK(plu_numbering_open(w, n, &numbering));
    for (int32_t i = 0; i < count; i++) plu_numbering_mark(numbering, position[i]);
    plu_numbering_seal(numbering, n);
    for (int32_t i = 0; i < count; i++) {
        const int64_t k = plu_number_of(numbering, position[i]);
        sorted[k] = i;
        sorted[count + k] = position[i];
    }
    return PLU_OK;
}

static int32_t slot_of(const plu_share *share, int32_t position) {
    const plu_node *node = plu_node_at(share->mapping, position);
    return plu_is_distributed(node) ? share->part.plan.n + plu_dist_position(share, position)
                                    : plu_subtree_position(share, node, position);
}

/* The rows travel by ascending position, so that they arrive in long runs. */
static plu_status open_map(plu_dist_factors *factors, const int32_t *position, int32_t count, plu_scatter_map *map) {
    plu_status status = PLU_OK;
    plu_temporaries w = {.context = factors->peers->context};
    int32_t *rows = NULL;
    PLU_TRY(PLU_NEW(factors->peers->context, &rows, 3 * (int64_t)count));
    PLU_TRY(PLU_NEW(factors->peers->context, &map->position, count));
    PLU_TRY(PLU_NEW(factors->peers->context, &map->place, count));
    memcpy(map->position, position, (size_t)count * sizeof *position);
    int32_t *ascending = rows + count, *owner = ascending + count;
    PLU_TRY(plu_temporaries_close(&w, sort_rows(&w, factors->n, position, count, rows)));
    for (int32_t k = 0; k < count; k++) owner[k] = plu_owner(&factors->mapping, ascending[k], ascending[k]);
    PLU_TRY(plu_route_build(factors->peers, count, owner, &map->route));
    PLU_TRY(plu_route_deliver(factors->peers, &map->route, sizeof *ascending, ascending, &map->slot));
    for (int32_t k = 0; k < count; k++) map->place[rows[k]] = (int32_t)map->route.place[k];
    for (int64_t k = 0; k < map->route.arriving; k++) map->slot[k] = slot_of(&factors->share, map->slot[k]);
done:
    plu_free(factors->peers->context, rows);
    return status;
}

plu_status plu_scatter_maps_open(plu_dist_factors *factors, const plu_outline *outline, const plu_slab *rows) {
    PLU_CHECK(open_map(factors, outline->position[PLU_ROWS], rows->a.rows, &factors->maps[PLU_ROWS]));
    return open_map(factors, outline->position[PLU_COLS] + rows->own, rows->a.rows, &factors->maps[PLU_COLS]);
}

void plu_scatter_maps_release(plu_dist_factors *factors) {
    plu_free(factors->peers->context, factors->outbox);
    if (factors->space->memory == PLU_DEVICE) plu_space_free(factors->space, factors->part_x_in_space);
    factors->outbox = factors->part_x_in_space = NULL;
    factors->width = 0;
}

void plu_scatter_maps_close(plu_dist_factors *factors) {
    for (int axis = 0; axis < 2; axis++) {
        plu_route_free(factors->peers->context, &factors->maps[axis].route);
        plu_free(factors->peers->context, factors->maps[axis].slot);
        plu_free(factors->peers->context, factors->maps[axis].position);
        plu_free(factors->peers->context, factors->maps[axis].place);
    }
}

/* The host's four arrays are one block. Both maps carry the same number of rows. */
static plu_status reserve(plu_dist_factors *factors, int32_t width) {
    if (width <= factors->width) return PLU_OK;
    plu_scatter_maps_release(factors);
    const plu_route *route = &factors->maps[PLU_ROWS].route;
    size_t row = plu_dist_size(&factors->dist, width);
    int32_t n = factors->share.part.plan.n, dist_count = factors->share.dist_count;
    factors->outbox =
        plu_allocate(factors->peers->context, route->leaving + route->arriving + dist_count + n, row, true);
    if (!factors->outbox) return PLU_ERR_NOMEM;
    factors->inbox = factors->outbox + (size_t)route->leaving * row;
    factors->dist_x = factors->inbox + (size_t)route->arriving * row;
    factors->part_x = factors->dist_x + (size_t)dist_count * row;
    if (factors->space->memory == PLU_HOST) factors->part_x_in_space = factors->part_x;
    if (factors->space->memory == PLU_DEVICE)
        PLU_CHECK(plu_space_new(factors->space, &factors->part_x_in_space, n, row));
    factors->width = width;
    return PLU_OK;
}

/* Some of the caller's vectors, and how they map to ours. */
typedef struct {
    plu_block block;
    plu_type type;
    const plu_scatter_map *map;
    const double *scale;
    bool conjugate;
} vectors;

/* Vectors travel by rows. They are turned over this many rows at a time, which stay in the first cache. */
enum { TURNED_ROWS = 64 };

/* The part's vectors are stored by columns, for its back end, and the distributed ones by rows. */
static void move_arrivals(const plu_dist_factors *factors, const vectors *v, bool inward) {
    const plu_type type = factors->dist.type;
    const int64_t n = factors->share.part.plan.n, width = v->block.cols, count = v->map->route.arriving;
    const int32_t *slot = v->map->slot;
    char *inbox = factors->inbox, *part_x = factors->part_x, *dist_x = factors->dist_x;
#pragma omp parallel for num_threads(plu_threads_for(factors->peers->context, count *width))
    for (int64_t first = 0; first < count; first += TURNED_ROWS) {
        for (int64_t r = 0; r < width; r++) {
            for (int64_t k = first; k < PLU_MIN(first + TURNED_ROWS, count); k++) {
                char *x = slot[k] < n ? part_x : dist_x;
                int64_t at = slot[k] < n ? slot[k] + r * n : (slot[k] - n) * width + r;
                if (inward)
                    plu_copy_scalar(x, at, inbox, k * width + r, type);
                else
                    plu_copy_scalar(inbox, k * width + r, x, at, type);
            }
        }
    }
}

static void move_departures(const plu_dist_factors *factors, const vectors *given, bool inward) {
    const plu_type type = factors->dist.type;
    const vectors v = *given;
    const int32_t *place = v.map->place;
    char *outbox = factors->outbox;
#pragma omp parallel for num_threads(plu_threads_for(factors->peers->context, v.block.rows *v.block.cols))
    for (int64_t first = 0; first < v.block.rows; first += TURNED_ROWS) {
        for (int64_t r = 0; r < v.block.cols; r++) {
            for (int64_t i = first; i < PLU_MIN(first + TURNED_ROWS, v.block.rows); i++) {
                int64_t ours = place[i] * v.block.cols + r, theirs = i + r * v.block.ld;
                double scale = v.scale[i];
                if (inward)
                    plu_convert(outbox, type, ours, v.block.values, v.type, theirs, scale, 1, v.conjugate);
                else
                    plu_convert(v.block.values, v.type, theirs, outbox, type, ours, scale, 1, v.conjugate);
            }
        }
    }
}

/* Copies the part's vectors from row `first` on, to the GPU or from it. */
static void copy_part(plu_dist_factors *factors, int32_t first, int32_t width, bool to_space) {
    plu_space *space = factors->space;
    size_t pitch = plu_dist_size(&factors->dist, factors->share.part.plan.n), at = plu_dist_size(&factors->dist, first);
    char *host = factors->part_x + at, *device = factors->part_x_in_space + at;
    if (space->memory == PLU_HOST || factors->dist.status != PLU_OK) return;
    factors->dist.status =
        space->ops->copy(space, to_space ? device : host, pitch, to_space ? PLU_DEVICE : PLU_HOST,
                         to_space ? host : device, pitch, to_space ? PLU_HOST : PLU_DEVICE, pitch - at, (size_t)width);
}

/* The part's open rows are distributed positions too. Forward they add to those; backward they copy them. */
static void pass_open_rows(const plu_dist_factors *factors, int32_t width, bool forward) {
    const plu_part *part = &factors->share.part;
    const plu_dist_fronts *dist = &factors->dist;
    plu_fold *add = plu_is_single(dist->type) ? plu_fold_sum_floats : plu_fold_sum_doubles;
    for (int32_t k = part->plan.n - part->plan.open; k < part->plan.n; k++) {
        int64_t position = plu_dist_position(&factors->share, part->whole_position[k]);
        for (int64_t r = 0; r < width; r++) {
            char *own = factors->part_x + plu_dist_size(dist, k + r * part->plan.n);
            char *shared = factors->dist_x + plu_dist_size(dist, position * width + r);
            if (forward)
                add(shared, own, plu_dist_size(dist, 1));
            else
                memcpy(own, shared, plu_dist_size(dist, 1));
        }
    }
}

static void sweep_part(plu_dist_factors *factors, bool transposed, bool forward, int32_t width) {
    const plu_plan *plan = &factors->share.part.plan;
    plu_block x = {factors->part_x_in_space, plan->n, width, plan->n};
    if (plan->n == 0) return;
    if (!forward) pass_open_rows(factors, width, false);
    copy_part(factors, forward ? 0 : plan->n - plan->open, width, true);
    if (factors->dist.status == PLU_OK)
        factors->dist.status = factors->backend->sweep(factors->state, transposed, forward, &x);
    copy_part(factors, forward ? plan->n - plan->open : 0, width, false);
    if (forward) pass_open_rows(factors, width, true);
}

static void clear_sums(const plu_dist_factors *factors, int32_t width) {
    const plu_plan *plan = &factors->share.part.plan;
    const plu_dist_fronts *dist = &factors->dist;
    memset(factors->dist_x, 0, plu_dist_size(dist, (int64_t)factors->share.dist_count * width));
    for (int64_t r = 1; r <= width; r++)
        memset(factors->part_x + plu_dist_size(dist, r * plan->n - plan->open), 0, plu_dist_size(dist, plan->open));
}

static void send_in(plu_dist_factors *factors, const vectors *b) {
    int32_t width = (int32_t)b->block.cols;
    move_departures(factors, b, true);
    plu_route_forth(factors->peers, &b->map->route, plu_dist_size(&factors->dist, width), factors->outbox,
                    factors->inbox);
    clear_sums(factors, width);
    move_arrivals(factors, b, true);
}

static void send_out(plu_dist_factors *factors, const vectors *x) {
    move_arrivals(factors, x, false);
    plu_route_back(factors->peers, &x->map->route, plu_dist_size(&factors->dist, x->block.cols), factors->inbox,
                   factors->outbox);
    move_departures(factors, x, false);
}

static void sweep(plu_dist_factors *factors, bool transposed, int32_t width) {
    plu_dist_fronts *dist = &factors->dist;
    const plu_share *share = &factors->share;
    sweep_part(factors, transposed, true, width);
    dist->steps->begin(dist->state, NULL);
    for (int32_t t = 0; t < share->front_count; t++)
        plu_dist_sweep(dist, &share->fronts[t], transposed, true, width, factors->dist_x);
    for (int32_t t = share->front_count - 1; t >= 0; t--)
        plu_dist_sweep(dist, &share->fronts[t], transposed || dist->rule.symmetric, false, width, factors->dist_x);
    plu_dist_note(dist, dist->steps->end(dist->state, NULL));
    sweep_part(factors, transposed, false, width);
}

static vectors vectors_from(const plu_dist_factors *factors, const plu_scaled *a, int axis, const plu_block *block,
                            int64_t first, bool conjugate) {
    size_t skipped = block->rows ? (size_t)(first * block->ld) * plu_type_size(a->a.type) : 0;
    plu_block some = {skipped ? (char *)block->values + skipped : block->values, block->rows,
                      PLU_MIN(PLU_SWEEP_WIDTH, block->cols - first), block->ld};
    return (vectors){some, a->a.type, &factors->maps[axis], axis == PLU_ROWS ? a->row_scale : a->col_scale, conjugate};
}

plu_status plu_dist_factors_solve(plu_dist_factors *factors, const plu_scaled *a, plu_transpose op, const plu_block *b,
                                  const plu_block *x) {
    const plu_solve_form form = plu_solve_form_of(&factors->dist.rule, op);
    PLU_CHECK(reserve(factors, (int32_t)PLU_MIN(PLU_SWEEP_WIDTH, b->cols)));
    PLU_CHECK(plu_agree_on(factors->peers, PLU_OK, (uint64_t)b->cols << 2 | op));
    factors->dist.status = PLU_OK;
    for (int64_t first = 0; first < b->cols; first += PLU_SWEEP_WIDTH) {
        vectors some_b = vectors_from(factors, a, form.transposed, b, first, form.conjugate_b);
        vectors some_x = vectors_from(factors, a, !form.transposed, x, first, form.conjugate_x);
        send_in(factors, &some_b);
        sweep(factors, form.transposed, (int32_t)some_b.block.cols);
        send_out(factors, &some_x);
    }
    return PLU_AGREE(factors->peers, factors->dist.status);
}
