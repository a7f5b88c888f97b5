/* box.h: recognizes a 5- or 7-point grid that is numbered along its axes. Its distances from the corners need no
 * search, those from opposite corners have the same level sets, and no other cut is better than these diagonal ones. */
#pragma once
#include "analyze/order/chunks.h"
#include "analyze/order/weighted.h"

enum { PLU_BOX_AXES = 3, PLU_BOX_FIELDS = 1 << (PLU_BOX_AXES - 1) };

typedef struct {
    int32_t fields; /* 0 if there is no such grid */
    int32_t height; /* the greatest distance */
    int32_t stride[PLU_BOX_AXES], length[PLU_BOX_AXES];
} plu_box;

/* The only grid of n vertices whose vertex 0 has these neighbours. */
PLU_INTERNAL plu_box plu_box_of_corner(int32_t n, const int32_t *neighbour, int32_t degree);
/* Whether these lists are the grid's, where list v is that of the vertex `first` + v. Sets level[field][v] if so. */
PLU_INTERNAL bool plu_box_measure(const plu_box *box, const plu_weighted *lists, int32_t first, plu_chunk chunk,
                                  int32_t *const level[]);
