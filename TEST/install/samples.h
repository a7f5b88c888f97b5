/* samples.h: what the statements of a code sample in the manual may take for granted. A sample may declare the same
 * names again. */
#pragma once
#include <math.h>
#include <panellu_batch.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

extern plu_solver *s, *solver;
extern plu_sparse a, A;
extern plu_dense b, B, x, X;
extern plu_status status;
extern int64_t n, nnz;
