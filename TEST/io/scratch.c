/* scratch.c: see scratch.h. */
#include "io/scratch.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[1024];

static int visit_files(int (*action)(const char *name)) {
    int count = 0;
    DIR *listing = opendir(".");
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        if (action) (void)action(entry->d_name);
        count++;
    }
    if (listing) (void)closedir(listing);
    return count;
}

static void leave(void) {
    if (chdir(folder) == 0) (void)visit_files(remove);
    (void)rmdir(folder);
}

void scratch_enter(void) {
    const char *parent = getenv("TMPDIR");
    /* Each file written is synchronized, which is slow on a disk. */
    if (!parent || *parent != '/') parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
    (void)snprintf(folder, sizeof folder, "%s/panellu-XXXXXX", parent);
    PLU_REQUIRE(mkdtemp(folder) && chdir(folder) == 0 && atexit(leave) == 0);
}

int scratch_file_count(void) { return visit_files(NULL); }

void scratch_put(const char *name, const void *bytes, size_t count) {
    (void)remove(name); /* some file systems write a truncated file to disk at once */
    FILE *file = fopen(name, "wb");
    PLU_REQUIRE(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

void scratch_put_text(const char *name, const char *text) { scratch_put(name, text, strlen(text)); }

char *scratch_get(const char *name, size_t *count) {
    static char bytes[1 << 20];
    FILE *file = fopen(name, "rb");
    PLU_REQUIRE(file != NULL);
    size_t length = fread(bytes, 1, sizeof bytes - 1, file);
    (void)fclose(file);
    bytes[length] = '\0';
    if (count) *count = length;
    return bytes;
}

static void show_value(FILE *to, const double *values, int64_t k, plu_type type) {
    if (!values)
        (void)fputc('x', to);
    else if (type == PLU_DOUBLE)
        (void)fprintf(to, "%.15g", values[k]);
    else
        (void)fprintf(to, "%.15g%+.15gi", values[2 * k] + 0.0, values[2 * k + 1] + 0.0);
}

const char *scratch_show(plu_system *system) {
    static char text[4096];
    const plu_sparse *a = plu_system_matrix(system);
    const int32_t *start = a->row, *col = a->col;
    plu_dense b;
    text[0] = '\0';
    FILE *to = fmemopen(text, sizeof text, "w");
    PLU_REQUIRE(to && plu_system_rhs(system, &b) == PLU_OK);
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t j = 0, k = start[i]; j < a->cols; j++) {
            (void)fputs(j > 0 ? " " : i > 0 ? "; " : "", to);
            if (k < start[i + 1] && col[k] == j)
                show_value(to, a->values, k++, a->type);
            else
                (void)fputc('.', to);
        }
    for (int64_t i = 0; i < b.rows; i++)
        for (int64_t j = 0; j < b.cols; j++) {
            (void)fputs(j > 0 ? " " : i > 0 ? "; " : " | ", to);
            show_value(to, b.values, j * b.ld + i, b.type);
        }
    (void)fclose(to);
    return text;
}

bool scratch_same_matrix(const plu_system *one, const plu_system *other) {
    const plu_sparse *a = plu_system_matrix(one), *b = plu_system_matrix(other);
    size_t nnz = (size_t)a->nnz, size = a->type == PLU_DOUBLE ? sizeof(double) : 2 * sizeof(double);
    if (a->rows != b->rows || a->cols != b->cols || a->nnz != b->nnz || !a->values != !b->values) return false;
    return memcmp(a->row, b->row, ((size_t)a->rows + 1) * sizeof(int32_t)) == 0 &&
           memcmp(a->col, b->col, nnz * sizeof(int32_t)) == 0 &&
           (!a->values || (a->type == b->type && memcmp(a->values, b->values, nnz * size) == 0));
}

static void *allocate(void *self, size_t bytes) {
    scratch_budget *budget = self;
    void *block = NULL;
    budget->total += bytes;
    return budget->total <= budget->most && posix_memalign(&block, 64, bytes) == 0 ? block : NULL;
}

static void release(void *self, void *block) {
    (void)self;
    free(block);
}

plu_heap scratch_heap(scratch_budget *budget) { return (plu_heap){allocate, release, budget}; }
