/* faults.c: bad input gets a message that names its place, and a refused allocation loses nothing. */
#include "fixtures.h"
#include "solver/handle.h"
#include "support/heap.h"

#ifdef PLU_HAVE_CUDA
#include "gpu/device.h"
#endif

#include <string.h>

enum { N = 4, VELOCITIES = 2 * N * (N - 1), ORDER = VELOCITIES + N * N };

static plu_vanka *vanka;
static plu_sparse k, p;
static plu_tiled blocks[4];
static plu_dense b, x;

static void make_problem(void) {
    triplets whole = cavity_matrix(N), prolongation = cavity_prolongation(N);
    double *rhs = cavity_rhs(N);
    k = placed_matrix(&whole.view, PLU_DOUBLE, PLU_INT32), p = placed_matrix(&prolongation.view, PLU_DOUBLE, PLU_INT32);
    b = placed_vector(rhs, ORDER, PLU_DOUBLE), x = placed_vector(NULL, ORDER, PLU_DOUBLE);
    for (int block = 0; block < 3; block++) {
        int32_t top = block / 2 * VELOCITIES, left = block % 2 * VELOCITIES;
        triplets part = triplets_new(top ? N * N : VELOCITIES, left ? N * N : VELOCITIES, 7);
        for (int64_t e = 0; e < whole.view.nnz; e++)
            if (whole.row[e] - top < part.view.rows)
                triplets_add(&part, whole.row[e] - top, whole.col[e] - left, whole.values[e]);
        blocks[block].tiles = placed_matrix(&part.view, PLU_DOUBLE, PLU_INT32);
        triplets_free(&part);
    }
    triplets_free(&whole), triplets_free(&prolongation), free(rhs);
}

static void refused(plu_status status, const char *words) {
    PLU_EXPECT_THAT(status == PLU_ERR_ARG && strstr(plu_vanka_message(vanka), words), "%s: \"%s\" lacks \"%s\"",
                    plu_status_name(status), plu_vanka_message(vanka), words);
}

static plu_status with_macros(int lists, const plu_macros *macros) {
    PLU_CHECK(plu_vanka_set_macros(vanka, lists, macros));
    return plu_vanka_setup_blocks(vanka, 2, blocks);
}

static plu_macros pairs(const int32_t *index, int base) {
    return (plu_macros){.count = 2, .index = index, .size = 2, .base = base};
}

static void test_macros(void) {
    const int32_t good[] = {1, 2, 3, 4}, beyond[] = {1, 2, 3, ORDER}, negative[] = {1, -1, 3, 4},
                  twice[] = {1, 2, 3, 3};
    const int64_t wide[] = {(int64_t)1 << 32};
    refused(with_macros(1, (plu_macros[]){pairs(beyond, 0)}), "macro 1 has the index 40, outside 0 to 39");
    refused(with_macros(1, (plu_macros[]){pairs(negative, 0)}), "macro 0 has the index -1");
    refused(with_macros(1, (plu_macros[]){pairs(twice, 1)}), "macro 2 has the index 3 twice");
    refused(with_macros(2, (plu_macros[]){pairs(good, 0), pairs(beyond, 0)}),
            "macro 1 has the index 40 in block 1, outside 0 to 15");
    refused(plu_vanka_setup(vanka, &k), "two lists");
    refused(with_macros(2, (plu_macros[]){pairs(good, 0), {.count = 1}}), "block 1 has 1");
    refused(with_macros(1, &(plu_macros){.count = 1, .index = wide, .size = 1, .index_type = PLU_INT64}), "4294967296");
    refused(with_macros(1, &(plu_macros){.count = 2, .start = (int32_t[]){0, 3, 2}, .index = good}),
            "macro 1 starts at 3 and ends at 2");
    refused(with_macros(1, &(plu_macros){.count = 2, .start = good, .index = good}), "not at the base 0");
    refused(with_macros(1, &(plu_macros){.count = 2, .index = good}), "size = 0");
    refused(with_macros(1, &(plu_macros){.count = 2, .size = 1}), "NULL");
    refused(with_macros(3, &(plu_macros){0}), "not 3");
    VANKA_OK(vanka, with_macros(1, &(plu_macros){0}));
    PLU_EXPECT(vanka_result(vanka, "macros") == 0 && vanka_result(vanka, "entries") == ORDER);

    const int32_t two_pressures[] = {1, 2, ORDER - 1, ORDER};
    VANKA_OK(vanka, plu_vanka_set(vanka, "masking", "off"));
    PLU_EXPECT(with_macros(1, (plu_macros[]){pairs(two_pressures, 1)}) == PLU_SINGULAR);
    PLU_EXPECT(strstr(plu_vanka_message(vanka), "macro 2 is singular"));
    VANKA_OK(vanka, with_macros(0, NULL));
}

static plu_status with_block(int index, plu_tiled block) {
    plu_tiled changed[4];
    memcpy(changed, blocks, sizeof changed);
    changed[index] = block;
    return plu_vanka_setup_blocks(vanka, 2, changed);
}

static void test_matrices(void) {
    plu_tiled single = blocks[1], wrong = blocks[2], triangle = blocks[0];
    single.tiles.type = PLU_FLOAT, wrong.tiles.base = 1, triangle.tiles.symmetry = PLU_SYMMETRIC;
    refused(with_block(2, blocks[1]), "block (1, 0) of K has 16 columns, but its block column has 24");
    refused(with_block(2, (plu_tiled){blocks[2].tiles, 2, 1}), "block (1, 1) of K is 32 x 16, not square");
    refused(with_block(1, single), "block (0, 1) of K is float");
    refused(with_block(0, triangle), "block (0, 0) of K is stored as a triangle");
    refused(with_block(0, (plu_tiled){blocks[0].tiles, -1, 1}), "tiles of -1 x 1");
    refused(with_block(2, wrong), "block (1, 0) of K: entry");
    refused(plu_vanka_setup_blocks(vanka, 3, blocks), "side = 3");
    refused(plu_vanka_setup(vanka, NULL), "K is NULL");
    refused(plu_vanka_setup(vanka, &p), "not square");
    refused(plu_vanka_setup(vanka, &blocks[0].tiles), "no zero on its diagonal");
    refused(plu_vanka_setup(vanka, &(plu_sparse){.type = PLU_COMPLEX_FLOAT}), "complex");
    VANKA_OK(vanka, plu_vanka_setup(vanka, &(plu_sparse){.memory = memory}));
    VANKA_OK(vanka, plu_vanka_apply(vanka, &(plu_dense){.cols = 1}, &(plu_dense){.cols = 1}));
}

static void test_settings(void) {
    double value = 0;
    VANKA_OK(vanka, plu_vanka_set_prolongation(vanka, &blocks[1].tiles));
    refused(plu_vanka_setup(vanka, &k), "P has 24 rows, but K has 40");
    VANKA_OK(vanka, plu_vanka_set_prolongation(vanka, &p));
    VANKA_OK(vanka, plu_vanka_set_constraints(vanka, 2, (int32_t[]){0, ORDER}, PLU_INT32, 0));
    refused(plu_vanka_setup(vanka, &k), "constraint 1 names the unknown 40");
    refused(plu_vanka_apply(vanka, &b, &x), "not been set up");
    VANKA_OK(vanka, plu_vanka_set_constraints(vanka, 0, NULL, PLU_INT32, 0));
    for (int round = 1; round <= 2; round++) {
        VANKA_OK(vanka, plu_vanka_setup(vanka, &k));
        PLU_EXPECT(plu_get(plu_vanka_coarse_solver(vanka), "analyses", &value) == PLU_OK && value == 1);
    }
    refused(plu_vanka_set(vanka, "dampening", "1"), "damping");
    refused(plu_vanka_get(vanka, "mask", &value), "masked");
    refused(plu_vanka_mask(vanka, 3, (uint8_t[3]){0}), "there are 16");
    refused(plu_vanka_apply(vanka, &b, &(plu_dense){.rows = ORDER, .type = PLU_FLOAT}), "X is float");
    VANKA_OK(vanka, plu_vanka_apply(vanka, &b, &x));
    VANKA_OK(vanka, plu_vanka_set(vanka, "damping", "0.5"));
    refused(plu_vanka_smooth(vanka, &b, &x), "not been set up");
}

/* The handles are made to believe that they were opened on the next device, so that one GPU is enough. */
static void test_other_device(void) {
#ifdef PLU_HAVE_CUDA
    if (memory == PLU_HOST) return;
    plu_solver *solver = NULL;
    PLU_REQUIRE(plu_create(&solver) == PLU_OK && plu_set(solver, "check", "off") == PLU_OK);
    const plu_sparse *a = &blocks[0].tiles;
    const plu_dense v = placed_vector(NULL, VELOCITIES, PLU_DOUBLE);
    PLU_REQUIRE(plu_factor(solver, a) == PLU_OK);
    VANKA_OK(vanka, plu_vanka_setup(vanka, &k));
    plu_device *devices[] = {plu_device_of(&vanka->handle.gpu), plu_device_of(&solver->common.gpu)};
    devices[0]->ordinal++, devices[1]->ordinal++;
    refused(plu_vanka_apply(vanka, &b, &x), "is current");
    refused(plu_vanka_setup(vanka, &k), "is current");
    PLU_EXPECT(plu_solve(solver, PLU_NO_TRANSPOSE, &v, &v) == PLU_ERR_ARG && strstr(plu_message(solver), "is current"));
    PLU_EXPECT(plu_factor(solver, a) == PLU_ERR_ARG && strstr(plu_message(solver), "is current"));
    devices[0]->ordinal--, devices[1]->ordinal--;
    VANKA_OK(vanka, plu_vanka_setup(vanka, &k));
    PLU_EXPECT(plu_factor(solver, a) == PLU_OK && plu_solve(solver, PLU_NO_TRANSPOSE, &v, &v) == PLU_OK);
    plu_destroy(solver);
#endif
}

static plu_status solve_on(const plu_heap *heap, const plu_macros *cells, bool two_level, plu_gmres **gmres) {
    if (!vanka) PLU_CHECK(plu_vanka_create_on(heap, &vanka));
    if (!*gmres) PLU_CHECK(plu_gmres_create_on(heap, gmres));
    PLU_CHECK(two_level ? plu_vanka_set_prolongation(vanka, &p) : plu_vanka_set_macros(vanka, 1, cells));
    PLU_CHECK(plu_vanka_set_constraints(vanka, !two_level, (int32_t[]){0}, PLU_INT32, 0));
    PLU_CHECK(two_level ? plu_vanka_setup(vanka, &k) : plu_vanka_setup_blocks(vanka, 2, blocks));
    PLU_CHECK(plu_gmres_set_vanka(*gmres, vanka));
    PLU_CHECK(plu_gmres_set(*gmres, "tolerance", "0.9"));
    PLU_CHECK(plu_gmres_set(*gmres, "error_tolerance", two_level ? "0.9" : NULL));
    return plu_gmres_solve(*gmres, two_level ? NULL : &k, &b, &x);
}

/* After each refusal the same handles succeed. */
static void test_allocations(bool two_level) {
    const plu_macros cells = cavity_squares(N, 1);
    for (long request = 0;; request++) {
        plu_test_heap counted = {.fail_at = request};
        const plu_heap heap = plu_test_heap_of(&counted);
        plu_gmres *gmres = NULL;
        vanka = NULL;
        plu_status status = solve_on(&heap, &cells, two_level, &gmres);
        PLU_EXPECT_THAT(status == (counted.failed ? PLU_ERR_NOMEM : PLU_OK), "request %ld: %s", request,
                        plu_status_name(status));
        if (counted.failed) PLU_EXPECT(solve_on(&heap, &cells, two_level, &gmres) == PLU_OK);
        long before = counted.requests;
        if (!counted.failed) {
            counted.fail_at = -1;
            VANKA_OK(vanka, two_level ? plu_vanka_setup(vanka, &k) : plu_vanka_setup_blocks(vanka, 2, blocks));
            PLU_EXPECT(counted.requests == before);
        }
        plu_vanka_destroy(vanka);
        plu_gmres_destroy(gmres);
        PLU_EXPECT(counted.live == 0);
        if (!counted.failed) break;
    }
}

int main(int argc, char **argv) {
    begin(argc, argv);
    make_problem();
    vanka = new_vanka(NULL, NULL);
    test_macros();
    test_matrices();
    test_settings();
    test_other_device();
    plu_vanka_destroy(vanka);
    test_allocations(false);
    test_allocations(true);
    return finish();
}
