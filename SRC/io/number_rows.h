/* number_rows.h: the lines of a file of nothing but numbers, parted by blanks, commas or semicolons. */
#pragma once
#include "io/reading.h"

/* The first line may be one of sizes, and so have a width of its own. */
typedef struct {
    plu_reals numbers;
    PLU_LIST(int64_t) lines; /* the number of each in the file */
    int first_width, width;
} plu_number_rows;

static inline const double *plu_number_row(const plu_number_rows *rows, int64_t k) {
    return rows->numbers.item + (k == 0 ? 0 : rows->first_width + (k - 1) * rows->width);
}

bool plu_starts_with_number(plu_span line);
/* Starts at the current line, which must start with a number. Free the rows, at first zeroed, even if this fails. */
plu_status plu_read_number_rows(plu_reading *reading, plu_number_rows *rows);
void plu_number_rows_free(plu_context *context, plu_number_rows *rows);
