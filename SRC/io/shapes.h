/* shapes.h: the kinds of cells, with VTK's numbers and its order of their points: the corners, then in a quadratic cell
 * the middles of the edges, then perhaps the centres of the faces and of the cell. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PLU_VERTEX = 1,
    PLU_POLY_VERTEX,
    PLU_LINE,
    PLU_POLY_LINE,
    PLU_TRIANGLE,
    PLU_TRIANGLE_STRIP,
    PLU_POLYGON,
    PLU_PIXEL,
    PLU_QUAD,
    PLU_TETRAHEDRON,
    PLU_VOXEL,
    PLU_HEXAHEDRON,
    PLU_WEDGE,
    PLU_PYRAMID,
    PLU_LINE_3 = 21,
    PLU_TRIANGLE_6,
    PLU_QUAD_8,
    PLU_TETRAHEDRON_10,
    PLU_HEXAHEDRON_20,
    PLU_WEDGE_15,
    PLU_PYRAMID_13,
    PLU_QUAD_9,
    PLU_HEXAHEDRON_27,
    PLU_WEDGE_18 = 32,
    PLU_POLYHEDRON = 42
} plu_cell_type;

typedef struct {
    int dimension;
    int points;  /* 0 for any number above the dimension */
    int corners; /* 0 if all points are corners */
    /* Of a solid, as words of corners: each face in a ring, those with a centre in the centres' order; the edges. */
    const char *faces, *edges;
} plu_shape;

/* NULL for a type that is not known. */
const plu_shape *plu_shape_of(int64_t type);

typedef struct {
    plu_cell_type type;
    int32_t size;
    const int32_t *point;
} plu_cell;

/* A face of a solid, an edge of a polygon or an end of a line. Points that it lacks are -1. */
typedef struct {
    int corners;
    int32_t corner[4], middle[4], centre; /* middle k follows corner k */
} plu_side;

int32_t plu_corner_count(const plu_cell *cell);
/* The corners of a plane cell, in a ring. */
int32_t plu_ring_corner(const plu_cell *cell, int32_t k);
int32_t plu_side_count(const plu_cell *cell);
plu_side plu_side_of(const plu_cell *cell, int32_t k);
