/* csr_file.h: the systems that systems.py writes, the right-hand side that every solver gets, and the judge of its x.
 * These functions end the program if a file is bad or memory runs out. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { CSR_GENERAL, CSR_SYMMETRIC, CSR_DEFINITE } csr_kind;

typedef struct {
    int n, nnz;
    csr_kind kind;
    bool is_complex;
    size_t scalar_bytes;
    int *start, *col;
    double *values;
} csr_matrix;

void *csr_zeros(size_t count, size_t size);
csr_matrix csr_read(const char *path);
/* With every diagonal entry stored, as PARDISO needs. */
csr_matrix csr_upper_triangle(const csr_matrix *a);
void csr_scale(const csr_matrix *a, double factor);
/* The values of so many members, one after the other. The first is A. In the others, entries off the diagonal are up to
 * a tenth smaller, and a symmetric A's stay symmetric. A definite A's all shrink alike, which keeps it definite. */
void csr_vary(const csr_matrix *a, int members, double *values);
void csr_free(const csr_matrix *a);
/* A new b = A x, for x[j] = 2 + sin(j). */
double *csr_right_hand_side(const csr_matrix *a);
/* The largest |b - A x| / (|A| |x| + |b|) of any row; infinite if x is not finite. */
double csr_backward_error(const csr_matrix *a, const double *x, const double *b);
