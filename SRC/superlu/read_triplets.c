/* read_triplets.c: see read_triplets.h. */
#include "read_triplets.h"
#include "refuse.h"

#include <locale.h>

enum { MOST_NUMBERS = 4 };

typedef struct {
    FILE *file;
    char *text;
    size_t room;
    int64_t line;
    double numbers[MOST_NUMBERS];
    int count; /* on the line; -1 if it holds anything else, and 0 at the end of the file */
} scanner;

static int split_numbers(char *text, double *numbers) {
    static const char gaps[] = " \t\r\n";
    int count = 0;
    for (char *c = text; *c; c++)
        if (*c == 'D' || *c == 'd') *c = 'e'; /* Fortran's exponents */
    for (text += strspn(text, gaps); *text && *text != '%' && *text != '#'; text += strspn(text, gaps)) {
        char *end = text;
        if (count < MOST_NUMBERS) numbers[count++] = strtod(text, &end);
        if (end == text || !strchr(gaps, *end)) return -1;
        text = end;
    }
    return count;
}

static int next_line(scanner *s) {
    static const char mark[] = "\xef\xbb\xbf";
    ssize_t length = 0;
    for (s->count = 0; s->count == 0 && (length = getline(&s->text, &s->room, s->file)) >= 0;) {
        size_t skip = ++s->line == 1 && strncmp(s->text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
        s->count = strlen(s->text) == (size_t)length ? split_numbers(s->text + skip, s->numbers) : -1;
    }
    return s->count;
}

static bool is_count(double x, double limit) { return x >= 0 && x <= limit && x == floor(x); }
static bool is_index(double x) { return is_count(x, INT_MAX - 2); }

static bool read_sizes(scanner *s, plu_slu_triplets *t, double *promised) {
    int count = next_line(s);
    if (count < 2 || count > 3 || !is_index(s->numbers[0]) || !is_index(s->numbers[count - 2]) ||
        !is_count(s->numbers[count - 1], HUGE_VAL))
        return plu_slu_refuse("line %" PRId64 " should hold the rows, the columns and the number of entries", s->line);
    t->m = (int_t)s->numbers[0];
    t->n = (int_t)s->numbers[count - 2];
    *promised = s->numbers[count - 1];
    return true;
}

static bool read_entries(scanner *s, bool is_complex, plu_slu_triplets *t) {
    for (int64_t room = 0; next_line(s) != 0;) {
        if (s->count != 3 + is_complex || !is_index(s->numbers[0]) || !is_index(s->numbers[1]))
            return plu_slu_refuse("line %" PRId64 " should hold a row, a column and %s, with spaces between", s->line,
                                  is_complex ? "a real and an imaginary part" : "a value");
        if (t->count == room) {
            room = 2 * room + 1024;
            plu_slu_entry *grown = (int_t)room == room ? realloc(t->entries, (size_t)room * sizeof *grown) : NULL;
            if (!grown) return plu_slu_refuse("out of memory");
            t->entries = grown;
        }
        t->entries[t->count++] = (plu_slu_entry){(int_t)s->numbers[0], (int_t)s->numbers[1],
                                                 s->numbers[2] + (is_complex ? s->numbers[3] : 0) * (double complex)I};
    }
    return !ferror(s->file) || plu_slu_refuse("reading failed after line %" PRId64, s->line);
}

static bool count_from_zero(bool has_sizes, plu_slu_triplets *t) {
    int_t base = 1;
    for (int_t k = 0; k < t->count; k++)
        if (t->entries[k].row == 0 || t->entries[k].col == 0) base = 0;
    for (int_t k = 0; k < t->count; k++) {
        int_t row = t->entries[k].row -= base, col = t->entries[k].col -= base;
        if (!has_sizes) t->m = t->n = SUPERLU_MAX(t->n, SUPERLU_MAX(row, col) + 1);
        if (row >= t->m || col >= t->n)
            return plu_slu_refuse("(" IFMT ", " IFMT "), counted from " IFMT ", is outside the " IFMT " x " IFMT
                                  " matrix",
                                  row + base, col + base, base, t->m, t->n);
    }
    return true;
}

static bool read_all(scanner *s, bool has_sizes, bool is_complex, plu_slu_triplets *t) {
    double promised = 0;
    if ((has_sizes && !read_sizes(s, t, &promised)) || !read_entries(s, is_complex, t)) return false;
    if (has_sizes && (double)t->count != promised)
        return plu_slu_refuse("the first line promises %.0f entries, and there are " IFMT, promised, t->count);
    if (!has_sizes && t->count == 0) return plu_slu_refuse("the file holds no entries");
    return count_from_zero(has_sizes, t);
}

bool plu_slu_read_triplets(FILE *file, bool has_sizes, bool is_complex, plu_slu_triplets *triplets) {
    scanner s = {.file = file};
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return plu_slu_refuse("out of memory");
    locale_t callers = uselocale(plain);
    bool read = read_all(&s, has_sizes, is_complex, triplets);
    uselocale(callers);
    freelocale(plain);
    free(s.text);
    return read;
}
