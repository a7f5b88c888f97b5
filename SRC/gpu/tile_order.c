/* tile_order.c: the order in which the tiles of tiled_fronts.cuh start. A tile holds a place on the device while it
 * waits, so all fronts go through their bands together, and the tiles that the next band waits for come first. */
#include "gpu/step_writer.h"

enum { SWATH = 16 }; /* bands of rows whose tiles of a contribution block run together, and share the cache */

static int32_t bands(int32_t unknowns) { return plu_pieces(unknowns, PLU_GPU_TILE); }

/* The tiles of L and of U in which a band meets an earlier one's pivots. */
static void write_pair(plu_step_writer *writer, int32_t front, int32_t band, int32_t pivots) {
    plu_write_task(writer, front, plu_tile_index(band, pivots));
    if (!writer->needs->plan->layout.symmetric) plu_write_task(writer, front, plu_tile_index(pivots, band));
}

void plu_write_panel_tiles(plu_step_writer *writer, plu_front_batch batch) {
    const plu_member *m = batch.at;
    for (int32_t band = 0, last = 0, count = batch.count; count > 0; band++, last = count) {
        while (count > 0 && bands(m[count - 1].s) <= band) count--;
        for (int32_t k = 0; k < count && band > 0; k++) write_pair(writer, m[k].front, band, band - 1);
        for (int32_t k = 0; k < count; k++) plu_write_task(writer, m[k].front, plu_tile_index(band, band));
        for (int32_t k = 0; k < last; k++)
            for (int32_t later = band + (k < count); later < bands(m[k].s) + bands(m[k].u); later++)
                write_pair(writer, m[k].front, later, band - 1);
    }
}

/* The narrowest fronts are ready first. */
void plu_write_contribution_tiles(plu_step_writer *writer, plu_front_batch batch) {
    const bool symmetric = writer->needs->plan->layout.symmetric;
    for (int32_t k = batch.count - 1; k >= 0; k--) {
        const int32_t first = bands(batch.at[k].s), end = first + bands(batch.at[k].u);
        for (int32_t top = first; top < end; top += SWATH)
            for (int32_t col = first; col < end; col++)
                for (int32_t row = symmetric ? PLU_MAX(top, col) : top; row < PLU_MIN(top + SWATH, end); row++)
                    plu_write_task(writer, batch.at[k].front, plu_tile_index(row, col));
    }
}
