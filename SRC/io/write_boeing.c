/* write_boeing.c: writes Harwell-Boeing and Rutherford-Boeing. Lines have at most 80 columns, and a blank leads every
 * field, so that readers that split at blanks take the file too. */
#include "io/matrix_formats.h"

#include <stdio.h>
#include <string.h>

enum { COLUMNS = 80, REAL_WIDTH = 25, POINTERS = 0, INDICES, VALUES, RHS, BLOCKS };

typedef struct {
    int64_t count;
    int width, per_line;
    char format[24];
} block;

static block integer_block(int64_t count, int64_t largest) {
    char digits[PLU_NUMBER_MAX];
    block b = {count, .width = plu_format_integer(digits, largest) + 1};
    b.per_line = COLUMNS / b.width;
    (void)snprintf(b.format, sizeof b.format, "(%dI%d)", b.per_line % 100, b.width % 100);
    return b;
}

static block real_block(int64_t count) { return (block){count, REAL_WIDTH, COLUMNS / REAL_WIDTH, "(3E25.16)"}; }

static void put_field(plu_output *output, const block *b, int64_t k, const char *text, int length) {
    static const char blanks[REAL_WIDTH + 1] = "                         ";
    plu_output_write(output, blanks, (size_t)(b->width - length));
    plu_output_write(output, text, (size_t)length);
    if ((k + 1) % b->per_line == 0 || k + 1 == b->count) plu_output_write(output, "\n", 1);
}

static void write_integers(plu_output *output, const block *b, const int32_t *from_zero) {
    char text[PLU_NUMBER_MAX];
    for (int64_t k = 0; k < b->count && output->status == PLU_OK; k++)
        put_field(output, b, k, text, plu_format_integer(text, (int64_t)from_zero[k] + 1));
}

static void write_reals(plu_output *output, const block *b, const double *values) {
    char text[PLU_NUMBER_MAX];
    for (int64_t k = 0; k < b->count && output->status == PLU_OK; k++)
        put_field(output, b, k, text, plu_format_scientific(text, values[k]));
}

/* A title that starts like a comment or a banner would be taken for one. */
static void write_title(plu_output *output, const char *title) {
    char line[COLUMNS + 2];
    title += strspn(title, "%# ");
    (void)snprintf(line, sizeof line, "%-72.72s%-8s\n", *title ? title : "Sparse matrix", "PANELLU");
    plu_output_text(output, line);
}

static void write_line_counts(plu_output *output, const block blocks[BLOCKS], bool rutherford) {
    char text[PLU_NUMBER_MAX];
    int64_t lines[1 + BLOCKS] = {0};
    for (int k = 0; k < BLOCKS; k++) lines[0] += lines[1 + k] = plu_ceil_div(blocks[k].count, blocks[k].per_line);
    block counts = {rutherford ? BLOCKS : 1 + BLOCKS, 14, 1 + BLOCKS, ""};
    for (int k = 0; k < counts.count; k++) put_field(output, &counts, k, text, plu_format_integer(text, lines[k]));
}

static void write_header(plu_output *output, const plu_matrix_output *what, const block blocks[BLOCKS],
                         bool rutherford) {
    const plu_entries *entries = &what->entries;
    char line[2 * COLUMNS], type[4] = {"PRC"[entries->width], "USHZ"[what->symmetry], 'A'};
    if (entries->rows != entries->cols) type[1] = 'R';
    for (int k = 0; rutherford && k < 3; k++) type[k] = plu_lower(type[k]);
    write_title(output, what->title);
    write_line_counts(output, blocks, rutherford);
    (void)snprintf(line, sizeof line, "%-14s%14d%14d%14" PRId64 "%14d\n", type, entries->rows, entries->cols,
                   entries->count, 0);
    plu_output_text(output, line);
    (void)snprintf(line, sizeof line, "%-16s%-16s%-20s%-20s\n", blocks[POINTERS].format, blocks[INDICES].format,
                   entries->width > 0 ? blocks[VALUES].format : "", blocks[RHS].count > 0 ? blocks[RHS].format : "");
    plu_output_text(output, line);
    (void)snprintf(line, sizeof line, "%-14s%14" PRId64 "%14d\n", "F", what->rhs.cols, 0);
    if (blocks[RHS].count > 0) plu_output_text(output, line);
}

plu_status plu_write_boeing(plu_output *output, const plu_matrix_output *what, bool rutherford) {
    const plu_entries *entries = &what->entries;
    plu_entries transposed = *entries;
    int32_t *start = NULL;
    plu_entries_transpose(&transposed);
    PLU_CHECK(plu_entries_starts(output->context, &transposed, &start));
    const block blocks[BLOCKS] = {
        integer_block((int64_t)entries->cols + 1, entries->count + 1), integer_block(entries->count, entries->rows),
        real_block(entries->count * entries->width), real_block(what->rhs.rows * what->rhs.cols * entries->width)};
    write_header(output, what, blocks, rutherford);
    write_integers(output, &blocks[POINTERS], start);
    write_integers(output, &blocks[INDICES], entries->row);
    write_reals(output, &blocks[VALUES], entries->values);
    write_reals(output, &blocks[RHS], what->rhs.values);
    plu_free(output->context, start);
    return PLU_OK;
}
