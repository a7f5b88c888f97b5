/* statistics.h: figures that describe a matrix of panellu_io.h. A pattern counts as ones. */
#pragma once
#include "cli.h"

typedef struct {
    int64_t stored_zeros, zero_diagonals, empty_rows, empty_cols, bandwidth;
    double pattern_symmetry; /* the share of the entries off the diagonal whose mirror image is stored too */
    double frobenius_norm;
} cli_statistics;

plu_status cli_describe(cli_job *job, const plu_sparse *a, cli_statistics *statistics);
