/* panellu_io.h: linear systems from files and from a gallery of formulas, and matrices to files.
 *
 * A handle holds one system at a time. Its views and texts are the handle's own: they last until it next reads or
 * generates, or is destroyed. After a failure plu_system_message names the cause, and the handle is as it was. */
#ifndef PANELLU_IO_H
#define PANELLU_IO_H

#include "panellu.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plu_system plu_system;

PLU_API plu_status plu_system_create(plu_system **system);
PLU_API void plu_system_destroy(plu_system *system); /* accepts NULL */
PLU_API const char *plu_system_message(const plu_system *system);

/* Reads Matrix Market, Harwell-Boeing, Rutherford-Boeing, triplets, PETSc's binary files or SuiteSparse's archives,
 * compressed or not. The content decides which. A large file is parsed on OpenMP's threads. */
PLU_API plu_status plu_system_read(plu_system *system, const char *path);
/* Takes the columns of the matrix in a file as the right-hand sides; of an archive or a PETSc file, its own if it has
 * any. If only one of it and the system's matrix is complex, the other is made complex too. */
PLU_API plu_status plu_system_read_rhs(plu_system *system, const char *path);
/* Generates a matrix. The name is a family and its points per side, such as "cd3d_64". */
PLU_API plu_status plu_system_generate(plu_system *system, const char *name);
/* The name of the index-th family, or NULL past the last. `help` may be NULL. */
PLU_API const char *plu_gallery_at(int index, const char **help);

/* The matrix, on the host: CSR from 0 with 32-bit indices, both triangles, columns ascending and distinct within a
 * row. Values are double or complex double, or NULL for a pattern. A new handle holds a 0 by 0 matrix. */
PLU_API const plu_sparse *plu_system_matrix(const plu_system *system);
PLU_API int64_t plu_system_rhs_count(const plu_system *system);
/* The right-hand sides, of the matrix's type. The first call makes them dense, and may run out of memory. */
PLU_API plu_status plu_system_rhs(plu_system *system, plu_dense *b);
/* For a matrix of the gallery, the position of each unknown: a row of doubles, in units of the lattice's spacing. */
PLU_API plu_status plu_system_coordinates(plu_system *system, plu_dense *coordinates);
/* How the matrix was stored: "format", "storage", "field", "symmetry", "title", or a "warning" about the file.
 * The text is empty where there is nothing to say, and NULL for any other key. */
PLU_API const char *plu_system_fact(const plu_system *system, const char *key);

/* A file appears whole or not at all. Its name chooses the format: .rb is Rutherford-Boeing; .hb or a type such as
 * .rua is Harwell-Boeing; all else is Matrix Market. A further .gz compresses it. Values keep all their bits.
 * A file system that has no unnamed files shows the unfinished one as .panellu-PID-N.tmp, in the same folder. */

/* The format that a name chooses: "matrix-market", "harwell-boeing" or "rutherford-boeing". */
PLU_API const char *plu_format_for(const char *path);
/* Writes the system, with its symmetry and title. Only Harwell-Boeing files take the right-hand sides. */
PLU_API plu_status plu_system_write(plu_system *system, const char *path);
/* These write the caller's host arrays, and use the handle for the message alone. */
PLU_API plu_status plu_write_sparse(plu_system *system, const char *path, const plu_sparse *a);
PLU_API plu_status plu_write_dense(plu_system *system, const char *path, const plu_dense *x);
/* Any other file, whole or not at all. */
PLU_API plu_status plu_write_bytes(plu_system *system, const char *path, const void *bytes, int64_t count);

#ifdef __cplusplus
}
#endif
#endif
