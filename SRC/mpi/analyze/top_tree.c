/* top_tree.c: see top_tree.h. All that the separators see of a subdomain's tree is an element: a clique on the rows of
 * its root. Eliminating the first of those would make that clique from a star, so rank 0 plans their graph with one
 * star for each element. */
#include "mpi/analyze/top_tree.h"
#include "mpi/analyze/temporaries.h"

#include <string.h>

/* For each element, its count of rows and then their steps. */
typedef struct {
    int64_t length;
    int32_t *words;
} element_list;

static plu_status gather_elements(plu_temporaries *w, plu_peers *peers, const plu_dist_dissection *d,
                                  const plu_assembly_tree *forest, element_list *all) {
    const plu_front *end = forest->fronts + forest->front_count;
    element_list own = {0};
    int64_t *start = NULL;
    for (const plu_front *f = forest->fronts; f < end; f++) own.length += f->parent < 0 && f->u > 0 ? f->u + 1 : 0;
    PLU_CHECK(PLU_TEMP(w, &own.words, own.length));
    PLU_CHECK(PLU_TEMP(w, &start, peers->network.size + 1));
    int32_t *word = own.words;
    for (const plu_front *f = forest->fronts; f < end; f++) {
        if (f->parent >= 0 || f->u == 0) continue;
        *word++ = f->u;
        for (int32_t k = 0; k < f->u; k++) *word++ = d->halo_step[forest->rows[f->rows + k] - d->subdomain.inner];
    }
    PLU_CHECK(plu_line_up(peers, own.length, start));
    all->length = peers->network.rank == 0 ? start[peers->network.size] : 0;
    PLU_CHECK(PLU_AGREE(peers, PLU_TEMP(w, &all->words, all->length)));
    plu_gather(peers, start, sizeof *word, own.words, all->words);
    return plu_peers_health(peers);
}

/* Its vertices are the steps. Each in turn joins the lists of its neighbours, so that only the stars are left to sort.
 * start[v + 2] first counts the edges of v. */
static plu_status make_graph(plu_temporaries *w, const plu_dist_dissection *d, element_list elements,
                             plu_graph *graph) {
    const plu_graph *top = &d->top.graph;
    const int32_t n = graph->n = d->separated, *end = elements.words + elements.length;
    int32_t *vertex_at = NULL;
    PLU_CHECK(PLU_TEMP(w, &vertex_at, n));
    PLU_CHECK(PLU_TEMP_ZERO(w, &graph->start, (int64_t)n + 2));
    PLU_CHECK(PLU_TEMP(w, &graph->adjacent, top->start[n] + 2 * elements.length));
    int64_t *start = graph->start;
    for (int32_t v = 0; v < n; v++) {
        vertex_at[d->top_step[v]] = v;
        start[d->top_step[v] + 2] = plu_degree(top, v);
    }
    for (const int32_t *word = elements.words; word < end; word += *word + 1) {
        start[word[1] + 2] += *word - 1;
        for (int32_t k = 2; k <= *word; k++) start[word[k] + 2]++;
    }
    for (int32_t v = 0; v < n; v++) start[v + 2] += start[v + 1];
    for (int32_t v = 0; v < n; v++)
        for (int64_t e = top->start[vertex_at[v]]; e < top->start[vertex_at[v] + 1]; e++)
            graph->adjacent[start[d->top_step[top->adjacent[e]] + 1]++] = v;
    for (const int32_t *word = elements.words; word < end; word += *word + 1) {
        for (int32_t k = 2; k <= *word; k++) {
            graph->adjacent[start[word[k] + 1]++] = word[1];
            graph->adjacent[start[word[1] + 1]++] = word[k];
        }
    }
    plu_tidy_lists(n, start, graph->adjacent);
    return PLU_OK;
}

static plu_status plan_separators(plu_temporaries *w, const plu_dist_dissection *d, const bool *paired,
                                  element_list elements, plu_top_tree *top) {
    plu_graph graph = {0};
    plu_plan plan = {0};
    int32_t *order = NULL;
    bool *step_paired = NULL;
    PLU_CHECK(make_graph(w, d, elements, &graph));
    PLU_CHECK(PLU_TEMP(w, &order, graph.n));
    if (paired) PLU_CHECK(PLU_TEMP(w, &step_paired, graph.n));
    for (int32_t v = 0; v < graph.n; v++) {
        order[v] = v;
        if (paired) step_paired[d->top_step[v]] = paired[v];
    }
    const plu_elimination pivots = {order, .paired = step_paired, .pairs_may_lead = paired != NULL};
    PLU_CHECK(plu_plan_outline(w->context, &graph, &pivots, &plan));
    memcpy(top->position, plan.col_position, (size_t)graph.n * sizeof *top->position);
    top->tree = plan.tree;
    plan.tree = (plu_assembly_tree){0};
    plu_plan_free(w->context, &plan);
    return PLU_OK;
}

static plu_status build(plu_temporaries *w, plu_peers *peers, const plu_dist_dissection *d, const bool *paired,
                        const plu_plan *forest, plu_top_tree *top) {
    const bool leads = peers->network.rank == 0;
    plu_assembly_tree *tree = &top->tree;
    element_list elements = {0};
    PLU_CHECK(PLU_NEW(w->context, &top->position, d->separated));
    PLU_CHECK(gather_elements(w, peers, d, &forest->tree, &elements));
    PLU_CHECK(PLU_AGREE(peers, leads ? plan_separators(w, d, paired, elements, top) : PLU_OK));
    plu_broadcast(peers, &tree->front_count, sizeof tree->front_count);
    PLU_CHECK(PLU_AGREE(peers, leads ? PLU_OK : PLU_NEW(w->context, &tree->fronts, tree->front_count)));
    plu_broadcast(peers, tree->fronts, (size_t)tree->front_count * sizeof *tree->fronts);
    plu_broadcast(peers, top->position, (size_t)d->separated * sizeof *top->position);
    return plu_peers_health(peers);
}

plu_status plu_top_tree_build(plu_peers *peers, const plu_dist_dissection *d, const bool *paired,
                              const plu_plan *forest, plu_top_tree *top) {
    plu_temporaries w = {.context = peers->context};
    *top = (plu_top_tree){0};
    return plu_temporaries_close(&w, build(&w, peers, d, paired, forest, top));
}
