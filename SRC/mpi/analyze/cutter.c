/* cutter.c: see cutter.h. Cuts are uneven, so there are more pieces than ranks, and a subdomain may have several. */
#include "mpi/analyze/cutter.h"

#include <string.h>

static const double HEAVIEST = 1.4;   /* in shares: a piece that is not cut further */
static const double HOPELESS = 1.6;   /* level sets are given up once one costs this many thorough ones */
static const double CLEAR_WIN = 0.92; /* on an irregular mesh they are trusted only below this */
static const double REGULAR = 0.99;   /* refinement leaves a level set of a grid this much of its cost */
enum { MOST_PIECES = 4 };             /* for each rank */

static int most_pieces(const plu_cutter *c) { return MOST_PIECES * c->shells->count + PLU_MOST_COMPONENTS; }

static bool is_too_heavy(const plu_cutter *c, const plu_top_piece *piece) {
    return !piece->whole && piece->weight > HEAVIEST * c->share;
}

static plu_status start_from_components(plu_cutter *c) {
    const plu_shells *shells = c->shells;
    int32_t weight[PLU_MOST_COMPONENTS] = {0};
    for (int32_t v = 0; v < shells->graph.a.rows; v++) {
        c->label[v] = plu_component_of(shells, v);
        weight[c->label[v]] += shells->weight[v];
    }
    plu_combine(c->peers, weight, shells->components, sizeof *weight, plu_fold_sum_ints);
    for (c->count = 0; c->count < shells->components; c->count++) {
        const int32_t *level = shells->first_level + c->count;
        plu_top_piece *piece = &c->pieces[c->count];
        *piece = (plu_top_piece){weight[c->count], {level[0]}, .high = {level[1] - 1}};
        for (int field = 1; field < PLU_MAX_LANDMARKS; field++) piece->high[field] = 2 * (level[1] - level[0]);
        c->share += (double)piece->weight / shells->count;
    }
    return plu_peers_health(c->peers);
}

static plu_status take_cuts(plu_temporaries *w, const plu_cutter *c, plu_top_cuts *cuts) {
    PLU_CHECK(PLU_TEMP_ZERO(w, &cuts->side, c->shells->graph.a.cols));
    PLU_CHECK(PLU_TEMP_ZERO(w, &cuts->in_band, c->shells->graph.a.rows));
    return PLU_TEMP_ZERO(w, &cuts->weight, c->count);
}

static void keep_cheaper(const plu_cutter *c, const plu_top_cuts *kept, const plu_top_cuts *other) {
    for (int32_t v = 0; v < c->shells->graph.a.rows; v++)
        if (plu_is_wanted(c, v) && plu_cut_cost(other->weight[c->label[v]]) < plu_cut_cost(kept->weight[c->label[v]]))
            kept->side[v] = other->side[v];
    for (int p = 0; p < c->count; p++)
        if (c->pieces[p].wanted && plu_cut_cost(other->weight[p]) < plu_cut_cost(kept->weight[p]))
            memcpy(kept->weight[p], other->weight[p], sizeof *kept->weight);
}

/* Replaces the quick cuts of the wanted pieces where the thorough search does better. Its luck in the first three
 * generations moves the flops by a tenth, so there it makes two attempts; but one for the first cut of a grid, which is
 * mostly the last that it makes. */
static plu_status challenge(plu_temporaries *w, plu_cutter *c, const plu_top_cuts *quick) {
    plu_temporaries step = {.context = w->context};
    plu_top_cuts thorough[PLU_MOST_ATTEMPTS];
    const int attempts = (c->irregular || c->count > 1) && c->count <= 4 ? PLU_MOST_ATTEMPTS : 1;
    for (int k = 0; k < attempts; k++) PLU_CHECK(take_cuts(w, c, &thorough[k]));
    PLU_CHECK(plu_temporaries_close(&step, plu_cut_coarsely(&step, c, attempts, thorough)));
    PLU_CHECK(plu_temporaries_close(&step, plu_improve_cuts(&step, c, quick, attempts, thorough)));
    for (int k = 1; k < attempts; k++) keep_cheaper(c, thorough, &thorough[k]);
    for (int p = 0; p < c->count; p++)
        if (c->pieces[p].wanted)
            (void)plu_quick_cut_wins(&c->pieces[p].record, plu_cut_cost(quick->weight[p]),
                                     plu_cut_cost(thorough->weight[p]));
    keep_cheaper(c, quick, thorough);
    return PLU_OK;
}

/* Gives the label for each side of the cut. */
static void split_piece(plu_cutter *c, int p, const int32_t weight[3], int32_t label[3]) {
    plu_top_piece *left = &c->pieces[p], *right = &c->pieces[c->count];
    label[PLU_LEFT_PART] = label[PLU_RIGHT_PART] = label[PLU_SEPARATOR] = p;
    if (!is_too_heavy(c, left)) return;
    left->whole = !plu_cut_is_balanced(weight) || c->count == most_pieces(c);
    if (left->whole) return;
    *right = *left;
    left->weight = weight[PLU_LEFT_PART];
    right->weight = weight[PLU_RIGHT_PART];
    label[PLU_RIGHT_PART] = c->count++;
    label[PLU_SEPARATOR] = --c->lowest_label;
}

static plu_status split_pieces(plu_temporaries *w, plu_cutter *c, const plu_top_cuts *cuts) {
    int32_t(*label)[3] = NULL;
    PLU_CHECK(PLU_TEMP(w, &label, c->count));
    for (int p = c->count - 1; p >= 0; p--) split_piece(c, p, cuts->weight[p], label[p]);
    for (int32_t v = 0; v < c->shells->graph.a.rows; v++)
        if (c->label[v] >= 0) c->label[v] = label[c->label[v]][cuts->side[v]];
    return PLU_OK;
}

static bool is_hopeful(const plu_cutter *c) {
    for (const plu_top_piece *piece = c->pieces; piece < c->pieces + c->count; piece++)
        if (piece->wanted && (piece->record.cost > 0 ? piece->record.ratio[0] < HOPELESS : !c->shells->tangled))
            return true;
    return false;
}

static bool is_of_solid(const plu_cutter *c, const int32_t weight[3]) {
    const plu_weighted sizes = {c->shells->whole, c->pieces->weight, .edges = c->shells->edges};
    return plu_cut_is_of_solid(&sizes, &(plu_cut){NULL, {weight[0], weight[1], weight[2]}});
}

static plu_status cut_generation(plu_temporaries *w, plu_cutter *c) {
    plu_temporaries step = {.context = w->context};
    plu_top_cuts cuts;
    bool doubtful = false;
    PLU_CHECK(take_cuts(w, c, &cuts));
    PLU_CHECK(plu_temporaries_close(&step, plu_cut_at_levels(&step, c, &cuts)));
    if (c->shells->of_box) return split_pieces(w, c, &cuts);
    const double unrefined = plu_cut_cost(cuts.weight[0]);
    if (is_hopeful(c)) PLU_CHECK(plu_temporaries_close(&step, plu_improve_cuts(&step, c, NULL, 1, &cuts)));
    c->irregular |= plu_cut_cost(cuts.weight[0]) < REGULAR * unrefined;
    for (int p = 0; p < c->count; p++) {
        plu_top_piece *piece = &c->pieces[p];
        const bool doubted = c->irregular && piece->record.ratio[0] > CLEAR_WIN;
        piece->wanted =
            piece->wanted && (doubted || !plu_quick_cut_will_do(&piece->record, plu_cut_cost(cuts.weight[p])));
        doubtful |= piece->wanted;
    }
    if (doubtful) PLU_CHECK(challenge(w, c, &cuts));
    if (c->on_trial) c->on_trial = !is_of_solid(c, cuts.weight[0]);
    return split_pieces(w, c, &cuts);
}

/* Pieces that are too heavy are fewer than the ranks, which lead them in turn. Returns whether there are any. */
static bool choose_leaders(plu_cutter *c) {
    c->leaders = 0;
    for (plu_top_piece *piece = c->pieces; piece < c->pieces + c->count; piece++) {
        piece->wanted = is_too_heavy(c, piece);
        c->leaders += piece->wanted;
        piece->rank = piece->wanted ? c->last_rank = (c->last_rank + 1) % c->shells->count : -1;
    }
    return c->leaders > 0;
}

/* The heaviest piece that is left goes to the lightest subdomain. */
static void deal_pieces(plu_cutter *c, int64_t *load) {
    c->last_rank = 0;
    for (int k = 0; k < c->count; k++) {
        plu_top_piece *next = c->pieces;
        for (plu_top_piece *piece = c->pieces; piece < c->pieces + c->count; piece++)
            if (piece->rank < 0 && (next->rank >= 0 || piece->weight > next->weight)) next = piece;
        next->rank = c->last_rank;
        load[next->rank] += next->weight;
        for (int r = 0; r < c->shells->count; r++)
            if (load[r] < load[c->last_rank]) c->last_rank = r;
    }
}

plu_status plu_cut_top(plu_temporaries *w, plu_cutter *c) {
    plu_temporaries step = {.context = w->context};
    int64_t *load = NULL;
    c->lowest_label = PLU_LAST_LABEL;
    PLU_CHECK(PLU_TEMP(w, &c->pieces, most_pieces(c)));
    PLU_CHECK(PLU_TEMP_ZERO(w, &load, c->shells->count));
    for (int k = 0; k < PLU_MOST_ATTEMPTS; k++) PLU_CHECK(PLU_TEMP(w, &c->cluster[k], c->shells->graph.a.rows));
    PLU_CHECK(PLU_AGREE(c->peers, PLU_TEMP(w, &c->label, c->shells->graph.a.rows)));
    PLU_CHECK(start_from_components(c));
    /* In a tangled graph the depth alone first has to show that level sets are worth their searches. */
    c->irregular = c->shells->tangled;
    while (choose_leaders(c)) {
        if (c->shells->fields == 1 && (!c->shells->tangled || is_hopeful(c)))
            PLU_CHECK(plu_shells_measure(c->peers, c->shells));
        PLU_CHECK(plu_temporaries_close(&step, cut_generation(&step, c)));
        if (c->on_trial) break;
    }
    deal_pieces(c, load);
    return PLU_OK;
}
