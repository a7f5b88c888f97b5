/* table_output.h: what the writers of tables are handed. It has been checked. */
#pragma once
#include "io/mesh.h"
#include "io/output.h"
#include "matrix/view.h"

typedef struct {
    plu_output *out;
    const plu_points *points;
    const char *const *names;
    const plu_dense *fields;
    const plu_mesh *mesh; /* NULL for a vertex at each point */
} plu_table_output;

static inline double plu_coordinate(const plu_points *points, int64_t p, int a) {
    bool by_point = points->layout == PLU_BY_POINT;
    int64_t ld = points->ld ? points->ld : by_point ? points->dimension : points->count;
    return a < points->dimension
               ? (double)plu_value_at(points->coordinates, points->type, by_point ? p * ld + a : a * ld + p)
               : 0;
}

static inline double plu_field_value(const plu_dense *fields, int64_t p, int64_t f) {
    return (double)plu_value_at(fields->values, fields->type, f * plu_block_of(fields).ld + p);
}
