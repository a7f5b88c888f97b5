/* load.h: what a plan predicts for each rank, without MPI and without any factors. */
#pragma once
#include "mpi/share.h"

typedef struct {
    double flops, shared_flops; /* of one factorization; and the part in distributed fronts */
    double entries;             /* of the factors, without padding */
    double bytes;               /* of the factors, contribution blocks and buffers on the CPU */
    double sent, received;      /* bytes of contribution blocks and panels in one factorization */
} load;

/* The plan of a gallery matrix, with the default ordering. */
void plan_gallery(plu_context *context, const char *name, plu_plan *plan);
void map_plan(plu_context *context, const plu_plan *plan, int ranks, plu_mapping *mapping);
load predict_load(plu_context *context, const plu_plan *whole, const plu_mapping *mapping, int rank);
