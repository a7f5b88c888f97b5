/* postpone.c: postpones the weak unknowns of a saddle point on ranks. Each rank lists the couplings of its rows, and
 * rank 0 walks those lists, which are far shorter than A. A weak unknown moves only behind a step in its own subdomain
 * or in the separators, so the result is a dissection again. */
#include "analyze/postpone.h"
#include "analyze/magnitude.h"
#include "mpi/analyze/temporaries.h"
#include "mpi/engine.h"

typedef struct {
    plu_mpi_engine *e;
    const bool *weak;
    int32_t *step;       /* by local columns */
    int64_t *first_step; /* of each rank's subdomain, and of the separators */
    /* For each strong unknown with couplings: its step, those of the weak ones, and -1. */
    int32_t *words;
    int64_t length;
} postponer;

static void list_row(postponer *p, const plu_slab *transpose, const double *least, int32_t i) {
    const plu_slab *rows = &p->e->slab;
    const plu_csr *a = &rows->a, *t = &transpose->a;
    const int64_t first = p->length++;
    for (int64_t k = a->start[i], at = t->start[i]; k < a->start[i + 1]; k++) {
        const int32_t j = a->col[k];
        if (!p->weak[j] || plu_magnitude(a, k) == 0) continue;
        while (at < t->start[i + 1] && transpose->column[t->col[at]] < rows->column[j]) at++;
        if (at < t->start[i + 1] && transpose->column[t->col[at]] == rows->column[j] &&
            plu_magnitude(t, at) * p->e->col_scale[rows->own + i] > least[j])
            p->words[p->length++] = p->step[j];
    }
    p->words[first] = p->step[rows->own + i];
    p->words[p->length] = -1;
    p->length = p->length > first + 1 ? p->length + 1 : first;
}

static plu_status list_couplings(plu_temporaries *w, postponer *p, bool symmetric) {
    plu_mpi_engine *e = p->e;
    plu_slab *rows = &e->slab, *transpose = NULL;
    const plu_scaled a = plu_mpi_scaled(e);
    double *least = NULL;
    PLU_CHECK(PLU_TEMP_ZERO(w, &least, a.a.cols));
    PLU_CHECK(PLU_TEMP(w, &p->words, a.a.nnz + 2 * (int64_t)a.a.rows));
    for (int32_t i = 0; i < a.a.rows; i++)
        if (p->weak[rows->own + i]) least[rows->own + i] = plu_least_coupling(&a, i);
    PLU_CHECK(PLU_FETCH(&e->peers, rows, least));
    PLU_CHECK(PLU_FETCH(&e->peers, rows, p->step));
    PLU_CHECK(plu_mpi_slab_for(e, symmetric ? PLU_NO_TRANSPOSE : PLU_TRANSPOSE, &transpose));
    for (int32_t i = 0; i < a.a.rows; i++)
        if (!p->weak[rows->own + i]) list_row(p, transpose, least, i);
    if (!symmetric) plu_mpi_drop_products(e);
    return PLU_OK;
}

/* On rank 0: turns the steps of all rows into the new ones. `words` has a place to spare. */
static plu_status walk(plu_temporaries *w, const postponer *p, int32_t *words, int64_t length, int32_t *step) {
    const int32_t n = p->e->slab.n;
    int64_t *start = NULL;
    int32_t *old = NULL;
    PLU_CHECK(PLU_TEMP(w, &start, (int64_t)n + 1));
    PLU_CHECK(PLU_TEMP(w, &old, n));
    words[length] = -1;
    for (int32_t k = 0; k < n; k++) start[old[k] = k] = length;
    for (int64_t k = 0; k < length; k++)
        if (k == 0 || words[k - 1] < 0) start[words[k]] = k + 1;
    PLU_CHECK(plu_postpone_coupled(w->context, n, start, words, old));
    for (int32_t k = 0; k < n; k++) start[old[k]] = k;
    for (int32_t i = 0; i < n; i++) step[i] = (int32_t)start[step[i]];
    /* A subdomain now begins with the first step that was in it, or after it. */
    for (int32_t r = 0, k = 0; r <= p->e->peers.network.size; r++) {
        while (k < n && old[k] < p->first_step[r]) k++;
        p->first_step[r] = k;
    }
    return PLU_OK;
}

static plu_status move_steps(plu_temporaries *w, const postponer *p) {
    plu_mpi_engine *e = p->e;
    plu_peers *peers = &e->peers;
    const int size = peers->network.size;
    int32_t *own = p->step + e->slab.own, *words = NULL, *step = NULL;
    int64_t *first_word = NULL;
    PLU_CHECK(PLU_TEMP(w, &first_word, size + 1));
    PLU_CHECK(plu_line_up(peers, p->length, first_word));
    PLU_CHECK(PLU_TEMP(w, &words, plu_mpi_leads(e) ? first_word[size] + 1 : 0));
    PLU_CHECK(PLU_AGREE(peers, PLU_TEMP(w, &step, plu_mpi_leads(e) ? e->slab.n : 0)));
    plu_gather(peers, first_word, sizeof *words, p->words, words);
    plu_gather(peers, e->first_row, sizeof *step, own, step);
    PLU_CHECK(plu_peers_health(peers));
    PLU_CHECK(PLU_AGREE(peers, plu_mpi_leads(e) ? walk(w, p, words, first_word[size], step) : PLU_OK));
    plu_broadcast(peers, p->first_step, (size_t)(size + 1) * sizeof *p->first_step);
    plu_scatter(peers, e->first_row, sizeof *step, step, own);
    return plu_peers_health(peers);
}

static plu_status postpone(plu_temporaries *w, postponer *p, bool symmetric, plu_slab *graph, plu_dist_dissection *d) {
    plu_mpi_engine *e = p->e;
    plu_temporaries inner = {.context = w->context};
    PLU_CHECK(PLU_TEMP(w, &p->step, e->slab.a.cols));
    PLU_CHECK(PLU_TEMP(w, &p->first_step, e->peers.network.size + 1));
    PLU_CHECK(plu_dist_get_steps(&e->peers, d, p->first_step, p->step + e->slab.own));
    plu_dist_dissection_free(w->context, d);
    plu_status status = list_couplings(&inner, p, symmetric);
    PLU_CHECK(plu_temporaries_close(&inner, status == PLU_OK ? move_steps(&inner, p) : status));
    return plu_dist_set_steps(&e->peers, graph, p->first_step, p->step + e->slab.own, d);
}

plu_status plu_mpi_postpone(plu_mpi_engine *e, bool symmetric, const bool *weak, plu_slab *graph,
                            plu_dist_dissection *d) {
    plu_temporaries w = {.context = e->peers.context};
    postponer p = {e, .weak = weak};
    return plu_temporaries_close(&w, postpone(&w, &p, symmetric, graph, d));
}
