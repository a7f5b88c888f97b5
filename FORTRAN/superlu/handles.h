/* handles.h: what a Fortran handle points at. Fortran passes everything by reference, and looks for a subroutine
 * under its name in lower case with an underscore after it. Its default integer is int. */
#pragma once
#include "panellu.h"
#include "superlu_defs.h"

#define F_EXTERNAL PLU_API void

/* One kind of handle serves both kinds of grid, so that every subroutine takes either. */
typedef struct {
    gridinfo_t all; /* every rank, as if in one layer */
    gridinfo3d_t layered;
    int npdep; /* 0 unless `layered` was made */
} fortran_grid;

static inline void *behind(const handle_t *handle) { return (void *)(intptr_t)*handle; }
static inline gridinfo_t *grid_behind(const handle_t *handle) { return behind(handle); }
static inline handle_t new_handle(size_t size) { return (handle_t)(intptr_t)calloc(1, size); }

#define F_CREATOR(name, type)                                                                                          \
    F_EXTERNAL name(handle_t *handle) { *handle = new_handle(sizeof(type)); }
