/* map_faults.c: words the numerical failures of a map in terms of its points and its basis. */
#include "meshless/map.h"

#include <stdio.h>

const char *const plu_basis_names[] = {
    "thin_plate", "multiquadric", "inverse_multiquadric", "volume_spline", "gaussian",  "compact_thin_plate",
    "compact_c0", "compact_c2",   "compact_c4",           "compact_c6",    "compact_c8"};

static const double CROWDED = 1e-4; /* of the mean spacing: closer points are a likelier fault than the basis */

static const char *cure_for_flatness(plu_basis_kind kind) {
    if (kind == PLU_GAUSSIAN) return "raise shape or lower radius";
    if (kind == PLU_MULTIQUADRIC || kind == PLU_INVERSE_MULTIQUADRIC) return "lower shape";
    return kind > PLU_GAUSSIAN ? "lower radius, or take a basis that is less smooth" : "take method=partition";
}

/* The solver's own message is about matrices, and of no use to one who has given points. */
plu_status plu_map_explain(plu_map *map, plu_status status, const char *place) {
    if (status == PLU_OK || status > PLU_SINGULAR) return status;
    const plu_node_pair *pair = &map->closest;
    const plu_positions *nodes = &map->nodes->points;
    const double spacing = 2 * plu_half_diagonal(&map->nodes->box) / pow((double)nodes->count, 1.0 / nodes->dimension);
    char flat[128], close[128], effect[PLU_PLACE_MAX + 100];
    (void)snprintf(flat, sizeof flat, "the basis %s is too flat for these points (%s)",
                   plu_basis_names[map->basis.kind], cure_for_flatness(map->basis.kind));
    (void)snprintf(close, sizeof close, "%s points %d and %d, %.3g apart, are too close (remove one)",
                   plu_node_name(map), pair->first, pair->second, pair->distance);
    (void)snprintf(effect, sizeof effect, "the system of the %s%s %s", place ? "patch around " : "map",
                   place ? place : "",
                   status == PLU_INACCURATE ? "cannot be solved accurately"
                   : status == PLU_SINGULAR ? "is singular"
                                            : "is singular to working precision");
    bool crowded = pair->distance < CROWDED * spacing;
    return plu_fail(&map->exec.handle.context, status, "%s, so %s; or else %s", crowded ? close : flat, effect,
                    crowded ? flat : close);
}
