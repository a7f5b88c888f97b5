/* write_market.c: writes Matrix Market. */
#include "io/matrix_formats.h"

#include <stdio.h>

static void write_header(plu_output *output, const plu_matrix_output *what) {
    static const char *const fields[] = {"pattern", "real", "complex"};
    const plu_entries *entries = &what->entries;
    char line[128];
    (void)snprintf(line, sizeof line, "%%%%MatrixMarket matrix %s %s %s\n", what->dense ? "array" : "coordinate",
                   fields[entries->width], plu_symmetry_name(what->symmetry));
    plu_output_text(output, line);
    (void)snprintf(line, sizeof line, "%% %s\n", what->title);
    if (*what->title) plu_output_text(output, line);
    plu_output_integer(output, entries->rows, ' ');
    plu_output_integer(output, entries->cols, what->dense ? '\n' : ' ');
    if (!what->dense) plu_output_integer(output, entries->count, '\n');
}

void plu_write_market(plu_output *output, const plu_matrix_output *what) {
    const plu_entries *entries = &what->entries;
    int width = entries->width;
    write_header(output, what);
    for (int64_t k = 0; k < entries->count && output->status == PLU_OK; k++) {
        if (!what->dense) {
            plu_output_integer(output, entries->row[k] + 1, ' ');
            plu_output_integer(output, entries->col[k] + 1, width > 0 ? ' ' : '\n');
        }
        for (int part = 0; part < width; part++)
            plu_output_real(output, entries->values[k * width + part], part + 1 < width ? ' ' : '\n');
    }
}
