/* scalar.h: all that differs between the four compilations of a numeric C file.
 * plu_wide is the double-precision type of the same field, in which sums are accumulated. */
#pragma once
#include "base/type.h"

#include <complex.h>
#include <math.h>

#if defined(PLU_SCALAR_D)
typedef double plu_scalar, plu_real, plu_wide;
#define PLU_TYPE PLU_DOUBLE
#define PLU_COMPLEX 0
#define PLU_NAME(f) plu_d##f
#elif defined(PLU_SCALAR_S)
typedef float plu_scalar, plu_real;
typedef double plu_wide;
#define PLU_TYPE PLU_FLOAT
#define PLU_COMPLEX 0
#define PLU_NAME(f) plu_s##f
#elif defined(PLU_SCALAR_Z)
typedef double _Complex plu_scalar, plu_wide;
typedef double plu_real;
#define PLU_TYPE PLU_COMPLEX_DOUBLE
#define PLU_COMPLEX 1
#define PLU_NAME(f) plu_z##f
#elif defined(PLU_SCALAR_C)
typedef float _Complex plu_scalar;
typedef float plu_real;
typedef double _Complex plu_wide;
#define PLU_TYPE PLU_COMPLEX_FLOAT
#define PLU_COMPLEX 1
#define PLU_NAME(f) plu_c##f
#else
#error "compile this file through plu_typed_sources"
#endif

/* plu_abs1 is |re| + |im|: within a factor 1.42 of the modulus, and much cheaper. */
#if PLU_COMPLEX
static inline double plu_abs(plu_wide x) { return cabs(x); }
static inline double plu_abs1(plu_wide x) { return fabs(creal(x)) + fabs(cimag(x)); }
static inline plu_wide plu_conj(plu_wide x) { return conj(x); }
static inline double plu_real_part(plu_wide x) { return creal(x); }
#else
static inline double plu_abs(plu_wide x) { return fabs(x); }
static inline double plu_abs1(plu_wide x) { return fabs(x); }
static inline plu_wide plu_conj(plu_wide x) { return x; }
static inline double plu_real_part(plu_wide x) { return x; }
#endif
