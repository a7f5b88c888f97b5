/* scalar_check.c: stops the build if a scalar type is not laid out as the public interface says. */
#include "base/scalar.h"

_Static_assert(sizeof(plu_scalar) == (PLU_COMPLEX ? 2 : 1) * sizeof(plu_real), "a complex scalar is two reals");
