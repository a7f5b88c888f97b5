/* local.c: the life of the engine that holds a matrix and its factors in one process, on the host or on one GPU. */
#include "solver/local.h"

static void close_engine(plu_engine *engine) {
    plu_local_drop_matrix(plu_local_of(engine));
    plu_free(&engine->common->context, engine);
}

plu_status plu_local_engine(plu_common *common, void *argument, plu_engine **engine) {
    plu_local *l = NULL;
    (void)argument;
    PLU_CHECK(PLU_NEW_ZERO(&common->context, &l, 1));
    l->engine =
        (plu_engine){&plu_local_matrix_ops, &plu_local_factor_ops, plu_local_analyze, close_engine, common, .ranks = 1};
    *engine = &l->engine;
    return PLU_OK;
}
