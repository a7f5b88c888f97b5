# Only create.c and transport.c call MPI, so how a plan is dealt to ranks can be predicted and tested without it.
plu_object_library(panellu_ranks once EXCLUDE_FROM_ALL
    analysis.c diagonal.c eliminate.c engine.c extend_add.c factors.c fronts.c import.c intake.c mapping.c messages.c outline.c
    peers.c pivots.c products.c route.c scale.c share.c simplicial.c slab.c solve.c sweep.c symmetry.c transit.c whole.c
    analyze/bands.c analyze/box.c analyze/coarse_cuts.c analyze/cutter.c analyze/dissection.c analyze/helpers.c analyze/images.c
    analyze/landmarks.c analyze/level_cuts.c analyze/pairs.c analyze/parts.c analyze/postpone.c analyze/quotient.c analyze/search.c
    analyze/shells.c analyze/spread.c analyze/subgraph.c analyze/symbolic.c analyze/top_tree.c analyze/twins.c)
target_include_directories(panellu_ranks PRIVATE ${PROJECT_SOURCE_DIR}/SRC)
target_link_libraries(panellu_ranks PRIVATE panellu_dependencies)

if(PANELLU_HAVE_MPI)
    plu_library(mpi MPI DESCRIPTION "PanelLU across MPI ranks" HEADERS ../include/panellu_mpi.h
        SOURCES create.c transport.c LINK OpenMP::OpenMP_C m)
    target_sources(panellu_mpi PRIVATE $<TARGET_OBJECTS:panellu_ranks>)
    target_include_directories(panellu_mpi PRIVATE ${PROJECT_SOURCE_DIR}/SRC)
endif()
