/* manifest.c: see manifest.h. */
#include "support/manifest.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME, ROWS, COLS, ENTRIES, FIELD, FROBENIUS, SUM, WEIGHTED_SUM, RHS_COUNT, EXPECTED, CONDITION = 11, COLUMNS };

/* The texts point into the line. */
static plu_test_listing parse(char *line) {
    char *cell[COLUMNS];
    for (int k = 0; k < COLUMNS; k++) cell[k] = strsep(&line, "\t");
    PLU_REQUIRE(line != NULL);
    return (plu_test_listing){.name = cell[NAME],
                              .field = cell[FIELD],
                              .expected = cell[EXPECTED],
                              .rows = strtol(cell[ROWS], NULL, 10),
                              .cols = strtol(cell[COLS], NULL, 10),
                              .entries = strtol(cell[ENTRIES], NULL, 10),
                              .rhs_count = strtol(cell[RHS_COUNT], NULL, 10),
                              .frobenius = strtod(cell[FROBENIUS], NULL),
                              .sum = strtod(cell[SUM], NULL),
                              .weighted_sum = strtod(cell[WEIGHTED_SUM], NULL),
                              .condition = strtod(cell[CONDITION], NULL)};
}

void plu_test_each_matrix(void (*visit)(const plu_test_listing *listed, plu_system *system)) {
    const char *folder = plu_test_matrices();
    char path[1024], line[1024];
    plu_system *system = NULL;
    (void)snprintf(path, sizeof path, "%s/MANIFEST.tsv", folder);
    FILE *manifest = fopen(path, "r");
    PLU_REQUIRE(manifest && fgets(line, sizeof line, manifest) && plu_system_create(&system) == PLU_OK);
    while (fgets(line, sizeof line, manifest)) {
        const plu_test_listing listed = parse(line);
        (void)snprintf(path, sizeof path, "%s/%s", folder, listed.name);
        plu_status status = plu_system_read(system, path);
        if (PLU_EXPECT_THAT(status == PLU_OK, "%s", plu_system_message(system))) visit(&listed, system);
    }
    (void)fclose(manifest);
    plu_system_destroy(system);
}
