# All but the transport is part of the core library, and calls no MPI.
plu_sources(analysis.c assemble.c eliminate.c engine.c import.c intake.c mapping.c parcels.c peers.c pivots.c products.c
    route.c scale.c share.c slab.c solve.c spread.c sweep.c transit.c upper.c)
plu_typed_sources(host_steps.c)

if(PANELLU_HAVE_MPI)
    plu_library(mpi MPI DESCRIPTION "PanelLU across MPI ranks" HEADERS ../include/panellu_mpi.h
        SOURCES create.c transport.c)
    target_include_directories(panellu_mpi PRIVATE ${PROJECT_SOURCE_DIR}/SRC)
endif()
