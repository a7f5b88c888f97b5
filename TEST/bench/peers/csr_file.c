/* csr_file.c: see csr_file.h. */
#include "csr_file.h"

#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds, const char *subject, const char *fault) {
    if (holds) return;
    fprintf(stderr, "%s: %s\n", subject, fault);
    exit(2);
}

void *csr_zeros(size_t count, size_t size) {
    void *array = calloc(count + 1, size);
    require(array, "calloc", "out of memory");
    return array;
}

static void *read_array(FILE *file, const char *path, int count, size_t size) {
    void *array = csr_zeros((size_t)count, size);
    require(fread(array, size, (size_t)count, file) == (size_t)count, path, "the file ends early");
    return array;
}

csr_matrix csr_read(const char *path) {
    struct {
        int64_t n, nnz, is_complex, kind;
    } header;
    FILE *file = fopen(path, "rb");
    require(file, path, "cannot be opened");
    require(fread(&header, sizeof header, 1, file) == 1 && header.n > 0 && header.n < INT_MAX && header.nnz >= 0 &&
                header.nnz < INT_MAX - header.n && header.kind >= CSR_GENERAL && header.kind <= CSR_DEFINITE,
            path, "not a .csr file");
    csr_matrix a = {.n = (int)header.n,
                    .nnz = (int)header.nnz,
                    .kind = (csr_kind)header.kind,
                    .is_complex = header.is_complex,
                    .scalar_bytes = header.is_complex ? sizeof(double complex) : sizeof(double)};
    a.start = read_array(file, path, a.n + 1, sizeof *a.start);
    a.col = read_array(file, path, a.nnz, sizeof *a.col);
    a.values = read_array(file, path, a.nnz, a.scalar_bytes);
    fclose(file);
    return a;
}

static double complex get(const csr_matrix *a, const double *array, int64_t k) {
    return a->is_complex ? ((const double complex *)array)[k] : array[k];
}

static void put(const csr_matrix *a, double *array, int k, double complex value) {
    memcpy((char *)array + (size_t)k * a->scalar_bytes, &value, a->scalar_bytes);
}

csr_matrix csr_upper_triangle(const csr_matrix *a) {
    csr_matrix upper = *a;
    size_t most = (size_t)a->nnz + (size_t)a->n;
    upper.start = csr_zeros((size_t)a->n + 1, sizeof *upper.start);
    upper.col = csr_zeros(most, sizeof *upper.col);
    upper.values = csr_zeros(most, a->scalar_bytes);
    upper.nnz = 0;
    for (int i = 0; i < a->n; i++) {
        upper.col[upper.nnz++] = i;
        for (int k = a->start[i]; k < a->start[i + 1]; k++) {
            if (a->col[k] < i) continue;
            int place = a->col[k] == i ? upper.start[i] : upper.nnz++;
            upper.col[place] = a->col[k];
            put(a, upper.values, place, get(a, a->values, k));
        }
        upper.start[i + 1] = upper.nnz;
    }
    return upper;
}

void csr_scale(const csr_matrix *a, double factor) {
    for (size_t k = 0; k < (size_t)a->nnz * a->scalar_bytes / sizeof(double); k++) a->values[k] *= factor;
}

void csr_vary(const csr_matrix *a, int members, double *values) {
    const size_t parts = a->scalar_bytes / sizeof(double), length = (size_t)a->nnz * parts;
    for (int member = 0; member < members; member++, values += length)
        for (int i = 0; i < a->n; i++)
            for (size_t k = (size_t)a->start[i] * parts; k < (size_t)a->start[i + 1] * parts; k++) {
                const int j = a->col[k / parts];
                const double turns = member * (a->kind == CSR_DEFINITE ? sqrt(2) : sqrt(i + 1.5) + sqrt(j + 1.5));
                values[k] = a->values[k] * (j == i ? 1 : 1 - 0.1 * (turns - floor(turns)));
            }
}

void csr_free(const csr_matrix *a) {
    free(a->start);
    free(a->col);
    free(a->values);
}

double *csr_right_hand_side(const csr_matrix *a) {
    double *b = csr_zeros((size_t)a->n, a->scalar_bytes);
    for (int i = 0; i < a->n; i++) {
        double complex sum = 0;
        for (int k = a->start[i]; k < a->start[i + 1]; k++) sum += get(a, a->values, k) * (2 + sin(a->col[k]));
        put(a, b, i, sum);
    }
    return b;
}

double csr_backward_error(const csr_matrix *a, const double *x, const double *b) {
    double worst = 0;
    for (int i = 0; i < a->n; i++) {
        double complex residual = get(a, b, i);
        double scale = cabs(residual);
        for (int k = a->start[i]; k < a->start[i + 1]; k++) {
            double complex term = get(a, a->values, k) * get(a, x, a->col[k]);
            residual -= term;
            scale += cabs(term);
        }
        if (!isfinite(scale)) return (double)INFINITY;
        if (scale > 0) worst = fmax(worst, cabs(residual) / scale);
    }
    return worst;
}
