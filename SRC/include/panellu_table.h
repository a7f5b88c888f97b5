/* panellu_table.h: tables of points and fields, from spreadsheets and scripts, and to them or to ParaView.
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

/* The header is the line that names a column x; y and z may follow. Anything above it is a title. */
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

#ifdef __cplusplus
}
#endif
#endif
