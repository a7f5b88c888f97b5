/* reading.h: the state and the checks that the readers of all matrix formats share. */
#pragma once
#include "io/batch.h"
#include "io/contents.h"

/* The rows or columns that a file may declare beyond those that its entries can fill. */
enum { PLU_MOST_EMPTY = 1 << 22 };

typedef struct {
    plu_context *context;
    plu_lines lines;
    plu_batch batch;
    plu_contents *contents;
    int64_t required_rows;          /* or -1 */
    int64_t line_below, line_above; /* of the first entry on each side of a symmetric matrix's diagonal, or 0 */
    int64_t values, shortest_value; /* how many have been read, and the least length of one without its sign */
} plu_reading;

static inline bool plu_is_comment(plu_span text) {
    return !plu_span_empty(text) && (*text.begin == '%' || *text.begin == '#');
}

/* Refuses a count of things, each of at least `bytes`, that the file cannot hold or that is over the limit. */
plu_status plu_reading_claim(const plu_reading *reading, int64_t count, int bytes, const char *things);
/* Checks the declared size and gives it to the matrix, whose symmetry must be known. */
plu_status plu_reading_size(plu_reading *reading, int64_t rows, int64_t cols, int64_t entries);
/* Checks an index that counts from 1, and makes it count from 0. `what` is "row" or "column". */
plu_status plu_reading_index(const plu_reading *reading, int64_t given, int32_t bound, const char *what,
                             int32_t *index);
/* Checks a stored entry against the symmetry. */
plu_status plu_reading_check_entry(plu_reading *reading, int32_t row, int32_t col, const double value[2]);
/* Sees the text of each value, and warns if the file seems to be cut within it. */
void plu_reading_note_value(plu_reading *reading, plu_span text);
void plu_reading_title(plu_reading *reading, plu_span text);
/* Notes, about the current line, something that was read in one of several ways. Only the first is kept. */
void plu_reading_warn(plu_reading *reading, const char *text);
/* Releases all but the contents. */
void plu_reading_close(plu_reading *reading);
