/* gallery_cloud.c: the gallery's meshless minus-Laplacian on a jittered lattice. Wall points get identity rows; the
 * others get Gaussian-windowed weights that are exact on quadratics. The formula is fixed, so that timings on these
 * matrices stay comparable whatever becomes of the library's own meshless operators. */
#include "matrix/gallery_family.h"

#include <math.h>
#include <string.h>

enum { MOST_TERMS = 9, NEIGHBORS_PER_DIM = 24 };
static const double JITTER = 0.4; /* the width of the box in which a point moves */

typedef struct {
    int32_t point;
    double offset[3], squared;
} neighbor;

/* A plane lattice is one layer thick along a leading axis. Returns whether the point is on a wall. */
static bool locate(const plu_lattice *lattice, int32_t i, int32_t at[3]) {
    int32_t side = lattice->side;
    bool wall = false;
    at[0] = i / side / side;
    at[1] = i / side % side;
    at[2] = i % side;
    for (int k = 3 - lattice->dim; k < 3; k++) wall = wall || at[k] == 0 || at[k] == side - 1;
    return wall;
}

static double halton(int32_t index, int base) {
    double value = 0, scale = 1;
    for (; index > 0; index /= base) {
        scale /= base;
        value += scale * (index % base);
    }
    return value;
}

plu_status plu_place_cloud(plu_context *context, plu_lattice *lattice, int32_t count) {
    static const int bases[3] = {2, 3, 5};
    int dim = lattice->dim;
    PLU_CHECK(PLU_NEW(context, &lattice->points, (int64_t)count * dim));
#pragma omp parallel for num_threads(plu_threads_for(context, count))
    for (int32_t i = 0; i < count; i++) {
        int32_t at[3];
        bool wall = locate(lattice, i, at);
        for (int k = 0; k < 3; k++)
            if (k < dim)
                lattice->points[(int64_t)i * dim + k] =
                    at[3 - dim + k] + (wall ? 0 : JITTER * (halton(i + 1, bases[k]) - 0.5));
    }
    return PLU_OK;
}

static neighbor measure(const plu_lattice *lattice, int32_t from, int32_t to) {
    const double *p = lattice->points + (int64_t)from * lattice->dim, *q = lattice->points + (int64_t)to * lattice->dim;
    double x = q[0] - p[0], y = q[1] - p[1], z = lattice->dim == 3 ? q[2] - p[2] : 0;
    return (neighbor){to, {x, y, z}, x * x + y * y + z * z};
}

static void drop_farthest(neighbor *near, int count) {
    int farthest = 0;
    for (int k = 1; k < count; k++)
        if (near[k].squared > near[farthest].squared) farthest = k;
    memmove(near + farthest, near + farthest + 1, (size_t)(count - farthest - 1) * sizeof *near);
}

/* The nearest points within the radius, i among them, in ascending order of number. */
static int find_neighbors(const plu_lattice *lattice, int32_t i, const int32_t at[3], neighbor *near) {
    double radius = lattice->dim == 2 ? 3.1 : 2.3;
    int32_t side = lattice->side, reach = lattice->dim == 2 ? 3 : 2, low[3], high[3];
    int count = 0;
    for (int k = 0; k < 3; k++) {
        low[k] = PLU_MAX(at[k] - reach, 0);
        high[k] = PLU_MIN(at[k] + reach, side - 1);
    }
    if (lattice->dim == 2) high[0] = 0;
    for (int32_t x = low[0]; x <= high[0]; x++)
        for (int32_t y = low[1]; y <= high[1]; y++)
            for (int32_t z = low[2]; z <= high[2]; z++) {
                near[count] = measure(lattice, i, (x * side + y) * side + z);
                count += near[count].squared < radius * radius;
            }
    while (count > NEIGHBORS_PER_DIM * lattice->dim) drop_farthest(near, count--);
    return count;
}

/* The monomials of degree 1 and 2, with the five of the plane first. */
static void monomials(const double offset[3], double term[MOST_TERMS]) {
    double x = offset[0], y = offset[1], z = offset[2];
    const double all[MOST_TERMS] = {x, y, x * y, x * x, y * y, z, x * z, y * z, z * z};
    memcpy(term, all, sizeof all);
}

/* Solves a positive definite system, given by its upper triangle, in place. */
static void solve_moments(int terms, double moments[MOST_TERMS][MOST_TERMS], double x[MOST_TERMS]) {
    for (int k = 0; k < terms; k++)
        for (int i = k + 1; i < terms; i++) {
            double multiplier = moments[k][i] / moments[k][k];
            for (int j = i; j < terms; j++) moments[i][j] -= multiplier * moments[k][j];
            x[i] -= multiplier * x[k];
        }
    for (int k = terms - 1; k >= 0; k--) {
        for (int j = k + 1; j < terms; j++) x[k] -= moments[k][j] * x[j];
        x[k] /= moments[k][k];
    }
}

static void weigh(int dim, int32_t i, const neighbor *near, int count, plu_gallery_row *row) {
    int terms = dim == 2 ? 5 : MOST_TERMS, diagonal = 0;
    double term[MOST_TERMS], moments[MOST_TERMS][MOST_TERMS] = {{0}}, sum = 0;
    double coefficient[MOST_TERMS] = {0, 0, 0, 2, 2, 0, 0, 0, 2}; /* at first, the monomials' Laplacians */
    for (int k = 0; k < count; k++) {
        row->re[k] = exp(-near[k].squared);
        monomials(near[k].offset, term);
        for (int a = 0; a < terms; a++)
            for (int b = a; b < terms; b++) moments[a][b] += row->re[k] * term[a] * term[b];
    }
    solve_moments(terms, moments, coefficient);
    for (int k = 0; k < count; k++) {
        double polynomial = 0;
        monomials(near[k].offset, term);
        for (int a = 0; a < terms; a++) polynomial += coefficient[a] * term[a];
        row->re[k] *= -polynomial;
        sum += row->re[k];
        if (near[k].point == i) diagonal = k;
    }
    row->re[diagonal] = -sum;
}

void plu_cloud_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row) {
    int32_t at[3];
    neighbor near[PLU_GALLERY_ROW_MAX];
    if (locate(lattice, i, at)) {
        plu_gallery_put(row, i, 1);
        return;
    }
    int count = find_neighbors(lattice, i, at, near);
    for (int k = 0; k < count; k++) plu_gallery_put(row, near[k].point, 0);
    if (!row->pattern_only) weigh(lattice->dim, i, near, count, row);
}
