/* typed.h: all that differs between the s, d and z versions of a file.
 * `element` is the type that callers see, and `scalar` the one of the same layout that C can compute with. */
#pragma once
#include "panellu.h"

#include <complex.h>
#include <float.h>

#if defined(PLU_SCALAR_S)
#include "superlu_sdefs.h"
typedef float element, scalar, real;
#define SLU_AFFIX(before, after) before##s##after
#define SLU_OF_ELEMENTS(name) float##name
#define SLU_TYPE PLU_FLOAT
#define SLU_DTYPE SLU_S
#define SLU_MPI_REAL MPI_FLOAT
#define SLU_EPSILON FLT_EPSILON
#define SLU_TINY FLT_MIN
#define SLU_ABS fabsf
#define SLU_CONJ(x) (x)
#elif defined(PLU_SCALAR_D)
#include "superlu_ddefs.h"
typedef double element, scalar, real;
#define SLU_AFFIX(before, after) before##d##after
#define SLU_OF_ELEMENTS(name) double##name
#define SLU_TYPE PLU_DOUBLE
#define SLU_DTYPE SLU_D
#define SLU_MPI_REAL MPI_DOUBLE
#define SLU_EPSILON DBL_EPSILON
#define SLU_TINY DBL_MIN
#define SLU_ABS fabs
#define SLU_CONJ(x) (x)
#else
#include "superlu_zdefs.h"
typedef doublecomplex element;
typedef double complex scalar;
typedef double real;
#define SLU_AFFIX(before, after) before##z##after
#define SLU_OF_ELEMENTS(name) doublecomplex##name
#define SLU_TYPE PLU_COMPLEX_DOUBLE
#define SLU_DTYPE SLU_Z
#define SLU_MPI_REAL MPI_DOUBLE
#define SLU_EPSILON DBL_EPSILON
#define SLU_TINY DBL_MIN
#define SLU_ABS cabs
#define SLU_CONJ conj
#endif

#define SLU_NAME(name) SLU_AFFIX(, name)   /* dLUstructInit */
#define SLU_PNAME(name) SLU_AFFIX(p, name) /* pdgssvx */

typedef SLU_NAME(ScalePermstruct_t) scale_perm;
typedef SLU_NAME(LUstruct_t) lu_struct;
typedef SLU_NAME(SOLVEstruct_t) solve_struct;
typedef SLU_PNAME(gsmv_comm_t) product_struct;

static inline scalar *scalars(void *elements) { return elements; }

static inline scalar scalar_of(element x) {
    scalar value;
    memcpy(&value, &x, sizeof value);
    return value;
}
