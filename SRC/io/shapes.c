/* shapes.c: see shapes.h. */
#include "io/shapes.h"

#include <stddef.h>
#include <string.h>

#define TETRAHEDRON "013 123 203 021", "01 12 20 03 13 23"
#define HEXAHEDRON "0473 1265 0154 3762 0321 4567", "01 12 23 30 45 56 67 74 04 15 26 37"
#define WEDGE "0143 1254 2035 021 345", "01 12 20 34 45 53 03 14 25"
#define PYRAMID "0321 014 124 234 304", "01 12 23 30 04 14 24 34"

static const plu_shape SHAPES[] = {
    [PLU_VERTEX] = {0, 1, .corners = 0},
    [PLU_POLY_VERTEX] = {0, 0, .corners = 0},
    [PLU_LINE] = {1, 2, .corners = 0},
    [PLU_POLY_LINE] = {1, 0, .corners = 0},
    [PLU_TRIANGLE] = {2, 3, .corners = 0},
    [PLU_TRIANGLE_STRIP] = {2, 0, .corners = 0},
    [PLU_POLYGON] = {2, 0, .corners = 0},
    [PLU_PIXEL] = {2, 4, .corners = 0},
    [PLU_QUAD] = {2, 4, .corners = 0},
    [PLU_TETRAHEDRON] = {3, 4, 0, TETRAHEDRON},
    [PLU_VOXEL] = {3, 8, 0, "0462 1375 0154 2673 0231 4576", ""},
    [PLU_HEXAHEDRON] = {3, 8, 0, HEXAHEDRON},
    [PLU_WEDGE] = {3, 6, 0, WEDGE},
    [PLU_PYRAMID] = {3, 5, 0, PYRAMID},
    [PLU_LINE_3] = {1, 3, .corners = 2},
    [PLU_TRIANGLE_6] = {2, 6, .corners = 3},
    [PLU_QUAD_8] = {2, 8, .corners = 4},
    [PLU_TETRAHEDRON_10] = {3, 10, 4, TETRAHEDRON},
    [PLU_HEXAHEDRON_20] = {3, 20, 8, HEXAHEDRON},
    [PLU_WEDGE_15] = {3, 15, 6, WEDGE},
    [PLU_PYRAMID_13] = {3, 13, 5, PYRAMID},
    [PLU_QUAD_9] = {2, 9, .corners = 4},
    [PLU_HEXAHEDRON_27] = {3, 27, 8, HEXAHEDRON},
    [PLU_WEDGE_18] = {3, 18, 6, WEDGE},
};

const plu_shape *plu_shape_of(int64_t type) {
    bool known = (type >= PLU_VERTEX && type <= PLU_PYRAMID) || (type >= PLU_LINE_3 && type <= PLU_HEXAHEDRON_27) ||
                 type == PLU_WEDGE_18;
    return known ? &SHAPES[type] : NULL;
}

int32_t plu_corner_count(const plu_cell *cell) {
    return SHAPES[cell->type].corners > 0 ? SHAPES[cell->type].corners : cell->size;
}

/* A strip's outline goes out along the even points, and back along the odd ones. */
int32_t plu_ring_corner(const plu_cell *cell, int32_t k) {
    int32_t n = plu_corner_count(cell);
    k %= n;
    if (cell->type != PLU_TRIANGLE_STRIP && cell->type != PLU_PIXEL) return cell->point[k];
    return cell->point[k < n - n / 2 ? 2 * k : 2 * (n - k) - 1];
}

int32_t plu_side_count(const plu_cell *cell) {
    const plu_shape *shape = &SHAPES[cell->type];
    if (shape->dimension < 3) return shape->dimension == 2 ? plu_corner_count(cell) : 2 * shape->dimension;
    int32_t count = 1;
    for (const char *c = shape->faces; *c; c++) count += *c == ' ';
    return count;
}

static int edge_between(const char *edges, char a, char b) {
    const char *edge = edges;
    while (!(edge[0] == a && edge[1] == b) && !(edge[0] == b && edge[1] == a)) edge += 3;
    return (int)(edge - edges) / 3;
}

static void describe_face(const plu_cell *cell, int32_t k, plu_side *side) {
    const plu_shape *shape = &SHAPES[cell->type];
    const char *face = shape->faces;
    for (int32_t passed = 0; passed < k; face++) passed += *face == ' ';
    side->corners = (int)strcspn(face, " ");
    for (int c = 0; c < side->corners; c++) {
        side->corner[c] = cell->point[face[c] - '0'];
        if (shape->corners > 0)
            side->middle[c] =
                cell->point[shape->corners + edge_between(shape->edges, face[c], face[(c + 1) % side->corners])];
    }
    int centres = shape->corners + ((int)strlen(shape->edges) + 1) / 3;
    if (shape->corners > 0 && centres + k < cell->size) side->centre = cell->point[centres + k];
}

plu_side plu_side_of(const plu_cell *cell, int32_t k) {
    const plu_shape *shape = &SHAPES[cell->type];
    plu_side side = {shape->dimension, {-1, -1, -1, -1}, {-1, -1, -1, -1}, -1};
    if (shape->dimension == 1) side.corner[0] = cell->point[k == 0 ? 0 : plu_corner_count(cell) - 1];
    if (shape->dimension == 2) {
        side.corner[0] = plu_ring_corner(cell, k);
        side.corner[1] = plu_ring_corner(cell, k + 1);
        if (shape->corners > 0) side.middle[0] = cell->point[shape->corners + k];
    }
    if (shape->dimension == 3) describe_face(cell, k, &side);
    return side;
}
