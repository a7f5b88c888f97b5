/* dense_balance.h: column scales that undo the units of a dense square matrix on the host. */
#pragma once
#include "base/context.h"

/* With some scales for the rows, each row's larger entries are then about alike. */
plu_status plu_balance_dense(plu_context *context, const plu_dense *a, double *col_scale);
