/* graphs.h: graphs to order, built from lists of edges. Their arrays come from the C heap. */
#pragma once
#include "analyze/graph.h"

typedef struct {
    int32_t n;
    int64_t count, room;
    uint64_t *pairs;
} edge_list;

/* Each adds its vertices to the list, and returns the first of them. */
int32_t add_isolated(edge_list *list, int32_t n);
int32_t add_path(edge_list *list, int32_t n);
int32_t add_clique(edge_list *list, int32_t n);
int32_t add_grid(edge_list *list, int32_t nx, int32_t ny, int32_t nz);
/* Each vertex after the first is tied to `ties` earlier ones, the oldest most often. One tie makes a tree. */
int32_t add_hubs(edge_list *list, int32_t n, int ties, uint64_t *seed);
/* Random points of the unit square or cube, tied if they are near. Writes their coordinates to `x`. */
int32_t add_cloud(edge_list *list, int32_t n, int dimensions, double mean_degree, uint64_t *seed, double *x);

void add_edge(edge_list *list, int32_t u, int32_t v);
/* Puts `copies` identical rows in the place of each. */
void repeat_rows(edge_list *list, int32_t copies);
void shuffle_rows(edge_list *list, uint64_t *seed);

/* Empties the list. */
plu_graph finish_graph(edge_list *list);
plu_graph gallery_graph(const char *name);
void free_graph(plu_graph *graph);
