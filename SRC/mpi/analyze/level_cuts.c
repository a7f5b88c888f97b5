/* level_cuts.c: finds each piece's cheapest level set, from histograms that the ranks add up. */
#include "mpi/analyze/cutter.h"

#include <stdlib.h>
#include <string.h>

/* The weights of piece p in field k are at first[p * fields + k] + distance. */
typedef struct {
    int64_t *first;
    int32_t *weight;
} histograms;

typedef struct {
    int field;
    int32_t level, reach; /* the band has so many levels on each side */
} level_set;

/* A band takes this share of the piece from each side, but at least and at most so many levels. */
static const double BAND_SHARE = 0.02;
enum { FEWEST_LEVELS = 2, MOST_LEVELS = 15 };

static plu_status add_up(plu_temporaries *w, const plu_cutter *c, histograms *h) {
    const plu_shells *shells = c->shells;
    int64_t bins = 0;
    PLU_CHECK(PLU_TEMP(w, &h->first, (int64_t)c->count * shells->fields));
    for (int p = 0; p < c->count; p++) {
        for (int k = 0; k < shells->fields && c->pieces[p].wanted; k++) {
            h->first[p * shells->fields + k] = bins - c->pieces[p].low[k];
            bins += c->pieces[p].high[k] - c->pieces[p].low[k] + 1;
        }
    }
    PLU_CHECK(PLU_AGREE(c->peers, PLU_TEMP_ZERO(w, &h->weight, 2 * bins)));
    for (int32_t v = 0; v < shells->graph.a.rows; v++) {
        if (!plu_is_wanted(c, v)) continue;
        const int64_t *first = h->first + (int64_t)c->label[v] * shells->fields;
        for (int k = 0; k < shells->fields; k++)
            h->weight[first[k] + plu_shell_field(shells, k)[v]] += shells->weight[v];
    }
    plu_combine_in(c->peers, plu_everyone(c->peers), h->weight, h->weight + bins, (size_t)bins * sizeof *h->weight,
                   plu_fold_sum_ints);
    return plu_peers_health(c->peers);
}

/* Narrows the piece's bounds too. Without a level between two others, all of the piece is on the right. */
static level_set choose_level(const histograms *h, const int64_t *first, int fields, plu_top_piece *piece,
                              int32_t best[3]) {
    level_set chosen = {.level = -1};
    memcpy(best, (int32_t[]){0, piece->weight, 0}, 3 * sizeof *best);
    for (int k = 0; k < fields; k++) {
        int32_t weight[3] = {0, piece->weight, 0};
        while (h->weight[first[k] + piece->low[k]] == 0) piece->low[k]++;
        while (h->weight[first[k] + piece->high[k]] == 0) piece->high[k]--;
        for (int32_t level = piece->low[k]; level < piece->high[k]; level++) {
            weight[PLU_LEFT_PART] += weight[PLU_SEPARATOR];
            weight[PLU_RIGHT_PART] -= weight[PLU_SEPARATOR] = h->weight[first[k] + level];
            if (plu_cut_cost(weight) >= plu_cut_cost(best)) continue;
            memcpy(best, weight, sizeof weight);
            chosen = (level_set){k, .level = level};
        }
    }
    const double levels = ceil(BAND_SHARE * piece->weight / (best[PLU_SEPARATOR] + 1));
    chosen.reach = (int32_t)fmax(FEWEST_LEVELS, fmin(levels, MOST_LEVELS));
    return chosen;
}

plu_status plu_cut_at_levels(plu_temporaries *w, const plu_cutter *c, const plu_top_cuts *cuts) {
    const plu_shells *shells = c->shells;
    histograms h = {0};
    level_set *chosen = NULL;
    PLU_CHECK(PLU_TEMP_ZERO(w, &chosen, c->count));
    PLU_CHECK(add_up(w, c, &h));
    for (int p = 0; p < c->count; p++)
        if (c->pieces[p].wanted)
            chosen[p] =
                choose_level(&h, h.first + (int64_t)p * shells->fields, shells->fields, &c->pieces[p], cuts->weight[p]);
    for (int32_t v = 0; v < shells->graph.a.rows; v++) {
        if (!plu_is_wanted(c, v)) continue;
        const level_set at = chosen[c->label[v]];
        const int32_t level = plu_shell_field(shells, at.field)[v];
        cuts->side[v] = level < at.level ? PLU_LEFT_PART : level > at.level ? PLU_RIGHT_PART : PLU_SEPARATOR;
        cuts->in_band[v] = abs(level - at.level) <= at.reach;
    }
    return PLU_OK;
}
