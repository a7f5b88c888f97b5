/* plot.h: draws the pattern of a matrix as SVG, on a grid of bounded size. */
#pragma once
#include "problem.h"

/* If the problem has been analyzed, its factors' pattern is drawn beside the matrix's. */
plu_status cli_plot(const cli_problem *problem, bool analyzed, const char *name);
