/* mesh.h: a mesh as its file has it: points, cells, groups of cells, and columns of numbers on the points. */
#pragma once
#include "io/scanner.h"
#include "io/shapes.h"
#include "panellu_table.h"

typedef struct {
    char *name;
    plu_reals values; /* NaN where the file gives none */
} plu_mesh_column;

/* As in Gmsh, a number names a group only among the cells of one dimension. */
typedef struct {
    char *name;
    int dimension;
    int32_t number;
} plu_mesh_group;

typedef struct {
    int32_t cell, number;
} plu_membership;

typedef struct {
    PLU_LIST(uint8_t) type;
    PLU_LIST(int64_t) start; /* one more than the types */
    PLU_LIST(int32_t) point;
} plu_mesh_cells;

typedef struct {
    plu_reals x; /* three for each point */
    plu_mesh_cells cells;
    PLU_LIST(plu_mesh_column) columns;
    PLU_LIST(plu_mesh_group) groups;
    PLU_LIST(plu_membership) members; /* by ascending cell */
    plu_mesh_cells body;              /* the cells of the highest dimension again */
    bool has_unknown_cells;           /* the mesh then keeps none, since its points and fields can still be mapped */
    int unknown_type;                 /* VTK's number of one of them */
    plu_elements elements;            /* a view of those */
} plu_mesh;

static inline int64_t plu_point_count(const plu_mesh *mesh) { return mesh->x.count / 3; }

static inline plu_cell plu_cell_at(const plu_mesh_cells *cells, int64_t c) {
    const int64_t *start = cells->start.item + c;
    return (plu_cell){(plu_cell_type)cells->type.item[c], (int32_t)(start[1] - start[0]), cells->point.item + start[0]};
}

static inline int plu_cell_dimension(const plu_mesh_cells *cells, int64_t c) {
    return plu_shape_of(cells->type.item[c])->dimension;
}

static inline bool plu_same_cell(const plu_cell *a, const plu_cell *b) {
    return a->type == b->type && a->size == b->size &&
           memcmp(a->point, b->point, (size_t)a->size * sizeof *a->point) == 0;
}

static inline bool plu_is_member(const plu_mesh *mesh, plu_membership member, const plu_mesh_group *group) {
    return member.number == group->number && plu_cell_dimension(&mesh->cells, member.cell) == group->dimension;
}

/* The cell array in which VTK files carry the groups' numbers. */
#define PLU_GROUP_ARRAY "gmsh:physical"

/* ---- Reading ---- */

typedef void plu_mesh_reader(plu_scanner *s, plu_mesh *mesh);
plu_mesh_reader plu_read_gmsh, plu_read_vtk_legacy, plu_read_vtk_xml;

/* Reads a file that has just been started. The caller frees the mesh, even after a failure. */
plu_status plu_mesh_read(plu_lines *file, plu_mesh_reader *read, plu_mesh *mesh);
void plu_mesh_free(plu_context *context, plu_mesh *mesh);

/* For the readers. */
void plu_mesh_add_point(plu_scanner *s, plu_mesh *mesh, const double x[3]);
/* Makes a cell of the points that have been appended to the cells' list since the last one. */
void plu_mesh_end_cell(plu_scanner *s, plu_mesh *mesh, plu_cell_type type);
void plu_mesh_name_group(plu_scanner *s, plu_mesh *mesh, plu_span name, int dimension, int32_t number);
/* The first of a field's columns, which are NAME or NAME:0, NAME:1 and so on. They are made if they are new. */
int64_t plu_mesh_field(plu_scanner *s, plu_mesh *mesh, plu_span name, int32_t components);
void plu_mesh_put(plu_scanner *s, plu_mesh *mesh, int64_t column, int64_t point, double value);

/* ---- Using ---- */

plu_status plu_mesh_find_group(plu_context *context, const char *path, const plu_mesh *mesh, const char *name,
                               const plu_mesh_group **group);
/* Drops the points that the body lacks, and the cells that have them. */
plu_status plu_mesh_prune(plu_context *context, plu_mesh *mesh);
