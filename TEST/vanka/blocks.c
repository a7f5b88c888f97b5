/* blocks.c: every way of handing over one matrix and its macros gives the same W, which is applied as defined. */
#include "fixtures.h"

#include <string.h>

/* A chain of elements, each with three velocity nodes of two components and one pressure node of three modes. */
enum { ELEMENTS = 6, NODES = 2 * ELEMENTS + 1, VELOCITIES = 2 * NODES, ORDER = VELOCITIES + 3 * ELEMENTS, SIZE = 9 };
static const int32_t FIRST[] = {0, VELOCITIES, ORDER};

static double k[ORDER * ORDER];
static int32_t unknowns[ELEMENTS * SIZE];

static void make_matrix(uint64_t seed) {
    memset(k, 0, sizeof k);
    for (int32_t e = 0; e < ELEMENTS; e++) {
        int32_t *list = unknowns + e * SIZE;
        for (int32_t i = 0; i < SIZE; i++) list[i] = i < 6 ? 4 * e + i : VELOCITIES + 3 * e + i - 6;
        for (int32_t i = 0; i < SIZE; i++)
            for (int32_t j = 0; j < (i < 6 ? SIZE : 6); j++)
                k[list[i] * ORDER + list[j]] += (i == j || abs(i - j) == 6) + 0.2 * plu_test_uniform(&seed);
    }
}

/* The rows and columns of K from `top` and `left` on, in tiles, from base 1. A row's tiles descend. */
static plu_tiled cut(int32_t top, int32_t rows, int32_t left, int32_t cols, int height, int width,
                     plu_index_type type) {
    int32_t start[ORDER + 1] = {1}, col[ORDER * ORDER], count = 0;
    double values[ORDER * ORDER];
    for (int32_t i = 0; i < rows / height; start[++i] = count + 1)
        for (int32_t j = cols / width - 1; j >= 0; j--) {
            bool any = false;
            for (int t = 0; t < height * width; t++) {
                values[count * height * width + t] =
                    k[(top + i * height + t / width) * ORDER + left + j * width + t % width];
                any |= values[count * height * width + t] != 0;
            }
            col[count] = j + 1, count += any;
        }
    const plu_sparse tiles = {.rows = rows / height,
                              .cols = cols / width,
                              .nnz = count,
                              .row = placed_indices(start, rows / height + 1, type),
                              .col = placed_indices(col, count, type),
                              .values = placed(values, count * height * width, sizeof *values),
                              .index_type = type,
                              .base = 1,
                              .memory = memory};
    return (plu_tiled){tiles, height, width};
}

static plu_vanka *plain_vanka(void) {
    plu_vanka *vanka = new_vanka(NULL, NULL);
    const plu_sparse host = compressed(ORDER, ORDER, k), view = placed_matrix(&host, PLU_DOUBLE, PLU_INT32);
    VANKA_OK(vanka, plu_vanka_set_macros(vanka, 1, &(plu_macros){.count = ELEMENTS, .index = unknowns, .size = SIZE}));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &view));
    PLU_EXPECT(vanka_result(vanka, "masked") == 0);
    return vanka;
}

static void expect_plain_w(plu_vanka *vanka) {
    plu_vanka *plain = plain_vanka();
    PLU_EXPECT(distance(ORDER * ORDER, dense_w(vanka, PLU_DOUBLE), dense_w(plain, PLU_DOUBLE)) == 0);
    plu_vanka_destroy(plain);
}

/* The elements' entries in one block, in rows of tiles. */
static plu_macros block_macros(int block, int tile, plu_index_type type) {
    int32_t size = (block == 0 ? 6 : 3) / tile, start[ELEMENTS + 1] = {1}, index[ELEMENTS * SIZE];
    for (int32_t e = 0; e < ELEMENTS; e++) {
        start[e + 1] = start[e] + size;
        for (int32_t i = 0; i < size; i++)
            index[e * size + i] = (unknowns[e * SIZE + 6 * block + i * tile] - FIRST[block]) / tile + 1;
    }
    return (plu_macros){.count = ELEMENTS,
                        .start = block == 0 ? placed_indices(start, ELEMENTS + 1, type) : NULL,
                        .index = placed_indices(index, ELEMENTS * size, type),
                        .size = size,
                        .index_type = type,
                        .base = 1,
                        .memory = memory};
}

static void test_blocks(int velocity_tile, int pressure_tile, int lists, plu_index_type type) {
    const int tile[] = {velocity_tile, pressure_tile};
    const plu_macros each[] = {block_macros(0, tile[0], type), block_macros(1, tile[1], type)};
    const plu_macros whole = {.count = ELEMENTS, .index = unknowns, .size = SIZE};
    plu_vanka *vanka = new_vanka(NULL, NULL);
    VANKA_OK(vanka, plu_vanka_set_macros(vanka, lists, lists == 2 ? each : &whole));
    for (uint64_t seed = 1; seed <= 2; seed++) {
        plu_tiled blocks[4] = {0};
        make_matrix(seed);
        for (int b = 0; b < 3; b++) {
            int i = b / 2, j = b % 2;
            blocks[b] =
                cut(FIRST[i], FIRST[i + 1] - FIRST[i], FIRST[j], FIRST[j + 1] - FIRST[j], tile[i], tile[j], type);
        }
        VANKA_OK(vanka, plu_vanka_setup_blocks(vanka, 2, blocks));
        expect_plain_w(vanka);
        PLU_EXPECT(vanka_result(vanka, "analyses") == 1);
        if (seed == 1) continue;
        VANKA_OK(vanka, plu_vanka_set_macros(vanka, 0, NULL));
        VANKA_OK(vanka, plu_vanka_setup_blocks(vanka, 2, blocks));
        PLU_EXPECT(vanka_result(vanka, "macros") == 3 * ELEMENTS && vanka_result(vanka, "largest_macro") == 7);
    }
    plu_vanka_destroy(vanka);
}

/* With one macro of all rows of tiles and no damping, W is the inverse. */
static void test_one_tiled_block(void) {
    int32_t index[ORDER / 4];
    for (int32_t i = 0; i < ORDER / 4; i++) index[i] = i;
    const plu_tiled block = cut(0, ORDER, 0, ORDER, 4, 2, PLU_INT32);
    plu_vanka *vanka = new_vanka("1", NULL);
    VANKA_OK(vanka, plu_vanka_set_macros(vanka, 1, &(plu_macros){.count = 1, .index = index, .size = ORDER / 4}));
    VANKA_OK(vanka, plu_vanka_setup_blocks(vanka, 1, &block));
    const double *w = dense_w(vanka, PLU_DOUBLE);
    double product[ORDER * ORDER] = {0}, identity[ORDER * ORDER];
    for (int32_t e = 0; e < ORDER * ORDER; e++) {
        identity[e] = e / ORDER == e % ORDER;
        for (int32_t t = 0; t < ORDER; t++) product[e] += k[e / ORDER * ORDER + t] * w[t * ORDER + e % ORDER];
    }
    PLU_EXPECT(distance(ORDER * ORDER, product, identity) < 1e-13);
    plu_vanka_destroy(vanka);
}

static void smooth_by_hand(const double *w, const bool *held, const double *b, int steps, double *x) {
    for (int step = 0; step < steps; step++) {
        double defect[ORDER];
        memcpy(defect, b, sizeof defect);
        for (int32_t e = 0; e < ORDER * ORDER; e++) defect[e / ORDER] -= k[e] * x[e % ORDER];
        for (int32_t e = 0; e < ORDER * ORDER; e++)
            if (!held[e / ORDER] && !held[e % ORDER]) x[e / ORDER] += w[e] * defect[e % ORDER];
    }
}

/* Two columns with a gap: smoothed on the host whatever the handle's device, and preconditioned in place. */
static void test_smoothing(int64_t constraints) {
    enum { LD = ORDER + 3 };
    const int64_t listed[] = {2, VELOCITIES, 2};
    const bool held[ORDER] = {[1] = constraints > 0, [VELOCITIES - 1] = constraints > 0};
    double b[2 * LD], x[2 * LD], smoothed[2 * LD], applied[2 * LD];
    uint64_t seed = 9;
    for (int32_t i = 0; i < 2 * LD; i++) {
        b[i] = plu_test_uniform(&seed), smoothed[i] = x[i] = plu_test_uniform(&seed);
        applied[i] = i % LD < ORDER ? 0 : b[i];
    }
    plu_vanka *vanka = plain_vanka();
    const plu_tiled block = cut(0, ORDER, 0, ORDER, 1, 1, PLU_INT64);
    VANKA_OK(vanka, plu_vanka_set_constraints(vanka, constraints, listed, PLU_INT64, 1));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &block.tiles));
    VANKA_OK(vanka, plu_vanka_set(vanka, "steps", "3"));
    for (int j = 0; j < 2; j++) {
        smooth_by_hand(dense_w(vanka, PLU_DOUBLE), held, b + j * LD, 3, smoothed + j * LD);
        smooth_by_hand(dense_w(vanka, PLU_DOUBLE), held, b + j * LD, 3, applied + j * LD);
    }
    const plu_dense columns = {ORDER, 2, placed(b, 2 * LD, sizeof *b), LD, PLU_DOUBLE, memory};
    VANKA_OK(vanka, plu_vanka_smooth(vanka, &columns, &(plu_dense){.rows = ORDER, .cols = 2, .values = x, .ld = LD}));
    PLU_EXPECT(distance(2 * LD, x, smoothed) < 1e-13);
    VANKA_OK(vanka, plu_vanka_apply(vanka, &columns, &columns));
    PLU_EXPECT(distance(2 * LD, fetched(columns.values, 2 * LD, sizeof *b), applied) < 1e-13);
    plu_vanka_destroy(vanka);
}

/* The option overrules where K lies. */
static void test_moving(void) {
    plu_vanka *vanka = plain_vanka();
    const double *w = dense_w(vanka, PLU_DOUBLE);
    const plu_sparse host = compressed(ORDER, ORDER, k), device = placed_matrix(&host, PLU_DOUBLE, PLU_INT32);
    VANKA_OK(vanka, plu_vanka_set(vanka, "device", "cpu"));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &device));
    PLU_EXPECT(vanka->inverses.space->memory == PLU_HOST &&
               distance(ORDER * ORDER, dense_w(vanka, PLU_DOUBLE), w) < 1e-13);
    VANKA_OK(vanka, plu_vanka_set(vanka, "device", "gpu"));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &host));
    PLU_EXPECT(vanka->inverses.space->memory == PLU_DEVICE &&
               distance(ORDER * ORDER, dense_w(vanka, PLU_DOUBLE), w) == 0);
    plu_vanka_destroy(vanka);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    make_matrix(1);
    test_blocks(1, 1, 2, PLU_INT32);
    test_blocks(2, 1, 2, PLU_INT64);
    test_blocks(2, 3, 2, PLU_INT32);
    test_blocks(2, 3, 1, PLU_INT64);
    test_one_tiled_block();
    test_smoothing(0);
    test_smoothing(3);
    if (memory == PLU_DEVICE) test_moving();
    return finish();
}
