/* patches.h: kernels of a partition of unity. A patch is a ball with the nodes, where values are known, and the sites,
 * where they are wanted, that lie in it. It keeps one weight for each of its sites and nodes, nodes running fastest.
 * Patches write shares, one for each entry of their lists, and each point then adds up its own in a fixed order. */
#pragma once
#include "matrix/small_lu.h"
#include "meshless/kernels/basis.h"
#include "meshless/kernels/linear_fit.h"

typedef enum { PLU_POLYNOMIAL_SEPARATE, PLU_POLYNOMIAL_OFF, PLU_POLYNOMIAL_ON } plu_polynomial_use;

typedef struct {
    plu_positions centers, nodes, sites;
    const double *radius;
    plu_lists node_lists, site_lists;
    int64_t *offset; /* of each patch's weights */
    double *weight, *share;
} plu_patch_set;

PLU_KERNEL int plu_list_length(const plu_lists *lists, int64_t row) {
    return (int)(lists->start[row + 1] - lists->start[row]);
}

PLU_KERNEL double plu_blend(const plu_patch_set *set, int64_t patch, int64_t site) {
    return plu_compact_basis(PLU_COMPACT_C2,
                             sqrt(plu_squared_between(&set->centers, patch, &set->sites, site)) / set->radius[patch]);
}

/* Item: a patch. Counts its weights, and gives each of its sites its blending weight as a share. */
typedef plu_patch_set plu_size_patch_job;

PLU_KERNEL void plu_size_patch(const plu_patch_set *set, int64_t patch) {
    int64_t n = plu_list_length(&set->node_lists, patch);
    set->offset[patch] = n * plu_list_length(&set->site_lists, patch);
    for (int64_t e = set->site_lists.start[patch]; e < set->site_lists.start[patch + 1]; e++)
        set->share[e] = n > 0 ? plu_blend(set, patch, set->site_lists.neighbor[e]) : 0;
}

/* Item: a point, which adds up its shares. */
typedef struct {
    const int32_t *start, *entry;
    const double *share;
    double *sum;
    uint64_t *first_zero; /* may be NULL */
} plu_add_shares_job;

PLU_KERNEL void plu_add_shares(const plu_add_shares_job *job, int64_t i) {
    double sum = 0;
    for (int32_t k = job->start[i]; k < job->start[i + 1]; k++) sum += job->share[job->entry[k]];
    job->sum[i] = sum;
    if (job->first_zero && sum == 0) plu_atomic_max(job->first_zero, plu_tally_first(i));
}

/* Item: a patch, whose weights a team finds. Tallies the first patch that is singular, the first nearly so,
 * and the first site that lies well off the line or plane of its patch's nodes. */
typedef struct {
    plu_patch_set set;
    plu_basis basis;
    double relative_support; /* if not 0, the support over the patch's radius */
    plu_polynomial_use polynomial;
    const double *blend_sum; /* of each site */
    uint64_t *tally;
} plu_solve_patch_job;

PLU_INLINE int64_t plu_patch_scratch(int64_t n, int dimension) {
    return (n + dimension + 1) * (n + dimension + 3) + plu_linear_fit_scratch(n, dimension);
}

typedef struct {
    plu_basis basis;
    plu_linear_fit fit;
    const int32_t *node;
    int n, size;   /* nodes, and the order of the matrix with its border */
    double border; /* the factor that gives the border the size of the other entries */
    double *matrix, *side;
    int32_t *pivots;
} plu_patch;

PLU_KERNEL void plu_patch_matrix(const plu_team *team, const plu_positions *nodes, plu_patch *patch) {
    int n = patch->n, size = patch->size;
    double *m = patch->matrix, largest = 0;
    for (int j = 0; j < n; j++) {
        PLU_SHARE(team, i, j, n) {
            double value =
                plu_basis_at(&patch->basis, plu_squared_between(nodes, patch->node[i], nodes, patch->node[j]));
            m[j * size + i] = m[i * size + j] = value;
            largest = fabs(value) > largest ? fabs(value) : largest;
        }
    }
    largest = plu_team_max(team, largest);
    patch->border = largest > 0 ? largest : 1;
    for (int j = n; j < size; j++) {
        const double *column = plu_fit_column(&patch->fit, j - n);
        PLU_SHARE(team, i, 0, n) m[j * size + i] = m[i * size + j] = patch->border * column[i];
        PLU_SHARE(team, i, n, size) m[j * size + i] = 0;
    }
}

/* Leaves in `side` the weights by which the nodes' values give the value at a site. The last step makes them exact on
 * the polynomials: that is all of "separate", and for "on" it only removes rounding errors. */
PLU_KERNEL void plu_patch_weights(const plu_team *team, const plu_patch_set *set, const plu_patch *patch,
                                  int32_t site) {
    int n = patch->n;
    PLU_SHARE(team, i, 0, patch->size) {
        patch->side[i] =
            i < n ? plu_basis_at(&patch->basis, plu_squared_between(&set->nodes, patch->node[i], &set->sites, site))
                  : patch->border * plu_fit_at(&patch->fit, i - n, &set->sites, site);
    }
    plu_small_solve(team, patch->size, patch->matrix, patch->pivots, patch->side);
    for (int k = patch->fit.rank - 1; k >= 0; k--) {
        const double *column = plu_fit_column(&patch->fit, k);
        double lacking = plu_fit_at(&patch->fit, k, &set->sites, site) - plu_team_dot(team, n, column, patch->side);
        plu_team_axpy(team, n, lacking, column, patch->side);
    }
}

/* How far from a site its weights put the mean of the nodes. That is 0 unless the nodes are flat. */
PLU_KERNEL double plu_patch_miss(const plu_team *team, const plu_patch_set *set, const plu_patch *patch, int32_t site) {
    double squared = 0;
    for (int a = 0; a < set->nodes.dimension; a++) {
        double sum = 0, x = set->sites.x[a * set->sites.count + site];
        PLU_SHARE(team, i, 0, patch->n)
        sum += patch->side[i] * (set->nodes.x[a * set->nodes.count + patch->node[i]] - x);
        squared += plu_square(plu_team_sum(team, sum));
    }
    return sqrt(squared);
}

PLU_KERNEL void plu_solve_patch(const plu_solve_patch_job *job, int64_t p, const plu_team *team) {
    const plu_patch_set *set = &job->set;
    if (set->offset[p + 1] == set->offset[p]) return;
    plu_patch patch;
    patch.basis = job->basis;
    patch.node = set->node_lists.neighbor + set->node_lists.start[p];
    patch.n = plu_list_length(&set->node_lists, p);

    patch.fit = plu_fit_linear(team, &set->nodes, patch.n, patch.node, team->scratch);
    /* A patch far outside the nodes is much wider than those that it holds. */
    if (job->relative_support > 0)
        patch.basis.support = job->relative_support * fmin(set->radius[p], 1 / patch.fit.shrink);
    if (job->polynomial == PLU_POLYNOMIAL_OFF) patch.fit.rank = 0;
    /* If the polynomial alone fits the nodes, "separate" is the same as "on", whose matrix is then never singular. */
    patch.size = patch.n + (job->polynomial == PLU_POLYNOMIAL_ON || patch.fit.rank == patch.n ? patch.fit.rank : 0);
    patch.matrix = team->scratch + plu_linear_fit_scratch(patch.n, set->nodes.dimension);
    patch.side = patch.matrix + patch.size * patch.size;
    patch.pivots = (int32_t *)(patch.side + patch.size);

    plu_patch_matrix(team, &set->nodes, &patch);
    double health = plu_small_factor(team, patch.size, patch.matrix, patch.pivots);
    if (health < 1e-15 && plu_team_leads(team)) plu_atomic_max(job->tally + (health > 0), plu_tally_first(p));
    double *weight = set->weight + set->offset[p];
    for (int64_t e = set->site_lists.start[p]; e < set->site_lists.start[p + 1] && health > 0; e++, weight += patch.n) {
        int32_t site = set->site_lists.neighbor[e];
        double blend = plu_blend(set, p, site) / job->blend_sum[site];
        plu_patch_weights(team, set, &patch, site);
        PLU_SHARE(team, i, 0, patch.n) weight[i] = blend * patch.side[i];
        bool flat = patch.fit.rank > 0 && patch.fit.rank <= set->nodes.dimension;
        if (flat && blend * plu_patch_miss(team, set, &patch, site) > set->radius[p] / 4)
            plu_atomic_max(job->tally + 2, plu_tally_first(site));
    }
}

/* Item: a patch, which a team takes. From a field on the nodes to the sites' shares or, transposed, the reverse. */
typedef struct {
    plu_patch_set set;
    bool transposed;
    const double *in;
} plu_apply_patch_job;

PLU_KERNEL void plu_apply_patch(const plu_apply_patch_job *job, int64_t p, const plu_team *team) {
    const plu_patch_set *set = &job->set;
    const plu_lists *from = job->transposed ? &set->site_lists : &set->node_lists;
    const plu_lists *to = job->transposed ? &set->node_lists : &set->site_lists;
    const int32_t *point = from->neighbor + from->start[p];
    const double *weight = set->weight + set->offset[p];
    int64_t n = plu_list_length(&set->node_lists, p), row_step = job->transposed ? 1 : n,
            step = job->transposed ? n : 1;
    int terms = plu_list_length(from, p), shares = plu_list_length(to, p);
    PLU_SHARE(team, i, 0, shares) {
        double sum = 0;
        for (int k = 0; k < terms; k++) sum += weight[i * row_step + k * step] * job->in[point[k]];
        set->share[to->start[p] + i] = sum;
    }
}
