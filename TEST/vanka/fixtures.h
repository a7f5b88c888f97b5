/* fixtures.h: what the tests of Vanka and GMRES share. Arrays that these functions return last until `tidy`. */
#pragma once
#include "cavity.h"
#include "support/check.h"
#include "vanka/vanka.h"

/* Where the test's data lie, and so where the handles work. */
extern plu_memory memory;

void begin(int argc, char **argv);
void tidy(void);
int finish(void);
bool is_emulated(void);

void *zeros(int64_t count, size_t size);
/* Copies to and from the test's memory. */
void *placed(const void *host, int64_t count, size_t size);
void *fetched(const void *array, int64_t count, size_t size);
/* A host's view of doubles with 32-bit indices, converted and placed. */
plu_sparse placed_matrix(const plu_sparse *a, plu_type type, plu_index_type index_type);
void *placed_indices(const int32_t *host, int64_t count, plu_index_type type);
/* NULL gives zeros. */
plu_dense placed_vector(const double *host, int64_t n, plu_type type);
double *fetched_vector(const plu_dense *x);
/* The nonzeros of a dense matrix that is stored by rows, as CSR on the host. */
plu_sparse compressed(int32_t rows, int32_t cols, const double *dense);

plu_vanka *new_vanka(const char *damping, const char *steps);
double vanka_result(plu_vanka *vanka, const char *key);
double gmres_result(plu_gmres *gmres, const char *key);
/* W, dense and by rows. */
double *dense_w(plu_vanka *vanka, plu_type type);
/* max|a - b| / max|b|; infinite if anything is not finite. */
double distance(int64_t count, const double *a, const double *b);
/* All overlapping squares of side x side cells, each with all its inner and outer faces, on the host. */
plu_macros cavity_squares(int32_t n, int32_t side);

#define VANKA_OK(vanka, call) PLU_REQUIRE(PLU_EXPECT_THAT((call) == PLU_OK, "%s", plu_vanka_message(vanka)))
