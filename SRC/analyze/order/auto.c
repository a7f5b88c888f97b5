/* auto.c: chooses the ordering that suits a graph. */
#include "analyze/ordering.h"

plu_status plu_order_auto(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates,
                          int32_t *order, const char **method) {
    *method = "dissection";
    return plu_order_dissection(context, graph, coordinates, order);
}
