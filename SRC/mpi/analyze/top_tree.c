/* top_tree.c: see top_tree.h. All that the separators see of a subdomain's tree is a clique on the rows of its root. So
 * rank 0 plans their graph with one more vertex for each root, an element, which is next to those rows and is
 * eliminated first; and then takes the elements out of that plan. */
#include "mpi/analyze/top_tree.h"
#include "mpi/analyze/temporaries.h"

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

/* That graph: the separators' vertices by their steps, and then the elements. Each vertex in turn joins the lists of
 * its neighbours, so these ascend. start[v + 2] first counts the edges of v. */
static plu_status make_graph(plu_temporaries *w, const plu_dist_dissection *d, element_list elements,
                             plu_graph *graph) {
    const plu_graph *top = &d->top.graph;
    const int32_t *end = elements.words + elements.length;
    int32_t *vertex_at = NULL;
    PLU_CHECK(PLU_TEMP(w, &vertex_at, d->separated));
    PLU_CHECK(PLU_TEMP_ZERO(w, &graph->start, d->separated + elements.length / 2 + 2));
    PLU_CHECK(PLU_TEMP(w, &graph->adjacent, top->start[d->separated] + 2 * elements.length));
    int64_t *start = graph->start;
    for (int32_t v = 0; v < d->separated; v++) {
        vertex_at[d->top_step[v]] = v;
        start[d->top_step[v] + 2] = top->start[v + 1] - top->start[v];
    }
    graph->n = d->separated;
    for (const int32_t *word = elements.words; word < end; word += *word + 1) {
        start[graph->n++ + 2] = *word;
        for (int32_t k = 1; k <= *word; k++) start[word[k] + 2]++;
    }
    for (int32_t v = 0; v < graph->n; v++) start[v + 2] += start[v + 1];
    int32_t v = 0;
    for (; v < d->separated; v++)
        for (int64_t e = top->start[vertex_at[v]]; e < top->start[vertex_at[v] + 1]; e++)
            graph->adjacent[start[d->top_step[top->adjacent[e]] + 1]++] = v;
    for (const int32_t *word = elements.words; word < end; word += *word + 1, v++) {
        for (int32_t k = 1; k <= *word; k++) {
            graph->adjacent[start[word[k] + 1]++] = v;
            graph->adjacent[start[v + 1]++] = word[k];
        }
    }
    return PLU_OK;
}

static plu_status plan_with_elements(plu_temporaries *w, const plu_dist_dissection *d, element_list elements,
                                     plu_plan *plan) {
    plu_graph graph = {0};
    int32_t *order = NULL;
    PLU_CHECK(make_graph(w, d, elements, &graph));
    PLU_CHECK(PLU_TEMP(w, &order, graph.n));
    for (int32_t k = 0; k < graph.n; k++) order[k] = (int32_t)(((int64_t)k + d->separated) % graph.n);
    return plu_plan_outline(w->context, &graph, &(plu_elimination){.order = order}, plan);
}

/* An element is a leaf of the elimination tree: it is in no front's rows, and a front of elements has no children. */
static plu_status drop_elements(plu_temporaries *w, int32_t separated, plu_plan *plan, int32_t *position) {
    plu_assembly_tree *tree = &plan->tree;
    int32_t *before = NULL, *number = NULL, count = 0; /* the separators' positions before each; each front's new one */
    PLU_CHECK(PLU_TEMP_ZERO(w, &before, (int64_t)plan->n + 1));
    PLU_CHECK(PLU_TEMP(w, &number, tree->front_count));
    for (int32_t k = 0; k < separated; k++) before[plan->col_position[k] + 1] = 1;
    for (int32_t k = 0; k < plan->n; k++) before[k + 1] += before[k];
    for (int32_t k = 0; k < separated; k++) position[k] = before[plan->col_position[k]];
    for (int64_t k = 0; k < tree->row_count; k++) tree->rows[k] = before[tree->rows[k]];
    for (int32_t f = 0; f < tree->front_count; f++) {
        const plu_front front = tree->fronts[f];
        const int32_t first = before[front.first], s = before[front.first + front.s] - first;
        number[f] = count;
        if (s > 0) tree->fronts[count++] = (plu_front){first, s, front.u, front.parent, .rows = front.rows};
    }
    tree->front_count = count;
    for (plu_front *f = tree->fronts; f < tree->fronts + count; f++)
        if (f->parent >= 0) f->parent = number[f->parent];
    return PLU_OK;
}

static plu_status plan_separators(plu_temporaries *w, const plu_dist_dissection *d, element_list elements,
                                  plu_top_tree *top) {
    plu_plan plan = {0};
    PLU_CHECK(plan_with_elements(w, d, elements, &plan));
    plu_status status = drop_elements(w, d->separated, &plan, top->position);
    top->tree = plan.tree;
    plan.tree = (plu_assembly_tree){0};
    plu_plan_free(w->context, &plan);
    return status;
}

static plu_status build(plu_temporaries *w, plu_peers *peers, const plu_dist_dissection *d, const plu_plan *forest,
                        plu_top_tree *top) {
    const bool leads = peers->network.rank == 0;
    plu_assembly_tree *tree = &top->tree;
    element_list elements = {0};
    PLU_CHECK(PLU_NEW(w->context, &top->position, d->separated));
    PLU_CHECK(gather_elements(w, peers, d, &forest->tree, &elements));
    PLU_CHECK(PLU_AGREE(peers, leads ? plan_separators(w, d, elements, top) : PLU_OK));
    plu_broadcast(peers, &tree->front_count, sizeof tree->front_count);
    PLU_CHECK(PLU_AGREE(peers, leads ? PLU_OK : PLU_NEW(w->context, &tree->fronts, tree->front_count)));
    plu_broadcast(peers, tree->fronts, (size_t)tree->front_count * sizeof *tree->fronts);
    plu_broadcast(peers, top->position, (size_t)d->separated * sizeof *top->position);
    return plu_peers_health(peers);
}

plu_status plu_top_tree_build(plu_peers *peers, const plu_dist_dissection *d, const plu_plan *forest,
                              plu_top_tree *top) {
    plu_temporaries w = {.context = peers->context};
    *top = (plu_top_tree){0};
    return plu_temporaries_close(&w, build(&w, peers, d, forest, top));
}
