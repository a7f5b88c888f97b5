/* read.c: see read.h. */
#include "read.h"
#include "panellu_io.h"
#include "read_triplets.h"
#include "refuse.h"

#include <sys/stat.h>

static bool allocate(plu_slu_columns *a, plu_type type) {
    NCformat *store = &a->store;
    store->nzval = plu_slu_allocate(store->nnz, plu_slu_size(type), false);
    return store->nzval && PLU_SLU_NEW(store->rowind, store->nnz) && PLU_SLU_NEW(store->colptr, (int64_t)a->n + 2);
}

/* While the columns are being filled, colptr[j + 1] is where the next entry of column j goes. */
static bool compress(const plu_slu_triplets *t, plu_type type, plu_slu_columns *a) {
    NCformat *store = &a->store;
    a->m = t->m;
    a->n = t->n;
    store->nnz = t->count;
    if (!allocate(a, type)) return plu_slu_refuse("out of memory");
    for (int_t k = 0; k < t->count; k++) store->colptr[(int64_t)t->entries[k].col + 2]++;
    for (int64_t j = 0; j < t->n; j++) store->colptr[j + 2] += store->colptr[j + 1];
    for (int_t k = 0; k < t->count; k++) {
        int_t at = store->colptr[t->entries[k].col + 1]++;
        store->rowind[at] = t->entries[k].row;
        plu_slu_put(store->nzval, type, at, t->entries[k].value);
    }
    return true;
}

static bool list_entries(const plu_sparse *a, plu_type type, plu_slu_triplets *t) {
    const int32_t *start = a->row, *col = a->col;
    if (!a->values && a->nnz > 0) return plu_slu_refuse("the file holds a pattern without values");
    if (a->type == PLU_COMPLEX_DOUBLE && type != PLU_COMPLEX_DOUBLE)
        return plu_slu_refuse("the file is complex, and this reader is for real matrices");
    *t = (plu_slu_triplets){.m = (int_t)a->rows, .n = (int_t)a->cols, .count = (int_t)a->nnz};
    if (!PLU_SLU_NEW(t->entries, a->nnz)) return plu_slu_refuse("out of memory");
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++)
            t->entries[k] = (plu_slu_entry){i, col[k], plu_slu_get(a->values, a->type, k)};
    return true;
}

/* PanelLU's reader takes a path, and /dev/fd has one for every open file. */
static bool read_from_start(FILE *file, plu_type type, plu_slu_triplets *t) {
    plu_system *system = NULL;
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    if (plu_system_create(&system) != PLU_OK) return plu_slu_refuse("out of memory");
    bool read = plu_system_read(system, path) == PLU_OK ? list_entries(plu_system_matrix(system), type, t)
                                                        : plu_slu_refuse("%s", plu_system_message(system));
    plu_system_destroy(system);
    return read;
}

/* What is left of a pipe, of a stream in memory or of a file that has been begun goes through a temporary file. */
static bool read_described(FILE *file, plu_type type, plu_slu_triplets *t) {
    struct stat facts;
    if (fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode) && ftell(file) == 0)
        return read_from_start(file, type, t);
    FILE *rest = tmpfile();
    char chunk[BUFSIZ];
    if (!rest) return plu_slu_refuse("there is no temporary file to hold the stream");
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, file)) > 0;) (void)fwrite(chunk, 1, count, rest);
    bool copied = !ferror(file) && !ferror(rest) && fseek(rest, 0, SEEK_SET) == 0;
    bool read = copied ? read_from_start(rest, type, t) : plu_slu_refuse("the stream cannot be copied");
    (void)fclose(rest);
    return read;
}

static bool take(FILE *file, void *items, size_t size, int64_t count) {
    return fread(items, size, (size_t)count, file) == (size_t)count;
}

static bool read_binary(FILE *file, plu_type type, plu_slu_columns *a) {
    NCformat *s = &a->store;
    if (!take(file, &a->n, sizeof a->n, 1) || !take(file, &s->nnz, sizeof s->nnz, 1) || a->n < 0 || s->nnz < 0 ||
        a->n > INT_MAX - 1)
        return plu_slu_refuse("the file does not begin with n and nnz as %zu-byte integers", sizeof(int_t));
    a->m = a->n;
    if (!allocate(a, type)) return plu_slu_refuse("out of memory for " IFMT " entries", s->nnz);
    if (!take(file, s->colptr, sizeof(int_t), a->n + 1) || !take(file, s->rowind, sizeof(int_t), s->nnz) ||
        !take(file, s->nzval, plu_slu_size(type), s->nnz) || fgetc(file) != EOF)
        return plu_slu_refuse("the file's length does not fit " IFMT " columns and " IFMT " entries of %zu bytes", a->n,
                              s->nnz, plu_slu_size(type));
    bool sound = s->colptr[0] == 0 && s->colptr[a->n] == s->nnz;
    for (int_t j = 0; j < a->n; j++) sound &= s->colptr[j] <= s->colptr[j + 1];
    for (int_t k = 0; k < s->nnz; k++) sound &= s->rowind[k] >= 0 && s->rowind[k] < a->n;
    return sound || plu_slu_refuse("colptr does not rise from 0 to nnz, or a row is outside 0 to n - 1");
}

static bool read_text(FILE *file, plu_slu_format format, plu_type type, plu_slu_columns *a) {
    plu_slu_triplets t = {0};
    bool read = format == PLU_SLU_DESCRIBED
                    ? read_described(file, type, &t)
                    : plu_slu_read_triplets(file, format == PLU_SLU_TRIPLETS, type == PLU_COMPLEX_DOUBLE, &t);
    read = read && compress(&t, type, a);
    free(t.entries);
    return read;
}

plu_slu_columns plu_slu_read(FILE *file, plu_slu_format format, plu_type type) {
    plu_slu_columns a = {0};
    if (!file)
        (void)plu_slu_refuse("the file is not open");
    else if (format == PLU_SLU_BINARY ? read_binary(file, type, &a) : read_text(file, format, type, &a))
        return a;
    free(a.store.nzval);
    free(a.store.rowind);
    free(a.store.colptr);
    return (plu_slu_columns){.m = -1, .n = -1};
}
