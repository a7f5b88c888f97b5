/* network.c: see network.h. The method is push and relabel, first in first out, after Goldberg and Tarjan; it stops
 * once no excess can reach a sink. Few edges carry flow, so only those have a record, an arc. */
#include "analyze/order/network.h"
#include "analyze/order/frontier.h"
#include "analyze/order/separator.h"

#include <string.h>

enum { ENTRANCE, EXIT, FAR = INT32_MAX / 2, MAX_ROUNDS = 100 };
/* Distances are measured afresh after relabelling has read this share of the edges. */
static const double STALE = 0.2;

/* From the exit of end[EXIT] to the entrance of end[ENTRANCE]. The lists at the entrances are always right; those at
 * the exits are made for each search. */
typedef struct {
    int32_t end[2], next[2];
    int32_t flow;
} arc;

typedef struct {
    const plu_flow_network *network;
    int32_t *through; /* by vertex */
    int32_t *tried;   /* by vertex: its first neighbours, which are no nearer to a sink than its exit is */
    int32_t *first_arc, *excess, *distance; /* by node */
    int32_t *queue, head, tail, nodes;      /* of the nodes with an excess, as a ring of nodes + 1 places */
    plu_frontier frontier;
    arc *arcs;
    int32_t arc_count, spare_arc;
    int64_t effort; /* left until the distances are stale */
} flow;

static void list_arcs_at_exits(flow *f) {
    for (int32_t v = 0; v < f->network->graph.n; v++) f->first_arc[2 * v + EXIT] = -1;
    for (int32_t a = 0; a < f->arc_count; a++) {
        if (f->arcs[a].flow == 0) continue;
        int32_t *first = &f->first_arc[2 * f->arcs[a].end[EXIT] + EXIT];
        f->arcs[a].next[EXIT] = *first;
        *first = a;
    }
}

/* A search meets a vertex at its `near` node, and leads from the other to its neighbours. It takes the two kinds of
 * nodes in turn, as lists of vertices. */
typedef struct {
    int near;
    int32_t *at[2], count[2]; /* the near nodes of one level, and the others of the next */
} search;

static void reach_near(const flow *f, search *s, int32_t v) {
    s->at[0][s->count[0]] = v;
    s->count[0] += f->frontier.unseen[v];
    f->frontier.unseen[v] = 0;
}

static void reach_other(const flow *f, search *s, int32_t v, int32_t distance) {
    int32_t *own = &f->distance[2 * v + 1 - s->near];
    if (*own != FAR) return;
    *own = distance;
    s->at[1][s->count[1]++] = v;
}

static void leave_near_nodes(const flow *f, search *s, int32_t distance) {
    for (int32_t k = 0; k < s->count[0]; k++) {
        const int32_t v = s->at[0][k], near = s->near;
        f->distance[2 * v + near] = distance;
        if (f->through[v] < f->network->graph.weight[v]) reach_other(f, s, v, distance + 1);
        for (int32_t a = f->first_arc[2 * v + near]; a >= 0; a = f->arcs[a].next[near])
            reach_other(f, s, f->arcs[a].end[1 - near], distance + 1);
    }
}

/* Distances by which more could flow to the sinks (`near` is EXIT); or whether it could from the sources and the
 * excesses (ENTRANCE). The searches mirror each other. */
static void measure_distances(flow *f, int near) {
    const int32_t n = f->network->graph.n;
    search s = {.near = near, .at = {f->queue, f->queue + n + 1}};
    list_arcs_at_exits(f);
    for (int32_t node = 0; node < f->nodes; node++) f->distance[node] = FAR;
    memset(f->frontier.unseen, 1, (size_t)n);
    for (int32_t k = 0; k < f->network->terminal_count[near]; k++) reach_near(f, &s, f->network->terminal[near][k]);
    for (int32_t v = 0; near == ENTRANCE && v < n; v++) {
        if (f->excess[2 * v] > 0) reach_near(f, &s, v);
        if (f->excess[2 * v + EXIT] > 0) reach_other(f, &s, v, 0);
    }
    for (int32_t distance = 0; s.count[0] + s.count[1] > 0; distance += 2) {
        leave_near_nodes(f, &s, distance);
        s.count[0] = plu_frontier_advance(&f->frontier, s.at[1], s.count[1], s.at[0]);
        for (int32_t k = 0; k < s.count[1]; k++)
            if (f->through[s.at[1][k]] > 0) reach_near(f, &s, s.at[1][k]);
        s.count[1] = 0;
    }
}

static void enqueue(flow *f, int32_t node) {
    f->queue[f->tail] = node;
    f->tail = f->tail == f->nodes ? 0 : f->tail + 1;
}

/* Moves as much of a node's excess as there is room for, and returns how much that is. */
static int32_t push(flow *f, int32_t from, int32_t to, int32_t room) {
    int32_t amount = PLU_MIN(f->excess[from], room);
    f->excess[from] -= amount;
    if (f->distance[to] == 0) return amount;
    if (f->excess[to] == 0) enqueue(f, to);
    f->excess[to] += amount;
    return amount;
}

static void add_to_arc(flow *f, int32_t from, int32_t to, int32_t amount) {
    int32_t a = f->first_arc[2 * to];
    while (a >= 0 && f->arcs[a].end[EXIT] != from) a = f->arcs[a].next[ENTRANCE];
    if (a < 0) {
        a = f->spare_arc >= 0 ? f->spare_arc : f->arc_count++;
        if (a == f->spare_arc) f->spare_arc = f->arcs[a].next[ENTRANCE];
        f->arcs[a] = (arc){{to, from}, {f->first_arc[2 * to], -1}, 0};
        f->first_arc[2 * to] = a;
    }
    f->arcs[a].flow += amount;
}

/* The excess goes on through the vertex, or back along an arc. */
static void discharge_entrance(flow *f, int32_t v) {
    int32_t node = 2 * v;
    while (f->excess[node] > 0) {
        int32_t room = f->network->graph.weight[v] - f->through[v], *back = NULL;
        int32_t least = room > 0 ? f->distance[node + EXIT] : FAR;
        for (int32_t *link = &f->first_arc[node]; *link >= 0; link = &f->arcs[*link].next[ENTRANCE]) {
            int32_t distance = f->distance[2 * f->arcs[*link].end[EXIT] + EXIT];
            if (distance < least) {
                least = distance;
                back = link;
            }
        }
        f->effort -= 4;
        f->distance[node] = least < f->nodes ? least + 1 : FAR;
        if (f->distance[node] == FAR) return;
        if (!back) {
            f->through[v] += push(f, node, node + EXIT, room);
            continue;
        }
        int32_t a = *back;
        f->arcs[a].flow -= push(f, node, 2 * f->arcs[a].end[EXIT] + EXIT, f->arcs[a].flow);
        if (f->arcs[a].flow == 0) {
            *back = f->arcs[a].next[ENTRANCE];
            f->arcs[a].next[ENTRANCE] = f->spare_arc;
            f->spare_arc = a;
        }
    }
}

/* The excess goes to a neighbour, or back through the vertex. Either has room for all of it. */
static void discharge_exit(flow *f, int32_t v) {
    const int32_t *neighbour = plu_neighbours(&f->network->graph, v), *distance = f->distance;
    int32_t node = 2 * v + EXIT, degree = f->network->graph.degree[v], k = f->tried[v], least = distance[node] - 1;
    while (k < degree && distance[2 * neighbour[k]] != least) k++;
    if (k == degree && distance[2 * v] != least) {
        least = distance[2 * v];
        for (int32_t j = degree - 1; j >= 0; j--) {
            int32_t found = distance[2 * neighbour[j]];
            k = found <= least ? j : k;
            least = PLU_MIN(least, found);
        }
        f->effort -= degree;
        f->distance[node] = least < f->nodes ? least + 1 : FAR;
        if (f->distance[node] == FAR) return;
    }
    f->tried[v] = k;
    if (k < degree)
        add_to_arc(f, v, neighbour[k], push(f, node, 2 * neighbour[k], INT32_MAX));
    else
        f->through[v] -= push(f, node, 2 * v, INT32_MAX);
}

/* Returns whether any excess could still reach a sink. If not, the distances are exact. */
static bool run_round(flow *f) {
    measure_distances(f, EXIT);
    f->head = f->tail = 0;
    for (int32_t node = 0; node < f->nodes; node++)
        if (f->excess[node] > 0 && f->distance[node] < FAR) enqueue(f, node);
    if (f->tail == 0) return false;
    memset(f->tried, 0, (size_t)f->network->graph.n * sizeof *f->tried);
    f->effort = (int64_t)(STALE * (double)(f->network->graph.edges + 8 * (int64_t)f->nodes));
    while (f->head != f->tail && f->effort > 0) {
        int32_t node = f->queue[f->head];
        f->head = f->head == f->nodes ? 0 : f->head + 1;
        if (node % 2 == EXIT)
            discharge_exit(f, node / 2);
        else
            discharge_entrance(f, node / 2);
    }
    return true;
}

static void read_cut(const flow *f, int near, uint8_t *side) {
    for (int32_t v = 0; v < f->network->graph.n; v++) {
        bool met = f->distance[2 * v + near] < FAR, passed = f->distance[2 * v + 1 - near] < FAR;
        side[v] = (uint8_t)(passed ? near : met ? PLU_SEPARATOR : 1 - near);
    }
}

bool plu_network_cut(plu_scratch *scratch, const plu_flow_network *network, uint8_t *side[2]) {
    const plu_weighted *graph = &network->graph;
    if (graph->n >= FAR / 2) return false;
    flow f = {.network = network, .nodes = 2 * graph->n, .spare_arc = -1};
    f.through = PLU_TAKE(scratch, int32_t, graph->n);
    f.tried = PLU_TAKE(scratch, int32_t, graph->n);
    f.first_arc = PLU_TAKE(scratch, int32_t, f.nodes);
    f.excess = PLU_TAKE(scratch, int32_t, f.nodes);
    f.distance = PLU_TAKE(scratch, int32_t, f.nodes);
    f.frontier = plu_frontier_take(scratch, graph);
    f.queue = PLU_TAKE(scratch, int32_t, f.nodes + 1);
    f.arcs = PLU_TAKE(scratch, arc, PLU_MIN(graph->edges, graph->total_weight)); /* each carries a unit at least */
    if (plu_scratch_failed(scratch)) return false;
    memset(f.through, 0, (size_t)graph->n * sizeof *f.through);
    memset(f.excess, 0, (size_t)f.nodes * sizeof *f.excess);
    memset(f.first_arc, -1, (size_t)f.nodes * sizeof *f.first_arc);
    for (int32_t k = 0; k < network->terminal_count[0]; k++)
        f.excess[2 * network->terminal[0][k]] = graph->weight[network->terminal[0][k]];
    for (int rounds = 0; run_round(&f); rounds++)
        if (rounds == MAX_ROUNDS) return false;
    read_cut(&f, EXIT, side[1]);
    measure_distances(&f, ENTRANCE);
    read_cut(&f, ENTRANCE, side[0]);
    return true;
}
