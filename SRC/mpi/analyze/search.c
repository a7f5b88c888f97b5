/* search.c: see search.h. A plane mesh has thousands of levels, too many to exchange messages after each. So a round
 * takes a window of levels: each rank searches its own vertices, and then tells the owners of the ghosts that it
 * reached. Where that shortens a distance, the next round goes over the ground again. The window grows while rounds are
 * short and seldom wrong. The distances do not depend on it. */
#include "mpi/analyze/search.h"
#include "mpi/analyze/temporaries.h"

#include <string.h>

enum { FIRST_WINDOW = 2, WIDEST_WINDOW = 512, SHORT_ROUND = 2000 /* vertices on a rank */ };

/* Out of date once the vertex has another distance. */
typedef struct {
    int32_t vertex, distance;
} label;

/* The first of a message has only the count of the others, as its ghost. */
typedef struct {
    int32_t ghost, field, distance;
} report;

typedef struct {
    int32_t *distance, *queue;
    label *waiting, *sorted;
    int32_t waiting_count;
} field_search;

/* Of all ranks, in one round. */
typedef struct {
    int64_t least, visits, corrections;
} tally;

typedef struct {
    plu_peers *peers;
    const plu_slab *graph;
    int count;
    field_search *fields;
    int32_t *owner; /* of each ghost, by its place in the halo */
    report *outbox, *inbox;
} searcher;

static report *message_in(const searcher *s, report *box, const int64_t *start, int peer) {
    return box + start[peer] * s->count + peer;
}

static void tell_owner(const searcher *s, int field, int32_t column, int32_t distance) {
    const plu_route *halo = &s->graph->halo;
    const int64_t place = halo->place[column < s->graph->own ? column : column - s->graph->a.rows];
    const int peer = s->owner[place];
    report *message = message_in(s, s->outbox, halo->leaving_start, peer);
    const int32_t k =
        s->peers->context->threads > 1 ? __atomic_add_fetch(&message->ghost, 1, __ATOMIC_RELAXED) : ++message->ghost;
    message[k] = (report){(int32_t)(place - halo->leaving_start[peer]), field, distance};
}

/* Moves the labels within the window to `sorted`, where those of level k end at end[k]. */
static void sort_waiting(field_search *f, int32_t least, int32_t window, int32_t *end) {
    int32_t kept = 0;
    memset(end, 0, (size_t)(window + 1) * sizeof *end);
    for (int32_t k = 0; k < f->waiting_count; k++)
        if (f->waiting[k].distance - least < window) end[f->waiting[k].distance - least + 1]++;
    for (int32_t k = 0; k < window; k++) end[k + 1] += end[k];
    for (int32_t k = 0; k < f->waiting_count; k++) {
        const label l = f->waiting[k];
        *(l.distance - least < window ? &f->sorted[end[l.distance - least]++] : &f->waiting[kept++]) = l;
    }
    f->waiting_count = kept;
}

static void drop_outdated(field_search *f) {
    int32_t kept = 0;
    for (int32_t k = 0; k < f->waiting_count; k++)
        if (f->distance[f->waiting[k].vertex] == f->waiting[k].distance) f->waiting[kept++] = f->waiting[k];
    f->waiting_count = kept;
}

/* Levels are taken in turn, so no distance changes twice in a round. */
static tally search_window(const searcher *s, int field, int32_t least, int32_t window) {
    field_search *f = &s->fields[field];
    const int32_t own = s->graph->own, rows = s->graph->a.rows, *restrict adjacent = s->graph->a.col;
    const int64_t *start = s->graph->a.start;
    int32_t *restrict distance = f->distance, *restrict queue = f->queue, end[WIDEST_WINDOW + 1], head = 0, tail = 0;
    int64_t corrections = 0;
    sort_waiting(f, least, window, end);
    for (int32_t level = least, k = 0; level < least + window; level++) {
        for (; k < end[level - least]; k++)
            if (distance[f->sorted[k].vertex] == level) queue[tail++] = f->sorted[k].vertex;
        for (const int32_t stop = tail; head < stop; head++) {
            for (int64_t e = start[queue[head] - own], last = start[queue[head] - own + 1]; e < last; e++) {
                const int32_t u = adjacent[e];
                if (distance[u] <= level + 1) continue;
                corrections += distance[u] != PLU_UNREACHED;
                distance[u] = level + 1;
                if (u >= own && u - own < rows)
                    queue[tail++] = u;
                else
                    tell_owner(s, field, u, level + 1);
            }
        }
    }
    for (int32_t k = head; k < tail; k++) f->waiting[f->waiting_count++] = (label){queue[k], least + window};
    drop_outdated(f);
    return (tally){0, head, corrections};
}

static void exchange_reports(const searcher *s) {
    const plu_route *halo = &s->graph->halo;
    const int size = s->peers->network.size;
    for (int r = 0; r < size; r++) {
        const int64_t most = (halo->arriving_start[r + 1] - halo->arriving_start[r]) * s->count;
        const report *message = message_in(s, s->outbox, halo->leaving_start, r);
        if (most > 0)
            plu_start_receive(s->peers, r, PLU_TAG_GENERAL, message_in(s, s->inbox, halo->arriving_start, r),
                              (size_t)(most + 1) * sizeof(report), &halo->transfers[2 * r]);
        if (halo->leaving_start[r + 1] > halo->leaving_start[r])
            plu_start_send(s->peers, r, PLU_TAG_GENERAL, message, (size_t)(message->ghost + 1) * sizeof(report),
                           &halo->transfers[2 * r + 1]);
    }
    plu_wait(s->peers, halo->transfers, 2 * size);
    for (int r = 0; r < size; r++) message_in(s, s->outbox, halo->leaving_start, r)->ghost = 0;
}

/* Returns how many distances were corrected. */
static int64_t read_reports(const searcher *s) {
    const int64_t *first = s->graph->halo.arriving_start;
    int64_t corrections = 0;
    for (int r = 0; r < s->peers->network.size; r++) {
        const report *message = message_in(s, s->inbox, first, r);
        for (int32_t k = 1; first[r + 1] > first[r] && k <= message->ghost; k++) {
            field_search *f = &s->fields[message[k].field];
            const int32_t v = s->graph->own + s->graph->wanted[first[r] + message[k].ghost];
            if (f->distance[v] <= message[k].distance) continue;
            corrections += f->distance[v] != PLU_UNREACHED;
            f->waiting[f->waiting_count++] = (label){v, f->distance[v] = message[k].distance};
        }
    }
    return corrections;
}

static void fold_tallies(void *own, const void *other, size_t bytes) {
    (void)bytes;
    tally *a = own;
    const tally *b = other;
    *a = (tally){PLU_MIN(a->least, b->least), a->visits + b->visits, a->corrections + b->corrections};
}

static plu_status take_tally(const searcher *s, tally *t) {
    t->least = PLU_UNREACHED;
    for (const field_search *f = s->fields; f < s->fields + s->count; f++)
        for (int32_t k = 0; k < f->waiting_count; k++) t->least = PLU_MIN(t->least, f->waiting[k].distance);
    plu_combine(s->peers, t, 1, sizeof *t, fold_tallies);
    return plu_peers_health(s->peers);
}

static plu_status run_round(const searcher *s, int32_t window, tally *t) {
    const int32_t least = (int32_t)t->least;
    int64_t visits = 0, corrections = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : visits, corrections)                                          \
    num_threads(plu_threads_for(s->peers->context, s->count > 1 ? s->graph->a.nnz : 0))
    for (int field = 0; field < s->count; field++) {
        const tally own = search_window(s, field, least, window);
        visits += own.visits;
        corrections += own.corrections;
    }
    exchange_reports(s);
    PLU_CHECK(plu_peers_health(s->peers));
    *t = (tally){0, visits, corrections + read_reports(s)};
    return take_tally(s, t);
}

static plu_status open_field(plu_temporaries *w, const plu_slab *graph, int32_t nearest, field_search *f) {
    const int64_t most = graph->a.rows + PLU_MAX(graph->a.rows, graph->halo.arriving);
    PLU_CHECK(PLU_TEMP(w, &f->queue, graph->a.rows));
    PLU_CHECK(PLU_TEMP(w, &f->waiting, 2 * most));
    f->sorted = f->waiting + most;
    for (int32_t v = graph->own; v < graph->own + graph->a.rows; v++)
        if (f->distance[v] >= nearest && f->distance[v] != PLU_UNREACHED)
            f->waiting[f->waiting_count++] = (label){v, f->distance[v]};
    return PLU_OK;
}

static plu_status open_searcher(plu_temporaries *w, const plu_search *search, searcher *s) {
    const plu_route *halo = &s->graph->halo;
    const int size = s->peers->network.size;
    PLU_CHECK(PLU_TEMP_ZERO(w, &s->fields, s->count));
    PLU_CHECK(PLU_TEMP(w, &s->owner, halo->leaving));
    PLU_CHECK(PLU_TEMP(w, &s->outbox, halo->leaving * s->count + size));
    PLU_CHECK(PLU_TEMP(w, &s->inbox, halo->arriving * s->count + size));
    for (int r = 0; r < size; r++) {
        message_in(s, s->outbox, halo->leaving_start, r)->ghost = 0;
        for (int64_t k = halo->leaving_start[r]; k < halo->leaving_start[r + 1]; k++) s->owner[k] = r;
    }
    for (int k = 0; k < s->count; k++) {
        s->fields[k].distance = search->distance + (int64_t)k * s->graph->a.cols;
        PLU_CHECK(open_field(w, s->graph, search->nearest, &s->fields[k]));
    }
    return PLU_OK;
}

static plu_status run_rounds(plu_temporaries *w, searcher *s, plu_search *search) {
    const int64_t short_round = (int64_t)SHORT_ROUND * s->peers->network.size;
    tally t = {0};
    PLU_CHECK(PLU_AGREE(s->peers, open_searcher(w, search, s)));
    PLU_CHECK(take_tally(s, &t));
    for (int32_t window = FIRST_WINDOW; t.least < search->farthest;) {
        PLU_CHECK(run_round(s, (int32_t)PLU_MIN(window, search->farthest - t.least), &t));
        if (t.corrections > t.visits / 4 || t.visits > 4 * short_round)
            window = PLU_MAX(window / 2, 1);
        else if (t.corrections <= t.visits / 8 && t.visits < short_round)
            window = PLU_MIN(2 * window, WIDEST_WINDOW);
    }
    search->complete = t.least == PLU_UNREACHED;
    return PLU_OK;
}

plu_status plu_search_run(plu_peers *peers, const plu_slab *graph, plu_search *search) {
    plu_temporaries w = {.context = peers->context};
    searcher s = {peers, graph, .count = search->fields};
    return plu_temporaries_close(&w, run_rounds(&w, &s, search));
}
