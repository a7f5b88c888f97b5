/* network.h: maximum flow through a graph whose vertices, not edges, have capacities.
 * Vertex v is two nodes, an entrance 2v and an exit 2v + 1; its weight bounds the flow from one to the other. */
#pragma once
#include "analyze/order/weighted.h"

/* The flow begins at the vertices of terminal[0] and ends at those of terminal[1]. */
typedef struct {
    plu_weighted graph;
    int32_t *terminal[2], terminal_count[2];
} plu_flow_network;

/* Writes the lightest separators of the terminals: side[k] is the one that lies nearest to terminal[k]. */
bool plu_network_cut(plu_scratch *scratch, const plu_flow_network *network, uint8_t *side[2]);
