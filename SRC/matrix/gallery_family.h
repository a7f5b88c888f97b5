/* gallery_family.h: a family of the gallery gives any row of its matrix on demand, so rows are built in parallel.
 * Points lie on a lattice of `side` a side and are numbered with the first axis slowest. */
#pragma once
#include "base/context.h"

enum { PLU_GALLERY_ROW_MAX = 128 };

typedef struct {
    int dim;
    int32_t side;
    double *points; /* dim coordinates each, for the families that place their points */
} plu_lattice;

typedef struct {
    bool pattern_only; /* the values will not be used */
    int count;
    int32_t col[PLU_GALLERY_ROW_MAX]; /* ascending */
    double re[PLU_GALLERY_ROW_MAX], im[PLU_GALLERY_ROW_MAX];
} plu_gallery_row;

static inline void plu_gallery_put(plu_gallery_row *row, int32_t col, double value) {
    row->col[row->count] = col;
    row->re[row->count] = value;
    row->im[row->count++] = 0;
}

/* Each appends the entries of row i. */
void plu_convection_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row);
void plu_helmholtz_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row);
void plu_elasticity_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row);
void plu_stokes_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row);
void plu_cloud_row(const plu_lattice *lattice, int32_t i, plu_gallery_row *row);

void plu_stokes_position(int32_t side, int32_t i, double position[2]);
plu_status plu_place_cloud(plu_context *context, plu_lattice *lattice, int32_t count);
