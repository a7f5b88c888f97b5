/* solve.c: applies the spread factors. The rows of b go to the ranks that eliminate them; each rank sweeps up its
 * subtrees, up and down its shared fronts, and down its subtrees; and the rows of x go back to their owners. */
#include "mpi/convert.h"
#include "mpi/spread.h"

#include <string.h>

/* Lists the rows by ascending position, and then those positions. */
static plu_status sort_rows(const plu_spread *spread, const int32_t *position, int32_t count, int32_t *sorted) {
    int32_t *row_after = NULL; /* of each position; 0 if the row is another rank's */
    PLU_CHECK(PLU_NEW_ZERO(spread->peers->context, &row_after, spread->n));
    for (int32_t i = 0; i < count; i++) row_after[position[i]] = i + 1;
    for (int32_t p = 0, k = 0; k < count; p++)
        if (row_after[p]) sorted[k] = row_after[p] - 1, sorted[count + (int64_t)k++] = p;
    plu_free(spread->peers->context, row_after);
    return PLU_OK;
}

static int32_t slot_of(const plu_share *share, int32_t position) {
    const plu_node *node = plu_node_at(share->mapping, position);
    return plu_is_shared(node) ? share->part.plan.n + plu_upper_position(share, position)
                               : plu_subtree_position(share, node, position);
}

/* The rows travel by ascending position, so that they arrive in long runs. */
static plu_status open_way(plu_spread *spread, const int32_t *position, int32_t count, plu_way *way) {
    plu_status status = PLU_OK;
    int32_t *rows = NULL;
    PLU_TRY(PLU_NEW(spread->peers->context, &rows, 3 * (int64_t)count));
    PLU_TRY(PLU_NEW(spread->peers->context, &way->position, count));
    PLU_TRY(PLU_NEW(spread->peers->context, &way->place, count));
    memcpy(way->position, position, (size_t)count * sizeof *position);
    int32_t *ascending = rows + count, *owner = ascending + count;
    PLU_TRY(sort_rows(spread, position, count, rows));
    for (int32_t k = 0; k < count; k++) owner[k] = plu_owner(&spread->mapping, ascending[k], ascending[k]);
    PLU_TRY(plu_route_build(spread->peers, count, owner, &way->route));
    PLU_TRY(plu_route_deliver(spread->peers, &way->route, sizeof *ascending, ascending, &way->slot));
    for (int32_t k = 0; k < count; k++) way->place[rows[k]] = (int32_t)way->route.place[k];
    for (int64_t k = 0; k < way->route.arriving; k++) way->slot[k] = slot_of(&spread->share, way->slot[k]);
done:
    plu_free(spread->peers->context, rows);
    return status;
}

plu_status plu_ways_open(plu_spread *spread, const plu_plan *whole, const plu_slab *rows) {
    PLU_CHECK(open_way(spread, whole->row_position + rows->first, rows->a.rows, &spread->ways[PLU_ROWS]));
    return open_way(spread, whole->col_position + rows->first, rows->a.rows, &spread->ways[PLU_COLS]);
}

void plu_ways_release(plu_spread *spread) {
    plu_free(spread->peers->context, spread->outbox);
    if (spread->space->memory == PLU_DEVICE) plu_space_free(spread->space, spread->part_x_in_space);
    spread->outbox = spread->part_x_in_space = NULL, spread->width = 0;
}

void plu_ways_close(plu_spread *spread) {
    for (int axis = 0; axis < 2; axis++) {
        plu_route_free(spread->peers->context, &spread->ways[axis].route);
        plu_free(spread->peers->context, spread->ways[axis].slot);
        plu_free(spread->peers->context, spread->ways[axis].position);
        plu_free(spread->peers->context, spread->ways[axis].place);
    }
}

/* The host's four arrays are one block. Both ways carry the same number of rows. */
static plu_status reserve(plu_spread *spread, int32_t width) {
    if (width <= spread->width) return PLU_OK;
    plu_ways_release(spread);
    const plu_route *route = &spread->ways[PLU_ROWS].route;
    size_t row = plu_upper_size(&spread->upper, width);
    int32_t n = spread->share.part.plan.n, upper_count = spread->share.upper_count;
    spread->outbox =
        plu_allocate(spread->peers->context, route->leaving + route->arriving + upper_count + n, row, true);
    if (!spread->outbox) return PLU_ERR_NOMEM;
    spread->inbox = spread->outbox + (size_t)route->leaving * row;
    spread->upper_x = spread->inbox + (size_t)route->arriving * row;
    spread->part_x = spread->upper_x + (size_t)upper_count * row;
    if (spread->space->memory == PLU_HOST) spread->part_x_in_space = spread->part_x;
    if (spread->space->memory == PLU_DEVICE) PLU_CHECK(plu_space_new(spread->space, &spread->part_x_in_space, n, row));
    spread->width = width;
    return PLU_OK;
}

/* Some of the caller's vectors, and how they map to ours. A^H x = b is solved as A^T conj(x) = conj(b). */
typedef struct {
    plu_block block;
    plu_type type;
    const plu_way *way;
    const double *scale; /* NULL for ones */
    bool conjugate;
} vectors;

/* Vectors travel by rows. They are turned over this many rows at a time, which stay in the first cache. */
enum { TURNED_ROWS = 64 };

/* The part's vectors are stored by columns, for its back end, and the upper ones by rows. */
static void move_arrivals(const plu_spread *spread, const vectors *v, bool inward) {
    const plu_type type = spread->upper.type;
    const int64_t n = spread->share.part.plan.n, width = v->block.cols, count = v->way->route.arriving;
    const int32_t *slot = v->way->slot;
    char *inbox = spread->inbox, *part_x = spread->part_x, *upper_x = spread->upper_x;
#pragma omp parallel for num_threads(plu_threads_for(spread->peers->context, count *width))
    for (int64_t first = 0; first < count; first += TURNED_ROWS) {
        for (int64_t r = 0; r < width; r++) {
            for (int64_t k = first; k < PLU_MIN(first + TURNED_ROWS, count); k++) {
                char *x = slot[k] < n ? part_x : upper_x;
                int64_t at = slot[k] < n ? slot[k] + r * n : (slot[k] - n) * width + r;
                if (inward)
                    plu_copy_scalar(x, at, inbox, k * width + r, type);
                else
                    plu_copy_scalar(inbox, k * width + r, x, at, type);
            }
        }
    }
}

static void move_departures(const plu_spread *spread, const vectors *given, bool inward) {
    const plu_type type = spread->upper.type;
    const vectors v = *given;
    const int32_t *place = v.way->place;
    char *outbox = spread->outbox;
#pragma omp parallel for num_threads(plu_threads_for(spread->peers->context, v.block.rows *v.block.cols))
    for (int64_t first = 0; first < v.block.rows; first += TURNED_ROWS) {
        for (int64_t r = 0; r < v.block.cols; r++) {
            for (int64_t i = first; i < PLU_MIN(first + TURNED_ROWS, v.block.rows); i++) {
                int64_t ours = place[i] * v.block.cols + r, theirs = i + r * v.block.ld;
                double scale = v.scale ? v.scale[i] : 1;
                if (inward)
                    plu_convert(outbox, type, ours, v.block.values, v.type, theirs, scale, 1, v.conjugate);
                else
                    plu_convert(v.block.values, v.type, theirs, outbox, type, ours, scale, 1, v.conjugate);
            }
        }
    }
}

/* Copies the part's vectors from row `first` on, to the GPU or from it. */
static void copy_part(plu_spread *spread, int32_t first, int32_t width, bool to_space) {
    plu_space *space = spread->space;
    size_t pitch = plu_upper_size(&spread->upper, spread->share.part.plan.n),
           at = plu_upper_size(&spread->upper, first);
    char *host = spread->part_x + at, *device = spread->part_x_in_space + at;
    if (space->memory == PLU_HOST || spread->upper.status != PLU_OK) return;
    spread->upper.status =
        space->ops->copy(space, to_space ? device : host, pitch, to_space ? PLU_DEVICE : PLU_HOST,
                         to_space ? host : device, pitch, to_space ? PLU_HOST : PLU_DEVICE, pitch - at, (size_t)width);
}

/* The part's open rows are upper positions too. Forward they add to those, and backward they are set from them. */
static void pass_open_rows(const plu_spread *spread, int32_t width, bool forward) {
    const plu_part *part = &spread->share.part;
    const plu_upper *upper = &spread->upper;
    plu_fold *add = plu_is_single(upper->type) ? plu_fold_sum_floats : plu_fold_sum_doubles;
    for (int32_t k = part->plan.n - part->plan.open; k < part->plan.n; k++) {
        int64_t position = plu_upper_position(&spread->share, part->whole_position[k]);
        for (int64_t r = 0; r < width; r++) {
            char *own = spread->part_x + plu_upper_size(upper, k + r * part->plan.n);
            char *shared = spread->upper_x + plu_upper_size(upper, position * width + r);
            if (forward)
                add(shared, own, plu_upper_size(upper, 1));
            else
                memcpy(own, shared, plu_upper_size(upper, 1));
        }
    }
}

static void sweep_part(plu_spread *spread, bool transposed, bool forward, int32_t width) {
    const plu_plan *plan = &spread->share.part.plan;
    plu_block x = {spread->part_x_in_space, plan->n, width, plan->n};
    if (plan->n == 0) return;
    if (!forward) pass_open_rows(spread, width, false);
    copy_part(spread, forward ? 0 : plan->n - plan->open, width, true);
    if (spread->upper.status == PLU_OK)
        spread->upper.status = spread->backend->sweep(spread->state, transposed, forward, &x);
    copy_part(spread, forward ? plan->n - plan->open : 0, width, false);
    if (forward) pass_open_rows(spread, width, true);
}

static void clear_sums(const plu_spread *spread, int32_t width) {
    const plu_plan *plan = &spread->share.part.plan;
    const plu_upper *upper = &spread->upper;
    memset(spread->upper_x, 0, plu_upper_size(upper, (int64_t)spread->share.upper_count * width));
    for (int64_t r = 1; r <= width; r++)
        memset(spread->part_x + plu_upper_size(upper, r * plan->n - plan->open), 0, plu_upper_size(upper, plan->open));
}

static void send_in(plu_spread *spread, const vectors *b) {
    int32_t width = (int32_t)b->block.cols;
    move_departures(spread, b, true);
    plu_route_forth(spread->peers, &b->way->route, plu_upper_size(&spread->upper, width), spread->outbox,
                    spread->inbox);
    clear_sums(spread, width);
    move_arrivals(spread, b, true);
}

static void send_out(plu_spread *spread, const vectors *x) {
    move_arrivals(spread, x, false);
    plu_route_back(spread->peers, &x->way->route, plu_upper_size(&spread->upper, x->block.cols), spread->inbox,
                   spread->outbox);
    move_departures(spread, x, false);
}

static void sweep(plu_spread *spread, bool transposed, bool forward, bool backward, int32_t width) {
    plu_upper *upper = &spread->upper;
    const plu_share *share = &spread->share;
    if (forward) sweep_part(spread, transposed, true, width);
    upper->steps->begin(upper->state, NULL);
    for (int32_t t = 0; forward && t < share->front_count; t++)
        plu_upper_sweep(upper, &share->fronts[t], transposed, true, width, spread->upper_x);
    for (int32_t t = share->front_count - 1; backward && t >= 0; t--)
        plu_upper_sweep(upper, &share->fronts[t], transposed, false, width, spread->upper_x);
    plu_upper_note(upper, upper->steps->end(upper->state, NULL));
    if (backward) sweep_part(spread, transposed, false, width);
}

static vectors vectors_from(const plu_spread *spread, const plu_scaled *a, int axis, const plu_block *block,
                            int64_t first, bool conjugate) {
    size_t skipped = block->rows ? (size_t)(first * block->ld) * plu_type_size(a->a.type) : 0;
    plu_block some = {skipped ? (char *)block->values + skipped : block->values, block->rows,
                      PLU_MIN(PLU_SWEEP_WIDTH, block->cols - first), block->ld};
    return (vectors){some, a->a.type, &spread->ways[axis], axis == PLU_ROWS ? a->row_scale : a->col_scale, conjugate};
}

plu_status plu_spread_solve(plu_spread *spread, const plu_scaled *a, plu_transpose op, const plu_block *b,
                            const plu_block *x) {
    bool transposed = op != PLU_NO_TRANSPOSE, conjugate = op == PLU_CONJUGATE_TRANSPOSE;
    PLU_CHECK(reserve(spread, (int32_t)PLU_MIN(PLU_SWEEP_WIDTH, b->cols)));
    PLU_CHECK(plu_agree_on(spread->peers, PLU_OK, (uint64_t)b->cols << 2 | op));
    spread->upper.status = PLU_OK;
    for (int64_t first = 0; first < b->cols; first += PLU_SWEEP_WIDTH) {
        vectors some_b = vectors_from(spread, a, transposed, b, first, conjugate);
        vectors some_x = vectors_from(spread, a, !transposed, x, first, conjugate);
        send_in(spread, &some_b);
        sweep(spread, transposed, true, true, (int32_t)some_b.block.cols);
        send_out(spread, &some_x);
    }
    return PLU_AGREE(spread->peers, spread->upper.status);
}

/* Between two sweeps the part's own rows would stay in the space, so here they are copied. */
plu_status plu_spread_solve_lower(plu_spread *spread, plu_type type, bool adjoint, const plu_block *x) {
    const vectors v = {*x, type, &spread->ways[PLU_ROWS], NULL, adjoint};
    bool has_part = spread->share.part.plan.n > 0;
    PLU_CHECK(PLU_AGREE(spread->peers, reserve(spread, 1)));
    spread->upper.status = PLU_OK;
    send_in(spread, &v);
    if (has_part && adjoint) copy_part(spread, 0, 1, true);
    sweep(spread, adjoint, !adjoint, adjoint, 1);
    if (has_part && !adjoint) copy_part(spread, 0, 1, false);
    send_out(spread, &v);
    return PLU_AGREE(spread->peers, spread->upper.status);
}
