/* read.h: reads a matrix from an open stream into columns that the caller owns. */
#pragma once
#include "memory.h"

typedef enum {
    PLU_SLU_DESCRIBED,     /* Harwell-Boeing, Rutherford-Boeing or Matrix Market */
    PLU_SLU_TRIPLETS,      /* a line of sizes, then a line for each entry */
    PLU_SLU_BARE_TRIPLETS, /* the same without the sizes */
    PLU_SLU_BINARY         /* n, nnz, colptr, rowind and the values, as they are in memory */
} plu_slu_format;

typedef struct {
    int_t m, n;
    NCformat store;
} plu_slu_columns;

/* On failure it names the cause on stderr, and gives m = n = -1 and no arrays. */
plu_slu_columns plu_slu_read(FILE *file, plu_slu_format format, plu_type type);
