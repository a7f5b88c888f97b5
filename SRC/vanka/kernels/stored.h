/* stored.h: the real type being compiled, under one name for C and for CUDA. */
#pragma once
#include "matrix/team.h"

#include <float.h>

#ifdef PLU_SCALAR_S
typedef float plu_stored;
#define PLU_STORED_EPSILON ((double)FLT_EPSILON)
#else
typedef double plu_stored;
#define PLU_STORED_EPSILON DBL_EPSILON
#endif
