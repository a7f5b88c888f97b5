/* spread.c: the analysis that the ranks share. A small grain makes them share it for small matrices too. */
#include "analyze/sorted.h"
#include "mpi/analyze/dissection.h"
#include "mpi/analyze/shells.h"
#include "mpi/rows.h"
#include "mpi/transport.h"
#include "support/heap.h"

#include <malloc.h>

/* No refinement or repair is there to hide a wrong plan. */
static const char *const BARE = "check=off matching=off pivoting=static ordering=dissection";
enum { GRAIN = 300 };

static plu_status create(const plu_heap *heap, const char *options, plu_solver **s) {
    plu_network network;
    PLU_REQUIRE(plu_transport_open(MPI_COMM_WORLD, &network) == PLU_OK);
    network.grain = GRAIN;
    PLU_CHECK(plu_create_on_network(&network, heap, s));
    PLU_REQUIRE(plu_set(*s, "device", test_device) == PLU_OK);
    solver_set(*s, options);
    return PLU_OK;
}

static plu_solver *fine_solver(const char *options) {
    plu_solver *s = NULL;
    PLU_REQUIRE(create(NULL, options, &s) == PLU_OK);
    return s;
}

/* How the ranks dissect a symmetric pattern. */
typedef enum { ON_ONE_RANK, BY_SEARCHES, AS_BOX } way;

static way way_of(const matrix *a) {
    const partition p = partition_of(MPI_COMM_WORLD, a->n, EVEN);
    const plu_sparse rows = rows_of(&p, a);
    int64_t first_row[MOST_RANKS + 1];
    plu_context context;
    plu_context_init(&context, NULL);
    plu_peers peers = {.context = &context};
    plu_slab slab = {.a = {own_count(&p), a->n, rows.nnz}};
    plu_dist_dissection d;
    plu_temporaries kept = {.context = &context};
    plu_shells shells;
    PLU_REQUIRE(plu_transport_open(p.comm, &peers.network) == PLU_OK);
    peers.network.grain = GRAIN;
    PLU_REQUIRE(PLU_NEW(&context, &slab.a.start, rows.rows + 1) == PLU_OK);
    PLU_REQUIRE(PLU_NEW(&context, &slab.a.col, rows.nnz) == PLU_OK);
    for (int r = 0; r <= p.size; r++) first_row[r] = p.first[r];
    for (int64_t i = 0; i <= rows.rows; i++) slab.a.start[i] = ((const int32_t *)rows.row)[i];
    memcpy(slab.a.col, rows.col, (size_t)rows.nnz * sizeof *slab.a.col);
    for (int64_t i = 0; i < rows.rows; i++)
        plu_sort_indices(slab.a.col + slab.a.start[i], slab.a.start[i + 1] - slab.a.start[i]);
    PLU_REQUIRE(plu_slab_localize(&peers, first_row, &slab) == PLU_OK);
    PLU_EXPECT(plu_dist_dissect(&peers, first_row, &slab, false, &d) == PLU_OK);
    PLU_EXPECT(plu_shells_make(&kept, &peers, first_row, &slab, &shells) == PLU_OK);
    const way found = !d.made ? ON_ONE_RANK : shells.of_box ? AS_BOX : BY_SEARCHES;
    plu_shells_free(&context, &shells);
    (void)plu_temporaries_close(&kept, PLU_OK);
    plu_dist_dissection_free(&context, &d);
    plu_slab_free(&context, &slab);
    peers.network.ops->close(&peers.network);
    rows_free(&rows);
    return found;
}

/* Grids side by side, each with the same number of unknowns at a point, and then single unknowns. */
typedef struct {
    const char *name;
    int32_t sides[3][3], unknowns, loose;
    bool shuffled, dense_row, lopsided;
    int32_t shortcut; /* couples this unknown to the last, unless it is 0 */
    way way;
} recipe;

typedef struct {
    matrix a;
    int32_t *number;
    double *sum;
    uint64_t seed;
    bool lopsided; /* some couplings go one way only */
} builder;

static void couple(builder *b, int32_t i, int32_t j) {
    const double value = 0.5 + fabs(creal(random_scalar(PLU_DOUBLE, &b->seed)));
    matrix_add(&b->a, b->number[i], b->number[j], -value);
    if (!b->lopsided || (i + j) % 3) matrix_add(&b->a, b->number[j], b->number[i], -value);
    b->sum[i] += value;
    b->sum[j] += value;
}

static void add_grid(builder *b, const int32_t *side, int32_t unknowns, int32_t first) {
    const int32_t points = side[0] * side[1] * side[2], stride[3] = {1, side[0], side[0] * side[1]};
    for (int32_t i = 0; i < points * unknowns; i++) {
        const int32_t point = i % points;
        for (int32_t j = i + points; j < points * unknowns; j += points) couple(b, first + i, first + j);
        for (int axis = 0; axis < 3; axis++)
            for (int32_t k = 0; k < unknowns && point / stride[axis] % side[axis] + 1 < side[axis]; k++)
                couple(b, first + i, first + point + stride[axis] + k * points);
    }
}

static matrix build(const recipe *r) {
    int32_t first[4] = {0};
    for (int g = 0; g < 3; g++)
        first[g + 1] = first[g] + r->sides[g][0] * r->sides[g][1] * r->sides[g][2] * r->unknowns;
    const int32_t n = first[3] + r->loose;
    builder b = {matrix_new(n, PLU_DOUBLE), test_array(n, sizeof(int32_t)), test_array(n, sizeof(double)), 7,
                 r->lopsided};
    for (int32_t i = 0; i < n; i++) b.number[i] = r->shuffled ? (int32_t)(7919 * (int64_t)i % n) : i;
    for (int g = 0; g < 3; g++) add_grid(&b, r->sides[g], r->unknowns, first[g]);
    for (int32_t i = 0; r->dense_row && i < first[3]; i++) couple(&b, n - 1, i);
    if (r->shortcut) couple(&b, r->shortcut, n - 1);
    for (int32_t i = 0; i < n; i++) matrix_add(&b.a, b.number[i], b.number[i], 1 + 1.1 * b.sum[i]);
    free(b.number);
    free(b.sum);
    return b.a;
}

static double serial_flops(const matrix *a, const char *options) {
    plu_solver *alone = solver_new(options);
    const plu_sparse view = matrix_view(a);
    EXPECT_OK(alone, plu_analyze(alone, &view));
    const double flops = result(alone, "flops");
    plu_destroy(alone);
    return flops;
}

/* The order of elimination does not depend on who has which rows, or on the threads. */
static void test_recipe(const recipe *r, shape how) {
    matrix a = build(r);
    int64_t *orders = test_array(4 * (int64_t)a.n, sizeof *orders);
    if (!r->lopsided) PLU_EXPECT_THAT(way_of(&a) == r->way, "%s", r->name);
    for (int64_t run = 0; run < 2; run++) {
        const partition p = partition_of(MPI_COMM_WORLD, a.n, run ? how : EVEN);
        plu_solver *s = fine_solver(BARE);
        solver_set(s, run ? "threads=2" : "threads=1");
        EXPECT_OK(s, factor_rows(s, &p, &a));
        const double error = solve_error(s, &p, &a, (plu_transpose)run, 1);
        PLU_EXPECT_THAT(error < 1e-14, "%s: the error is %g", r->name, error);
        EXPECT_OK(s, plu_get_orders(s, orders + 2 * run * a.n, orders + (2 * run + 1) * a.n));
        if (run == 0 && p.rank == 0) {
            const double flops = result(s, "flops"), serial = serial_flops(&a, BARE);
            PLU_EXPECT_THAT(flops <= 1.1 * serial, "%s: %g flops, and %g in one process", r->name, flops, serial);
        }
        plu_destroy(s);
    }
    PLU_EXPECT_THAT(memcmp(orders, orders + 2 * (int64_t)a.n, 2 * (size_t)a.n * sizeof *orders) == 0, "%s", r->name);
    free(orders);
    matrix_free(&a);
}

/* The ranks postpone together. For the other strategies rank 0 chooses the pivots, and they help it to order. */
static void test_strategies(void) {
    static const char *const options[] = {"", "factorization=lu", "factorization=lu matching=on", "pivoting=search"};
    matrix a = matrix_of_gallery("stokes2d_14", PLU_DOUBLE);
    const partition p = partition_of(MPI_COMM_WORLD, a.n, RAGGED);
    for (size_t k = 0; k < sizeof options / sizeof *options; k++) {
        plu_solver *s = fine_solver("ordering=dissection");
        solver_set(s, options[k]);
        EXPECT_OK(s, factor_rows(s, &p, &a));
        PLU_EXPECT(solve_error(s, &p, &a, PLU_NO_TRANSPOSE, 1) <= 1e-14);
        if (k < 2) PLU_EXPECT(result_is(s, "pivoting", "postponed"));
        if (k < 2) PLU_EXPECT(result(s, "replaced_pivots") == 0 && result(s, "analyses") == 1);
        plu_destroy(s);
    }
    matrix_free(&a);
}

/* The KKT system of a control of diffusion on a grid. Only the controls have a diagonal, so the states have to be
 * paired with the multipliers. */
static matrix control_system(int32_t nx, int32_t ny, int32_t nz) {
    matrix grid = build(&(recipe){.sides = {{nx, ny, nz}}, 1, .shuffled = true});
    const int32_t n = grid.n;
    const double *value = grid.values;
    matrix a = matrix_new(3 * n, PLU_DOUBLE);
    for (int64_t k = 0; k < grid.nnz; k++) {
        matrix_add(&a, grid.row[k], 2 * n + grid.col[k], value[k]);
        matrix_add(&a, 2 * n + grid.col[k], grid.row[k], value[k]);
        matrix_add(&a, n + grid.row[k], n + grid.col[k], value[k]);
    }
    for (int32_t i = 0; i < n; i++) {
        matrix_add(&a, n + i, 2 * n + i, -0.5);
        matrix_add(&a, 2 * n + i, n + i, -0.5);
    }
    matrix_free(&grid);
    return a;
}

/* A pair that the plan parted, or left across two windows, would have zero pivots. */
static void test_pairs(shape how) {
    matrix a = control_system(11, 10, 9);
    const partition p = partition_of(MPI_COMM_WORLD, a.n, how);
    plu_solver *s = fine_solver("check=off pivoting=static ordering=dissection");
    EXPECT_OK(s, factor_rows(s, &p, &a));
    PLU_EXPECT(solve_error(s, &p, &a, PLU_NO_TRANSPOSE, 1) <= 1e-14);
    PLU_EXPECT(result_is(s, "pivoting", "matched") && result_is(s, "factorization", "ldlt"));
    PLU_EXPECT(result(s, "replaced_pivots") == 0 && result(s, "analyses") == 1 && result(s, "orderings") == 1);
    if (p.rank == 0) PLU_EXPECT(result(s, "flops") <= 1.1 * serial_flops(&a, "ordering=dissection"));
    plu_destroy(s);
    matrix_free(&a);
}

static int cancel_late(void *user, const char *phase, double share) {
    (void)user;
    return strcmp(phase, "analyze") == 0 && share > 0.5 && share < 1;
}

static void test_cancellation_by_one_rank(void) {
    matrix a = matrix_of_gallery("cd2d_20", PLU_DOUBLE);
    const partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    plu_solver *s = fine_solver(BARE);
    if (p.rank == p.size - 1) plu_set_progress(s, cancel_late, NULL);
    EXPECT_STATUS(s, factor_rows(s, &p, &a), PLU_CANCELLED);
    plu_set_progress(s, NULL, NULL);
    EXPECT_OK(s, factor_rows(s, &p, &a));
    PLU_EXPECT(solve_error(s, &p, &a, PLU_NO_TRANSPOSE, 1) <= 1e-14);
    plu_destroy(s);
    matrix_free(&a);
}

typedef struct {
    int64_t now, peak;
} heap_meter;

static void *metered_allocate(void *self, size_t bytes) {
    heap_meter *meter = self;
    void *block = aligned_alloc(64, (bytes + 63) / 64 * 64);
    meter->now += (int64_t)malloc_usable_size(block);
    meter->peak = PLU_MAX(meter->peak, meter->now);
    return block;
}

static void metered_release(void *self, void *block) {
    ((heap_meter *)self)->now -= (int64_t)malloc_usable_size(block);
    free(block);
}

static void test_no_rank_holds_it_all(const char *name) {
    heap_meter meter = {0};
    plu_solver *s = NULL;
    matrix a = matrix_of_gallery(name, PLU_DOUBLE);
    const partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    const plu_sparse rows = rows_of(&p, &a);
    PLU_REQUIRE(create(&(plu_heap){metered_allocate, metered_release, &meter}, "threads=1", &s) == PLU_OK);
    EXPECT_OK(s, plu_analyze(s, &rows));
    int64_t sum = meter.peak;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT64_T, MPI_SUM, p.comm);
    const double ratio = (double)meter.peak * p.size / (double)sum;
    PLU_EXPECT_THAT(ratio <= 1.5, "rank %d needs %.2f times the mean", p.rank, ratio);
    plu_destroy(s);
    rows_free(&rows);
    matrix_free(&a);
}

/* Each allocation of an analysis fails once. Their number shows that the ranks shared it. */
static void test_allocation_failures(matrix a, const char *options, int culprit, long fewest) {
    const partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    const plu_sparse rows = rows_of(&p, &a);
    plu_test_heap counter = {.fail_at = -1};
    const plu_heap heap = plu_test_heap_of(&counter);
    plu_solver *s = NULL;
    PLU_REQUIRE(create(&heap, options, &s) == PLU_OK);
    long k = 0;
    for (int failed = 1; failed; k++) {
        counter.failed = false;
        counter.fail_at = p.rank == culprit ? counter.requests + k : -1;
        const plu_status status = plu_analyze(s, &rows);
        failed = counter.failed;
        MPI_Bcast(&failed, 1, MPI_INT, culprit, p.comm);
        PLU_EXPECT_THAT(alike(s, p.comm, status) == (failed ? PLU_ERR_NOMEM : PLU_OK), "allocation %ld: %s", k,
                        plu_message(s));
    }
    PLU_EXPECT_THAT(k > fewest, "%ld allocations", k);
    counter.fail_at = -1;
    EXPECT_OK(s, factor_rows(s, &p, &a));
    PLU_EXPECT(solve_error(s, &p, &a, PLU_NO_TRANSPOSE, 1) <= 1e-14);
    plu_destroy(s);
    PLU_EXPECT(counter.live == 0);
    rows_free(&rows);
    matrix_free(&a);
}

int main(int argc, char **argv) {
    static const recipe recipes[] = {
        {"a plane", {{50, 41, 1}}, 1, .way = AS_BOX},
        {"a solid", {{11, 13, 12}}, 1, .way = AS_BOX},
        {"a strip", {{40, 1, 70}}, 1, .way = AS_BOX},
        {"a plane with a shortcut", {{50, 41, 1}}, 1, .shortcut = 1990, .way = BY_SEARCHES},
        {"a solid with a shortcut", {{11, 13, 12}}, 1, .shortcut = 1400, .way = BY_SEARCHES},
        {"two planes", {{30, 31, 1}, {30, 29, 1}}, 1, .way = BY_SEARCHES},
        {"a ladder", {{2, 900, 1}}, .unknowns = 1},
        {"a shuffled solid", {{13, 12, 11}}, 1, .shuffled = true, .way = BY_SEARCHES},
        {"twins", {{9, 8, 7}}, 3, .way = BY_SEARCHES},
        {"one-way couplings", {{12, 11, 10}}, 1, .lopsided = true},
        {"components", {{2, 2, 1}, {30, 31, 1}, {10, 9, 8}}, 1, 40, .shuffled = true, .way = BY_SEARCHES},
        {"a dense row", {{41, 40, 1}, {3, 1, 1}}, 1, 5, .dense_row = true, .way = BY_SEARCHES},
        {"a chain", {{900, 1, 1}}, .unknowns = 1},
        {"a clique", {{1, 1, 1}}, 60, .way = BY_SEARCHES},
        {"a diagonal", .loose = 500},
    };
    ranks_start(argc, argv);
    if (world_size() == 2) {
        const recipe small = {.sides = {{9, 8, 1}}, 1, .lopsided = true, .shortcut = 60};
        test_allocation_failures(matrix_of_gallery("stokes2d_5", PLU_DOUBLE), "ordering=dissection factorization=lu", 0,
                                 300);
        test_allocation_failures(build(&small), "ordering=dissection", 1, 300);
        test_allocation_failures(build(&small), "ordering=dissection matching=on", 0, 300);
        test_allocation_failures(matrix_of_gallery("cd2d_12", PLU_DOUBLE), "ordering=dissection", 1, 150);
        test_allocation_failures(control_system(7, 6, 1), "ordering=dissection", 0, 300);
        return ranks_finish();
    }
    for (size_t k = 0; k < sizeof recipes / sizeof *recipes; k++)
        test_recipe(&recipes[k], (shape)(1 + k % (SHAPES - 1)));
    test_strategies();
    test_pairs(RAGGED);
    test_pairs(FIRST_EMPTY);
    test_cancellation_by_one_rank();
    test_no_rank_holds_it_all("cd2d_250");
    test_no_rank_holds_it_all("stokes2d_120");
    return ranks_finish();
}
