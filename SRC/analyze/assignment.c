/* assignment.c: shortest augmenting paths by Dijkstra's method, after a greedy start (Jonker and Volgenant; Duff and
 * Koster). */
#include "analyze/assignment.h"
#include "base/loop.h"

static const int64_t FAR = INT64_MAX;
enum { FEWEST_THREADS = 4, ROW_CHUNK = 256 };

static inline int64_t reduced_cost(const plu_assignment *m, int32_t i, int64_t p) {
    return m->cost[p] - m->row_dual[i] - m->col_dual[m->pattern->col[p]];
}

static inline bool is_tight(const plu_assignment *m, int32_t i, int64_t p) {
    return m->cost[p] != PLU_NO_EDGE && reduced_cost(m, i, p) == 0;
}

static void pair(const plu_assignment *m, int32_t i, int32_t j) {
    m->row_of_col[j] = i;
    m->col_of_row[i] = j;
}

/* Sets these rows' duals, and lowers those of their columns to suit. */
static void start_rows(const plu_assignment *m, int64_t begin, int64_t end, bool alone) {
    const int32_t *const cost = m->cost, *const col = m->pattern->col;
    int64_t *const dual = m->col_dual;
    for (int64_t i = begin; i < end; i++) {
        int32_t least = PLU_NO_EDGE;
        const int64_t first = m->pattern->start[i], last = m->pattern->start[i + 1];
        for (int64_t p = first; p < last; p++) least = PLU_MIN(least, cost[p]);
        m->row_dual[i] = least == PLU_NO_EDGE ? 0 : least;
        for (int64_t p = first; alone && p < last; p++)
            if (cost[p] != PLU_NO_EDGE) dual[col[p]] = PLU_MIN(dual[col[p]], (int64_t)cost[p] - least);
        for (int64_t p = first; !alone && p < last; p++)
            if (cost[p] != PLU_NO_EDGE) plu_lower_to(&dual[col[p]], (int64_t)cost[p] - least);
    }
}

void plu_assignment_start(const plu_context *context, const plu_assignment *m) {
    const int32_t n = m->pattern->rows;
    /* Atomic steps cost so much that a few threads do not make up for them. */
    const int threads = context->threads < FEWEST_THREADS ? 1 : plu_threads_for(context, m->pattern->nnz);
#pragma omp parallel num_threads(plu_start_threads(threads))
    {
#pragma omp for schedule(static)
        for (int32_t j = 0; j < n; j++) m->col_dual[j] = FAR;
#pragma omp for schedule(static)
        for (int64_t i = 0; i < n; i += ROW_CHUNK) start_rows(m, i, PLU_MIN(i + ROW_CHUNK, n), threads == 1);
#pragma omp for schedule(static) nowait
        for (int32_t j = 0; j < n; j++)
            if (m->col_dual[j] == FAR) m->col_dual[j] = 0;
    }
}

/* The diagonal goes first: among equally good matchings, the one nearest to it keeps most of the symmetry. */
static void match_greedily(const plu_context *context, const plu_assignment *m) {
    const plu_csr *a = m->pattern;
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, a->rows))
    for (int32_t i = 0; i < a->rows; i++) {
        const int64_t p = plu_find_entry(a, i, i);
        m->row_of_col[i] = m->col_of_row[i] = p >= 0 && is_tight(m, i, p) ? i : -1;
    }
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t p = a->start[i]; m->col_of_row[i] < 0 && p < a->start[i + 1]; p++)
            if (m->row_of_col[a->col[p]] < 0 && is_tight(m, i, p)) pair(m, i, a->col[p]);
}

/* One search from an unmatched row. Between searches every distance is FAR, or CLOSED. */
typedef struct {
    const plu_assignment *m;
    int64_t *distance; /* per column */
    int32_t *from;     /* per column, the row before it on its path */
    int32_t *heap;     /* matched columns further away than `level` */
    int32_t *place;    /* per column, its index in the heap, or -1 */
    int32_t *reached;  /* columns at their final distance, in the order in which they are scanned */
    int32_t heap_size, reached_count;
    int32_t root, end;     /* the unmatched row, and the nearest unmatched column so far, or -1 */
    int64_t level, length; /* the distances of the column being scanned, and of `end` */
} search;

/* The distance of columns that a failed search reached. No path through them can ever succeed. */
static const int64_t CLOSED = -1;

static void put(search *s, int32_t index, int32_t j) {
    s->heap[index] = j;
    s->place[j] = index;
}

static void sift_up(search *s, int32_t index, int32_t j) {
    for (; index > 0 && s->distance[s->heap[(index - 1) / 2]] > s->distance[j]; index = (index - 1) / 2)
        put(s, index, s->heap[(index - 1) / 2]);
    put(s, index, j);
}

/* Moves a column from the heap to the reached ones: the hole sinks to a leaf, where the last item fills it. */
static void reach(search *s, int32_t j) {
    s->reached[s->reached_count++] = j;
    int32_t hole = s->place[j];
    if (hole < 0) return;
    s->place[j] = -1;
    int32_t last = s->heap[--s->heap_size];
    if (last == j) return;
    while (hole < s->heap_size / 2) {
        int32_t child = 2 * hole + 1;
        child += child + 1 < s->heap_size && s->distance[s->heap[child + 1]] < s->distance[s->heap[child]];
        put(s, hole, s->heap[child]);
        hole = child;
    }
    sift_up(s, hole, last);
}

/* Ties skip the heap, so that they are searched breadth first. */
static void scan_row(search *s, int32_t i) {
    const plu_assignment *m = s->m;
    for (int64_t p = m->pattern->start[i]; p < m->pattern->start[i + 1]; p++) {
        if (m->cost[p] == PLU_NO_EDGE) continue;
        int32_t j = m->pattern->col[p];
        int64_t distance = s->level + reduced_cost(m, i, p);
        if (distance > s->length || distance >= s->distance[j] || s->distance[j] == CLOSED) continue;
        if (distance == s->length && (j != s->root || m->row_of_col[j] >= 0)) continue;
        s->from[j] = i;
        if (m->row_of_col[j] < 0) {
            s->end = j;
            s->length = distance;
            continue;
        }
        s->distance[j] = distance;
        if (distance == s->level)
            reach(s, j);
        else
            sift_up(s, s->place[j] < 0 ? s->heap_size++ : s->place[j], j);
    }
}

static void find_path(search *s, int32_t root) {
    s->root = root;
    s->end = -1;
    s->level = 0;
    s->length = FAR;
    s->heap_size = s->reached_count = 0;
    scan_row(s, root);
    for (int32_t next = 0; s->level < s->length; next++) {
        if (next == s->reached_count) {
            if (s->heap_size == 0 || s->distance[s->heap[0]] >= s->length) return;
            s->level = s->distance[s->heap[0]];
            reach(s, s->heap[0]);
        }
        scan_row(s, s->m->row_of_col[s->reached[next]]);
    }
}

/* Makes the path tight, and then exchanges its matched and unmatched entries. */
static void augment(const search *s) {
    const plu_assignment *m = s->m;
    m->row_dual[s->root] += s->length;
    for (int32_t k = 0; k < s->reached_count; k++) {
        int32_t j = s->reached[k];
        m->col_dual[j] -= s->length - s->distance[j];
        m->row_dual[m->row_of_col[j]] += s->length - s->distance[j];
    }
    for (int32_t j = s->end; j >= 0;) {
        int32_t given_up = m->col_of_row[s->from[j]];
        pair(m, s->from[j], j);
        j = given_up;
    }
}

static void match_row(search *s, int32_t root) {
    find_path(s, root);
    if (s->end >= 0) augment(s);
    for (int32_t k = 0; k < s->reached_count; k++) s->distance[s->reached[k]] = s->end >= 0 ? FAR : CLOSED;
    for (int32_t k = 0; k < s->heap_size; k++) {
        s->distance[s->heap[k]] = FAR;
        s->place[s->heap[k]] = -1;
    }
}

plu_status plu_assignment_solve(plu_context *context, const plu_assignment *problem) {
    plu_status status = PLU_OK;
    int32_t n = problem->pattern->rows;
    search s = {.m = problem};
    PLU_TRY(PLU_NEW(context, &s.distance, n));
    PLU_TRY(PLU_NEW(context, &s.from, n));
    PLU_TRY(PLU_NEW(context, &s.heap, n));
    PLU_TRY(PLU_NEW(context, &s.place, n));
    PLU_TRY(PLU_NEW(context, &s.reached, n));
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, n / 4))
    for (int32_t j = 0; j < n; j++) {
        s.distance[j] = FAR;
        s.place[j] = -1;
    }
    plu_assignment_start(context, problem);
    match_greedily(context, problem);
    if (problem->slack > 0) PLU_TRY(plu_auction(context, problem));
    for (int32_t i = 0; i < n; i++)
        if (problem->col_of_row[i] < 0) match_row(&s, i);
done:
    plu_free(context, s.distance);
    plu_free(context, s.from);
    plu_free(context, s.heap);
    plu_free(context, s.place);
    plu_free(context, s.reached);
    return status;
}
