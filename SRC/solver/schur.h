/* schur.h: what the Schur complement takes from the halves of a solve around it. */
#pragma once
#include "solver/handle.h"
#include "solver/local.h"

/* Checks that the view has a row for each unknown of the border, these columns, and A's type. */
plu_status plu_check_border_view(plu_solver *s, const char *name, const plu_dense *view, int64_t cols);
/* G = S Y by solves with A11, which are checked and repaired whatever the option says. G may be Y. */
plu_status plu_schur_multiply(plu_solver *s, const plu_dense *y, const plu_dense *g);
