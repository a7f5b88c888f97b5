# How a plan is dealt to ranks, and what that costs, can be predicted and tested without MPI.
plu_sources(eliminate.c extend_add.c fronts.c mapping.c messages.c peers.c share.c sweep.c)
if(NOT PANELLU_HAVE_MPI)
    return()
endif()

# The engine runs on the core's hidden back ends, and so is part of the core library. It calls no MPI.
plu_sources(analysis.c engine.c factors.c import.c intake.c pivots.c products.c route.c scale.c slab.c solve.c transit.c)

plu_library(mpi MPI DESCRIPTION "PanelLU across MPI ranks" HEADERS ../include/panellu_mpi.h
    SOURCES create.c transport.c)
target_include_directories(panellu_mpi PRIVATE ${PROJECT_SOURCE_DIR}/SRC)
