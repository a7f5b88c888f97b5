/* families.h: small random systems whose truth is known, from exact arithmetic or long double. */
#pragma once
#include "solver/problem.h"

enum { MOST_ORDER = 48 };
typedef long double complex precise;
typedef precise square[MOST_ORDER][MOST_ORDER];

/* The first four are regular, as a rule. The others have small whole entries, and are singular. */
typedef enum { GENERAL, WEAK_DIAGONAL, TRIANGULAR, M_MATRIX, DEPENDENT, LOW_RANK, GRAPH, FAMILIES } family;

/* Fills a zeroed square with numbers that the type holds exactly. */
void family_fill(family kind, int n, plu_type type, uint64_t *seed, square a);
/* Inverts the leading n x n part, and returns its determinant. Without interchanges, a triangular matrix and an
 * M-matrix get every entry right. */
precise square_invert(int n, square a, bool interchange, square inverse);
/* Of the first rows and columns of a matrix with whole real entries, modulo a large prime. */
int square_rank(int rows, int cols, square a);
