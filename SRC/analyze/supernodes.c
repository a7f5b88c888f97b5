/* supernodes.c: amalgamates the nodes of the elimination tree, storing some zeros to have fewer and wider fronts.
 * A group of nodes is named by its last. A merged group goes before the one that takes it, so every node still
 * follows its descendants. */
#include "analyze/supernodes.h"

#include <math.h>

/* Zeros in an L panel that one merger may add, and that a front may hold: a few, and a share of the contribution block
 * that it saves or of the panel. */
static const double CONTRIBUTION_SHARE = 0.05, PANEL_SHARE = 0.1;
typedef struct {
    double free_added, free_held;
    int32_t packed_pivots; /* of sibling leaves in one front */
} allowance;
/* A lean plan is for a CPU and a matrix with so little fill that the few would be most of the factors. */
static const allowance USUAL = {40, 60, PLU_WINDOW}, LEAN = {6, 6, 3};
/* Where columns are long, tiny fronts are a small part of the factors and a large part of the time. So a merger may
 * also add this share of the mean column, up to a limit. */
static const double COLUMN_SHARE = 0.5, MOST_ADDED = 300;
/* A mean column below which the tree is a network's, with a few paths that are much longer than the others; and the
 * share of the longest from which a path counts as long. */
static const double SHORT_COLUMN = 10, LONG_PATH = 0.6;
enum { MANY_CHILDREN = 16 };

typedef struct {
    int32_t into; /* the later node whose group takes this one; -1 if it is a front */
    /* While the group is a front, its pivots. Once taken, how far before `into` it ends. */
    int32_t s;
    int32_t u;
    float zeros; /* stored in the L panel */
} group;

typedef struct {
    const plu_etree *etree;
    group *groups;
    bool *is_front; /* as the groups tell too, but far more slowly to one thread */
    plu_supernodes *supernodes;
    plu_plan *plan;
    allowance zeros;
} amalgamation;

static int32_t subtree_size(const plu_etree *etree, int32_t k) { return k - etree->first[k] + 1; }

/* Whether node k is most of its parent's subtree. If not, its siblings could be factored beside it. */
static bool dominates(const plu_etree *etree, int32_t k, int32_t parent) {
    return subtree_size(etree, k) > subtree_size(etree, parent) - subtree_size(etree, parent) / 4 - 2;
}

/* Whether column k + 1 of the factor is column k less its diagonal, or has to be stored as if it were. */
static bool continues(const plu_etree *etree, int32_t k) {
    if (etree->paired && etree->paired[etree->vertex[k]]) return true;
    return etree->parent[k] == k + 1 && etree->below[k] == etree->below[k + 1] + 1 && dominates(etree, k, k + 1);
}

static double added_zeros(const group *taker, const group *taken) {
    return (double)taken->s * (taker->s + taker->u - taken->u);
}

/* A merger saves the overhead of a front and the copying of its contribution block, and is worth so many zeros. The
 * second limit keeps a long run of cheap mergers, as in a band, from adding up. */
static bool worth_amalgamating(allowance zeros, const group *parent, const group *child) {
    double added = added_zeros(parent, child), s = parent->s + child->s;
    if (added > zeros.free_added + CONTRIBUTION_SHARE * child->u * child->u) return false;
    double entries = s * (s / 2 + parent->u);
    return added + (double)parent->zeros + (double)child->zeros <= zeros.free_held + PANEL_SHARE * entries;
}

static void merge(const amalgamation *m, int32_t taker, int32_t taken) {
    group *a = &m->groups[taker], *b = &m->groups[taken];
    int32_t distance = a->s;
    a->zeros += b->zeros + (float)added_zeros(a, b);
    a->s += b->s;
    b->into = taker;
    b->s = distance;
    m->is_front[taken] = false;
}

/* Packs the leaf fronts under node k into windows, which shortens the parent's list of children. Their rows are
 * among those of column k, and that bound must be tight enough to judge by. */
static void merge_siblings(const amalgamation *m, int32_t k) {
    const plu_etree *etree = m->etree;
    int32_t pack = -1, rows = etree->below[k] + 1;
    for (int32_t c = k - 1; c >= etree->first[k]; c = etree->first[c] - 1) {
        const group *leaf = &m->groups[c];
        if (leaf->into >= 0 || leaf->s != subtree_size(etree, c) || rows - leaf->u > leaf->u / 2 + 8) continue;
        if (pack < 0 || m->groups[pack].s + leaf->s > m->zeros.packed_pivots) {
            pack = c;
            continue;
        }
        m->groups[pack].u = rows;
        merge(m, pack, c);
    }
}

/* Offers the front `last` the children of its node k, other than `skipped`. */
static void merge_children(const amalgamation *m, int32_t last, int32_t k, int32_t skipped) {
    const plu_etree *etree = m->etree;
    int32_t left = 0;
    for (int32_t c = k - 1; c >= etree->first[k]; c = etree->first[c] - 1) {
        if (c == skipped) continue;
        bool keeps_parallelism = m->groups[c].s <= 2 * PLU_WINDOW || dominates(etree, c, k);
        if (keeps_parallelism && worth_amalgamating(m->zeros, &m->groups[last], &m->groups[c]))
            merge(m, last, c);
        else
            left++;
    }
    if (left >= MANY_CHILDREN) merge_siblings(m, k);
}

/* A run of columns with one structure is judged as a whole, at its last node. */
static void amalgamate(void *data, int32_t begin, int32_t end, int thread) {
    (void)thread;
    const amalgamation *m = data;
    const plu_etree *etree = m->etree;
    for (int32_t last = begin; last < end; last++) {
        m->is_front[last] = !continues(etree, last);
        if (!m->is_front[last]) {
            m->groups[last] = (group){.into = last + 1, .s = 1};
            continue;
        }
        int32_t first = last;
        while (first > 0 && continues(etree, first - 1)) first--;
        m->groups[last] = (group){.into = -1, .s = last - first + 1, .u = etree->below[last]};
        for (int32_t k = first; k <= last; k++) merge_children(m, last, k, k > first ? k - 1 : -1);
    }
}

/* Of a node's front. */
typedef struct {
    int32_t front; /* its last node */
    int32_t depth, height;
} level;

/* Returns the number of fronts on the longest path. */
static int32_t measure_levels(const amalgamation *m, level *levels) {
    const int32_t n = m->etree->n, *parent = m->etree->parent;
    int32_t tallest = 0;
    for (int32_t k = n - 1; k >= 0; k--) {
        const int32_t front = m->is_front[k] ? k : levels[m->groups[k].into].front;
        levels[k] = (level){front, front == k && parent[k] >= 0 ? levels[levels[parent[k]].front].depth + 1 : 0, 1};
    }
    for (int32_t k = 0; k < n; k++) {
        if (!m->is_front[k]) continue;
        level *above = parent[k] < 0 ? NULL : &levels[levels[parent[k]].front];
        if (above) above->height = PLU_MAX(above->height, levels[k].height + 1);
        tallest = PLU_MAX(tallest, levels[k].height);
    }
    return tallest;
}

/* A GPU that is far from full takes about as long for each level of the tree, whatever zeros it holds. So on the long
 * paths a front takes its tallest children, as far as they fit in one window. */
static plu_status shorten_paths(plu_context *context, const amalgamation *m) {
    level *levels = NULL;
    PLU_CHECK(PLU_NEW(context, &levels, m->etree->n));
    const int32_t tallest = measure_levels(m, levels);
    for (int32_t k = 0; k < m->etree->n; k++) {
        if (!m->is_front[k] || m->etree->parent[k] < 0) continue;
        const int32_t above = levels[m->etree->parent[k]].front;
        if (levels[k].depth + levels[k].height > LONG_PATH * tallest && levels[k].height + 1 == levels[above].height &&
            m->groups[k].s + m->groups[above].s <= PLU_WINDOW)
            merge(m, above, k);
    }
    plu_free(context, levels);
    return PLU_OK;
}

/* Returns the number of fronts. */
static int32_t list_fronts(const amalgamation *m) {
    int32_t count = 0;
    for (int32_t k = 0; k < m->etree->n; k++) {
        m->supernodes->last_node[count] = k;
        count += m->is_front[k];
    }
    return count;
}

/* From here on a group's s is its last node's position, once that is known, and its u is its front. */
static void place_fronts(const amalgamation *m) {
    for (int32_t f = 0, first = 0; f < m->plan->tree.front_count; f++) {
        group *g = &m->groups[m->supernodes->last_node[f]];
        m->plan->tree.fronts[f] = (plu_front){.first = first, .s = g->s, .u = g->u};
        first += g->s;
        g->s = first - 1;
        g->u = f;
    }
}

static void place_nodes(void *data, int32_t begin, int32_t end, int thread) {
    (void)thread;
    const amalgamation *m = data;
    const plu_etree *etree = m->etree;
    for (int32_t k = end - 1; k >= begin; k--) {
        group *g = &m->groups[k];
        if (g->into >= 0) {
            g->s = m->groups[g->into].s - g->s;
            g->u = m->groups[g->into].u;
        } else {
            m->plan->tree.fronts[g->u].parent = etree->parent[k] < 0 ? -1 : m->groups[etree->parent[k]].u;
        }
        m->plan->col_position[etree->vertex[k]] = g->s;
        m->supernodes->vertex_at[g->s] = etree->vertex[k];
        m->supernodes->adds_rows[g->s] = etree->first[k] == k || etree->below[k - 1] <= etree->below[k];
    }
}

static double mean_column(const plu_etree *etree) {
    int64_t entries = 0;
#pragma omp parallel for reduction(+ : entries) num_threads(plu_start_threads(etree->waves.threads))
    for (int32_t k = 0; k < etree->n; k++) entries += etree->below[k];
    return (double)entries / PLU_MAX(etree->n, 1);
}

static allowance usual_allowance(double column) {
    const double added = fmin(COLUMN_SHARE * column, MOST_ADDED);
    return added > USUAL.free_added ? (allowance){added, added * USUAL.free_held / USUAL.free_added, PLU_WINDOW}
                                    : USUAL;
}

plu_status plu_find_supernodes(plu_context *context, const plu_etree *etree, plu_front_style style,
                               plu_supernodes *supernodes, plu_plan *plan) {
    plu_status status = PLU_OK;
    const double column = mean_column(etree);
    amalgamation m = {.etree = etree,
                      .supernodes = supernodes,
                      .plan = plan,
                      .zeros = style == PLU_LEAN_FRONTS ? LEAN : usual_allowance(column)};
    PLU_TRY(PLU_NEW(context, &m.groups, etree->n));
    PLU_TRY(PLU_NEW(context, &supernodes->last_node, etree->n));
    PLU_TRY(PLU_NEW(context, &supernodes->vertex_at, etree->n));
    PLU_TRY(PLU_NEW(context, &supernodes->adds_rows, etree->n));
    PLU_TRY(PLU_NEW(context, &m.is_front, etree->n));
    PLU_TRY(PLU_NEW(context, &plan->col_position, etree->n));
    plu_waves_up(&etree->waves, amalgamate, &m);
    if (style == PLU_FEW_LEVELS && column < SHORT_COLUMN) PLU_TRY(shorten_paths(context, &m));
    plan->tree.front_count = list_fronts(&m);
    PLU_TRY(PLU_NEW(context, &plan->tree.fronts, plan->tree.front_count));
    place_fronts(&m);
    plu_waves_down(&etree->waves, place_nodes, &m);
    plan->tree.front_count -= etree->open; /* each open node was placed as a front of its own */
done:
    plu_free(context, m.groups);
    plu_free(context, m.is_front);
    return status;
}
