plu_sources(assembly_tree.c cost.c counts.c earlier.c etree.c graph.c layout.c pairing.c pairs.c part.c plan.c row_walk.c rows.c sorted.c
    supernodes.c targets.c waves.c)
plu_sources(analysis.c assignment.c auction.c balance.c blocks.c bordered.c matching.c postpone.c preprocess.c sample.c triangular.c
    without_fronts.c)
plu_add_sources("D;Z" pivot_search.c threshold_lu.c threshold_ldlt.c)
add_subdirectory(order)
