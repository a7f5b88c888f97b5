/* memory.c: allocates and frees what callers own. They hand over and take back blocks of plain malloc. */
#include "memory.h"

void *plu_slu_allocate(int64_t count, size_t size, bool zero) {
    if (count < 0 || (uint64_t)count > SIZE_MAX / size) return NULL;
    size_t items = count > 0 ? (size_t)count : 1;
    return zero ? calloc(items, size) : malloc(items * size);
}

void plu_slu_copy_columns(plu_type type, int64_t rows, int64_t cols, const void *from, int64_t ld_from, void *to,
                          int64_t ld_to) {
    if (rows <= 0 || !from || !to) return;
    size_t size = plu_slu_size(type);
    for (int64_t j = 0; j < cols; j++)
        memmove((char *)to + (size_t)(j * ld_to) * size, (const char *)from + (size_t)(j * ld_from) * size,
                (size_t)rows * size);
}

void *superlu_malloc_dist(size_t bytes) { return malloc(bytes > 0 ? bytes : 1); }
void superlu_free_dist(void *block) { free(block); }
int_t *intMalloc_dist(int_t count) { return plu_slu_allocate(count, sizeof(int_t), false); }
int_t *intCalloc_dist(int_t count) { return plu_slu_allocate(count, sizeof(int_t), true); }
int *int32Malloc_dist(int count) { return plu_slu_allocate(count, sizeof(int), false); }
int *int32Calloc_dist(int count) { return plu_slu_allocate(count, sizeof(int), true); }

void Destroy_SuperMatrix_Store_dist(SuperMatrix *A) {
    if (!A) return;
    free(A->Store);
    A->Store = NULL;
}

void Destroy_CompRowLoc_Matrix_dist(SuperMatrix *A) {
    const NRformat_loc *store = A ? A->Store : NULL;
    if (!store) return;
    free(store->nzval);
    free(store->rowptr);
    free(store->colind);
    Destroy_SuperMatrix_Store_dist(A);
}

void Destroy_CompCol_Matrix_dist(SuperMatrix *A) {
    const NCformat *store = A ? A->Store : NULL;
    if (!store) return;
    free(store->nzval);
    free(store->rowind);
    free(store->colptr);
    Destroy_SuperMatrix_Store_dist(A);
}
