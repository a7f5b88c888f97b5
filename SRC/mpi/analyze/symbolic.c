/* symbolic.c: joins the subdomains' forests and the separators' tree into one assembly tree. In its postorder the trees
 * of the forests come just before the front that takes their contribution blocks, and those that have none come first.
 * A front's rows lie on one path of the elimination tree, so they ascend in any such numbering, unless pairs have
 * changed places with single pivots. */
#include "analyze/sorted.h"
#include "mpi/analyze/temporaries.h"
#include "mpi/analyze/top_tree.h"
#include "mpi/outline.h"

#include <string.h>

/* Of fronts and of positions. */
typedef struct {
    int32_t front, position;
} cursor;

typedef struct {
    plu_peers *peers;
    const plu_dist_dissection *d;
    const bool *paired;
    plu_plan forest;
    plu_top_tree top;
    plu_outline *outline;
    /* Those of all forests, by rank. A root's `child` is its bay: one more than its parent in the top tree. */
    plu_front *fronts;
    int64_t *start;
    cursor *bay;                             /* where the next tree of each goes; at last, its front of the top tree */
    int32_t *forest_position, *top_position; /* in the whole, of each position in the rank's forest and the top tree */
} joiner;

static int32_t bay_of(const joiner *j, const plu_front *root) {
    if (root->u == 0) return 0;
    const int32_t step = j->d->halo_step[j->forest.tree.rows[root->rows] - j->d->subdomain.inner];
    const plu_front *front = j->top.tree.fronts;
    for (int32_t count = j->top.tree.front_count, half; (half = count / 2) > 0; count -= half)
        front += front[half].first <= j->top.position[step] ? half : 0;
    return (int32_t)(front - j->top.tree.fronts) + 1;
}

static plu_status gather_fronts(plu_temporaries *w, joiner *j) {
    const plu_assembly_tree *own = &j->forest.tree;
    PLU_CHECK(PLU_TEMP(w, &j->start, j->peers->network.size + 1));
    PLU_CHECK(plu_line_up(j->peers, own->front_count, j->start));
    PLU_CHECK(PLU_AGREE(j->peers, PLU_TEMP(w, &j->fronts, j->start[j->peers->network.size])));
    plu_front *fronts = j->fronts + j->start[j->peers->network.rank];
    for (int32_t f = 0; f < own->front_count; f++) {
        fronts[f] = own->fronts[f];
        if (fronts[f].parent < 0) fronts[f].child = bay_of(j, &fronts[f]);
    }
    plu_gather_to_all(j->peers, j->start, sizeof *fronts, j->fronts);
    return plu_peers_health(j->peers);
}

/* Rank 0 holds the rows of the top tree, after those of its forest. */
static plu_status place_top(plu_temporaries *w, joiner *j) {
    const plu_assembly_tree *top = &j->top.tree;
    plu_assembly_tree *whole = &j->outline->plan.tree;
    const int64_t count = j->start[j->peers->network.size];
    cursor *end = NULL;
    PLU_CHECK(PLU_TEMP_ZERO(w, &end, top->front_count + 1));
    PLU_CHECK(PLU_TEMP_ZERO(w, &j->bay, top->front_count + 1));
    for (int64_t f = count - 1, bay = 0; f >= 0; f--) {
        if (j->fronts[f].parent < 0) bay = j->fronts[f].child;
        end[bay].front++;
        end[bay].position += j->fronts[f].s;
    }
    for (int32_t t = 0; t < top->front_count; t++) {
        j->bay[t + 1] = t == 0 ? end[0] : (cursor){end[t].front + 1, end[t].position + top->fronts[t - 1].s};
        end[t + 1].front += j->bay[t + 1].front;
        end[t + 1].position += j->bay[t + 1].position;
    }
    for (int32_t t = 0; t < top->front_count; t++) {
        const plu_front *from = &top->fronts[t];
        const cursor at = end[t + 1];
        whole->fronts[at.front] =
            (plu_front){at.position, from->s, from->u, from->parent < 0 ? -1 : end[from->parent + 1].front,
                        .rows = j->forest.tree.row_count + from->rows};
        for (int32_t k = 0; k < from->s; k++) j->top_position[from->first + k] = at.position + k;
    }
    for (int64_t f = 0; f < count; f++) /* from here on a root's `children` is its parent in the whole */
        if (j->fronts[f].parent < 0) j->fronts[f].children = j->fronts[f].child ? end[j->fronts[f].child].front : -1;
    return PLU_OK;
}

static void place_forest(const joiner *j, int rank) {
    const plu_front *fronts = j->fronts + j->start[rank];
    const int32_t count = (int32_t)(j->start[rank + 1] - j->start[rank]);
    for (int32_t f = 0, root = 0; f < count; root++) {
        while (fronts[root].parent >= 0) root++;
        cursor *at = &j->bay[fronts[root].child];
        for (; f <= root; f++, at->front++) {
            const plu_front *from = &fronts[f];
            const int32_t parent = f == root ? from->children : at->front + (from->parent - f);
            j->outline->plan.tree.fronts[at->front] =
                (plu_front){at->position, from->s, from->u, parent, .rows = from->rows};
            j->outline->holder[at->front] = rank;
            for (int32_t k = 0; k < from->s && rank == j->peers->network.rank; k++)
                j->forest_position[from->first + k] = at->position + k;
            at->position += from->s;
        }
    }
}

static plu_status renumber_rows(plu_context *context, const joiner *j) {
    const plu_assembly_tree *forest = &j->forest.tree, *top = &j->top.tree;
    plu_assembly_tree *whole = &j->outline->plan.tree;
    const int32_t inner = j->d->subdomain.inner;
    for (int32_t k = inner; k < j->forest.n; k++)
        j->forest_position[k] = j->top_position[j->top.position[j->d->halo_step[k - inner]]];
    whole->row_count = forest->row_count + top->row_count;
    PLU_CHECK(PLU_NEW(context, &whole->rows, whole->row_count));
    for (int64_t k = 0; k < forest->row_count; k++) whole->rows[k] = j->forest_position[forest->rows[k]];
    for (const plu_front *f = forest->fronts; j->paired && f < forest->fronts + forest->front_count; f++)
        if (f->u > 0 && forest->rows[f->rows + f->u - 1] >= inner) plu_sort_indices(whole->rows + f->rows, f->u);
    for (int64_t k = 0; k < top->row_count; k++) whole->rows[forest->row_count + k] = j->top_position[top->rows[k]];
    return PLU_OK;
}

static plu_status return_positions(plu_temporaries *w, const joiner *j, plu_slab *rows) {
    const plu_dist_dissection *d = j->d;
    int32_t **position = j->outline->position, *found = NULL;
    PLU_CHECK(PLU_NEW(w->context, &position[PLU_ROWS], rows->a.rows));
    PLU_CHECK(PLU_NEW(w->context, &position[PLU_COLS], rows->a.cols));
    PLU_CHECK(PLU_TEMP(w, &found, PLU_MAX(d->subdomain.inner, d->top.inner)));
    for (int32_t v = 0; v < d->subdomain.inner; v++) found[v] = j->forest_position[j->forest.col_position[v]];
    PLU_CHECK(plu_route_return(j->peers, &d->subdomain.route, sizeof *found, found, position[PLU_ROWS]));
    for (int32_t v = 0; v < d->top.inner; v++) found[v] = j->top_position[j->top.position[d->top_step[v]]];
    PLU_CHECK(plu_route_return(j->peers, &d->top.route, sizeof *found, found, position[PLU_ROWS]));
    memcpy(position[PLU_COLS] + rows->own, position[PLU_ROWS], (size_t)rows->a.rows * sizeof *found);
    return PLU_FETCH(j->peers, rows, position[PLU_COLS]);
}

static plu_status join(plu_temporaries *w, joiner *j, plu_slab *rows) {
    plu_assembly_tree *whole = &j->outline->plan.tree;
    PLU_CHECK(gather_fronts(w, j));
    whole->front_count = (int32_t)j->start[j->peers->network.size] + j->top.tree.front_count;
    PLU_CHECK(PLU_NEW(w->context, &whole->fronts, whole->front_count));
    PLU_CHECK(PLU_NEW_ZERO(w->context, &j->outline->holder, whole->front_count));
    PLU_CHECK(PLU_TEMP(w, &j->forest_position, j->forest.n));
    PLU_CHECK(PLU_TEMP(w, &j->top_position, j->d->separated));
    PLU_CHECK(place_top(w, j));
    for (int rank = 0; rank < j->peers->network.size; rank++) place_forest(j, rank);
    PLU_CHECK(renumber_rows(w->context, j));
    return return_positions(w, j, rows);
}

static plu_status mark_pairs(const joiner *j, const plu_slab *rows) {
    plu_plan *plan = &j->outline->plan;
    PLU_CHECK(PLU_AGREE(j->peers, PLU_NEW_ZERO(j->peers->context, &plan->paired, plan->n)));
    for (int32_t i = 0; i < rows->a.rows; i++) plan->paired[j->outline->position[PLU_ROWS][i]] = j->paired[i];
    plu_combine(j->peers, plan->paired, plan->n, sizeof *plan->paired, plu_fold_or);
    return plu_peers_health(j->peers);
}

/* Gives `paired` by the vertices of a part, or NULL. */
static plu_status bring_pairs(plu_temporaries *w, const joiner *j, const plu_subgraph *part, bool **paired) {
    bool *inner = NULL;
    if (!j->paired) return PLU_OK;
    PLU_CHECK(PLU_TEMP_ZERO(w, paired, part->graph.n));
    plu_status status = plu_route_deliver(j->peers, &part->route, sizeof *inner, j->paired, &inner);
    if (status == PLU_OK) memcpy(*paired, inner, (size_t)part->inner * sizeof *inner);
    plu_free(w->context, inner);
    return status;
}

static plu_status plan_parts(plu_temporaries *w, joiner *j) {
    const plu_subgraph *sub = &j->d->subdomain;
    bool *paired = NULL, *top_paired = NULL;
    PLU_CHECK(bring_pairs(w, j, sub, &paired));
    PLU_CHECK(bring_pairs(w, j, &j->d->top, &top_paired));
    const plu_elimination pivots = {j->d->order, .open = sub->graph.n - sub->inner, .paired = paired,
                                    .pairs_may_lead = paired != NULL};
    PLU_CHECK(plu_plan_outline(w->context, &sub->graph, &pivots, &j->forest));
    return plu_top_tree_build(j->peers, j->d, top_paired, &j->forest, &j->top);
}

plu_status plu_outline_of_dissection(plu_peers *peers, plu_slab *rows, const plu_dist_dissection *d, bool symmetric,
                                     const bool *paired, plu_outline *outline) {
    plu_status status = PLU_OK;
    plu_temporaries w = {.context = peers->context};
    joiner j = {peers, d, paired, .outline = outline};
    *outline = (plu_outline){.plan.n = rows->n};
    PLU_TRY(plu_temporaries_close(&w, plan_parts(&w, &j)));
    PLU_TRY(plu_temporaries_close(&w, join(&w, &j, rows)));
    if (paired) PLU_TRY(mark_pairs(&j, rows));
    PLU_TRY(plu_list_children(w.context, &outline->plan.tree));
    PLU_TRY(plu_lay_out(w.context, &outline->plan.tree, symmetric, &outline->plan.layout));
    plu_free(w.context, outline->plan.layout.panels);
    outline->plan.layout.panels = NULL;
done:
    plu_plan_free(w.context, &j.forest);
    plu_assembly_tree_free(w.context, &j.top.tree);
    plu_free(w.context, j.top.position);
    return status;
}
