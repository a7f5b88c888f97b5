/* network.c: see network.h. The method is Dinic's, but a phase takes the shortest paths of every source, whatever their
 * length. Few edges carry flow, so only those have a record, an arc. */
#include "analyze/order/network.h"
#include "analyze/order/separator.h"

#include <string.h>

enum { ENTRANCE, EXIT, UNREACHED = -1, MAX_PHASES = 200 };

/* From the exit of end[EXIT] to the entrance of end[ENTRANCE]; it is in a list at each of these nodes. */
typedef struct {
    int32_t end[2], next[2];
    int32_t flow;
} arc;

typedef struct {
    const plu_network *network;
    int32_t *through;              /* by vertex */
    int32_t *tried;                /* by vertex: the neighbours that lead nowhere in this phase */
    int32_t *first_arc, *distance; /* by node */
    int32_t *nodes;                /* a queue, or a path */
    int32_t *via;                  /* the arc by which a path leaves an entrance, or -1 for the vertex's own exit */
    arc *arcs;
    int32_t arc_count, arc_room;
} flow;

static void link_arc(flow *f, int32_t from, int32_t to, int32_t amount) {
    f->arcs[f->arc_count] = (arc){{to, from}, {f->first_arc[2 * to], f->first_arc[2 * from + 1]}, amount};
    f->first_arc[2 * to] = f->first_arc[2 * from + 1] = f->arc_count++;
}

static void drop_empty_arcs(flow *f) {
    int32_t count = f->arc_count;
    memset(f->first_arc, -1, 2 * (size_t)f->network->graph.n * sizeof *f->first_arc);
    f->arc_count = 0;
    for (int32_t k = 0; k < count; k++)
        if (f->arcs[k].flow > 0) link_arc(f, f->arcs[k].end[EXIT], f->arcs[k].end[ENTRANCE], f->arcs[k].flow);
}

/* Distances by which more could flow to the sinks (`near` is EXIT), or from the sources (ENTRANCE). The two searches
 * mirror each other: a vertex is met at its `near` node, and leads to its neighbours from the other. */
static void measure_distances(flow *f, int near) {
    const plu_weighted *graph = &f->network->graph;
    int32_t *restrict distance = f->distance, *restrict queue = f->nodes, tail = 0;
    memset(distance, UNREACHED, 2 * (size_t)graph->n * sizeof *distance);
    for (; tail < f->network->terminal_count[near]; tail++)
        distance[queue[tail] = 2 * f->network->terminal[near][tail] + near] = 0;
    for (int32_t head = 0; head < tail; head++) {
        if (head + 6 < tail && queue[head + 6] % 2 != near)
            plu_prefetch_list(plu_neighbours(graph, queue[head + 6] / 2), graph->degree[queue[head + 6] / 2]);
        int32_t node = queue[head], v = node / 2, next = distance[node] + 1;
        bool is_near = node % 2 == near;
        if (distance[node ^ 1] < 0 && (is_near ? f->through[v] < graph->weight[v] : f->through[v] > 0))
            distance[queue[tail++] = node ^ 1] = next;
        if (is_near) {
            for (int32_t a = f->first_arc[node]; a >= 0; a = f->arcs[a].next[near]) {
                int32_t other = 2 * f->arcs[a].end[1 - near] + 1 - near;
                if (distance[other] < 0) distance[queue[tail++] = other] = next;
            }
            continue;
        }
        const int32_t *neighbour = plu_neighbours(graph, v);
        for (int32_t k = 0, degree = graph->degree[v]; k < degree; k++)
            if (distance[2 * neighbour[k] + near] < 0) distance[queue[tail++] = 2 * neighbour[k] + near] = next;
    }
}

/* Each of these two returns a node one step nearer to the sinks, or -1. */
static int32_t step_from_entrance(const flow *f, int32_t v, int32_t *via) {
    int32_t wanted = f->distance[2 * v] - 1;
    *via = -1;
    if (f->distance[2 * v + 1] == wanted && f->through[v] < f->network->graph.weight[v]) return 2 * v + 1;
    for (*via = f->first_arc[2 * v]; *via >= 0; *via = f->arcs[*via].next[ENTRANCE]) {
        int32_t node = 2 * f->arcs[*via].end[EXIT] + 1;
        if (f->arcs[*via].flow > 0 && f->distance[node] == wanted) return node;
    }
    return -1;
}

static int32_t step_from_exit(flow *f, int32_t v) {
    const int32_t *neighbour = plu_neighbours(&f->network->graph, v);
    int32_t wanted = f->distance[2 * v + 1] - 1, degree = f->network->graph.degree[v], k = f->tried[v];
    if (f->distance[2 * v] == wanted && f->through[v] > 0) return 2 * v;
    while (k < degree && f->distance[2 * neighbour[k]] != wanted) k++;
    f->tried[v] = k;
    return k < degree ? 2 * neighbour[k] : -1;
}

static void add_to_arc(flow *f, int32_t from, int32_t to, int32_t amount) {
    int32_t a = f->first_arc[2 * from + 1];
    while (a >= 0 && f->arcs[a].end[ENTRANCE] != to) a = f->arcs[a].next[EXIT];
    if (a >= 0)
        f->arcs[a].flow += amount;
    else
        link_arc(f, from, to, amount);
}

/* A path alternates between entrances and exits. */
static void augment(flow *f, int32_t last) {
    int32_t amount = INT32_MAX;
    for (int32_t k = 0; k < last; k += 2) {
        int32_t v = f->nodes[k] / 2, a = f->via[k / 2];
        amount = PLU_MIN(amount, a < 0 ? f->network->graph.weight[v] - f->through[v] : f->arcs[a].flow);
        if (k > 0 && f->nodes[k - 1] / 2 == v) amount = PLU_MIN(amount, f->through[v]);
    }
    for (int32_t k = 0; k < last; k += 2) {
        int32_t v = f->nodes[k] / 2, a = f->via[k / 2];
        if (a < 0)
            f->through[v] += amount;
        else
            f->arcs[a].flow -= amount;
        if (k > 0 && f->nodes[k - 1] / 2 == v)
            f->through[v] -= amount;
        else if (k > 0)
            add_to_arc(f, f->nodes[k - 1] / 2, v, amount);
    }
}

/* Returns whether there was a path. Nodes that lead nowhere are struck out. */
static bool send_from(flow *f, int32_t source) {
    if (f->distance[2 * source] < 0 || f->arc_count + f->distance[2 * source] / 2 > f->arc_room) return false;
    f->nodes[0] = 2 * source;
    for (int32_t last = 0; last >= 0;) {
        int32_t node = f->nodes[last];
        if (f->distance[node] == 0) {
            augment(f, last);
            return true;
        }
        int32_t next =
            node % 2 == EXIT ? step_from_exit(f, node / 2) : step_from_entrance(f, node / 2, &f->via[last / 2]);
        if (next >= 0)
            f->nodes[++last] = next;
        else
            f->distance[node] = UNREACHED, last--;
    }
    return false;
}

static bool run_phase(flow *f) {
    bool sent = false;
    drop_empty_arcs(f);
    measure_distances(f, EXIT);
    memset(f->tried, 0, (size_t)f->network->graph.n * sizeof *f->tried);
    for (int32_t k = 0; k < f->network->terminal_count[0]; k++)
        while (send_from(f, f->network->terminal[0][k])) sent = true;
    return sent;
}

static void read_cut(const flow *f, int near, uint8_t *side) {
    for (int32_t v = 0; v < f->network->graph.n; v++) {
        bool met = f->distance[2 * v + near] >= 0, passed = f->distance[2 * v + 1 - near] >= 0;
        side[v] = (uint8_t)(passed ? near : met ? PLU_SEPARATOR : 1 - near);
    }
}

bool plu_network_cut(plu_scratch *scratch, const plu_network *network, uint8_t *side[2]) {
    int64_t n = network->graph.n;
    /* The arcs in use are at most one for each edge, and one for each unit of weight. A path adds fewer than n. */
    int64_t room = PLU_MIN(network->graph.edges, network->graph.total_weight) + 2 * n;
    if (room > INT32_MAX / 2) return false;
    flow f = {.network = network, .arc_room = (int32_t)room};
    f.through = PLU_TAKE(scratch, int32_t, n);
    f.tried = PLU_TAKE(scratch, int32_t, n);
    f.via = PLU_TAKE(scratch, int32_t, n);
    f.first_arc = PLU_TAKE(scratch, int32_t, 2 * n);
    f.distance = PLU_TAKE(scratch, int32_t, 2 * n);
    f.nodes = PLU_TAKE(scratch, int32_t, 2 * n);
    f.arcs = PLU_TAKE(scratch, arc, room);
    if (plu_scratch_failed(scratch)) return false;
    memset(f.through, 0, (size_t)n * sizeof *f.through);
    for (int phases = 0; run_phase(&f); phases++)
        if (phases == MAX_PHASES) return false;
    read_cut(&f, EXIT, side[1]);
    measure_distances(&f, ENTRANCE);
    read_cut(&f, ENTRANCE, side[0]);
    return true;
}
