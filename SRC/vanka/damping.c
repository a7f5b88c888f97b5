/* damping.c: chooses the damping. A step multiplies the error by I - omega W K, for the undamped W, so it diverges once
 * omega times the spectral radius of W K passes 2. That radius is 2 for the cells of a staggered grid, 4 for P2-P1
 * triangles and more for tetrahedra. The power method finds it, from below. */
#include "solver/vectors.h"
#include "vanka/vanka.h"

#include <math.h>

enum { SETTLING_STEPS = 6, MEASURED_STEPS = 6 };
static const double USUAL_DAMPING = 0.7, MOST_DAMPED_RADIUS = 1.5;

/* x = W K x / norm, and then its own norm. */
static plu_status power_step(plu_vanka *vanka, const plu_vectors *v, const void *from, double *norm) {
    const plu_cycle_vectors *work = &vanka->vectors;
    const plu_block defect = {work->defect, v->rows, 1, v->rows}, x = {work->x, v->rows, 1, v->rows};
    PLU_CHECK(v->kernels->multiply(v->space, &vanka->k.store.scaled.a, false, 1 / *norm, from, 0, defect.values));
    if (work->unconstrained) PLU_CHECK(plu_vectors_scale(v, work->unconstrained, false, &defect, &defect));
    PLU_CHECK(v->kernels->multiply(v->space, &vanka->inverses.layout.w, false, 1, defect.values, 0, x.values));
    if (work->unconstrained) PLU_CHECK(plu_vectors_scale(v, work->unconstrained, false, &x, &x));
    return plu_vectors_norm(v, &x, norm);
}

/* The growth is averaged over several steps, since it swings if the leading eigenvalues are complex. */
static plu_status find_radius(plu_vanka *vanka, double *radius) {
    const plu_store *k = &vanka->k.store;
    const plu_vectors v = {
        .space = k->space, .kernels = k->kernels, .type = k->scaled.a.type, .rows = k->scaled.a.rows};
    double norm = 1;
    *radius = 1;
    for (int step = 0; step < SETTLING_STEPS + MEASURED_STEPS && norm > 0 && isfinite(norm); step++) {
        PLU_CHECK(power_step(vanka, &v, step == 0 ? vanka->vectors.random : vanka->vectors.x, &norm));
        if (step >= SETTLING_STEPS) *radius *= pow(norm, 1.0 / MEASURED_STEPS);
    }
    return PLU_OK;
}

plu_status plu_vanka_choose_damping(plu_vanka *vanka) {
    double radius = 0;
    PLU_CHECK(find_radius(vanka, &radius));
    vanka->damping = isfinite(radius) ? fmin(USUAL_DAMPING, MOST_DAMPED_RADIUS / radius) : USUAL_DAMPING;
    return plu_inverses_damp(&vanka->inverses, vanka->damping);
}
