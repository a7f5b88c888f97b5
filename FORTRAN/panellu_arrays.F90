! panellu_arrays.F90: compiles the calls on Fortran arrays once for each kind of index and each type of scalar.

module panellu_int32
#define INDEX_KIND c_int32_t
#include "panellu_indices.inc"
#undef INDEX_KIND
end module

module panellu_int64
#define INDEX_KIND c_int64_t
#include "panellu_indices.inc"
#undef INDEX_KIND
end module

module panellu_float
#define SCALAR real(c_float)
#define SCALAR_TYPE PLU_FLOAT
#include "panellu_scalars.inc"
#undef SCALAR
#undef SCALAR_TYPE
end module

module panellu_double
#define SCALAR real(c_double)
#define SCALAR_TYPE PLU_DOUBLE
#include "panellu_scalars.inc"
#undef SCALAR
#undef SCALAR_TYPE
end module

module panellu_complex_float
#define SCALAR complex(c_float_complex)
#define SCALAR_TYPE PLU_COMPLEX_FLOAT
#include "panellu_scalars.inc"
#undef SCALAR
#undef SCALAR_TYPE
end module

module panellu_complex_double
#define SCALAR complex(c_double_complex)
#define SCALAR_TYPE PLU_COMPLEX_DOUBLE
#include "panellu_scalars.inc"
#undef SCALAR
#undef SCALAR_TYPE
end module
