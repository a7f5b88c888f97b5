/* list.h: names every meshless kernel, for the host's loops and the GPU's launchers to be made from. The number is how
 * many items are worth a host thread's while. */
#pragma once
#include "gpu/teams.h"
#include "meshless/kernels/bounded.h"
#include "meshless/kernels/dcpse.h"
#include "meshless/kernels/estimate.h"
#include "meshless/kernels/fields.h"
#include "meshless/kernels/fitted.h"
#include "meshless/kernels/ghosts.h"
#include "meshless/kernels/links.h"
#include "meshless/kernels/patches.h"
#include "meshless/kernels/rbffd.h"

// clang-format off
#define PLU_EACH_ITEM_KERNEL(X) \
    X(copy_reals, 16384) X(narrow, 65536) X(widen, 65536) X(wrap, 1) X(directory, 8192) \
    X(cell_keys, 8192) X(cell_slots, 16384) X(fill, 65536) X(crowding, 4096) \
    X(count_within, 512) X(list_within, 512) X(list_nearest, 64) \
    X(identity, 16384) X(moment, 512) X(spread_stencil, 1) \
    X(check_boundary, 16384) X(count_equation, 512) X(fill_equation, 512) X(fill_mean, 16384) X(right_side, 1024) \
    X(place_unknown, 16384) X(defect, 1024) X(peaks, 16384) X(wave, 4096) \
    X(survey, 8192) X(check_normal, 2048) X(find_links, 64) X(pack, 4096) X(keep_visible, 256) \
    X(mark_facing, 65536) X(place_ghost, 1024) X(list_ghosts, 512) X(copy_row, 2048) \
    X(dense_basis, 8192) X(sparse_basis, 128) X(size_patch, 256) X(add_shares, 8192) \
    X(clamp, 4096) X(entropy_weights, 64) X(share_out, 4096)

#define PLU_EACH_TEAM_KERNEL(X) \
    X(sort_list, 512) X(dcpse, 32) X(dcpse_fluxes, 32) X(rbffd, 32) X(apply, 1024) X(basis_product, 64) \
    X(grow_stencil, 64) X(spline_row, 16) X(squares_row, 16) X(give_ghost, 32) X(extrapolate_terms, 32) \
    X(solve_patch, 2) X(apply_patch, 64)
// clang-format on
