/* read_text.c: reads a matrix in any of the text formats, as a whole one even if only a triangle is stored. */
#include "io/matrix_formats.h"

/* A file labelled symmetric that has entries on both sides of the diagonal is clear in two cases only: each has its
 * mirror image stored too, or none has. */
static plu_status settle_triangles(plu_reading *reading) {
    plu_entries *matrix = &reading->contents->matrix;
    int64_t paired = -1, single = -1;
    PLU_CHECK(plu_entries_sort(reading->context, matrix));
    for (int64_t k = matrix->count - 1; k >= 0; k--)
        if (matrix->row[k] != matrix->col[k])
            *(plu_entries_has(matrix, matrix->col[k], matrix->row[k]) ? &paired : &single) = k;
    if (paired < 0) return PLU_OK;
    reading->lines.number = PLU_MAX(reading->line_below, reading->line_above);
    if (single >= 0)
        return plu_lines_fail(&reading->lines,
                              "the matrix is labelled %s, but (%d, %d) is stored with its mirror image and (%d, %d) "
                              "without; store one triangle, or label it general",
                              plu_symmetry_name(reading->contents->facts.symmetry), matrix->row[paired] + 1,
                              matrix->col[paired] + 1, matrix->row[single] + 1, matrix->col[single] + 1);
    plu_reading_warn(reading, "the label promises one triangle, but both are stored; they are taken as they are");
    reading->contents->facts.symmetry = PLU_GENERAL;
    return PLU_OK;
}

plu_status plu_read_text(plu_reading *reading) {
    plu_lines *lines = &reading->lines;
    PLU_CHECK(plu_lines_refuse_binary(lines));
    PLU_CHECK(plu_lines_next(lines));
    if (lines->ended) return plu_lines_fail(lines, "the file is empty");
    /* Comments may precede a banner, and a title may look like one. */
    while (!plu_is_market_banner(lines->line) && plu_is_comment(lines->line)) PLU_CHECK(plu_lines_next(lines));
    if (plu_is_market_banner(lines->line))
        PLU_CHECK(plu_read_market(reading));
    else
        PLU_CHECK(plu_is_plain(lines) ? plu_read_plain(reading) : plu_read_boeing(reading));
    if (reading->line_below > 0 && reading->line_above > 0) PLU_CHECK(settle_triangles(reading));
    plu_contents *contents = reading->contents;
    if (contents->facts.symmetry == PLU_GENERAL) return PLU_OK;
    return plu_entries_mirror(reading->context, &contents->matrix, contents->facts.symmetry);
}
