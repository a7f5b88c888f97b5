/* scanner.h: takes words and numbers, as text or binary, from a file that is in memory.
 * The first failure is kept. After it every call gives zero or nothing, so only loops need to look at the status. */
#pragma once
#include "base/list.h"
#include "io/lines.h"

/* How a number is stored in binary. */
typedef struct {
    enum { PLU_NO_NUMBER, PLU_SIGNED, PLU_UNSIGNED, PLU_FLOATING } kind;
    int bytes;
} plu_stored_as;

#define PLU_AS_INT ((plu_stored_as){PLU_SIGNED, 4})
#define PLU_AS_DOUBLE ((plu_stored_as){PLU_FLOATING, 8})

typedef struct {
    plu_context *context;
    const plu_lines *file; /* for messages */
    const char *begin, *at, *end;
    int64_t line; /* for messages; 0 to count the lines up to `at` */
    bool binary, big_endian;
    plu_status status;
} plu_scanner;

static inline bool plu_scanning(const plu_scanner *s) { return s->status == PLU_OK; }
/* Keeps a status if it is the first failure. Returns whether there has been none. */
static inline bool plu_scan_keep(plu_scanner *s, plu_status status) {
    if (plu_scanning(s)) s->status = status;
    return status == PLU_OK && plu_scanning(s);
}
void plu_scan_fail(plu_scanner *s, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define PLU_SCAN_APPEND(s, list, ...)                                                                                  \
    (plu_scanning(s) && plu_scan_keep((s), PLU_APPEND((s)->context, list, __VA_ARGS__)))

plu_span plu_scan_word(plu_scanner *s); /* empty at the end */
/* Takes the next word if it is this lower-case one. */
bool plu_scan_is(plu_scanner *s, const char *word);
/* The rest of the line, without outer blanks. Moves to the start of the next. */
plu_span plu_scan_line(plu_scanner *s);
void plu_scan_skip(plu_scanner *s, int64_t bytes);

/* May be infinite or NaN. */
double plu_scan_real(plu_scanner *s, plu_stored_as as);
int64_t plu_scan_integer(plu_scanner *s, plu_stored_as as);
/* An integer from 0 to INT32_MAX - 1. The second takes it as text even in a binary file. */
int32_t plu_scan_count(plu_scanner *s, plu_stored_as as);
int32_t plu_scan_written_count(plu_scanner *s);
/* Replaces the list's contents. */
void plu_scan_reals(plu_scanner *s, plu_stored_as as, int64_t count, plu_reals *reals);
/* Refuses a number that is not whole, or outside 0 to bound - 1. `what` names it. */
int64_t plu_scan_index(plu_scanner *s, double number, int64_t bound, const char *what);
