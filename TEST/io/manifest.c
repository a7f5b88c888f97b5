/* manifest.c: every public matrix reads to the figures that its manifest gives. */
#include "panellu_io.h"
#include "support/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME, ROWS, COLS, ENTRIES, FIELD, FROBENIUS, SUM, WEIGHTED_SUM, RHS_COUNT, COLUMNS };

static void check_sums(const plu_sparse *a, char *const cell[COLUMNS]) {
    const int32_t *start = a->row, *col = a->col;
    const double *values = a->values;
    int64_t width = a->type == PLU_DOUBLE ? 1 : 2;
    long double squares = 0, sum = 0, weighted = 0, size = 0, weighted_size = 0;
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = start[i]; k < start[i + 1]; k++) {
            long double re = values ? values[k * width] : 1, im = values && width == 2 ? values[2 * k + 1] : 0;
            long double weight = (i + 1.0L) / (col[k] + 2);
            squares += re * re + im * im;
            sum += re, size += fabsl(re);
            weighted += re * weight, weighted_size += fabsl(re) * weight;
        }
    PLU_EXPECT_THAT(fabsl(sqrtl(squares) / strtod(cell[FROBENIUS], NULL) - 1) < 1e-14, "%s: norm", cell[NAME]);
    PLU_EXPECT_THAT(fabsl(sum - strtod(cell[SUM], NULL)) < 1e-15 * size, "%s: sum", cell[NAME]);
    PLU_EXPECT_THAT(fabsl(weighted - strtod(cell[WEIGHTED_SUM], NULL)) < 1e-15 * weighted_size, "%s: weighted sum",
                    cell[NAME]);
}

static void check_file(plu_system *system, const char *path, char *const cell[COLUMNS]) {
    plu_status status = plu_system_read(system, path);
    if (!PLU_EXPECT_THAT(status == PLU_OK, "%s", plu_system_message(system))) return;
    const plu_sparse *a = plu_system_matrix(system);
    const char *field = plu_system_fact(system, "field");
    PLU_EXPECT_THAT(a->rows == strtol(cell[ROWS], NULL, 10) && a->cols == strtol(cell[COLS], NULL, 10) &&
                        a->nnz == strtol(cell[ENTRIES], NULL, 10),
                    "%s: size", path);
    PLU_EXPECT_THAT(strcmp(strcmp(field, "integer") == 0 ? "real" : field, cell[FIELD]) == 0, "%s: field", path);
    PLU_EXPECT_THAT(plu_system_rhs_count(system) == strtol(cell[RHS_COUNT], NULL, 10), "%s: right-hand sides", path);
    check_sums(a, cell);
}

int main(void) {
    const char *folder = plu_test_matrices();
    char path[1024], line[1024];
    plu_system *system = NULL;
    (void)snprintf(path, sizeof path, "%s/MANIFEST.tsv", folder);
    FILE *manifest = fopen(path, "r");
    PLU_REQUIRE(manifest && fgets(line, sizeof line, manifest) && plu_system_create(&system) == PLU_OK);
    while (fgets(line, sizeof line, manifest)) {
        char *cell[COLUMNS], *rest = line;
        for (int k = 0; k < COLUMNS; k++) cell[k] = strsep(&rest, "\t");
        PLU_REQUIRE(rest != NULL);
        (void)snprintf(path, sizeof path, "%s/%s", folder, cell[NAME]);
#ifndef PLU_HAVE_ZLIB
        if (strstr(cell[NAME], ".gz")) continue;
#endif
        check_file(system, path, cell);
    }
    (void)fclose(manifest);
    plu_system_destroy(system);
    return plu_test_finish();
}
