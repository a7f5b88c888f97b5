/* waves.c: cuts a loop into closed ranges, which reach nothing before them, and short pieces of what lies between. */
#include "analyze/waves.h"

#include <omp.h>
#include <stdlib.h>

enum { RANGES_PER_THREAD = 8, PIECES_PER_RANGE = 4, MOST_PIECES = 4096 };

/* Looks back from `end`, at most `grain` steps. Returns where the longest closed range begins, or `end` if there is
 * none; *stop is how far it looked. */
static int32_t find_closed(const int32_t *reach, int32_t end, int32_t grain, int32_t *stop) {
    int32_t limit = PLU_MAX(end - grain, 0), lowest = end, begin = end, k = end - 1;
    for (; k >= limit && reach[k] >= limit; k--) {
        lowest = PLU_MIN(lowest, reach[k]);
        begin = lowest == k ? k : begin;
    }
    *stop = PLU_MAX(k, limit);
    return begin;
}

/* Cuts from the end, so the pieces descend. A closed range too short to be worth a piece joins the open steps. */
static int32_t cut(const int32_t *reach, int32_t n, int32_t grain, plu_wave_piece *pieces) {
    int32_t count = 0, shortest = PLU_MAX(grain / PIECES_PER_RANGE, 1);
    int32_t open_end = n; /* the steps from k up to here are in no piece yet */
    for (int32_t k = n, stop = 0; k > 0;) {
        int32_t begin = find_closed(reach, k, grain, &stop);
        bool closed = k - begin > shortest / 8;
        if (!closed) k = begin < k ? begin : stop;
        while (open_end - k >= (closed || k == 0 ? 1 : shortest)) {
            pieces[count++] = (plu_wave_piece){PLU_MAX(open_end - shortest, k), open_end, 1};
            open_end = pieces[count - 1].begin;
        }
        if (closed) pieces[count++] = (plu_wave_piece){begin, k, 0};
        if (closed) open_end = k = begin;
    }
    return count;
}

static void assign_waves(const int32_t *reach, int32_t count, plu_wave_piece *pieces) {
    for (int32_t p = count - 1; p >= 0; p--) {
        if (pieces[p].wave == 0) continue;
        int32_t lowest = pieces[p].begin;
        for (int32_t k = pieces[p].begin; k < pieces[p].end; k++) lowest = PLU_MIN(lowest, reach[k]);
        for (int32_t q = p + 1; q < count && pieces[q].end > lowest; q++)
            pieces[p].wave = PLU_MAX(pieces[p].wave, pieces[q].wave + 1);
    }
}

/* Longest first within a wave, so that it does not end with one thread working alone. */
static int by_wave(const void *left, const void *right) {
    const plu_wave_piece *a = left, *b = right;
    return a->wave != b->wave ? a->wave - b->wave : (b->end - b->begin) - (a->end - a->begin);
}

plu_status plu_waves_plan(plu_context *context, int threads, int32_t n, const int32_t *reach, plu_waves *waves) {
    int32_t ranges = PLU_MIN(threads * RANGES_PER_THREAD, MOST_PIECES / PIECES_PER_RANGE);
    int32_t grain = n / ranges + 1, shortest = PLU_MAX(grain / PIECES_PER_RANGE, 1);
    *waves = (plu_waves){.threads = threads, .count = 1};
    /* Closed ranges, one short piece after each, and full pieces. */
    int64_t most = 2 * (int64_t)(n / (shortest / 8 + 1)) + n / shortest + 1;
    PLU_CHECK(PLU_NEW(context, &waves->pieces, most));
    waves->pieces[0] = (plu_wave_piece){0, n, 0};
    if (threads == 1) return PLU_OK;
    waves->count = cut(reach, n, grain, waves->pieces);
    assign_waves(reach, waves->count, waves->pieces);
    qsort(waves->pieces, (size_t)waves->count, sizeof *waves->pieces, by_wave);
    return PLU_OK;
}

/* How many pieces from `from` on, in the direction `step`, are of one wave. */
static int32_t wave_length(const plu_waves *waves, int32_t from, int32_t step) {
    int32_t length = 0;
    for (int32_t p = from; p >= 0 && p < waves->count && waves->pieces[p].wave == waves->pieces[from].wave; p += step)
        length++;
    return length;
}

static void run_waves(const plu_waves *waves, int32_t step, plu_visit *visit, void *data) {
    for (int32_t from = step > 0 ? 0 : waves->count - 1; from >= 0 && from < waves->count;) {
        int32_t length = wave_length(waves, from, step);
        const plu_wave_piece *wave = &waves->pieces[step > 0 ? from : from - length + 1];
        from += step * length;
        if (length == 1) {
            visit(data, wave->begin, wave->end, 0);
            continue;
        }
#pragma omp parallel for schedule(dynamic) num_threads(plu_start_threads(waves->threads))
        for (int32_t p = 0; p < length; p++) visit(data, wave[p].begin, wave[p].end, omp_get_thread_num());
    }
}

void plu_waves_up(const plu_waves *waves, plu_visit *visit, void *data) { run_waves(waves, 1, visit, data); }
void plu_waves_down(const plu_waves *waves, plu_visit *visit, void *data) { run_waves(waves, -1, visit, data); }
