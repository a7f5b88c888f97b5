/* landmarks.c: measures the distances from the corners of each component, whose level sets are the quick cuts. */
#include "mpi/analyze/search.h"
#include "mpi/analyze/shells.h"
#include "mpi/analyze/temporaries.h"

/* Corners have fewer neighbours than their neighbours have, and ties fall at random. Others get the greatest rank. */
static plu_status rank_corners(plu_temporaries *w, plu_peers *peers, plu_shells *shells, int64_t *corner_rank) {
    const plu_csr *a = &shells->graph.a;
    int64_t *rank = NULL;
    PLU_CHECK(PLU_TEMP(w, &rank, a->cols));
    for (int32_t v = 0; v < a->rows; v++)
        rank[v] = (a->start[v + 1] - a->start[v]) << 32 | plu_scramble((uint32_t)shells->graph.column[v]);
    PLU_CHECK(PLU_FETCH(peers, &shells->graph, rank));
    for (int32_t v = 0; v < a->rows; v++) {
        bool corner = shells->distance[v] > shells->first_level[plu_component_of(shells, v)] + 1;
        for (int64_t e = a->start[v]; corner && e < a->start[v + 1]; e++) corner = rank[v] < rank[a->col[e]];
        corner_rank[v] = corner ? rank[v] : INT64_MAX;
    }
    return PLU_OK;
}

/* Takes the best corner that is left in each component, or else its first again. Returns the first one's degree. */
static int64_t place_sources(plu_peers *peers, const plu_shells *shells, int64_t *corner_rank, int32_t *distance) {
    const plu_csr *a = &shells->graph.a;
    int64_t best[PLU_MOST_COMPONENTS];
    for (int c = 0; c < PLU_MOST_COMPONENTS; c++) best[c] = INT64_MAX;
    for (int32_t v = 0; v < a->rows; v++) {
        const int c = plu_component_of(shells, v);
        best[c] = PLU_MIN(best[c], corner_rank[v]);
    }
    plu_combine(peers, best, shells->components, sizeof *best, plu_fold_min_counts);
    for (int32_t v = 0; v < a->cols; v++) distance[v] = PLU_UNREACHED;
    for (int32_t v = 0; v < a->rows; v++) {
        const int c = plu_component_of(shells, v);
        if (best[c] < INT64_MAX ? corner_rank[v] != best[c] : shells->distance[v] != shells->first_level[c]) continue;
        distance[v] = 0;
        corner_rank[v] = INT64_MAX;
    }
    return best[0] >> 32;
}

/* A plane has fewer corners, so a flat graph gets half the landmarks, and then only those that are as good. */
static plu_status choose_landmarks(plu_temporaries *w, plu_peers *peers, plu_shells *shells) {
    const int64_t depth = shells->first_level[shells->components] / shells->components - 1;
    const bool flat = depth * depth > shells->whole / shells->components;
    int64_t *corner_rank = NULL, least = INT64_MAX;
    PLU_CHECK(PLU_TEMP(w, &corner_rank, shells->graph.a.rows));
    PLU_CHECK(rank_corners(w, peers, shells, corner_rank));
    for (; shells->fields < PLU_MAX_LANDMARKS; shells->fields++) {
        const int64_t degree = place_sources(peers, shells, corner_rank, plu_shell_field(shells, shells->fields));
        if (flat && shells->fields >= PLU_MAX_LANDMARKS / 2 && degree > least) break;
        least = PLU_MIN(least, degree);
    }
    return PLU_OK;
}

plu_status plu_shells_measure(plu_peers *peers, plu_shells *shells) {
    plu_temporaries w = {.context = peers->context};
    PLU_CHECK(plu_temporaries_close(&w, choose_landmarks(&w, peers, shells)));
    plu_search search = {shells->fields - 1, plu_shell_field(shells, 1), 0, .farthest = PLU_UNREACHED};
    return plu_search_run(peers, &shells->graph, &search);
}
