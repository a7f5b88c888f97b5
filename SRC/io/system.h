/* system.h: the handle behind panellu_io.h. */
#pragma once
#include "io/read.h"
#include "panellu_io.h"

struct plu_system {
    plu_context context;
    plu_sparse matrix; /* owns its arrays */
    plu_entries rhs;
    double *dense_rhs;     /* made when first asked for, so that reading takes memory in proportion to the file */
    plu_dense coordinates; /* likewise */
    plu_facts facts;
};

/* plu_system_create with a heap of the caller's; NULL means the system's. */
plu_status plu_system_create_on(const plu_heap *heap, plu_system **system);
