/* geometry.h: what points and normals tell of a domain of up to three dimensions: which points a boundary hides from
 * each other, and how the cloud is stretched around a point. */
#pragma once
#include "meshless/kernels/stencils.h"

/* What the boundary conditions say of a point. */
typedef enum {
    PLU_INSIDE,
    PLU_FACING, /* some component has a flux, so the normal is known */
    PLU_BLIND,  /* some components are Dirichlet, and the others have their equation */
    PLU_FIXED   /* all are Dirichlet, so the point needs no stencil */
} plu_role;

typedef struct {
    double x[3];
} plu_vector;

typedef struct {
    plu_positions points;
    double period[3];
    int32_t *role;
    plu_vector *normal;    /* of length 1 at a facing point, and zero elsewhere */
    const double *surface; /* its normals by columns; NULL for a volume */
} plu_geometry;

PLU_KERNEL double plu_dot3(plu_vector a, plu_vector b) {
    return plu_unfused(a.x[0], b.x[0]) + plu_unfused(a.x[1], b.x[1]) + plu_unfused(a.x[2], b.x[2]);
}

PLU_KERNEL double plu_length3(plu_vector a) { return sqrt(plu_dot3(a, a)); }

/* a + factor b */
PLU_KERNEL plu_vector plu_add3(plu_vector a, double factor, plu_vector b) {
    for (int k = 0; k < 3; k++) a.x[k] += plu_unfused(factor, b.x[k]);
    return a;
}

PLU_KERNEL plu_vector plu_unit3(plu_vector a) {
    double length = plu_length3(a);
    for (int k = 0; k < 3 && length > 0; k++) a.x[k] /= length;
    return a;
}

PLU_KERNEL plu_vector plu_between(const plu_positions *points, const double *period, int64_t from, int64_t to) {
    plu_vector z;
    for (int a = 0; a < 3; a++)
        z.x[a] = plu_offset(points->x[a * points->count + to], points->x[a * points->count + from], period[a]);
    return z;
}

PLU_KERNEL plu_vector plu_displacement(const plu_geometry *g, int64_t from, int64_t to) {
    return plu_between(&g->points, g->period, from, to);
}

/* Row p of a field with a column for each axis, as a direction. Zero if there is no field. */
PLU_KERNEL plu_vector plu_direction_at(const plu_geometry *g, const double *field, int64_t rows, int64_t p) {
    plu_vector v = {{0, 0, 0}};
    for (int a = 0; a < 3; a++) v.x[a] = field && a < g->points.dimension ? field[a * rows + p] : 0;
    return plu_unit3(v);
}

PLU_KERNEL plu_vector plu_surface_normal(const plu_geometry *g, int64_t p) {
    return plu_direction_at(g, g->surface, g->points.count, p);
}

/* A step from p to q on a surface, in a chart around p. The tangent plane alone would squeeze the far points together,
 * and fold at a quarter turn, so they are moved outward along their own normals. On a circle the angle t then becomes
 * sin t (1 + (1 - cos t) / (1 + cos t) / 3), about half-way from sin t to t. The change is smooth and of third order,
 * and so leaves the first and second derivatives at p as they are. */
PLU_KERNEL plu_vector plu_charted(const plu_geometry *g, int64_t p, int64_t q, plu_vector step) {
    plu_vector here = plu_surface_normal(g, p), there = plu_surface_normal(g, q);
    double height = plu_dot3(here, step), cosine = plu_dot3(here, there);
    if (height == 0) return step;
    /* Normals have either sign. On a sphere, `there` is the mirror image of `here` in the plane that halves the step.
     */
    double sign = cosine < 2 * height * plu_dot3(there, step) / plu_dot3(step, step) ? -1 : 1;
    plu_vector flat = plu_add3(step, -height, here), turn = plu_add3(there, -cosine, here);
    return plu_add3(flat, -sign * height / 3 / fmax(1 + sign * cosine, 0.2), turn);
}

/* Item: a point, which gets its role and the normal of its first component with a flux. Counts the facing points. */
typedef struct {
    plu_geometry geometry;
    const int32_t *kind; /* may be NULL */
    int64_t rows;
    int outputs;
    const double *normals[PLU_MAX_COMPONENTS];
    uint64_t *facing;
} plu_survey_job;

PLU_KERNEL void plu_survey(const plu_survey_job *job, int64_t p) {
    int dirichlet = 0;
    const double *normals = NULL;
    for (int c = 0; job->kind && p < job->rows && c < job->outputs; c++) {
        dirichlet += job->kind[c * job->rows + p] == PLU_DIRICHLET;
        if (!normals && plu_is_flux(job->kind[c * job->rows + p])) normals = job->normals[c];
    }
    job->geometry.normal[p] = plu_direction_at(&job->geometry, normals, job->rows, p);
    job->geometry.role[p] = normals                     ? PLU_FACING
                            : dirichlet == job->outputs ? PLU_FIXED
                            : dirichlet                 ? PLU_BLIND
                                                        : PLU_INSIDE;
    if (normals) plu_atomic_add(job->facing, 1);
}

/* Whether a step from a boundary point leaves the domain. One that rises less steeply over the tangent plane may follow
 * a concave wall. */
PLU_KERNEL bool plu_leaves(plu_vector normal, plu_vector step) {
    double height = plu_dot3(normal, step);
    return height > 0 && height > 0.2 * plu_length3(step);
}

/* Whether the normals at p and q show that the step from one to the other crosses a gap. */
PLU_KERNEL bool plu_parted(const plu_geometry *g, int64_t p, int64_t q, plu_vector step) {
    if (g->surface && fabs(plu_dot3(plu_surface_normal(g, p), step)) > 0.7 * plu_length3(step)) return true;
    if (g->role[p] != PLU_FACING && g->role[q] != PLU_FACING) return false;
    plu_vector here = g->normal[p], there = g->normal[q], back = {{-step.x[0], -step.x[1], -step.x[2]}};
    /* The two sides of a narrow slot face each other, however shallow the step. */
    return plu_leaves(here, step) || plu_leaves(there, back) ||
           (plu_dot3(here, there) < -0.5 && plu_dot3(here, step) > 0 && plu_dot3(there, back) > 0);
}

/* Whether b is a boundary point with p on the inner side of its tangent plane, or nearly. */
PLU_KERNEL bool plu_encloses(const plu_geometry *g, int64_t b, int64_t p) {
    if (g->role[b] != PLU_FACING) return false;
    plu_vector step = plu_displacement(g, b, p);
    return plu_dot3(g->normal[b], step) <= 0.1 * plu_length3(step);
}

/* Whether p lies on an edge of b's face. A corner may have the normal of one face only, and has that of b too if it
 * lies in b's plane, with its own normal leading away from b. */
PLU_KERNEL bool plu_on_edge_of(const plu_geometry *g, int64_t b, int64_t p) {
    plu_vector step = plu_unit3(plu_displacement(g, b, p));
    return plu_dot3(g->normal[p], step) > 0.5 && fabs(plu_dot3(g->normal[b], step)) < 0.1;
}

/* Whether the boundary at b stands between p and q. */
PLU_KERNEL bool plu_screens(const plu_geometry *g, int64_t b, int64_t p, int64_t q) {
    if (!plu_encloses(g, b, p)) return false;
    if (plu_on_edge_of(g, b, p)) return plu_leaves(g->normal[b], plu_displacement(g, p, q));
    plu_vector step = plu_unit3(plu_displacement(g, b, p)), onward = plu_displacement(g, b, q);
    return plu_leaves(g->normal[b], onward) && plu_dot3(step, onward) < 0.2 * plu_length3(onward);
}

/* Coordinates around a point in which its neighbours lie about as far along one axis as along another, at a mean square
 * distance of 1. A surface has one axis fewer than its space; the others are zero. */
typedef struct {
    plu_vector axis[3];
    bool flat; /* the neighbours span fewer axes than the domain has */
} plu_frame;

PLU_KERNEL plu_vector plu_in_frame(const plu_frame *frame, plu_vector z) {
    plu_vector y = {{plu_dot3(frame->axis[0], z), plu_dot3(frame->axis[1], z), plu_dot3(frame->axis[2], z)}};
    return y;
}

PLU_KERNEL int plu_own_dimension(const plu_geometry *g) { return g->points.dimension - (g->surface != NULL); }

/* Orthonormal axes of the space or of the tangent plane at p. */
PLU_KERNEL plu_frame plu_plain_frame(const plu_geometry *g, int64_t p) {
    plu_frame frame = {{{{0, 0, 0}}, {{0, 0, 0}}, {{0, 0, 0}}}, false};
    plu_vector normal = plu_surface_normal(g, p);
    int left_out = g->surface ? 0 : 3;
    for (int a = 1; a < 3 && g->surface; a++) left_out = fabs(normal.x[a]) > fabs(normal.x[left_out]) ? a : left_out;
    for (int k = 0; k < plu_own_dimension(g); k++) {
        plu_vector e = {{0, 0, 0}};
        e.x[k + (k >= left_out)] = 1;
        if (g->surface) e = plu_add3(e, -plu_dot3(e, normal), normal);
        if (g->surface && k == 1) e = plu_add3(e, -plu_dot3(e, frame.axis[0]), frame.axis[0]);
        frame.axis[k] = g->surface ? plu_unit3(e) : e;
    }
    return frame;
}

/* The second moments of some steps. */
typedef struct {
    plu_vector row[3];
    int count;
} plu_spread;

PLU_KERNEL void plu_spread_add(plu_spread *spread, double weight, plu_vector z) {
    for (int a = 0; a < 3; a++) spread->row[a] = plu_add3(spread->row[a], weight * z.x[a], z);
    spread->count++;
}

PLU_KERNEL double plu_spread_product(const plu_spread *spread, plu_vector u, plu_vector v) {
    plu_vector image = {{plu_dot3(spread->row[0], v), plu_dot3(spread->row[1], v), plu_dot3(spread->row[2], v)}};
    return plu_dot3(u, image);
}

/* Gram-Schmidt on the plain axes, in the product that the spread defines. */
PLU_KERNEL plu_frame plu_frame_of(const plu_geometry *g, int64_t p, const plu_spread *spread) {
    plu_frame frame = plu_plain_frame(g, p);
    int axes = plu_own_dimension(g);
    double mean = (double)spread->count / axes, total = spread->row[0].x[0] + spread->row[1].x[1] + spread->row[2].x[2];
    for (int k = 0; k < axes; k++) {
        plu_vector e = frame.axis[k];
        for (int j = 0; j < k; j++)
            e = plu_add3(e, -plu_spread_product(spread, e, frame.axis[j]) / mean, frame.axis[j]);
        double squared = plu_spread_product(spread, e, e);
        if (!(squared > 1e-14 * total)) {
            frame.flat = true;
            squared = total > 0 ? total : 1;
        }
        for (int a = 0; a < 3; a++) frame.axis[k].x[a] = e.x[a] * sqrt(mean / squared);
    }
    return frame;
}
