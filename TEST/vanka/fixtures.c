/* fixtures.c: see fixtures.h. */
#include "fixtures.h"
#include "matrix/view.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum { MOST_BLOCKS = 4096 };

plu_memory memory;
static plu_handle *handle;
static plu_space *space;
static struct {
    plu_space *space;
    void *address;
} blocks[MOST_BLOCKS];
static int block_count;

void begin(int argc, char **argv) {
    memory = strcmp(plu_test_device(argc, argv), "gpu") == 0 ? PLU_DEVICE : PLU_HOST;
    handle = plu_handle_new(NULL, sizeof *handle);
    PLU_REQUIRE(handle && plu_reach(handle, memory, &space) == PLU_OK);
}

void tidy(void) {
    for (; block_count > 0; block_count--)
        plu_space_free(blocks[block_count - 1].space, blocks[block_count - 1].address);
}

int finish(void) {
    tidy();
    plu_handle_delete(handle);
    return plu_test_finish();
}

bool is_emulated(void) { return memory == PLU_DEVICE && PLU_TEST_EMULATED; }

static void *allocate(plu_space *in, int64_t count, size_t size) {
    PLU_REQUIRE(block_count < MOST_BLOCKS && plu_space_new(in, &blocks[block_count].address, count, size) == PLU_OK);
    blocks[block_count].space = in;
    return blocks[block_count++].address;
}

void *zeros(int64_t count, size_t size) {
    return memset(allocate(&handle->host, count, size), 0, (size_t)count * size);
}

void *placed(const void *host, int64_t count, size_t size) {
    void *copy = allocate(space, count, size);
    PLU_REQUIRE(plu_copy_bytes(handle, copy, memory, host, PLU_HOST, (size_t)count * size) == PLU_OK);
    return copy;
}

void *fetched(const void *array, int64_t count, size_t size) {
    void *copy = zeros(count, size);
    PLU_REQUIRE(plu_copy_bytes(handle, copy, PLU_HOST, array, memory, (size_t)count * size) == PLU_OK);
    return copy;
}

void *placed_indices(const int32_t *host, int64_t count, plu_index_type type) {
    if (type == PLU_INT32) return placed(host, count, sizeof *host);
    int64_t *wide = zeros(count, sizeof *wide);
    for (int64_t k = 0; k < count; k++) wide[k] = host[k];
    return placed(wide, count, sizeof *wide);
}

plu_dense placed_vector(const double *host, int64_t n, plu_type type) {
    void *values = zeros(n, plu_type_size(type));
    for (int64_t k = 0; host && k < n; k++) plu_value_put(values, type, k, host[k]);
    return (plu_dense){
        .rows = n, .cols = 1, .values = placed(values, n, plu_type_size(type)), .type = type, .memory = memory};
}

plu_sparse placed_matrix(const plu_sparse *a, plu_type type, plu_index_type index_type) {
    plu_sparse view = *a;
    view.row = placed_indices(a->row, plu_row_array_length(a), index_type);
    view.col = placed_indices(a->col, plu_col_array_length(a), index_type);
    view.values = placed_vector(a->values, a->nnz, type).values;
    view.type = type, view.index_type = index_type, view.memory = memory;
    return view;
}

double *fetched_vector(const plu_dense *x) {
    const void *values = fetched(x->values, x->rows, plu_type_size(x->type));
    double *real = zeros(x->rows, sizeof *real);
    for (int64_t k = 0; k < x->rows; k++) real[k] = creal(plu_value_at(values, x->type, k));
    return real;
}

plu_sparse compressed(int32_t rows, int32_t cols, const double *dense) {
    int32_t *start = zeros(rows + 1, sizeof *start), *col = zeros((int64_t)rows * cols, sizeof *col), count = 0;
    double *values = zeros((int64_t)rows * cols, sizeof *values);
    for (int32_t i = 0; i < rows; start[++i] = count)
        for (int32_t j = 0; j < cols; j++)
            if (dense[i * cols + j] != 0) col[count] = j, values[count++] = dense[i * cols + j];
    return (plu_sparse){.rows = rows, .cols = cols, .nnz = count, .row = start, .col = col, .values = values};
}

plu_vanka *new_vanka(const char *damping, const char *steps) {
    plu_vanka *vanka = NULL;
    PLU_REQUIRE(plu_vanka_create(&vanka) == PLU_OK);
    VANKA_OK(vanka, plu_vanka_set(vanka, "damping", damping));
    VANKA_OK(vanka, plu_vanka_set(vanka, "steps", steps));
    return vanka;
}

double vanka_result(plu_vanka *vanka, const char *key) {
    double value = NAN;
    VANKA_OK(vanka, plu_vanka_get(vanka, key, &value));
    return value;
}

double gmres_result(plu_gmres *gmres, const char *key) {
    double value = NAN;
    PLU_REQUIRE(plu_gmres_get(gmres, key, &value) == PLU_OK);
    return value;
}

double *dense_w(plu_vanka *vanka, plu_type type) {
    int64_t n = (int64_t)vanka_result(vanka, "unknowns"), entries = (int64_t)vanka_result(vanka, "entries");
    int64_t *start = zeros(n + 1, sizeof *start);
    int32_t *col = zeros(entries, sizeof *col);
    double *dense = zeros(n * n, sizeof *dense);
    const plu_dense values = placed_vector(NULL, entries, type);
    VANKA_OK(vanka, plu_vanka_matrix(vanka, PLU_HOST, start, col, NULL));
    VANKA_OK(vanka, plu_vanka_matrix(vanka, memory, NULL, NULL, values.values));
    const double *real = fetched_vector(&values);
    for (int64_t i = 0; i < n; i++)
        for (int64_t p = start[i]; p < start[i + 1]; p++) {
            PLU_REQUIRE(p == start[i] || col[p] > col[p - 1]);
            dense[i * n + col[p]] = real[p];
        }
    return dense;
}

double distance(int64_t count, const double *a, const double *b) {
    double gap = 0, size = 0;
    for (int64_t k = 0; k < count; k++) {
        if (!isfinite(a[k] - b[k])) return INFINITY;
        gap = fmax(gap, fabs(a[k] - b[k])), size = fmax(size, fabs(b[k]));
    }
    return gap == 0 ? 0 : gap / size;
}

plu_macros cavity_squares(int32_t n, int32_t side) {
    int32_t places = n - side + 1, count = places * places, end = 0;
    int32_t *start = zeros(count + 1, sizeof *start), *index = zeros(3 * count * side * (side + 1), sizeof *index);
    for (int32_t m = 0; m < count; start[++m] = end) {
        const int32_t corner[2] = {m % places, m / places};
        for (int k = 0; k < 2 * side * (side + 1); k++) {
            int c = k % 2;
            index[end] = cavity_velocity(n, c, corner[c] + k / 2 / side, corner[1 - c] + k / 2 % side);
            end += index[end] >= 0;
        }
        for (int k = 0; k < side * side; k++)
            index[end++] = cavity_pressure(n, 0, corner[0] + k % side, corner[1] + k / side);
    }
    return (plu_macros){.count = count, .start = start, .index = index};
}
