/* host_members.h: the members of the host's table of kernels.h that have a file of their own. */
#pragma once
#include "base/scalar.h"
#include "matrix/kernels.h"

plu_status PLU_NAME(host_equilibrate)(plu_space *space, const plu_scaled *s, const double *col_start, bool scale,
                                      plu_value_faults *faults);
plu_status PLU_NAME(host_rescale_rows)(plu_space *space, const plu_scaled *s, int32_t own, plu_value_faults *faults,
                                       bool *changed);
plu_status PLU_NAME(host_find_asymmetry)(plu_space *space, const plu_scaled *a, plu_asymmetry *found);
