/* read.c: reads a matrix file of any format. */
#include "io/read.h"
#include "io/matrix_formats.h"

/* Where right-hand sides are wanted of a file that has a matrix too, the matrix is dropped. */
static plu_status read_bundle(plu_reading *reading) {
    plu_contents *contents = reading->contents;
    const int64_t rows = reading->required_rows;
    reading->required_rows = -1;
    PLU_CHECK(plu_is_petsc(&reading->lines) ? plu_read_petsc(reading) : plu_read_tar(reading));
    if (rows < 0) return PLU_OK;
    if (contents->rhs.cols > 0) plu_entries_move(reading->context, &contents->matrix, &contents->rhs);
    reading->required_rows = rows;
    contents->facts.symmetry = PLU_GENERAL;
    return plu_reading_size(reading, contents->matrix.rows, contents->matrix.cols, contents->matrix.count);
}

plu_status plu_read_contents(plu_context *context, const char *path, int64_t rows, plu_contents *contents) {
    plu_reading reading = {.context = context, .contents = contents, .required_rows = rows};
    *contents = (plu_contents){0};
    plu_status status = plu_lines_start(context, path, &reading.lines);
    if (status == PLU_OK)
        status = plu_is_petsc(&reading.lines) || plu_is_tar(&reading.lines) ? read_bundle(&reading)
                                                                            : plu_read_text(&reading);
    plu_reading_close(&reading);
    return status;
}
