/* cutter.c: see cutter.h. The halves of a piece share its ranks by their weights. */
#include "mpi/analyze/cutter.h"

#include <string.h>

/* Each component gets a rank, and each further rank goes where there is most weight for one. */
static void deal_ranks(const plu_shells *shells, const int32_t *weight, int *ranks) {
    for (int k = 0; k < shells->components; k++) ranks[k] = 1;
    for (int left = shells->count - shells->components; left > 0; left--) {
        int neediest = 0;
        for (int k = 1; k < shells->components; k++)
            if ((int64_t)weight[k] * ranks[neediest] > (int64_t)weight[neediest] * ranks[k]) neediest = k;
        ranks[neediest]++;
    }
}

static plu_status start_from_components(plu_cutter *c) {
    const plu_shells *shells = c->shells;
    int32_t weight[PLU_MOST_COMPONENTS] = {0};
    int ranks[PLU_MOST_COMPONENTS] = {0}, first[PLU_MOST_COMPONENTS + 1] = {0};
    for (int32_t v = 0; v < shells->graph.a.rows; v++) weight[plu_component_of(shells, v)] += shells->weight[v];
    plu_combine(c->peers, weight, shells->components, sizeof *weight, plu_fold_sum_ints);
    deal_ranks(shells, weight, ranks);
    for (int k = 0; k < shells->components; k++) {
        plu_top_piece *piece = &c->pieces[first[k]];
        *piece =
            (plu_top_piece){ranks[k], weight[k], {shells->first_level[k]}, .high = {shells->first_level[k + 1] - 1}};
        for (int field = 1; field < shells->fields; field++)
            piece->high[field] = 2 * (piece->high[0] - piece->low[0] + 1);
        first[k + 1] = first[k] + ranks[k];
    }
    for (int32_t v = 0; v < shells->graph.a.rows; v++) c->label[v] = first[plu_component_of(shells, v)];
    return plu_peers_health(c->peers);
}

static plu_status take_cuts(plu_temporaries *w, const plu_cutter *c, plu_top_cuts *cuts) {
    PLU_CHECK(PLU_TEMP_ZERO(w, &cuts->side, c->shells->graph.a.cols));
    return PLU_TEMP_ZERO(w, &cuts->weight, c->shells->count);
}

/* Replaces the quick cuts of the wanted pieces where the thorough search does better. */
static plu_status challenge(plu_temporaries *w, const plu_cutter *c, const plu_top_cuts *quick) {
    plu_temporaries step = {.context = w->context};
    plu_top_cuts thorough;
    PLU_CHECK(take_cuts(w, c, &thorough));
    PLU_CHECK(plu_temporaries_close(&step, plu_cut_coarsely(&step, c, &thorough)));
    PLU_CHECK(plu_temporaries_close(&step, plu_improve_cuts(&step, c, quick, &thorough)));
    for (int p = 0; p < c->shells->count; p++) {
        plu_top_piece *piece = &c->pieces[p];
        piece->wanted = piece->wanted && !plu_quick_cut_wins(&piece->record, plu_cut_cost(quick->weight[p]),
                                                             plu_cut_cost(thorough.weight[p]));
        if (piece->wanted) memcpy(quick->weight[p], thorough.weight[p], sizeof *quick->weight);
    }
    for (int32_t v = 0; v < c->shells->graph.a.rows; v++)
        if (plu_is_wanted(c, v)) quick->side[v] = thorough.side[v];
    return PLU_OK;
}

/* Gives the label for each side of the cut. A piece without a balanced one stays whole, on its first rank. */
static void split_piece(plu_cutter *c, int p, const int32_t weight[3], int32_t label[3]) {
    plu_top_piece *left = &c->pieces[p];
    if (left->ranks > 1 && !plu_cut_is_balanced(weight)) left->ranks = 1;
    label[PLU_LEFT_PART] = label[PLU_RIGHT_PART] = label[PLU_SEPARATOR] = p;
    if (left->ranks <= 1) return;
    const double share = (double)weight[PLU_LEFT_PART] / ((double)weight[PLU_LEFT_PART] + weight[PLU_RIGHT_PART]);
    const int ranks = (int)fmax(1, fmin(round(share * left->ranks), left->ranks - 1));
    plu_top_piece *right = left + ranks;
    *right = *left;
    left->ranks = ranks;
    left->weight = weight[PLU_LEFT_PART];
    right->ranks -= ranks;
    right->weight = weight[PLU_RIGHT_PART];
    label[PLU_RIGHT_PART] = p + ranks;
    label[PLU_SEPARATOR] = --c->lowest_label;
}

static plu_status split_pieces(plu_temporaries *w, plu_cutter *c, const plu_top_cuts *cuts) {
    const plu_shells *shells = c->shells;
    int32_t(*label)[3] = NULL;
    PLU_CHECK(PLU_TEMP(w, &label, shells->count));
    for (int p = shells->count - 1; p >= 0; p--) split_piece(c, p, cuts->weight[p], label[p]);
    for (int32_t v = 0; v < shells->graph.a.rows; v++)
        if (c->label[v] >= 0) c->label[v] = label[c->label[v]][cuts->side[shells->first_twin[v]]];
    return PLU_OK;
}

static plu_status cut_generation(plu_temporaries *w, plu_cutter *c) {
    plu_temporaries step = {.context = w->context};
    plu_top_cuts cuts;
    bool doubtful = false;
    PLU_CHECK(take_cuts(w, c, &cuts));
    PLU_CHECK(plu_temporaries_close(&step, plu_cut_at_levels(&step, c, &cuts)));
    PLU_CHECK(plu_temporaries_close(&step, plu_improve_cuts(&step, c, NULL, &cuts)));
    for (int p = 0; p < c->shells->count; p++) {
        plu_top_piece *piece = &c->pieces[p];
        piece->wanted = piece->wanted && !plu_quick_cut_will_do(&piece->record, plu_cut_cost(cuts.weight[p]));
        doubtful |= piece->wanted;
    }
    if (doubtful) PLU_CHECK(challenge(w, c, &cuts));
    return split_pieces(w, c, &cuts);
}

plu_status plu_cut_top(plu_cutter *c) {
    plu_temporaries w = {.context = c->peers->context};
    c->lowest_label = PLU_LAST_LABEL;
    PLU_CHECK(PLU_AGREE(c->peers, PLU_OK));
    PLU_CHECK(start_from_components(c));
    for (;;) {
        bool any = false;
        for (int p = 0; p < c->shells->count; p++) any |= c->pieces[p].wanted = c->pieces[p].ranks > 1;
        if (!any) return PLU_OK;
        PLU_CHECK(plu_temporaries_close(&w, cut_generation(&w, c)));
    }
}
