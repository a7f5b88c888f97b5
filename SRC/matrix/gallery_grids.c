/* gallery_grids.c: the gallery's finite-difference and finite-element families. */
#include "matrix/gallery_family.h"

#include <math.h>

/* Second differences along each axis, less a central first difference of strength drift / (axis + 1).
 * Returns the position of the diagonal entry. */
static int put_star(const plu_lattice *lattice, int32_t i, double drift, plu_gallery_row *row) {
    int32_t side = lattice->side, stride = lattice->dim == 3 ? side * side : side;
    for (int axis = 0; axis < lattice->dim; axis++, stride /= side)
        if (i / stride % side > 0) plu_gallery_put(row, i - stride, -1 - drift / (axis + 1));
    int diagonal = row->count;
    plu_gallery_put(row, i, 2.0 * lattice->dim);
    stride = 1;
    for (int axis = lattice->dim - 1; axis >= 0; axis--, stride *= side)
        if (i / stride % side < side - 1) plu_gallery_put(row, i + stride, -1 + drift / (axis + 1));
    return diagonal;
}

void plu_convection_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row) { put_star(lattice, i, 0.3, row); }

void plu_helmholtz_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row) {
    const double wave_number = 2 * M_PI / 10, damping = 0.02; /* ten points a wavelength */
    int diagonal = put_star(lattice, i, 0, row);
    row->re[diagonal] -= wave_number * wave_number;
    row->im[diagonal] = -wave_number * wave_number * damping;
}

/* The integral of (d/dx_a of one hat function) (d/dx_b of the one `step` away), a product over the axes. */
static double gradient_product(int a, int b, const int step[3]) {
    double product = 1;
    for (int k = 0; k < 3; k++) {
        if (k == a && k == b)
            product *= step[k] ? -1 : 2;
        else if (k == a || k == b)
            product *= (k == a ? 0.5 : -0.5) * step[k];
        else
            product *= step[k] ? 1.0 / 6 : 2.0 / 3;
    }
    return product;
}

/* Lame constants: lambda = 1.5, mu = 1. */
static double stiffness(int a, int b, const int step[3]) {
    double laplacian = 0;
    for (int k = 0; a == b && k < 3; k++) laplacian += gradient_product(k, k, step);
    return 1.5 * gradient_product(a, b, step) + gradient_product(b, a, step) + laplacian;
}

void plu_elasticity_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row) {
    int32_t side = lattice->side, node = i / 3, at[3] = {node / side / side, node / side % side, node % side};
    for (int neighbor = 0; neighbor < 27; neighbor++) {
        int step[3] = {neighbor / 9 - 1, neighbor / 3 % 3 - 1, neighbor % 3 - 1};
        bool inside = true;
        for (int k = 0; k < 3; k++) inside = inside && at[k] + step[k] >= 0 && at[k] + step[k] < side;
        int32_t other = node + (step[0] * side + step[1]) * side + step[2];
        for (int b = 0; inside && b < 3; b++)
            plu_gallery_put(row, 3 * other + b, row->pattern_only ? 0 : stiffness(i % 3, b, step));
    }
}

/* Unknowns: the velocities along axis 0 and along axis 1, each on the inner faces across it; then the pressures. */
static void put_momentum(int32_t side, int32_t i, plu_gallery_row *row) {
    int32_t faces = side * (side - 1), axis = i / faces;
    int32_t height = axis == 0 ? side - 1 : side, width = axis == 0 ? side : side - 1;
    int32_t x = i % faces / width, y = i % faces % width, across = axis == 0 ? y : x;
    if (x > 0) plu_gallery_put(row, i - width, -1);
    if (y > 0) plu_gallery_put(row, i - 1, -1);
    plu_gallery_put(row, i, across == 0 || across == side - 1 ? 5 : 4); /* a wall half a cell away counts twice */
    if (y < width - 1) plu_gallery_put(row, i + 1, -1);
    if (x < height - 1) plu_gallery_put(row, i + width, -1);
    int32_t behind = x * side + y, ahead = behind + (axis == 0 ? side : 1);
    plu_gallery_put(row, 2 * faces + behind, 1);
    if (ahead < side * side - 1) plu_gallery_put(row, 2 * faces + ahead, -1);
}

static void put_continuity(int32_t side, int32_t cell, plu_gallery_row *row) {
    int32_t x = cell / side, y = cell % side, second = side * (side - 1) + x * (side - 1) + y;
    if (x > 0) plu_gallery_put(row, cell - side, -1);
    if (x < side - 1) plu_gallery_put(row, cell, 1);
    if (y > 0) plu_gallery_put(row, second - 1, -1);
    if (y < side - 1) plu_gallery_put(row, second, 1);
}

void plu_stokes_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row) {
    int32_t velocities = 2 * lattice->side * (lattice->side - 1);
    if (i < velocities)
        put_momentum(lattice->side, i, row);
    else
        put_continuity(lattice->side, i - velocities, row);
}

void plu_stokes_position(int32_t side, int32_t i, double position[2]) {
    int32_t faces = side * (side - 1), field = PLU_MIN(i / faces, 2), width = field == 1 ? side - 1 : side;
    int32_t x = (i - field * faces) / width, y = (i - field * faces) % width;
    position[0] = x + (field == 0 ? 0.5 : 0);
    position[1] = y + (field == 1 ? 0.5 : 0);
}
