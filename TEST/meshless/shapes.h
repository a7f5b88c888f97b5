/* shapes.h: meshes for the tests, as images of a lattice cut into simplices, and problems on their nodes. */
#pragma once
#include "meshless/samples.h"

/* Moves a point of the unit box to its place. */
typedef void shape(double *x);

typedef struct {
    plu_points points;
    plu_lists elements, faces; /* the second: of the boundary */
    double *area;              /* of each face, times its outward normal; three numbers each */
    double *normal;            /* by columns; zero at interior points */
    const double *box;         /* of each point, where it was in the unit box; three numbers each */
} mesh;

/* `counts` has the nodes along each axis, and 0 after the last. Interior nodes are first jittered by so many spacings.
 */
mesh mesh_of(const int counts[3], double jitter, shape *place);
/* Of a simplex: returns its volume, and fills in the gradient of each node's linear function. */
double simplex_gradients(const mesh *m, int64_t element, double gradient[4][3]);

/* Half a ring around a hole, in layers whose first is 1/20 or 1/500 as thick as its cells are long. */
void thick_layers(double *x), thin_layers(double *x);
/* Layers around the sharp end of an ellipse, in elliptic coordinates, so that the first box coordinate is harmonic. */
void layers_at_tip(double *x);
/* A ring, and a pipe with a thin wall, that a narrow slot cuts open. */
void split_ring(double *x), split_pipe(double *x);

/* -Laplace u = f with the solution `wave`: u is given where the first box coordinate is 0, and the rest of the
 * boundary has the kind `rest`. */
typedef struct {
    plu_boundary boundary;
    plu_dense normal;
    double *given, *source, *exact;
} mesh_problem;
void pose_on_mesh(const mesh *m, plu_boundary_kind rest, mesh_problem *problem);
/* -Laplace u on the cloud, unbuilt, with the defaults and then the options. Destroys the cloud's handle. */
plu_operator *default_poisson(plu_cloud *cloud, const char *options, const plu_boundary *boundary);
double result_of(plu_operator *op, const char *key);
