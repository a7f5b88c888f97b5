/* panellu_table.h: tables of points and fields, from spreadsheets, scripts and meshes, and to them or to ParaView.
 *
 * A handle holds one table. Its views and texts last until it next reads, or is destroyed. After a failure
 * plu_table_message names the file, the line and the cause, and the handle is as it was. */
#ifndef PANELLU_TABLE_H
#define PANELLU_TABLE_H

#include "panellu_meshless.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plu_table plu_table;

PLU_API plu_status plu_table_create(plu_table **table);
PLU_API void plu_table_destroy(plu_table *table); /* accepts NULL */
PLU_API const char *plu_table_message(const plu_table *table);

/* The header is the line that names a column x; y and z may follow. Anything above it is a title.
 * A mesh (Gmsh's .msh, or VTK's .vtu, .vtp or .vtk) is a table of x, y, z and its point fields, without texts or lines.
 */
PLU_API plu_status plu_table_read(plu_table *table, const char *path);
/* A point for each row, in doubles on the host. */
PLU_API const plu_points *plu_table_points(const plu_table *table);

/* The name of a column, or NULL past the last. It may be empty. */
PLU_API const char *plu_table_name(const plu_table *table, int column);
/* The column of that name, in any letter case and with or without a unit in brackets; or -1. */
PLU_API int plu_table_find(const plu_table *table, const char *name);
/* A cell's text, without quotes and outer blanks; empty outside the table. */
PLU_API const char *plu_table_text(const plu_table *table, int64_t row, int column);
PLU_API plu_status plu_table_number(plu_table *table, int64_t row, int column, double *value);
PLU_API int64_t plu_table_line(const plu_table *table, int64_t row); /* in the file, from 1; 0 outside the table */

/* Writes the host's points, of up to three dimensions, with a named column for each field. The handle serves for the
 * message alone. The file appears whole or not at all. .vtu, .vtp and .vtk are VTK's formats, and all else is CSV; a
 * further .gz compresses it. */
PLU_API plu_status plu_table_write(plu_table *table, const char *path, const plu_points *points,
                                   const char *const *names, const plu_dense *fields);
/* The same for fields on the table's own points. VTK files then keep a mesh's cells and groups. */
PLU_API plu_status plu_table_write_fields(plu_table *table, const char *path, const char *const *names,
                                          const plu_dense *fields);

/* ---- Meshes ---- */

/* The cells of the highest dimension. */
typedef struct {
    int dimension;       /* 0, and there are none, if the table has only points */
    plu_lists points;    /* of each, in VTK's order */
    const uint8_t *type; /* VTK's number of each */
} plu_elements;

PLU_API const plu_elements *plu_table_elements(const plu_table *table);
/* Drops the rows that no element has, such as the centre of a hole. A table without elements stays whole. */
PLU_API plu_status plu_table_prune(plu_table *table);

/* The name of a group of cells, or its number if it has none; NULL past the last. */
PLU_API const char *plu_table_group(const plu_table *table, int group);
/* Writes a byte for each row: 1 at the points of the group with that name or number, and otherwise 0. */
PLU_API plu_status plu_table_group_points(plu_table *table, const char *name, uint8_t *member);
/* Writes columns with an entry for each row, all zero off the boundary: three of the outward unit normal, and count + 1
 * of shares. A face of the boundary belongs to the last of the groups that has it, or else to part
 * `count`. If each part has a flux or traction through its faces, that along a point's normal is their sum, each
 * times its share. The shares sum to 1, or to more on a crease. */
PLU_API plu_status plu_table_boundary(plu_table *table, int count, const char *const *groups, double *normal,
                                      double *share);

#ifdef __cplusplus
}
#endif
#endif
