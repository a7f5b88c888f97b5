/* naming.c: the breadth-first search that names the rows, in the order of a serial one.
 * A level takes microseconds, which is too short for tasks, and marks that threads share keep moving between caches.
 * So each of several runners makes the whole search, with marks and a queue of its own. In a wide level it reads the
 * lists of its share only, posts what it found there, and takes the others' posts in the place of their shares.
 * No runner depends on another: it reads a share itself if the post is late. The first one gives the result. */
#include "analyze/order/frontier.h"
#include "analyze/order/reduce.h"

#include <omp.h>
#include <string.h>

enum { MOST_RUNNERS = 8, NOT_POSTED = -1 };
enum { EDGES_PER_RUNNER = 100000, WIDE = 1500 }; /* edges of the graph, and of a level */

/* All that one runner posts. It finds no row twice, so nothing is ever overwritten. */
typedef struct {
    int32_t *rows;
    _Atomic int32_t *end; /* of those of each wide level */
} posts;

typedef struct {
    plu_reduced *reduced;
    const uint8_t *wanted;
    int32_t corner, wide; /* the latter in rows */
    int runners;
    posts posted[MOST_RUNNERS];
    atomic_bool over;
} search;

typedef struct {
    search *search;
    int index;
    plu_frontier frontier;
    int32_t *queue, tail, round; /* a round is a wide level */
} runner;

static int32_t begin_of(const posts *p, int32_t round) { return round > 0 ? p->end[round - 1] : 0; }

/* The marks are taken back, since an earlier share may have a claim to these rows. */
static void post_share(const runner *r, const int32_t *level, plu_chunk share) {
    const posts *own = &r->search->posted[r->index];
    const int32_t begin = begin_of(own, r->round),
                  end = begin + plu_frontier_advance(&r->frontier, level + share.begin, share.end - share.begin,
                                                     own->rows + begin);
    atomic_store_explicit(&own->end[r->round], end, memory_order_release);
    for (int32_t k = begin; k < end; k++) r->frontier.unseen[own->rows[k]] = 1;
}

static bool take_post(runner *r, const posts *p, double deadline) {
    int32_t end = NOT_POSTED;
    while ((end = p->end[r->round]) == NOT_POSTED)
        if (plu_seconds() > deadline) return false;
    const int32_t begin = begin_of(p, r->round);
    r->tail += plu_frontier_mark(&r->frontier, p->rows + begin, end - begin, r->queue + r->tail);
    return true;
}

static void read_share(runner *r, const int32_t *level, plu_chunk share) {
    r->tail += plu_frontier_advance(&r->frontier, level + share.begin, share.end - share.begin, r->queue + r->tail);
}

/* It waits for the others as long as its own share took. */
static void share_level(runner *r, const int32_t *level, int32_t width) {
    const int runners = r->search->runners;
    const double began = plu_seconds();
    post_share(r, level, plu_chunk_of(width, runners, r->index));
    const double now = plu_seconds(), deadline = now + (now - began);
    for (int k = 0; k < runners; k++)
        if (!take_post(r, &r->search->posted[k], deadline)) read_share(r, level, plu_chunk_of(width, runners, k));
    r->round++;
}

static void record_level(plu_reduced *reduced, int32_t width, int32_t depth) {
    reduced->widest = PLU_MAX(reduced->widest, width - 1);
    reduced->components += depth == 0;
    for (int32_t k = 0, *to = reduced->depth + reduced->n; k < width; k++) to[k] = depth;
    reduced->n += width;
}

static void search_component(runner *r, int32_t source) {
    int32_t head = r->tail++;
    r->frontier.unseen[r->queue[head] = source] = 0;
    for (int32_t depth = 0; head < r->tail && !r->search->over; depth++) {
        const int32_t width = r->tail - head;
        if (r->index == 0) record_level(r->search->reduced, width, depth);
        if (width >= r->search->wide)
            share_level(r, r->queue + head, width);
        else
            read_share(r, r->queue + head, plu_chunk_of(width, 1, 0));
        head += width;
    }
}

static void run(plu_scratch *scratch, void *job, plu_chunk which) {
    search *s = job;
    const plu_graph *graph = s->reduced->original;
    const plu_weighted lists = {graph->n, .edges = graph->start[graph->n], graph->start, .adjacent = graph->adjacent};
    if (s->over) return;
    runner r = {s, which.index, plu_frontier_take(scratch, &lists),
                .queue = which.index == 0 ? s->reduced->row : PLU_TAKE(scratch, int32_t, (int64_t)graph->n + 1)};
    if (plu_scratch_failed(scratch)) return;
    const uint8_t *unseen = memcpy(r.frontier.unseen, s->wanted, (size_t)graph->n), *end = unseen + graph->n;
    if (s->corner >= 0) search_component(&r, s->corner);
    for (const uint8_t *at = unseen; !s->over && (at = memchr(at, 1, (size_t)(end - at))); at++)
        search_component(&r, (int32_t)(at - unseen));
    if (r.index == 0) s->over = true;
}

static void open_posts(plu_scratch *scratch, search *s) {
    const plu_graph *graph = s->reduced->original;
    s->wide = (int32_t)PLU_MAX(s->runners, (int64_t)WIDE * graph->n / graph->start[graph->n]);
    const int32_t rounds = graph->n / s->wide;
    for (posts *p = s->posted; p < s->posted + s->runners; p++) {
        *p = (posts){PLU_TAKE(scratch, int32_t, (int64_t)graph->n + 1), PLU_TAKE(scratch, _Atomic int32_t, rounds)};
        for (int32_t k = 0; p->end && k < rounds; k++) atomic_init(&p->end[k], NOT_POSTED);
    }
}

bool plu_name_by_search(plu_scratch *scratch, const uint8_t *wanted, int32_t corner, plu_reduced *reduced) {
    const plu_scratch_mark mark = scratch->top;
    const int64_t worthwhile = PLU_MAX(1, PLU_MIN(reduced->edges / EDGES_PER_RUNNER, MOST_RUNNERS));
    search s = {reduced, wanted, corner, INT32_MAX, .runners = (int)PLU_MIN(worthwhile, omp_get_num_threads())};
    if (s.runners > 1) open_posts(scratch, &s);
    if (!plu_scratch_failed(scratch)) plu_for_chunks_with_scratch(scratch, s.runners, s.runners, run, &s);
    scratch->top = mark;
    return !plu_scratch_failed(scratch);
}
