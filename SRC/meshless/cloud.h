/* cloud.h: the inside of a cloud, which its operators share. */
#pragma once
#include "meshless/grid.h"

typedef struct {
    plu_placement placement;
    int storage, half;
} plu_cloud_settings;

/* Where lists come from. The numbers are stored in files. */
typedef enum { PLU_FOUND, PLU_UNLISTED, PLU_GIVEN } plu_list_origin;

/* A search that the cloud and any number of operators hold on to. */
typedef struct {
    plu_arena arena;
    plu_search search;
    plu_list_origin origin;
    int64_t points; /* among which given lists choose */
    int holders;
    int64_t version; /* of the points that the lists are for; 0 if there are no lists */
} plu_support;

struct plu_cloud {
    plu_executor exec;
    plu_cloud_settings settings;
    int holders;     /* the caller and the operators */
    int64_t version; /* counts the changes of the points and their range */
    plu_box box;     /* for the next points */
    plu_type type;
    plu_grid grid;
    double slot_width;    /* what plu_cloud_cells was last given for these points, or 0 */
    plu_support *support; /* the last search, or NULL */
    plu_search mesh;      /* the points that share an element with each; no rows if there is no mesh */
    void *list_mirrors[2], *cell_mirrors[6];
};

plu_status plu_cloud_create_with(const plu_heap *heap, plu_cloud **cloud);
static inline plu_executor *plu_cloud_begin(plu_cloud *cloud) {
    plu_executor_begin(&cloud->exec, &cloud->settings.placement);
    return &cloud->exec;
}

plu_status plu_support_create(plu_cloud *cloud, plu_support **support);
void plu_support_release(plu_support *support); /* accepts NULL */
/* Searches again if the points have changed. Lists that the caller gave stay, for as many points. */
plu_status plu_support_refresh(plu_cloud *cloud, plu_support *support);
plu_status plu_expose_lists(plu_arena *arena, void *mirrors[2], const plu_search *search, plu_memory memory,
                            plu_lists *lists);
