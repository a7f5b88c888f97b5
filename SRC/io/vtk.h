/* vtk.h: what VTK's legacy and XML formats share: the meaning of their arrays. */
#pragma once
#include "io/mesh.h"

/* The lists of cells: a grid's one, and those of polygonal data in the order in which their cells are numbered. */
typedef enum { PLU_VTK_CELLS, PLU_VTK_VERTS, PLU_VTK_LINES, PLU_VTK_POLYS, PLU_VTK_STRIPS, PLU_VTK_LISTS } plu_vtk_list;
static inline const char *plu_vtk_list_name(plu_vtk_list list) {
    return (const char *[]){"Cells", "Verts", "Lines", "Polys", "Strips"}[list];
}

typedef enum { PLU_ON_DATASET, PLU_ON_POINTS, PLU_ON_CELLS } plu_vtk_place;

typedef struct {
    plu_scanner *s;
    plu_mesh *mesh;
    int64_t first_point, first_cell; /* of the piece */
    plu_reals values;                /* the last array */
    plu_reals ends, connectivity;    /* of a list of cells */
} plu_vtk;

/* By its name in either format. */
plu_stored_as plu_vtk_stored_as(plu_span type);
void plu_vtk_refuse_dataset(plu_scanner *s, plu_span kind);

/* Each takes the last array: as coordinates; as the types of a grid's cells; as data. */
void plu_vtk_add_points(plu_vtk *vtk);
void plu_vtk_add_cells(plu_vtk *vtk, plu_vtk_list list);
void plu_vtk_add_data(plu_vtk *vtk, plu_vtk_place place, plu_span name, int32_t components);
/* Whether plu_vtk_add_data would use an array. */
bool plu_vtk_is_wanted(plu_vtk_place place, plu_span name);
void plu_vtk_close(plu_vtk *vtk);
