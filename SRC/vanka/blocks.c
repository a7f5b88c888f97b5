/* blocks.c: see blocks.h. Blocks and tiles become triplets in the order of their values, which the store then sorts. */
#include "vanka/blocks.h"
#include "matrix/view.h"

#include <stdio.h>

enum { LARGEST_TILE = 1024, NAME_MAX_LENGTH = 64 };

static int rows_of_tile(const plu_tiled *block) { return PLU_MAX(block->tile_rows, 1); }
static int cols_of_tile(const plu_tiled *block) { return PLU_MAX(block->tile_cols, 1); }
static int64_t scalars_in(const plu_tiled *block) {
    return block->tiles.nnz * rows_of_tile(block) * cols_of_tile(block);
}
static bool is_absent(const plu_tiled *block) { return block->tiles.rows == 0 && block->tiles.cols == 0; }
static bool is_plain(int side, const plu_tiled *blocks) {
    return side == 1 && rows_of_tile(blocks) * cols_of_tile(blocks) == 1;
}

static const char *name_block(char text[NAME_MAX_LENGTH], const char *name, int side, int index) {
    if (side == 1) return name;
    (void)snprintf(text, NAME_MAX_LENGTH, "block (%d, %d) of %s", index / 2, index % 2, name);
    return text;
}

static plu_status check_block(plu_context *context, const char *name, int side, const plu_tiled *block) {
    const plu_sparse *a = &block->tiles;
    PLU_CHECK(plu_check_sparse(context, name, a));
    if (PLU_MIN(block->tile_rows, block->tile_cols) < 0 || PLU_MAX(block->tile_rows, block->tile_cols) > LARGEST_TILE)
        return plu_fail(context, PLU_ERR_ARG, "%s has tiles of %d x %d, outside 1 to %d", name, block->tile_rows,
                        block->tile_cols, LARGEST_TILE);
    if (a->nnz > ((int64_t)1 << 40) || (a->nnz > 0 && is_absent(block)))
        return plu_fail(context, PLU_ERR_ARG, "%s cannot have %" PRId64 " entries", name, a->nnz);
    if (a->nnz > 0 && !a->values) return plu_fail(context, PLU_ERR_ARG, "%s has NULL values", name);
    if (a->symmetry != PLU_GENERAL && !is_plain(side, block))
        return plu_fail(context, PLU_ERR_ARG, "%s is stored as a triangle, which blocks and tiles cannot be", name);
    return PLU_OK;
}

/* The first block to give a size decides it. */
static plu_status agree(plu_context *context, const char *name, const char *axis, int64_t size, int64_t *decided) {
    if (*decided < 0) *decided = size;
    if (*decided == size) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "%s has %" PRId64 " %ss, but its block %s has %" PRId64, name, size, axis,
                    axis, *decided);
}

static plu_status check_whole(plu_context *context, const char *name, const plu_block_shape *shape) {
    for (int i = 0; i < 2 && shape->side == 2; i++)
        if (shape->rows[i] != shape->cols[i])
            return plu_fail(context, PLU_ERR_ARG, "block (%d, %d) of %s is %" PRId64 " x %" PRId64 ", not square", i, i,
                            name, shape->rows[i], shape->cols[i]);
    int64_t most = PLU_MAX(shape->rows[0] + shape->rows[1], shape->cols[0] + shape->cols[1]);
    if (most < INT32_MAX) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "%s has %" PRId64 " rows or columns; the most is 2^31 - 2", name, most);
}

plu_status plu_measure_blocks(plu_context *context, const char *name, int side, const plu_tiled *blocks,
                              plu_block_shape *shape) {
    if (side != 1 && side != 2) return plu_fail(context, PLU_ERR_ARG, "%s has side = %d, not 1 or 2", name, side);
    if (!blocks) return plu_fail(context, PLU_ERR_ARG, "%s is NULL", name);
    *shape = (plu_block_shape){.side = side, .rows = {-1, -1}, .cols = {-1, -1}, .tile = {1, 1}};
    for (int index = 0, seen = 0; index < side * side; index++) {
        char text[NAME_MAX_LENGTH];
        const char *block_name = name_block(text, name, side, index);
        const plu_tiled *block = &blocks[index];
        int i = index / side, j = index % side;
        PLU_CHECK(check_block(context, block_name, side, block));
        if (side == 2 && is_absent(block)) continue;
        if (seen++ == 0) {
            shape->type = block->tiles.type;
            shape->memory = block->tiles.memory;
        }
        if (block->tiles.type != shape->type)
            return plu_fail(context, PLU_ERR_ARG, "%s is %s, but the first block is %s", block_name,
                            plu_type_name(block->tiles.type), plu_type_name(shape->type));
        if (shape->rows[i] < 0 || i == j) shape->tile[i] = rows_of_tile(block);
        PLU_CHECK(agree(context, block_name, "row", block->tiles.rows * rows_of_tile(block), &shape->rows[i]));
        PLU_CHECK(agree(context, block_name, "column", block->tiles.cols * cols_of_tile(block), &shape->cols[j]));
    }
    for (int i = 0; i < 2; i++) {
        if (shape->rows[i] < 0) shape->rows[i] = PLU_MAX(shape->cols[i], 0);
        if (shape->cols[i] < 0) shape->cols[i] = shape->rows[i];
    }
    return check_whole(context, name, shape);
}

/* Where a block's triplets go. */
typedef struct {
    int32_t *row, *col;
    int64_t first_row, first_col;
} expanded_entries;

static void expand_tile(const plu_tiled *block, int64_t tile, int64_t i, int64_t j, const expanded_entries *to) {
    int rows = rows_of_tile(block), cols = cols_of_tile(block);
    for (int k = 0; k < rows * cols; k++) {
        to->row[tile * rows * cols + k] = (int32_t)(to->first_row + i * rows + k / cols);
        to->col[tile * rows * cols + k] = (int32_t)(to->first_col + j * cols + k % cols);
    }
}

/* A store checks the indices, and its map leads back to the caller's order. */
static plu_status expand_block(plu_handle *handle, const plu_tiled *block, const plu_signature *signature,
                               const expanded_entries *to) {
    plu_status status = PLU_OK;
    plu_store tiles = {0};
    plu_space *reach = NULL;
    PLU_TRY(plu_reach(handle, block->tiles.memory, &reach));
    PLU_TRY(plu_store_open(&handle->host, reach, &block->tiles, signature, &tiles));
    const plu_csr *a = &tiles.scaled.a;
    const plu_value_map *map = &tiles.map;
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(&handle->context, a->nnz))
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            for (int64_t t = map->start ? map->start[p] : p; t < (map->start ? map->start[p + 1] : p + 1); t++)
                expand_tile(block, map->term ? map->term[t] / 4 : t, i, a->col[p], to);
done:
    plu_store_close(&tiles);
    return status;
}

static plu_sparse joined_view(const plu_block_shape *shape, const plu_tiled *blocks) {
    plu_sparse whole = {.rows = shape->rows[0] + shape->rows[1],
                        .cols = shape->cols[0] + shape->cols[1],
                        .format = PLU_TRIPLETS,
                        .type = shape->type};
    for (int index = 0; index < shape->side * shape->side; index++) whole.nnz += scalars_in(&blocks[index]);
    return whole;
}

static plu_status open_joined(plu_handle *handle, const char *name, const plu_tiled *blocks, plu_operand *operand) {
    plu_status status = PLU_OK;
    const plu_block_shape *shape = &operand->shape;
    plu_sparse whole = joined_view(shape, blocks);
    int32_t *row = NULL, *col = NULL;
    int64_t at = 0;
    PLU_TRY(PLU_NEW(&handle->context, &row, whole.nnz));
    PLU_TRY(PLU_NEW(&handle->context, &col, whole.nnz));
    for (int index = 0; index < shape->side * shape->side; at += scalars_in(&blocks[index++])) {
        char text[NAME_MAX_LENGTH];
        const expanded_entries to = {row + at, col + at, index / 2 * shape->rows[0], index % 2 * shape->cols[0]};
        PLU_TRY(plu_blame(&handle->context, name_block(text, name, shape->side, index),
                          expand_block(handle, &blocks[index], &operand->signatures[index], &to)));
    }
    whole.row = row;
    whole.col = col;
    status = plu_store_open(&handle->host, &handle->host, &whole, &(plu_signature){.view = whole}, &operand->store);
done:
    plu_free(&handle->context, row);
    plu_free(&handle->context, col);
    return status;
}

static plu_status open_store(plu_handle *handle, plu_space *space, const char *name, const plu_tiled *blocks,
                             plu_operand *operand) {
    const plu_block_shape *shape = &operand->shape;
    bool plain = is_plain(shape->side, blocks);
    plu_space *reach = NULL;
    PLU_CHECK(plu_reach(handle, shape->memory, &reach));
    PLU_CHECK(
        plain ? plu_blame(&handle->context, name,
                          plu_store_open(&handle->host, reach, &blocks->tiles, operand->signatures, &operand->store))
              : open_joined(handle, name, blocks, operand));
    if (space->memory == PLU_DEVICE)
        PLU_CHECK(plu_store_move(&operand->store, space, plu_kernels_in(space, shape->type)));
    return plain ? PLU_OK
                 : plu_space_new(space, &operand->joined, joined_view(shape, blocks).nnz, plu_type_size(shape->type));
}

static plu_status sign(plu_handle *handle, const plu_tiled *blocks, plu_operand *operand) {
    for (int index = 0; index < operand->shape.side * operand->shape.side; index++) {
        plu_space *reach = NULL;
        PLU_CHECK(plu_reach(handle, blocks[index].tiles.memory, &reach));
        PLU_CHECK(plu_signature_of(reach, &blocks[index].tiles, &operand->signatures[index]));
        operand->tile_rows[index] = rows_of_tile(&blocks[index]);
        operand->tile_cols[index] = cols_of_tile(&blocks[index]);
    }
    return PLU_OK;
}

static bool same_pattern(const plu_operand *a, const plu_operand *b) {
    for (int index = 0; index < 4; index++)
        if (!plu_same_signature(&a->signatures[index], &b->signatures[index]) ||
            a->tile_rows[index] != b->tile_rows[index] || a->tile_cols[index] != b->tile_cols[index])
            return false;
    return true;
}

static plu_status load_values(plu_handle *handle, const plu_tiled *blocks, plu_operand *operand) {
    plu_space *space = operand->store.space, *reach = NULL;
    plu_sparse whole = joined_view(&operand->shape, blocks);
    char *at = operand->joined;
    PLU_CHECK(plu_reach(handle, operand->shape.memory, &reach));
    if (!operand->joined) return plu_store_load(&operand->store, reach, &blocks->tiles);
    for (int index = 0; index < operand->shape.side * operand->shape.side; index++) {
        size_t bytes = (size_t)scalars_in(&blocks[index]) * plu_type_size(whole.type);
        PLU_CHECK(
            plu_copy_bytes(handle, at, space->memory, blocks[index].tiles.values, blocks[index].tiles.memory, bytes));
        at += bytes;
    }
    whole.values = operand->joined;
    whole.memory = space->memory;
    return plu_store_load(&operand->store, space, &whole);
}

plu_status plu_operand_load(plu_handle *handle, plu_space *space, const char *name, const plu_block_shape *shape,
                            const plu_tiled *blocks, plu_operand *operand, bool *fresh) {
    plu_operand given = {.shape = *shape};
    PLU_CHECK(sign(handle, blocks, &given));
    if (operand->store.space != space || !same_pattern(operand, &given)) {
        plu_operand_free(operand);
        *operand = given;
        *fresh = true;
        plu_status status = open_store(handle, space, name, blocks, operand);
        if (status != PLU_OK) plu_operand_free(operand);
        PLU_CHECK(status);
    }
    operand->shape = *shape;
    return load_values(handle, blocks, operand);
}

void plu_operand_free(plu_operand *operand) {
    if (operand->joined) plu_space_free(operand->store.space, operand->joined);
    plu_store_close(&operand->store);
    *operand = (plu_operand){0};
}
