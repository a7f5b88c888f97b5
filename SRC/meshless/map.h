/* map.h: the inside of a map. It interpolates from the nodes to the sites. A consistent map has the sources as its
 * nodes; a conservative one has the targets, and applies the transpose. */
#pragma once
#include "meshless/grid.h"

typedef enum { PLU_MAP_AUTO, PLU_MAP_GLOBAL, PLU_MAP_PARTITION, PLU_MAP_ENTROPY } plu_map_method;

/* A negative number stands for "auto". */
typedef struct {
    plu_placement placement;
    int basis; /* 0 for auto, or 1 + a plu_basis_kind */
    double radius, shape;
    int polynomial, conservative, bounded, dead_axes, method, patch_size;
    double patch_radius, patch_spacing;
} plu_map_settings;

enum { PLU_MOST_TERMS = PLU_MAX_DIMENSION + 1, PLU_MOST_PATCH = 4096 };

/* One system for all nodes: M a = f, with the linear functions Q at the nodes and V at the sites. */
typedef struct {
    plu_solver *solver;
    plu_basis_matrix evaluation; /* a row for each target, a column for each source */
    plu_search lists;            /* its entries, for a compact basis */
    int terms, border;           /* the columns of Q and V, and how many of them border M in the solver */
    double *q, *v;
    double *z; /* M^-1 Q, if the border is eliminated by hand; then Q^T Z is factored in `schur` */
    double schur[PLU_MOST_TERMS * PLU_MOST_TERMS];
    int32_t pivots[PLU_MOST_TERMS];
    int64_t nnz;
} plu_global_map;

typedef struct {
    plu_patch_set set;
    plu_search node_search, site_search;
    plu_add_shares_job at_targets;
    int64_t weights;
    bool too_flat; /* the nodes of some patch lie on a line or plane that misses a site */
} plu_partition;

typedef struct {
    plu_search nearest;     /* nodes of each site */
    double *weight, *share; /* for each entry of those lists, in a conservative map */
    plu_add_shares_job at_targets;
} plu_map_bounds;

typedef struct {
    int32_t first, second;
    double distance;
} plu_node_pair;

struct plu_map {
    plu_executor exec;
    plu_map_settings settings;
    plu_grid sources, targets, *nodes, *sites;
    plu_arena arena; /* of the factored map */

    bool factored, conservative, bounded;
    plu_map_method method;
    plu_polynomial_use polynomial;
    plu_basis basis;
    double relative_support; /* over a patch's radius, if the support is left to the map; otherwise 0 */
    plu_node_pair closest;
    plu_global_map global;
    plu_partition partition;
    plu_map_bounds bounds;

    plu_arena views; /* of plu_map_sparse_basis */
    plu_search view_lists;
    void *view_values;
    plu_sparse_view view;
};

plu_status plu_map_create_with(const plu_heap *heap, plu_map **map);
static inline plu_executor *plu_map_begin(plu_map *map) {
    plu_executor_begin(&map->exec, &map->settings.placement);
    return &map->exec;
}
static inline const char *plu_node_name(const plu_map *map) { return map->conservative ? "target" : "source"; }
static inline const char *plu_site_name(const plu_map *map) { return map->conservative ? "source" : "target"; }
static inline bool plu_is_compact(const plu_basis *basis) { return basis->kind >= PLU_GAUSSIAN; }
static inline double plu_half_diagonal(const plu_box *box) {
    double squared = 0;
    for (int a = 0; a < PLU_MAX_DIMENSION; a++) squared += plu_square(box->upper[a] - box->lower[a]);
    return squared > 0 ? sqrt(squared) / 2 : 1;
}

extern const char *const plu_basis_names[]; /* by plu_basis_kind */

/* The basis that the options describe. Its support is 0 if that is left to the map. */
plu_status plu_map_basis(plu_map *map, plu_basis *basis);
unsigned plu_dead_axes(const plu_map *map);
/* Checks two sets of points, and puts them into the grids. */
plu_status plu_map_read_points(plu_map *map, const char *const names[2], const plu_points *const points[2],
                               plu_grid *const grids[2]);

/* Passes a status on. For a numerical failure of the whole system, or of the patch at a place, it words the message. */
plu_status plu_map_explain(plu_map *map, plu_status status, const char *place);
/* For each of so many points, the entries of the lists that name it. */
plu_status plu_invert_lists(plu_map *map, const plu_lists *lists, int64_t points, const double *share,
                            plu_add_shares_job *job);

/* These leave `out`, like `in`, as columns of doubles without gaps. */
plu_status plu_global_factor(plu_map *map);
plu_status plu_global_apply(plu_map *map, int64_t fields, double *in, double *out);
plu_status plu_partition_factor(plu_map *map);
plu_status plu_partition_apply(plu_map *map, int64_t fields, const double *in, double *out);
plu_status plu_bounds_factor(plu_map *map);
/* Clamps the `out` of a consistent map, and is the whole of a conservative one. */
plu_status plu_bounds_apply(plu_map *map, int64_t fields, const double *in, double *out);

/* Places the patches: sets the centres and radii, and a typical radius. */
plu_status plu_cover_sites(plu_map *map, int patch_size, double *typical);
plu_status plu_cover_box(plu_map *map, double radius, double spacing);
