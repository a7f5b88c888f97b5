# Memory, kernels and the caller's arrays.
plu_sources(executor.c run.c collective.c views.c)
# Clouds, operators and maps.
plu_sources(grid.c search.c cloud.c cloud_cells.c cloud_lists.c)
plu_sources(operator.c fluxes.c neighbors.c build.c apply.c closure.c assemble.c solve.c check.c archive.c saved.c)
plu_sources(map.c map_faults.c map_matrices.c global.c cover.c partition.c bounded.c)
if(PANELLU_HAVE_CUDA)
    plu_sources(../gpu/meshless/launchers.cu)
endif()
