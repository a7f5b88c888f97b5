/* gallery.c: the gallery's matrices have the sizes and norms of the benchmark suite, and coordinates that fit them. */
#include "panellu_io.h"
#include "support/check.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    int64_t n, nnz;
    double norm;
} suite[] = {{"cd2d_100", 10000, 49600, 449.2521563666},        {"cd3d_64", 262144, 1810432, 3323.957544855},
             {"elast3d_40", 192000, 14787288, 2426.723162593},  {"helm3d_64", 262144, 1810432, 3128.012314558},
             {"stokes2d_400", 479199, 2869600, 2769.831041779}, {"cloud2d_700", 490000, 15786235, 1434.180758761},
             {"cloud3d_50", 125000, 5843355, 905.5248935155}};

static double frobenius_norm(const plu_sparse *a) {
    const double *values = a->values;
    long double sum = 0;
    for (int64_t k = 0; k < a->nnz * (a->type == PLU_DOUBLE ? 1 : 2); k++) sum += values[k] * values[k];
    return (double)sqrtl(sum);
}

/* Columns ascend, and each entry joins unknowns at most `reach` apart. */
static void check_stencils(plu_system *system, const char *name, int dim, double reach) {
    plu_dense points;
    PLU_REQUIRE(plu_system_generate(system, name) == PLU_OK && plu_system_coordinates(system, &points) == PLU_OK);
    const plu_sparse *a = plu_system_matrix(system);
    const int32_t *start = a->row, *col = a->col;
    const double *x = points.values;
    double farthest = 0;
    PLU_REQUIRE(points.rows == a->rows && points.cols == dim);
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++) {
            double distance = 0;
            PLU_REQUIRE(col[k] >= 0 && col[k] < a->cols && (k == start[i] || col[k] > col[k - 1]));
            for (int axis = 0; axis < dim; axis++)
                distance = hypot(distance, x[axis * points.ld + i] - x[axis * points.ld + col[k]]);
            farthest = fmax(farthest, distance);
        }
    PLU_EXPECT_THAT(farthest <= reach && farthest > 0.9 * reach, "%s reaches %g", name, farthest);
}

static void expect_refusal(plu_system *system, const char *name, const char *cause) {
    PLU_EXPECT(plu_system_generate(system, name) == PLU_ERR_ARG);
    PLU_EXPECT_THAT(strstr(plu_system_message(system), cause), "%s", plu_system_message(system));
}

int main(void) {
    plu_system *system = NULL;
    plu_dense points;
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK);
    PLU_EXPECT(plu_system_coordinates(system, &points) == PLU_ERR_ARG);
    for (size_t k = 0; k < sizeof suite / sizeof *suite; k++) {
        PLU_REQUIRE(plu_system_generate(system, suite[k].name) == PLU_OK);
        const plu_sparse *a = plu_system_matrix(system);
        PLU_EXPECT_THAT(a->rows == suite[k].n && a->nnz == suite[k].nnz, "%s: size", suite[k].name);
        PLU_EXPECT_THAT(fabs(frobenius_norm(a) / suite[k].norm - 1) < 1e-12, "%s: norm", suite[k].name);
    }
    check_stencils(system, "cd2d_5", 2, 1);
    check_stencils(system, "cd3d_2", 3, 1);
    check_stencils(system, "helm3d_3", 3, 1);
    check_stencils(system, "elast3d_3", 3, 1.74);
    check_stencils(system, "stokes2d_5", 2, 1);
    check_stencils(system, "cloud2d_9", 2, 3.1);
    check_stencils(system, "cloud3d_6", 3, 2.3);
    expect_refusal(system, "poisson_9", "cd2d, cd3d");
    expect_refusal(system, "cd2d", "as in cd2d_20");
    expect_refusal(system, "cd2d_-4", "whole number");
    expect_refusal(system, "stokes2d_1", "from 2 up");
    expect_refusal(system, "cd3d_99999999999999999999", "too large");
    plu_system_destroy(system);
    return plu_test_finish();
}
