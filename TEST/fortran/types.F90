! types.F90: runs types.inc for each scalar type, and for both kinds of index.

subroutine test_float()
#define SCALAR real(real32)
#define INDEX_KIND int32
#define CONJUGATE(x) x
#include "types.inc"
#undef SCALAR
#undef INDEX_KIND
#undef CONJUGATE
end subroutine

subroutine test_double()
#define SCALAR real(real64)
#define INDEX_KIND int64
#define CONJUGATE(x) x
#include "types.inc"
#undef SCALAR
#undef INDEX_KIND
#undef CONJUGATE
end subroutine

subroutine test_complex_float()
#define SCALAR complex(real32)
#define INDEX_KIND int64
#define CONJUGATE(x) conjg(x)
#include "types.inc"
#undef SCALAR
#undef INDEX_KIND
#undef CONJUGATE
end subroutine

subroutine test_complex_double()
#define SCALAR complex(real64)
#define INDEX_KIND int32
#define CONJUGATE(x) conjg(x)
#include "types.inc"
#undef SCALAR
#undef INDEX_KIND
#undef CONJUGATE
end subroutine

program types
  use checks
  implicit none
  call test_float()
  call test_double()
  call test_complex_float()
  call test_complex_double()
  call finish()
end program
