/* twins.c: see twins.h. Rows are compared by 64-bit digests of their neighbours and themselves. */
#include "mpi/analyze/twins.h"
#include "base/fingerprint.h"

#include <string.h>

static plu_status digest_rows(plu_temporaries *w, plu_peers *peers, plu_slab *rows, uint64_t **digest) {
    const plu_csr *a = &rows->a;
    uint64_t *term = NULL, unused = 0;
    PLU_CHECK(PLU_TEMP_ZERO(w, &term, a->cols));
    PLU_CHECK(PLU_TEMP(w, digest, a->cols));
    for (int32_t j = 0; j < a->cols; j++) plu_fingerprint_add(&term[j], &unused, rows->column[j], 0);
    for (int32_t i = 0, own = rows->own; i < a->rows; i++, own++) {
        uint64_t sum = term[own];
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) sum += a->col[k] == own ? 0 : term[a->col[k]];
        (*digest)[own] = sum;
    }
    return PLU_FETCH(peers, rows, *digest);
}

static plu_status compare_rows(plu_temporaries *w, plu_peers *peers, plu_slab *rows, plu_twins *twins) {
    const plu_csr *a = &rows->a;
    uint64_t *digest = NULL;
    PLU_CHECK(digest_rows(w, peers, rows, &digest));
    for (int32_t i = 0, own = rows->own; i < a->rows; i++, own++) {
        int32_t first = own, weight = 1;
        for (int64_t k = a->start[i]; k < a->start[i + 1] && first == own; k++) {
            if (digest[a->col[k]] != digest[own] || a->col[k] == own) continue;
            first = PLU_MIN(first, a->col[k]);
            weight++;
        }
        twins->first[i] = first;
        twins->weight[i] = first == own ? weight : 0;
        twins->any |= weight > 1;
    }
    plu_combine(peers, &twins->any, 1, sizeof twins->any, plu_fold_or);
    return plu_peers_health(peers);
}

static plu_status thin_pattern(plu_temporaries *w, plu_peers *peers, plu_slab *rows, plu_twins *twins) {
    const plu_csr *a = &rows->a;
    plu_csr *thin = &twins->a;
    bool *stays = NULL;
    int64_t most = 0;
    PLU_CHECK(PLU_TEMP(w, &stays, a->cols));
    for (int32_t i = 0; i < a->rows; i++) {
        stays[rows->own + i] = twins->weight[i] > 0;
        if (twins->weight[i] > 0) most += a->start[i + 1] - a->start[i];
    }
    PLU_CHECK(PLU_TEMP(w, &thin->start, (int64_t)a->rows + 1));
    PLU_CHECK(PLU_TEMP(w, &thin->col, most));
    PLU_CHECK(PLU_FETCH(peers, rows, stays));
    int64_t count = thin->start[0] = 0;
    for (int32_t i = 0; i < a->rows; thin->start[++i] = count) {
        for (int64_t k = a->start[i]; twins->weight[i] > 0 && k < a->start[i + 1]; k++) {
            thin->col[count] = a->col[k];
            count += stays[a->col[k]];
        }
    }
    thin->nnz = count;
    return PLU_OK;
}

plu_status plu_twins_find(plu_temporaries *w, plu_peers *peers, plu_slab *rows, plu_twins *twins) {
    plu_temporaries inner = {.context = w->context};
    *twins = (plu_twins){.a = rows->a};
    PLU_CHECK(PLU_TEMP(w, &twins->first, rows->a.rows));
    PLU_CHECK(PLU_TEMP(w, &twins->weight, rows->a.rows));
    PLU_CHECK(plu_temporaries_close(&inner, compare_rows(&inner, peers, rows, twins)));
    return twins->any ? thin_pattern(w, peers, rows, twins) : PLU_OK;
}

plu_status plu_twins_inherit(plu_temporaries *w, plu_peers *peers, plu_slab *rows, const plu_twins *twins, size_t size,
                             void *items) {
    char *all = NULL;
    if (!twins->any) return PLU_OK;
    PLU_CHECK(PLU_TEMP(w, &all, rows->a.cols * (int64_t)size));
    memcpy(all + (size_t)rows->own * size, items, (size_t)rows->a.rows * size);
    PLU_CHECK(plu_slab_fetch(peers, rows, size, &(plu_block){all, rows->a.cols, 1, rows->a.cols}));
    for (int32_t i = 0; i < rows->a.rows; i++)
        plu_copy_item((char *)items + (size_t)i * size, all + (size_t)twins->first[i] * size, size);
    return PLU_OK;
}
