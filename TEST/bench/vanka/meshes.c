/* meshes.c: see meshes.h. */
#include "meshes.h"
#include "cavity.h"
#include "matrix/import.h"
#include "support/check.h"

static void *allocate(int64_t count, size_t size) {
    void *block = calloc((size_t)count + 1, size);
    PLU_REQUIRE(block != NULL);
    return block;
}

mesh staggered_mesh(int32_t cells) {
    plu_context context;
    plu_csr a;
    plu_value_map map;
    triplets k = cavity_matrix(cells);
    plu_context_init(&context, NULL);
    plu_space host = plu_host_space(&context);
    PLU_REQUIRE(k.values && plu_import_pattern(&context, "K", &k.view, &a, &map) == PLU_OK);
    mesh m = {.n = a.rows, .macros = cells * cells, .size = 5};
    m.start = allocate(m.n + 1, sizeof *m.start), m.col = allocate(a.nnz, sizeof *m.col),
    m.values = allocate(a.nnz, sizeof *m.values);
    m.macro_start = allocate(m.macros + 1, sizeof *m.macro_start),
    m.macro_index = allocate(5 * m.macros, sizeof *m.macro_index);
    for (int32_t i = 0; i <= m.n; i++) m.start[i] = (int32_t)a.start[i];
    for (int64_t p = 0; p < a.nnz; p++) m.col[p] = a.col[p], m.values[p] = k.values[map.term[p] / 4];
    for (int32_t cell = 0, end = 0; cell < m.macros; m.macro_start[++cell] = end) {
        int32_t pressure = m.n - m.macros + cell;
        for (int32_t p = m.start[pressure]; p < m.start[pressure + 1]; p++) m.macro_index[end++] = m.col[p];
        m.macro_index[end++] = pressure;
    }
    plu_csr_free(&host, &a);
    plu_value_map_free(&host, &map);
    triplets_free(&k);
    return m;
}

/* Elements, or nodes: `low` to `high` on each axis, both included. */
typedef struct {
    int32_t low[3], high[3];
} box;

typedef struct {
    int dimension;
    int32_t side, velocities;
} grid;

/* Lists the velocities (degree 2) or the pressures (degree 1) of some elements, ascending, and returns their count. */
static int32_t list_nodes(const grid *g, const box *elements, int degree, int32_t *list) {
    int32_t points = degree * g->side + 1, count = 0, components = degree == 2 ? g->dimension : 1;
    box nodes = {{0}, {0}};
    for (int a = 0; a < g->dimension; a++)
        nodes.low[a] = degree * elements->low[a], nodes.high[a] = degree * (elements->high[a] + 1);
    for (int32_t z = nodes.low[2]; z <= nodes.high[2]; z++)
        for (int32_t y = nodes.low[1]; y <= nodes.high[1]; y++)
            for (int32_t x = nodes.low[0] * components; x < (nodes.high[0] + 1) * components; x++)
                list[count++] = (degree == 2 ? 0 : g->velocities) + (z * points + y) * points * components + x;
    return count;
}

static int32_t list_row(const grid *g, int32_t row, int32_t *list) {
    int degree = row < g->velocities ? 2 : 1;
    int32_t node = degree == 2 ? row / g->dimension : row - g->velocities, points = degree * g->side + 1;
    box around = {{0}, {0}};
    for (int a = 0; a < g->dimension; a++, node /= points) {
        around.low[a] = PLU_MAX(node % points - 1, 0) / degree;
        around.high[a] = PLU_MIN(node % points / degree, g->side - 1);
    }
    int32_t count = list_nodes(g, &around, 2, list);
    return degree == 2 ? count + list_nodes(g, &around, 1, list + count) : count;
}

static int32_t power(int32_t base, int dimension) { return base * base * (dimension == 3 ? base : 1); }

/* Random, but symmetric as in a flow problem: the pressures' Schur complements are then well conditioned. */
static double coupling(int32_t i, int32_t j) {
    uint64_t seed = (uint64_t)PLU_MAX(i, j) << 32 | (uint64_t)PLU_MIN(i, j);
    return plu_test_uniform(&seed);
}

mesh taylor_hood_mesh(int dimension, int32_t side) {
    const grid g = {dimension, side, dimension * power(2 * side + 1, dimension)};
    mesh m = {.n = g.velocities + power(side + 1, dimension),
              .macros = power(side, dimension),
              .size = dimension * power(3, dimension) + power(2, dimension)};
    m.start = allocate(m.n + 1, sizeof *m.start);
    for (int32_t i = 0, list[3 * 125 + 27]; i < m.n; i++) m.start[i + 1] = m.start[i] + list_row(&g, i, list);
    m.col = allocate(m.start[m.n], sizeof *m.col), m.values = allocate(m.start[m.n], sizeof *m.values);
#pragma omp parallel for schedule(static)
    for (int32_t i = 0; i < m.n; i++) {
        list_row(&g, i, m.col + m.start[i]);
        for (int32_t p = m.start[i]; p < m.start[i + 1]; p++)
            m.values[p] = m.col[p] == i ? m.size : coupling(i, m.col[p]);
    }
    m.macro_start = allocate(m.macros + 1, sizeof *m.macro_start),
    m.macro_index = allocate(m.macros * m.size, sizeof *m.macro_index);
    for (int32_t e = 0; e < m.macros; e++) {
        const box element = {{e % side, e / side % side, e / side / side},
                             {e % side, e / side % side, e / side / side}};
        int32_t *list = m.macro_index + e * m.size;
        list_nodes(&g, &element, 1, list + list_nodes(&g, &element, 2, list));
        m.macro_start[e + 1] = (e + 1) * m.size;
    }
    return m;
}
