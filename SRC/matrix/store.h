/* store.h: the library's own copy of a caller's matrix, in a space, which takes new values without allocating. */
#pragma once
#include "matrix/kernels.h"

/* What tells one pattern from another. */
typedef struct {
    plu_sparse view; /* without its arrays */
    uint64_t print[2];
} plu_signature;

typedef struct {
    plu_space *space; /* NULL in an empty store */
    const plu_kernels *kernels;
    plu_signature signature;
    plu_scaled scaled;
    bool loaded;         /* it has had values */
    plu_csr left_behind; /* the pattern on the host, once the store has moved */
    plu_value_map map;   /* from the caller's values; without terms if they are in order */
    int64_t terms;
    void *staged; /* the caller's values on their way to the map, if they are in other memory */
    plu_csr transpose;
    plu_value_map transpose_map;
    bool transpose_current;
} plu_store;

/* Allocates the values and scales for a pattern. */
plu_status plu_scaled_allocate(plu_space *space, plu_scaled *s);

/* Below, `reach` is a space that can read the view's arrays. */
PLU_INTERNAL plu_status plu_signature_of(plu_space *reach, const plu_sparse *view, plu_signature *signature);
PLU_INTERNAL bool plu_same_signature(const plu_signature *a, const plu_signature *b);
/* Says so only for the commonest kind of view, which it compares ten times sooner than a signature is taken. */
bool plu_store_has_pattern_of(const plu_store *store, const plu_sparse *view);
/* Likewise, for the values of a view that has the store's signature. */
bool plu_store_has_values_of(const plu_store *store, const plu_sparse *view);

/* Fills an empty store with a view's pattern, in the host's space. The caller closes the store on failure too. */
PLU_INTERNAL plu_status plu_store_open(plu_space *host, plu_space *reach, const plu_sparse *view,
                                       const plu_signature *signature, plu_store *store);
/* The same in a device's space, from a pattern there that the store takes over. It has the view's order. */
plu_status plu_store_adopt(plu_space *device, const plu_kernels *kernels, const plu_csr *pattern,
                           const plu_signature *signature, plu_store *store);
/* From the host to a device, with any values and scales. On failure the store stays as it was. */
plu_status plu_store_move(plu_store *store, plu_space *device, const plu_kernels *kernels);
/* Takes the values of a view that has the store's signature. */
PLU_INTERNAL plu_status plu_store_load(plu_store *store, plu_space *reach, const plu_sparse *view);
/* The bytes that loading such a view has yet to allocate. */
int64_t plu_store_load_bytes(const plu_store *store, const plu_sparse *view);
/* A^T, which is made on first use. */
plu_status plu_store_transpose(plu_store *store, const plu_csr **transpose);
PLU_INTERNAL void plu_store_close(plu_store *store);

/* On the host, wherever the store is. */
plu_csr plu_store_pattern(const plu_store *store);
/* The matrix and its scales on the host: the store's own arrays if they are there. Give it back on failure too. */
plu_status plu_store_borrow(const plu_store *store, plu_scaled *host);
void plu_store_give_back(const plu_store *store, plu_scaled *host);
